/* Draws four views of a scene with cubes that pass through it. With a second argument, there is no depth buffer. */
#include <GL/glut.h>
#include <GL/scene.h>
#include <stdio.h>

enum { CUBES = 4 };

static void draw_cube(GLuint index, void *objects)
{
    const GLfloat *centre = ((GLUsceneObjectPS2 *)objects)[index].centre;
    glPushMatrix();
    glTranslatef(centre[0], centre[1], centre[2]);
    glRotatef(40.0f * index, 1, 2, 0);
    glColor3f(1, 1 - 0.25f * index, 1);
    glutSolidCube(1.4);
    glPopMatrix();
}

int main(int count, char **arguments)
{
    static const GLfloat middle[3] = {0, 0, 20};
    static GLUsceneObjectPS2 cubes[CUBES] = {
        {{0.2f, 0.5f, 23.4f}, 1.22f}, {{3, 0.4f, 22}, 1.22f}, {{-3.5f, 2, 21}, 1.22f}, {{1, 5.5f, 18}, 1.22f}};
    GLint bits, blocks;
    glutInitDisplayMode(GLUT_DOUBLE | (count > 2 ? GLUT_NO_DEPTH_PS2 : GLUT_DEPTH));
    glutCreateWindow("");
    glGetIntegerv(GL_DEPTH_BITS, &bits);
    glGetIntegerv(GL_TEXTURE_BASE_BLOCK_PS2, &blocks);
    GLUscenePS2 *scene = gluLoadScenePS2(arguments[1]);
    gluJumpScenePS2(scene, middle);
    glMatrixMode(GL_PROJECTION);
    gluPerspective(50, 4.0 / 3, 1, 50);
    glMatrixMode(GL_MODELVIEW);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_CULL_FACE);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (int view = 0; view < 4; view++) {
        glViewport(view % 2 * 320, view / 2 * 224, 320, 224);
        glLoadIdentity();
        glTranslatef(0, -1.5f, -13 + 2 * view);
        glRotatef(10 + 12 * view, 1, 0, 0);
        glRotatef(20 + 100 * view, 0, 1, 0);
        glTranslatef(0, 0, -middle[2]);
        gluDrawSceneWithObjectsPS2(scene, NULL, NULL, CUBES, cubes, draw_cube, cubes);
    }
    printf("%d bits of depth, %d free pages, clip plane %d, %s\n", bits, 512 - blocks / 32, glIsEnabled(GL_CLIP_PLANE0),
           gluErrorString(glGetError()));
    glutSwapBuffers();
    glFinish();
    for (const int start = glutGet(GLUT_ELAPSED_TIME); glutGet(GLUT_ELAPSED_TIME) < start + 40;)
        continue;
    return 0;
}
