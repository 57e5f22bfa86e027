//! `clinfo generate`.

use std::io::Write;

use clap::{Args, Command, ValueEnum};
use clap_complete::Shell;

use super::console::Console;
use super::man;
use super::status::Status;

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
            None => man::write(&mut text, command)?,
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
