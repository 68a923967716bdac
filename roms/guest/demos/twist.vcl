; A stage for the library's pipeline: turns each vertex about the y axis, further the higher it is.
; With t the tangent of half the angle, the cosine is (1 - t*t) / (1 + t*t) and the sine 2t / (1 + t*t).

#define USER_DATA  140  // x is t for each unit of height
#define AFTER_USER 1017 // field y
#define POSITION   1
#define NORMAL     2

.macro turn attribute
    lq.xz       old, \attribute(vertex)
    mulax.xz    acc, old, cosine[x]
    maddz.x     new, sine, old[z]
    msubx.z     new, sine, old[x]
    sq.xz       new, \attribute(vertex)
.endm

    .name twist
    lq.x        rate, USER_DATA(vi00)
    maxw.xz     one, vf00, vf00[w]
    xtop        vertex
    ilw.z       size, 0(vertex)
    iadd        end, vertex, size
each:
    --LoopCS 1,0
    lq.y        position, POSITION(vertex)
    muly.x      tangent, rate, position[y]
    mul.x       square, tangent, tangent
    add.x       divisor, one, square
    div         q, vf00[w], divisor[x]
    sub.x       cosine, one, square
    mulq.x      cosine, cosine, q
    add.x       twice, tangent, tangent
    mulq.x      twice, twice, q
    mulx.xz     sine, one, twice[x]
    turn        POSITION
    turn        NORMAL
    iaddiu      vertex, vertex, 4
    ibne        vertex, end, each
    ilw.y       next, AFTER_USER(vi00)
    jr          next
