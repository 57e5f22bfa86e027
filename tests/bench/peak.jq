# One driver's table for `run peak`. Each of our figures and the native ones is the better of two runs.
. as [$cold, $first, $native_first, $warm, $second, $native_second, $peer]
| def short: . * 100 | round / 100;
  def beside($ours): if . then "\(short) (\($ours / . | short))" else "" end;
  def mebibytes: "\(.[1] / 1024 | round) MiB";
({
    "global-bandwidth": "Global memory bandwidth",
    "compute-sp": "Single-precision compute",
    "compute-hp": "Half-precision compute",
    "compute-dp": "Double-precision compute",
    "compute-integer": "Integer compute",
    "compute-intfast": "Integer compute Fast 24bit",
} | to_entries[] | . as { key: $test, value: $title }
| [$first, $second | [.devices[0].results[] | select(.test == $test) | .value]]
| (transpose | map(max)) as $ours
| select($ours[0])
| [$clpeak | split("\n\n")[] | select(contains($title + " (")) | scan(": ([0-9.]+)")[0] | tonumber] as $theirs
| ([$ours, $theirs] | transpose | map(select(.[1]) | .[0] / .[1] | short) | min // "") as $lowest
| ($ours | max) as $best
| ([$native_first, $native_second | .[$test]] | max) as $native
| "| \($title) | \($best | short) | \($theirs | max | beside($best)) | \($native | beside($best)) | \($lowest) |"),
"| Time | \($warm[0]) s, cold \($cold[0]) s | cold \($peer[0]) s | | |",
"| Memory | \($cold | mebibytes) | \($peer | mebibytes) | | |"
