//! Tells each worker of the models that its hair touches, and of those that carry it or one of its bones.

mod builder;
mod nearness;
mod route;

use std::collections::{BTreeSet, HashMap};

use glam::Vec3;
use troupe_document::{Document, ModelId, Part};

use self::builder::CompanyBuilder;
use self::nearness::{Nearness, Space, own_bounds};
use self::route::Sample;
use crate::bounds::{Bounds, transformed, union};
use crate::cues::to_stage;
use crate::log;
use crate::workers::Workers;

/// A rider is looked for around so many carriers, one upon another.
const MOST_CARRIERS: u32 = 4;

#[derive(Default)]
pub struct Companies {
    /// The models that touch or have outside parents. While there is none, nothing is worked out.
    wanting: BTreeSet<ModelId>,
    /// Those whose company is to be taken away.
    ended: Vec<ModelId>,
    routes: HashMap<ModelId, Vec<Sample>>,
    errors: Vec<String>,
}

fn touches(document: &Document, id: ModelId) -> bool {
    let own = document.models().get(id).map(|it| it.physics.touch);
    own.and_then(|own| own.or(document.globals().physics.touch)) == Some(true)
}

impl Companies {
    pub fn follow(&mut self, document: &Document, changed: &[Part]) {
        for part in changed {
            if let Part::Model(id) = *part {
                self.routes.remove(&id);
                if touches(document, id)
                    || document
                        .models()
                        .get(id)
                        .is_some_and(|it| !it.parents.is_empty())
                {
                    self.wanting.insert(id);
                } else if self.wanting.remove(&id) {
                    self.ended.push(id);
                }
            }
        }
    }

    /// Brings every company into line with the plans that the workers now have.
    pub fn poll(&mut self, document: &Document, workers: &mut Workers) {
        let Some(tick) = workers.replanned.take() else {
            return;
        };
        let mut companies = Vec::from_iter(self.ended.drain(..).map(|id| (id, Default::default())));
        let mut errors = Vec::new();
        if !self.wanting.is_empty() {
            for (id, model) in document.models().iter() {
                self.routes
                    .entry(id)
                    .or_insert_with(|| route::samples(model));
            }
            let spaces = self.spaces(document, workers);
            let nearness = Nearness::new(&spaces, document.models().ids());
            for &id in &self.wanting {
                let Some((model, instance)) = document.models().get(id).zip(workers.instance(id))
                else {
                    continue;
                };
                let mut builder = CompanyBuilder::new(id, document, workers, &self.routes);
                for parent in &model.parents {
                    let error = builder.add_parent(&instance.model.rig, parent).err();
                    errors.extend(error.map(|it| format!("a `parent` of {} {it}", *model.name)));
                }
                if touches(document, id)
                    && instance.model.has_physics()
                    && instance.animation.settings.physics
                {
                    builder.feel_route(id);
                    nearness
                        .around(id)
                        .into_iter()
                        .for_each(|it| builder.add_solid(it));
                }
                let company = &builder.company;
                let matters = company.home.is_some()
                    || !company.parents.is_empty()
                    || company.neighbours.iter().any(|it| it.is_solid);
                companies.push((
                    id,
                    if matters {
                        (builder.company, builder.assets)
                    } else {
                        Default::default()
                    },
                ));
            }
        }
        for (id, (company, assets)) in companies {
            if let Some(instance) = workers.instance_mut(id) {
                instance.set_company(company, assets, tick);
            }
        }
        errors.dedup();
        errors
            .iter()
            .filter(|it| !self.errors.contains(it))
            .for_each(log::warn);
        self.errors = errors;
    }

    fn spaces(&self, document: &Document, workers: &Workers) -> HashMap<ModelId, Space> {
        let spaces = document.models().iter().filter_map(|(id, model)| {
            let instance = workers.instance(id)?;
            let rig = &instance.model.rig;
            let stands_aside = model.physics.touch == Some(false) || model.hidden == Some(true);
            Some((
                id,
                Space {
                    bounds: self.bounds(id, (document, workers), MOST_CARRIERS)?,
                    is_character: instance.model.is_character(),
                    is_solid: instance.is_predictable()
                        && !stands_aside
                        && rig.bodies.len() + rig.colliders.len() > 0,
                },
            ))
        });
        spaces.collect()
    }

    fn bounds(
        &self,
        id: ModelId,
        scene @ (document, workers): (&Document, &Workers),
        depth_left: u32,
    ) -> Option<Bounds> {
        let instance = workers.instance(id)?;
        let (own, to_stage) = (own_bounds(instance), to_stage(&instance.model.rig));
        let stretches = self.routes.get(&id)?.chunk_by(|a, b| a.attach == b.attach);
        let all = stretches.filter_map(|alike| {
            let [low, high] = alike
                .iter()
                .map(|it| transformed(own, it.placement * to_stage))
                .reduce(union)?;
            let Some(attach) = &alike[0].attach else {
                return Some([low, high]);
            };
            let [from, to] = self.bounds(
                document.named(&attach.model)?,
                scene,
                depth_left.checked_sub(1)?,
            )?;
            let reach = Vec3::splat(low.abs().max(high.abs()).length());
            Some([from - reach, to + reach])
        });
        all.reduce(union)
    }

    pub fn errors(&self) -> &[String] {
        &self.errors
    }
}
