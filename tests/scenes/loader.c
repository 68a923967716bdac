/* Loads the scenes that cli/tests/console/scenes.rs packs, and prints what is drawn at places in them. */
#include <GL/glut.h>
#include <GL/scene.h>
#include <stdio.h>

static GLUsceneDrawnPS2 drawn;

/* The window is from -4 to 4 each way. */
static void draw(GLUscenePS2 *scene, const GLUsceneLimitsPS2 *limits)
{
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    gluDrawScenePS2(scene, limits, &drawn);
}

/* To the nearest 10. */
static void show(const char *name, float x, float y)
{
    GLubyte pixel[4];
    glReadPixels(320 + x * 80, 224 + y * 56, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    printf("%s: %d %d %d\n", name, (pixel[0] + 4) / 10 * 10, (pixel[1] + 4) / 10 * 10, (pixel[2] + 4) / 10 * 10);
}

static void textures(void)
{
    GLUscenePS2 *scene = gluLoadScenePS2("pair.xgs");
    draw(scene, NULL);
    show("grey", -1, 0);
    show("top left quarter", 0.25f, 0.75f);
    show("top right quarter", 0.75f, 0.75f);
    show("bottom left quarter, repeated", 1.25f, -0.75f);
    show("bottom right quarter, repeated", 1.75f, -0.75f);
    gluDeleteScenePS2(scene);
    scene = gluLoadScenePS2("mirrored.xgs");
    draw(scene, NULL);
    show("top left quarter, before the mirror", 0.25f, 0.75f);
    show("bottom right quarter, mirrored", 1.25f, -0.75f);
    show("bottom left quarter, mirrored", 1.75f, -0.75f);
    gluDeleteScenePS2(scene);
}

/* The plate is black, and its corners are the root of 2 from its middle. So a lamp there with a range of 2 gives
   (1 - 2/4)^2 of its colour, and one 1 above it with a range of 3 gives (1 - 3/9)^2. Of the blue ones, 20 reach it. */
static void lamps(void)
{
    GLUscenePS2 *scene = gluLoadScenePS2("plate.xgs");
    GLUsceneLampPS2 all[50] = {{{0, 0, 0}, 2, {0.8f, 0, 0}}, {{0, 0, 1}, 3, {0, 0.9f, 0}}};
    for (int i = 2; i < 50; i++)
        all[i] = (GLUsceneLampPS2){{i < 30 ? 9 : 0, 0, 0}, 2, {0, 0, 0.08f}};
    gluSetSceneLampsPS2(scene, 50, all);
    draw(scene, NULL);
    show("under lamps", 0, 0);
    gluSetSceneLampsPS2(scene, 0, NULL);
    draw(scene, NULL);
    show("without them", 0, 0);
    gluDeleteScenePS2(scene);
}

static void glass(void)
{
    GLUscenePS2 *scene = gluLoadScenePS2("glass.xgs");
    draw(scene, NULL);
    show("blue before red", 0, 0);
    glRotatef(180, 0, 1, 0);
    glFrontFace(GL_CW);
    draw(scene, NULL);
    show("red before blue", 0, 0);
    glFrontFace(GL_CCW);
    glLoadIdentity();
    gluDeleteScenePS2(scene);
}

static void skin(void)
{
    static const GLfloat quarter_turn_and_lift[16] = {0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, 2, 0, 1};
    GLUscenePS2 *scene = gluLoadScenePS2("arm.xgs");
    draw(scene, NULL);
    show("top left quarter, at rest", 0.25f, 0.75f);
    printf("posed: arm %d, leg %d\n", gluPoseScenePS2(scene, "arm", quarter_turn_and_lift),
           gluPoseScenePS2(scene, "leg", quarter_turn_and_lift));
    draw(scene, NULL);
    show("where it was", 0.25f, 0.75f);
    show("where it is", 0.25f, 1.25f);
    gluDeleteScenePS2(scene);
}

static void rail(void)
{
    const GLUsceneLimitsPS2 limits = {100, 1};
    GLUscenePS2 *scene = gluLoadScenePS2("rail.xgs");
    GLfloat point[3];
    GLUsceneInfoPS2 info;
    gluGetSceneInfoPS2(scene, &info);
    printf("%u triangles from x = %.0f to %.0f, and a rail of %.1f\n", info.triangles, info.low[0], info.high[0], info.rail_length);
    gluSceneRailPointPS2(scene, 20, point);
    printf("rail's end: %.2f %.2f %.2f\n", point[0], point[1], point[2]);
    gluRideScenePS2(scene, 3, point);
    printf("rail point: %.2f %.2f %.2f\n", point[0], point[1], point[2]);
    for (int frame = 0; frame < 3; frame++) {
        draw(scene, &limits);
        printf("%u triangles, %u uploads, %u untextured\n", drawn.triangles, drawn.uploads, drawn.untextured);
        show("top left quarter", 0.25f, 0.75f);
    }
    gluDeleteScenePS2(scene);
}

static void probe(const GLUscenePS2 *scene, float x)
{
    const GLfloat above[3] = {x, 9, 1}, below[3] = {x, -9, 1};
    GLUsceneHitPS2 hit;
    if (gluCastSceneRayPS2(scene, above, below, &hit))
        printf("floor at %.0f: %.2f, normal's x %.2f\n", x, hit.position[1], hit.normal[0]);
    else
        printf("floor at %.0f: not in memory\n", x);
}

static void hexagons(void)
{
    static const GLfloat west[3] = {-30, 0, 1}, east[3] = {30, 0, 1};
    GLUscenePS2 *scene = gluLoadScenePS2("floor.xgs");
    gluJumpScenePS2(scene, west);
    probe(scene, -30);
    probe(scene, 30);
    while (gluFollowScenePS2(scene, east) == 0)
        glutSwapBuffers();
    probe(scene, -30);
    probe(scene, 30);
    gluDeleteScenePS2(scene);
}

int main(void)
{
    glutInitDisplayMode(GLUT_DOUBLE | GLUT_RGB | GLUT_DEPTH);
    glutCreateWindow("");
    glMatrixMode(GL_PROJECTION);
    glOrtho(-4, 4, -4, 4, -20, 20);
    glMatrixMode(GL_MODELVIEW);
    textures();
    lamps();
    glass();
    skin();
    rail();
    hexagons();
    if (!gluLoadScenePS2("absent.xgs"))
        puts(gluSceneErrorPS2());
    printf("depth test %d, %s\n", glIsEnabled(GL_DEPTH_TEST), gluErrorString(glGetError()));
    return 0;
}
