//! The command line: words come in, a command runs, and an exit status goes out.
//!
//! Start with `run.rs`. It has `classic.rs` read the words as C clinfo would, parses them by
//! `arguments.rs`, and calls one command. Each command has a file with its flags, named after it, and
//! `report.rs` is the command without a name. They print through `console.rs`. `help.rs`, `man.rs`,
//! `completions.rs` and `schema.rs` describe the program to people, shells and scripts.

mod arguments;
mod check;
mod classic;
mod completions;
mod console;
mod devices;
mod diff;
mod doctor;
mod fields;
mod filter;
mod generate;
mod help;
mod hints;
mod man;
mod peak;
mod props;
mod report;
mod run;
mod schema;
mod snapshot;
mod source;
mod status;
mod values;

pub use run::run;
pub use status::Status;
