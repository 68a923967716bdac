//! The folders that a build uses: the cache, the guest library in it, and one for its own work.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use guest_build::write_if_changed;
use tempfile::TempDir;
use xgkick_io::environment;

/// The folder for what can be made again.
pub fn cache() -> Result<PathBuf> {
    let cache =
        ["XDG_CACHE_HOME", "LOCALAPPDATA"].into_iter().find_map(environment::variable).map(PathBuf::from);
    let cache = cache
        .or_else(|| Some(env::home_dir()?.join(".cache")))
        .context("there is no home folder: set XDG_CACHE_HOME")?;
    Ok(std::path::absolute(cache)?.join("xgkick"))
}

/// Unpacks the guest library that this binary carries. Its place is steady, so that cargo need not rebuild it.
pub fn kit() -> Result<PathBuf> {
    let kit = cache()?.join(roms::KIT.id);
    for (path, bytes) in roms::KIT.files {
        write_if_changed(&kit.join(path), bytes)
            .context("cannot unpack the guest library (XDG_CACHE_HOME moves it)")?;
    }
    Ok(kit)
}

/// A folder for one build's objects, which goes when it is dropped.
pub fn work_folder() -> Result<TempDir> {
    let variable = if cfg!(windows) { "TMP" } else { "TMPDIR" };
    tempfile::tempdir().with_context(|| format!("cannot make a temporary folder ({variable} moves it)"))
}
