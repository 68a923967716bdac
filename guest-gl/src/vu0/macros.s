# VU0's instructions in macro mode, which LLVM does not know. Registers are given by number.

.set X, 8
.set XYZ, 14
.set XYZW, 15
.set A0, 4
.set A1, 5
.set A2, 6
.set T0, 8

.macro cop2 code, fields, fd, fs, ft
    .word 0x4a000000 | \fields << 21 | \ft << 16 | \fs << 11 | \fd << 6 | \code
.endm

.macro load_vf vf, offset, base
    .word 0xd8000000 | \base << 21 | \vf << 16 | \offset
.endm

.macro store_vf vf, offset, base
    .word 0xf8000000 | \base << 21 | \vf << 16 | \offset
.endm

.macro vmul fields, fd, fs, ft
    cop2 0x02a, \fields, \fd, \fs, \ft
.endm

.macro vmulq fields, fd, fs
    cop2 0x01c, \fields, \fd, \fs, 0
.endm

# These take one field of ft: 0 is x.
.macro vmula_by fields, fs, ft, field
    cop2 (0x1bc+\field), \fields, 0, \fs, \ft
.endm

.macro vmadda_by fields, fs, ft, field
    cop2 (0x0bc+\field), \fields, 0, \fs, \ft
.endm

.macro vmadd_by fields, fd, fs, ft, field
    cop2 (0x008+\field), \fields, \fd, \fs, \ft
.endm

.macro vmsuba_by fields, fs, ft, field
    cop2 (0x0fc+\field), \fields, 0, \fs, \ft
.endm

.macro vmsub_by fields, fd, fs, ft, field
    cop2 (0x00c+\field), \fields, \fd, \fs, \ft
.endm

.macro vadd_by fields, fd, fs, ft, field
    cop2 \field, \fields, \fd, \fs, \ft
.endm

# Q is one over the root of ft's x, once this is done.
.macro vrsqrt_x ft
    cop2 0x3be, 3, 0, 0, \ft
    cop2 0x3bf, 0, 0, 0, 0
.endm

# fd is the four registers from `first`, weighted by the fields of ft.
.macro vcombine fd, first, ft
    vmula_by XYZW, \first, \ft, 0
    vmadda_by XYZW, (\first+1), \ft, 1
    vmadda_by XYZW, (\first+2), \ft, 2
    vmadd_by XYZW, \fd, (\first+3), \ft, 3
.endm

# The dot product lands in fd's x.
.macro vdot fd, fs, ft
    vmul XYZ, \fd, \fs, \ft
    vadd_by X, \fd, \fd, \fd, 1
    vadd_by X, \fd, \fd, \fd, 2
.endm

.macro begin_routine name
    .pushsection .text.\name, "ax"
    .globl \name
    .type \name, @function
    .balign 4
    .set push
    .set noreorder
\name:
.endm

# Goes back to label 1 until a0 has reached a1, and returns.
.macro end_routine name, step
    addiu $4, $4, \step
    bne $4, $5, 1b
    nop
    jr $31
    nop
    .set pop
    .size \name, . - \name
    .popsection
.endm
