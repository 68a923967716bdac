//! A soft shadow: the casters are drawn into a texture from the light, and blurred there.

use guest_gl::*;

use crate::common::art::*;
use crate::common::vector::*;
use crate::common::*;
use crate::{COOL, TO_COOL_LIGHT};

const SOFT_SIDE: GLsizei = 128;
/// From the middle of the soft shadow's texture to its edge.
const SOFT_REACH: f32 = 5.0;

/// Two textures, each of which is blurred into the other.
pub struct SoftShadow {
    textures: [GLuint; 2],
    framebuffers: [GLuint; 2],
}

impl SoftShadow {
    pub fn new() -> Self {
        let mut framebuffers = [0; 2];
        glGenFramebuffersEXT(2, &mut framebuffers);
        let textures = framebuffers.map(|framebuffer| {
            let texture = new_texture(GL_TEXTURE_2D);
            glTexImage2D(
                GL_TEXTURE_2D,
                0,
                GL_RGB as GLint,
                SOFT_SIDE,
                SOFT_SIDE,
                0,
                GL_RGB,
                GL_UNSIGNED_BYTE,
                &[0_u8; 0],
            );
            [GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T]
                .into_iter()
                .for_each(|wrap| glTexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP as GLint));
            glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, framebuffer);
            glFramebufferTexture2DEXT(
                GL_FRAMEBUFFER_EXT,
                GL_COLOR_ATTACHMENT0_EXT,
                GL_TEXTURE_2D,
                texture,
                0,
            );
            texture
        });
        glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, 0);
        Self { textures, framebuffers }
    }

    /// The rows of the matrix that looks along the cool light.
    fn view() -> [Vector; 3] {
        let across = [0.0, 0.0, 1.0];
        [across, cross(TO_COOL_LIGHT, across), TO_COOL_LIGHT].map(|row| scaled(row, 1.0 / SOFT_REACH))
    }

    /// Leaves the first texture white where `draw` hides the light, with blurred edges.
    pub fn cast(&self, draw: impl FnOnce()) {
        glPushAttrib(GL_VIEWPORT_BIT);
        glViewport(0, 0, SOFT_SIDE, SOFT_SIDE);
        glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, self.framebuffers[0]);
        glClear(GL_COLOR_BUFFER_BIT);
        glColor3f(1.0, 1.0, 1.0);
        in_window_space(|| {
            let [s, t, depth] = Self::view();
            glLoadMatrixf(&bytemuck::cast(
                [0, 1, 2, 3]
                    .map(|i| if i < 3 { [s[i], t[i], 0.5 * depth[i], 0.0] } else { [0.0, 0.0, 0.0, 1.0] }),
            ));
            draw();
            glLoadIdentity();
            // Each copy is four, added up. Between texels, the filter makes sixteen of those.
            glBlendEquationPS2(GL_SRC_COLOR, GL_ZERO, GL_FIXED_ALPHA_PS2, GL_DST_COLOR, 0.25);
            for (to, texels) in [(1, 0.5), (0, 1.5)] {
                glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, self.framebuffers[to]);
                glBindTexture(GL_TEXTURE_2D, self.textures[1 - to]);
                glClear(GL_COLOR_BUFFER_BIT);
                with(&[GL_TEXTURE_2D, GL_BLEND], || four_copies(texels / SOFT_SIDE as f32));
            }
        });
        glBindFramebufferEXT(GL_FRAMEBUFFER_EXT, 0);
        glPopAttrib();
    }

    /// Takes the cool light away from the floor, where it is hidden.
    pub fn darken(&self) {
        for (coordinate, [x, y, z]) in [GL_S, GL_T].into_iter().zip(Self::view()) {
            glTexGeni(coordinate, GL_TEXTURE_GEN_MODE, GL_OBJECT_LINEAR as GLint);
            glTexGenfv(coordinate, GL_OBJECT_PLANE, &[0.5 * x, 0.5 * y, 0.5 * z, 0.5]);
        }
        glBindTexture(GL_TEXTURE_2D, self.textures[0]);
        glBlendEquationPS2(GL_DST_COLOR, GL_SRC_COLOR, GL_FIXED_ALPHA_PS2, GL_ZERO, 1.0);
        glColor3fv(&scaled(COOL, 0.62));
        with(&[GL_TEXTURE_2D, GL_TEXTURE_GEN_S, GL_TEXTURE_GEN_T, GL_BLEND], shaded_floor);
    }
}

fn four_copies(shift: f32) {
    glBegin(GL_SPRITES_PS2);
    for [right, up] in [[-shift, -shift], [shift, -shift], [-shift, shift], [shift, shift]] {
        for corner in [0.0, 1.0] {
            glTexCoord2f(corner + right, corner + up);
            glVertex2f(2.0 * corner - 1.0, 2.0 * corner - 1.0);
        }
    }
    glEnd();
}

/// The part of the floor that the shadows can reach.
fn shaded_floor() {
    const SIDES: usize = 12;
    glBegin(GL_TRIANGLE_FAN);
    for around in (0..SIDES).map(|corner| corner as f32 / SIDES as f32) {
        glVertex3f(0.75 + SOFT_REACH * cos(around), 0.0, -SOFT_REACH * sin(around));
    }
    glEnd();
}
