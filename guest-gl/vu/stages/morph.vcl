; Moves each position, normal and colour part of the way to its twin's.

#include "../common.i"
#include "../stage.i"

.macro morph attribute, fields, field
    lq.\fields  from, \attribute(vertex)
    lq.\fields  to, EXTRA+\attribute(vertex)
    sub.\fields change, to, from
    mulaw.\fields acc, from, vf00[w]
    madd.\fields between, change, shares[\field]
    sq.\fields  between, \attribute(vertex)
.endm

    begin_stage morph
    lq.xyz      shares, PARAMETERS(vi00)
    iaddiu      vertex, first, 0
each:
    --LoopCS 1,0
    morph       POSITION, xyz, x
    morph       NORMAL, xyz, y
    morph       COLOR, xyzw, z
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, each
    follow      AFTER_SHAPE
