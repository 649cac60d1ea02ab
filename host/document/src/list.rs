//! Models or crowds in their order, each under an id that lasts whatever is done to it.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModelId(pub(crate) u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CrowdId(pub(crate) u64);

impl ModelId {
    /// For code that knows nothing of documents.
    pub fn number(self) -> u64 {
        self.0
    }

    pub fn unique() -> Self {
        Self(unique())
    }
}

impl CrowdId {
    pub fn unique() -> Self {
        Self(unique())
    }
}

/// Documents share one counter, so that an edit for one can never hit a model of another.
fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// Clones share their items until one is changed.
#[derive(Clone, Debug)]
pub struct List<Id, T> {
    order: Vec<Id>,
    items: HashMap<Id, Arc<T>>,
}

impl<Id: Copy + Eq + Hash, T: Clone + PartialEq> List<Id, T> {
    pub fn ids(&self) -> &[Id] {
        &self.order
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub fn get(&self, id: Id) -> Option<&T> {
        self.items.get(&id).map(Arc::as_ref)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &T)> + Clone {
        self.order.iter().map(|id| (*id, &*self.items[id]))
    }

    pub fn values(&self) -> impl Iterator<Item = &T> + Clone {
        self.iter().map(|(_, item)| item)
    }

    /// Whether both lists have the same under this id, or both lack it.
    pub(crate) fn agrees_with(&self, other: &Self, id: Id) -> bool {
        match (self.items.get(&id), other.items.get(&id)) {
            (Some(own), Some(other)) => Arc::ptr_eq(own, other) || own == other,
            (own, other) => own.is_none() && other.is_none(),
        }
    }

    pub(crate) fn shared(&self, id: Id) -> Option<&Arc<T>> {
        self.items.get(&id)
    }

    pub(crate) fn get_mut(&mut self, id: Id) -> Option<&mut T> {
        self.items.get_mut(&id).map(Arc::make_mut)
    }

    /// An index past the end means the end. Fails if the id is taken.
    pub(crate) fn insert(&mut self, id: Id, index: usize, item: Arc<T>) -> Option<()> {
        self.get(id).is_none().then(|| {
            self.order.insert(index.min(self.order.len()), id);
            self.items.insert(id, item);
        })
    }

    /// Also returns the index that it had.
    pub(crate) fn remove(&mut self, id: Id) -> Option<(usize, Arc<T>)> {
        let index = self.order.iter().rposition(|&found| found == id)?;
        self.order.remove(index);
        Some((index, self.items.remove(&id)?))
    }

    /// Puts `first` at the front, leaves the others in their order, and returns the old order.
    pub(crate) fn reorder(&mut self, first: &[Id]) -> Vec<Id> {
        let (old, ranks) = (self.order.clone(), first.iter().zip(0..));
        let ranks: HashMap<&Id, usize> = ranks.collect();
        (self.order).sort_by_key(|id| ranks.get(id).copied().unwrap_or(usize::MAX));
        old
    }
}

impl<Id: Copy + Eq + Hash, T> FromIterator<(Id, Arc<T>)> for List<Id, T> {
    fn from_iter<I: IntoIterator<Item = (Id, Arc<T>)>>(items: I) -> Self {
        let (order, items) = items.into_iter().map(|item| (item.0, item)).unzip();
        Self { order, items }
    }
}

impl<Id: Copy + Eq + Hash, T: Clone + PartialEq> PartialEq for List<Id, T> {
    fn eq(&self, other: &Self) -> bool {
        self.order == other.order && self.order.iter().all(|&id| self.agrees_with(other, id))
    }
}
