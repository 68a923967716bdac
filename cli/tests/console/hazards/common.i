; The probe puts a chain here. Each case's first line names its hazard, and words that the finding must have.
#define AT(label) (0x01000000 + label)

.macro gs register, value
        .dword \value, \register
.endm

#define PRIM 0x00
#define XYZ2 0x05
#define TEX0 0x06
#define TEXFLUSH 0x3f
#define SCISSOR 0x40
#define TEST 0x47
#define FRAME 0x4c
#define ZBUF 0x4e
#define BITBLTBUF 0x50
#define TRXREG 0x52
#define TRXDIR 0x53
#define SPRITE 6
#define TEXTURED 16

; A 640x448 frame at page 0, and its Z buffer at page 140.
.macro buffers test=0x30000
        GIFpacked REGS={a_d}, EOP
        gs FRAME, 10 << 16
        gs ZBUF, 140
        gs SCISSOR, 639 << 16 | 447 << 48
        gs TEST, \test
        .EndGif
.endm

.macro sprite flags=0
        GIFpacked REGS={a_d}, EOP
        gs PRIM, SPRITE | \flags
        gs XYZ2, 0
        gs XYZ2, 640 << 4 | 448 << 20
        .EndGif
.endm

; An 8x8 texture.
.macro upload page, flushes=1
        GIFpacked REGS={a_d}
        gs BITBLTBUF, \page << 37 | 1 << 48
        gs TRXREG, 8 | 8 << 32
        gs TRXDIR, 0
        .EndGif
        GIFimage
        .fill 64, 4, 0x80808080
        .EndGif
        GIFpacked REGS={a_d}, EOP
.if \flushes
        gs TEXFLUSH, 0
.endif
        gs TEX0, \page << 5 | 1 << 14 | 3 << 26 | 3 << 30
        .EndGif
.endm

; A packet that changes nothing, of `qwords` after its tag.
.macro packet address, qwords, eop=1
        UNPACK V4_32, \address, *
        .dword \qwords | \eop << 15 | 1 << 60, 1
        .fill 4 * \qwords, 4, 1
        .EndUnpack
.endm
