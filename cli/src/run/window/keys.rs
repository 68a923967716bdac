//! What each key does.

use minifb::{Key, KeyRepeat, Window};
use ps2_hw::pad::{Buttons, Pad, Stick};

use crate::run::tools::Tool;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Pause,
    Step,
    FastForward,
    Scale,
    Reset,
    Use(Tool),
    Screenshot,
    Quit,
}

/// With what the line of keys says of each.
const ACTIONS: &[(Key, Action, &str)] = &[
    (Key::P, Action::Pause, "P pause"),
    (Key::N, Action::Step, "N step"),
    (Key::Tab, Action::FastForward, "Tab fast"),
    (Key::F2, Action::Scale, "F2 scale"),
    (Key::F5, Action::Reset, "F5 reset"),
    (Key::F6, Action::Use(Tool::Capture), "F6 capture"),
    (Key::F7, Action::Use(Tool::Profiler), "F7 profile"),
    (Key::F8, Action::Use(Tool::Debugger), "F8 debug"),
    (Key::F12, Action::Screenshot, "F12 screenshot"),
    (Key::Escape, Action::Quit, "Esc quit"),
];

const PAD_HELP: &str =
    "Pad: arrows, X cross, C circle, Z square, V triangle, Enter start, Q E L1 R1, WASD IJKL sticks";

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

pub fn help() -> [String; 2] {
    [ACTIONS.iter().map(|&(.., help)| help).collect::<Vec<_>>().join("  "), PAD_HELP.into()]
}

/// What has been asked for since the window was last updated. Only stepping repeats.
pub fn actions(window: &Window) -> Vec<Action> {
    let is_asked = |&&(key, action, _): &&(Key, Action, &str)| match action {
        Action::FastForward => window.is_key_down(key),
        Action::Step => window.is_key_pressed(key, KeyRepeat::Yes),
        _ => window.is_key_pressed(key, KeyRepeat::No),
    };
    ACTIONS.iter().filter(is_asked).map(|&(_, action, _)| action).collect()
}

pub fn pad(window: &Window) -> Pad {
    let is_down = |key| window.is_key_down(key);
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
