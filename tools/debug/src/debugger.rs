//! Where the user stands in a run, and moving from there.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use emu_core::debug::{IopScene, Scene, Step};
use emu_core::vu::{Vu, VuId};
use emu_core::{Cycles, Machine};
use xgkick_inspect::edit::Edit;
use xgkick_inspect::expr::{Format, ee_registers};
use xgkick_inspect::processor::Processor;
use xgkick_inspect::sources::Sources;
use xgkick_run::{Ending, Session};

use crate::debuggee::Debuggee;
use crate::file_access::{Disk, FileAccess};
use crate::frontend::Frontend;
use crate::goal::{Direction, Goal};
use crate::points::{StopPoint, Trigger};
use crate::search::{Hit, Search};
use crate::timeline::{Moment, ScanEnd, Timeline, TraceEvent, Visitor};

/// An instruction that is this much later than a VU's step still counts as the same instant.
const SAME_INSTANT: Cycles = Cycles(128);

/// Why a run stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StopReason {
    Arrived,
    /// A breakpoint or a watchpoint, with its message.
    Point(Trigger, String),
    Interrupted,
    StartOfHistory,
    Ended(Ending),
}

/// The registers as they were at the stop before, for marking changes.
#[derive(Default)]
pub struct PreviousRegisters {
    pub vus: Option<[Vu; 2]>,
    /// In the order of [`ee_registers`].
    pub ee: Vec<u128>,
    pub iop: Vec<Option<u32>>,
}

/// The IOP's registers in the order of [`ee_registers`], with `None` for those that it lacks.
pub fn iop_registers(iop: &IopScene) -> Vec<Option<u32>> {
    ee_registers().map(|(_, register)| iop.register(register)).collect()
}

/// How things are shown.
pub struct DisplaySettings {
    pub format: Format,
    pub shows_source: bool,
    /// Columns and rows for a picture.
    pub room: (u16, u16),
    pub has_colors: bool,
    /// The command whose output follows the machine.
    pub shown: Option<String>,
}

pub struct Debugger {
    pub files: Box<dyn FileAccess>,
    pub(crate) timeline: Timeline,
    pub(crate) sources: Rc<Sources>,
    pub(crate) points: Vec<StopPoint>,
    pub(crate) points_made: usize,
    /// The processor that commands apply to.
    pub(crate) focus: Processor,
    /// The VU that was last in focus. Commands for a VU apply to it while the EE or the IOP is in focus.
    pub(crate) vu: VuId,
    pub(crate) display: DisplaySettings,
    pub(crate) previous: PreviousRegisters,
    /// The processor that is in focus at the start and the end of the run.
    home: Processor,
    present: Moment,
    /// What happens at the present moment.
    event: TraceEvent,
    time: Cycles,
    /// How many of the present pair's stall cycles have passed. `cycle` can stop within a stall.
    waited: u8,
    /// Each unit's own step at this instant, once that has been looked for.
    own_steps: [Option<Moment>; Processor::ALL.len()],
    /// A VU's breakpoints at or before this moment have been reported. A VU lags behind the EE, so a run can start
    /// before it.
    passed: Moment,
}

/// Finds a unit's first step at or after a time.
struct FirstStep {
    unit: Processor,
    time: Cycles,
    /// With its time, and whether it starts a microprogram.
    found: Option<(Moment, Cycles, bool)>,
}

impl Visitor for FirstStep {
    fn visit(&mut self, moment: Moment, event: TraceEvent, scene: &mut Scene) -> ControlFlow<()> {
        let (time, is_start) = match event {
            TraceEvent::Step(Step::Instruction { at, in_delay_slot: false, .. }) => (at, false),
            TraceEvent::Step(Step::Pair(vu) | Step::Stopped(vu)) => {
                (scene.vu(vu).now(), scene.vu(vu).has_just_started())
            }
            _ => return ControlFlow::Continue(()),
        };
        self.found =
            (event.unit() == Some(self.unit) && time >= self.time).then_some((moment, time, is_start));
        if self.found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Debugger {
    /// Nothing has run yet. It must be sent somewhere before it is used. `budget` is the history's, in bytes.
    pub(crate) fn new(
        mut debuggee: Debuggee,
        sources: Sources,
        frontend: Rc<RefCell<dyn Frontend>>,
        budget: usize,
    ) -> Self {
        let standalone = debuggee.microprogram().map(|source| source.unit);
        let is_module =
            debuggee.machine().threads().is_empty() && !debuggee.machine().scene().iop().threads().is_empty();
        let home = standalone.map_or(if is_module { Processor::Iop } else { Processor::Ee }, Processor::Vu);
        let display = DisplaySettings {
            format: Format::Float,
            shows_source: true,
            room: (78, 28),
            has_colors: false,
            shown: None,
        };
        Self {
            files: Box::new(Disk),
            timeline: Timeline::new(debuggee, frontend, budget),
            sources: Rc::new(sources),
            points: Vec::new(),
            points_made: 0,
            focus: home,
            vu: standalone.unwrap_or_default(),
            display,
            previous: PreviousRegisters::default(),
            home,
            present: Moment::default(),
            event: TraceEvent::Boundary { is_vblank: false },
            time: Cycles(0),
            waited: 0,
            own_steps: Default::default(),
            passed: Moment::default(),
        }
    }

    pub(crate) fn is_standalone(&self) -> bool {
        self.timeline.debuggee.microprogram().is_some()
    }

    pub(crate) fn time(&self) -> Cycles {
        self.time
    }

    /// How the run has ended, if the user stands at its end.
    pub(crate) fn ending(&self) -> Option<Ending> {
        self.timeline.ending_at(self.present).cloned()
    }

    pub(crate) fn set_focus(&mut self, unit: Processor) {
        self.focus = unit;
        if let Processor::Vu(vu) = unit {
            self.vu = vu;
        }
    }

    /// The moment at which to look at `unit`: its own step at this instant if it is running, or else the present.
    ///
    /// The EE runs ahead, and the VUs catch up in batches. So the steps that two processors take at one console time
    /// are at different moments of the trace.
    pub(crate) fn moment_of(&mut self, unit: Processor) -> Moment {
        if let Some(moment) = self.own_steps[unit.index()] {
            return moment;
        }
        let mut moment = self.present;
        // The IOP runs ahead, so it is always shown as it is.
        if unit != Processor::Iop && self.event.unit() != Some(unit) && self.ending().is_none() {
            // At a boundary all processors are in step. Within a stride, the step that is wanted may be in the stride
            // before; or two before for the EE, since console text or a vertical blank can cut a stride short.
            let behind =
                if unit == Processor::Ee && moment.step > 0 { 2 } else { u64::from(moment.step > 0) };
            let from = Moment::boundary(moment.stride.saturating_sub(behind)).max(self.timeline.start());
            let visitor = FirstStep { unit, time: self.time, found: None };
            let found = self.timeline.peek(from..=Moment::boundary(moment.stride + 2), visitor).found;
            let is_now = |&(at, time, is_start): &(Moment, Cycles, bool)| match unit {
                Processor::Ee => at < moment || time - self.time < SAME_INSTANT,
                _ => !is_start || time == self.time,
            };
            moment = found.filter(is_now).map_or(moment, |(moment, ..)| moment);
        }
        *self.own_steps[unit.index()].insert(moment)
    }

    /// The machine, with `unit` as it is at this instant.
    pub(crate) fn machine(&mut self, unit: Processor) -> &mut Machine {
        let moment = self.moment_of(unit);
        if let (TraceEvent::Step(Step::Pair(vu)), true) = (self.timeline.show(moment), moment == self.present)
        {
            let mut scene = self.timeline.debuggee.machine().scene();
            let left = self.time - scene.vu(vu).now();
            scene.vu_mut(vu).sit_out(left.0 as u8);
        }
        self.timeline.debuggee.machine()
    }

    fn arrive(&mut self, moment: Moment, waited: u8) {
        self.timeline.forget_shown();
        self.present = moment;
        self.event = self.timeline.show(moment);
        self.own_steps = Default::default();
        let standalone = self.timeline.debuggee.microprogram().map(|source| source.unit);
        let has_ended = self.ending().is_some();
        let machine = self.timeline.debuggee.machine();
        self.waited = 0;
        self.time = match (self.event, standalone) {
            (TraceEvent::Step(Step::Instruction { at, .. } | Step::IopInstruction { at, .. }), _) => at,
            (TraceEvent::Step(Step::Pair(vu)), _) => {
                self.waited = waited.min(machine.vu(vu).stall().map_or(0, |(cycles, _)| cycles));
                machine.vu(vu).now() + Cycles(self.waited.into())
            }
            (TraceEvent::Step(Step::Stopped(vu)), _) | (_, Some(vu)) => machine.vu(vu).now(),
            (_, None) if has_ended => machine.stats().ee_cycles,
            (_, None) => machine.clock(),
        };
    }

    /// Goes to `moment`, and puts the focus on the processor that takes a step there.
    pub(crate) fn stand_at(&mut self, moment: Moment) {
        self.arrive(moment, 0);
        self.take_hit(None);
        self.passed = moment;
    }

    /// Goes to the first step that is still in reach.
    pub(crate) fn go_to_start(&mut self) {
        let start = self.timeline.start();
        self.arrive(start, 0);
        self.set_focus(self.home);
        self.go_to_own_step();
        self.passed = start;
    }

    /// Goes to the step that the unit in focus takes at this instant, if it is running.
    fn go_to_own_step(&mut self) {
        let moment = self.moment_of(self.focus);
        self.arrive(moment, 0);
    }

    /// Starts afresh with another debuggee. The points stay.
    pub(crate) fn replace(&mut self, debuggee: Debuggee, sources: Sources) {
        let frontend = self.timeline.frontend.clone();
        let (.., budget) = self.timeline.usage();
        self.timeline = Timeline::new(debuggee, frontend, budget);
        self.sources = Rc::new(sources);
        self.previous = PreviousRegisters::default();
        self.go_to_start();
    }

    /// Makes changes to `unit` at this instant.
    pub(crate) fn edit(&mut self, unit: Processor, edits: impl IntoIterator<Item = Edit>) {
        let moment = self.moment_of(unit);
        edits.into_iter().for_each(|edit| self.timeline.edit(moment, edit));
        self.arrive(moment, if moment == self.present { self.waited } else { 0 });
    }

    fn remember_registers(&mut self) {
        let mut scene = self.machine(self.focus).scene();
        let iop = iop_registers(&scene.iop());
        let ee = ee_registers().map(|(_, register)| scene.register(register).unwrap_or_default()).collect();
        self.previous =
            PreviousRegisters { vus: Some([VuId::Vu0, VuId::Vu1].map(|vu| scene.vu(vu).clone())), ee, iop };
    }

    /// Runs until `goal` has been met `count` times, or something else stops it.
    pub(crate) fn run_to(
        &mut self,
        goal: Goal,
        count: usize,
        direction: Direction,
    ) -> anyhow::Result<StopReason> {
        self.remember_registers();
        let origin = match goal {
            Goal::EeStep { .. } | Goal::EeReturn { .. } => self.moment_of(Processor::Ee),
            Goal::VuStep(vu) | Goal::VuTime(vu, _) | Goal::VuAddress(vu, _) => {
                self.moment_of(Processor::Vu(vu))
            }
            _ => self.present,
        };
        let target = if let Goal::VuTime(vu, time) = goal { Some((vu, time)) } else { None };
        let (hit, scan_end) = match direction {
            _ if target.is_some_and(|(vu, time)| self.is_within_stall(origin, vu, time)) => {
                (Some(Hit { moment: origin, point: None }), ScanEnd::Done)
            }
            Direction::Forward => self.search_forward(goal, count, origin)?,
            Direction::Backward => self.search_backward(goal, count, origin)?,
        };
        let reason = match (hit, scan_end) {
            (Some(Hit { moment, point }), _) => {
                self.arrive(moment, 0);
                if let Some((_, time)) = target.filter(|&(_, time)| point.is_none() && time > self.time) {
                    self.arrive(moment, (time - self.time).0.min(u8::MAX.into()) as u8);
                }
                self.take_hit(point)
            }
            (None, ScanEnd::Edge(_)) if direction == Direction::Backward => {
                self.go_to_start();
                StopReason::StartOfHistory
            }
            (None, ScanEnd::Edge(end)) => {
                self.arrive(end, 0);
                self.set_focus(self.home);
                self.ending().map_or(StopReason::Arrived, StopReason::Ended)
            }
            (None, ScanEnd::Interrupted(moment)) => {
                self.arrive(moment, 0);
                self.go_to_own_step();
                StopReason::Interrupted
            }
            (None, ScanEnd::Done) => StopReason::Arrived,
        };
        self.passed =
            if direction == Direction::Forward { self.passed.max(self.present) } else { self.present };
        Ok(reason)
    }

    /// The pc of the unit in focus when `step` was met, `count` times ago. The user stays here.
    pub(crate) fn pc_steps_ago(&mut self, step: Goal, count: usize) -> anyhow::Result<Option<u32>> {
        let origin = self.moment_of(self.focus);
        let points = std::mem::take(&mut self.points);
        let found = self.search_backward(step, count, origin);
        self.points = points;
        Ok(found?.0.and_then(|hit| match self.timeline.show(hit.moment) {
            TraceEvent::Step(Step::Instruction { pc, .. }) => Some(pc),
            TraceEvent::Step(Step::Pair(vu)) => Some(self.timeline.debuggee.machine().vu(vu).pc().into()),
            _ => None,
        }))
    }

    /// Whether the EE is about to run an instruction, which a new pc can take the place of.
    pub(crate) fn can_jump(&mut self) -> bool {
        let moment = self.moment_of(Processor::Ee);
        self.timeline.show(moment).unit() == Some(Processor::Ee)
    }

    fn take_hit(&mut self, point: Option<(usize, String)>) -> StopReason {
        let Some((index, text)) = point else {
            self.set_focus(self.event.unit().unwrap_or(self.focus));
            return StopReason::Arrived;
        };
        let trigger = self.points[index].trigger.clone();
        if self.points[index].is_temporary {
            self.points.remove(index);
        }
        self.set_focus(trigger.unit().or(self.event.unit()).unwrap_or(self.focus));
        StopReason::Point(trigger, text)
    }

    /// Whether `time` comes while the pair at `moment` is the next.
    fn is_within_stall(&mut self, moment: Moment, vu: VuId, time: Cycles) -> bool {
        self.timeline.forget_shown();
        let is_pair = self.timeline.show(moment) == TraceEvent::Step(Step::Pair(vu));
        let vu = self.timeline.debuggee.machine().vu(vu);
        is_pair
            && (vu.now()..=vu.now() + Cycles(vu.stall().map_or(0, |(cycles, _)| cycles.into())))
                .contains(&time)
    }

    fn search_forward(
        &mut self,
        goal: Goal,
        count: usize,
        origin: Moment,
    ) -> anyhow::Result<(Option<Hit>, ScanEnd)> {
        let mut search =
            Search::new(goal, count, Direction::Forward, origin, &self.points, self.sources.clone());
        search.passed = self.passed;
        search.tells_kicks = self.is_standalone();
        search.format = self.display.format;
        let (search, scan_end) = self.timeline.scan(origin..=Moment::NEVER, search)?;
        self.points = search.points;
        Ok((search.hits.into_iter().min_by_key(|hit| (hit.moment, hit.point.is_none())), scan_end))
    }

    fn search_backward(
        &mut self,
        goal: Goal,
        count: usize,
        origin: Moment,
    ) -> anyhow::Result<(Option<Hit>, ScanEnd)> {
        let mut left = count;
        let mut found = None;
        let search = |until| {
            let mut search = Search::new(
                goal.clone(),
                count,
                Direction::Backward,
                until,
                &self.points,
                self.sources.clone(),
            );
            search.format = self.display.format;
            search
        };
        if !search(origin).wants_steps() && goal == Goal::Continue {
            return Ok((None, ScanEnd::Edge(self.timeline.start())));
        }
        let scan_end = self.timeline.scan_back(origin, 0, search, |search| {
            found = search.hits.into_iter().rev().find(|hit| {
                left -= usize::from(hit.point.is_none());
                hit.point.is_some() || left == 0
            });
            found.is_some()
        })?;
        Ok((found, scan_end))
    }

    /// Hands the program's session back, able to run on from about the present. A microprogram alone has none.
    pub fn finish(mut self) -> anyhow::Result<Option<Session>> {
        self.timeline.leave_at(self.present)?;
        Ok(match self.timeline.debuggee {
            Debuggee::Program(session) => Some(*session),
            Debuggee::Standalone { .. } => None,
        })
    }
}
