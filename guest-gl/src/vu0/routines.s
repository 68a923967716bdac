# Each works on the elements from a0 up to a1, of which there is at least one.

# a2 is a matrix.
begin_routine xgkick_vu0_transform
    load_vf 1, 0, A2
    load_vf 2, 16, A2
    load_vf 3, 32, A2
    load_vf 4, 48, A2
1:  load_vf 5, 0, A0
    vcombine 5, 1, 5
    store_vf 5, 0, A0
end_routine xgkick_vu0_transform, 16

begin_routine xgkick_vu0_normalize
1:  load_vf 1, 0, A0
    vdot 2, 1, 1
    vrsqrt_x 2
    vmulq XYZ, 1, 1
    store_vf 1, 0, A0
end_routine xgkick_vu0_normalize, 16

# a2 has a normal for each.
begin_routine xgkick_vu0_reflect
1:  load_vf 1, 0, A0
    load_vf 2, 0, A2
    vdot 3, 1, 2
    addiu $6, $6, 16
    vmula_by XYZ, 1, 0, 3
    vmsuba_by XYZ, 2, 3, 0
    vmsub_by XYZ, 1, 2, 3, 0
    store_vf 1, 0, A0
end_routine xgkick_vu0_reflect, 16

# Loads the matrix of one of a vertex's bones into four registers that are four apart.
.macro load_bone bone
    lw $8, 48+4*\bone($4)
    andi $8, $8, {last_bone}
    sll $8, $8, 6
    addu $8, $8, $7
    load_vf (8+\bone), 0, T0
    load_vf (12+\bone), 16, T0
    load_vf (16+\bone), 32, T0
    load_vf (20+\bone), 48, T0
.endm

# A position and a normal for each go to a2. a3 is the palette.
begin_routine xgkick_vu0_skin
1:  load_vf 7, 32, A0
    load_bone 0
    load_bone 1
    load_bone 2
    load_bone 3
    load_vf 5, 0, A0
    load_vf 6, 16, A0
    vcombine 1, 8, 7
    vcombine 2, 12, 7
    vcombine 3, 16, 7
    vcombine 4, 20, 7
    vcombine 5, 1, 5
    vcombine 6, 1, 6
    store_vf 5, 0, A2
    store_vf 6, 16, A2
    addiu $6, $6, 32
end_routine xgkick_vu0_skin, 64
