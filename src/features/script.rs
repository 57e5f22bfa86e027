//! Reading the files in `cases/`. docs/contributing/adding-a-feature.md describes their format.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::case::{Accuracy, Case, Dialect, RESULT, VARIABLES, Variable, has_word};
use super::number::{Number, Type};
use crate::catalog::by_symbol;
use crate::catalog::images::{self, ImageFormat};
use crate::protocol::feature::{Image, Launch, Object, Storage};

/// What ends a case, and starts its formula.
const MARKS: [(&str, Accuracy); 3] =
    [("//= ", Accuracy::Exact), ("//~ ", Accuracy::Near), ("//~~ ", Accuracy::Rough)];

/// Files that are read one after another, and the names that they start out with.
#[derive(Clone, Copy)]
pub struct Script {
    pub files: &'static [&'static str],
    pub names: &'static [(&'static str, &'static str)],
}

impl Script {
    /// The files are ours, and a test reads them all, so a slip in one is a panic.
    pub fn cases(self) -> Vec<Case> {
        let mut reader = Reader::default();
        for &(name, text) in self.names {
            reader.names.insert(name.into(), text.into());
        }
        for file in self.files {
            reader.settings.clear();
            reader.loops.clear();
            for line in file.lines() {
                if let Err(why) = reader.read(line) {
                    panic!("{why}, in the line: {line}");
                }
            }
        }
        assert!(reader.code.is_empty(), "no formula follows {:?}", reader.code);
        reader.cases
    }
}

/// By name, the text that `$NAME` stands for.
type Names = BTreeMap<String, String>;

#[derive(Default)]
struct Reader {
    names: Names,
    /// For each `for`, the names of each of its rounds.
    loops: Vec<Vec<Names>>,
    /// By keyword, the text of the other directives. Each holds until it is given again.
    settings: BTreeMap<String, String>,
    observed: Vec<(String, String)>,
    preamble: Vec<String>,
    /// The lines since the last case.
    code: Vec<String>,
    cases: Vec<Case>,
}

impl Reader {
    fn read(&mut self, line: &str) -> Result<(), String> {
        let line = substitute(line, &self.names);
        if let Some(directive) = line.strip_prefix("//@ ") {
            let (keyword, text) = directive.split_once(' ').unwrap_or((directive, ""));
            return self.obey(keyword.trim_end_matches(':'), text.trim());
        }
        for (mark, accuracy) in MARKS {
            if let Some((code, formula)) = line.split_once(mark) {
                self.add_code(code);
                return self.end_case(formula, accuracy);
            }
        }
        self.add_code(&line);
        Ok(())
    }

    fn add_code(&mut self, line: &str) {
        if !line.trim().is_empty() && !line.trim_start().starts_with("//") {
            self.code.push(line.trim_end().into());
        }
    }

    fn obey(&mut self, keyword: &str, text: &str) -> Result<(), String> {
        // Code that a directive follows belongs to no case.
        if !self.code.is_empty() {
            self.preamble.push(self.code.drain(..).join("\n"));
        }
        match keyword {
            "let" => self.names.extend([definition(text)?]),
            "observe" => self.observed.push(definition(text)?),
            "for" => self.add_loop(text)?,
            "a" | "b" | "c" | "r" | "case" | "needs" | "dialect" | "with" => {
                self.settings.insert(keyword.into(), text.into());
            }
            _ => return Err(format!("unknown directive '{keyword}'")),
        }
        Ok(())
    }

    fn add_loop(&mut self, text: &str) -> Result<(), String> {
        let (names, rounds) = text.split_once(" in ").ok_or("expected NAME in VALUE...")?;
        let names: Vec<&str> = names.split(':').collect();
        self.loops.retain(|old| !names.iter().any(|name| old[0].contains_key(*name)));
        let mut all = Vec::new();
        for round in rounds.split_whitespace() {
            if round.split(':').count() != names.len() {
                return Err(format!("'{round}' does not have a value for each name"));
            }
            let pairs = names.iter().zip(round.split(':'));
            all.push(pairs.map(|(&name, value)| (name.into(), value.into())).collect());
        }
        self.loops.push(all);
        Ok(())
    }

    /// Adds the case once for each round of the loops whose names it uses.
    fn end_case(&mut self, formula: &str, accuracy: Accuracy) -> Result<(), String> {
        let text = format!("{} {formula}", self.code.join(" "));
        let mut settings = self.settings.clone();
        settings.retain(|keyword, _| is_relevant(keyword, &text));
        let text = format!("{text} {}", settings.values().join(" "));

        let is_used = |rounds: &&Vec<Names>| substitute(&text, &rounds[0]) != text;
        for rounds in self.loops.iter().filter(is_used).multi_cartesian_product() {
            let names: Names = rounds.into_iter().flat_map(Names::clone).collect();
            let mut case = Case {
                code: self.code.iter().map(|line| substitute(line, &names)).collect(),
                formula: substitute(formula, &names),
                accuracy,
                observed: self.observed.clone(),
                preamble: self.preamble.clone(),
                ..Case::default()
            };
            case.observed.retain(|(name, _)| has_word(&case.formula, name));
            for (keyword, text) in &settings {
                set(&mut case, keyword, &substitute(text, &names))?;
            }
            complete(&mut case)?;
            self.cases.push(case);
        }
        self.code.clear();
        self.settings.remove("case");
        Ok(())
    }
}

fn definition(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME = TEXT")?;
    Ok((name.trim().into(), value.trim().into()))
}

/// An operand counts only for the cases that use it.
fn is_relevant(keyword: &str, text: &str) -> bool {
    let is_operand = VARIABLES[..RESULT].contains(&keyword);
    !is_operand || ["", "s", "4"].iter().any(|end| has_word(text, &format!("{keyword}{end}")))
}

/// Replaces each `$NAME` that is among the names. A name is all the capitals that follow the `$`.
fn substitute(text: &str, names: &Names) -> String {
    let mut pieces = text.split('$');
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let end = piece.find(|c: char| !c.is_ascii_uppercase()).unwrap_or(piece.len());
        match names.get(&piece[..end]) {
            Some(value) => result.extend([value, &piece[end..]]),
            None => result.extend(["$", piece]),
        }
    }
    result
}

fn set(case: &mut Case, keyword: &str, text: &str) -> Result<(), String> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let unknown = || format!("cannot read '{keyword} {text}'");
    match keyword {
        "case" => case.name = text.into(),
        "needs" => case.needs.extend(words.iter().map(|&word| word.into())),
        "dialect" if text == "newest" => case.dialect = Dialect::Newest,
        "dialect" => case.dialect = Dialect::Version(text.into()),
        "with" => (case.launch, case.object) = setup(&words).ok_or_else(unknown)?,
        _ => {
            let place = VARIABLES.iter().position(|name| *name == keyword).ok_or_else(unknown)?;
            let variable = variable(&words).ok_or_else(unknown)?;
            case.needs.extend(variable.of.needs.map(String::from));
            case.variables[place] = Some(variable);
        }
    }
    Ok(())
}

fn variable(words: &[&str]) -> Option<Variable> {
    let of = Type::named(words.first()?)?;
    let range = match words[1..] {
        // Some value that no result is likely to be, since `r` seldom has a range.
        [] if of.is_float() => (Number::Real(-999.0), Number::Real(-888.0)),
        [] => (of.lowest(), of.highest()),
        [range] => {
            let (low, high) = range.split_once("..")?;
            (Number::parse(low)?, Number::parse(high)?)
        }
        _ => return None,
    };
    Some(Variable { of, range })
}

fn setup(words: &[&str]) -> Option<(Launch, Option<Object>)> {
    let (list, format, storage) = match *words {
        ["two", "launches"] => return Some((Launch::Twice, None)),
        ["pipes"] => return Some((Launch::Twice, Some(Object::Pipes))),
        ["uneven", "groups"] => return Some((Launch::UnevenGroups, None)),
        ["device", "queue"] => return Some((Launch::WithDeviceQueue, None)),
        ["image", list, format] => (list, format, Storage::Own),
        ["image", list, format, "in", "a", "buffer"] => (list, format, Storage::Buffer),
        ["image", list, format, "in", "a", "mipmap"] => (list, format, Storage::Mipmap),
        _ => return None,
    };
    let list = by_symbol(&format!("IMAGE_FORMATS_{list}"))?.id;
    let format = ImageFormat::parse(format)?;
    let (order, data_type) = (format.order, format.data_type);
    let image = Image { list, order, data_type, storage, pixel_bytes: 0, start: 0 };
    Some((Launch::Once, Some(Object::Image(image))))
}

/// Works out what follows from the settings.
fn complete(case: &mut Case) -> Result<(), String> {
    let result = case.variables[RESULT].ok_or("the type of r is not set")?;
    let first = case.variables[0].unwrap_or(result).of;
    if let Some(Object::Image(image)) = &mut case.object {
        let is_read_only = images::arguments(image.list).1 == images::READ_ONLY;
        let channel = if is_read_only { first } else { result.of };
        image.pixel_bytes = images::channels(image.order) * channel.bytes();
    }
    if case.name.is_empty() {
        case.name = first_call(&case.code).ok_or("the case needs a name")?.into();
    }
    if !case.name.contains('(') {
        case.name += &format!("({})", first.name);
    }
    Ok(())
}

fn first_call(code: &[String]) -> Option<&str> {
    for line in code {
        for (bracket, _) in line.match_indices('(') {
            let mut words =
                line[..bracket].rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_');
            // A keyword has a space before its bracket.
            if let Some(name) = words.next().filter(|name| !name.is_empty()) {
                return Some(name);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_case_is_repeated_for_the_loops_that_it_uses() {
        const FILE: &str = "\
// A comment.
int twice(int x) { return 2 * x; }
//@ for T in $TYPES
//@ for F:G in abs:abs clz:clz
//@ for U in char short
//@ a: $T -9..9
//@ b: $U
//@ r: $T
r = $F(a);  //= $G(a)
//@ case doubling
int x = a;
r = twice(x);
//~ 2 * a
";
        let cases = Script { files: &[FILE], names: &[("TYPES", "int long")] }.cases();
        let names = cases.iter().map(|case| &case.name).join(" ");
        assert_eq!(names, "abs(int) clz(int) abs(long) clz(long) doubling(int) doubling(long)");
        assert_eq!(cases[3].formula, "clz(a)");
        assert_eq!(cases[3].needs, ["__opencl_c_int64"; 2]);
        assert_eq!(cases[4].code, ["int x = a;", "r = twice(x);"]);
        assert_eq!(cases[4].preamble, ["int twice(int x) { return 2 * x; }"]);
        assert_eq!(cases[4].accuracy, Accuracy::Near);
    }
}
