/* The program's own arrays, which are gathered in bulk, against the same vertices between glBegin and glEnd. */
#include "compare.h"

enum { COLUMNS = 12, MOST = 230, FIRST = 5 };

static struct vertex {
    GLfloat position[3], normal[3], texcoord[2], color[4];
    GLshort short_position[3];
    GLubyte bytes[4];
    GLdouble wide_position[3];
} vertices[FIRST + MOST];

/* One drawing. A `width` of zero is glDrawArrays. */
static struct {
    GLenum mode;
    int count, width, is_unaligned, form, style;
} drawing;

/* The vertices lie in the order of their use, back to front for a list, so that the two cannot be confused. */
static int index_at(int place) { return drawing.width ? FIRST + MOST - 1 - place : FIRST + place; }

/* Rows of a ladder, so that every kind of primitive has small parts that are apart. */
static void make_vertices(void)
{
    for (int place = 0; place < MOST; place++) {
        struct vertex *vertex = &vertices[index_at(place)];
        int rung = place / 2, row = rung / COLUMNS;
        int column = row % 2 ? COLUMNS - 1 - rung % COLUMNS : rung % COLUMNS;
        int is_upper = drawing.mode == GL_QUADS ? (place + 1) / 2 % 2 : place % 2;
        int whole[3] = {column * 20 - 110, row * 24 - 120 + is_upper * 18, scramble(place) % 8};
        for (int i = 0; i < 3; i++) {
            vertex->wide_position[i] = vertex->position[i] = vertex->short_position[i] = whole[i];
            vertex->normal[i] = i == 2 ? 0.8f : scramble(place + i) % 100 * 0.006f;
        }
        for (int i = 0; i < 4; i++)
            vertex->color[i] = (vertex->bytes[i] = 80 + scramble(4 * place + i) % 176) / 255.0f;
        vertex->texcoord[0] = column * 0.1f;
        vertex->texcoord[1] = row * 0.1f + is_upper * 0.1f;
    }
}

static void set_up(void)
{
    glScalef(0.012f, 0.012f, 0.012f);
    glPointSize(4);
    glLineWidth(2);
    glShadeModel(drawing.style == 1 ? GL_FLAT : GL_SMOOTH);
    glPolygonMode(GL_FRONT_AND_BACK, drawing.style == 2 ? GL_LINE : GL_FILL);
    if (drawing.style == 3) {
        /* The sides differ, so a wrong winding shows. */
        glPolygonMode(GL_BACK, GL_LINE);
        glEnable(GL_LIGHTING), glEnable(GL_LIGHT0), glEnable(GL_COLOR_MATERIAL), glEnable(GL_NORMALIZE);
    }
    if (drawing.style == 4)
        glEnable(GL_TEXTURE_2D);
}

static void from_arrays(void)
{
    static GLubyte list[4 * MOST + 1] ALIGNED;
    const GLsizei stride = sizeof *vertices;
    set_up();
    glEnableClientState(GL_VERTEX_ARRAY), glEnableClientState(GL_COLOR_ARRAY);
    glEnableClientState(GL_NORMAL_ARRAY), glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    glNormalPointer(GL_FLOAT, stride, vertices->normal);
    glTexCoordPointer(2, GL_FLOAT, stride, vertices->texcoord);
    switch (drawing.form) {
    case 0:
        glVertexPointer(3, GL_FLOAT, stride, vertices->position);
        glColorPointer(4, GL_FLOAT, stride, vertices->color);
        break;
    case 1:
        glVertexPointer(3, GL_SHORT, stride, vertices->short_position);
        glColorPointer(4, GL_UNSIGNED_BYTE, stride, vertices->bytes);
        break;
    default:
        glVertexPointer(3, GL_DOUBLE, stride, vertices->wide_position);
        glColorPointer(3, GL_FLOAT, stride, vertices->color);
    }
    if (drawing.width == 0) {
        glDrawArrays(drawing.mode, FIRST, drawing.count);
        return;
    }
    GLubyte *start = list + drawing.is_unaligned;
    for (int place = 0; place < drawing.count; place++) {
        GLuint index = index_at(place);
        memcpy(start + place * drawing.width, &index, drawing.width);
    }
    GLenum type = drawing.width == 1 ? GL_UNSIGNED_BYTE : drawing.width == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT;
    glDrawElements(drawing.mode, drawing.count, type, start);
}

static void one_by_one(void)
{
    set_up();
    glBegin(drawing.mode);
    for (int place = 0; place < drawing.count; place++) {
        const struct vertex *vertex = &vertices[index_at(place)];
        glColor4fv(vertex->color);
        glNormal3fv(vertex->normal);
        glTexCoord2fv(vertex->texcoord);
        glVertex3fv(vertex->position);
    }
    glEnd();
}

int main(void)
{
    static const GLenum modes[] = {GL_POINTS, GL_LINES, GL_LINE_STRIP, GL_TRIANGLES, GL_TRIANGLE_STRIP,
                                   GL_QUADS, GL_QUAD_STRIP};
    /* Round the ends of batches, which hold 48 and may share one or two. */
    static const int counts[] = {93, 94, 95, 96, 97, 98, 99, 141, 144, MOST};
    static const int widths[] = {0, 1, 2, 4};
    open_window(GLUT_SINGLE);
    wavy_texture(GL_RGB, 0);
    glDisable(GL_TEXTURE_2D);
    for (int i = 0; i < 7 * 10; i++) {
        char name[80];
        drawing.mode = modes[i / 10];
        drawing.count = counts[i % 10];
        drawing.width = widths[i % 4];
        drawing.is_unaligned = i % 7 == 0;
        drawing.form = i % 3;
        drawing.style = (i + i / 10) % 5;
        make_vertices();
        sprintf(name, "mode %u, %d vertices", drawing.mode, drawing.count);
        compare(name, from_arrays, one_by_one);
    }
    return 0;
}
