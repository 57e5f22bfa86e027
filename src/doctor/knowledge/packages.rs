//! Distributions, and their packages of what a remedy may install.
//!
//! Debian's rows are from its archive's indexes. The others have not been checked against an index,
//! though some are in published install notes, such as QSVEncC's for Ubuntu's legacy package. Without
//! a row, a remedy has words and no command.

use std::ops::RangeInclusive;

use super::chips::Release;
use Family::*;
use Software::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Debian,
    Ubuntu,
    Fedora,
    /// Red Hat Enterprise Linux and its rebuilds, which have far fewer packages than Fedora.
    RedHat,
    Suse,
    Arch,
    NixOs,
    Termux,
}

/// By `ID`, or a word of `ID_LIKE`, in `os-release`.
pub const FAMILIES: &[(&str, Family)] = &[
    ("debian", Debian),
    ("ubuntu", Ubuntu),
    ("fedora", Fedora),
    ("nobara", Fedora),
    ("rhel", RedHat),
    ("centos", RedHat),
    ("ol", RedHat),
    ("amzn", RedHat),
    ("opensuse", Suse),
    ("suse", Suse),
    ("arch", Arch),
    ("nixos", NixOs),
];

/// By `ID` or `VARIANT_ID`, the systems that are read-only images. Their family's installer does not
/// change them.
pub const IMAGES: &[&str] =
    &["aeon", "coreos", "kinoite", "opensuse-microos", "silverblue", "sle-micro", "steamos"];

/// A version as a number: 1200 for 12, and 2404 for 24.04.
pub type Version = u32;

/// A derivative has versions of its own, and names the release that it is built on.
pub const CODENAMES: &[(&str, Version)] = &[
    ("bookworm", 1200),
    ("trixie", 1300),
    ("forky", 1400),
    ("focal", 2004),
    ("jammy", 2204),
    ("noble", 2404),
    ("resolute", 2604),
];

impl Family {
    /// What goes before a package's name. NixOS is changed through its configuration.
    pub fn installer(self) -> Option<&'static str> {
        match self {
            Debian | Ubuntu => Some("apt install"),
            Fedora | RedHat => Some("dnf install"),
            Suse => Some("zypper install"),
            Arch => Some("pacman -S"),
            Termux => Some("pkg install"),
            NixOs => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Software {
    Loader,
    Linker,
    Libclc,
    Pocl,
    Rusticl,
    Rocm,
    Nvidia,
    Intel,
    IntelLegacy,
    /// What lets Termux's loader reach the phone's own driver.
    PhoneDriver,
}

impl Software {
    pub fn title(self) -> &'static str {
        match self {
            Loader => "an ICD loader",
            Linker => "a linker",
            Libclc => "the libclc that matches Mesa's LLVM",
            Pocl => "pocl",
            Rusticl => "Mesa's rusticl",
            Rocm => "ROCm's OpenCL runtime",
            Nvidia => "NVIDIA's OpenCL driver, at the version of its kernel module",
            Intel => "Intel's compute-runtime",
            IntelLegacy => "Intel's legacy runtime",
            PhoneDriver => "a copy of the phone's own driver",
        }
    }

    /// Where to get it, if the distribution has no package that fits.
    pub fn source(self) -> Option<&'static str> {
        match self {
            Rocm => Some("AMD's repository"),
            Intel => Some("Intel's own releases"),
            IntelLegacy => Some("release 24.35 of its compute-runtime"),
            _ => None,
        }
    }
}

pub struct Package {
    software: Software,
    families: &'static [Family],
    versions: Option<RangeInclusive<Version>>,
    /// The words for the installer.
    pub name: &'static str,
    /// Of Intel's runtime, where the distribution stays with one.
    pub release: Option<Release>,
}

const fn package(software: Software, families: &'static [Family], name: &'static str) -> Package {
    Package { software, families, versions: None, name, release: None }
}

impl Package {
    const fn only(self, versions: RangeInclusive<Version>) -> Package {
        Package { versions: Some(versions), ..self }
    }

    const fn at(self, year: u32, week: u32) -> Package {
        Package { release: Some(Release(year, week)), ..self }
    }
}

const LATER: Version = Version::MAX;

/// The first row that fits counts.
#[rustfmt::skip]
const PACKAGES: &[Package] = &[
    package(Loader, &[Debian, Ubuntu], "ocl-icd-libopencl1"),
    package(Loader, &[Fedora, RedHat, Arch, Termux], "ocl-icd"),
    package(Loader, &[Suse], "libOpenCL1"),
    package(Linker, &[Debian, Ubuntu, Fedora, RedHat, Suse, Arch], "binutils gcc"),
    package(Libclc, &[Debian, Ubuntu], "--reinstall '?installed ?name(^libclc)' mesa-opencl-icd"),
    package(Libclc, &[Fedora, Suse, Arch], "libclc"),
    package(Pocl, &[Debian, Ubuntu], "pocl-opencl-icd"),
    package(Pocl, &[Fedora, Suse, Arch, NixOs], "pocl"),
    package(Rusticl, &[Debian, Ubuntu], "mesa-opencl-icd"),
    package(Rusticl, &[Fedora], "mesa-libOpenCL"),
    package(Rusticl, &[Suse], "Mesa-libRusticlOpenCL"),
    package(Rusticl, &[Arch], "opencl-mesa"),
    package(Rusticl, &[NixOs], "mesa.opencl"),
    package(Rocm, &[Debian], "rocm-opencl-icd").only(1300..=LATER),
    package(Rocm, &[Ubuntu], "rocm-opencl-icd").only(2604..=LATER),
    package(Rocm, &[Fedora], "rocm-opencl"),
    package(Rocm, &[Arch], "rocm-opencl-runtime"),
    package(Rocm, &[NixOs], "rocmPackages.clr.icd"),
    package(Nvidia, &[Debian], "nvidia-opencl-icd"),
    package(Nvidia, &[Arch], "opencl-nvidia"),
    package(Intel, &[Debian], "intel-opencl-icd").only(1200..=1299).at(22, 43),
    package(Intel, &[Debian], "intel-opencl-icd").only(1400..=LATER),
    package(Intel, &[Ubuntu], "intel-opencl-icd").only(2204..=2204).at(22, 14),
    package(Intel, &[Ubuntu], "intel-opencl-icd").only(2404..=2404).at(23, 43),
    package(Intel, &[Ubuntu], "intel-opencl-icd").only(2410..=LATER),
    package(Intel, &[Fedora, Arch, NixOs], "intel-compute-runtime"),
    package(Intel, &[Suse], "intel-opencl"),
    package(IntelLegacy, &[Ubuntu], "intel-opencl-icd-legacy").only(2510..=LATER),
    package(IntelLegacy, &[NixOs], "intel-compute-runtime-legacy1"),
    package(PhoneDriver, &[Termux], "opencl-vendor-driver"),
];

pub fn find(
    software: Software,
    family: Family,
    version: Option<Version>,
) -> Option<&'static Package> {
    PACKAGES.iter().find(|package| {
        let is_for_version = match &package.versions {
            Some(versions) => version.is_some_and(|version| versions.contains(&version)),
            None => true,
        };
        package.software == software && package.families.contains(&family) && is_for_version
    })
}
