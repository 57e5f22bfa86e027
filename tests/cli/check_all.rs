//! `--count all`, and the requirements that go with it.

use crate::support::{Machine, profile};

/// Eight GPUs, of which the last is a CPU.
fn mixed(more: &str) -> Machine {
    Machine::simulated("nvidia-cl30", &format!("select 7\n0x1000 u64 2\n0x101F u64 1024\n{more}"))
}

#[test]
fn every_device_that_is_meant_must_pass() {
    let all = "check --count all --min-memory 1G";
    let good = mixed("");
    let verdict = good.run(&format!("{all} --type gpu --json")).expect(0).json();
    assert_eq!(verdict["count"].to_string(), r#"{"wanted":7,"found":7}"#);
    good.run(all).expect(1).says("7 of 8 devices passed, all wanted; 0:7");
    good.run(&format!("{all} -d 0:0 -d 0:1")).expect(0);
    good.run(&format!("{all} -d 0:0 -d 0:9")).expect(1).says("missing 0:9");
    good.run("check --count all --require type=gpu").expect(1);
    good.run("check --count all --type custom").expect(1).says("0 devices found, 1 wanted");
    Machine::empty().run("check --count all").expect(1);

    for flaw in ["0x101F u64 1024", "0x1027 u32 0", "0x1000 error -5"] {
        let bad = mixed(&format!("select 3\n{flaw}"));
        let run = bad.run(&format!("{all} --type gpu --junit -")).expect(1);
        run.says("6 of 7 ")
            .says(" passed, all wanted; 0:3")
            .prints(r#"failures="2" errors="0" skipped="1""#);
    }
}

#[test]
fn what_cannot_be_seen_is_not_vouched_for() {
    let hidden = profile("xavier") + "\nfault device-ids error:-6\n";
    let machine = mixed("").with_profile("hidden", &hidden);
    machine.run("check --type gpu --count all").expect(1).says("cannot list its devices");

    let (machine, check) = (mixed(""), "check --type gpu --count all --from report");
    let report = machine.stdout("");
    machine.write("report", &report);
    machine.run(check).expect(0);
    machine.write("report", &report[..report.len() / 2]);
    machine.run(check).expect(1).says("may leave devices out");
    machine
        .run("check --count 8 --from report")
        .expect(1)
        .says("8 wanted; the report may leave devices out\n");
}

#[test]
fn a_part_can_be_excluded_and_several_types_allowed() {
    let machine = mixed("select 6\n0x1000 u64 8\n0x102B str \"LLVMpipe 15\"");
    let ids = |flags| machine.stdout(&format!("devices id --no-header {flags}")).replace('\n', " ");
    assert_eq!(ids("--type cpu,accelerator"), "0:6 0:7 ");
    assert_eq!(ids("--require type!=gpu,cpu"), "0:6 ");
    assert_eq!(ids("--type cpu,accelerator --require name!~llvmpipe"), "0:7 ");
    let run = machine.run("check -d 0:6 --require name!~llvmpipe").expect(1);
    run.prints("name 'LLVMpipe 15' contains 'llvmpipe'");
    machine.run("check --require extensions!~fp64").expect(1).prints("has fp64");
    for wrong in ["--type gpu,", "--type gpu,tpu", "--require memory!~4", "--require name!~"] {
        machine.run(&format!("check {wrong}")).expect(2);
    }
}

#[test]
fn a_file_has_a_requirement_on_each_line() {
    let machine = mixed("");
    let run = |text: &[u8]| {
        machine.write("needs", text);
        machine.run("check --type gpu --count all --require-file needs")
    };
    run(b"\xef\xbb\xbf# caf\xe9\r\n\r\n  memory >= 4 GB  # enough\r\nfp64\r\nname !~ 'a #1'")
        .expect(0);
    run(b"fp64\nopencl-c >= 3.1\n").expect(1).prints("opencl-c 3.0 < 3.1");
    run(b"fp64\r\n\r\nmemroy>=4G\r\n").expect(2).says("needs: line 3: unknown field 'memroy'");
    run("name!~“NVIDIA”".as_bytes()).expect(2).says("line 1: use straight quotes");
    run(b"name!~caf\xe9").expect(2).says("line 1: it is not UTF-8");
    run(b"# to do\n\n").expect(2).says("no requirement");
    run("fp64\n".repeat(1001).as_bytes()).expect(2).says("over 1000");
    machine.run("check --require-file absent").expect(2).says("absent");
}
