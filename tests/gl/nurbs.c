/* NURBS surfaces: uneven knots, weights, low orders, colours, textures, normals, culling, lists and clipping */
#include "grid.h"

static GLUnurbs *nurbs;
static GLfloat hill[6][5][3], colors[2][3][4], texcoords[2][2][2], normals[2][2][3], tube[9][2][4];
static GLfloat u_knots[] = {0, 0, 0, 0, 0.3f, 0.8f, 1, 1, 1, 1}, v_knots[] = {0, 0, 0, 0, 0.6f, 1, 1, 1, 1};
static GLfloat line_knots[] = {0, 0, 1, 1}, bent_knots[] = {0, 0, 0.3f, 1, 1};

enum { COLORED = 1, TEXTURED = 2, NORMALS = 4 };

static void draw_hill(int with)
{
    gluBeginSurface(nurbs);
    if (with & COLORED)
        gluNurbsSurface(nurbs, 4, line_knots, 5, bent_knots, 12, 4, colors[0][0], 2, 2, GL_MAP2_COLOR_4);
    if (with & TEXTURED)
        gluNurbsSurface(nurbs, 4, line_knots, 4, line_knots, 4, 2, texcoords[0][0], 2, 2, GL_MAP2_TEXTURE_COORD_2);
    if (with & NORMALS)
        gluNurbsSurface(nurbs, 4, line_knots, 4, line_knots, 6, 3, normals[0][0], 2, 2, GL_MAP2_NORMAL);
    gluNurbsSurface(nurbs, 10, u_knots, 9, v_knots, 15, 3, hill[0][0], 4, 4, GL_MAP2_VERTEX_3);
    gluEndSurface(nurbs);
}

static void draw(void)
{
    static GLubyte texels[8][8][4];
    GLfloat circle_knots[] = {0, 0, 0, 0.25f, 0.25f, 0.5f, 0.5f, 0.75f, 0.75f, 1, 1, 1}, even_knots[] = {0, 1, 2, 3, 4, 5, 6, 7, 8};

    for (int i = 0; i < 30; i++) {
        GLfloat *point = hill[i / 5][i % 5];
        point[0] = i / 5 * 0.32f - 0.8f, point[1] = i % 5 * 0.4f - 0.8f, point[2] = 0.3f * sinf(i / 5 * 1.3f) * cosf(i % 5 * 1.1f);
    }
    for (int i = 0; i < 24; i++)
        colors[i / 12][i / 4 % 3][i % 4] = 0.5f + 0.5f * sinf(i * 2.4f);
    for (int i = 0; i < 4; i++) {
        GLfloat *normal = normals[i / 2][i % 2];
        texcoords[i / 2][i % 2][0] = i / 2, texcoords[i / 2][i % 2][1] = i % 2;
        normal[0] = i / 2 - 0.5f, normal[1] = i % 2 - 0.5f, normal[2] = 0.7f;
    }
    for (int i = 0; i < 18; i++) {
        GLfloat *point = tube[i / 2][i % 2], weight = i / 2 % 2 ? 0.70711f : 1;
        point[0] = 0.6f * cosf(i / 2 * 0.7854f), point[1] = 0.6f * sinf(i / 2 * 0.7854f);
        point[2] = weight * (i % 2 - 0.5f), point[3] = weight;
    }
    for (int i = 0; i < 256; i++)
        texels[i / 32][i / 4 % 8][i % 4] = (i / 32 + i / 4) % 2 ? 250 : 90 + i % 4 * 60;
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 8, 8, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);

    nurbs = gluNewNurbsRenderer();
    gluNurbsProperty(nurbs, GLU_SAMPLING_METHOD, GLU_DOMAIN_DISTANCE);
    gluNurbsProperty(nurbs, GLU_U_STEP, 40), gluNurbsProperty(nurbs, GLU_V_STEP, 40);
    glNewList(1, GL_COMPILE), draw_hill(0), glEndList();
    glEnable(GL_DEPTH_TEST), glEnable(GL_LIGHT0);
    for (int i = 0; i < 12; i++) {
        glPushAttrib(GL_ALL_ATTRIB_BITS);
        cell(i);
        glLightfv(GL_LIGHT0, GL_POSITION, (GLfloat[]){0.5f, 0.5f, 1, 0});
        glClipPlane(GL_CLIP_PLANE0, (GLdouble[]){1, 1, 0, 0.3});
        glRotatef(i == 6 ? -80 : -40, 1, 0.3f, 0);
        if (i != 1)
            glEnable(GL_LIGHTING), glEnable(GL_NORMALIZE);
        if (i != 4)
            glEnable(GL_AUTO_NORMAL);
        if (i == 2 || i == 3)
            glEnable(GL_TEXTURE_2D);
        if (i == 3)
            glEnable(GL_COLOR_MATERIAL);
        if (i == 6 || i == 9)
            glEnable(GL_CULL_FACE);
        if (i == 7)
            glEnable(GL_CLIP_PLANE0);
        if (i == 11)
            gluNurbsProperty(nurbs, GLU_SAMPLING_METHOD, GLU_PATH_LENGTH), gluNurbsProperty(nurbs, GLU_SAMPLING_TOLERANCE, 5);

        if (i == 5) {
            glCallList(1);
        } else if (i >= 8 && i <= 10) {
            gluBeginSurface(nurbs);
            if (i == 10)
                gluNurbsSurface(nurbs, 9, even_knots, 9, even_knots, 15, 3, hill[0][0], 3, 4, GL_MAP2_VERTEX_3);
            else
                gluNurbsSurface(nurbs, 12, circle_knots, 4, line_knots, 8, 4, tube[0][0], 3, 2, GL_MAP2_VERTEX_4);
            gluEndSurface(nurbs);
        } else {
            draw_hill(i == 1 ? COLORED : i == 2 ? TEXTURED : i == 3 ? COLORED | TEXTURED : i == 4 ? NORMALS : 0);
        }
        glPopAttrib();
    }
    gluDeleteNurbsRenderer(nurbs);
}
