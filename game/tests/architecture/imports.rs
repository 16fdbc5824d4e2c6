//! The import rules inside each crate, which cargo cannot enforce.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use walkdir::WalkDir;

/// The names of the modules from a crate's root down to a module or item.
type ModulePath = Vec<String>;

/// Each module of a crate that has a file, with the paths in that crate that the file mentions.
fn read_imports(source_directory: &str) -> BTreeMap<ModulePath, Vec<ModulePath>> {
    let modules = read_paths(source_directory);
    let is_module = |path: &ModulePath| modules.keys().any(|it| it.first() == path.first());
    // `crate::Name` stands for the item that the crate's root re-exports under that name.
    let follow_reexport = |path: ModulePath| {
        let mut reexports = modules[&Vec::new()].iter().filter(|it| it.len() > 1 && is_module(it));
        if is_module(&path) {
            Some(path)
        } else {
            reexports.find(|it| it.last() == path.first()).cloned()
        }
    };
    let resolve_all = |(module, paths): (&ModulePath, &Vec<ModulePath>)| {
        let resolved = paths.iter().filter_map(|path| resolve(module, path.clone()));
        (module.clone(), resolved.filter_map(follow_reexport).collect())
    };
    modules.iter().map(resolve_all).collect()
}

/// Each module of a crate that has a file, with every path in the file, as written.
fn read_paths(source_directory: &str) -> BTreeMap<ModulePath, Vec<ModulePath>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(source_directory);
    let mut imports = BTreeMap::new();
    for entry in WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if entry.path().extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        let relative = entry.path().strip_prefix(&root).unwrap().with_extension("");
        let mut module: ModulePath =
            relative.iter().map(|name| name.to_str().unwrap().into()).collect();
        module.pop_if(|name| ["mod", "lib", "main"].contains(&name.as_str()));
        let tokens = fs::read_to_string(entry.path()).unwrap().parse().unwrap();
        imports.insert(module, collect_paths(tokens, &[]));
    }
    assert!(!imports.is_empty(), "{source_directory} has no Rust files");
    imports
}

/// Every `a::b::c` in `tokens`, macro bodies included, with `use` groups expanded after `prefix`.
fn collect_paths(tokens: TokenStream, prefix: &[String]) -> Vec<ModulePath> {
    let (mut paths, mut path, mut colon_count) = (Vec::new(), prefix.to_vec(), 0);
    for token in tokens {
        match token {
            TokenTree::Punct(punct) if punct.as_char() == ':' => colon_count += 1,
            token => {
                let is_continued = std::mem::take(&mut colon_count) == 2;
                if !is_continued {
                    paths.push(std::mem::replace(&mut path, prefix.to_vec()));
                }
                match token {
                    TokenTree::Ident(name) => path.push(name.to_string()),
                    TokenTree::Group(group) => {
                        let is_use_group = is_continued && group.delimiter() == Delimiter::Brace;
                        let prefix = if is_use_group { &path[..] } else { &[] };
                        paths.extend(collect_paths(group.stream(), prefix));
                    }
                    _ => {}
                }
            }
        }
    }
    paths.push(path);
    paths
}

/// The absolute form of a `path` in `module` that starts with `crate` or `super`.
fn resolve(module: &[String], path: ModulePath) -> Option<ModulePath> {
    let level_count = path.iter().take_while(|name| *name == "super").count();
    match path.first()?.as_str() {
        _ if path.len() == 1 => None,
        "crate" => Some(path[1..].to_vec()),
        "super" => {
            Some([&module[..module.len().checked_sub(level_count)?], &path[level_count..]].concat())
        }
        _ => None,
    }
}

/// Requires that a top-level module imports only from itself and from lower `layers`.
fn assert_layers(source_directory: &str, layers: &[&[&str]]) {
    let get_layer = |name: &str| {
        let layer = layers.iter().position(|layer| layer.contains(&name));
        layer.unwrap_or_else(|| panic!("`{name}` in {source_directory} is in no layer"))
    };
    let mut violations = BTreeSet::new();
    for (module, paths) in read_imports(source_directory) {
        let Some(importer) = module.first() else { continue };
        for path in paths.iter().filter(|path| path.first().is_some_and(|name| name != importer)) {
            if get_layer(&path[0]) >= get_layer(importer) {
                violations.insert(format!("{} imports {}", module.join("::"), path.join("::")));
            }
        }
    }
    assert!(violations.is_empty(), "in {source_directory}: {violations:#?}");
}

/// The entries of one directory, of which at least one is a subdirectory, that import each other.
fn find_cycle(imports: &BTreeMap<ModulePath, Vec<ModulePath>>) -> Option<[ModulePath; 2]> {
    let mut edges = BTreeMap::<&[String], BTreeSet<&[String]>>::new();
    for (module, paths) in imports {
        for path in paths {
            let depth = module.iter().zip(path).take_while(|(left, right)| left == right).count();
            if let (Some(importer), Some(imported)) = (module.get(..=depth), path.get(..=depth))
                && imports.contains_key(imported)
            {
                edges.entry(importer).or_default().insert(imported);
            }
        }
    }
    let is_directory = |module: &[String]| {
        imports.keys().any(|it| it.len() > module.len() && it.starts_with(module))
    };
    for &directory in edges.keys().filter(|module| is_directory(module)) {
        let (mut visited, mut pending) = (BTreeSet::new(), vec![directory]);
        while let Some(importer) = pending.pop() {
            for &imported in edges.get(importer).into_iter().flatten() {
                if imported == directory {
                    return Some([directory.to_vec(), importer.to_vec()]);
                }
                pending.extend(visited.insert(imported).then_some(imported));
            }
        }
    }
    None
}

#[test]
fn engine_modules_import_only_lower_layers() {
    assert_layers(
        "game/engine/src",
        &[&["base"], &["audio", "render"], &["gameplay"], &["runtime"], &["menu"], &["boot"]],
    );
}

#[test]
fn codegen_modules_import_only_lower_layers() {
    assert_layers(
        "codegen/src",
        &[
            &["integer", "zx0"],
            &["error"],
            &["ir"],
            &["expansion", "program"],
            &["check", "decompressor", "link"],
            &["image"],
            &["output", "linker"],
        ],
    );
}

#[test]
fn studio_modules_import_only_lower_layers() {
    assert_layers(
        "studio/src",
        &[
            &["session"],
            &["audio", "drawing", "rear_spawns", "sampler"],
            &["playthrough"],
            &["bots"],
            &["run"],
            &["check", "profile", "record", "app"],
            &["map"],
        ],
    );
}

#[test]
fn tools_import_the_engine_only_through_session() {
    for (module, paths) in read_paths("studio/src") {
        let is_session = module.first().is_some_and(|name| name == "session");
        for path in paths.iter().filter(|path| path.len() > 1) {
            let is_forbidden = path[0] == "clap" || (path[0] == "xeo3_engine" && !is_session);
            assert!(!is_forbidden, "{} imports {}", module.join("::"), path.join("::"));
        }
    }
}

#[test]
fn assets_modules_import_only_lower_layers() {
    assert_layers(
        "game/assets/src",
        &[&["diagnostic", "parallel"], &["source_tree"], &["parse"], &["compile"]],
    );
}

#[test]
fn asset_compiler_reads_no_files() {
    for (module, paths) in read_imports("game/assets/src") {
        let is_compiler = module.first().is_some_and(|name| name == "compile");
        let reads_files =
            paths.iter().any(|path| path.first().is_some_and(|it| it == "source_tree"));
        assert!(!(is_compiler && reads_files), "{} imports source_tree", module.join("::"));
    }
}

#[test]
fn no_import_cycle_crosses_a_directory() {
    for source_directory in [
        "codegen/src",
        "studio/src",
        "game/assets/src",
        "game/engine/src",
        "game/format/src",
        "game/src",
        "machine/src",
    ] {
        assert_eq!(find_cycle(&read_imports(source_directory)), None, "in {source_directory}");
    }
}

#[test]
fn cycle_through_a_directory_is_found() {
    let parse = |path: &str| -> ModulePath { path.split("::").map(String::from).collect() };
    let module = |name: &str, source: &str| {
        let paths = collect_paths(source.parse().unwrap(), &[]).into_iter();
        (parse(name), paths.filter_map(|path| resolve(&parse(name), path)).collect())
    };
    let mut imports = BTreeMap::from([
        module("link", "mod encode;"),
        module("link::encode", "use crate::{code::Code, error};"),
        module("code", "struct Code;"),
    ]);
    assert_eq!(find_cycle(&imports), None);
    imports.extend([module("code", "fn assemble() { code! { dw super::link::encode::X; } }")]);
    assert_eq!(find_cycle(&imports), Some([parse("link"), parse("code")]));
}
