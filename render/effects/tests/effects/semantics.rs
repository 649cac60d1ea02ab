//! The numbers that the player fills in.

use glam::{Mat4, Vec2, Vec3};
use troupe_demo::pmx::{Material, MaterialOffset, Morph, Offsets, Toon};
use troupe_protocol::PoseShape;

use crate::show::*;

#[track_caller]
fn check(show: &mut Show, globals: &str, cases: &[(&str, [f32; 4])]) {
    let (vectors, expected): (Vec<_>, Vec<_>) = cases.iter().copied().unzip();
    let path = format!("{}.fx", show.members[0].object.file_name);
    show.write_effect(&path, &probe(globals, &vectors));
    show.draw().assert_numbers(&expected);
}

fn with(name: &str, model: &troupe_demo::pmx::Model) -> Show {
    let mut show = Show::new();
    show.add_with(name, model, "");
    show
}

#[troupe_test::needs(gpu)]
#[test]
fn matrices_take_row_vectors_in_every_combination() {
    let mut show = with("a.x", &strips(&[WHITE]));
    (
        show.frame.camera.orthographic,
        show.frame.camera.fov_degrees,
    ) = (false, 90.0);
    show.members[0].controls.position = Vec3::new(1.0, 2.0, 3.0);
    let world =
        Mat4::from_translation(Vec3::new(1.0, 2.0, 3.0)) * Mat4::from_scale(Vec3::splat(10.0));
    let view = Mat4::from_translation(8.0 * Vec3::Z);
    // It moves the picture half a pixel up and to the left, which Direct3D 9 then takes back.
    let projection = Mat4::from_cols_array_2d(&[
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [-0.125, 0.125, 1.000005, 1.0],
        [0.0, 0.0, -0.5000025, 0.0],
    ]);
    for (name, matrix) in [
        ("World", world),
        ("VIEW", view),
        ("PROJECTION", projection),
        ("WORLDVIEW", view * world),
        ("VIEWPROJECTION", projection * view),
        ("worldviewprojection", projection * view * world),
    ] {
        let forms = [
            ("", matrix),
            ("INVERSE", matrix.inverse()),
            ("TRANSPOSE", matrix.transpose()),
            ("INVERSETRANSPOSE", matrix.inverse().transpose()),
        ];
        let globals = forms
            .map(|(form, _)| format!("float4x4 M{form} : {name}{form};"))
            .concat();
        let vectors = forms.map(|(form, _)| format!("mul(float4(1, 2, 3, 4), M{form})"));
        let expected = forms.map(|(_, it)| (it * glam::vec4(1.0, 2.0, 3.0, 4.0)).into());
        check(
            &mut show,
            &globals,
            &Vec::from_iter(vectors.iter().map(String::as_str).zip(expected)),
        );
    }
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn the_camera_and_the_light_say_where_they_are() {
    let mut show = with("a.pmx", &strips(&[WHITE]));
    show.members[0].controls.position = Vec3::X;
    show.frame.light.direction = Vec3::new(0.0, -3.0, 4.0);
    check(&mut show, r#"
        float4x4 World : WORLD;
        float3 Eye : POSITION < string Object = "Camera"; >, Sight : DIRECTION < string Object = "Camera"; >;
        float3 Ray : DIRECTION < string object = "light"; >, Sun : POSITION < string Object = "Light"; >;
        float4x4 FromSun : VIEW < string Object = "Light"; >, ToMap : VIEWPROJECTION < string Object = "Light"; >;"#, &[
        ("mul(float4(1, 2, 3, 1), World)", [1.0, 2.0, 3.0, 1.0]),
        ("Eye.xyzz", [0.0, 0.0, -8.0, -8.0]),
        ("Sight.xyzz", [0.0, 0.0, 1.0, 1.0]),
        ("Ray.xyzz", [0.0, -0.6, 0.8, 0.8]),
        ("mul(float4(Sun + 2 * Ray, 1), FromSun)", [0.0, 0.0, 2.0, 1.0]),
        ("abs(mul(float4(0, 0, 0, 1), ToMap) - float4(0, 0, 0.5, 1)) < float4(1, 1, 0.5, 0.001)", [1.0; 4]),
    ]);
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn colours_have_their_misleading_names() {
    let mut model = strips(&[WHITE]);
    model.textures = vec!["toon.png".into()];
    model.materials[0] = Material {
        diffuse: [0.1, 0.2, 0.3, 0.8], ambient: [0.4, 0.5, 0.9], specular: [0.7, 0.8, 0.9], power: 5.0,
        edge_colour: [0.25, 0.5, 0.75, 1.0], toon: Toon::Texture(0), ..model.materials[0].clone()
    };
    let globals = r#"
        float4 D : DIFFUSE < string Object = "Geometry"; >, E : EDGECOLOR, G : GROUNDSHADOWCOLOR, EgColor, SpcColor;
        float3 A : AMBIENT < string Object = "Geometry"; >, M : EMISSIVE, S : SPECULAR, T : TOONCOLOR;
        float P : SPECULARPOWER;
        float3 LD : DIFFUSE < string Object = "Light"; >, LA : AMBIENT < string Object = "Light"; >;
        float3 LS : SPECULAR < string Object = "Light"; >;"#;
    for (name, opacity, light) in [("a.pmx", 1.0, [0.0, 0.5, 0.5, 0.5]), ("a.x", 0.5, [1.0, 0.2, 0.5, 0.5])] {
        let mut show = Show::new();
        show.write("toon.png", png(2, &[WHITE, WHITE, [51, 102, 153], WHITE]));
        show.add_with(name, &model, "").controls.opacity = opacity;
        show.frame.light.colour = Vec3::splat(0.5);
        check(&mut show, globals, &[
            ("D", [0.1, 0.2, 0.3, 0.8 * opacity]),
            ("float4(A, P)", [0.1, 0.2, 0.3, 5.0]),
            ("float4(M, G.a)", [0.4, 0.5, 0.9, 0.35]),
            ("float4(S, SpcColor.x)", [0.7, 0.8, 0.9, 0.35]),
            ("float4(T, SpcColor.w)", [0.2, 0.4, 0.6, 5.0]),
            ("E", [0.25, 0.5, 0.75, opacity]),
            ("EgColor", [0.45, 0.6, 1.0, 0.8 * opacity]),
            ("float4(LD.x, LA.x, LS.xy)", light),
        ]);
    }
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn a_material_tells_what_it_has() {
    let mut model = strips(&[WHITE, WHITE]);
    model.textures = vec!["base.png".into(), "sphere.png".into()];
    let last = &mut model.materials[1];
    (last.texture, last.sphere, last.sphere_mode, last.toon) = (0, 1, 2, Toon::Texture(0));
    model.morphs = vec![Morph::new("tint", Offsets::Material(vec![MaterialOffset::add(1)]))];
    let mut show = Show::new();
    show.write("base.png", png(1, &[RED]));
    show.write("sphere.png", png(1, &[GREEN]));
    show.add_with("a.pmx", &model, "");
    show.frame.shadow.mode = 2;
    // The pose ends with the material's values, and those with the tints.
    let channels = show.members[0].pose.parts_mut().1;
    let values: &mut troupe_protocol::pack::MaterialValues = bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut channels[PoseShape::FIRST_MORPH + 1..]));
    (values.tint_factors[0], values.tint_factors[1], values.tint_terms[0], values.tint_terms[1]) = ([0.1; 4], [0.2; 4], [0.3; 4], [0.4; 4]);
    check(&mut show, "
        bool use_texture, use_spheremap, use_toon, use_subtexture, spadd, parthf, transp, opadd;
        int VertexCount, SubsetCount;
        float4 A : MULTIPLYINGTEXTURE, B : MULTIPLYINGSPHERETEXTURE, C : ADDINGTEXTURE, D : ADDINGSPHERETEXTURE;
        texture Base : MATERIALTEXTURE, Sphere : MATERIALSPHEREMAP, Toon : MATERIALTOONTEXTURE;
        SAMPLER(Base, ) SAMPLER(Sphere, ) SAMPLER(Toon, )", &[
        ("float4(use_texture, use_spheremap, use_toon, use_subtexture)", [1.0, 1.0, 1.0, 0.0]),
        ("float4(spadd, parthf, transp, opadd)", [1.0, 1.0, 0.0, 0.0]),
        ("float4(VertexCount, SubsetCount, 0, 0)", [8.0, 2.0, 0.0, 0.0]),
        ("float4(A.x, B.y, C.z, D.w)", [0.1, 0.2, 0.3, 0.4]),
        ("tex2Dlod(BaseSampler, 0)", [1.0, 0.0, 0.0, 1.0]),
        ("tex2Dlod(SphereSampler, 0)", [0.0, 1.0, 0.0, 1.0]),
        ("tex2Dlod(ToonSampler, 0)", [1.0, 0.0, 0.0, 1.0]),
    ]);
    let mut show = with("a.x", &strips(&[WHITE]));
    (show.members[0].style.additive, show.members[0].controls.opacity) = (true, 0.5);
    check(&mut show, "bool use_texture, use_toon, transp, opadd; float P : SPECULARPOWER;
        texture Toon : MATERIALTOONTEXTURE; SAMPLER(Toon, )", &[
        ("float4(use_texture, use_toon, transp, opadd)", [0.0, 0.0, 1.0, 1.0]),
        ("tex2Dlod(ToonSampler, 0) * P", [1.0; 4]),
    ]);
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn time_and_the_mouse_are_those_of_the_scene() {
    let mut show = with("a.pmx", &strips(&[WHITE]));
    let globals = "float T : TIME, E : ELAPSEDTIME < bool SyncInEditMode = true; >; float2 M : MOUSEPOSITION;
        float4 L : LEFTMOUSEDOWN, C : MIDDLEMOUSEDOWN, R : RIGHTMOUSEDOWN;";
    show.seconds = 2.0;
    check(&mut show, globals, &[("float4(T, E, Size)", [2.0, 0.0, 8.0, 8.0])]);
    show.seconds = 2.25;
    show.mouse.position = Vec2::new(0.5, -0.5);
    show.mouse.set_button(0, true, 1.0);
    show.mouse.set_button(2, true, 2.0);
    show.mouse.position = Vec2::ONE;
    show.mouse.set_button(2, false, 2.1);
    check(&mut show, globals, &[
        ("float4(T, E, M)", [2.25, 0.25, 1.0, 1.0]),
        ("L", [0.5, -0.5, 1.0, 1.0]),
        ("C", [0.0; 4]),
        ("R", [0.5, -0.5, 0.0, 2.0]),
    ]);
    // A seek is no passing of time.
    show.seconds = 60.0;
    check(&mut show, globals, &[("E", [0.0; 4])]);
}

#[troupe_test::needs(gpu)]
#[test]
fn sliders_show_and_set_parameters() {
    let mut show = with("a.pmx", &strips(&[WHITE]));
    let globals = r#"float Gain < string UIName = "強さ"; float UIMin = -1; float UIMax = 4; > = 2;
        float3 Tint < string UIWidget = "Color"; > = {1, 0.5, 0};
        float Unseen < bool UIVisible = false; > = 3; static float Twice = 2 * Gain;"#;
    check(
        &mut show,
        globals,
        &[("float4(Twice, Tint)", [4.0, 1.0, 0.5, 0.0])],
    );
    let sliders = show.setup().sliders(1);
    let [gain, tint] = &sliders[..] else {
        panic!("{sliders:?}")
    };
    assert_eq!(
        (&*gain.label, &gain.parts[..], tint.is_colour),
        ("強さ", &[[-1.0, 2.0, 4.0]][..], true)
    );
    show.members[0].object.parameters = [
        ("Gain".into(), vec![3.0]),
        ("Tint".into(), vec![0.0, 0.25, 1.0]),
    ]
    .into();
    check(
        &mut show,
        globals,
        &[("float4(Twice, Tint)", [6.0, 0.0, 0.25, 1.0])],
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn vertices_arrive_skinned_with_all_that_they_carry() {
    let mut model = strips(&[WHITE]);
    model.extra_uvs = 2;
    model
        .vertices
        .iter_mut()
        .for_each(|it| it.extra[1] = [1.0, 2.0, 3.0, 4.0]);
    let mut show = Show::new();
    let member = show.add_with("a.pmx", &model, "
        struct Out { float4 clip : POSITION; float4 rows[3] : TEXCOORD0; };
        Out Pass(float4 at : POSITION, float3 normal : NORMAL, float4 extra : TEXCOORD2, int index : _INDEX) {
            Out it = { mul(at, ToClip), normal, at.z, extra, index == (at.x > 0) + 2 * (at.y < 0), 0, 0, 0 };
            return it;
        }
        float4 Show(float4 rows[3] : TEXCOORD0, float2 at : VPOS) : COLOR { return Digits(rows[at.y % 3][at.x % 4] + 1e-4); }
        technique { pass { SHADERS(Pass(), Show()) } }");
    member.pose.parts_mut().0[0][2][3] = 2.0;
    member.controls.position.z = 1.0;
    show.draw().assert_numbers(&[
        [0.0, 0.0, -1.0, 3.0],
        [1.0, 2.0, 3.0, 4.0],
        [1.0, 0.0, 0.0, 0.0],
    ]);
}
