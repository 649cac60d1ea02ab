//! What a setup consists of. Each part is referred to by its place in the setup's list of its kind.

use std::collections::BTreeMap;
use std::sync::Arc;

use troupe_protocol::effect::Choice;

use super::object::Item;
use crate::program::{Program, Shape};

/// The usage of the stock effect, which serves all objects.
pub(crate) const STOCK: usize = 0;
/// The view that is the picture itself.
pub(crate) const MAIN: usize = 0;

/// One program on one object, with targets of its own.
pub(crate) struct Usage {
    /// It stays the same from one setup to the next, also when the effect is saved again.
    pub key: u64,
    pub object: usize,
    pub program: Arc<Program>,
    /// The program's defaults, with the user's values.
    pub registers: Vec<[f32; 4]>,
    /// For each of the program's inputs.
    pub controls: Vec<Option<Control>>,
    /// For each of its parameters.
    pub resources: Vec<Option<usize>>,
    /// Its offscreen targets, as they are declared.
    pub views: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Control {
    pub object: usize,
    pub aspect: Aspect,
}

/// What a `CONTROLOBJECT` asks of its object.
#[derive(Clone, Copy)]
pub(crate) enum Aspect {
    Whole,
    Item(Item),
    /// One axis, or all three.
    Position(Option<usize>),
    Rotation(Option<usize>),
    Scale,
    Opacity,
}

pub(crate) enum Resource {
    Target {
        key: u64,
        shape: Shape,
    },
    Depth {
        key: u64,
    },
    Image {
        program: Arc<Program>,
        parameter: usize,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shading {
    Hidden,
    Plain,
    Effect(usize),
}

/// How one object is drawn in one view.
pub(crate) struct Shadings {
    pub whole: Shading,
    pub materials: BTreeMap<usize, Shading>,
    /// What the whole would have if the user had not chosen.
    pub default: Choice,
}

impl Shadings {
    pub fn of(&self, material: usize) -> Shading {
        self.materials.get(&material).copied().unwrap_or(self.whole)
    }

    pub fn all(&self) -> impl Iterator<Item = Shading> {
        std::iter::once(self.whole).chain(self.materials.values().copied())
    }
}

pub(crate) struct View {
    /// `None` for the picture itself.
    pub offscreen: Option<Offscreen>,
    /// For each object.
    pub objects: Vec<Shadings>,
    /// Each of those that draw in it, once.
    pub usages: Vec<usize>,
    pub is_multisampled: bool,
}

pub(crate) struct Offscreen {
    /// The texture's name. A second of that name has `(1)` after it, as in MME.
    pub name: String,
    pub owner: usize,
    pub parameter: usize,
    /// The usage in the picture itself that it is drawn for, in the end.
    pub payer: usize,
}
