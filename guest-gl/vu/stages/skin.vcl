; Transforms each vertex by a weighted sum of four matrices. Each is three columns, with the translation in w.
; All the first columns come first. With MORPHING, the position and the normal first move towards the twin's.

#include "../common.i"
#include "../stage.i"

#ifndef MORPHING
#define MORPHING 0
#endif

.macro morph value, attribute, field
    lq.xyz      target, EXTRA+\attribute(vertex)
    mula.xyz    acc, \value, rests[\field]
    madd.xyz    \value, target, shares[\field]
.endm

.macro find_matrix matrix, field
#if MORPHING
    ilw.\field  index, EXTRA+MOVED_INDICES(vertex)
#else
    ilw.\field  index, EXTRA+MATRIX_INDICES(vertex)
#endif
    iand        \matrix, index, last_matrix
.endm

.macro blend_column result, column
    lq          column_a, PARAMETERS+\column*PALETTE_SIZE(matrix_a)
    lq          column_b, PARAMETERS+\column*PALETTE_SIZE(matrix_b)
    lq          column_c, PARAMETERS+\column*PALETTE_SIZE(matrix_c)
    lq          column_d, PARAMETERS+\column*PALETTE_SIZE(matrix_d)
    mulax       acc, column_a, weights[x]
    madday      acc, column_b, weights[y]
    maddaz      acc, column_c, weights[z]
    maddw       \result, column_d, weights[w]
.endm

    begin_stage skin
    iaddiu      last_matrix, vi00, PALETTE_SIZE-1
#if MORPHING
    lq.zw       shares, SCALES(vi00)
    maxw.zw     ones, vf00, vf00[w]
    sub.zw      rests, ones, shares
#endif
    iaddiu      vertex, first, 0
each:
    --LoopCS 1,0
    find_matrix matrix_a, x
    find_matrix matrix_b, y
    find_matrix matrix_c, z
    find_matrix matrix_d, w
    lq          weights, EXTRA+WEIGHTS(vertex)
    blend_column blended[0], 0
    blend_column blended[1], 1
    blend_column blended[2], 2
    lq.xyz      position, POSITION(vertex)
    lq.xyz      normal, NORMAL(vertex)
#if MORPHING
    morph       position, POSITION, z
    morph       normal, NORMAL, w
#endif
    addaw.x     acc, vf00, blended[0][w]
    addaw.y     acc, vf00, blended[1][w]
    addaw.z     acc, vf00, blended[2][w]
    maddax.xyz  acc, blended[0], position[x]
    madday.xyz  acc, blended[1], position[y]
    maddz.xyz   moved, blended[2], position[z]
    mulax.xyz   acc, blended[0], normal[x]
    madday.xyz  acc, blended[1], normal[y]
    maddz.xyz   turned, blended[2], normal[z]
    sq.xyz      moved, POSITION(vertex)
    sq.xyz      turned, NORMAL(vertex)
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, each
    follow      AFTER_SHAPE
