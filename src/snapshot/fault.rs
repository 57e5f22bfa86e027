//! Crashes and hangs, and who is to blame for them.

use std::fmt;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::device_id::DeviceId;
use super::failure::{Cause, Failure};
use super::skip::Skip;
use super::step::Step;
use crate::text::decode_utf8;

/// A crash or a hang. If calls are skipped although no driver has failed, as at the deadline, the
/// first is kept as a fault too. It names no driver.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(into = "FaultJson", try_from = "FaultJson")]
pub struct Fault {
    pub culprit: Culprit,
    pub failure: Failure,
}

/// What is unknown or does not apply is null.
#[derive(Serialize, Deserialize, JsonSchema)]
struct FaultJson {
    /// `crashed`, `timed out`, or `skipped` if no driver is to blame: a deadline with no call
    /// pending, no new worker, or a driver that started too late to be asked.
    kind: String,
    /// Such as `SIGSEGV`, `exit(0)` or `no answer in 10 s`.
    detail: String,
    /// What the driver was asked, such as `get CL_DEVICE_NAME` or `build program`.
    call: String,
    /// The number of the platform at fault.
    platform: Option<u32>,
    /// That platform's name.
    platform_name: Option<String>,
    /// The device at fault, as P:D.
    device: Option<String>,
    /// That device's name.
    device_name: Option<String>,
    /// For a fault at start, the driver that cannot start, or those that cannot start together.
    /// Otherwise empty.
    icds: Vec<IcdJson>,
}

/// A driver's registration with the loader.
#[derive(Serialize, Deserialize, JsonSchema)]
struct IcdJson {
    /// Its ICD file, or null if a variable or Windows' registry names the library.
    file: Option<String>,
    /// The driver's library.
    library: String,
}

impl From<Fault> for FaultJson {
    fn from(Fault { culprit, failure }: Fault) -> FaultJson {
        let mut json = FaultJson {
            kind: failure.cause.name().into(),
            detail: failure.cause.detail(),
            call: failure.step.to_string(),
            platform: culprit.platform(),
            platform_name: culprit.platform_name().map(String::from),
            device: None,
            device_name: None,
            icds: Vec::new(),
        };
        match culprit {
            Culprit::Device { id, name, .. } => {
                json.device = Some(id.to_string());
                json.device_name = name;
            }
            Culprit::Icds(icds) => {
                for icd in icds {
                    let file = icd.file.as_ref().map(|file| file.to_string_lossy().into());
                    json.icds.push(IcdJson { file, library: icd.library() });
                }
            }
            Culprit::Loader | Culprit::Platform { .. } => {}
        }
        json
    }
}

impl TryFrom<FaultJson> for Fault {
    type Error = &'static str;

    fn try_from(json: FaultJson) -> Result<Fault, &'static str> {
        let platform_name = json.platform_name;
        let culprit = if let Some(id) = json.device {
            let id = id.parse().map_err(|_| "a fault's device is not P:D")?;
            Culprit::Device { id, name: json.device_name, platform_name }
        } else if let Some(number) = json.platform {
            Culprit::Platform { number, platform_name }
        } else if json.icds.is_empty() {
            Culprit::Loader
        } else {
            let icd = |icd: IcdJson| Icd {
                file: icd.file.map(PathBuf::from),
                contents: icd.library.into(),
            };
            Culprit::Icds(json.icds.into_iter().map(icd).collect())
        };
        let cause = Cause::parse(&json.kind, &json.detail).ok_or("a fault is of no known kind")?;
        Ok(Fault { culprit, failure: Failure::new(Step::parse(&json.call), cause) })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Fault { culprit, failure } = self;
        match &failure.cause {
            Cause::Skipped(reason @ Skip::Deadline) => {
                write!(f, "{reason} before this was asked: {}", failure.step)
            }
            Cause::Skipped(reason @ Skip::StartedLate) => {
                write!(f, "{reason}; numbers are provisional")
            }
            Cause::Skipped(reason) => write!(f, "{reason}; --no-isolate needs none"),
            _ => write!(f, "{culprit} {}", failure.told()),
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
        decode_utf8(&self.contents).lines().next().unwrap_or_default().to_owned()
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
