//! Made-up /sys and /dev trees, for `doctor`.

use std::fs;
use std::os::unix::fs::symlink;

use super::{Machine, profile};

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

#[track_caller]
pub fn assert_finds(machine: &Machine, expected: &str, text: &str) {
    assert_eq!(machine.run("doctor --json").findings().join(", "), expected);
    machine.run("doctor").prints(text);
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
