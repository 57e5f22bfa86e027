//! What stderr says after a report: the faults, and why a report is empty.

use crate::probe::Registrations;
use crate::snapshot::{Cause, Culprit, Fault, Platform, Selection, Snapshot};
use crate::streams::{note, say};

pub fn explain(snapshot: &Snapshot, selection: &Selection) {
    snapshot.build_log.iter().for_each(say);
    snapshot.distinct_faults().for_each(note);
    let certain = Vec::from_iter(snapshot.faults.iter().filter(|f| f.failure.is_certain_fault()));
    let is_at_start = |fault: &&Fault| matches!(fault.culprit, Culprit::Icds(_));
    if certain.iter().any(is_at_start) {
        let remedy = match cfg!(windows) {
            true => "update or uninstall the driver",
            false => "update the driver or move its ICD file away",
        };
        note(format_args!("OpenCL applications will fail until that is fixed: {remedy}"));
    } else if snapshot.platform_count == 0 && !certain.is_empty() {
        note("OpenCL applications will fail until that is fixed");
    }
    if snapshot.faults.iter().any(|fault| is_at_start(&fault)) && snapshot.platform_count > 0 {
        note(
            "the drivers that can start are reported; platform and device numbers are provisional",
        );
    }
    let is_late = snapshot.faults.iter().any(|fault| fault.failure.is_deadline());
    if is_late {
        note("the deadline cut the run short; what is marked as skipped was never asked");
    }

    for platform in snapshot.real_platforms() {
        let refusal = platform.online.as_ref().err().filter(|f| !f.is_fault() && !f.is_deadline());
        if let Some(failure) = refusal {
            note(format_args!("platform {} cannot list its devices: {failure}", platform.number));
        }
    }
    if snapshot.faults.is_empty() {
        explain_emptiness(snapshot, selection);
    }
    let is_empty = snapshot.platforms.iter().all(|platform| platform.online_count() == 0);
    let is_whole = selection.is_everything() || snapshot.platform_count == 0;
    if snapshot.is_live && is_empty && is_whole && !is_late {
        note("run 'clinfo doctor' for the cause and the fix");
    }
}

fn explain_emptiness(snapshot: &Snapshot, selection: &Selection) {
    if let Some(failure) = &snapshot.start_failure {
        match &failure.cause {
            Cause::NoLoader(reason) if Registrations::IS_IN_FILES => note(format_args!(
                "no OpenCL loader ({reason}); install one, such as ocl-icd-libopencl1"
            )),
            Cause::NoLoader(reason) => note(format_args!("no OpenCL loader ({reason})")),
            _ => note(format_args!("the loader cannot list platforms: {failure}")),
        }
    } else if snapshot.platform_count == 0 && !snapshot.is_live {
        note("the file lists no OpenCL platform");
    } else if snapshot.platform_count == 0 {
        let variable = std::env::var_os("OCL_ICD_VENDORS").filter(|value| !value.is_empty());
        match variable.filter(|_| Registrations::IS_IN_FILES) {
            Some(value) => note(format_args!(
                "no OpenCL platform: no working driver in OCL_ICD_VENDORS ({})",
                value.display()
            )),
            None => note("no OpenCL platform: no driver is installed, or none could load"),
        }
    } else if !selection.is_everything() {
        let from = if snapshot.is_live { "" } else { " --from FILE" };
        for id in snapshot.missing(selection) {
            note(format_args!("there is no device {id}; 'clinfo -l{from}' lists them"));
        }
    } else if snapshot.is_live && snapshot.platforms.iter().all(Platform::is_empty) {
        note("no OpenCL device: the drivers found no hardware that they support and may use");
    }
}
