//! Whether this process runs in a container, a sandbox or a scheduler's job.

use std::env;

use super::root::{Root, value_of};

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
        let is_set = |name: &&str| env::var_os(name).is_some_and(|value| !value.is_empty());
        // A classic snap is not confined, and an editor's terminal passes its variables on.
        let is_confined = |snap: &String| {
            value_of(&root.read(&format!("{snap}/meta/snap.yaml")), "confinement")
                != Some("classic")
        };
        let snap = env::var("SNAP").ok().filter(is_confined).map(|_| "snap");
        let sandbox = root.has("/.flatpak-info").then_some("Flatpak").or(snap);
        let is_container = CONTAINER_FILES.iter().any(|file| root.has(file))
            || CONTAINER_VARIABLES.iter().any(is_set)
            || has_own_dev(&root.read("/proc/self/mounts"));
        Confinement { is_container, sandbox, is_job: JOB_VARIABLES.iter().any(is_set) }
    }
}

/// The kernel keeps a host's /dev, as devtmpfs. Every container engine fills a tmpfs itself.
fn has_own_dev(mounts: &str) -> bool {
    let mut mounts = mounts.lines().map(|line| Vec::from_iter(line.split(' ').skip(1).take(2)));
    mounts.rfind(|mount| mount.first() == Some(&"/dev")).is_some_and(|dev| dev == ["/dev", "tmpfs"])
}
