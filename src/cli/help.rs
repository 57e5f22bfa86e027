//! The command line as it is parsed and shown: `-h` fits a screen, and `--help` has everything.

use clap::{Arg, Command, CommandFactory};

use super::arguments::Cli;
use crate::text::columns::labelled;

const WIDTH: usize = 80;
const MORE: &str = "More:";
/// More names than this would be a wall of text.
const MOST_NAMED: usize = 12;
const TEMPLATE: &str = "{about}\n{usage-heading} {usage}\n\n{all-args}{after-help}";

/// The flags that every command accepts, but that these have no use for.
const UNUSED: [(&str, &[&str]); 3] = [
    ("doctor", &["no_isolate"]),
    ("fields", &["timeout", "deadline", "no_isolate"]),
    ("generate", &["timeout", "deadline", "no_isolate"]),
];

pub fn program() -> Command {
    let program = Cli::command().term_width(WIDTH);
    let shared: Vec<Arg> = program.get_arguments().filter(|a| a.is_global_set()).cloned().collect();
    let program = program.mut_subcommands(|mut command| {
        for arg in &shared {
            let is_unused = UNUSED.iter().any(|(name, ids)| {
                *name == command.get_name() && ids.contains(&arg.get_id().as_str())
            });
            command = command.arg(arg.clone().hide(is_unused));
        }
        let name = command.get_name().to_owned();
        let command = command.mut_args(|arg| with_schema(arg, &name));
        with_more(command).help_template(TEMPLATE).disable_help_flag(true)
    });
    with_more(program)
}

/// Adds to the help of `--json` where its keys are described.
fn with_schema(arg: Arg, command: &str) -> Arg {
    let Some(help) = arg.get_help().filter(|_| arg.get_id() == "json") else { return arg };
    let long_help = format!("{help}\n\n'clinfo generate schema {command}' describes every key.");
    arg.long_help(long_help)
}

/// Ends `-h` with the names of the flags that it leaves out.
fn with_more(command: Command) -> Command {
    let mut words = Vec::new();
    for arg in command.get_arguments() {
        if arg.is_hide_short_help_set() && !arg.is_hide_set() && arg.get_id() != "help" {
            let short = arg.get_short().map(|short| format!("-{short}/")).unwrap_or_default();
            words.push(format!("{short}--{}", arg.get_long().unwrap_or_default()));
        }
    }
    let text = match words.len() {
        0 => "--help has examples.".into(),
        1..=MOST_NAMED => format!("{}. See --help.", words.join(" ")),
        count => format!("--help has {count} further flags, and examples."),
    };
    command.after_help(labelled(MORE, &text, MORE.len() + 2, WIDTH).join("\n"))
}
