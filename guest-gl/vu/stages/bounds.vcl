; Tests the box around the batch against the view and the guard band, and picks how it is drawn, if at all.

#include "../common.i"
#include "../stage.i"

; Adds how far one axis of the box reaches towards the low planes, the high planes, and along each axis of the cube.
.macro add_axis column, field
    mul         edge, modelview[\column], half[\field]
    transform   axis, guard, edge, edge
    addw.xyz    to_low, axis, axis[w]
    subw.xyz    to_high, axis, axis[w]
    abs.xyz     to_low, to_low
    abs.xyz     to_high, to_high
    abs         axis, axis
    add.xyz     low_reach, low_reach, to_low
    add.xyz     high_reach, high_reach, to_high
    add         reach, reach, axis
.endm

    begin_stage bounds
    lq.xyz      least, POSITION(first)
    lq.xyz      most, POSITION(first)
    iaddiu      vertex, first, 0
each:
    --LoopCS 1,0
    lq.xyz      position, POSITION(vertex)
    mini.xyz    least, least, position
    max.xyz     most, most, position
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, each

    loi         0.5
    mulai.xyz   acc, most, i
    maddi.xyz   middle, least, i
    msubi.xyz   half, least, i
    load_matrix modelview, MODELVIEW
    load_matrix guard, EYE_TO_GUARD
    transform   eye, modelview, middle, vf00
    transform   centre, guard, eye, eye
    move.xyz    low_reach, vf00
    move.xyz    high_reach, vf00
    sub         reach, vf00, vf00
    add_axis    0, x
    add_axis    1, y
    add_axis    2, z
    addw.xyz    above_low, centre, centre[w]
    subw.xyz    past_high, centre, centre[w]

    ; Negative in x or y if the box is beside the view, and in z if it is too near or too far.
    lq.zw       form, FORM(vi00)
    addz.x      sides, vf00, form[z]
    addw.y      sides, vf00, form[w]
    abs.xy      aside, centre
    add.w       depth, centre, reach
    suba.xy     acc, reach, aside
    maddw.xy    seen, sides, depth[w]
    add.z       nearest, above_low, low_reach
    sub.z       farthest, high_reach, past_high
    mini.z      seen, nearest, farthest
    iaddiu      negative, vi00, XYZ_NEGATIVE
    add.xyz     vf00, seen, vf00
    fmand       is_hidden, negative

    sub.xyz     low_room, above_low, low_reach
    add.xyz     high_excess, past_high, high_reach
    sub.xyz     high_room, vf00, high_excess
    mini.xyz    room, low_room, high_room
    add.xyz     vf00, room, vf00
    fmand       is_crossing, negative

    read_link   gate, TO_GATE
    iaddiu      next, gate, 0
    ibne        is_hidden, vi00, not_fast
    read_link   next, WHEN_CROSSING
    ibne        is_crossing, vi00, not_fast
    read_link   next, WHEN_INSIDE
    ibeq        next, gate, not_fast
    jr          next
    ; Neither a skipped batch nor the general program waits for the last packet before its memory is used again.
not_fast:
    kick_nothing
    jr          next
