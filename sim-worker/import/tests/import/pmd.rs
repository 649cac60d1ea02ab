use std::f32::consts::PI;

use troupe_protocol::import::{Model, Summary, Wanted};
use troupe_protocol::pack::{Bone, Material, NONE};

use crate::samples::{images, pmd, shift_jis};
use crate::{as_model, assert_says, assert_warns, error, files, open_among};

fn with_textures(bytes: Vec<u8>) -> (Model, Summary) {
    let mut files = files([("model", bytes)]);
    files.extend(["a.png", "b.spa", "b.sph", "own.bmp"].map(|name| (name.into(), images::png())));
    as_model(open_among(&files, "model", Wanted::Model).unwrap())
}

fn whole() -> Model {
    let (model, summary) = with_textures(pmd::parts().concat());
    assert_warns(&summary, &[]);
    assert_eq!((&*summary.kind, &*summary.name), ("pmd", "ミク"));
    model
}

#[test]
fn bone_types_become_layers_appends_and_axes() {
    let rig = whole().rig;
    let layers: Vec<_> = rig.bones.iter().map(|bone| bone.layer).collect();
    assert_eq!(layers, [0, 0, 1, 1, 2, 0, 0, 1]);
    let append = |bone: Bone| (bone.flags, bone.append_source, bone.append_ratio);
    assert_eq!(append(rig.bones[4]), (Bone::APPEND_ROTATION, 1, 1.0));
    assert_eq!(append(rig.bones[6]), (Bone::APPEND_ROTATION, 5, 0.25));
    assert_eq!(
        (rig.bones[5].flags, rig.bones[5].fixed_axis),
        (Bone::FIXED_AXIS, [0.0, 1.0, 0.0])
    );
}

#[test]
fn knees_are_limited_and_a_second_chain_gets_a_bone() {
    let rig = whole().rig;
    let [leg, second] = *rig.iks else {
        panic!("two chains")
    };
    assert_eq!(
        (leg.bone, leg.effector, leg.loops, leg.unit_angle),
        (2, 1, 40, 2.0)
    );
    assert_eq!((second.bone, rig.bones[7].parent), (7, 2));
    let [knee, other] = *rig.ik_links else {
        panic!("two links")
    };
    assert_eq!((knee.limited, other.limited), (1, 0));
    assert_eq!((knee.min[0], knee.max[0]), (-PI, -0.5f32.to_radians()));
}

#[test]
fn morphs_index_the_base_and_bodies_are_placed_from_their_bones() {
    let Model { rig, mesh, .. } = whole();
    assert_eq!(rig.morphs.len(), 1);
    assert_eq!(mesh.target_offsets[0].vertex, 2);
    assert_eq!([0, 1].map(|body| rig.bodies[body].position[1]), [3.0, 2.0]);
    assert_eq!(
        (rig.bodies[1].bone, rig.joints[0].position),
        (NONE, [0.5; 3])
    );
}

#[test]
fn materials_take_their_flags_from_alpha_and_edge() {
    let Model { mesh, textures, .. } = whole();
    let [solid, sheer] = *mesh.materials else {
        panic!("two materials")
    };
    let shadows = Material::GROUND_SHADOW | Material::CASTS_SHADOW | Material::RECEIVES_SHADOW;
    assert_eq!(
        [solid.flags, sheer.flags],
        [Material::EDGE | shadows, Material::TWO_SIDED]
    );
    assert_eq!(
        (solid.texture, solid.sphere_mode),
        (0, Material::SPHERE_ADD)
    );
    assert_eq!(
        (sheer.texture, sheer.sphere_mode),
        (NONE, Material::SPHERE_MULTIPLY)
    );
    let height = |material: Material| textures.images[material.toon as usize].height;
    assert_eq!([height(solid), height(sheer)], [4, 32]);
    assert_eq!(
        [0, 1].map(|vertex| mesh.vertices[vertex].edge_scale),
        [1.0, 0.0]
    );
    assert_eq!(mesh.vertices[0].weights, [0.25, 0.75, 0.0, 0.0]);
}

#[test]
fn the_file_may_stop_before_any_tail() {
    let parts = pmd::parts();
    for count in 1..parts.len() {
        let (model, summary) = with_textures(parts[..count].concat());
        assert!(model.rig.bodies.is_empty() && !summary.incomplete);
        assert_warns(&summary, &[]);
    }
    let bytes = parts.concat();
    let (model, summary) = with_textures(bytes[..bytes.len() - 60].into());
    assert_eq!((model.rig.bodies.len(), model.rig.joints.len()), (2, 0));
    assert_warns(&summary, &[&["ends early", "joints"]]);
    assert_says(&error(&bytes[..600]), &["cut off", "bones"]);
}

#[test]
fn names_may_be_in_gbk() {
    let (mut bytes, expected) = (pmd::parts().concat(), whole().rig);
    let names = expected.bones.iter().map(|bone| expected.name(bone.name));
    for name in names.chain(["ミク", "説明", "あ", "髪"]) {
        let [old, new] =
            [shift_jis(name), encoding_rs::GBK.encode(name).0.into()].map(|mut field| {
                field.push(0);
                field
            });
        while let Some(at) = bytes.windows(old.len()).position(|field| field == old) {
            bytes[at..][..new.len()].copy_from_slice(&new);
        }
    }
    let (model, summary) = with_textures(bytes);
    assert_eq!(
        (&*summary.name, &*model.rig.text),
        ("ミク", &*expected.text)
    );
    assert_eq!(*model.rig.ik_links, *expected.ik_links);
}
