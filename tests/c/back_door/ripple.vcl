; Lifts each vertex by the square of its x, times the first number that the program gave.

#define AFTER_USER 1017 // field y
#define USER_DATA  140

    .name ripple
    lq.x        depth, USER_DATA(vi00)
    xtop        batch
    ilw.z       size, 0(batch)
    iadd        end, batch, size
each:
    lq.xy       position, 1(batch)
    mul.x       square, position, position
    mul.x       square, square, depth
    addx.y      position, position, square[x]
    sq.y        position, 1(batch)
    iaddiu      batch, batch, 4
    ibne        batch, end, each
    ilw.y       next, AFTER_USER(vi00)
    jr          next
