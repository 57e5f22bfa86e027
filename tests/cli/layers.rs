//! Which files of `src/` may import which.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

use crate::support::in_project;

/// A module's path from the crate's root, such as `["probe", "pool"]`.
type Module = Vec<String>;
type Graph = BTreeMap<Module, BTreeSet<Module>>;

/// The code of each module below this folder, without its comments and tests.
fn read_modules(folder: &Path, parent: &Module, modules: &mut BTreeMap<Module, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let module = match name {
            "main" | "tests" => continue,
            "mod" => parent.clone(),
            _ => [parent.clone(), vec![name.into()]].concat(),
        };
        if path.is_dir() {
            read_modules(&path, &module, modules);
        } else if path.extension().unwrap() == "rs" {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            let code = lines.filter(|line| !line.trim_start().starts_with("//"));
            modules.insert(module, code.collect::<Vec<_>>().join(" "));
        }
    }
}

/// For each module, those that it names in a `use` or in any other path. A name that a `mod.rs`
/// only passes on counts as that file's.
fn imports(modules: &BTreeMap<Module, String>) -> Graph {
    let path = Regex::new(r"\b((?:\w+::)+)(?:\{([^;]*)\};|(\w+|\*))").unwrap();
    let mut graph = Graph::new();
    for (module, code) in modules {
        let used = graph.entry(module.clone()).or_default();
        for found in path.captures_iter(code) {
            for end in found.get(2).or(found.get(3)).unwrap().as_str().split(',') {
                let path = format!("{}{}", &found[1], end.trim());
                used.extend(resolve(&path, module, modules));
            }
        }
        used.remove(module);
        used.remove(&Module::new());
    }
    graph
}

/// The module that a path leads into. One that starts with no module stays in `from`.
fn resolve(path: &str, from: &Module, modules: &BTreeMap<Module, String>) -> Option<Module> {
    // A list may end with a comma.
    if path.ends_with("::") {
        return None;
    }
    let mut module = from.clone();
    for segment in path.split("::") {
        match segment {
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            "self" => {}
            name => {
                let child = [module.clone(), vec![name.into()]].concat();
                if !modules.contains_key(&child) {
                    break;
                }
                module = child;
            }
        }
    }
    Some(module)
}

/// The modules that lead back to themselves.
fn in_circles(graph: &Graph) -> Vec<String> {
    let mut found = Vec::new();
    for start in graph.keys() {
        let mut reached = BTreeSet::new();
        let mut next: Vec<&Module> = graph[start].iter().collect();
        while let Some(module) = next.pop() {
            if reached.insert(module) {
                next.extend(&graph[module]);
            }
        }
        if reached.contains(start) {
            found.push(start.join("::"));
        }
    }
    found
}

fn project_imports() -> Graph {
    let mut modules = BTreeMap::new();
    read_modules(&in_project("src"), &Module::new(), &mut modules);
    imports(&modules)
}

#[test]
fn a_folder_uses_only_those_below_it_in_the_architecture_table() {
    let page = fs::read_to_string(in_project("docs/contributing/architecture.md")).unwrap();
    let table = page.split("\n\n").find(|block| block.starts_with("| Module")).unwrap();
    let order: Vec<&str> = table.lines().filter_map(|row| row.split('`').nth(1)).collect();
    let rank =
        |module: &Module| order.iter().position(|name| *name == module[0]).expect(&module[0]);
    for (module, used) in project_imports() {
        for other in used {
            assert!(rank(&other) >= rank(&module), "{module:?} uses {other:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let graph = project_imports();
    let module = |path: &str| -> Module { path.split("::").map(String::from).collect() };
    assert!(graph[&module("probe::pool")].contains(&module("probe::supervisor")));
    assert_eq!(in_circles(&graph), [""; 0]);
}

#[test]
fn a_circle_is_seen_however_it_is_spelled() {
    let circles = |first: &str, second: &str, folder: &str| {
        let module = |names: &[&str]| -> Module { names.iter().map(|&name| name.into()).collect() };
        let modules = [
            (module(&["f"]), folder.into()),
            (module(&["f", "a"]), first.into()),
            (module(&["f", "b"]), second.into()),
        ];
        in_circles(&imports(&modules.into()))
    };
    assert_eq!(circles("use super::b::B;", "use std::a;", "pub use a::A;"), [""; 0]);
    assert_eq!(circles("use super::b::B;", "use super::{a, c};", ""), ["f::a", "f::b"]);
    assert_eq!(circles("use super::b::*;", "crate::f::a::run()", ""), ["f::a", "f::b"]);
    assert_eq!(circles("use super::Own;", "", "a::run()"), ["f", "f::a"]);
}
