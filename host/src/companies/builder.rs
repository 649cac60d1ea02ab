//! Puts together what one worker is told of the models around it.

use std::collections::HashMap;

use glam::Mat4;
use troupe_document::{Attach, Document, ModelId, OutsideParent, rotation_of};
use troupe_protocol::company::{self, Company, Mount, Neighbour, Packs, Route, Waypoint};
use troupe_protocol::pack::Rig;
use troupe_protocol::{BoneMatrix, Plan};

use super::route::Sample;
use crate::cues::{bone_axes, bone_hint, find_bone, to_stage};
use crate::schedule::NeighbourAssets;
use crate::workers::Workers;

/// With those that carry the others.
const MOST_NEIGHBOURS: usize = 48;

pub struct CompanyBuilder<'a> {
    document: &'a Document,
    workers: &'a Workers,
    routes: &'a HashMap<ModelId, Vec<Sample>>,
    /// The place of each among the neighbours. `None` while its own carriers are being added, so that a circle ends.
    places: HashMap<ModelId, Option<u32>>,
    pub company: Company,
    pub assets: Vec<NeighbourAssets>,
}

impl<'a> CompanyBuilder<'a> {
    pub fn new(
        id: ModelId,
        document: &'a Document,
        workers: &'a Workers,
        routes: &'a HashMap<ModelId, Vec<Sample>>,
    ) -> Self {
        let mut builder = Self {
            document,
            workers,
            routes,
            places: HashMap::from([(id, None)]),
            company: Company::default(),
            assets: Vec::new(),
        };
        builder.company.route = builder.route_of(id).unwrap_or_default();
        builder
    }

    /// Has the model's bodies move on the stage, if it does not stand still there itself.
    pub fn feel_route(&mut self, id: ModelId) -> Option<()> {
        let (model, rig) = (
            self.document.models().get(id)?,
            &self.workers.instance(id)?.model.rig,
        );
        let route = &self.company.route;
        let moves = route
            .iter()
            .any(|it| it.carrier.is_some() || it.transform != route[0].transform);
        // Gravity and wind are given in the axes of the model's fixed rotation, and its floor is its lowest place.
        let places = self.routes[&id]
            .iter()
            .filter(|it| it.attach.is_none())
            .map(|it| it.placement.w_axis.truncate());
        let origin = places
            .reduce(|a, b| a.with_y(a.y.min(b.y)))
            .unwrap_or_default();
        let home =
            Mat4::from_rotation_translation(rotation_of(model.rotation.0), origin) * to_stage(rig);
        self.company.home = moves.then(|| rows(home.inverse()));
        Some(())
    }

    pub fn add_solid(&mut self, id: ModelId) {
        if let Some(place) = self.add(id) {
            self.company.neighbours[place as usize].is_solid = true;
        }
    }

    /// The error says what the scene names that is not there.
    pub fn add_parent(&mut self, rig: &Rig, parent: &OutsideParent) -> Result<(), String> {
        if !rig.nodes.is_empty() {
            return Err("is for MMD models only. Use `attach`".into());
        }
        let keyed = rig
            .parent_keys
            .iter()
            .filter(|it| Some(it.key) == parent.key)
            .map(|it| it.bone);
        let named = parent.bone.as_ref().and_then(|it| find_bone(rig, it));
        let bones = Vec::from_iter(keyed.chain(named.map(|it| it as u32)));
        match (&parent.bone, parent.key) {
            _ if !bones.is_empty() => {}
            (Some(name), _) => {
                return Err(format!(
                    "is for the bone \"{}\", which it does not have{}",
                    **name,
                    bone_hint(rig, name)
                ));
            }
            (_, key) => {
                return Err(format!(
                    "is for the key {}, which none of its bones has. Name a `bone`",
                    key.unwrap_or(0)
                ));
            }
        }
        let Attach { model, bone } = &parent.attach;
        let carrier = self
            .document
            .find(model)
            .map_err(|error| format!("cannot hold: {error}"))?;
        if let Some(carrier) = self
            .workers
            .instance(carrier)
            .map(|it| &it.model.rig)
            .filter(|it| find_bone(it, bone).is_none())
        {
            return Err(format!(
                "is on the bone \"{}\", which {} does not have{}",
                **bone,
                **model,
                bone_hint(carrier, bone)
            ));
        }
        let frames =
            parent.start.map_or(f64::MIN, |it| it.0)..parent.end.map_or(f64::MAX, |it| it.0);
        if let Some((mount, axes)) = self.mount(&parent.attach) {
            let hung = |bone| company::OutsideParent {
                bone,
                mount,
                axes: rows(axes),
                frames: frames.clone(),
            };
            self.company.parents.extend(bones.into_iter().map(hung));
        }
        Ok(())
    }

    fn mount(&mut self, attach: &Attach) -> Option<(Mount, Mat4)> {
        let id = self.document.named(&attach.model)?;
        let rig = &self.workers.instance(id)?.model.rig;
        let bone = find_bone(rig, &attach.bone)?;
        Some((
            Mount {
                neighbour: self.add(id)?,
                bone: bone as u32,
            },
            bone_axes(rig, bone),
        ))
    }

    fn route_of(&mut self, id: ModelId) -> Option<Route> {
        let (rig, mut route) = (&self.workers.instance(id)?.model.rig, Route::new());
        for alike in self.routes.get(&id)?.chunk_by(|a, b| a.attach == b.attach) {
            let mount = alike[0].attach.as_ref().and_then(|it| self.mount(it));
            route.extend(alike.iter().map(|it| Waypoint {
                frame: it.frame,
                transform: rows(
                    mount.map_or(Mat4::IDENTITY, |it| it.1) * it.placement * to_stage(rig),
                ),
                carrier: mount.map(|it| it.0),
            }));
        }
        Some(route)
    }

    fn add(&mut self, id: ModelId) -> Option<u32> {
        if self.places.contains_key(&id) || self.places.len() > MOST_NEIGHBOURS {
            return *self.places.get(&id)?;
        }
        self.places.insert(id, None);
        let (route, instance) = (self.route_of(id)?, self.workers.instance(id)?);
        let (scheduled, place) = (instance.schedule.latest(), self.assets.len() as u32);
        let own = &scheduled.plan;
        // Only what poses it is taken, so that a pause or a restart of its worker changes nothing here.
        let plan = Plan {
            outgoing: own.outgoing.clone(),
            fade_start: own.fade_start,
            fade_ticks: own.fade_ticks,
            touches: own.touches.clone(),
            corrections: own.corrections.clone(),
            life: own.life,
            gaze: own.gaze.clone(),
            overlays: own.overlays.clone(),
            ..Plan::new(own.layers.clone(), instance.animation.settings)
        };
        self.company.neighbours.push(Neighbour {
            rig: instance.model.id,
            clips: scheduled.clips.iter().map(|it| it.id).collect(),
            plan,
            route,
            is_solid: false,
            packs: Packs {
                rig: instance.model.rig.clone(),
                clips: scheduled.clips.iter().map(|it| it.clip.clone()).collect(),
            },
        });
        self.assets
            .push((instance.model.clone(), scheduled.clips.clone()));
        self.places.insert(id, Some(place));
        Some(place)
    }
}

fn rows(matrix: Mat4) -> BoneMatrix {
    [0, 1, 2].map(|row| matrix.row(row).into())
}
