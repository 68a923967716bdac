//! Reading and writing the user's files.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tempfile::NamedTempFile;

pub use crate::paths::{folder_of, has_extension, is_hidden, is_stream, with_slashes};
use crate::{inputs, terminal};

/// Far more than any program or script; a device that never ends is cut off here.
pub(crate) const LARGEST: u64 = 256 << 20;

/// Reads a file, which is then an [input](inputs).
pub fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    inputs::note([path])?;
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST + 1).read_to_end(&mut bytes));
    if read.with_context(|| format!("cannot read {}", path.display()))? as u64 > LARGEST {
        bail!("cannot read {}: it is larger than {} MB", path.display(), LARGEST >> 20);
    }
    Ok(bytes)
}

pub fn read_text(path: &Path) -> anyhow::Result<String> {
    read(path).map(|bytes| decode(&bytes))
}

/// Text as editors save it: UTF-8, or UTF-16 with a byte-order mark, and with any line ends.
pub fn decode(bytes: &[u8]) -> String {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
    };
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => wide(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => wide(rest, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => from_utf8(rest),
    };
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Stray bytes are spelt as `\xe9`, so that unlike ones stay unlike.
pub fn from_utf8(bytes: &[u8]) -> String {
    bytes
        .utf8_chunks()
        .fold(String::new(), |text, chunk| text + chunk.valid() + &chunk.invalid().escape_ascii().to_string())
}

/// An empty file that can take `path`'s place, and that place. A stream has none.
fn draft(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    if is_stream(path) {
        return Ok(None);
    }
    let permissions = match fs::metadata(path) {
        Ok(existing) if existing.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Ok(existing) if existing.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        existing => existing.ok().map(|existing| existing.permissions()),
    };
    // A link should stay one.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    if !folder_of(&path).is_dir() {
        return Err(io::Error::other("its folder does not exist"));
    }
    let draft = tempfile::Builder::new().make_in(folder_of(&path), |path| File::create_new(path))?;
    permissions.map(|permissions| draft.as_file().set_permissions(permissions)).transpose()?;
    Ok(Some((draft, path)))
}

/// Fails now, before long work, if [`write`] is sure to, or if one of these is an input or is named twice.
/// Reading one of them fails from now on.
pub fn check_outputs(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> anyhow::Result<()> {
    let paths: Vec<_> = paths.into_iter().collect();
    let paths: Vec<_> = paths.iter().map(AsRef::as_ref).collect();
    inputs::note_outputs(&paths)?;
    paths.iter().try_for_each(|path| {
        draft(path).map(drop).with_context(|| format!("cannot write {}", path.display()))
    })
}

/// Writes all of `bytes`, or else leaves the file as it was. An input is refused.
pub fn write(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    inputs::protect(path)?;
    update(path, bytes)
}

/// The same, for a file that is meant to be read and then replaced.
pub fn update(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let replace = || {
        let Some((mut draft, path)) = draft(path)? else {
            return File::options().append(true).open(path)?.write_all(bytes);
        };
        draft.as_file_mut().write_all(bytes)?;
        // Some file systems only now find that they are full.
        draft.as_file().sync_data()?;
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// Writes [printable](terminal::printable) text to standard output. Unlike `print!`, it does not panic on a closed pipe or a full disk.
pub fn print(text: &str) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(terminal::printable(text).as_bytes())
        .and_then(|()| out.flush())
        .context("cannot write to standard output")
}

/// `STEM.EXTENSION`, or `STEM-2.EXTENSION` and so on: the first that names nothing yet.
pub fn unused_name(stem: &str, extension: &str) -> PathBuf {
    let mut path = PathBuf::from(format!("{stem}.{extension}"));
    let mut number = 1_u64;
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = format!("{stem}-{number}.{extension}").into();
    }
    path
}

/// The files in `folder`, to any depth, but none that is hidden, or in `target` or a hidden folder.
pub fn under(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    let mut folders = vec![folder.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).with_context(|| format!("cannot read {}", folder.display()))? {
            let entry = entry.with_context(|| format!("cannot read {}", folder.display()))?;
            if is_hidden(&entry.path()) {
                continue;
            }
            // Links to folders are not followed, so that no loop of them can hold the search up.
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.push(entry.path());
            } else if entry.file_name() != "target" {
                folders.push(entry.path());
            }
        }
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_read_in_any_encoding_that_editors_save() {
        for bytes in
            [&b"a\nb"[..], b"a\r\nb", b"\xef\xbb\xbfa\rb", b"\xff\xfea\0\n\0b\0", b"\xfe\xff\0a\0\n\0b"]
        {
            assert_eq!(decode(bytes), "a\nb", "{bytes:?}");
        }
        assert_eq!(decode(b"caf\xe9"), r"caf\xe9");
    }

    #[test]
    fn an_input_is_not_overwritten_under_any_spelling() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("input");
        fs::create_dir(folder.path().join("sub")).unwrap();
        write(&path, b"first").unwrap();
        read(&path).unwrap();

        let error = write(&folder.path().join("sub/../input"), b"second").unwrap_err();
        assert!(error.to_string().contains("is an input of this command"), "{error}");
        assert_eq!(fs::read(&path).unwrap(), b"first");
    }

    #[test]
    fn an_output_cannot_be_named_twice_or_read_later() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("output");
        fs::write(&path, "old").unwrap();
        assert!(check_outputs([&path, &path]).is_err());
        check_outputs([&path]).unwrap();
        assert!(read(&path).is_err());
    }
}
