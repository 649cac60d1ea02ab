//! Finds the objects of an X file that others refer to by name.

use std::collections::{HashMap, HashSet};

use super::tree::Object;

#[derive(Default)]
pub(super) struct Index<'a> {
    /// By kind and name.
    named: HashMap<(&'a str, &'a str), &'a Object>,
    /// The names that frames refer to.
    pub referenced: HashSet<&'a str>,
}

impl<'a> Index<'a> {
    /// Adds all the objects within `parent`.
    pub fn add(&mut self, parent: &'a Object) {
        for child in &parent.children {
            if child.is(Object::REFERENCE) && parent.is("frame") {
                self.referenced.insert(&child.name);
            } else if !child.name.is_empty() {
                self.named.insert((&child.kind, &child.name), child);
            }
            self.add(child);
        }
    }

    /// The child of that kind, in place or by reference.
    pub fn part(&self, parent: &'a Object, kind: &'a str) -> Option<&'a Object> {
        parent
            .children
            .iter()
            .find_map(|child| self.resolve(child, kind))
    }

    /// `object` if it is of that kind, or what it refers to.
    pub fn resolve(&self, object: &'a Object, kind: &'a str) -> Option<&'a Object> {
        match object.is(Object::REFERENCE) {
            true => self.named.get(&(kind, &object.name)).copied(),
            false => object.is(kind).then_some(object),
        }
    }
}
