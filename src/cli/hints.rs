//! What stderr says after a report: the faults, and why a report is empty.

use super::status::Status;
use crate::snapshot::{Cause, Culprit, Fault, Platform, Selection, Snapshot};
use crate::streams::{note, say};
use crate::sys::HAS_ICD_FILES;

pub fn explain(snapshot: &Snapshot, selection: &Selection) {
    for line in &snapshot.build_log {
        say(line);
    }
    for fault in snapshot.distinct_faults() {
        note(fault);
    }
    explain_start(snapshot);
    let is_late = snapshot.faults.iter().any(|fault| fault.failure.is_deadline());
    if is_late {
        note("the deadline cut the run short; what is marked as skipped was never asked");
    }

    for platform in snapshot.real_platforms() {
        if let Err(failure) = &platform.online
            && !failure.is_fault()
            && !failure.is_deadline()
        {
            note(format_args!("platform {} cannot list its devices: {failure}", platform.number));
        }
    }
    if snapshot.faults.is_empty() {
        explain_emptiness(snapshot, selection);
    }
    let is_empty = snapshot.platforms.iter().all(|platform| platform.online_count() == 0);
    let is_whole = selection.is_everything() || snapshot.platform_count == 0;
    if snapshot.origin.is_live && is_empty && is_whole && !is_late {
        note("run 'clinfo doctor' for the cause and the fix");
    }
}

/// Of several machines, only the faults are told.
pub fn explain_faults(snapshots: &[Snapshot]) -> Status {
    for snapshot in snapshots {
        for fault in snapshot.distinct_faults() {
            note(format_args!("{}: {fault}", host(snapshot)));
        }
    }
    snapshots.iter().map(Status::of).find(|&status| status != Status::Done).unwrap_or(Status::Done)
}

pub fn host(snapshot: &Snapshot) -> &str {
    snapshot.origin.host.as_deref().unwrap_or("a machine without a name")
}

/// What it means for the user if drivers could not start.
fn explain_start(snapshot: &Snapshot) {
    let is_at_start = |fault: &Fault| matches!(fault.culprit, Culprit::Icds(_));
    let is_certain = |fault: &Fault| fault.failure.is_certain_fault();
    if snapshot.faults.iter().any(|fault| is_at_start(fault) && is_certain(fault)) {
        let remedy = if cfg!(windows) {
            "update or uninstall the driver"
        } else {
            "update the driver or move its ICD file away"
        };
        note(format_args!("OpenCL applications will fail until that is fixed: {remedy}"));
    } else if snapshot.platform_count == 0 && snapshot.faults.iter().any(is_certain) {
        note("OpenCL applications will fail until that is fixed");
    }
    if snapshot.platform_count > 0 && snapshot.faults.iter().any(is_at_start) {
        note(
            "the drivers that can start are reported; platform and device numbers are provisional",
        );
    }
}

fn explain_emptiness(snapshot: &Snapshot, selection: &Selection) {
    if let Some(failure) = &snapshot.start_failure {
        match &failure.cause {
            Cause::NoLoader(reason) if HAS_ICD_FILES => note(format_args!(
                "no OpenCL loader ({reason}); install one, such as ocl-icd-libopencl1"
            )),
            Cause::NoLoader(reason) => note(format_args!("no OpenCL loader ({reason})")),
            _ => note(format_args!("the loader cannot list platforms: {failure}")),
        }
    } else if snapshot.platform_count == 0 && !snapshot.origin.is_live {
        note("the file lists no OpenCL platform");
    } else if snapshot.platform_count == 0 {
        let vendors = std::env::var_os("OCL_ICD_VENDORS").unwrap_or_default();
        if HAS_ICD_FILES && !vendors.is_empty() {
            note(format_args!(
                "no OpenCL platform: no working driver in OCL_ICD_VENDORS ({})",
                vendors.display()
            ));
        } else {
            note("no OpenCL platform: no driver is installed, or none could load");
        }
    } else if !selection.is_everything() {
        let from = if snapshot.origin.is_live { "" } else { " --from FILE" };
        for id in snapshot.missing(selection) {
            note(format_args!("there is no device {id}; 'clinfo -l{from}' lists them"));
        }
    } else if snapshot.origin.is_live && snapshot.platforms.iter().all(Platform::is_empty) {
        note("no OpenCL device: the drivers found no hardware that they support and may use");
    }
}
