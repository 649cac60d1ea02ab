//! What is known while one function is written.

use std::collections::HashMap;
use std::rc::Rc;

use troupe_protocol::effect::Dimension;

use super::code::Code;
use super::globals::{Globals, Signature};
use super::value::Value;
use crate::error::{Result, fail};
use crate::syntax::tree::Name;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Stage {
    Vertex,
    #[default]
    Pixel,
}

/// A function for one choice of samplers, since WGSL's stay bound to their textures.
#[derive(Clone)]
pub(super) struct Instance<'a> {
    pub signature: Rc<Signature<'a>>,
    pub samplers: Vec<usize>,
}

/// What a shader has asked for so far. Each is named in WGSL by its place here.
#[derive(Default)]
pub(crate) struct Needs<'a> {
    pub(super) stage: Stage,
    pub(super) instances: Vec<Instance<'a>>,
    pub(super) statics: Vec<usize>,
    pub(super) samplers: Vec<(usize, Dimension)>,
}

/// The place of an item, which is added if it is new.
pub(super) fn place_of<T>(list: &mut Vec<T>, item: T, is_same: impl Fn(&T, &T) -> bool) -> usize {
    (list.iter().position(|known| is_same(known, &item))).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

pub(crate) struct Scope<'s, 'a> {
    pub globals: &'s Globals<'a>,
    pub needs: &'s mut Needs<'a>,
    pub code: Code,
    /// The innermost comes last.
    pub(super) blocks: Vec<HashMap<Name, Value>>,
    /// The instance of each call that has been written.
    pub(super) calls: Vec<usize>,
}

impl<'s, 'a> Scope<'s, 'a> {
    pub fn new(globals: &'s Globals<'a>, needs: &'s mut Needs<'a>) -> Self {
        Self {
            globals,
            needs,
            code: Code::default(),
            blocks: vec![HashMap::new()],
            calls: Vec::new(),
        }
    }

    pub fn declare(&mut self, name: &Name, value: Value) {
        let innermost = self.blocks.len() - 1;
        self.blocks[innermost].insert(name.clone(), value);
    }

    pub(super) fn look_up(&mut self, name: &str) -> Result<Value> {
        if let Some(local) = self.blocks.iter().rev().find_map(|block| block.get(name)) {
            return Ok(local.clone());
        }
        let Some((value, index)) = self.globals.values.get(name) else {
            fail!("`{name}` is not declared");
        };
        if let Some(index) = *index {
            self.globals.spend(self.needs.statics.len() / 16)?;
            place_of(&mut self.needs.statics, index, PartialEq::eq);
        }
        Ok(value.clone())
    }
}
