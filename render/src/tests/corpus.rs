//! Real models, where a corpus lies beside the workspace.

use std::collections::HashMap;
use std::path::Path;

use glam::{Affine3A, Vec3};
use troupe_protocol::Pose;
use troupe_protocol::import::{Content, Model, Wanted};
use troupe_protocol::pack::Vertex;

use super::builder::rows;
use super::harness::*;
use super::reference;
use crate::{Camera, PreparedModel};

fn open(name: &str) -> Box<Model> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../shared/corpus/pmx")
        .join(name);
    match troupe_import::open(&path, Wanted::Model).unwrap().content {
        Content::Model(model) => model,
        _ => panic!("{name} is no model"),
    }
}

#[troupe_test::needs(corpus, gpu)]
#[test]
fn a_character_at_rest_is_drawn_the_same_wherever_it_has_walked() {
    let model = open("appearance-miku/Appearance Miku.pmx");
    let mut harness = Harness::new();
    let id = harness.add(PreparedModel::new(&model.mesh, &model.textures));
    let [here, there] = [0.0, 40.0].map(|z| {
        let mut pose = Pose::rest(&model.rig);
        pose.parts_mut()
            .0
            .iter_mut()
            .for_each(|bone| bone[2][3] += z);
        harness.frame.camera = Camera {
            target: Vec3::new(0.0, 16.0, z),
            distance: -12.0,
            ..Camera::default()
        };
        harness
            .draw(&[copy(id, &pose, [0.0; 3])])
            .count(|[.., a]| a > 128)
    });
    assert!(
        here > 64 * 64 / 3 && here.abs_diff(there) < 5,
        "{here} and {there}"
    );
}

#[troupe_test::needs(corpus, gpu)]
#[test]
fn the_underside_of_a_stage_has_its_shaded_colour() {
    let model = open("clock-stage/clock_stage_ver2.pmx");
    let (mut harness, pose) = (Harness::new(), Pose::rest(&model.rig));
    let prepared = PreparedModel::new(&model.mesh, &model.textures);
    let gears = &prepared.surfaces[1];
    let values = gears.material.values;
    let lit =
        Vec3::from_slice(&values.diffuse) * harness.frame.light.colour + Vec3::from(values.ambient);
    let wanted = (lit.min(Vec3::ONE) * gears.shade.truncate()).extend(1.0) * 255.0;

    let id = harness.add(prepared);
    harness.frame.camera = Camera {
        angles: Vec3::X * 1.5,
        distance: -300.0,
        ..Camera::default()
    };
    let mut counts = HashMap::new();
    for pixel in harness.draw(&[copy(id, &pose, [0.0; 3])]).pixels {
        *counts.entry(pixel).or_insert(0) += u32::from(pixel[3] == 255);
    }
    let commonest = counts
        .into_iter()
        .max_by_key(|&(_, count)| count)
        .unwrap()
        .0;
    assert!(
        close(commonest, wanted.to_array().map(|part| part.round() as u8)),
        "{commonest:?}, not {wanted}"
    );
}

#[troupe_test::needs(corpus, gpu)]
#[test]
fn imported_spherical_and_dual_quaternion_skins_bend_as_on_the_cpu() {
    for name in [
        "sdef-two-bone-elbow",
        "qdef-twist-cylinder",
        "mixed-deform-types",
    ] {
        let model = open(&format!("small-yohawing/GeneratedPmx/{name}.pmx"));
        let mut pose = Pose::rest(&model.rig);
        for (at, (bone, rest)) in pose
            .parts_mut()
            .0
            .iter_mut()
            .zip(model.rig.bones.iter())
            .enumerate()
        {
            let turn = glam::Quat::from_scaled_axis(Vec3::new(0.0, 1.0, 0.7) * at as f32);
            *bone = rows(Affine3A::from_rotation_translation(
                turn,
                rest.position.into(),
            ));
        }
        let mut harness = Harness::new();
        let instance = copy(
            harness.add(PreparedModel::new(&model.mesh, &model.textures)),
            &pose,
            [0.0; 3],
        );
        let found = reference::on_gpu(&mut harness, &[instance]).remove(0);
        let farthest = |mesh| {
            let pairs = found.iter().zip(reference::on_cpu(mesh, &instance));
            pairs
                .map(|(a, b)| a.position.distance(b.position))
                .fold(0.0, f32::max)
        };
        let mut linear = model.mesh.clone();
        let made_linear = |&vertex| Vertex {
            skinning: Vertex::LINEAR,
            ..vertex
        };
        linear.vertices = model.mesh.vertices.iter().map(made_linear).collect();
        assert!(
            farthest(&model.mesh) < 1e-3 && farthest(&linear) > 1e-2,
            "{name}"
        );
    }
}
