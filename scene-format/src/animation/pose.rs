//! Samples animations, and blends them into a pose.

use super::*;

/// One animation's part in a pose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Play {
    /// Counted from 0, in the model's order.
    pub animation: u32,
    /// Past its end, an animation starts again. Its length itself gives the last pose.
    pub seconds: f32,
    pub weight: f32,
}

/// One property of a pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Property {
    value: Value,
    /// The sum of the weights that went into the value.
    weight: f32,
}

fn scaled([x, y, z, w]: Value, factor: f32) -> Value {
    [x * factor, y * factor, z * factor, w * factor]
}

/// `sum` and `factor` times `value`.
fn plus(sum: Value, [x, y, z, w]: Value, factor: f32) -> Value {
    [sum[0] + x * factor, sum[1] + y * factor, sum[2] + z * factor, sum[3] + w * factor]
}

fn dot(a: Value, b: Value) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
}

impl Property {
    fn add(&mut self, value: Value, weight: f32, is_rotation: bool) {
        // A quaternion and its negative are one rotation. The nearer of the two blends the short way round.
        let is_opposed = is_rotation && dot(self.value, value) < 0.0;
        self.value = plus(self.value, value, if is_opposed { -weight } else { weight });
        self.weight += weight;
    }
}

/// The same moment of the first round.
fn wrapped(seconds: f32, length: f32) -> f32 {
    if (0.0..=length).contains(&seconds) || length == 0.0 {
        return seconds;
    }
    let rest = seconds - (seconds / length) as i32 as f32 * length;
    if rest < 0.0 { rest + length } else { rest }
}

impl Motion<'_> {
    /// Fills `pose`, which is as long as the defaults. Each property is the weighted mean of the plays that move it.
    /// If their weights come to less than 1, its default makes up the rest. A play of no animation is skipped.
    pub fn blend(&self, plays: &[Play], pose: &mut [Property]) {
        pose.fill(Property::default());
        for play in plays.iter().filter(|play| play.weight > 0.0) {
            let Some(animation) = self.animations.get(play.animation as usize) else { continue };
            let seconds = wrapped(play.seconds, animation.seconds);
            for channel in animation.channels.of(self.channels).unwrap_or_default() {
                let index = channel.property as usize;
                pose[index].add(self.sample(channel, seconds), play.weight, self.is_rotation(index));
            }
        }
        for (index, (property, &default)) in pose.iter_mut().zip(self.defaults).enumerate() {
            if property.weight < 1.0 {
                property.add(default, 1.0 - property.weight, self.is_rotation(index));
            } else if property.weight > 1.0 {
                property.value = scaled(property.value, 1.0 / property.weight);
            }
        }
    }

    fn is_rotation(&self, property: usize) -> bool {
        property < self.joints * PROPERTIES_A_JOINT && property % PROPERTIES_A_JOINT == ROTATION
    }

    /// Before the first key and after the last, it is that key's value.
    fn sample(&self, channel: &Channel, seconds: f32) -> Value {
        let times = channel.times.of(self.times).unwrap_or_default();
        let values = channel.values.of(self.values).unwrap_or_default();
        let is_cubic = channel.interpolation == Interpolation::CUBIC;
        let value = |key: usize| if is_cubic { values[3 * key + 1] } else { values[key] };
        let next = times.partition_point(|&time| time <= seconds);
        let key = next.saturating_sub(1);
        if next == 0 || next == times.len() || channel.interpolation == Interpolation::STEP {
            return value(key);
        }
        let span = times[next] - times[key];
        let share = (seconds - times[key]) / span;
        let rest = 1.0 - share;
        if !is_cubic {
            return plus(scaled(value(key), rest), value(next), share);
        }
        let eased = share * share * (3.0 - 2.0 * share);
        let between = plus(scaled(value(key), 1.0 - eased), value(next), eased);
        let leaving = plus(between, values[3 * key + 2], span * share * rest * rest);
        plus(leaving, values[3 * next], -span * share * share * rest)
    }
}

/// The columns of the matrix from a joint's space to its parent's.
pub fn joint_matrix(pose: &[Property], joint: usize) -> [[f32; 4]; 4] {
    let value = |property: usize| pose[joint * PROPERTIES_A_JOINT + property].value;
    let rotation @ [x, y, z, w] = value(ROTATION);
    let scale = value(SCALE);
    let shift = value(TRANSLATION);
    // Blending shortens a quaternion. Dividing by its square undoes that, with no root.
    let square = dot(rotation, rotation);
    let two = if square > 0.0 { 2.0 / square } else { 0.0 };
    [
        scaled([1.0 - two * (y * y + z * z), two * (x * y + w * z), two * (x * z - w * y), 0.0], scale[0]),
        scaled([two * (x * y - w * z), 1.0 - two * (x * x + z * z), two * (y * z + w * x), 0.0], scale[1]),
        scaled([two * (x * z + w * y), two * (y * z - w * x), 1.0 - two * (x * x + y * y), 0.0], scale[2]),
        [shift[0], shift[1], shift[2], 1.0],
    ]
}

pub fn morph_weight(pose: &[Property], target: &Target) -> f32 {
    let index = target.weight as usize;
    pose[index / WEIGHTS_A_PROPERTY].value[index % WEIGHTS_A_PROPERTY]
}
