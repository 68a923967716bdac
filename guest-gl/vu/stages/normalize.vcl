; Makes unit normals, for the fast path.

#include "../common.i"
#include "../stage.i"

    begin_stage unit_normals
    maxw.x      ones, vf00, vf00[w]
    iaddiu      vertex, first, 0
each:
    --LoopCS 1,0
    lq.xyz      normal, NORMAL(vertex)
    normalize   unit, normal
    sq.xyz      unit, NORMAL(vertex)
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, each
    follow      AFTER_TIDY
