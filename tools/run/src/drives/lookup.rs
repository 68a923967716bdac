//! From a guest's path to the host's.

use std::path::PathBuf;

use cap_std::fs::Dir;
use emu_core::GuestPath;

/// Whether the host would take each name for a file's. On Windows, a colon names a drive or a file's hidden stream.
pub fn fits_host(path: &GuestPath) -> bool {
    !cfg!(windows) || !path.names.iter().any(|name| name.contains(':'))
}

/// The path as the host spells it. A name that is not there as written may be there in another letter case.
pub fn resolve(root: &Dir, path: &GuestPath) -> PathBuf {
    path.names.iter().fold(PathBuf::from("."), |folder, name| {
        let exact = folder.join(name);
        if root.symlink_metadata(&exact).is_ok() {
            return exact;
        }
        let names = root.read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.filter(|other| other.eq_ignore_ascii_case(name)).min().map_or(exact, |other| folder.join(other))
    })
}
