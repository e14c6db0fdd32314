//! The crate's imports run one way: between its folders in the order of `lib.rs`, and between its files without a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Such as `["routing", "search", "plan"]`.
type Module = Vec<String>;

/// The code of every file, without comments.
fn read_modules(folder: &Path, parent: &Module, modules: &mut BTreeMap<Module, String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let module = if matches!(name, "mod" | "lib") {
            parent.clone()
        } else {
            [parent, &[name.to_owned()][..]].concat()
        };
        if path.is_dir() {
            read_modules(&path, &module, modules);
        } else {
            let text = std::fs::read_to_string(path).unwrap();
            modules.insert(
                module,
                text.lines().map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n"),
            );
        }
    }
}

/// The files that a file declares, or names by a path from `crate` or `super`.
fn imports(module: &Module, modules: &BTreeMap<Module, String>) -> BTreeSet<Module> {
    let is_in_path = |c: char| c.is_alphanumeric() || matches!(c, '_' | ':');
    let (code, mut found) = (&modules[module], BTreeSet::new());
    for (start, _) in code.match_indices("crate::").chain(code.match_indices("super::")) {
        let (before, rest) = code.split_at(start);
        if before.ends_with("pub(in ") || before.ends_with("::") {
            continue;
        }
        let (path, after) = rest.split_at(rest.find(|c| !is_in_path(c)).unwrap());
        let list = after.strip_prefix('{').map_or("", |list| list.split('}').next().unwrap());
        for last in list.split(',').map(str::trim).filter(|name| list.is_empty() || !name.is_empty()) {
            let mut target = module.clone();
            for word in path.split("::").chain([last]).filter(|word| !word.is_empty()) {
                match word {
                    "crate" => target.clear(),
                    "super" => drop(target.pop()),
                    word => target.push(word.to_owned()),
                }
            }
            while !modules.contains_key(&target) {
                target.pop();
            }
            found.insert(target);
        }
    }
    found.extend(
        modules
            .keys()
            .filter(|child| child.split_last().is_some_and(|(_, parent)| parent == module))
            .cloned(),
    );
    found.remove(module);
    found
}

fn graph() -> (Vec<String>, BTreeMap<Module, BTreeSet<Module>>) {
    let mut modules = BTreeMap::new();
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Vec::new(), &mut modules);
    let folders =
        modules[&Vec::new()].lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
    (
        folders.map(str::to_owned).collect(),
        modules.keys().map(|module| (module.clone(), imports(module, &modules))).collect(),
    )
}

#[test]
fn a_folder_imports_only_from_those_before_it() {
    let (folders, graph) = graph();
    let place = |module: &Module| {
        module.first().map_or(folders.len(), |name| folders.iter().position(|folder| folder == name).unwrap())
    };
    for (module, imports) in &graph {
        for import in imports {
            assert!(place(import) <= place(module), "{module:?} imports {import:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let (_, mut graph) = graph();
    assert!(graph.values().map(BTreeSet::len).sum::<usize>() > graph.len() * 2, "the imports were not found");
    while let Some(leaf) = graph.iter().find(|(_, imports)| imports.is_empty()).map(|(leaf, _)| leaf.clone())
    {
        graph.remove(&leaf);
        graph.values_mut().for_each(|imports| _ = imports.remove(&leaf));
    }
    assert!(graph.is_empty(), "these are in a circle, or import one: {graph:#?}");
}
