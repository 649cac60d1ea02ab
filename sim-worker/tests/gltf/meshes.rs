//! Geometry and materials.

use glam::{Mat4, Vec3, Vec4};
use serde_json::json;
use troupe_demo::gltf::{File, Version};
use troupe_protocol::Pose;
use troupe_protocol::import::{Model, Wanted};
use troupe_protocol::pack::{Map, Material, MorphTarget, Surface, SurfaceValues, compose};

use crate::support::Player;
use crate::{as_model, assert_near, model, open_among};

fn square() -> File {
    let mut file = File::default();
    let mesh = file.square(2.0, json!({}));
    file.node(None, json!({"mesh": mesh}));
    file
}

fn skinned(model: &Model, pose: &Pose, vertex: usize) -> [f32; 3] {
    let vertex = model.mesh.vertices[vertex];
    let moved = |(joint, weight): (u16, f32)| {
        let joint = model.mesh.skin_joints[usize::from(joint)];
        let rows = compose(&pose.bones()[joint.bone as usize], &joint.inverse_bind);
        Vec3::from(rows.map(|row| Vec4::from(row).dot(Vec3::from(vertex.position).extend(1.0))))
            * weight
    };
    vertex
        .joints
        .into_iter()
        .zip(vertex.weights)
        .map(moved)
        .sum::<Vec3>()
        .into()
}

/// Whether every triangle's front is on the side of its normals.
fn faces_outwards(model: &Model) -> bool {
    model
        .mesh
        .indices
        .as_chunks::<3>()
        .0
        .iter()
        .all(|triangle| {
            let corners = triangle.map(|index| model.mesh.vertices[index as usize]);
            let [a, b, c] = corners.map(|vertex| Vec3::from(vertex.position));
            (b - a)
                .cross(c - a)
                .normalize()
                .dot(corners[0].normal.into())
                > 0.99
        })
}

#[test]
fn a_buffer_may_be_in_the_file_beside_it_or_in_a_uri() {
    let file = square();
    let escaped: String = file
        .buffer
        .iter()
        .map(|byte| format!("%{byte:02x}"))
        .collect();
    let with_mark = [b"\xef\xbb\xbf\r\n", &file.to_text("Sub\\MY%20data.bin")[..]].concat();
    for text in [with_mark, file.to_text(&format!("data:,{escaped}"))] {
        let files = [("a", text), ("sub/my data.bin", file.buffer.clone())];
        let opened = as_model(open_among(&files, Wanted::Anything).unwrap());
        assert_eq!(*opened.mesh.vertices, *model(&file).mesh.vertices);
    }
}

#[test]
fn accessors_may_be_quantised_strided_and_sparse() {
    let mut file = square();
    let padded = [
        [-32_768_i16, 0, 0, 9],
        [32_767, 0, 0, 9],
        [0, 0, 0, 9],
        [0, 16_384, 0, 9],
    ];
    let (view, places, values) = (
        file.view(&padded),
        file.view(&[2_u8]),
        file.view(&[0_i16, 0, 32_767]),
    );
    file.json["bufferViews"][view]["byteStride"] = 8.into();
    let sparse = json!({
        "count": 1,
        "indices": {"bufferView": places, "componentType": 5121},
        "values": {"bufferView": values},
    });
    let offsets = json!({"componentType": 5122, "normalized": true, "count": 4, "type": "VEC3", "sparse": sparse});
    file.json["accessors"][0] = offsets.clone();
    file.json["accessors"][0]["bufferView"] = view.into();
    let offsets = file.add("accessors", offsets);
    file.json["meshes"][0]["primitives"][0]["targets"] = json!([{"NORMAL": offsets}]);
    let mesh = model(&file).mesh;
    let positions: Vec<_> = mesh
        .vertices
        .iter()
        .flat_map(|vertex| vertex.position)
        .collect();
    assert_near(
        &positions,
        &[-1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.5, 0.0],
    );
    assert_eq!(mesh.targets[0].attribute, MorphTarget::NORMAL);
    let offsets: Vec<_> = mesh
        .target_offsets
        .iter()
        .map(|o| (o.vertex, o.offset))
        .collect();
    assert_eq!(offsets, [(2, [0.0, 0.0, 1.0])]);
}

#[test]
fn strips_fans_mirrors_and_faceted_meshes_face_outwards() {
    for (mode, order, scale) in [
        (5, [0_u8, 1, 3, 2], 1),
        (6, [0, 1, 2, 3], 1),
        (6, [0, 1, 2, 3], -2),
    ] {
        let mut file = square();
        let indices = file.accessor(5121, &order.map(|index| [index]));
        file.json["nodes"][0]["scale"] = json!([scale, 1, 1]);
        let primitive = &mut file.json["meshes"][0]["primitives"][0];
        (primitive["mode"], primitive["indices"]) = (mode.into(), indices.into());
        let smooth = model(&file);
        file.json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"].take();
        for (model, vertices) in [(smooth, 4), (model(&file), 6)] {
            assert_eq!(
                (model.mesh.vertices.len(), model.mesh.indices.len()),
                (vertices, 6)
            );
            assert!(faces_outwards(&model));
            assert_near(&model.mesh.vertices[0].normal, &[0.0, 0.0, 1.0]);
        }
    }
}

#[test]
fn a_skin_moves_by_its_joints_and_not_by_its_node() {
    let mut file = square();
    let base = file.node(None, json!({"scale": [2, 2, 2]}));
    let arm = file.node(Some(base), json!({"translation": [1, 0, 0]}));
    let binds = [Mat4::IDENTITY, Mat4::from_translation(-Vec3::X)].map(|m| m.to_cols_array());
    let skin = json!({"joints": [base, arm], "inverseBindMatrices": file.floats(&binds)});
    file.json["nodes"][0]["skin"] = file.add("skins", skin).into();
    file.json["nodes"][0]["translation"] = json!([50, 0, 0]);
    for (set, joint, weight) in [(0, 0_u8, 0.5), (1, 1, 1.5)] {
        let joints = file.accessor(5121, &[[joint, 0, 0, 0]; 4]);
        let weights = file.floats(&[[weight, 0.0, 0.0, 0.0]; 4]);
        let attributes = &mut file.json["meshes"][0]["primitives"][0]["attributes"];
        attributes[format!("JOINTS_{set}")] = joints.into();
        attributes[format!("WEIGHTS_{set}")] = weights.into();
    }
    file.add("animations", json!({}));
    file.channel("/nodes/2/translation", "STEP", &[0.0], &[[1.0, 4.0, 0.0]]);
    let model = model(&file);
    assert_near(&model.mesh.vertices[2].position, &[2.0, 2.0, 0.0]);
    let mut player = Player::merged(&model.rig, &model.clips);
    assert_near(&skinned(&model, player.at(0.0), 2), &[2.0, 8.0, 0.0]);
}

#[test]
fn a_node_that_rests_at_no_size_can_grow() {
    let mut file = square();
    file.json["nodes"][0]["scale"] = json!([0, 0, 0]);
    file.add("animations", json!({}));
    file.channel("/nodes/0/scale", "STEP", &[0.0], &[[3.0; 3]]);
    let model = model(&file);
    let mut player = Player::merged(&model.rig, &model.clips);
    assert_near(&skinned(&model, player.at(0.0), 2), &[3.0, 3.0, 0.0]);
}

#[test]
fn materials_are_sorted_for_drawing() {
    let mut file = File::default();
    let mtoon =
        |fields| json!({"alphaMode": "BLEND", "extensions": {"VRMC_materials_mtoon": fields}});
    let materials = [
        mtoon(json!({"renderQueueOffsetNumber": 0})),
        mtoon(json!({"renderQueueOffsetNumber": -2})),
        mtoon(json!({"renderQueueOffsetNumber": 9, "transparentWithZWrite": true})),
        json!({"alphaMode": "MASK", "extensions": {"KHR_materials_unlit": {}}}),
        json!({"doubleSided": true}),
    ];
    for material in materials {
        let mesh = file.square(1.0, material);
        file.node(None, json!({"mesh": mesh}));
    }
    let mesh = model(&file).mesh;
    let square_of = |material: &Material| material.indices.of(&mesh.indices)[0] / 4;
    assert!(mesh.materials.iter().map(square_of).eq([4, 3, 2, 1, 0]));
    let shadings = [Surface::METALLIC_ROUGHNESS, Surface::UNLIT, Surface::MTOON];
    assert!(
        mesh.surfaces[..3]
            .iter()
            .map(|surface| surface.shading)
            .eq(shadings)
    );
    assert!(
        mesh.surfaces
            .iter()
            .map(|surface| surface.writes_depth)
            .eq([1, 1, 1, 0, 0])
    );
    assert_ne!(mesh.materials[0].flags & Material::TWO_SIDED, 0);
}

#[test]
fn old_mtoon_is_converted() {
    let mut file = File::avatar(Version::Old);
    file.json["samplers"] = json!([{"wrapS": 33_071, "magFilter": 9728}]);
    file.json["textures"] = json!([{"source": 0, "sampler": 0}]);
    file.json["extensions"]["VRM"]["materialProperties"] = json!([{
        "shader": "VRM/MToon",
        "floatProperties": {"_ShadeShift": -0.5, "_ShadeToony": 0.6, "_OutlineWidthMode": 1, "_OutlineWidth": 0.2, "_BlendMode": 1},
        "vectorProperties": {"_Color": [0.5, 1, 0, 0.5], "_MainTex": [0.1, 0.2, 2, 0.5]},
        "textureProperties": {"_MainTex": 0},
    }]);
    let mesh = model(&file).mesh;
    let (values, surface) = (
        SurfaceValues::from(mesh.materials[0].values),
        mesh.surfaces[0],
    );
    assert_eq!(
        (surface.shading, surface.alpha_mode),
        (Surface::MTOON, Surface::MASK)
    );
    assert_near(&values.colour, &[0.214, 1.0, 0.0, 0.5]);
    assert_near(&[values.shading_toony, values.shading_shift], &[0.7, 0.2]);
    assert_near(&[values.outline_width * 1000.0], &[2.0]);
    assert_near(
        &[values.uv_offset, values.uv_scale].concat(),
        &[0.1, 0.3, 2.0, 0.5],
    );
    assert_ne!(mesh.materials[0].flags & Material::EDGE, 0);
    let map = surface.maps[Map::COLOUR];
    assert_eq!(
        (map.flags, map.wrap),
        (Map::NEAREST, [Map::CLAMP, Map::REPEAT])
    );
}
