/* What the extensions' objects and queries say, against their specifications; and the formats that no other test draws */
#include "compare.h"

#define EXPECT(fact) (facts++, (fact) || printf("line %d: %s\n", __LINE__, #fact))

static int facts;
static GLubyte bytes[8192] ALIGNED;

static GLint get(GLenum name)
{
    GLint value = -1;
    glGetIntegerv(name, &value);
    return value;
}

static GLint of_buffer(GLenum name)
{
    GLint value = -1;
    glGetBufferParameteriv(GL_ARRAY_BUFFER, name, &value);
    return value;
}

static void buffers(void)
{
    GLuint name = new_buffer(GL_ARRAY_BUFFER, 40, bytes, GL_DYNAMIC_DRAW);
    GLubyte read[2];
    EXPECT(glIsBuffer(name) && !glIsBuffer(name + 1) && get(GL_ARRAY_BUFFER_BINDING) == (GLint)name);
    EXPECT(of_buffer(GL_BUFFER_SIZE) == 40 && of_buffer(GL_BUFFER_USAGE) == GL_DYNAMIC_DRAW && !of_buffer(GL_BUFFER_MAPPED));
    *(GLubyte *)glMapBufferRange(GL_ARRAY_BUFFER, 8, 1, GL_MAP_WRITE_BIT | GL_MAP_FLUSH_EXPLICIT_BIT) = 77;
    glFlushMappedBufferRange(GL_ARRAY_BUFFER, 0, 1);
    EXPECT(of_buffer(GL_BUFFER_MAPPED) && glUnmapBuffer(GL_ARRAY_BUFFER));
    glGetBufferSubData(GL_ARRAY_BUFFER, 8, 2, read);
    EXPECT(read[0] == 77 && read[1] == bytes[9]);
    glDeleteBuffers(1, &name);
    EXPECT(!glIsBuffer(name) && get(GL_ARRAY_BUFFER_BINDING) == 0);
}

static void fences(void)
{
    GLuint name;
    GLint status, condition;
    glGenFencesNV(1, &name);
    EXPECT(!glIsFenceNV(name));
    glSetFenceNV(name, GL_ALL_COMPLETED_NV), glFinish();
    glGetFenceivNV(name, GL_FENCE_STATUS_NV, &status), glGetFenceivNV(name, GL_FENCE_CONDITION_NV, &condition);
    EXPECT(glIsFenceNV(name) && status == GL_TRUE && condition == GL_ALL_COMPLETED_NV);
    glDeleteFencesNV(1, &name);
    EXPECT(!glIsFenceNV(name));
}

static void textures(void)
{
    GLubyte read[256 * 3];
    GLint format, bits;
    GLfloat width;
    new_texture(GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_COLOR_INDEX8_EXT, 8, 8, 0, GL_COLOR_INDEX, GL_UNSIGNED_BYTE, bytes);
    glColorTableEXT(GL_TEXTURE_2D, GL_RGB, 256, GL_RGB, GL_UNSIGNED_BYTE, bytes);
    glGetColorTableEXT(GL_TEXTURE_2D, GL_RGB, GL_UNSIGNED_BYTE, read);
    EXPECT(!memcmp(read, bytes, sizeof read));
    glGetColorTableParameterivEXT(GL_TEXTURE_2D, GL_COLOR_TABLE_FORMAT_EXT, &format);
    glGetColorTableParameterfvEXT(GL_TEXTURE_2D, GL_COLOR_TABLE_WIDTH_EXT, &width);
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_INDEX_SIZE_EXT, &bits);
    EXPECT(format == GL_RGB && width == 256 && bits == 8);

    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGB, 1, 1, 0, GL_BGRA_EXT, GL_UNSIGNED_BYTE, (GLubyte[]){1, 2, 3, 4});
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGB, GL_UNSIGNED_BYTE, read), glGetTexImage(GL_TEXTURE_2D, 0, GL_BGR_EXT, GL_UNSIGNED_BYTE, read + 4);
    EXPECT(read[0] == 3 && read[2] == 1 && read[4] == 1 && read[6] == 3);
    glDisable(GL_TEXTURE_2D);

    glActiveTextureARB(GL_TEXTURE1_ARB);
    EXPECT(get(GL_ACTIVE_TEXTURE_ARB) == GL_TEXTURE1_ARB && get(GL_CLIENT_ACTIVE_TEXTURE_ARB) == GL_TEXTURE0_ARB);
    glActiveTextureARB(GL_TEXTURE0_ARB);
    glBindTexture(GL_TEXTURE_CUBE_MAP_ARB, 70), glCurrentPaletteMatrixOES(5);
    EXPECT(get(GL_TEXTURE_BINDING_CUBE_MAP_ARB) == 70 && get(GL_CURRENT_PALETTE_MATRIX_OES) == 5);
    EXPECT(get(GL_MAX_TEXTURE_UNITS_ARB) == 2 && get(GL_MAX_PALETTE_MATRICES_OES) == 32 && get(GL_MAX_VERTEX_UNITS_OES) == 4);
    EXPECT(get(GL_MAX_CUBE_MAP_TEXTURE_SIZE_ARB) == get(GL_MAX_TEXTURE_SIZE));
}

static GLenum status_with(GLenum format, GLsizei side)
{
    GLuint texture = new_texture(GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, format, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, 0);
    glFramebufferTexture2DEXT(GL_FRAMEBUFFER_EXT, GL_COLOR_ATTACHMENT0_EXT, GL_TEXTURE_2D, texture, 0);
    glDisable(GL_TEXTURE_2D);
    return glCheckFramebufferStatusEXT(GL_FRAMEBUFFER_EXT);
}

static void framebuffers(void)
{
    GLint room = get(GL_TEXTURE_ROOM_PS2);
    GLuint page = glReserveVramPS2(3);
    EXPECT(get(GL_TEXTURE_ROOM_PS2) == room - 3 * 32);
    glReleaseVramPS2(page);

    glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, 4), glBindRenderbufferEXT(GL_RENDERBUFFER_EXT, 6);
    EXPECT(get(GL_FRAMEBUFFER_BINDING_EXT) == 4 && get(GL_RENDERBUFFER_BINDING_EXT) == 6);
    EXPECT(glCheckFramebufferStatusEXT(GL_FRAMEBUFFER_EXT) == GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT_EXT);
    glRenderbufferStorageEXT(GL_RENDERBUFFER_EXT, GL_DEPTH_COMPONENT, 32, 32);
    glFramebufferRenderbufferEXT(GL_FRAMEBUFFER_EXT, GL_DEPTH_ATTACHMENT_EXT, GL_RENDERBUFFER_EXT, 6);
    EXPECT(status_with(GL_RGB, 0) == GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT_EXT);
    EXPECT(status_with(GL_RGB, 16) == GL_FRAMEBUFFER_INCOMPLETE_DIMENSIONS_EXT);
    EXPECT(status_with(GL_LUMINANCE, 32) == GL_FRAMEBUFFER_UNSUPPORTED_EXT);
    EXPECT(status_with(GL_RGB, 32) == GL_FRAMEBUFFER_COMPLETE_EXT);
    glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, 0);
}

/* One page of indices, 128 wide. */
static int is_four_bits;

static void with_palette(void)
{
    glColorTableEXT(GL_TEXTURE_2D, GL_RGB, is_four_bits ? 16 : 256, GL_RGB, GL_UNSIGNED_BYTE, bytes);
    square(0, 0, 1, 1);
}

static void in_32_bit_order(void)
{
    new_texture(GL_NEAREST);
    glTexImageReferencePS2(GL_TEXTURE_2D, 0, is_four_bits ? GL_PSMT4_AS_CT32_PS2 : GL_PSMT8_AS_CT32_PS2, 128, 64 << is_four_bits, bytes);
    with_palette();
}

static void read_again_by_the_gs(void)
{
    GLint block;
    new_texture(GL_NEAREST);
    glTexImageReferencePS2(GL_TEXTURE_2D, 0, GL_PSMCT32_PS2, 64, 32, bytes), square(0, 0, 1, 1);
    glGetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_BLOCK_PS2, &block);
    new_texture(GL_NEAREST);
    glTexImageVramPS2(GL_TEXTURE_2D, is_four_bits ? GL_PSMT4_PS2 : GL_PSMT8_PS2, 128, 64 << is_four_bits, block);
    with_palette();
}

/* Rows count from the top, so the bottom one of 448 is odd. */
static void skipped_rows(void)
{
    GLubyte column[2][4];
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_SKIP_ODD_ROWS_PS2), glRectf(-1, -1, 1, 1), glDisable(GL_SKIP_ODD_ROWS_PS2);
    glReadPixels(9, 0, 1, 2, GL_RGBA, GL_UNSIGNED_BYTE, column);
    EXPECT(column[0][0] == 0 && column[1][0] == 255);
}

int main(void)
{
    open_window(GLUT_SINGLE);
    for (unsigned i = 0; i < sizeof bytes; i++)
        bytes[i] = scramble(i);
    skipped_rows(), buffers(), fences(), textures(), framebuffers();
    printf("%d facts, %s\n", facts, gluErrorString(glGetError()));
    compare("eight bits in 32-bit order", in_32_bit_order, read_again_by_the_gs);
    is_four_bits = 1;
    compare("four bits in 32-bit order", in_32_bit_order, read_again_by_the_gs);
    return 0;
}
