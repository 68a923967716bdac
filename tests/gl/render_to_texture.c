/* Drawing into textures, with depth, culling, the scissor, pixels and reading back; and drawing with them */
#include "grid.h"

static GLuint texture(int width, int height)
{
    GLuint name;
    glGenTextures(1, &name), glBindTexture(GL_TEXTURE_2D, name);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, 0);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST), glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return name;
}

static void show(GLuint name)
{
    glEnable(GL_TEXTURE_2D), glBindTexture(GL_TEXTURE_2D, name), glColor3f(1, 1, 1);
    glBegin(GL_QUADS);
    for (int k = 0; k < 4; k++)
        glTexCoord2f(k == 1 || k == 2, k >= 2), glVertex2f(k == 1 || k == 2 ? 0.8f : -0.8f, k >= 2 ? 0.857f : -0.857f);
    glEnd();
    glDisable(GL_TEXTURE_2D);
}

static void draw(void)
{
    static GLubyte pixels[20][30][4];
    GLuint framebuffer, depth, textures[6];

    glGenFramebuffersEXT(1, &framebuffer), glGenRenderbuffersEXT(1, &depth);
    glBindRenderbufferEXT(GL_RENDERBUFFER_EXT, depth);
    glRenderbufferStorageEXT(GL_RENDERBUFFER_EXT, GL_DEPTH_COMPONENT24, 128, 128);
    glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, framebuffer);
    for (int i = 0; i < 6; i++) {
        int width = i == 5 ? 32 : 128, height = i == 5 ? 64 : 128;
        textures[i] = texture(width, height);
        glFramebufferTexture2DEXT(GL_FRAMEBUFFER_EXT, GL_COLOR_ATTACHMENT0_EXT, GL_TEXTURE_2D, textures[i], 0);
        glFramebufferRenderbufferEXT(GL_FRAMEBUFFER_EXT, GL_DEPTH_ATTACHMENT_EXT, GL_RENDERBUFFER_EXT, i < 4 ? depth : 0);
        if (glCheckFramebufferStatusEXT(GL_FRAMEBUFFER_EXT) != GL_FRAMEBUFFER_COMPLETE_EXT)
            return;
        glPushAttrib(GL_ALL_ATTRIB_BITS);
        glViewport(0, 0, width, height);
        glMatrixMode(GL_PROJECTION), glLoadIdentity(), glMatrixMode(GL_MODELVIEW), glLoadIdentity();
        glClearColor(0.1f * i, 0.4f, 0.2f, 1), glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        if (i == 1)
            glEnable(GL_CULL_FACE);
        if (i == 2)
            glEnable(GL_SCISSOR_TEST), glScissor(20, 30, 70, 50), glViewport(10, 20, 100, 80);
        if (i == 4)
            glRotatef(90, 0, 0, 1), show(textures[0]);
        glEnable(GL_DEPTH_TEST);
        glBegin(GL_TRIANGLES);
        glColor3f(1, 0, 0), glVertex3f(-0.9f, -0.8f, -0.5f), glVertex3f(0.6f, -0.6f, 0.5f), glColor3f(1, 1, 0), glVertex3f(-0.5f, 0.9f, 0);
        if (i < 4)
            glColor3f(0, 0.5f, 1), glVertex3f(-0.8f, -0.3f, 0.5f), glVertex3f(0.2f, 0.7f, 0), glVertex3f(0.9f, -0.9f, -0.5f);
        glEnd();
        if (i == 3) {
            glDisable(GL_DEPTH_TEST);
            glReadPixels(20, 90, 30, 20, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
            glRasterPos2f(0.25f, 0.5f), glDrawPixels(30, 20, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        }
        glPopAttrib();
    }
    glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, 0);
    for (int i = 0; i < 6; i++)
        cell(i), show(textures[i]);
    glDeleteTextures(6, textures), glDeleteRenderbuffersEXT(1, &depth), glDeleteFramebuffersEXT(1, &framebuffer);
}
