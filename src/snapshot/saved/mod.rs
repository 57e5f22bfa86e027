//! The saved format, which docs/snapshot.md describes. Every released version must stay readable.

mod properties;

use std::io::{self, Write};

use anyhow::{Context, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{ApiVersion, Devices, Fault, Loader, NullCall, Origin, Platform, Snapshot};
use crate::text::write_json;
pub use properties::Unknown;
use properties::{Properties, SavedFailure};

pub const FORMAT: &str = "clinfo-snapshot";
const VERSION: u64 = 1;
const DAMAGED: &str = "the snapshot is damaged";

#[derive(Serialize, Deserialize)]
struct SavedSnapshot {
    format: String,
    version: u64,
    clinfo: Option<String>,
    time: Option<String>,
    host: Option<String>,
    partial: bool,
    platform_count: u32,
    platforms_failure: Option<SavedFailure>,
    platforms: Vec<SavedPlatform>,
    null_platform: Option<SavedPlatform>,
    null_behavior: Vec<NullCall>,
    loader: Option<SavedLoader>,
    faults: Vec<serde_json::Value>,
}

#[derive(Serialize, Deserialize)]
struct SavedPlatform {
    properties: Properties,
    devices: Vec<Properties>,
    devices_failure: Option<SavedFailure>,
    omitted_devices: Option<usize>,
    offline_devices: Option<Vec<Properties>>,
    offline_devices_failure: Option<SavedFailure>,
}

#[derive(Serialize, Deserialize)]
struct SavedLoader {
    detected_version: Option<String>,
    properties: Properties,
}

pub fn write(out: &mut impl Write, snapshot: &Snapshot) -> io::Result<()> {
    let Origin { version: clinfo, time, host } = snapshot.origin.clone();
    let saved = SavedSnapshot {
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
        faults: snapshot.faults.iter().map(Fault::to_json).collect(),
    };
    write_json(out, &saved)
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
        let null = self.null_platform.map(|null| (self.platform_count, null));
        let platforms = (0..).zip(self.platforms).chain(null);
        let platforms = platforms.map(|(n, saved)| saved.restore(n, self.platform_count, unknown));
        let fault = |json| Fault::from_json(json).context("a fault is incomplete");
        Ok(Snapshot {
            platform_count: self.platform_count,
            platforms: platforms.collect::<Result<_, _>>()?,
            start_failure: self.platforms_failure.map(SavedFailure::restore).transpose()?,
            null_behavior: self.null_behavior,
            loader: self.loader.map(|loader| loader.restore(unknown)).transpose()?,
            faults: self.faults.iter().map(fault).collect::<Result<_, _>>()?,
            is_partial: self.partial,
            is_live: false,
            origin: Origin { version: self.clinfo, time: self.time, host: self.host },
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

    fn restore(self, number: u32, count: u32, unknown: &mut Unknown) -> anyhow::Result<Platform> {
        let answers = self.properties.restore(unknown)?;
        let mut list = |devices: Vec<Properties>, failure: Option<SavedFailure>| match failure {
            Some(failure) => failure.restore().map(Err),
            None => {
                devices.into_iter().map(|d| d.restore(unknown)).collect::<Result<_, _>>().map(Ok)
            }
        };
        let online = list(self.devices, self.devices_failure)?;
        let offline = self.offline_devices.map(|all| list(all, self.offline_devices_failure));
        let (offline, omitted) = (offline.transpose()?, self.omitted_devices);
        Ok(Platform { number, is_null: number == count, answers, online, offline, omitted })
    }
}

impl SavedLoader {
    fn restore(self, unknown: &mut Unknown) -> anyhow::Result<Loader> {
        let detected_version = self.detected_version.as_deref().and_then(ApiVersion::parse_bare);
        Ok(Loader { detected_version, answers: self.properties.restore(unknown)? })
    }
}
