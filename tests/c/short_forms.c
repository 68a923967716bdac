/* The edges of the calls whose common case is assembly, and of the ring of DMA buffers. */
#include "compare.h"

enum { VIEW = 64 };

/* One unit is eight pixels, and the middle of the view is at `x` and `y`. */
static void look_at(float x, float y)
{
    glLoadIdentity();
    glScalef(0.25f, 0.25f, 1);
    glTranslatef(-x, -y, 0);
    glClear(GL_COLOR_BUFFER_BIT);
}

/* The first pixel that is lit, or -1. */
static int find_point(void)
{
    glReadPixels(0, 0, VIEW, VIEW, GL_RGBA, GL_UNSIGNED_BYTE, pictures[0]);
    for (int i = 0; i < VIEW * VIEW; i++)
        if (pictures[0][i][0])
            return i;
    return -1;
}

/* From 2^23 floats are whole numbers, so a wrong rounding moves a point by a unit. */
static void doubles_round_as_a_cast_does(void)
{
    static const double whole = 0x1p23 + 8;
    static const double offsets[] = {0, 0.25, 0.5, 0.5 + 0x1p-29, 0.5 - 0x1p-29, 0.75, 1.5, 1.5 - 0x1p-29, 2.5};
    static const double small[] = {0, -0.0, 0x1p-127, -0x1p-200, 0x1p-1060, 1.25, -2.5, 2 - 0x1p-40};
    enum { OFFSETS = sizeof offsets / sizeof *offsets, SMALL = sizeof small / sizeof *small };
    int wrong = 0;

    for (int i = 0; i < 2 * OFFSETS + SMALL; i++) {
        const int is_small = i >= 2 * OFFSETS;
        const double sign = i % 2 ? -1 : 1, middle = is_small ? 0 : sign * whole;
        const double x = is_small ? small[i - 2 * OFFSETS] : sign * (whole + offsets[i / 2]);
        int places[2];
        for (int is_double = 0; is_double < 2; is_double++) {
            look_at(middle, -middle);
            glBegin(GL_POINTS);
            if (is_double)
                glVertex2d(x, -x);
            else
                glVertex2f(x, -x);
            glEnd();
            places[is_double] = find_point();
        }
        wrong += places[0] < 0 || places[0] != places[1];
    }
    printf("doubles that are rounded wrongly: %d\n", wrong);
}

static void the_stack_has_ends(void)
{
    GLint most;
    GLfloat matrix[16];
    int wrong = 0;

    glGetIntegerv(GL_MAX_MODELVIEW_STACK_DEPTH, &most);
    glLoadIdentity();
    for (int depth = 1; depth < most; depth++) {
        glPushMatrix();
        glTranslatef(1, 2, 3);
    }
    printf("a full stack: %s\n", gluErrorString(glGetError()));
    REFUSED(glPushMatrix());
    for (int depth = most - 2; depth >= 0; depth--) {
        glPopMatrix();
        glGetFloatv(GL_MODELVIEW_MATRIX, matrix);
        wrong += matrix[12] != depth || matrix[13] != 2 * depth || matrix[14] != 3 * depth;
    }
    printf("matrices that came back wrong: %d\n", wrong);
    REFUSED(glPopMatrix());
}

/* Each is 480 KB, which takes two buffers, and they go round the ring twice. Only the last four writes do anything. */
static void large_packets_arrive_whole(void)
{
    enum { WRITES = 30000, NOP = 0x7f, PRIM = 0, RGBAQ = 1, XYZ2 = 5, SPRITE = 6 };
    static unsigned long long packet[1 + WRITES][2];
    int wrong = 0;

    packet[0][0] = WRITES | 1 << 15 | 1ull << 60;
    packet[0][1] = 0xe;
    for (int i = 1; i <= WRITES; i++)
        packet[i][1] = NOP;
    for (int red = 10; red < 100; red += 10) {
        const unsigned long long sprite[4][2] = {{SPRITE, PRIM}, {red, RGBAQ}, {0, XYZ2}, {0xfff0fff0, XYZ2}};
        GLubyte pixel[4];
        memcpy(packet[WRITES - 3], sprite, sizeof sprite);
        glGifPacketsPS2(sizeof packet, packet);
        if (red % 30 == 0) {
            glReadPixels(1, 1, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
            wrong += pixel[0] != red;
        }
    }
    printf("large packets that went wrong: %d\n", wrong);
}

int main(void)
{
    open_window(GLUT_SINGLE);
    glViewport(0, 0, VIEW, VIEW);
    doubles_round_as_a_cast_does();
    the_stack_has_ends();
    large_packets_arrive_whole();
    return 0;
}
