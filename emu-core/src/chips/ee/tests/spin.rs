//! Loops that wait for a device. The reference is a run with an observer that is shown every lap.

use ps2_hw::dma::{Channel, Status};
use ps2_hw::ee::{Gpr, Op::*};
use ps2_hw::gs::{Psm, Reg};

use super::*;
use crate::base::interests::Interests;
use crate::chips::ee::Registers;
use crate::chips::ee::spin::Spun;
use crate::machine::observe::Observer;
use crate::testing::seeded;
use crate::tools::profile::Profile;
use crate::{Cycles, Stats};

/// The registers that the code is given, or works in.
const PACKET: u32 = 1;
const DMAC: u32 = 2;
const CHANNEL: u32 = 3;
const QWORDS: u32 = 4;
const CHANNEL_BIT: u32 = 5;
const START: u32 = 6;
const TRANSFERS: u32 = 7;
const TIMEOUT: u32 = 8;
const SEEN: u32 = 9;
const ELSEWHERE: u32 = 10;
const GIF: u32 = 11;
const CSR: u32 = 12;
const LOADED: u32 = 13;

#[derive(Clone, Copy, Debug)]
enum Wait {
    /// As gsKit does it.
    Condition,
    /// As the SDK does it, which has a time-out if that is not zero.
    Channel { timeout: u32 },
    /// For the channel, with so many more instructions in each lap.
    SlowChannel(i32),
    /// For the channel, and then until GIF_STAT shows that all has gone, which no event announces.
    Gif,
    /// For the channel, and then for a horizontal sync in CSR. That is no event either.
    Scanline,
    /// With a load that goes through the data cache in each lap.
    ChannelAndMemory,
}

impl Wait {
    fn any() -> impl Strategy<Value = Self> {
        prop_oneof![
            Just(Self::Condition),
            prop_oneof![Just(0), Just(0), 1..3000u32].prop_map(|timeout| Self::Channel { timeout }),
            (0..120).prop_map(Self::SlowChannel),
            Just(Self::Gif),
            Just(Self::Scanline),
            Just(Self::ChannelAndMemory),
        ]
    }

    fn code(self) -> Vec<u32> {
        let look = [i(Lw, SEEN, CHANNEL, 0), i(Andi, SEEN, SEEN, 0x100)];
        match self {
            Self::Condition => vec![i(Bc0t, 0, 0, 5), NOP, i(Bc0t, 0, 0, 3), NOP, i(Bc0f, 0, 0, -5), NOP],
            Self::Channel { timeout } => {
                let unless_timed = [i(Beq, 0, SEEN, 5), NOP, i(Blez, 0, TIMEOUT, -5), NOP];
                let count_down = [i(Bne, START, TIMEOUT, -7), i(Addiu, TIMEOUT, TIMEOUT, -1)];
                let limit = if timeout == 0 { 0 } else { 0x101 + timeout as i32 };
                [&[i(Ori, TIMEOUT, 0, limit)], &look[..], &unless_timed, &count_down].concat()
            }
            Self::SlowChannel(padding) => {
                let leave = [i(Beq, 0, SEEN, padding + 3), NOP];
                [&look[..], &leave, &vec![NOP; padding as usize], &[i(Bgez, 0, GIF, -padding - 5), NOP]]
                    .concat()
            }
            Self::Gif => {
                let look = [i(Lw, SEEN, GIF, 0x20), r(Sltu, SEEN, 0, SEEN)];
                let rest = [i(Beq, 0, SEEN, 3), NOP, i(Bgez, 0, GIF, -5), NOP];
                [&Self::Channel { timeout: 0 }.code(), &look[..], &rest].concat()
            }
            Self::Scanline => {
                const HSINT: i32 = 4;
                let clear = [i(Ori, SEEN, 0, HSINT), i(Sw, SEEN, CSR, 0)];
                let look = [i(Lw, SEEN, CSR, 0), i(Andi, SEEN, SEEN, HSINT)];
                let rest = [i(Bne, 0, SEEN, 3), NOP, i(Bgez, 0, GIF, -5), NOP];
                [&Self::Channel { timeout: 0 }.code(), &clear[..], &look, &rest].concat()
            }
            Self::ChannelAndMemory => {
                let rest = [i(Beq, 0, SEEN, 4), NOP, i(Lw, LOADED, PACKET, 0), i(Bgez, 0, GIF, -6), NOP];
                [&look[..], &rest].concat()
            }
        }
    }
}

#[derive(Clone, Debug)]
enum Load {
    /// Of these sizes. The GIF stands still while each is drawn.
    Sprites(Vec<u64>),
    /// Of so many rows of 16 quadwords, after a sprite of this size. The GIF moves all the time.
    Image { rows: u64, psm: Psm, sprite: u64 },
}

impl Load {
    fn any() -> impl Strategy<Value = Self> {
        let psm = prop::sample::select(&[Psm::Ct32, Psm::Ct16, Psm::T8, Psm::T4][..]);
        prop_oneof![
            prop::collection::vec(1..30u64, 1..40).prop_map(Self::Sprites),
            (1..120u64, psm, 0..10u64).prop_map(|(rows, psm, sprite)| Self::Image { rows, psm, sprite })
        ]
    }

    /// With a VIF code in front, which the GIF's own channel is not given.
    fn packet(&self) -> Vec<[u64; 2]> {
        const SPRITE: u64 = 6;
        const EOP: u64 = 1 << 15;
        const IMAGE: u64 = 2 << 58;
        const DIRECT: u64 = 0x50 << 24;
        let corner = |x: u64, y: u64| (Reg::Xyz2, (16 * x) | (16 * y) << 16);
        let mut writes =
            vec![(Reg::Frame1, 10 << 16), (Reg::Scissor1, 639 << 16 | 447 << 48), (Reg::Prim, SPRITE)];
        let mut qwords = 0;
        match *self {
            Self::Sprites(ref sizes) => {
                writes.extend(sizes.iter().flat_map(|size| [corner(0, 0), corner(10 * size, 7 * size)]))
            }
            Self::Image { rows, psm, sprite } => {
                let width = 16 * 128 / u64::from(psm.bits());
                let buffer = 8 << 48 | u64::from(psm.into_bits()) << 56;
                writes.extend([corner(0, 0), corner(10 * sprite, 7 * sprite)]);
                writes.extend([
                    (Reg::BitBltBuf, buffer),
                    (Reg::TrxReg, width | rows << 32),
                    (Reg::TrxDir, 0),
                ]);
                qwords = 16 * rows;
            }
        }
        let mut packet = vec![[0, 0], [writes.len() as u64 | 1 << 60, 0xE]];
        packet.extend(writes.into_iter().map(|(reg, value)| [value, reg as u64]));
        packet.push([qwords | EOP | IMAGE, 0]);
        packet.extend((0..qwords).map(|qword| [qword; 2]));
        packet[0][1] = (DIRECT | (packet.len() as u64 - 1)) << 32;
        packet
    }
}

struct EveryLap;

impl Observer for EveryLap {
    fn interests(&self) -> Interests {
        Interests::INSTRUCTIONS
    }
}

/// Sends the load three times. After each wait, the EE misses its cache, which costs more while the bus is in use.
fn run(
    wait: Wait,
    load: &Load,
    channel: Channel,
    interrupts: bool,
    observe: impl FnOnce(&mut Machine),
) -> Machine {
    let packet = load.packet();
    let skipped = u32::from(channel == Channel::Gif);
    let send = [
        i(Sw, CHANNEL_BIT, DMAC, 0x10),
        i(Sw, CHANNEL_BIT, DMAC, 0x20),
        i(Sw, PACKET, CHANNEL, 0x10),
        i(Sw, QWORDS, CHANNEL, 0x20),
        i(Sw, START, CHANNEL, 0),
    ];
    let miss =
        [i(Addiu, ELSEWHERE, ELSEWHERE, 64), i(Lw, LOADED, ELSEWHERE, 0), i(Addiu, TRANSFERS, TRANSFERS, -1)];
    let mut code = [&send[..], &wait.code(), &miss].concat();
    code.extend([i(Bne, 0, TRANSFERS, -1 - code.len() as i32), NOP]);

    let (machine, _) = run_on(Engine::Jit, &code, |machine| {
        observe(machine);
        let devices = &mut machine.board.devices;
        devices.memory.write_at(DATA, bytemuck::cast_slice::<_, u32>(&packet));
        devices.datapath.dmac.status = Status::new().with_mask(if interrupts { channel.bit() } else { 0 });
        for (register, value) in [
            (PACKET, DATA + 16 * skipped),
            (DMAC, 0x1000_E000),
            (CHANNEL, 0x1000_9000 + 0x1000 * skipped),
            (QWORDS, packet.len() as u32 - skipped),
            (CHANNEL_BIT, channel.bit().into()),
            (START, 0x101),
            (TRANSFERS, 3),
            (ELSEWHERE, 0x00F0_0000),
            (GIF, 0x1000_3000),
            (CSR, 0x1200_1000),
        ] {
            machine.ee.regs.set32(Gpr::from_bits(register as u8), value);
        }
    });
    machine
}

fn state(machine: &Machine, channel: Channel) -> (Stats, Registers, [Cycles; 3]) {
    let datapath = &machine.board.devices.datapath;
    let clocks = [datapath.dmac.channel(channel).at, datapath.gif.fifo_at, datapath.gif.free_at()];
    (machine.stats(), machine.ee.regs.clone(), clocks)
}

/// What a profile must say, whether or not it has seen each lap.
#[derive(Debug, PartialEq)]
struct Totals {
    /// Each instruction's pc and runs.
    runs: Vec<(u32, u64)>,
    ee_time: u64,
    dma_bytes: u64,
}

fn profiled(machine: &mut Machine) -> Option<Totals> {
    let Profile { instructions, traffic, .. } = machine.finish_profile()?;
    let mut runs: Vec<_> = instructions.iter().map(|cost| (cost.pc, cost.runs)).collect();
    runs.sort_unstable();
    let ee_time = instructions.iter().map(|cost| cost.busy.0 + cost.waiting.0).sum();
    Some(Totals { runs, ee_time, dma_bytes: traffic.dma_bytes.iter().sum() })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn going_round_without_running_changes_no_count(
        wait in Wait::any(),
        load in Load::any(),
        channel in prop::sample::select(&[Channel::Gif, Channel::Gif, Channel::Vif1][..]),
        interrupts: bool,
        watch in Watch::any(),
    ) {
        // The kernel takes an interrupt's cause away, and the condition with it.
        let interrupts = interrupts && !matches!(wait, Wait::Condition);
        let mut spun = run(wait, &load, channel, interrupts, |machine| watch.start(machine));
        let mut reference = run(wait, &load, channel, interrupts, |machine| {
            watch.start(machine);
            machine.observe(EveryLap);
        });
        prop_assert_eq!(reference.ee.spun.repeated, 0);
        prop_assert_eq!(state(&reference, channel), state(&spun, channel));
        prop_assert_eq!(profiled(&mut reference), profiled(&mut spun));
        prop_assert_eq!(format!("{:?}", reference.findings()), format!("{:?}", spun.findings()));
    }
}

#[test]
fn laps_are_skipped_while_nothing_can_change_and_repeated_while_something_can() {
    let sprites = Load::Sprites(vec![29; 40]);
    let shares = |wait, load: &Load, watch: Watch| {
        let machine = run(wait, load, Channel::Gif, false, |machine| watch.start(machine));
        let Spun { repeated, skipped } = machine.ee.spun;
        [repeated, skipped].map(|instructions| 100 * instructions / machine.stats().ee_instructions)
    };
    for wait in [Wait::Condition, Wait::Channel { timeout: 0 }] {
        for watch in [Watch::None, Watch::Profile, Watch::Checks] {
            let [_, skipped] = shares(wait, &sprites, watch);
            let [_, in_upload] = shares(wait, &Load::Image { rows: 400, psm: Psm::Ct32, sprite: 0 }, watch);
            assert!(skipped > 80 && in_upload > 70, "{wait:?}, {watch:?}: {skipped}% and {in_upload}%");
        }
    }
    // Nearly all of this fits in the FIFO.
    let [repeated, skipped] = shares(Wait::Gif, &Load::Sprites(vec![29; 6]), Watch::None);
    assert!(repeated > 80 && skipped == 0, "{repeated}% and {skipped}%");
    for wait in [Wait::Channel { timeout: 2000 }, Wait::ChannelAndMemory] {
        assert_eq!(shares(wait, &sprites, Watch::None), [0, 0], "{wait:?}");
    }
}

#[test]
fn the_profile_takes_skipped_laps_for_waiting() {
    for wait in [Wait::Condition, Wait::Channel { timeout: 0 }] {
        let mut machine =
            run(wait, &Load::Sprites(vec![29; 40]), Channel::Gif, false, Machine::start_profile);
        let instructions = machine.finish_profile().unwrap().instructions;
        let busy: u64 = instructions.iter().map(|cost| cost.busy.0).sum();
        let waiting: u64 = instructions.iter().map(|cost| cost.waiting.0).sum();
        assert!(busy < 2000 && waiting > 1_000_000, "{wait:?}: {busy} and {waiting}");
    }
}
