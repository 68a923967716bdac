//! The command and the crates in `tools/` have no cycle either. Cargo forbids one between crates; within each, every
//! file is a module of its own, so not even a folder's files may use the `mod.rs` that uses them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Sources, Uses, leads_to, paths_in, read_sources, resolve, segments_of};

/// Each crate's sources, by its folder in the workspace.
fn crates() -> BTreeMap<String, Sources> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let tools = workspace.join("tools").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let tools = tools
        .filter(|path| path.is_dir())
        .map(|path| format!("tools/{}", path.file_name().unwrap().display()));
    let read = |folder: String| {
        let mut sources = Sources::new();
        read_sources(&workspace.join(&folder).join("src"), "", &mut sources);
        (folder, sources)
    };
    tools.chain(["cli".into()]).map(read).collect()
}

/// The path of a file's module, from the crate's root.
fn module_path(file: &str) -> Vec<&str> {
    if ["lib.rs", "main.rs"].contains(&file) { Vec::new() } else { segments_of(file) }
}

/// Each use that is part of a cycle.
fn cycles(folder: &str, sources: &Sources) -> Vec<String> {
    let files: BTreeMap<_, _> = sources.keys().map(|file| (module_path(file), file)).collect();
    let name_of = |file: &str| format!("{folder}/src/{file}");
    let mut uses = Uses::new();
    for (file, code) in sources.iter().filter(|(file, _)| !file.ends_with("tests.rs")) {
        let user = name_of(file);
        for path in paths_in(code) {
            let path = resolve(&module_path(file), &path);
            let home = (0..=path.len()).rev().find_map(|length| files.get(&path[..length])).unwrap();
            if name_of(home) != user {
                uses.entry(user.clone()).or_default().insert(name_of(home), file.clone());
            }
        }
    }
    let pairs = uses.iter().flat_map(|(user, used)| used.keys().map(move |module| (user, module)));
    let cyclic = pairs.filter(|(user, module)| leads_to(&uses, module, user, &mut BTreeSet::new()));
    cyclic.map(|(user, module)| format!("{user} uses {module}, which leads back to it")).collect()
}

#[test]
fn no_files_of_the_command_or_its_crates_form_a_cycle() {
    let faults: Vec<_> = crates().iter().flat_map(|(folder, sources)| cycles(folder, sources)).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_cycle_is_found_between_neighbours_and_through_a_parent() {
    let crates = crates();
    for (folder, file, line, used) in [
        ("tools/run", "options.rs", "use crate::session::Session;", "session.rs"),
        ("tools/debug", "timeline/moment.rs", "use super::Timeline;", "timeline/mod.rs"),
        ("tools/debug", "debugger.rs", "fn show() { crate::views::heading(); }", "views/mod.rs"),
        ("cli", "provider.rs", "use crate::run;", "run.rs"),
    ] {
        let mut sources = crates[folder].clone();
        sources.get_mut(file).unwrap().insert_str(0, &format!("{line}\n"));
        let faults = cycles(folder, &sources);
        let expected = format!("{folder}/src/{file} uses {folder}/src/{used}, which leads back to it");
        assert!(faults.contains(&expected), "{faults:#?}");
    }
}

/// The runtime beneath GL is a crate of its own, so cargo keeps that side.
#[test]
fn gl_uses_none_of_the_modules_above_it() {
    /// Each may use those before it.
    const ABOVE: [&str; 3] = ["scene", "physics", "cloth"];
    let level = |path: &[&str]| ABOVE.iter().position(|module| path.first() == Some(module));
    let mut sources = Sources::new();
    read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../guest-gl/src"), "", &mut sources);
    assert!(sources.contains_key("scene/mod.rs") && sources.contains_key("cloth/mod.rs"));
    for (file, code) in &sources {
        let here = module_path(file);
        for path in paths_in(code).iter().map(|path| resolve(&here, path)) {
            assert!(level(&path) <= level(&here), "{file} uses {}", path.join("::"));
        }
    }
}
