/* GL_BLEND and GL_DECAL over shaded colour, 1D, sub-images, tiny and over-large textures */
#include "grid.h"

static void quad(int shaded)
{
    glBegin(GL_TRIANGLE_STRIP);
    for (int i = 0; i < 4; i++) {
        glColor3f(1, shaded ? i % 2 : 1, shaded ? i / 2 : 1);
        glTexCoord2f(i % 2, i / 2);
        glVertex2f(i % 2 ? 0.95f : -0.95f, i / 2 ? 0.95f : -0.95f);
    }
    glEnd();
}

static void load(GLint format, int width, int height)
{
    static GLubyte image[512 * 512][4];
    for (int i = 0; i < width * height; i++) {
        int x = i % width * 255 / width, y = i / width * 255 / height;
        image[i][0] = 255 - x, image[i][1] = y, image[i][2] = (x + y) / 2, image[i][3] = x;
    }
    glTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, image);
}

static void draw(void)
{
    static const GLfloat line[4][3] = {{1, 0, 0}, {1, 1, 0}, {0, 1, 1}, {0.5f, 0, 1}};
    glEnable(GL_TEXTURE_2D);
    glEnable(GL_DEPTH_TEST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    cell(0); load(GL_RGB, 512, 512); quad(0);
    cell(1); load(GL_RGBA, 512, 512); quad(0);
    cell(2); load(GL_LUMINANCE, 512, 256); quad(1);
    cell(3); load(GL_INTENSITY, 2, 1); quad(1);
    cell(4); load(GL_RGB, 4, 8); quad(0);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 1, 3, 2, 2, GL_RGB, GL_FLOAT, line);
    cell(5); quad(0);

    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_DECAL);
    cell(6); load(GL_RGBA, 32, 32); quad(1);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_BLEND);
    cell(7); quad(1);
    glTexEnvfv(GL_TEXTURE_ENV, GL_TEXTURE_ENV_COLOR, (GLfloat[]){0.2f, 0.9f, 0.6f, 1});
    cell(8); quad(1);
    glEnable(GL_BLEND);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    cell(9); quad(1);
    cell(10); load(GL_LUMINANCE, 16, 16); quad(1);

    glDisable(GL_TEXTURE_2D);
    glEnable(GL_TEXTURE_1D);
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_REPLACE);
    glTexParameteri(GL_TEXTURE_1D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexImage1D(GL_TEXTURE_1D, 0, GL_RGB, 4, 0, GL_RGB, GL_FLOAT, line);
    cell(11); quad(0);
}
