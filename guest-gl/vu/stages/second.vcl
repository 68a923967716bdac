; Draws the packet that the fast path has just sent again, with the second texture coordinates and the GS's other
; context. That context's texture function ignores colours.

#include "../common.i"
#include "../stage.i"

    begin_stage second
    find_extra  source, EXTRA+TEXCOORD, COMPACT_SECOND
    ilw.x       count, 0(batch)
    iaddiu      packet, vi00, WORK
    write_tag   packet, SECOND_TAG, count
    iadd        last, source, size
    iaddiu      drawn, batch, OUTPUT+1
    iaddiu      output, vi00, WORK+1
each:
    --LoopCS 1,0
    lq.z        stq, 0(drawn)
    lq          xyzf, 2(drawn)
    lq.xy       texcoord, 0(source)
    mulz.xy     stq, texcoord, stq[z]
    sq.xyz      stq, 0(output)
    sq          xyzf, 2(output)
    iaddiu      drawn, drawn, 3
    iaddiu      output, output, 3
    iaddiu      source, source, VERTEX_SIZE
    ibne        source, last, each
    xgkick      packet
    follow      TO_GATE
