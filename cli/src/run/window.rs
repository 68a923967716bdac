//! The window: the picture at a television's shape and pace, and the keyboard as a pad.

use std::time::{Duration, Instant};

use emu_core::{Picture, Stats};
use minifb::{Key, ScaleMode, WindowOptions};
use ps2_hw::pad::{Buttons, Pad, Stick};

use super::Session;

const FIRST_SIZE: (usize, usize) = (896, 672);
const TITLE_PERIOD: Duration = Duration::from_secs(1);
/// Further behind than this, it stops trying to catch up.
const MOST_LAG: Duration = Duration::from_millis(100);

const BUTTONS: [(Key, Buttons); 16] = [
    (Key::Up, Buttons::UP),
    (Key::Down, Buttons::DOWN),
    (Key::Left, Buttons::LEFT),
    (Key::Right, Buttons::RIGHT),
    (Key::X, Buttons::CROSS),
    (Key::C, Buttons::CIRCLE),
    (Key::Z, Buttons::SQUARE),
    (Key::V, Buttons::TRIANGLE),
    (Key::Enter, Buttons::START),
    (Key::Backspace, Buttons::SELECT),
    (Key::Q, Buttons::L1),
    (Key::E, Buttons::R1),
    (Key::Key1, Buttons::L2),
    (Key::Key3, Buttons::R2),
    (Key::Key2, Buttons::L3),
    (Key::Key4, Buttons::R3),
];

pub struct Window {
    window: minifb::Window,
    name: String,
    #[cfg(feature = "gamepad")]
    gamepads: super::gamepad::Gamepads,
    pixels: Vec<u32>,
    /// The moment at which console time was, or would have been, zero.
    epoch: Instant,
    titled: (Instant, Stats),
}

/// The largest 4:3 size that fits.
fn fit((width, height): (usize, usize)) -> (usize, usize) {
    (width.min(height * 4 / 3).max(1), height.min(width * 3 / 4).max(1))
}

/// Stretches `picture` over `pixels`, to the nearest pixel.
fn stretch(picture: &Picture, (width, height): (usize, usize), pixels: &mut Vec<u32>) {
    let (from_width, from_height) = (picture.width as usize, picture.height as usize);
    let columns: Vec<_> = (0..width).map(|x| 3 * ((2 * x + 1) * from_width / (2 * width))).collect();
    pixels.clear();
    for y in 0..height {
        let row = &picture.rgb[3 * from_width * ((2 * y + 1) * from_height / (2 * height))..];
        pixels.extend(columns.iter().map(|&at| u32::from_be_bytes([0, row[at], row[at + 1], row[at + 2]])));
    }
}

impl Window {
    pub fn open(name: &str) -> Result<Self, minifb::Error> {
        let options =
            WindowOptions { resize: true, scale_mode: ScaleMode::Center, ..WindowOptions::default() };
        let mut window =
            minifb::Window::new(&format!("{name} - xgkick"), FIRST_SIZE.0, FIRST_SIZE.1, options)?;
        window.set_target_fps(0);
        let now = Instant::now();
        Ok(Self {
            window,
            name: name.into(),
            #[cfg(feature = "gamepad")]
            gamepads: super::gamepad::Gamepads::open(),
            pixels: Vec::new(),
            epoch: now,
            titled: (now, Stats::default()),
        })
    }

    /// Shows a frame when it is due, and reads the keys. Returns whether the user wants more.
    pub fn show(&mut self, session: &mut Session) -> anyhow::Result<bool> {
        let (stats, size) = (session.machine.stats(), fit(self.window.get_size()));
        stretch(&session.machine.window_picture(), size, &mut self.pixels);
        let due = self.epoch + Duration::from_secs_f64(stats.ee_cycles.seconds());
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        self.epoch += due.elapsed().saturating_sub(MOST_LAG);
        self.window.update_with_buffer(&self.pixels, size.0, size.1)?;
        self.update_title(stats);
        session.outside.pads.player = self.pad();
        #[cfg(feature = "gamepad")]
        self.gamepads.add_to(&mut session.outside.pads.player);
        Ok(self.window.is_open() && !self.window.is_key_down(Key::Escape))
    }

    fn update_title(&mut self, stats: Stats) {
        let (elapsed, before) = (self.titled.0.elapsed(), self.titled.1);
        if elapsed < TITLE_PERIOD {
            return;
        }
        // A program that draws in one buffer never flips.
        let frames = if stats.flips > before.flips {
            stats.flips - before.flips
        } else {
            stats.frames - before.frames
        };
        let rate = frames as f64 / elapsed.as_secs_f64();
        let speed = 100.0 * (stats.ee_cycles - before.ee_cycles).seconds() / elapsed.as_secs_f64();
        self.window.set_title(&format!("{} - {rate:.0} fps - {speed:.0}% speed - xgkick", self.name));
        self.titled = (Instant::now(), stats);
    }

    fn pad(&self) -> Pad {
        let is_down = |key| self.window.is_key_down(key);
        let axis = |low, high| match (is_down(low), is_down(high)) {
            (true, false) => u8::MIN,
            (false, true) => u8::MAX,
            _ => Stick::default().x,
        };
        Pad {
            pressed: BUTTONS.into_iter().filter(|&(key, _)| is_down(key)).map(|(_, button)| button).collect(),
            left: Stick { x: axis(Key::A, Key::D), y: axis(Key::W, Key::S) },
            right: Stick { x: axis(Key::J, Key::L), y: axis(Key::I, Key::K) },
            ..Pad::default()
        }
    }
}
