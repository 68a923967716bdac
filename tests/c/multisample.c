/* Two samples a pixel, against where each one lies */
#include <GL/glut.h>
#include <math.h>
#include <stdio.h>

enum { SIDE = 64 };

static GLubyte pixels[SIDE][SIDE][4];

static GLint get(GLenum name)
{
    GLint value = -1;
    glGetIntegerv(name, &value);
    return value;
}

/* Counts the pixels whose red is not the share of their samples that lie under the line y = 20.1 + 0.3 x. The samples
   are `apart` from the middle, up to the left and down to the right. Those within a step of the GS's are let off. */
static void check_edge(const char *name, float apart)
{
    int wrong = 0, halves = 0;
    glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            const float under = 20.1f + 0.3f * (x + 0.5f) - (y + 0.5f);
            const float first = under - 1.3f * apart, second = under + 1.3f * apart;
            const int covered = (pixels[y][x][0] + 64) / 128;
            wrong += fabsf(first) > 0.1f && fabsf(second) > 0.1f && covered != (first > 0) + (second > 0);
            halves += covered == 1;
        }
    printf("%s: %d wrong, %s\n", name, wrong, halves > 30 ? "smooth" : halves ? "patchy" : "sharp");
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

static void wedge(void)
{
    glColor3f(1, 0, 0);
    glBegin(GL_TRIANGLES);
    glVertex2f(-100, -9.9f), glVertex2f(100, -9.9f), glVertex2f(100, 50.1f);
    glEnd();
}

/* Its height is `bias`, and `slope` times how far under the line it is. */
static void sheet(float red, float slope, float bias)
{
    glColor3f(red, 0, 1 - red);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; corner++) {
        const float x = corner % 2 * SIDE, y = corner / 2 * SIDE;
        glVertex3f(x, y, bias + slope * (20.1f + 0.3f * x - y));
    }
    glEnd();
}

/* White, multiplied by a second texture of a colour that takes three passes. */
static void wedge_of_two_textures(void)
{
    static const GLfloat corners[] = {-100, -9.9f, 100, -9.9f, 100, 50.1f};
    static const GLubyte texels[2][4] = {{255, 255, 255}, {255, 0, 128}};
    for (int unit = 1; unit >= 0; unit--) {
        glActiveTextureARB(GL_TEXTURE0_ARB + unit), glClientActiveTextureARB(GL_TEXTURE0_ARB + unit);
        glBindTexture(GL_TEXTURE_2D, 1 + unit);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels[unit]);
        glEnable(GL_TEXTURE_2D);
        glTexCoordPointer(2, GL_FLOAT, 0, corners), glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    }
    glVertexPointer(2, GL_FLOAT, 0, corners), glEnableClientState(GL_VERTEX_ARRAY);
    glColor3f(1, 1, 1);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

int main(void)
{
    static const GLubyte bits[4] = {0x80}, green[4] = {0, 255, 0, 255};
    GLfloat depth;
    glutInitDisplayMode(GLUT_DOUBLE | GLUT_DEPTH | GLUT_MULTISAMPLE);
    glutCreateWindow("");
    printf("%d buffer, %d samples, %d bits of depth, %d free pages\n", get(GL_SAMPLE_BUFFERS),
           glutGet(GLUT_WINDOW_NUM_SAMPLES), get(GL_DEPTH_BITS), 512 - get(GL_TEXTURE_BASE_BLOCK_PS2) / 32);
    glDisable(GL_DITHER);
    glMatrixMode(GL_PROJECTION);
    glOrtho(0, 640, 0, 448, -100, 100);

    wedge();
    check_edge("an edge", 0.25f);
    glDisable(GL_MULTISAMPLE);
    wedge();
    check_edge("switched off", 0);
    glEnable(GL_MULTISAMPLE);

    glEnable(GL_DEPTH_TEST);
    sheet(1, 1, 0), sheet(0, -1, 0);
    check_edge("where two sheets cross", 0.25f);
    sheet(0, 1, 0);
    glDepthFunc(GL_GREATER);
    sheet(1, -1, 0);
    check_edge("with the test turned round between them", 0.25f);
    glDepthFunc(GL_LESS);
    sheet(0, 0, 60);
    glReadPixels(9, 9, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    printf("depth %.3f\n", depth);
    glDisable(GL_DEPTH_TEST);

    glClear(GL_COLOR_BUFFER_BIT);
    glColor3f(1, 0, 0);
    glRasterPos2i(1, 1), glBitmap(1, 1, 0, 0, 1, 0, bits), glDrawPixels(1, 1, GL_RGBA, GL_UNSIGNED_BYTE, green);
    glReadPixels(0, 1, 4, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    for (int x = 0; x < 4; x++)
        printf("%d,%d%c", pixels[0][x][0] / 32, pixels[0][x][1] / 32, x < 3 ? ' ' : '\n');

    glClear(GL_COLOR_BUFFER_BIT);
    wedge_of_two_textures();
    check_edge("two textures", 0.25f);
    printf("under it: %d %d %d\n", (pixels[5][5][0] + 32) / 64, (pixels[5][5][1] + 32) / 64, (pixels[5][5][2] + 32) / 64);
    puts((const char *)gluErrorString(glGetError()));
    return 0;
}
