//! Finds what a click hit. Each model's tree is built at its first click, and refitted after that.

use std::sync::{Arc, Mutex, Weak};

use glam::{Mat4, Vec3};
use troupe_protocol::Pose;
use troupe_render::{Hit, Picker, Ray};

use crate::frame::{InstanceId, PosedModel, World};
use crate::library::ModelAsset;
use crate::task::Task;

/// Each costs the frame a copy of its pose, and the click a refit.
const MOST_TRIED: usize = 32;

type Trees = Vec<(Weak<ModelAsset>, Picker)>;

#[derive(Default)]
pub struct Picking {
    /// Only tasks take this lock.
    trees: Arc<Mutex<Trees>>,
    task: Option<Task<Option<(InstanceId, Hit)>>>,
}

impl Picking {
    pub fn start(&mut self, world: &World, ray: Ray) {
        let mut near = Vec::from_iter(
            world
                .drawn()
                .filter(|it| it.0.placement.style.opacity > 0.0),
        );
        // The bits of a positive number have its order.
        near.sort_by_cached_key(|&(posed, placement)| miss(posed, placement, ray).to_bits());
        near.truncate(MOST_TRIED);
        let tried = Vec::from_iter(near.into_iter().map(|(posed, placement)| {
            let pose = posed.poses().0.clone();
            (posed.id, posed.model.clone(), pose, placement)
        }));
        let trees = self.trees.clone();
        self.task = Some(Task::start(move || {
            let mut trees = trees.lock().ok()?;
            trees.retain(|(model, _)| model.strong_count() > 0);
            let hits = tried
                .iter()
                .filter_map(|(instance, model, pose, placement)| {
                    Some((*instance, pick(&mut trees, model, pose, *placement, ray)?))
                });
            hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
        }));
    }

    /// `Some(None)` for a click on nothing.
    pub fn outcome(&self) -> Option<Option<(InstanceId, Hit)>> {
        self.task.as_ref()?.outcome()
    }
}

/// How far the ray passes from the nearest joint, in sizes of the model.
fn miss(posed: &PosedModel, placement: Mat4, ray: Ray) -> f32 {
    let to_model = placement.inverse();
    let origin = to_model.transform_point3(ray.origin);
    let way = to_model.transform_vector3(ray.direction).normalize();
    let joints = (posed.poses().0.bones().iter()).map(|bone| Vec3::from(bone.map(|row| row[3])));
    let squares = joints.map(|joint| (joint - origin).cross(way).length_squared());
    let [low, high] = posed.model.bounds.unwrap_or_default();
    squares.fold(f32::MAX, f32::min).sqrt() / low.distance(high)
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
