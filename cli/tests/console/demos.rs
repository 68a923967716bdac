//! The larger demos' golden frames, against what their scenes' geometry says must be where.

use std::f32::consts::TAU;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use crate::test_dir::{Picture, TestDir};

const SCREEN: Vec2 = vec2(640.0, 448.0);
/// A golden frame is the 30th flip's. The first turns the display on, and a frame moves the camera before it draws.
const MOVES: f32 = 29.0;
const SECONDS: f32 = (MOVES - 1.0) / 60.0;
/// The caption starts here.
const CAPTION_ROW: f32 = 415.0;

fn golden(demo: &str) -> Picture {
    TestDir::new().picture(&format!("{}/../tests/frames/{demo}.png", env!("CARGO_MANIFEST_DIR")))
}

/// The same moment, with a button pressed before it.
fn after_pressing(button: &str, demo: &str) -> Picture {
    let dir = TestDir::new();
    dir.write("pad.txt", format!("flip 5 {button}\n"));
    dir.xgkick(&format!("run {demo} --headless --flips 30 --input pad.txt --screenshot shot.png")).ends(0);
    dir.picture("shot.png")
}

struct Camera {
    eye: Vec3,
    to_clip: Mat4,
}

impl Camera {
    fn new(degrees: f32, eye: Vec3, target: Vec3) -> Self {
        let lens = Mat4::perspective_rh_gl(degrees.to_radians(), 4.0 / 3.0, 0.1, 1000.0);
        Self { eye, to_clip: lens * Mat4::look_at_rh(eye, target, Vec3::Y) }
    }

    fn orbit(degrees: f32, height: f32, distance: f32, [yaw, drift, pitch]: [f32; 3]) -> Self {
        let turn = Mat3::from_rotation_y(-(yaw + MOVES * drift).to_radians())
            * Mat3::from_rotation_x(-pitch.to_radians());
        Self::new(degrees, Vec3::Y * height + turn * Vec3::Z * distance, Vec3::Y * height)
    }

    fn place(&self, point: Vec3) -> Vec2 {
        (self.to_clip.project_point3(point).xy() * vec2(0.5, -0.5) + 0.5) * SCREEN
    }

    /// The colour where a point is, if that is in the picture.
    fn sees(&self, picture: &Picture, point: Vec3) -> Option<Vec3> {
        let place = self.place(point);
        let is_shown = place.min_element() >= 0.0 && place.x < SCREEN.x && place.y < CAPTION_ROW;
        is_shown.then(|| color(picture.at(place.x as usize, place.y as usize)))
    }
}

fn color(pixel: [u8; 3]) -> Vec3 {
    Vec3::from(pixel.map(f32::from)) / 255.0
}

fn circle(turns: f32) -> Vec2 {
    Vec2::from_angle(turns * TAU)
}

fn places_of(picture: &Picture, is_wanted: impl Fn(Vec3) -> bool) -> Vec<Vec2> {
    let places = (0..CAPTION_ROW as usize).flat_map(|y| (0..picture.width).map(move |x| (x, y)));
    places
        .filter(|&(x, y)| is_wanted(color(picture.at(x, y))))
        .map(|(x, y)| vec2(x as f32, y as f32) + 0.5)
        .collect()
}

fn middle(places: &[Vec2]) -> Vec2 {
    places.iter().sum::<Vec2>() / places.len() as f32
}

#[test]
fn the_skys_sun_and_horizon_are_where_the_time_of_day_puts_them() {
    let picture = golden("sky");
    let camera = Camera::orbit(60.0, 10.0, 36.0, [2.0, 0.08, -3.0]);
    let day = circle(0.93 + MOVES * 0.0002);
    let sun = vec3(0.5 * day.x, 0.32 + 0.27 * day.y, -1.0).normalize();
    let disc = places_of(&picture, |color| color == Vec3::ONE);
    assert!(middle(&disc).distance(camera.place(camera.eye + sun)) < 3.0, "{}", middle(&disc));

    let share = sun.y / 0.45;
    let horizon = vec3(0.98, 0.6, 0.42).lerp(vec3(0.72, 0.84, 0.95), share * share * (3.0 - 2.0 * share));
    let [above, far_sea, near_sea] =
        [0.0, -0.07, -0.2].map(|y| camera.sees(&picture, camera.eye + vec3(-0.6, y, -1.0)).unwrap());
    assert!(
        above.distance(horizon) < 0.06 && far_sea.distance(horizon) < 0.06,
        "{above} {far_sea}, for {horizon}"
    );
    assert!(near_sea.z > 2.0 * near_sea.x, "{near_sea}");
}

/// The casters of `shadows`, as strings of spheres. Each has a centre and a radius.
fn casters() -> [Vec<(Vec3, f32)>; 4] {
    const BEADS: usize = 200;
    let string = |radius: f32, speed: f32, origin: Vec3, curve: &dyn Fn(f32) -> Vec3| {
        let spin = Mat3::from_rotation_y(TAU * SECONDS * speed);
        Vec::from_iter((0..BEADS).map(|bead| (origin + spin * curve(bead as f32 / BEADS as f32), radius)))
    };
    let knot = |turns: f32| {
        let [once, twice, thrice] = [1.0, 2.0, 3.0].map(|times| circle(times * turns));
        vec3(0.55 * (once.y + 2.0 * twice.y), 0.55 * (once.x - 2.0 * twice.x), -0.6 * thrice.y)
    };
    let ring = |start: f32, speed| {
        let centre = (3.3 * circle(SECONDS * 0.04 + start)).extend(1.0).xzy();
        string(0.2, speed, centre, &|turns| 0.7 * circle(turns).extend(0.0))
    };
    [string(0.3, 0.07, Vec3::Y * 2.3, &knot), ring(0.0, 0.2), ring(0.333, -0.15), ring(0.667, 0.1)]
}

fn to_warm_light() -> Vec3 {
    (0.7 * circle(0.9 + SECONDS * 0.02)).extend(1.0).xzy().normalize()
}

#[test]
fn the_knot_turns_from_the_warm_light_as_smoothly_as_with_no_hard_shadows() {
    let shadowed = golden("shadows");
    let plain = after_pressing("square", "shadows");
    let camera = Camera::orbit(45.0, 1.2, 11.0, [20.0, 0.1, 27.0]);
    let casters = casters();
    let beads = casters.concat();
    let mut count = 0;
    for &[(centre, radius), (next, _)] in casters[0].array_windows() {
        // Whether a ray stays well clear of all but this stretch of the knot.
        let is_clear = |towards: Vec3| {
            let ahead = beads
                .iter()
                .map(|(other, _)| other - centre)
                .filter(|offset| offset.length() > 0.75 && offset.dot(towards) > 0.0);
            ahead.map(|offset| offset.cross(towards).length()).all(|miss| miss > 0.62)
        };
        let to_eye = (camera.eye - centre).normalize();
        if !is_clear(to_eye) || !is_clear(to_warm_light()) {
            continue;
        }
        let (across, up) = (next - centre).normalize().any_orthonormal_pair();
        let normals =
            (0..60).map(|step| circle(step as f32 / 60.0)).map(|round| across * round.x + up * round.y);
        for normal in
            normals.filter(|normal| normal.dot(to_eye) > 0.4 && normal.dot(to_warm_light()).abs() < 0.4)
        {
            let [with, without] =
                [&shadowed, &plain].map(|picture| camera.sees(picture, centre + normal * radius).unwrap());
            assert!(
                with.distance(without) < 0.03,
                "{with} at {}, for {without}",
                camera.place(centre + normal * radius)
            );
            count += 1;
        }
    }
    assert!(count > 80, "{count}");
}

#[test]
fn both_shadows_fall_where_rays_to_the_lights_meet_a_caster() {
    let picture = golden("shadows");
    let camera = Camera::orbit(45.0, 1.2, 11.0, [20.0, 0.1, 27.0]);
    let beads = casters().concat();
    // How far a ray misses the nearest caster by.
    let gap = |from: Vec3, towards: Vec3| {
        let gaps = beads
            .iter()
            .map(|&(centre, radius)| (centre - from).cross(towards.normalize()).length() - radius);
        gaps.fold(f32::MAX, f32::min)
    };
    let to_warm = to_warm_light();
    let to_cool = vec3(-0.6, 0.8, 0.0);
    let mut counts = [0; 3];
    for point in (0..60 * 60).map(|n| vec3((n % 60) as f32, 0.0, (n / 60) as f32) / 7.5 - vec3(4.0, 0.0, 4.0))
    {
        let is_in_sight = point.length() < 4.9 && gap(point, camera.eye - point) > 0.05;
        let Some(shown) = camera.sees(&picture, point).filter(|_| is_in_sight) else { continue };
        let (kind, warmths) = match (gap(point, to_warm), gap(point, to_cool)) {
            (..-0.05, 0.3..) => (0, 0.0..0.6),
            (0.05.., 0.3..) => (1, 1.0..1.3),
            (0.05.., ..-0.15) => (2, 1.4..f32::MAX),
            _ => continue,
        };
        assert!(warmths.contains(&(shown.x / shown.z)), "{shown} at {point}, for {warmths:?}");
        counts[kind] += 1;
    }
    assert!(counts.iter().all(|&count| count > 30), "{counts:?}");
}

#[test]
fn the_water_fills_its_pool_and_mirrors_the_sun() {
    let picture = golden("water");
    let camera = Camera::orbit(55.0, 0.5, 7.0, [8.0, 0.07, 15.0]);
    let sees = |point| camera.sees(&picture, point).unwrap();
    let sun = vec3(0.42, 0.16, -0.893);
    assert!(sees(camera.eye + sun).min_element() > 0.98);
    for z in [-3.5, -2.0, -0.5] {
        let terrace = sees(vec3(-4.4, 0.3, z));
        let water = sees(vec3(-3.5, 0.0, z));
        assert!(
            (terrace.z / terrace.x - 0.62 / 0.92).abs() < 0.05 && water.z > 1.2 * water.x,
            "{terrace} {water}"
        );
    }
    // The pool itself has little red. The line of sight is steeper than the sun is high, so this is its halo.
    let red = |aside: f32| {
        let reds = (0..20).map(|step| sees(camera.eye + vec3(aside, -0.28 - 0.005 * step as f32, sun.z)).x);
        reds.sum::<f32>() / 20.0
    };
    assert!(red(sun.x) > red(-sun.x / 2.0) + 0.1, "{} {}", red(sun.x), red(-sun.x / 2.0));
}

#[test]
fn the_waters_skyline_is_sharp_and_has_no_steps() {
    let picture = golden("water");
    // The sky there is all red, and the hills have little. So a column's sum of red says where they meet.
    let sky = |x: usize, y: usize| ((color(picture.at(x, y)).x - 0.42) / (0.88 - 0.42)).clamp(0.0, 1.0);
    let column = |x: usize| (90..150).map(move |y| sky(x, y));
    let heights = Vec::from_iter((0..picture.width).map(|x| column(x).sum::<f32>()));
    for (x, [left, .., right]) in (4..).zip(heights.array_windows::<9>()) {
        assert!(column(x).filter(|share| (0.1..0.9).contains(share)).count() <= 3, "column {x} is blurred");
        // The hills' finest bumps are more than a hundred pixels long.
        assert!((heights[x] - (left + right) / 2.0).abs() < 0.5, "there is a step at column {x}");
    }
}

#[test]
fn both_octopuses_arms_cover_the_bones_that_the_matrix_stack_draws() {
    let flesh = golden("skin");
    let bones = places_of(&after_pressing("cross", "skin"), |color| color.xy() == Vec2::ONE && color.z < 0.5);
    let is_red = |color: Vec3| color.x > color.z;
    // The water has half as much green as blue, or more.
    let is_blue = |color: Vec3| color.z > 1.7 * color.y && color.x > 0.15 * color.z;
    for is_flesh in [is_red, is_blue] {
        let count = bones
            .iter()
            .filter(|place| is_flesh(color(flesh.at(place.x as usize, place.y as usize))))
            .count();
        assert!(count > 400 && count * 100 > bones.len() * 42, "{count} of {}", bones.len());
    }
}

#[test]
fn the_back_doors_columns_twist_by_its_formula_over_trails() {
    let trailed = golden("backdoor");
    let plain = after_pressing("cross", "backdoor");
    let camera = Camera::orbit(45.0, 0.0, 9.0, [0.0, 0.9, 12.0]);
    let rate = 0.7 * circle(0.11 * SECONDS).y;
    // Of the points on the columns' axes, if they twisted so, those with nothing drawn there.
    let misses = |rate: f32| {
        let points = (0..4 * 51).map(|n| {
            let y = (n / 4) as f32 / 10.0 - 2.5;
            Mat3::from_rotation_y(2.0 * (rate * y).atan() + TAU * (n % 4) as f32 / 4.0) * vec3(1.15, y, 0.0)
        });
        let is_drawn = |&point: &Vec3| {
            camera.sees(&plain, point) != Some(Vec3::ZERO)
                && camera.sees(&plain, point) == camera.sees(&trailed, point)
        };
        points.filter(|point| !is_drawn(point)).count()
    };
    assert_eq!(misses(rate), 0);
    assert!(misses(0.0) > 10 && misses(-rate) > 10);
    let [with_trails, without] =
        [trailed, plain].map(|picture| places_of(&picture, |color| color != Vec3::ZERO).len());
    assert!(with_trails > 2 * without);
}

#[test]
fn crushers_models_sparks_and_missing_face_are_where_they_are_put() {
    let picture = golden("crusher");
    let camera = Camera::orbit(50.0, 7.5, 40.0, [335.0, 0.12, 15.0]);
    let has_its_hue = |&model: &u8| {
        let share = f32::from(model) / 20.0;
        let place = vec3(
            15.0 + 2.5 * circle(10.0 * share).x,
            14.0 + 2.0 * circle(3.0 * share + 0.1 * SECONDS).y,
            0.0,
        );
        let centre = Mat3::from_rotation_y(TAU * (share - SECONDS / 36.0)) * place;
        let paint = Vec3::from([0.0, 0.33, 0.67].map(|shift| 0.62 + 0.38 * circle(share + shift).x));
        camera.sees(&picture, centre).unwrap().angle_between(paint) < 0.25
    };
    // The far ones are behind sparks, or behind each other.
    let count = (0..20).filter(has_its_hue).count();
    assert!(count >= 13, "{count}");

    // The quickest spark starts at 65 and falls by 62 times the square of its age.
    let peak = camera.place(Vec3::Y * (4.5 + 65.0 * 65.0 / (4.0 * 62.0)));
    let sparks = places_of(&picture, |color| color.x > 0.9 && color.z < 0.5);
    let top = sparks
        .iter()
        .filter(|place| (place.x - peak.x).abs() < 30.0)
        .map(|place| place.y)
        .fold(f32::MAX, f32::min);
    assert!((top - peak.y).abs() < 10.0, "{top}, for {}", peak.y);
    assert!(color(picture.at(2, 410)).distance(vec3(0.36, 0.2, 0.28)) < 0.01);
}

#[test]
fn hexworlds_lanterns_stand_beside_the_trail_in_their_colours() {
    let picture = golden("hexworld");
    assert!(color(picture.at(400, 10)).distance(vec3(0.27, 0.25, 0.44)) < 0.01);
    // The walk, seen from above: 99 steps, each turning by how far off the trail a point ahead is.
    // The land reaches from -159 to 160.
    let centre = Vec2::splat(0.5);
    let trail = 0.625 * 159.5;
    let mut feet = centre + Vec2::X * trail;
    let mut heading = 0.25;
    for _ in 0..99 {
        heading += 0.002
            * (12.0 * ((feet + 6.4 * circle(heading)).distance(centre) - trail) / 64.0).clamp(-1.0, 1.0);
        feet += 0.128 * circle(heading);
    }
    let level = |place: Vec2| place.extend(0.0).xzy();
    let camera = Camera::new(50.0, level(feet), level(feet + circle(heading)));
    for (lantern, radius, hue) in [(2.0, 102.0, vec3(1.0, 0.3, 0.6)), (3.0, 98.0, vec3(0.5, 1.0, 0.35))] {
        let column = camera.place(level(radius * circle(lantern / 64.0))).x;
        let mut glass =
            places_of(&picture, |color| color.angle_between(hue) < 0.33 && color.max_element() > 0.5);
        glass.retain(|place| place.y < 155.0);
        assert!((middle(&glass).x - column).abs() < 6.0, "{}, for {column}", middle(&glass));
    }
}

#[test]
fn hexworlds_nearest_boulder_is_as_rough_one_way_as_another() {
    let picture = golden("hexworld");
    let roughness = |[right, down]: [isize; 2]| -> f32 {
        let green = |x: isize, y: isize| color(picture.at(x as usize, y as usize)).y;
        let places = (365..410).flat_map(|y| (50..140).map(move |x| (x, y)));
        places
            .map(|(x, y)| (green(x - right, y - down) - 2.0 * green(x, y) + green(x + right, y + down)).abs())
            .sum()
    };
    for [one, other] in [[[4, 0], [0, 4]], [[3, 3], [3, -3]]].map(|ways| ways.map(roughness)) {
        assert!(one.max(other) < 1.6 * one.min(other), "{one} and {other}");
    }
}

#[test]
fn the_walker_sees_the_courtyards_flames_dome_and_sky_where_the_map_has_them() {
    let picture = golden("walk");
    // It starts 400 from the middle, and wanders towards it at 160 a second.
    let eye = vec3(0.0, 50.0, 400.0 - MOVES * 160.0 / 60.0);
    let camera = Camera::new(73.74, eye, eye - Vec3::Z);
    let sees = |point| camera.sees(&picture, point).unwrap();
    for x in [-176.0, 176.0] {
        let flame = sees(vec3(x, 92.0, -192.0));
        let beside = sees(vec3(x + 40.0, 92.0, -192.0));
        assert!(flame.x > 0.95 && flame.x > beside.x + 0.25, "{flame} beside {beside}");
    }
    let brass = sees(vec3(0.0, 40.0, 20.0));
    assert!(brass.x > brass.y && brass.y > 1.5 * brass.z, "{brass}");
    // The far wall is 256 high, and the lamps light it warmly.
    let [wall, sky] = [244.0, 268.0].map(|height| sees(vec3(200.0, height, -512.0)));
    assert!(wall.x > 1.2 * wall.z && sky.z > 0.4 && sky.x < 1.5 * sky.z, "{wall} under {sky}");
}
