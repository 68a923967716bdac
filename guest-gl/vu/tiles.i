; Draws a mipmapped polygon that reaches far into the distance.
;
; The GS's level follows 1/Q, but on a floor the right one follows its square. So the polygon is drawn once for each
; tile of the screen, through the scissor, with the scale that suits that tile. Its corners stay as they are, so no
; crack opens, and another pass meets the same depths. Tiles are smaller where Q changes faster.

#define SCISSOR_REGISTER 0x40
#define TILE_CHANGE      0.35   // the share by which Q may change across a tile
#define LEAST_TILE       4.0
#define GREATEST_TILE    160.0
#define PIXEL            0.00065104167  // in the guard band's cube

; A multiple of four is short enough to share a float exactly with the scissor's other field.
.macro round_down_to_four value
    loi         0.25
    muli.xy     \value, \value, i
    ftoi0.xy    \value, \value
    itof0.xy    \value, \value
    add.xy      \value, \value, \value
    add.xy      \value, \value, \value
.endm

; Lets through the pixels from `low` up to, but not including, `high`.
.macro kick_scissor low, high
    ftoi0.xy    low_fields, \low
    itof15.xy   low_fields, low_fields
    sub.xy      high_fields, \high, ones
    add.xy      high_fields, high_fields, high_fields
    add.xy      fields, low_fields, high_fields
    ftoi15.xy   fields, fields
    sq.xy       fields, 1(packet)
    iaddiu      count, vi00, SCISSOR_REGISTER
    isw.zw      count, 1(packet)
    iaddiu      count, vi00, 1
    --barrier
    write_tag   packet, EMPTY_TAG, count
    kick_packet
.endm

; The s, t and q, each over w, at a pixel.
.macro varying_at result, pixel
    mulaw.xyz   acc, at_origin, vf00[w]
    maddax.xyz  acc, per_column, \pixel[x]
    maddy.xyz   \result, per_row, \pixel[y]
.endm

; Moves `field` of `to` one tile on from `from`, where Q is `depth`.
.macro step_tile to, from, depth, slope, field
    abs.z       steepness, \slope
    div         q, \depth[z], steepness[z]
    addq.xy     stride, vf00, q
    loi         TILE_CHANGE
    muli.xy     stride, stride, i
    loi         LEAST_TILE
    maxi.xy     stride, stride, i
    loi         GREATEST_TILE
    minii.xy    stride, stride, i
    round_down_to_four stride
    add.\field  \to, \from, stride
    mini.\field \to, \to, box_high
.endm

    lq          tiling, TILE_SETTINGS(vi00)
    mulz.z      threshold, least_q, tiling[z]
    iaddiu      test, vi00, Z_NEGATIVE
    sub.z       vf00, threshold, most_q
    fmand       test, test
    ibeq        test, vi00, untiled

    lq          area, TILE_AREA(vi00)
    addz.x      area_high, vf00, area[z]
    addw.y      area_high, vf00, area[w]
    sub.xy      box_low, box_low, tiling
    max.xy      box_low, box_low, area
    round_down_to_four box_low
    sub.xy      box_high, box_high, tiling
    add.xy      box_high, box_high, ones
    ftoi0.xy    box_high, box_high
    itof0.xy    box_high, box_high
    mini.xy     box_high, box_high, area_high
    iaddiu      test, vi00, X_NEGATIVE+Y_NEGATIVE
    sub.xy      extent, box_high, box_low
    sub.xy      vf00, extent, ones
    fmand       test, test
    ibne        test, vi00, next_primitive

    loi         PIXEL
    muli.xyz    per_column, by_x, i
    muli.xyz    per_row, by_y, i
    lq.xy       anchor, POSITION(polygon)
    lq.xyz      at_origin, TEXCOORD(polygon)
    sub.xy      anchor, tiling, anchor
    varying_at  at_origin, anchor
    move.xy     centred, vf00
    move.y      tile_low, box_low
next_tile_row:
    move.x      tile_low, box_low
    varying_at  here, tile_low
    mulaw.z     acc, here, vf00[w]
    maddx.z     there, per_column, extent[x]
    mini.z      here, here, there
    max.z       here, here, least_q
    step_tile   tile_high, tile_low, here, per_row, y
next_tile:
    ; Past the horizon Q is negative, and there is nothing to draw. Tiles grow there too, or a polygon that is seen
    ; edge on would fill its box with the smallest.
    varying_at  here, tile_low
    abs.z       here, here
    max.z       here, here, least_q
    step_tile   tile_high, tile_low, here, per_column, x
    kick_scissor tile_low, tile_high

    ; A tile's middle may be off the polygon, even past the horizon, so its Q is kept to the polygon's.
    loi         0.5
    mulai.xy    acc, tile_low, i
    maddi.xy    tile_middle, tile_high, i
    varying_at  here, tile_middle
    max.z       kept, here, least_q
    mini.z      kept, kept, most_q
    div         q, vf00[w], kept[z]
    mulq.xyz    middle, here, q
    find_lod_scale
    emit_fan    tile_fan

    move.x      tile_low, tile_high
    iaddiu      test, vi00, X_NEGATIVE
    sub.x       vf00, tile_low, box_high
    fmand       test, test
    ibne        test, vi00, next_tile
    move.y      tile_low, tile_high
    iaddiu      test, vi00, Y_NEGATIVE
    sub.y       vf00, tile_low, box_high
    fmand       test, test
    ibne        test, vi00, next_tile_row
    kick_scissor area, area_high
    b           next_primitive
untiled:
