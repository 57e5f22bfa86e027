//! The device nodes that a GPU's driver must open.

use itertools::join;

use crate::doctor::facts::Facts;
use crate::doctor::finding::{Finding, Severity};
use crate::doctor::gpu::{Gpu, TEGRA};
use crate::doctor::node::{Denial, Node};
use crate::doctor::vendor::Vendor;
use crate::text::quoted;

/// The nodes that must exist for this GPU. `None` is a render node that the kernel has not made.
fn needed<'a>(facts: &Facts, gpu: &'a Gpu) -> Vec<Option<&'a str>> {
    let own = gpu.node.as_deref();
    match gpu.vendor {
        Some(Vendor::Nvidia) => vec![Some("/dev/nvidiactl")],
        Some(Vendor::Amd) if facts.driver_of(Vendor::Amd).is_some() => vec![own, Some("/dev/kfd")],
        _ if gpu.has_driver(TEGRA) => Vec::new(),
        _ => vec![own],
    }
}

pub fn denied(facts: &Facts) -> Vec<Finding> {
    let (system, sudo) = (&facts.system, facts.system.sudo());
    let users = |node: &Node| {
        let is_uvm =
            |gpu: &Gpu| gpu.vendor == Some(Vendor::Nvidia) && node.path == "/dev/nvidia-uvm";
        let uses = |gpu: &&Gpu| {
            is_uvm(gpu)
                || gpu.node.as_ref() == Some(&node.path)
                || needed(facts, gpu).contains(&Some(&node.path))
        };
        Vec::from_iter(facts.missing().filter(uses).filter_map(|gpu| gpu.vendor))
    };
    // Where no GPU can be seen at all, any node may be one's.
    let is_blind = system.gpus.is_empty() && !facts.has_gpu_device();
    let matters = |node: &&Node| node.denial.is_some() && (is_blind || !users(node).is_empty());
    let cause =
        |node: &&Node| (node.denial, (node.denial != Some(Denial::Policy)).then_some(node.group));
    let mut nodes = Vec::from_iter(system.nodes.iter().filter(matters));
    nodes.sort_by_key(cause);
    let judge = |nodes: &[&Node]| {
        let (node, group) = (nodes[0], &nodes[0].group_name);
        // Boards have render nodes for displays and neural units too.
        let (severity, verdict) = if is_blind && system.has_bus && facts.has_device() {
            (Severity::Warning, "this user may not open a node that may be a GPU's")
        } else {
            (Severity::Error, "this user may not use the GPU")
        };
        let finding = Finding::new("node-denied", severity, verdict)
            .evidence(nodes)
            .explains(nodes.iter().flat_map(|node| users(node)));
        let paths = join(nodes.iter().map(|node| quoted(&node.path)), " ");
        let chmod = |who| format!("{sudo}chmod {who}+rw {paths}");
        let is_roots = group == "root" && !system.confinement.is_container;
        match node.denial {
            Some(Denial::OwnerBits) => finding.remedy("It is yours, but closed to its owner. Open it.").command(chmod('u')),
            Some(Denial::GroupBits | Denial::NotInGroup) if is_roots => finding.remedy("Only root may use it. Give it to the group video, and join that. A udev rule makes it last.").command(format!("{sudo}chgrp video {paths}")).command(chmod('g')),
            Some(Denial::GroupBits) => finding.remedy("Not even its group may use it. Open it to the group, and join that.").command(chmod('g')),
            Some(Denial::Policy) | None => finding.remedy("Its mode allows it, so a cgroup or a security module forbids it. Ask for the device where the job or container is started."),
            _ if system.confinement.is_container => finding.remedy("Start the container with the node's group, by number.").command(format!("docker run --group-add {} IMAGE", node.group)),
            Some(Denial::OldLogin) => finding.remedy(format!("You are in the group {group}, but this session is older than that. Log in again, or:")).command(format!("newgrp {}", quoted(group))),
            Some(Denial::NotInGroup) => finding.remedy("Join its group, and log in again.").command(format!("{sudo}usermod -aG {} \"$USER\"", quoted(group))),
        }
    };
    nodes.chunk_by(|a, b| cause(a) == cause(b)).map(judge).collect()
}

pub fn absent(facts: &Facts) -> Vec<Finding> {
    let (system, is_container) = (&facts.system, facts.system.confinement.is_container);
    let absent = |gpu: &Gpu| {
        let mut paths = needed(facts, gpu);
        paths.retain(|path| path.is_none_or(|path| system.node(path).is_none()));
        let line = |path: &Option<&str>| {
            format!("there is no {}", path.unwrap_or("render node in /dev/dri"))
        };
        Vec::from_iter(paths.iter().map(line))
    };
    // Without NVIDIA's driver, its node is not the first thing to mend.
    let is_premature = |gpu: &Gpu| {
        gpu.vendor == Some(Vendor::Nvidia)
            && !is_container
            && facts.driver_of(Vendor::Nvidia).is_none()
    };
    let gpus = facts.missing().filter(|&gpu| !absent(gpu).is_empty() && !is_premature(gpu));
    let mut gpus = Vec::from_iter(gpus.filter(|_| !system.is_wsl()));
    gpus.sort_by_key(|gpu| gpu.driver());
    let judge = |gpus: &[&Gpu]| {
        let mut lines = Vec::from_iter(gpus.iter().flat_map(|&gpu| absent(gpu)));
        lines.sort_unstable();
        lines.dedup();
        let (verdict, remedy, command) =
            if is_container { in_container(gpus) } else { on_host(facts, gpus[0]) };
        let finding = Finding::error("node-absent", verdict).evidence(gpus).evidence(lines);
        finding.remedy(remedy).command(command).explains(gpus.iter().filter_map(|gpu| gpu.vendor))
    };
    gpus.chunk_by(|a, b| is_container || a.driver() == b.driver()).map(judge).collect()
}

/// The verdict, the remedy and its command.
type Advice = (&'static str, &'static str, String);

fn in_container(gpus: &[&Gpu]) -> Advice {
    let flags = gpus.iter().map(|gpu| match (gpu.vendor, &gpu.node) {
        (Some(Vendor::Nvidia), _) => "--gpus all".into(),
        (Some(Vendor::Amd), _) => "--device /dev/dri --device /dev/kfd".into(),
        (Some(Vendor::Board), Some(node)) => format!("--device {}", quoted(node)),
        _ => "--device /dev/dri".into(),
    });
    let mut flags: Vec<String> = flags.collect();
    flags.dedup();
    let remedy = "Ask for the device where the container is started. With Docker:";
    (
        "this GPU was not passed into the container",
        remedy,
        format!("docker run {} IMAGE", flags.join(" ")),
    )
}

fn on_host(facts: &Facts, gpu: &Gpu) -> Advice {
    let (sudo, driver) = (facts.system.sudo(), quoted(gpu.driver()));
    let verdict = "this GPU has no kernel driver that offers compute";
    if gpu.vendor == Some(Vendor::Nvidia) && driver != "nvidia" {
        let remedy =
            "Another kernel driver holds it. Blacklist that, install NVIDIA's module, and reboot.";
        return (verdict, remedy, format!("{sudo}dmesg | grep -i {driver}"));
    }
    let remedy = "Load the kernel driver. If that fails, rebuild or reinstall it for this kernel.";
    (verdict, remedy, format!("{sudo}modprobe {driver}"))
}
