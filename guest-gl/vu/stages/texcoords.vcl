; Scales and offsets the texture coordinates, taking them from the vertex or from its twin.

#include "../common.i"
#include "../stage.i"

    begin_stage texcoords
    lq          scale, TEX_OFFSET(vi00)
    addz.x      offset, vf00, scale[z]
    addw.y      offset, vf00, scale[w]
    read_link   source, TEXCOORD_SOURCE
    iadd        source, source, first
    iaddiu      vertex, first, 0
each:
    --LoopCS 1,0
    lq.xyz      texcoord, 0(source)
    mulaz.xy    acc, offset, texcoord[z]
    madd.xy     texcoord, texcoord, scale
    sq.xyz      texcoord, TEXCOORD(vertex)
    iaddiu      source, source, VERTEX_SIZE
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, each
    follow      AFTER_TEXCOORDS
