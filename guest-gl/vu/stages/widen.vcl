; Does the work of `convert` and `texcoords` in one pass, for short positions and coordinates with byte colours.

#include "../common.i"
#include "../stage.i"

    begin_stage widen
    lq          scale, TEX_OFFSET(vi00)
    addz.x      offset, vf00, scale[z]
    addw.y      offset, vf00, scale[w]
    loi         BYTE_STEP
    addi.x      color_scale, vf00, i
    iaddiu      vertex, first, 0
each:
    --LoopCS 1,0
    lq.xyz      position, POSITION(vertex)
    lq          color, COLOR(vertex)
    lq.xy       texcoord, TEXCOORD(vertex)
    itof0.xyz   position, position
    itof0       color, color
    itof0.xy    texcoord, texcoord
    mulx        color, color, color_scale[x]
    mulaw.xy    acc, offset, vf00[w]
    madd.xy     texcoord, texcoord, scale
    sq.xyz      position, POSITION(vertex)
    sq          color, COLOR(vertex)
    sq.xy       texcoord, TEXCOORD(vertex)
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, each
    follow      AFTER_CONVERT
