//! Whether this process runs in a container, a sandbox or a scheduler's job.

use std::env;

use crate::sys::root::{Root, value_of};

const CONTAINER_FILES: [&str; 5] = [
    "/.dockerenv",
    "/.singularity.d",
    "/run/.containerenv",
    "/run/host/container-manager",
    "/run/systemd/container",
];
const CONTAINER_VARIABLES: [&str; 4] =
    ["APPTAINER_CONTAINER", "KUBERNETES_SERVICE_HOST", "SINGULARITY_CONTAINER", "container"];
/// Those of Slurm, PBS, LSF, Grid Engine, Flux, HTCondor and Nomad.
const JOB_VARIABLES: [&str; 7] = [
    "SLURM_JOB_ID",
    "PBS_JOBID",
    "LSB_JOBID",
    "SGE_TASK_ID",
    "FLUX_JOB_ID",
    "_CONDOR_SLOT",
    "NOMAD_ALLOC_ID",
];

#[derive(Default)]
pub struct Confinement {
    pub is_container: bool,
    /// Flatpak or snap.
    pub sandbox: Option<&'static str>,
    pub is_job: bool,
}

impl Confinement {
    pub fn examine(root: &Root) -> Confinement {
        let is_container = CONTAINER_FILES.iter().any(|file| root.has(file))
            || is_any_set(&CONTAINER_VARIABLES)
            || has_own_dev(&root.read("/proc/self/mounts"));
        Confinement { is_container, sandbox: sandbox(root), is_job: is_any_set(&JOB_VARIABLES) }
    }
}

fn is_any_set(names: &[&str]) -> bool {
    names.iter().any(|name| env::var_os(name).is_some_and(|value| !value.is_empty()))
}

fn sandbox(root: &Root) -> Option<&'static str> {
    if root.has("/.flatpak-info") {
        return Some("Flatpak");
    }
    // A classic snap is not confined, and an editor's terminal passes its variables on.
    let manifest = root.read(&format!("{}/meta/snap.yaml", env::var("SNAP").ok()?));
    if value_of(&manifest, "confinement") == Some("classic") { None } else { Some("snap") }
}

/// The kernel keeps a host's /dev, as devtmpfs. Every container engine fills a tmpfs itself.
fn has_own_dev(mounts: &str) -> bool {
    for line in mounts.lines().rev() {
        let mut fields = line.split(' ').skip(1);
        if fields.next() == Some("/dev") {
            return fields.next() == Some("tmpfs");
        }
    }
    false
}
