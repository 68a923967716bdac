# The common cases of the calls that a program makes for every vertex or small primitive. short_forms.rs says why they
# are here, and gives the offsets. Each routine leaves its arguments alone until it knows that it can finish, and else
# jumps to the Rust that does all of the call's work.
#
# Two instructions issue in a cycle, of which one may be a load or a store. So the arithmetic lies between those.

    .set push
    .set mips3
    .set noreorder

# The EE's own instructions, which the assembler lacks. Registers are plain numbers.
    .macro load_qword register, offset, base
    .word 0x78000000 | \base << 21 | \register << 16 | ((\offset) & 0xffff)
    .endm
    .macro store_qword register, offset, base
    .word 0x7c000000 | \base << 21 | \register << 16 | ((\offset) & 0xffff)
    .endm
    .macro each_word operation, result, left, right
    .word 0x70000000 | \left << 21 | \right << 16 | \result << 11 | \operation
    .endm
    .macro shift_each_word direction, result, source, bits
    .word 0x70000000 | \source << 16 | \result << 11 | (\bits) << 6 | \direction
    .endm
    .set .Lpaddw, 0x008
    .set .Lpsubw, 0x048
    .set .Lpcgtw, 0x088
    .set .Lpextlw, 0x488
    .set .Lpminw, 0x0e8
    .set .Lpand, 0x489
    .set .Lpxor, 0x4c9
    .set .Lpor, 0x4a9
    .set .Lpsllw, 0x03c
    .set .Lpsrlw, 0x03e

# A matrix or a vertex, through $12 to $15.
    .macro load_four offset, base
    .irp q, 0, 1, 2, 3
    load_qword (12+\q), (\offset+16*\q), \base
    .endr
    .endm
    .macro store_four offset, base
    .irp q, 0, 1, 2, 3
    store_qword (12+\q), (\offset+16*\q), \base
    .endr
    .endm

# Starts a routine, with the context's address in $2.
    .macro routine name, section
    .pushsection \section, "ax", @progbits
    .p2align 2
    .type \name, @function
\name:
    lui     $2, %hi({context})
    addiu   $2, $2, %lo({context})
    .endm

# Ends it. A branch to 9f goes on to `general`.
    .macro otherwise name, general
9:  j       \general
    nop
    .size \name, . - \name
    .popsection
    .endm

# Makes $3 zero if the modelview stack is current, and may change with nothing drawn first.
    .macro test_modelview
    lbu     $3, {waiting}($2)
    lw      $8, {matrix_mode}($2)
    lw      $9, {access}($2)
    andi    $3, $3, {vertices_waiting}
    lw      $10, {depth}($2)
    xori    $8, $8, {modelview_mode}
    lw      $11, {below}($2)
    or      $3, $3, $9
    lw      $24, {dirty}($2)
    or      $3, $3, $8
    .endm

    .globl glPushMatrix
    routine glPushMatrix, .text.hot_objects
    test_modelview
    sltiu   $8, $10, {most_below}
    load_qword 12, {top}, 2
    sltu    $3, $3, $8              # one if it is free, and has room
    load_qword 13, ({top}+16), 2
    sll     $9, $10, 6
    load_qword 14, ({top}+32), 2
    addu    $11, $11, $9
    load_qword 15, ({top}+48), 2
    beqz    $3, 9f
    addiu   $10, $10, 1
    store_four 0, 11
    jr      $31
    sw      $10, {depth}($2)
    otherwise glPushMatrix, {push}

    .globl glPopMatrix
    routine glPopMatrix, .text.hot_objects
    test_modelview
    sll     $9, $10, 6
    sltiu   $8, $10, 1
    addu    $11, $11, $9
    or      $3, $3, $8
    addiu   $10, $10, -1
    bnez    $3, 9f
    ori     $24, $24, {modelview_changed}
    load_four -64, 11
    sw      $10, {depth}($2)
    store_four {top}, 2
    jr      $31
    sw      $24, {dirty}($2)
    otherwise glPopMatrix, {pop}

    .globl glTranslatef
    routine glTranslatef, .text.hot_objects
    lbu     $3, {waiting}($2)
    lw      $8, {matrix_mode}($2)
    lw      $9, {access}($2)
    andi    $3, $3, {vertices_waiting}
    lw      $24, {dirty}($2)
    xori    $8, $8, {modelview_mode}
    or      $3, $3, $9
    or      $3, $3, $8
    ori     $24, $24, {modelview_changed}
    bnez    $3, 9f
    addiu   $7, $2, {top}
    sw      $24, {dirty}($2)

# Multiplies the matrix at $7 by a translation: adds x, y and z times the first three columns to the last, in that order.
# The FPU's accumulator takes a product every cycle. Each row's values are loaded while the row before is worked out.
    .macro accumulate operation, left, right, result=0
    .word 0x46000000 | \right << 16 | \left << 11 | (\result) << 6 | \operation
    .endm
    .set .Ladda, 0x18
    .set .Lmadd, 0x1c
    .set .Lmadda, 0x1e
    .set .Lx, 12
    .if {is_n32}
    .set .Ly, 13
    .set .Lz, 14
    .else
    .set .Ly, 14
    .set .Lz, 0
    .endif

    .globl xgkick_translate
xgkick_translate:
    lwc1    $f2, 48($7)
    mtc1    $0, $f1
    lwc1    $f3, 0($7)
    mtc1    $6, $f0                 # o32 passes z there.
    lwc1    $f4, 16($7)
    lwc1    $f5, 32($7)
    .irp row, 0, 1, 2
    accumulate .Ladda, 2, 1
    lwc1    $f2, 52 + 4 * \row($7)
    accumulate .Lmadda, .Lx, 3
    lwc1    $f3, 4 + 4 * \row($7)
    accumulate .Lmadda, .Ly, 4
    lwc1    $f4, 20 + 4 * \row($7)
    accumulate .Lmadd, .Lz, 5, (6+\row)
    lwc1    $f5, 36 + 4 * \row($7)
    .endr
    accumulate .Ladda, 2, 1
    accumulate .Lmadda, .Lx, 3
    swc1    $f6, 48($7)
    accumulate .Lmadda, .Ly, 4
    accumulate .Lmadd, .Lz, 5, 9
    swc1    $f7, 52($7)
    swc1    $f8, 56($7)
    jr      $31
    swc1    $f9, 60($7)
    otherwise glTranslatef, {translate}

# It opens a plain primitive of one of OpenGL's own kinds, if none is open.
    .globl glBegin
    routine glBegin, .text.hot
    lbu     $3, {mode}($2)
    sltiu   $12, $4, {standard_modes}
    lhu     $8, {extras}($2)
    lbu     $9, {edge_flag}($2)
    xori    $3, $3, {no_mode}
    lw      $10, {access}($2)
    andi    $8, $8, {slow_extras}
    lbu     $11, {is_in_strips}($2)
    or      $3, $3, $8
    lbu     $8, {is_selecting}($2)
    or      $3, $3, $10
    and     $12, $12, $9
    or      $3, $3, $11
    li      $9, {vertices_waiting}
    or      $3, $3, $8
    li      $10, {most_vertices}
    sltu    $3, $3, $12             # one if all of those are zero, and the mode and the edge flag suit
    beqz    $3, 9f
    nop
    sb      $4, {mode}($2)
    sb      $9, {waiting}($2)
    sb      $0, {has_twins}($2)
    sw      $10, {room}($2)
    jr      $31
    sw      $0, {count}($2)
    otherwise glBegin, {begin}

    .globl glNormal3fv
    routine glNormal3fv, .text.hot
    lw      $3, {access}($2)
    lw      $8, 0($4)
    lw      $9, 4($4)
    bnez    $3, 9f
    lw      $10, 8($4)
    sw      $8, {normal}($2)
    sw      $9, {normal} + 4($2)
    jr      $31
    sw      $10, {normal} + 8($2)
    otherwise glNormal3fv, {normal_3fv}

# Room in the primitive is the only test. There is none before the context is opened, or while a list is recorded.
    .globl glVertex3fv
    routine glVertex3fv, .text.hot
    lw      $3, {count}($2)
    lw      $24, {room}($2)
    load_qword 13, ({current}+16), 2
    sll     $11, $3, 6
    load_qword 14, ({current}+32), 2
    sltu    $24, $3, $24
    load_qword 15, ({current}+48), 2
    addu    $11, $11, $2
    lw      $8, 0($4)
    addiu   $3, $3, 1
    lw      $9, 4($4)
    beqz    $24, 9f
    lw      $10, 8($4)
    sw      $3, {count}($2)
    store_qword 13, ({vertices}+16), 11
    store_qword 14, ({vertices}+32), 11
    store_qword 15, ({vertices}+48), 11
    sw      $8, {vertices}($11)
    sw      $9, {vertices} + 4($11)
    jr      $31
    sw      $10, {vertices} + 8($11)
    otherwise glVertex3fv, {vertex_3fv}

# The same, with x and y made floats side by side, rounded to nearest. One that is too small becomes zero. Under o32
# they come in $4 and $5, and $6 and $7, low word first.
    .globl glVertex2d
    routine glVertex2d, .text.hot_doubles
    .if !{is_n32}
    lw      $3, {count}($2)
    lui     $25, %hi({narrowing})
    lw      $24, {room}($2)
    addiu   $25, $25, %lo({narrowing})
    sll     $11, $3, 6
    sltu    $24, $3, $24
    addu    $11, $11, $2
    beqz    $24, 9f
    ld      $12, {magnitude}($25)
    each_word .Lpextlw, 8, 7, 5     # the high words
    ld      $13, {too_large}($25)
    each_word .Lpextlw, 9, 6, 4     # the low words
    ld      $14, {rebias}($25)
    each_word .Lpand, 10, 8, 12
    ld      $15, {subnormal}($25)
    each_word .Lpxor, 8, 8, 10      # the signs
    ld      $12, {lost_bits}($25)
    each_word .Lpminw, 10, 10, 13
    ld      $13, {one}($25)
    each_word .Lpsubw, 10, 10, 14
    ld      $14, {half}($25)
    each_word .Lpcgtw, 15, 10, 15   # all ones unless it is too small
    load_qword 4, ({current}+16), 2
    shift_each_word .Lpsllw, 10, 10, 3
    load_qword 5, ({current}+32), 2
    shift_each_word .Lpsrlw, 7, 9, 29
    load_qword 6, ({current}+48), 2
    each_word .Lpor, 10, 10, 7      # the magnitudes, rounded down
    store_qword 4, ({vertices}+16), 11
    each_word .Lpand, 9, 9, 12
    store_qword 5, ({vertices}+32), 11
    each_word .Lpand, 7, 7, 13      # A tie rounds up from an odd number.
    store_qword 6, ({vertices}+48), 11
    each_word .Lpaddw, 9, 9, 7
    sw      $0, {vertices} + 8($11)
    each_word .Lpcgtw, 9, 9, 14
    each_word .Lpsubw, 10, 10, 9
    each_word .Lpand, 10, 10, 15
    each_word .Lpor, 10, 10, 8
    addiu   $3, $3, 1
    sd      $10, {vertices}($11)
    jr      $31
    sw      $3, {count}($2)
    .endif
    otherwise glVertex2d, {vertex_2d}

# Ends the batch of `corners` vertices that is before $10, and from there on writes the matrix and, after room for a lead,
# the primitive's vertices in `order`. $11 has their `Codes`, $24 the dirty flags, and $25 the run's count of vertices.
    .macro link corners, order:vararg
    .set .Lsize, {link_size} + 64 * \corners
    .set .Llead, -{lead_size} - 64 * \corners
    load_qword 12, 0, 11
    addiu   $25, $25, \corners
    load_qword 13, 16, 11
    xori    $24, $24, {positions_changed}
    load_qword 14, 32, 11
    addiu   $8, $10, .Lsize
    sw      $25, {run_vertices}($2)
    li      $9, {no_mode}
    sw      $24, {dirty}($2)
    li      $3, {chain_waiting}
    sw      $8, {next}($2)
    sb      $9, {mode}($2)
    sw      $0, {room}($2)
    sb      $3, {waiting}($2)
    store_qword 12, .Llead, 10
    store_qword 13, (.Llead+16), 10
    store_qword 14, 0, 10
    load_four {top}, 2
    store_four 16, 10
    .set .Lturn, 0
    .irp index, \order
    load_four ({vertices}+64*\index), 2
    store_four ({link_size}+64*.Lturn), 10
    .set .Lturn, .Lturn + 1
    .endr
    jr      $31
    nop
    .endm

# It adds a triangle or a quad with a new matrix to a chain whose last batch is one of the same.
    .globl glEnd
    routine glEnd, .text.hot_objects
    lbu     $3, {is_chaining}($2)
    lbu     $4, {mode}($2)
    beqz    $3, 9f
    lw      $5, {count}($2)
    lbu     $8, {last_mode}($2)
    lui     $11, %hi({lone_codes})
    lw      $9, {in_batch}($2)
    addiu   $11, $11, %lo({lone_codes})
    lw      $24, {dirty}($2)
    xor     $8, $8, $4
    lw      $3, {access}($2)
    xor     $9, $9, $5
    lw      $10, {next}($2)
    or      $8, $8, $9
    lw      $12, {last_start}($2)
    or      $3, $3, $8
    lbu     $13, {chain}($2)
    andi    $8, $24, {positions_changed}
    lw      $25, {run_vertices}($2)
    sltu    $12, $12, $10           # whether it is full
    xori    $8, $8, {positions_changed}
    or      $3, $3, $12
    sll     $13, $13, 6
    or      $3, $3, $8
    xori    $8, $4, {triangles}
    xori    $9, $5, 3
    addu    $11, $11, $13
    or      $8, $8, $9
    lui     $14, {hidden} >> 16
    or      $8, $8, $3
    lui     $15, {triangle} >> 16
    bnez    $8, 1f
    ori     $14, $14, {hidden} & 0xffff
    sw      $14, {vertices} + 12($2)
    ori     $15, $15, {triangle} & 0xffff
    sw      $14, {vertices} + 64 + 12($2)
    sw      $15, {vertices} + 128 + 12($2)
    link    3, 0, 1, 2

1:  xori    $8, $4, {quads}
    xori    $9, $5, 4
    or      $8, $8, $9
    or      $8, $8, $3
    bnez    $8, 9f
    addiu   $11, $11, 128           # past the triangle's two `Codes`
    li      $12, {quad_third}
    li      $13, {quad_fourth}
    sw      $14, {vertices} + 64 * {corner_0} + 12($2)
    sw      $14, {vertices} + 64 * {corner_1} + 12($2)
    sw      $12, {vertices} + 64 * {corner_2} + 12($2)
    sw      $13, {vertices} + 64 * {corner_3} + 12($2)
    link    4, {corner_0}, {corner_1}, {corner_2}, {corner_3}
    otherwise glEnd, {end}

    .set pop
