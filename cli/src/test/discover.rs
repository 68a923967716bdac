//! Finding tests.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;

use super::case::Case;

/// The tests that `paths` are, or hold. Each is found once, whichever of its files is named.
pub fn find(paths: &[PathBuf]) -> anyhow::Result<Vec<Case>> {
    let (mut files, mut folders) = (BTreeSet::new(), Vec::new());
    for path in paths {
        let is_folder =
            fs::metadata(path).with_context(|| format!("cannot read {}", path.display()))?.is_dir();
        if is_folder {
            folders.push(path.clone());
        } else {
            Case::at(stem(path)).with_context(|| {
                format!("{} is no test: it needs a program, and something to check", path.display())
            })?;
            files.insert(stem(path));
        }
    }
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))? {
            let (entry, folder) = (entry?, folder.strip_prefix(".").unwrap_or(&folder));
            let name = entry.file_name();
            // Links to folders are not followed, so that no loop of them can hold the search up.
            if !entry.file_type()?.is_dir() {
                files.insert(stem(&folder.join(name)));
            } else if !name.as_encoded_bytes().starts_with(b".") && name != "target" {
                folders.push(entry.path());
            }
        }
    }
    Ok(files.into_iter().filter_map(Case::at).collect())
}

fn stem(path: &Path) -> PathBuf {
    path.with_extension("")
}
