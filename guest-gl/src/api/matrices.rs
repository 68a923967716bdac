//! Matrices, the viewport and the clip planes.

use core::array::from_fn;

use guest_rt::math::sin_cos_degrees;

use crate::context::{Context, Effect, Waiting, command, hot_command, query, set};
use crate::error::{Error, Result, index_from, size};
use crate::math::{Matrix, Vector, saturate, scaled};
use crate::number::Number;
use crate::render::{Dirty, GUARD_BAND};
use crate::state::{MAX_CLIP_PLANES, MatrixMode, PALETTE_MATRICES, Rectangle, Stack};
use crate::types::*;

pub(crate) const MAX_VIEWPORT: i32 = 2 * GUARD_BAND as i32;

impl Context {
    /// The current stack, for a change to its top.
    #[inline(always)]
    fn stack_to_change(&mut self) -> &mut Stack {
        if self.state.transform.mode != MatrixMode::Modelview {
            return self.any_stack_to_change();
        }
        self.renderer.dirty |= Dirty::MODELVIEW;
        &mut self.matrices.modelview
    }

    #[inline(never)]
    fn any_stack_to_change(&mut self) -> &mut Stack {
        let stale = match self.state.transform.mode {
            MatrixMode::Modelview => Dirty::MODELVIEW,
            MatrixMode::Projection => Dirty::PROJECTION,
            MatrixMode::Texture => Dirty::TEXGEN | Dirty::SETTINGS,
            MatrixMode::Palette => Dirty::empty(),
        };
        self.renderer.dirty |= stale;
        self.matrices.stack(self.state.transform.mode, self.state.texturing.unit)
    }
}

/// For a call that changes the current stack.
#[inline(always)]
fn change_stack(effect: Effect, change: impl Fn(&mut Stack) -> Result + Copy + 'static) {
    hot_command(
        effect,
        #[inline(always)]
        move |gl| {
            if gl.waiting == Waiting::Vertices {
                gl.settle_or_chain()?;
            }
            change(gl.stack_to_change())
        },
    );
}

/// For a call that multiplies the current matrix.
#[inline(always)]
fn change_top(change: impl Fn(&mut Matrix) + Copy + 'static) {
    change_stack(
        Effect::Transforms,
        #[inline(always)]
        move |stack| {
            change(&mut stack.top);
            Ok(())
        },
    );
}

/// The top stays as it is, so vertices may go on gathering.
pub(crate) extern "C" fn push_matrix() {
    hot_command(Effect::Transforms, |gl| {
        Error::InvalidOperation.unless(!gl.is_in_primitive())?;
        gl.matrices.stack(gl.state.transform.mode, gl.state.texturing.unit).push()
    });
}

#[unsafe(link_section = ".text.hot_objects")]
pub(crate) extern "C" fn pop_matrix() {
    change_stack(Effect::Transforms, Stack::pop);
}

fn matrix_of<T: Number>(values: &[T; 16]) -> Matrix {
    Matrix(from_fn(|column| from_fn(|row| values[4 * column + row].float())))
}

fn load(matrix: Matrix) {
    change_stack(Effect::Any, move |stack| {
        stack.top.copy_from(&matrix);
        Ok(())
    });
}

pub(crate) fn multiply(matrix: Matrix) {
    change_top(move |top| top.copy_from(&(&*top * &matrix)));
}

pub(crate) extern "C" fn translate(x: f32, y: f32, z: f32) {
    change_top(move |top| top.translate(x, y, z));
}

fn scale(by: [f32; 3]) {
    change_top(move |Matrix(top)| {
        top.iter_mut().zip(by).for_each(|(column, by)| *column = scaled(*column, by))
    });
}

fn rotate([angle, x, y, z]: Vector) {
    // About an axis, only two columns change.
    let axes = match [x, y, z] {
        [_, 0.0, 0.0] if x > 0.0 => (1, 2),
        [0.0, _, 0.0] if y > 0.0 => (2, 0),
        [0.0, 0.0, _] if z > 0.0 => (0, 1),
        _ => return multiply(Matrix::rotation(angle, [x, y, z, 0.0])),
    };
    let sin_cos = sin_cos_degrees(angle);
    change_top(move |top| top.turn(axes, sin_cos));
}

/// The sums and the differences of the three pairs of planes, unless a pair meets.
fn spans(planes: [f64; 6]) -> Option<([f32; 3], [f32; 3])> {
    let sums = from_fn(|axis| (planes[2 * axis + 1] + planes[2 * axis]) as f32);
    let differences: [f32; 3] = from_fn(|axis| (planes[2 * axis + 1] - planes[2 * axis]) as f32);
    (!differences.contains(&0.0)).then_some((sums, differences))
}

fn multiply_if_sound(matrix: Option<Matrix>) {
    matrix.map_or_else(|| command(|_| Err(Error::InvalidValue)), multiply);
}

fn ortho(planes: [f64; 6]) {
    multiply_if_sound(spans(planes).map(|(sums, sizes)| {
        let scale = [2.0 / sizes[0], 2.0 / sizes[1], -2.0 / sizes[2]];
        Matrix::scale_and_shift(scale, from_fn(|axis| -sums[axis] / sizes[axis]))
    }));
}

fn frustum(planes: [f64; 6]) {
    let [near, far] = [planes[4] as f32, planes[5] as f32];
    let spans = spans(planes).filter(|_| near > 0.0 && far > 0.0);
    multiply_if_sound(spans.map(|([x, y, z], [width, height, depth])| {
        Matrix([
            [2.0 * near / width, 0.0, 0.0, 0.0],
            [0.0, 2.0 * near / height, 0.0, 0.0],
            [x / width, y / height, -z / depth, -1.0],
            [0.0, 0.0, -2.0 * far * near / depth, 0.0],
        ])
    }));
}

fn matrix_mode(name: GLenum) -> Result<MatrixMode> {
    let modes = [MatrixMode::Modelview, MatrixMode::Projection, MatrixMode::Texture, MatrixMode::Palette];
    modes.into_iter().find(|&mode| mode as GLenum == name).ok_or(Error::InvalidEnum)
}

pub(crate) fn rectangle_of(x: GLint, y: GLint, width: GLsizei, height: GLsizei) -> Result<Rectangle> {
    size(width).and(size(height)).map(|_| Rectangle { x, y, width, height })
}

fn viewport(x: GLint, y: GLint, width: GLsizei, height: GLsizei) {
    let area = rectangle_of(x, y, width.min(MAX_VIEWPORT), height.min(MAX_VIEWPORT));
    set(Dirty::PROJECTION | Dirty::FRAGMENT | Dirty::SETTINGS, area, |state| &mut state.viewport.area);
}

fn depth_range(range: [f64; 2]) {
    let range = range.map(|depth| saturate(depth as f32));
    set(Dirty::PROJECTION | Dirty::SETTINGS, Ok(range), |state| &mut state.viewport.depth_range);
}

fn plane_index(name: GLenum) -> Result<usize> {
    index_from(GL_CLIP_PLANE0, MAX_CLIP_PLANES, name)
}

fn clip_plane(name: GLenum, equation: Vector) {
    command(move |gl| {
        let in_eye_space = gl.matrices.modelview.top.inverse().pull_back(equation);
        gl.change(Dirty::PROJECTION).transform.clip_planes[plane_index(name)?] = in_eye_space;
        Ok(())
    });
}

fn get_clip_plane(name: GLenum, equation: &mut [f64; 4]) {
    query(|gl| {
        plane_index(name).map(|index| *equation = gl.state.transform.clip_planes[index].map(f64::from))
    });
}

fn choose_palette_matrix(gl: &mut Context, index: usize) -> Result {
    Error::InvalidValue.unless(index < PALETTE_MATRICES)?;
    gl.matrices.palette_index = index;
    gl.matrices.palette_used = gl.matrices.palette_used.max(index + 1);
    Ok(())
}

fn load_palette_matrix(gl: &mut Context) -> Result {
    gl.matrices.stack(MatrixMode::Palette, 0).top = gl.matrices.modelview.top;
    Ok(())
}

assembled_entry_points! {
    glPushMatrix();
    glPopMatrix();
    glTranslatef(x: GLfloat, y: GLfloat, z: GLfloat);
}

entry_points! {
    glCurrentPaletteMatrixOES(index: GLuint) => command(move |gl| choose_palette_matrix(gl, index as usize));
    glLoadPaletteFromModelViewMatrixOES() => command(load_palette_matrix);

    glMatrixMode(mode: GLenum) => set(Dirty::empty(), matrix_mode(mode), |state| &mut state.transform.mode);
    glLoadIdentity() => load(Matrix::IDENTITY);
    glLoadMatrixf(m: (&[GLfloat; 16])) => load(matrix_of(m));
    glLoadMatrixd(m: (&[GLdouble; 16])) => load(matrix_of(m));
    glMultMatrixf(m: (&[GLfloat; 16])) => multiply(matrix_of(m));
    glMultMatrixd(m: (&[GLdouble; 16])) => multiply(matrix_of(m));
    glTranslated(x: GLdouble, y: GLdouble, z: GLdouble) => glTranslatef(x.float(), y.float(), z.float());
    glScalef(x: GLfloat, y: GLfloat, z: GLfloat) => scale([x, y, z]);
    glScaled(x: GLdouble, y: GLdouble, z: GLdouble) => scale([x, y, z].map(f64::float));
    glRotatef(angle: GLfloat, x: GLfloat, y: GLfloat, z: GLfloat) => rotate([angle, x, y, z]);
    glRotated(angle: GLdouble, x: GLdouble, y: GLdouble, z: GLdouble)
        => rotate([angle, x, y, z].map(f64::float));
    glOrtho(left: GLdouble, right: GLdouble, bottom: GLdouble, top: GLdouble, near: GLdouble, far: GLdouble)
        => ortho([left, right, bottom, top, near, far]);
    glFrustum(left: GLdouble, right: GLdouble, bottom: GLdouble, top: GLdouble, near: GLdouble, far: GLdouble)
        => frustum([left, right, bottom, top, near, far]);

    glViewport(x: GLint, y: GLint, width: GLsizei, height: GLsizei) => viewport(x, y, width, height);
    glDepthRange(near: GLclampd, far: GLclampd) => depth_range([near, far]);
    glClipPlane(plane: GLenum, equation: (&[GLdouble; 4])) => clip_plane(plane, equation.map(f64::float));
    glGetClipPlane(plane: GLenum, equation: (&mut [GLdouble; 4])) => get_clip_plane(plane, equation);
}
