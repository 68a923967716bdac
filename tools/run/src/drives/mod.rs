//! The guest's drives, as folders that it cannot leave: not by `..`, an absolute path or a symbolic link.

mod bundled;
mod lookup;
mod quota;

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::Context;
use cap_std::fs::{Dir, OpenOptions};
use emu_core::{Drive, Entry, FileError, FileReply, FileRequest, GuestPath};

use self::bundled::BundledFile;
use self::lookup::{fits_host, resolve};
use self::quota::Quota;
use crate::options::Folders;
use crate::provider::DemoFile;

pub struct Drives {
    folders: Vec<(Drive, Dir)>,
    /// What `host:` holds if it has no folder.
    bundled: Option<BundledFile>,
    /// What is in the disc drive, if that is no folder.
    image: Option<File>,
    pub quota: Quota,
}

fn guest_error(error: io::Error) -> FileError {
    match error.kind() {
        ErrorKind::NotFound => FileError::NotFound,
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => FileError::Denied,
        ErrorKind::AlreadyExists => FileError::Exists,
        ErrorKind::NotADirectory => FileError::NotAFolder,
        ErrorKind::IsADirectory => FileError::IsAFolder,
        ErrorKind::DirectoryNotEmpty => FileError::NotEmpty,
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => FileError::NoSpace,
        ErrorKind::InvalidInput | ErrorKind::InvalidFilename => FileError::Invalid,
        _ => FileError::Io,
    }
}

/// Pipes and devices are hidden, since using one could wait for ever.
fn entry(root: &Dir, path: &Path) -> io::Result<Entry> {
    let metadata = root.metadata(path)?;
    if !metadata.is_dir() && !metadata.is_file() {
        return Err(ErrorKind::PermissionDenied.into());
    }
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Entry { name, is_folder: metadata.is_dir(), size: if metadata.is_dir() { 0 } else { metadata.len() } })
}

fn serve(root: &Dir, path: &Path, request: FileRequest) -> io::Result<FileReply> {
    let open_at = |offset, options: &mut OpenOptions| {
        entry(root, path)?;
        let mut file = root.open_with(path, options)?;
        file.seek(SeekFrom::Start(offset)).map(|_| file)
    };
    match request {
        FileRequest::Stat => return entry(root, path).map(FileReply::Entry),
        FileRequest::List => {
            let mut entries: Vec<_> = root
                .read_dir(path)?
                .filter_map(|item| entry(root, &path.join(item.ok()?.file_name())).ok())
                .collect();
            entries.sort_by(|a, b| a.name.cmp(&b.name));
            return Ok(FileReply::Entries(entries));
        }
        FileRequest::Read { offset, length } => {
            let mut data = Vec::new();
            open_at(offset, OpenOptions::new().read(true))?.take(length as u64).read_to_end(&mut data)?;
            return Ok(FileReply::Data(data));
        }
        FileRequest::Write { offset, data } => {
            open_at(offset, OpenOptions::new().write(true))?.write_all(data)
        }
        FileRequest::Create => root.create(path).map(drop),
        FileRequest::Remove => root.remove_file(path),
        FileRequest::Rename { to } => root.rename(path, root, resolve(root, to)),
        FileRequest::MakeFolder => root.create_dir(path),
        FileRequest::RemoveFolder => root.remove_dir(path),
        _ => Err(ErrorKind::InvalidInput.into()),
    }
    .map(|()| FileReply::Done)
}

fn serve_image(mut image: &File, request: FileRequest) -> io::Result<FileReply> {
    match request {
        FileRequest::Stat => {
            Ok(FileReply::Entry(Entry { size: image.metadata()?.len(), ..Entry::default() }))
        }
        FileRequest::Read { offset, length } => {
            let mut data = Vec::new();
            image.seek(SeekFrom::Start(offset))?;
            image.take(length as u64).read_to_end(&mut data)?;
            Ok(FileReply::Data(data))
        }
        _ => Err(ErrorKind::ReadOnlyFilesystem.into()),
    }
}

impl Drives {
    /// A bundled demo has no folder of its own.
    pub fn open(folders: &Folders, beside_program: Option<&Path>) -> anyhow::Result<Self> {
        let host = folders.host_dir.as_deref().or(beside_program);
        let drives = [
            (Drive::Host, host),
            (Drive::Disc, folders.cdrom_dir.as_deref().or(host)),
            (Drive::Mass, folders.mass_dir.as_deref().or(host)),
            (Drive::Card(0), folders.mc0_dir.as_deref()),
            (Drive::Card(1), folders.mc1_dir.as_deref()),
        ];
        let open = |(drive, folder): (Drive, Option<&Path>)| {
            let opened = Dir::open_ambient_dir(folder?, cap_std::ambient_authority());
            Some(
                opened
                    .map(|root| (drive, root))
                    .context(format!("cannot open the folder {}", folder?.display())),
            )
        };
        let quota = Quota::new(folders.write_limit);
        Ok(Self {
            folders: drives.into_iter().filter_map(open).collect::<Result<_, _>>()?,
            bundled: None,
            image: None,
            quota,
        })
    }

    /// Puts a disc image in the drive.
    pub fn with_image(self, path: Option<&Path>) -> anyhow::Result<Self> {
        let open = |path: &Path| File::open(path).with_context(|| format!("cannot read {}", path.display()));
        Ok(Self { image: path.map(open).transpose()?, ..self })
    }

    /// Puts a demo's scene on `host:`, unless that is a folder.
    pub fn or_bundled(self, file: Option<&DemoFile>) -> Self {
        let file = file.filter(|_| self.folders.iter().all(|(drive, _)| *drive != Drive::Host));
        Self { bundled: file.map(BundledFile::new), ..self }
    }

    pub fn serve(&mut self, path: &GuestPath, request: FileRequest) -> Result<FileReply, FileError> {
        if let Some(bundled) = self.bundled.as_ref().filter(|_| path.drive == Drive::Host) {
            return bundled.serve(path, request);
        }
        if path.drive == Drive::DiscImage {
            return serve_image(self.image.as_ref().ok_or(FileError::NoDevice)?, request)
                .map_err(guest_error);
        }
        let (_, root) =
            self.folders.iter().find(|(drive, _)| *drive == path.drive).ok_or(FileError::NoDevice)?;
        let only_reads = matches!(request, FileRequest::Stat | FileRequest::List | FileRequest::Read { .. });
        let changes_drive = matches!(request, FileRequest::Rename { to } if to.drive != path.drive);
        if changes_drive || !only_reads && (path.drive == Drive::Disc || path.names.is_empty()) {
            return Err(FileError::Denied);
        }
        if !fits_host(path) || matches!(request, FileRequest::Rename { to } if !fits_host(to)) {
            return Err(FileError::Invalid);
        }
        let place = resolve(root, path);
        let served = || serve(root, &place, request);
        if only_reads { served() } else { self.quota.spend(root, &place, request, served) }
            .map_err(guest_error)
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    fn on(drive: Drive, path: &str) -> GuestPath {
        GuestPath { drive, names: path.split('/').map(String::from).collect() }
    }

    #[test]
    fn links_that_lead_outside_are_refused_and_other_letter_cases_are_found() {
        let outer = tempfile::tempdir().unwrap();
        let secret = outer.path().join("secret");
        let inner = outer.path().join("inner");
        fs::create_dir_all(inner.join("Data")).unwrap();
        fs::write(&secret, "secret").unwrap();
        fs::write(inner.join("Data/Level.bin"), "level").unwrap();
        symlink(&secret, inner.join("absolute")).unwrap();
        symlink("..", inner.join("up")).unwrap();
        symlink("../new", inner.join("dangling")).unwrap();
        let mut drives = Drives::open(&Folders::default(), Some(&inner)).unwrap();

        let read = FileRequest::Read { offset: 1, length: 99 };
        assert_eq!(
            drives.serve(&on(Drive::Disc, "DATA/LEVEL.BIN"), read),
            Ok(FileReply::Data(b"evel".to_vec()))
        );
        assert_eq!(
            drives.serve(&on(Drive::Disc, "DATA/LEVEL.BIN"), FileRequest::Remove),
            Err(FileError::Denied)
        );
        for path in ["absolute", "up/secret", "dangling"] {
            for request in
                [read, FileRequest::Stat, FileRequest::Create, FileRequest::Write { offset: 0, data: b"x" }]
            {
                assert_eq!(
                    drives.serve(&on(Drive::Host, path), request),
                    Err(FileError::Denied),
                    "{path} {request:?}"
                );
            }
        }
        let away = FileRequest::Rename { to: &on(Drive::Host, "up/new") };
        assert_eq!(drives.serve(&on(Drive::Host, "Data"), away), Err(FileError::Denied));
        assert_eq!(fs::read(secret).unwrap(), b"secret");
        assert!(!outer.path().join("new").exists());
    }

    #[test]
    fn only_what_the_folders_have_grown_by_counts_against_the_limit() {
        let folder = tempfile::tempdir().unwrap();
        let folders = Folders { write_limit: Some(1), ..Folders::default() };
        let mut drives = Drives::open(&folders, Some(folder.path())).unwrap();
        let draft = on(Drive::Host, "draft");
        let save = on(Drive::Host, "save");
        let data = [0; 400_000];
        let write = |offset| FileRequest::Write { offset, data: &data };
        for _ in 0..5 {
            for request in [FileRequest::Create, write(0), write(0), FileRequest::Rename { to: &save }] {
                assert_eq!(drives.serve(&draft, request), Ok(FileReply::Done));
            }
        }
        assert_eq!(drives.quota.take_notice(), None);

        assert_eq!(drives.serve(&save, write(600_000)), Err(FileError::NoSpace));
        assert_eq!(fs::metadata(folder.path().join("save")).unwrap().len(), 400_000);
        assert!(drives.quota.take_notice().is_some_and(|notice| notice.contains("1 MB")));
        assert_eq!(drives.serve(&save, FileRequest::Remove), Ok(FileReply::Done));
        assert_eq!(drives.serve(&draft, FileRequest::Create), Ok(FileReply::Done));
        assert_eq!(drives.serve(&draft, write(500_000)), Ok(FileReply::Done));
    }
}
