//! The tests' programs. A project is built once, however many tests name it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::run::Guest;
use crate::{build, terminal};

#[derive(Default)]
pub struct Programs(Mutex<HashMap<PathBuf, Result<Arc<Guest>, String>>>);

impl Programs {
    pub fn open(&self, path: &Path) -> anyhow::Result<Arc<Guest>> {
        if !build::is_buildable(path) {
            return Guest::open(path).map(Arc::new);
        }
        let mut built = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let guest = built.entry(path.canonicalize()?).or_insert_with(|| {
            terminal::clear_status();
            Guest::open(path)
                .map(Arc::new)
                .map_err(|error| format!("cannot build {}: {error:#}", path.display()))
        });
        guest.clone().map_err(anyhow::Error::msg)
    }
}
