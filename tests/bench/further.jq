# One driver's table for `run further`. Each figure is the better of two runs.
def short: . * 100 | round / 100;
[.[].entries // empty | .[] | { test: (.test | gsub("_"; "-")), "label": .metric, value }] as $theirs
| [.[] | select(.format == "clinfo-peak") | .devices[0].results[] | select(.value)]
| group_by(.test)[]
| .[0].test as $test
| group_by(."label")
| map(.[0]."label" as $row | {
    ours: (map(.value) | max),
    theirs: ([$theirs[] | select(.test == $test and ."label" == $row) | .value] | max),
  })
| (map(.ours) | max) as $best
| (map(.theirs) | max) as $peer
| if $peer then
    "| `--\($test)` | \($best | short) | \($peer | short) (\($best / $peer | short)) | \(map(select(.theirs) | .ours / .theirs) | min | short) |"
  else
    "| `--\($test)` | \($best | short) | no figure | |"
  end
