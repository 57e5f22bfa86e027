//! The command without a name: C clinfo's report.

use std::path::Path;

use clap::Args;

use super::console::Console;
use super::source::Source;
use super::status::Status;
use super::{classic, props};
use crate::report::{self, Format, Scope, View};
use crate::snapshot::{DeviceId, Selection};

#[derive(Args)]
pub struct Flags {
    /// List only the names of platforms and devices
    #[arg(short, long)]
    list: bool,

    /// Show only device D of platform P (repeatable)
    #[arg(short, long, value_name = "P:D", value_parser = classic::parse_device)]
    device: Vec<DeviceId>,

    /// Show only properties whose name has NAME (repeatable)
    #[arg(long, value_name = "NAME", value_parser = classic::parse_prop)]
    prop: Vec<String>,

    /// Try every property, and show those that answer
    #[arg(short, long, overrides_with = "always_all_props")]
    all_props: bool,

    /// Try every property, and show failures too
    #[arg(short = 'A', long, overrides_with = "all_props", hide_short_help = true)]
    always_all_props: bool,

    /// Print indented text (the default)
    #[arg(long, overrides_with = "raw", hide_short_help = true)]
    human: bool,

    /// Print the API's own names and values
    #[arg(long, overrides_with = "human")]
    raw: bool,

    /// Print the raw properties as JSON
    #[arg(long)]
    json: bool,

    /// Also show AMD's offline devices
    #[arg(long, hide_short_help = true, help_heading = "More to show")]
    offline: bool,

    /// Also show the platform that NULL stands for
    #[arg(long, hide_short_help = true, help_heading = "More to show")]
    null_platform: bool,

    /// Also show each device's image formats
    #[arg(long, hide_short_help = true, help_heading = "More to show")]
    image_formats: bool,

    #[command(flatten)]
    source: Source,
}

impl Flags {
    pub fn run(&self, program: &Path, console: &mut Console) -> anyhow::Result<Status> {
        let view = self.view(program);
        let snapshot = self.source.gather_one(&view.plan(), console)?;
        let status = console
            .conclude(&snapshot, &view.selection, |out| report::write(out, &view, &snapshot))?;
        props::explain(&view, &snapshot);
        let has_failed = snapshot.real_platforms().any(|platform| platform.online.is_err());
        let has_device = snapshot.platforms.iter().any(|platform| platform.online_count() > 0);
        Ok(status.with_verdict(has_device || !has_failed))
    }

    fn view(&self, program: &Path) -> View {
        // Windows often starts a program by its full path, with the user's name in it.
        let name = if cfg!(windows) {
            program.file_name().unwrap_or_default()
        } else {
            program.as_os_str()
        };
        let is_named_raw = name.to_string_lossy().contains("raw");
        let raw = self.raw || !self.prop.is_empty() || (is_named_raw && !self.human);
        let format = if self.json {
            Format::Json
        } else if raw {
            Format::Raw
        } else {
            Format::Text
        };
        let scope = if self.always_all_props {
            Scope::Everything
        } else if self.all_props {
            Scope::Answered
        } else {
            Scope::Applicable
        };
        View {
            format,
            scope,
            list: self.list,
            props: self.prop.clone(),
            selection: Selection(self.device.clone()),
            offline: self.offline,
            null_platform: self.null_platform,
            image_formats: self.image_formats,
        }
    }
}
