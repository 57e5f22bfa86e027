//! A user's `.cl` or `.spv` file, ready to be built.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::protocol::feature::Code;
use crate::streams::input;
use crate::text::printable;

const SPIRV_HEADER_BYTES: usize = 20;

pub struct UserFile {
    pub name: String,
    pub code: Code,
    pub options: String,
    /// The files beside it that it includes.
    pub headers: Vec<PathBuf>,
}

impl UserFile {
    pub fn read(path: &Path, options: &str) -> anyhow::Result<UserFile> {
        UserFile::try_read(path, options)
            .with_context(|| format!("cannot read {}", input::shown(path)))
    }

    fn try_read(path: &Path, options: &str) -> anyhow::Result<UserFile> {
        let (name, bytes) = (input::shown(path), input::read_bytes(path)?);
        ensure!(!bytes.trim_ascii().is_empty(), "it is empty");
        let magic = spirv::MAGIC_NUMBER;
        if bytes.starts_with(&magic.to_le_bytes()) || bytes.starts_with(&magic.to_be_bytes()) {
            let is_whole = bytes.len() > SPIRV_HEADER_BYTES && bytes.len().is_multiple_of(4);
            ensure!(is_whole, "it is SPIR-V that has been cut short");
            return Ok(UserFile {
                name,
                code: Code::Spirv(bytes),
                options: options.into(),
                headers: Vec::new(),
            });
        }
        let is_spv = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("spv"));
        ensure!(!is_spv, "it is not a binary SPIR-V module");
        ensure!(!bytes.contains(&0), "it is neither text nor SPIR-V");

        let file = std::path::absolute(path)?;
        let folder = file.parent().unwrap_or(&file);
        let text = String::from_utf8_lossy(&bytes);
        let headers =
            text.lines().filter_map(quoted_header).map(|header| folder.join(header)).collect();
        let source = locate(&text, &name, folder);
        let mut options = options.to_owned();
        // Drivers split their options at spaces, and do not agree on quotes.
        if let Some(folder) = folder.to_str().filter(|text| !text.contains([' ', '\t', '"', '\'']))
        {
            options = format!("-I {folder} {options}").trim_end().into();
        }
        Ok(UserFile { name, code: Code::Source(source), options, headers })
    }
}

/// A compiler gets only text. This tells it the file's name for its log, and gives the whole path of
/// each header that is beside the file. From there the compiler finds a header's own neighbours.
fn locate(source: &str, name: &str, folder: &Path) -> String {
    let mut located =
        format!("#line 1 \"{}\"\n", printable(name).replace('\\', "\\\\").replace('"', "\\\""));
    for line in source.split_inclusive('\n') {
        match quoted_header(line).and_then(|header| Some((header, whole_path(folder, header)?))) {
            Some((header, path)) => {
                located += &line.replacen(&format!("\"{header}\""), &format!("\"{path}\""), 1)
            }
            None => located += line,
        }
    }
    located + "\n"
}

fn quoted_header(line: &str) -> Option<&str> {
    let directive = line.trim_start().strip_prefix('#')?.trim_start();
    let rest = directive.strip_prefix("include")?.trim_start().strip_prefix('"')?;
    Some(rest.split_once('"')?.0)
}

/// `None` if there is no such file, or its path cannot stand between quotes.
fn whole_path(folder: &Path, header: &str) -> Option<String> {
    let path = folder.join(header);
    let text = path.to_str().filter(|text| !text.contains(['"', '\n', '\r']))?;
    path.is_file().then(|| text.into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_header_beside_the_file_gets_its_path() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR"));
        let source =
            " # include \"LICENSE\" // \"LICENSE\"\r\n#include \"absent.h\"\n#include <LICENSE>";
        let whole = format!("\"{}\" //", folder.join("LICENSE").display());
        let expected = format!("#line 1 \"a.cl\"\n{}\n", source.replace("\"LICENSE\" //", &whole));
        assert_eq!(locate(source, "a.cl", folder), expected);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_name_takes_one_line_and_the_source_follows(name in "(?s).{0,20}", source in "[a-z#\" \n]{0,40}") {
            let located = locate(&source, &name, Path::new("/absent"));
            prop_assert_eq!(located.split_once('\n').unwrap().1, source + "\n");
        }
    }
}
