//! Walks the pieces' trees, and draws what is in view: solid meshes by material, then blended ones from the back.
//! A [`sorted`] scene has an order of its own.

use alloc::vec::Vec;

use scene_format::{Common, Mesh, Node, Point, Set, Style, hexagons};

use super::painter::{Company, Item, NO_SPHERE, Painter, Placed, Subject};
use super::pieces::Pieces;
use super::state::{self, current, eye, load};
use super::textures::Ration;
use super::{Drawn, Lamp, Limits, Object, Scene, file, sorted};
use crate::math::{Matrix, Vector, dot, dot3, max, sub, with_w};
use crate::*;

pub fn draw(
    scene: &mut Scene,
    limits: Limits,
    objects: &[Object],
    draw_object: &mut dyn FnMut(usize),
) -> Drawn {
    let Scene { textures, pieces, pose, lamps, stretch, block, .. } = scene;
    let common = &file::common(block);
    let is_sorted = common.is_sorted() && pieces.resident().next().is_some();
    if !is_sorted {
        // The depth buffer sorts them, and the scene's glass is still to come.
        (0..objects.len()).for_each(&mut *draw_object);
    }
    let motion = file::motion(common);
    let view = current(GL_MODELVIEW_MATRIX);
    let eye = eye(common, &view);
    textures.rank(common, *stretch);
    textures.look_through(&view);
    state::save();

    let skin = pose.skin(common);
    let pieces = place(common, pieces, (&skin, lamps), &view, eye);
    let subject = Subject { common, motion: motion.as_ref(), pose, textures, pieces: &pieces };
    let walks = pieces.iter().enumerate().map(|(number, placed)| Walk {
        subject,
        number,
        placed,
        eye: placed.piece.place_of(common, eye),
        seen: stretch.map(|stretch| common.nodes_seen_from(stretch)),
        far_plane: FarPlane::new(&placed.modelview, limits.depth),
        is_root_at_rest: skin.first() == Some(&Matrix::IDENTITY),
    });
    let mut painter = Painter::new(subject, Ration(limits.uploads));
    if is_sorted {
        sorted::draw(&Vec::from_iter(walks), &mut painter, objects, draw_object);
    } else {
        draw_by_material(common, walks, &mut painter);
    }
    let Painter { mut ration, drawn, .. } = painter;
    textures.fetch_early(&mut ration);
    state::restore();
    Drawn { uploads: limits.uploads - ration.0, ..drawn }
}

fn draw_by_material<'a>(common: &Common, walks: impl Iterator<Item = Walk<'a>>, painter: &mut Painter<'a>) {
    let mut items = Vec::with_capacity(256);
    for walk in walks {
        load(&walk.placed.modelview);
        walk.visit(0, &mut items);
    }
    let style = |item: &Item| common.materials[usize::from(item.mesh.material)].style;
    let (mut blended, mut solid): (Vec<Item>, Vec<Item>) =
        items.iter().partition(|item| style(item).contains(Style::BLENDED));
    solid.sort_by_cached_key(|item| (item.mesh.material, item.piece as u8, item.company));
    blended.reverse();
    for items in [solid, blended] {
        items.chunk_by(Item::can_join).for_each(|items| painter.paint_together(items));
    }
}

/// The nearest first. Cells are the regions nearest their centres, so no later one hides an earlier.
fn place<'a>(
    common: &Common,
    pieces: &'a Pieces,
    (skin, lamps): (&[Matrix], &[Lamp]),
    view: &Matrix,
    [x, _, z]: Point,
) -> Vec<Placed<'a>> {
    let mut resident: Vec<_> = pieces.resident().collect();
    resident.sort_unstable_by_key(|resident| {
        let [centre_x, _, centre_z] = hexagons::centre(common.header.hexagon_radius, resident.cell);
        let offset = sub([centre_x, 0.0, centre_z, 0.0], [x, 0.0, z, 0.0]);
        dot3(offset, offset).to_bits()
    });
    let placed = resident.into_iter().map(|resident| {
        let piece = resident.piece();
        let matrix = Matrix::scale_and_shift([common.header.step; 3], piece.header.origin);
        let in_steps = |lamp: &Lamp| {
            let [x, y, z] = piece.place_of(common, lamp.position);
            let [r, g, b] = lamp.color;
            [[x, y, z, lamp.range / common.header.step], [r, g, b, 0.0].map(|value| max(value, 0.0))]
        };
        let is_baked = piece.normals.is_empty();
        let lamps = lamps.iter().filter(|_| is_baked).map(in_steps).collect();
        let joints = skin.iter().map(|joint| &(view * joint) * &matrix).collect();
        let centre = hexagons::centre(common.header.hexagon_radius, resident.cell);
        Placed {
            piece,
            centre,
            buffer: resident.buffer,
            is_in_strips: resident.is_in_strips,
            modelview: view * &matrix,
            joints,
            lamps,
        }
    });
    placed.collect()
}

/// The limit on depth, in a piece's steps.
#[derive(Clone, Copy)]
struct FarPlane {
    /// It gives how much nearer than the limit a place is, in eye space.
    plane: Vector,
    /// The length of a step there.
    step: f32,
}

impl FarPlane {
    fn new(modelview: &Matrix, depth: f32) -> Self {
        let depths = modelview.row(2);
        Self { plane: with_w(depths, depths[3] + depth), step: guest_rt::math::sqrt(dot3(depths, depths)) }
    }

    fn excludes(&self, [x, y, z, radius]: Vector) -> bool {
        dot(self.plane, [x, y, z, 1.0]) < -radius * self.step
    }
}

/// The search of one piece's tree, whose modelview matrix is the current one.
pub struct Walk<'a> {
    pub subject: Subject<'a>,
    pub number: usize,
    pub placed: &'a Placed<'a>,
    pub eye: Point,
    seen: Option<Set<'a>>,
    far_plane: FarPlane,
    /// Of the joint that all else hangs from, if there are joints.
    is_root_at_rest: bool,
}

impl<'a> Walk<'a> {
    /// From front to back.
    fn visit(&self, index: usize, items: &mut Vec<Item<'a>>) {
        let piece = &self.placed.piece;
        let node = &piece.nodes[index];
        if self.seen.is_some_and(|seen| !seen.contains(index)) {
            return;
        }
        let may_move = !piece.influences.is_empty();
        let visibility = if may_move { GL_CLIPPED_PS2 } else { self.visibility(node.sphere) };
        if visibility == GL_HIDDEN_PS2 {
            return;
        }
        if !node.is_leaf() {
            node.children_from(index, self.eye).into_iter().for_each(|child| self.visit(child, items));
        } else if may_move {
            self.add_moving_leaf(node, items);
        } else {
            let company = match visibility {
                _ if !self.placed.is_in_strips => Company::Alone,
                _ if self.placed.lamps_reaching(node.sphere).next().is_some() => Company::Alone,
                GL_UNCLIPPED_PS2 => Company::Unclipped,
                _ => Company::Clipped,
            };
            items.extend(
                piece.meshes_of(node).iter().map(|mesh| Item { company, ..self.item(mesh, node.sphere) }),
            );
        }
    }

    pub fn item(&self, mesh: &'a Mesh, sphere: Vector) -> Item<'a> {
        Item { piece: self.number, mesh, sphere, morph: None, company: Company::Alone }
    }

    /// Its sphere holds only the meshes that nothing has moved.
    fn add_moving_leaf(&self, node: &Node, items: &mut Vec<Item<'a>>) {
        let Subject { motion, pose, .. } = self.subject;
        let is_out_of_view = self.is_out_of_view(node.sphere);
        for (number, mesh) in (node.meshes.first..).zip(self.placed.piece.meshes_of(node)) {
            let morph =
                motion.and_then(|motion| motion.morph_of(number).filter(|morph| pose.changes(motion, morph)));
            if morph.is_some() || !self.is_at_rest(mesh) {
                items.push(Item { morph, ..self.item(mesh, NO_SPHERE) });
            } else if !is_out_of_view {
                items.push(self.item(mesh, node.sphere));
            }
        }
    }

    fn is_at_rest(&self, mesh: &Mesh) -> bool {
        self.is_root_at_rest && matches!(mesh.palette.of(self.placed.piece.palettes), Some([0]))
    }

    pub fn in_steps(&self, object: &Object) -> Vector {
        let common = self.subject.common;
        let [x, y, z] = self.placed.piece.place_of(common, object.centre);
        [x, y, z, max(object.radius, 0.0) / common.header.step]
    }

    pub fn is_out_of_view(&self, sphere: Vector) -> bool {
        self.visibility(sphere) == GL_HIDDEN_PS2
    }

    /// As `glSphereVisibilityPS2` says, and hidden past the limit on depth.
    fn visibility(&self, sphere @ [x, y, z, radius]: Vector) -> GLenum {
        if radius < 0.0 {
            GL_CLIPPED_PS2
        } else if self.far_plane.excludes(sphere) {
            GL_HIDDEN_PS2
        } else {
            glSphereVisibilityPS2(x, y, z, radius)
        }
    }
}
