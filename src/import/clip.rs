//! Noticing that lines were clipped at one column, as `cut` and some terminals do.

use std::sync::LazyLock;

use super::labels;
use crate::catalog::{self, Gate, Kind};

/// Equal devices have equally long lists. Beyond this width, that is the likelier cause.
const WIDEST: usize = 256;
const USUAL_WIDTHS: [usize; 6] = [80, 100, 120, 132, 160, 200];

/// Common extensions that no parameter depends on.
const OTHER_EXTENSIONS: &str = "cl_khr_3d_image_writes cl_khr_byte_addressable_store \
    cl_khr_depth_images cl_khr_gl_event cl_khr_gl_sharing cl_khr_global_int32_base_atomics \
    cl_khr_global_int32_extended_atomics cl_khr_icd cl_khr_int64_base_atomics \
    cl_khr_int64_extended_atomics cl_khr_local_int32_base_atomics \
    cl_khr_local_int32_extended_atomics cl_khr_spir cl_khr_subgroups";

static EXTENSIONS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    fn named(gate: &Gate) -> Vec<&'static str> {
        match *gate {
            Gate::Lists(_, name) => vec![name],
            Gate::Not(gate) => named(gate),
            Gate::All(gates) | Gate::Any(gates) => gates.iter().flat_map(named).collect(),
            _ => Vec::new(),
        }
    }
    catalog::all().flat_map(|param| named(&param.gate)).chain(OTHER_EXTENSIONS.split(' ')).collect()
});

/// The column at which an extension list ends, if no row goes past it and that is no accident.
pub fn width(text: &str) -> Option<usize> {
    let row =
        |line| labels::row(line).and_then(|(l, rest)| Some((l.meaning.param()?, rest.trim())));
    let is_list = |line| row(line).is_some_and(|(param, _)| param.lists_extensions());
    let followers = text.lines().skip(1).chain([""]);
    let lists =
        text.lines().zip(followers).filter(|(line, _)| line.contains("cl_") && is_list(line));
    let (longest, next) = lists.max_by_key(|(line, _)| line.len())?;
    let width = longest.len();

    let mut values = Vec::new();
    for line in text.lines().filter(|line| line.len() >= width) {
        match row(line) {
            Some(_) if line.len() > width => return None,
            Some((param, value)) if matches!(param.kind, Kind::Text) => values.push(value),
            _ => {}
        }
    }
    let last = longest.split_whitespace().next_back()?;
    let is_known = EXTENSIONS.contains(&last);
    let is_half = |name: &&str| name.strip_prefix(last).is_some_and(|rest| !rest.starts_with('_'));
    let is_clipped = (!is_known && EXTENSIONS.iter().any(is_half))
        || values.windows(2).any(|two| two[0] != two[1])
        || (values.len() > 1 && width <= WIDEST && (!is_known || USUAL_WIDTHS.contains(&width)));
    let is_wrapped = next.trim_start().starts_with("cl_");
    (is_clipped && !is_wrapped).then_some(width)
}
