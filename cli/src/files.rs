//! Reading and writing the user's files.

use std::fs::{self, File};
use std::io::{Cursor, Read, Write};
use std::path::Path;

use anyhow::{Context, bail};
use emu_core::Picture;

/// Far more than any program or script; a device that never ends is cut off here.
const LARGEST: u64 = 256 << 20;

pub fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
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
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    };
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Writes all of `bytes`, or else leaves the file as it was.
pub fn write(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let replace = || {
        // A device or a pipe cannot be replaced, and a link should not be.
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            return fs::write(path, bytes);
        }
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::metadata(folder)?;
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        draft.write_all(bytes)?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.persist(path).map(drop).map_err(|failure| failure.error)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

pub fn write_png(path: &Path, picture: &Picture) -> anyhow::Result<()> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.width, picture.height);
    encoder.set_color(png::ColorType::Rgb);
    encoder.write_header()?.write_image_data(&picture.rgb)?;
    write(path, &bytes)
}

/// Any PNG, as 8-bit RGB.
pub fn read_png(path: &Path) -> anyhow::Result<Picture> {
    let mut decoder = png::Decoder::new(Cursor::new(read(path)?));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let decode = || {
        let mut reader = decoder.read_info()?;
        let mut samples = vec![
            0;
            reader
                .output_buffer_size()
                .filter(|&size| size as u64 <= LARGEST)
                .context("it is too large")?
        ];
        let frame = reader.next_frame(&mut samples)?;
        let pixels = samples[..frame.buffer_size()].chunks(frame.color_type.samples());
        let rgb = pixels
            .flat_map(|pixel| if let [r, g, b, ..] = *pixel { [r, g, b] } else { [pixel[0]; 3] })
            .collect();
        anyhow::Ok(Picture { width: frame.width, height: frame.height, rgb })
    };
    decode().with_context(|| format!("{} is not a readable PNG", path.display()))
}
