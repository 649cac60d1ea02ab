//! The camera and a few models, posed apart from the show and without physics.

use std::collections::HashMap;

use glam::{Mat4, Vec3};
use troupe_animation::{Animator, affine};
use troupe_document::{Animated, Attach, CAMERA, Document, Gaze, Model, ModelId};
use troupe_protocol::pack::{HumanBone, Rig};
use troupe_write::Performance;

use crate::animation::Animation;
use crate::cues::{bone_axes, find_bone, transform};
use crate::frame::{Environment, MAX_RIDERS, USUAL_ASPECT, carried};
use crate::library::Library;

/// Rising frames, each with a point in the gazing model's space.
pub type Path = Vec<(f32, [f32; 3])>;

/// A longer show is sampled less often than each frame.
const MOST_SAMPLES: f64 = 20_000.0;
/// Of the distance to the point: how far a path may stray where samples are left out.
const TOLERANCE: f32 = 0.004;
const LONGEST_GAP: usize = 60;

struct Posable {
    model: Model,
    performance: Performance,
    animator: Option<Animator>,
}

pub(super) struct Stage {
    environment: Environment,
    models: HashMap<String, Posable>,
    gazes: Vec<(ModelId, String, Gaze)>,
}

impl Stage {
    pub fn new(
        targets: &HashMap<ModelId, Gaze>,
        document: &Document,
        library: &Library,
        environment: Environment,
    ) -> Self {
        let gazes = Vec::from_iter(targets.iter().filter_map(|(id, gaze)| {
            Some((
                *id,
                document.models().get(*id)?.name.to_string(),
                gaze.clone(),
            ))
        }));
        let seen = targets.values().filter_map(|it| {
            if let Gaze::Name(name) = it {
                Some(name)
            } else {
                None
            }
        });
        let mounts = environment
            .camera
            .attach
            .iter()
            .chain(&environment.camera.follow)
            .map(|it| &it.model);
        let mut wanted = Vec::from_iter(
            seen.chain(mounts)
                .map(|it| it.to_string())
                .chain(gazes.iter().map(|it| it.1.clone())),
        );
        let mut models = HashMap::new();
        while let Some(name) = wanted.pop() {
            if !models.contains_key(&name)
                && let Some(model) = document
                    .named(&name)
                    .and_then(|id| document.models().get(id))
                && let Ok((asset, mut animation)) =
                    Animation::of(model, document.globals(), library)
            {
                wanted.extend(model.attach.iter().map(|it| it.model.to_string()));
                animation.life = Default::default();
                models.insert(
                    name,
                    Posable {
                        model: model.clone(),
                        performance: animation.performance(&asset.rig),
                        animator: None,
                    },
                );
            }
        }
        Self {
            environment,
            models,
            gazes,
        }
    }

    fn rig(&self, name: &str) -> Option<&Rig> {
        Some(&self.models.get(name)?.performance.rig)
    }

    /// From a model's space to the stage.
    fn place(&mut self, name: &str, frame: f64, depth_left: u32) -> Option<Mat4> {
        let Posable {
            model, performance, ..
        } = self.models.get_mut(name)?;
        model.animate(frame);
        let (own, attach) = (
            transform(model, &performance.rig),
            model.attach.clone().filter(|_| depth_left > 0),
        );
        Some(
            attach
                .and_then(|it| self.mount(&it, frame, depth_left - 1))
                .map_or(own, |it| it * own),
        )
    }

    fn bone(&mut self, name: &str, bone: usize, frame: f64, depth_left: u32) -> Option<Mat4> {
        let place = self.place(name, frame, depth_left)?;
        let Posable {
            performance,
            animator,
            ..
        } = self.models.get_mut(name)?;
        let animator = animator.get_or_insert_with(|| performance.animator());
        animator.animate(frame, 1.0);
        Some(place * Mat4::from(affine(animator.bones_mut().get(bone)?)))
    }

    fn mount(&mut self, attach: &Attach, frame: f64, depth_left: u32) -> Option<Mat4> {
        let rig = self.rig(&attach.model)?;
        let (bone, axes) = find_bone(rig, &attach.bone).map(|it| (it, bone_axes(rig, it)))?;
        Some(self.bone(&attach.model, bone, frame, depth_left)? * axes)
    }

    fn camera(&mut self, frame: f64) -> Vec3 {
        let (camera, attach, follow) = (
            self.environment.camera(frame, USUAL_ASPECT),
            self.environment.camera.attach.clone(),
            self.environment.camera.follow.clone(),
        );
        let mount = attach
            .and_then(|it| self.mount(&it, frame, MAX_RIDERS))
            .or_else(|| {
                let (follow, rig) = follow
                    .as_ref()
                    .and_then(|it| Some((it, self.rig(&it.model)?)))?;
                let rest = Vec3::from(rig.bones[find_bone(rig, &follow.bone)?].position);
                let rest = self.place(&follow.model, frame, 0)?.transform_vector3(rest);
                Some(Mat4::from_translation(
                    self.mount(follow, frame, MAX_RIDERS)?.w_axis.truncate() - rest,
                ))
            });
        mount.map_or(camera, |it| carried(camera, it)).eye()
    }

    fn point(&mut self, target: &Gaze, frame: f64) -> Option<Vec3> {
        match target {
            Gaze::Point(point) => Some(point.0),
            Gaze::Name(name) if name.as_str() != CAMERA => {
                let rig = self.rig(name)?;
                let head = [HumanBone::EYES[0], HumanBone::HEAD]
                    .into_iter()
                    .find_map(|it| rig.human_bone(it));
                let seen = self.bone(name, head.unwrap_or(0), frame, MAX_RIDERS);
                Some(
                    seen.or_else(|| self.place(name, frame, MAX_RIDERS))?
                        .w_axis
                        .truncate(),
                )
            }
            _ => Some(self.camera(frame)),
        }
    }

    pub fn paths(mut self, length: f64) -> Vec<(ModelId, Path)> {
        let stride = (length / MOST_SAMPLES).ceil().max(1.0);
        let frames =
            Vec::from_iter((0..=(length / stride).ceil() as u32).map(|it| f64::from(it) * stride));
        let (mut known, mut paths) = (Vec::<(Gaze, Vec<Option<Vec3>>)>::new(), Vec::new());
        for (id, name, target) in std::mem::take(&mut self.gazes) {
            let at = known
                .iter()
                .position(|it| it.0 == target)
                .unwrap_or_else(|| {
                    known.push((
                        target.clone(),
                        frames
                            .iter()
                            .map(|&frame| self.point(&target, frame))
                            .collect(),
                    ));
                    known.len() - 1
                });
            let samples = frames
                .iter()
                .zip(&known[at].1)
                .filter_map(|(&frame, point)| {
                    let own = self
                        .place(&name, frame, MAX_RIDERS)?
                        .inverse()
                        .transform_point3((*point)?);
                    own.is_finite().then_some((frame as f32, own))
                });
            paths.push((id, thinned(&Vec::from_iter(samples))));
        }
        paths
    }
}

/// Leaves out the samples that lie on a line between their neighbours.
fn thinned(samples: &[(f32, Vec3)]) -> Path {
    let (mut path, mut kept) = (Path::new(), 0);
    for (at, &(frame, point)) in samples.iter().enumerate() {
        let is_spare = at > 0
            && samples.get(at + 1).is_some_and(|&(end, to)| {
                let (start, from) = samples[kept];
                let fits = |it: &(f32, Vec3)| {
                    from.lerp(to, (it.0 - start) / (end - start)).distance(it.1)
                        <= TOLERANCE * it.1.length()
                };
                [from, point] == [to; 2] && samples[at - 1].1 == to
                    || at - kept < LONGEST_GAP && samples[kept + 1..=at].iter().all(fits)
            });
        if !is_spare {
            path.push((frame, point.into()));
            kept = at;
        }
    }
    if path.iter().all(|it| it.1 == path[0].1) {
        path.truncate(1);
    }
    path
}
