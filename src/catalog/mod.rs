//! What can be asked of a platform or a device: ids, symbols, types, units, gates and meanings.
//!
//! This is data, and calls no driver. Start with `param.rs`, which says what is known of a parameter.
//! `platform.rs`, `core.rs`, `khr.rs`, `vendor.rs`, `kernel.rs`, `loader.rs` and `images.rs` have a row
//! for each, and `names.rs` has the names of their bits and values. The functions here find a row.

/// Declares one constant for each `SYMBOL = id, kind, gate[, unit];` row, and `ALL`, the list.
/// The doc comment above a row is its description.
macro_rules! params {
    ($object:ident: $(
        #[doc = $description:literal]
        $symbol:ident = $id:literal, $kind:expr, $gate:expr $(, $unit:ident)?;
    )*) => {
        $(
            #[allow(non_upper_case_globals, reason = "the registry has a few lower-case letters")]
            pub const $symbol: &Param = &Param {
                id: $id,
                symbol: stringify!($symbol),
                object: Object::$object,
                kind: $kind,
                unit: [$(Unit::$unit,)? Unit::None][0],
                gate: $gate,
                description: $description.trim_ascii(),
            };
        )*
        pub(super) const ALL: &[&Param] = &[$($symbol),*];
    };
}

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

mod aliases;
mod attributes;
pub mod codes;
mod core;
mod gate;
pub mod images;
mod kernel;
mod khr;
mod loader;
pub mod names;
mod param;
mod platform;
mod vendor;

pub use self::core::*;
pub use kernel::*;
pub use khr::*;
pub use loader::*;
pub use param::*;
pub use platform::*;
pub use vendor::*;

pub fn all() -> impl Iterator<Item = &'static Param> {
    let families = [platform::ALL, core::ALL, khr::ALL, vendor::ALL, kernel::ALL, loader::ALL];
    families.into_iter().chain([images::LISTS]).flatten().copied()
}

pub fn by_id(id: u32) -> Option<&'static Param> {
    static INDEX: LazyLock<BTreeMap<u32, &Param>> =
        LazyLock::new(|| all().map(|p| (p.id, p)).collect());
    INDEX.get(&id).copied()
}

/// Aliases count.
pub fn by_symbol(symbol: &str) -> Option<&'static Param> {
    static INDEX: LazyLock<HashMap<&str, &Param>> = LazyLock::new(|| symbols().collect());
    INDEX.get(symbol).copied()
}

/// Each parameter's own symbol, then the aliases.
pub fn symbols() -> impl Iterator<Item = (&'static str, &'static Param)> {
    all().map(|param| (param.symbol, param)).chain(aliases::ALIASES.iter().copied())
}

/// For a `_WITH_VERSION` list, the one that has the same names without their versions.
pub fn unversioned(param: &Param) -> Option<&'static Param> {
    by_symbol(param.symbol.strip_suffix("_WITH_VERSION")?)
}

/// Whether a word could be an extension's name.
pub fn is_extension_name(word: &str) -> bool {
    word.contains('_') && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
