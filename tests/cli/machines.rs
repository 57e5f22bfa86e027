//! Inputs that hold several machines.

use expect_test::expect;
use serde_json::{Value, json};

use crate::support::{Machine, Run};

/// The snapshot of a host with this many GPUs.
fn node(host: &str, cards: usize) -> Value {
    let mut snapshot = Machine::simulated("nvidia-cl30", "").run("snapshot").json();
    snapshot["platforms"][0]["devices"].as_array_mut().unwrap().truncate(cards);
    snapshot["null_platform"] = Value::Null;
    (snapshot["host"], snapshot["time"]) = (json!(host), json!("2026-03-01T09:00:00Z"));
    snapshot
}

fn saved(snapshot: &Value) -> String {
    format!("{snapshot:#}\n")
}

/// A line of each text in turn, after its label.
fn interleaved(texts: &[(&str, &str)]) -> String {
    let mut lines: Vec<_> = texts.iter().map(|(label, text)| (label, text.lines())).collect();
    let mut stream = String::new();
    loop {
        let length = stream.len();
        for (label, own) in &mut lines {
            stream.extend(own.next().map(|line| format!("{label}{line}\n")));
        }
        if stream.len() == length {
            return stream;
        }
    }
}

fn run(text: &str, arguments: &str) -> Run {
    let machine = Machine::empty();
    machine.write("input", text);
    Run::of(machine.command(arguments).stdin(std::fs::File::open(machine.path("input")).unwrap()))
}

fn last_line(run: &Run) -> &str {
    run.stderr.lines().last().unwrap()
}

#[test]
fn every_way_to_collect_machines_gives_the_same_list() {
    let hosts = ["node07", "node08", "node09"];
    let nodes = [node(hosts[0], 8), node(hosts[1], 7), node(hosts[2], 8)];
    let [a, b, c] = nodes.each_ref().map(saved);
    let labelled =
        |labels: [&str; 3]| interleaved(&[(labels[0], &a), (labels[1], &b), (labels[2], &c)]);
    let machine = Machine::empty();
    for (host, text) in hosts.iter().zip([&a, &b, &c]) {
        machine.write(&format!("nodes/{host}.json"), text);
    }
    machine.write("joined", format!("{a}{b}{c}"));
    machine.write("compact", nodes.each_ref().map(|node| format!("{node}\n")).concat());
    machine.write("pdsh", labelled(["node07: ", "node08: ", "node09: "]));
    machine.write("crlf", labelled(["node07: ", "node08: ", "node09: "]).replace('\n', "\r\n"));
    machine.write("srun", labelled([" 9: ", "10: ", " 0: "]));
    machine.write("grep", labelled(["d/node07.json:", "d/node08.json:", "d/node09.json:"]));
    let files = "nodes/node07.json nodes/node08.json nodes/node09.json";
    for input in ["nodes", "joined", "compact", "pdsh", "crlf", "srun", "grep", files] {
        let from = format!("--from {}", input.replace(' ', " --from "));
        let check = machine.run(&format!("check --count 8 {from}")).expect(1);
        expect![[r#"
            node07: ok
            node08: 7 GPUs found, 8 wanted; run 'clinfo doctor' on that machine for the cause
            node09: ok
        "#]]
        .assert_eq(&check.stdout);
        assert_eq!(check.stderr, "clinfo: check failed: 1 of 3 machines: node08\n");
        machine.run(&format!("check --count 7 {from}")).expect(0);
        let rows =
            machine.stdout(&format!("devices host,time -d 0:7 --format csv --no-header {from}"));
        assert_eq!(rows, "node07,2026-03-01T09:00:00Z\nnode09,2026-03-01T09:00:00Z\n");
        let diff = machine.run(&format!("diff --fleet {input}")).expect(1);
        diff.prints("8 devices: node[07,09]\n")
            .prints("7 devices: node08\n")
            .prints("3 machines in 2");
    }
}

#[test]
fn any_view_can_be_collected() {
    let machine = Machine::simulated("titanx-dual", "");
    let lone = Machine::simulated("930mx", "");
    for view in ["--human", "--raw", "--json", "-l", "-l --raw", "--prop DEVICE_NAME"] {
        let (two, one) = (machine.stdout(view), lone.stdout(view));
        for (labels, host) in [(["a1: ", "a2: "], "a2"), (["0: ", "1: "], "task 1")] {
            let stream = interleaved(&[(labels[0], &two), (labels[1], &one)]);
            let check = run(&stream, "check --count 2 --from -").expect(1);
            check.prints(": ok\n").prints(&format!("{host}: 1 ")).says("1 of 2 machines");
            assert_eq!(run(&stream, &format!("{view} --from - --report 2")).stdout, one, "{view}");
        }
    }
}

#[test]
fn a_machine_that_gave_no_report_has_failed() {
    let good = saved(&node("n1", 1));
    let stream = interleaved(&[
        ("n2: ", "bash: line 1: clinfo: command not found"),
        ("n1: ", &good),
        ("n3: ", &good[..good.len() / 2]),
        ("pdsh@head: ", "n4: ssh exited with exit code 255\nn2: ssh exited with exit code 127"),
        ("srun: ", "job 7 queued and waiting for resources"),
    ]);
    let pasted =
        format!("Output:\nme@head:~$ pdsh -a clinfo snapshot 2>&1\n{stream}\nNote: it is odd\n");
    let spaced = format!("n2: no clinfo\n\n{}\nn3: no clinfo\n", interleaved(&[("n1: ", &good)]));
    run(&spaced, "check --from -").expect(1).says("2 of 3 machines: n[2-3]");
    for text in [stream, pasted] {
        let check = run(&text, "check --from -").expect(1).prints("n1: ok\n");
        let check = check.prints("command not found").prints("cut off").prints("exit code 255");
        assert_eq!(last_line(&check), "clinfo: check failed: 3 of 4 machines: n[2-4]");
        run(&text, "devices host --from -").expect(2).prints("n1").says("(n4)");
        run(&text, "diff --fleet -").expect(2).prints("and 3 that cannot be read");
        assert_eq!(run(&text, "snapshot --from -").expect(2).stdout, "");
    }

    let machine = Machine::empty();
    machine.write("nodes/gpu2.json", "");
    machine.run("check --from nodes").expect(1).says("1 of 1 machine: gpu2");
    machine.run("check --from nodes/gpu2.json").expect(2).says("it is empty");
    machine.write("nodes/n1", &good);
    machine.write("nodes/gpu3", "junk");
    let run = machine.run("check --from nodes --from gpu4").expect(1);
    assert_eq!(last_line(&run), "clinfo: check failed: 3 of 4 machines: gpu[2-4]");
    machine.run("check --from - --from -").expect(2).says("only once");
}

#[test]
fn json_and_junit_name_the_hosts() {
    let hostile = "a;reboot <&";
    let input = [node("n1", 2), node("n2", 1), node(hostile, 1)].each_ref().map(saved).concat();
    let json =
        run(&input, "check --count 2 --json --from -").expect(1).says("1 of them without").json();
    assert_eq!((&json["passed"], &json["failed_hosts"]), (&json!(false), &json!("n2")));
    let mut first = json["machines"][0].as_object().unwrap().clone();
    first.retain(|key, _| !["file", "time", "error"].contains(&key.as_str()));
    assert_eq!(
        run(&input, "check --count 2 --json --from - --report 1").expect(0).json(),
        json!(first)
    );
    assert_eq!((&first["host"], &json["machines"][2]["host"]), (&json!("n1"), &json!(hostile)));

    let xml = run(&input, "check --count 2 --junit - --from -").stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let suites = document.descendants().filter(|node| node.has_tag_name("testsuite"));
    let found =
        suites.map(|suite| ["hostname", "failures"].map(|name| suite.attribute(name).unwrap()));
    assert_eq!(found.collect::<Vec<_>>(), [["n1", "0"], ["n2", "1"], [hostile, "1"]]);
    assert_eq!(document.root_element().attribute("failures"), Some("2"));
}

#[test]
fn the_host_is_a_column_only_where_there_are_several() {
    let (one, two) = (saved(&node("n1", 1)), saved(&node("n2", 1)));
    assert!(run(&one, "devices --from -").stdout.starts_with("id "));
    let both = one + &two;
    assert!(run(&both, "devices --from -").stdout.starts_with("host  id "));
    assert_eq!(run(&both, "devices --json --from -").json()[1]["host"], "n2");
    assert_eq!(run(&both, "devices id --no-header --require host!=n1 --from -").stdout, "0:0\n");

    let machine = Machine::simulated("xavier", "");
    let host = Run::of(machine.program("uname").arg("-n")).stdout;
    assert_eq!(machine.stdout("devices host --no-header"), host);
}

#[test]
fn a_verdict_rests_on_all_the_reports_of_a_thread_or_on_the_one_that_is_chosen() {
    let machine = Machine::simulated("xavier", "");
    let thread = format!("{}After the upgrade:\nNumber of platforms   0\n", machine.stdout(""));
    machine.write("thread", &thread);
    machine.run("devices --from thread").expect(0).prints("Xavier").says("holds 2 reports");
    let check = machine.run("check --from thread").expect(1).says("--report N");
    check.prints("thread, report 1: ok\nthread, report 2: 0 devices found");
    machine.run("check --from thread --report 1").expect(0);
    machine.run("diff thread").expect(2).says("holds 2 reports; --report N");
    machine.run("diff thread --report 1").expect(0);
    machine.run("diff --fleet thread").expect(1).prints("2 machines in 2 groups");
}

#[test]
fn a_fleet_shows_its_faults_and_its_stale_snapshots() {
    let crashing = Machine::simulated("xavier", "fault build segv").run("snapshot").json();
    let mut input = String::new();
    for (host, time) in
        [("n1", "2026-03-01T09:00"), ("n2", "2024-03-01T09:00"), ("n3", "2026-03-01T09:05")]
    {
        let mut snapshot = crashing.clone();
        (snapshot["host"], snapshot["time"]) = (json!(host), json!(format!("{time}:00Z")));
        input += &saved(&snapshot);
    }
    expect![[r#"
        Group 1: 3 machines with 1 device: n[1-3]
          1 x Xavier, platform Portable Computing Language, driver 1.6
        Faults:
          n[1-3]: device 0:0 'Xavier' of 'Portable Computing Language' crashed in build program: SIGSEGV
        Stale:
          n2: taken 2024-03-01T09:00:00Z
        Taken from 2026-03-01T09:00:00Z to 2026-03-01T09:05:00Z
        3 machines in 1 group
    "#]].assert_eq(&run(&input, "diff --fleet -").expect(0).stdout);
    let json = run(&input, "diff --fleet - --json").json();
    let stale = &json["machines"][1];
    assert_eq!((&stale["host"], &stale["stale"]), (&json!("n2"), &json!(true)));
    assert_eq!(
        (&stale["faults"][0]["kind"], &json["machines"][0]["stale"]),
        (&json!("crashed"), &json!(false))
    );
    assert_eq!(json["groups"][0]["hosts"], json!(["n1", "n2", "n3"]));
    assert_eq!(json["groups"][0]["devices"][0]["name"], "Xavier");
}

#[test]
fn a_baseline_stands_in_place_of_the_largest_group() {
    let machine = Machine::empty();
    machine.write("golden", saved(&node("golden", 2)));
    for (host, cards) in [("n1", 1), ("n2", 1), ("n3", 2)] {
        machine.write(&format!("nodes/{host}"), saved(&node(host, cards)));
    }
    let diff = |files: &str| machine.run(&format!("diff --baseline golden {files}"));
    let run =
        diff("nodes").expect(1).prints("like the baseline golden: 1 machine with 2 devices: n3");
    run.prints("Group 2: 2 machines with 1 device: n[1-2]\n  Lost:\n    device 0:1");
    diff("nodes/n1 nodes/n2")
        .expect(1)
        .prints("0 machines with 2 devices\n")
        .prints("2 machines in 1 group");
    diff("nodes/n3").expect(0);
    let json = diff("nodes/n1 --json").json();
    assert_eq!((&json["same"], &json["baseline"]), (&json!(false), &json!("golden")));
    machine.run("diff --baseline nodes golden").expect(2).says("must be one machine");
}

#[test]
fn a_stream_of_snapshots_may_be_longer_than_one_report_may() {
    let mut snapshot = node("n", 1);
    snapshot["padding"] = json!("x".repeat(1 << 20));
    let machine = Machine::empty();
    machine.write("stream", saved(&snapshot).repeat(70));
    let run = machine.run_limited("-d 61440", "check --from stream").expect(0);
    assert_eq!(run.stdout.lines().count(), 70);
}

#[test]
fn what_a_node_prints_on_stderr_does_not_damage_its_snapshot() {
    let snapshot = saved(&node("n1", 2));
    let chatter = "MESA: warning: \"render node\n[info] {loading\n  done\n";
    let late = format!("\n{snapshot}");
    let stream = interleaved(&[("n1: ", &snapshot), ("n1: ", chatter), ("n2: ", &late)]);
    assert_eq!(run(&stream, "check --count 2 --from -").expect(0).stdout, "n1: ok\nn2: ok\n");
}

#[test]
fn a_heading_names_the_machine_below_it() {
    let (good, short) = (saved(&node("a", 2)), saved(&node("b", 1)));
    let dshbak =
        |name: &str, text: &str| format!("----------------\n{name}\n----------------\n{text}");
    let sections = [
        dshbak("n1", &good),
        dshbak("n[2-3]", &short),
        dshbak("n4", "bash: clinfo: command not found\n"),
        dshbak("pdsh@head", "n5: ssh exited with exit code 255\n"),
    ];
    let check = run(&sections.concat(), "check --count 2 --from -").expect(1).prints("n1: ok\n");
    assert_eq!(last_line(&check), "clinfo: check failed: 3 of 4 machines: n[2-5]");
    let tail = format!("==> n1.json <==\n{good}\n==> n2.json <==\n\n==> n3.json <==\n{good}");
    run(&tail, "check --from -").expect(1).says("1 of 3 machines: n2");
    run(&format!("My machine:\n{}", dshbak("lspci", &good)), "check --from -").expect(0);
}

#[test]
fn the_collecting_programs_messages_are_no_hosts() {
    let (good, short) = (saved(&node("a", 2)), saved(&node("b", 1)));
    let failed = |stream: String| run(&stream, "check --count 2 --json --from -").json();
    let tasks = interleaved(&[("1: ", &good), ("2: ", &good)]);
    for (message, passed, hosts) in [
        ("Warning: Permanently added 'n1' to the list of known hosts.", true, ""),
        ("srun: job 7 has been allocated resources", true, ""),
        ("srun: error: n[2-3]: tasks 3-4: Killed", false, "n[2-3]"),
        ("srun: error: Node failure on n2", false, ""),
    ] {
        let json = failed(format!("{tasks}{message}\n"));
        assert_eq!(
            (&json["passed"], &json["failed_hosts"]),
            (&json!(passed), &json!(hosts)),
            "{message}"
        );
    }
    let json = failed(interleaved(&[("n1: ", &good), ("fe80::2: ", &short)]));
    assert_eq!(
        (&json["machines"][1]["host"], &json["failed_hosts"]),
        (&json!("fe80::2"), &json!(""))
    );
}

#[test]
fn a_fault_that_the_check_would_not_have_met_is_told() {
    let machine = Machine::simulated("xavier", "fault context segv");
    machine.run("snapshot -o saved").expect(3);
    for from in ["--from saved", "--from saved --from saved"] {
        machine.run(&format!("check {from}")).expect(0).says("crashed in create context: SIGSEGV");
    }
}
