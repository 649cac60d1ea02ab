use troupe_demo::pmx::{self, Encoding, IndexWidths, JointKind, Morph, Offsets};
use troupe_protocol::PoseShape;
use troupe_protocol::import::Model;
use troupe_protocol::pack::{Bone, MorphTarget, NONE, Span, Vertex};

use crate::samples::{full_model, jointed};
use crate::{assert_says, assert_warns, model, open};

#[test]
fn every_encoding_and_index_width_gives_the_same_model() {
    let (expected, summary) = model(&full_model().to_bytes());
    assert_warns(&summary, &[]);
    let counts: Vec<_> = summary
        .counts
        .iter()
        .map(|(name, n)| format!("{n} {name}"))
        .collect();
    assert_eq!(
        counts.join(", "),
        "3 vertices, 1 triangles, 2 materials, 3 bones, 8 morphs, 2 bodies, 1 joints"
    );
    for (encoding, width) in [(Encoding::Utf8, 2), (Encoding::Utf16, 4)] {
        let written = pmx::Model {
            encoding,
            widths: Some(IndexWidths::all(width)),
            version_2_1: true,
            extra_header: vec![7; 3],
            ..full_model()
        };
        let (Model { rig, mesh, .. }, _) = model(&written.to_bytes());
        assert_eq!(rig.find_bone("足ＩＫ"), Some(2));
        assert_eq!(*rig.bones, *expected.rig.bones);
        assert_eq!(*rig.joints, *expected.rig.joints);
        assert_eq!(*mesh.vertices, *expected.mesh.vertices);
        assert_eq!(*mesh.indices, *expected.mesh.indices);
    }
}

#[test]
fn narrow_vertex_indices_are_unsigned() {
    let mut written = pmx::Model::triangle();
    written.vertices.resize(255, pmx::Vertex::default());
    (written.indices[2], written.widths) = (254, Some(IndexWidths::all(1)));
    assert_eq!(*model(&written.to_bytes()).0.mesh.indices, [0, 1, 254]);
}

#[test]
fn bones_and_skins_are_read() {
    let (Model { rig, mesh, .. }, _) = model(&full_model().to_bytes());
    let knee = rig.bones[1];
    assert_eq!(
        knee.flags,
        Bone::APPEND_ROTATION | Bone::FIXED_AXIS | Bone::AFTER_PHYSICS
    );
    assert_eq!(
        (knee.layer, knee.append_source, knee.append_ratio),
        (2, 0, -2.0)
    );
    assert_eq!(
        (rig.iks[0].bone, rig.iks[0].loops, rig.iks[0].links.len),
        (2, 40, 2)
    );
    assert_eq!(
        mesh.skin_joints[1].inverse_bind.map(|row| row[3]),
        [-1.0, -2.0, -3.0]
    );

    let skinning: Vec<_> = mesh.vertices.iter().map(|vertex| vertex.skinning).collect();
    assert_eq!(skinning, [Vertex::LINEAR, Vertex::DUAL_QUATERNION, 0]);
    assert_eq!(mesh.sdefs[0].anchors, [[1.0, 1.0, 0.0], [-3.0, 1.0, 0.0]]);
    assert_eq!(mesh.vertices[2].second_uv, [0.25, 0.5]);
}

#[test]
fn morphs_are_split_between_rig_and_mesh() {
    let (Model { rig, mesh, .. }, _) = model(&full_model().to_bytes());
    let targets: Vec<_> = mesh
        .targets
        .iter()
        .map(|t| (t.channel, t.attribute))
        .collect();
    assert_eq!(
        targets,
        [
            (1, MorphTarget::POSITION),
            (2, MorphTarget::UV),
            (3, MorphTarget::SECOND_UV)
        ]
    );
    assert_eq!(mesh.target_offsets[1].offset, [0.1, 0.2, 0.0]);
    assert_eq!(rig.morphs[4].bone_offsets.len, 1);
    assert_eq!(
        [6, 7].map(|m| (rig.morphs[m].flip, rig.morphs[m].members.len)),
        [(0, 1), (1, 2)]
    );

    let channel = PoseShape::material_channel(8, 0) as u32;
    assert_eq!(
        [0, 1].map(|m| mesh.materials[m].first_channel),
        [NONE, channel]
    );
    let [factors, terms] = *rig.material_offsets else {
        panic!("two offsets")
    };
    assert_eq!(
        (factors.multiply, factors.materials),
        (1, Span { start: 0, len: 1 })
    );
    assert_eq!(
        [factors.values.tint_factors[0], factors.values.tint_terms[0]],
        [[0.5; 4], [1.0; 4]]
    );
    assert_eq!(
        [terms.values.tint_factors[0], terms.values.tint_terms[0]],
        [[0.0; 4], [0.5; 4]]
    );
}

#[test]
fn a_material_morph_may_change_all_materials() {
    let mut written = full_model();
    written.morphs[0].offsets = Offsets::Material(vec![pmx::MaterialOffset::add(pmx::NONE)]);
    let rig = model(&written.to_bytes()).0.rig;
    let runs = [0, 1].map(|offset| rig.material_offsets[offset].materials.range());
    assert_eq!(runs, [0..2, 1..2]);
}

#[test]
fn a_file_that_ends_inside_its_last_joint_loads() {
    let bytes = jointed().to_bytes();
    let (Model { rig, .. }, summary) = model(&bytes[..bytes.len() - 12]);
    assert_eq!(
        [rig.joints[0].linear_spring, rig.joints[0].angular_spring],
        [[7.0; 3], [0.0; 3]]
    );
    assert_warns(&summary, &[&["ends early", "joints"]]);
    assert!(summary.incomplete);
}

#[test]
fn every_cut_is_an_error_or_a_warning() {
    let bytes = full_model().to_bytes();
    for length in 4..bytes.len() {
        match open(&bytes[..length]) {
            Ok(imported) => {
                assert_warns(&imported.summary, &[&["ends early"]]);
                let count = |index: usize| imported.summary.counts[index].1;
                assert_eq!([count(1), count(2), count(3)], [1, 2, 3]);
                assert!(matches!(count(4), 0 | 8), "some of the morphs");
            }
            Err(error) => assert_says(&error.to_string(), &["file: ", "cut off"]),
        }
    }
}

#[test]
fn an_altered_signature_loads_with_a_warning() {
    let mut bytes = full_model().to_bytes();
    bytes[3] = 0x10;
    assert_warns(&model(&bytes).1, &[&["signature", "0x10"]]);
}

#[test]
fn joint_kinds_map_onto_six_degrees_of_freedom() {
    const ZERO: [f32; 3] = [0.0; 3];
    let limits = |kind| {
        let mut written = pmx::Model {
            version_2_1: true,
            ..jointed()
        };
        written.joints[0].kind = kind;
        let joint = model(&written.to_bytes()).0.rig.joints[0];
        let sprung = [joint.linear_spring, joint.angular_spring] != [ZERO; 2];
        assert_eq!(sprung, kind == JointKind::Spring6Dof);
        [
            joint.linear_min,
            joint.linear_max,
            joint.angular_min,
            joint.angular_max,
        ]
    };
    assert_eq!(limits(JointKind::SixDof), limits(JointKind::Spring6Dof));
    assert_eq!(
        limits(JointKind::PointToPoint),
        [ZERO, ZERO, [1.0; 3], [-1.0; 3]]
    );
    assert_eq!(
        limits(JointKind::ConeTwist),
        [ZERO, ZERO, [-0.1, -0.2, -0.3], [0.1, 0.2, 0.3]]
    );
    assert_eq!(
        limits(JointKind::Slider),
        [-1.0, 4.0, -0.4, 0.1].map(|x| [x, 0.0, 0.0])
    );
    assert_eq!(
        limits(JointKind::Hinge),
        [0.0, 0.0, -0.1, 0.4].map(|z| [0.0, 0.0, z])
    );
}

#[test]
fn a_soft_body_without_its_material_loads_with_a_warning() {
    let written = pmx::Model {
        version_2_1: true,
        morphs: vec![Morph::new(
            "風",
            Offsets::Impulse(vec![pmx::Impulse::default()]),
        )],
        soft_bodies: vec![pmx::SoftBody {
            material: 9,
            ..Default::default()
        }],
        ..jointed()
    };
    let (model, summary) = model(&written.to_bytes());
    assert_eq!((model.rig.morphs.len(), model.rig.joints.len()), (1, 1));
    assert_eq!(model.rig.impulses.len(), 1);
    assert_warns(&summary, &[&["the material of soft body"]]);
}
