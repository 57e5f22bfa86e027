//! The flags that choose devices, for `devices`, `check` and `peak`.

use std::path::PathBuf;

use clap::Args;

use crate::fields::{Filter, Requirement, requirement_file};
use crate::snapshot::{DeviceId, Selection};

#[derive(Args)]
#[group(id = "filter")]
pub struct Flags {
    /// Consider only device D of platform P (repeatable)
    #[arg(short, long, value_name = "P:D", value_parser = parse_device)]
    device: Vec<DeviceId>,

    /// Require a type: gpu, cpu, accelerator or custom; gpu,accelerator takes either
    #[arg(long, value_name = "TYPE", value_parser = shorthand("type="))]
    r#type: Option<Requirement>,

    /// Require this much global memory, such as 80GB or 4GiB
    #[arg(long, value_name = "SIZE", value_parser = parse_min_memory)]
    min_memory: Option<Requirement>,

    /// Require this version of OpenCL, such as 1.2
    #[arg(long, value_name = "VERSION", value_parser = shorthand("opencl>="))]
    min_opencl: Option<Requirement>,

    /// Require an extension, by its whole name (repeatable)
    #[arg(long, value_name = "NAME", value_parser = shorthand("extensions="))]
    extension: Vec<Requirement>,

    /// Require 'FIELD OP VALUE', with = != < <= > >=, ~ for contains, or !~ (repeatable)
    #[arg(long, value_name = "REQUIREMENT")]
    require: Vec<Requirement>,

    /// Take a requirement from each line of FILE, where # starts a comment (repeatable)
    #[arg(long, value_name = "FILE")]
    require_file: Vec<PathBuf>,
}

impl Flags {
    pub fn to_filter(&self) -> anyhow::Result<Filter> {
        let first = self.r#type.iter().chain(&self.extension);
        let all = first.chain(&self.min_memory).chain(&self.min_opencl).chain(&self.require);
        let mut requirements: Vec<Requirement> = all.cloned().collect();
        for path in &self.require_file {
            requirements.extend(requirement_file::read(path)?);
        }
        let selection = Selection(self.device.clone());
        Ok(Filter { selection, wanted_type: self.r#type.clone(), requirements })
    }
}

fn shorthand(start: &'static str) -> impl Fn(&str) -> Result<Requirement, String> + Clone {
    move |value| format!("{start} {value}").parse()
}

/// Whether it is a bare number that nobody would mean as bytes. Every device would pass with it.
pub fn lacks_unit(size: &str) -> bool {
    size.trim().parse().is_ok_and(|bytes: f64| 0.0 < bytes && bytes < 1e6)
}

fn parse_min_memory(size: &str) -> Result<Requirement, String> {
    if lacks_unit(size) {
        Err(format!("add a unit, as in {size}GB or {size}MB"))
    } else {
        shorthand("memory>=")(size)
    }
}

pub fn parse_device(text: &str) -> Result<DeviceId, &'static str> {
    text.parse().ok().filter(|id: &DeviceId| !id.is_offline()).ok_or("expected P:D, such as 0:1")
}
