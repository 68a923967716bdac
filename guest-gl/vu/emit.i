; Projects the polygon and sends it to the GS as a fan, as lines or as points.

.macro emit_corner index, corner, shift
    lq          xyzf, POSITION(\corner)
    lq          rgba, COLOR(\corner)
    lq          stq, TEXCOORD(\corner)
    add.xy      xyzf, xyzf, \shift
    ftoi4       xyzf, xyzf
    mulx.xyz    stq, stq, lod_scale[x]
    sq          stq, 3*\index+1(output)
    sq          rgba, 3*\index+2(output)
    sq          xyzf, 3*\index+3(output)
.endm

.macro kick_packet
    xgkick      packet
    iaddiu      test, vi00, PACKET_A+PACKET_B
    isub        packet, test, packet
.endm

.macro kick_primitive template, count
    write_tag   packet, \template, \count
#if COATS
    kick_first_coat
#endif
    kick_packet
.endm

; The square of how far the texture moves in a step of one pixel.
.macro footprint result, change
    mulaz.xy    acc, \change, middle[z]
    msubz.xy    step, middle, \change[z]
    mul.xy      step, step, texels
    mul.xy      step, step, step
    addy.x      \result, step, step[y]
.endm

; The GS picks a mipmap by Q alone. Scaling S, T and Q together moves no texel, so scale them until 1/Q is the
; number of texels to a pixel where s, t and q are `middle`.
.macro find_lod_scale
    lq.xy       texels, TEXELS(vi00)
    footprint   across, by_x
    footprint   down, by_y
    max.x       across, across, down
    loi         1e-12
    maxi.x      across, across, i
    rsqrt       q, vf00[w], across[x]
    mulq.x      lod_scale, ones, q
.endm

.macro emit_fan loop
    iaddiu      corner, polygon, 0
    iaddiu      output, packet, 0
    iaddiu      count, vi00, 0
\loop:
    emit_corner 0, corner, centred
    iaddiu      count, count, 1
    iaddiu      output, output, 3
    iaddiu      corner, corner, VERTEX_SIZE
    ibne        corner, polygon_end, \loop
    --barrier
    kick_primitive FAN_TAG, count
.endm

    --barrier
    lq          lowest, SCREEN_MIN(vi00)
    lq          highest, SCREEN_MAX(vi00)
    move.xyz    total, vf00
#if !COMPACT
    move.xy     box_low, highest
    move.xy     box_high, lowest
    loi         1e30
    addi.z      least_q, vf00, i
    move.z      most_q, vf00
#endif
    iaddiu      corner, polygon, 0
project:
    lq          position, POSITION(corner)
    lq          color, COLOR(corner)
    lq          texcoord, TEXCOORD(corner)
    transform   projected, screen, position, position
    div         q, vf00[w], projected[w]
    mulq.xyz    xyzf, projected, q
    add.xyz     xyzf, xyzf, offset
    move.w      xyzf, texcoord
    max         xyzf, xyzf, lowest
    mini        xyzf, xyzf, highest
    mulq.xyz    texcoord, texcoord, q
    add.xyz     total, total, texcoord
#if !COMPACT
    mini.xy     box_low, box_low, xyzf
    max.xy      box_high, box_high, xyzf
    mini.z      least_q, least_q, texcoord
    max.z       most_q, most_q, texcoord
#endif
    clamp       color
    gs_color    rgba, color
    sq          xyzf, POSITION(corner)
    sq          rgba, COLOR(corner)
    sq.xyz      texcoord, TEXCOORD(corner)
    iaddiu      corner, corner, VERTEX_SIZE
    ibne        corner, polygon_end, project
    --barrier

    move.x      lod_scale, ones
    unless      stages, STAGE_LOD, lod_known
#if !COMPACT
    when        mode, FACE_POINTS+FACE_LINES, untiled
#include "tiles.i"
#endif
    div         q, vf00[w], total[z]
    mulq.xyz    middle, total, q
    find_lod_scale
lod_known:

    iaddiu      corner, polygon, 0
    move.xy     centred, vf00
    when        mode, FACE_POINTS+FACE_LINES, outline
    emit_fan    fan
    b           next_primitive

outline:
    ilw.x       test, EDGE(corner)
    ibeq        test, vi00, corner_done
    iaddiu      output, packet, 0
    iaddiu      count, vi00, 2
    when        mode, FACE_LINES, line
    addx.xy     forth, vf00, raster[x]
    sub.xy      back, vf00, forth
    emit_corner 0, corner, back
    emit_corner 1, corner, forth
    --barrier
    kick_primitive POINT_TAG, count
    b           corner_done

line:
    iaddiu      other, corner, VERTEX_SIZE
    ibne        other, polygon_end, other_known
    iaddiu      other, polygon, 0
other_known:
    when        mode, FACE_WIDE, wide_line
    emit_corner 0, corner, centred
    emit_corner 1, other, centred
    --barrier
    kick_primitive LINE_TAG, count
    b           corner_done

    ; OpenGL widens a line along whichever axis it runs across.
wide_line:
    lq.xy       start, POSITION(corner)
    lq.xy       stop, POSITION(other)
    sub.xy      run, stop, start
    abs.xy      run, run
    iaddiu      test, vi00, X_NEGATIVE
    suby.x      vf00, run, run[y]
    fmand       test, test
    move.xy     forth, vf00
    ibeq        test, vi00, shallow
    addy.x      forth, vf00, raster[y]
    b           widened
shallow:
    addy.y      forth, vf00, raster[y]
widened:
    sub.xy      back, vf00, forth
    emit_corner 0, corner, back
    emit_corner 1, corner, forth
    emit_corner 2, other, back
    emit_corner 3, other, forth
    iaddiu      count, vi00, 4
    --barrier
    kick_primitive WIDE_LINE_TAG, count

corner_done:
    iaddiu      corner, corner, VERTEX_SIZE
    ibne        corner, polygon_end, outline
