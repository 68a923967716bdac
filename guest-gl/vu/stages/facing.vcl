; Tells the general program which way a batch faces, if it is one triangle inside the guard band. With two-sided
; lighting, that then lights only the side that shows, and draws it as a strip. A triangle that is out of view is
; dropped here, before it is lit.

#include "../common.i"
#include "../stage.i"

; A corner's x, y and w in the guard band's cube. The arithmetic is the general program's, so both find it inside.
.macro load_corner point, index
    lq          position, \index*VERTEX_SIZE+POSITION(first)
    transform   eye, modelview, position, vf00
    transform   cube, guard, eye, eye
    clipw.xyz   cube, cube[w]
    fcget       code
    ior         outside, outside, code
    mul         in_view, cube, to_view
    clipw.xyz   in_view, in_view[w]
    fcget       code
    iand        hidden, hidden, code
    move.xy     \point, cube
    addw.z      \point, vf00, cube[w]
.endm

    begin_stage facing
    load_matrix modelview, MODELVIEW
    load_matrix guard, EYE_TO_GUARD
    isubiu      size, size, 3*VERTEX_SIZE
    ibne        size, vi00, done

    ; CLIP compares each field with w. These factors make that a test against the view's sides, with no division.
    lq.zw       sides, FORM(vi00)
    addw.x      to_view, vf00, sides[w]
    addz.y      to_view, vf00, sides[z]
    mulw.z      to_view, sides, sides[w]
    mulz.w      to_view, sides, sides[z]
    iaddiu      outside, vi00, 0
    iaddiu      hidden, vi00, FRUSTUM_BITS
    load_corner point_a, 0
    load_corner point_b, 1
    load_corner point_c, 2
    ibne        hidden, vi00, dropped
    sub.xyz     side_ab, point_b, point_a
    sub.xyz     side_ac, point_c, point_a
    cross       across, side_ab, side_ac
    ; The last position's w is negative if the first two corners are the other way round.
    mulw.xyz    wound, point_a, position[w]
    maxw.x      ones, vf00, vf00[w]
    iaddiu      is_negative, vi00, X_NEGATIVE
    dot         determinant, across, wound
    fmand       is_negative, is_negative
    ilw.x       mode, FACES(vi00)
    ilw.y       arrangement, 0(batch)
    when        outside, FRUSTUM_BITS, done
    ibeq        is_negative, vi00, faced
    ilw.y       mode, FACES(vi00)
faced:
    iaddiu      back, vi00, FACE_BACK
    iand        back, back, mode
    iaddiu      arrangement, arrangement, SHOWS_ONE_SIDE
    ior         arrangement, arrangement, back
    isw.y       arrangement, 0(batch)
done:
    follow      AFTER_SHAPE
dropped:
    kick_nothing
    follow      TO_GATE
