//! One kernel that runs many cases, each on its own part of a buffer.
//!
//! They simply follow one another. A branch around each would allow a launch for each, but compilers
//! for CPUs miscompile barriers in such branches, and that would be blamed on the wrong feature.

use itertools::Itertools;

use super::case::{Case, RESULT, VARIABLES};
use super::layout::{Layout, Place};
use crate::catalog::images::*;
use crate::protocol::feature::*;

/// The names that any case may use.
const HELPERS: [(&str, &str); 3] = [
    ("lid", "int lid = get_local_id(0);"),
    ("group", "int group = get_group_id(0);"),
    ("size", "int size = get_local_size(0);"),
];

pub struct Program {
    pub source: String,
    /// The kernel's further arguments.
    pub objects: Vec<Object>,
}

impl Program {
    /// The cases must have one kind of launch.
    pub fn of(cases: &[&Case]) -> Program {
        let mut parameters = vec!["global uint *memory".to_owned()];
        if cases[0].launch == Launch::Twice {
            parameters.push("uint launch".into());
        }
        let (mut objects, mut body) = (Vec::new(), opening(cases));
        for (case, place) in cases.iter().zip(Layout::of(cases).places) {
            // Each case has objects of its own, so their names get a number.
            let number = if cases.len() == 1 { String::new() } else { objects.len().to_string() };
            let own = case.object.map(object_parameters).unwrap_or_default();
            let mut lines = block(case, place);
            for (of, name) in own {
                parameters.push(format!("{of} {name}{number}"));
                if !number.is_empty() {
                    lines.insert(0, format!("#define {name} {name}{number}"));
                    lines.push(format!("#undef {name}"));
                }
            }
            objects.extend(case.object.map(|object| placed(object, place)));
            body.push("{".into());
            body.extend(lines.iter().map(|line| format!("    {line}")));
            body.push("}".into());
            if case.uses("ls") && cases.len() > 1 {
                body.push("barrier(CLK_LOCAL_MEM_FENCE);".into());
            }
        }
        let mut lines = preamble(cases);
        lines.push(format!("kernel void {CASES_KERNEL}({}) {{", parameters.join(", ")));
        lines.extend(body.iter().map(|line| format!("    {line}")));
        Program { source: lines.join("\n") + "\n}\n", objects }
    }
}

fn preamble(cases: &[&Case]) -> Vec<String> {
    let mut lines = Vec::new();
    for extension in ["cl_khr_fp16", "cl_khr_fp64"] {
        if cases.iter().any(|case| case.needs.iter().any(|need| need == extension)) {
            lines.push(format!("#pragma OPENCL EXTENSION {extension} : enable"));
        }
    }
    lines.extend(cases.iter().flat_map(|case| &case.preamble).unique().cloned());
    lines
}

/// The kernel's first lines.
fn opening(cases: &[&Case]) -> Vec<String> {
    let is_used = |word| cases.iter().any(|case| case.uses(word));
    let mut lines = Vec::new();
    for of in cases.iter().filter(|case| case.uses("ls")).map(|case| case.result().of.name).unique()
    {
        lines.push(format!("local {of} local_{of}[{MAX_GROUP}];"));
    }
    lines.push("int i = get_global_id(0);".into());
    for (_, line) in HELPERS.into_iter().filter(|(name, _)| is_used(name)) {
        lines.push(line.into());
    }
    lines.push("memory[i] = i;".into());
    lines
}

/// The type and name of each.
fn object_parameters(object: Object) -> Vec<(String, &'static str)> {
    let Object::Image(image) = object else {
        return vec![("write_only pipe uint".into(), "out"), ("read_only pipe uint".into(), "in")];
    };
    let (image_type, flags) = arguments(image.list);
    let access = match flags {
        READ_ONLY => "read_only",
        WRITE_ONLY => "write_only",
        _ => "read_write",
    };
    let shape = match image_type {
        IMAGE_1D => "1d",
        IMAGE_1D_ARRAY => "1d_array",
        IMAGE_1D_BUFFER => "1d_buffer",
        IMAGE_2D_ARRAY => "2d_array",
        IMAGE_3D => "3d",
        _ => "2d",
    };
    let depth = if order_name(image.order) == "DEPTH" { "_depth" } else { "" };
    let mut parameters = vec![(format!("{access} image{shape}{depth}_t"), "image")];
    if image.storage == Storage::Mipmap {
        parameters.push(("sampler_t".into(), "sampler"));
    }
    parameters
}

/// An image that is only read has the operands `a` as its pixels. Any other has the results.
fn placed(object: Object, place: Place) -> Object {
    let Object::Image(image) = object else { return object };
    let variable = if arguments(image.list).1 == READ_ONLY { 0 } else { RESULT };
    Object::Image(Image { start: place.variables[variable], ..image })
}

/// The case's code, between the lines that load its operands and store its results.
fn block(case: &Case, place: Place) -> Vec<String> {
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for (index, name) in VARIABLES.into_iter().enumerate() {
        let Some(variable) = case.variables[index] else { continue };
        let (of, start) = (variable.of.name, place.variables[index]);
        let [array, vector] = [format!("{name}s"), format!("{name}4")];
        if case.uses(name) || case.uses(&array) || case.uses(&vector) {
            before.push(format!("global {of} *{array} = (global {of} *)(memory + {start});"));
        }
        let forms = [
            (name, of.to_owned(), format!("{array}[i]")),
            (&vector, format!("{of}4"), format!("((global {of}4 *){array})[i]")),
        ];
        for (name, of, element) in forms.into_iter().filter(|(name, ..)| case.uses(name)) {
            before.push(format!("{of} {name} = {element};"));
            if index == RESULT {
                after.push(format!("{element} = {name};"));
            }
        }
    }
    if case.uses("ls") {
        let of = case.result().of.name;
        before.push(format!("local {of} *ls = local_{of};"));
    }
    for (row, (_, code)) in case.observed.iter().enumerate() {
        before.push(format!("memory[{} + i] = {code};", place.observed + row * ITEMS));
    }
    [before, case.code.clone(), after].concat()
}
