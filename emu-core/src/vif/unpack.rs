//! UNPACK: expanding packed vectors into VU memory.

use std::array::from_fn;

use byteorder::{ByteOrder, LittleEndian};
use ps2_hw::vif::{AddMode, MaskSource, UnpackFormat};

use ps2_hw::vu::{Field, Fields};

use super::Vif;
use crate::observe::Unpacked;
use crate::vu::VuId;

/// The vector at the start of `bytes`, of `FIELDS` fields of `WIDTH` bytes.
#[inline(always)]
fn read<const FIELDS: usize, const WIDTH: usize>(bytes: &[u8], unsigned: bool) -> [u32; 4] {
    // Two fields repeat. Three take what comes next for w, as consoles roughly do.
    from_fn(|index| {
        let at = WIDTH * if FIELDS < 3 { index % FIELDS } else { index };
        let Some(field) = bytes.get(at..at + WIDTH) else { return 0 };
        if unsigned {
            LittleEndian::read_uint(field, WIDTH) as u32
        } else {
            LittleEndian::read_int(field, WIDTH) as u32
        }
    })
}

fn read_colour(bytes: &[u8], _unsigned: bool) -> [u32; 4] {
    let colour = read::<1, 2>(bytes, true)[0];
    [colour << 3, colour >> 2, colour >> 7, (colour >> 8) & 0x80].map(|channel| channel & 0xF8)
}

impl Vif {
    /// CL and WL. A WL of 0 means 256.
    fn lengths(&self) -> (usize, usize) {
        (self.cycle.cl().into(), if self.cycle.wl() == 0 { 256 } else { self.cycle.wl().into() })
    }

    /// The words of input that the current UNPACK takes.
    pub(super) fn unpack_words(&self) -> usize {
        let ((cl, wl), count) = (self.lengths(), self.code.count() as usize);
        let vectors = if wl <= cl { count } else { count / wl * cl + (count % wl).min(cl) };
        (vectors * self.unpack().format().vector_bytes()).div_ceil(4)
    }

    pub(super) fn run_unpack(&mut self, input: &[u8], memory: &mut [u128]) {
        use UnpackFormat::*;
        let memory = bytemuck::cast_slice_mut(memory);
        match self.unpack().format() {
            S32 => self.expand(input, memory, read::<1, 4>),
            S16 => self.expand(input, memory, read::<1, 2>),
            S8 => self.expand(input, memory, read::<1, 1>),
            V2_32 => self.expand(input, memory, read::<2, 4>),
            V2_16 => self.expand(input, memory, read::<2, 2>),
            V2_8 => self.expand(input, memory, read::<2, 1>),
            V3_32 => self.expand(input, memory, read::<3, 4>),
            V3_16 => self.expand(input, memory, read::<3, 2>),
            V3_8 => self.expand(input, memory, read::<3, 1>),
            V4_32 => self.expand(input, memory, read::<4, 4>),
            V4_16 => self.expand(input, memory, read::<4, 2>),
            V4_8 => self.expand(input, memory, read::<4, 1>),
            V4_5 | Undefined => self.expand(input, memory, read_colour),
        }
    }

    /// Returns what it wrote.
    #[inline(never)]
    pub(super) fn run_unpack_observed(&mut self, input: &[u8], memory: &mut [u128]) -> Vec<Unpacked> {
        let mask = self.unpack_mask();
        let written = |(address, cycle): (usize, usize)| {
            let is_written =
                |field: &Field| MaskSource::of(mask, cycle.min(3), field.index()) != MaskSource::Keep;
            let fields = Field::ALL
                .into_iter()
                .filter(is_written)
                .fold(Fields::NONE, |all, field| all | Fields::only(field));
            Unpacked { address: address as u16, fields, old: memory[address], new: 0 }
        };
        let mut wrote: Vec<_> = self.targets(memory.len()).map(written).collect();
        self.run_unpack(input, memory);
        wrote.iter_mut().for_each(|qword| qword.new = memory[usize::from(qword.address)]);
        wrote
    }

    fn unpack_mask(&self) -> u32 {
        if self.unpack().masked() { self.mask } else { 0 }
    }

    /// The address of each quadword that the current UNPACK writes, and its place in the write cycle.
    #[inline(always)]
    fn targets(&self, qwords: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (unpack, (cl, wl)) = (self.unpack(), self.lengths());
        let tops = if unpack.from_tops() && self.unit == VuId::Vu1 { self.tops } else { 0 };
        let (mut address, mut cycle) = (usize::from(unpack.address() + tops), 0);
        (0..self.code.count()).map(move |_| {
            let target = (address & (qwords - 1), cycle);
            (address, cycle) = (address + 1, cycle + 1);
            if cycle == wl {
                (address, cycle) = (address + cl.saturating_sub(wl), 0);
            }
            target
        })
    }

    fn expand(&mut self, mut input: &[u8], memory: &mut [[u32; 4]], read: impl Fn(&[u8], bool) -> [u32; 4]) {
        let (unpack, (cl, _), mask) = (self.unpack(), self.lengths(), self.unpack_mask());
        let mode = if unpack.format() == UnpackFormat::V4_5 { AddMode::Normal } else { self.mode };
        let stride = unpack.format().vector_bytes();
        for (address, cycle) in self.targets(memory.len()) {
            // A filling write has no input of its own. Where it is not masked, it sees the next vector.
            let vector = read(input, unpack.unsigned());
            if cycle < cl {
                input = input.get(stride..).unwrap_or_default();
            }
            let target = &mut memory[address];
            *target = match (mask, mode) {
                (0, AddMode::Normal) => vector,
                _ => self.mask_and_add(vector, *target, mask, mode, cycle.min(3)),
            };
        }
    }

    #[inline]
    fn mask_and_add(
        &mut self,
        input: [u32; 4],
        old: [u32; 4],
        mask: u32,
        mode: AddMode,
        cycle: usize,
    ) -> [u32; 4] {
        from_fn(|field| {
            let row = &mut self.row[field];
            match (MaskSource::of(mask, cycle, field), mode) {
                (MaskSource::Input, AddMode::Normal) => input[field],
                (MaskSource::Input, AddMode::Offset) => input[field].wrapping_add(*row),
                (MaskSource::Input, AddMode::Difference | AddMode::Replace) => {
                    *row = input[field].wrapping_add(if mode == AddMode::Difference { *row } else { 0 });
                    *row
                }
                (MaskSource::Row, _) => *row,
                (MaskSource::Column, _) => self.column[cycle],
                (MaskSource::Keep, _) => old[field],
            }
        })
    }
}
