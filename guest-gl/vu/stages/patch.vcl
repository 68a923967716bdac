; Evaluates a rational bicubic patch. Each attribute has sixteen coefficients, by powers of u and then of v.
;
; The batch is strips along u, so each side of a strip has one v, and is a cubic in u alone. A vertex arrives with
; the first three powers of u for a position. Its twin has v, and the quadwords from its pair to the strip's end.

#include "../common.i"
#include "../stage.i"

#define COEFFICIENTS 16
#define PAIR         (2*VERTEX_SIZE)

.macro cubic result, terms, power
    mulaw       acc, \terms[0], vf00[w]
    maddax      acc, \terms[1], \power[x]
    madday      acc, \terms[2], \power[y]
    maddz       \result, \terms[3], \power[z]
.endm

.macro row number
    lq          terms[0], 4*\number+0(coefficients)
    lq          terms[1], 4*\number+1(coefficients)
    lq          terms[2], 4*\number+2(coefficients)
    lq          terms[3], 4*\number+3(coefficients)
    cubic       rows[\number], terms, v_powers
.endm

; How the row whose terms are loaded changes with v.
.macro slope number
    mulaw       acc, terms[1], vf00[w]
    maddax      acc, terms[2], v_rates[x]
    maddy       slopes[\number], terms[3], v_rates[y]
.endm

    begin_stage patch
    loi         2.0
    addi.x      factors, vf00, i
    loi         3.0
    addi.y      factors, vf00, i
    maxw.x      ones, vf00, vf00[w]
    iaddiu      side, first, 0

next_strip:
    lq.y        run, EXTRA+POSITION(side)
    ftoi0.y     run, run
    mtir        stop, run[y]
    iadd        stop, stop, side
    isub        past, stop, end
    ibltz       past, next_side
    iaddiu      stop, end, 0

next_side:
    lq.x        v_powers, EXTRA+POSITION(side)
    addx.y      v_powers, vf00, v_powers[x]
    mulx.y      v_powers, v_powers, v_powers[x]
    addx.z      v_powers, vf00, v_powers[x]
    muly.z      v_powers, v_powers, v_powers[y]

    ; The setting has a bit for each attribute that has coefficients, by its place in a vertex.
    read_link   wanted, SHAPE_SETTING
    iaddiu      coefficients, vi00, PARAMETERS
    iaddiu      bit, vi00, 1<<POSITION
    iaddiu      column, side, POSITION
next_attribute:
    --barrier
    iaddiu      coefficients, coefficients, COEFFICIENTS
    iadd        bit, bit, bit
    iaddiu      column, column, 1
    isub        past, wanted, bit
    ibltz       past, positions
    iand        test, wanted, bit
    ibeq        test, vi00, next_attribute
    row         0
    row         1
    row         2
    row         3
    iaddiu      vertex, side, 0
    iaddiu      output, column, 0
each_value:
    --LoopCS 1,0
    lq.xyz      u_powers, POSITION(vertex)
    cubic       value, rows, u_powers
    sq          value, 0(output)
    iaddiu      vertex, vertex, PAIR
    iaddiu      output, output, PAIR
    ibne        vertex, stop, each_value
    b           next_attribute

    ; They come last, as they take the powers' place. Their own bit asks for normals too.
positions:
    iaddiu      coefficients, vi00, PARAMETERS
    iaddiu      vertex, side, 0
    mul.xy      v_rates, factors, v_powers
    row         0
    slope       0
    row         1
    slope       1
    row         2
    slope       2
    row         3
    slope       3
    when        wanted, 1<<POSITION, with_normals
each_position:
    --LoopCS 1,0
    lq.xyz      u_powers, POSITION(vertex)
    cubic       point, rows, u_powers
    div         q, vf00[w], point[w]
    mulq.xyz    position, point, q
    sq.xyz      position, POSITION(vertex)
    sq.w        vf00, NORMAL(vertex)
    iaddiu      vertex, vertex, PAIR
    ibne        vertex, stop, each_position
    b           side_done

with_normals:
    mulx        twice, rows[2], factors[x]
    muly        thrice, rows[3], factors[y]
each_normal:
    --LoopCS 1,0
    lq.xyz      u_powers, POSITION(vertex)
    cubic       point, rows, u_powers
    div         q, vf00[w], point[w]
    mulaw       acc, rows[1], vf00[w]
    maddax      acc, twice, u_powers[x]
    maddy       by_u, thrice, u_powers[y]
    cubic       by_v, slopes, u_powers
    mulq.xyz    position, point, q
    mulaw.xyz   acc, by_u, vf00[w]
    msubw.xyz   along_u, position, by_u[w]
    mulaw.xyz   acc, by_v, vf00[w]
    msubw.xyz   along_v, position, by_v[w]
    opmula.xyz  acc, along_u, along_v
    opmsub.xyz  across, along_v, along_u
    normalize   normal, across
    sq.xyz      position, POSITION(vertex)
    sq.xyz      normal, NORMAL(vertex)
    sq.w        vf00, NORMAL(vertex)
    iaddiu      vertex, vertex, PAIR
    ibne        vertex, stop, each_normal

side_done:
    --barrier
    isub        past, side, first
    iaddiu      side, side, VERTEX_SIZE
    iaddiu      stop, stop, VERTEX_SIZE
    unless      past, VERTEX_SIZE, next_side
    isubiu      side, stop, PAIR
    ibne        side, end, next_strip
    follow      AFTER_SHAPE
