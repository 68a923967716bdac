; The whole of OpenGL's vertex pipeline, as layers over one batch. Each stage that is on rewrites the
; vertices in place. The batch then leaves as one strip, or one primitive at a time if any needs more.
;
; Two smaller forms make room for other programs. TIGHT is slower at the lighting that gloss.i does well. COMPACT
; leaves out two short cuts and the tiling of mipmapped floors. The forms with COATS are larger, for they
; can also do what coats.i describes.

#ifndef TIGHT
#define TIGHT 0
#endif

#ifndef COMPACT
#define COMPACT 0
#endif

#ifndef COATS
#define COATS 0
#endif

#include "common.i"
#include "stage.i"
#include "coats.i"

    .syntax new
    .name general
    .init_vf_all
    .init_vi_all
    --enter
    --endenter

    make_screen_matrix
    sq          screen[0], TO_SCREEN+0(vi00)
    sq          screen[1], TO_SCREEN+1(vi00)
    sq          screen[2], TO_SCREEN+2(vi00)
    sq          screen[3], TO_SCREEN+3(vi00)
    maxw        ones, vf00, vf00[w]
    read_link   next, TO_GATE
    ibne        next, vi00, draw
    kick_nothing

next_batch:
    read_link   next, TO_GATE
    ibeq        next, vi00, alone
    jr          next
alone:
    --cont
draw:
    xtop        batch
    ilw.x       stages, SETTINGS(vi00)
    ilw.y       missing, 0(batch)
    ilw.z       size, 0(batch)
    iaddiu      first, batch, 1
    iadd        end, first, size

; Attributes that a display list left to its caller.
.macro fill bit, attribute, loop, done
    unless      missing, \bit, \done
    lq          value, CURRENT+\attribute-1(vi00)
    iaddiu      vertex, first, 0
\loop:
    sq          value, \attribute(vertex)
    sq          value, VERTEX_SIZE+\attribute(vertex)
    iaddiu      vertex, vertex, 2*VERTEX_SIZE
    isub        left, vertex, end
    ibltz       left, \loop
\done:
.endm
    fill        HAS_NO_NORMAL, NORMAL, fill_normals, normals_filled
    fill        HAS_NO_COLOR, COLOR, fill_colors, colors_filled
    fill        HAS_NO_TEXCOORD, TEXCOORD, fill_texcoords, texcoords_filled

    load_matrix modelview, MODELVIEW
    each_vertex to_eye
    lq.xyz      position, POSITION(vertex)
    lq.w        normal, NORMAL(vertex)
    transform   eye, modelview, position, normal
    sq          eye, EYE(work)
    next_vertex to_eye

    unless      stages, STAGE_NORMALS, normals_done
    make_normal_matrix
    each_vertex turn_normals
    lq.xyz      normal, NORMAL(vertex)
    mulax.xyz   acc, turn[0], normal[x]
    madday.xyz  acc, turn[1], normal[y]
    maddz.xyz   turned, turn[2], normal[z]
    sq.xyz      turned, NORMAL(vertex)
    next_vertex turn_normals

    unless      stages, STAGE_NORMALIZE, normals_done
    each_vertex unit_normals
    lq.xyz      normal, NORMAL(vertex)
    normalize   unit, normal
    sq.xyz      unit, NORMAL(vertex)
    next_vertex unit_normals
normals_done:

    unless      stages, STAGE_LIGHTING, lighting_done
#include "lighting.i"
lighting_done:

    unless      stages, STAGE_CHANNEL, channel_done
    lq          choice, CHANNEL(vi00)
    each_vertex channel_as_alpha
    lq          color, COLOR(vertex)
    dot         chosen, color, choice
    mula.w      acc, color, choice
    maddx.w     color, vf00, chosen[x]
    sq.w        color, COLOR(vertex)
    next_vertex channel_as_alpha
channel_done:

    unless      stages, STAGE_TEXGEN, texgen_done
#include "texgen.i"
texgen_done:

    unless      stages, STAGE_FOG, fog_done
    load_curve  FOG_CURVE, vi00
    loi         255.0
    muli.w      clear, vf00, i
    each_vertex fog
    lq.z        eye, EYE(work)
    abs.z       distance, eye
    addz.x      distance, vf00, distance[z]
    curve       factor, distance
    maxx.x      factor, factor, vf00[x]
    miniw.x     factor, factor, vf00[w]
    mulx.w      texcoord, clear, factor[x]
    sq.w        texcoord, TEXCOORD(vertex)
    next_vertex fog
fog_done:

; A bit in each vertex's code for each plane that it is outside.
    load_matrix guard, EYE_TO_GUARD
    iaddiu      outside, vi00, 0
    iaddiu      frustum, vi00, FRUSTUM_BITS
    each_vertex classify
    lq          eye, EYE(work)
    lq.w        position, POSITION(vertex)
    transform   cube, guard, eye, eye
    clipw.xyz   cube, cube[w]
    fcget       code
    iand        code, code, frustum
    ior         outside, outside, code
    ftoi4.w     bits, position
    isw.x       code, CODES(work)
    sq.w        bits, CODES(work)
    next_vertex classify

    ilw.w       last_plane, SETTINGS(vi00)
    iaddiu      plane, vi00, USER_PLANES
    iaddiu      x_negative, vi00, X_NEGATIVE
    iaddiu      plane_bit, vi00, X_NEGATIVE
    ibeq        plane, last_plane, classified
each_user_plane:
    lq          equation, 0(plane)
    each_vertex classify_by_plane
    lq          eye, EYE(work)
    ilw.x       code, CODES(work)
    plane_distance distance, eye
    fmand       behind, x_negative
    isub        behind, vi00, behind            ; every bit from the flag's upwards, or none
    iand        behind, behind, plane_bit
    ior         outside, outside, behind
    ior         code, code, behind
    isw.x       code, CODES(work)
    next_vertex classify_by_plane
    iaddiu      plane, plane, 1
    iadd        plane_bit, plane_bit, plane_bit
    ibne        plane, last_plane, each_user_plane
classified:

    load_matrix screen, TO_SCREEN
    lq          color_scale, COLOR_SCALE(vi00)
    lq          color_bias, COLOR_BIAS(vi00)
    unless      stages, STAGE_SPRITES, not_sprites

; A sprite cannot be cut, so one that has a corner outside is dropped.
    loi         DROPPED
    addi.w      dropped, vf00, i
    iaddiu      vertex, first, 0
    iaddiu      work, vi00, WORK
    --barrier
each_sprite:
    ilw.x       code, CODES(work)
    ilw.x       outside, VERTEX_SIZE+CODES(work)
    ior         code, code, outside
    ibeq        code, vi00, sprite_kept
    sq.w        dropped, VERTEX_SIZE+POSITION(vertex)
sprite_kept:
    iaddiu      vertex, vertex, 2*VERTEX_SIZE
    iaddiu      work, work, 2*VERTEX_SIZE
    isub        left, vertex, end
    ibltz       left, each_sprite
    b           flattened

not_sprites:
    when        stages, STAGE_ONE_BY_ONE, one_by_one
    unless      stages, STAGE_LOD, levelled
    ilw.y       arrangement, -1(first)
    unless      arrangement, IS_LEVELLED, one_by_one
levelled:
#if COMPACT
    ibne        outside, vi00, one_by_one
#else
    ibeq        outside, vi00, all_inside
    unless      stages, STAGE_ANY_ORDER, one_by_one

; The strip goes first, without the triangles that have a corner outside. Those follow, one at a time.
    iaddiu      stages, stages, STAGE_CROSSING
    loi         DROPPED
    addi.w      dropped, vf00, i
    iaddiu      older, vi00, 0
    iaddiu      newer, vi00, 0
    iaddiu      vertex, first, 0
    iaddiu      work, vi00, WORK
each_triangle:
    ilw.x       code, CODES(work)
    ior         outside, older, newer
    ior         outside, outside, code
    iaddiu      older, newer, 0
    iaddiu      newer, code, 0
    ibeq        outside, vi00, triangle_kept
    sq.w        dropped, POSITION(vertex)
triangle_kept:
    iaddiu      vertex, vertex, VERTEX_SIZE
    iaddiu      work, work, VERTEX_SIZE
    ibne        vertex, end, each_triangle
    --barrier
all_inside:
#endif

; The GS takes a flat triangle's colour from its last vertex.
    unless      stages, STAGE_FLAT, flattened
    iaddiu      earlier_bits, vi00, TAKE_EARLIER
    each_vertex flatten
    ilw.w       control, CODES(work)
    iand        step, control, earlier_bits
    isub        source, vertex, step
    lq          color, COLOR(source)
    sq          color, COLOR(vertex)
    next_vertex flatten
flattened:

    --barrier
    ilw.x       count, -1(first)
    iaddiu      packet, first, OUTPUT-1
    iaddiu      output, first, OUTPUT
    write_tag   packet, STRIP_TAG, count
    start_culling
    iaddiu      fog_bits, vi00, FOG_BITS
    iaddiu      vertex, first, 0
as_strip:
    --LoopCS 1,0
    lq          position, POSITION(vertex)
    lq.w        normal, NORMAL(vertex)
    lq          color, COLOR(vertex)
    lq          texcoord, TEXCOORD(vertex)
    transform   projected, screen, position, normal
    div         q, vf00[w], projected[w]
    mulq.xyz    point, projected, q
    mulq        stq, texcoord, q
    lq.w        point, POSITION(vertex)
    ftoi4       xyzf, point
    ftoi4.w     haze, texcoord
    clamp       color
    gs_color    rgba, color
    mtir        control, xyzf[w]
    mtir        fog_field, haze[w]
    cull        adc, point, point, control
    iand        fog_field, fog_field, fog_bits
    ior         adc, adc, fog_field
    sq          stq, 0(output)
    sq          rgba, 1(output)
    sq.xyz      xyzf, 2(output)
    isw.w       adc, 2(output)
    iaddiu      vertex, vertex, VERTEX_SIZE
    iaddiu      output, output, 3
    ibne        vertex, end, as_strip
#if COATS
    --barrier
    unless      stages, STAGE_TWO_COATS, in_one_coat
    kick_strip_in_coats
in_one_coat:
#endif
    xgkick      packet
    unless      stages, STAGE_CROSSING, next_batch

one_by_one:
#include "primitives.i"
    b           next_batch

    --exit
    --endexit
