use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, UTF_8};
use troupe_protocol::import::{Model, Wanted};
use troupe_protocol::pack::{Material, NONE};

use crate::samples::{images, shift_jis, x};
use crate::{as_model, assert_says, assert_warns, error, files, model, open_among};

fn accessory(bytes: Vec<u8>) -> Model {
    let files = files([
        ("x", bytes),
        ("a.png", images::png()),
        ("b.sph", images::png()),
    ]);
    let (model, summary) = as_model(open_among(&files, "x", Wanted::Model).unwrap());
    assert_eq!(summary.kind, "x");
    assert_warns(&summary, &[]);
    model
}

fn text(objects: &str) -> Vec<u8> {
    format!("xof 0303txt 0032\n{objects}").into()
}

const TRIANGLE: &str = "3; 0;0;0;, 0;1;0;, 1;0;0;; 1; 3;0,1,2;;";

#[test]
fn an_accessory_is_ten_times_its_size_on_one_bone() {
    let Model { rig, mesh, .. } = accessory(shift_jis(x::TEXT));
    assert_eq!(rig.bones.len(), 1);
    // The triangle has the first material, and normals of its own.
    assert_eq!(*mesh.indices, [4, 5, 6, 0, 1, 2, 0, 2, 3]);
    let [front, back] = [2, 4].map(|index| mesh.vertices[index]);
    assert_eq!([front.position, back.position], [[10.0, 30.0, 0.0]; 2]);
    assert_eq!([front.normal[2], back.normal[2]], [-1.0, 1.0]);
    assert_eq!(front.uv, [1.0, 0.0]);

    let [red, textured] = *mesh.materials else {
        panic!("two materials")
    };
    assert_eq!((red.indices.len, red.texture), (3, NONE));
    assert_eq!(red.values.diffuse, [1.0, 0.0, 0.0, 0.5]);
    assert_eq!(red.values.ambient, [0.4, 0.5, 0.6]);
    assert_ne!(red.flags & Material::LAMBERT, 0);
    assert_eq!((textured.texture, textured.sphere), (0, 1));
    assert_eq!(textured.sphere_mode, Material::SPHERE_MULTIPLY);
}

#[test]
fn every_form_gives_the_same_mesh() {
    let plain = shift_jis(x::TEXT);
    let expected = accessory(plain.clone()).mesh;
    let utf_16: Vec<u16> = format!("\u{feff}{}", x::TEXT).encode_utf16().collect();
    for bytes in [
        x::binary(false),
        x::binary(true),
        x::compressed(&plain),
        x::compressed(&x::binary(false)),
        shift_jis(&x::TEXT.replace('\n', "\r\n")),
        shift_jis(&x::TEXT.replace('\n', "\r")),
        format!("\u{feff}\n{}\x1a\0", x::TEXT).into(),
        bytemuck::cast_slice(&utf_16).into(),
    ] {
        let mesh = accessory(bytes).mesh;
        assert_eq!(*mesh.vertices, *expected.vertices);
        assert_eq!(*mesh.indices, *expected.indices);
        assert_eq!(*mesh.materials, *expected.materials);
    }
}

#[test]
fn a_bare_mesh_gets_normals_and_a_white_material() {
    let mesh = accessory(text(&format!("Mesh {{ {TRIANGLE} }}"))).mesh;
    assert_eq!(mesh.vertices[0].normal, [0.0, 0.0, -1.0]);
    assert_eq!(mesh.materials[0].values.diffuse, [1.0; 4]);
}

#[test]
fn a_mesh_is_drawn_where_frames_refer_to_it() {
    let objects = format!("Mesh 01 {{ {TRIANGLE} }} Frame {{ {{01}} }} Frame {{ {{01}} }}");
    assert_eq!(accessory(text(&objects)).mesh.indices.len(), 6);
}

#[test]
fn a_texture_may_be_named_in_any_code_page() {
    // In GBK, 模型 is also good Shift-JIS.
    for (encoding, name) in [
        (SHIFT_JIS, "床板.png"),
        (SHIFT_JIS, "ﾃｸｽﾁｬｰ.png"),
        (UTF_8, "床板.png"),
        (GBK, "床板.png"),
        (GBK, "模型.png"),
        (BIG5, "貼圖.png"),
        (EUC_KR, "바닥.png"),
    ] {
        let source = x::TEXT
            .replace("a.png*b.sph", name)
            .replace("マイク", "")
            .replace('赤', "red");
        let files = files([
            ("x", encoding.encode(&source).0.into()),
            (name, images::png()),
        ]);
        let (model, summary) = as_model(open_among(&files, "x", Wanted::Model).unwrap());
        assert_warns(&summary, &[]);
        assert_eq!(model.textures.pixels[0], images::RED, "{name}");
    }
}

#[test]
fn normals_and_uvs_are_read_wherever_they_are_kept() {
    let words = [1.0, 0.0, 0.0, 0.25, 0.75].map(|float: f32| float.to_bits().to_string());
    let words = format!("15; {};", vec![words.join(","); 3].join(","));
    let apart = "MeshNormals n { 1; 1;0;0;; 1; 3;0,0,0;; } MeshTextureCoords uv { 3; 0;0;, 0;0;, 0.25;0.75;; }";
    for objects in [
        format!("Mesh {{ {TRIANGLE} DeclData {{ 2; 2;0;3;0;, 1;0;5;0;; {words} }} }}"),
        format!("Mesh {{ {TRIANGLE} FVFData {{ 274; {words} }} }}"),
        format!("{apart} Mesh {{ {TRIANGLE} {{n}} {{uv}} }}"),
    ] {
        let vertex = accessory(text(&objects)).mesh.vertices[2];
        assert_eq!((vertex.normal, vertex.uv), ([1.0, 0.0, 0.0], [0.25, 0.75]));
    }
}

#[test]
fn what_would_look_or_move_otherwise_is_warned_of() {
    let summary = |part: &str| model(&text(&format!("Mesh {{ {TRIANGLE} {part} }}"))).1;
    for (part, warning) in [
        ("MeshVertexColors { 1; 0;1;0;0;1;; }", "vertex colours"),
        ("SkinWeights { \"bone\"; 0; }", "skinning"),
        (
            "AnimationKey { 2; 2; 0;3;0,0,0;;, 1;3;0,1,0;;; }",
            "animation",
        ),
        ("EffectInstance { \"a.fx\"; }", "effects"),
        ("MeshTextureCoords { 3; 0;0;; }", "UVs of the mesh"),
        ("MeshMaterialList { 1; 5; }", "materials of the mesh"),
    ] {
        assert_warns(&summary(part), &[&[warning]]);
    }
    assert_warns(&summary("MeshVertexColors { 1; 0;1;1;1;1;; }"), &[]);
}

#[test]
fn damage_is_repaired() {
    let objects = "Mesh { 3; 0;0;-1.#IND00;, 0;1;0;, 1;0;0;; 2; 3;0,1,2;, 3;0,1,7;; }";
    let (model, summary) = model(&text(objects));
    assert_eq!(model.mesh.indices.len(), 3);
    assert_says(&summary.warnings[0], &["does not have", "face 1"]);
    assert_says(&summary.warnings[1], &["NaN", "vertex 0"]);
}

#[test]
fn mistakes_are_explained() {
    assert_says(
        &error(&text("Mesh {\n1; 0;O;0;; }")),
        &["line 3", "neither a number"],
    );
    assert_says(
        &error(&text("Mesh { 4000000000; 0;0;0;; }")),
        &["fewer numbers"],
    );
    assert_says(&error(&text("Mesh { 3; 0;0;")), &["cut off"]);
    assert_says(&error(&text("Frame { }")), &["no mesh"]);
    assert_says(
        &error(&text(&"Frame {".repeat(100_000))),
        &["nesting", "limit is 128"],
    );
    assert_says(&error(b"xof 0303bzip0032\xff\xff\xff\xff"), &["limit"]);
}
