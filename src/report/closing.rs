//! What only the whole indented text ends with: the NULL platform's behavior, and notes.

use std::io::{self, Write};

use super::notation::{line, nested};
use crate::catalog::{CL_ICDL_OCL_VERSION, CL_PLATFORM_VERSION};
use crate::snapshot::{ApiVersion, Loader, NullCall, Snapshot, Subject};
use crate::text::printable;

pub fn null_behavior(out: &mut impl Write, calls: &[NullCall]) -> io::Result<()> {
    writeln!(out, "NULL platform behavior")?;
    for call in calls {
        write!(out, "{}", line(&printable(&call.call), &printable(&call.outcome)))?;
        if let Some(name) = &call.platform {
            write!(out, "{}", nested("Platform Name", &printable(name)))?;
        }
        for name in &call.devices {
            write!(out, "{}", nested("Device Name", &printable(name)))?;
        }
        writeln!(out)?;
    }
    Ok(())
}

/// Says where the loader's version is at odds with its own claim, or behind a platform's.
pub fn version_notes(out: &mut impl Write, loader: &Loader, snapshot: &Snapshot) -> io::Result<()> {
    let version = |subject: Subject, param| ApiVersion::parse(subject.text(param)?);
    let Some(detected) = loader.detected_version else { return Ok(()) };
    let declared = version(Subject::new(&loader.answers), CL_ICDL_OCL_VERSION);
    if let Some(declared) = declared
        && declared < detected
    {
        writeln!(out, "\tNOTE:\tyour OpenCL library declares to support OpenCL {declared},")?;
        writeln!(out, "\t\tbut it seems to support up to OpenCL {detected} too.")?;
    }
    let newest =
        snapshot.platforms.iter().filter_map(|p| version(p.subject(), CL_PLATFORM_VERSION));
    if let Some(newest) = newest.max()
        && newest > detected
        && Some(newest) > declared
    {
        writeln!(out, "\tNOTE:\tyour OpenCL library only supports OpenCL {detected},")?;
        writeln!(out, "\t\tbut some installed platforms support OpenCL {newest}.")?;
        writeln!(out, "\t\tPrograms using {newest} features may crash")?;
        writeln!(out, "\t\tor behave unexpectedly")?;
    }
    Ok(())
}
