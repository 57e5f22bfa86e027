//! From statements to snapshots: where a report starts and ends, and what its statements say.

use std::mem;

use anyhow::ensure;

use super::meaning::{Dialect, Meaning};
use super::platforms::PlatformList;
use super::scan::scan;
use super::statement::{Ending, Statement};
use super::{cell, gaps};
use crate::catalog::*;
use crate::import::outcome::{Import, Report, Skipped};
use crate::import::{crash, limits, words};
use crate::report::layout::Style;
use crate::snapshot::{
    Answer, Answers, ApiVersion, DeviceList, Failure, NullCall, Platform, Snapshot, Value,
};

/// After this many other lines, AMD's short labels are taken to be another program's.
const PROSE_LINES: usize = 4;

/// Adds each report in the text. Only one that is past a limit is an error.
pub fn read(text: &str, reports: &mut Vec<Report>) -> anyhow::Result<()> {
    let has_colons = text.lines().any(is_name_with_colon);
    let mut builder = Builder::default();
    scan(text, |mut statement| {
        if builder.platform_count.is_none()
            && statement.param().is_some_and(Param::lists_extensions)
        {
            // An excerpt ends where its author chose, often without a line break.
            statement.ending = Ending::Followed;
        }
        if builder.is_ended_by(&statement) {
            // Only one of two reports that follow each other can have ended in a crash.
            let gap = builder.after.len().saturating_sub(statement.after.len());
            builder.after = &builder.after[..gap];
            let build_log = mem::take(&mut builder).end(has_colons, reports)?;
            (builder.dialect, builder.rest.build_log) = (statement.label.dialect, build_log);
        }
        builder.take(&statement);
        // One of the platforms may be only a list's title.
        limits::check_size(
            builder.platforms.len().saturating_sub(1),
            builder.platforms.device_count,
        )
    })?;
    builder.end(has_colons, reports)?;
    Ok(())
}

/// Other programs print clinfo's labels with a colon, and then some of them pass for AMD's.
fn is_name_with_colon(line: &str) -> bool {
    let rest = line.trim_start().strip_prefix("Device Name");
    rest.is_some_and(|rest| rest.trim_start().starts_with(':'))
}

/// How well a statement shows that the text is a report. Two that are weak make one that is strong.
#[derive(Clone, Copy)]
enum Evidence {
    /// It could as well be prose.
    None = 0,
    Weak = 1,
    Strong = 2,
}

#[derive(Default)]
struct Builder<'a> {
    dialect: Dialect,
    platforms: PlatformList,
    /// All but the platforms: the NULL platform's section, the loader's, and build logs.
    rest: Snapshot,
    platform_count: Option<u32>,
    is_past_devices: bool,
    is_cut: bool,
    /// Whether the numbers in a list skip any platform or device.
    has_holes: bool,
    understood: usize,
    /// The sum of those statements' evidence.
    evidence: usize,
    /// The text after the last of them.
    after: &'a str,
    skipped: Skipped,
    /// Passed over since the last statement that was understood, so perhaps after the report.
    trailing: Skipped,
    /// The extensions that the current device's rows have named.
    named: Vec<String>,
    /// Whether it began with labels like AMD's that are another program's.
    is_foreign: bool,
}

impl<'a> Builder<'a> {
    fn is_report(&self) -> bool {
        self.evidence >= Evidence::Strong as usize
    }

    /// Adds it if it is a report. If not, returns its build log, which stderr can put first.
    fn end(self, has_colons: bool, reports: &mut Vec<Report>) -> anyhow::Result<Vec<String>> {
        if !self.is_report() {
            return Ok(self.rest.build_log);
        }
        let mut report = self.finish();
        if let Ok(import) = &report {
            limits::check_size(import.snapshot.platforms.len(), 0)?;
        }
        if has_colons {
            report = report.and_then(refuse_nameless);
        }
        reports.push(report);
        limits::check_machines(reports.len())?;
        Ok(Vec::new())
    }

    fn is_ended_by(&self, statement: &Statement) -> bool {
        let label = statement.label;
        let is_other = label.dialect != self.dialect;
        match label.meaning {
            Meaning::PlatformCount => return count(statement).is_some(),
            Meaning::BuildLog => return false,
            _ => {}
        }
        if is_other && !self.is_report() {
            return true;
        }
        if let Meaning::ListedPlatform { number } = label.meaning {
            return number == 0 && !(is_other && label.is_common);
        }
        let Some(param) = statement.param().filter(|param| param.object != Object::Loader) else {
            return false;
        };
        if is_other {
            return self.dialect == Dialect::List && label.dialect != Dialect::Amd;
        }
        let is_rerun =
            statement.follows_command && !self.has_counts() && self.platforms.repeats(param);
        self.is_past_devices || is_rerun
    }

    fn take(&mut self, statement: &Statement<'a>) {
        if let Meaning::BuildLog = statement.label.meaning {
            let lines = statement.source.lines().chain(statement.cell.lines().skip(1));
            self.rest.build_log.extend(lines.map(String::from));
            self.after = statement.after;
            return;
        }
        if self.understood > 0 {
            self.trailing.append(&statement.skipped);
        }
        if self.trailing.count > 0 {
            self.platforms.note_gap();
        }
        // The raw output of clinfo 2.1 closes as the text does.
        let is_closing = matches!(statement.label.meaning, Meaning::Closing | Meaning::NullCall(_));
        let is_own = statement.label.dialect == self.dialect || is_closing;
        let evidence = if is_own { self.understand(statement) } else { None };
        if let Some(evidence) = evidence {
            self.understood += 1;
            self.evidence += evidence as usize;
        } else if self.understood > 0 {
            self.trailing.add(statement.source);
        }
        let is_row = matches!(statement.label.meaning, Meaning::Row(_));
        if evidence.is_some() || (is_own && is_row) {
            self.skipped.append(&mem::take(&mut self.trailing));
            self.after = statement.after;
        }
    }

    /// `None` if it is not understood.
    fn understand(&mut self, statement: &Statement) -> Option<Evidence> {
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
                self.platforms.choose_list(DeviceList::Offline).offline = Some(list);
            }
            Meaning::ListedPlatform { number } => return self.listed_platform(number, statement),
            Meaning::ListedDevice { list, index, has_sibling } => {
                self.listed_device(list, index, statement)?;
                if has_sibling {
                    self.platforms.choose_list(list).omitted = None;
                }
                self.is_cut = has_sibling;
            }
            Meaning::NullCall(call) => self.null_call(call, statement),
            Meaning::LoaderVersion => {
                let version = ApiVersion::parse_bare(&statement.cell)?;
                self.rest.loader.get_or_insert_default().detected_version = Some(version);
            }
            Meaning::Closing => {
                self.is_past_devices = true;
                return Some(Evidence::None);
            }
            Meaning::Filler => return Some(Evidence::None),
            Meaning::BuildLog | Meaning::Detail(_) => return None,
        }
        Some(Evidence::Strong)
    }

    fn listed_platform(&mut self, number: u32, statement: &Statement) -> Option<Evidence> {
        // The raw list's labels are mere numbers.
        let is_raw = statement.label.is_common;
        if is_raw && number > 0 && !self.platforms.has_list() {
            return None;
        }
        self.has_holes |= number as usize != self.platforms.len();
        self.platforms.add_to_platform(CL_PLATFORM_NAME, listed_name(&statement.cell), statement);
        self.platforms.open_list().omitted = Some(0);
        Some(if is_raw { Evidence::None } else { Evidence::Strong })
    }

    fn listed_device(&mut self, list: DeviceList, index: u32, statement: &Statement) -> Option<()> {
        if !self.platforms.has_list() {
            if statement.label.is_common {
                return None;
            }
            self.has_holes = true;
        }
        let platform = self.platforms.choose_list(list);
        // The last device's number tells how many there are.
        let count = if list == DeviceList::Online { index as usize + 1 } else { 0 };
        platform.omitted = Some(count.max(platform.omitted.unwrap_or(0)));
        let is_empty = statement.cell == cell::EMPTY && !statement.label.is_common;
        let name = listed_name(if is_empty { "" } else { &statement.cell });
        self.platforms.add_to_device(CL_DEVICE_NAME, name, statement)
    }

    fn row(&mut self, statement: &Statement) -> Option<Evidence> {
        if statement.ending == Ending::MidLine && self.has_counts() && !is_closed(statement) {
            self.is_cut = true;
            return Some(Evidence::None);
        }
        if self.dialect == Dialect::Amd && !self.is_amds(statement) {
            self.is_foreign |= self.understood == 0;
            return None;
        }
        for (param, answer) in cell::answers(statement)? {
            let answer = answer.map(|value| self.cross_checked(param, value, statement));
            let is_open = statement.ending != Ending::Followed && self.platform_count.is_some();
            self.is_cut = is_open && matches!(answer, Ok(Value::Partial { .. }));
            match param.object {
                Object::Platform => self.platforms.add_to_platform(param, answer, statement),
                Object::Loader => {
                    self.rest.loader.get_or_insert_default().answers.insert(param.id, answer);
                }
                _ => self.platforms.add_to_device(param, answer, statement)?,
            }
        }
        Some(row_evidence(statement))
    }

    /// Whether a row with one of AMD's labels is AMD's. rocminfo and miners use some of them too.
    fn is_amds(&self, statement: &Statement) -> bool {
        let is_certain =
            |param: &Param| param.object == Object::Platform || param == CL_DEVICE_TYPE;
        if statement.has_amd_tabs() || statement.param().is_some_and(is_certain) {
            true
        } else if statement.has_short_amd_label() {
            self.platforms.len() > 0 && self.trailing.count == 0
        } else if self.understood == 0 {
            statement.is_padded && !self.is_foreign
        } else {
            self.trailing.count < PROSE_LINES
        }
    }

    /// A device's list of extensions is only a part if it lacks one that a row above has named.
    fn cross_checked(&mut self, param: &Param, value: Value, statement: &Statement) -> Value {
        if let Meaning::Row(row) = statement.label.meaning
            && let Style::Precision(_) = row.style
        {
            // There is a row for half precision, and one for double.
            self.named.truncate(1);
            self.named.push(statement.cell.trim().trim_matches(['(', ')']).into());
        } else if param == CL_DEVICE_NAME {
            self.named.clear();
        } else if param == CL_DEVICE_EXTENSIONS
            && let Some(list) = value.text()
        {
            let is_lacking = |name: &String| name.starts_with("cl_") && !list.contains(name);
            if mem::take(&mut self.named).iter().any(is_lacking) {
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
        if self.dialect != Dialect::Text || statement.cell.trim().is_empty() {
            return;
        }
        let mut null_call = NullCall::new(call, statement.cell.clone());
        for &(label, name) in &statement.details {
            if label == CL_DEVICE_NAME.symbol {
                null_call.devices.push(name.into());
            } else if label == CL_PLATFORM_NAME.symbol {
                null_call.platform.get_or_insert(name.into());
            }
        }
        self.rest.null_behavior.push(null_call);
    }

    fn finish(mut self) -> Report {
        let has_counts = self.has_counts();
        let mut platforms = mem::take(&mut self.platforms).finish(self.dialect)?;
        if self.dialect == Dialect::Text {
            gaps::settle_lists(&mut platforms);
        }
        for device in platforms.iter_mut().flat_map(|platform| platform.online.iter_mut().flatten())
        {
            drop_implied_bit(device);
        }
        let found = platforms.len() as u32;
        let stated = self.platform_count.unwrap_or(found);

        let mut lacks = Vec::new();
        if self.dialect != Dialect::List && has_counts {
            lacks.extend(gaps::of_platforms(&platforms, stated));
        }
        if self.dialect == Dialect::Text || (self.dialect != Dialect::List && has_counts) {
            lacks.extend(gaps::of_devices(&platforms));
        }
        if self.is_cut && lacks.is_empty() {
            lacks.push("its end".into());
        }
        let mut warnings = Vec::new();
        if !lacks.is_empty() {
            warnings.push(format!("the report is cut off: it lacks {}", lacks.join(", ")));
        }
        warnings.extend(self.skipped.warning("line"));

        // `--null-platform` adds one that is not counted.
        let has_null = stated > 0 && found.checked_sub(stated) == Some(1);
        if let Some(last) = platforms.last_mut() {
            last.is_null = has_null;
        }
        let snapshot = Snapshot {
            platform_count: if has_null { stated } else { stated.max(found) },
            platforms,
            is_partial: match self.dialect {
                Dialect::List => self.is_cut || self.has_holes,
                _ => self.platform_count.is_none() || found < stated,
            },
            faults: crash::after(self.after).into_iter().collect(),
            ..self.rest
        };
        Import { snapshot, warnings }.checked()
    }
}

/// Prose seldom pads a label, and short labels are anyone's.
fn row_evidence(statement: &Statement) -> Evidence {
    let is_amd = statement.label.dialect == Dialect::Amd;
    let is_short = is_amd && !statement.has_amd_tabs() && statement.has_short_amd_label();
    let takes_any_text = statement.param().is_none_or(|param| {
        matches!(param.kind, Kind::Text) && !(is_amd && param.object == Object::Platform)
    });
    if statement.label.is_common || is_short {
        Evidence::None
    } else if statement.is_padded {
        Evidence::Strong
    } else if takes_any_text {
        Evidence::None
    } else {
        Evidence::Weak
    }
}

fn listed_name(cell: &str) -> Answer {
    words::failure(Kind::Text, cell).map_or_else(|| Ok(Value::Text(cell.into())), Err)
}

/// Refuses a report whose devices' names were passed over for their colons.
fn refuse_nameless(import: Import) -> Report {
    let lacks_name = |platform: &Platform| {
        let mut devices = platform.listed(DeviceList::Online);
        platform.omitted > Some(0)
            || devices.any(|(_, device)| device.answer(CL_DEVICE_NAME).is_none())
    };
    ensure!(
        !import.snapshot.platforms.iter().any(lacks_name),
        "it has 'Device Name:' with a colon, which no clinfo prints; give the report as it was printed"
    );
    Ok(import)
}

/// Whether it is the error that AMD's clinfo prints in place of a count of 0.
fn is_error(statement: &Statement) -> bool {
    statement.source.starts_with("ERROR")
}

fn count(statement: &Statement) -> Option<u32> {
    if is_error(statement) {
        return Some(0);
    }
    // A sentence goes on after the number.
    if statement.cell.split_whitespace().nth(1).is_some() {
        return None;
    }
    words::number(&statement.cell)?.try_into().ok()
}

/// Whether a last line without an end can be believed. A number may have lost digits.
fn is_closed(statement: &Statement) -> bool {
    const ENDS: [&str; 6] = ["Yes", "No", "B)", "bytes", "pixels", "MHz"];
    let last = statement.details.last().map_or(&*statement.cell, |(_, value)| value).trim();
    let Some(param) = statement.param() else { return false };
    ENDS.iter().any(|end| last.ends_with(end))
        || (param.lists_extensions() && last.starts_with("cl"))
        || param.object == Object::Loader
        || (matches!(param.kind, Kind::NameVersions) && statement.label.dialect == Dialect::Text)
}

/// The text shows one extension as a queue property, whether or not the driver sets the bit.
fn drop_implied_bit(device: &mut Answers) {
    let Some(Ok(extensions)) = device.get(&CL_DEVICE_EXTENSIONS.id) else { return };
    if extensions.known().text().is_some_and(|list| list.contains("cl_intel_exec_by_local_thread"))
        && let Some(Ok(Value::Number(bits))) = device.get_mut(&CL_DEVICE_QUEUE_PROPERTIES.id)
    {
        *bits &= !names::QUEUE_THREAD_LOCAL;
    }
}
