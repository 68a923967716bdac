//! Drawing into textures.

use alloc::rc::Rc;
use core::cell::Cell;

use ps2_hw::gs::{BLOCKS_PER_PAGE, Psm};

use crate::context::{Context, query};
use crate::entry::Input;
use crate::error::{Error, Result, one_of, size};
use crate::memory::{self, Named};
use crate::render::{DepthBuffer, DepthSense, Offscreen};
use crate::texture::{Image, MAX_SIZE, Residence, Target};
use crate::types::*;

#[derive(Clone, Copy, Default)]
struct Attachments {
    /// A texture and its face.
    color: (GLuint, usize),
    depth: GLuint,
}

#[derive(Default)]
pub(crate) struct Framebuffers {
    named: Named<Attachments>,
    renderbuffers: Named<Option<Rc<DepthBuffer>>>,
    pub bound: GLuint,
    pub bound_renderbuffer: GLuint,
    /// What `glReserveVramPS2` has given, by first page.
    pub reserved: Named<Rc<Image>>,
}

impl Context {
    /// A texture's first level, moved for good to pages that can be drawn into; or the status that says why not.
    fn pinned(&mut self, (name, face): (GLuint, usize)) -> core::result::Result<Rc<Image>, GLenum> {
        let texture =
            self.textures.named.get_mut(name).ok_or(GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT_EXT)?;
        let pictures = texture.face_mut(face).or(Err(GL_FRAMEBUFFER_UNSUPPORTED_EXT))?;
        let (_, level) = pictures.level(0).ok_or(GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT_EXT)?;
        let is_aligned =
            |image: &Rc<Image>| image.place.get().is_some_and(|block| block % BLOCKS_PER_PAGE == 0);
        if level.psm != Psm::Ct32 || !pictures.in_vram.as_ref().is_none_or(is_aligned) {
            return Err(GL_FRAMEBUFFER_UNSUPPORTED_EXT);
        }
        let mut pin = || {
            let image = Rc::try_new(Image::of(memory::filled(level.clone(), 1)?, Residence::Pinned))?;
            self.renderer
                .pin(&image, Psm::Ct32.pages(level.size[0].into(), level.size[1].into()))
                .map(|()| image)
        };
        let image =
            pictures.in_vram.clone().map_or_else(&mut pin, Ok).or(Err(GL_FRAMEBUFFER_UNSUPPORTED_EXT))?;
        Ok(pictures.in_vram.insert(image).clone())
    }

    /// Aims the renderer at the bound framebuffer as it now is, and returns its status.
    fn aim(&mut self) -> GLenum {
        let Some(&Attachments { color, depth }) = self.framebuffers.named.get(self.framebuffers.bound) else {
            self.renderer.choose_surface(None);
            return GL_FRAMEBUFFER_COMPLETE_EXT;
        };
        let buffer = self.framebuffers.renderbuffers.get(depth).cloned();
        let color = self.pinned(color).and_then(|image| match &buffer {
            Some(None) => Err(GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT_EXT),
            Some(Some(depth)) if depth.size != image.size() => Err(GL_FRAMEBUFFER_INCOMPLETE_DIMENSIONS_EXT),
            _ => Ok(image),
        });
        self.renderer.choose_surface(Some(Offscreen { color: color.clone().ok(), depth: buffer.flatten() }));
        color.err().unwrap_or(GL_FRAMEBUFFER_COMPLETE_EXT)
    }
}

/// Runs a call after which the bound framebuffer may be another.
fn change(action: impl FnOnce(&mut Context) -> Result) {
    query(|gl| action(gl).map(|()| _ = gl.aim()));
}

fn bind(gl: &mut Context, target: GLenum, name: GLuint) -> Result {
    one_of(target, &[GL_FRAMEBUFFER_EXT])?;
    if name != 0 && gl.framebuffers.named.get(name).is_none() {
        gl.framebuffers.named.insert(name, Attachments::default())?;
    }
    gl.framebuffers.bound = name;
    Ok(())
}

fn bind_renderbuffer(gl: &mut Context, target: GLenum, name: GLuint) -> Result {
    one_of(target, &[GL_RENDERBUFFER_EXT])?;
    if name != 0 && gl.framebuffers.renderbuffers.get(name).is_none() {
        gl.framebuffers.renderbuffers.insert(name, None)?;
    }
    gl.framebuffers.bound_renderbuffer = name;
    Ok(())
}

fn delete<T>(named: &mut Named<T>, bound: &mut GLuint, count: GLsizei, names: impl Input<GLuint>) -> Result {
    for &name in names.first(size(count)?)? {
        named.remove(name, name);
        *bound = if *bound == name { 0 } else { *bound };
    }
    Ok(())
}

fn attachments(gl: &mut Context, target: GLenum) -> Result<&mut Attachments> {
    one_of(target, &[GL_FRAMEBUFFER_EXT])?;
    gl.framebuffers.named.get_mut(gl.framebuffers.bound).ok_or(Error::InvalidOperation)
}

fn attach_texture(
    gl: &mut Context,
    target: GLenum,
    attachment: GLenum,
    (picture, name, level): (GLenum, GLuint, GLint),
) -> Result {
    one_of(attachment, &[GL_COLOR_ATTACHMENT0_EXT])?;
    Error::InvalidValue.unless(level == 0)?;
    let (kind, face) = Target::of_picture(picture)?;
    Error::InvalidOperation.unless(
        name == 0 || gl.textures.named.get(name).is_some_and(|texture| texture.target == Some(kind)),
    )?;
    attachments(gl, target).map(|attachments| attachments.color = (name, face))
}

fn attach_depth(gl: &mut Context, target: GLenum, attachment: GLenum, kind: GLenum, name: GLuint) -> Result {
    one_of(attachment, &[GL_DEPTH_ATTACHMENT_EXT]).and(one_of(kind, &[GL_RENDERBUFFER_EXT]))?;
    Error::InvalidOperation.unless(name == 0 || gl.framebuffers.renderbuffers.get(name).is_some())?;
    attachments(gl, target).map(|attachments| attachments.depth = name)
}

fn store(gl: &mut Context, target: GLenum, format: GLenum, sides: [GLsizei; 2]) -> Result {
    one_of(target, &[GL_RENDERBUFFER_EXT])
        .and(one_of(format, &[GL_DEPTH_COMPONENT, GL_DEPTH_COMPONENT16, GL_DEPTH_COMPONENT24]))?;
    Error::InvalidValue.unless(sides.iter().all(|side| (1..=MAX_SIZE as GLsizei).contains(side)))?;
    let name = gl.framebuffers.bound_renderbuffer;
    *gl.framebuffers.renderbuffers.get_mut(name).ok_or(Error::InvalidOperation)? = None;
    let pages = gl.reserve_pages(Psm::Z24.pages(sides[0] as u32, sides[1] as u32))?;
    let buffer = DepthBuffer {
        pages,
        size: sides.map(|side| side as u16),
        sense: Cell::new(DepthSense::NearIsGreater),
    };
    gl.framebuffers.renderbuffers.insert(name, Some(Rc::try_new(buffer)?))
}

entry_points! {
    glGenFramebuffersEXT(n: GLsizei, names: [mut GLuint])
        => query(|gl| gl.framebuffers.named.generate(n, names, Attachments::default));
    glDeleteFramebuffersEXT(n: GLsizei, names: [GLuint])
        => change(|gl| delete(&mut gl.framebuffers.named, &mut gl.framebuffers.bound, n, names));
    glBindFramebufferEXT(target: GLenum, name: GLuint) => change(|gl| bind(gl, target, name));
    glCheckFramebufferStatusEXT(target: GLenum) -> GLenum => query(|gl| one_of(target, &[GL_FRAMEBUFFER_EXT]).map(|_| gl.aim()));
    glFramebufferTexture2DEXT(target: GLenum, attachment: GLenum, textarget: GLenum, texture: GLuint, level: GLint)
        => change(|gl| attach_texture(gl, target, attachment, (textarget, texture, level)));
    glFramebufferRenderbufferEXT(target: GLenum, attachment: GLenum, kind: GLenum, name: GLuint)
        => change(|gl| attach_depth(gl, target, attachment, kind, name));

    glGenRenderbuffersEXT(n: GLsizei, names: [mut GLuint]) => query(|gl| gl.framebuffers.renderbuffers.generate(n, names, || None));
    glDeleteRenderbuffersEXT(n: GLsizei, names: [GLuint])
        => change(|gl| delete(&mut gl.framebuffers.renderbuffers, &mut gl.framebuffers.bound_renderbuffer, n, names));
    glBindRenderbufferEXT(target: GLenum, name: GLuint) => query(|gl| bind_renderbuffer(gl, target, name));
    glRenderbufferStorageEXT(target: GLenum, format: GLenum, width: GLsizei, height: GLsizei)
        => change(|gl| store(gl, target, format, [width, height]));
}
