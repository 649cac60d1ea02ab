use troupe_demo::pmx::{self, Append, Bone, Morph, Offsets, Skin};
use troupe_protocol::import::Model;
use troupe_protocol::pack::NONE;

use crate::samples::{full_model, jointed};
use crate::{assert_warns, model};

/// Asserts that the damage gives one warning, with those words.
#[track_caller]
fn repaired(mut written: pmx::Model, damage: fn(&mut pmx::Model), words: &[&str]) -> Model {
    damage(&mut written);
    let (model, summary) = model(&written.to_bytes());
    assert_warns(&summary, &[words]);
    model
}

#[test]
fn nan_becomes_zero() {
    let damage = |model: &mut pmx::Model| {
        model.bones[0].position = [f32::NAN, 1e30, 1.0];
        model.bodies[1].name = "髪".into();
        (model.bodies[1].rotation[1], model.bodies[1].mass) = (f32::NAN, 1e14);
    };
    let rig = repaired(jointed(), damage, &["NaN", "bone 0", "body 1 \"髪\""]).rig;
    assert_eq!(rig.bones[0].position, [0.0, 0.0, 1.0]);
    assert_eq!(
        (rig.bodies[1].rotation, rig.bodies[1].mass),
        ([0.0; 3], 1e14)
    );
}

#[test]
fn normals_are_rebuilt_from_faces() {
    let damage = |model: &mut pmx::Model| {
        (model.vertices[0].normal, model.vertices[1].normal) = ([0.0; 3], [f32::NAN; 3]);
    };
    let mesh = repaired(jointed(), damage, &["normals", "vertex 0, vertex 1"]).mesh;
    assert!(
        mesh.vertices
            .iter()
            .all(|vertex| vertex.normal == [0.0, 0.0, -1.0])
    );
}

#[test]
fn weights_are_rescaled_over_the_bones_that_exist() {
    let damage = |model: &mut pmx::Model| {
        let (bones, weights) = ([1, pmx::NONE, 2, 99], [0.1, 0.5, 0.1, 0.3]);
        model.vertices[0].skin = Skin::Bdef4 { bones, weights };
        model.vertices[1].skin = Skin::Bdef1(99);
    };
    let mesh = repaired(full_model(), damage, &["weights"]).mesh;
    assert_eq!(mesh.vertices[0].weights, [0.5, 0.0, 0.5, 0.0]);
    assert_eq!(
        (mesh.vertices[1].joints[0], mesh.vertices[1].weights[0]),
        (0, 1.0)
    );
}

#[test]
fn indices_out_of_range_are_dropped_under_one_warning() {
    let damage = |model: &mut pmx::Model| {
        model.materials[0].texture = 5;
        model.indices[1] = 77;
        (model.bones[1].parent, model.bones[1].append) = (50, Some(Append::rotation(-7, 1.0)));
        model.bones[2].ik.as_mut().unwrap().links[0].bone = 3;
        model.morphs[0].offsets = Offsets::Vertex(vec![(3, [1.0; 3])]);
        (model.bodies[0].bone, model.joints[0].bodies[1]) = (9, 2);
    };
    let words = [
        "does not have",
        "the parent of bone 1 \"ひざ\"",
        "and 2 more",
    ];
    let Model { rig, mesh, .. } = repaired(full_model(), damage, &words);
    assert_eq!(
        (&*mesh.indices, mesh.materials[0].texture),
        (&[0; 3][..], NONE)
    );
    assert_eq!(
        [
            rig.bones[1].parent,
            rig.bones[1].append_source,
            rig.bodies[0].bone
        ],
        [NONE; 3]
    );
    assert_eq!(
        [rig.ik_links.len(), mesh.targets.len(), rig.joints.len()],
        [1, 2, 0]
    );
}

#[test]
fn materials_are_cut_to_the_faces() {
    let damage = |model: &mut pmx::Model| model.materials[0].index_count = u32::MAX;
    let mesh = repaired(jointed(), damage, &["material 0"]).mesh;
    assert_eq!(mesh.materials[0].indices.len, 3);
}

#[test]
fn faces_that_no_material_claims_are_warned_about() {
    let damage = |model: &mut pmx::Model| model.indices.extend([2, 1, 0]);
    repaired(jointed(), damage, &["no material", "1 triangles"]);
}

#[test]
fn a_vertex_of_no_face_needs_no_normal() {
    let mut written = jointed();
    let mut unused = written.vertices[0];
    unused.normal = [0.0; 3];
    written.vertices.push(unused);
    assert_warns(&model(&written.to_bytes()).1, &[]);
}

#[test]
fn a_cycle_of_bones_loses_one_link() {
    let damage = |model: &mut pmx::Model| {
        model.bones[0].parent = 59_999;
        model
            .bones
            .extend((0..59_999).map(|parent| Bone::new("", [0.0; 3], parent)));
        model.bones[5].append = Some(Append::rotation(5, 1.0));
    };
    let words = [
        "cycles among bones",
        "the parent of bone 0",
        "the append of bone 5",
    ];
    let rig = repaired(jointed(), damage, &words).rig;
    assert_eq!(
        rig.bones.iter().filter(|bone| bone.parent == NONE).count(),
        1
    );
}

#[test]
fn a_cycle_of_morphs_loses_one_member() {
    let damage =
        |model: &mut pmx::Model| model.morphs[6].offsets = Offsets::Group(vec![(0, 1.0), (7, 1.0)]);
    let rig = repaired(full_model(), damage, &["cycles among morphs"]).rig;
    assert_eq!(rig.morph_members.len(), 3);
}

#[test]
fn groups_do_not_nest() {
    let damage = |model: &mut pmx::Model| {
        let members = vec![(6, 1.0), (1, 1.0)];
        model
            .morphs
            .push(Morph::new("全部", Offsets::Group(members)));
    };
    let rig = repaired(full_model(), damage, &["groups inside", "全部"]).rig;
    assert_eq!(rig.morphs[8].members.of(&rig.morph_members)[0].morph, 1);
}

#[test]
fn a_joint_needs_two_bodies() {
    let damage = |model: &mut pmx::Model| model.joints[0].bodies = [1, 1];
    assert!(
        repaired(jointed(), damage, &["to itself"])
            .rig
            .joints
            .is_empty()
    );
}
