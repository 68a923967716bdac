/* A mipmapped floor that is seen almost edge on, with its horizon across the screen's diagonal. Its box is the whole
   screen, which must not be filled with the smallest tiles. */
#include <GL/glut.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

int main(void)
{
    static GLubyte white[8 * 8], row[640][4];
    glOpenScreenPS2(0, GLUT_NTSC_PS2, 32);
    memset(white, 255, sizeof white);
    gluBuild2DMipmaps(GL_TEXTURE_2D, GL_LUMINANCE, 8, 8, GL_LUMINANCE, GL_UNSIGNED_BYTE, white);
    glEnable(GL_TEXTURE_2D);
    glMatrixMode(GL_PROJECTION);
    gluPerspective(90, 640.0 / 448, 0.5, 2000);
    glRotatef(35, 0, 0, 1);

    int covered[2] = {0, 0};
    clock_t time = 0;
    for (int is_tiled = 0; is_tiled < 2; is_tiled++) {
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, is_tiled ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
        glClear(GL_COLOR_BUFFER_BIT);
        glFinish();
        const clock_t start = clock();
        glBegin(GL_TRIANGLES);
        glTexCoord2f(0, 0), glVertex3f(-4, -0.05f, -2);
        glTexCoord2f(9, 0), glVertex3f(4, -0.05f, -2);
        glTexCoord2f(0, 9), glVertex3f(0, -0.05f, -50);
        glEnd();
        glFinish();
        time = clock() - start;
        for (int y = 0; y < 448; y += 8) {
            glReadPixels(0, y, 640, 1, GL_RGBA, GL_UNSIGNED_BYTE, row);
            for (int x = 0; x < 640; x++)
                covered[is_tiled] += row[x][0] != 0;
        }
    }
    printf("the tiles cover it: %d\n", covered[0] > 100 && covered[1] == covered[0]);
    printf("it takes under 4 ms: %d\n", time < 4000);
    return 0;
}
