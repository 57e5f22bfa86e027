//! `clinfo diff -d`: two devices side by side.

use expect_test::expect;

use crate::support::{Machine, profile};

const ODD: &str = "select 2\n0x101F u64 1073741824\n0x1002 u32 99\n0x101B u64 6";

#[test]
fn a_device_in_place_of_a_file_is_pointed_to_the_flag() {
    Machine::empty().run("diff 0:0 0:1").expect(2).says("to compare that device, write -d 0:0");
}

#[test]
fn two_cards_of_one_model_are_the_same() {
    let machine = Machine::simulated("nvidia-cl30", ODD);
    machine.run("diff -d 0:0 -d 0:7").expect(0).prints("no differences");
    machine
        .run("diff -d 0:0 -d 0:2 --ignore memory,compute-units,CL_DEVICE_SINGLE_FP_CONFIG")
        .expect(0);
}

#[test]
fn each_device_has_a_column_here_and_in_files() {
    let machine = Machine::simulated("nvidia-cl30", ODD);
    let live = machine.run("diff -d 0:0 -d 0:2").expect(1).stdout;
    expect![[r#"
                                                      0:0 Simulated NVIDIA 80GB                      0:2 Simulated NVIDIA 80GB
                                                      NVIDIA CUDA (simulated)                        NVIDIA CUDA (simulated)
        CL_DEVICE_MAX_COMPUTE_UNITS                   108                                            99
        CL_DEVICE_SINGLE_FP_CONFIG                    only here:                                     -
                                                      CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT,
                                                      CL_FP_DENORM, CL_FP_FMA, CL_FP_ROUND_TO_INF,
                                                      CL_FP_ROUND_TO_ZERO
        CL_DEVICE_GLOBAL_MEM_SIZE                     85097971712 (79.25GiB)                         1073741824 (1024MiB)
        3 differences
    "#]].assert_eq(&live);
    machine.write("odd", machine.stdout("snapshot"));
    machine.write("even", Machine::simulated("nvidia-cl30", "").stdout("snapshot"));
    for files in ["odd", "--from odd", "even odd"] {
        assert_eq!(machine.run(&format!("diff -d 0:0 -d 0:2 {files}")).expect(1).stdout, live);
    }
    machine.run("diff -d 0:0 -d 0:2 odd even").expect(0);
    let json = machine.run("diff -d 0:2 even odd --json").expect(1).json();
    assert_eq!(json["differences"][0]["field"], "CL_DEVICE_MAX_COMPUTE_UNITS");
    assert_eq!(json["differences"][0]["new"], 99);
}

#[test]
fn a_narrow_terminal_gets_whole_words() {
    let machine = Machine::simulated("nvidia-cl30", "").with_profile("arc", &profile("intel-arc"));
    let piped = machine.run("diff -d 0:0 -d 1:0").expect(1).stdout;
    let narrow = machine.run_on_terminal(80, "diff -d 0:0 -d 1:0").expect(1).stdout;
    assert!(narrow.lines().all(|line| line.len() <= 80), "{narrow}");
    let words = |text: &str| {
        text.split_whitespace().map(String::from).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!(words(&narrow), words(&piped));
}

#[test]
fn a_device_that_is_not_there_is_trouble() {
    let machine = Machine::simulated("xavier", "");
    machine.run("diff -d 0:0 -d 0:1").expect(2).says("this machine has no device 0:1");
    machine.run("diff -d 0:0").expect(2).says("give -d twice");
    machine.run("diff -d 0:0 -d 0:0 a b c").expect(2).says("at most two files");
}
