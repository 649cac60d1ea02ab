//! What a camera must see, for a scene that leaves that open.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock, Weak};

use glam::{Mat4, Vec3};
use troupe_document::ModelId;

use super::reach::reach;
use super::work_queue::{Later, WorkQueue};
use crate::bounds::{Bounds, transformed};
use crate::library::{ModelAsset, MotionAsset};
use crate::maximum::Maximum;

/// The address of a model's asset, and the ids of its motions.
type ReachKey = (usize, Vec<u64>);

struct Framed {
    model: Arc<ModelAsset>,
    reach: Later<Bounds>,
    transform: Mat4,
}

#[derive(Default)]
pub(super) struct Framing {
    models: HashMap<ModelId, Framed>,
    /// Copies of a model that dance the same share one. The weak model keeps its address from being reused.
    reaches: HashMap<ReachKey, (Weak<ModelAsset>, Weak<OnceLock<Bounds>>)>,
    /// Their reach is still being worked out, and they count as they were before.
    waiting: HashSet<ModelId>,
    characters: Extent,
    all: Extent,
}

impl Framing {
    pub fn remove(&mut self, id: ModelId) {
        self.models.remove(&id);
        self.waiting.remove(&id);
        self.characters.set(id, None);
        self.all.set(id, None);
    }

    pub fn set(
        &mut self,
        id: ModelId,
        (model, motions): &(Arc<ModelAsset>, Vec<Arc<MotionAsset>>),
        transform: Mat4,
        queue: &WorkQueue,
    ) {
        let Some(bounds) = model.bounds else {
            return self.remove(id);
        };
        let ids = motions.iter().map(|motion| motion.id);
        let key = (Arc::as_ptr(model).addr(), ids.collect());
        let known = self
            .reaches
            .get(&key)
            .and_then(|(_, reach)| reach.upgrade());
        let reach = known.unwrap_or_else(|| {
            let (own, motions) = (model.clone(), motions.clone());
            let later = queue.run(move || reach(&own.rig, bounds, &motions));
            if self.reaches.len() > 2 * self.models.len() {
                self.reaches
                    .retain(|_, (_, reach)| reach.strong_count() > 0);
            }
            (self.reaches).insert(key, (Arc::downgrade(model), Arc::downgrade(&later)));
            later
        });
        let model = model.clone();
        self.models.insert(
            id,
            Framed {
                model,
                reach,
                transform,
            },
        );
        self.waiting.insert(id);
    }

    /// Takes in the reaches that are ready.
    pub fn poll(&mut self) {
        for id in std::mem::take(&mut self.waiting) {
            let framed = &self.models[&id];
            let Some(&reach) = framed.reach.get() else {
                self.waiting.insert(id);
                continue;
            };
            let bounds = Some(transformed(reach, framed.transform));
            (self.characters).set(id, bounds.filter(|_| framed.model.is_character()));
            self.all.set(id, bounds);
        }
    }

    pub fn is_settled(&self) -> bool {
        self.waiting.is_empty()
    }

    /// The space that the characters fill over their whole dance; failing characters, all models.
    pub fn subject(&self) -> Option<Bounds> {
        self.characters.get().or_else(|| self.all.get())
    }
}

/// The box around many boxes, as the greatest reach along each of the six ways.
#[derive(Default)]
struct Extent([[Maximum<ModelId>; 3]; 2]);

impl Extent {
    const SIGNS: [f32; 2] = [-1.0, 1.0];

    fn set(&mut self, id: ModelId, bounds: Option<Bounds>) {
        for (end, axes) in self.0.iter_mut().enumerate() {
            for (axis, maximum) in axes.iter_mut().enumerate() {
                maximum.set(
                    id,
                    bounds.map(|it| (Self::SIGNS[end] * it[end][axis]).into()),
                );
            }
        }
    }

    fn get(&self) -> Option<Bounds> {
        let corner = |end: usize| {
            let [x, y, z] = self.0[end].each_ref().map(|it| Some(it.get()? as f32));
            Some(Self::SIGNS[end] * Vec3::new(x?, y?, z?))
        };
        Some([corner(0)?, corner(1)?])
    }
}
