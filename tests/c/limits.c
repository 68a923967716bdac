/* What the GL library does at its limits, and selection. */
#include <GL/glut.h>
#include <stdio.h>
#include <time.h>

enum { FIELD = CLOCKS_PER_SEC / 59 };

static void report(const char *what)
{
    printf("%s: %s\n", what, (const char *)gluErrorString(glGetError()));
}

/* Six megabytes of vertices, and then one rectangle that must still be drawn. */
static void long_frame(void)
{
    GLubyte pixel[4];
    glBegin(GL_POINTS);
    for (int i = 0; i < 100000; i++)
        glVertex2f(0, 0);
    glEnd();
    glColor3ub(10, 20, 30);
    glRectf(-1, -1, 1, 1);
    glReadPixels(5, 5, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    printf("%d %d %d\n", pixel[0], pixel[1], pixel[2]);
    report("a frame larger than all the DMA buffers");
}

/* Swapping must not wait for the frame that it ends. */
static void overlap(void)
{
    glFinish();
    clock_t start = clock();
    for (int i = 0; i < 200; i++)
        glRectf(-1, -1, 1, 1);
    glutSwapBuffers();
    clock_t swapped = clock();
    glFinish();
    printf("the EE was free for most of the drawing: %d\n", 10 * (swapped - start) < clock() - swapped - FIELD);
}

static void full_heap(void)
{
    GLuint names[16];
    void *blocks = NULL;
    glGenTextures(16, names);
    for (int i = 0; i < 16; i++) {
        glBindTexture(GL_TEXTURE_2D, names[i]);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1024, 1024, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    }
    report("64 MB of textures");

    for (size_t size = 1 << 20; size >= sizeof blocks; size /= 2)
        for (void **block; (block = malloc(size)); blocks = block)
            *block = blocks;
    glNewList(1, GL_COMPILE);
    GLenum error = glGetError();
    for (void *next; blocks; blocks = next)
        next = *(void **)blocks, free(blocks);
    printf("a list with no memory at all: %s\n", (const char *)gluErrorString(error));

    glNewList(1, GL_COMPILE);
    glBegin(GL_POINTS);
    for (int i = 0; i < 300000; i++)
        glVertex2f(0, 0);
    glEnd();
    glEndList();
    report("a list larger than what is left");

    glDeleteTextures(16, names);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 1024, 1024, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    report("after deleting the textures");
}

static void eviction(void)
{
    GLuint names[6];
    GLboolean resident[6] = {1, 1, 1, 1, 1, 1};
    glGenTextures(6, names);
    glEnable(GL_TEXTURE_2D);
    for (int i = 0; i < 6; i++) { /* five fit */
        glBindTexture(GL_TEXTURE_2D, names[i]);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_PRIORITY, i == 0 ? 1 : 0.5f);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 256, 128, 0, GL_RGB, GL_UNSIGNED_BYTE, NULL);
        glRectf(0, 0, 0.1f, 0.1f);
    }
    glDisable(GL_TEXTURE_2D);
    glAreTexturesResident(6, names, resident);
    for (int i = 0; i < 6; i++)
        putchar(resident[i] ? 'R' : '-');
    puts(": the oldest of low priority went");
}

static void selection(void)
{
    GLuint hits[16];
    glNewList(2, GL_COMPILE);
    glRectf(-3, -3, 3, 3);
    glEndList();
    glSelectBuffer(16, hits);
    glRenderMode(GL_SELECT);
    glPushName(7);
    glRectf(2, 2, 3, 3);
    glLoadName(8);
    glTranslatef(0, 0, 0.5f);
    glCallList(2);
    int count = glRenderMode(GL_RENDER);
    printf("%d hit: name %u at depth %.2f\n", count, hits[3], hits[1] / 4294967295.0);
}

int main(int argc, char **argv)
{
    glutInit(&argc, argv);
    glutInitDisplayMode(GLUT_DOUBLE);
    glutCreateWindow("limits");
    long_frame();
    overlap();
    eviction();
    selection();
    full_heap();
    return 0;
}
