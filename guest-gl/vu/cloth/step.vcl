; Moves one scene on by a frame, on VU0, and then answers its queries.
;
; A body is its position, with 1 / mass in w, and its position a substep ago, with its radius in w.
; Collisions and links only move positions, and velocities follow from that.

#include "layout.h"

#define X_NEGATIVE 0x80

; Leaves it in x.
.macro dot result, a, b
        mul.xyz   \result, \a, \b
        add.x     \result, \result, \result[y]
        add.x     \result, \result, \result[z]
.endm

        ilw.x     substeps, COUNTS(vi00)
        ilw.y     spheres_end, COUNTS(vi00)
        ilw.z     bodies_end, COUNTS(vi00)
        iaddiu    x_negative, vi00, X_NEGATIVE
        lq        pull, PULL(vi00)
        lq        low, LOW(vi00)
        lq.xyz    high, HIGH(vi00)
        lq.xyz    friction, FRICTION(vi00)
        move.xyz  motion, vf00
        loi       1.0e-12
        add.x     tiny, vf00, i
        loi       1.0e12
        add.x     huge, vf00, i

substep:
        iaddiu    body, vi00, BODIES
fly:    --LoopCS 1,0
        lq        here, 0(body)
        lq.xyz    before, 1(body)
        sub.xyz   stride, here, before
        mul.xyz   square, stride, stride
        max.xyz   motion, motion, square
        ; Gravity and the air act only on what has a mass.
        mul.w     has_mass, here, huge[x]
        mini.w    has_mass, has_mass, vf00[w]
        mul.xyz   slowing, stride, pull[w]
        sub.xyz   change, pull, slowing
        mul.xyz   change, change, has_mass[w]
        add.xyz   stride, stride, change
        add.xyz   free, here, stride
        max.xyz   next, free, low
        mini.xyz  next, next, high
        ; 1 on each axis that has met a wall.
        sub.xyz   walls, next, free
        abs.xyz   walls, walls
        mul.xyz   walls, walls, huge[x]
        mini.xyz  walls, walls, vf00[w]
        mul.xyz   acc, walls, low[w]
        madd.xyz  lost, friction, walls[y]
        mul.xyz   lost, lost, stride
        sub.xyz   stride, stride, lost
        sub.xyz   before, next, stride
        sq.xyz    next, 0(body)
        sq.xyz    before, 1(body)
        iaddiu    body, body, RECORD
        ibne      body, bodies_end, fly

; A set of links joins each body of a rectangle to the one that is a fixed way after it.
; Its integers are the first body, that way, a row's length and the gap after it; then come the rest length
; squared, and the integer where the set ends.
        iadd      record, bodies_end, vi00
links:  ilw.w     records_end, COUNTS(vi00)
        ibeq      record, records_end, collide
        ilw.x     body, 0(record)
        ilw.y     offset, 0(record)
        lq.x      rest, 1(record)
row:    ilw.z     row_end, 0(record)
        iadd      row_end, row_end, body
link:   --barrier
        iadd      other, body, offset
        lq        here, 0(body)
        lq        there, 0(other)
        sub.xyz   apart, there, here
        dot       square, apart, apart
        ; Near the rest length r, (d - r) / d is (d * d - r * r) / (d * d + r * r), which needs no root.
        sub.x     excess, square, rest
        add.x     square, square, rest
        add.w     lightness, here, there
        add.w     lightness, lightness, tiny[x]
        mul.x     square, square, lightness[w]
        div       q, excess[x], square[x]
        mul.xyz   own_share, apart, here[w]
        mul.xyz   other_share, apart, there[w]
        mul.xyz   own_share, own_share, q
        mul.xyz   other_share, other_share, q
        add.xyz   here, here, own_share
        sub.xyz   there, there, other_share
        sq.xyz    here, 0(body)
        sq.xyz    there, 0(other)
        iaddiu    body, body, RECORD
        ibne      body, row_end, link
        ilw.w     gap, 0(record)
        ilw.y     row_end, 1(record)
        iadd      body, body, gap
        ibne      body, row_end, row
        iaddiu    record, record, RECORD
        b         links

; Each sphere against every later body. Bit n of its contacts is the body that is n + 1 after it.
collide:
        iaddiu    body, vi00, BODIES
        ilw.y     record, QUERY_ENDS(vi00)
sphere: --barrier
        ibeq      body, spheres_end, substep_done
        lq        here, 0(body)
        lq.w      size, 1(body)
        ilw.x     found, 0(record)
        iaddiu    bit, vi00, 1
        iaddiu    other, body, RECORD
        ibeq      other, bodies_end, sphere_done
pair:   lq        there, 0(other)
        lq.w      reach, 1(other)
        add.w     reach, reach, size
        mul.w     reach_squared, reach, reach
        sub.xyz   apart, there, here
        dot       square, apart, apart
        sub.x     vf00, square, reach_squared[w]
        fmand     test, x_negative
        ibeq      test, vi00, pair_done
        ior       found, found, bit
        add.x     square, square, tiny
        rsqrt     q, reach[w], square[x]
        mul.w     overlap, vf00, q
        sub.w     overlap, overlap, vf00
        add.w     lightness, here, there
        add.w     lightness, lightness, tiny[x]
        div       q, overlap[w], lightness[w]
        mul.xyz   apart, apart, q
        mul.xyz   own_share, apart, here[w]
        mul.xyz   other_share, apart, there[w]
        sub.xyz   here, here, own_share
        add.xyz   there, there, other_share
        sq.xyz    there, 0(other)
pair_done:
        iadd      bit, bit, bit
        iaddiu    other, other, RECORD
        ibne      other, bodies_end, pair
sphere_done:
        sq.xyz    here, 0(body)
        isw.x     found, 0(record)
        iaddiu    record, record, 1
        iaddiu    body, body, RECORD
        b         sphere
substep_done:
        --barrier
        isubiu    substeps, substeps, 1
        ibgtz     substeps, substep
        sq.xyz    motion, MOTION(vi00)

; A ray is its start, with its length in w, and its direction. A hit shortens it, and leaves the body in the last w.
        ilw.w     record, COUNTS(vi00)
        ilw.x     records_end, QUERY_ENDS(vi00)
ray:    ibeq      record, records_end, triggers
        lq        start, 0(record)
        lq.xyz    direction, 1(record)
        iaddiu    body, vi00, BODIES
target: lq.xyz    here, 0(body)
        lq.w      size, 1(body)
        sub.xyz   apart, here, start
        dot       along, apart, direction
        dot       square, apart, apart
        mul.w     size, size, size
        mul.x     inside, along, along
        sub.x     inside, inside, square
        add.x     inside, inside, size[w]
        fmand     test, x_negative
        ibne      test, vi00, target_done
        sqrt      q, inside[x]
        sub.x     along, along, q
        fmand     test, x_negative
        ibne      test, vi00, target_done
        sub.x     vf00, along, start[w]
        fmand     test, x_negative
        ibeq      test, vi00, target_done
        mul.w     start, vf00, along[x]
        isw.w     body, 1(record)
target_done:
        iaddiu    body, body, RECORD
        ibne      body, bodies_end, target
        sq.w      start, 0(record)
        iaddiu    record, record, RECORD
        b         ray

; A trigger is a centre, with its radius squared in w, and then a bit for each sphere whose centre is inside.
triggers:
        ilw.y     records_end, QUERY_ENDS(vi00)
trigger:
        ibeq      record, records_end, done
        lq        there, 0(record)
        iaddiu    body, vi00, BODIES
        iaddiu    bit, vi00, 1
        iadd      found, vi00, vi00
guest:  ibeq      body, spheres_end, trigger_done
        lq.xyz    here, 0(body)
        sub.xyz   apart, here, there
        dot       square, apart, apart
        sub.x     vf00, square, there[w]
        fmand     test, x_negative
        ibeq      test, vi00, guest_done
        ior       found, found, bit
guest_done:
        iadd      bit, bit, bit
        iaddiu    body, body, RECORD
        b         guest
trigger_done:
        isw.x     found, 1(record)
        iaddiu    record, record, RECORD
        b         trigger
done:   --exit
        --endexit
