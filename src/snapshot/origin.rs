//! Where and when a snapshot was taken.

use std::fmt::Display;

#[derive(Clone, Debug, Default)]
pub struct Origin {
    /// Whether it is of this machine, now.
    pub is_live: bool,
    /// That of the program which saved it.
    pub version: Option<String>,
    pub time: Option<String>,
    pub host: Option<String>,
    /// What the machine called itself, where a label such as pdsh's has replaced that.
    pub own_host: Option<String>,
}

impl Origin {
    pub(super) const UNKNOWN: Origin =
        Origin { is_live: false, version: None, time: None, host: None, own_host: None };

    pub fn live() -> Origin {
        Origin {
            is_live: true,
            version: None,
            time: Some(format!("{:.0}", jiff::Timestamp::now())),
            host: Some(gethostname::gethostname().to_string_lossy().into()),
            own_host: None,
        }
    }

    /// Every name of the machine.
    pub fn hosts(&self) -> impl Iterator<Item = &str> {
        self.host.iter().chain(&self.own_host).map(String::as_str)
    }

    /// A device's number for a message, with its host unless that is this machine.
    pub fn locate(&self, id: impl Display) -> String {
        match &self.host {
            Some(host) if !self.is_live => format!("{id} on {host}"),
            _ => id.to_string(),
        }
    }
}
