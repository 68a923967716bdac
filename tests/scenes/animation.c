/* Plays the scene that cli/tests/console/scenes.rs animates, and prints the box round what is drawn. */
#include <GL/glut.h>
#include <GL/scene.h>
#include <stdio.h>

enum { PIXELS_A_UNIT = 20, SIDE = 16 * PIXELS_A_UNIT };
enum { SLIDE, TURN, STRETCH };

static GLUscenePS2 *scene;

static void show(const char *name, GLsizei count, const GLUscenePlayPS2 *plays)
{
    static GLubyte pixels[SIDE][SIDE][4];
    int left = SIDE, right = 0, bottom = SIDE, top = 0;
    const GLboolean is_played = gluAnimateScenePS2(scene, count, plays);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    gluDrawScenePS2(scene, NULL, NULL);
    glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            if (pixels[y][x][0]) {
                left = x < left ? x : left;
                right = x >= right ? x + 1 : right;
                bottom = y < bottom ? y : bottom;
                top = y + 1;
            }
    printf("%s: %d, x from %g to %g, y from %g to %g\n", name, is_played, (double)left / PIXELS_A_UNIT - 8,
           (double)right / PIXELS_A_UNIT - 8, (double)bottom / PIXELS_A_UNIT - 8, (double)top / PIXELS_A_UNIT - 8);
}

int main(void)
{
    static const GLfloat lift[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 3, 0, 1};
    GLUsceneAnimationPS2 animation;
    glutInitDisplayMode(GLUT_DOUBLE | GLUT_RGB | GLUT_DEPTH);
    glutCreateWindow("");
    glViewport(0, 0, SIDE, SIDE);
    glMatrixMode(GL_PROJECTION);
    glOrtho(-8, 8, -8, 8, -8, 8);
    glMatrixMode(GL_MODELVIEW);
    scene = gluLoadScenePS2("moving.xgs");
    for (GLuint index = 0; gluGetSceneAnimationPS2(scene, index, &animation); index++)
        printf("%s lasts %g\n", animation.name, animation.seconds);

    show("at rest", 0, NULL);
    show("slid halfway", 1, (GLUscenePlayPS2[]){{SLIDE, 1, 1}});
    show("the same, a round later and at half weight", 1, (GLUscenePlayPS2[]){{SLIDE, 3, 0.5f}});
    show("stretched", 1, (GLUscenePlayPS2[]){{STRETCH, 1, 1}});
    show("all three", 3, (GLUscenePlayPS2[]){{SLIDE, 2, 1}, {TURN, 2, 1}, {STRETCH, 2, 1}});
    gluPoseScenePS2(scene, "plate", lift);
    show("turned, and lifted in its own space", 1, (GLUscenePlayPS2[]){{TURN, 2, 1}});
    show("lifted, with no such animation", 1, (GLUscenePlayPS2[]){{3, 0, 1}});
    printf("%s\n", gluErrorString(glGetError()));
    return 0;
}
