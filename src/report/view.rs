//! What the flags select: which rows are asked for, and which answers are shown.

use super::layout::{DEVICE, LOADER, PLATFORM, RawEntry, Row, Style};
use crate::catalog::*;
use crate::snapshot::{
    Answer, Cause, DeviceId, DeviceList, Failure, Plan, Platform, Query, Selection, Snapshot,
    Subject,
};

/// What is worth asking of a device that only exists to be compiled for.
const OFFLINE_PARAMS: [&Param; 5] = [
    CL_DEVICE_NAME,
    CL_DEVICE_TYPE,
    CL_DEVICE_GFXIP_MAJOR_AMD,
    CL_DEVICE_MAX_WORK_GROUP_SIZE,
    CL_DEVICE_EXTENSIONS,
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Format {
    #[default]
    Text,
    Raw,
    Json,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scope {
    /// What the version and extensions call for.
    #[default]
    Applicable,
    /// Also whatever else the driver answers (`-a`).
    Answered,
    /// Also what it refuses (`-A`).
    Everything,
}

#[derive(Debug, Default)]
pub struct View {
    pub format: Format,
    /// Names only.
    pub list: bool,
    pub scope: Scope,
    /// Parts of raw names, in upper case. An empty list means all. The format is not text.
    pub props: Vec<String>,
    pub selection: Selection,
    pub offline: bool,
    pub null_platform: bool,
    pub image_formats: bool,
}

impl View {
    pub fn plan(&self) -> Plan {
        let mut queries = self.queries(self.platform_rows());
        queries.extend(self.queries(self.device_rows(DeviceList::Online)));
        queries.extend(self.queries(LOADER.iter()));
        if self.list || (self.format != Format::Json && self.props.is_empty()) {
            queries.push(CL_PLATFORM_NAME.into());
        }
        if self.format == Format::Raw && !self.list {
            queries.push(CL_PLATFORM_ICD_SUFFIX_KHR.into());
        }
        // JSON has `icd_loader` only if the loader answers something, even if `--prop` hides that.
        queries.push(CL_ICDL_NAME.into());
        Plan {
            selection: self.selection.clone(),
            queries,
            offline_queries: self
                .offline
                .then(|| self.queries(self.device_rows(DeviceList::Offline))),
            null_platform: self.null_platform,
            null_behavior: self.is_whole() && self.format == Format::Text,
            loader: self.shows_platform_rows(),
            ..Plan::default()
        }
    }

    fn queries(&self, rows: impl Iterator<Item = &'static Row>) -> Vec<Query> {
        let mut queries = Vec::new();
        for row in rows {
            for RawEntry { key, param, gate, shows_refusal } in row.entries() {
                if !self.matches(key) {
                    continue;
                }
                // Drivers list formats even for what they cannot do, so these keep their gates.
                if param.object == Object::Context {
                    queries.push(param.into());
                    continue;
                }
                // A line of text needs all of its parameters.
                let gate = if self.format == Format::Text { row.gate } else { gate };
                let asked = if self.scope == Scope::Applicable { gate } else { Gate::Always };
                queries.push(Query { param, gate: asked });
                let inputs = gate.inputs().into_iter().chain(shows_refusal.inputs());
                queries.extend(inputs.map(Query::from));
            }
        }
        queries
    }

    /// Whether this is the whole report, with its counts, blank lines and closing sections.
    pub(super) fn is_whole(&self) -> bool {
        !self.list && self.selection.is_everything() && self.props.is_empty()
    }

    /// Whether the properties of platforms, and of the loader, are shown.
    pub(super) fn shows_platform_rows(&self) -> bool {
        self.is_whole() || !self.props.is_empty()
    }

    pub(super) fn platform_rows(&self) -> impl Iterator<Item = &'static Row> {
        let rows = if self.shows_platform_rows() { PLATFORM } else { &[] };
        rows.iter()
    }

    pub(super) fn device_rows(&self, list: DeviceList) -> impl Iterator<Item = &'static Row> {
        DEVICE.iter().filter(move |row| self.has_device_row(row, list))
    }

    fn has_device_row(&self, row: &Row, list: DeviceList) -> bool {
        let first = row.params.first();
        if self.list {
            first == Some(&CL_DEVICE_NAME)
        } else if matches!(row.style, Style::Matrix) {
            self.image_formats && list == DeviceList::Online
        } else if list == DeviceList::Offline && self.scope == Scope::Applicable {
            first.is_some_and(|param| OFFLINE_PARAMS.contains(param))
        } else {
            true
        }
    }

    pub(super) fn devices<'a>(
        &self,
        platform: &'a Platform,
        list: DeviceList,
    ) -> impl Iterator<Item = (DeviceId, Subject<'a>)> {
        platform.listed(list).filter(|(id, _)| self.selection.has_device(*id))
    }

    /// The names and answers that raw and JSON output show for these rows.
    pub(super) fn cells<'a>(
        &self,
        rows: impl Iterator<Item = &'static Row>,
        subject: Subject<'a>,
    ) -> impl Iterator<Item = (RawEntry, &'a Answer)> {
        let entries = rows.flat_map(Row::entries).filter(|entry| self.matches(entry.key));
        entries.filter_map(move |entry| {
            let answer = subject.answer(entry.param)?;
            let shown =
                self.shows(subject, &entry.gate, &entry.shows_refusal, answer.as_ref().err());
            shown.then_some((entry, answer))
        })
    }

    /// Whether a value, or the failure in its place, is shown.
    pub(super) fn shows(
        &self,
        subject: Subject,
        gate: &Gate,
        shows_refusal: &Gate,
        failure: Option<&Failure>,
    ) -> bool {
        if self.scope == Scope::Everything {
            return true;
        }
        let applies = subject.meets(gate);
        match failure.map(|failure| &failure.cause) {
            None | Some(Cause::Crashed(_) | Cause::TimedOut(_) | Cause::Deadline(_)) => {
                applies != Some(false) || self.scope == Scope::Answered
            }
            Some(Cause::Malformed(_)) => applies == Some(true),
            Some(_) => applies == Some(true) && subject.meets(shows_refusal) != Some(false),
        }
    }

    pub(super) fn matches(&self, key: &str) -> bool {
        self.props.is_empty() || self.props.iter().any(|part| has_part(key, part))
    }

    /// Whether some line has this part of a name, and a value or a failure after it.
    pub fn prints(&self, part: &str, snapshot: &Snapshot) -> bool {
        let has_it = |rows: &'static [Row], subject| {
            self.cells(rows.iter(), subject).any(|(entry, _)| has_part(entry.key, part))
        };
        let mut loader = snapshot.loader.iter().map(|loader| Subject::new(&loader.answers));
        loader.any(|loader| has_it(LOADER, loader))
            || snapshot.platforms.iter().any(|platform| has_it(PLATFORM, platform.subject()))
            || snapshot.devices(&self.selection).any(|(_, device)| has_it(DEVICE, device))
    }
}

/// A few symbols have lower-case letters.
pub fn has_part(key: &str, part: &str) -> bool {
    key.to_uppercase().contains(part)
}
