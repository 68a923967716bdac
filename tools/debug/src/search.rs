//! Finding where a run stops: at its goal, or at a breakpoint or watchpoint on the way.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::rc::Rc;

use emu_core::Cycles;
use emu_core::debug::{Effect, Scene, Step};
use emu_core::vu::{Vector, VuId};
use xgkick_inspect::expr::{Format, Lvalue};
use xgkick_inspect::microcode::{self, pair_at};
use xgkick_inspect::processor::Processor;
use xgkick_inspect::sources::Sources;

use crate::goal::{Direction, Goal};
use crate::points::{MemoryRange, StopPoint, Trigger};
use crate::timeline::{Moment, TraceEvent, Visitor};
use crate::writer::{self, Writer};

#[derive(Clone, Debug)]
pub struct Hit {
    pub moment: Moment,
    /// The index of the point and what it has to say; `None` for the goal.
    pub point: Option<(usize, String)>,
}

/// What a search remembers for one point.
#[derive(Default)]
struct PointState {
    /// Where its place is, in this edition of each micro memory.
    addresses: [Option<(u64, Vec<u16>)>; 2],
    bits: Option<Vector>,
    physical: Option<u32>,
    /// The last effect that wrote its lvalue, and the moment before that.
    writer: Option<(Moment, Writer)>,
    /// What has touched its range since the last event, and where.
    accessor: Option<(Lvalue, Writer)>,
}

/// Where an effect reads or writes `span`, and who does it.
fn touch(effect: &Effect, span: &MemoryRange, is_read: bool) -> Option<(Lvalue, Writer)> {
    let (touched, writer) = match (effect, span) {
        (Effect::VifCode { unit, wrote, .. }, MemoryRange::Qwords(vu, qwords)) if unit == vu && !is_read => {
            let vector = wrote.iter().position(|(qword, _)| qwords.contains(qword))?;
            return Some((
                Lvalue::Qword(*vu, wrote[vector].0, wrote[vector].1),
                Writer::Effect(effect.clone(), vector),
            ));
        }
        (&Effect::Access { pc, ref bytes, is_store, at }, _) if is_store != is_read => {
            (bytes, Writer::Instruction { pc, at })
        }
        (Effect::DmaWrote { bytes, .. }, _) if !is_read => (bytes, Writer::Effect(effect.clone(), 0)),
        _ => return None,
    };
    let MemoryRange::Bytes(addresses, physical) = span else { return None };
    let offset = touched.start.saturating_sub(*physical);
    let overlaps = touched.end > *physical && (offset as usize) < addresses.len();
    overlaps.then(|| (Lvalue::Word(addresses.start + (offset & !3)), writer))
}

pub struct Search {
    goal: Goal,
    /// Forwards, how often the goal has yet to be met. Backwards, how many hits are worth keeping.
    count: usize,
    direction: Direction,
    /// The machine stands here already, so it is no place to stop.
    origin: Moment,
    /// A VU's breakpoints at or before this moment have been reported. A VU lags behind the EE, so a run can start
    /// before it.
    pub passed: Moment,
    pub tells_kicks: bool,
    pub format: Format,
    pub points: Vec<StopPoint>,
    states: Vec<PointState>,
    sources: Rc<Sources>,
    previous: Moment,
    /// Each unit's last step: its moment, pc and time.
    last_steps: [Option<(Moment, u32, Cycles)>; Processor::ALL.len()],
    /// The EE's last step outside a delay slot.
    last_outside_delay_slot: Moment,
    /// An access watchpoint that the instruction there has set off.
    accessed: Option<usize>,
    pub hits: VecDeque<Hit>,
    messages: Vec<String>,
}

impl Search {
    pub fn new(
        goal: Goal,
        count: usize,
        direction: Direction,
        origin: Moment,
        points: &[StopPoint],
        sources: Rc<Sources>,
    ) -> Self {
        Self {
            goal,
            count,
            direction,
            origin,
            passed: Moment::default(),
            tells_kicks: false,
            format: Format::default(),
            points: points.to_vec(),
            states: points.iter().map(|_| PointState::default()).collect(),
            sources,
            previous: Moment::default(),
            last_steps: Default::default(),
            last_outside_delay_slot: Moment::default(),
            accessed: None,
            hits: VecDeque::new(),
            messages: Vec::new(),
        }
    }

    fn is_forward(&self) -> bool {
        self.direction == Direction::Forward
    }

    fn keep(&mut self, hit: Hit) {
        if self.is_forward() {
            return self.hits.push_back(hit);
        }
        // A point goes before the goal at the same moment, and hides all that is earlier.
        if hit.point.is_some() {
            self.hits.clear();
        } else if self.hits.len() == self.count {
            self.hits.pop_front();
        }
        self.hits.push_back(hit);
    }

    /// A point's trigger has gone off. Its condition and its count decide what comes of that.
    fn fire(
        &mut self,
        index: usize,
        moment: Moment,
        scene: &mut Scene,
        detail: impl FnOnce(&Self, &mut Scene) -> String,
    ) {
        let is_forward = self.is_forward();
        let point = &mut self.points[index];
        let holds = point
            .condition
            .as_ref()
            .map_or(Ok(1.0), |(condition, _)| condition.value(&self.sources, scene)?.real());
        if matches!(holds, Ok(0.0)) {
            return;
        }
        point.hits += u64::from(is_forward);
        if is_forward && holds.is_ok() && point.skips > 0 {
            return point.skips -= 1;
        }
        let name = point.name();
        let only_logs = matches!(point.trigger, Trigger::Change { only_logs: true, .. });
        match holds {
            Err(error) => self
                .keep(Hit { moment, point: Some((index, format!("{name}: its condition fails: {error}"))) }),
            Ok(_) if only_logs => self.messages.push(format!("{name}{}", detail(self, scene))),
            Ok(_) => {
                self.keep(Hit { moment, point: Some((index, format!("{name}{}", detail(self, scene)))) })
            }
        }
    }

    #[inline]
    fn look_at_place(&mut self, index: usize, moment: Moment, step: Step, scene: &mut Scene) {
        let is_there = match (&self.points[index].trigger, step) {
            (Trigger::Instruction(addresses, _), Step::Instruction { pc, .. }) => addresses.contains(&pc),
            (Trigger::Iop(place), Step::IopInstruction { pc, .. }) => place.is_at(&mut scene.iop(), pc),
            (Trigger::Pair(wanted, place), Step::Pair(vu)) if wanted.is_none_or(|wanted| wanted == vu) => {
                let known = &mut self.states[index].addresses[vu as usize];
                let vu = scene.vu(vu);
                known.take_if(|(edition, _)| *edition != vu.edition());
                known
                    .get_or_insert_with(|| (vu.edition(), self.sources.addresses(vu, place)))
                    .1
                    .contains(&vu.pc())
            }
            (&Trigger::DBit(wanted), Step::Pair(vu)) => {
                wanted == vu && pair_at(scene.vu(vu), scene.vu(vu).pc()).upper.d()
            }
            (&Trigger::TBit(wanted), Step::Pair(vu)) => {
                wanted == vu && pair_at(scene.vu(vu), scene.vu(vu).pc()).upper.t()
            }
            _ => false,
        };
        if is_there {
            if let (
                StopPoint { trigger: Trigger::Pair(None, _), condition: Some((test, _)), .. },
                Step::Pair(vu),
            ) = (&mut self.points[index], step)
            {
                test.move_to(vu);
            }
            self.fire(index, moment, scene, |_, _| String::new());
        }
    }

    /// Going forwards it stops after the access, and going backwards before it.
    fn look_for_touch(&mut self, index: usize, moment: Moment, event: TraceEvent, scene: &mut Scene) {
        let Trigger::Touch { span, is_read } = self.points[index].trigger.clone() else { return };
        if let Some((lvalue, writer)) = self.states[index].accessor.take() {
            let verb = if is_read { "read" } else { "written" };
            let moment = if self.is_forward() { moment } else { self.previous };
            self.fire(index, moment, scene, |search, _| {
                format!(": {lvalue} is {verb} by {}", writer.text(&search.sources))
            });
        }
        if let MemoryRange::Qwords(id, qwords) = span
            && event == TraceEvent::Step(Step::Pair(id))
            && let vu = scene.vu(id)
            && let Some(transfer) = microcode::transfer(vu, vu.pc())
            && transfer.is_store != is_read
            && qwords.contains(&transfer.qword)
        {
            let lvalue = Lvalue::Qword(id, transfer.qword, transfer.fields);
            self.states[index].accessor =
                Some((lvalue, Writer::pair(vu, vu.pc(), vu.now(), lvalue, &self.sources)));
        }
    }

    /// The step that changed an lvalue, if no effect did: its own unit's last, or else the EE's.
    fn last_step(&self, lvalue: Lvalue) -> Option<(Processor, (Moment, u32, Cycles))> {
        let step = |unit: Processor| Some((unit, self.last_steps[unit.index()]?));
        step(lvalue.unit()).or(step(Processor::Ee).filter(|_| lvalue.unit() != Processor::Iop))
    }

    fn look_for_change(
        &mut self,
        index: usize,
        lvalue: Lvalue,
        moment: Moment,
        event: TraceEvent,
        scene: &mut Scene,
    ) {
        // A VU that is running is best seen at its own next step.
        let is_midway = matches!(lvalue.unit(), Processor::Vu(vu) if scene.vu(vu).is_running() && event.unit() != Some(lvalue.unit()));
        let is_forward = self.is_forward();
        let state = &mut self.states[index];
        if state.bits.is_some() && is_forward && is_midway {
            return;
        }
        let Some(new) = lvalue.bits(scene) else { return };
        let old = state.bits.replace(new);
        let effect = state.writer.take();
        let Some(old) = old else { return state.physical = writer::physical(lvalue, scene) };
        if lvalue.changes(old, new).is_empty() {
            return;
        }
        let step = self.last_step(lvalue);
        let before = effect
            .as_ref()
            .map(|(before, _)| *before)
            .or(step.map(|(_, step)| step.0))
            .unwrap_or(self.previous);
        self.fire(index, if is_forward { moment } else { before }, scene, |search, scene| {
            let writer = effect.map(|(_, writer)| writer).unwrap_or_else(|| match step {
                Some((Processor::Vu(vu), (_, pc, at))) => {
                    Writer::pair(scene.vu(vu), pc as u16, at, lvalue, &search.sources)
                }
                Some((Processor::Ee, (_, pc, at))) => Writer::Instruction { pc, at },
                Some((Processor::Iop, (_, pc, at))) => Writer::Iop { place: scene.iop().describe(pc), at },
                None => Writer::Unknown,
            });
            let [old, new] = [old, new].map(|bits| lvalue.value(bits).text(search.format));
            format!(": {lvalue} {old} -> {new}, by {}", writer.text(&search.sources))
        });
    }
}

impl Visitor for Search {
    fn units(&self) -> Vec<Processor> {
        let of_point = |point: &StopPoint| match point.trigger {
            // Only a VU's own pairs write its registers, but for COP2.
            Trigger::Change { lvalue: lvalue @ Lvalue::Register(VuId::Vu1, ..), .. } => vec![lvalue.unit()],
            Trigger::Change { lvalue, .. } if lvalue.unit() == Processor::Iop => vec![Processor::Iop],
            Trigger::Change { .. } | Trigger::Touch { is_read: false, .. } => vec![Processor::Ee],
            Trigger::Instruction(..) => Vec::new(),
            ref trigger => trigger.unit().map_or(Processor::VUS.into(), |unit| vec![unit]),
        };
        let points = self.points.iter().filter(|point| point.is_enabled).flat_map(of_point);
        points.chain(self.goal.units()).chain(self.tells_kicks.then_some(Processor::Vu(VuId::Vu1))).collect()
    }

    fn ee_addresses(&self) -> Vec<u32> {
        let of_point = |point: &StopPoint| match &point.trigger {
            Trigger::Instruction(addresses, _) if point.is_enabled => addresses.clone(),
            _ => Vec::new(),
        };
        self.points.iter().flat_map(of_point).collect()
    }

    fn visit(&mut self, moment: Moment, event: TraceEvent, scene: &mut Scene) -> ControlFlow<()> {
        let is_outside_delay_slot = matches!(
            event,
            TraceEvent::Boundary { .. } | TraceEvent::Step(Step::Instruction { in_delay_slot: false, .. })
        );
        // GDB expects MIPS to trap before an access, whichever way time runs.
        if let Some(index) = self.accessed.take_if(|_| is_outside_delay_slot) {
            self.fire(
                index,
                if self.is_forward() { self.last_outside_delay_slot } else { moment },
                scene,
                |_, _| String::new(),
            );
        }
        let is_new = moment != self.origin;
        if is_new && self.goal.is_met(event, scene, self.direction) {
            self.count -= usize::from(self.is_forward());
            if self.count == 0 || !self.is_forward() {
                self.keep(Hit { moment, point: None });
            }
        }
        let may_break = is_new
            && (moment > self.passed
                || matches!(event.unit(), Some(Processor::Ee | Processor::Iop))
                || !self.is_forward());
        for index in 0..self.points.len() {
            match (&self.points[index].trigger, event) {
                _ if !self.points[index].is_enabled => {}
                (Trigger::Change { only_logs: true, .. }, _) if !self.is_forward() => {}
                (&Trigger::Change { lvalue, .. }, _) => {
                    self.look_for_change(index, lvalue, moment, event, scene)
                }
                (Trigger::Touch { .. }, _) => self.look_for_touch(index, moment, event, scene),
                (_, TraceEvent::Step(step)) if may_break => self.look_at_place(index, moment, step, scene),
                _ => {}
            }
        }
        match event {
            TraceEvent::Step(Step::Instruction { pc, at, .. }) => {
                self.last_steps[Processor::Ee.index()] = Some((moment, pc, at));
                self.last_outside_delay_slot =
                    if is_outside_delay_slot { moment } else { self.last_outside_delay_slot };
            }
            TraceEvent::Step(Step::Pair(vu)) => {
                self.last_steps[Processor::Vu(vu).index()] =
                    Some((moment, scene.vu(vu).pc().into(), scene.vu(vu).now()));
            }
            TraceEvent::Step(Step::IopInstruction { pc, at, .. }) => {
                self.last_steps[Processor::Iop.index()] = Some((moment, pc, at))
            }
            TraceEvent::Step(Step::Stopped(vu)) => self.last_steps[Processor::Vu(vu).index()] = None,
            _ => {}
        }
        self.previous = moment;
        if self.is_forward() && !self.hits.is_empty() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    fn effect(&mut self, effect: Effect) {
        if let (Effect::Kicked { address, .. }, true) = (&effect, self.tells_kicks) {
            self.messages.push(format!("XGKICK sends the packet at quadword {address}"));
        }
        for (index, (point, state)) in self.points.iter().zip(&mut self.states).enumerate() {
            match (&point.trigger, &effect) {
                (Trigger::Touch { span, is_read }, _) if state.accessor.is_none() => {
                    state.accessor = touch(&effect, span, *is_read);
                }
                (&Trigger::Change { lvalue, .. }, _) => {
                    if let Some((_, writer)) = writer::written_by(&effect, lvalue, state.physical) {
                        state.writer = Some((self.previous, writer));
                    }
                }
                (
                    Trigger::Access { bytes: watched, loads, stores, .. },
                    Effect::Access { bytes, is_store, .. },
                ) if bytes.start < watched.end
                    && watched.start < bytes.end
                    && *if *is_store { stores } else { loads } =>
                {
                    self.accessed = Some(index);
                }
                _ => {}
            }
        }
    }

    fn edited(&mut self) {
        self.states.iter_mut().for_each(|state| state.writer = Some((self.previous, Writer::User)));
    }

    fn take_messages(&mut self) -> Vec<String> {
        std::mem::take(&mut self.messages)
    }
}
