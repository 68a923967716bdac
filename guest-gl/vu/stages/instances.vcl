; Fills the batch with copies of a template, which lies at its end. Each copy's place, size and colour arrive
; where its first vertex will be, so that vertex is made last.

#include "../common.i"
#include "../stage.i"

    begin_stage instances
    read_link   stride, SHAPE_SETTING
    lq.zw       shares, SCALES(vi00)
    iaddiu      template, first, BATCH_VERTICES*VERTEX_SIZE
    iadd        column, first, stride
each_corner:
    --barrier
    isubiu      template, template, VERTEX_SIZE
    isubiu      column, column, VERTEX_SIZE
    lq          corner, POSITION(template)
    lq          normal, NORMAL(template)
    lq          own_color, COLOR(template)
    lq          texcoord, TEXCOORD(template)
    mulw        own_color, own_color, shares[w]
    iaddiu      instance, first, 0
    iaddiu      vertex, column, 0
each_copy:
    --LoopCS 1,0
    lq          place, POSITION(instance)
    lq          tint, COLOR(instance)
    itof0       tint, tint
    mulaw.xyz   acc, corner, place[w]
    maddw.xyz   position, place, vf00[w]
    addx.w      position, corner, vf00[x]
    mulaz       acc, tint, shares[z]
    maddw       color, own_color, vf00[w]
    sq          position, POSITION(vertex)
    sq          normal, NORMAL(vertex)
    sq          color, COLOR(vertex)
    sq          texcoord, TEXCOORD(vertex)
    iadd        instance, instance, stride
    iadd        vertex, vertex, stride
    ibne        instance, end, each_copy
    ibne        column, first, each_corner
    follow      AFTER_SHAPE
