//! `glGet` and its kin.

use core::ffi::{CStr, c_char};
use core::slice::from_ref;

use super::enable::is_enabled;
use super::pixel_modes::{scale_or_bias, store_named};
use super::{attributes, evaluators, lists, matrices, rasterization, selection};
use crate::context::{Context, query, with};
use crate::entry::Output;
use crate::error::{Error, Result};
use crate::math::{Vector, ZERO};
use crate::number::{Answer, Number};
use crate::picture::PixelMaps;
use crate::state::{
    Extras, MAX_CLIP_PLANES, MAX_LIGHTS, Matrices, PALETTE_MATRICES, Rectangle, State, TEXTURE_UNITS,
    Texturing,
};
use crate::texture;
use crate::types::*;

/// `gl.h` defines a macro for each.
const EXTENSIONS: &CStr = c"GL_ARB_multitexture GL_ARB_texture_border_clamp GL_ARB_texture_cube_map \
    GL_ARB_texture_env_add GL_ARB_vertex_buffer_object GL_ARB_window_pos GL_EXT_bgra \
    GL_EXT_compiled_vertex_array GL_EXT_draw_range_elements GL_EXT_multi_draw_arrays \
    GL_EXT_packed_pixels GL_EXT_paletted_texture GL_EXT_rescale_normal \
    GL_EXT_separate_specular_color GL_EXT_stencil_wrap GL_EXT_texture_edge_clamp \
    GL_EXT_texture_env_add GL_EXT_texture_lod_bias GL_NV_fence GL_OES_matrix_palette GL_PS2_extensions \
    GL_SGIS_generate_mipmap GL_SGIS_texture_edge_clamp GL_SGIS_texture_lod";

/// What the machine and the library settle.
fn constant(name: GLenum) -> Option<Answer<'static>> {
    let count = match name {
        GL_MAX_VIEWPORT_DIMS => return Some(Answer::pair(matrices::MAX_VIEWPORT, matrices::MAX_VIEWPORT)),
        GL_POINT_SIZE_RANGE | GL_LINE_WIDTH_RANGE => {
            return Some(Answer::Floats(&[1.0, rasterization::MAX_WIDTH]));
        }
        GL_MAX_TEXTURE_UNITS_ARB => TEXTURE_UNITS,
        GL_MAX_PALETTE_MATRICES_OES => PALETTE_MATRICES,
        GL_MAX_VERTEX_UNITS_OES => 4,
        GL_MAX_TEXTURE_LOD_BIAS => 6,
        GL_MAX_LIGHTS => MAX_LIGHTS,
        GL_MAX_CLIP_PLANES => MAX_CLIP_PLANES,
        GL_MAX_TEXTURE_SIZE | GL_MAX_CUBE_MAP_TEXTURE_SIZE_ARB => texture::MAX_SIZE,
        GL_MAX_PIXEL_MAP_TABLE => PixelMaps::MAX_SIZE,
        GL_MAX_EVAL_ORDER => evaluators::MAX_ORDER,
        GL_MAX_LIST_NESTING => lists::MAX_NESTING as usize,
        GL_MAX_NAME_STACK_DEPTH => selection::MAX_NAMES,
        GL_MAX_ATTRIB_STACK_DEPTH | GL_MAX_CLIENT_ATTRIB_STACK_DEPTH => attributes::MAX_DEPTH,
        GL_MAX_MODELVIEW_STACK_DEPTH | GL_MAX_PROJECTION_STACK_DEPTH | GL_MAX_TEXTURE_STACK_DEPTH => {
            Matrices::MAX_DEPTH
        }
        // No size is better than another.
        GL_MAX_ELEMENTS_VERTICES | GL_MAX_ELEMENTS_INDICES => 1 << 16,
        GL_SUBPIXEL_BITS => 4,
        GL_RGBA_MODE | GL_POINT_SIZE_GRANULARITY | GL_LINE_WIDTH_GRANULARITY => 1,
        GL_CURRENT_INDEX | GL_CURRENT_RASTER_INDEX => 1,
        GL_INDEX_WRITEMASK => usize::MAX,
        GL_FEEDBACK_BUFFER_TYPE => GL_2D as usize,
        GL_INDEX_MODE | GL_INDEX_BITS | GL_INDEX_CLEAR_VALUE | GL_STEREO | GL_AUX_BUFFERS => 0,
        GL_ACCUM_ALPHA_BITS | GL_FEEDBACK_BUFFER_SIZE => 0,
        _ => return None,
    };
    Some(Answer::Integer(count as i32))
}

/// State that is one name, flag or whole number.
fn word(state: &State, name: GLenum) -> Option<GLenum> {
    let State { lighting, polygon, color, depth, stencil, pixel, .. } = state;
    Some(match name {
        GL_EDGE_FLAG => state.current.edge_flag.into(),
        GL_CURRENT_RASTER_POSITION_VALID => state.raster.valid.into(),
        GL_MATRIX_MODE => state.transform.mode as GLenum,
        GL_SHADE_MODEL => lighting.shade_model,
        GL_COLOR_MATERIAL_FACE => lighting.color_material.0,
        GL_COLOR_MATERIAL_PARAMETER => lighting.color_material.1,
        GL_LIGHT_MODEL_LOCAL_VIEWER => lighting.local_viewer.into(),
        GL_LIGHT_MODEL_TWO_SIDE => lighting.two_sided.into(),
        GL_FOG_MODE => state.fog.mode,
        GL_LINE_STIPPLE_REPEAT => state.line.stipple.0 as GLenum,
        GL_LINE_STIPPLE_PATTERN => state.line.stipple.1.into(),
        GL_CULL_FACE_MODE => polygon.cull_face,
        GL_FRONT_FACE => polygon.front_face,
        GL_TEXTURE_BINDING_1D => state.texturing.bound[0],
        GL_TEXTURE_BINDING_2D => state.texturing.bound[[1, Texturing::SECOND][state.texturing.unit]],
        GL_TEXTURE_BINDING_CUBE_MAP_ARB => state.texturing.bound[2],
        GL_ACTIVE_TEXTURE_ARB => GL_TEXTURE0_ARB + state.texturing.unit as GLenum,
        GL_DEPTH_FUNC => depth.function,
        GL_DEPTH_WRITEMASK => depth.writes.into(),
        GL_ALPHA_TEST_FUNC => color.alpha_test.0,
        GL_BLEND_SRC => color.blend_factors.0,
        GL_BLEND_DST => color.blend_factors.1,
        GL_LOGIC_OP_MODE => color.logic_op,
        GL_DRAW_BUFFER => color.draw_buffer,
        GL_READ_BUFFER => pixel.read_buffer,
        GL_MAP_COLOR => pixel.transfer.maps_color.into(),
        GL_MAP_STENCIL => pixel.transfer.maps_stencil.into(),
        GL_INDEX_SHIFT => pixel.transfer.index_shift as GLenum,
        GL_INDEX_OFFSET => pixel.transfer.index_offset as GLenum,
        GL_STENCIL_FUNC => stencil.test.0,
        GL_STENCIL_REF => stencil.test.1 as GLenum,
        GL_STENCIL_VALUE_MASK => stencil.test.2,
        GL_STENCIL_FAIL..=GL_STENCIL_PASS_DEPTH_PASS => stencil.operations[(name - GL_STENCIL_FAIL) as usize],
        GL_STENCIL_WRITEMASK => stencil.write_mask,
        GL_STENCIL_CLEAR_VALUE => stencil.clear as GLenum,
        GL_MAP1_GRID_SEGMENTS => state.grid.segments1 as GLenum,
        GL_PERSPECTIVE_CORRECTION_HINT..=GL_FOG_HINT => {
            state.hints[(name - GL_PERSPECTIVE_CORRECTION_HINT) as usize]
        }
        GL_GENERATE_MIPMAP_HINT => state.mipmap_hint,
        GL_TEXTURE_STORAGE_HINT_PS2 => state.texture_storage,
        GL_LIGHT_MODEL_COLOR_CONTROL if state.uses(Extras::SEPARATE_SPECULAR) => GL_SEPARATE_SPECULAR_COLOR,
        GL_LIGHT_MODEL_COLOR_CONTROL => GL_SINGLE_COLOR,
        GL_LIST_BASE => state.list_base,
        _ => return None,
    })
}

/// The rest of the state. `room` holds what is not kept in OpenGL's order.
fn values<'a>(
    state: &'a State,
    matrices: &'a Matrices,
    name: GLenum,
    room: &'a mut Vector,
) -> Option<Answer<'a>> {
    use Answer::{Float, Floats, Fractions};
    let rectangle = |Rectangle { x, y, width, height }| Answer::Integers([x, y, width, height], 4);
    Some(match name {
        GL_CURRENT_COLOR => Fractions(&state.current.vertex.color),
        GL_CURRENT_NORMAL => Fractions(&state.current.vertex.normal),
        GL_CURRENT_TEXTURE_COORDS => {
            *room = state.current.texcoord();
            Floats(room)
        }
        GL_CURRENT_RASTER_POSITION => Floats(&state.raster.position),
        GL_CURRENT_RASTER_DISTANCE => Float(state.raster.distance),
        GL_CURRENT_RASTER_COLOR => Fractions(&state.raster.color),
        GL_CURRENT_RASTER_TEXTURE_COORDS => Floats(&state.raster.texcoord),
        GL_MODELVIEW_MATRIX => Floats(matrices.modelview.top.0.as_flattened()),
        GL_PROJECTION_MATRIX => Floats(matrices.projection.top.0.as_flattened()),
        GL_TEXTURE_MATRIX => Floats(matrices.texture_of(state.texturing.unit).top.0.as_flattened()),
        GL_VIEWPORT => rectangle(state.viewport.area),
        GL_SCISSOR_BOX => rectangle(state.scissor),
        GL_DEPTH_RANGE => Fractions(&state.viewport.depth_range),
        GL_LIGHT_MODEL_AMBIENT => Fractions(&state.lighting.ambient),
        GL_FOG_COLOR => Fractions(&state.fog.color),
        GL_FOG_INDEX => Float(state.fog.index),
        GL_FOG_DENSITY => Float(state.fog.density),
        GL_FOG_START => Float(state.fog.start),
        GL_FOG_END => Float(state.fog.end),
        GL_POINT_SIZE => Float(state.point_size),
        GL_LINE_WIDTH => Float(state.line.width),
        GL_POLYGON_MODE => Answer::pair(state.polygon.modes[0] as i32, state.polygon.modes[1] as i32),
        GL_POLYGON_OFFSET_FACTOR => Float(state.polygon.offset[0]),
        GL_POLYGON_OFFSET_UNITS => Float(state.polygon.offset[1]),
        GL_ALPHA_TEST_REF => Fractions(from_ref(&state.color.alpha_test.1)),
        GL_COLOR_WRITEMASK => Answer::Integers(state.color.writes.map(i32::from), 4),
        GL_COLOR_CLEAR_VALUE => Fractions(&state.color.clear),
        GL_DEPTH_CLEAR_VALUE => Fractions(from_ref(&state.depth.clear)),
        GL_ACCUM_CLEAR_VALUE => Fractions(&state.accum_clear),
        GL_ZOOM_X => Float(state.pixel.zoom[0]),
        GL_ZOOM_Y => Float(state.pixel.zoom[1]),
        GL_MAP1_GRID_DOMAIN => Floats(&state.grid.domain1),
        GL_MAP2_GRID_DOMAIN => Floats(&state.grid.domain2),
        GL_MAP2_GRID_SEGMENTS => Answer::pair(state.grid.segments2[0], state.grid.segments2[1]),
        _ => return None,
    })
}

/// Whole numbers that are kept outside the attribute groups.
fn count(gl: &mut Context, name: GLenum) -> Option<usize> {
    let (&mut store, name) = store_named(gl, name);
    let [vertex, normal, color, index, _, edge, ..] = &gl.client.arrays;
    let texcoord = &gl.client.arrays[gl.client.texcoord_role() as usize];
    Some(match name {
        GL_UNPACK_SWAP_BYTES => store.swaps_bytes.into(),
        GL_UNPACK_LSB_FIRST => store.lsb_first.into(),
        GL_UNPACK_ROW_LENGTH => store.row_length,
        GL_UNPACK_SKIP_ROWS => store.skip_rows,
        GL_UNPACK_SKIP_PIXELS => store.skip_pixels,
        GL_UNPACK_ALIGNMENT => store.alignment,
        GL_FRAMEBUFFER_BINDING_EXT => gl.framebuffers.bound as usize,
        GL_RENDERBUFFER_BINDING_EXT => gl.framebuffers.bound_renderbuffer as usize,
        GL_ARRAY_BUFFER_BINDING => gl.client.array_buffer as usize,
        GL_ELEMENT_ARRAY_BUFFER_BINDING => gl.client.element_buffer as usize,
        GL_CLIENT_ACTIVE_TEXTURE_ARB => GL_TEXTURE0_ARB as usize + gl.client.texture_unit,
        GL_PRIMITIVE_RESTART_INDEX => gl.client.restart_index as usize,
        GL_CURRENT_PALETTE_MATRIX_OES => gl.matrices.palette_index,
        GL_VERTEX_ARRAY_SIZE => vertex.size,
        GL_COLOR_ARRAY_SIZE => color.size,
        GL_TEXTURE_COORD_ARRAY_SIZE => texcoord.size,
        GL_VERTEX_ARRAY_TYPE => vertex.kind as usize,
        GL_NORMAL_ARRAY_TYPE => normal.kind as usize,
        GL_COLOR_ARRAY_TYPE => color.kind as usize,
        GL_INDEX_ARRAY_TYPE => index.kind as usize,
        GL_TEXTURE_COORD_ARRAY_TYPE => texcoord.kind as usize,
        GL_VERTEX_ARRAY_STRIDE => vertex.stride,
        GL_NORMAL_ARRAY_STRIDE => normal.stride,
        GL_COLOR_ARRAY_STRIDE => color.stride,
        GL_INDEX_ARRAY_STRIDE => index.stride,
        GL_TEXTURE_COORD_ARRAY_STRIDE => texcoord.stride,
        GL_EDGE_FLAG_ARRAY_STRIDE => edge.stride,
        GL_MODELVIEW_STACK_DEPTH => gl.matrices.modelview.depth + 1,
        GL_PROJECTION_STACK_DEPTH => gl.matrices.projection.depth + 1,
        GL_TEXTURE_STACK_DEPTH => gl.matrices.texture_of(gl.state.texturing.unit).depth + 1,
        GL_ATTRIB_STACK_DEPTH => gl.stacks.server.len(),
        GL_CLIENT_ATTRIB_STACK_DEPTH => gl.stacks.client.len(),
        GL_NAME_STACK_DEPTH => gl.selection.names.len(),
        GL_SELECTION_BUFFER_SIZE => gl.selection.buffer().len(),
        GL_RENDER_MODE => (if gl.selection.is_on() { GL_SELECT } else { GL_RENDER }) as usize,
        GL_LIST_INDEX => gl.lists.open_list().0 as usize,
        GL_LIST_MODE => gl.lists.open_list().1 as usize,
        GL_DOUBLEBUFFER => gl.renderer.is_double_buffered().into(),
        GL_PIXEL_MAP_I_TO_I_SIZE..=GL_PIXEL_MAP_A_TO_A_SIZE => {
            gl.pixel_maps.get(name - GL_PIXEL_MAP_I_TO_I_SIZE + GL_PIXEL_MAP_I_TO_I).ok()?.len()
        }
        _ => return None,
    })
}

fn answer<'a>(gl: &'a mut Context, name: GLenum, room: &'a mut Vector) -> Result<Answer<'a>> {
    let scalar = (word(&gl.state, name).map(Answer::name))
        .or_else(|| count(gl, name).map(|count| Answer::Integer(count as i32)))
        .or_else(|| constant(name))
        .or_else(|| gl.renderer.describe(&gl.state, name).map(Answer::name))
        .or_else(|| is_enabled(gl, name).ok().map(|on| Answer::Integer(on.into())))
        .or_else(|| scale_or_bias(gl, name).ok().map(|value| Answer::Float(*value)));
    scalar.or_else(|| values(&gl.state, &gl.matrices, name, room)).ok_or(Error::InvalidEnum)
}

fn get<T: Number>(name: GLenum, output: impl Output<T>) {
    query(|gl| answer(gl, name, &mut { ZERO })?.store(output));
}

fn get_booleans(name: GLenum, mut output: impl Output<GLboolean>) {
    query(|gl| {
        let mut room = ZERO;
        let answer = answer(gl, name, &mut room)?;
        for (index, place) in output.first(answer.count())?.iter_mut().enumerate() {
            *place = (answer.at::<f32>(index) != 0.0).into();
        }
        Ok(())
    });
}

pub fn glGetString(name: GLenum) -> Option<&'static CStr> {
    query(|_| match name {
        GL_VENDOR => Ok(Some(c"xgkick")),
        GL_RENDERER => Ok(Some(c"PlayStation 2 VU1 and Graphics Synthesizer")),
        GL_VERSION => Ok(Some(c"1.1 xgkick")),
        GL_EXTENSIONS => Ok(Some(EXTENSIONS)),
        _ => Err(Error::InvalidEnum),
    })
}

#[unsafe(export_name = "glGetString")]
extern "C" fn get_string_from_c(name: GLenum) -> *const c_char {
    glGetString(name).map_or(core::ptr::null(), CStr::as_ptr)
}

/// Drawing that is still gathered may yet fail, so it goes first.
fn take_error(gl: &mut Context) -> GLenum {
    match gl.settle() {
        Ok(()) => gl.errors.first.take().map_or(GL_NO_ERROR, |error| error as GLenum),
        Err(error) => gl.errors.note(Err(error)),
    }
}

entry_points! {
    glGetError() -> GLenum => with(take_error);
    glGetBooleanv(pname: GLenum, params: [mut GLboolean]) => get_booleans(pname, params);
    glGetIntegerv(pname: GLenum, params: [mut GLint]) => get(pname, params);
    glGetFloatv(pname: GLenum, params: [mut GLfloat]) => get(pname, params);
    glGetDoublev(pname: GLenum, params: [mut GLdouble]) => get(pname, params);
}
