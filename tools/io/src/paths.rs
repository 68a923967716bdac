//! What a path says about its file.

use std::fs;
use std::path::{Component, MAIN_SEPARATOR, Path, Prefix};

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Whether the name ends in one of `extensions`, in either letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// Editors and macOS leave such files beside the user's, with the same extensions: `.#main.c`, `._main.c`.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Whether it is a device or a pipe, which is added to and not replaced.
pub fn is_stream(path: &Path) -> bool {
    // /dev/stdout may lead to a plain file, which others are writing too.
    path.starts_with("/dev/fd")
        || ["/dev/stdout", "/dev/stderr"].iter().any(|&name| path == Path::new(name))
        || is_windows_device(path)
        || fs::metadata(path).is_ok_and(|existing| !existing.is_file() && !existing.is_dir())
}

/// Such as `NUL` or a named pipe, whose full path starts with `\\.\`.
fn is_windows_device(path: &Path) -> bool {
    let Ok(full) = std::path::absolute(path) else { return false };
    let Some(Component::Prefix(prefix)) = full.components().next() else { return false };
    matches!(prefix.kind(), Prefix::DeviceNS(_))
}

/// The path with `/` between its names on every host, for text that is stored, compared or read by other tools.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}
