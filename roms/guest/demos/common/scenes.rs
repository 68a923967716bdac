//! What the demos of packed scenes share.

use alloc::format;
use alloc::string::String;
use core::fmt::Display;

use guest_gl::scene::{Drawn, Scene};
use guest_gl::*;
use guest_rt::println;

/// Loads the file on `host:` that the command line names, or else `own`. Returns its path too.
pub fn load(own: &str) -> (Scene, String) {
    let named = guest_rt::arguments().nth(1).and_then(|name| name.to_str().ok());
    let path = format!("host:{}", named.unwrap_or(own));
    (Scene::load(&path).unwrap_or_else(|error| give_up(&path, error)), path)
}

pub fn give_up(path: &str, cause: impl Display) -> ! {
    println!("{path}: {cause}");
    guest_rt::exit(1)
}

pub fn fog(color: [f32; 4], start: f32, end: f32) {
    glClearColor(color[0], color[1], color[2], color[3]);
    glFogfv(GL_FOG_COLOR, &color);
    glFogi(GL_FOG_MODE, GL_LINEAR as GLint);
    glFogf(GL_FOG_START, start);
    glFogf(GL_FOG_END, end);
    glEnable(GL_FOG);
}

/// Prints what has been drawn, every ten seconds.
#[derive(Default)]
pub struct Tally {
    frames: u32,
    sum: Drawn,
    most_uploads: u32,
}

impl Tally {
    pub fn add(&mut self, drawn: Drawn) {
        const FRAMES: u32 = 600;
        self.frames += 1;
        self.sum.triangles += drawn.triangles;
        self.sum.uploads += drawn.uploads;
        self.sum.untextured += drawn.untextured;
        self.most_uploads = self.most_uploads.max(drawn.uploads);
        if self.frames == FRAMES {
            let Self { sum: Drawn { triangles, uploads, untextured }, most_uploads, .. } =
                core::mem::take(self);
            println!(
                "{} triangles a frame; {uploads} uploads, at most {most_uploads} a frame; {untextured} triangles untextured",
                triangles / FRAMES
            );
        }
    }
}
