/* GL_DST_COLOR with GL_SRC_ALPHA, against OpenGL's formula: what is there, times the source's colour plus its alpha. */
#include "compare.h"

static const GLfloat ground[3] = {0.2f, 0.45f, 0.7f};
static const GLfloat *source;

static void blend(void)
{
    glEnable(GL_BLEND);
    glBlendFunc(GL_DST_COLOR, GL_SRC_ALPHA);
    glColor4fv(source);
    square(0, 0, 1, 1);
}

static void blended(void)
{
    glColor3fv(ground);
    square(0, 0, 1, 1);
    blend();
}

static void by_formula(void)
{
    GLfloat color[3];
    for (int i = 0; i < 3; i++)
        color[i] = ground[i] * source[i] + ground[i] * source[3];
    glColor3fv(color);
    square(0, 0, 1, 1);
}

int main(void)
{
    static const GLubyte texel[4] = {230, 25, 128, 100};
    GLubyte pixel[4];

    open_window(GLUT_SINGLE);
    source = (GLfloat[]){1, 1, 1, 0.75f};
    compare("white", blended, by_formula);
    source = (GLfloat[]){0.25f, 0.25f, 0.25f, 0.5f};
    compare("grey", blended, by_formula);
    source = (GLfloat[]){0.9f, 0.1f, 0.5f, 0.25f};
    compare("coloured", blended, by_formula);

    /* With a texture the pair is always reported, but it is exact if the vertex's colour equals its alpha. */
    source = (GLfloat[]){0.75f, 0.75f, 0.75f, 0.75f};
    glColor3fv(ground);
    square(0, 0, 1, 1);
    new_texture(GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texel);
    REFUSED(blend());
    glReadPixels(320, 224, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    for (int i = 0; i < 3; i++) {
        float expected = ground[i] * (texel[i] * source[i] + texel[3] * source[3]);
        printf("textured, channel %d: %s\n", i, fabsf(pixel[i] - expected) <= tolerance ? "same" : "differs");
    }
    return 0;
}
