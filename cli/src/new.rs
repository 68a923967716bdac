//! `xgkick new`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use xgkick_io::{files, terminal};

/// A file's place in the project, and its text.
type Template = (&'static str, &'static str);

const WORKFLOW: &str = ".github/workflows/test.yml";
/// What the workflow has in place of xgkick's repository, if this build does not know it. No account on GitHub can be
/// given such a name, so the workflow cannot run a stranger's action.
const UNKNOWN_REPOSITORY: &str = "XGKICK_OWNER/XGKICK_REPOSITORY";

const COMMON: &[Template] = &[
    (WORKFLOW, include_str!("../templates/common/test.yml")),
    (".gitignore", include_str!("../templates/common/gitignore")),
    (".vscode/launch.json", include_str!("../templates/common/launch.json")),
    ("README.md", include_str!("../templates/common/README.md.in")),
    ("src/orbit.vcl", include_str!("../templates/common/orbit.vcl")),
    ("tests/moons.data", include_str!("../templates/common/moons.data")),
    ("tests/moons.memory", include_str!("../templates/common/moons.memory")),
    ("tests/moons.toml", include_str!("../templates/common/moons.toml.in")),
    ("tests/orbit.toml", include_str!("../templates/common/orbit.toml.in")),
];
const RUST: &[Template] = &[
    ("Cargo.toml", include_str!("../templates/rust/Cargo.toml.in")),
    ("build.rs", include_str!("../templates/rust/build.rs")),
    ("rust-toolchain.toml", include_str!("../templates/rust/rust-toolchain.toml.in")),
    ("src/main.rs", include_str!("../templates/rust/main.rs")),
    ("src/vu0.rs", include_str!("../templates/rust/vu0.rs")),
];
const C: &[Template] = &[
    ("src/main.c", include_str!("../templates/c/main.c")),
    ("src/vu0.h", include_str!("../templates/c/vu0.h")),
];
/// Both languages' programs draw it.
const GOLDEN_FRAME: (&str, &[u8]) = ("tests/orbit.png", include_bytes!("../templates/common/orbit.png"));

/// Cargo refuses these for a binary, or the project depends on them.
const TAKEN_NAMES: [&str; 8] =
    ["build", "deps", "examples", "incremental", "guest-gl", "guest-rt", "ps2-hw", "vu-asm"];

/// Start a project: a GL program, a microprogram, a golden test and a CI workflow
#[derive(clap::Args)]
#[command(after_help = "Examples:
  xgkick new game && cd game && xgkick run
  xgkick new . --lang c")]
pub struct Args {
    /// The project's folder. No file that is there is overwritten
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The program's language
    #[arg(long, value_enum, default_value_t)]
    lang: Language,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Language {
    #[default]
    Rust,
    C,
}

pub fn execute(Args { folder, lang }: Args) -> anyhow::Result<ExitCode> {
    let make_folder = |path: &Path| {
        fs::create_dir_all(path).with_context(|| format!("cannot make the folder {}", path.display()))
    };
    make_folder(&folder)?;
    let name = package_name(&folder.canonicalize()?);
    let repository = github_repository(env!("CARGO_PKG_REPOSITORY"));
    let project = project(&name, lang, repository.unwrap_or(UNKNOWN_REPOSITORY));
    for path in project.iter().map(|(path, _)| folder.join(path)) {
        ensure!(path.symlink_metadata().is_err(), "{} is there already; nothing was written", path.display());
    }
    let write = |(path, bytes): &(&str, Vec<u8>)| {
        let path = folder.join(path);
        make_folder(files::folder_of(&path)).and_then(|()| files::write(&path, bytes))
    };
    // Half a project would be in the way of the next try.
    let undo = |_: &_| project.iter().for_each(|(path, _)| _ = fs::remove_file(folder.join(path)));
    project.iter().try_for_each(write).inspect_err(undo)?;
    files::print(&format!(
        "Made a project in `{}`. There, try `xgkick run` and `xgkick test`.\n",
        folder.display()
    ))?;
    if repository.is_none() {
        terminal::say(&format!(
            "this build does not know xgkick's repository on GitHub. \
             For CI, write it in place of {UNKNOWN_REPOSITORY} in {WORKFLOW}"
        ));
    }
    Ok(ExitCode::SUCCESS)
}

/// The `OWNER/NAME` by which a workflow names the repository at `address`.
fn github_repository(address: &str) -> Option<&str> {
    let path = address.strip_prefix("https://github.com/")?.trim_end_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    (path.split('/').count() == 2).then_some(path)
}

fn project(name: &str, language: Language, repository: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (templates, main) = match language {
        Language::Rust => (RUST, "main.rs"),
        Language::C => (C, "main.c"),
    };
    let values = [
        ("{{name}}", name),
        ("{{main}}", main),
        ("{{repository}}", repository),
        ("{{version}}", env!("CARGO_PKG_VERSION")),
        ("{{rust}}", concat!(env!("CARGO_PKG_RUST_VERSION"), ".0")),
    ];
    let fill =
        |text: &str| values.iter().fold(text.to_owned(), |text, (key, value)| text.replace(key, value));
    let texts = COMMON.iter().chain(templates).map(|&(path, text)| (path, fill(text).into_bytes()));
    texts.chain([(GOLDEN_FRAME.0, GOLDEN_FRAME.1.to_vec())]).collect()
}

/// The folder's name, as near as cargo allows.
fn package_name(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    let words: Vec<_> = name
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .collect();
    match words.join("-") {
        name if name.is_empty() => "game".into(),
        name if name.starts_with(|c: char| c.is_ascii_digit()) || TAKEN_NAMES.contains(&&*name) => {
            format!("game-{name}")
        }
        name => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_address_of_a_repository_on_github_can_name_an_action() {
        for address in ["https://github.com/a/b", "https://github.com/a/b/", "https://github.com/a/b.git"] {
            assert_eq!(github_repository(address), Some("a/b"), "{address}");
        }
        for address in ["", "https://github.com/a", "https://github.com/a/b/c", "https://example.org/a/b"] {
            assert_eq!(github_repository(address), None, "{address}");
        }
    }

    #[test]
    fn the_workflow_pins_this_release_and_needs_nothing_that_a_fork_lacks() {
        let files = project("game", Language::C, "a/b");
        let (_, bytes) = files.iter().find(|(path, _)| *path == WORKFLOW).unwrap();
        let workflow = str::from_utf8(bytes).unwrap();
        assert!(workflow.contains(concat!("uses: a/b/action@v", env!("CARGO_PKG_VERSION"), "\n")));
        assert!(!workflow.contains("vars.") && !workflow.contains("secrets."));
    }
}
