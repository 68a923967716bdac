//! UNPACK: expanding packed vectors into VU memory.

use std::array::from_fn;

use byteorder::{ByteOrder, LittleEndian};
use ps2_hw::vif::{AddMode, MaskSource, UnpackFormat};

use ps2_hw::vu::{Field, Fields};

use super::Vif;
use crate::base::trace::Unpacked;
use crate::base::units::VuId;

/// For each field, all ones if the mask takes it from one source.
#[derive(Clone, Copy)]
struct Choice {
    input: [u32; 4],
    row: [u32; 4],
    column: [u32; 4],
    old: [u32; 4],
}

/// By one write cycle's byte of the mask.
static CHOICES: [Choice; 256] = {
    let mut choices = [Choice { input: [0; 4], row: [0; 4], column: [0; 4], old: [0; 4] }; 256];
    let mut index = 0;
    while index < 4 * choices.len() {
        let choice = &mut choices[index / 4];
        let field = index % 4;
        let fields = match MaskSource::of(index as u32 / 4, 0, field) {
            MaskSource::Input => &mut choice.input,
            MaskSource::Row => &mut choice.row,
            MaskSource::Column => &mut choice.column,
            MaskSource::Keep => &mut choice.old,
        };
        fields[field] = u32::MAX;
        index += 1;
    }
    choices
};

/// The vector with this number in `input`, of `FIELDS` fields of `WIDTH` bytes, sign-extended.
#[inline(always)]
fn read<const FIELDS: usize, const WIDTH: usize>(input: &[u8], number: usize) -> [u32; 4] {
    let start = number * FIELDS * WIDTH;
    // Two fields repeat. Three take what comes next for w, as consoles roughly do.
    let fields = if FIELDS < 3 { FIELDS } else { 4 };
    let vector = |bytes: &[u8]| {
        // Taken field by field, this would not become one load.
        if WIDTH * fields == size_of::<u128>() {
            return bytemuck::pod_read_unaligned::<[u32; 4]>(bytes).map(u32::from_le);
        }
        from_fn(|index| {
            let field = &bytes[WIDTH * (index % fields)..];
            match WIDTH {
                1 => field[0] as i8 as u32,
                2 => LittleEndian::read_i16(field) as u32,
                _ => LittleEndian::read_u32(field),
            }
        })
    };
    match input.get(start..start + WIDTH * fields) {
        Some(bytes) => vector(bytes),
        None => vector(&padded(input, start)),
    }
}

#[inline(always)]
fn read_colour(input: &[u8], number: usize) -> [u32; 4] {
    let colour = read::<1, 2>(input, number)[0];
    [colour << 3, colour >> 2, colour >> 7, (colour >> 8) & 0x80].map(|channel| channel & 0xF8)
}

/// The last of `input`, from `start` on, and then zeroes.
#[cold]
fn padded(input: &[u8], start: usize) -> [u8; 16] {
    let mut bytes = [0; 16];
    let rest = input.get(start..).unwrap_or_default();
    bytes[..rest.len()].copy_from_slice(rest);
    bytes
}

impl Vif {
    /// CL and WL. A WL of 0 means 256.
    fn lengths(&self) -> (usize, usize) {
        (self.cycle.cl().into(), if self.cycle.wl() == 0 { 256 } else { self.cycle.wl().into() })
    }

    /// The words of input that the current UNPACK takes.
    pub(super) fn unpack_words(&self) -> usize {
        let (cl, wl) = self.lengths();
        let count = self.code.count() as usize;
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

    fn first_target(&self) -> usize {
        let tops = if self.unpack().from_tops() && self.unit == VuId::Vu1 { self.tops } else { 0 };
        (self.unpack().address() + tops).into()
    }

    /// The address of each quadword that the current UNPACK writes, and its place in the write cycle.
    #[inline(always)]
    fn targets(&self, qwords: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (cl, wl) = self.lengths();
        let mut address = self.first_target();
        let mut cycle = 0;
        (0..self.code.count()).map(move |_| {
            let target = (address & (qwords - 1), cycle);
            address += 1;
            cycle += 1;
            if cycle == wl {
                address += cl.saturating_sub(wl);
                cycle = 0;
            }
            target
        })
    }

    #[inline(never)]
    fn expand(&mut self, input: &[u8], memory: &mut [[u32; 4]], read: impl Fn(&[u8], usize) -> [u32; 4]) {
        let unpack = self.unpack();
        let (cl, wl) = self.lengths();
        let mask = self.unpack_mask();
        let format = unpack.format();
        let columns = self.column;
        let mode = if format == UnpackFormat::V4_5 { AddMode::Normal } else { self.mode };
        let is_cut = unpack.unsigned() && format != UnpackFormat::V4_5;
        let kept =
            if is_cut { u32::MAX >> (32 - 8 * format.vector_bytes() / format.fields()) } else { u32::MAX };
        let added = if matches!(mode, AddMode::Offset | AddMode::Difference) { u32::MAX } else { 0 };
        let changes_row = matches!(mode, AddMode::Difference | AddMode::Replace);
        let choice = |cycle: usize| CHOICES[usize::from(mask.to_le_bytes()[cycle])];
        let mut row = self.row;

        // Most treat every vector alike, and put them equally far apart.
        if !changes_row && (wl == 1 && cl > 0 || wl == cl && mask == 0) {
            let first = self.first_target();
            let step = cl / wl;
            let choice = choice(0);
            let fixed: [u32; 4] = from_fn(|i| row[i] & choice.row[i] | columns[0] & choice.column[i]);
            let last = memory.len() - 1;
            let count = self.code.count() as usize;
            // And most of those only copy.
            if mask == 0 && added == 0 && kept == u32::MAX {
                for index in 0..count {
                    memory[(first + index * step) & last] = read(input, index);
                }
                return;
            }
            for index in 0..count {
                let vector = read(input, index);
                let target = &mut memory[(first + index * step) & last];
                let taken = |i: usize| (vector[i] & kept).wrapping_add(row[i] & added) & choice.input[i];
                *target = from_fn(|i| taken(i) | fixed[i] | target[i] & choice.old[i]);
            }
            return;
        }
        let mut next = 0;
        for (address, cycle) in self.targets(memory.len()) {
            let vector = read(input, next);
            let old = memory[address];
            let choice = choice(cycle.min(3));
            let column = columns[cycle.min(3)];
            // A filling write has no input of its own. Where it is not masked, it sees the next vector.
            next += usize::from(cycle < cl);
            let taken: [u32; 4] =
                from_fn(|i| (vector[i] & kept).wrapping_add(row[i] & added) & choice.input[i]);
            memory[address] = from_fn(|i| {
                taken[i] | row[i] & choice.row[i] | column & choice.column[i] | old[i] & choice.old[i]
            });
            if changes_row {
                row = from_fn(|i| taken[i] | row[i] & !choice.input[i]);
            }
        }
        self.row = row;
    }
}
