//! Which platform or device each of a report's answers belongs to.

use std::mem;

use crate::catalog::*;
use crate::snapshot::{Answer, Answers, Devices, Platform, Value};

/// Rows near a device's start, so that a second one means another device.
const OPENING_ROWS: [&Param; 4] =
    [CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DEVICE_TYPE, CL_DEVICE_BOARD_NAME_AMD];
/// How many platforms may be passed over in search of the one that a title names.
const SEARCH: usize = 64;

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
    /// What it has been given since the last gap in the report.
    since_gap: Option<Vec<u32>>,
    /// Whether the rows have turned out to be those of a device whose start is lost.
    is_orphaned: bool,
}

impl PlatformList {
    pub fn first(&self) -> Option<&Platform> {
        self.platforms.first()
    }

    pub fn has_list(&self) -> bool {
        self.list.is_some()
    }

    pub fn note_gap(&mut self) {
        self.since_gap = Some(Vec::new());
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
                let is_named = |&index: &usize| name(&earlier[index]) == name(title);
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
        &mut self.platforms[index]
    }

    /// The platform whose devices follow, and which list of them.
    pub fn choose_list(&mut self, offline: bool) -> &mut Platform {
        let index = match self.list {
            Some((index, _)) if !self.has_new_platform => index,
            _ => self.open_list().number as usize,
        };
        self.list = Some((index, offline));
        &mut self.platforms[index]
    }

    fn devices(&mut self) -> Option<&mut Vec<Answers>> {
        let (index, offline) = self.list?;
        let Platform { online, offline: others, .. } = &mut self.platforms[index];
        let list: &mut Devices =
            if offline { others.get_or_insert(Ok(Vec::new())) } else { online };
        list.as_mut().ok()
    }

    /// `first` is the row that a device starts with. `None` if the answer is no known device's.
    pub fn add_to_device(
        &mut self,
        param: &Param,
        answer: Answer,
        first: &Param,
        tag: Option<&str>,
    ) -> Option<()> {
        let is_retagged = self.follow_tag(tag);
        let (index, offline) = self.list?;
        let is_counted = self.platforms[index].omitted.is_some() && !offline;
        let devices = self.devices()?;
        let has = |param: &Param| devices.last().is_some_and(|last| last.contains_key(&param.id));
        // With `-a`, the text has two rows for the queue.
        let is_repeated = has(param) && param != CL_DEVICE_QUEUE_PROPERTIES;
        let is_opening = is_repeated
            && OPENING_ROWS.contains(&param)
            && (first == CL_DEVICE_NAME || !has(first));
        if param == first
            || is_retagged
            || is_opening
            || (devices.is_empty() && (first == CL_DEVICE_NAME || !is_counted))
        {
            devices.push(Answers::new());
            (self.since_gap, self.is_orphaned) = (None, false);
        } else if is_repeated {
            let (orphans, device) = (self.since_gap.take(), self.devices()?.last_mut()?);
            orphans.iter().flatten().for_each(|id| _ = device.remove(id));
            self.is_orphaned = true;
        }
        (!self.is_orphaned).then_some(())?;
        self.devices()?.last_mut()?.entry(param.id).or_insert(answer);
        self.since_gap.iter_mut().for_each(|ids| ids.push(param.id));
        Some(())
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

    /// `drops_lone_rows` drops surplus devices that have only one row. In the text, a sentence or a
    /// quoted line can look like one.
    pub fn finish(mut self, drops_lone_rows: bool) -> Vec<Platform> {
        // A title that nothing follows is no further platform.
        if self.has_new_platform && self.platforms.len() > 1 {
            self.open_list();
        }
        for Platform { online, omitted, .. } in &mut self.platforms {
            let Ok(devices) = online else {
                *omitted = Some(0);
                continue;
            };
            let has_full = devices.iter().any(|device| device.len() > 1);
            if drops_lone_rows && has_full && omitted.is_none_or(|stated| devices.len() > stated) {
                devices.retain(|device| device.len() > 1);
            }
            *omitted = omitted.map(|stated| stated.saturating_sub(devices.len()));
        }
        self.platforms
    }
}
