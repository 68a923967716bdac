/* Walks along a row of hexagons that each have a texture, and watches how much memory the library takes. */
#include <GL/glut.h>
#include <GL/scene.h>
#include <stdio.h>
#include <stdlib.h>

enum { PLATES = 12, ATLAS_KB = 64, BLOCK_KB = 4 };

static int free_kilobytes(void)
{
    void **last = NULL, **block;
    int kilobytes = 0;
    for (; (block = malloc(BLOCK_KB * 1024)); kilobytes += BLOCK_KB)
        *(void *volatile *)block = last, last = block;
    for (; last; last = block)
        block = *(void *volatile *)last, free(last);
    return kilobytes;
}

/* Looks down on a place, and gives the red there. */
static int red_at(GLUscenePS2 *scene, float x)
{
    GLubyte pixel[4];
    glLoadIdentity();
    glRotatef(90, 1, 0, 0);
    glTranslatef(-x, 0, 0);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    gluDrawScenePS2(scene, NULL, NULL);
    glReadPixels(320, 224, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    return pixel[0];
}

static void textures(void)
{
    const int before = free_kilobytes();
    GLUscenePS2 *scene = gluLoadScenePS2("plates.xgs");
    int most = 0;
    for (int visit = 0; visit <= PLATES; visit++) {
        const GLfloat place[3] = {17.32f * (visit % PLATES), 0, 0};
        gluJumpScenePS2(scene, place);
        printf("%d ", (red_at(scene, place[0]) + 10) / 20);
        /* This frees what the GS has now finished with. */
        gluFollowScenePS2(scene, place);
        const int used = before - free_kilobytes();
        most = used > most ? used : most;
    }
    printf("\nat most %d atlases in memory\n", most / ATLAS_KB);
    gluDeleteScenePS2(scene);
}

static void geometry(const char *path)
{
    static const GLfloat middle[3] = {0, 0, 0};
    GLUscenePS2 *scene = gluLoadScenePS2(path);
    gluJumpScenePS2(scene, middle);
    const int before = free_kilobytes();
    const int red = red_at(scene, 0);
    printf("%s: %s, %s\n", path, red ? "drawn" : "missing", before - free_kilobytes() > 32 ? "copied" : "in place");
    gluDeleteScenePS2(scene);
}

int main(void)
{
    glutInitDisplayMode(GLUT_DOUBLE | GLUT_DEPTH);
    glutCreateWindow("");
    glMatrixMode(GL_PROJECTION);
    glOrtho(-8, 8, -8, 8, -8, 8);
    glMatrixMode(GL_MODELVIEW);
    textures();
    geometry("whole.xgs");
    geometry("cut.xgs");
    puts((const char *)gluErrorString(glGetError()));
    return 0;
}
