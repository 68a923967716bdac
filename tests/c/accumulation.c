/* Each operation of the accumulation buffer, against the program's own sums */
#include "compare.h"

/* With GL_NONE, the picture changes. */
typedef struct { GLenum operation; float value; } Step;

static const Step *steps;
static GLubyte pixels[SIDE * SIDE][4];

static int colour(int picture, int i)
{
    return scramble(4 * i + picture) & 0xff;
}

static void draw_pixels(void)
{
    glRasterPos2f(-1.5f, -1.5f);
    glDrawPixels(SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

static void accumulated(void)
{
    int picture = 0;
    glEnable(GL_SCISSOR_TEST), glScissor(0, 0, SIDE, SIDE - 16);
    glClearAccum(0.5f, 0.5f, 0.5f, 0), glClear(GL_ACCUM_BUFFER_BIT);
    for (const Step *step = steps; step == steps || step[-1].operation != GL_RETURN; step++) {
        if (step->operation != GL_NONE) {
            glAccum(step->operation, step->value);
            continue;
        }
        picture++;
        for (int i = 0; i < SIDE * SIDE * 4; i++)
            pixels[i / 4][i % 4] = colour(picture, i);
        draw_pixels();
    }
}

static void summed(void)
{
    for (int i = 0; i < SIDE * SIDE * 4; i++) {
        float sum = 127.5f;
        int picture = 0;
        for (const Step *step = steps; step == steps || step[-1].operation != GL_RETURN; step++)
            switch (step->operation) {
            case GL_NONE: picture++; break;
            case GL_LOAD: sum = 0; /* fall through */
            case GL_ACCUM: sum += step->value * colour(picture, i); break;
            case GL_ADD: sum += step->value * 255; break;
            default: sum *= step->value;
            }
        pixels[i / 4][i % 4] = i / 4 / SIDE >= SIDE - 16 ? 0 : sum > 255 ? 255 : sum;
    }
    draw_pixels();
}

int main(void)
{
    open_window(GLUT_SINGLE | GLUT_ACCUM);
    permille = 0;
    steps = (Step[]){{GL_NONE, 0}, {GL_LOAD, 0.25f}, {GL_NONE, 0}, {GL_ACCUM, 0.25f}, {GL_NONE, 0}, {GL_ACCUM, 0.5f}, {GL_RETURN, 1}};
    compare("a blur", accumulated, summed);
    steps = (Step[]){{GL_NONE, 0}, {GL_ACCUM, -0.25f}, {GL_ADD, 0.25f}, {GL_MULT, 0.5f}, {GL_RETURN, 2.5f}};
    compare("a difference", accumulated, summed);
    steps = (Step[]){{GL_NONE, 0}, {GL_LOAD, 0.125f}, {GL_ADD, 0.125f}, {GL_MULT, 3}, {GL_ADD, -0.25f}, {GL_RETURN, 0.5f}};
    compare("a gain", accumulated, summed);
    return 0;
}
