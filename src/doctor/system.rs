//! What the kernel shows: GPUs, device nodes, confinement and who we are.

use super::confinement::Confinement;
use super::gpu::{Gpu, OWN_DRIVERS};
use super::node::Node;
use super::root::Root;
use super::vendor::Vendor;
use crate::sys;

const REFUSALS: [&str; 2] = ["skipped device", "not supported"];
const NODES: [&str; 4] = ["/dev/kfd", "/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/dxg"];

#[derive(Default)]
pub struct System {
    pub kernel: String,
    /// Whether /sys shows the machine's devices.
    pub has_bus: bool,
    pub gpus: Vec<Gpu>,
    /// Those that exist.
    pub nodes: Vec<Node>,
    pub confinement: Confinement,
    pub is_root: bool,
    pub nvidia_module: Option<String>,
    /// Where the kernel's log may be read, its lines on GPUs that AMD's compute driver refused.
    pub kfd_refusals: Vec<String>,
    /// Under WSL, whose drivers Windows has passed in, each with the file that shows it.
    pub wsl_drivers: Vec<(Vendor, String)>,
}

impl System {
    /// After a driver has hung, opening its node could hang us too. `listed` has the addresses that
    /// drivers have given.
    pub fn gather(may_open_nodes: bool, listed: &[String]) -> System {
        if cfg!(windows) {
            return System::default();
        }
        let root = Root::new();
        let mut paths = root.numbered("/dev/dri", "renderD");
        paths.extend(NODES.into_iter().chain(OWN_DRIVERS.map(|(_, node)| node)).map(String::from));
        let nvidia_paths = root.numbered("/dev", "nvidia");
        let paths = paths.into_iter().chain(nvidia_paths.clone());
        let is_refusal = |line: &String| {
            line.contains("kfd") && REFUSALS.iter().any(|words| line.contains(words))
        };
        let mut system = System {
            kernel: root.read("/proc/sys/kernel/osrelease").trim().into(),
            has_bus: root.has("/sys/bus/pci/devices") || root.has("/sys/bus/platform/devices"),
            gpus: Gpu::all(&root),
            nodes: paths.filter_map(|path| Node::examine(&root, path, may_open_nodes)).collect(),
            confinement: Confinement::examine(&root),
            is_root: sys::user_id() == Some(0),
            nvidia_module: nvidia_version(&root.read("/proc/driver/nvidia/version")),
            kfd_refusals: sys::kernel_log(&root.path("/dev/kmsg"))
                .into_iter()
                .filter(is_refusal)
                .collect(),
            wsl_drivers: wsl_drivers(&root),
        };
        system.deal_nvidia_nodes(nvidia_paths, listed);
        system
    }

    /// Where /proc does not say which node is whose, only their number is known. Those that open go
    /// to the GPUs that are listed.
    fn deal_nvidia_nodes(&mut self, mut paths: Vec<String>, listed: &[String]) {
        paths.retain(|path| self.gpus.iter().all(|gpu| gpu.node.as_ref() != Some(path)));
        paths.sort_by_cached_key(|path| !self.opens(path));
        let lacks_node = |gpu: &&mut Gpu| gpu.has_driver("nvidia") && gpu.node.is_none();
        let mut gpus = Vec::from_iter(self.gpus.iter_mut().filter(lacks_node));
        gpus.sort_by_cached_key(|gpu| !listed.contains(&gpu.address));
        gpus.into_iter().zip(paths).for_each(|(gpu, path)| gpu.node = Some(path));
    }

    pub fn node_of(&self, gpu: &Gpu) -> Option<&Node> {
        self.node(gpu.node.as_ref()?)
    }

    pub fn can_reach(&self, gpu: &Gpu) -> bool {
        gpu.node.as_ref().is_some_and(|path| self.opens(path))
    }

    pub fn node(&self, path: &str) -> Option<&Node> {
        self.nodes.iter().find(|node| node.path == path)
    }

    pub fn opens(&self, path: &str) -> bool {
        self.node(path).is_some_and(|node| node.error.is_none())
    }

    pub fn is_wsl(&self) -> bool {
        self.kernel.to_lowercase().contains("microsoft")
    }

    /// What goes before a command that needs privileges.
    pub fn sudo(&self) -> &'static str {
        if self.is_root { "" } else { "sudo " }
    }
}

/// The first dotted number of the first line, where both of NVIDIA's modules have it.
fn nvidia_version(text: &str) -> Option<String> {
    let is_version =
        |word: &&str| word.contains('.') && word.split('.').all(|part| part.parse::<u32>().is_ok());
    text.lines().next()?.split_whitespace().find(is_version).map(String::from)
}

fn wsl_drivers(root: &Root) -> Vec<(Vendor, String)> {
    let cuda = Some("/usr/lib/wsl/lib/libcuda.so.1").filter(|path| root.has(path));
    let intel = root.list("/usr/lib/wsl/drivers").into_iter().find(|n| n.starts_with("iigd_dch"));
    let intel = intel.map(|name| (Vendor::Intel, format!("/usr/lib/wsl/drivers/{name}")));
    cuda.map(|path| (Vendor::Nvidia, path.into())).into_iter().chain(intel).collect()
}
