//! What VRM adds to a rig: the humanoid, and nodes that follow other nodes.

mod expressions;
mod gaze;
mod springs;
mod terms;

use std::collections::{BTreeMap, BTreeSet};

use troupe_protocol::pack::{Bone, Constraint, HumanBone, NONE, Rig};

use super::json::Json;
use super::materials::Materials;
use super::morphs::Morphs;
use super::nodes::Nodes;
use crate::error::Fault;
use crate::limits;
use crate::warnings::Warnings;
pub(super) use terms::name_and_terms;

/// The extension that makes a file an avatar.
#[derive(Clone, Copy)]
pub(super) enum Avatar<'a> {
    /// VRM 0.x.
    Old(Json<'a>),
    /// VRM 1.0.
    New(Json<'a>),
}

impl<'a> Avatar<'a> {
    pub fn of(root: Json<'a>) -> Option<Self> {
        let find = |name| Some(root.extension(name)).filter(|json| json.exists());
        find("VRMC_vrm")
            .map(Self::New)
            .or(find("VRM").map(Self::Old))
    }

    pub fn first_person_only(self) -> FirstPersonOnly {
        let (Self::Old(vrm) | Self::New(vrm)) = self;
        let mut only = FirstPersonOnly::default();
        for note in vrm.get("firstPerson").get("meshAnnotations").items() {
            let flag = note.get("type").or(note.get("firstPersonFlag")).text();
            if flag.eq_ignore_ascii_case("firstPersonOnly") {
                only.nodes.extend(note.get("node").index());
                only.meshes.extend(note.get("mesh").index());
            }
        }
        only
    }
}

/// What only the avatar's wearer sees. VRM 1.0 names nodes, and VRM 0.x meshes.
#[derive(Default)]
pub(super) struct FirstPersonOnly {
    nodes: BTreeSet<usize>,
    meshes: BTreeSet<usize>,
}

impl FirstPersonOnly {
    pub fn holds(&self, node: usize, mesh: usize) -> bool {
        self.nodes.contains(&node) || self.meshes.contains(&mesh)
    }
}

/// The sections of a rig that VRM fills. A file that is no avatar may still have springs and constraints.
pub(super) fn read(
    root: Json,
    nodes: &Nodes,
    morphs: &mut Morphs,
    materials: &mut Materials,
    warnings: &mut Warnings,
) -> Result<Rig, Fault> {
    let (avatar, mut rig) = (Avatar::of(root), Rig::default());
    if let Some(avatar) = avatar {
        rig.human_bones = human_bones(avatar, nodes, warnings).into();
        if let Some((look_at, curves)) = gaze::look_at(avatar) {
            (rig.look_at, rig.look_curves) = (vec![look_at].into(), curves.into());
        }
        rig.expressions =
            expressions::read(root, avatar, nodes, morphs, materials, warnings)?.into();
    }
    rig.constraints = constraints(root, nodes, warnings)?.into();
    springs::add(root, avatar, nodes, &mut rig, warnings)?;
    Ok(rig)
}

fn human_bones(avatar: Avatar, nodes: &Nodes, warnings: &mut Warnings) -> Vec<u32> {
    let (Avatar::Old(vrm) | Avatar::New(vrm)) = avatar;
    let listed = vrm.get("humanoid").get("humanBones");
    let old = listed
        .items()
        .map(|at| (HumanBone::named_in_unity(at.get("bone").text()), at));
    let new = listed
        .entries()
        .map(|(name, at)| (HumanBone::named(name), at));
    let mut bones = vec![NONE; HumanBone::COUNT];
    for (part, at) in old.chain(new) {
        if let Some((part, node)) = part.zip(nodes.find(at.get("node"), warnings)) {
            bones[part.index()] = node as u32;
        }
    }
    for part in [[HumanBone::HIPS].as_slice(), &HumanBone::UPPER_LEGS].concat() {
        if bones[part.index()] == NONE {
            let repair = "dances cannot move the avatar, because its humanoid lacks";
            warnings.add(repair, || part.name().into());
        }
    }
    bones
}

fn constraints(
    root: Json,
    nodes: &Nodes,
    warnings: &mut Warnings,
) -> Result<Vec<Constraint>, Fault> {
    let kinds = [
        (Constraint::ROTATION, "rotation"),
        (Constraint::ROLL, "roll"),
        (Constraint::AIM, "aim"),
    ];
    let mut waiting = BTreeMap::new();
    for (bone, node) in (0..).zip(root.get("nodes").items()) {
        for (kind, key) in kinds {
            let json = node
                .extension("VRMC_node_constraint")
                .get("constraint")
                .get(key);
            let Some(source) = nodes.find(json.get("source"), warnings) else {
                continue;
            };
            let axis = json.get("rollAxis").or(json.get("aimAxis")).text();
            let sign = if axis.starts_with("Negative") {
                -1.0
            } else {
                1.0
            };
            let constraint = Constraint {
                bone,
                source: source as u32,
                kind,
                axis: ['X', 'Y', 'Z'].map(|name| sign * f32::from(axis.ends_with(name))),
                weight: json.get("weight").number(1.0),
            };
            waiting.insert(bone, constraint);
        }
    }
    limits::CONSTRAINTS.check(waiting.len() as u64)?;
    let mut ordered = Vec::new();
    while let Some(&bone) = waiting.keys().next() {
        order(bone, &nodes.bones, &mut waiting, &mut ordered);
    }
    Ok(ordered)
}

/// Lists the constraint of a bone after those that it depends on. A circle is cut where it closes.
fn order(
    bone: u32,
    bones: &[Bone],
    waiting: &mut BTreeMap<u32, Constraint>,
    ordered: &mut Vec<Constraint>,
) {
    let Some(constraint) = waiting.remove(&bone) else {
        return;
    };
    order(constraint.source, bones, waiting, ordered);
    if constraint.kind == Constraint::AIM {
        for mut above in [bone, constraint.source] {
            while let Some(record) = bones.get(above as usize) {
                above = record.parent;
                order(above, bones, waiting, ordered);
            }
        }
    }
    ordered.push(constraint);
}
