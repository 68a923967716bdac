//! Collision: how far a box can move before it meets a solid.
//!
//! Each side of a solid is pushed out by as far as the box reaches towards it. That leaves the box's centre, as a
//! line, to be clipped by planes.

use core::array::from_fn;

use super::{Level, Volume};
use crate::vector::dot;
use crate::{Hit, Point};

/// A box stops this far short of a solid, so that rounding never leaves it inside.
const SKIN: f32 = 0.125;

struct Sweep {
    from: Point,
    to: Point,
    half_size: Point,
}

impl Level<'_> {
    /// The first solid that stops an upright box whose centre moves between two points. The hit's normal is of unit
    /// length. A solid that the box starts in does not stop it.
    pub fn sweep(&self, from: Point, to: Point, half_size: Point) -> Option<Hit> {
        let sweep = Sweep { from, to, half_size };
        let ends: [_; 3] = from_fn(|i| if from[i] < to[i] { [from[i], to[i]] } else { [to[i], from[i]] });
        let low: Point = from_fn(|i| ends[i][0] - half_size[i] - SKIN);
        let high: Point = from_fn(|i| ends[i][1] + half_size[i] + SKIN);
        let mut first: Option<Hit> = None;
        self.solids_in(low, high, |volume, sides| {
            if let Some(hit) = sweep.against(volume, sides)
                && first.is_none_or(|first| hit.share < first.share)
            {
                first = Some(hit);
            }
        });
        first
    }

    /// Calls `found` with each solid whose box reaches the one between two corners, and with its sides.
    pub fn solids_in(&self, low: Point, high: Point, mut found: impl FnMut(&Volume, &[[f32; 4]])) {
        let mut index = 0;
        while let Some(volume) = self.volumes.get(index) {
            if (0..3).any(|i| volume.low[i] > high[i] || volume.high[i] < low[i]) {
                index = volume.end as usize;
                continue;
            }
            index += 1;
            if volume.end as usize == index {
                found(volume, volume.sides.of(self.sides).unwrap_or_default());
            }
        }
    }
}

impl Sweep {
    fn against(&self, Volume { low, high, .. }: &Volume, sides: &[[f32; 4]]) -> Option<Hit> {
        let box_sides = [
            [1.0, 0.0, 0.0, high[0]],
            [0.0, 1.0, 0.0, high[1]],
            [0.0, 0.0, 1.0, high[2]],
            [-1.0, 0.0, 0.0, -low[0]],
            [0.0, -1.0, 0.0, -low[1]],
            [0.0, 0.0, -1.0, -low[2]],
        ];
        let mut entry: Option<Hit> = None;
        let mut exit = 1.0;
        for &[x, y, z, distance] in box_sides.iter().chain(sides) {
            let normal = [x, y, z];
            let distance = distance + dot(normal.map(f32::abs), self.half_size);
            let before = dot(normal, self.from) - distance;
            let after = dot(normal, self.to) - distance;
            if before > 0.0 {
                if after >= SKIN || after >= before {
                    return None;
                }
                let share = (before - SKIN) / (before - after);
                if entry.is_none_or(|entry| share > entry.share) {
                    entry = Some(Hit { share, normal });
                }
            } else if after > 0.0 && before / (before - after) < exit {
                exit = before / (before - after);
            }
        }
        let entry = entry.filter(|entry| entry.share < exit)?;
        Some(Hit { share: if entry.share > 0.0 { entry.share } else { 0.0 }, ..entry })
    }
}
