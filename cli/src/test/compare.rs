//! How a result differs from what was expected, if it does.

use emu_core::Picture;

/// How many differing lines are shown.
const SHOWN: usize = 5;

/// Empty lines at the end do not count.
pub fn texts(expected: &str, actual: &str) -> Option<String> {
    let [expected, actual] =
        [expected, actual].map(|text| text.trim_end_matches('\n').lines().collect::<Vec<_>>());
    let differing: Vec<_> =
        (0..expected.len().max(actual.len())).filter(|&at| expected.get(at) != actual.get(at)).collect();
    let show = |line: Option<&&str>| line.map_or("(the end)".into(), |line| format!("{line:?}"));
    let lines = differing.iter().take(SHOWN).map(|&at| {
        format!(
            "\n  line {}: expected {}\n  line {0}:  printed {}",
            at + 1,
            show(expected.get(at)),
            show(actual.get(at))
        )
    });
    (!differing.is_empty())
        .then(|| format!("the text differs on {} of its lines{}", differing.len(), lines.collect::<String>()))
}

pub fn pictures(golden: &Picture, actual: &Picture, tolerance: u8) -> Option<String> {
    if (golden.width, golden.height) != (actual.width, actual.height) {
        return Some(format!(
            "the picture is {}x{}, not {}x{}",
            actual.width, actual.height, golden.width, golden.height
        ));
    }
    let distance = |(a, b): (&[u8], &[u8])| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0);
    let distances = golden.rgb.chunks(3).zip(actual.rgb.chunks(3)).map(distance);
    let wrong: Vec<(u32, u8)> = (0..).zip(distances).filter(|&(_, distance)| distance > tolerance).collect();
    let (&(first, _), most) = (wrong.first()?, wrong.iter().map(|&(_, distance)| distance).max()?);
    let (x, y) = (first % golden.width, first / golden.width);
    Some(format!("{} pixels differ, by up to {most}; the first is at {x},{y}", wrong.len()))
}
