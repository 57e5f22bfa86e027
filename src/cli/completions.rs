//! Completions for shells: those of clap_complete, and what it leaves out for each shell.

use clap::builder::PossibleValuesParser;
use clap::{Arg, Command};
use clap_complete::Shell;
use itertools::Itertools;

use crate::catalog::{self, Object};
use crate::features::claims;
use crate::fields::Field;

/// Completes what follows the last comma of a word.
const BASH_LISTS: &str = r#"
_clinfo() {
    local item=${2##*,}
    _clinfo_word "$1" "$item" "$3"
    COMPREPLY=("${COMPREPLY[@]/#/"${2%"$item"}"}")
}
"#;

/// What a word has up to its last comma.
const FISH_EARLIER_ITEMS: &str = r#"(string match -r ".*," -- (commandline -ct); or echo)"#;

const POWERSHELL_VALUES: &str = r#"
    $before = $commandElements.Where{ $_.Extent.EndOffset -lt $cursorPosition }[-1]
    $values = switch ("$before") {
CASES
    }
    if ($values -and $wordToComplete -notlike '-*') {
        $completions = $values.ForEach{ [CompletionResult]::new($_) }
    }
"#;

pub fn script(shell: Shell, program: Command) -> String {
    let mut program = program
        .mut_args(with_suggestions)
        .mut_subcommands(|command| command.mut_args(with_suggestions));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "clinfo", &mut script);
    let script = String::from_utf8_lossy(&script);
    match shell {
        Shell::Bash => script.replacen("_clinfo() {", "_clinfo_word() {", 1) + BASH_LISTS,
        Shell::Zsh => script
            .replacen("_clinfo() {\n", "_clinfo() {\n    compset -P '*,'\n", 1)
            // C clinfo's flags take their value as a word, and not after `=`.
            .replace("--device=[", "--device[")
            .replace("--prop=[", "--prop["),
        Shell::Fish => script.into_owned() + &fish_values(&program),
        _ => {
            let end = "    $completions.Where{";
            script.replacen(end, &(powershell_values(&program) + end), 1)
        }
    }
}

/// These values are open-ended, so the parser does not know them.
fn with_suggestions(arg: Arg) -> Arg {
    let fields = Field::all().map(|field| field.name);
    let words: Vec<&str> = match arg.get_id().as_str() {
        "fields" => fields.chain(["all"]).collect(),
        "words" | "require" | "ignore" => fields.collect(),
        "extension" => fields.filter(|name| claims::is_extension(name)).collect(),
        "type" => vec!["gpu", "cpu", "accelerator", "custom"],
        "prop" => {
            let printed = catalog::all().filter(|param| param.object != Object::Context);
            printed.map(|param| param.symbol).collect()
        }
        _ => return arg,
    };
    arg.value_parser(PossibleValuesParser::new(words))
}

fn values(arg: &Arg) -> Vec<String> {
    arg.get_possible_values().iter().map(|value| value.get_name().into()).collect()
}

/// clap_complete gives fish the values of flags, but no arguments and no lists.
fn fish_values(program: &Command) -> String {
    let mut lines = String::new();
    for command in program.get_subcommands() {
        for arg in command.get_arguments().filter(|arg| !values(arg).is_empty()) {
            let flag = match arg.get_long() {
                None => String::new(),
                Some(long) if arg.get_value_delimiter().is_some() => format!(" -r -l {long}"),
                Some(_) => continue,
            };
            let mut condition = format!("__fish_clinfo_using_subcommand {}", command.get_name());
            if let Some(index @ 2..) = arg.get_index() {
                condition += &format!("; and __fish_is_nth_token {}", index + 1);
            }
            let words = values(arg).join(",");
            lines += &format!(
                "complete -c clinfo -n '{condition}'{flag} -f -a '{FISH_EARLIER_ITEMS}{{{words}}}'\n"
            );
        }
    }
    lines
}

/// clap_complete gives PowerShell no values at all. These go by the word before the cursor.
fn powershell_values(program: &Command) -> String {
    let mut cases = Vec::new();
    for command in [program].into_iter().chain(program.get_subcommands()) {
        for arg in command.get_arguments().filter(|arg| !values(arg).is_empty()) {
            let before = match (arg.get_long(), arg.get_index()) {
                (Some(long), _) => format!("--{long}"),
                (_, Some(1)) => command.get_name().into(),
                _ if arg.get_id() == "command" => "schema".into(),
                _ => continue,
            };
            cases.push(format!("        '{before}' {{ -split '{}' }}", values(arg).join(" ")));
        }
    }
    POWERSHELL_VALUES.replace("CASES", &cases.iter().unique().join("\n"))
}
