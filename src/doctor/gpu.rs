//! The GPUs that the kernel shows: on the PCI bus, or built into a board's processor.

use std::fmt;

use serde::Serialize;

use super::root::{Root, value_of};
use super::vendor::Vendor;

/// The kernel drivers of built-in GPUs, each with its name in `RUSTICL_ENABLE` if rusticl serves it.
const DRM_DRIVERS: [(&str, Option<&str>); 12] = [
    ("adreno", Some("freedreno")),
    ("asahi", Some("asahi")),
    ("etnaviv", None),
    ("lima", None),
    ("msm", Some("freedreno")),
    ("msm-mdss", Some("freedreno")),
    ("msm_dpu", Some("freedreno")),
    ("msm_mdp", Some("freedreno")),
    ("panfrost", Some("panfrost")),
    ("panthor", Some("panfrost")),
    ("powervr", None),
    ("v3d", Some("v3d")),
];
/// The kernel drivers of Arm, Qualcomm and Vivante themselves, with their nodes.
pub const OWN_DRIVERS: [(&str, &str); 3] =
    [("mali", "/dev/mali0"), ("kgsl-3d", "/dev/kgsl-3d0"), ("galcore", "/dev/galcore")];
pub const TEGRA: &str = "nvgpu";

#[derive(Default, Serialize)]
pub struct Gpu {
    /// On the PCI bus, or else the kernel's name for it.
    pub address: String,
    pub vendor_id: u64,
    pub device_id: u64,
    pub kernel_driver: Option<String>,
    pub render_node: Option<String>,
    #[serde(skip)]
    pub vendor: Option<Vendor>,
    /// The node that is its alone.
    #[serde(skip)]
    pub node: Option<String>,
    /// As NVIDIA's module gives it.
    #[serde(skip)]
    pub uuid: Option<String>,
    /// Whether it is kept for a virtual machine, or NVIDIA's module was told to leave it out.
    #[serde(skip)]
    pub is_reserved: bool,
    /// How many bytes of its memory the processor can address, on an Intel card.
    #[serde(skip)]
    pub window: Option<u64>,
}

impl Gpu {
    pub fn all(root: &Root) -> Vec<Gpu> {
        let addresses = root.list("/sys/bus/pci/devices");
        addresses.iter().filter_map(|address| on_bus(root, address)).chain(built_in(root)).collect()
    }

    pub fn has_driver(&self, name: &str) -> bool {
        self.kernel_driver.as_deref() == Some(name)
    }

    /// The kernel driver that is bound, or else the one that should be.
    pub fn driver(&self) -> &str {
        match (&self.kernel_driver, self.vendor) {
            (Some(bound), _) => bound,
            (_, Some(Vendor::Nvidia)) => "nvidia",
            (_, Some(Vendor::Amd)) => "amdgpu",
            _ if super::vendor::needs_xe(self.device_id) => "xe",
            _ => "i915",
        }
    }

    /// What `RUSTICL_ENABLE` calls it.
    pub fn mesa_driver(&self) -> Option<&'static str> {
        match self.vendor? {
            Vendor::Nvidia => None,
            Vendor::Amd => Some("radeonsi"),
            Vendor::Intel => Some("iris"),
            Vendor::Board => DRM_DRIVERS.iter().find(|(name, _)| self.has_driver(name))?.1,
        }
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Gpu { address, vendor_id, device_id, .. } = self;
        let ids = format!("[{vendor_id:04x}:{device_id:04x}]");
        let kind = match self.vendor {
            Some(Vendor::Board) => Vendor::Board.to_string(),
            Some(vendor) => format!("{vendor} {ids}"),
            None => format!("other {ids}"),
        };
        let driver = self.kernel_driver.as_deref().unwrap_or("none");
        write!(f, "{address} {kind}, kernel driver {driver}")
    }
}

fn on_bus(root: &Root, address: &str) -> Option<Gpu> {
    let file = |name| format!("/sys/bus/pci/devices/{address}/{name}");
    let hex = |text: &str| u64::from_str_radix(text.trim().strip_prefix("0x")?, 16).ok();
    let number = |name| hex(&root.read(&file(name)));
    let (class, vendor_id) = (number("class")? >> 16, number("vendor")?);
    let vendor = Vendor::of_id(vendor_id);
    // AMD's data centre GPUs call themselves accelerators.
    (class == 0x03 || (class == 0x12 && vendor == Some(Vendor::Amd))).then_some(())?;

    let kernel_driver = root.link(&file("driver"));
    let render_node = root.numbered(&file("drm"), "renderD").first().map(|path| dri_node(path));
    let nvidia = root.read(&format!("/proc/driver/nvidia/gpus/{address}/information"));
    let nvidia_node = value_of(&nvidia, "Device Minor").map(|minor| format!("/dev/nvidia{minor}"));
    let is_for_guest = match &kernel_driver {
        Some(name) => ["vfio", "stub", "pciback"].iter().any(|word| name.contains(word)),
        // A virtual function that no driver has taken.
        None => root.has(&file("physfn")),
    };
    let window = root.read(&file("resource")).lines().nth(2).and_then(|line| {
        let mut bounds = line.split(' ').map(hex);
        let (first, last) = (bounds.next()??, bounds.next()??);
        last.checked_sub(first).filter(|&span| span > 0)?.checked_add(1)
    });
    Some(Gpu {
        address: address.into(),
        vendor_id,
        device_id: number("device")?,
        kernel_driver,
        vendor,
        node: if vendor == Some(Vendor::Nvidia) { nvidia_node } else { render_node.clone() },
        render_node,
        uuid: value_of(&nvidia, "GPU UUID").map(String::from),
        is_reserved: is_for_guest
            || root.has(&file("vfio-dev"))
            || value_of(&nvidia, "GPU Excluded") == Some("Yes"),
        window,
    })
}

fn dri_node(sysfs_path: &str) -> String {
    format!("/dev/dri/{}", sysfs_path.rsplit('/').next().unwrap_or_default())
}

fn built_in(root: &Root) -> Vec<Gpu> {
    let gpu = |address: String, driver: &str, node: Option<String>| Gpu {
        address,
        kernel_driver: Some(driver.into()),
        render_node: node.clone().filter(|node| node.starts_with("/dev/dri")),
        vendor: Some(Vendor::Board),
        node,
        ..Gpu::default()
    };
    // Displays and neural processors have render nodes too.
    let with_drm = root.numbered("/sys/class/drm", "renderD").into_iter().filter_map(|path| {
        let driver = root.link(&format!("{path}/device/driver"))?;
        DRM_DRIVERS.iter().find(|(name, _)| *name == driver)?;
        let address = root.link(&format!("{path}/device")).unwrap_or(driver.clone());
        Some(gpu(address, &driver, Some(dri_node(&path))))
    });
    let with_own = OWN_DRIVERS.into_iter().filter_map(|(driver, node)| {
        let bound = root.list(&format!("/sys/bus/platform/drivers/{driver}"));
        let address = bound.into_iter().find(|name| name.contains('.'));
        let address = address.or(root.has(node).then(|| driver.into()))?;
        Some(gpu(address, driver, Some(node.into())))
    });
    let is_tegra = root.has("/etc/nv_tegra_release")
        || root.read("/sys/devices/soc0/family").starts_with("Tegra");
    with_drm.chain(with_own).chain(is_tegra.then(|| gpu("Tegra".into(), TEGRA, None))).collect()
}
