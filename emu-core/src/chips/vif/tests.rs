use proptest::prelude::*;
use ps2_hw::dma::{Channel, ChannelRegister, Chcr};
use ps2_hw::gif::{self, AddressData, GifStat, GifTag};
use ps2_hw::gs::{Privileged, Reg};
use ps2_hw::intc::{I_STAT, Interrupt};
use ps2_hw::vif::{Command, Fbrst, MaskSource, Stat, Unpack, UnpackFormat, VIF1_BASE, VifCode, register};
use ps2_hw::vu::Pair;

use crate::testing::{Bench, seeded};

fn code(command: Command, immediate: u16) -> u32 {
    VifCode::of(command, immediate).into_bits()
}

fn unpack(format: UnpackFormat, count: u8) -> Unpack {
    Unpack::new().with_format(format).with_num(count)
}

fn stcycl(cl: u8, wl: u8) -> u32 {
    VifCode::stcycl(cl, wl).into_bits()
}

impl Bench {
    /// Sends words by DMA, and gives them time.
    fn send(&mut self, channel: Channel, words: &[u32]) {
        let address = 0x10_0000 * (1 + channel as u32);
        self.board.devices.memory.write_at(address, &[words, &[0; 3]].concat());
        self.write(channel.address(ChannelRegister::Madr), address);
        self.write(channel.address(ChannelRegister::Qwc), words.len().div_ceil(4) as u32);
        self.write(
            channel.address(ChannelRegister::Chcr),
            Chcr::new().with_from_memory(true).with_str(true).into_bits(),
        );
        self.pass(5000);
    }

    fn vu1(&self, qwords: usize) -> Vec<[u32; 4]> {
        bytemuck::cast_slice(&self.board.devices.datapath.vu1.data()[..qwords]).to_vec()
    }

    fn label(&mut self) -> u32 {
        self.read(Privileged::SigLblId.address() + 4)
    }
}

fn unpacked(words: &[u32], qwords: usize) -> Vec<[u32; 4]> {
    let mut bench = Bench::new();
    bench.send(Channel::Vif1, &[&[stcycl(1, 1)], words].concat());
    bench.vu1(qwords)
}

/// A GIF packet that sets the GS's label.
fn label_packet(value: u32) -> [u32; 8] {
    let write = AddressData::write(Reg::Label, (0xFFFF_FFFF << 32) | u64::from(value));
    bytemuck::cast([GifTag::address_data(1).with_eop(true).into_bits(), write.into_bits()])
}

#[test]
fn each_format_expands_to_four_fields() {
    use UnpackFormat::*;
    for (format, unsigned, want) in [
        (S16, false, [0xFFFF_9988; 4]),
        (V2_8, false, [0xFFFF_FF88, 0xFFFF_FF99, 0xFFFF_FF88, 0xFFFF_FF99]),
        (V2_16, true, [0x9988, 0x3B2A, 0x9988, 0x3B2A]),
        (V4_8, true, [0x88, 0x99, 0x2A, 0x3B]),
        (V4_5, true, [0x40, 0x60, 0x30, 0x80]),
    ] {
        assert_eq!(
            unpacked(&[unpack(format, 1).with_unsigned(unsigned).into_bits(), 0x3B2A_9988], 1),
            [want],
            "{format:?}"
        );
    }
}

#[test]
fn a_short_write_cycle_skips_and_a_long_one_fills() {
    let scalars = unpack(UnpackFormat::S32, 3);
    assert_eq!(unpacked(&[stcycl(3, 2), scalars.into_bits(), 1, 2, 3], 4), [[1; 4], [2; 4], [0; 4], [3; 4]]);
    let fill_from_row = [code(Command::Strow, 0), 5, 6, 7, 8, code(Command::Stmask, 0), 0x5500];
    let words = [&fill_from_row[..], &[stcycl(1, 2), scalars.with_masked(true).into_bits(), 1, 2]].concat();
    assert_eq!(unpacked(&words, 3), [[1; 4], [5, 6, 7, 8], [2; 4]]);
}

#[test]
fn difference_mode_sums_into_the_row() {
    let words = [
        code(Command::Strow, 0),
        10,
        20,
        30,
        40,
        code(Command::Stmod, 2),
        unpack(UnpackFormat::S32, 2).into_bits(),
        1,
        2,
    ];
    assert_eq!(unpacked(&words, 2), [[11, 21, 31, 41], [13, 23, 33, 43]]);
}

#[test]
fn each_start_turns_to_the_other_buffer() {
    let end = Pair { upper: Pair::NOP.upper.with_e(true), ..Pair::NOP };
    let program: [u32; 4] = bytemuck::cast([end.into_bits(), Pair::NOP.into_bits()]);
    let batch = |value| {
        [unpack(UnpackFormat::S32, 1).with_from_tops(true).into_bits(), value, code(Command::Mscal, 0)]
    };
    let set_up = [code(Command::Base, 1), code(Command::Offset, 2), VifCode::mpg(0, 2).into_bits()];
    let words = [&set_up[..], &program, &batch(7), &batch(8), &batch(9)].concat();
    assert_eq!(unpacked(&words, 4), [[0; 4], [9; 4], [0; 4], [8; 4]]);
}

#[test]
fn an_interrupt_bit_or_an_undefined_code_stalls_until_it_is_cancelled() {
    for (stalling, flags) in
        [(0x8000_0000, Stat::new().with_vis(true).with_int(true)), (0x0800_0000, Stat::new().with_er1(true))]
    {
        let mut bench = Bench::new();
        bench.send(Channel::Vif1, &[stalling, code(Command::Mark, 7)]);
        assert_eq!(bench.read(VIF1_BASE + register::STAT) & !3, flags.into_bits());
        assert_eq!(
            (bench.read(I_STAT), bench.read(VIF1_BASE + register::MARK)),
            (Interrupt::Vif1.bit().into(), 0)
        );
        bench.write(VIF1_BASE + register::FBRST, Fbrst::new().with_stc(true).into_bits());
        bench.pass(100);
        assert_eq!(bench.read(VIF1_BASE + register::MARK), 7);
    }
}

#[test]
fn masked_path3_waits_while_path2_goes() {
    let mut bench = Bench::new();
    bench.send(Channel::Vif1, &[VifCode::mskpath3(true).into_bits()]);
    bench.send(Channel::Gif, &label_packet(3));
    bench.send(Channel::Vif1, &[&[0, 0, 0, code(Command::Direct, 2)], &label_packet(2)[..]].concat());
    let stat = GifStat::from_bits(bench.read(gif::GIF_STAT));
    assert_eq!((bench.label(), stat.m3p(), stat.fqc()), (2, true, 2));
    bench.send(Channel::Vif1, &[VifCode::mskpath3(false).into_bits()]);
    assert_eq!(bench.label(), 3);
}

#[test]
fn a_path_keeps_the_gif_to_the_end_of_its_packet() {
    let mut bench = Bench::new();
    let on_path3 = label_packet(3);
    bench.send(Channel::Gif, &on_path3[..4]);
    bench.send(Channel::Vif1, &[&[0, 0, 0, code(Command::Direct, 2)], &label_packet(2)[..]].concat());
    assert_eq!((bench.label(), Stat::from_bits(bench.read(VIF1_BASE + register::STAT)).vgw()), (0, true));
    bench.send(Channel::Gif, &on_path3[4..]);
    assert_eq!(bench.label(), 2);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn an_unpack_equals_the_rules_applied_field_by_field(
        bits in any::<u32>(),
        (count, cl, wl, mode) in (1..40usize, 1..4usize, 1..4usize, 0..4u16),
        (mask, row, column) in any::<(u32, [u32; 4], [u32; 4])>(),
        input in prop::collection::vec(any::<u32>(), 160),
    ) {
        let unpack = Unpack::from_bits(bits & 0x1F00_403F | 0x6000_0000).with_num(count as u8);
        let format = unpack.format();
        prop_assume!(!matches!(format, UnpackFormat::Undefined | UnpackFormat::V4_5));
        let fields = format.fields();
        let stride = format.vector_bytes();
        let input = &input[..((0..count).filter(|index| index % wl < cl).count() * stride).div_ceil(4)];
        let field_at = |start: usize| {
            let bytes = bytemuck::cast_slice::<_, u8>(input).get(start..start + stride / fields)?;
            let sign = if unpack.unsigned() { 0 } else { (bytes[bytes.len() - 1] as i8 >> 7) as u32 };
            Some(bytes.iter().rev().fold(sign, |value, &byte| value << 8 | u32::from(byte)))
        };
        let mut want = vec![[7; 4]; 256];
        let mut sums = row;
        for (index, field) in (0..count).flat_map(|index| (0..4).map(move |field| (index, field))) {
            let (block, cycle) = (index / wl, index % wl);
            let start = (block * cl.min(wl) + cycle.min(cl)) * stride;
            let value = field_at(start + stride / fields * if fields < 3 { field % fields } else { field }).unwrap_or(0);
            let target = &mut want[usize::from(unpack.address()) + block * cl.max(wl) + cycle][field];
            match MaskSource::of(if unpack.masked() { mask } else { 0 }, cycle, field) {
                MaskSource::Input => {
                    *target = value.wrapping_add(if matches!(mode, 1 | 2) { sums[field] } else { 0 });
                    sums[field] = if mode >= 2 { *target } else { sums[field] };
                }
                MaskSource::Row => *target = sums[field],
                MaskSource::Column => *target = column[cycle],
                MaskSource::Keep => {}
            }
        }
        let settings = [code(Command::Stmask, 0), mask, code(Command::Stmod, mode), stcycl(cl as u8, wl as u8)];
        let (strow, stcol) = ([code(Command::Strow, 0)], [code(Command::Stcol, 0)]);
        let mut bench = Bench::new();
        bench.board.devices.datapath.vu1.data_mut().fill(bytemuck::cast([7; 4]));
        bench.send(Channel::Vif1, &[&settings[..], &strow, &row, &stcol, &column, &[unpack.into_bits()], input].concat());
        prop_assert_eq!(bench.vu1(256), want);
    }

    #[test]
    fn where_a_transfer_is_cut_changes_nothing(
        unpacks in prop::collection::vec((any::<u32>(), 1..40u8, 1..5u8, 1..5u8), 1..6),
        cut in any::<prop::sample::Index>(),
    ) {
        let mut words = vec![code(Command::Stmask, 0), 0x1B6C_E439];
        for (bits, count, cl, wl) in unpacks {
            let unpack = Unpack::from_bits(bits & 0x1F00_403F | 0x6000_0000).with_num(count);
            let vectors = (0..count).filter(|index| index % wl < cl).count();
            if unpack.format() != UnpackFormat::Undefined {
                words.extend([stcycl(cl, wl), unpack.into_bits()]);
                words.extend((1..).map(|n| bits.wrapping_mul(n)).take((vectors * unpack.format().vector_bytes()).div_ceil(4)));
            }
        }
        words.push(code(Command::Mark, 1));
        let (mut whole, mut parts) = (Bench::new(), Bench::new());
        whole.send(Channel::Vif1, &words);
        words.chunks(4 + 4 * cut.index(words.len() / 4 + 1)).for_each(|part| parts.send(Channel::Vif1, part));
        prop_assert_eq!(whole.read(VIF1_BASE + register::MARK), 1);
        prop_assert_eq!(whole.vu1(256), parts.vu1(256));
    }

    #[test]
    fn no_stream_makes_a_vif_panic_or_hang(words in prop::collection::vec(any::<u32>(), 1..300), channel in 0..3usize) {
        let mut bench = Bench::new();
        [0x1000_3800, VIF1_BASE].into_iter().for_each(|base| bench.write(base + register::ERR, 7));
        bench.send(Channel::ALL[channel], &words);
        prop_assert_eq!(bench.read(Channel::ALL[channel].address(ChannelRegister::Madr)) >> 20, 1 + channel as u32);
    }
}
