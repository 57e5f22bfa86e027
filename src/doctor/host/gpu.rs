//! The GPUs that the kernel shows: on the PCI bus, or built into a board's processor.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use crate::doctor::knowledge::chips::{self, Chip, Support};
use crate::doctor::knowledge::kernel_drivers::{self, KERNEL_DRIVERS, KernelDriver, Seat, TEGRA};
use crate::doctor::knowledge::vendors::Vendor;
use crate::snapshot::PciAddress;
use crate::sys::pci::{self, ACCELERATOR_CLASS, BUS, DISPLAY_CLASS, hex};
use crate::sys::root::{Root, value_of};

#[derive(Clone, Default, Serialize, JsonSchema)]
pub struct Gpu {
    /// Its address on the PCI bus, or else the kernel's name for it.
    pub address: String,
    /// Its vendor's PCI id, or 0 if it is built into the processor.
    pub vendor_id: u64,
    /// Its own PCI id, or 0 if it is not on the bus.
    pub device_id: u64,
    /// The kernel driver that has it, or null if none has.
    pub kernel_driver: Option<String>,
    /// Its file in /dev/dri, or null if it has none.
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
    #[serde(skip)]
    pub is_accelerator: bool,
    #[serde(skip)]
    pub has_mig_instance: bool,
    /// How many bytes of its memory the processor can address, on an Intel card.
    #[serde(skip)]
    pub window: Option<u64>,
}

impl Gpu {
    pub fn all(root: &Root) -> Vec<Gpu> {
        let mut gpus = Vec::new();
        for address in root.list(BUS) {
            gpus.extend(on_bus(root, &address));
        }
        for path in root.numbered("/sys/class/drm", "renderD") {
            gpus.extend(with_render_node(root, &path));
        }
        for driver in KERNEL_DRIVERS {
            gpus.extend(with_own_node(root, driver));
        }
        if root.has("/etc/nv_tegra_release")
            || root.read("/sys/devices/soc0/family").starts_with("Tegra")
        {
            gpus.push(built_in("Tegra".into(), TEGRA, None));
        }
        gpus
    }

    /// One of NVIDIA's, of which a sandbox without a bus shows only the node.
    pub fn of_nvidia_node(path: &str) -> Gpu {
        Gpu {
            address: path.trim_start_matches("/dev/").into(),
            vendor_id: 0x10de,
            kernel_driver: Some("nvidia".into()),
            vendor: Some(Vendor::Nvidia),
            node: Some(path.into()),
            ..Gpu::default()
        }
    }

    pub fn is_of(&self, vendor: Vendor) -> bool {
        self.vendor == Some(vendor)
    }

    pub fn has_driver(&self, name: &str) -> bool {
        self.kernel_driver.as_deref() == Some(name)
    }

    /// The kernel driver that is bound, or else the one that should be.
    pub fn driver(&self) -> &str {
        let usual = self.vendor.and_then(|vendor| chips::kernel_driver(vendor, self.device_id));
        self.kernel_driver.as_deref().or(usual).unwrap_or("none")
    }

    pub fn chip(&self) -> Option<&'static Chip> {
        chips::find(self.vendor?, self.device_id)
    }

    /// `None` for a chip that is taken to be current.
    pub fn support(&self) -> Option<Support> {
        Some(self.chip()?.support)
    }

    pub fn is_discrete(&self) -> bool {
        self.vendor.is_some_and(|vendor| chips::is_discrete(vendor, self.device_id))
    }

    /// What `RUSTICL_ENABLE` may call it, the likeliest first.
    pub fn mesa_drivers(&self) -> Vec<&'static str> {
        if let Some(Support::MesaOnly(name)) = self.support() {
            return vec![name];
        }
        kernel_drivers::find(self.driver()).map(|driver| driver.mesa.into()).unwrap_or_default()
    }

    /// The vendor's own OpenCL driver, if that can work with this kernel driver.
    pub fn own_driver(&self) -> Option<&'static str> {
        kernel_drivers::find(self.driver())?.own
    }

    /// A driver may leave the domain out. AMD's gives each partition of a card a function of its own.
    pub fn is_at(&self, address: PciAddress) -> bool {
        let Some(own) = PciAddress::parse(&self.address) else { return false };
        let is_whole_slot = self.is_of(Vendor::Amd) && own.function == 0;
        let function = if is_whole_slot { 0 } else { address.function };
        own == PciAddress { domain: address.domain.or(own.domain), function, ..address }
    }
}

impl fmt::Display for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Gpu { address, vendor_id, device_id, .. } = self;
        let ids = format!("[{vendor_id:04x}:{device_id:04x}]");
        let kind = match self.vendor {
            Some(vendor) if *device_id == 0 => vendor.to_string(),
            Some(vendor) => format!("{vendor} {ids}"),
            None => format!("other {ids}"),
        };
        let driver = self.kernel_driver.as_deref().unwrap_or("none");
        write!(f, "{address} {kind}, kernel driver {driver}")
    }
}

fn on_bus(root: &Root, address: &str) -> Option<Gpu> {
    let class = pci::class(root, address)?;
    let vendor_id = pci::id(root, address, "vendor")?;
    let vendor = Vendor::of_id(vendor_id);
    let is_accelerator = class == ACCELERATOR_CLASS && vendor == Some(Vendor::Amd);
    if class != DISPLAY_CLASS && !is_accelerator {
        return None;
    }
    let folder = format!("{BUS}/{address}");
    let kernel_driver = root.link(&format!("{folder}/driver"));
    let is_for_guest = match &kernel_driver {
        Some(name) => ["vfio", "stub", "pciback"].iter().any(|word| name.contains(word)),
        // A virtual function that no driver has taken.
        None => root.has(&format!("{folder}/physfn")),
    };
    let render_nodes = root.numbered(&format!("{folder}/drm"), "renderD");
    let render_node = render_nodes.first().map(|path| dri_node(path));
    let mut gpu = Gpu {
        address: address.into(),
        vendor_id,
        device_id: pci::id(root, address, "device")?,
        kernel_driver,
        vendor,
        node: render_node.clone(),
        render_node,
        is_reserved: is_for_guest || root.has(&format!("{folder}/vfio-dev")),
        is_accelerator,
        window: window(&root.read(&format!("{folder}/resource"))),
        ..Gpu::default()
    };
    if gpu.driver() == "nvidia" {
        add_nvidias_view(root, &mut gpu);
    }
    Some(gpu)
}

fn add_nvidias_view(root: &Root, gpu: &mut Gpu) {
    let text = root.read(&format!("/proc/driver/nvidia/gpus/{}/information", gpu.address));
    let minor = value_of(&text, "Device Minor");
    gpu.node = minor.map(|minor| format!("/dev/nvidia{minor}"));
    gpu.uuid = value_of(&text, "GPU UUID").map(String::from);
    gpu.is_reserved |= value_of(&text, "GPU Excluded") == Some("Yes");
    if let Some(minor) = minor {
        let folder = format!("/proc/driver/nvidia/capabilities/gpu{minor}/mig");
        gpu.has_mig_instance = !root.numbered(&folder, "gi").is_empty();
    }
}

/// The size of the third region. Each line has a region's first and last address.
fn window(resources: &str) -> Option<u64> {
    let mut bounds = resources.lines().nth(2)?.split(' ');
    let (first, last) = (hex(bounds.next()?)?, hex(bounds.next()?)?);
    if last > first { (last - first).checked_add(1) } else { None }
}

fn dri_node(sysfs_path: &str) -> String {
    format!("/dev/dri/{}", sysfs_path.rsplit('/').next().unwrap_or_default())
}

fn with_render_node(root: &Root, path: &str) -> Option<Gpu> {
    let driver = kernel_drivers::find(&root.link(&format!("{path}/device/driver"))?)?;
    if driver.seat != Seat::RenderNode {
        return None;
    }
    let address = root.link(&format!("{path}/device")).unwrap_or(driver.name.into());
    let gpu = built_in(address, driver.name, Some(dri_node(path)));
    Some(Gpu { render_node: gpu.node.clone(), ..gpu })
}

fn with_own_node(root: &Root, driver: &KernelDriver) -> Option<Gpu> {
    let Seat::Node(node) = driver.seat else { return None };
    let bound = root.list(&format!("/sys/bus/platform/drivers/{}", driver.name));
    let address = match bound.into_iter().find(|name| name.contains('.')) {
        Some(address) => address,
        None if root.has(node) => driver.name.into(),
        None => return None,
    };
    Some(built_in(address, driver.name, Some(node.into())))
}

fn built_in(address: String, driver: &str, node: Option<String>) -> Gpu {
    let kernel_driver = Some(driver.into());
    Gpu { address, kernel_driver, vendor: Some(Vendor::Board), node, ..Gpu::default() }
}
