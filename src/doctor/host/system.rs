//! What the kernel and /etc show: GPUs, device nodes, confinement and who we are.

use std::path::PathBuf;

use super::confinement::Confinement;
use super::distribution::Distribution;
use super::gpu::Gpu;
use super::limits::Limit;
use super::node::Node;
use crate::doctor::knowledge::chips::NVSWITCHES;
use crate::doctor::knowledge::kernel_drivers::{KERNEL_DRIVERS, Seat};
use crate::doctor::knowledge::messages::{FORCE_PROBE, KFD_REFUSALS};
use crate::doctor::knowledge::packages::Family;
use crate::doctor::knowledge::places::ANDROID_LIBRARIES;
use crate::doctor::knowledge::vendors::Vendor;
use crate::probe::SYSTEM_FOLDER;
use crate::snapshot::PciAddress;
use crate::sys;
use crate::sys::pci::{self, BUS};
use crate::sys::root::Root;

const SHARED_NODES: [&str; 4] = ["/dev/kfd", "/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/dxg"];

#[derive(Default)]
pub struct System {
    /// The tree that was read in place of the machine's.
    pub made_up_root: Option<PathBuf>,
    pub kernel: String,
    pub distribution: Distribution,
    /// Whether /sys shows the machine's devices.
    pub has_bus: bool,
    pub gpus: Vec<Gpu>,
    /// Those that exist.
    pub nodes: Vec<Node>,
    pub confinement: Confinement,
    pub is_root: bool,
    pub tight_limits: Vec<Limit>,
    /// Whether Mesa's rusticl is installed, though the loader may not be told of it.
    pub has_rusticl: bool,
    /// The kernel's modules that are loaded.
    pub modules: Vec<String>,
    pub nvidia_module: Option<String>,
    /// What shows that NVSwitches join the GPUs. It is looked for only if no GPU is listed.
    pub nvswitch: Option<String>,
    /// Where the kernel's log may be read, its lines on GPUs that AMD's compute driver refused.
    pub kfd_refusals: Vec<String>,
    /// Those on chips that Intel's kernel drivers declined.
    pub probe_refusals: Vec<String>,
    /// Under WSL, whose drivers Windows has passed in, each with the file that shows it.
    pub wsl_drivers: Vec<(Vendor, String)>,
    /// On Android, the driver that came with the phone.
    pub phone_driver: Option<&'static str>,
}

impl System {
    /// It opens no node.
    pub fn read() -> System {
        if cfg!(windows) {
            return System::default();
        }
        let root = Root::new();
        let log = sys::kernel_log(&root.path("/dev/kmsg"));
        System {
            made_up_root: Root::made_up(),
            kernel: root.read("/proc/sys/kernel/osrelease").trim().into(),
            distribution: Distribution::examine(&root),
            has_bus: root.has(BUS) || root.has("/sys/bus/platform/devices"),
            gpus: Gpu::all(&root),
            nodes: node_paths(&root).into_iter().filter_map(|p| Node::find(&root, p)).collect(),
            confinement: Confinement::examine(&root),
            is_root: sys::user_id() == Some(0),
            tight_limits: Limit::tight(),
            has_rusticl: root.has(&format!("{SYSTEM_FOLDER}/rusticl.icd")),
            modules: root.list("/sys/module"),
            nvidia_module: nvidia_version(&root.read("/proc/driver/nvidia/version")),
            nvswitch: None,
            kfd_refusals: log.iter().filter(|line| is_kfd_refusal(line)).cloned().collect(),
            probe_refusals: log.iter().filter(|line| is_probe_refusal(line)).cloned().collect(),
            wsl_drivers: wsl_drivers(&root),
            phone_driver: ANDROID_LIBRARIES.iter().copied().find(|path| root.has(path)),
        }
    }

    /// After a driver has hung, this may hang too. `listed` has the addresses that drivers have given.
    pub fn open_nodes(&mut self, listed: &[PciAddress]) {
        let root = Root::new();
        for node in &mut self.nodes {
            node.try_to_open(&root);
        }
        if listed.is_empty() && self.node("/dev/nvidiactl").is_some() {
            self.nvswitch = nvswitch(&root);
        }
        let mut paths = root.numbered("/dev", "nvidia");
        paths.retain(|path| self.gpus.iter().all(|gpu| gpu.node.as_ref() != Some(path)));
        // gVisor has no bus.
        if root.list(BUS).is_empty() && self.gpus.is_empty() {
            paths.retain(|path| self.opens(path));
            self.gpus.extend(paths.iter().map(|path| Gpu::of_nvidia_node(path)));
        } else {
            self.deal_nvidia_nodes(paths, listed);
        }
    }

    /// Where /proc does not say which node is whose, only their number is known. Those that open go
    /// to the GPUs that are listed.
    fn deal_nvidia_nodes(&mut self, mut paths: Vec<String>, listed: &[PciAddress]) {
        paths.sort_by_cached_key(|path| !self.opens(path));
        let mut gpus: Vec<&mut Gpu> = self.gpus.iter_mut().collect();
        gpus.retain(|gpu| gpu.has_driver("nvidia") && gpu.node.is_none());
        gpus.sort_by_cached_key(|gpu| !listed.iter().any(|&address| gpu.is_at(address)));
        for (gpu, path) in gpus.into_iter().zip(paths) {
            gpu.node = Some(path);
        }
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

    /// Its first two numbers.
    pub fn kernel_version(&self) -> Option<(u32, u32)> {
        let mut numbers = self.kernel.split(|c: char| !c.is_ascii_digit());
        Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
    }

    /// What goes before a command that needs privileges. In Termux the user owns all that there is.
    pub fn sudo(&self) -> &'static str {
        if self.is_root || self.distribution.family == Some(Family::Termux) { "" } else { "sudo " }
    }
}

fn node_paths(root: &Root) -> Vec<String> {
    let mut paths = root.numbered("/dev/dri", "renderD");
    paths.extend(SHARED_NODES.map(String::from));
    for driver in KERNEL_DRIVERS {
        if let Seat::Node(path) = driver.seat {
            paths.push(path.into());
        }
    }
    paths.extend(root.numbered("/dev", "nvidia"));
    paths
}

fn is_kfd_refusal(line: &str) -> bool {
    line.contains("kfd") && KFD_REFUSALS.iter().any(|words| line.contains(words))
}

fn is_probe_refusal(line: &str) -> bool {
    line.contains(FORCE_PROBE) && !line.to_lowercase().contains("command line:")
}

/// The first dotted number of the first line, where both of NVIDIA's modules have it.
fn nvidia_version(text: &str) -> Option<String> {
    let mut words = text.lines().next()?.split_whitespace().filter(|word| word.contains('.'));
    words.find(|word| word.split('.').all(|part| part.parse::<u32>().is_ok())).map(String::from)
}

fn nvswitch(root: &Root) -> Option<String> {
    const DEVICES: &str = "/proc/driver/nvidia-nvswitch/devices";
    if !root.list(DEVICES).is_empty() {
        return Some(format!("{DEVICES} lists NVSwitches"));
    }
    for address in root.list(BUS) {
        let vendor = pci::id(root, &address, "vendor").and_then(Vendor::of_id);
        let device = pci::id(root, &address, "device");
        if vendor == Some(Vendor::Nvidia) && device.is_some_and(|id| NVSWITCHES.contains(&id)) {
            return Some(format!("{address} is an NVSwitch"));
        }
    }
    // From HGX B200 on, the switches are behind a network adapter. Reading its data is slow.
    for adapter in root.list("/sys/class/infiniband") {
        if root.read(&format!("/sys/class/infiniband/{adapter}/device/vpd")).contains("SW_MNG") {
            return Some(format!("the adapter {adapter} manages NVSwitches"));
        }
    }
    None
}

fn wsl_drivers(root: &Root) -> Vec<(Vendor, String)> {
    const CUDA: &str = "/usr/lib/wsl/lib/libcuda.so.1";
    const DRIVERS: &str = "/usr/lib/wsl/drivers";
    let mut drivers = Vec::new();
    if root.has(CUDA) {
        drivers.push((Vendor::Nvidia, CUDA.into()));
    }
    if let Some(name) = root.list(DRIVERS).iter().find(|name| name.starts_with("iigd_dch")) {
        drivers.push((Vendor::Intel, format!("{DRIVERS}/{name}")));
    }
    drivers
}
