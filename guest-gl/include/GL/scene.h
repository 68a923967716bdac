/* Scenes that `xgkick pack` has made. docs/scenes.md explains them. */
#pragma once

#include <GL/gl.h>

typedef struct GLUscenePS2 GLUscenePS2;

typedef struct {
    GLfloat low[3], high[3];
    GLuint triangles;
    GLfloat hexagon_radius, rail_length; /* 0 if it has none */
} GLUsceneInfoPS2;

typedef struct {
    GLfloat depth;
    GLuint uploads;
} GLUsceneLimitsPS2;

typedef struct {
    GLuint triangles, uploads, untextured;
} GLUsceneDrawnPS2;

typedef struct {
    GLfloat position[3], normal[3];
} GLUsceneHitPS2;

typedef struct {
    GLfloat position[3], range, color[3];
} GLUsceneLampPS2;

typedef struct {
    GLfloat position[3];
    GLfloat yaw; /* degrees to the left of looking along -z */
} GLUsceneStartPS2;

typedef struct {
    const char *name; /* it lasts as long as the scene */
    GLfloat seconds;
} GLUsceneAnimationPS2;

typedef struct {
    GLuint animation;
    GLfloat seconds; /* past its end, an animation starts again */
    GLfloat weight;
} GLUscenePlayPS2;

typedef struct {
    GLfloat centre[3], radius;
} GLUsceneObjectPS2;

__BEGIN_DECLS

/* Null if it fails. A pointer for results may be null in any call, and so may the limits. */
GLUscenePS2 *gluLoadScenePS2(const char *path);
/* The file and the cause of the last failure, until the next. */
const char *gluSceneErrorPS2(void);
void gluDeleteScenePS2(GLUscenePS2 *scene);
void gluGetSceneInfoPS2(const GLUscenePS2 *scene, GLUsceneInfoPS2 *info);
void gluDrawScenePS2(GLUscenePS2 *scene, const GLUsceneLimitsPS2 *limits, GLUsceneDrawnPS2 *drawn);
/* `draw` is given an object's index and `data`. It must not use this scene. */
void gluDrawSceneWithObjectsPS2(GLUscenePS2 *scene, const GLUsceneLimitsPS2 *limits, GLUsceneDrawnPS2 *drawn,
                                GLsizei count, const GLUsceneObjectPS2 *objects,
                                void (*draw)(GLuint, void *), void *data);
/* They are copied, and replace those that it had. */
void gluSetSceneLampsPS2(GLUscenePS2 *scene, GLsizei count, const GLUsceneLampPS2 *lamps);

/* 1 if the hexagons round the point are in, 0 while they are on their way, and -1 if one fails to load. */
GLint gluFollowScenePS2(GLUscenePS2 *scene, const GLfloat point[3]);
GLboolean gluJumpScenePS2(GLUscenePS2 *scene, const GLfloat point[3]);

/* These are false if there is no rail, no hit or no such joint. */
GLboolean gluSceneRailPointPS2(const GLUscenePS2 *scene, GLfloat distance, GLfloat point[3]);
GLboolean gluRideScenePS2(GLUscenePS2 *scene, GLfloat distance, GLfloat point[3]);
GLboolean gluCastSceneRayPS2(const GLUscenePS2 *scene, const GLfloat from[3], const GLfloat to[3],
                             GLUsceneHitPS2 *hit);
GLboolean gluPoseScenePS2(GLUscenePS2 *scene, const char *joint, const GLfloat matrix[16]);

/* These are false if there is no such animation. */
GLboolean gluGetSceneAnimationPS2(const GLUscenePS2 *scene, GLuint index, GLUsceneAnimationPS2 *animation);
GLboolean gluAnimateScenePS2(GLUscenePS2 *scene, GLsizei count, const GLUscenePlayPS2 *plays);

/* For levels. The first two are false if there is no such start, or no hit. */
GLboolean gluGetSceneStartPS2(const GLUscenePS2 *scene, GLuint index, GLUsceneStartPS2 *start);
GLboolean gluSweepSceneBoxPS2(const GLUscenePS2 *scene, const GLfloat from[3], const GLfloat to[3],
                              const GLfloat half_size[3], GLUsceneHitPS2 *hit);
void gluSetSceneTimePS2(GLUscenePS2 *scene, GLfloat seconds);

__END_DECLS
