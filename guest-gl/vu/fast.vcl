; Strips that are known to need no clipping, in one pass.
;
; SHADING is one of the five below. CULLING is 0 or 1. With CULLING, FOGGY adds fog to a perspective view.
; With MORPHING, it also does the work of `stages/morph.vcl` for positions and normals.

#define ONE_COLOR     0
#define VERTEX_COLORS 1
#define THREE_LIGHTS  2
#define TINTED_LIGHTS 3     // the vertex's colour is the material
#define GLOSSY        4     // see gloss.i; it needs CULLING, and has fog of any kind

#define LINEAR_FOG 1
#define CURVED_FOG 2

#ifndef FOGGY
#define FOGGY 0
#endif

#ifndef MORPHING
#define MORPHING 0
#endif

#include "common.i"
#include "stage.i"

#define HAS_FAST_LIGHTS (SHADING == THREE_LIGHTS || SHADING == TINTED_LIGHTS)

.macro morph value, place, field
#if MORPHING
    lq.xyz      target, \place(targets)
    mula.xyz    acc, \value, rests[\field]
    madd.xyz    \value, target, shares[\field]
#endif
.endm

.macro shade from
#if SHADING == VERTEX_COLORS
    lq          color, \from+COLOR(vertex)
    gs_color    rgba, color
#elif SHADING == GLOSSY
    lq          color, \from+COLOR(vertex)
    clamp       color
    gs_color    rgba, color
#elif HAS_FAST_LIGHTS
    lq.xyz      normal, \from+NORMAL(vertex)
    morph       normal, \from+NORMAL, y
    mulax.xyz   acc, direction[0], normal[x]
    madday.xyz  acc, direction[1], normal[y]
    maddz.xyz   cosines, direction[2], normal[z]
    maxx.xyz    cosines, cosines, vf00[x]
    mulax       acc, diffuse[0], cosines[x]
    madday      acc, diffuse[1], cosines[y]
    maddaz      acc, diffuse[2], cosines[z]
    ; The ambient colour and the limit include 2^23, which leaves an integer in the low bits without an FTOI.
    maddw       color, ambient, vf00[w]
#if SHADING == TINTED_LIGHTS
    ; Here it is black that includes it.
    lq          tint, \from+COLOR(vertex)
    mula        acc, color, tint
    maddw       tinted, black, vf00[w]
    max         color, tinted, black
#endif
    mini        rgba, color, limit
#endif
.endm

.macro draw_vertex from, to
    lq          position, \from+POSITION(vertex)
    lq          texcoord, \from+TEXCOORD(vertex)
    morph       position, \from+POSITION, x
    transform   projected, screen, position, vf00
    div         q, vf00[w], projected[w]
    mulq.xyz    point, projected, q
    mulq        stq, texcoord, q
    ; The control bits change registers, so that none is held for longer than one pass of the loop.
#if SHADING == ONE_COLOR && !CULLING
    addx.w      point, position, vf00[x]
#else
    lq.w        point, \from+POSITION(vertex)
#endif
    ftoi4       xyzf, point
    shade       \from
    sq          stq, \to+0(output)
    sq          rgba, \to+1(output)
#if CULLING
    mtir        control, xyzf[w]
    cull        adc, point, point, control
#if FOGGY
    ; The distance is w.
#if FOGGY == LINEAR_FOG
    mulaw.x     acc, fog, projected[w]
    maddy.x     clear, thinnest, fog[y]
    maxx.x      clear, clear, vf00[x]
#else
    ; This is `curve` for a function that is steep, and has no bias.
    mulw.x      along, fog, projected[w]
    miniw.x     along, along, vf00[w]
    mulw.x      height, along, cubic[w]
    addz.x      height, height, cubic[z]
    mul.x       height, height, along
    addy.x      height, height, cubic[y]
    mul.x       height, height, along
    addx.x      height, height, cubic[x]
    mul.x       power, height, height
    mul.x       power, power, power
    mul.x       clear, power, thinnest
#endif
    mini.x      clear, clear, thinnest
    ftoi4.x     haze, clear
    mtir        fog_field, haze[x]
    ior         adc, adc, fog_field
#elif SHADING == GLOSSY
    mulw.x      clear, thinnest, texcoord[w]
    mini.x      clear, clear, thinnest
    ftoi4.x     haze, clear
    mtir        fog_field, haze[x]
    iand        fog_field, fog_field, fog_bits
    ior         adc, adc, fog_field
#endif
    sq.xyz      xyzf, \to+2(output)
    isw.w       adc, \to+2(output)
#else
    sq          xyzf, \to+2(output)
#endif
.endm

.macro load_constants
    make_screen_matrix
#if HAS_FAST_LIGHTS
    lq.xyz      direction[0], FAST_LIGHTS+0(vi00)
    lq.xyz      direction[1], FAST_LIGHTS+1(vi00)
    lq.xyz      direction[2], FAST_LIGHTS+2(vi00)
    lq          diffuse[0], FAST_LIGHTS+3(vi00)
    lq          diffuse[1], FAST_LIGHTS+4(vi00)
    lq          diffuse[2], FAST_LIGHTS+5(vi00)
    lq          ambient, FAST_LIGHTS+6(vi00)
    lq          limit, FAST_LIGHTS+7(vi00)
#else
    lq          color_scale, COLOR_SCALE(vi00)
    lq          color_bias, COLOR_BIAS(vi00)
#endif
#if SHADING == ONE_COLOR
    lq          color, CURRENT+1(vi00)
    maxx        color, color, vf00[x]
    miniw       color, color, vf00[w]
    gs_color    rgba, color
#endif
#if SHADING == TINTED_LIGHTS
    lq          black, COLOR_BIAS(vi00)
    loi         8388608.0
    addi        black, black, i
#endif
#if MORPHING
    lq.xy       shares, PARAMETERS(vi00)
    maxw.xy     ones, vf00, vf00[w]
    sub.xy      rests, ones, shares
#endif
#if CULLING
    start_culling
#endif
#if FOGGY || SHADING == GLOSSY
    loi         255.0
    addi.x      thinnest, vf00, i
#endif
#if SHADING == GLOSSY
    iaddiu      fog_bits, vi00, FOG_BITS
#endif
#if FOGGY == LINEAR_FOG
    lq.xy       fog, FOG_CURVE+1(vi00)
    muli.x      fog, fog, i
#elif FOGGY == CURVED_FOG
    lq          cubic, FOG_CURVE(vi00)
    lq.x        fog, FOG_CURVE+1(vi00)
#endif
.endm

    .syntax new
    .name fast
    .init_vf_all
    .init_vi_all
    --enter
    --endenter

#if SHADING != GLOSSY
    load_constants
#endif
    read_link   next, AFTER_FAST
    ibne        next, vi00, draw
    kick_nothing

next_batch:
    --cont
draw:
    xtop        batch
#if SHADING == GLOSSY
#include "gloss.i"
    load_constants
#endif
    ilw.x       count, 0(batch)
#if MORPHING
    find_extra  targets, EXTRA, COMPACT_TARGETS
#endif
    iaddiu      vertex, batch, 1
    iaddiu      packet, batch, OUTPUT
    iaddiu      output, batch, OUTPUT+1
    write_tag   packet, STRIP_TAG, count

#if SHADING == ONE_COLOR && !CULLING
    ; Loads and stores are the limit here, so two vertices share the loop's own instructions.
    ilw.w       size, 0(batch)
    iadd        end, vertex, size
each_pair:
    --LoopCS 1,0
    draw_vertex 0, 0
    draw_vertex VERTEX_SIZE, 3
    iaddiu      vertex, vertex, 2*VERTEX_SIZE
    iaddiu      output, output, 6
    ibne        vertex, end, each_pair
#else
    ilw.z       size, 0(batch)
    iadd        end, vertex, size
each_one:
    --LoopCS 1,0
    draw_vertex 0, 0
#if MORPHING
    iaddiu      targets, targets, VERTEX_SIZE
#endif
    iaddiu      vertex, vertex, VERTEX_SIZE
    iaddiu      output, output, 3
    ibne        vertex, end, each_one
#endif

    xgkick      packet
    ibeq        next, vi00, next_batch
    jr          next

    --exit
    --endexit
