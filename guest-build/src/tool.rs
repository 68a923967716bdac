//! Finding and running other programs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, io};

use crate::Error;

/// A program that the user may have to install.
#[derive(Clone, Copy)]
pub struct Tool {
    pub name: &'static str,
    pub cure: &'static str,
}

pub const RUST: Tool = Tool {
    name: "Rust",
    cure: if cfg!(windows) {
        "run `winget install Rustlang.Rustup`"
    } else {
        "run `curl --proto '=https' -sSf https://sh.rustup.rs | sh`"
    },
};

impl Tool {
    pub fn missing(self) -> Error {
        Error::Missing { tool: self.name, cure: self.cure }
    }

    /// Runs `command` with its messages on standard error, and returns its standard output.
    pub fn run(self, command: &mut Command) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(&self.output(command)?).into_owned())
    }

    /// Has a compiler or a linker make the file `path`. The writing is ours, so that a full disk is told from a
    /// fault in the program.
    pub fn make(self, command: &mut Command, path: &Path) -> Result<(), Error> {
        fs::write(path, self.output(command.args(["-o", "-"]))?).map_err(Error::at(path))
    }

    pub fn output(self, command: &mut Command) -> Result<Vec<u8>, Error> {
        match command.stdin(Stdio::null()).stderr(Stdio::inherit()).output() {
            Ok(output) if output.status.success() => Ok(output.stdout),
            Ok(_) => Err(Error::Rejected(self.name)),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err(self.missing()),
            Err(cause) => Err(Error::at(command.get_program())(cause)),
        }
    }
}

/// An environment variable's value. An empty one counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

/// The program that the environment variable `name` names, or else `default`.
pub fn command(name: &str, default: &str) -> Command {
    Command::new(variable(name).unwrap_or_else(|| default.into()))
}

/// One of the paths that `rustc --print` knows, from the release that rustup picks in `directory`.
pub fn rust_path(what: &str, directory: &Path) -> Result<PathBuf, Error> {
    Ok(RUST.run(command("RUSTC", "rustc").current_dir(directory).args(["--print", what]))?.trim_end().into())
}

/// Writes a file and its folders, unless it already holds `bytes`: a new date would make cargo rebuild.
/// Other processes never see it half written.
pub fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    if fs::read(path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(Error::at(folder))?;
    }
    static DRAFTS: AtomicUsize = AtomicUsize::new(0);
    let draft = path.with_added_extension(format!(
        "{}-{}",
        std::process::id(),
        DRAFTS.fetch_add(1, Ordering::Relaxed)
    ));
    fs::write(&draft, bytes).and_then(|()| fs::rename(&draft, path)).map_err(|cause| {
        let _ = fs::remove_file(&draft);
        Error::at(path)(cause)
    })
}
