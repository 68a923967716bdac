//! One run of a guest, from power-on to whatever ends it.

use std::io::Write;
use std::sync::Once;
use std::time::Instant;

use anyhow::ensure;
use emu_core::vu::VuId;
use emu_core::{Engine, Machine, Options, Standstill, Stop};
use vu_asm::SourceMap;
use xgkick_inspect::debug_info::DebugInfo;
use xgkick_io::{assembler, files, png_file, status, terminal};

use crate::audio::{self, Sample, wav};
use crate::check::{Allowance, Baseline, CheckReport};
use crate::ending::Ending;
use crate::guest::{Code, Guest, read_symbol_file};
use crate::host_io::HostIo;
use crate::microprogram;
use crate::options::{Limits, RunOptions, SourceOptions};

/// More host threads than this draw no faster.
const MOST_THREADS: usize = 64;
/// A program that shows nothing before this may just be loading.
const FRAMES_TO_START: u64 = 30;

/// Once, however many runs there are.
fn tell_of_no_jit() {
    static TOLD: Once = Once::new();
    TOLD.call_once(|| {
        log::warn!(
            "this host cannot run the JIT, which needs AArch64 or x86-64 with AVX2, and executable memory; \
             the interpreter gives the same results, more slowly"
        );
    });
}

pub struct Session {
    pub machine: Machine,
    pub host: HostIo,
    pub limits: Limits,
    pub ends_at_standstill: bool,
    symbol_file: Option<Vec<u8>>,
    /// `None` without `--check`.
    allowances: Option<Vec<Allowance>>,
    baseline: Option<Baseline>,
    /// Where to save the findings as a baseline.
    new_baseline: Option<std::path::PathBuf>,
    /// For a microprogram alone, its unit and its map.
    standalone: Option<(VuId, SourceMap)>,
}

/// The console at power-on, with the checks if they are wanted; and what a [`Session`] keeps of a microprogram alone.
fn power_on(
    guest: &Guest,
    options: &RunOptions,
    machine_options: &Options,
) -> anyhow::Result<(Machine, Option<(VuId, SourceMap)>)> {
    match guest.code(machine_options.ram)? {
        Code::Program(program) => {
            ensure!(
                options.source == SourceOptions::default(),
                "--data, --start, --vu0, -I, -D and --no-schedule are for a microprogram's source"
            );
            let mut machine = Machine::new(program, machine_options);
            if options.check {
                machine.start_checks();
            }
            Ok((machine, None))
        }
        Code::Source(path) => {
            let source = options.microprogram(path);
            let mut loaded = source.load(machine_options)?;
            assembler::report(&loaded.warnings);
            if options.check {
                loaded.start_checks(source.unit);
            }
            Ok((loaded.machine, Some((source.unit, loaded.sources.debug_info.microprograms))))
        }
    }
}

impl Session {
    /// Console text goes to `output`.
    pub fn new(guest: &Guest, options: &RunOptions, output: Box<dyn Write + Send>) -> anyhow::Result<Self> {
        files::check_outputs(options.outputs())?;
        let host = HostIo::new(guest, options, output)?;
        let mut machine_options = Options::default();
        machine_options.arguments = [&[guest.own_path(options.boot)?], &options.arguments[..]].concat();
        machine_options.region = options.region;
        machine_options.ram = options.ram;
        let threads = options.threads.or_else(|| std::thread::available_parallelism().ok());
        machine_options.threads = threads.map_or(1, |threads| threads.get().min(MOST_THREADS));
        machine_options.simd = !options.no_simd;
        machine_options.engine = options.engine;
        let (machine, standalone) = power_on(guest, options, &machine_options)?;
        if options.engine == Engine::Jit && machine_options.simd && machine.compiled_blocks().is_none() {
            tell_of_no_jit();
        }
        Ok(Self {
            standalone,
            symbol_file: options.symbols.as_deref().map(read_symbol_file).transpose()?,
            baseline: options
                .baseline
                .as_deref()
                .filter(|path| path.exists())
                .map(Baseline::read)
                .transpose()?,
            new_baseline: options.baseline.clone().filter(|path| !path.exists()),
            allowances: options.check.then(|| options.allow.clone()),
            machine,
            host,
            limits: options.limits.clone(),
            ends_at_standstill: options.limits.frames.is_none(),
        })
    }

    pub fn debug_info(&self, guest: &Guest) -> DebugInfo {
        let mut debug_info = DebugInfo::read(self.symbol_file.as_deref().unwrap_or(&guest.elf));
        self.standalone.iter().for_each(|(_, map)| debug_info.microprograms.merge(map.clone()));
        debug_info
    }

    /// What went wrong, if anything did.
    pub fn report(&self, ending: &Ending, guest: &Guest) -> Option<String> {
        let name = &guest.name;
        let seconds = self.machine.stats().ee_cycles.seconds();
        let headline = match ending {
            Ending::Reached | Ending::Finished | Ending::Exited(0) => return None,
            Ending::Exited(status) => {
                let overflow = self.machine.stack_overflow()?;
                let call = self.debug_info(guest).describe(overflow.pc?);
                return Some(format!("{name} exited with status {status} after a {overflow}, at {call}"));
            }
            Ending::Crashed(crash) if crash.is_on_iop => format!("{name} crashed"),
            Ending::Crashed(crash) => {
                let debug_info = self.debug_info(guest);
                let [pc, caller] =
                    [crash.pc, crash.return_address].map(|address| debug_info.describe(address));
                let origin = match crash.recursive_call {
                    Some(call) => format!("the call at {} fills it", debug_info.describe(call)),
                    None => format!("the return address is {caller}"),
                };
                return Some(format!("{name} crashed at {pc}: {}; {origin}", crash.cause));
            }
            Ending::Deadlock => format!("{name} is deadlocked, after {seconds:.2} s of console time"),
            Ending::FellShort => {
                format!("{name} has nothing left to run, and has not reached --flips or --until")
            }
            Ending::TimedOut => format!("{name} timed out, after {seconds:.2} s of console time"),
        };
        Some(self.with_activity(headline, guest))
    }

    /// Where the program is, if it has run for a while and has given no sign of life.
    pub fn report_silence(&mut self, guest: &Guest) -> Option<String> {
        let stats = self.machine.stats();
        let is_silent = stats.gs_primitives == 0 && !self.host.has_printed_or_played;
        if !is_silent || stats.frames < FRAMES_TO_START || self.machine.standstill().is_some() {
            return None;
        }
        // Some programs only upload their pictures.
        let picture = self.machine.screenshot();
        let is_blank = picture.rgb.as_chunks::<3>().0.array_windows().all(|[left, right]| left == right);
        let headline = format!("{} has drawn and printed nothing in {} frames", guest.name, stats.frames);
        is_blank.then(|| self.with_activity(headline, guest))
    }

    fn with_activity(&self, headline: String, guest: &Guest) -> String {
        let debug_info = self.debug_info(guest);
        self.machine.activity().iter().fold(headline, |report, activity| {
            let place = activity.pc.map_or(String::new(), |pc| format!(", at {}", debug_info.describe(pc)));
            format!("{report}\n  {activity}{place}")
        })
    }

    /// What `--check` has found, and its explanation.
    pub fn check_report(&mut self, guest: &Guest) -> Option<(CheckReport, String)> {
        let allowances = self.allowances.as_ref()?;
        let debug_info = self.debug_info(guest);
        let mut check_report = CheckReport::of(&self.machine, allowances, &debug_info);
        if let Some(baseline) = &self.baseline {
            check_report.accept(baseline, &debug_info, &mut self.machine.scene());
        }
        let text = check_report.explain(&debug_info);
        Some((check_report, text))
    }

    /// Says what `--check` has found. Returns the exit status, if that is an error.
    pub fn report_checks(&mut self, guest: &Guest) -> anyhow::Result<Option<u8>> {
        let Some((check_report, text)) = self.check_report(guest) else { return Ok(None) };
        terminal::show(&text);
        terminal::say(&check_report.summary());
        if let Some(path) = &self.new_baseline {
            let debug_info = self.debug_info(guest);
            check_report.as_baseline(&debug_info, &mut self.machine.scene()).write(path)?;
            terminal::say(&format!("wrote {}: these findings are accepted from now on", path.display()));
            return Ok(None);
        }
        Ok(check_report.has_errors().then_some(status::HAZARD))
    }

    /// Runs to the end. `each_frame` is called at every vertical blank, and says whether to go on.
    pub fn run(
        &mut self,
        mut each_frame: impl FnMut(&mut Self) -> anyhow::Result<bool>,
    ) -> anyhow::Result<Ending> {
        loop {
            if let Some(ending) = self.limit_reached() {
                return Ok(ending);
            }
            let stop = self.machine.run(&mut self.host);
            let is_vblank = stop == Stop::Vblank;
            if let Some(ending) = self.take_stop(stop)? {
                return Ok(ending);
            } else if is_vblank && !each_frame(self)? {
                return Ok(Ending::Reached);
            }
        }
    }

    /// Must follow each time that the machine stops. Says whether the program is over.
    pub fn take_stop(&mut self, stop: Stop) -> anyhow::Result<Option<Ending>> {
        self.host.check_output()?;
        if stop == Stop::Vblank {
            self.host.see_vblank(self.machine.stats());
        }
        Ok(match stop {
            Stop::Exit(status) => Some(Ending::Exited(status)),
            Stop::Crash(crash) => Some(Ending::Crashed(crash)),
            _ => None,
        })
    }

    pub fn limit_reached(&self) -> Option<Ending> {
        let limits = &self.limits;
        let stats = self.machine.stats();
        let reached = |limit: Option<u64>, count| limit.is_some_and(|limit| count >= limit);
        if reached(limits.frames, stats.frames)
            || reached(limits.flips, stats.flips)
            || limits.until.is_some() && self.host.has_seen_awaited
        {
            return Some(Ending::Reached);
        }
        let is_at_work =
            self.standalone.as_ref().is_some_and(|&(unit, _)| !microprogram::has_ended(&self.machine, unit));
        match self.machine.standstill().filter(|_| self.ends_at_standstill && !is_at_work) {
            Some(Standstill::Deadlock) => Some(Ending::Deadlock),
            Some(Standstill::Finished) if limits.flips.is_some() || limits.until.is_some() => {
                Some(Ending::FellShort)
            }
            Some(Standstill::Finished) => Some(Ending::Finished),
            None => {
                limits.timeout.filter(|&limit| stats.ee_cycles.seconds() >= limit).map(|_| Ending::TimedOut)
            }
        }
    }

    /// The sound from power-on until now, if it was being recorded. That ends the recording.
    pub fn take_recording(&mut self) -> Vec<Sample> {
        let Some(mut recording) = self.host.recording.take() else { return Vec::new() };
        let end = audio::sample_at(self.machine.stats().ee_cycles);
        if end > audio::LONGEST_RECORDING as u64 {
            log::warn!("only the first hour of the sound is kept");
        }
        recording.take_until(end)
    }

    /// Writes the files that `options` ask for at the end of a run.
    pub fn save(&mut self, options: &RunOptions, started: Instant) -> anyhow::Result<()> {
        if let Some(blocks) = self.machine.compiled_blocks() {
            log::info!("compiled {} blocks for the EE and {} for the VUs", blocks.ee, blocks.vu);
        }
        let screenshot =
            options.screenshot.as_ref().map(|path| png_file::write(path, &self.machine.screenshot()));
        let sound =
            options.audio.as_ref().map(|path| files::write(path, &wav::encode(&self.take_recording())?));
        let record =
            options.record.as_ref().map(|path| files::write(path, self.host.pads.recording().as_bytes()));
        let stats = options.stats.as_ref().map(|path| {
            let stats = self.machine.stats();
            let json = serde_json::json!({
                "frames": stats.frames,
                "flips": stats.flips,
                "ee_cycles": stats.ee_cycles.0,
                "ee_instructions": stats.ee_instructions,
                "vu0_cycles": stats.vu0_cycles.0,
                "vu1_cycles": stats.vu1_cycles.0,
                "gs_primitives": stats.gs_primitives,
                "gs_pixels": stats.gs_pixels,
                "console_seconds": stats.ee_cycles.seconds(),
                "host_seconds": started.elapsed().as_secs_f64(),
            });
            files::write(path, format!("{json:#}\n").as_bytes())
        });
        [screenshot, sound, record, stats].into_iter().flatten().collect()
    }
}
