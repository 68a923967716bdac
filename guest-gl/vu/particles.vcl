; Coloured instances of two vertices that need no clipping. It does the sums of `stages/instances.vcl` and then of
; `fast.vcl`, but stores no vertices between them, and makes one colour for both.

#include "common.i"

#define TEMPLATE (1+(BATCH_VERTICES-2)*VERTEX_SIZE)

.macro draw_corner number
    mulaw.xyz   acc, corner[\number], place[w]
    maddw.xyz   position, place, vf00[w]
    transform   projected, screen, position, vf00
    div         q, vf00[w], projected[w]
    mulq.xyz    point, projected, q
    mulq        stq, texcoord[\number], q
    lq.w        point, TEMPLATE+\number*VERTEX_SIZE+POSITION(batch)
    ftoi4       xyzf, point
    sq          stq, 3*\number+0(output)
    sq          rgba, 3*\number+1(output)
    sq          xyzf, 3*\number+2(output)
.endm

    .syntax new
    .name particles
    .init_vf_all
    .init_vi_all
    --enter
    --endenter

    make_screen_matrix
    lq          color_scale, COLOR_SCALE(vi00)
    lq          color_bias, COLOR_BIAS(vi00)
    loi         0.003921568859                  ; 1/255
    addi.x      byte_step, vf00, i
    kick_nothing

next_batch:
    --cont
    xtop        batch
    ilw.x       count, 0(batch)
    ilw.z       size, 0(batch)
    iaddiu      instance, batch, 1
    iadd        end, instance, size
    iaddiu      packet, batch, OUTPUT
    iaddiu      output, batch, OUTPUT+1
    write_tag   packet, STRIP_TAG, count
    lq.xyz      corner[0], TEMPLATE+POSITION(batch)
    lq.xyz      corner[1], TEMPLATE+VERTEX_SIZE+POSITION(batch)
    lq          texcoord[0], TEMPLATE+TEXCOORD(batch)
    lq          texcoord[1], TEMPLATE+VERTEX_SIZE+TEXCOORD(batch)
each:
    --LoopCS 1,0
    lq          place, POSITION(instance)
    lq          tint, COLOR(instance)
    itof0       tint, tint
    mulx        color, tint, byte_step[x]
    gs_color    rgba, color
    draw_corner 0
    draw_corner 1
    iaddiu      instance, instance, 2*VERTEX_SIZE
    iaddiu      output, output, 6
    ibne        instance, end, each

    xgkick      packet
    b           next_batch

    --exit
    --endexit
