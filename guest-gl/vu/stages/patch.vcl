; Evaluates a rational bicubic patch at the u and v that each vertex has for a position. Each attribute has
; sixteen coefficients, by powers of u and then of v.

#include "../common.i"
#include "../stage.i"

#define COEFFICIENTS 16

; y, z and w are the first three powers.
.macro powers result, field
    add.yz      \result, vf00, place[\field]
    mul.w       \result, vf00, place[\field]
    mul.zw      \result, \result, place[\field]
    mul.w       \result, \result, place[\field]
.endm

.macro cubic result, terms, power
    mulaw       acc, \terms[0], vf00[w]
    madday      acc, \terms[1], \power[y]
    maddaz      acc, \terms[2], \power[z]
    maddw       \result, \terms[3], \power[w]
.endm

; x and y of `rates` are the derivatives of the square and the cube.
.macro slope result, terms, rates
    mulaw       acc, \terms[1], vf00[w]
    maddax      acc, \terms[2], \rates[x]
    maddy       \result, \terms[3], \rates[y]
.endm

.macro rates result, power
    muly.x      \result, factors, \power[y]
    mulz.y      \result, factors, \power[z]
.endm

.macro load_row row, base
    lq          terms[0], 4*\row+0(\base)
    lq          terms[1], 4*\row+1(\base)
    lq          terms[2], 4*\row+2(\base)
    lq          terms[3], 4*\row+3(\base)
.endm

.macro row_and_slope row
    load_row    \row, coefficients
    cubic       rows[\row], terms, v_powers
    slope       slopes[\row], terms, v_rates
.endm

.macro row_alone row
    load_row    \row, coefficients
    cubic       rows[\row], terms, v_powers
.endm

    begin_stage patch
    loi         2.0
    addi.x      factors, vf00, i
    loi         3.0
    addi.y      factors, vf00, i
    maxw.x      ones, vf00, vf00[w]
    iaddiu      coefficients, vi00, PARAMETERS
    iaddiu      vertex, first, 0
each_position:
    lq.xy       place, POSITION(vertex)
    powers      u_powers, x
    powers      v_powers, y
    rates       u_rates, u_powers
    rates       v_rates, v_powers
    sq.yzw      u_powers, EXTRA+0(vertex)
    sq.yzw      v_powers, EXTRA+1(vertex)
    row_and_slope 0
    row_and_slope 1
    row_and_slope 2
    row_and_slope 3
    cubic       point, rows, u_powers
    div         q, vf00[w], point[w]
    slope       by_u, rows, u_rates
    cubic       by_v, slopes, u_powers
    mulq.xyz    position, point, q
    mulaw.xyz   acc, by_u, vf00[w]
    msubw.xyz   along_u, position, by_u[w]
    mulaw.xyz   acc, by_v, vf00[w]
    msubw.xyz   along_v, position, by_v[w]
    opmula.xyz  acc, along_u, along_v
    opmsub.xyz  across, along_v, along_u
    mul.xyz     squares, across, across
    adday.x     acc, squares, squares[y]
    maddz.x     square, ones, squares[z]
    rsqrt       q, vf00[w], square[x]
    mulq.xyz    normal, across, q
    move.w      normal, vf00
    sq.xyz      position, POSITION(vertex)
    sq          normal, NORMAL(vertex)
    iaddiu      vertex, vertex, VERTEX_SIZE
    ibne        vertex, end, each_position

    ; The setting has a bit for each attribute that has coefficients, by its place in a vertex.
    read_link   wanted, SHAPE_SETTING
    iaddiu      bit, vi00, 1<<POSITION
    iaddiu      column, first, POSITION
next_attribute:
    --barrier
    iaddiu      coefficients, coefficients, COEFFICIENTS
    iadd        bit, bit, bit
    iaddiu      column, column, 1
    ibeq        wanted, vi00, done
    iand        test, wanted, bit
    ibeq        test, vi00, next_attribute
    isub        wanted, wanted, bit
    iaddiu      vertex, first, 0
    iaddiu      output, column, 0
each_value:
    lq.yzw      u_powers, EXTRA+0(vertex)
    lq.yzw      v_powers, EXTRA+1(vertex)
    row_alone   0
    row_alone   1
    row_alone   2
    row_alone   3
    cubic       value, rows, u_powers
    sq          value, 0(output)
    iaddiu      vertex, vertex, VERTEX_SIZE
    iaddiu      output, output, VERTEX_SIZE
    ibne        vertex, end, each_value
    b           next_attribute
done:
    follow      AFTER_SHAPE
