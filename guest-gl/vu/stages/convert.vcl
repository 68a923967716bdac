; Makes floats of the attributes that arrived as integers: those of the vertices, then those of their twins.

#include "../common.i"
#include "../stage.i"

.macro convert attribute, fields, scale, loop, done
    unless      integers, 1<<\attribute, \done
    iaddiu      vertex, first, 0
\loop:
    --LoopCS 1,0
    lq.\fields  value, \attribute(vertex)
    itof0.\fields value, value
.if \attribute == NORMAL || \attribute == COLOR
    mulx.\fields value, value, \scale[x]
.endif
    sq.\fields  value, \attribute(vertex)
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, \loop
\done:
.endm

    begin_stage convert
    ilw.x       integers, FORM(vi00)
    ilw.y       later, FORM(vi00)
    lq.xy       normal_scale, SCALES(vi00)
    loi         BYTE_STEP
    addi.x      color_scale, vf00, i
each_half:
    convert     POSITION, xyz, vf00, positions, positions_done
    convert     NORMAL, xyz, normal_scale, normals, normals_done
    convert     COLOR, xyzw, color_scale, colors, colors_done
    convert     TEXCOORD, xy, vf00, texcoords, texcoords_done
    iaddiu      integers, later, 0
    iaddiu      later, vi00, 0
    addy.x      normal_scale, vf00, normal_scale[y]
    iaddiu      first, first, EXTRA
    iaddiu      end, end, EXTRA
    ibne        integers, vi00, each_half
    follow      AFTER_CONVERT
