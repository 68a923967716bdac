//! Vertices and their attributes, in every form.

use super::pixels::{set_raster_position, set_window_position};
use crate::context::{add_vertex, command_anywhere, set_attribute, step};
use crate::error::Error;
use crate::geometry::{Attribute, Step};
use crate::math::ORIGIN;
use crate::number::{Number, padded};
use crate::types::*;

#[inline(always)]
fn vertex<T: Number>(values: &[T]) {
    match *values {
        [x, y] => add_vertex(x.float_in_line(), y.float_in_line(), 0.0),
        [x, y, z] => add_vertex(x.float_in_line(), y.float_in_line(), z.float_in_line()),
        _ => step(Step::Vertex(padded(values, ORIGIN, T::float))),
    }
}

#[inline(always)]
fn normal<T: Number>(values: &[T; 3]) {
    set_normal(values[0].fraction(), values[1].fraction(), values[2].fraction());
}

#[inline(always)]
fn color<T: Number>(values: &[T]) {
    let [r, g, b, a] = padded(values, ORIGIN, T::fraction);
    set_color(r, g, b, a);
}

#[inline(always)]
fn texcoord<T: Number>(values: &[T]) {
    let [s, t, r, q] = padded(values, ORIGIN, T::float);
    set_texcoord(s, t, r, q);
}

fn window_position<T: Number>(values: &[T]) {
    set_window_position(padded(values, ORIGIN, T::float));
}

fn raster_position<T: Number>(values: &[T]) {
    set_raster_position(padded(values, ORIGIN, T::float));
}

#[inline(always)]
fn set_normal(x: f32, y: f32, z: f32) {
    set_attribute([x, y, z, 0.0], |[x, y, z, _]| Attribute::Normal([x, y, z]));
}

#[inline(always)]
fn set_color(r: f32, g: f32, b: f32, a: f32) {
    set_attribute([r, g, b, a], Attribute::Color);
}

#[inline(always)]
fn set_texcoord(s: f32, t: f32, r: f32, q: f32) {
    set_attribute([s, t, r, q], Attribute::TexCoord);
}

/// The second unit takes only s and t.
fn unit_texcoord<T: Number>(unit: GLenum, values: &[T]) {
    match unit {
        GL_TEXTURE0_ARB => texcoord(values),
        GL_TEXTURE1_ARB => {
            set_attribute(padded(values, ORIGIN, T::float), |[s, t, ..]| Attribute::SecondTexCoord([s, t]))
        }
        _ => command_anywhere(|_| Err(Error::InvalidEnum)),
    }
}

#[inline(always)]
fn rectangle<T: Number>(first: &[T; 2], second: &[T; 2]) {
    let [x1, y1] = first.map(T::float);
    let [x2, y2] = second.map(T::float);
    glBegin(GL_QUADS);
    glVertex2f(x1, y1);
    glVertex2f(x2, y1);
    glVertex2f(x2, y2);
    glVertex2f(x1, y2);
    glEnd();
}

hot_entry_points! {
    in ".text.hot":
    glVertex3f(x: GLfloat, y: GLfloat, z: GLfloat) => vertex(&[x, y, z]);
    glNormal3f(x: GLfloat, y: GLfloat, z: GLfloat) => normal(&[x, y, z]);
    glColor3f(r: GLfloat, g: GLfloat, b: GLfloat) => color(&[r, g, b]);
    glColor4f(r: GLfloat, g: GLfloat, b: GLfloat, a: GLfloat) => color(&[r, g, b, a]);
    glTexCoord2f(s: GLfloat, t: GLfloat) => texcoord(&[s, t]);
    glTexCoord2fv(v: (&[GLfloat; 2])) => texcoord(v);
    glRectf(x1: GLfloat, y1: GLfloat, x2: GLfloat, y2: GLfloat) => rectangle(&[x1, y1], &[x2, y2]);
    glVertex2f(x: GLfloat, y: GLfloat) => vertex(&[x, y]);
}

assembled_entry_points! {
    glBegin(mode: GLenum);
    glEnd();
    glNormal3fv(v: &[GLfloat; 3]);
    glVertex3fv(v: &[GLfloat; 3]);
    glVertex2d(x: GLdouble, y: GLdouble);
}

hot_entry_points! {
    in ".text.hot_doubles":
    glVertex3d(x: GLdouble, y: GLdouble, z: GLdouble) => vertex(&[x, y, z]);
}

entry_points! {
    glEdgeFlag(flag: GLboolean) => step(Step::Set(Attribute::EdgeFlag(flag != GL_FALSE)));
    glEdgeFlagv(flag: (&GLboolean)) => glEdgeFlag(*flag);

    glVertex2s(x: GLshort, y: GLshort) => vertex(&[x, y]);
    glVertex2sv(v: (&[GLshort; 2])) => vertex(v);
    glVertex2i(x: GLint, y: GLint) => vertex(&[x, y]);
    glVertex2iv(v: (&[GLint; 2])) => vertex(v);
    glVertex2fv(v: (&[GLfloat; 2])) => vertex(v);
    glVertex2dv(v: (&[GLdouble; 2])) => vertex(v);
    glVertex3s(x: GLshort, y: GLshort, z: GLshort) => vertex(&[x, y, z]);
    glVertex3sv(v: (&[GLshort; 3])) => vertex(v);
    glVertex3i(x: GLint, y: GLint, z: GLint) => vertex(&[x, y, z]);
    glVertex3iv(v: (&[GLint; 3])) => vertex(v);
    glVertex3dv(v: (&[GLdouble; 3])) => vertex(v);
    glVertex4s(x: GLshort, y: GLshort, z: GLshort, w: GLshort) => vertex(&[x, y, z, w]);
    glVertex4sv(v: (&[GLshort; 4])) => vertex(v);
    glVertex4i(x: GLint, y: GLint, z: GLint, w: GLint) => vertex(&[x, y, z, w]);
    glVertex4iv(v: (&[GLint; 4])) => vertex(v);
    glVertex4f(x: GLfloat, y: GLfloat, z: GLfloat, w: GLfloat) => vertex(&[x, y, z, w]);
    glVertex4fv(v: (&[GLfloat; 4])) => vertex(v);
    glVertex4d(x: GLdouble, y: GLdouble, z: GLdouble, w: GLdouble) => vertex(&[x, y, z, w]);
    glVertex4dv(v: (&[GLdouble; 4])) => vertex(v);

    glNormal3b(x: GLbyte, y: GLbyte, z: GLbyte) => normal(&[x, y, z]);
    glNormal3bv(v: (&[GLbyte; 3])) => normal(v);
    glNormal3s(x: GLshort, y: GLshort, z: GLshort) => normal(&[x, y, z]);
    glNormal3sv(v: (&[GLshort; 3])) => normal(v);
    glNormal3i(x: GLint, y: GLint, z: GLint) => normal(&[x, y, z]);
    glNormal3iv(v: (&[GLint; 3])) => normal(v);
    glNormal3d(x: GLdouble, y: GLdouble, z: GLdouble) => normal(&[x, y, z]);
    glNormal3dv(v: (&[GLdouble; 3])) => normal(v);

    glColor3b(r: GLbyte, g: GLbyte, b: GLbyte) => color(&[r, g, b]);
    glColor3bv(v: (&[GLbyte; 3])) => color(v);
    glColor3s(r: GLshort, g: GLshort, b: GLshort) => color(&[r, g, b]);
    glColor3sv(v: (&[GLshort; 3])) => color(v);
    glColor3i(r: GLint, g: GLint, b: GLint) => color(&[r, g, b]);
    glColor3iv(v: (&[GLint; 3])) => color(v);
    glColor3fv(v: (&[GLfloat; 3])) => color(v);
    glColor3d(r: GLdouble, g: GLdouble, b: GLdouble) => color(&[r, g, b]);
    glColor3dv(v: (&[GLdouble; 3])) => color(v);
    glColor3ub(r: GLubyte, g: GLubyte, b: GLubyte) => color(&[r, g, b]);
    glColor3ubv(v: (&[GLubyte; 3])) => color(v);
    glColor3us(r: GLushort, g: GLushort, b: GLushort) => color(&[r, g, b]);
    glColor3usv(v: (&[GLushort; 3])) => color(v);
    glColor3ui(r: GLuint, g: GLuint, b: GLuint) => color(&[r, g, b]);
    glColor3uiv(v: (&[GLuint; 3])) => color(v);
    glColor4b(r: GLbyte, g: GLbyte, b: GLbyte, a: GLbyte) => color(&[r, g, b, a]);
    glColor4bv(v: (&[GLbyte; 4])) => color(v);
    glColor4s(r: GLshort, g: GLshort, b: GLshort, a: GLshort) => color(&[r, g, b, a]);
    glColor4sv(v: (&[GLshort; 4])) => color(v);
    glColor4i(r: GLint, g: GLint, b: GLint, a: GLint) => color(&[r, g, b, a]);
    glColor4iv(v: (&[GLint; 4])) => color(v);
    glColor4fv(v: (&[GLfloat; 4])) => color(v);
    glColor4d(r: GLdouble, g: GLdouble, b: GLdouble, a: GLdouble) => color(&[r, g, b, a]);
    glColor4dv(v: (&[GLdouble; 4])) => color(v);
    glColor4ub(r: GLubyte, g: GLubyte, b: GLubyte, a: GLubyte) => color(&[r, g, b, a]);
    glColor4ubv(v: (&[GLubyte; 4])) => color(v);
    glColor4us(r: GLushort, g: GLushort, b: GLushort, a: GLushort) => color(&[r, g, b, a]);
    glColor4usv(v: (&[GLushort; 4])) => color(v);
    glColor4ui(r: GLuint, g: GLuint, b: GLuint, a: GLuint) => color(&[r, g, b, a]);
    glColor4uiv(v: (&[GLuint; 4])) => color(v);

    glTexCoord1s(s: GLshort) => texcoord(&[s]);
    glTexCoord1sv(v: (&[GLshort; 1])) => texcoord(v);
    glTexCoord1i(s: GLint) => texcoord(&[s]);
    glTexCoord1iv(v: (&[GLint; 1])) => texcoord(v);
    glTexCoord1f(s: GLfloat) => texcoord(&[s]);
    glTexCoord1fv(v: (&[GLfloat; 1])) => texcoord(v);
    glTexCoord1d(s: GLdouble) => texcoord(&[s]);
    glTexCoord1dv(v: (&[GLdouble; 1])) => texcoord(v);
    glTexCoord2s(s: GLshort, t: GLshort) => texcoord(&[s, t]);
    glTexCoord2sv(v: (&[GLshort; 2])) => texcoord(v);
    glTexCoord2i(s: GLint, t: GLint) => texcoord(&[s, t]);
    glTexCoord2iv(v: (&[GLint; 2])) => texcoord(v);
    glTexCoord2d(s: GLdouble, t: GLdouble) => texcoord(&[s, t]);
    glTexCoord2dv(v: (&[GLdouble; 2])) => texcoord(v);
    glTexCoord3s(s: GLshort, t: GLshort, r: GLshort) => texcoord(&[s, t, r]);
    glTexCoord3sv(v: (&[GLshort; 3])) => texcoord(v);
    glTexCoord3i(s: GLint, t: GLint, r: GLint) => texcoord(&[s, t, r]);
    glTexCoord3iv(v: (&[GLint; 3])) => texcoord(v);
    glTexCoord3f(s: GLfloat, t: GLfloat, r: GLfloat) => texcoord(&[s, t, r]);
    glTexCoord3fv(v: (&[GLfloat; 3])) => texcoord(v);
    glTexCoord3d(s: GLdouble, t: GLdouble, r: GLdouble) => texcoord(&[s, t, r]);
    glTexCoord3dv(v: (&[GLdouble; 3])) => texcoord(v);
    glTexCoord4s(s: GLshort, t: GLshort, r: GLshort, q: GLshort) => texcoord(&[s, t, r, q]);
    glTexCoord4sv(v: (&[GLshort; 4])) => texcoord(v);
    glTexCoord4i(s: GLint, t: GLint, r: GLint, q: GLint) => texcoord(&[s, t, r, q]);
    glTexCoord4iv(v: (&[GLint; 4])) => texcoord(v);
    glTexCoord4f(s: GLfloat, t: GLfloat, r: GLfloat, q: GLfloat) => texcoord(&[s, t, r, q]);
    glTexCoord4fv(v: (&[GLfloat; 4])) => texcoord(v);
    glTexCoord4d(s: GLdouble, t: GLdouble, r: GLdouble, q: GLdouble) => texcoord(&[s, t, r, q]);
    glTexCoord4dv(v: (&[GLdouble; 4])) => texcoord(v);

    glMultiTexCoord1s(unit: GLenum, s: GLshort) => unit_texcoord(unit, &[s]);
    glMultiTexCoord1sv(unit: GLenum, v: (&[GLshort; 1])) => unit_texcoord(unit, v);
    glMultiTexCoord1i(unit: GLenum, s: GLint) => unit_texcoord(unit, &[s]);
    glMultiTexCoord1iv(unit: GLenum, v: (&[GLint; 1])) => unit_texcoord(unit, v);
    glMultiTexCoord1f(unit: GLenum, s: GLfloat) => unit_texcoord(unit, &[s]);
    glMultiTexCoord1fv(unit: GLenum, v: (&[GLfloat; 1])) => unit_texcoord(unit, v);
    glMultiTexCoord1d(unit: GLenum, s: GLdouble) => unit_texcoord(unit, &[s]);
    glMultiTexCoord1dv(unit: GLenum, v: (&[GLdouble; 1])) => unit_texcoord(unit, v);
    glMultiTexCoord2s(unit: GLenum, s: GLshort, t: GLshort) => unit_texcoord(unit, &[s, t]);
    glMultiTexCoord2sv(unit: GLenum, v: (&[GLshort; 2])) => unit_texcoord(unit, v);
    glMultiTexCoord2i(unit: GLenum, s: GLint, t: GLint) => unit_texcoord(unit, &[s, t]);
    glMultiTexCoord2iv(unit: GLenum, v: (&[GLint; 2])) => unit_texcoord(unit, v);
    glMultiTexCoord2f(unit: GLenum, s: GLfloat, t: GLfloat) => unit_texcoord(unit, &[s, t]);
    glMultiTexCoord2fv(unit: GLenum, v: (&[GLfloat; 2])) => unit_texcoord(unit, v);
    glMultiTexCoord2d(unit: GLenum, s: GLdouble, t: GLdouble) => unit_texcoord(unit, &[s, t]);
    glMultiTexCoord2dv(unit: GLenum, v: (&[GLdouble; 2])) => unit_texcoord(unit, v);
    glMultiTexCoord3s(unit: GLenum, s: GLshort, t: GLshort, r: GLshort) => unit_texcoord(unit, &[s, t, r]);
    glMultiTexCoord3sv(unit: GLenum, v: (&[GLshort; 3])) => unit_texcoord(unit, v);
    glMultiTexCoord3i(unit: GLenum, s: GLint, t: GLint, r: GLint) => unit_texcoord(unit, &[s, t, r]);
    glMultiTexCoord3iv(unit: GLenum, v: (&[GLint; 3])) => unit_texcoord(unit, v);
    glMultiTexCoord3f(unit: GLenum, s: GLfloat, t: GLfloat, r: GLfloat) => unit_texcoord(unit, &[s, t, r]);
    glMultiTexCoord3fv(unit: GLenum, v: (&[GLfloat; 3])) => unit_texcoord(unit, v);
    glMultiTexCoord3d(unit: GLenum, s: GLdouble, t: GLdouble, r: GLdouble) => unit_texcoord(unit, &[s, t, r]);
    glMultiTexCoord3dv(unit: GLenum, v: (&[GLdouble; 3])) => unit_texcoord(unit, v);
    glMultiTexCoord4s(unit: GLenum, s: GLshort, t: GLshort, r: GLshort, q: GLshort) => unit_texcoord(unit, &[s, t, r, q]);
    glMultiTexCoord4sv(unit: GLenum, v: (&[GLshort; 4])) => unit_texcoord(unit, v);
    glMultiTexCoord4i(unit: GLenum, s: GLint, t: GLint, r: GLint, q: GLint) => unit_texcoord(unit, &[s, t, r, q]);
    glMultiTexCoord4iv(unit: GLenum, v: (&[GLint; 4])) => unit_texcoord(unit, v);
    glMultiTexCoord4f(unit: GLenum, s: GLfloat, t: GLfloat, r: GLfloat, q: GLfloat) => unit_texcoord(unit, &[s, t, r, q]);
    glMultiTexCoord4fv(unit: GLenum, v: (&[GLfloat; 4])) => unit_texcoord(unit, v);
    glMultiTexCoord4d(unit: GLenum, s: GLdouble, t: GLdouble, r: GLdouble, q: GLdouble) => unit_texcoord(unit, &[s, t, r, q]);
    glMultiTexCoord4dv(unit: GLenum, v: (&[GLdouble; 4])) => unit_texcoord(unit, v);

    glRasterPos2s(x: GLshort, y: GLshort) => raster_position(&[x, y]);
    glRasterPos2sv(v: (&[GLshort; 2])) => raster_position(v);
    glRasterPos2i(x: GLint, y: GLint) => raster_position(&[x, y]);
    glRasterPos2iv(v: (&[GLint; 2])) => raster_position(v);
    glRasterPos2f(x: GLfloat, y: GLfloat) => raster_position(&[x, y]);
    glRasterPos2fv(v: (&[GLfloat; 2])) => raster_position(v);
    glRasterPos2d(x: GLdouble, y: GLdouble) => raster_position(&[x, y]);
    glRasterPos2dv(v: (&[GLdouble; 2])) => raster_position(v);
    glRasterPos3s(x: GLshort, y: GLshort, z: GLshort) => raster_position(&[x, y, z]);
    glRasterPos3sv(v: (&[GLshort; 3])) => raster_position(v);
    glRasterPos3i(x: GLint, y: GLint, z: GLint) => raster_position(&[x, y, z]);
    glRasterPos3iv(v: (&[GLint; 3])) => raster_position(v);
    glRasterPos3f(x: GLfloat, y: GLfloat, z: GLfloat) => raster_position(&[x, y, z]);
    glRasterPos3fv(v: (&[GLfloat; 3])) => raster_position(v);
    glRasterPos3d(x: GLdouble, y: GLdouble, z: GLdouble) => raster_position(&[x, y, z]);
    glRasterPos3dv(v: (&[GLdouble; 3])) => raster_position(v);
    glRasterPos4s(x: GLshort, y: GLshort, z: GLshort, w: GLshort) => raster_position(&[x, y, z, w]);
    glRasterPos4sv(v: (&[GLshort; 4])) => raster_position(v);
    glRasterPos4i(x: GLint, y: GLint, z: GLint, w: GLint) => raster_position(&[x, y, z, w]);
    glRasterPos4iv(v: (&[GLint; 4])) => raster_position(v);
    glRasterPos4f(x: GLfloat, y: GLfloat, z: GLfloat, w: GLfloat) => raster_position(&[x, y, z, w]);
    glRasterPos4fv(v: (&[GLfloat; 4])) => raster_position(v);
    glRasterPos4d(x: GLdouble, y: GLdouble, z: GLdouble, w: GLdouble) => raster_position(&[x, y, z, w]);
    glRasterPos4dv(v: (&[GLdouble; 4])) => raster_position(v);

    glWindowPos2s(x: GLshort, y: GLshort) => window_position(&[x, y]);
    glWindowPos2sv(v: (&[GLshort; 2])) => window_position(v);
    glWindowPos2i(x: GLint, y: GLint) => window_position(&[x, y]);
    glWindowPos2iv(v: (&[GLint; 2])) => window_position(v);
    glWindowPos2f(x: GLfloat, y: GLfloat) => window_position(&[x, y]);
    glWindowPos2fv(v: (&[GLfloat; 2])) => window_position(v);
    glWindowPos2d(x: GLdouble, y: GLdouble) => window_position(&[x, y]);
    glWindowPos2dv(v: (&[GLdouble; 2])) => window_position(v);
    glWindowPos3s(x: GLshort, y: GLshort, z: GLshort) => window_position(&[x, y, z]);
    glWindowPos3sv(v: (&[GLshort; 3])) => window_position(v);
    glWindowPos3i(x: GLint, y: GLint, z: GLint) => window_position(&[x, y, z]);
    glWindowPos3iv(v: (&[GLint; 3])) => window_position(v);
    glWindowPos3f(x: GLfloat, y: GLfloat, z: GLfloat) => window_position(&[x, y, z]);
    glWindowPos3fv(v: (&[GLfloat; 3])) => window_position(v);
    glWindowPos3d(x: GLdouble, y: GLdouble, z: GLdouble) => window_position(&[x, y, z]);
    glWindowPos3dv(v: (&[GLdouble; 3])) => window_position(v);

    glRects(x1: GLshort, y1: GLshort, x2: GLshort, y2: GLshort) => rectangle(&[x1, y1], &[x2, y2]);
    glRectsv(v1: (&[GLshort; 2]), v2: (&[GLshort; 2])) => rectangle(v1, v2);
    glRecti(x1: GLint, y1: GLint, x2: GLint, y2: GLint) => rectangle(&[x1, y1], &[x2, y2]);
    glRectiv(v1: (&[GLint; 2]), v2: (&[GLint; 2])) => rectangle(v1, v2);
    glRectfv(v1: (&[GLfloat; 2]), v2: (&[GLfloat; 2])) => rectangle(v1, v2);
    glRectd(x1: GLdouble, y1: GLdouble, x2: GLdouble, y2: GLdouble) => rectangle(&[x1, y1], &[x2, y2]);
    glRectdv(v1: (&[GLdouble; 2]), v2: (&[GLdouble; 2])) => rectangle(v1, v2);
}
