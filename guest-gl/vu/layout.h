// What the microprograms and the library agree on. The build script turns each line into a Rust constant.

// VU1's data memory, in quadwords. Matrices are stored by column.
#define MODELVIEW      0
#define EYE_TO_SCREEN  4    // to the GS's coordinates, before the divide
#define EYE_TO_GUARD   8    // to a cube whose sides are the guard band and the near and far planes
#define TO_SCREEN      12   // written by VU1: EYE_TO_SCREEN times MODELVIEW
#define STRIP_TAG      16   // for a whole batch
#define FAN_TAG        17   // this and the next four are for single primitives
#define LINE_TAG       18
#define WIDE_LINE_TAG  19
#define POINT_TAG      20
#define TRIANGLES_TAG  21
#define SETTINGS       22   // integers: stages, cull bias, end of the lights, end of the planes
#define FACES          23   // integers: modes of clockwise and anticlockwise faces on the GS; steps back to a and b
#define COLOR_SCALE    24
#define COLOR_BIAS     25
#define RASTER         26   // half a point's size, half a line's width, offset for each unit of slope, offset
#define TEXELS         27   // the texture's size over the guard band's; z is 1 for a local viewer
#define SCREEN_MIN     28
#define SCREEN_MAX     29
#define FOG_CURVE      30
#define CURRENT        32   // normal, colour and texture coordinates for vertices that have none
#define TILE_AREA      35   // the scissor, in pixels: its first column and row, and those after its last
#define TILE_SETTINGS  36   // the GS's coordinates of the first pixel; the ratio of depths above which a polygon is tiled
#define CHANNEL        37   // the share of each field of the colour in what a multiplying blend takes for alpha
#define FAST_LIGHTS    38   // three rows of directions, three colours, the ambient colour, the limit
#define FIRST_COAT     38   // in their place, as no fast path draws coats: two packets that set the GS up for those
#define SECOND_COAT    42
#define TEXGEN         46   // matrices for the given coordinates and the position, two columns for the sphere map
#define PLANES         56   // in eye space: six of the guard band's, then the user's
#define USER_PLANES    62
#define MATERIALS      68   // front, then back
#define LIGHTS         84
#define WORK           148
#define BUFFERS        340
#define BUFFER_SIZE    338
#define EMPTY_TAG      1016
#define LINKS          1017 // three quadwords of integers: see below
#define FORM           1020 // integers: which attributes are integers, and which extra ones; z and w are the view's sides
#define SCALES         1021 // of integer normals and extra ones; an instance's share of its colour, and the template's,
                            // or how far positions and normals morph
#define TEX_OFFSET     1022 // scales of s and t, then offsets
#define SECOND_TAG     1023 // for the second texture unit

// A batch may pass through stages, each a program of its own, before and after it is drawn. Each ends by jumping
// to the address in one of these fields of LINKS. With TO_GATE zero, a drawing program runs alone. The general
// program is always at address zero.
#define TO_GATE         0   // waits for the next batch
#define AFTER_USER      1
#define AFTER_GATE      2
#define AFTER_CONVERT   3
#define AFTER_SHAPE     4
#define AFTER_TIDY      5
#define AFTER_TEXCOORDS 6
#define WHEN_INSIDE     7   // the guard band
#define AFTER_LEVELS    8
#define AFTER_FAST      9
#define SHAPE_SETTING   10  // not a link: an instance's size, a patch's attributes, or whether colours morph
#define TEXCOORD_SOURCE 11  // nor this: the place in a vertex that the texcoords stage reads

// In a batch of half the size, each vertex has a twin for extra attributes, and half of WORK stays as it is.
#define HALF_BATCH     24
#define EXTRA          96
#define PARAMETERS     244  // matrices for skinning, shares for morphing, or a patch's coefficients
#define PALETTE_SIZE   32
#define MATRIX_INDICES 0    // in the twin
#define WEIGHTS        2
#define MOVED_INDICES  3    // where the indices are when the twin has a position and a normal to morph to
#define USER_DATA      140  // in place of the eighth light

// While lighting is off, in place of the materials and lights: an integer where they end, then the lamps. Each is a
// place, with one over the square of its range in w, and a colour.
#define LAMPS          68
#define LAMP_SIZE      2
#define MOST_LAMPS     32

// Each half of the double buffer: a header of integers, the vertices, and the GIF packet made of them.
// The header holds the count, the missing attributes, the vertices' size, and that size rounded up to a pair.
// ILW reads only their low halves. So in a display list, the same four words are also floats: a sphere round the batch.
#define BATCH_VERTICES 48
#define OUTPUT         193

// A vertex.
#define VERTEX_SIZE    4
#define POSITION       0    // w holds the control bits over 16, plus 4096, or minus 4096 if REVERSED
#define NORMAL         1    // w holds the position's w
#define COLOR          2
#define TEXCOORD       3    // s, t, q, r; the fog stage replaces r

// Every primitive arrives as a strip. These control bits describe what each vertex completes.
#define TAKE_PREVIOUS  0x0004   // flat shading uses the colour of the vertex before; equals VERTEX_SIZE
#define TAKE_EARLIER   0x000c   // or of one up to three before: these bits are how far back it is
#define EDGE_AB        0x0010
#define EDGE_BC        0x0020
#define EDGE_CA        0x0040
#define REVERSED       0x0080   // a and b are the other way round
#define NO_DRAW        0x8000   // the place of ADC

#define HAS_NO_NORMAL   1
#define HAS_NO_COLOR    2
#define HAS_NO_TEXCOORD 4
#define IS_LEVELLED     8   // set by VU1: the texture coordinates are scaled for the mipmap level
#define SHOWS_ONE_SIDE  64  // set by VU1: all of it is inside, and shows its front; or with FACE_BACK, its back
// There are no twins, so the batch is of full size. Their attributes take the places of missing ones.
#define IS_COMPACT      16
#define COMPACT_TARGETS 2   // of morphing: the position's, then the normal's
#define COMPACT_SECOND  1   // the second texture's coordinates

// Stages of the general pipeline.
#define STAGE_NORMALS    0x001
#define STAGE_NORMALIZE  0x002
#define STAGE_LIGHTING   0x004
#define STAGE_TWO_SIDES  0x008
#define STAGE_TEXGEN     0x010
#define STAGE_SPHERE_MAP 0x020
#define STAGE_FOG        0x040
#define STAGE_FLAT       0x080
#define STAGE_ONE_BY_ONE 0x100  // primitives need their own set-up even when none is clipped
#define STAGE_LOD        0x200
#define STAGE_SPRITES    0x400
#define STAGE_CHANNEL    0x800
#define STAGE_ANY_ORDER  0x1000 // triangles may be drawn out of order
#define STAGE_CROSSING   0x2000 // set by VU1: only the triangles that cross a plane are left to draw
#define STAGE_TWO_COATS  0x4000 // see coats.i

// The modes of a face.
#define FACE_CULLED    0x01
#define FACE_POINTS    0x02
#define FACE_LINES     0x04
#define FACE_WIDE      0x08
#define FACE_OFFSET    0x10
#define FACE_BACK      0x20

// Added to the sign flag of a triangle's area, these set NO_DRAW or leave it.
#define CULL_NONE      0x0000
#define CULL_NEGATIVE  0x7fe0
#define CULL_POSITIVE  0xffe0
#define CULL_ALL       0x8000

// A material. A colour that follows the vertex's is zero here, and its field of M_TRACKED is 1.
#define MATERIAL_SIZE  8
#define M_BASE         0    // emission and the scene's ambient light; w is alpha
#define M_BASE_TINT    1    // what the vertex's colour adds to that
#define M_AMBIENT      2
#define M_DIFFUSE      3
#define M_SPECULAR     4    // w is an integer: IS_SPECULAR if this side has highlights
#define M_TRACKED      5    // ambient, diffuse, specular; w is the normal's sign
#define M_CURVE        6

// A light.
#define LIGHT_SIZE     8
#define L_POSITION     0    // or a unit direction, with w = 1
#define L_AMBIENT      1    // w holds the bits below
#define L_DIFFUSE      2
#define L_SPECULAR     3
#define L_ATTENUATION  4
#define L_SPOT         5    // from the lit point to the light along the axis; w is the cutoff's cosine
#define L_CURVE        6

#define IS_POSITIONAL  1
#define IS_SPOT        2
#define IS_SPECULAR    4
#define IS_ATTENUATED  8
