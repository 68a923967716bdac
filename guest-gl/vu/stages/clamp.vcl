; Brings colours into range, for the fast path.

#include "../common.i"
#include "../stage.i"

    begin_stage clamp_colors
    iaddiu      vertex, first, 0
each:
    --LoopCS 1,0
    lq          color, COLOR(vertex)
    clamp       color
    sq          color, COLOR(vertex)
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, each
    follow      AFTER_TIDY
