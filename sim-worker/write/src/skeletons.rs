//! Poses as the animation of a glTF skeleton: the model's own, or the human figure of a VRMA.

use glam::{Quat, Vec3};
use serde_json::{Value as Json, json};
use troupe_animation::{Humanoid, standard_names};
use troupe_motion::{Track, Value};
use troupe_protocol::pack::{HumanBone, Rig};
use troupe_protocol::{METRES_PER_UNIT, Pose, UNITS_PER_METRE};

use crate::fit::{Samples, Tolerance};
use crate::glb::Glb;
use crate::solver::local;

/// What a model does in each tick.
pub(crate) struct Ticks<'a> {
    pub rig: &'a Rig,
    pub poses: &'a [Pose],
    /// As they are keyed, before groups share them out.
    pub morphs: Vec<Vec<f32>>,
    pub units: f32,
}

fn thinned(values: impl Iterator<Item = Value>, tolerance: Tolerance) -> Track {
    Samples {
        values: values.collect(),
        per_frame: 1,
        tolerance,
        strict: &[],
    }
    .fit(&[])
}

impl Ticks<'_> {
    /// A node for each morph that moves. Returns their names, whether those are VRM's own, and the nodes.
    fn add_morphs(&self, glb: &mut Glb) -> Vec<(&str, bool, usize)> {
        let (standard, mut added) = (standard_names(self.rig), Vec::new());
        for (at, morph) in self.rig.morphs.iter().enumerate() {
            let track = thinned(
                self.morphs.iter().map(|it| Value::Weight(it[at])),
                Tolerance::default(),
            );
            if track.iter().any(|key| !key.value.is_rest()) {
                let name = standard
                    .get(&at)
                    .map_or(self.rig.name(morph.name), |it| it[0]);
                let node = glb.add_nodes(vec![(None, json!({"extras": {"morph": name}}))]);
                glb.animate(node, &["translation"], &track);
                added.push((name, standard.contains_key(&at), node));
            }
        }
        added
    }

    pub fn vrma(&self, humanoid: &Humanoid) -> Vec<u8> {
        let (limbs, mut glb, mut places) =
            (&humanoid.limbs, Glb::default(), Vec::<(usize, Vec3)>::new());
        glb.add_nodes(
            limbs
                .iter()
                .map(|it| {
                    (
                        it.parent,
                        json!({"name": it.part.name(), "translation": it.offset.to_array()}),
                    )
                })
                .collect(),
        );
        for limb in limbs {
            places.push((
                limb.parent.unwrap_or(usize::MAX),
                limb.parent.map_or(Vec3::ZERO, |up| places[up].1) + limb.offset * UNITS_PER_METRE,
            ));
        }
        let figures = Vec::from_iter(self.poses.iter().map(|it| humanoid.figure(it)));
        for (at, Tolerance(moved, turned)) in Tolerance::of_tree(&places, self.units)
            .into_iter()
            .enumerate()
        {
            let is_hips = at == 0;
            let values = figures
                .iter()
                .map(|(hips, turns)| Value::bone(*hips * f32::from(is_hips), turns[at]));
            let paths = &["rotation", "translation"][..1 + usize::from(is_hips)];
            glb.animate(
                at,
                paths,
                &thinned(values, Tolerance(moved * METRES_PER_UNIT, turned)),
            );
        }
        let bones = limbs
            .iter()
            .enumerate()
            .map(|(at, it)| (it.part.name().into(), json!({"node": at})));
        let mut vrma = json!({"specVersion": "1.0", "humanoid": {"humanBones": Json::Object(bones.collect())}});
        for (name, is_standard, node) in self.add_morphs(&mut glb) {
            vrma["expressions"][if is_standard { "preset" } else { "custom" }][name] =
                json!({"node": node});
        }
        glb.finish(json!({"extensionsUsed": ["VRMC_vrm_animation"], "extensions": {"VRMC_vrm_animation": vrma}}))
    }

    /// `simulated` says that the poses are with physics.
    pub fn gltf(&self, simulated: bool) -> Vec<u8> {
        let (rig, mut glb, is_mmd) = (self.rig, Glb::default(), self.rig.nodes.is_empty());
        let in_gltf = |pose: &Pose, bone| match local(rig, pose, bone) {
            (_, it, place) if is_mmd => (
                Vec3::ONE,
                Quat::from_xyzw(-it.x, -it.y, it.z, it.w),
                place * Vec3::new(1.0, 1.0, -1.0) * METRES_PER_UNIT,
            ),
            own => own,
        };
        let (rest, count) = (Pose::rest(rig), rig.bones.len());
        let mut nodes = Vec::from_iter(rig.bones.iter().enumerate().map(|(at, bone)| {
            let (scale, rotation, translation) = in_gltf(&rest, at);
            let node = json!({"name": rig.name(bone.name), "translation": translation.to_array(), "rotation": rotation.to_array(), "scale": scale.to_array()});
            (Some((bone.parent as usize).min(count)), node)
        }));
        for (part, bone) in HumanBone::all()
            .filter(|_| !is_mmd)
            .filter_map(|part| Some((part, rig.human_bone(part)?)))
        {
            nodes[bone].1["extras"] = json!({"human": part.name()});
        }
        // An old VRM faces the other way.
        nodes.push((
            None,
            json!({"rotation": if rig.to_stage()[0] < 0.0 { [0, 1, 0, 0] } else { [0, 0, 0, 1] }}),
        ));
        glb.add_nodes(nodes);
        for (bone, Tolerance(moved, turned)) in
            Tolerance::of_rig(rig, self.units).into_iter().enumerate()
        {
            let locals = Vec::from_iter(self.poses.iter().map(|it| in_gltf(it, bone)));
            let tolerance = Tolerance(moved * if is_mmd { METRES_PER_UNIT } else { 1.0 }, turned);
            glb.animate(
                bone,
                &["rotation", "translation"],
                &thinned(locals.iter().map(|it| Value::bone(it.2, it.1)), tolerance),
            );
            if locals
                .iter()
                .any(|it| !it.0.abs_diff_eq(in_gltf(&rest, bone).0, 1e-4))
            {
                glb.animate(
                    bone,
                    &["scale"],
                    &thinned(locals.iter().map(|it| Value::Vector(it.0)), tolerance),
                );
            }
        }
        self.add_morphs(&mut glb);
        let notes = [("skeleton", "mmd", is_mmd), ("physics", "keyed", simulated)];
        let notes = notes
            .into_iter()
            .filter(|it| it.2)
            .map(|it| (it.0.into(), it.1.into()));
        glb.finish(json!({"extras": Json::Object(notes.collect())}))
    }
}
