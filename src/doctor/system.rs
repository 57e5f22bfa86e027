//! What the kernel shows: GPUs on the bus, device nodes, confinement and who we are.

use std::fs::{self, OpenOptions};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fmt};

use serde::Serialize;

use super::vendor::Vendor;
use crate::sys;

/// Tests put a made-up /sys, /proc, /dev and /etc/group there.
const ROOT_VARIABLE: &str = "CLINFO_TEST_ROOT";
const REFUSALS: [&str; 2] = ["skipped device", "not supported"];
const NODES: [&str; 4] = ["/dev/kfd", "/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/dxg"];

#[derive(Default)]
pub struct System {
    pub kernel: String,
    /// Whether the PCI bus could be read.
    pub has_bus: bool,
    pub gpus: Vec<Gpu>,
    /// Those that exist.
    pub nodes: Vec<Node>,
    pub is_container: bool,
    /// Flatpak or snap.
    pub sandbox: Option<&'static str>,
    pub is_root: bool,
    pub nvidia_module: Option<String>,
    /// Where the kernel's log may be read, its lines on GPUs that AMD's compute driver refused.
    pub kfd_refusals: Vec<String>,
}

#[derive(PartialEq, Serialize)]
pub struct Gpu {
    pub address: String,
    pub vendor_id: u64,
    pub device_id: u64,
    pub kernel_driver: Option<String>,
    pub render_node: Option<String>,
}

#[derive(Serialize)]
pub struct Node {
    pub path: String,
    pub mode: String,
    pub owner: u32,
    pub group: u32,
    /// Why it does not open.
    pub error: Option<String>,
    #[serde(skip)]
    pub is_denied: bool,
    /// Its number, if it has no name.
    #[serde(skip)]
    pub group_name: String,
    /// Whether /etc/group has us in its group, while this process is not.
    #[serde(skip)]
    pub awaits_login: bool,
}

impl System {
    /// After a driver has hung, opening its node could hang us too.
    pub fn gather(may_open_nodes: bool) -> System {
        let root = Root(env::var_os(ROOT_VARIABLE).map_or("/".into(), PathBuf::from));
        let devices = root.list("/sys/bus/pci/devices");
        let numbered = |folder: &str, start: &str| {
            let mut names = root.list(folder);
            names.retain(|name| name.strip_prefix(start).is_some_and(|n| n.parse::<u32>().is_ok()));
            Vec::from_iter(names.iter().map(|name| format!("{folder}/{name}")))
        };
        let mut nodes = numbered("/dev/dri", "renderD");
        nodes.extend(NODES.map(String::from).into_iter().chain(numbered("/dev", "nvidia")));
        let exists = |path| root.path(path).exists();
        let snap = env::var_os("SNAP").map(|_| "snap");
        let log = sys::kernel_log(&root.path("/dev/kmsg"));
        let is_refusal = |line: &String| {
            line.contains("kfd") && REFUSALS.iter().any(|words| line.contains(words))
        };
        System {
            kernel: root.read("/proc/sys/kernel/osrelease").trim().into(),
            has_bus: root.path("/sys/bus/pci/devices").is_dir(),
            gpus: devices.iter().filter_map(|address| root.gpu(address)).collect(),
            nodes: nodes.into_iter().filter_map(|path| root.node(path, may_open_nodes)).collect(),
            is_container: exists("/.dockerenv") || exists("/run/.containerenv"),
            sandbox: exists("/.flatpak-info").then_some("Flatpak").or(snap),
            is_root: sys::user_id() == Some(0),
            nvidia_module: nvidia_version(&root.read("/proc/driver/nvidia/version")),
            kfd_refusals: log.into_iter().filter(is_refusal).collect(),
        }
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

impl Gpu {
    pub fn vendor(&self) -> Option<Vendor> {
        Vendor::of_id(self.vendor_id)
    }

    /// Whose driver should list it. Nobody's, if it is given to a virtual machine.
    pub fn expected_of(&self) -> Option<Vendor> {
        self.vendor().filter(|_| self.kernel_driver.as_deref() != Some("vfio-pci"))
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let vendor = self.vendor().map_or("other".into(), |vendor| vendor.to_string());
        let driver = self.kernel_driver.as_deref().unwrap_or("none");
        let Gpu { address, vendor_id, device_id, .. } = self;
        write!(f, "{address} {vendor} [{vendor_id:04x}:{device_id:04x}], kernel driver {driver}")
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let outcome = self.error.as_deref().unwrap_or("opens");
        let Node { path, mode, owner, group_name, .. } = self;
        write!(f, "{path} (mode {mode}, owner {owner}, group {group_name}): {outcome}")
    }
}

/// The first dotted number of the first line, where both of NVIDIA's modules have it.
fn nvidia_version(text: &str) -> Option<String> {
    let is_version =
        |word: &&str| word.contains('.') && word.split('.').all(|part| part.parse::<u32>().is_ok());
    text.lines().next()?.split_whitespace().find(is_version).map(String::from)
}

struct Root(PathBuf);

impl Root {
    fn path(&self, path: &str) -> PathBuf {
        self.0.join(path.trim_start_matches('/'))
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_default()
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        let mut names =
            Vec::from_iter(entries.map(|entry| entry.file_name().to_string_lossy().into_owned()));
        names.sort();
        names
    }

    fn gpu(&self, address: &str) -> Option<Gpu> {
        let file = |name| format!("/sys/bus/pci/devices/{address}/{name}");
        let number =
            |name| u64::from_str_radix(self.read(&file(name)).trim().strip_prefix("0x")?, 16).ok();
        let (class, vendor_id) = (number("class")? >> 16, number("vendor")?);
        // AMD's data centre GPUs call themselves accelerators.
        (class == 0x03 || (class == 0x12 && vendor_id == Vendor::Amd as u64)).then_some(())?;
        let link = fs::read_link(self.path(&file("driver"))).ok();
        let driver = link.as_deref().and_then(Path::file_name);
        let render_node =
            self.list(&file("drm")).into_iter().find(|name| name.starts_with("renderD"));
        Some(Gpu {
            address: address.into(),
            vendor_id,
            device_id: number("device")?,
            kernel_driver: driver.map(|name| name.to_string_lossy().into()),
            render_node: render_node.map(|name| format!("/dev/dri/{name}")),
        })
    }

    fn node(&self, path: String, may_open: bool) -> Option<Node> {
        let (mode, owner, group) = sys::ownership(&fs::metadata(self.path(&path)).ok()?);
        let open = || OpenOptions::new().read(true).write(true).open(self.path(&path)).err();
        let error = may_open.then(open).flatten();
        let entry = |file, id: u32| {
            let text = self.read(file);
            let mut entries =
                text.lines().map(|line| Vec::from_iter(line.split(':').map(String::from)));
            entries.find(|fields| fields.len() > 3 && fields[2] == id.to_string())
        };
        let listed = entry("/etc/group", group);
        let user = sys::user_id().and_then(|id| entry("/etc/passwd", id));
        let mut members = listed.iter().flat_map(|group| group[3].split(','));
        let is_member = user.is_some_and(|user| members.any(|name| name == user[0]));
        let untried = (!may_open).then(|| "not tried, since a driver may hang".into());
        Some(Node {
            mode: format!("{:03o}", mode & 0o777),
            owner,
            group,
            is_denied: error.as_ref().is_some_and(|e| e.kind() == ErrorKind::PermissionDenied),
            error: error.map(|error| error.to_string()).or(untried),
            group_name: listed.map_or(group.to_string(), |fields| fields[0].clone()),
            awaits_login: is_member && !sys::group_ids().contains(&group),
            path,
        })
    }
}
