//! Crashes and hangs, and who is to blame for them.

use std::fmt;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::Step;
use super::{Cause, DeviceId, Failure};

/// If calls are skipped although no driver has failed, as at the deadline, the first is kept as a
/// fault too. It names no driver.
#[derive(Clone, Debug)]
pub struct Fault {
    pub culprit: Culprit,
    pub failure: Failure,
}

impl Fault {
    pub fn to_json(&self) -> serde_json::Value {
        let (device, name) = match &self.culprit {
            Culprit::Device { id, name, .. } => (Some(id), name),
            _ => (None, &None),
        };
        let icds = if let Culprit::Icds(icds) = &self.culprit { icds.as_slice() } else { &[] };
        let icd = |icd: &Icd| {
            let file = icd.file.as_ref().map(|file| file.to_string_lossy());
            json!({ "file": file, "library": icd.library() })
        };
        json!({
            "kind": self.failure.cause.name(),
            "detail": self.failure.cause.detail(),
            "call": self.failure.step.to_string(),
            "platform": self.culprit.platform(),
            "platform_name": self.culprit.platform_name(),
            "device": device.map(ToString::to_string),
            "device_name": name,
            "icds": icds.iter().map(icd).collect::<Vec<_>>(),
        })
    }

    pub fn from_json(json: &serde_json::Value) -> Option<Fault> {
        let text = |key: &str| json[key].as_str().map(String::from);
        let icd = |icd: &serde_json::Value| {
            let file = icd["file"].as_str().map(PathBuf::from);
            Some(Icd { file, contents: icd["library"].as_str()?.into() })
        };
        let icds: Vec<Icd> = json["icds"].as_array()?.iter().map(icd).collect::<Option<_>>()?;
        let platform_name = text("platform_name");
        let culprit = match (text("device"), json["platform"].as_u64()) {
            (Some(id), _) => {
                Culprit::Device { id: id.parse().ok()?, name: text("device_name"), platform_name }
            }
            (_, Some(number)) => {
                Culprit::Platform { number: number.try_into().ok()?, platform_name }
            }
            _ if icds.is_empty() => Culprit::Loader,
            _ => Culprit::Icds(icds),
        };
        let cause = Cause::parse(&text("kind")?, &text("detail")?)?;
        Some(Fault { culprit, failure: Failure::new(Step::parse(&text("call")?), cause) })
    }
}

impl serde::Serialize for Fault {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_json().serialize(serializer)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Fault { culprit, failure } = self;
        match failure.is_skipped() {
            true if failure.is_deadline() => {
                write!(f, "{} before this was asked: {}", failure.cause.detail(), failure.step)
            }
            true => write!(f, "{}; --no-isolate needs none", failure.cause.detail()),
            false => write!(f, "{culprit} {}", failure.told()),
        }
    }
}

/// A name is there if the driver gave it.
#[derive(Clone, Debug)]
pub enum Culprit {
    /// The loader, or a driver that could not be singled out.
    Loader,
    /// The driver that cannot start, or those that cannot start together.
    Icds(Vec<Icd>),
    Platform {
        number: u32,
        platform_name: Option<String>,
    },
    Device {
        id: DeviceId,
        name: Option<String>,
        platform_name: Option<String>,
    },
}

impl Culprit {
    pub fn platform_name(&self) -> Option<&str> {
        match self {
            Culprit::Loader | Culprit::Icds(_) => None,
            Culprit::Platform { platform_name, .. } | Culprit::Device { platform_name, .. } => {
                platform_name.as_deref()
            }
        }
    }

    pub fn platform(&self) -> Option<u32> {
        match self {
            Culprit::Loader | Culprit::Icds(_) => None,
            Culprit::Platform { number, .. } => Some(*number),
            Culprit::Device { id, .. } => Some(id.platform),
        }
    }
}

impl fmt::Display for Culprit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |prefix, name: &Option<String>| {
            name.as_ref().map(|name| format!("{prefix}'{name}'")).unwrap_or_default()
        };
        match self {
            Culprit::Loader => f.write_str("the ICD loader or one of its drivers"),
            Culprit::Icds(icds) => {
                let icds: Vec<String> = icds.iter().map(|icd| format!("driver {icd}")).collect();
                f.write_str(&icds.join(" together with "))
            }
            Culprit::Platform { number, platform_name } => {
                write!(f, "platform {number}{}", quoted(" ", platform_name))
            }
            Culprit::Device { id, name, platform_name } => {
                write!(f, "device {id}{}{}", quoted(" ", name), quoted(" of ", platform_name))
            }
        }
    }
}

/// A driver's registration with the loader.
#[derive(Clone, Debug, PartialEq)]
pub struct Icd {
    /// Absent if an environment variable or Windows' registry names the library.
    pub file: Option<PathBuf>,
    /// The library's name, byte for byte as the loader reads it.
    pub contents: Vec<u8>,
}

impl Icd {
    pub fn library(&self) -> String {
        crate::text::decode_utf8(&self.contents).lines().next().unwrap_or_default().to_owned()
    }

    pub fn names(&self, library: &Path) -> bool {
        library == Path::new(&self.library())
    }
}

impl fmt::Display for Icd {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{} ({})", file.display(), self.library()),
            None => f.write_str(&self.library()),
        }
    }
}
