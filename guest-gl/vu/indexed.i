; Gathers indexed triangles from the projected vertices at `packet`, and sends those that are not culled.

; WORK is free by now, and holds two packets.
#define GATHERED_A    WORK
#define GATHERED_B    (WORK+96)
#define MOST_GATHERED 30

.macro find_corner corner, point, field
    ilw.\field  index, 0(triangle)
    iadd        \corner, index, index
    iadd        \corner, \corner, index
    iadd        \corner, \corner, packet
    lq.xy       \point, 3(\corner)
    itof4.xy    \point, \point
.endm

.macro gather_corner to, corner
    lq          stq, 1(\corner)
    lq          rgba, 2(\corner)
    lq          xyzf, 3(\corner)
    sq          stq, \to+1(output)
    sq          rgba, \to+2(output)
    sq          xyzf, \to+3(output)
.endm

    --barrier
    iaddiu      triangle, end, 0
    iaddiu      gathered, vi00, GATHERED_A
next_gathering:
    iaddiu      output, gathered, 0
    iaddiu      count, vi00, 0
next_triangle:
    ilw.w       control, 0(triangle)
    ibltz       control, send_gathered
    find_corner corner_a, point_a, x
    find_corner corner_b, point_b, y
    find_corner corner_c, point_c, z
    iaddiu      triangle, triangle, 1
    sub.xy      side_ab, point_b, point_a
    sub.xy      side_ac, point_c, point_a
    ilw.y       cull_bias, SETTINGS(vi00)
    iaddiu      culled, vi00, Z_NEGATIVE
    addx.z      across, vf00, side_ab[x]
    addy.z      down, vf00, side_ab[y]
    mulay.z     acc, across, side_ac[y]
    msubx.z     vf00, down, side_ac[x]
    fmand       culled, culled
    iadd        culled, culled, cull_bias
    ibltz       culled, next_triangle
    gather_corner 0, corner_a
    gather_corner 3, corner_b
    gather_corner 6, corner_c
    iaddiu      output, output, 9
    iaddiu      count, count, 3
    iaddiu      test, vi00, MOST_GATHERED
    ibne        count, test, next_triangle
send_gathered:
    --barrier
    write_tag   gathered, TRIANGLES_TAG, count
    xgkick      gathered
    iaddiu      test, vi00, GATHERED_A+GATHERED_B
    isub        gathered, test, gathered
    ibgez       control, next_gathering
    kick_nothing
