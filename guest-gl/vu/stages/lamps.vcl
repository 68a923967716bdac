; Adds lamps to the vertices' colours, whichever way the vertices face.

#include "../common.i"
#include "../stage.i"

    begin_stage lamps
    maxw        ones, vf00, vf00[w]
    ilw.x       last, LAMPS(vi00)
    iaddiu      lamp, vi00, LAMPS+1
next_lamp:
    --barrier
    lq          place, 0(lamp)
    lq.xyz      shine, 1(lamp)
    mulw.xyz    falloff, ones, place[w]
    iaddiu      lamp, lamp, LAMP_SIZE
    iaddiu      vertex, first, 0
each:
    --LoopCS 1,0
    lq.xyz      position, POSITION(vertex)
    lq.xyz      color, COLOR(vertex)
    sub.xyz     offset, position, place
    mul.xyz     squares, offset, offset
    mulaw.xyz   acc, ones, vf00[w]
    msubax.xyz  acc, falloff, squares[x]
    msubay.xyz  acc, falloff, squares[y]
    msubz.xyz   left, falloff, squares[z]
    maxx.xyz    left, left, vf00[x]
    mul.xyz     left, left, left
    mula.xyz    acc, shine, left
    maddw.xyz   lit, color, vf00[w]
    mini.xyz    lit, lit, ones
    sq.xyz      lit, COLOR(vertex)
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, each
    ibne        lamp, last, next_lamp
    follow      AFTER_TIDY
