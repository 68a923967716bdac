; Lights the back if it is wanted, then the front; or only the side that stages/facing.vcl found to show.
; Each light makes only the passes that it needs.

; A light's colour times the material's: the part that is fixed, and the part that the vertex's colour tints.
.macro load_product fixed, tinted, of_light, of_material, field
    lq.xyz      shine, \of_light(light)
    lq.xyz      paint, \of_material(material)
    mul.xyz     \fixed, shine, paint
    mul.xyz     \tinted, shine, tracked[\field]
.endm

; A dot product with the normal of the side being lit.
.macro facing result, vector
    dot         \result, normal, \vector
    mulw.x      \result, \result, tracked[w]
.endm

.macro add_to_sum color, share
    lq.xyz      sum, SUM(work)
    mulx.xyz    more, \color, \share[x]
    add.xyz     sum, sum, more
    sq.xyz      sum, SUM(work)
.endm

    loi         1e15
    addi.x      huge, vf00, i
    iaddiu      material, vi00, MATERIALS+MATERIAL_SIZE
    iaddiu      destination, vi00, WORK+BACK_COLOR
#if COMPACT || TIGHT
    when        stages, STAGE_TWO_SIDES, light_side
#else
    ilw.y       arrangement, -1(first)
    unless      stages, STAGE_TWO_SIDES, light_front
    unless      arrangement, SHOWS_ONE_SIDE, light_side
    isubiu      stages, stages, STAGE_ONE_BY_ONE
    iaddiu      destination, first, COLOR
    when        arrangement, FACE_BACK, light_side
#endif
light_front:
    iaddiu      material, vi00, MATERIALS
    iaddiu      destination, first, COLOR

light_side:
    lq          base, M_BASE(material)
    lq          base_tint, M_BASE_TINT(material)
    lq          tracked, M_TRACKED(material)
    each_vertex start_sum
    lq          color, COLOR(vertex)
    mula        acc, color, base_tint
    maddw       sum, base, vf00[w]
    sq          sum, SUM(work)
    next_vertex start_sum

    iaddiu      light, vi00, LIGHTS
next_light:
    ilw.z       last_light, SETTINGS(vi00)
    ibeq        light, last_light, side_lit
    ilw.w       kind, L_AMBIENT(light)
    lq          place, L_POSITION(light)
    when        kind, IS_POSITIONAL, positional

    each_vertex same_direction
    sq          place, TOWARD(work)
    next_vertex same_direction
    b           aimed

positional:
#if !COMPACT && !TIGHT
    when        kind, IS_ATTENUATED, attenuated
    each_vertex steady_direction
    lq.xyz      eye, EYE(work)
    sub.xyz     ray, place, eye
    normalize   toward, ray
    sq.xyz      toward, TOWARD(work)
    sq.w        vf00, TOWARD(work)
    next_vertex steady_direction
    b           aimed
attenuated:
#endif
    lq.xyz      falloff, L_ATTENUATION(light)
    each_vertex own_direction
    lq.xyz      eye, EYE(work)
    sub.xyz     ray, place, eye
    normalize   toward, ray
    mulq.x      length, square, q
    mulaz.x     acc, square, falloff[z]
    madday.x    acc, length, falloff[y]
    madd.x      divisor, ones, falloff
    div         q, vf00[w], divisor[x]
    mulq.w      toward, vf00, q
    sq          toward, TOWARD(work)
    next_vertex own_direction

aimed:
    unless      kind, IS_SPOT, spot_done
    lq          axis, L_SPOT(light)
    load_curve  L_CURVE, light
    each_vertex spot
    lq          toward, TOWARD(work)
    dot         cosine, toward, axis
    curve       beam, cosine
    subw.x      within, cosine, axis[w]
    is_positive within
    mul.x       beam, beam, within
    mulx.w      dimmed, toward, beam[x]
    sq.w        dimmed, TOWARD(work)
    next_vertex spot
spot_done:

    load_product ambient, ambient_tint, L_AMBIENT, M_AMBIENT, x
    load_product diffuse, diffuse_tint, L_DIFFUSE, M_DIFFUSE, y
    each_vertex matte
    lq          toward, TOWARD(work)
    lq.xyz      normal, NORMAL(vertex)
    lq.xyz      color, COLOR(vertex)
    facing      cosine, toward
    maxx.x      cosine, cosine, vf00[x]
    mula.xyz    acc, color, diffuse_tint
    maddw.xyz   lit, diffuse, vf00[w]
    mula.xyz    acc, color, ambient_tint
    maddaw.xyz  acc, ambient, vf00[w]
    maddx.xyz   lit, lit, cosine[x]
    addw.x      arriving, vf00, toward[w]
    add_to_sum  lit, arriving
    next_vertex matte

    ilw.w       test, M_SPECULAR(material)
    iand        test, test, kind
    ibeq        test, vi00, light_done
    load_product specular, specular_tint, L_SPECULAR, M_SPECULAR, z
    load_curve  M_CURVE, material
    lq.z        local, TEXELS(vi00)
    move.xy     distant, vf00
    sub.z       distant, ones, local
#if TIGHT
    start_vertices gloss
#else
    each_vertex gloss
#endif
    lq.xyz      eye, EYE(work)
    lq          toward, TOWARD(work)
    lq.xyz      normal, NORMAL(vertex)
    mulaw.xyz   acc, distant, vf00[w]
    msubz.xyz   to_viewer, eye, local[z]
    normalize   view, to_viewer
    add.xyz     between, view, toward
    normalize   halfway, between
    facing      cosine, halfway
    curve       highlight, cosine
    facing      reached, toward
    is_positive reached
    mulw.x      reached, reached, toward[w]
    mul.x       highlight, highlight, reached
    lq.xyz      color, COLOR(vertex)
    mula.xyz    acc, color, specular_tint
    maddw.xyz   lit, specular, vf00[w]
    add_to_sum  lit, highlight
    next_vertex gloss

light_done:
    iaddiu      light, light, LIGHT_SIZE
    b           next_light

side_lit:
    each_vertex keep_sum
    lq          sum, SUM(work)
    sq          sum, 0(destination)
    iaddiu      destination, destination, VERTEX_SIZE
    next_vertex keep_sum
    iaddiu      past_colors, end, COLOR
    ibne        destination, past_colors, light_front
