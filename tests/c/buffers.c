/* Buffer objects, 16-bit positions, primitive restart, rings, fences and bounding spheres, against glVertex */
#include "sheet.h"

static GLenum mode = GL_TRIANGLE_STRIP, usage = GL_STATIC_DRAW;
static int first = 0, count = COUNT;

static void run_by_hand(void)
{
    set_style();
    glBegin(mode);
    for (int i = first; i < first + count; i++)
        sheet_vertex(i);
    glEnd();
}

static void run_from_buffers(void)
{
    set_style();
    store_sheet(usage);
    glDrawArrays(mode, first, count);
}

static void rows_by_hand(void)
{
    set_style();
    for (int row = 0; row < ROWS; row++) {
        glBegin(mode);
        for (int i = 0; i < 2 * COLUMNS; i++)
            sheet_vertex(row * 2 * COLUMNS + i);
        glEnd();
    }
}

static void draw_rows(const GLvoid *list)
{
    glPrimitiveRestartIndex(RESTART);
    glEnable(GL_PRIMITIVE_RESTART);
    glDrawElements(mode, COUNT + ROWS, GL_UNSIGNED_SHORT, list);
}

static void rows_from_memory(void)
{
    set_style();
    glEnableClientState(GL_VERTEX_ARRAY), glVertexPointer(3, GL_FLOAT, 0, points);
    glEnableClientState(GL_COLOR_ARRAY), glColorPointer(4, GL_UNSIGNED_BYTE, 0, colors);
    draw_rows(indices);
}

/* The normals are on, whether or not anything reads them. */
static void run_from_memory(void)
{
    set_style();
    glEnableClientState(GL_VERTEX_ARRAY), glVertexPointer(3, GL_FLOAT, 0, points);
    glEnableClientState(GL_NORMAL_ARRAY), glNormalPointer(GL_FLOAT, 0, normals);
    glEnableClientState(GL_COLOR_ARRAY), glColorPointer(4, GL_UNSIGNED_BYTE, 0, colors);
    glEnableClientState(GL_TEXTURE_COORD_ARRAY), glTexCoordPointer(2, GL_FLOAT, 0, texcoords);
    glDrawArrays(mode, first, count);
}

static void compare_sphere_map(void)
{
    glPushAttrib(GL_TEXTURE_BIT);
    glTexGeni(GL_S, GL_TEXTURE_GEN_MODE, GL_SPHERE_MAP), glEnable(GL_TEXTURE_GEN_S);
    style = TEXTURED;
    compare("from memory, with a sphere map", run_from_memory, run_by_hand);
    glPopAttrib();
}

/* Twenty bytes a vertex, drawn first as other data and then twice as itself. */
static void packed_rows(void)
{
    static struct { GLshort point[4], texcoord[2]; GLbyte normal[4]; GLubyte color[4]; } vertices[COUNT], zeros[COUNT];
    for (int i = 0; i < COUNT; i++) {
        for (int k = 0; k < 3; k++)
            vertices[i].point[k] = points[i][k] * UNIT, vertices[i].normal[k] = floorf(normals[i][k] * 127 + 0.5f);
        vertices[i].texcoord[0] = texcoords[i][0] * UNIT, vertices[i].texcoord[1] = texcoords[i][1] * UNIT;
        memcpy(vertices[i].color, colors[i], 4);
    }
    set_style();
    glScalef(1.0f / UNIT, 1.0f / UNIT, 1.0f / UNIT);
    glTexScalePS2(1.0f / UNIT, 1.0f / UNIT);
    new_buffer(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, usage);
    store(GL_VERTEX_ARRAY, sizeof vertices, zeros, usage), glVertexPointer(3, GL_SHORT, 20, OFFSET(0));
    glEnableClientState(GL_TEXTURE_COORD_ARRAY), glTexCoordPointer(2, GL_SHORT, 20, OFFSET(8));
    glEnableClientState(GL_NORMAL_ARRAY), glNormalPointer(GL_BYTE, 20, OFFSET(12));
    glEnableClientState(GL_COLOR_ARRAY), glColorPointer(4, GL_UNSIGNED_BYTE, 20, OFFSET(16));
    if (!(style & LIT))
        glDisableClientState(GL_NORMAL_ARRAY);
    draw_rows(0);
    glBufferSubData(GL_ARRAY_BUFFER, 0, sizeof vertices, vertices);
    draw_rows(0);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_rows(0);
}

/* Positions of six bytes, which stay in the program's memory and are wiped once a fence has passed. */
static void lent_shorts(void)
{
    static GLshort shorts[COUNT + 8][3] ALIGNED;
    GLuint fence;
    for (int i = 0; i < 3 * COUNT; i++)
        shorts[i / 3][i % 3] = points[i / 3][i % 3] * UNIT;
    set_style();
    store_sheet(GL_STATIC_DRAW);
    glScalef(1.0f / UNIT, 1.0f / UNIT, 1.0f / UNIT);
    new_buffer(GL_ARRAY_BUFFER, 0, 0, GL_DYNAMIC_DRAW);
    glBufferReferencePS2(GL_ARRAY_BUFFER, sizeof shorts, shorts, GL_DYNAMIC_DRAW);
    glVertexPointer(3, GL_SHORT, 0, 0);
    glDrawArrays(mode, first, count);
    glGenFencesNV(1, &fence);
    glSetFenceNV(fence, GL_ALL_COMPLETED_NV);
    if (glTestFenceNV(fence))
        puts("the fence passed at once");
    glFinishFenceNV(fence);
    if (!glTestFenceNV(fence))
        puts("the fence did not pass");
    memset(shorts, 0, sizeof shorts);
}

/* The vertices are written only after the call that draws them, and before DMA starts. A copy would be of zeros. */
static void lend_late(const void *vertices, int size)
{
    static GLubyte lent[COUNT * 48] ALIGNED;
    memset(lent, 0, size);
    glBufferReferencePS2(GL_ARRAY_BUFFER, size, lent, GL_STATIC_DRAW);
    glEnableClientState(GL_VERTEX_ARRAY), glEnableClientState(GL_COLOR_ARRAY), glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    glDrawArrays(mode, first, count);
    memcpy(lent, vertices, size);
}

static void interleaved_shorts(void)
{
    static struct { GLshort point[4], texcoord[2]; GLubyte color[4]; } vertices[COUNT];
    for (int i = 0; i < COUNT; i++) {
        for (int k = 0; k < 3; k++)
            vertices[i].point[k] = points[i][k] * UNIT, vertices[i].texcoord[k % 2] = texcoords[i][k % 2] * UNIT;
        memcpy(vertices[i].color, colors[i], 4);
    }
    set_style();
    glScalef(1.0f / UNIT, 1.0f / UNIT, 1.0f / UNIT), glTexScalePS2(1.0f / UNIT, 1.0f / UNIT);
    new_buffer(GL_ARRAY_BUFFER, 0, 0, GL_STATIC_DRAW);
    glVertexPointer(3, GL_SHORT, 16, 0), glTexCoordPointer(2, GL_SHORT, 16, OFFSET(8)), glColorPointer(4, GL_UNSIGNED_BYTE, 16, OFFSET(12));
    lend_late(vertices, sizeof vertices);
}

/* Three or four vectors of three floats. With four, there is a normal. */
static int vectors;

static void interleaved_floats(void)
{
    static GLfloat vertices[COUNT * 4][3];
    int stride = 12 * vectors;
    for (int i = 0; i < COUNT; i++)
        for (int k = 0; k < 3; k++) {
            GLfloat(*vertex)[3] = vertices + i * vectors;
            vertex[0][k] = colors[i][k] / 255.0f, vertex[1][k] = points[i][k], vertex[2][k] = normals[i][k];
            vertex[vectors - 1][k] = texcoords[i][k % 2];
        }
    set_style();
    new_buffer(GL_ARRAY_BUFFER, 0, 0, GL_STATIC_DRAW);
    glColorPointer(3, GL_FLOAT, stride, 0), glVertexPointer(3, GL_FLOAT, stride, OFFSET(12));
    glTexCoordPointer(2, GL_FLOAT, stride, OFFSET(stride - 12));
    if (vectors == 4)
        glEnableClientState(GL_NORMAL_ARRAY), glNormalPointer(GL_FLOAT, stride, OFFSET(24));
    lend_late(vertices, COUNT * stride);
}

/* Each row goes through a ring with room for two. How it starts again is `wrapping`. */
static GLbitfield wrapping;

static void rows_through_a_ring(void)
{
    enum { ROW = 2 * COLUMNS * 16 };
    set_style();
    store(GL_VERTEX_ARRAY, 2 * ROW, 0, GL_STREAM_DRAW);
    glEnableClientState(GL_COLOR_ARRAY);
    for (int row = 0; row < ROWS; row++) {
        int start = row % 2 * ROW;
        GLbitfield access = GL_MAP_WRITE_BIT | (start ? GL_MAP_UNSYNCHRONIZED_BIT : wrapping);
        GLubyte(*ring)[16] = glMapBufferRange(GL_ARRAY_BUFFER, start, ROW, access);
        for (int i = 0; i < 2 * COLUMNS; i++)
            memcpy(ring[i], points[row * 2 * COLUMNS + i], 12), memcpy(ring[i] + 12, colors[row * 2 * COLUMNS + i], 4);
        glUnmapBuffer(GL_ARRAY_BUFFER);
        glVertexPointer(3, GL_FLOAT, 16, OFFSET(start));
        glColorPointer(4, GL_UNSIGNED_BYTE, 16, OFFSET(start + 12));
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 2 * COLUMNS);
    }
}

static void bounded(void)
{
    set_style();
    store_sheet(usage);
    glBoundingSpherePS2(0, 0, 0, 1.8f);
    glDrawArrays(mode, first, count);
    /* This one is taken at its word, so it leaves no mark. */
    glDisableClientState(GL_COLOR_ARRAY), glDisable(GL_DEPTH_TEST);
    glBoundingSpherePS2(100, 0, 0, 1);
    glDrawArrays(mode, first, count);
}

/* The eye is at z = 5.21 in the sheet's space, and below y = 0. Each plane is taken at its word, so only the second third shows. */
static int is_parallel;

static void set_lens(void)
{
    if (is_parallel)
        glMatrixMode(GL_PROJECTION), glLoadIdentity(), glOrtho(-1.5, 1.5, -1.5, 1.5, 1, 20), glMatrixMode(GL_MODELVIEW);
    glScalef(1, 1, 0.5f);
}

static void facing(void)
{
    const GLfloat planes[2][3][4] = {{{0, 0, 1, -5.3f}, {0, 0, 1, -5.1f}, {0, 0, -1, 5.1f}}, {{0, 0, -1, 99}, {0, 0, 1, -99}, {0, 1, 0, 99}}};
    set_lens(), set_style(), store_sheet(usage);
    for (int third = 0; third < 3; third++) {
        const GLfloat *plane = planes[is_parallel][third];
        glFacingPlanePS2(plane[0], plane[1], plane[2], plane[3]);
        glDrawArrays(mode, third * COUNT / 3, COUNT / 3);
    }
    glFacingPlanePS2(0, 0, 0, 0);
    glDrawArrays(mode, 0, COLUMNS);
}

static void facing_by_hand(void)
{
    set_lens(), set_style();
    for (int part = 0; part < 2; part++) {
        glBegin(mode);
        for (int i = 0; i < (part ? COLUMNS : COUNT / 3); i++)
            sheet_vertex(part ? i : COUNT / 3 + i);
        glEnd();
    }
}

/* Thirds of the sheet, of which the middle one takes its material from the vertices. */
static void by_turns(void (*draw)(void))
{
    count = COUNT / 3;
    for (first = 0; first < COUNT; first += count) {
        glPushMatrix(), glPushAttrib(GL_LIGHTING_BIT);
        style = first == count ? LIT | TINTED : LIT;
        draw();
        glPopAttrib(), glPopMatrix();
    }
}

static void by_turns_from_buffers(void) { by_turns(run_from_buffers); }
static void by_turns_by_hand(void) { by_turns(run_by_hand); }

static void listed(void)
{
    glNewList(1, GL_COMPILE);
    run_from_buffers();
    glEndList();
    glCallList(1);
}

/* A stretched floor that reaches past every side of the view. Each tile is a batch, and a fan of sixteen triangles. */
static int heading;

static void tiles(void)
{
    glRotatef(heading, 0.1f, 1, 0.2f), glTranslatef(0, -0.7f, 0), glScalef(0.5f, 1, 3);
    glBegin(GL_TRIANGLES);
    for (int tile = 0; tile < 9 * 15; tile++) {
        glColor3ubv(colors[scramble(tile) % COUNT]);
        for (int i = 0; i < 48; i++) {
            float reach = i % 3 ? 0.5f : 0, angle = 0.3927f * (i / 3 + i % 3);
            glVertex3f(tile % 9 - 4 + reach * gluCosPS2(angle), 0, tile / 9 - 7 + reach * gluSinPS2(angle));
        }
    }
    glEnd();
}

static void listed_tiles(void)
{
    glNewList(1, GL_COMPILE);
    tiles();
    glEndList();
    glCallList(1);
}

static void spheres(void)
{
    const GLfloat cases[][4] = {{0, 0, 0, 1}, {0, 0, 0, 2.1f}, {2.7f, 0, 0, 1}, {2.5f, 0, 0, 1}, {0, 0, 3.1f, 1}, {0, 0, -19, 1}};
    for (int i = 0; i < 6; i++) {
        GLenum seen = glSphereVisibilityPS2(cases[i][0], cases[i][1], cases[i][2], cases[i][3]);
        printf("%s%s", seen == GL_HIDDEN_PS2 ? "hidden" : seen == GL_CLIPPED_PS2 ? "clipped" : "unclipped", i < 5 ? " " : "\n");
    }
}

int main(void)
{
    GLubyte bytes[4];
    char label[40];

    open_window(GLUT_SINGLE);
    make_sheet();
    compare_styles("by reference", run_from_buffers, run_by_hand);
    compare_styles("from memory", run_from_memory, run_by_hand);
    compare_sphere_map();
    compare_styles("packed and indexed", packed_rows, rows_by_hand);
    compare_styles("bounded", bounded, run_by_hand);
    style = TEXTURED | HAZY | CULLED;
    compare("packed in haze", packed_rows, rows_by_hand);
    style = LIT | HAZY;
    compare("lit in haze", bounded, run_by_hand);
    style = 0;
    for (is_parallel = 0; is_parallel < 2; is_parallel++)
        compare(is_parallel ? "facing planes in a parallel view" : "facing planes", facing, facing_by_hand);
    compare("plain and tinted lights by turns", by_turns_from_buffers, by_turns_by_hand);
    first = 5, count = COUNT - 12;
    compare_styles("lent shorts", lent_shorts, run_by_hand);
    style = TEXTURED;
    compare("interleaved shorts in place", interleaved_shorts, run_by_hand);
    vectors = 3, style = TEXTURED | THROUGH_THE_EYE;
    compare("three interleaved vectors in place", interleaved_floats, run_by_hand);
    vectors = 4, style = TEXTURED | LIT | TINTED;
    compare("four interleaved vectors in place", interleaved_floats, run_by_hand);
    for (mode = GL_POINTS; mode <= GL_POLYGON; mode++) {
        style = FLAT, usage = mode % 2 ? GL_STATIC_DRAW : GL_STREAM_DRAW;
        glPointSize(3);
        sprintf(label, "mode %d", mode);
        compare(label, run_from_buffers, run_by_hand);
    }
    mode = GL_TRIANGLE_STRIP, style = 0, usage = GL_DYNAMIC_DRAW;
    compare("gathered each time", packed_rows, rows_by_hand);
    compare("restart without buffers", rows_from_memory, rows_by_hand);
    compare("in a display list", listed, run_by_hand);
    compare("a ring that waits", rows_through_a_ring, rows_by_hand);
    wrapping = GL_MAP_INVALIDATE_BUFFER_BIT;
    compare("a ring that is orphaned", rows_through_a_ring, rows_by_hand);
    mode = GL_QUAD_STRIP;
    compare("restart of quad strips", packed_rows, rows_by_hand);
    for (heading = 0; heading < 90; heading += 40) {
        sprintf(label, "batches' spheres at %d degrees", heading);
        compare(label, listed_tiles, tiles);
    }
    draw_side(0, spheres);

    REFUSED(glBufferData(GL_ARRAY_BUFFER, 4, 0, GL_STATIC_DRAW));
    store_sheet(GL_STATIC_DRAW);
    REFUSED(glDrawArrays(GL_POINTS, 1, COUNT));
    REFUSED(glDrawElements(GL_POINTS, COUNT, GL_UNSIGNED_SHORT, indices));
    REFUSED(glBufferSubData(GL_ARRAY_BUFFER, sizeof texcoords - 3, 4, bytes));
    REFUSED(glBufferReferencePS2(GL_ARRAY_BUFFER, 16, colors[1], GL_STATIC_DRAW));
    REFUSED(glBufferData(GL_ARRAY_BUFFER, 1 << 30, 0, GL_STATIC_DRAW));
    REFUSED(glUnmapBuffer(GL_ARRAY_BUFFER));
    REFUSED(glFinishFenceNV(99));
    glGetBufferSubData(GL_ARRAY_BUFFER, 24, 4, bytes);
    printf("read back: %s\n", memcmp(bytes, texcoords[3], 4) ? "wrong" : "same");
    glMapBuffer(GL_ARRAY_BUFFER, GL_READ_ONLY);
    REFUSED(glDrawArrays(GL_POINTS, 0, 1));
    return 0;
}
