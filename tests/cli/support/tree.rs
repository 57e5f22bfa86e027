//! Made-up /sys and /dev trees, for `doctor`.

use std::fs;
use std::os::unix::fs::symlink;

use super::{Machine, Run, profile};

pub const NVIDIA: (u32, u32, &str) = (0x10de, 0x2330, "nvidia");
pub const POLARIS: (u32, u32, &str) = (0x1002, 0x67df, "amdgpu");
pub const NAVI: (u32, u32, &str) = (0x1002, 0x744c, "amdgpu");
pub const SKYLAKE: (u32, u32, &str) = (0x8086, 0x1912, "i915");
pub const TIGER_LAKE: (u32, u32, &str) = (0x8086, 0x9a49, "i915");

/// A machine whose CPU device works, with one GPU on the bus and these files.
pub fn with_gpu(gpu: (u32, u32, &str), files: &[&str]) -> Machine {
    let machine = Machine::public().with_profile("cpu", &profile("cl11-fission"));
    plug(&machine, "0000:17:00.0", gpu);
    add(&machine, files);
    machine
}

/// Empty files that anyone may open.
pub fn add(machine: &Machine, files: &[&str]) {
    for file in files {
        machine.write(&format!("root/{file}"), "");
        machine.chmod(&format!("root/{file}"), 0o666);
    }
}

/// Render nodes are numbered from 128, in the order of plugging.
pub fn plug(machine: &Machine, address: &str, (vendor, device, driver): (u32, u32, &str)) {
    let file = |name: &str| format!("root/sys/bus/pci/devices/{address}/{name}");
    for (name, value) in [("class", 0x030200), ("vendor", vendor), ("device", device)] {
        machine.write(&file(name), format!("{value:#06x}\n"));
    }
    let count = fs::read_dir(machine.path("root/sys/bus/pci/devices")).unwrap().count();
    if !driver.is_empty() {
        machine.write(&file(&format!("drm/renderD{}", 127 + count)), "");
        symlink(format!("../drivers/{driver}"), machine.path(&file("driver"))).unwrap();
    }
}

/// A driver that has no device while the variable is set, or unset.
pub fn hiding(name: &str, condition: &str) -> String {
    format!("{}\nfault device-ids {condition}\nfault device-ids error:-1\n", profile(name))
}

/// `expected` has each finding as `severity id`, and `confirmed` if it was. `text` is printed.
#[track_caller]
pub fn assert_finds(machine: &Machine, expected: &str, text: &str) -> Run {
    assert_eq!(machine.run("doctor --json").findings().join(", "), expected);
    let run = machine.run("doctor").prints(text);
    let mut findings = Vec::new();
    for block in run.stdout.split("\n\n").filter(|block| block.contains("\n  Remedy")) {
        let title = block.split_once("]: ").unwrap().0.replace('[', " ");
        let is_confirmed = block.contains("\n  Remedy (confirmed): ");
        findings.push(if is_confirmed { title + " confirmed" } else { title });
    }
    assert_eq!(findings.join(", "), expected, "{}", run.stdout);
    run.expect(expected.contains("error").into())
}

/// Pastes the commands of `doctor`'s first finding into a shell, and runs `doctor` there again.
#[track_caller]
pub fn after_remedy(machine: &Machine, diagnosis: &Run, arguments: &str) -> Run {
    let json = diagnosis.json();
    let commands = json["findings"][0]["commands"].as_array().unwrap().iter();
    let script: Vec<_> = commands.map(|line| line.as_str().unwrap().replace("sudo ", "")).collect();
    assert!(!script.is_empty(), "{}", diagnosis.stdout);
    // A remedy may make a temporary folder.
    let start = r#"set -e; mktemp() { command mktemp -d -p "$PWD"; }"#;
    let doctor = format!("\"$0\" doctor --json {arguments}");
    let script = script.join("; ");
    let script = match script.strip_suffix("PROGRAM") {
        Some(commands) => format!("{start}; {commands}{doctor}"),
        None => format!("{start}; {{ {script}; }} >&2; exec {doctor}"),
    };
    Run::of(machine.program("/bin/bash").args(["-c", &script, env!("CARGO_BIN_EXE_clinfo")]))
}

/// The machine has these findings, and is healthy after the first one's commands.
#[track_caller]
pub fn assert_cured(machine: &Machine, expected: &str) -> Run {
    let diagnosis = machine.run("doctor --json");
    assert_eq!(diagnosis.findings().join(", "), expected, "{}", diagnosis.stdout);
    after_remedy(machine, &diagnosis, "").expect(0);
    diagnosis
}

pub const NVIDIA_NODES: [&str; 2] = ["dev/nvidiactl", "dev/nvidia-uvm"];
pub const AMD_NODES: [&str; 2] = ["dev/dri/renderD128", "dev/kfd"];

/// Opening a path that has this in it fails as under a cgroup, whatever its mode.
pub fn with_cgroup(machine: Machine, part: &str) -> Machine {
    let shim = r#"#include <dlfcn.h>
        #include <errno.h>
        #include <string.h>
        int open64(const char *path, int flags, int mode) {
            if (strstr(path, "@")) return errno = EPERM, -1;
            return ((int (*)(const char *, int, int)) dlsym(RTLD_NEXT, "open64"))(path, flags, mode);
        }"#;
    let shim = machine.compile("cgroup.so", &shim.replace('@', part), "-D_GNU_SOURCE");
    machine.env("LD_PRELOAD", shim)
}

/// A GPU that is not on PCI, with this kernel driver.
pub fn board(driver: &str) -> Machine {
    let machine = Machine::public().with_profile("cpu", &profile("cl11-fission"));
    fs::remove_dir_all(machine.path("root/sys/bus")).unwrap();
    add(
        &machine,
        &[
            "dev/dri/renderD128",
            "sys/bus/platform/devices/fb000000.gpu/x",
            "sys/class/drm/renderD128/x",
        ],
    );
    let device = machine.path("root/sys/bus/platform/devices/fb000000.gpu");
    symlink(format!("../../drivers/{driver}"), device.join("driver")).unwrap();
    symlink(device, machine.path("root/sys/class/drm/renderD128/device")).unwrap();
    machine
}

/// The profile of NVIDIA's driver with this many cards.
pub fn nvidia_cards(count: usize) -> String {
    profile("nvidia-cl30").replace("repeat 8", &format!("repeat {count}"))
}

/// A profile that has two cards, with only the first.
pub fn one_card(name: &str) -> String {
    profile(name).replace("repeat 2", "").replace("select 1", "select 0")
}
