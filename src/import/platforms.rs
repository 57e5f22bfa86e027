//! Which platform or device each of a report's answers belongs to.

use std::collections::{BTreeSet, btree_map::Entry};
use std::mem;

use anyhow::ensure;

use super::amd;
use super::labels::VALUE_COLUMN;
use super::meaning::Dialect;
use super::scan::Statement;
use crate::catalog::*;
use crate::report::layout::DEVICE;
use crate::snapshot::{Answer, Answers, Devices, Platform, Subject, Value};

/// Rows near a device's start, so that a second one means another device.
const OPENING_ROWS: [&Param; 4] =
    [CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DEVICE_TYPE, CL_DEVICE_BOARD_NAME_AMD];
/// How many platforms may be passed over in search of the one that a title names.
const SEARCH: usize = 64;
const AMBIGUOUS: &str = "a device's name repeats, and without the report's padding that may be \
                         another device or the closing section's repeat; use the output of -l";

#[derive(Default)]
pub struct PlatformList {
    /// Until [`PlatformList::finish`], each one's `omitted` is its stated count of devices.
    platforms: Vec<Platform>,
    /// The platform whose devices are being read, and whether they are its offline ones.
    list: Option<(usize, bool)>,
    /// Whether the last platform has been added to since then, and so may be a list's title.
    has_new_platform: bool,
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

    pub fn add_to_platform(&mut self, param: &Param, answer: Answer) {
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
        let name =
            |platform: &Platform| platform.subject().name(CL_PLATFORM_NAME).trim().to_owned();
        let index = match self.platforms.split_last() {
            Some((title, earlier)) if self.has_new_platform && title.answers.len() == 1 => {
                let is_named = |&index: &usize| {
                    if title.subject().is_partial(CL_PLATFORM_NAME) {
                        name(&earlier[index]).starts_with(&name(title))
                    } else {
                        name(&earlier[index]) == name(title)
                    }
                };
                let (named, own) =
                    ((next..earlier.len()).take(SEARCH).find(is_named), earlier.len());
                self.platforms.truncate(own + usize::from(named.is_none()));
                named.unwrap_or(own)
            }
            _ => next,
        };
        if index == self.platforms.len() {
            self.add_platform();
        }
        (self.list, self.tag, self.has_new_platform) = (Some((index, false)), None, false);
        self.forget_device();
        &mut self.platforms[index]
    }

    /// The platform whose devices follow, and which list of them.
    pub fn choose_list(&mut self, offline: bool) -> &mut Platform {
        let index = match self.list {
            Some((index, _)) if !self.has_new_platform => index,
            _ => self.open_list().number as usize,
        };
        self.list = Some((index, offline));
        self.forget_device();
        &mut self.platforms[index]
    }

    fn devices(&mut self) -> Option<&mut Vec<Answers>> {
        let (index, offline) = self.list?;
        let Platform { online, offline: others, .. } = &mut self.platforms[index];
        let list: &mut Devices =
            if offline { others.get_or_insert(Ok(Vec::new())) } else { online };
        list.as_mut().ok()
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
        let dialect = statement.label.dialect;
        let first = if dialect == Dialect::Amd { CL_DEVICE_TYPE } else { CL_DEVICE_NAME };
        let is_retagged = self.follow_tag(statement.tag);
        let (index, offline) = self.list?;
        let stated = self.platforms[index].omitted.filter(|_| !offline);
        let count = self.devices()?.len();

        let is_repeated = self.repeats(param);
        let is_next = match stated {
            _ if OPENING_ROWS.contains(&param)
                && (first == CL_DEVICE_NAME || !self.repeats(first)) =>
            {
                true
            }
            _ if self.is_orphaned => false,
            Some(stated) => self.gap.is_none() && count < stated && !self.repeats(first),
            // In an excerpt, unless rows of who knows which device have come since a gap.
            None => self.gap.is_none_or(|gap| gap == self.rows.len()),
        };
        // Another program's `Name:` must not add a device to a list that AMD's clinfo has counted.
        let is_first = count == 0
            && (first == CL_DEVICE_NAME
                || stated.is_none()
                || (statement.has_amd_tabs() && stated > Some(0)));
        if param == first || is_retagged || is_first || (is_repeated && is_next) {
            let early = if is_repeated && !is_retagged {
                self.take_early(param, dialect)
            } else {
                Vec::new()
            };
            // Only its padding tells a name from one in the NULL platform's section.
            let is_aligned =
                statement.source.get(VALUE_COLUMN - 4..).is_some_and(|v| v.starts_with("  "));
            if self.gap.is_some() || !statement.is_padded || (param == first && !is_aligned) {
                self.doubtful.insert((index, count));
            }
            self.forget_device();
            self.rows.extend(early.iter().map(|(param, _)| param));
            self.devices()?.push(early.into_iter().map(|(p, answer)| (p.id, answer)).collect());
            self.device_count += 1;
        } else if is_repeated && !self.is_orphaned {
            let orphans = self.rows.split_off(self.gap.take().unwrap_or(self.rows.len()));
            let device = self.devices()?.last_mut()?;
            orphans.iter().for_each(|param| _ = device.remove(&param.id));
            self.is_orphaned = true;
        }
        (!self.is_orphaned).then_some(())?;
        if let Entry::Vacant(entry) = self.devices()?.last_mut()?.entry(param.id) {
            entry.insert(answer);
            self.rows.push(param);
        }
        Some(())
    }

    /// Takes back the last rows, if a report has them before this one. They are the next device's,
    /// like the board name that a GPU has and the CPU above it lacks.
    fn take_early(&mut self, param: &Param, dialect: Dialect) -> Vec<(&'static Param, Answer)> {
        let place = |param: &Param| match dialect {
            Dialect::Amd => amd::LABELS.iter().position(|(_, label)| label.param() == Some(param)),
            _ => DEVICE.iter().position(|row| row.params.contains(&param)),
        };
        let own = place(param);
        let early =
            self.rows.iter().rev().take_while(|row| place(row).is_some_and(|p| Some(p) < own));
        let early = self.rows.split_off(self.rows.len() - early.count());
        let Some(device) = self.devices().and_then(|devices| devices.last_mut()) else {
            return Vec::new();
        };
        early.into_iter().filter_map(|row| Some((row, device.remove(&row.id)?))).collect()
    }

    /// Opens the list that a device's row calls for. Returns whether the tag is another device's.
    fn follow_tag(&mut self, tag: Option<&str>) -> bool {
        let suffix = |tag: &str| tag.rsplit_once('/').map(|(suffix, _)| suffix[1..].to_owned());
        let change = self.tag.as_deref().zip(tag).filter(|(old, new)| old != new);
        let (is_retagged, is_elsewhere) =
            (change.is_some(), change.is_some_and(|(a, b)| suffix(a) != suffix(b)));
        if self.list.is_none() || self.has_new_platform || is_elsewhere {
            let platform = self.open_list();
            // With `--prop`, the tag is all that tells of the platform.
            if let Some(suffix) = tag
                .and_then(suffix)
                .filter(|own| platform.answers.len() < 2 && *own != platform.suffix())
            {
                platform.answers.insert(CL_PLATFORM_ICD_SUFFIX_KHR.id, Ok(Value::Text(suffix)));
            }
        }
        self.tag = tag.map(String::from).or(self.tag.take());
        is_retagged
    }

    /// In the text, a sentence, a quoted line or a name in the NULL platform's section can look like
    /// a device with only one row. Those are dropped where other devices or a count show it.
    pub fn finish(mut self, is_text: bool) -> anyhow::Result<Vec<Platform>> {
        // A title that nothing follows is no further platform.
        if self.has_new_platform && self.platforms.len() > 1 {
            self.open_list();
        }
        let mut names = BTreeSet::new();
        for (platform, Platform { online, omitted, .. }) in self.platforms.iter_mut().enumerate() {
            let Ok(devices) = online else {
                *omitted = Some(0);
                continue;
            };
            let is_doubtful =
                |index| omitted.is_some() || self.doubtful.contains(&(platform, index));
            if is_text && omitted.is_none_or(|stated| devices.len() > stated) {
                let has_full = devices.iter().any(|device| device.len() > 1);
                for (index, device) in mem::take(devices).into_iter().enumerate() {
                    let is_lone = device.len() < 2 && is_doubtful(index);
                    let name =
                        Subject::new(&Answers::new()).with_device(&device).name(CL_DEVICE_NAME);
                    let is_repeat = !name.is_empty() && !names.insert(name);
                    ensure!(has_full || !is_lone || !is_repeat || omitted.is_some(), AMBIGUOUS);
                    devices.extend((!has_full || !is_lone).then_some(device));
                }
            }
            *omitted = omitted.map(|stated| stated.saturating_sub(devices.len()));
        }
        Ok(self.platforms)
    }
}
