//! The device nodes that a GPU's driver must open.

use itertools::Itertools;

use super::finding::{Finding, Severity};
use crate::doctor::facts::Facts;
use crate::doctor::host::{Denial, Gpu, Node};
use crate::doctor::knowledge::kernel_drivers::TEGRA;
use crate::doctor::knowledge::messages::FORCE_PROBE;
use crate::doctor::knowledge::vendors::Vendor;
use crate::text::quoted;

/// The nodes that must exist for this GPU. `None` is a render node that the kernel has not made.
fn needed<'a>(facts: &Facts, gpu: &'a Gpu) -> Vec<Option<&'a str>> {
    let own = gpu.node.as_deref();
    let has_own_driver = gpu.vendor.is_some_and(|vendor| facts.driver_of(vendor).is_some());
    match gpu.driver() {
        "nvidia" => vec![Some("/dev/nvidiactl")],
        "nouveau" if has_own_driver => vec![Some("/dev/nvidiactl")],
        "amdgpu" if has_own_driver => vec![own, Some("/dev/kfd")],
        TEGRA => Vec::new(),
        _ => vec![own],
    }
}

pub fn are_open(facts: &Facts, gpu: &Gpu) -> bool {
    let is_closed = facts.system.node_of(gpu).is_some_and(|node| node.error.is_some());
    !is_closed && needed(facts, gpu).iter().all(|path| path.is_some_and(|p| facts.system.opens(p)))
}

/// The missing GPUs that have a use for it.
fn users<'a>(facts: &'a Facts, node: &Node) -> Vec<&'a Gpu> {
    let mut gpus: Vec<&Gpu> = facts.missing().collect();
    gpus.retain(|gpu| {
        gpu.node.as_ref() == Some(&node.path)
            || needed(facts, gpu).contains(&Some(&node.path))
            || (gpu.is_of(Vendor::Nvidia) && node.path == "/dev/nvidia-uvm")
    });
    gpus
}

pub fn denied(facts: &Facts) -> Vec<Finding> {
    let system = &facts.system;
    // Where no GPU can be seen at all, any node may be one's.
    let is_blind = system.gpus.is_empty() && !facts.knows_gpu_device();
    let mut nodes: Vec<&Node> = system.nodes.iter().collect();
    nodes.retain(|node| node.denial.is_some() && (is_blind || !users(facts, node).is_empty()));
    nodes.sort_by_key(|node| cause(node));
    // Boards have render nodes for displays and neural units too.
    let (severity, verdict) = if is_blind && system.has_bus && facts.together.has_device() {
        (Severity::Warning, "this user may not open a node that may be a GPU's")
    } else {
        (Severity::Error, "this user may not use the GPU")
    };
    let mut findings = Vec::new();
    for alike in nodes.chunk_by(|a, b| cause(a) == cause(b)) {
        let finding = Finding::new("node-denied", severity, verdict)
            .evidence(alike)
            .explains(alike.iter().flat_map(|node| users(facts, node)));
        findings.push(open(facts, finding, alike));
    }
    findings
}

/// Nodes with the same cause have one remedy.
fn cause(node: &Node) -> (Option<Denial>, Option<u32>) {
    (node.denial, if node.denial == Some(Denial::Policy) { None } else { Some(node.group) })
}

fn open(facts: &Facts, finding: Finding, nodes: &[&Node]) -> Finding {
    let (sudo, is_container) = (facts.system.sudo(), facts.system.confinement.is_container);
    let (node, group) = (nodes[0], &nodes[0].group_name);
    let paths = nodes.iter().map(|node| quoted(&node.path)).join(" ");
    match node.denial {
        Some(Denial::OwnerBits) => finding
            .remedy("It is yours, but closed to its owner. Open it.")
            .command(format!("{sudo}chmod u+rw {paths}")),
        Some(Denial::GroupBits | Denial::NotInGroup) if group == "root" && !is_container => finding
            .remedy("Only root may use it. Give it to the group video, and join that.")
            .remedy("A udev rule makes it last.")
            .command(format!("{sudo}chgrp video {paths}"))
            .command(format!("{sudo}chmod g+rw {paths}")),
        Some(Denial::GroupBits) => finding
            .remedy("Not even its group may use it. Open it to the group, and join that.")
            .command(format!("{sudo}chmod g+rw {paths}")),
        Some(Denial::Policy) | None => finding
            .remedy("Its mode allows it, so a cgroup or a security module forbids it.")
            .remedy("Ask for the device where the job or container is started."),
        _ if is_container => finding
            .remedy("Start the container with the node's group, by number.")
            .command(format!("docker run --group-add {} IMAGE", node.group)),
        Some(Denial::OldLogin) => finding
            .remedy(format!("You are in the group {group}, but this session is older than that."))
            .remedy("Log in again, or:")
            .command(format!("newgrp {}", quoted(group))),
        Some(Denial::NotInGroup) => finding
            .remedy("Join its group, and log in again.")
            .command(format!("{sudo}usermod -aG {} \"$USER\"", quoted(group))),
    }
}

pub fn absent(facts: &Facts) -> Vec<Finding> {
    let is_container = facts.system.confinement.is_container;
    if facts.system.is_wsl() {
        return Vec::new();
    }
    let mut gpus: Vec<&Gpu> = facts.missing().collect();
    gpus.retain(|gpu| !absent_nodes(facts, gpu).is_empty());
    // Without NVIDIA's driver, its node is not the first thing to mend.
    if !is_container && facts.driver_of(Vendor::Nvidia).is_none() {
        gpus.retain(|gpu| !gpu.is_of(Vendor::Nvidia));
    }
    gpus.sort_by_key(|gpu| gpu.driver());
    let mut findings = Vec::new();
    for alike in gpus.chunk_by(|a, b| is_container || a.driver() == b.driver()) {
        let paths = alike.iter().flat_map(|gpu| absent_nodes(facts, gpu)).unique();
        let finding = if is_container { in_container(alike) } else { on_host(facts, alike[0]) };
        let finding = finding.evidence(alike).evidence(paths.map(|p| format!("there is no {p}")));
        findings.push(finding.explains(alike.iter().copied()));
    }
    findings
}

fn absent_nodes<'a>(facts: &Facts, gpu: &'a Gpu) -> Vec<&'a str> {
    let mut paths = needed(facts, gpu);
    paths.retain(|path| path.is_none_or(|path| facts.system.node(path).is_none()));
    paths.into_iter().map(|path| path.unwrap_or("render node in /dev/dri")).collect()
}

fn in_container(gpus: &[&Gpu]) -> Finding {
    let flags = gpus.iter().map(|gpu| match (gpu.vendor, &gpu.node) {
        (Some(Vendor::Nvidia), _) => "--gpus all".into(),
        (Some(Vendor::Amd), _) => "--device /dev/dri --device /dev/kfd".into(),
        (Some(Vendor::Board), Some(node)) => format!("--device {}", quoted(node)),
        _ => "--device /dev/dri".into(),
    });
    Finding::error("node-absent", "this GPU was not passed into the container")
        .remedy("Ask for the device where the container is started. With Docker:")
        .command(format!("docker run {} IMAGE", flags.unique().join(" ")))
}

fn on_host(facts: &Facts, gpu: &Gpu) -> Finding {
    let (system, sudo, driver) = (&facts.system, facts.system.sudo(), gpu.driver());
    let finding =
        Finding::error("node-absent", "this GPU has no kernel driver that offers compute");
    let read_log = format!("{sudo}dmesg | grep -i {}", quoted(driver));
    if gpu.is_of(Vendor::Nvidia) && driver != "nvidia" {
        return finding
            .remedy("Another kernel driver holds it. Blacklist that, install NVIDIA's module, and reboot.")
            .command(read_log);
    }
    if gpu.is_of(Vendor::Intel) && gpu.kernel_driver.is_none() && !system.probe_refusals.is_empty()
    {
        return finding
            .evidence(system.probe_refusals.iter().map(|line| format!("the kernel says: {line}")))
            .remedy(format!("This kernel's {driver} has declined the chip. Use a newer kernel."))
            .remedy(format!("Meanwhile, boot with {driver}.{FORCE_PROBE}={:04x}.", gpu.device_id));
    }
    // NVIDIA's nodes are made by a program, and not by the module.
    let is_loaded = gpu.kernel_driver.is_some() || system.modules.iter().any(|name| name == driver);
    if is_loaded && driver != "nvidia" {
        return finding
            .remedy(format!("{driver} is loaded, and has not made the node. Its log says why."))
            .remedy("It may need firmware, or a newer kernel.")
            .command(read_log);
    }
    finding
        .remedy("Load the kernel driver. If that fails, rebuild or reinstall it for this kernel.")
        .command(format!("{sudo}modprobe {}", quoted(driver)))
}
