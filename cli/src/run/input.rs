//! Pad input as text: a line for each frame at which a pad changes.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, bail};
use ps2_hw::pad::{Buttons, PRESSURE_ORDER, Pad, Stick};

use crate::files;

/// For each port, what its pad does from each frame on.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Script([BTreeMap<u64, Pad>; 2]);

fn level(text: &str) -> anyhow::Result<u8> {
    text.parse().ok().with_context(|| format!("`{text}` is not a number from 0 to 255"))
}

/// Applies one word of a line to `pad`.
fn apply(word: &str, pad: &mut Pad) -> anyhow::Result<()> {
    let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    if let stick @ ("lstick" | "rstick") = name {
        let (x, y) =
            value.and_then(|value| value.split_once(',')).with_context(|| format!("write {stick}=X,Y"))?;
        *(if stick == "lstick" { &mut pad.left } else { &mut pad.right }) =
            Stick { x: level(x)?, y: level(y)? };
        return Ok(());
    }
    let Some(button) = Buttons::from_name(&name.to_ascii_uppercase()) else {
        bail!("`{name}` is no button; there are {}, and lstick and rstick", names(Buttons::all()).join(", "));
    };
    pad.pressed |= button;
    if let Some(value) = value {
        let index = PRESSURE_ORDER.iter().position(|&other| other == button);
        pad.slack[index.with_context(|| format!("`{name}` does not sense pressure"))?] = !level(value)?;
    }
    Ok(())
}

fn names(buttons: Buttons) -> Vec<String> {
    buttons.iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect()
}

fn words(pad: &Pad) -> String {
    let buttons = pad.pressed.iter().zip(names(pad.pressed)).map(|(button, name)| {
        let slack =
            PRESSURE_ORDER.iter().zip(pad.slack).find(|&(&other, slack)| other == button && slack > 0);
        slack.map_or(name.clone(), |(_, slack)| format!("{name}={}", !slack))
    });
    let sticks = [("lstick", pad.left), ("rstick", pad.right)]
        .into_iter()
        .filter(|(_, stick)| *stick != Stick::default());
    let words: Vec<_> =
        buttons.chain(sticks.map(|(name, Stick { x, y })| format!("{name}={x},{y}"))).collect();
    if words.is_empty() { "none".into() } else { words.join(" ") }
}

impl Script {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        Self::parse(&files::read_text(path)?, &path.display().to_string())
    }

    fn parse(text: &str, file: &str) -> anyhow::Result<Self> {
        let mut script = Self::default();
        for (index, line) in text.lines().enumerate() {
            let line = line.split('#').next().unwrap_or_default().to_ascii_lowercase();
            script.add(&line).with_context(|| format!("{file}:{}", index + 1))?;
        }
        Ok(script)
    }

    fn add(&mut self, line: &str) -> anyhow::Result<()> {
        let mut words = line.split_whitespace().peekable();
        let Some(first) = words.next() else { return Ok(()) };
        let frame = first
            .parse()
            .ok()
            .with_context(|| format!("a line starts with a frame number, not `{first}`"))?;
        let port = usize::from(words.next_if(|word| ["pad1", "pad2"].contains(word)) == Some("pad2"));
        let mut pad = Pad::default();
        words.filter(|&word| word != "none").try_for_each(|word| apply(word, &mut pad))?;
        if self.0[port].insert(frame, pad).is_some() {
            bail!("frame {frame} already has a line for this pad");
        }
        Ok(())
    }

    fn at(&self, port: usize, frame: u64) -> Pad {
        self.0[port].range(..=frame).next_back().map(|(_, &pad)| pad).unwrap_or_default()
    }

    fn to_text(&self) -> String {
        let mut lines: Vec<_> = self
            .0
            .iter()
            .zip(["", "pad2 "])
            .flat_map(|(port, name)| port.iter().map(move |line| (line, name)))
            .collect();
        lines.sort_by_key(|&((&frame, _), _)| frame);
        lines.into_iter().fold(
            "# The frame, and what is held from then on.\n".into(),
            |mut text, ((frame, pad), name)| {
                _ = writeln!(text, "{frame} {name}{}", words(pad));
                text
            },
        )
    }
}

/// What the guest's pads do.
pub struct Pads {
    script: Script,
    /// What the player does with the first. While that is anything, it goes before the script.
    pub player: Pad,
    recorded: Option<Script>,
}

impl Pads {
    pub fn new(script: Script, records: bool) -> Self {
        Self { script, player: Pad::default(), recorded: records.then(Script::default) }
    }

    pub fn read(&mut self, port: usize, frame: u64) -> Pad {
        let pad = if port == 0 && self.player != Pad::default() {
            self.player
        } else {
            self.script.at(port, frame)
        };
        if let Some(recorded) = self.recorded.as_mut().filter(|recorded| recorded.at(port, frame) != pad) {
            recorded.0[port].insert(frame, pad);
        }
        pad
    }

    pub fn recording(&self) -> String {
        self.recorded.as_ref().map(Script::to_text).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "10 Cross up=64 lstick=0,255  # jump\n\n12 none\n11 pad2 start\n";

    #[test]
    fn a_line_holds_until_the_next_for_its_pad() {
        let script = Script::parse(TEXT, "pad.txt").unwrap();
        let held = |port, frame| script.at(port, frame).pressed;
        assert_eq!(
            [held(0, 9), held(0, 11), held(0, 12)],
            [Buttons::empty(), Buttons::CROSS | Buttons::UP, Buttons::empty()]
        );
        assert_eq!([held(1, 10), held(1, 999)], [Buttons::empty(), Buttons::START]);
        assert_eq!((script.at(0, 10).left, script.at(0, 10).slack[2]), (Stick { x: 0, y: 255 }, 191));
    }

    #[test]
    fn a_recording_reads_back_as_what_was_played() {
        let mut pads = Pads::new(Script::parse(TEXT, "pad.txt").unwrap(), true);
        (0..20).for_each(|frame| _ = [pads.read(0, frame), pads.read(1, frame)]);
        assert_eq!(Script::parse(&pads.recording(), "recorded").unwrap(), pads.script);
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (line, complaint) in [
            ("5 crass", "`crass` is no button"),
            ("x up", "frame number"),
            ("5 lstick=1,300", "`300`"),
            ("5 start=9", "pressure"),
        ] {
            let error = format!("{:#}", Script::parse(&format!("1 up\n{line}"), "pad.txt").unwrap_err());
            assert!(error.starts_with("pad.txt:2: ") && error.contains(complaint), "{error}");
        }
    }
}
