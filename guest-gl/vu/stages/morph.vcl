; Moves each position, normal and colour part of the way to its twin's.

#include "../common.i"
#include "../stage.i"

.macro morph attribute, fields, field, offset, base
    lq.\fields  from, \attribute(vertex)
    lq.\fields  to, \offset+\attribute(\base)
    mula.\fields acc, from, rests[\field]
    madd.\fields between, to, shares[\field]
    sq.\fields  between, \attribute(vertex)
.endm

    begin_stage morph
    find_extra  targets, EXTRA, COMPACT_TARGETS
    ; After a compact batch, the general program may have written over PARAMETERS.
    lq.zw       shares, SCALES(vi00)
    maxw.zw     ones, vf00, vf00[w]
    sub.zw      rests, ones, shares
    iaddiu      vertex, first, 0
each:
    --LoopCS 1,0
    morph       POSITION, xyz, z, 0, targets
    morph       NORMAL, xyz, w, 0, targets
    iaddiu      targets, targets, VERTEX_SIZE
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, each

    read_link   has_colors, SHAPE_SETTING
    ibeq        has_colors, vi00, done
    lq.z        shares, PARAMETERS(vi00)
    sub.z       rests, ones, shares
    iaddiu      vertex, first, 0
each_color:
    --LoopCS 1,0
    morph       COLOR, xyzw, z, EXTRA, vertex
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, each_color
done:
    follow      AFTER_SHAPE
