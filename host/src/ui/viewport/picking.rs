//! Finds what a click hit. Each model's tree is built at its first click, and refitted after that.

use std::sync::{Arc, Mutex, Weak};

use glam::Mat4;
use troupe_protocol::Pose;
use troupe_render::{Hit, Picker, Ray};

use crate::library::ModelAsset;
use crate::stage::{ActorId, Stage};
use crate::ui::errand::Errand;

type Trees = Vec<(Weak<ModelAsset>, Picker)>;

#[derive(Default)]
pub struct Picking {
    /// Only errands take this lock.
    trees: Arc<Mutex<Trees>>,
    errand: Option<Errand<Option<(ActorId, Hit)>>>,
}

impl Picking {
    pub fn start(&mut self, stage: &Stage, ray: Ray) {
        let cast = Vec::from_iter(stage.drawn().map(|(performer, placement)| {
            let pose = performer.poses().0.clone();
            (performer.id, performer.model.clone(), pose, placement)
        }));
        let trees = self.trees.clone();
        self.errand = Some(Errand::start(move || {
            let mut trees = trees.lock().ok()?;
            trees.retain(|(model, _)| model.strong_count() > 0);
            let hits = cast.iter().filter_map(|(actor, model, pose, placement)| {
                Some((*actor, pick(&mut trees, model, pose, *placement, ray)?))
            });
            hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
        }));
    }

    /// `Some(None)` for a click on nothing.
    pub fn outcome(&self) -> Option<Option<(ActorId, Hit)>> {
        self.errand.as_ref()?.outcome()
    }
}

fn pick(
    trees: &mut Trees,
    model: &Arc<ModelAsset>,
    pose: &Pose,
    placement: Mat4,
    ray: Ray,
) -> Option<Hit> {
    let key = Arc::downgrade(model);
    if !trees.iter().any(|(known, _)| known.ptr_eq(&key)) {
        trees.push((key.clone(), Picker::new(model.mesh.as_ref()?)));
    }
    let (_, picker) = trees.iter_mut().find(|(known, _)| known.ptr_eq(&key))?;
    picker.pose(pose);
    picker.pick(ray, placement)
}
