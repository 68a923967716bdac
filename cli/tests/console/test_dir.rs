//! A temporary folder to run the command in.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

pub struct TestDir(TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub errors: String,
}

impl Run {
    pub fn of(output: Output) -> Self {
        let [out, errors] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { status: output.status.code().unwrap(), out, errors }
    }

    #[track_caller]
    pub fn ends(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.out, self.errors);
        self
    }

    /// Checks that the parts come in this order.
    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Self {
        let text = format!("{}{}", self.out, self.errors);
        let mut rest = text.as_str();
        for part in parts {
            let Some((_, after)) = rest.split_once(part) else {
                panic!("no {part:?} in its place in:\n{text}")
            };
            rest = after;
        }
        self
    }
}

pub struct Picture {
    pub width: usize,
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    pub fn read(path: &Path) -> Self {
        let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let frame = reader.next_frame(&mut bytes).unwrap();
        assert_eq!(frame.color_type, png::ColorType::Rgb);
        Self { width: frame.width as usize, pixels: bytes.as_chunks().0.to_vec() }
    }

    pub fn rows(&self) -> impl Iterator<Item = &[[u8; 3]]> {
        self.pixels.chunks(self.width)
    }

    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        self.pixels[y * self.width + x]
    }
}

pub fn probe(name: &str) -> &'static [u8] {
    roms::PROBES.iter().find(|probe| probe.name == name).unwrap().elf
}

impl TestDir {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Has the probe as `NAME.elf`.
    pub fn with_probe(name: &str) -> Self {
        let dir = Self::new();
        dir.write(&format!("{name}.elf"), probe(name));
        dir
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// Copies all that `folder` holds into the folder `name`.
    pub fn copy(&self, folder: &Path, name: &str) {
        for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
            let name = format!("{name}/{}", entry.file_name().display());
            match entry.path() {
                path if path.is_dir() => self.copy(&path, &name),
                path => self.write(&name, fs::read(path).unwrap()),
            }
        }
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> Picture {
        Picture::read(&self.path(name))
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_xgkick"));
        command.current_dir(&self.0).env_remove("DISPLAY").env_remove("RUST_LOG");
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command
    }

    /// The arguments are split at spaces.
    pub fn xgkick(&self, arguments: &str) -> Run {
        self.xgkick_with(&Vec::from_iter(arguments.split(' ')))
    }

    pub fn xgkick_with(&self, arguments: &[&str]) -> Run {
        Run::of(self.command().args(arguments).output().unwrap())
    }
}

/// Whether the compilers ought to work here.
pub fn host_runs_compiled_code() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi2");
    #[cfg(not(target_arch = "x86_64"))]
    return cfg!(target_arch = "aarch64");
}

/// Sends a process that a test started the signal of this name.
#[cfg(unix)]
pub fn signal(child: &std::process::Child, name: &str) {
    assert!(
        Command::new("sh").arg("-c").arg(format!("kill -{name} {}", child.id())).status().unwrap().success()
    );
}
