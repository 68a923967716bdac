//! glTF's JSON. The `gltf` crate's types are stricter than the format, so the text is tidied on its way to them.

use std::collections::BTreeMap;

use ::gltf::json::{Accessor, Index, Root};
use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::Notes;

const COMPRESSIONS: [&str; 3] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"];
const INSTANCING: &str = "EXT_mesh_gpu_instancing";
const UNDERSTOOD: [&str; 6] = [
    INSTANCING,
    "KHR_lights_punctual",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];
/// An extension with one of these in its name leaves the shapes as they are, so it can be done without.
const LOOKS: [&str; 4] = ["_material", "_texture", "_light", "_animation"];

/// For each node whose mesh has instances, their accessors by attribute.
pub type Instances = BTreeMap<usize, BTreeMap<String, Index<Accessor>>>;

/// Unless it `keeps_motion`, the root has no animations.
pub fn parse(text: &[u8], keeps_motion: bool, notes: &mut Notes) -> Result<(Root, Instances)> {
    const INVALID: &str = "it is not valid glTF 2.0";
    let mut json: Value = serde_json::from_slice(text).context(INVALID)?;
    tidy(&mut json);
    let top = json.as_object_mut().context(INVALID)?;
    top.remove("cameras");
    if keeps_motion {
        let animations = top.get_mut("animations").and_then(Value::as_array_mut).into_iter().flatten();
        animations.for_each(|animation| keep_channels_of_nodes(animation, notes));
    } else if top.remove("animations").is_some_and(|animations| animations != json!([])) {
        notes.insert("animations are left out".into());
    }
    let scenes = top.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten();
    for scene in scenes.filter_map(Value::as_object_mut) {
        scene.entry("nodes").or_insert(json!([]));
    }
    let mut instances = Instances::new();
    for (index, node) in json["nodes"].as_array().into_iter().flatten().enumerate() {
        if let Some(attributes) = node["extensions"][INSTANCING].get("attributes") {
            let attributes = serde_json::from_value(attributes.clone());
            instances.insert(index, attributes.with_context(|| format!("node {index}: {INSTANCING}"))?);
        }
    }
    let root = serde_path_to_error::deserialize(json).context(INVALID)?;
    check_extensions(&root, notes)?;
    Ok((root, instances))
}

/// A channel with no node is an extension's, such as one that fades a material.
fn keep_channels_of_nodes(animation: &mut Value, notes: &mut Notes) {
    let Some(channels) = animation.get_mut("channels").and_then(Value::as_array_mut) else { return };
    let count = channels.len();
    channels.retain(|channel| channel["target"].get("node").is_some());
    if channels.len() < count {
        notes.insert("animations of anything but nodes are left out".into());
    }
}

/// An integer may be written as `3.0` or `3e0`, and `extras` may hold anything.
fn tidy(value: &mut Value) {
    match value {
        Value::Number(number) => {
            let is_index = |number: &f64| number.is_sign_positive() && f64::from(*number as u32) == *number;
            if let Some(whole) = number.as_f64().filter(is_index) {
                *number = (whole as u32).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Object(members) => {
            members.remove("extras");
            members.values_mut().for_each(tidy);
        }
        _ => {}
    }
}

fn check_extensions(root: &Root, notes: &mut Notes) -> Result<()> {
    let is_unknown = |name: &&String| !UNDERSTOOD.contains(&name.as_str());
    for name in root.extensions_required.iter().filter(is_unknown) {
        if COMPRESSIONS.contains(&name.as_str()) {
            bail!("its meshes are compressed with {name}; export it without compression");
        } else if !LOOKS.iter().any(|part| name.contains(part)) {
            bail!("it requires the extension {name}, which is not supported; export it without that");
        }
    }
    let ignored = root.extensions_used.iter().chain(&root.extensions_required).filter(is_unknown);
    notes.extend(ignored.map(|name| format!("the extension {name} is ignored")));
    Ok(())
}
