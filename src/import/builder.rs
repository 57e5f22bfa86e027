//! From statements to a snapshot: which platform or device each one is about.

use std::mem;

use super::gaps::{device_gaps, platform_gaps};
use super::meaning::{Dialect, Meaning};
use super::outcome::{Import, Skipped};
use super::platforms::PlatformList;
use super::reports::{Reports, check_limit};
use super::scan::{Ending, Statement, scan};
use super::{cell, words};
use crate::catalog::*;
use crate::report::layout::Style;
use crate::snapshot::{Answers, ApiVersion, Failure, NullCall, Snapshot, Value};

/// After this many other lines, AMD's short labels are taken to be another program's.
const PROSE_LINES: usize = 4;

/// Adds each report in the text. Only one that is past the limit is an error.
pub fn read(text: &str, reports: &mut Reports) -> anyhow::Result<()> {
    let mut builder = Builder::default();
    scan(text, |mut statement| {
        if builder.platform_count.is_none()
            && statement.param().is_some_and(Param::lists_extensions)
        {
            // An excerpt ends where its author chose, often without a line break.
            statement.ending = Ending::Followed;
        }
        let is_versioned =
            statement.param().is_some_and(|param| matches!(param.kind, Kind::NameVersions));
        if is_versioned
            && !builder.has_counts()
            && !statement.cell.contains('\n')
            && statement.ending == Ending::Followed
        {
            // grep keeps a list's first line.
            statement.ending = Ending::Loose;
        }
        if builder.is_ended_by(&statement) {
            let build_log = mem::take(&mut builder).end(reports)?;
            (builder.dialect, builder.rest.build_log) = (statement.label.dialect, build_log);
        }
        builder.take(&statement);
        check_limit(builder.platforms.device_count, "device")?;
        check_limit(builder.platforms.len().saturating_sub(1), "platform")
    })?;
    builder.end(reports).map(drop)
}

#[derive(Default)]
struct Builder {
    dialect: Dialect,
    platforms: PlatformList,
    /// All but the platforms: the NULL platform's section, the loader's, and build logs.
    rest: Snapshot,
    platform_count: Option<u32>,
    is_past_devices: bool,
    is_cut: bool,
    understood: usize,
    /// A score for those statements. One that could also be ordinary prose adds little or nothing.
    evidence: usize,
    skipped: Skipped,
    /// Passed over since the last statement that was understood, so perhaps after the report.
    trailing: Skipped,
    /// The extensions that the current device's rows have named.
    named: Vec<String>,
    /// Whether it began with labels like AMD's that are another program's.
    is_foreign: bool,
}

impl Builder {
    fn is_report(&self) -> bool {
        self.evidence >= 2
    }

    /// Adds it if it is a report. If not, returns its build log, which stderr can put first.
    fn end(self, reports: &mut Reports) -> anyhow::Result<Vec<String>> {
        if !self.is_report() {
            return Ok(self.rest.build_log);
        }
        let import = self.finish();
        check_limit(
            import.as_ref().map_or(0, |import| import.snapshot.platforms.len()),
            "platform",
        )?;
        reports.add(import);
        Ok(Vec::new())
    }

    fn is_ended_by(&self, statement: &Statement) -> bool {
        let label = statement.label;
        let is_other = label.dialect != self.dialect;
        match label.meaning {
            Meaning::PlatformCount => count(statement).is_some(),
            Meaning::BuildLog => false,
            _ if is_other && !self.is_report() => true,
            Meaning::ListedPlatform { is_first } if is_other => is_first && !label.is_common,
            Meaning::ListedPlatform { is_first } => is_first,
            _ if is_other && self.dialect != Dialect::List => false,
            _ => {
                let is_row = statement.param().is_some_and(|param| param.object != Object::Loader);
                let is_rerun = statement.follows_command
                    && !self.has_counts()
                    && statement.param().is_some_and(|param| self.platforms.repeats(param));
                is_row
                    && (self.is_past_devices
                        || is_rerun
                        || (is_other && label.dialect != Dialect::Amd))
            }
        }
    }

    fn take(&mut self, statement: &Statement) {
        if let Meaning::BuildLog = statement.label.meaning {
            let lines = statement.source.lines().chain(statement.cell.lines().skip(1));
            return self.rest.build_log.extend(lines.map(String::from));
        }
        if self.understood > 0 {
            self.trailing.add(statement.skipped.count, &statement.skipped.first);
        }
        if self.trailing.count > 0 {
            self.platforms.note_gap();
        }
        // The raw output of clinfo 2.1 closes as the text does.
        let is_closing = matches!(statement.label.meaning, Meaning::Closing | Meaning::NullCall(_));
        let is_own = statement.label.dialect == self.dialect || is_closing;
        let evidence = is_own.then(|| self.understand(statement)).flatten();
        if let Some(evidence) = evidence {
            (self.understood, self.evidence) = (self.understood + 1, self.evidence + evidence);
        } else if self.understood > 0 {
            self.trailing.add(1, statement.source);
        }
        let is_row = matches!(statement.label.meaning, Meaning::Row(_));
        if evidence.is_some() || (is_own && is_row) {
            let Skipped { count, first } = mem::take(&mut self.trailing);
            self.skipped.add(count, &first);
        }
    }

    /// Returns how much the statement shows that this is a report.
    fn understand(&mut self, statement: &Statement) -> Option<usize> {
        let text =
            || Failure::parse(&statement.cell).map_or(Ok(Value::Text(statement.cell.clone())), Err);
        match statement.label.meaning {
            Meaning::Row(_) | Meaning::Param(_) => return self.row(statement),
            Meaning::PlatformCount => self.platform_count = Some(count(statement)?),
            // Other programs print AMD's error too.
            Meaning::DeviceCount if self.understood == 0 && is_error(statement) => return None,
            Meaning::DeviceCount => match Failure::parse(&statement.cell) {
                Some(failure) => self.platforms.open_list().online = Err(failure),
                None => self.platforms.open_list().omitted = Some(count(statement)? as usize),
            },
            Meaning::OfflineCount => {
                let list = Failure::parse(&statement.cell).map_or(Ok(Vec::new()), Err);
                self.platforms.choose_list(true).offline = Some(list);
            }
            // The raw list's labels are mere numbers.
            Meaning::ListedPlatform { is_first: false } | Meaning::ListedDevice { .. }
                if statement.label.is_common && !self.platforms.has_list() =>
            {
                return None;
            }
            Meaning::ListedPlatform { .. } => {
                self.platforms.add_to_platform(CL_PLATFORM_NAME, text());
                self.platforms.open_list().omitted = Some(0);
                return Some(if statement.label.is_common { 0 } else { 2 });
            }
            Meaning::ListedDevice { offline, has_sibling } => {
                self.platforms.choose_list(offline).omitted = (!has_sibling).then_some(0);
                self.platforms.add_to_device(CL_DEVICE_NAME, text(), statement)?;
                self.is_cut = has_sibling;
            }
            Meaning::NullCall(call) => self.null_call(call, statement),
            Meaning::LoaderVersion => {
                let version = ApiVersion::parse_bare(&statement.cell)?;
                self.rest.loader.get_or_insert_default().detected_version = Some(version);
            }
            Meaning::Closing => {
                self.is_past_devices = true;
                return Some(0);
            }
            Meaning::Filler => return Some(0),
            Meaning::BuildLog | Meaning::Detail(_) | Meaning::Tag => return None,
        }
        Some(2)
    }

    fn row(&mut self, statement: &Statement) -> Option<usize> {
        if statement.ending == Ending::MidLine && self.has_counts() && !is_closed(statement) {
            self.is_cut = true;
            return Some(0);
        }
        let is_amd = self.dialect == Dialect::Amd;
        if is_amd && !self.is_amds(statement) {
            self.is_foreign |= self.understood == 0;
            return None;
        }
        for (param, answer) in cell::answers(statement)? {
            let answer = answer.map(|value| self.cross_checked(param, value, statement));
            let is_open = statement.ending != Ending::Followed && self.platform_count.is_some();
            self.is_cut = is_open && matches!(answer, Ok(Value::Partial { .. }));
            match param.object {
                Object::Platform => self.platforms.add_to_platform(param, answer),
                Object::Loader => {
                    _ = self.rest.loader.get_or_insert_default().answers.insert(param.id, answer)
                }
                _ => self.platforms.add_to_device(param, answer, statement)?,
            }
        }
        // Prose seldom pads a label, and short labels are anyone's.
        let is_short = statement.label.is_common
            || (is_amd && !statement.has_amd_tabs() && statement.has_short_amd_label());
        let is_plain = |param: &Param| {
            matches!(param.kind, Kind::Text) && !(is_amd && param.object == Object::Platform)
        };
        Some(match statement.is_padded {
            _ if is_short => 0,
            true => 2,
            false => usize::from(!statement.param().is_none_or(is_plain)),
        })
    }

    /// Whether a row with one of AMD's labels is AMD's. rocminfo and miners use some of them too.
    fn is_amds(&self, statement: &Statement) -> bool {
        let is_certain =
            |param: &Param| param.object == Object::Platform || param == CL_DEVICE_TYPE;
        match self.understood {
            _ if statement.has_amd_tabs() || statement.param().is_some_and(is_certain) => true,
            _ if statement.has_short_amd_label() => {
                self.platforms.len() > 0 && self.trailing.count == 0
            }
            0 => statement.is_padded && !self.is_foreign,
            _ => self.trailing.count < PROSE_LINES,
        }
    }

    /// A device's list of extensions is partial if someone has deleted it, or a name from it that
    /// a row above has.
    fn cross_checked(&mut self, param: &Param, value: Value, statement: &Statement) -> Value {
        if let Meaning::Row(row) = statement.label.meaning
            && let Style::Precision(_) = row.style
        {
            self.named.truncate(1);
            self.named.push(statement.cell.trim().trim_matches(['(', ')']).into());
        } else if param == CL_DEVICE_NAME {
            self.named.clear();
        } else if let Some(list) = value.text().filter(|_| param == CL_DEVICE_EXTENSIONS) {
            let is_lacking = |name: &String| name.starts_with("cl_") && !list.contains(name);
            if mem::take(&mut self.named).iter().any(is_lacking) || list.trim().is_empty() {
                return value.partial(0);
            }
        }
        value
    }

    /// Whether it states a number of platforms or devices. An excerpt does not.
    fn has_counts(&self) -> bool {
        self.platform_count.is_some() || self.platforms.first().is_some_and(|p| p.omitted.is_some())
    }

    fn null_call(&mut self, call: &str, statement: &Statement) {
        self.is_past_devices = true;
        let names =
            |label| statement.details.iter().filter(move |d| d.0 == label).map(|d| d.1.to_owned());
        if self.dialect == Dialect::Text && !statement.cell.trim().is_empty() {
            self.rest.null_behavior.push(NullCall {
                platform: names(CL_PLATFORM_NAME.symbol).next(),
                devices: names(CL_DEVICE_NAME.symbol).collect(),
                ..NullCall::new(call, statement.cell.clone())
            });
        }
    }

    fn finish(self) -> anyhow::Result<Import> {
        let (has_counts, is_text) = (self.has_counts(), self.dialect == Dialect::Text);
        let mut platforms = self.platforms.finish(is_text)?;
        platforms.iter_mut().flat_map(|p| p.online.iter_mut().flatten()).for_each(drop_implied_bit);
        let found = platforms.len() as u32;
        let stated = self.platform_count.unwrap_or(found);
        let mut lacks = match self.dialect {
            Dialect::List => Vec::new(),
            _ if has_counts => {
                [platform_gaps(&platforms, stated), device_gaps(&platforms)].concat()
            }
            _ if is_text => device_gaps(&platforms),
            _ => Vec::new(),
        };
        lacks.extend((self.is_cut && lacks.is_empty()).then(|| "its end".into()));
        let cut = (!lacks.is_empty())
            .then(|| format!("the report is cut off: it lacks {}", lacks.join(", ")));
        // `--null-platform` adds one that is not counted.
        let has_null = stated > 0 && found.checked_sub(stated) == Some(1);
        platforms.last_mut().into_iter().for_each(|last| last.is_null = has_null);
        let snapshot = Snapshot {
            platform_count: if has_null { stated } else { stated.max(found) },
            platforms,
            is_partial: match self.dialect {
                Dialect::List => self.is_cut,
                _ => self.platform_count.is_none() || found < stated,
            },
            ..self.rest
        };
        let warnings = cut.into_iter().chain(self.skipped.warning("line")).collect();
        Import { snapshot, warnings }.checked()
    }
}

/// Whether it is the error that AMD's clinfo prints in place of a count of 0.
fn is_error(statement: &Statement) -> bool {
    statement.source.starts_with("ERROR")
}

fn count(statement: &Statement) -> Option<u32> {
    if is_error(statement) {
        return Some(0);
    }
    let is_alone = statement.cell.split_whitespace().nth(1).is_none();
    words::number(&statement.cell).filter(|_| is_alone)?.try_into().ok()
}

/// Whether a last line without an end can be believed. A number may have lost digits.
fn is_closed(statement: &Statement) -> bool {
    let last = statement.details.last().map_or(&*statement.cell, |(_, value)| value);
    let is_text = statement.label.dialect == Dialect::Text;
    ["Yes", "No", "B)", "bytes", "pixels", "MHz"].iter().any(|end| last.trim_end().ends_with(end))
        || statement.param().is_some_and(|param| {
            (param.lists_extensions() && last.trim_start().starts_with("cl"))
                || param.object == Object::Loader
                || (matches!(param.kind, Kind::NameVersions) && is_text)
        })
}

/// The text shows one extension as a queue property, whether or not the driver sets the bit.
fn drop_implied_bit(device: &mut Answers) {
    let extensions =
        device.get(&CL_DEVICE_EXTENSIONS.id).and_then(|list| list.as_ref().ok()?.known().text());
    if extensions.is_some_and(|list| list.contains("cl_intel_exec_by_local_thread"))
        && let Some(Ok(Value::Number(bits))) = device.get_mut(&CL_DEVICE_QUEUE_PROPERTIES.id)
    {
        *bits &= !names::QUEUE_THREAD_LOCAL;
    }
}
