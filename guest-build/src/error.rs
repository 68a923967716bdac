use std::io;
use std::path::{Path, PathBuf};

/// Why no program was built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{tool} is not installed: {cure}")]
    Missing { tool: &'static str, cure: &'static str },
    /// The tool has already printed its own messages.
    #[error("{0} reported errors")]
    Rejected(&'static str),
    #[error("{place}: {cause}")]
    Unfit { place: String, cause: String },
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

impl Error {
    /// Whether the fault is in the program, not in the machine that builds it.
    pub fn is_in_program(&self) -> bool {
        matches!(self, Self::Rejected(_) | Self::Unfit { .. })
    }

    pub(crate) fn at(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.as_ref().to_owned(), cause }
    }
}
