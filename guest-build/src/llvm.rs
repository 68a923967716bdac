//! Finding clang and lld.

use std::env::{self, consts::EXE_SUFFIX};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::tool::{self, Tool};

pub const CLANG: Tool = Tool {
    name: "clang",
    cure: if cfg!(windows) {
        "run `winget install LLVM.LLVM`, or name it in XGKICK_CLANG"
    } else {
        "run `apt install clang` or `brew install llvm`, or name it in XGKICK_CLANG"
    },
};
pub const LINKER: Tool = Tool {
    name: "lld",
    cure: if cfg!(windows) {
        "run `winget install LLVM.LLVM`, or install Rust"
    } else {
        "run `apt install lld` or `brew install lld`, or install Rust"
    },
};

/// The compiler that `XGKICK_CLANG` names, or else the one that is installed.
pub fn clang() -> Command {
    Command::new(chosen_clang().unwrap_or_else(|| installed("clang")))
}

/// Rust's own copy of lld if there is one, or else LLVM's.
pub fn linker() -> Command {
    if let Some(path) = rust_lld() {
        let mut command = Command::new(path);
        command.args(["-flavor", "gnu"]);
        return command;
    }
    let beside_clang = chosen_clang().and_then(|clang| program_in(clang.parent()?, "ld.lld"));
    Command::new(beside_clang.unwrap_or_else(|| installed("ld.lld")))
}

fn chosen_clang() -> Option<PathBuf> {
    tool::variable("XGKICK_CLANG").map(PathBuf::from)
}

fn rust_lld() -> Option<PathBuf> {
    let libraries = tool::rust_path("target-libdir", Path::new(".")).ok()?;
    program_in(&libraries.with_file_name("bin"), "rust-lld")
}

/// One of LLVM's programs: where this host's installer puts it, or else by its bare name, for `PATH` to find.
///
/// `PATH` comes second because Apple's clang is on it, and Visual Studio's may be. Neither compiles for MIPS.
fn installed(name: &str) -> PathBuf {
    let found = install_folders().iter().find_map(|folder| program_in(folder, name));
    found.unwrap_or_else(|| name.into())
}

/// LLVM's installer for Windows and Homebrew both leave these off `PATH`.
fn install_folders() -> Vec<PathBuf> {
    if cfg!(windows) {
        Vec::from_iter(env::var_os("ProgramFiles").map(|folder| Path::new(&folder).join(r"LLVM\bin")))
    } else if cfg!(target_os = "macos") {
        vec!["/opt/homebrew/opt/llvm/bin".into(), "/usr/local/opt/llvm/bin".into()]
    } else {
        Vec::new()
    }
}

fn program_in(folder: &Path, name: &str) -> Option<PathBuf> {
    Some(folder.join(format!("{name}{EXE_SUFFIX}"))).filter(|path| path.is_file())
}
