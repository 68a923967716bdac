/* Arithmetic on VU0 and from tables, against the C library's; and the faults that GLU finds in NURBS */
#include <GL/glut.h>
#include <math.h>
#include <stdio.h>

enum { COUNT = 201, BONES = 32 };

static GLUvectorPS2 vectors[COUNT], before[COUNT], results[2 * COUNT + 2] __attribute__((aligned(64)));
static GLUskinVertexPS2 vertices[COUNT];
static GLfloat palette[BONES][16], worst;

static void note(float found, double expected)
{
    worst = fmaxf(worst, fabs(found - expected));
}

static void report(const char *name, float most)
{
    printf("%s: %s\n", name, worst < most ? "right" : "wrong");
    worst = 0;
}

static float row(const GLfloat *matrix, int k, GLUvectorPS2 v)
{
    return matrix[k] * v.x + matrix[4 + k] * v.y + matrix[8 + k] * v.z + matrix[12 + k] * v.w;
}

static void complain(GLenum error)
{
    puts((const char *)gluErrorString(error));
}

int main(void)
{
    GLUnurbs *nurbs = gluNewNurbsRenderer();

    for (int i = 0; i < 16 * BONES; i++)
        palette[i / 16][i % 16] = sinf(i * 1.7f);
    for (int i = 0; i < COUNT; i++) {
        before[i] = vectors[i] = (GLUvectorPS2){sinf(i), cosf(i * 3), i * 0.01f, 1};
        vertices[i] = (GLUskinVertexPS2){vectors[i], {cosf(i), 0.5f, sinf(i), 0}, {0.4f, 0.3f, 0.2f, 0.1f}, {i % 32, i / 7, 31, i % 5}};
    }
    gluTransformVectorsPS2(palette[1], COUNT, vectors);
    for (int i = 0; i < 4 * COUNT; i++)
        note((&vectors[i / 4].x)[i % 4], row(palette[1], i % 4, before[i / 4]));
    report("transformed", 1e-5f);

    gluNormalizeVectorsPS2(COUNT, (GLUvectorPS2 *)__builtin_memcpy(vectors, before, sizeof vectors));
    for (int i = 0; i < 3 * COUNT; i++) {
        GLUvectorPS2 v = before[i / 3];
        note((&vectors[i / 3].x)[i % 3], (&v.x)[i % 3] / sqrt(v.x * v.x + v.y * v.y + v.z * v.z));
    }
    report("normalized", 1e-5f);

    results[2 * COUNT].x = 7;
    gluSkinVerticesPS2(BONES, palette[0], COUNT, vertices, results);
    for (int i = 0; i < 8 * COUNT; i++) {
        const GLUskinVertexPS2 *vertex = &vertices[i / 8];
        float sum = 0;
        for (int j = 0; j < 4; j++)
            sum += vertex->weights[j] * row(palette[vertex->bones[j]], i % 4, i / 4 % 2 ? vertex->normal : vertex->position);
        note((&results[i / 4].x)[i % 4], sum);
    }
    note(results[2 * COUNT].x, 7);
    report("skinned", 1e-5f);

    for (float angle = -10; angle < 10; angle += 0.013f)
        note(gluSinPS2(angle), sin(angle)), note(gluCosPS2(angle), cos(angle));
    report("sines", 3e-6f);

    complain(gluSkinVerticesPS2(BONES, palette[0], 2, vertices, results + 1));
    complain(gluSkinVerticesPS2(BONES + 1, palette[0], 2, vertices, results));
    complain(gluNormalizeVectorsPS2(-1, vectors));
    gluNurbsCallback(nurbs, GLU_ERROR, complain);
    gluEndSurface(nurbs);
    gluBeginSurface(nurbs);
    for (int i = 0; i < 4; i++) {
        GLfloat knots[4][10] = {{0, 0, 0, 0, 0, 1, 1, 1, 1, 1}, {0, 0, 1}, {0, 1, 1, 2}, {0, 2, 1, 3}};
        int count = (int[]){10, 3, 4, 4}[i], order = i ? 2 : 5;
        gluNurbsSurface(nurbs, count, knots[i], count, knots[i], 15, 3, palette[0], order, order, GL_MAP2_VERTEX_3);
    }
    return 0;
}
