/* Paletted textures, textures by reference, regions and levels of detail, against plain RGBA textures */
#include "compare.h"

static int width, height, entries;
static GLenum environment = GL_MODULATE;
static GLubyte indices[256 * 256], table[256][4], colors[256 * 256][4] ALIGNED;

static void choose(int new_width, int new_height, int new_entries)
{
    width = new_width, height = new_height, entries = new_entries;
    for (int i = 0; i < 1024; i++)
        table[i / 4][i % 4] = scramble(i + width);
    for (int i = 0; i < width * height; i++)
        indices[i] = scramble(i) % entries;
}

static void show(void)
{
    glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, environment);
    glColor3f(1, 0.8f, 0.6f);
    square(0.001f, 0.001f, 1.001f, 1.001f);
}

static void plain(void)
{
    for (int i = 0; i < width * height; i++)
        memcpy(colors[i], table[indices[i]], 4);
    new_texture(GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, colors);
    show();
}

static void paletted(void)
{
    GLenum format = entries == 16 ? GL_COLOR_INDEX4_EXT : GL_COLOR_INDEX8_EXT;
    new_texture(GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, GL_COLOR_INDEX, GL_UNSIGNED_BYTE, indices);
    glColorTableEXT(GL_TEXTURE_2D, GL_RGBA, entries, GL_RGBA, GL_UNSIGNED_BYTE, table);
    show();
}

/* Each change comes after a drawing that needs things as they were. */
static void changed(void)
{
    GLubyte patch[3][8] = {{1, 2, 3, 4, 5, 6, 7, 8}, {9, 10, 11, 12, 13, 14, 15}};
    paletted();
    for (int turn = 0; turn < 40; turn++) {
        memcpy(table[4], table[5 + turn % 7], 4), table[5][0] += 37;
        glColorSubTableEXT(GL_TEXTURE_2D, 4, 2, GL_RGBA, GL_UNSIGNED_BYTE, table[4]);
        glRectf(0, 0, 0.1f, 0.1f);
    }
    glTexSubImage2D(GL_TEXTURE_2D, 0, 5, 7, 8, 3, GL_COLOR_INDEX, GL_UNSIGNED_BYTE, patch);
    for (int row = 0; row < 3; row++)
        memcpy(indices + (7 + row) * width + 5, patch[row], 8);
    show();
}

static GLenum layout;

static void referred(void)
{
    static GLubyte texels[256 * 256 * 4] ALIGNED, clut[256][4] ALIGNED;
    glFinish();
    for (int i = 0; i < entries; i++) {
        int place = entries == 16 ? i : (i & 0xe7) | (i & 8) << 1 | (i & 16) >> 1;
        for (int k = 0; k < 3 && layout == GL_PSMCT16_PS2; k++)
            table[i][k] &= 0xf8;
        memcpy(clut[place], table[i], 3), clut[place][3] = (table[i][3] + 1) / 2;
    }
    for (int i = 0; i < width * height; i++) {
        const GLubyte *color = table[indices[i]];
        if (layout == GL_PSMT8_PS2)
            texels[i] = indices[i];
        else if (layout == GL_PSMT4_PS2)
            texels[i / 2] = indices[i & ~1] | indices[i | 1] << 4;
        else if (layout == GL_PSMCT16_PS2)
            ((GLushort *)texels)[i] = color[0] >> 3 | color[1] << 2 | color[2] << 7;
        else
            memcpy(texels + 4 * i, color, 4);
    }
    new_texture(GL_NEAREST);
    glTexImageReferencePS2(GL_TEXTURE_2D, 0, layout, width, height, texels);
    glColorTableReferencePS2(GL_TEXTURE_2D, entries, clut);
    show();
}

/* The sixteen by eight texels from (16, 24) of a larger texture, and those alone. */
static GLenum wrap;
static int is_alone;

static void region(void)
{
    choose(64, 64, 256), plain();
    if (!(is_alone ^= 1)) {
        glPixelStorei(GL_UNPACK_ROW_LENGTH, 64);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 16, 8, 0, GL_RGBA, GL_UNSIGNED_BYTE, colors[24 * 64 + 16]);
        glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    }
    GLenum mode = is_alone ? wrap : wrap == GL_REGION_CLAMP_PS2 ? GL_CLAMP_TO_EDGE : GL_REPEAT;
    glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_REGION_PS2, (GLint[]){16, 24, 16, 8});
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, mode), glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, mode);
    is_alone ? square(0.001f, 0.001f, 0.751f, 0.751f) : square(-0.996f, -2.992f, 2.004f, 3.008f);
}

/* Each level is one colour. A texel of the first covers four pixels, at a distance of three. */
static GLenum lod_mode;
static int level, bias, shift, max_level = 1000;

static void level_picked(void)
{
    new_texture(GL_NEAREST);
    glColorTableEXT(GL_TEXTURE_2D, GL_RGB, 256, GL_RGBA, GL_UNSIGNED_BYTE, table);
    for (int each = 0; each <= 6 && each <= max_level; each++) {
        memset(indices, each, 64 * 64);
        glTexImage2D(GL_TEXTURE_2D, each, GL_COLOR_INDEX8_EXT, 64 >> each, 64 >> each, 0, GL_COLOR_INDEX, GL_UNSIGNED_BYTE, indices);
    }
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST_MIPMAP_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_LOD_MODE_PS2, lod_mode);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_LOD_BIAS, bias);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_LOD_SHIFT_PS2, shift);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, max_level);
    square(0, 0, 0.75f, 0.75f);
}

static void level_expected(void)
{
    glColor3ubv(table[level]);
    square(0, 0, 1, 1);
}

int main(void)
{
    const int cases[][3] = {{8, 8, 256}, {16, 16, 256}, {256, 32, 256}, {32, 256, 256}, {16, 8, 16}, {64, 128, 16}, {256, 256, 16}};
    const int layouts[][2] = {{GL_PSMCT32_PS2, 256}, {GL_PSMCT16_PS2, 256}, {GL_PSMT8_PS2, 256}, {GL_PSMT4_PS2, 16}};
    static GLubyte read[256 * 256][4];
    char label[60];

    open_window(GLUT_SINGLE);
    for (int i = 0; i < 7; i++) {
        choose(cases[i][0], cases[i][1], cases[i][2]);
        sprintf(label, "%d by %d in %d colours", width, height, entries);
        compare(label, paletted, plain);
    }
    paletted();
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, read);
    printf("read back: %s\n", memcmp(read[12345], colors[12345], 3) ? "wrong" : "same");
    choose(32, 32, 256), compare("changed", changed, plain);
    environment = GL_DECAL, compare("as a decal", paletted, plain);
    environment = GL_MODULATE;
    for (int i = 0; i < 4; i++) {
        choose(64, 32, layouts[i][1]), layout = layouts[i][0];
        sprintf(label, "by reference %d", i);
        compare(label, referred, plain);
    }
    glDisable(GL_TEXTURE_2D);
    wrap = GL_REGION_CLAMP_PS2, compare("region clamp", region, region);
    wrap = GL_REGION_REPEAT_PS2, compare("region repeat", region, region);
    glColor3f(1, 1, 1);
    lod_mode = GL_LOD_FIXED_PS2, bias = level = 3, compare("a fixed level", level_picked, level_expected);
    max_level = level = 2, compare("a last level", level_picked, level_expected);
    max_level = 6, lod_mode = GL_LOD_BY_FOOTPRINT_PS2, bias = 5, level = 3, compare("a biased level", level_picked, level_expected);
    lod_mode = GL_LOD_BY_DISTANCE_PS2, bias = shift = 1, level = 4, compare("a level by distance", level_picked, level_expected);

    REFUSED(glColorTableEXT(GL_TEXTURE_2D, GL_RGB, 512, GL_RGB, GL_UNSIGNED_BYTE, table));
    REFUSED(glColorSubTableEXT(GL_TEXTURE_2D, 15, 2, GL_RGB, GL_UNSIGNED_BYTE, table));
    REFUSED(glTexImage2D(GL_TEXTURE_2D, 0, GL_COLOR_INDEX8_EXT, 8, 8, 0, GL_RGB, GL_UNSIGNED_BYTE, colors));
    REFUSED(glTexImageReferencePS2(GL_TEXTURE_2D, 0, GL_PSMT4_AS_CT32_PS2, 64, 64, colors));
    REFUSED(glTexImageReferencePS2(GL_TEXTURE_2D, 0, GL_PSMCT32_PS2, 8, 8, colors[1]));
    REFUSED(glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_REGION_PS2, ((GLint[]){0, 0, 0, 8})));
    return 0;
}
