//! An array as VIF unpacks it. Floats, shorts and bytes travel as they are, and VU1 converts them.

use core::ops::Range;

use guest_rt::dma::Qword;
use ps2_hw::vif::{MaskSource, Unpack, UnpackFormat};

use super::{Array, Form, Role};
use crate::number::DataType::*;
use crate::render::layout::*;

const WORD: usize = size_of::<u32>();
/// VIF's mask has this many rows, of a byte each.
const MOST_LANES: usize = 4;

/// How VIF finds an array's elements in the memory where they lie. It cannot skip what it reads. So it takes each
/// stride as a few vectors, and its mask keeps all of those but one from being written.
#[derive(Clone, Copy)]
pub struct Lanes {
    /// The fewest strides that are whole quadwords.
    pub period: usize,
    /// Of one vector.
    pub bytes: usize,
    /// The vectors in a stride, and which of them is the element.
    pub count: usize,
    pub own: usize,
}

#[derive(Clone, Copy)]
pub struct Feed<'a> {
    pub array: &'a Array,
    role: Role,
    /// In a vertex, or in its twin.
    place: u16,
    /// Whether VIF and VU1 can take its values. If not, the EE makes floats of them.
    is_native: bool,
    /// Of one value as it travels, in bytes.
    width: u8,
    is_unsigned: bool,
    /// What one element takes when it is gathered.
    words: u8,
    gathered_format: UnpackFormat,
    /// Whether the elements can be copied a word at a time.
    is_aligned: bool,
    /// What fills the fields that the array lacks. VIF's row is 0, 0, 1, 1, and its column 0.
    pub mask: u32,
    /// Whether a batch must leave room for its vertices' twins.
    pub needs_twin: bool,
}

/// With the EE's own form of `mult`, which names a register for its result. The compiler would wait for each product.
#[inline(always)]
fn times([mut first, mut second, mut third]: [u32; 3], factor: usize) -> [u32; 3] {
    // SAFETY: the words are `mult $8, $8, $11`, `mult1 $9, $9, $11` and `mult $10, $10, $11`. Compiled code keeps
    // nothing in HI or LO across an `asm!`.
    unsafe {
        core::arch::asm!(
            ".word 0x010b4018, 0x712b4818, 0x014b5018",
            inout("$8") first, inout("$9") second, inout("$10") third, in("$11") factor,
            options(nomem, nostack),
        );
    }
    [first, second, third]
}

/// For vectors of `bytes`, whose values take `width` each.
fn format(width: usize, bytes: usize) -> UnpackFormat {
    use UnpackFormat::*;
    const FORMATS: [[UnpackFormat; 4]; 3] =
        [[S8, V2_8, V3_8, V4_8], [S16, V2_16, V3_16, V4_16], [S32, V2_32, V3_32, V4_32]];
    let log_width = width / 2;
    FORMATS[log_width][(bytes >> log_width) - 1]
}

impl<'a> Feed<'a> {
    /// With `as_floats`, the EE converts integers even if VU1 could.
    #[inline(always)]
    pub fn new(role: Role, array: &'a Array, as_floats: bool) -> Self {
        use MaskSource::{Column, Input, Keep, Row};
        let (place, integers, fill): (_, &[_], _) = match role {
            Role::Normal | Role::MorphNormal => (NORMAL, &[Byte, Short], [Column, Row]),
            Role::Color | Role::MorphColor | Role::InstanceColor => {
                (COLOR, if array.size == 4 { &[UnsignedByte] } else { &[] }, [Column, Row])
            }
            Role::TexCoord | Role::SecondTexCoord => (TEXCOORD, &[Short], [Row, Column]),
            Role::Weight => (WEIGHTS, &[UnsignedByte], [Column, Column]),
            Role::MatrixIndex => (MATRIX_INDICES, &[UnsignedByte], [Column, Column]),
            Role::InstancePosition => (POSITION, &[], [Column, Row]),
            _ => (POSITION, &[Short], [Column, Keep]),
        };
        let is_extra = (Role::SecondTexCoord as u8..=Role::MorphColor as u8).contains(&(role as u8));
        let sources = [Input, Column, fill[0], fill[1]];
        let mask = (array.size..4).map(|field| (sources[field] as u32) << (2 * field)).sum();
        let is_native = array.kind == Float || (!as_floats && integers.contains(&array.kind));
        let width = if is_native { array.kind.bytes() } else { WORD };
        let words = (array.size * width).div_ceil(WORD);
        Self {
            array,
            role,
            place: place + if is_extra { EXTRA } else { 0 },
            is_native,
            width: width as u8,
            is_unsigned: array.kind == UnsignedByte,
            words: words as u8,
            gathered_format: format(width, words * WORD),
            is_aligned: is_native && (array.data.start.addr() | array.step).is_multiple_of(WORD),
            mask,
            needs_twin: is_extra,
        }
    }

    /// Leaves the twin's position to a morph target.
    pub fn give_way_to_targets(&mut self) {
        if self.role == Role::MatrixIndex {
            self.place = EXTRA + MOVED_INDICES;
        }
    }

    /// Moves from the twin into a place that the vertex does not use.
    pub fn leave_twin(&mut self) {
        self.place = match self.role {
            Role::MorphVertex => COMPACT_TARGETS + POSITION,
            Role::MorphNormal => COMPACT_TARGETS + NORMAL,
            Role::SecondTexCoord => COMPACT_SECOND,
            _ => return,
        };
        self.needs_twin = false;
    }

    /// Notes in `form` what this brings, and what VU1 must do to it.
    pub fn describe(&self, form: &mut Form) {
        let half = usize::from(self.place >= EXTRA);
        if self.is_native && self.array.kind != Float && self.role != Role::MatrixIndex {
            form.integers[half] |= 1 << (self.place % EXTRA);
        }
        match self.role {
            Role::Normal => form.missing &= !HAS_NO_NORMAL,
            Role::Color => form.missing &= !HAS_NO_COLOR,
            Role::TexCoord => form.missing &= !HAS_NO_TEXCOORD,
            Role::SecondTexCoord => form.has_second_texcoords = true,
            _ => {}
        }
        if self.place % EXTRA == NORMAL {
            form.normal_scales[half] = if self.array.kind == Byte { 1.0 / 127.0 } else { 1.0 / 32767.0 };
        }
    }

    /// What tells it from a feed that would gather something else from the same memory.
    pub fn identity(&self) -> [u32; 3] {
        let Array { data, step, size, kind, .. } = *self.array;
        [
            data.start.addr() as u32,
            step as u32,
            u32::from_le_bytes([self.role as u8, size as u8, kind as u8, self.place as u8]),
        ]
    }

    fn width(&self) -> usize {
        self.width.into()
    }

    /// The code that unpacks `count` vectors of `bytes` each, from the vertex at `first` on. The first `lead` come
    /// before its own.
    pub fn unpack(&self, first: u16, lead: usize, count: usize, bytes: usize) -> Unpack {
        self.unpack_as(format(self.width(), bytes), first + self.place - lead as u16, count)
    }

    /// The same for elements that have been gathered.
    #[inline(always)]
    pub fn unpack_gathered(&self, first: u16, count: usize) -> Unpack {
        self.unpack_as(self.gathered_format, first + self.place, count)
    }

    #[inline(always)]
    fn unpack_as(&self, format: UnpackFormat, address: u16, count: usize) -> Unpack {
        let unpack = Unpack::new().with_format(format).with_masked(true).with_from_tops(true);
        unpack.with_unsigned(self.is_unsigned).with_address(address).with_num(count as u8)
    }

    /// How DMA can take the array where it is, if it can.
    #[inline]
    pub fn lanes(&self) -> Option<Lanes> {
        if self.array.buffer == 0 { None } else { self.lanes_in_buffer() }
    }

    #[inline(never)]
    fn lanes_in_buffer(&self) -> Option<Lanes> {
        /// Longer periods waste too much of each batch.
        const LONGEST: usize = 8;
        let Array { step, size, pointer, data, .. } = *self.array;
        let width = self.width();
        let period = (size_of::<Qword>() >> step.trailing_zeros().min(4)).max(1);
        if !self.is_native || period > LONGEST {
            return None;
        }
        (1..=MOST_LANES).find_map(|count| {
            let bytes = (size..=4).map(|fields| fields * width).find(|bytes| bytes * count == step)?;
            // The lanes before its own must be inside the buffer, and be aimed no lower than the batch's header.
            let own = (0..count.min(usize::from(self.place) + 2)).find(|own| {
                own * bytes <= pointer.addr()
                    && data.start.wrapping_sub(own * bytes).cast::<Qword>().is_aligned()
            })?;
            Some(Lanes { period, bytes, count, own })
        })
    }

    /// The mask that writes only its own of `lanes`.
    pub fn mask_among(&self, lanes: Lanes) -> u32 {
        const KEEP_ROW: u8 = MaskSource::Keep as u8 * 0b0101_0101;
        let mut rows = [0; MOST_LANES];
        rows[..lanes.count].fill(KEEP_ROW);
        rows[lanes.own] = self.mask as u8;
        u32::from_le_bytes(rows)
    }

    /// Of one element as it lies.
    pub fn bytes(&self) -> usize {
        self.array.size * self.width()
    }

    pub fn words(&self) -> usize {
        self.words.into()
    }

    /// Starts `words` with the elements at `indices`, which the array reaches.
    #[inline]
    pub fn gather<I: Copy + Into<u32>>(&self, indices: &[I], words: &mut [u32]) {
        match self.aligned_words() {
            Some(3) => gather_triples(self.array, indices, words),
            Some(2) => gather_aligned::<2, I>(self.array, indices, words),
            Some(1) => gather_aligned::<1, I>(self.array, indices, words),
            Some(_) => gather_aligned::<4, I>(self.array, indices, words),
            None => self.gather_any(&mut indices.iter().map(|&index| index.into() as usize), words),
        }
    }

    /// The same for consecutive elements.
    #[inline]
    pub fn gather_range(&self, mut indices: Range<usize>, words: &mut [u32]) {
        match self.aligned_words() {
            Some(3) => copy_aligned::<3>(self.array, indices, words),
            Some(2) => copy_aligned::<2>(self.array, indices, words),
            Some(1) => copy_aligned::<1>(self.array, indices, words),
            Some(_) => copy_aligned::<4>(self.array, indices, words),
            None => self.gather_any(&mut indices, words),
        }
    }

    #[inline(never)]
    fn gather_any(&self, indices: &mut dyn Iterator<Item = usize>, words: &mut [u32]) {
        for (element, index) in words.chunks_exact_mut(self.words()).zip(indices) {
            if self.is_native {
                let from = self.array.address(index);
                // SAFETY: the array reaches the element, and `words` has room for it.
                unsafe { from.copy_to_nonoverlapping(element.as_mut_ptr().cast(), self.bytes()) };
            } else {
                let floats = self.array.element(index, self.role.takes_fractions());
                element.iter_mut().zip(floats).for_each(|(word, value)| *word = value.to_bits());
            }
        }
    }

    #[inline(always)]
    fn aligned_words(&self) -> Option<usize> {
        self.is_aligned.then(|| self.words())
    }
}

/// The element at `from`, which is aligned and in its array.
#[inline(always)]
fn read<const WORDS: usize>(from: *const u8) -> [u32; WORDS] {
    // SAFETY: the array reaches the element. The rest of its last word is masked, and reading it is harmless.
    core::array::from_fn(|word| unsafe { from.cast::<u32>().wrapping_add(word).read_volatile() })
}

#[inline(never)]
#[unsafe(link_section = ".text.hot_arrays")]
fn gather_aligned<const WORDS: usize, I: Copy + Into<u32>>(array: &Array, indices: &[I], words: &mut [u32]) {
    let Array { data, step, .. } = *array;
    let at = |offset: u32| read(data.start.wrapping_add(offset as usize));
    let mut place = words[..indices.len() * WORDS].as_mut_ptr().cast::<[u32; WORDS]>();
    let mut rest = indices;
    // SAFETY: `words` has room for an element for each index. Slices of chunks would cost two divisions a call.
    unsafe {
        // Three at a time, so that each one's multiplication and loads fill the others' waits.
        while let [first, second, third, after @ ..] = rest {
            let [first, second, third] = times([*first, *second, *third].map(I::into), step);
            place.cast::<[_; 3]>().write([at(first), at(second), at(third)]);
            place = place.add(3);
            rest = after;
        }
        for &index in rest {
            place.write(at(index.into() * step as u32));
            place = place.add(1);
        }
    }
}

/// [`gather_aligned`] for positions and normals of floats, which are most of what is gathered. The loop has a load or a
/// store in every cycle. `I` is `u16` or `u32`.
#[inline(never)]
#[unsafe(link_section = ".text.hot_arrays")]
fn gather_triples<I: Copy + Into<u32>>(array: &Array, indices: &[I], words: &mut [u32]) {
    const WORDS: usize = 3;
    let (pairs, rest) = indices.as_chunks::<2>();
    let (for_pairs, for_rest) = words.split_at_mut(pairs.len() * 2 * WORDS);
    if let Some(last) = pairs.last() {
        // SAFETY: the array reaches every element, and `for_pairs` has room for them. Each lap finds the next one's
        // elements, but the last looks at its own indices again, so nothing is read past `pairs`. Compiled code keeps
        // nothing in HI or LO across an `asm!`.
        unsafe {
            core::arch::asm!(
                r"
                .set push
                .set noreorder
                .set noat
                .macro load_pair
                .if {width} == 2
                lhu   $8, 0({pair})
                lhu   $9, 2({pair})
                .else
                lw    $8, 0({pair})
                lw    $9, 4({pair})
                .endif
                .endm
                load_pair
                .word 0x010f4018                # mult $8, $8, $15
                .word 0x712f4818                # mult1 $9, $9, $15
                addu  $10, $8, {start}
                addu  $11, $9, {start}
            2:  lw    $12, 0($10)
                sltu  $24, {pair}, {last}       # whether there is another lap
                lw    $13, 4($10)
                sll   $25, $24, {log_pair}
                lw    $14, 8($10)
                addu  {pair}, {pair}, $25
                load_pair
                sw    $12, 0({place})
                .word 0x010f4018
                sw    $13, 4({place})
                .word 0x712f4818
                sw    $14, 8({place})
                lw    $12, 0($11)
                lw    $13, 4($11)
                lw    $14, 8($11)
                addu  $10, $8, {start}
                sw    $12, 12({place})
                addu  $11, $9, {start}
                sw    $13, 16({place})
                addiu {place}, {place}, 24
                bnez  $24, 2b
                sw    $14, -4({place})
                .purgem load_pair
                .set pop
                ",
                width = const size_of::<I>(),
                log_pair = const size_of::<[I; 2]>().ilog2(),
                pair = inout(reg) pairs.as_ptr() => _,
                last = in(reg) last,
                place = inout(reg) for_pairs.as_mut_ptr() => _,
                start = in(reg) array.data.start,
                in("$15") array.step,
                out("$8") _, out("$9") _, out("$10") _, out("$11") _, out("$12") _, out("$13") _, out("$14") _,
                out("$24") _, out("$25") _,
                options(nostack),
            );
        }
    }
    if let [index] = *rest {
        for_rest[..WORDS].copy_from_slice(&read::<WORDS>(array.address(index.into() as usize)));
    }
}

#[inline(never)]
#[unsafe(link_section = ".text.hot_arrays")]
fn copy_aligned<const WORDS: usize>(array: &Array, indices: Range<usize>, words: &mut [u32]) {
    let step = array.step;
    let mut from = array.address(indices.start);
    let (pairs, rest) = words.as_chunks_mut::<WORDS>().0[..indices.len()].as_chunks_mut::<2>();
    for pair in pairs {
        *pair = [read(from), read(from.wrapping_add(step))];
        from = from.wrapping_add(2 * step);
    }
    if let [last] = rest {
        *last = read(from);
    }
}
