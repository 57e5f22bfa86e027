//! Pure functions from text to text, for every module that prints.
//!
//! What drivers and files say may hold anything, so it passes through `escape.rs` on its way to a
//! terminal or into JSON, and through `shell.rs` on its way into a command. `words.rs` has the small
//! phrases of messages, `hosts.rs` folds lists of hosts, and `columns.rs` fits text to a width.

pub mod columns;
mod escape;
mod hosts;
mod shell;
mod words;

pub use escape::{as_pasted, decode_utf8, is_unsafe, printable, write_json};
pub use hosts::{host_list, hosts_in, is_host_name};
pub use shell::quoted;
pub use words::{binary_size, counted, excerpt, four_digits, nearest, titled, with_unit};
