//! Bodies against what a textbook of mechanics says of them.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Quat, Vec3, vec3};
use rigid_body::{Body, BodyId, Joint, Obstacle, Point, Shape, State, Terrain, World};

const G: f32 = 9.81;
const STEPS_A_SECOND: f32 = 60.0;
const CRATE: Shape = Shape::Box { half_size: [0.5; 3] };
const BALL: Shape = Shape::Sphere { radius: 0.5 };

/// At y = 0, in squares of side 1: each is two triangles, or a solid slab.
#[derive(Clone, Copy)]
enum Floor {
    Triangles,
    Slabs,
}

impl Terrain for Floor {
    fn search(&self, low: Point, high: Point, found: &mut dyn FnMut(Obstacle)) {
        let cells =
            |axis: usize| (low[axis].floor() as i32..=high[axis].floor() as i32).map(|cell| cell as f32);
        for (x, z) in cells(0).flat_map(|x| cells(2).map(move |z| (x, z))) {
            let [a, b, c, d] = [[x, 0.0, z], [x + 1.0, 0.0, z], [x, 0.0, z + 1.0], [x + 1.0, 0.0, z + 1.0]];
            match self {
                Self::Triangles => {
                    [[a, b, c], [c, b, d]].into_iter().map(Obstacle::Triangle).for_each(&mut *found)
                }
                Self::Slabs => found(Obstacle::Solid { low: [x, -1.0, z], high: d, sides: &[] }),
            }
        }
    }
}

impl Terrain for Only<'_> {
    fn search(&self, _: Point, _: Point, found: &mut dyn FnMut(Obstacle)) {
        found(self.0);
    }
}

struct Only<'a>(Obstacle<'a>);

fn on_earth() -> World {
    World::new([0.0, -G, 0.0])
}

fn body(shape: Shape, position: Point) -> Body {
    Body { shape, position, mass: 1.0, friction: 0.5, bounce: 0.0 }
}

fn add(world: &mut World, shape: Shape, position: Point) -> BodyId {
    world.add_body(&body(shape, position)).unwrap()
}

/// Says how many bodies are awake at the end.
fn run(world: &mut World, seconds: f32, terrain: &dyn Terrain) -> usize {
    let steps = 0..(seconds * STEPS_A_SECOND).round() as u32;
    steps.fold(0, |_, _| world.step(1.0 / STEPS_A_SECOND, Some(terrain)).unwrap())
}

fn position(world: &World, id: BodyId) -> Vec3 {
    world.state(id).unwrap().position.into()
}

fn rotation(world: &World, id: BodyId) -> Quat {
    Quat::from_array(world.state(id).unwrap().rotation)
}

fn change(world: &mut World, id: BodyId, change: impl FnOnce(&mut State)) {
    let mut state = world.state(id).unwrap();
    change(&mut state);
    world.set_state(id, &state).unwrap();
}

#[track_caller]
fn assert_near(value: f32, expected: f32, tolerance: f32) {
    assert!((value - expected).abs() <= tolerance, "{value}, for {expected}");
}

#[test]
fn a_stack_of_ten_turned_crates_stands_sleeps_and_falls_when_its_foot_is_taken() {
    for floor in [Floor::Triangles, Floor::Slabs] {
        let mut world = on_earth();
        let start = |n: usize| vec3(0.3 + 0.04 * (n % 3) as f32, 0.5 + 1.01 * n as f32, 0.2);
        let crates = Vec::from_iter((0..10).map(|n| add(&mut world, CRATE, start(n).into())));
        for (n, &id) in crates.iter().enumerate() {
            change(&mut world, id, |state| {
                state.rotation = Quat::from_rotation_y(0.3 * (n / 2) as f32).into()
            });
        }
        assert_eq!(run(&mut world, 5.0, &floor), 0);
        for (n, &id) in crates.iter().enumerate() {
            assert_near(position(&world, id).distance(start(n).with_y(0.5 + n as f32)), 0.0, 0.05);
        }
        world.remove_body(crates[0]).unwrap();
        run(&mut world, 0.3, &floor);
        assert_near(position(&world, crates[9]).y, 9.5 - G * 0.3 * 0.3 / 2.0, 0.05);
    }
}

#[test]
fn a_crate_slides_over_seams_as_far_as_friction_lets_it() {
    for floor in [Floor::Triangles, Floor::Slabs] {
        let mut world = on_earth();
        let id = add(&mut world, CRATE, [0.2, 0.5, 0.3]);
        change(&mut world, id, |state| state.velocity = [8.0, 0.0, 0.0]);
        assert_eq!(run(&mut world, 3.0, &floor), 0);
        assert_near(
            position(&world, id).distance(vec3(0.2 + 8.0 * 8.0 / (2.0 * 0.5 * G), 0.5, 0.3)),
            0.0,
            0.1,
        );
    }
}

#[test]
fn a_sliding_ball_rolls_on_at_five_sevenths_of_its_speed() {
    for floor in [Floor::Triangles, Floor::Slabs] {
        let mut world = on_earth();
        let id = add(&mut world, BALL, [0.2, 0.5, 0.3]);
        change(&mut world, id, |state| state.velocity = [7.0, 0.0, 0.0]);
        for _ in 0..40 {
            run(&mut world, 1.0 / STEPS_A_SECOND, &floor);
            assert_near(position(&world, id).y, 0.5, 0.01);
        }
        let State { velocity, spin, .. } = world.state(id).unwrap();
        assert_near(velocity[0], 5.0, 0.1);
        assert_near(spin[2], -velocity[0] / 0.5, 0.1);
    }
}

#[test]
fn a_crate_on_a_ramp_slips_only_past_the_angle_of_friction() {
    for slope in [0.4f32, 0.7] {
        let turn = Quat::from_rotation_z(slope.atan());
        let normal = turn * Vec3::Y;
        let sides = [normal.extend(0.0).to_array()];
        let ramp = Only(Obstacle::Solid { low: [-500.0; 3], high: [500.0; 3], sides: &sides });
        let mut world = on_earth();
        let id = add(&mut world, CRATE, (normal * 0.5).into());
        change(&mut world, id, |state| state.rotation = turn.into());
        run(&mut world, 2.0, &ramp);
        let acceleration = (G * normal.y * (slope - 0.5)).max(0.0);
        assert_near(position(&world, id).distance(normal * 0.5), acceleration * 2.0, 0.05);
    }
}

#[test]
fn a_ball_and_a_crate_rebound_to_the_square_of_their_bounce() {
    for shape in [BALL, CRATE] {
        let mut world = on_earth();
        world
            .add_body(&Body {
                mass: 0.0,
                ..body(Shape::Box { half_size: [9.0, 1.0, 9.0] }, [0.0, -1.0, 0.0])
            })
            .unwrap();
        let id = world.add_body(&Body { bounce: 0.6, ..body(shape, [0.0, 5.5, 0.0]) }).unwrap();
        let heights = (0..130).map(|_| {
            world.step(1.0 / STEPS_A_SECOND, None).unwrap();
            position(&world, id).y - 0.5
        });
        assert_near(heights.skip(65).fold(0.0, f32::max), 5.0 * 0.6 * 0.6, 0.1);
    }
}

#[test]
fn a_fast_crate_is_stopped_by_a_floor_with_no_thickness() {
    let mut world = on_earth();
    let id = add(&mut world, CRATE, [0.0, 9.0, 0.0]);
    change(&mut world, id, |state| state.velocity = [0.0, -200.0, 0.0]);
    assert_eq!(run(&mut world, 10.0, &Floor::Triangles), 0);
    assert_near(position(&world, id).y, 0.5, 0.01);
}

#[test]
fn a_blow_in_space_keeps_momentum_even_between_edges() {
    let mut world = World::new([0.0; 3]);
    let light = add(&mut world, CRATE, [0.0; 3]);
    let heavy = world.add_body(&Body { mass: 3.0, ..body(CRATE, [2.0, 0.0, 0.0]) }).unwrap();
    change(&mut world, light, |state| state.rotation = Quat::from_rotation_y(PI / 4.0).into());
    change(&mut world, heavy, |state| state.rotation = Quat::from_rotation_z(PI / 4.0).into());
    world.push(light, [4.0, 0.0, 0.0], [0.0; 3]).unwrap();
    for _ in 0..20 {
        world.step(1.0 / STEPS_A_SECOND, None).unwrap();
    }
    assert_near(world.state(light).unwrap().velocity[0], 1.0, 0.02);
    assert_near(world.state(heavy).unwrap().velocity[0], 1.0, 0.02);
    assert_near(position(&world, light).distance(position(&world, heavy)), 2f32.sqrt(), 0.02);
}

#[test]
fn a_convex_pyramid_has_its_centre_of_mass_and_its_inertia_and_lands_on_a_face() {
    // The last point is inside. The centre of mass is a quarter of the way up, and the inertia about y is a² / 6.
    let points = [
        [-1.0, 0.0, -1.0],
        [1.0, 0.0, -1.0],
        [1.0, 0.0, 1.0],
        [-1.0, 0.0, 1.0],
        [0.0, 2.0, 0.0],
        [0.0, 0.5, 0.0],
    ];
    let mut world = on_earth();
    let id = add(&mut world, Shape::Convex(&points), [0.0, 2.0, 0.0]);
    world.push(id, [0.0, 0.0, -1.0], [1.0, 2.5, 0.0]).unwrap();
    assert_near(Vec3::from(world.state(id).unwrap().spin).distance(Vec3::Y * 10.0 / 4.0), 0.0, 0.01);
    change(&mut world, id, |state| state.rotation = Quat::from_rotation_x(0.4).into());
    assert_eq!(run(&mut world, 6.0, &Floor::Triangles), 0);
    let matrix = Mat4::from_cols_array(&world.matrix(id).unwrap());
    for corner in &points[..4] {
        assert_near(matrix.transform_point3((*corner).into()).y, 0.0, 0.01);
    }
}

#[test]
fn a_hinged_plank_swings_with_a_compound_pendulums_period_and_only_about_its_hinge() {
    let mut world = on_earth();
    let id = add(&mut world, Shape::Box { half_size: [0.1, 1.0, 0.3] }, [0.0, 4.0, 0.0]);
    let hinge = Joint {
        body: id,
        other: None,
        anchor: [0.0, 5.0, 0.0],
        axis: [0.0, 0.0, 1.0],
        swing: 0.0,
        twist: [-180.0, 180.0],
        damping: 0.0,
    };
    world.add_joint(&hinge).unwrap();
    world.push(id, [0.5, 0.0, 0.5], [0.0, 4.0, 0.0]).unwrap();
    let inertia = (0.1 * 0.1 + 1.0) / 3.0 + 1.0;
    let period = TAU * (inertia / G).sqrt();
    run(&mut world, period / 4.0, &Floor::Slabs);
    assert_near(position(&world, id).x, 0.5 / inertia * period / TAU, 0.01);
    run(&mut world, period * 1.75, &Floor::Slabs);
    assert_near(position(&world, id).distance(vec3(0.0, 4.0, 0.0)), 0.0, 0.015);
}

#[test]
fn a_joint_stops_at_its_limits() {
    for (axis, swing, twist) in [([1.0, 0.0, 0.0], 30.0, [-5.0, 5.0]), ([0.0, 0.0, 1.0], 0.0, [-30.0, 90.0])]
    {
        let mut world = on_earth();
        let id = add(&mut world, Shape::Box { half_size: [1.0, 0.2, 0.2] }, [1.0, 5.0, 0.0]);
        world
            .add_joint(&Joint {
                body: id,
                other: None,
                anchor: [0.0, 5.0, 0.0],
                axis,
                swing,
                twist,
                damping: 0.0,
            })
            .unwrap();
        assert_eq!(run(&mut world, 3.0, &Floor::Slabs), 0);
        assert_near(rotation(&world, id).angle_between(Quat::from_rotation_z(-PI / 6.0)), 0.0, 0.02);
    }
}

#[test]
fn a_rag_doll_falls_in_one_piece_and_comes_to_rest_on_the_floor() {
    let mut world = on_earth();
    let mut part = |half_size, position, mass| {
        world.add_body(&Body { mass, ..body(Shape::Box { half_size }, position) }).unwrap()
    };
    let hips = part([0.17, 0.12, 0.1], [0.0, 1.55, 0.0], 12.0);
    let chest = part([0.18, 0.17, 0.11], [0.0, 1.85, 0.0], 20.0);
    let head = part([0.09, 0.11, 0.1], [0.0, 2.16, 0.0], 5.0);
    let ball = |body, other, anchor, axis, swing| Joint {
        body,
        other: Some(other),
        anchor,
        axis,
        swing,
        twist: [-25.0, 25.0],
        damping: 30.0,
    };
    let mut joints = vec![
        ball(chest, hips, [0.0, 1.67, 0.0], [0.0, 1.0, 0.0], 30.0),
        ball(head, chest, [0.0, 2.04, 0.0], [0.0, 1.0, 0.0], 40.0),
    ];
    for side in [-1.0, 1.0] {
        let thigh = part([0.07, 0.21, 0.07], [0.1 * side, 1.2, 0.0], 7.0);
        let shin = part([0.06, 0.21, 0.06], [0.1 * side, 0.76, 0.0], 4.0);
        let arm = part([0.14, 0.05, 0.05], [0.34 * side, 1.96, 0.0], 2.0);
        let forearm = part([0.14, 0.04, 0.04], [0.64 * side, 1.96, 0.0], 1.5);
        joints.extend([
            ball(thigh, hips, [0.1 * side, 1.42, 0.0], [0.0, 1.0, 0.0], 60.0),
            ball(arm, chest, [0.19 * side, 1.96, 0.0], [1.0, 0.0, 0.0], 85.0),
            Joint { twist: [0.0, 130.0], ..ball(shin, thigh, [0.1 * side, 0.98, 0.0], [1.0, 0.0, 0.0], 0.0) },
            Joint {
                twist: [0.0, 140.0],
                ..ball(forearm, arm, [0.49 * side, 1.96, 0.0], [0.0, -side, 0.0], 0.0)
            },
        ]);
    }
    let matrix = |world: &World, id| Mat4::from_cols_array(&world.matrix(id).unwrap());
    let ends = |joint: &Joint| [joint.body, joint.other.unwrap()];
    let anchors = Vec::from_iter(
        joints.iter().map(|joint| ends(joint).map(|id| Vec3::from(joint.anchor) - position(&world, id))),
    );
    joints.iter().for_each(|joint| world.add_joint(joint).unwrap());
    world.push(chest, [30.0, 0.0, 60.0], [0.1, 1.9, 0.0]).unwrap();
    for _ in 0..360 {
        run(&mut world, 1.0 / STEPS_A_SECOND, &Floor::Triangles);
        for (joint, anchors) in joints.iter().zip(&anchors) {
            let [a, b] = [0, 1].map(|end| matrix(&world, ends(joint)[end]).transform_point3(anchors[end]));
            assert_near(a.distance(b), 0.0, 0.05);
        }
    }
    assert_eq!(run(&mut world, 0.1, &Floor::Triangles), 0);
    for joint in &joints {
        assert!((0.03..0.45).contains(&position(&world, joint.body).y), "{}", position(&world, joint.body));
        let [a, b] = ends(joint).map(|id| rotation(&world, id) * Vec3::from(joint.axis));
        assert!(a.angle_between(b).to_degrees() < joint.swing + 2.0, "{joint:?}");
    }
}

#[test]
fn a_lift_with_no_mass_wakes_and_carries_a_crate() {
    let mut world = on_earth();
    let lift = world.add_body(&Body { mass: 0.0, ..body(CRATE, [0.0, 3.0, 0.0]) }).unwrap();
    let load = add(&mut world, CRATE, [0.0, 4.0, 0.0]);
    assert_eq!(run(&mut world, 1.0, &Floor::Slabs), 0);
    change(&mut world, lift, |state| state.velocity = [0.0, 0.5, 0.0]);
    run(&mut world, 4.0, &Floor::Slabs);
    assert_near(position(&world, load).y, 6.0, 0.01);
}

#[test]
fn what_makes_no_sense_is_refused_with_its_cause() {
    let mut world = on_earth();
    let flat = [[0.0; 3], [1.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0, 1.0, 1.0]];
    let line = [0.0, 1.0, 2.0, 3.0].map(|along| [along; 3]);
    for (body, cause) in [
        (body(Shape::Convex(&flat), [0.0; 3]), "too flat"),
        (body(Shape::Convex(&line), [0.0; 3]), "too flat"),
        (body(Shape::Convex(&[[0.0; 3]; 33]), [0.0; 3]), "4 to 32 points"),
        (body(Shape::Sphere { radius: -1.0 }, [0.0; 3]), "sizes must be"),
        (body(CRATE, [f32::NAN; 3]), "within a million"),
        (Body { mass: -1.0, ..body(CRATE, [0.0; 3]) }, "a mass must be"),
    ] {
        assert!(world.add_body(&body).unwrap_err().to_string().contains(cause), "{cause}");
    }
    let ids = Vec::from_iter((0..).map_while(|_| world.add_body(&body(BALL, [0.0; 3])).ok()));
    assert_eq!(ids.len(), 256);
    world.remove_body(ids[7]).unwrap();
    assert_eq!(world.state(ids[7]).unwrap_err().to_string(), "the world has no such body");
    assert!(world.step(1.0, None).unwrap_err().to_string().contains("a tenth of a second"));
}
