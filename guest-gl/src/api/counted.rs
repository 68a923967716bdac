//! Draws indexed strips by reference, if their indices count up through memory that the program has lent.

use super::drawing::Indices;
use super::packed::Feeds;
use crate::buffer::{Buffer, Buffers};
use crate::context::Context;
use crate::error::Result;
use crate::geometry::{CountedStrips, Feed, Mode, Packer, Role};
use crate::render::{Inputs, Renderer, Visibility};

#[inline(never)]
fn are_lent(feeds: &[Feed], buffers: &Buffers) -> bool {
    feeds
        .iter()
        .all(|feed| buffers.get(feed.array.buffer).is_ok_and(Buffer::is_lent) && feed.lanes().is_some())
}

/// `None` if the drawing cannot go this way.
#[inline]
pub(super) fn find<'a>(
    feeds: &[Feed],
    buffers: &Buffers,
    mode: Mode,
    indices: Indices<'a>,
) -> Option<CountedStrips<'a>> {
    let (Mode::TriangleStrip, Indices::Listed { bytes, width: 2, restart }) = (mode, indices) else {
        return None;
    };
    CountedStrips::find(bytemuck::try_cast_slice(bytes).ok()?, restart).filter(|_| are_lent(feeds, buffers))
}

#[inline(never)]
pub(super) fn draw(
    all: &[CountedStrips],
    feeds: &Feeds,
    (inputs, visibility): (&Inputs, Visibility),
    (packer, renderer, buffers): (&mut Packer, &mut Renderer, &mut Buffers),
) -> Result {
    let end = all.iter().map(|strips| strips.vertices.end).max().unwrap_or(0);
    feeds.check(Indices::Run { first: 0, count: end })?;
    let drawn = renderer.draw_form(inputs, &feeds.form, visibility, &mut |stream| {
        CountedStrips::pack(all, packer, feeds.list(), feeds.batch_bits(), stream);
        Ok(())
    });
    feeds.list().iter().try_for_each(|feed| renderer.hold(buffers.get_mut(feed.array.buffer)?)).and(drawn)
}

impl Context {
    /// Does the work of many calls of `glDrawElements` for little more than one's overhead. Says whether it could:
    /// a display list, selection, vertex blending or layers need the calls themselves.
    pub(crate) fn draw_counted(&mut self, all: &[CountedStrips], visibility: Visibility) -> Result<bool> {
        if !self.can_pack() || self.needs_packing() {
            return Ok(false);
        }
        self.resolve_arrays(Role::ALL.len())?;
        let Self { client, state, matrices, textures, buffers, packer, renderer, .. } = self;
        let feeds = Feeds::new(client, state, Mode::TriangleStrip, false)?;
        let inputs = Inputs { state, matrices, textures, face: 0 };
        if !are_lent(feeds.list(), buffers) || renderer.needs_layers(&inputs, &feeds.form) {
            return Ok(false);
        }
        draw(all, &feeds, (&inputs, visibility), (packer, renderer, buffers))?;
        Ok(true)
    }
}
