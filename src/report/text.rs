//! The order of sections, counts and blank lines, for the text, raw output and the list.

use std::io::{self, Write};

use super::layout::{LOADER, Row};
use super::notation::{self, Notation, line, padded};
use super::view::{Format, View};
use super::{closing, human};
use crate::catalog::{CL_DEVICE_NAME, CL_PLATFORM_NAME, Kind};
use crate::snapshot::{Answer, DeviceId, DeviceList, Platform, Snapshot, Subject};

pub fn write(out: &mut impl Write, view: &View, snapshot: &Snapshot) -> io::Result<()> {
    let longest_suffix = snapshot.platforms.iter().map(|platform| platform.suffix().len()).max();
    let most_devices = snapshot.platforms.iter().map(Platform::online_count).max();
    let tag_width =
        format!("[/{}]  ", most_devices.unwrap_or(0)).len() + longest_suffix.unwrap_or(0);
    Printer { out, view, raw: view.format == Format::Raw, tag_width }.report(snapshot)
}

fn raw_cell(kind: Kind, answer: &Answer) -> String {
    answer.as_ref().map_or_else(ToString::to_string, |v| notation::value(kind, v, Notation::Raw))
}

struct Printer<'a, W> {
    out: &'a mut W,
    view: &'a View,
    raw: bool,
    /// The width of the `[SUFFIX/n]` column.
    tag_width: usize,
}

impl<W: Write> Printer<'_, W> {
    fn report(&mut self, snapshot: &Snapshot) -> io::Result<()> {
        let view = self.view;
        self.count("", "Number of platforms", "#PLATFORMS", &snapshot.platform_count.to_string())?;
        for platform in &snapshot.platforms {
            self.rows("", view.platform_rows(), platform.subject())?;
            self.gap()?;
        }
        for platform in &snapshot.platforms {
            self.platform_title(platform)?;
            // C clinfo puts a blank line after all but the last device, but takes the count from
            // the platform with twice the number. Where that has none, every device gets one.
            let twin = snapshot.platform(platform.number * 2).map_or(0, Platform::online_count);
            let gaps = twin.wrapping_sub(1);
            self.devices(platform, DeviceList::Online, gaps)?;
            if platform.offline.is_some() {
                self.gap()?;
                self.devices(platform, DeviceList::Offline, gaps)?;
            }
            self.gap()?;
        }
        if !snapshot.null_behavior.is_empty() {
            closing::null_behavior(self.out, &snapshot.null_behavior)?;
        }

        let Some(loader) = &snapshot.loader else { return Ok(()) };
        if !self.raw && !loader.answers.is_empty() {
            writeln!(self.out, "\nICD loader properties")?;
        }
        let tag = if self.raw { "[OCLICD/*] " } else { "" };
        self.rows(tag, LOADER.iter(), Subject::new(&loader.answers))?;
        if self.raw { Ok(()) } else { closing::version_notes(self.out, loader, snapshot) }
    }

    fn platform_title(&mut self, platform: &Platform) -> io::Result<()> {
        if !self.view.props.is_empty() {
            return Ok(());
        }
        let name = platform.subject().name(CL_PLATFORM_NAME);
        if self.view.list {
            let prefix = if self.raw { "" } else { "Platform #" };
            writeln!(self.out, "{prefix}{}: {name}", platform.number)?;
        } else if platform.subject().answer(CL_PLATFORM_NAME).is_some() {
            let label = if self.raw { CL_PLATFORM_NAME.symbol } else { "Platform Name" };
            writeln!(self.out, "{}{}", self.tag(platform, "*"), line(label, &name))?;
        }
        Ok(())
    }

    /// The first `gaps` devices are followed by a blank line.
    fn devices(&mut self, platform: &Platform, list: DeviceList, gaps: usize) -> io::Result<()> {
        let view = self.view;
        let offline = list == DeviceList::Offline;
        let count = match platform.devices(list) {
            Some(Ok(devices)) if offline => devices.len().to_string(),
            Some(Ok(devices)) => {
                devices.len().saturating_add(platform.omitted.unwrap_or(0)).to_string()
            }
            Some(Err(failure)) => failure.to_string(),
            None => return Ok(()),
        };
        if offline {
            // C clinfo leaves the last online device's tag on this line.
            let last = platform.online_count().checked_sub(1);
            let tag = self.tag(platform, &last.map_or("*".into(), |last| last.to_string()));
            self.count(&tag, "Number of offine devices (AMD)", "#OFFDEVICES", &count)?;
        } else {
            self.count(&self.tag(platform, "*"), "Number of devices", "#DEVICES", &count)?;
        }

        for (id, device) in view.devices(platform, list) {
            if view.list {
                self.list_line(platform, id, device)?;
                continue;
            }
            let index = if offline { -i64::from(id.index) } else { id.index.into() };
            self.rows(&self.tag(platform, &index.to_string()), view.device_rows(list), device)?;
            if (id.index as usize) < gaps {
                self.gap()?;
            }
        }
        Ok(())
    }

    fn list_line(&mut self, platform: &Platform, id: DeviceId, device: Subject) -> io::Result<()> {
        let view = self.view;
        if self.raw {
            if view.matches(CL_DEVICE_NAME.symbol) {
                let dot = if id.is_offline() { '*' } else { '.' };
                writeln!(
                    self.out,
                    "{}{dot}{}: {}",
                    id.platform,
                    id.index,
                    device.name(CL_DEVICE_NAME)
                )?;
            }
            return Ok(());
        }
        let last_list = platform.offline.as_ref().unwrap_or(&platform.online);
        let ends_tree = id.is_offline() == platform.offline.is_some()
            && last_list.as_ref().is_ok_and(|devices| id.index as usize + 1 == devices.len());
        let branch = if ends_tree { '`' } else { '+' };
        let kind = if id.is_offline() { "Offline " } else { "" };
        let name = view.device_rows(id.list).find_map(|row| human::cell(view, row, device));
        writeln!(self.out, " {branch}-- {kind}Device #{}: {}", id.index, name.unwrap_or_default())
    }

    fn rows(
        &mut self,
        tag: &str,
        rows: impl Iterator<Item = &'static Row>,
        subject: Subject,
    ) -> io::Result<()> {
        if self.raw {
            for (entry, answer) in self.view.cells(rows, subject) {
                writeln!(
                    self.out,
                    "{tag}{}",
                    line(entry.key, &raw_cell(entry.param.kind, answer))
                )?;
            }
        } else {
            for row in rows {
                if let Some(cell) = human::cell(self.view, row, subject) {
                    writeln!(self.out, "{}", line(row.label, &cell))?;
                }
            }
        }
        Ok(())
    }

    fn tag(&self, platform: &Platform, index: &str) -> String {
        if !self.raw {
            return String::new();
        }
        padded(&format!("[{}/{index}]", platform.suffix()), self.tag_width)
    }

    fn count(&mut self, tag: &str, label: &str, raw_label: &str, count: &str) -> io::Result<()> {
        let label = if self.raw { raw_label } else { label };
        if self.view.is_whole() { writeln!(self.out, "{tag}{label:<48}  {count}") } else { Ok(()) }
    }

    fn gap(&mut self) -> io::Result<()> {
        if self.view.is_whole() { writeln!(self.out) } else { Ok(()) }
    }
}
