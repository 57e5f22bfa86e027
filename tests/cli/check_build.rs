//! `check --build`.

use serde_json::json;

use crate::support::{Driver, Machine, Run};

const TILED: &str = "
kernel void tiled(global int *x) {
    local int tile[TILE];
    tile[get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = tile[TILE - 1 - get_local_id(0)];
}
";
const TRIVIAL: &str = "kernel void trivial() {}\n";

#[test]
fn each_kernel_is_described() {
    let machine = Machine::real(Driver::Pocl).env("POCL_MAX_WORK_GROUP_SIZE", "512");
    machine.write("a.cl", format!("{TILED}{TRIVIAL}"));
    machine.write("none.cl", "int helper(void) { return 1; }");
    let flags = "check --build a.cl none.cl --build-options -DTILE=100 --build-options -w";
    let run = machine.run(flags).expect(0).prints(": ok; built 2 files\n  a.cl builds\n");
    run.prints("    tiled: work groups of up to 512; 400 bytes of local")
        .prints("none.cl builds, and has no kernel");

    let json = machine.run(&format!("{flags} --json")).expect(0).json();
    let build = &json["devices"][0]["builds"][0];
    assert_eq!(
        [&build["file"], &build["passed"], &build["error"]],
        [&json!("a.cl"), &json!(true), &json!(null)]
    );
    let kernel = &build["kernels"][0];
    assert_eq!([&kernel["work_group_size"], &kernel["local_memory"]], [512, 400]);
    assert!(kernel["private_memory"].is_u64() && build["kernels"][1]["name"] == "trivial");
}

#[test]
fn it_runs_nothing() {
    let machine = Machine::real(Driver::Pocl).spoiled("");
    machine.write("a.cl", "kernel void k() { printf(\"it has run\"); for (;;) {} }");
    assert!(!machine.run("check --build a.cl").expect(0).stderr.contains("it has run"));
}

#[test]
fn headers_are_sought_beside_the_file() {
    let machine = Machine::real(Driver::Pocl).with(Driver::Rusticl);
    for folder in ["plain", "my 'kernels'"] {
        machine.write(&format!("{folder}/a.cl"), format!("#include \"sub/outer.h\"\n{TILED}"));
        machine.write(&format!("{folder}/sub/outer.h"), "#include \"inner.h\"\n");
        machine.write(&format!("{folder}/sub/inner.h"), "#define TILE 16\n");
        machine.write("sub/outer.h", "#error the current folder's\n");
        let run = Run::of(machine.command("check --count 2 --build").arg(format!("{folder}/a.cl")));
        run.expect(0).prints("64 bytes of local memory");
    }
}

#[test]
fn a_failure_shows_its_log_and_spares_the_other_files() {
    let machine = Machine::real(Driver::Pocl);
    machine.write("bad.cl", "\n\nkernel void k() { oops\x1b[31m; }\n");
    machine.write("crash.cl", "#pragma clang __debug crash\n");
    machine.write("good.cl", TRIVIAL);
    let run = machine.run("check --build bad.cl good.cl --junit -").expect(1).prints("bad.cl:3:");
    assert_eq!(run.stdout.matches("<failure").count(), 3, "the count, the device and the file");

    let run = machine.run("check --build bad.cl --build crash.cl good.cl").expect(3);
    let run = run.prints(": cannot build bad.cl, crash.cl\n").prints("good.cl builds");
    let run = run.prints("crash.cl does not build: <crashed: build program : SIG").prints("'oops'");
    assert!(!run.stdout.contains('\x1b'));
}

#[test]
fn any_device_that_fails_fails_the_check() {
    let machine = Machine::simulated("xavier", "fault build hang").with(Driver::Pocl);
    machine.write("a.cl", TRIVIAL);
    machine.run("check --build a.cl --type cpu").expect(0);
    let run = machine.run("check --build a.cl --timeout 8").expect(3).prints(": ok; built 1 file");
    run.prints("a.cl does not build: <timed out: build program : no answer in 8 s>");
}

#[test]
fn a_file_as_people_save_it_builds() {
    let machine = Machine::real(Driver::Pocl);
    let utf16 =
        format!("\u{feff}{TRIVIAL}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    machine.write("wide.cl", utf16);
    machine.write("marked.cl", format!("\u{feff}{}", TRIVIAL.replace('\n', "\r\n")));
    machine.write("latin.cl", [b"// caf\xe9\n", TRIVIAL.trim_end().as_bytes()].concat());
    let run = machine.run("check --build wide.cl marked.cl latin.cl").expect(0);
    assert_eq!(run.stdout.matches("trivial: ").count(), 3);
}

#[test]
fn a_file_that_cannot_be_read_is_status_2() {
    let machine = Machine::simulated("xavier", "");
    machine.write("empty.cl", " \n");
    machine.write("huge.cl", " ".repeat(17 << 20));
    machine.write("text.spv", "; SPIR-V\n");
    machine.write("short.spv", b"\x03\x02\x23\x07\0\0");
    machine.write("a.out", b"\x7fELF\0\0");
    machine.write("good.cl", format!("#include \"good.h\"\n{TRIVIAL}"));
    machine.write("good.h", "// A header.\n");
    for (flags, message) in [
        ("good.cl absent.cl", "cannot read absent.cl: No such file"),
        ("empty.cl", "cannot read empty.cl: it is empty"),
        ("huge.cl", "larger than 16 MiB"),
        ("root", "Is a directory"),
        ("text.spv", "not a binary SPIR-V module"),
        ("short.spv", "cut short"),
        ("a.out", "neither text nor SPIR-V"),
        ("- -", "stdin can be read only once"),
        ("good.cl --junit good.cl", "is also an input"),
        ("good.cl --junit good.h", "is also an input"),
        ("good.cl --from good.cl", "cannot be used with"),
    ] {
        assert_eq!(
            machine.run(&format!("check --build {flags}")).expect(2).says(message).stdout,
            ""
        );
    }
    machine.run("check --build-options -w").expect(2).says("--build <FILE>");
}

/// `kernel void k() {}` for 64 bits.
fn empty_spirv_kernel() -> Vec<u8> {
    let instructions: [&[u32]; 10] = [
        &[17, 4],                 // OpCapability Addresses
        &[17, 6],                 // OpCapability Kernel
        &[14, 2, 2],              // OpMemoryModel Physical64 OpenCL
        &[15, 6, 3, b'k' as u32], // OpEntryPoint Kernel
        &[19, 1],                 // OpTypeVoid
        &[33, 2, 1],              // OpTypeFunction
        &[54, 1, 3, 0, 2],        // OpFunction
        &[248, 4],                // OpLabel
        &[253],                   // OpReturn
        &[56],                    // OpFunctionEnd
    ];
    let mut words = vec![0x0723_0203, 0x0001_0000, 0, 5, 0];
    for instruction in instructions {
        words.push((instruction.len() as u32) << 16 | instruction[0]);
        words.extend(&instruction[1..]);
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
#[ignore = "needs conda-forge's drivers; .ci/run runs it"]
fn spirv_builds_where_it_is_loaded() {
    for (driver, status, words) in [
        (Driver::Intel, 0, "k.spv builds\n    k: work groups"),
        (Driver::Clover, 0, "k.spv builds\n    k: work groups"),
        (Driver::Oclgrind, 1, "k.spv does not build: the device does not load SPIR-V"),
    ] {
        let machine = Machine::real(driver);
        machine.write("k.spv", empty_spirv_kernel());
        machine.run("check --build k.spv").expect(status).prints(words);
    }
}
