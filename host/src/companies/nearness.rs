//! Finds the models that may come near enough to touch.

use std::collections::HashMap;

use glam::Vec3;
use troupe_document::ModelId;

use crate::bounds::{Bounds, union};
use crate::workers::Instance;

/// Each costs a worker about as much as its own pose.
const MOST_NEIGHBOURS: usize = 8;
/// Of a character's height: how far its limbs and its hair go beyond where they rest.
const REACH: f32 = 0.5;

pub struct Space {
    /// All that it may fill during the show, on the stage.
    pub bounds: Bounds,
    pub is_character: bool,
    /// It has bodies that others can touch.
    pub is_solid: bool,
}

/// What a model may fill during the show, in its own space.
pub fn own_bounds(instance: &Instance) -> Bounds {
    let (model, rig) = (&instance.model, &instance.model.rig);
    let bodies = rig.bodies.iter().map(|body| {
        let (at, size) = (Vec3::from(body.position), Vec3::from(body.size).length());
        [at - size, at + size]
    });
    let [low, high] = bodies.chain(model.bounds).reduce(union).unwrap_or_default();
    let travel = instance
        .animation
        .clips
        .iter()
        .map(|it| it.travel)
        .fold(0.0, f32::max);
    let reach = if model.is_character() {
        REACH * (high.y - low.y)
    } else {
        0.0
    };
    let margin = reach + travel / rig.to_stage()[1].abs();
    [low - margin, high + margin]
}

/// The solid models, in order along X.
pub struct Nearness<'a> {
    spaces: &'a HashMap<ModelId, Space>,
    characters: Vec<(f32, ModelId)>,
    widest: f32,
    others: Vec<ModelId>,
}

impl<'a> Nearness<'a> {
    /// `order` breaks ties, so that the same scene always gives the same neighbours.
    pub fn new(spaces: &'a HashMap<ModelId, Space>, order: &[ModelId]) -> Self {
        let solid = order
            .iter()
            .filter(|id| spaces.get(id).is_some_and(|it| it.is_solid));
        let (characters, others): (Vec<ModelId>, _) = solid.partition(|id| spaces[id].is_character);
        let widths = characters
            .iter()
            .map(|id| spaces[id].bounds)
            .map(|[low, high]| high.x - low.x);
        let widest = widths.fold(0.0, f32::max);
        let mut characters = Vec::from_iter(
            characters
                .into_iter()
                .map(|id| (spaces[&id].bounds[0].x, id)),
        );
        characters.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            spaces,
            characters,
            widest,
            others,
        }
    }

    /// Stages and props come first, and then the nearest characters.
    pub fn around(&self, id: ModelId) -> Vec<ModelId> {
        let Some(&Space {
            bounds: [low, high],
            ..
        }) = self.spaces.get(&id)
        else {
            return Vec::new();
        };
        let first = self
            .characters
            .partition_point(|it| it.0 < low.x - self.widest);
        let beside = self.characters[first..]
            .iter()
            .take_while(|it| it.0 <= high.x)
            .map(|it| &it.1);
        let mut near = Vec::from_iter(self.others.iter().chain(beside).filter_map(|&other| {
            let Space {
                bounds: [from, to],
                is_character,
                ..
            } = self.spaces[&other];
            let overlaps = other != id && from.cmple(high).all() && to.cmpge(low).all();
            overlaps.then(|| {
                (
                    is_character,
                    (from + to).distance_squared(low + high).to_bits(),
                    other,
                )
            })
        }));
        near.sort_by_key(|it| (it.0, it.1));
        let props = near.iter().take_while(|it| !it.0).count();
        let (props, characters) = near.split_at(props);
        let kept = props
            .iter()
            .take(MOST_NEIGHBOURS)
            .chain(characters.iter().take(MOST_NEIGHBOURS));
        kept.map(|it| it.2).collect()
    }
}
