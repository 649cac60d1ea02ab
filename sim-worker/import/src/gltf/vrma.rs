//! Keys on the nodes of a human skeleton, a VRMA's or any other, become those of a figure that rests in a T.

use std::collections::BTreeMap;

use glam::{Affine3A, Quat, Vec3};
use troupe_protocol::pack::{HumanBone, Spline};

use super::document::Document;
use super::human_names::part_named;
use super::json::Json;
use super::mmd_skeleton;
use super::nodes::{self, Nodes};
use super::splines::{Builder, Keys, width_of};
use crate::error::Fault;
use crate::numbers::zero_wild;
use crate::warnings::Warnings;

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

pub(super) fn add_tracks(
    document: &Document,
    nodes: &Nodes,
    animation: Json,
    builder: &mut Builder,
    warnings: &mut Warnings,
) -> Result<(), Fault> {
    let root = document.root();
    let (roles, in_figure) = (roles(root, nodes, warnings), nodes_of_figure(root, nodes));
    for channel in animation.get("channels").items() {
        let target = channel.get("target");
        let Some(node) = nodes.find(target.get("node"), warnings) else {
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
                    warn_if_it_moves(document, animation, channel, node, warnings)?;
                }
                continue;
            }
        };
        let mut keys = Keys::read(
            document,
            animation,
            channel,
            width_of(property).max(3),
            warnings,
        )?;
        let parent = nodes.rest.get(nodes.bones[node].parent as usize);
        let parent = *parent.unwrap_or(&Affine3A::IDENTITY);
        if property == Spline::HUMAN_ROTATION {
            let [parent, own] =
                [parent, nodes.rest[node]].map(|it| it.to_scale_rotation_translation().1);
            keys.change(|key, _| {
                (parent * Quat::from_slice(key) * own.conjugate()).write_to_slice(key)
            });
        } else if property == Spline::HIPS {
            keys.change(|key, is_slope| match is_slope {
                true => (parent.transform_vector3(Vec3::from_slice(key))).write_to_slice(key),
                false => (parent.transform_point3(Vec3::from_slice(key))).write_to_slice(key),
            });
            if !scale_hips(&mut keys, node, &roles, nodes, warnings) {
                continue;
            }
        }
        keys.change(|key, _| key.iter_mut().for_each(|number| _ = zero_wild(number)));
        builder.add(property, index, name, &keys, 0..width_of(property))?;
    }
    Ok(())
}

fn roles<'a>(root: Json<'a>, nodes: &Nodes, warnings: &mut Warnings) -> BTreeMap<usize, Role<'a>> {
    let vrma = root.extension("VRMC_vrm_animation");
    if !vrma.exists() {
        return roles_by_name(root);
    }
    let bones = vrma.get("humanoid").get("humanBones").entries();
    let bones = bones.filter_map(|(name, at)| Some((at, Role::Bone(HumanBone::named(name)?))));
    let expressions = ["preset", "custom"].into_iter();
    let expressions = expressions.flat_map(|key| vrma.get("expressions").get(key).entries());
    let roles = bones
        .chain(expressions.map(|(name, at)| (at, Role::Expression(name))))
        .chain([(vrma.get("lookAt"), Role::Gaze)]);
    roles
        .filter_map(|(at, role)| Some((nodes.find(at.get("node"), warnings)?, role)))
        .collect()
}

/// A skeleton that lacks the hips or a limb is not taken for a human one.
fn roles_by_name(root: Json<'_>) -> BTreeMap<usize, Role<'_>> {
    let nodes = root.get("nodes").items().enumerate();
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
    let parts = BTreeMap::from_iter(candidates.filter_map(|(at, node)| Some((part(node)?, at))));
    let needed = [
        &[HumanBone::HIPS][..],
        &HumanBone::UPPER_LEGS,
        &HumanBone::UPPER_ARMS,
    ]
    .concat();
    let is_human = needed.iter().all(|it| parts.contains_key(it)) && !mmd_skeleton::is_in(root);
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
fn nodes_of_figure(root: Json, nodes: &Nodes) -> Vec<bool> {
    let humanoid = root.extension("VRMC_vrm_animation").get("humanoid");
    let mut marked = vec![false; nodes.rest.len()];
    for (_, bone) in humanoid.get("humanBones").entries() {
        let mut node = bone.get("node").index().unwrap_or(usize::MAX);
        while marked.get(node) == Some(&false) {
            marked[node] = true;
            node = nodes.bones[node].parent as usize;
        }
    }
    marked
}

/// Exporters key every part of every bone, and most of those keys never change.
fn warn_if_it_moves(
    document: &Document,
    animation: Json,
    channel: Json,
    node: usize,
    warnings: &mut Warnings,
) -> Result<(), Fault> {
    let path = channel.get("target").get("path").text();
    let width = match path {
        "rotation" => 4,
        "translation" | "scale" => 3,
        _ => return Ok(()),
    };
    let keys = Keys::read(document, animation, channel, width, warnings)?;
    let first = keys.values().next().unwrap_or_default();
    let tolerance = 0.01 * first.iter().fold(1.0_f32, |most, x| most.max(x.abs()));
    let differs = |key: &[f32]| {
        key.iter()
            .zip(first)
            .any(|(a, b)| (a - b).abs() > tolerance)
    };
    if keys.values().any(differs) {
        let node = nodes::label(document.root(), node);
        warnings.add(NOT_HUMAN, || match path {
            "rotation" => format!("the rotation of {node}"),
            "translation" => format!("the translation of {node}"),
            _ => format!("the scale of {node}"),
        });
    }
    Ok(())
}

/// Turns places in model space into multiples of the hips' standing height, if there is one.
///
/// A skeleton that came from BVH rests with its hips near the origin, and its feet far below.
fn scale_hips(
    keys: &mut Keys,
    hips: usize,
    roles: &BTreeMap<usize, Role>,
    nodes: &Nodes,
    warnings: &mut Warnings,
) -> bool {
    let height_of = |node: usize| nodes.rest[node].translation.y;
    let at_rest = height_of(hips);
    let is_foot = |role: &Role| matches!(role, Role::Bone(bone) if HumanBone::FEET.contains(bone));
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
        warnings.add(ON_THE_SPOT, subject);
        return false;
    }
    let mut lift = 0.0;
    if estimate.is_some() {
        let subject = || format!("{standing:.2}, where the file has {at_rest:.2}");
        warnings.add(LOW_HIPS, subject);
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
