//! `clinfo generate`.

use std::io::{self, Write};

use clap::{Args, Command, ValueEnum};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::{Console, Status};

const EXAMPLES: &str = "\
Examples:
  clinfo generate man | man -l -
  source <(clinfo generate bash)

Exit status: 0 done, 2 trouble.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Flags {
    /// The man page, or the shell to complete for
    what: Kind,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Man,
    Bash,
    Zsh,
    Fish,
    Powershell,
}

impl Flags {
    pub fn run(&self, mut command: Command, console: &mut Console) -> anyhow::Result<Status> {
        let shell = match self.what {
            Kind::Man => None,
            Kind::Bash => Some(Shell::Bash),
            Kind::Zsh => Some(Shell::Zsh),
            Kind::Fish => Some(Shell::Fish),
            Kind::Powershell => Some(Shell::PowerShell),
        };
        // Through memory, because the crate panics on a closed pipe.
        let mut text = Vec::new();
        match shell {
            Some(shell) => clap_complete::generate(shell, &mut command, "clinfo", &mut text),
            None => man_page(&mut text, command)?,
        }
        if shell == Some(Shell::Zsh) {
            // It would complete them with `=`, and C clinfo's flags take their value as a word.
            let script = String::from_utf8(text)?;
            text = script.replace("--device=[", "--device[").replace("--prop=[", "--prop[").into();
        }
        console.print(|out| out.write_all(&text))?;
        Ok(Status::Done)
    }
}

/// One page for all the commands, where the crate would make one for each.
fn man_page(out: &mut impl Write, command: Command) -> io::Result<()> {
    let root = Man::new(command.clone()).source(concat!("clinfo ", env!("CARGO_PKG_VERSION")));
    let root = root.title("CLINFO");
    root.render_title(out)?;
    root.render_name_section(out)?;
    let commands = || std::iter::once(&command).chain(command.get_subcommands());
    let mut synopsis = Roff::new();
    synopsis.control("SH", ["SYNOPSIS"]).control("nf", []).text([roman("clinfo [OPTIONS]")]);
    for subcommand in command.get_subcommands() {
        let usage = subcommand.clone().render_usage().to_string();
        synopsis.text([roman(usage.replacen("Usage:", "clinfo", 1))]);
    }
    out.write_all(synopsis.control("fi", []).to_roff().as_bytes())?;

    for (index, command) in commands().enumerate() {
        let name = command.get_name().to_uppercase();
        let title = if index == 0 { "OPTIONS".into() } else { format!("CLINFO {name}") };
        let about = command.get_about().map(|about| roman(format!("{about}.")));
        let mut heading = Roff::new();
        heading.control("SH", [&*title]).text(about.as_slice());
        let mut options = Vec::new();
        Man::new(command.clone().disable_help_flag(true)).render_options_section(&mut options)?;
        let options = String::from_utf8_lossy(&options);
        let options = options.split_once(".SH OPTIONS\n").map_or("", |(_, list)| list);
        write!(out, "{}{options}{}", heading.to_roff(), examples(command))?;
    }
    Ok(())
}

/// Indented lines stay as they are, and the rest flows.
fn examples(command: &Command) -> String {
    let text = command.get_after_long_help().or(command.get_after_help()).map(ToString::to_string);
    let mut roff = Roff::new();
    for paragraph in text.unwrap_or_default().split("\n\n") {
        let mode = if paragraph.contains("\n  ") { "nf" } else { "fi" };
        roff.control("PP", []).control(mode, []).text([roman(paragraph)]).control("fi", []);
    }
    roff.to_roff()
}
