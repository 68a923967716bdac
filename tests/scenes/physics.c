/* Drops bodies on the scenes that cli/tests/console/scenes.rs packs, and prints where they come to rest.
   With an argument, it also prints how long the steps took. */
#include <GL/glut.h>
#include <GL/physics.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

static const GLfloat GRAVITY[3] = {0, -9.81f, 0};
static GLUworldPS2 *world;
static int is_timed;

static void settle(const char *name, const GLUscenePS2 *scene)
{
    enum { MOST_STEPS = 600 };
    clock_t longest = 0, total = 0;
    int steps = 0, awake;
    do {
        const clock_t start = clock();
        awake = gluStepWorldPS2(world, 1.0f / 60, scene);
        const clock_t spent = clock() - start;
        longest = spent > longest ? spent : longest;
        total += spent;
    } while (awake && ++steps < MOST_STEPS);
    printf("%s: %d awake\n", name, awake);
    if (is_timed)
        printf("%d steps of %ld microseconds, and at most %ld\n", steps, (long)total / steps, (long)longest);
}

static GLint box(float x, float y, float z, float width, float height, float depth, float mass)
{
    const GLUbodyPS2 body = {GLU_BOX_PS2, {width / 2, height / 2, depth / 2}, {x, y, z}, mass, 0.6f, 0, 0, NULL};
    return gluAddBodyPS2(world, &body);
}

static float height_of(GLint body)
{
    GLUbodyStatePS2 state;
    gluGetBodyPS2(world, body, &state);
    return state.position[1];
}

/* The yard's floor is at y = 1. */
static void stack(const GLUscenePS2 *yard)
{
    static const GLfloat corners[] = {-1, 0, -1, 1, 0, -1, 0, 0, 1, 0, 1, 0};
    const GLUbodyPS2 pyramid = {GLU_CONVEX_PS2, {0}, {0, 12, 0}, 1, 0.6f, 0, 4, corners};
    GLfloat matrix[16];
    world = gluNewWorldPS2(GRAVITY);
    for (int i = 0; i < 10; i++)
        box(0.03f * (i % 3), 1.5f + 1.01f * i, 0, 1, 1, 1, 1);
    settle("ten crates", yard);
    printf("the top one is at %.1f\n", height_of(9));
    for (int i = 3; i < 10; i++)
        gluRemoveBodyPS2(world, i);
    const GLint roof = gluAddBodyPS2(world, &pyramid);
    GLUbodyStatePS2 state = {{0, 4.2f, 0.2f}, {0, 0, 0, 1}, {0}, {0}};
    gluSetBodyPS2(world, roof, &state);
    settle("a pyramid on three", yard);
    gluGetBodyMatrixPS2(world, roof, matrix);
    printf("its tip is at %.1f\n", matrix[5] + matrix[13]);
    gluDeleteWorldPS2(world);
}

static void join(GLint body, GLint other, float x, float y, int axis, float swing, float least, float most)
{
    GLUjointPS2 joint = {body, other, {x, y, 0}, {0}, swing, {least, most}, 30};
    joint.axis[axis] = 1;
    if (!gluAddJointPS2(world, &joint))
        puts(gluWorldErrorPS2(world));
}

static void rag_doll(const GLUscenePS2 *yard)
{
    enum { X, Y };
    static const GLfloat blow[3] = {30, 0, 60}, shoulder[3] = {0.1f, 2.9f, 0};
    const GLUbodyPS2 ball = {GLU_SPHERE_PS2, {0.11f}, {0, 3.16f, 0}, 5, 0.6f, 0, 0, NULL};
    world = gluNewWorldPS2(GRAVITY);
    const GLint hips = box(0, 2.55f, 0, 0.34f, 0.24f, 0.2f, 12);
    const GLint chest = box(0, 2.85f, 0, 0.36f, 0.34f, 0.22f, 20);
    const GLint head = gluAddBodyPS2(world, &ball);
    join(chest, hips, 0, 2.67f, Y, 30, -25, 25);
    join(head, chest, 0, 3.04f, Y, 40, -60, 60);
    for (int side = -1; side <= 1; side += 2) {
        const GLint thigh = box(0.1f * side, 2.2f, 0, 0.14f, 0.42f, 0.14f, 7);
        const GLint arm = box(0.34f * side, 2.96f, 0, 0.28f, 0.1f, 0.1f, 2);
        join(thigh, hips, 0.1f * side, 2.42f, Y, 60, -25, 25);
        join(arm, chest, 0.19f * side, 2.96f, X, 85, -25, 25);
        join(box(0.1f * side, 1.76f, 0, 0.12f, 0.42f, 0.12f, 4), thigh, 0.1f * side, 1.98f, X, 0, 0, 130);
        join(box(0.64f * side, 2.96f, 0, 0.28f, 0.08f, 0.08f, 1.5f), arm, 0.49f * side, 2.96f, Y, 0, -70, 70);
    }
    gluPushBodyPS2(world, chest, blow, shoulder);
    settle("a rag doll", yard);
    int lying = 0;
    for (int part = 0; part < 11; part++)
        lying += height_of(part) > 1.03f && height_of(part) < 1.45f;
    printf("%d parts lie on the floor\n", lying);
    gluDeleteWorldPS2(world);
}

static void trapdoor(void)
{
    world = gluNewWorldPS2(GRAVITY);
    const GLint door = box(1, 0, 0, 2, 0.1f, 2, 1);
    join(door, GLU_WORLD_PS2, 0, 0, 2, 0, -30, 0);
    settle("a trapdoor", NULL);
    printf("its middle is at %.2f\n", height_of(door));
    join(door, box(0, 0, 0, 1, 1, 1, -1), 0, 0, 2, 0, 0, 0);
    join(door, GLU_WORLD_PS2, 0, 0, 2, 200, 0, 0);
    gluDeleteWorldPS2(world);
}

/* A crate of 32 units is dropped at the start, and must end where the level's own sweep of that box ends. */
static void in_a_level(void)
{
    static const GLfloat gravity[3] = {0, -800, 0}, half_size[3] = {16, 16, 16};
    GLUscenePS2 *level = gluLoadScenePS2("walk.xgs");
    GLUsceneStartPS2 start;
    GLUsceneHitPS2 hit;
    gluGetSceneStartPS2(level, 0, &start);
    const GLfloat *from = start.position, below[3] = {from[0], from[1] - 999, from[2]};
    gluSweepSceneBoxPS2(level, from, below, half_size, &hit);
    world = gluNewWorldPS2(gravity);
    const GLint crate = box(from[0], from[1] + 40, from[2], 32, 32, 32, 1);
    settle("a crate in a level", level);
    printf("it is %.0f from the floor\n", fabsf(height_of(crate) - hit.position[1]));
}

int main(int count, char **arguments)
{
    is_timed = count > 1;
    glutInit(&count, arguments);
    glutCreateWindow("");
    const GLUscenePS2 *yard = gluLoadScenePS2("yard.xgs");
    stack(yard);
    rag_doll(yard);
    trapdoor();
    in_a_level();
    return 0;
}
