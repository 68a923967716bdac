/* Rigid bodies and joints. docs/physics.md explains them. */
#pragma once

#include <GL/scene.h>

/* For a joint's other body. */
#define GLU_WORLD_PS2 (-2)

typedef struct GLUworldPS2 GLUworldPS2;

typedef struct {
    GLenum shape;    /* GLU_SPHERE_PS2, GLU_BOX_PS2 or GLU_CONVEX_PS2 */
    GLfloat size[3]; /* a sphere's radius, or half of each side of a box */
    GLfloat position[3];
    GLfloat mass; /* with 0, nothing moves it aside */
    GLfloat friction, bounce;
    GLsizei point_count; /* of a convex shape */
    const GLfloat *points;
} GLUbodyPS2;

typedef struct {
    GLfloat position[3];
    GLfloat rotation[4]; /* a quaternion: x, y, z and w */
    GLfloat velocity[3];
    GLfloat spin[3]; /* an axis times radians a second */
} GLUbodyStatePS2;

typedef struct {
    GLint body, other;
    GLfloat anchor[3], axis[3];
    GLfloat swing, twist[2]; /* in degrees */
    GLfloat damping;
} GLUjointPS2;

__BEGIN_DECLS

GLUworldPS2 *gluNewWorldPS2(const GLfloat gravity[3]);
void gluDeleteWorldPS2(GLUworldPS2 *world);
/* The cause of the last failure, or null. A call that fails gives -1 or GL_FALSE. */
const char *gluWorldErrorPS2(const GLUworldPS2 *world);

/* Gives the body's number. */
GLint gluAddBodyPS2(GLUworldPS2 *world, const GLUbodyPS2 *body);
GLboolean gluRemoveBodyPS2(GLUworldPS2 *world, GLint body);
GLboolean gluAddJointPS2(GLUworldPS2 *world, const GLUjointPS2 *joint);

GLboolean gluGetBodyPS2(GLUworldPS2 *world, GLint body, GLUbodyStatePS2 *state);
GLboolean gluSetBodyPS2(GLUworldPS2 *world, GLint body, const GLUbodyStatePS2 *state);
GLboolean gluGetBodyMatrixPS2(GLUworldPS2 *world, GLint body, GLfloat matrix[16]);
GLboolean gluPushBodyPS2(GLUworldPS2 *world, GLint body, const GLfloat impulse[3], const GLfloat point[3]);

/* Gives how many bodies were awake. The scene may be null. */
GLint gluStepWorldPS2(GLUworldPS2 *world, GLfloat seconds, const GLUscenePS2 *scene);

__END_DECLS
