//! glTF's animations, as channels of the properties that a packed scene has.

use std::collections::{BTreeMap, BTreeSet};

use ::gltf::json::animation::{self, Sampler};
use ::gltf::json::validation::Checked::{Invalid, Valid};
use ::gltf::json::{Index, Node, Root};
use anyhow::{Context, Result, bail, ensure};
use scene_format::animation::{Interpolation, ROTATION, SCALE, TRANSLATION, Value, WEIGHTS_A_PROPERTY};

use super::accessor::Document;
use crate::motion::{Animation, Channel};

const MOST_ANIMATIONS: usize = 1024;
/// Of all animations together. They would fill the memory that a scene may have.
const MOST_VALUES: usize = 1 << 20;

/// Where the nodes' properties are, by node.
#[derive(Default)]
pub struct Properties {
    /// The first of a joint's.
    pub joints: BTreeMap<usize, usize>,
    /// The first that holds a mesh's morph weights, and how many weights it has.
    pub weights: BTreeMap<usize, (usize, usize)>,
}

/// Those that an animation moves, turns or scales.
pub fn moved_nodes(root: &Root) -> BTreeSet<Index<Node>> {
    let channels = root.animations.iter().flat_map(|animation| &animation.channels);
    let moves =
        channels.filter(|channel| channel.target.path != Valid(animation::Property::MorphTargetWeights));
    moves.map(|channel| channel.target.node).collect()
}

/// Channels of nodes that are not in the scene are left out.
pub fn import(document: &Document, properties: &Properties) -> Result<Vec<Animation>> {
    let sources = &document.root.animations;
    let count = sources.len();
    ensure!(count <= MOST_ANIMATIONS, "it has {count} animations, and the limit is {MOST_ANIMATIONS}");
    let mut animations = Vec::new();
    let mut values = 0;
    for (index, source) in sources.iter().enumerate() {
        let name = source.name.clone().unwrap_or_else(|| format!("animation{index}"));
        let mut channels = Vec::new();
        for (number, channel) in source.channels.iter().enumerate() {
            let added = channels_of(document, source, channel, properties)
                .with_context(|| format!("animation {index} ({name}), channel {number}"))?;
            values += added.iter().map(|channel| channel.values.len()).sum::<usize>();
            ensure!(
                values <= MOST_VALUES,
                "its animations have more than {MOST_VALUES} keys, which is the limit"
            );
            channels.extend(added);
        }
        animations.push(Animation { name, channels });
    }
    Ok(animations)
}

/// One for a joint, or one for every four morph weights.
fn channels_of(
    document: &Document,
    animation: &animation::Animation,
    channel: &animation::Channel,
    properties: &Properties,
) -> Result<Vec<Channel>> {
    let node = channel.target.node;
    document.get("node", node)?;
    let sampler = animation.samplers.get(channel.sampler.value());
    let sampler = sampler.with_context(|| format!("there is no sampler {}", channel.sampler))?;
    let of_joint =
        |property, width| properties.joints.get(&node.value()).map(|first| (first + property, width));
    let place = match channel.target.path {
        Valid(animation::Property::Translation) => of_joint(TRANSLATION, 3),
        Valid(animation::Property::Rotation) => of_joint(ROTATION, 4),
        Valid(animation::Property::Scale) => of_joint(SCALE, 3),
        Valid(animation::Property::MorphTargetWeights) => properties.weights.get(&node.value()).copied(),
        Invalid => bail!("its path is none of glTF's"),
    };
    let Some((first_property, width)) = place else { return Ok(Vec::new()) };
    let mut channels = read_keys(document, sampler, first_property, width)?;
    if channel.target.path == Valid(animation::Property::Rotation) {
        let linear = channels.iter_mut().filter(|channel| channel.interpolation == Interpolation::LINEAR);
        linear.for_each(Channel::divide_arcs);
    }
    Ok(channels)
}

/// Each of the sampler's values is `width` numbers.
fn read_keys(
    document: &Document,
    sampler: &Sampler,
    first_property: usize,
    width: usize,
) -> Result<Vec<Channel>> {
    let interpolation = match sampler.interpolation {
        Valid(animation::Interpolation::Step) => Interpolation::STEP,
        Valid(animation::Interpolation::Linear) => Interpolation::LINEAR,
        Valid(animation::Interpolation::CubicSpline) => Interpolation::CUBIC,
        Invalid => bail!("its interpolation is none of glTF's"),
    };
    let floats = |accessor| -> Result<Vec<f32>> {
        let numbers: Vec<_> =
            document.values(Some(accessor))?.all.iter().map(|&number| number as f32).collect();
        let are_finite = numbers.iter().all(|number| number.is_finite());
        ensure!(are_finite, "accessor {accessor} has a value that is infinite, or not a number");
        Ok(numbers)
    };
    let times = floats(sampler.input)?;
    let numbers = floats(sampler.output)?;
    ensure!(!times.is_empty(), "it has no keys");
    ensure!(times.is_sorted(), "its times are out of order");
    let needed = times.len() * width * interpolation.values_a_key().unwrap_or(1) as usize;
    ensure!(
        numbers.len() == needed,
        "its {} keys need {needed} numbers, and have {}",
        times.len(),
        numbers.len()
    );
    let channel = |part: usize| Channel {
        property: first_property + part,
        interpolation,
        times: times.clone(),
        values: numbers.chunks(width).map(|all| value_from(&all[part * WEIGHTS_A_PROPERTY..])).collect(),
    };
    Ok((0..width.div_ceil(WEIGHTS_A_PROPERTY)).map(channel).collect())
}

/// The first four numbers, and zeros for any that are lacking.
pub fn value_from(numbers: &[f32]) -> Value {
    std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0.0))
}
