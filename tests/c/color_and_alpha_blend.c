/* GL_DST_COLOR with GL_SRC_ALPHA, against OpenGL's formula: what is there, times the source's colour plus its alpha. */
#include "compare.h"

static const GLfloat ground[3] = {0.2f, 0.45f, 0.7f};
static const GLfloat *source;

static void blended(void)
{
    glColor3fv(ground);
    square(0, 0, 1, 1);
    glEnable(GL_BLEND);
    glBlendFunc(GL_DST_COLOR, GL_SRC_ALPHA);
    glColor4fv(source);
    square(0, 0, 1, 1);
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
    open_window(GLUT_SINGLE);
    source = (GLfloat[]){1, 1, 1, 0.75f};
    compare("white", blended, by_formula);
    source = (GLfloat[]){0.25f, 0.25f, 0.25f, 0.5f};
    compare("grey", blended, by_formula);
    source = (GLfloat[]){0.9f, 0.1f, 0.5f, 0.25f};
    compare("coloured", blended, by_formula);

    wavy_texture(GL_RGB, 0);
    REFUSED(blended());
    return 0;
}
