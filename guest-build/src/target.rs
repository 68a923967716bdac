//! The files that describe the EE to rustc and to the linker.

use std::path::{Path, PathBuf};

use crate::{Error, write_if_changed};

pub fn specification(directory: &Path) -> Result<PathBuf, Error> {
    place(directory.join("ee.json"), include_str!("../ee.json"))
}

pub fn linker_script(directory: &Path) -> Result<PathBuf, Error> {
    place(directory.join("ee.ld"), include_str!("../ee.ld"))
}

fn place(path: PathBuf, text: &str) -> Result<PathBuf, Error> {
    write_if_changed(&path, text.as_bytes())?;
    std::path::absolute(&path).map_err(Error::at(&path))
}
