//! The models that `hexworld` and `rail` show. They are generated when they are asked for, and packed as a user's are.

mod art;
mod caverns;
mod forest;

use scene_pack::{Model, Notes, Options};

/// A demo's model.
#[derive(Clone, Copy, Debug)]
pub struct World {
    /// The demo's name.
    pub name: &'static str,
    /// Returns it with the way that the demo wants it packed.
    pub generate: fn() -> (Model, Options),
}

static WORLDS: [World; 2] = [
    World { name: "hexworld", generate: forest::generate },
    World { name: "rail", generate: caverns::generate },
];

impl World {
    pub fn of_demo(name: &str) -> Option<Self> {
        WORLDS.into_iter().find(|world| world.name == name)
    }

    /// What the demo opens on `host:`.
    pub fn file_name(&self) -> String {
        format!("{}.xgs", self.name)
    }

    pub fn pack(&self) -> Vec<u8> {
        let (model, options) = (self.generate)();
        scene_pack::pack(model, &options, &mut Notes::new()).expect("the demos' models are within the limits")
    }
}
