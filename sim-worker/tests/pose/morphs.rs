//! Group, flip, bone and material morphs.

use glam::Vec3;
use troupe_demo::pmx::{Material, MaterialOffset, Model, Morph, Offsets};
use troupe_demo::vmd::{MorphKey, Motion};
use troupe_protocol::pack::MaterialValues;
use troupe_protocol::{Pose, PoseShape};

use crate::support::*;

/// The morphs are named "0", "1" and so on.
fn posed(mut model: Model, morphs: Vec<(Offsets, f32)>) -> Pose {
    let mut motion = Motion::default();
    for (index, (offsets, weight)) in morphs.into_iter().enumerate() {
        let name = index.to_string();
        model.morphs.push(Morph::new(&name, offsets));
        motion.morphs.push(MorphKey::new(&name, 0, weight));
    }
    let mut player = Player::merged(&rig(&model), &[clip(&motion)]);
    player.at(0.0).clone()
}

fn leaf(weight: f32) -> (Offsets, f32) {
    (Offsets::Vertex(vec![(0, [1.0; 3])]), weight)
}

#[test]
fn a_group_adds_to_its_members_but_not_to_other_groups() {
    let outer = (Offsets::Group(vec![(0, 0.5), (3, 1.0)]), 0.5);
    let inner = (Offsets::Group(vec![(1, 1.0)]), 0.0);
    let pose = posed(Model::triangle(), vec![leaf(0.5), leaf(0.0), outer, inner]);
    assert_eq!(pose.channels()[1..3], [0.75, 0.0]);
}

#[test]
fn a_flip_picks_one_member() {
    for (weight, expected) in [(0.0, [0.0, 0.0]), (0.5, [0.75, 0.0]), (1.0, [0.0, 0.25])] {
        let model = Model {
            version_2_1: true,
            ..Model::triangle()
        };
        let flip = (Offsets::Flip(vec![(0, 0.75), (1, 0.25)]), weight);
        let pose = posed(model, vec![leaf(0.0), leaf(0.0), flip]);
        assert_eq!(pose.channels()[1..3], expected);
    }
}

#[test]
fn a_bone_morph_scales_with_any_weight() {
    for weight in [-1.0, 0.25, 2.0] {
        let offset = (0, [0.0, 2.0, 0.0], turn(Vec3::X, 40.0).to_array());
        let morph = (Offsets::Bone(vec![offset]), weight);
        let pose = posed(Model::triangle(), vec![morph]);
        assert_at(&pose, 0, [0.0, 2.0 * weight, 0.0]);
        assert_turned(&pose, 0, turn(Vec3::X, 40.0 * weight));
    }
}

#[test]
fn materials_take_all_factors_and_then_all_terms() {
    let mut model = Model::triangle();
    model.indices.extend([0, 1, 2]);
    model.materials.push(Material::new("grey", [0.5; 4], 3));
    let term = MaterialOffset {
        diffuse: [0.25; 4],
        ..MaterialOffset::add(1)
    };
    let factor = MaterialOffset {
        diffuse: [0.0; 4],
        ..MaterialOffset::multiply(-1)
    };
    let morphs = [term, factor].map(|offset| (Offsets::Material(vec![offset]), 0.5));
    let pose = posed(model, morphs.into());
    let materials: &[MaterialValues] =
        bytemuck::cast_slice(&pose.channels()[PoseShape::material_channel(2, 0)..]);
    assert_eq!(materials[0].diffuse, [0.5; 4]);
    assert_eq!(materials[1].diffuse, [0.375; 4]);
    assert_eq!(materials[1].tint_factors, [[1.0; 4]; 3]);
}
