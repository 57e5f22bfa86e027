//! The device nodes that a GPU's driver must open.

use crate::doctor::facts::Facts;
use crate::doctor::finding::Finding;
use crate::doctor::system::{Gpu, Node};
use crate::doctor::vendor::Vendor;
use crate::terminal::quoted;

/// The nodes that this GPU's driver needs. `None` is a render node that the kernel has not made.
fn needed<'a>(facts: &Facts, gpu: &'a Gpu) -> Vec<Option<&'a str>> {
    let render = gpu.render_node.as_deref();
    match gpu.vendor() {
        Some(Vendor::Nvidia) => vec![Some("/dev/nvidiactl")],
        Some(Vendor::Amd) if facts.driver_of(Vendor::Amd).is_some() => {
            vec![render, Some("/dev/kfd")]
        }
        _ => vec![render],
    }
}

pub fn denied(facts: &Facts) -> Vec<Finding> {
    let (system, sudo) = (&facts.system, facts.system.sudo());
    let vendor = |node: &Node| match &*node.path {
        "/dev/kfd" => Some(Vendor::Amd),
        path if path.starts_with("/dev/nvidia") => Some(Vendor::Nvidia),
        path => system.gpus.iter().find(|gpu| gpu.render_node.as_deref() == Some(path))?.vendor(),
    };
    // A node counts if its vendor's GPU is missing, or if no GPU is listed at all and the node is
    // not a PCI device's, as on ARM boards.
    let is_on_bus =
        |node: &Node| system.gpus.iter().any(|gpu| gpu.render_node.as_ref() == Some(&node.path));
    let matters = |node: &&Node| {
        vendor(node).is_some_and(|vendor| facts.lacks_gpu_of(vendor))
            || (!facts.has_gpu_device() && !is_on_bus(node))
    };
    let mut nodes =
        Vec::from_iter(system.nodes.iter().filter(|node| node.is_denied).filter(matters));
    nodes.sort_by_key(|node| node.group);
    let judge = |nodes: &[&Node]| {
        let node = nodes[0];
        let finding = Finding::error("node-denied", "this user may not use the GPU")
            .evidence(nodes)
            .explains(nodes.iter().filter_map(|node| vendor(node)));
        let group = &node.group_name;
        match node.mode.as_bytes()[1] >= b'6' {
            _ if system.is_root || node.mode.ends_with('6') => finding.remedy("Its mode allows it, so a cgroup or a security module forbids it. Ask for the device where the job or container is started."),
            false => finding.remedy("Not even its group may use it. Open it to the group, and join that.").command(format!("{sudo}chmod g+rw {}", quoted(&node.path))),
            true if system.is_container => finding.remedy("Start the container with the node's group, by number.").command(format!("docker run --group-add {} IMAGE", node.group)),
            true if node.awaits_login => finding.remedy(format!("You are in the group {group}, but this session is older than that. Log in again, or:")).command(format!("newgrp {}", quoted(group))),
            true => finding.remedy("Join its group, and log in again.").command(format!("{sudo}usermod -aG {} \"$USER\"", quoted(group))),
        }
    };
    nodes.chunk_by(|a, b| a.group == b.group).map(judge).collect()
}

pub fn absent(facts: &Facts) -> Vec<Finding> {
    let (system, sudo) = (&facts.system, facts.system.sudo());
    let judge = |vendor: Vendor| {
        let gpus = facts.missing_gpus(vendor);
        let nodes = gpus.iter().flat_map(|gpu| needed(facts, gpu));
        let is_absent = |path: &Option<&str>| path.is_none_or(|path| system.node(path).is_none());
        let mut absent = Vec::from_iter(nodes.filter(is_absent));
        absent.sort();
        absent.dedup();
        // Without NVIDIA's driver, its node is not the first thing to mend.
        let is_premature =
            vendor == Vendor::Nvidia && !system.is_container && facts.driver_of(vendor).is_none();
        if absent.is_empty() || is_premature || system.is_wsl() {
            return None;
        }
        let verdict = match system.is_container {
            true => "was not passed into this container",
            false => "has no kernel driver that offers compute",
        };
        let absent = absent.iter().map(|path| path.unwrap_or("render node in /dev/dri"));
        let finding = Finding::error("node-absent", format!("this {vendor} GPU {verdict}"))
            .evidence(&gpus)
            .evidence(absent.map(|path| format!("there is no {path}")))
            .explains([vendor]);
        Some(match system.is_container {
            true => finding.remedy("Start the container with the device.").command(format!("docker run {} IMAGE", match vendor {
                Vendor::Nvidia => "--gpus all",
                Vendor::Amd => "--device /dev/dri --device /dev/kfd",
                Vendor::Intel => "--device /dev/dri",
            })),
            false => finding.remedy("Load the kernel driver. If that fails, rebuild or reinstall it for this kernel.").command(format!("{sudo}modprobe {}", vendor.kernel_driver())),
        })
    };
    Vendor::ALL.into_iter().filter_map(judge).collect()
}
