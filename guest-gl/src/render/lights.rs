//! Lights and materials as VU1 takes them.

use guest_rt::dma::Qword;
use guest_rt::math::{sin_cos_degrees, sqrt};

use super::layout::*;
use super::route::Shading;
use super::vu1::{floats, integers};
use super::{Dirty, Inputs, Renderer};
use crate::geometry::Form;
use crate::math::{Matrix, ONES, Vector, ZERO, add, dot3, product, saturate, scaled, unit, with_w};
use crate::state::{Capabilities, Light, MAX_LIGHTS, Material, State, Tracked};
use crate::texture::{Lit, Pass};

/// Added to a small number, this leaves its whole part in the low bits of the float.
const INTEGER_BITS: f32 = (1 << 23) as f32;

/// Emission and the scene's ambient light, with the lit colour's alpha.
fn base_color(material: &Material, ambient_light: Vector) -> Vector {
    with_w(add(material.emission, product(material.ambient, ambient_light)), material.diffuse[3])
}

fn is_black(color: Vector) -> bool {
    color[0] == 0.0 && color[1] == 0.0 && color[2] == 0.0
}

/// How a side's material follows the vertex's colour.
struct Tints {
    /// `M_BASE_TINT`.
    base: Vector,
    /// 1 for each of the ambient, diffuse and specular colours that does.
    shares: Vector,
    has_highlights: bool,
}

impl Tints {
    const NONE: Self = Self { base: ZERO, shares: ZERO, has_highlights: false };
}

/// A side's material without the colours that follow the vertex's, or that are not in the `lit` part.
#[inline(never)]
fn adjust(state: &State, side: usize, lit: Lit) -> (Material, Tints) {
    let mut fixed = state.lighting.materials[side];
    let mut tracked = state.tracked(side);
    fixed.paint(tracked, ZERO);
    let tracked_alpha = f32::from(u8::from(tracked.contains(Tracked::DIFFUSE)));
    let left_out = match lit {
        Lit::Whole => Tracked::empty(),
        Lit::Matte => Tracked::SPECULAR,
        Lit::Gloss => !Tracked::SPECULAR,
    };
    fixed.paint(left_out, with_w(ZERO, fixed.diffuse[3]));
    tracked -= left_out;
    let share = |one| f32::from(u8::from(tracked.contains(one)));
    let base =
        add(scaled(ONES, share(Tracked::EMISSION)), scaled(state.lighting.ambient, share(Tracked::AMBIENT)));
    let tints = Tints {
        base: with_w(base, tracked_alpha),
        shares: [share(Tracked::AMBIENT), share(Tracked::DIFFUSE), share(Tracked::SPECULAR), 0.0],
        has_highlights: tracked.contains(Tracked::SPECULAR),
    };
    (fixed, tints)
}

impl Renderer {
    /// Sends the materials; and the lights, if they are `stale` or highlights have come or gone.
    #[inline(never)]
    pub(super) fn send_lights(&mut self, state: &State, stale: Dirty) {
        let sides = if state.lighting.two_sided { 2 } else { 1 };
        let mut glossy = false;
        for side in 0..sides {
            let (material, is_glossy) = self.material_record(state, side);
            glossy |= is_glossy;
            self.vu1.set(&mut self.stream, MATERIALS + side as u16 * MATERIAL_SIZE, &material);
        }
        if core::mem::replace(&mut self.vu1.has_highlights, glossy) == glossy
            && !stale.contains(Dirty::LIGHTS)
        {
            return;
        }
        const { assert!(LIGHTS + MAX_LIGHTS as u16 * LIGHT_SIZE <= WORK) };
        for (index, light) in state.lights().enumerate() {
            let record = self.light_record(light, glossy);
            self.vu1.set(&mut self.stream, LIGHTS + index as u16 * LIGHT_SIZE, &record);
        }
    }

    /// One side's material, and whether it has highlights.
    #[inline(always)]
    pub(super) fn material_record(
        &mut self,
        state: &State,
        side: usize,
    ) -> ([Qword; MATERIAL_SIZE as usize], bool) {
        let adjusted;
        let (fixed, tints) = match state.has(Capabilities::COLOR_MATERIAL) || self.pass.lit != Lit::Whole {
            true => {
                adjusted = adjust(state, side, self.pass.lit);
                (&adjusted.0, &adjusted.1)
            }
            false => (&state.lighting.materials[side], &Tints::NONE),
        };
        let is_glossy = tints.has_highlights || !is_black(fixed.specular);
        let [cubic, shape] = self.curves.power(if is_glossy { fixed.shininess } else { 0.0 });
        let mut specular = floats(fixed.specular);
        specular.0[3] = if is_glossy { IS_SPECULAR.into() } else { 0 };
        let record = [
            floats(base_color(fixed, state.lighting.ambient)),
            floats(tints.base),
            floats(fixed.ambient),
            floats(fixed.diffuse),
            specular,
            floats(with_w(tints.shares, if side == 0 { 1.0 } else { -1.0 })),
            cubic,
            shape,
        ];
        (record, is_glossy)
    }

    /// For the unlit arrays with byte colours that are drawn next. Each is a sphere in object space, and a colour.
    pub fn set_lamps(&mut self, lamps: &[[Vector; 2]]) {
        const { assert!(LAMPS == MATERIALS && LAMPS + MOST_LAMPS * LAMP_SIZE < USER_DATA) };
        self.has_lamps = !lamps.is_empty();
        let mut end = LAMPS + 1;
        for &[sphere, color] in lamps.iter().take(MOST_LAMPS.into()) {
            let place = with_w(sphere, 1.0 / (sphere[3] * sphere[3]));
            self.vu1.set(&mut self.stream, end, &[place, color].map(floats));
            end += LAMP_SIZE;
        }
        if self.has_lamps {
            self.vu1.set(&mut self.stream, LAMPS, &[integers([end, 0, 0, 0])]);
            self.dirty |= Dirty::LIGHTS;
        }
    }

    #[inline(never)]
    fn light_record(&mut self, light: &Light, glossy: bool) -> [Qword; LIGHT_SIZE as usize] {
        let kinds = [
            (IS_POSITIONAL, light.is_positional()),
            (IS_ATTENUATED, light.attenuation != [1.0, 0.0, 0.0]),
            (IS_SPOT, light.is_spot()),
            (IS_SPECULAR, glossy && !is_black(light.specular)),
        ];
        let mut ambient = floats(light.ambient);
        ambient.0[3] = kinds.iter().filter(|(_, is)| *is).map(|&(bit, _)| u32::from(bit)).sum();
        let place = if light.is_positional() {
            scaled(light.position, 1.0 / light.position[3])
        } else {
            unit(light.position)
        };
        let (axis, [cubic, shape]) = if light.is_spot() {
            let axis = with_w(scaled(unit(light.spot_direction), -1.0), sin_cos_degrees(light.spot_cutoff).1);
            (axis, self.curves.power(light.spot_exponent))
        } else {
            (ZERO, [Qword::ZERO; 2])
        };
        let [constant, linear, quadratic] = light.attenuation;
        [
            floats(with_w(place, 1.0)),
            ambient,
            floats(light.diffuse),
            floats(light.specular),
            floats([constant, linear, quadratic, 0.0]),
            floats(axis),
            cubic,
            shape,
        ]
    }
}

/// How much `modelview` scales, if it scales every direction alike.
fn even_scale(modelview: &Matrix) -> Option<f32> {
    let [a, b, c, _] = modelview.0;
    let square = dot3(a, a);
    let flaws = [dot3(b, b) - square, dot3(c, c) - square, dot3(a, b), dot3(b, c), dot3(c, a)];
    flaws.iter().all(|flaw| flaw.abs() < 0.004 * square).then(|| sqrt(square))
}

/// The fast shading, if the lighting is up to three matte, directional lights, on normals that need not be turned.
/// `has_suited` says that it was so, and has not changed since.
#[inline]
pub fn fast_shading(inputs: &Inputs, form: &Form, has_suited: bool) -> Option<Shading> {
    let follows_color = inputs.state.has(Capabilities::COLOR_MATERIAL);
    let is_tinted = follows_color && form.missing & HAS_NO_COLOR == 0;
    let suits = form.missing & HAS_NO_NORMAL == 0
        && (!is_tinted || is_only_tinted(inputs.state))
        && ((has_suited && !follows_color) || lights_suit(inputs));
    suits.then_some(if is_tinted { Shading::TintedLights } else { Shading::ThreeLights })
}

/// Whether the lit colour is the vertex's times the light.
fn is_only_tinted(state: &State) -> bool {
    state.tracked(0).bits() == (Tracked::AMBIENT | Tracked::DIFFUSE).bits()
        && is_black(state.lighting.materials[0].emission)
}

/// The first light's highlight is the commonest reason why they do not suit, and takes little code to find.
#[inline(always)]
fn lights_suit(inputs: &Inputs) -> bool {
    let state = inputs.state;
    let has_own_highlights =
        !state.has(Capabilities::COLOR_MATERIAL) && !is_black(state.lighting.materials[0].specular);
    let shines = state.has(Capabilities::LIGHTS.nth(0)) && !is_black(state.lighting.lights[0].specular);
    !(has_own_highlights && shines) && all_lights_suit(inputs)
}

#[inline(never)]
fn all_lights_suit(inputs: &Inputs) -> bool {
    let state = inputs.state;
    if state.normalizes() && even_scale(&inputs.matrices.modelview.top).is_none() {
        return false;
    }
    // The fast path does not clamp below.
    let material = state.material(0);
    let no_shadow = |colors: &[Vector]| colors.as_flattened().iter().all(|value| value.is_sign_positive());
    let suits = |light: &Light| {
        let matte = is_black(material.specular) || is_black(light.specular);
        !light.is_positional() && !light.is_spot() && matte && no_shadow(&[light.ambient, light.diffuse])
    };
    no_shadow(&[material.ambient, material.diffuse, material.emission, state.lighting.ambient])
        && state.lights().enumerate().all(|(index, light)| index < 3 && suits(light))
}

/// The lights are turned into object space, so that the normals need not be turned.
pub fn fast_constants(inputs: &Inputs, pass: &Pass, is_tinted: bool) -> [Qword; 8] {
    let state = inputs.state;
    let modelview = &inputs.matrices.modelview.top;
    let normalized = state.normalizes().then(|| even_scale(modelview)).flatten();
    let turn = modelview.for_normals();
    let mut material = state.material(0);
    if is_tinted {
        material.paint(state.tracked(0), ONES);
    }
    let mut rows = [ZERO; 3];
    let mut colors = [ZERO; 3];
    let mut ambient = state.lighting.ambient;
    for (index, light) in state.lights().take(3).enumerate() {
        let direction = scaled(unit(light.position), normalized.unwrap_or(1.0));
        rows.iter_mut().zip(turn).for_each(|(row, column)| row[index] = dot3(column, direction));
        colors[index] = with_w(product(product(light.diffuse, material.diffuse), pass.color_scale), 0.0);
        ambient = add(ambient, light.ambient);
    }
    let as_bits =
        |color: Vector| add(add(product(color, pass.color_scale), pass.color_bias), [INTEGER_BITS; 4]);
    let base = base_color(&material, ambient);
    let base = if is_tinted { product(base, pass.color_scale) } else { as_bits(base.map(saturate)) };
    [rows[0], rows[1], rows[2], colors[0], colors[1], colors[2], base, as_bits(ONES)].map(floats)
}
