/* Calls of the extensions in a scrambled order, sound or not. None may crash or hang, or spoil a drawing after them. */
#include "sheet.h"

static unsigned seed;

static unsigned below(unsigned limit)
{
    return scramble(++seed) % limit;
}

#define PICK(...) ((const int[]){__VA_ARGS__}[below(sizeof((int[]){__VA_ARGS__}) / sizeof(int))])

static GLubyte data[1 << 16] ALIGNED;

static void point_an_array(void)
{
    int size = 1 + below(4), stride = PICK(0, 0, 4, 6, 12, 16, 20), type = PICK(GL_FLOAT, GL_FLOAT, GL_SHORT, GL_BYTE, GL_UNSIGNED_BYTE);
    const GLvoid *offset = OFFSET(PICK(0, 0, 16, 4, 2, 4000));
    glBindBuffer(GL_ARRAY_BUFFER, 1 + below(3));
    switch (below(11)) {
    case 0: glVertexPointer(size, type, stride, offset); break;
    case 1: glNormalPointer(type, stride, offset); break;
    case 2: glColorPointer(size, type, stride, offset); break;
    case 3: glTexCoordPointer(size, type, stride, offset); break;
    case 4: glWeightPointerOES(size, type, stride, offset); break;
    case 5: glMatrixIndexPointerOES(size, GL_UNSIGNED_BYTE, stride, offset); break;
    case 6: glMorphVertexPointerPS2(size, type, stride, offset); break;
    case 7: glMorphNormalPointerPS2(type, stride, offset); break;
    case 8: glMorphColorPointerPS2(size, type, stride, offset); break;
    case 9: glInstancePositionPointerPS2(size, stride, offset); break;
    default: glInstanceColorPointerPS2(stride, offset);
    }
}

static void any_call(void)
{
    int side = 1 << below(9), mode = below(12), count = PICK(0, 1, 2, 3, 4, 7, 24, 25, 47, 48, 49, 100);
    int capability = PICK(GL_LIGHTING, GL_TEXTURE_2D, GL_TEXTURE_2D, GL_FOG, GL_BLEND, GL_DEPTH_TEST, GL_CULL_FACE, GL_STENCIL_TEST,
                          GL_NORMALIZE, GL_MATRIX_PALETTE_OES, GL_TEXTURE_CUBE_MAP_ARB, GL_PRIMITIVE_RESTART, GL_CLIP_PLANE0);
    int array = PICK(GL_NORMAL_ARRAY, GL_COLOR_ARRAY, GL_TEXTURE_COORD_ARRAY, GL_WEIGHT_ARRAY_OES, GL_MATRIX_INDEX_ARRAY_OES,
                     GL_MORPH_VERTEX_ARRAY_PS2, GL_MORPH_NORMAL_ARRAY_PS2, GL_MORPH_COLOR_ARRAY_PS2, GL_INSTANCE_COLOR_ARRAY_PS2);
    int operation = PICK(GL_KEEP, GL_KEEP, GL_INCR, GL_REPLACE, GL_INVERT), format = GL_PSMCT32_PS2 + below(6);

    mode = mode < 10 ? mode : GL_SPRITES_PS2;
    switch (below(40)) {
    case 0: glEnable(capability); break;
    case 1: case 2: glDisable(capability); break;
    case 3: glEnableClientState(array); break;
    case 4: glDisableClientState(array); break;
    case 5: case 6: case 7: case 8: point_an_array(); break;
    case 9: glBufferData(GL_ARRAY_BUFFER, sizeof points, points, PICK(GL_STATIC_DRAW, GL_STREAM_DRAW)); break;
    case 10: glBufferSubData(GL_ARRAY_BUFFER, 0, PICK(16, sizeof points), points); break;
    case 11: glActiveTextureARB(GL_TEXTURE0_ARB + !below(3)); break;
    case 12: glClientActiveTextureARB(GL_TEXTURE0_ARB + below(2)); break;
    case 13:
        glBindTexture(GL_TEXTURE_2D, 1 + below(4));
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
        break;
    case 14:
        glTexImage2D(GL_TEXTURE_2D, 0, PICK(GL_RGBA, GL_LUMINANCE, GL_COLOR_INDEX4_EXT, GL_COLOR_INDEX8_EXT), side, 1 << below(7), 0,
                     PICK(GL_RGBA, GL_COLOR_INDEX), GL_UNSIGNED_BYTE, data);
        break;
    case 15: glTexImageReferencePS2(GL_TEXTURE_2D, 0, format, side, 1 << below(7), data); break;
    case 16: glColorTableEXT(GL_TEXTURE_2D, PICK(GL_RGBA, GL_ALPHA), side, GL_RGBA, GL_UNSIGNED_BYTE, data); break;
    case 17: glColorTableReferencePS2(GL_TEXTURE_2D, side, data); break;
    case 18: glTexSubImage2D(GL_TEXTURE_2D, 0, below(3), below(3), 2, 2, PICK(GL_RGBA, GL_COLOR_INDEX), GL_UNSIGNED_BYTE, data); break;
    case 19: glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, pictures); break;
    case 20: glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, PICK(GL_MODULATE, GL_DECAL, GL_BLEND, GL_ADD, GL_HIGHLIGHT_PS2)); break;
    case 21: glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, !below(4)); break;
    case 22: glFramebufferTexture2DEXT(GL_FRAMEBUFFER_EXT, GL_COLOR_ATTACHMENT0_EXT, GL_TEXTURE_2D, below(5), 0); break;
    case 23: below(2) ? (void)glReserveVramPS2(below(30)) : glReleaseVramPS2(511 - below(60)); break;
    case 24: glStencilFunc(PICK(GL_ALWAYS, GL_ALWAYS, GL_EQUAL, GL_NOTEQUAL), below(2), ~0u), glStencilOp(GL_KEEP, GL_KEEP, operation); break;
    case 25: glBoundingSpherePS2(0, 0, 0, PICK(-1, -1, 100000)); break;
    case 26: glTexOffsetPS2(below(2), 0), glMorphPS2(0.5f); break;
    case 27: glDeleteTextures(1, (GLuint[]){1 + below(4)}); break;
    case 28: glGsRegisterPS2(0x3f, 0); break;
    case 29: glCallList(1); break;
    case 30: below(2) ? glFlush() : glRectf(0, 0, 0.2f, 0.2f); break;
    case 31: case 32: glDrawArraysInstanced(mode, below(3), count, PICK(0, 1, 9, 50)); break;
    case 33: glDrawElementsInstanced(mode, count, GL_UNSIGNED_SHORT, indices + 30, 3); break;
    case 34: case 35: glDrawElements(mode, count, GL_UNSIGNED_SHORT, indices); break;
    default: glDrawArrays(mode, below(6), count);
    }
}

static void from_buffers(void)
{
    set_style(), store_sheet(GL_STATIC_DRAW);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, COUNT);
}

static void listed(void)
{
    set_style(), glCallList(1);
}

/* In a corner, so that wild triangles take no time. */
static void scramble_state(void)
{
    glEnable(GL_SCISSOR_TEST), glScissor(0, 0, 32, 32);
    glPrimitiveRestartIndex(RESTART), glEnable(GL_LIGHT0);
    glEnableClientState(GL_VERTEX_ARRAY), glEnableClientState(GL_INSTANCE_POSITION_ARRAY_PS2);
    for (int i = 0; i < 100; i++)
        point_an_array();
    for (int i = 0; i < 300; i++)
        any_call();
    glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, 0);
    for (int page = 400; page < 512; page++)
        glReleaseVramPS2(page);
    glDeleteTextures(4, (GLuint[]){1, 2, 3, 4});
}

int main(void)
{
    open_window(GLUT_SINGLE | GLUT_STENCIL);
    make_sheet();
    glNewList(1, GL_COMPILE), glBegin(GL_TRIANGLE_STRIP);
    for (int i = 0; i < COUNT; i++)
        sheet_vertex(i);
    glEnd(), glEndList();
    for (int i = 0; i < 3; i++)
        new_buffer(GL_ARRAY_BUFFER, sizeof points, points, GL_STATIC_DRAW);
    for (int round = 0; round < 40; round++)
        draw_side(0, scramble_state);
    glGetError();
    compare_styles("afterwards", from_buffers, listed);
    return 0;
}
