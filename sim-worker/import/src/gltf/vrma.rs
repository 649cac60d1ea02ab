//! Keys on the nodes of a human skeleton, a VRMA's or any other, become those of a figure that rests in a T.

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec3};
use troupe_protocol::pack::{HumanBone, Spline};

use super::Draft;
use super::clips::{Builder, Keys, width_of};
use super::human_names::part_named;
use super::json::Json;
use crate::error::Fault;
use crate::numbers::zero_wild;
use crate::warnings::item;

const NOT_HUMAN: &str = "a VRMA only turns human bones and moves the hips, so these were left out";
const LOW_HIPS: &str = "the hips do not rest at standing height, so that was estimated";
const ON_THE_SPOT: &str = "the motion plays on the spot";

/// The share of the hips' height that lies above the ankles, in a usual figure.
const ABOVE_ANKLES: f32 = 0.9;

/// What a node of a VRMA stands for.
#[derive(Clone, Copy)]
enum Role<'a> {
    Bone(HumanBone),
    Expression(&'a str),
    Gaze,
}

impl<'a> Draft<'a> {
    pub(super) fn add_figure(
        &mut self,
        animation: Json,
        builder: &mut Builder,
    ) -> Result<(), Fault> {
        let (roles, in_figure) = (self.roles(), self.nodes_of_figure());
        for channel in animation.get("channels").items() {
            let target = channel.get("target");
            let Some(node) = self.node(target.get("node")) else {
                continue;
            };
            let (property, index, name) = match (roles.get(&node), target.get("path").text()) {
                (Some(Role::Bone(bone)), "rotation") => {
                    (Spline::HUMAN_ROTATION, bone.index(), bone.name())
                }
                (Some(Role::Bone(HumanBone::HIPS)), "translation") => (Spline::HIPS, 0, "hips"),
                (Some(&Role::Expression(name)), "translation") => (Spline::EXPRESSION, 0, name),
                (Some(Role::Gaze), "rotation") => (Spline::GAZE, 0, "lookAt"),
                _ => {
                    if in_figure[node] {
                        self.warn_if_it_moves(animation, channel, node)?;
                    }
                    continue;
                }
            };
            let mut keys = self.keys(animation, channel, width_of(property).max(3))?;
            let parent = self.rest.get(self.rig.bones[node].parent as usize);
            let parent = *parent.unwrap_or(&Affine3A::IDENTITY);
            if property == Spline::HUMAN_ROTATION {
                let [parent, own] =
                    [parent, self.rest[node]].map(|it| it.to_scale_rotation_translation().1);
                keys.change(|key, _| {
                    (parent * Quat::from_slice(key) * own.conjugate()).write_to_slice(key)
                });
            } else if property == Spline::HIPS {
                keys.change(|key, is_slope| match is_slope {
                    true => (parent.transform_vector3(Vec3::from_slice(key))).write_to_slice(key),
                    false => (parent.transform_point3(Vec3::from_slice(key))).write_to_slice(key),
                });
                if !self.scale_hips(&mut keys, node, &roles) {
                    continue;
                }
            }
            keys.change(|key, _| key.iter_mut().for_each(|number| _ = zero_wild(number)));
            builder.add(property, index, name, &keys, 0..width_of(property))?;
        }
        Ok(())
    }

    fn roles(&mut self) -> BTreeMap<usize, Role<'a>> {
        let vrma = self.root.extension("VRMC_vrm_animation");
        if !vrma.exists() {
            return self.roles_by_name();
        }
        let bones = vrma.get("humanoid").get("humanBones").entries();
        let bones = bones.filter_map(|(name, at)| Some((at, Role::Bone(HumanBone::named(name)?))));
        let expressions = ["preset", "custom"].into_iter();
        let expressions = expressions.flat_map(|key| vrma.get("expressions").get(key).entries());
        let roles = bones
            .chain(expressions.map(|(name, at)| (at, Role::Expression(name))))
            .chain([(vrma.get("lookAt"), Role::Gaze)]);
        roles
            .filter_map(|(at, role)| Some((self.node(at.get("node"))?, role)))
            .collect()
    }

    /// A skeleton that lacks the hips or a limb is not taken for a human one.
    fn roles_by_name(&self) -> BTreeMap<usize, Role<'a>> {
        let nodes = self.root.get("nodes").items().enumerate();
        let part = |node: Json| {
            HumanBone::named(node.get("extras").get("human").text())
                .or_else(|| part_named(node.get("name").text()))
        };
        let is_marked = nodes
            .clone()
            .any(|(_, it)| it.get("extras").get("human").is_set());
        let candidates = nodes
            .clone()
            .filter(|(_, it)| !is_marked || it.get("extras").get("human").is_set());
        let parts =
            BTreeMap::from_iter(candidates.filter_map(|(at, node)| Some((part(node)?, at))));
        let needed = [
            &[HumanBone::HIPS][..],
            &HumanBone::UPPER_LEGS,
            &HumanBone::UPPER_ARMS,
        ]
        .concat();
        let is_human = needed.iter().all(|it| parts.contains_key(it)) && !self.is_of_mmd();
        let bones = parts
            .into_iter()
            .filter(|_| is_human)
            .map(|(part, at)| (at, Role::Bone(part)));
        let morphs = nodes.map(|(at, node)| (at, node.get("extras").get("morph").text()));
        bones
            .chain(
                morphs
                    .filter(|it| !it.1.is_empty())
                    .map(|(at, name)| (at, Role::Expression(name))),
            )
            .collect()
    }

    /// Whether each node is listed as a human bone, or carries one.
    fn nodes_of_figure(&self) -> Vec<bool> {
        let humanoid = self.root.extension("VRMC_vrm_animation").get("humanoid");
        let mut marked = vec![false; self.rest.len()];
        for (_, bone) in humanoid.get("humanBones").entries() {
            let mut node = bone.get("node").index().unwrap_or(usize::MAX);
            while marked.get(node) == Some(&false) {
                marked[node] = true;
                node = self.rig.bones[node].parent as usize;
            }
        }
        marked
    }

    /// Exporters key every part of every bone, and most of those keys never change.
    fn warn_if_it_moves(
        &mut self,
        animation: Json,
        channel: Json,
        node: usize,
    ) -> Result<(), Fault> {
        let path = channel.get("target").get("path").text();
        let width = match path {
            "rotation" => 4,
            "translation" | "scale" => 3,
            _ => return Ok(()),
        };
        let keys = self.keys(animation, channel, width)?;
        let first = keys.values().next().unwrap_or_default();
        let tolerance = 0.01 * first.iter().fold(1.0_f32, |most, x| most.max(x.abs()));
        let differs = |key: &[f32]| {
            key.iter()
                .zip(first)
                .any(|(a, b)| (a - b).abs() > tolerance)
        };
        if keys.values().any(differs) {
            let name = self.rig.bones[node].name.text(&self.text);
            let subject = || format!("the {path} of {}", item("node", node, name));
            self.warnings.add(NOT_HUMAN, subject);
        }
        Ok(())
    }

    /// Turns places in model space into multiples of the hips' standing height, if there is one.
    ///
    /// A skeleton that came from BVH rests with its hips near the origin, and its feet far below.
    fn scale_hips(&mut self, keys: &mut Keys, hips: usize, roles: &BTreeMap<usize, Role>) -> bool {
        let height_of = |node: usize| self.rest[node].translation.y;
        let at_rest = height_of(hips);
        let is_foot =
            |role: &Role| matches!(role, Role::Bone(bone) if HumanBone::FEET.contains(bone));
        let feet = roles.iter().filter(|(_, role)| is_foot(role));
        let legs = feet
            .map(|(&foot, _)| at_rest - height_of(foot))
            .reduce(f32::max);
        let highest = keys.values().map(|key| key[1]).fold(f32::MIN, f32::max);
        let at_first = keys.values().next().map_or(0.0, |key| key[1]);
        let estimate = match legs.filter(|&legs| legs > 1e-3) {
            Some(legs) => (at_rest < 0.75 * legs).then_some(legs / ABOVE_ANKLES),
            None => (at_rest < 0.25 * at_first).then_some(at_first),
        };
        let standing = estimate.unwrap_or(at_rest);
        if standing < 1e-3 {
            let subject = || "its hips rest on the floor".into();
            self.warnings.add(ON_THE_SPOT, subject);
            return false;
        }
        let mut lift = 0.0;
        if estimate.is_some() {
            let subject = || format!("{standing:.2}, where the file has {at_rest:.2}");
            self.warnings.add(LOW_HIPS, subject);
            // Keys that never leave the low rest count from it, and not from the floor.
            if highest - at_rest < 0.5 * (standing - at_rest) {
                lift = standing - at_rest;
            }
        }
        keys.change(|key, is_slope| {
            key[1] += if is_slope { 0.0 } else { lift };
            (Vec3::from_slice(key) / standing).write_to_slice(key);
        });
        true
    }
}
