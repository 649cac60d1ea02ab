//! Materials as VRM 0.x, VRM 1.0 and glTF's extensions write them.

use serde_json::{Value, json};
use troupe_demo::gltf::{File, Version};
use troupe_protocol::pack::{Map, Material, Mesh, NONE, Surface, SurfaceValues};

use crate::{assert_near, assert_says, model, warnings};

/// The linear value of sRGB's 0.5.
const HALF: f32 = 0.214;

/// An avatar with two textures, and with vertex colours.
fn textured(version: Version) -> File {
    let mut file = File::avatar(version);
    for grey in [64, 192] {
        let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 0];
        let tga = file.view::<u8>(&[&header[..], &[grey; 3]].concat());
        let image = file.add("images", json!({"bufferView": tga}));
        file.add("textures", json!({"source": image}));
    }
    let colours = file.floats(&[[1.0, 0.0, 0.0]; 4]);
    file.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = colours.into();
    file
}

fn with_properties(properties: Value) -> File {
    let mut file = textured(Version::Old);
    file.json["extensions"]["VRM"]["materialProperties"] = json!([properties]);
    file
}

fn with_material(material: Value) -> File {
    let mut file = textured(Version::New);
    file.json["materials"][0] = material;
    file
}

fn first(mesh: &Mesh) -> (SurfaceValues, Surface) {
    (mesh.materials[0].values.into(), mesh.surfaces[0])
}

/// It must open without a warning.
#[track_caller]
fn read(file: &File) -> (SurfaceValues, Surface) {
    assert_eq!(warnings(file), "");
    first(&model(file).mesh)
}

fn old_mtoon(floats: Value, vectors: Value, textures: Value) -> (SurfaceValues, Surface) {
    read(&with_properties(json!({
        "shader": "VRM/MToon",
        "floatProperties": floats,
        "vectorProperties": vectors,
        "textureProperties": textures,
    })))
}

#[test]
fn mtoon_and_the_unlit_shaders_of_unity_ignore_vertex_colours() {
    let mtoon = json!({"extensions": {"VRMC_materials_mtoon": {}}});
    for file in [
        with_material(mtoon.clone()),
        with_properties(json!({"shader": "VRM/MToon"})),
        with_properties(json!({"shader": "VRM/UnlitTexture"})),
    ] {
        assert!(model(&file).mesh.colours.is_empty());
    }
    // An unlit glTF material on the same vertices keeps them.
    let mut file = with_material(mtoon);
    let mut primitive = file.json["meshes"][0]["primitives"][0].clone();
    let unlit = json!({"extensions": {"KHR_materials_unlit": {}}});
    primitive["material"] = file.add("materials", unlit).into();
    troupe_demo::gltf::push(&mut file.json["meshes"][0]["primitives"], primitive);
    let mesh = model(&file).mesh;
    assert_eq!(*mesh.colours, [[u16::MAX, 0, 0, u16::MAX]; 4]);
    let ignores = |material: &Material| material.flags & Material::NO_VERTEX_COLOURS != 0;
    assert!(mesh.materials.iter().map(ignores).eq([true, false]));
}

#[test]
fn the_unlit_shaders_of_unity_are_unlit_with_their_alpha_modes() {
    for (shader, alpha_mode, writes_depth) in [
        ("VRM/UnlitTexture", Surface::OPAQUE, 1),
        ("Unlit/Texture", Surface::OPAQUE, 1),
        ("Unlit/Color", Surface::OPAQUE, 1),
        ("VRM/UnlitCutout", Surface::MASK, 1),
        ("Unlit/Transparent Cutout", Surface::MASK, 1),
        ("VRM/UnlitTransparent", Surface::BLEND, 0),
        ("Unlit/Transparent", Surface::BLEND, 0),
        ("VRM/UnlitTransparentZWrite", Surface::BLEND, 1),
    ] {
        let (values, surface) = read(&with_properties(json!({
            "shader": shader,
            "floatProperties": {"_Cutoff": 0.3},
            "vectorProperties": {"_MainTex": [0.25, 0, 2, 1]},
            "textureProperties": {"_MainTex": 1},
        })));
        let found = (surface.shading, surface.alpha_mode, surface.writes_depth);
        assert_eq!(
            found,
            (Surface::UNLIT, alpha_mode, writes_depth),
            "{shader}"
        );
        assert_eq!((values.colour, values.alpha_cutoff), ([1.0; 4], 0.3));
        assert_eq!(
            (values.uv_offset, values.uv_scale),
            ([0.25, 0.0], [2.0, 1.0])
        );
        assert_ne!(surface.maps[Map::COLOUR].image, NONE);
    }
}

#[test]
fn an_old_outline_on_the_screen_counts_hundredths_of_half_its_height() {
    let floats = json!({"_OutlineWidthMode": 2, "_OutlineWidth": 0.8});
    let (values, surface) = old_mtoon(floats, json!({}), json!({}));
    assert_eq!(surface.outline_mode, Surface::OUTLINE_IN_SCREEN_HEIGHTS);
    assert_near(&[values.outline_width * 1000.0], &[4.0]);
}

#[test]
fn old_mtoon_without_a_shade_texture_shades_with_its_main_one() {
    let images = |textures| {
        let maps = old_mtoon(json!({}), json!({}), textures).1.maps;
        [Map::COLOUR, Map::SHADE].map(|slot| maps[slot].image)
    };
    assert_eq!(images(json!({"_MainTex": 0})), [0, 0]);
    assert_eq!(images(json!({"_MainTex": 0, "_ShadeTexture": 1})), [0, 1]);
    // VRM 1.0 says that an absent one is white.
    let (_, surface) = read(&with_material(json!({
        "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
        "extensions": {"VRMC_materials_mtoon": {}},
    })));
    assert_eq!(surface.maps[Map::SHADE].image, NONE);
}

#[test]
fn a_matcap_has_its_own_transform_and_no_other_maps() {
    let own = |surface: Surface| {
        let map = surface.maps[Map::MATCAP];
        assert_ne!(map.flags & Map::OWN_TRANSFORM, 0);
        map.transform
    };
    let tiled = json!({"_MainTex": [0.5, 0, 4, 4]});
    let textures = json!({"_MainTex": 0, "_SphereAdd": 1});
    assert_eq!(
        own(old_mtoon(json!({}), tiled, textures).1),
        Map::ABSENT.transform
    );

    let moved = json!({"KHR_texture_transform": {"offset": [0.25, 0], "scale": [0.5, 1]}});
    let (values, surface) = read(&with_material(
        json!({"extensions": {"VRMC_materials_mtoon": {
            "matcapTexture": {"index": 0, "extensions": moved},
            "rimMultiplyTexture": {"index": 1},
        }}}),
    ));
    assert_eq!(own(surface), [[0.5, 0.0, 0.25], [0.0, 1.0, 0.0]]);
    assert_eq!((values.uv_offset, values.uv_scale), ([0.0; 2], [1.0; 2]));
}

#[test]
fn old_colours_are_srgb_but_for_emission() {
    let colour = json!([0.5, 0.1, 0.02, 1]);
    let vectors = json!({"_Color": colour, "_RimColor": colour, "_EmissionColor": colour});
    let (values, _) = old_mtoon(json!({}), vectors, json!({}));
    assert_near(&values.colour, &[HALF, 0.01, 0.0015, 1.0]);
    assert_near(&values.rim_colour, &values.colour[..3]);
    assert_near(&values.emission, &[0.5, 0.1, 0.02]);
    assert_near(&values.shade_colour, &[0.933, 0.621, 0.711]);
}

#[test]
fn old_mtoon_scrolls_by_tiles_and_keeps_its_grade_map_and_its_depth_switch() {
    let (values, surface) = old_mtoon(
        json!({"_UvAnimScrollX": 1, "_UvAnimScrollY": 1, "_BlendMode": 2, "_ZWrite": 1, "_ShadeToony": 1}),
        json!({"_MainTex": [0, 0, 4, 2]}),
        json!({"_ShadingGradeTexture": 0}),
    );
    assert_eq!(surface.uv_motion, [0.25, -0.5, 0.0]);
    assert_eq!(
        (surface.alpha_mode, surface.writes_depth),
        (Surface::BLEND, 1)
    );
    assert_ne!(surface.maps[Map::SHADING_SHIFT].image, NONE);
    // White leaves the border of the shade where it is, and black puts it past the brightest light.
    assert_near(
        &[values.shading_shift, values.shading_shift_scale],
        &[-2.0, 2.0],
    );
}

#[test]
fn only_blended_materials_have_a_place_in_the_render_queue() {
    let order = |alpha_mode| {
        let mtoon = json!({"renderQueueOffsetNumber": 3, "transparentWithZWrite": true});
        let material =
            json!({"alphaMode": alpha_mode, "extensions": {"VRMC_materials_mtoon": mtoon}});
        read(&with_material(material)).1.order
    };
    assert_eq!(["OPAQUE", "MASK", "BLEND"].map(order), [0, 0, 3]);
}

#[test]
fn factors_that_early_univrm_wrote_gamma_encoded_are_decoded() {
    for (exporter, colour, emission) in [
        ("UniVRM-0.53.0", HALF, HALF),
        ("UniVRM-0.106.0", 0.5, HALF),
        ("UniVRM-0.107.0", 0.5, 0.5),
        ("VRoid Studio-0.10.0", 0.5, 0.5),
    ] {
        let mut file = with_properties(json!({"shader": "VRM_USE_GLTFSHADER"}));
        file.json["extensions"]["VRM"]["exporterVersion"] = exporter.into();
        file.json["materials"][0] = json!({
            "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0, 0, 1]},
            "emissiveFactor": [0.5, 0, 0],
        });
        let (values, _) = read(&file);
        assert_near(&[values.colour[0], values.emission[0]], &[colour, emission]);
    }
}

#[test]
fn specular_glossiness_is_read_whether_it_is_required_or_not() {
    let name = "KHR_materials_pbrSpecularGlossiness";
    for list in ["extensionsUsed", "extensionsRequired"] {
        let mut file = with_material(json!({
            "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 1, 1], "metallicRoughnessTexture": {"index": 1}},
            "extensions": {name: {
                "diffuseFactor": [1, 0, 0, 0.5],
                "diffuseTexture": {"index": 0},
                "specularFactor": [0.1, 0.2, 0.3],
                "glossinessFactor": 0.25,
                "specularGlossinessTexture": {"index": 1},
            }},
        }));
        file.json[list] = json!([name]);
        let (values, surface) = read(&file);
        assert_eq!(surface.shading, Surface::SPECULAR_GLOSSINESS);
        assert_eq!(values.colour, [1.0, 0.0, 0.0, 0.5]);
        assert_eq!(
            (values.shade_colour, values.roughness),
            ([0.1, 0.2, 0.3], 0.75)
        );
        let slots = [Map::COLOUR, Map::SPECULAR, Map::METALLIC_ROUGHNESS];
        assert_eq!(slots.map(|slot| surface.maps[slot].image), [0, 1, NONE]);
    }
}

#[test]
fn the_index_of_refraction_and_the_specular_factors_set_what_is_mirrored() {
    assert_near(&read(&with_material(json!({}))).0.shade_colour, &[0.04; 3]);
    let mut file = with_material(json!({"extensions": {
        "KHR_materials_ior": {"ior": 3},
        "KHR_materials_specular": {"specularFactor": 0.5, "specularColorFactor": [1, 0.5, 8]},
    }}));
    file.json["extensionsUsed"] = json!(["KHR_materials_ior", "KHR_materials_specular"]);
    assert_near(&read(&file).0.shade_colour, &[0.125, 0.0625, 0.5]);
}

#[test]
fn what_a_drawn_material_loses_is_warned_about() {
    let strength = json!({"KHR_materials_specular": {"specularTexture": {"index": 0}}});
    for (material, words) in [
        (
            json!({"emissiveTexture": {"index": 0, "texCoord": 2}}),
            "third or later UV",
        ),
        (json!({"emissiveTexture": {"index": 7}}), "does not have"),
        (json!({"extensions": strength}), "specular strength"),
    ] {
        let mut file = with_material(material);
        assert_says(&warnings(&file), &[words, "material 0"]);
        file.json["meshes"][0]["primitives"][0]["material"].take();
        assert_eq!(warnings(&file), "");
    }
    let custom = with_properties(json!({"shader": "Custom/Fur"}));
    assert_says(&warnings(&custom), &["unknown Unity shader", "\"skin\""]);
}
