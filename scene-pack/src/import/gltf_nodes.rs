//! glTF's tree of nodes: where each one is, and which of them become joints.

use std::collections::{BTreeMap, BTreeSet};

use ::gltf::json::{Index, Node};
use anyhow::{Context, Result, ensure};
use glam::{Mat4, Quat, Vec3};
use scene_format::animation::Value;

use super::Notes;
use super::accessor::Document;
use super::gltf_animations::moved_nodes;
use crate::Joint;

const MOST_JOINTS: usize = 1024;

/// Where a node is, and the joint that it is or hangs from.
#[derive(Clone, Copy)]
pub struct Placed {
    pub matrix: Mat4,
    pub joint: u16,
}

/// The default scene's nodes.
#[derive(Default)]
pub struct Nodes {
    pub placed: BTreeMap<usize, Placed>,
    /// If there are any, the first is for what hangs from no other.
    pub joints: Vec<Joint>,
    /// The node of each joint after the first.
    pub joint_nodes: Vec<usize>,
}

/// A node and its parent.
type Link = (Index<Node>, Option<Index<Node>>);

fn scale_rotation_translation(node: &Node) -> (Vec3, Quat, Vec3) {
    let (scale, rotation, shift) = match &node.matrix {
        Some(matrix) => Mat4::from_cols_array(matrix).to_scale_rotation_translation(),
        None => (
            node.scale.map_or(Vec3::ONE, Vec3::from),
            node.rotation.map_or(Quat::IDENTITY, |rotation| Quat::from_array(rotation.0)),
            node.translation.map_or(Vec3::ZERO, Vec3::from),
        ),
    };
    (scale, if rotation.is_finite() { rotation } else { Quat::IDENTITY }, shift)
}

fn local_matrix(node: &Node) -> Mat4 {
    let (scale, rotation, shift) = scale_rotation_translation(node);
    let composed = Mat4::from_scale_rotation_translation(scale, rotation, shift);
    node.matrix.as_ref().map_or(composed, Mat4::from_cols_array)
}

/// A joint's properties as the file has them. With no node, they leave things where they are.
pub fn default_properties(node: Option<&Node>) -> [Value; 3] {
    let (scale, rotation, shift) =
        node.map_or((Vec3::ONE, Quat::IDENTITY, Vec3::ZERO), scale_rotation_translation);
    [shift.extend(0.0).into(), rotation.into(), scale.extend(0.0).into()]
}

impl Nodes {
    /// In the pose that the file has. Only the skins' joints are joints.
    pub fn still(document: &Document, notes: &mut Notes) -> Result<Self> {
        let links = links(document, notes)?;
        let joints = skins_joints(document);
        let mut nodes = Self::default();
        if !joints.is_empty() {
            nodes.start_joints(joints.len())?;
        }
        nodes.place(document, &links, &joints, |_, node, parent| parent * local_matrix(node));
        Ok(nodes)
    }

    /// Every node that can move, or lies above one that can, is a joint. Skins are in the pose in which they were
    /// bound: only from there does a blend of matrices give what glTF says.
    pub fn animated(document: &Document, notes: &mut Notes) -> Result<Self> {
        let links = links(document, notes)?;
        let mut joints = &skins_joints(document) | &moved_nodes(&document.root);
        for (node, parent) in links.iter().rev() {
            if joints.contains(node) {
                joints.extend(parent);
            }
        }
        let mut unbound = Self::default();
        unbound.place(document, &links, &BTreeSet::new(), |_, node, parent| parent * unflattened(node));
        let bound = unbound.bind_poses(document)?;

        let mut nodes = Self::default();
        nodes.start_joints(joints.len())?;
        nodes.place(document, &links, &joints, |index, node, parent| match bound.get(&index) {
            Some(&matrix) => matrix,
            None if joints.contains(&index) => parent * unflattened(node),
            None => parent * local_matrix(node),
        });
        Ok(nodes)
    }

    fn start_joints(&mut self, count: usize) -> Result<()> {
        ensure!(count < MOST_JOINTS, "it has {count} joints, and the limit is {}", MOST_JOINTS - 1);
        self.joints.push(Joint { name: String::new(), parent: None, rest: Mat4::IDENTITY });
        Ok(())
    }

    /// `matrix` gives a node's place in the scene from its parent's.
    fn place(
        &mut self,
        document: &Document,
        links: &[Link],
        joints: &BTreeSet<Index<Node>>,
        matrix: impl Fn(Index<Node>, &Node, Mat4) -> Mat4,
    ) {
        const TOP: Placed = Placed { matrix: Mat4::IDENTITY, joint: 0 };
        for &(index, parent) in links {
            let node = &document.root.nodes[index.value()];
            let parent = parent.map_or(TOP, |parent| self.placed[&parent.value()]);
            let mut placed = Placed { matrix: matrix(index, node, parent.matrix), ..parent };
            if joints.contains(&index) {
                placed.joint = self.joints.len() as u16;
                let name = node.name.clone().unwrap_or_else(|| format!("node{index}"));
                self.joints.push(Joint { name, parent: Some(parent.joint), rest: placed.matrix });
                self.joint_nodes.push(index.value());
            }
            self.placed.insert(index.value(), placed);
        }
    }

    /// Where each joint was when the first skin that has it was bound. The skin's first joint stays where it is.
    fn bind_poses(&self, document: &Document) -> Result<BTreeMap<Index<Node>, Mat4>> {
        let mut poses = BTreeMap::new();
        for (index, skin) in document.root.skins.iter().enumerate() {
            let inverses =
                document.values(skin.inverse_bind_matrices).with_context(|| format!("skin {index}"))?;
            let inverse = |place| Mat4::from_cols_array(&inverses.get(place, Mat4::IDENTITY.to_cols_array()));
            let Some(first) = skin.joints.first() else { continue };
            let Some(placed) = self.placed.get(&first.value()) else { continue };
            let skin_to_scene = *poses.get(first).unwrap_or(&placed.matrix) * inverse(0);
            for (place, &joint) in skin.joints.iter().enumerate() {
                let pose = skin_to_scene * inverse(place).inverse();
                if pose.is_finite() && pose.inverse().is_finite() {
                    poses.entry(joint).or_insert(pose);
                }
            }
        }
        Ok(poses)
    }
}

/// A node's matrix, with 1 for any scale of 0. A mesh that an animation grows from nothing so keeps its shape.
fn unflattened(node: &Node) -> Mat4 {
    let (scale, rotation, shift) = scale_rotation_translation(node);
    let scale = Vec3::select(scale.cmpeq(Vec3::ZERO), Vec3::ONE, scale);
    Mat4::from_scale_rotation_translation(scale, rotation, shift)
}

fn skins_joints(document: &Document) -> BTreeSet<Index<Node>> {
    document.root.skins.iter().flat_map(|skin| &skin.joints).copied().collect()
}

/// Parents come before their children.
fn links(document: &Document, notes: &mut Notes) -> Result<Vec<Link>> {
    let root = &document.root;
    let tops = if root.scenes.is_empty() {
        notes.insert("it has no scene, so all its nodes are packed".into());
        let children: BTreeSet<_> =
            root.nodes.iter().flat_map(|node| node.children.iter().flatten()).collect();
        (0..root.nodes.len() as u32).map(Index::new).filter(|node| !children.contains(node)).collect()
    } else {
        document.get("scene", root.scene.unwrap_or(Index::new(0)))?.nodes.clone()
    };
    if root.scenes.len() > 1 {
        notes.insert("only the default scene is packed".into());
    }
    let mut links = Vec::new();
    let mut seen = BTreeSet::new();
    let mut waiting: Vec<Link> = tops.into_iter().map(|index| (index, None)).collect();
    while let Some(link @ (index, _)) = waiting.pop() {
        let node = document.get("node", index)?;
        ensure!(seen.insert(index), "node {index} has two parents, or is its own ancestor");
        links.push(link);
        waiting.extend(node.children.iter().flatten().map(|&child| (child, Some(index))));
    }
    Ok(links)
}
