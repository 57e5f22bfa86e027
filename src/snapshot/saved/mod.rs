//! The saved format. Every released version must stay readable.
//!
//! [`write`] and [`read`] convert between a snapshot and the structs here, whose fields are the keys of
//! the file. `properties.rs` does the same for an object of answers, and `answer.rs` for each.

mod answer;
mod properties;

use std::io::{self, Write};

use anyhow::{Context, ensure};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::snapshot::fault::Fault;
use crate::snapshot::machine::{Loader, NullCall, Snapshot};
use crate::snapshot::origin::Origin;
use crate::snapshot::platform::{Devices, Platform};
use crate::snapshot::value::ApiVersion;
use crate::text::write_json;
use answer::SavedFailure;
use properties::Properties;
pub use properties::Unknown;

pub const FORMAT: &str = "clinfo-snapshot";
const VERSION: u64 = 1;
const DAMAGED: &str = "the snapshot is damaged";

/// All that one machine's drivers answered. Every later release reads this version.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct SavedSnapshot {
    /// The kind of file.
    #[schemars(extend("const" = FORMAT))]
    format: String,
    /// The version of that format.
    #[schemars(extend("const" = VERSION))]
    version: u64,
    /// The version of the program that saved it, or null if that is unknown.
    clinfo: Option<String>,
    /// When the machine was asked, in UTC as RFC 3339 writes it, or null if that is unknown.
    time: Option<String>,
    /// The machine's name, or null if that is unknown or hidden.
    host: Option<String>,
    /// Whether it comes from a report that may have left platforms out.
    partial: bool,
    /// How many platforms the loader counts.
    platform_count: u32,
    /// Why the loader gave no platforms, or null.
    platforms_failure: Option<SavedFailure>,
    /// The platforms, in the loader's order.
    platforms: Vec<SavedPlatform>,
    /// The platform that NULL stands for, or null if it was not asked.
    null_platform: Option<SavedPlatform>,
    /// The lines of the report's section `NULL platform behavior`.
    null_behavior: Vec<NullCall>,
    /// The ICD loader, or null if nothing is known of it.
    loader: Option<SavedLoader>,
    /// The drivers' crashes and hangs. The NULL platform is asked too, so a crash of the default
    /// platform appears again under its number.
    faults: Vec<Fault>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct SavedPlatform {
    /// The platform's own answers.
    properties: Properties,
    /// The answers of each of its devices, in order.
    devices: Vec<Properties>,
    /// Why it cannot list its devices, or null.
    devices_failure: Option<SavedFailure>,
    /// How many devices a report left out, or null if that is unknown.
    omitted_devices: Option<usize>,
    /// The answers of AMD's offline devices, or null if they were not asked for.
    offline_devices: Option<Vec<Properties>>,
    /// Why it cannot list those, or null.
    offline_devices_failure: Option<SavedFailure>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct SavedLoader {
    /// The newest version of OpenCL whose entry points it exports, or null if that is unknown.
    detected_version: Option<String>,
    /// Its own answers.
    properties: Properties,
}

pub fn write(out: &mut impl Write, snapshot: &Snapshot) -> io::Result<()> {
    write_json(out, &to_saved(snapshot))
}

pub(super) fn to_json(snapshot: &Snapshot) -> serde_json::Value {
    serde_json::to_value(to_saved(snapshot)).expect("JSON has only string keys")
}

fn to_saved(snapshot: &Snapshot) -> SavedSnapshot {
    let Origin { version: clinfo, time, host, .. } = snapshot.origin.clone();
    SavedSnapshot {
        format: FORMAT.into(),
        version: VERSION,
        clinfo,
        time,
        host,
        partial: snapshot.is_partial,
        platform_count: snapshot.platform_count,
        platforms_failure: snapshot.start_failure.as_ref().map(SavedFailure::of),
        platforms: snapshot.real_platforms().map(SavedPlatform::of).collect(),
        null_platform: snapshot.platforms.iter().find(|p| p.is_null).map(SavedPlatform::of),
        null_behavior: snapshot.null_behavior.clone(),
        loader: snapshot.loader.as_ref().map(|loader| SavedLoader {
            detected_version: loader.detected_version.map(|version| version.to_string()),
            properties: Properties::of(&loader.answers),
        }),
        faults: snapshot.faults.clone(),
    }
}

/// Reads the snapshot that the text starts with.
pub fn read(text: &str, unknown: &mut Unknown) -> anyhow::Result<Snapshot> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u64,
    }
    let saved = first_value::<SavedSnapshot>(text);
    let version = match &saved {
        Ok(saved) => saved.version,
        Err(_) => first_value::<Versioned>(text)?.version,
    };
    let advice = if version > VERSION { "; use a newer clinfo" } else { "" };
    let known = format!("this clinfo reads version {VERSION}{advice}");
    ensure!(version == VERSION, "it has version {version} of the format {FORMAT}, and {known}");
    saved?.restore(unknown).context(DAMAGED)
}

fn first_value<T: DeserializeOwned>(text: &str) -> anyhow::Result<T> {
    T::deserialize(&mut serde_json::Deserializer::from_str(text)).map_err(|error| {
        let problem = if error.is_eof() { "the snapshot is cut off" } else { DAMAGED };
        anyhow::Error::from(error).context(problem)
    })
}

impl SavedSnapshot {
    fn restore(self, unknown: &mut Unknown) -> anyhow::Result<Snapshot> {
        let (count, listed) = (self.platform_count as usize, self.platforms.len());
        ensure!(listed <= count, "it has {listed} platforms, but counts {count}");
        let mut platforms = Vec::new();
        for (number, saved) in (0..).zip(self.platforms) {
            platforms.push(saved.restore(number, unknown)?);
        }
        if let Some(saved) = self.null_platform {
            platforms
                .push(Platform { is_null: true, ..saved.restore(self.platform_count, unknown)? });
        }
        Ok(Snapshot {
            platform_count: self.platform_count,
            platforms,
            start_failure: self.platforms_failure.map(SavedFailure::restore).transpose()?,
            null_behavior: self.null_behavior,
            loader: self.loader.map(|loader| loader.restore(unknown)),
            faults: self.faults,
            unasked_faults: Vec::new(),
            is_partial: self.partial,
            origin: Origin {
                version: self.clinfo,
                time: self.time,
                host: self.host,
                ..Origin::default()
            },
            build_log: Vec::new(),
        })
    }
}

impl SavedPlatform {
    fn of(platform: &Platform) -> SavedPlatform {
        let devices = |list: &Devices| list.iter().flatten().map(Properties::of).collect();
        let failure = |list: &Devices| list.as_ref().err().map(SavedFailure::of);
        SavedPlatform {
            properties: Properties::of(&platform.answers),
            devices: devices(&platform.online),
            devices_failure: failure(&platform.online),
            omitted_devices: platform.omitted,
            offline_devices: platform.offline.as_ref().map(devices),
            offline_devices_failure: platform.offline.as_ref().and_then(failure),
        }
    }

    fn restore(self, number: u32, unknown: &mut Unknown) -> anyhow::Result<Platform> {
        let answers = self.properties.restore(unknown);
        let online = restore_list(self.devices, self.devices_failure, unknown)?;
        let offline = match self.offline_devices {
            Some(devices) => Some(restore_list(devices, self.offline_devices_failure, unknown)?),
            None => None,
        };
        Ok(Platform {
            number,
            is_null: false,
            answers,
            online,
            offline,
            omitted: self.omitted_devices,
        })
    }
}

fn restore_list(
    devices: Vec<Properties>,
    failure: Option<SavedFailure>,
    unknown: &mut Unknown,
) -> anyhow::Result<Devices> {
    if let Some(failure) = failure {
        return Ok(Err(failure.restore()?));
    }
    Ok(Ok(devices.into_iter().map(|device| device.restore(unknown)).collect()))
}

impl SavedLoader {
    fn restore(self, unknown: &mut Unknown) -> Loader {
        let detected_version = self.detected_version.as_deref().and_then(ApiVersion::parse_bare);
        Loader { detected_version, answers: self.properties.restore(unknown) }
    }
}
