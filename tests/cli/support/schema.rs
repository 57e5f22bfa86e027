//! Holding JSON to the schemas that the program itself prints.

use std::collections::BTreeMap;
use std::process::Command;
use std::sync::LazyLock;

use jsonschema::Validator;
use serde_json::{Deserializer, Value};

use super::Run;

pub const COMMANDS: [&str; 7] =
    ["devices", "check", "diff", "doctor", "peak", "snapshot", "fields"];

/// `arguments` follow `generate schema`.
pub fn generated(arguments: &str) -> Value {
    let mut command = Command::new(env!("CARGO_BIN_EXE_clinfo"));
    Run::of(command.args(["generate", "schema"]).args(arguments.split(' '))).expect(0).json()
}

/// `None` if the command has no schema.
pub fn validator(command: &str) -> Option<&'static Validator> {
    static VALIDATORS: LazyLock<BTreeMap<&str, Validator>> = LazyLock::new(|| {
        COMMANDS.map(|name| (name, jsonschema::validator_for(&generated(name)).unwrap())).into()
    });
    VALIDATORS.get(command)
}

/// Checks what a run with these arguments has printed, if that is JSON of our own.
#[track_caller]
pub fn validate(arguments: &str, stdout: &str) {
    let command = arguments.split_whitespace().next().unwrap_or_default();
    let is_json = ["{\n", "[\n", "[]\n"].iter().any(|start| stdout.starts_with(start));
    let Some(validator) = validator(command).filter(|_| is_json) else { return };
    for json in Deserializer::from_str(stdout).into_iter::<Value>() {
        if let Err(error) = validator.validate(&json.unwrap()) {
            panic!("{arguments}: at {}: {error}", error.instance_path());
        }
    }
}
