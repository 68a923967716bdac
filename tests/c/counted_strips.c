/* Indexed strips that DMA reads where they lie, against glVertex */
#include "compare.h"

enum { COUNT = 300, FIRST = 5, RESTART = 0xffff };

static struct { GLfloat point[3]; GLubyte color[4]; } vertices[COUNT] ALIGNED;
static GLbyte normals[COUNT][4] ALIGNED;
static GLushort indices[2 * COUNT];
static int index_count, has_normals;
static GLuint vertex_buffer, normal_buffer;

/* Strips of odd and even lengths, some too short to draw and some longer than a batch. */
static void make_strips(void)
{
    static const int lengths[] = {3, 61, 2, 40, 1, 7, 0, 100, 45};
    int vertex = FIRST;
    for (int strip = 0; strip < 9; strip++) {
        for (int i = 0; i < lengths[strip]; i++, vertex++) {
            vertices[vertex].point[0] = 2.6f * (i / 2) / (lengths[strip] / 2 + 1) - 1.3f;
            vertices[vertex].point[1] = 0.3f * strip - 1.1f - 0.25f * (i % 2);
            for (int k = 0; k < 3; k++)
                vertices[vertex].color[k] = 100 + scramble(3 * vertex + k) % 150;
            normals[vertex][2] = 127;
            indices[index_count++] = vertex;
        }
        indices[index_count++] = RESTART;
    }
}

static void by_hand(void)
{
    glBegin(GL_TRIANGLE_STRIP);
    for (int i = 0; i < index_count; i++)
        if (indices[i] == RESTART)
            glEnd(), glBegin(GL_TRIANGLE_STRIP);
        else
            glColor3ubv(vertices[indices[i]].color), glVertex3fv(vertices[indices[i]].point);
    glEnd();
}

static void by_reference(void)
{
    glBindBuffer(GL_ARRAY_BUFFER, vertex_buffer);
    glEnableClientState(GL_VERTEX_ARRAY), glVertexPointer(3, GL_FLOAT, 16, OFFSET(0));
    glEnableClientState(GL_COLOR_ARRAY), glColorPointer(4, GL_UNSIGNED_BYTE, 16, OFFSET(12));
    glBindBuffer(GL_ARRAY_BUFFER, normal_buffer);
    if (has_normals)
        glEnableClientState(GL_NORMAL_ARRAY), glNormalPointer(GL_BYTE, 4, OFFSET(0));
    glDrawElements(GL_TRIANGLE_STRIP, index_count, GL_UNSIGNED_SHORT, OFFSET(0));
}

static GLuint lend(void *memory, GLsizeiptr size)
{
    GLuint name;
    glGenBuffers(1, &name);
    glBindBuffer(GL_ARRAY_BUFFER, name);
    glBufferReferencePS2(GL_ARRAY_BUFFER, size, memory, GL_STATIC_DRAW);
    return name;
}

int main(void)
{
    open_window(GLUT_SINGLE);
    make_strips();
    vertex_buffer = lend(vertices, sizeof vertices);
    normal_buffer = lend(normals, sizeof normals);
    new_buffer(GL_ELEMENT_ARRAY_BUFFER, sizeof indices, indices, GL_STATIC_DRAW);
    glPrimitiveRestartIndex(RESTART);
    glEnable(GL_PRIMITIVE_RESTART);
    glEnable(GL_CULL_FACE);
    compare("interleaved", by_reference, by_hand);
    has_normals = 1;
    compare("with an array of four elements to a quadword", by_reference, by_hand);
    /* A copy would still have the old colours. */
    for (int i = 0; i < COUNT; i++)
        vertices[i].color[1] = 0;
    compare("changed where they lie", by_reference, by_hand);
    glBindBuffer(GL_ARRAY_BUFFER, vertex_buffer);
    glBufferReferencePS2(GL_ARRAY_BUFFER, 16 * 100, vertices, GL_STATIC_DRAW);
    REFUSED(by_reference());
    return 0;
}
