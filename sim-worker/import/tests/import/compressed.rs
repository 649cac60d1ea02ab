use image::ImageFormat;
use serde_json::{Value, json};
use troupe_demo::gltf::{File, push};
use troupe_protocol::import::Wanted;

use crate::samples::compressed::{draco, meshopt, plain};
use crate::samples::images;
use crate::{as_model, assert_says, assert_warns, error, files, model, open_among};

const MESHOPT: &str = "EXT_meshopt_compression";

/// What is drawn, whatever the order of the vertices and of the triangles.
fn triangles(file: &File) -> Vec<[[i32; 8]; 3]> {
    let (model, summary) = model(&file.to_bytes());
    assert_warns(&summary, &[]);
    let corner = |index: u32| {
        let vertex = model.mesh.vertices[index as usize];
        let numbers = [&vertex.position[..], &vertex.normal, &vertex.uv].concat();
        std::array::from_fn(|at| (numbers[at] * 1000.0).round() as i32)
    };
    let triangle = |corners: &[u32; 3]| {
        let mut corners = corners.map(corner);
        let least = (0..3).min_by_key(|&at| corners[at]).unwrap();
        corners.rotate_left(least);
        corners
    };
    let mut triangles = Vec::from_iter(model.mesh.indices.as_chunks().0.iter().map(triangle));
    triangles.sort();
    triangles
}

#[test]
fn compressed_geometry_is_that_of_its_source() {
    let source = triangles(&plain());
    assert_eq!(source.len(), 2);
    for file in [
        draco(),
        meshopt(MESHOPT, "TRIANGLES"),
        meshopt("KHR_meshopt_compression", "INDICES"),
    ] {
        assert_eq!(triangles(&file), source);
    }
}

#[test]
fn the_fallback_of_a_compressed_buffer_need_not_be_there() {
    let file = meshopt(MESHOPT, "TRIANGLES");
    let mut json: Value = serde_json::from_slice(&file.to_text("a.bin")).unwrap();
    let fallback = json!({"uri": "absent.bin", "extensions": {MESHOPT: {"fallback": true}}});
    push(&mut json["buffers"], fallback);
    let files = files([("a.gltf", json.to_string().into()), ("a.bin", file.buffer)]);
    let (model, _) = as_model(open_among(&files, "a.gltf", Wanted::Model).unwrap());
    assert_eq!(model.mesh.indices.len(), 6);
}

#[test]
fn a_texture_takes_its_image_from_an_extension() {
    for (name, image) in [
        ("EXT_texture_webp", images::red(ImageFormat::WebP)),
        ("KHR_texture_basisu", images::ktx2()),
        ("MSFT_texture_dds", images::red(ImageFormat::Dds)),
    ] {
        let mut file = plain();
        let view = file.view(&image);
        file.add("images", json!({"bufferView": view}));
        file.add("textures", json!({"extensions": {name: {"source": 0}}}));
        file.add(
            "materials",
            json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}),
        );
        file.json["meshes"][0]["primitives"][0]["material"] = 0.into();
        file.json["extensionsRequired"] = json!([name]);
        let (model, summary) = model(&file.to_bytes());
        assert_warns(&summary, &[]);
        assert_eq!(model.textures.pixels[..32], [images::RED; 32]);
    }
}

#[test]
fn broken_or_oversized_compressed_data_is_explained() {
    for (mut file, what) in [
        (draco(), "Draco data of mesh 0"),
        (meshopt(MESHOPT, "INDICES"), "broken meshopt data"),
    ] {
        file.buffer.fill(0);
        assert_says(&error(&file.to_bytes()), &["damaged", what]);
    }
    let mut file = meshopt(MESHOPT, "INDICES");
    file.json["bufferViews"][0]["extensions"][MESHOPT]["count"] = 1_000_000_000.into();
    assert_says(&error(&file.to_bytes()), &["bytes of buffers", "limit"]);
}
