//! The flags that choose devices, for `devices`, `check` and `peak`.

use std::path::PathBuf;

use clap::Args;

use crate::fields::{Filter, Requirement, requirement_file};
use crate::snapshot::{DeviceId, Selection};

#[derive(Args)]
#[group(id = "filter")]
pub struct Flags {
    /// Take only device D of platform P (repeatable)
    #[arg(short, long, value_name = "P:D", value_parser = parse_device)]
    pub device: Vec<DeviceId>,

    /// Require gpu, cpu, accelerator or custom
    ///
    /// With a list, such as gpu,accelerator, either will do.
    #[arg(long, value_name = "TYPE", value_parser = shorthand("type="))]
    r#type: Option<Requirement>,

    /// Require this much memory, such as 80GB or 4GiB
    #[arg(long, value_name = "SIZE", value_parser = shorthand("memory>="))]
    min_memory: Option<Requirement>,

    /// Require this version of OpenCL, such as 1.2
    #[arg(long, value_name = "VERSION", value_parser = shorthand("opencl>="))]
    #[arg(hide_short_help = true)]
    min_opencl: Option<Requirement>,

    /// Require an extension, by its whole name (repeatable)
    #[arg(long, value_name = "NAME", value_parser = shorthand("extensions="))]
    #[arg(hide_short_help = true)]
    extension: Vec<Requirement>,

    /// Such as fp64 or 'driver>=550' (repeatable)
    ///
    /// It is FIELD OP VALUE, or a boolean field alone. The operators are = != < <= > >=, ~ for
    /// contains, and !~. a|b is either value. 'clinfo fields' lists the fields.
    #[arg(long, value_name = "REQUIREMENT")]
    require: Vec<Requirement>,

    /// Take a requirement from each line of FILE, where # starts a comment (repeatable)
    #[arg(long, value_name = "FILE", hide_short_help = true)]
    pub require_file: Vec<PathBuf>,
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

pub fn parse_device(text: &str) -> Result<DeviceId, &'static str> {
    text.parse().ok().filter(|id: &DeviceId| !id.is_offline()).ok_or("expected P:D, such as 0:1")
}
