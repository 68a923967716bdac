/* A rippled sheet, as one strip that turns at the end of each row, and as rows of indices. */
#include "compare.h"

enum { COLUMNS = 19, ROWS = 9, COUNT = 2 * COLUMNS * ROWS, RESTART = 0xffff, UNIT = 4096 };

static GLfloat points[COUNT][3] ALIGNED, normals[COUNT][3] ALIGNED, texcoords[COUNT][2] ALIGNED;
static GLubyte colors[COUNT][4] ALIGNED;
static GLushort indices[COUNT + ROWS];

/* How it is drawn: a bit for each. */
enum { LIT = 1, TEXTURED = 2, THROUGH_THE_EYE = 4, FOGGY = 8, CULLED = 16, FLAT = 32, HAZY = 64, TINTED = 128 };
static int style;

static void make_sheet(void)
{
    for (int i = 0; i < COUNT; i++) {
        int row = i / (2 * COLUMNS), column = i / 2 % COLUMNS;
        float s = (row % 2 ? COLUMNS - 1 - column : column) / (COLUMNS - 1.0f), t = (row + i % 2) / (float)ROWS;
        GLfloat point[3] = {2.4f * s - 1.2f, 2.4f * t - 1.2f, 0.2f * sinf(7 * s)};
        GLfloat normal[3] = {-sinf(cosf(7 * s)), 0, cosf(cosf(7 * s))};
        /* Shorts and bytes hold these exactly. */
        for (int k = 0; k < 3; k++)
            points[i][k] = (int)(point[k] * UNIT) / (float)UNIT, normals[i][k] = (int)(normal[k] * 127) / 127.0f;
        texcoords[i][0] = (int)(s * UNIT) / (float)UNIT, texcoords[i][1] = (int)(t * UNIT) / (float)UNIT;
        colors[i][0] = 60 + 190 * s, colors[i][1] = 60 + 190 * t, colors[i][2] = 150 + 90 * sinf(9 * (s + t)), colors[i][3] = 255;
        indices[i + row] = i, indices[i + row + 1] = RESTART;
    }
}

static void set_style(void)
{
    static GLuint texture;
    glEnable(GL_DEPTH_TEST);
    if (style & LIT) {
        glLightfv(GL_LIGHT0, GL_POSITION, (GLfloat[]){1, 1, 2, 0});
        glEnable(GL_LIGHTING), glEnable(GL_LIGHT0), glEnable(GL_NORMALIZE);
    }
    if (style & TEXTURED) {
        texture = texture ? texture : wavy_texture(GL_RGB, 0);
        glBindTexture(GL_TEXTURE_2D, texture), glEnable(GL_TEXTURE_2D);
    }
    if (style & FOGGY)
        glFogf(GL_FOG_DENSITY, 0.2f), glEnable(GL_FOG);
    if (style & HAZY) {
        glFogi(GL_FOG_MODE, GL_LINEAR), glFogf(GL_FOG_START, 2.6f), glFogf(GL_FOG_END, 3.4f);
        glFogfv(GL_FOG_COLOR, (GLfloat[]){0.7f, 0.1f, 0.3f, 1}), glEnable(GL_FOG);
    }
    if (style & TINTED)
        glEnable(GL_COLOR_MATERIAL);
    if (style & CULLED)
        glEnable(GL_CULL_FACE);
    if (style & FLAT)
        glShadeModel(GL_FLAT);
    if (style & THROUGH_THE_EYE)
        glTranslatef(1, -0.5f, 1.5f), glRotatef(-70, 1, 0, 0), glScalef(2, 2, 2);
    else
        glRotatef(-30, 1, 0.4f, 0);
}

static inline void sheet_vertex(int i)
{
    glColor4ubv(colors[i]), glNormal3fv(normals[i]), glTexCoord2fv(texcoords[i]), glVertex3fv(points[i]);
}

/* Puts `data` in a buffer of its own, and enables an array. */
static inline void store(GLenum array, GLsizeiptr size, const GLvoid *data, GLenum usage)
{
    new_buffer(GL_ARRAY_BUFFER, size, data, usage);
    glEnableClientState(array);
}

static inline void store_sheet(GLenum usage)
{
    store(GL_VERTEX_ARRAY, sizeof points, points, usage), glVertexPointer(3, GL_FLOAT, 0, 0);
    store(GL_NORMAL_ARRAY, sizeof normals, normals, usage), glNormalPointer(GL_FLOAT, 0, 0);
    store(GL_COLOR_ARRAY, sizeof colors, colors, usage), glColorPointer(4, GL_UNSIGNED_BYTE, 0, 0);
    store(GL_TEXTURE_COORD_ARRAY, sizeof texcoords, texcoords, usage), glTexCoordPointer(2, GL_FLOAT, 0, 0);
}

static inline void compare_styles(const char *name, void (*extended)(void), void (*standard)(void))
{
    const int styles[] = {0, LIT | TEXTURED | CULLED, TEXTURED | THROUGH_THE_EYE, LIT | FOGGY | FLAT, LIT | TINTED | HAZY};
    const char *words[] = {"plain", "lit", "clipped", "foggy", "tinted in haze"};
    char label[80];
    for (int i = 0; i < 5; i++) {
        style = styles[i];
        sprintf(label, "%s, %s", name, words[i]);
        compare(label, extended, standard);
    }
}
