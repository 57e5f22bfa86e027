//! Which platform or device each of a report's answers belongs to.

use std::collections::{BTreeSet, btree_map::Entry};
use std::mem;

use anyhow::ensure;

use super::amd;
use super::labels::VALUE_COLUMN;
use super::meaning::Dialect;
use super::statement::Statement;
use crate::catalog::*;
use crate::report::layout::DEVICE;
use crate::snapshot::{Answer, Answers, DeviceList, Platform, Subject, Value};

/// Rows near a device's start, so that a second one means another device.
const OPENING_ROWS: [&Param; 4] =
    [CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DEVICE_TYPE, CL_DEVICE_BOARD_NAME_AMD];
/// How many platforms may be passed over in search of the one that a title names.
const SEARCH: usize = 64;
const AMBIGUOUS: &str = "a device's name repeats, and without the report's padding that may be \
                         another device or the closing section's repeat; use the output of -l";

type Row = (&'static Param, Answer);

#[derive(Default)]
pub struct PlatformList {
    /// Until [`PlatformList::finish`], each one's `omitted` is its stated count of devices.
    platforms: Vec<Platform>,
    /// The platform whose devices are being read, and which list of them.
    list: Option<(usize, DeviceList)>,
    /// Whether the last platform has been added to since then.
    has_new_platform: bool,
    /// Whether that may be only a list's title. In raw output, a title has a tag.
    may_be_title: bool,
    /// The current device's tag in raw output.
    tag: Option<String>,
    /// The parameters that it has been given, in order.
    rows: Vec<&'static Param>,
    /// How many of those came before the last gap in the report.
    gap: Option<usize>,
    /// Whether the rows have turned out to be those of a device whose start is lost.
    is_orphaned: bool,
    /// The devices, by platform and index, whose first row could be prose or a quoted line.
    doubtful: BTreeSet<(usize, usize)>,
    pub device_count: usize,
}

impl PlatformList {
    pub fn first(&self) -> Option<&Platform> {
        self.platforms.first()
    }

    pub fn has_list(&self) -> bool {
        self.list.is_some()
    }

    pub fn note_gap(&mut self) {
        self.gap = Some(self.rows.len());
    }

    /// It may be one too many until [`PlatformList::finish`], since a title counts.
    pub fn len(&self) -> usize {
        self.platforms.len()
    }

    /// Whether the current device already has this row.
    pub fn repeats(&self, param: &Param) -> bool {
        // With `-a`, the text has two rows for the queue.
        self.rows.contains(&param) && param != CL_DEVICE_QUEUE_PROPERTIES
    }

    pub fn add_to_platform(&mut self, param: &Param, answer: Answer, statement: &Statement) {
        self.may_be_title = statement.label.dialect != Dialect::Raw || statement.tag.is_some();
        let is_open =
            self.platforms.last().is_some_and(|last| !last.answers.contains_key(&param.id));
        if !mem::replace(&mut self.has_new_platform, true) || !is_open {
            self.add_platform();
        }
        let last = self.platforms.len() - 1;
        self.platforms[last].answers.insert(param.id, answer);
    }

    fn add_platform(&mut self) {
        let platform = Platform::new(self.platforms.len() as u32, Ok(Vec::new()));
        self.platforms.push(Platform { omitted: None, ..platform });
    }

    /// Moves on to the platform that the title above names, or else to the next one.
    pub fn open_list(&mut self) -> &mut Platform {
        let next = self.list.map_or(0, |(index, _)| index + 1);
        let index = self.take_title(next).unwrap_or(next);
        if index == self.platforms.len() {
            self.add_platform();
        }
        self.list = Some((index, DeviceList::Online));
        (self.tag, self.has_new_platform) = (None, false);
        self.forget_device();
        &mut self.platforms[index]
    }

    /// If the last platform is only a name, gives the platform that it stands for: one from `first`
    /// on that has this name, or else itself.
    fn take_title(&mut self, first: usize) -> Option<usize> {
        let (title, earlier) = self.platforms.split_last()?;
        if !self.has_new_platform || !self.may_be_title || title.answers.len() != 1 {
            return None;
        }
        let name =
            |platform: &Platform| platform.subject().name(CL_PLATFORM_NAME).trim().to_owned();
        let (is_clipped, title) = (title.subject().is_partial(CL_PLATFORM_NAME), name(title));
        let named = (first..earlier.len()).take(SEARCH).find(|&index| {
            let own = name(&earlier[index]);
            own == title || (is_clipped && own.starts_with(&title))
        });
        if named.is_some() {
            self.platforms.pop();
        }
        Some(named.unwrap_or(self.platforms.len() - 1))
    }

    /// The platform whose devices follow, and which list of them.
    pub fn choose_list(&mut self, list: DeviceList) -> &mut Platform {
        let index = match self.list {
            Some((index, _)) if !self.has_new_platform => index,
            _ => self.open_list().number as usize,
        };
        self.list = Some((index, list));
        self.forget_device();
        &mut self.platforms[index]
    }

    fn devices(&mut self) -> Option<&mut Vec<Answers>> {
        let (index, list) = self.list?;
        let platform = &mut self.platforms[index];
        let devices = match list {
            DeviceList::Online => &mut platform.online,
            DeviceList::Offline => platform.offline.get_or_insert(Ok(Vec::new())),
        };
        devices.as_mut().ok()
    }

    /// How many devices the report says that the current list has.
    fn stated_count(&self) -> Option<usize> {
        match self.list? {
            (index, DeviceList::Online) => self.platforms[index].omitted,
            (_, DeviceList::Offline) => None,
        }
    }

    fn forget_device(&mut self) {
        (self.rows, self.gap, self.is_orphaned) = (Vec::new(), None, false);
    }

    /// `None` if the answer is no known device's.
    pub fn add_to_device(
        &mut self,
        param: &'static Param,
        answer: Answer,
        statement: &Statement,
    ) -> Option<()> {
        let is_retagged = self.follow_tag(statement.tag);
        let count = self.devices()?.len();
        if is_retagged {
            self.start_device(Vec::new(), param, statement)?;
        } else if self.starts_device(param, count, statement) {
            let early = self.take_early(param, statement.label.dialect);
            self.start_device(early, param, statement)?;
        } else if self.repeats(param) && !self.is_orphaned {
            self.disown_rows_since_gap()?;
        }
        if self.is_orphaned {
            return None;
        }
        if let Entry::Vacant(entry) = self.devices()?.last_mut()?.entry(param.id) {
            entry.insert(answer);
            self.rows.push(param);
        }
        Some(())
    }

    /// Whether the row is the first of a device, where the list has `count` so far.
    fn starts_device(&self, param: &Param, count: usize, statement: &Statement) -> bool {
        let first = first_row(statement.label.dialect);
        let stated = self.stated_count();
        if param == first {
            return true;
        }
        if count == 0 {
            // Another program's `Name:` must not add a device to a list that AMD's clinfo has counted.
            return first == CL_DEVICE_NAME
                || stated.is_none()
                || (statement.has_amd_tabs() && stated > Some(0));
        }
        if !self.repeats(param) {
            return false;
        }
        if OPENING_ROWS.contains(&param) && (first == CL_DEVICE_NAME || !self.repeats(first)) {
            return true;
        }
        if self.is_orphaned {
            return false;
        }
        match stated {
            Some(stated) => self.gap.is_none() && count < stated && !self.repeats(first),
            // In an excerpt, unless rows of who knows which device have come since a gap.
            None => self.gap.is_none_or(|gap| gap == self.rows.len()),
        }
    }

    /// `early` are its rows that came before this one.
    fn start_device(
        &mut self,
        early: Vec<Row>,
        param: &Param,
        statement: &Statement,
    ) -> Option<()> {
        let (platform, _) = self.list?;
        let index = self.devices()?.len();
        // Only its padding tells a name from one in the NULL platform's section.
        let is_aligned =
            statement.source.get(VALUE_COLUMN - 4..).is_some_and(|v| v.starts_with("  "));
        let is_first_row = param == first_row(statement.label.dialect);
        if self.gap.is_some() || !statement.is_padded || (is_first_row && !is_aligned) {
            self.doubtful.insert((platform, index));
        }
        self.forget_device();
        let mut answers = Answers::new();
        for (param, answer) in early {
            self.rows.push(param);
            answers.insert(param.id, answer);
        }
        self.devices()?.push(answers);
        self.device_count += 1;
        Some(())
    }

    /// A row repeats after a gap, so the rows since then are those of a device whose start is lost.
    fn disown_rows_since_gap(&mut self) -> Option<()> {
        let orphans = self.rows.split_off(self.gap.take().unwrap_or(self.rows.len()));
        let device = self.devices()?.last_mut()?;
        for param in orphans {
            device.remove(&param.id);
        }
        self.is_orphaned = true;
        Some(())
    }

    /// When a row repeats, takes back the last rows that a report has before that one. They are the
    /// next device's, like the board name that a GPU has and the CPU above it lacks.
    fn take_early(&mut self, param: &Param, dialect: Dialect) -> Vec<Row> {
        let mut early = Vec::new();
        if !self.repeats(param) {
            return early;
        }
        let own = place(param, dialect);
        let is_before =
            |row: &mut &Param| place(row, dialect).is_some_and(|place| Some(place) < own);
        while let Some(row) = self.rows.pop_if(is_before) {
            let device = self.devices().and_then(|devices| devices.last_mut());
            if let Some(answer) = device.and_then(|device| device.remove(&row.id)) {
                early.push((row, answer));
            }
        }
        early.reverse();
        early
    }

    /// Opens the list that a device's row calls for. Returns whether the tag is another device's.
    fn follow_tag(&mut self, tag: Option<&str>) -> bool {
        let (is_retagged, is_elsewhere) = match (&self.tag, tag) {
            (Some(old), Some(new)) => (old != new, suffix(old) != suffix(new)),
            _ => (false, false),
        };
        if self.list.is_none() || self.has_new_platform || is_elsewhere {
            let platform = self.open_list();
            // With `--prop`, the tag is all that tells of the platform.
            if let Some(suffix) = tag.map(suffix)
                && platform.answers.len() < 2
                && suffix != platform.suffix()
            {
                platform
                    .answers
                    .insert(CL_PLATFORM_ICD_SUFFIX_KHR.id, Ok(Value::Text(suffix.into())));
            }
        }
        if let Some(tag) = tag {
            self.tag = Some(tag.into());
        }
        is_retagged
    }

    pub fn finish(mut self, dialect: Dialect) -> anyhow::Result<Vec<Platform>> {
        // A title that nothing follows is no further platform.
        if self.has_new_platform && self.may_be_title && self.platforms.len() > 1 {
            self.open_list();
        }
        if dialect == Dialect::Text {
            self.drop_lone_rows()?;
        }
        for platform in &mut self.platforms {
            platform.omitted = match &platform.online {
                Ok(devices) => platform.omitted.map(|stated| stated.saturating_sub(devices.len())),
                Err(_) => Some(0),
            };
        }
        Ok(self.platforms)
    }

    /// A sentence, a quoted line or a name in the NULL platform's section can look like a device with
    /// only one row. Those are dropped where other devices or a count show it.
    fn drop_lone_rows(&mut self) -> anyhow::Result<()> {
        let mut names = BTreeSet::new();
        for (number, platform) in self.platforms.iter_mut().enumerate() {
            let stated = platform.omitted;
            let Ok(devices) = &mut platform.online else { continue };
            if stated.is_some_and(|stated| devices.len() <= stated) {
                continue;
            }
            let has_full = devices.iter().any(|device| device.len() > 1);
            for (index, device) in mem::take(devices).into_iter().enumerate() {
                let is_doubtful = stated.is_some() || self.doubtful.contains(&(number, index));
                let is_lone = device.len() < 2 && is_doubtful;
                let name = Subject::new(&Answers::new()).with_device(&device).name(CL_DEVICE_NAME);
                let is_repeat = !name.is_empty() && !names.insert(name);
                ensure!(has_full || !is_lone || !is_repeat || stated.is_some(), AMBIGUOUS);
                if !has_full || !is_lone {
                    devices.push(device);
                }
            }
        }
        Ok(())
    }
}

fn first_row(dialect: Dialect) -> &'static Param {
    if dialect == Dialect::Amd { CL_DEVICE_TYPE } else { CL_DEVICE_NAME }
}

/// Where a device's report has this row.
fn place(param: &Param, dialect: Dialect) -> Option<usize> {
    match dialect {
        Dialect::Amd => amd::LABELS.iter().position(|(_, label)| label.param() == Some(param)),
        _ => DEVICE.iter().position(|row| row.params.contains(&param)),
    }
}

/// The platform's part of `[SUFFIX/n]`.
fn suffix(tag: &str) -> &str {
    &tag[1..tag.rfind('/').unwrap_or(1)]
}
