//! `clinfo generate`.

use std::io::Write;

use anyhow::{bail, ensure};
use clap::{Args, Command, ValueEnum};
use clap_complete::Shell;

use super::console::Console;
use super::devices::{self, Choice};
use super::schema::{self, Printer};
use super::status::Status;
use super::{completions, man};
use crate::devices::Columns;
use crate::text::write_json;

const EXAMPLES: &str = "\
Examples:
  clinfo generate man | man -l -
  source <(clinfo generate bash)
  clinfo generate schema check
  clinfo generate schema devices name,memory

Exit status: 0 done, 2 trouble.";

#[derive(Args)]
#[command(after_long_help = EXAMPLES)]
pub struct Flags {
    /// The man page, a shell's completions, or a JSON Schema
    what: Kind,

    /// For a schema, the command whose JSON it describes
    #[arg(required_if_eq("what", "schema"))]
    command: Option<Printer>,

    /// For that of devices, the fields that it is to require
    #[arg(value_name = "FIELD", value_delimiter = ',', value_parser = devices::parse_choice)]
    keys: Vec<Choice>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Man,
    Bash,
    Zsh,
    Fish,
    Powershell,
    Schema,
}

impl Flags {
    pub fn run(&self, program: Command, console: &mut Console) -> anyhow::Result<Status> {
        ensure!(
            self.keys.is_empty() || self.command == Some(Printer::Devices),
            "only the schema of devices takes fields"
        );
        let mut text = Vec::new();
        match (self.what, self.command) {
            (Kind::Schema, Some(printer)) => {
                write_json(&mut text, &schema::of(printer, &self.columns()))?;
            }
            (Kind::Man, None) => man::write(&mut text, program)?,
            (Kind::Bash, None) => text = completions::script(Shell::Bash, program).into(),
            (Kind::Zsh, None) => text = completions::script(Shell::Zsh, program).into(),
            (Kind::Fish, None) => text = completions::script(Shell::Fish, program).into(),
            (Kind::Powershell, None) => {
                text = completions::script(Shell::PowerShell, program).into();
            }
            _ => bail!("only a schema is for one command"),
        }
        console.print(|out| out.write_all(&text))?;
        Ok(Status::Done)
    }

    fn columns(&self) -> Columns {
        if self.keys.is_empty() { Columns::All } else { devices::columns(&self.keys) }
    }
}
