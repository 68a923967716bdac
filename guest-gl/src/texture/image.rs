//! Texels as they are uploaded, and the room that they take in the GS.

use alloc::rc::Rc;
use alloc::vec::Vec;
use core::cell::Cell;

use guest_rt::dma::Qword;
use ps2_hw::gs::{BLOCKS_PER_PAGE, Psm, WIDTH_UNIT};

use super::environment::Variant;
use super::{BaseFormat, Palette};
use crate::context::Result;
use crate::memory::{self, Shared};
use crate::picture::{Picture, Rgba, gs_alpha};

#[derive(Clone)]
pub struct Level {
    size: [u16; 2],
    pub psm: Psm,
    /// Row by row, each a whole number of quadwords.
    pub texels: Shared,
    blocks: u32,
}

impl Level {
    pub fn new(size: [usize; 2], psm: Psm) -> Result<Self> {
        let qwords = Self::row_qwords(size[0], psm) * size[1];
        let texels = Rc::try_new(memory::filled(Qword::ZERO, qwords)?)?;
        Ok(Self {
            size: size.map(|side| side as u16),
            psm,
            texels,
            blocks: footprint(size.map(|side| side as u32), psm),
        })
    }

    fn row_qwords(width: usize, psm: Psm) -> usize {
        (width * psm.bits() as usize).div_ceil(8 * size_of::<Qword>())
    }

    fn pitch(&self) -> usize {
        Self::row_qwords(self.size[0].into(), self.psm) * size_of::<Qword>()
    }

    /// With the padding of the rows, which stays inside a block.
    pub fn padded_size(&self) -> [u16; 2] {
        [(self.pitch() * 8 / self.psm.bits() as usize) as u16, self.size[1]]
    }

    /// TBW: whole pages.
    pub fn buffer_width(&self) -> u32 {
        u32::from(self.size[0]).next_multiple_of(self.psm.page_size().0) / WIDTH_UNIT
    }

    pub fn blocks(&self) -> u32 {
        self.blocks
    }

    /// The bytes to write to. If a transfer still needs the old ones, it keeps them.
    fn bytes_mut(&mut self) -> Result<&mut [u8]> {
        if Rc::strong_count(&self.texels) > 1 {
            self.texels = Rc::try_new(memory::collect(self.texels.iter().copied())?)?;
        }
        Ok(bytemuck::cast_slice_mut(Rc::make_mut(&mut self.texels).as_mut_slice()))
    }

    /// Writes the part of `picture` that falls inside when its corner is at `[x, y]`.
    pub fn write(&mut self, base: BaseFormat, [x, y]: [i32; 2], picture: &Picture) -> Result {
        let (pitch, texel) = (self.pitch(), self.psm.bits() as usize / 8);
        let [skipped_x, skipped_y, x, y] = [-x, -y, x, y].map(|value| value.max(0) as usize);
        let end = usize::from(self.size[0]) * texel;
        for (row, colors) in self.bytes_mut()?.chunks_mut(pitch).skip(y).zip(picture.rows().skip(skipped_y)) {
            base.encode(
                colors.get(skipped_x..).unwrap_or(&[]),
                row.get_mut(x * texel..end).unwrap_or(&mut []),
            );
        }
        Ok(())
    }

    /// Its colours, with the GS's alpha.
    pub fn picture(&self, base: BaseFormat) -> Result<Picture> {
        let mut picture = Picture::new(self.size[0].into(), self.size[1].into())?;
        for (colors, row) in
            picture.rows_mut().zip(bytemuck::cast_slice::<_, u8>(&self.texels).chunks(self.pitch()))
        {
            match base.palette() {
                Some(palette) => {
                    colors.iter_mut().zip(row).for_each(|(color, &index)| *color = palette.color(index))
                }
                None => colors.copy_from_slice(&row.as_chunks().0[..colors.len()]),
            }
        }
        Ok(picture)
    }

    /// From colours that have the GS's alpha.
    fn from_picture(picture: &Picture, psm: Psm) -> Result<Self> {
        let mut level = Self::new([picture.width, picture.height], psm)?;
        let pitch = level.pitch();
        for (row, colors) in level.bytes_mut()?.chunks_mut(pitch).zip(picture.rows()) {
            match psm {
                Psm::Ct16 => row
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(colors)
                    .for_each(|(texel, &color)| *texel = narrow(color)),
                _ => row.as_chunks_mut().0[..colors.len()].copy_from_slice(colors),
            }
        }
        Ok(level)
    }
}

/// The blocks up to that of the last texel, which may be early in a page: the next image can start there.
fn footprint([width, height]: [u32; 2], psm: Psm) -> u32 {
    let (page, block) = (psm.page_size(), psm.block_size());
    let (column, row) = ((width - 1) % page.0 / block.0, (height - 1) % page.1 / block.1);
    // A block's number in its page interleaves the bits of its column and its row.
    let (even, odd) = if psm == Psm::Ct16 { (row, column) } else { (column, row) };
    let spread = |value: u32| (0..3).map(|bit| (value >> bit & 1) << (2 * bit)).sum::<u32>();
    (psm.pages(width, height) - 1) * BLOCKS_PER_PAGE + spread(even) + 2 * spread(odd) + 1
}

/// Five bits a colour, and one of alpha.
fn narrow([r, g, b, a]: Rgba) -> [u8; 2] {
    let [r, g, b] = [r, g, b].map(|value| u16::from(value.saturating_add(4) / 8));
    (r | g << 5 | b << 10 | u16::from(a != 0) << 15).to_le_bytes()
}

/// The levels that are resident together.
pub struct Image {
    pub levels: Vec<Level>,
    pub palette: Option<Palette>,
    /// Its first block, while it is resident.
    pub place: Cell<Option<u32>>,
}

impl Image {
    /// The GS's limit.
    pub const MOST_LEVELS: usize = 7;

    /// Shares the texels of `levels` if it can. To fit in `capacity` blocks, it goes to 16 bits if its alpha
    /// allows, and then to half the size.
    pub fn new<'a>(
        levels: impl Iterator<Item = &'a Level> + Clone,
        base: BaseFormat,
        variant: Variant,
        capacity: u32,
    ) -> Result<Self> {
        let as_given = levels.clone().take(Self::MOST_LEVELS);
        let mut image =
            Self { levels: memory::with_capacity(Self::MOST_LEVELS)?, palette: None, place: Cell::new(None) };
        if variant == Variant::Plain && as_given.clone().map(Level::blocks).sum::<u32>() <= capacity {
            image.levels.extend(as_given.cloned());
            image.palette = base.palette();
            return Ok(image);
        }

        let mut pictures = memory::with_capacity(levels.clone().count())?;
        for level in levels {
            let mut picture = level.picture(base)?;
            picture.colors.iter_mut().for_each(|color| *color = variant.of(*color));
            pictures.push(picture);
        }
        let is_cutout = pictures[0].colors.iter().all(|&[.., a]| a == 0 || a == gs_alpha(u8::MAX));
        let formats = if is_cutout { &[Psm::Ct32, Psm::Ct16][..] } else { &[Psm::Ct32] };
        loop {
            for &psm in formats {
                image.levels.clear();
                for picture in pictures.iter().take(Self::MOST_LEVELS) {
                    image.levels.push(Level::from_picture(picture, psm)?);
                }
                if image.levels.iter().map(Level::blocks).sum::<u32>() <= capacity {
                    return Ok(image);
                }
            }
            let largest = pictures.remove(0);
            if pictures.is_empty() {
                pictures.push(largest.halved()?);
            }
        }
    }

    /// A piece of a picture.
    pub fn tile(picture: &Picture, [x, y]: [usize; 2], size: [usize; 2]) -> Result<Self> {
        let mut level = Level::new(size, Psm::Ct32)?;
        level.write(BaseFormat::Rgba, [-(x as i32), -(y as i32)], picture)?;
        Ok(Self { levels: memory::filled(level, 1)?, palette: None, place: Cell::new(None) })
    }

    pub fn size(&self) -> [u16; 2] {
        self.levels[0].size
    }

    /// Each level's first block, if the image starts at `start`.
    pub fn layout(&self, start: u32) -> impl Iterator<Item = (u32, &Level)> {
        self.levels
            .iter()
            .scan(start, |next, level| Some((core::mem::replace(next, *next + level.blocks()), level)))
    }
}
