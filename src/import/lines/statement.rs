//! A label, and all the text that belongs to it.

use super::line::{self, Line};
use super::meaning::{Label, Meaning};
use super::{labels, matrix};
use crate::catalog::*;
use crate::import::outcome::Skipped;
use crate::import::words;

/// Strings that are lists of words, and so may go on in the next line.
const WORD_LISTS: [&Param; 4] =
    [CL_PLATFORM_EXTENSIONS, CL_DEVICE_EXTENSIONS, CL_DEVICE_IL_VERSION, CL_DEVICE_SPIR_VERSIONS];

pub fn is_word_list(param: &Param) -> bool {
    WORD_LISTS.contains(&param)
}

pub struct Statement<'a> {
    pub label: Label,
    /// The text from its label on, for messages.
    pub source: &'a str,
    /// The `[SUFFIX/n]` before it.
    pub tag: Option<&'a str>,
    /// The value, and the further lines of a list.
    pub cell: String,
    /// The lines nested under it, as label and value.
    pub details: Vec<(&'a str, &'a str)>,
    /// What was passed over since the previous statement began.
    pub skipped: Skipped,
    /// Whether one of those lines runs clinfo.
    pub follows_command: bool,
    /// All the text after its last line.
    pub after: &'a str,
    pub ending: Ending,
    /// Whether each of its lines is exactly as clinfo prints a driver's string.
    pub is_intact: bool,
    /// Whether the end of its line is lost.
    pub is_clipped: bool,
    /// Whether its label still has its padding. Prose has none.
    pub is_padded: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Followed,
    /// No statement follows directly, so further lines of its value may be lost.
    Loose,
    /// The report ends in the middle of its line.
    MidLine,
}

impl<'a> Statement<'a> {
    pub fn new(line: &Line<'a>, after: &'a str) -> Statement<'a> {
        Statement {
            label: line.label,
            source: line.source,
            tag: line.tag,
            cell: line.value.into(),
            details: Vec::new(),
            skipped: Skipped::default(),
            follows_command: false,
            after,
            ending: Ending::Followed,
            is_intact: line.is_intact,
            is_clipped: false,
            is_padded: labels::is_padded(line.rest),
        }
    }

    /// Whether it has the run of tabs that AMD's clinfo pads with.
    pub fn has_amd_tabs(&self) -> bool {
        self.source.contains(":\t\t")
    }

    /// Whether its label is one word, such as `Name:`.
    pub fn has_short_amd_label(&self) -> bool {
        self.source.split_once(':').is_some_and(|(label, _)| !label.contains(' '))
    }

    pub fn param(&self) -> Option<&'static Param> {
        self.label.meaning.param()
    }

    /// Whether the line stands where clinfo prints the next item of this list, whatever it says.
    pub fn has_next_item(&self, line: &str) -> bool {
        let is_list =
            |param: &Param| matches!(param.kind, Kind::NameVersions | Kind::QueueFamilies);
        self.is_intact && self.param().is_some_and(is_list) && line::is_in_value_column(line)
    }

    /// Whether a line without a label of its own reads like more of this value.
    pub fn continues_with(&self, line: &str) -> bool {
        let Some(param) = self.param() else { return false };
        let mut words = line.split([' ', '\t', '\\']).filter(|word| !word.is_empty());
        if param.lists_extensions() {
            return words.all(|word| word.starts_with("cl") && word.contains('_') && is_name(word));
        }
        if is_word_list(param) {
            return words.all(ends_with_version);
        }
        if param == CL_DEVICE_BUILT_IN_KERNELS {
            return is_name(line) && line.contains(['_', ';']);
        }
        if param.object == Object::Context {
            return matrix::has_line(line)
                || words.any(|w| images::ImageFormat::parse(w).is_some());
        }
        match param.kind {
            Kind::NameVersions => {
                line.contains("0x")
                    || self.cell.starts_with(line)
                    || line.ends_with(".0)")
                    || (is_name(line) && line.contains('_'))
            }
            Kind::QueueFamilies => line.ends_with(')') || line.starts_with("Capabilities"),
            Kind::BitsList(_) => words::value(param.kind, line).is_some(),
            _ => false,
        }
    }

    /// What a labelled line is called if it is nested under this one, whatever it means elsewhere.
    pub fn detail_name(&self, label: Label) -> Option<&'static str> {
        let is_context = ["Success (", "CL_SUCCESS ("].iter().any(|s| self.cell.starts_with(s));
        match (self.label.meaning, label.meaning) {
            (_, Meaning::Detail(name)) if self.label.dialect == label.dialect => Some(name),
            (Meaning::NullCall(_), nested) if is_context && nested.is_name() => {
                Some(nested.param()?.symbol)
            }
            _ => None,
        }
    }

    /// A queue family has a line with the label of one of the device's own rows.
    pub fn has_family_row(&self, label: Label) -> bool {
        self.param() == Some(CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL)
            && matches!(label.meaning, Meaning::Row(row) if row.label == "Queue properties")
    }
}

fn is_name(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric() || "_.;".contains(c))
}

/// Such as `SPIR-V_1.2` or `1.2`.
fn ends_with_version(word: &str) -> bool {
    let version = word.rsplit('_').next().unwrap_or(word);
    version
        .split_once('.')
        .is_some_and(|(a, b)| a.parse::<u32>().is_ok() && b.parse::<u32>().is_ok())
}
