/* Display lists of many small parts with a matrix each, which are folded after a few frames, against the same calls made
   directly. A fold shows only in the last bits of its depths. */
#include "compare.h"

enum { PARTS = 24, FRAMES_TO_FOLD = 4, FRAMES_TO_DROP = 512, MODEL = 1, BOX = 2, STACK_DEPTH = 32 };

/* The models. */

static int has_normals, has_colors, calls_box;
static float box_size;

static void box(void)
{
    static const float signs[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
    glBegin(GL_QUADS);
    for (int face = 0; face < 6; face++) {
        const int axis = face % 3, side = face < 3 ? 1 : -1;
        GLfloat normal[3] = {0}, position[3];
        normal[axis] = side;
        if (has_normals)
            glNormal3fv(normal);
        for (int corner = 0; corner < 4; corner++) {
            position[axis] = side * box_size;
            position[(axis + 1) % 3] = signs[corner][0] * side * box_size;
            position[(axis + 2) % 3] = signs[corner][1] * box_size;
            glTexCoord2f(0.1f * signs[corner][0], 0.1f * signs[corner][1]);
            glVertex3fv(position);
        }
    }
    glEnd();
}

/* Some are stretched, and some mirrored. */
static void part(int i)
{
    glPushMatrix();
    glTranslatef(i % 5 * 0.45f - 0.9f, i / 5 * 0.45f - 0.9f, i % 3 * 0.3f);
    glRotatef(37 * i, 1, 2, 3);
    glScalef(i % 7 == 3 ? -1 : 1, 1 + i % 2 * 0.4f, 1);
    glFrontFace(GL_CCW);
    if (has_colors)
        glColor3f(0.4f + i % 3 * 0.3f, 0.4f + i % 4 * 0.2f, 0.7f);
    if (calls_box)
        glCallList(BOX);
    else
        box();
    glPopMatrix();
}

static void boxes(void)
{
    for (int i = 0; i < PARTS; i++)
        part(i);
}

/* Other calls come among the parts, and it leaves the matrix changed. */
static void mixed(void)
{
    for (int i = 0; i < PARTS; i++) {
        if (i % 8 == 4)
            glMaterialfv(GL_FRONT, GL_DIFFUSE, (GLfloat[]){1, i / 24.0f, 0.5f, 1});
        glRotatef(1, 0, 0, 1);
        part(i);
    }
    glBegin(GL_LINES);
    glNormal3f(0, 0.6f, 0.8f), glVertex2f(-1, 1.2f), glVertex2f(1, 1.2f);
    glEnd();
    glFrontFace(GL_CW);
}

/* A light's place depends on the matrix. */
static void with_a_light(void)
{
    glRotatef(20, 0, 1, 0);
    glLightfv(GL_LIGHT0, GL_POSITION, (GLfloat[]){1, 0, 1, 0});
    boxes();
}

static void projected(void) { glMultMatrixf((GLfloat[]){1, 0, 0, 0.1f, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}), boxes(); }
static void unbalanced(void) { glPopMatrix(), boxes(), glPushMatrix(); }

/* The states. */

static GLenum fog_mode;

static void unlit(void) {}
static void lit(void) { glEnable(GL_LIGHTING), glEnable(GL_LIGHT0); }
static void culled(void) { lit(), glEnable(GL_NORMALIZE), glEnable(GL_CULL_FACE); }
static void tinted(void) { lit(), glEnable(GL_COLOR_MATERIAL); }
static void glossy(void) { culled(), glMaterialfv(GL_FRONT, GL_SPECULAR, (GLfloat[]){0.3f, 0.3f, 0.3f, 1}); }
static void flat(void) { tinted(), glShadeModel(GL_FLAT); }
static void outlined(void) { glPolygonMode(GL_FRONT_AND_BACK, GL_LINE); }

static void generate(GLenum mode)
{
    glEnable(GL_TEXTURE_2D);
    glTexGeni(GL_S, GL_TEXTURE_GEN_MODE, mode);
    glEnable(GL_TEXTURE_GEN_S);
}
static void eye_linear(void) { generate(GL_EYE_LINEAR); }
static void object_linear(void) { generate(GL_OBJECT_LINEAR); }
static void on_projection(void) { glMatrixMode(GL_PROJECTION), glTranslatef(0, 0, -0.5f); }

static void (*model)(void), (*state)(void);

/* What a drawing leaves behind. */
static struct outcome {
    GLfloat matrix[16], color[4], normal[3], texcoord[4], front_face, stack_depth;
    GLuint depths[SIDE * SIDE];
} outcome;

static void call_list(void) { glCallList(MODEL); }

static void draw(void (*calls)(void))
{
    glEnable(GL_DEPTH_TEST);
    if (fog_mode)
        glEnable(GL_FOG), glFogi(GL_FOG_MODE, fog_mode), glFogf(GL_FOG_DENSITY, 0.3f);
    glNormal3f(0.6f, 0, 0.8f);
    glPushMatrix();
    state();
    calls();
    glGetFloatv(GL_MODELVIEW_MATRIX, outcome.matrix);
    glGetFloatv(GL_CURRENT_COLOR, outcome.color);
    glGetFloatv(GL_CURRENT_NORMAL, outcome.normal);
    glGetFloatv(GL_CURRENT_TEXTURE_COORDS, outcome.texcoord);
    glGetFloatv(GL_FRONT_FACE, &outcome.front_face);
    glGetFloatv(GL_MODELVIEW_STACK_DEPTH, &outcome.stack_depth);
    glMatrixMode(GL_MODELVIEW);
    glPopMatrix();
}
static void by_list(void) { draw(call_list); }
static void directly(void) { draw(model); }

static void pass_frames(int count)
{
    while (count--)
        glClear(GL_DEPTH_BUFFER_BIT);
}

static void draw_frame(void)
{
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_side(0, by_list);
    glReadPixels(0, 0, SIDE, SIDE, GL_DEPTH_COMPONENT, GL_UNSIGNED_INT, outcome.depths);
}

static void compile_box(float size)
{
    box_size = size;
    glNewList(BOX, GL_COMPILE), box(), glEndList();
}

static void check(const char *name, void (*new_model)(void), void (*new_state)(void))
{
    static struct outcome first;
    model = new_model, state = new_state;
    compile_box(0.14f);
    glNewList(MODEL, GL_COMPILE), model(), glEndList();
    draw_frame();
    first = outcome;
    pass_frames(FRAMES_TO_FOLD);
    draw_frame();
    if (memcmp(&first, &outcome, sizeof outcome - sizeof outcome.depths))
        printf("it leaves another state; ");
    printf(memcmp(first.depths, outcome.depths, sizeof first.depths) ? "folded, " : "not folded, ");
    compare(name, by_list, directly);
}

/* The second pass is unlit, and must cover all that the first has drawn. */
static void in_two_passes(void)
{
    glColor3f(1, 0, 0);
    state = tinted, by_list();
    glDisable(GL_LIGHTING);
    glDepthFunc(GL_EQUAL);
    glColor3f(1, 1, 1);
    state = unlit, by_list();
}

static void on_a_full_stack(void)
{
    for (int depth = 1; depth < STACK_DEPTH; depth++)
        glPushMatrix();
    glCallList(MODEL);
    printf("on a full stack: %s\n", gluErrorString(glGetError()));
}

int main(void)
{
    open_window(GLUT_SINGLE);
    wavy_texture(GL_RGB, 0);
    glDisable(GL_TEXTURE_2D);
    /* A vertex that moves by its last bit may move an edge across a pixel's centre. */
    permille = 5;

    check("no normals, unlit", boxes, unlit);
    check("no normals, lit", boxes, lit);
    has_normals = 1;
    check("lit", boxes, lit);
    check("normalized and culled", boxes, culled);
    check("glossy", boxes, glossy);
    check("outlined", boxes, outlined);
    check("eye-linear", boxes, eye_linear);
    check("object-linear", boxes, object_linear);
    check("on the projection stack", boxes, on_projection);
    check("mixed", mixed, culled);
    check("with a light", with_a_light, lit);
    check("projected", projected, lit);
    check("unbalanced", unbalanced, lit);

    /* The large meshes take each of the fast paths for these fogs, and the direct calls the general one. */
    fog_mode = GL_EXP;
    check("in GL_EXP fog", boxes, unlit);
    check("lit, in GL_EXP fog", boxes, lit);
    fog_mode = GL_EXP2, has_colors = 1;
    check("coloured, in GL_EXP2 fog", boxes, unlit);
    check("coloured and lit, in GL_EXP2 fog", boxes, tinted);
    fog_mode = 0;
    check("coloured and flat", boxes, flat);

    calls_box = 1;
    check("calling another", boxes, tinted);
    compile_box(0.08f);
    compare("when that has changed", by_list, directly);
    pass_frames(FRAMES_TO_DROP);
    compare("long after", by_list, directly);

    has_colors = 0;
    check("before two passes", boxes, unlit);
    compare("two passes", in_two_passes, directly);
    on_a_full_stack();
    return 0;
}
