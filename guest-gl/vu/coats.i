; With STAGE_TWO_COATS, each primitive goes to the GS twice before the next one does. The first coat scales what is
; there, and the second adds the source. So primitives that overlap are blended in OpenGL's order.

; Sets the GS up for a coat. Like any kick, it waits until the packet before has gone, which may then be overwritten.
.macro start_coat registers
    iaddiu      test, vi00, \registers
    xgkick      test
    --barrier
.endm

; For a packet that has its tag, and is kicked next.
.macro kick_first_coat
    --barrier
    unless      stages, STAGE_TWO_COATS, last_coat\@
    start_coat  FIRST_COAT
    xgkick      packet
    --barrier
    start_coat  SECOND_COAT
last_coat\@:
.endm

; Sends the strip in the batch's packet one primitive at a time, from where it is. Each primitive's tag takes the
; place of the quadword before it, which only earlier primitives need.
.macro kick_strip_in_coats
    kick_nothing
    ilw.z       steps, FACES(vi00)
    iaddiu      corners, vi00, 0
    iaddiu      span, vi00, 1
    --barrier
count_corners:
    iaddiu      corners, corners, 1
    iaddiu      span, span, 3
    isubiu      steps, steps, VERTEX_SIZE
    ibgez       steps, count_corners

    iaddiu      after, first, OUTPUT
next_in_strip:
    --barrier
    ibeq        after, output, next_batch
    ilw.w       adc, 2(after)
    iaddiu      after, after, 3
    ibltz       adc, next_in_strip
    isub        packet, after, span
    start_coat  FIRST_COAT
    write_tag   packet, STRIP_TAG, corners
    --barrier
    xgkick      packet
    --barrier
    start_coat  SECOND_COAT
    xgkick      packet
    b           next_in_strip
.endm
