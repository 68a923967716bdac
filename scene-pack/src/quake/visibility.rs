//! From which clusters the map says can see each other, to which groups can be seen from each cluster.
//!
//! A group is seen if one of its surfaces both lies in a cluster that is seen, and does not have its back to the viewer's.

use anyhow::{Context, Result, ensure};
use foldhash::HashMap;
use glam::{IVec3, Vec3};
use scene_format::level::Split;

use super::bsp::{Budget, Leaf, Map, to_scene};
use super::facing::Front;
use super::groups::Group;
use crate::{Bounds, Notes};

/// A child of a split that stands for no set, so that everything is drawn.
const NO_SET: i32 = i32::MIN;
/// It is a few seconds' work.
const MOST_STEPS: usize = 1 << 32;

/// What decides where a surface can be seen from.
struct Target {
    group: usize,
    /// Those that it reaches into.
    clusters: Vec<usize>,
    front: Option<Front>,
}

impl Target {
    /// From the cluster that has this row of the map's table, and lies in `room`.
    fn is_seen(&self, row: &[u8], room: Option<&Bounds>) -> bool {
        self.front.zip(room).is_none_or(|(front, room)| front.reaches(room))
            && self.clusters.iter().any(|&cluster| row[cluster / 8] >> (cluster % 8) & 1 != 0)
    }
}

/// The tree that leads from a place to its set, and the sets.
pub fn sets(map: &Map, groups: &[&Group], notes: &mut Notes) -> Result<(Vec<Split>, Vec<u8>)> {
    let rows = rows(map)?;
    if rows.is_empty() || map.nodes.records.is_empty() {
        notes.insert("it has no visibility data, so all that is in view is drawn".into());
        return Ok(Default::default());
    }
    let mut splits = tree(map, rows.len())?;
    let mut budget = Budget::of(MOST_STEPS, "steps of work on visibility");
    let targets = targets(map, &splits, groups, rows.len(), &mut budget)?;
    budget.spend(rows.len().saturating_mul(targets.iter().map(|target| 1 + target.clusters.len()).sum()))?;

    let mut sets = Vec::new();
    let mut numbers = HashMap::default();
    let mut set_of_cluster = Vec::new();
    for (row, room) in rows.iter().zip(rooms(map, rows.len())) {
        let mut set = vec![0; groups.len().div_ceil(8)];
        for target in targets.iter().filter(|target| target.is_seen(row, room.as_ref())) {
            set[target.group / 8] |= 1 << (target.group % 8);
        }
        let next = numbers.len() as i32;
        set_of_cluster.push(*numbers.entry(set).or_insert_with_key(|set| {
            sets.extend(set);
            next
        }));
    }
    for child in splits.iter_mut().flat_map(|split| &mut split.children) {
        if *child < 0 && *child != NO_SET {
            *child = !set_of_cluster[!*child as usize];
        }
    }
    Ok((splits, sets))
}

/// For each cluster, a bit for each that it sees.
fn rows<'a>(map: &Map<'a>) -> Result<Vec<&'a [u8]>> {
    let Some((sizes, bits)) = map.visibility.split_first_chunk::<8>() else { return Ok(Vec::new()) };
    let [clusters, row_bytes] = bytemuck::pod_read_unaligned::<[u32; 2]>(sizes).map(|size| size as usize);
    ensure!(
        row_bytes >= clusters.div_ceil(8) && clusters.saturating_mul(row_bytes) <= bits.len(),
        "its visibility lump cannot hold {clusters} clusters in rows of {row_bytes} bytes"
    );
    Ok(bits.chunks(row_bytes.max(1)).take(clusters).collect())
}

/// The map's nodes, with the complement of a cluster's number in place of each leaf.
fn tree(map: &Map, clusters: usize) -> Result<Vec<Split>> {
    let split = |index: usize| {
        let node = &map.nodes.records[index];
        let plane = map.planes.get(node.plane)?;
        let mut children = node.children;
        for child in &mut children {
            if *child >= 0 {
                map.nodes.get(*child as u32)?;
                ensure!(*child as usize > index, "its child, node {child}, does not come after it");
                continue;
            }
            let cluster = map.leaves.get(!*child as u32)?.cluster;
            ensure!(
                i64::from(cluster) < clusters as i64,
                "there is no cluster {cluster}: the map has {clusters}"
            );
            *child = if cluster < 0 { NO_SET } else { !cluster };
        }
        Ok(Split { plane: to_scene(plane.normal).extend(plane.distance).into(), children })
    };
    (0..map.nodes.records.len()).map(|index| split(index).with_context(|| format!("node {index}"))).collect()
}

/// The map's leaves that are in one of its `clusters`, each with its own number and that cluster's.
fn open_leaves<'a>(map: &'a Map, clusters: usize) -> impl Iterator<Item = (usize, &'a Leaf, usize)> {
    map.leaves.records.iter().enumerate().filter_map(move |(index, leaf)| {
        usize::try_from(leaf.cluster)
            .ok()
            .filter(|&cluster| cluster < clusters)
            .map(|cluster| (index, leaf, cluster))
    })
}

/// The box round each cluster. `None` if one of its leaves has none.
fn rooms(map: &Map, clusters: usize) -> Vec<Option<Bounds>> {
    /// Compilers round a leaf's bounds, and not always outwards.
    const ROUNDING: f32 = 1.0;
    let mut rooms = vec![Some(Vec::new()); clusters];
    for (_, leaf, cluster) in open_leaves(map, clusters) {
        let [low, high] = leaf.bounds.map(|corner| IVec3::from(corner).as_vec3());
        match &mut rooms[cluster] {
            Some(corners) if low != high && low.cmple(high).all() => {
                corners.extend([low - ROUNDING, high + ROUNDING].map(|corner| to_scene(corner.into())));
            }
            room => *room = None,
        }
    }
    rooms.into_iter().map(|corners| corners.filter(|all| !all.is_empty()).map(Bounds::round)).collect()
}

/// One for each surface.
fn targets(
    map: &Map,
    splits: &[Split],
    groups: &[&Group],
    clusters: usize,
    budget: &mut Budget,
) -> Result<Vec<Target>> {
    let mut clusters_of_face = HashMap::<u32, Vec<usize>>::default();
    for (index, leaf, cluster) in open_leaves(map, clusters) {
        let faces = map.leaf_faces.span(leaf.faces).with_context(|| format!("leaf {index}"))?;
        budget.spend(faces.len() * STEPS_A_VISIT)?;
        faces.iter().for_each(|&face| clusters_of_face.entry(face).or_default().push(cluster));
    }
    let mut targets = Vec::new();
    for (number, group) in groups.iter().enumerate() {
        for surface in &group.surfaces {
            let mut clusters = Vec::new();
            match surface.world_face {
                Some(face) => clusters.extend(clusters_of_face.get(&face).into_iter().flatten()),
                None => clusters_in(splits, surface.bounds, &mut clusters, budget)?,
            }
            budget.spend(clusters.len() * STEPS_A_VISIT)?;
            clusters.sort_unstable();
            clusters.dedup();
            targets.push(Target { group: number, clusters, front: Front::of(&surface.shape, &group.shader) });
        }
    }
    Ok(targets)
}

/// What it counts as to visit a face or a node, which may take memory too.
const STEPS_A_VISIT: usize = 256;

/// Adds the clusters that a box reaches into.
fn clusters_in(
    splits: &[Split],
    bounds: Bounds,
    clusters: &mut Vec<usize>,
    budget: &mut Budget,
) -> Result<()> {
    /// A surface that lies in a plane counts as on both sides.
    const MARGIN: f32 = 1.0;
    let mut pending = vec![0];
    while let Some(next) = pending.pop() {
        budget.spend(STEPS_A_VISIT)?;
        if next < 0 {
            clusters.extend((next != NO_SET).then_some(!next as usize));
            continue;
        }
        let Split { plane, children: [front, back] } = splits[next as usize];
        let normal = Vec3::from_slice(&plane);
        let distance = normal.dot(bounds.centre()) - plane[3];
        let reach = normal.abs().dot(bounds.size()) / 2.0 + MARGIN;
        pending.extend((distance > -reach).then_some(front));
        pending.extend((distance < reach).then_some(back));
    }
    Ok(())
}
