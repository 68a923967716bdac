; Cuts the polygon by one plane after another, in object space, so that whole corners stay exactly as they were.

.macro load_polygon_corner point, color, texcoord, edge, distance, behind, corner
    lq          \point, POSITION(\corner)
    lq          \color, COLOR(\corner)
    lq          \texcoord, TEXCOORD(\corner)
    ilw.x       \edge, EDGE(\corner)
    transform   eye, modelview, \point, \point
    iaddiu      \behind, vi00, X_NEGATIVE
    plane_distance \distance, eye
    fmand       \behind, \behind
.endm

; The same whichever end comes first, so that neighbours cut their common edge at one place.
.macro cut attribute, here, before
    mulax       acc, \here, share_here[x]
    msubx       between, \before, share_before[x]
    sq          between, \attribute(output)
.endm

    load_matrix modelview, MODELVIEW
    ; CLIP's flags are not exact behind the eye, so one of them stands for all six.
    iaddiu      plane, vi00, PLANES
    when        crossed, FRUSTUM_BITS, next_plane
    iaddiu      plane, vi00, USER_PLANES

next_plane:
    --barrier
    lq          equation, 0(plane)
    isubiu      corner, polygon_end, VERTEX_SIZE
    load_polygon_corner old_point, old_color, old_texcoord, old_edge, old_distance, was_behind, corner
    iaddiu      corner, polygon, 0
    iaddiu      test, vi00, POLYGON_A+POLYGON_B
    isub        polygon, test, polygon
    iaddiu      output, polygon, 0

next_edge:
    load_polygon_corner new_point, new_color, new_texcoord, new_edge, new_distance, is_behind, corner
    ibeq        is_behind, was_behind, edge_cut
    sub.x       span, old_distance, new_distance
    div         q, vf00[w], span[x]
    mulq.x      share_here, old_distance, q
    mulq.x      share_before, new_distance, q
    cut         POSITION, new_point, old_point
    cut         COLOR, new_color, old_color
    cut         TEXCOORD, new_texcoord, old_texcoord
    ; The new edge along the plane is not drawn.
    ibeq        is_behind, vi00, edge_flagged
    iaddiu      old_edge, vi00, 0
edge_flagged:
    isw.x       old_edge, EDGE(output)
    iaddiu      output, output, VERTEX_SIZE
edge_cut:
    ibne        is_behind, vi00, corner_kept
    sq          new_point, POSITION(output)
    isw.x       new_edge, EDGE(output)
    sq          new_color, COLOR(output)
    sq          new_texcoord, TEXCOORD(output)
    iaddiu      output, output, VERTEX_SIZE
corner_kept:
    move        old_point, new_point
    move        old_color, new_color
    move        old_texcoord, new_texcoord
    move.x      old_distance, new_distance
    iaddiu      old_edge, new_edge, 0
    iaddiu      was_behind, is_behind, 0
    iaddiu      corner, corner, VERTEX_SIZE
    ibne        corner, polygon_end, next_edge

    iaddiu      polygon_end, output, 0
    ibeq        polygon, polygon_end, next_primitive
    iaddiu      plane, plane, 1
    ilw.w       test, SETTINGS(vi00)
    ibne        plane, test, next_plane
