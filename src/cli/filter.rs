//! The flags that choose devices, for `devices`, `check` and `peak`.

use clap::Args;

use crate::catalog::CL_DEVICE_AVAILABLE;
use crate::fields::{Datum, Field, Requirement};
use crate::snapshot::{DeviceId, Plan, Selection, Snapshot, Subject};
use crate::terminal::note;

#[derive(Args)]
pub struct Filter {
    /// Consider only device D of platform P (repeatable)
    #[arg(short, long, value_name = "P:D", value_parser = parse_device)]
    device: Vec<DeviceId>,

    /// Require a type: gpu, cpu, accelerator or custom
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

    /// Require 'FIELD OP VALUE', with = != < <= > >= or ~ for contains (repeatable)
    #[arg(long, value_name = "REQUIREMENT")]
    require: Vec<Requirement>,
}

impl Filter {
    /// Availability, then those given.
    pub fn requirements(&self) -> Vec<Requirement> {
        let available = "available".parse().expect("a boolean field");
        [available].into_iter().chain(self.given().cloned()).collect()
    }

    /// Asks only for what the requirements and these fields are made from.
    pub fn plan(&self, fields: &[Field]) -> Plan {
        let requirements = self.requirements();
        let fields = fields.iter().chain(requirements.iter().map(|given| &given.field));
        let queries = fields.flat_map(Field::queries).collect();
        Plan { selection: Selection(self.device.clone()), queries, ..Plan::default() }
    }

    /// The devices that meet what was given. Whoever requires anything wants no unavailable one,
    /// unless they say so.
    pub fn choose<'a>(
        &self,
        snapshot: &'a Snapshot,
        selection: &'a Selection,
    ) -> Vec<(DeviceId, Subject<'a>)> {
        let is_mentioned = self.given().any(|given| given.field.params() == [CL_DEVICE_AVAILABLE]);
        let takes_unavailable = is_mentioned || self.given().next().is_none();
        let is_chosen = |&(id, device): &(DeviceId, Subject)| {
            let is_unavailable = device.number(CL_DEVICE_AVAILABLE) == Some(0);
            if is_unavailable {
                note(format_args!("device {id} is unavailable"));
            }
            let is_met = |given: &Requirement| {
                read(&given.field, id, device).is_some() && given.shortfall(id, device).is_none()
            };
            (takes_unavailable || !is_unavailable) && self.given().all(is_met)
        };
        snapshot.devices(selection).filter(is_chosen).collect()
    }

    fn given(&self) -> impl Iterator<Item = &Requirement> {
        let first = self.r#type.iter().chain(&self.extension);
        first.chain(&self.min_memory).chain(&self.min_opencl).chain(&self.require)
    }
}

/// Says on stderr why a driver gave no value. Faults are told at the end.
pub fn read(field: &Field, id: DeviceId, device: Subject) -> Option<Datum> {
    let datum = field.read(id, device);
    let failure = field.failure(device).filter(|failure| datum.is_none() && !failure.is_fault());
    failure.inspect(|failure| note(format_args!("{} of {id}: {failure}", field.name)));
    datum
}

fn shorthand(start: &'static str) -> impl Fn(&str) -> Result<Requirement, String> + Clone {
    move |value| format!("{start} {value}").parse()
}

/// A forgotten unit would make a requirement that every device meets.
fn parse_min_memory(size: &str) -> Result<Requirement, String> {
    match size.trim().parse::<f64>() {
        Ok(bytes) if 0.0 < bytes && bytes < 1e6 => {
            Err(format!("add a unit, as in {size}GB or {size}MB"))
        }
        _ => shorthand("memory>=")(size),
    }
}

fn parse_device(text: &str) -> Result<DeviceId, &'static str> {
    text.parse().ok().filter(|id: &DeviceId| !id.offline).ok_or("expected P:D, such as 0:1")
}
