//! Linux's drivers for GPUs, and the OpenCL drivers that can use each.
//!
//! Mesa's `docs/envvars.rst` lists iris, nouveau, panfrost, radeonsi and r600 for `RUSTICL_ENABLE`. The
//! other names have not been checked against its source.

pub struct KernelDriver {
    pub name: &'static str,
    /// What `RUSTICL_ENABLE` may call its GPUs, the likeliest first.
    pub mesa: &'static [&'static str],
    /// The vendor's own OpenCL driver, if that works with it.
    pub own: Option<&'static str>,
    pub seat: Seat,
}

/// How its GPUs are found.
#[derive(Clone, Copy, PartialEq)]
pub enum Seat {
    Pci,
    /// Built in, with a render node. Displays and neural processors have those too.
    RenderNode,
    /// Built in, with this node.
    Node(&'static str),
}

pub const TEGRA: &str = "nvgpu";

const fn driver(
    name: &'static str,
    mesa: &'static [&'static str],
    own: Option<&'static str>,
    seat: Seat,
) -> KernelDriver {
    KernelDriver { name, mesa, own, seat }
}

#[rustfmt::skip]
pub const KERNEL_DRIVERS: &[KernelDriver] = &[
    driver("amdgpu", &["radeonsi"], Some("ROCm"), Seat::Pci),
    driver("radeon", &["radeonsi"], None, Seat::Pci),
    driver("i915", &["iris"], Some("Intel's runtime"), Seat::Pci),
    driver("xe", &["iris"], Some("Intel's runtime"), Seat::Pci),
    driver("nvidia", &[], Some("NVIDIA's driver"), Seat::Pci),
    driver("nouveau", &["zink", "nouveau"], None, Seat::Pci),
    driver("adreno", &["freedreno", "msm"], None, Seat::RenderNode),
    driver("msm", &["freedreno", "msm"], None, Seat::RenderNode),
    driver("msm-mdss", &["freedreno", "msm"], None, Seat::RenderNode),
    driver("msm_dpu", &["freedreno", "msm"], None, Seat::RenderNode),
    driver("msm_mdp", &["freedreno", "msm"], None, Seat::RenderNode),
    driver("asahi", &["asahi"], None, Seat::RenderNode),
    driver("panfrost", &["panfrost"], None, Seat::RenderNode),
    driver("panthor", &["panfrost", "panthor"], None, Seat::RenderNode),
    driver("v3d", &["v3d"], None, Seat::RenderNode),
    driver("etnaviv", &[], None, Seat::RenderNode),
    driver("lima", &[], None, Seat::RenderNode),
    driver("powervr", &[], None, Seat::RenderNode),
    driver("pvrsrvkm", &[], Some("Imagination's driver for PowerVR"), Seat::RenderNode),
    driver("mali", &[], Some("Arm's libmali"), Seat::Node("/dev/mali0")),
    driver("kgsl-3d", &[], Some("Qualcomm's driver for Adreno"), Seat::Node("/dev/kgsl-3d0")),
    driver("galcore", &[], Some("Vivante's driver"), Seat::Node("/dev/galcore")),
];

/// Mesa's drivers that no row above offers: those for the processor, old Radeons and Vivante.
const OTHER_MESA_DRIVERS: &[&str] = &["llvmpipe", "lp", "swrast", "r600", "etnaviv"];

pub fn find(name: &str) -> Option<&'static KernelDriver> {
    KERNEL_DRIVERS.iter().find(|driver| driver.name == name)
}

pub fn is_mesa_driver(name: &str) -> bool {
    OTHER_MESA_DRIVERS.contains(&name)
        || KERNEL_DRIVERS.iter().any(|driver| driver.mesa.contains(&name))
}
