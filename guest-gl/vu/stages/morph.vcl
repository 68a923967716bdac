; Moves each position, normal and colour part of the way to its twin's.

#include "../common.i"
#include "../stage.i"

.macro morph attribute, fields, field
    lq.\fields  from, \attribute(vertex)
    lq.\fields  to, EXTRA+\attribute(vertex)
    mula.\fields acc, from, rests[\field]
    madd.\fields between, to, shares[\field]
    sq.\fields  between, \attribute(vertex)
.endm

    begin_stage morph
    lq.xyz      shares, PARAMETERS(vi00)
    maxw.xyz    ones, vf00, vf00[w]
    sub.xyz     rests, ones, shares
    iaddiu      vertex, first, 0
each:
    --LoopCS 1,0
    morph       POSITION, xyz, x
    morph       NORMAL, xyz, y
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, each

    read_link   has_colors, SHAPE_SETTING
    ibeq        has_colors, vi00, done
    iaddiu      vertex, first, 0
each_color:
    --LoopCS 1,0
    morph       COLOR, xyzw, z
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, each_color
done:
    follow      AFTER_SHAPE
