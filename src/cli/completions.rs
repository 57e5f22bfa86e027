//! Completions for shells: those of clap_complete, and what it leaves out for each shell.

use clap::builder::PossibleValuesParser;
use clap::{Arg, Command};
use clap_complete::Shell;
use itertools::Itertools;

use super::diff;
use crate::catalog::{self, Object};
use crate::features::claims;
use crate::fields::Field;

/// If a word has no completion as a whole, completes what follows its last comma.
const BASH_LISTS: &str = r#"
_clinfo() {
    _clinfo_word "$@"
    [[ ${#COMPREPLY[@]} == 0 && $2 == *,* ]] || return 0
    _clinfo_word "$1" "${2##*,}" "$3"
    COMPREPLY=($(compgen -W "${COMPREPLY[*]}" -X '-*' -P "${2%,*},"))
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
    let mut program = as_offered(&program).subcommands(program.get_subcommands().map(as_offered));
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "clinfo", &mut script);
    let script = String::from_utf8_lossy(&script);
    match shell {
        Shell::Bash => script.replacen("_clinfo() {", "_clinfo_word() {", 1) + BASH_LISTS,
        Shell::Zsh => zsh_with_lists(&script, &program),
        Shell::Fish => script.into_owned() + &fish_values(&program),
        _ => {
            let end = "    $completions.Where{";
            script.replacen(end, &(powershell_values(&program) + end), 1)
        }
    }
}

/// Without the flags that its help hides, which clap_complete would offer.
fn as_offered(command: &Command) -> Command {
    let shown = command.get_arguments().filter(|arg| !arg.is_hide_set());
    Command::new(command.get_name().to_owned())
        .about(command.get_about().cloned().unwrap_or_default())
        .version(env!("CARGO_PKG_VERSION"))
        .disable_help_flag(true)
        .disable_help_subcommand(true)
        .disable_version_flag(true)
        .groups(command.get_groups().cloned())
        .args(shown.map(|arg| with_suggestions(arg.clone().global(false))))
}

/// These values are open-ended, so the parser does not know them.
fn with_suggestions(arg: Arg) -> Arg {
    let fields = Field::all().map(|field| field.name);
    let names: Vec<&str> = match arg.get_id().as_str() {
        "fields" => fields.chain(["all"]).collect(),
        "words" | "require" => fields.collect(),
        "ignore" => fields.filter(|name| diff::parse_ignored(name).is_ok()).collect(),
        "extension" => fields.filter(|name| claims::is_extension(name)).collect(),
        "type" => vec!["gpu", "cpu", "accelerator", "custom"],
        "prop" => {
            let printed = catalog::all().filter(|param| param.object != Object::Context);
            printed.map(|param| param.symbol).collect()
        }
        _ => return arg,
    };
    let spellings = names.into_iter().flat_map(|name| [name.to_owned(), name.replace('-', "_")]);
    arg.value_parser(PossibleValuesParser::new(spellings.unique()))
}

fn values(arg: &Arg) -> Vec<String> {
    arg.get_possible_values().iter().map(|value| value.get_name().into()).collect()
}

fn zsh_with_lists(script: &str, program: &Command) -> String {
    // C clinfo's flags take their value as a word, and not after `=`.
    let mut script = script.replace("--device=[", "--device[").replace("--prop=[", "--prop[");
    for arg in program.get_subcommands().flat_map(Command::get_arguments) {
        let words = values(arg).join(" ");
        if arg.get_value_delimiter().is_some() && !words.is_empty() {
            script =
                script.replace(&format!(":({words})"), &format!(":_sequence compadd - {words}"));
        }
    }
    script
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
                // The only second argument.
                _ => "schema".into(),
            };
            cases.push(format!("        '{before}' {{ -split '{}' }}", values(arg).join(" ")));
        }
    }
    POWERSHELL_VALUES.replace("CASES", &cases.iter().unique().join("\n"))
}
