//! Which technique draws a material, and what draws where none does.

use glam::Vec3;
use troupe_demo::pmx::{Material, Model};
use troupe_protocol::effect::Choice;

use crate::show::*;

const GREY: [u8; 3] = [102; 3];
const GROUND_SHADOW: u8 = 0x2;

fn drawn(model: &Model, effect: &str) -> Picture {
    let mut show = Show::new();
    show.write("a.png", png(1, &[WHITE]));
    show.add_with("a.pmx", model, effect);
    show.draw()
}

#[troupe_test::needs(gpu)]
#[test]
fn the_first_that_matches_is_taken() {
    let picture = drawn(
        &strips(&[GREY; 8]),
        r#"
        technique < string MMDPass = "edge"; > { SURFACE(Flat(1)) }
        technique < string Subset = "0-1, 3"; > { SURFACE(Flat(Red)) }
        technique < string Subset = "3,6-"; string MMDPass = "OBJECT"; > { SURFACE(Flat(Green)) }
        technique < string Subset = "4"; > { }
        technique < string Subset = "5"; > { pass { ColorWriteEnable = BLUE; } }"#,
    );
    assert_eq!(
        picture.strips(),
        [RED, RED, GREY, RED, BLACK, [0, 0, 102], GREEN, GREEN]
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn a_technique_may_ask_what_the_material_has() {
    let mut model = strips(&[GREY; 4]);
    model.textures = vec!["a.png".into()];
    model.materials[0].texture = 0;
    (model.materials[1].sphere, model.materials[1].sphere_mode) = (0, 1);
    model.materials[2].flags = Material::RECEIVES_SHADOW;
    let picture = drawn(
        &model,
        r#"
        technique < bool UseToon = false; > { SURFACE(Flat(0.2)) }
        technique < bool UseTexture = true; > { SURFACE(Flat(Red)) }
        technique < bool UseTexture = false; bool UseSphereMap = true; > { SURFACE(Flat(Green)) }
        technique < bool UseToon = true; > { SURFACE(Flat(1)) }
        technique < string MMDPass = "object_ss"; > { SURFACE(Flat(Blue)) }"#,
    );
    assert_eq!(picture.strips(), [RED, GREEN, BLUE, WHITE]);
}

#[troupe_test::needs(gpu)]
#[test]
fn the_header_may_give_the_order() {
    let picture = drawn(
        &strips(&[GREY]),
        r#"
        float Header : STANDARDSGLOBAL < string Script = "Technique=Technique?B:A;"; >;
        technique A { SURFACE(Flat(Red)) } technique B { SURFACE(Flat(Green)) }"#,
    );
    assert_eq!(picture.colour(), GREEN);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_material_may_have_an_effect_of_its_own_or_none() {
    let mut show = Show::new();
    show.write_effect("green.fx", "technique { SURFACE(Flat(Green)) }");
    let member = show.add_with(
        "a.pmx",
        &strips(&[GREY; 4]),
        "technique { SURFACE(Flat(Red)) }",
    );
    member.object.main.materials = [
        (1, file("green.fx").unwrap()),
        (2, Choice::Plain),
        (3, Choice::Hidden),
    ]
    .into();
    assert_eq!(show.draw().strips(), [RED, GREEN, GREY, BLACK]);
}

#[troupe_test::needs(gpu)]
#[test]
fn plain_models_and_effects_hide_each_other_by_depth() {
    for is_plain_first in [false, true] {
        let mut show = Show::new();
        for is_plain in [is_plain_first, !is_plain_first] {
            match is_plain {
                true => show.add("plain.pmx", &strips(&[GREY])),
                false => show.add_with(
                    "a.pmx",
                    &strips(&[GREY]),
                    "technique { SURFACE(Flat(Red)) }",
                ),
            };
        }
        for (z, expected) in [(1.0, GREY), (-1.0, RED)] {
            show.members[usize::from(is_plain_first)].controls.position = Vec3::new(4.0, 0.0, z);
            let picture = show.draw();
            // The edge lies between two pixels, as that of a plain model would.
            assert_eq!([3, 4].map(|x| picture.at(x, 4)), [GREY, expected]);
        }
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn outlines_and_ground_shadows_are_steps_of_their_own() {
    let effect = r#"
        technique { }
        technique < string MMDPass = "edge"; > { pass { SHADERS(Place(), Flat(Red)) CullMode = NONE; } }
        technique < string MMDPass = "shadow"; > { SURFACE(Flat(Green)) }"#;
    let mut model = strips(&[GREY; 2]);
    model.materials[0].flags = Material::EDGE;
    assert_eq!(drawn(&model, effect).strips(), [RED, BLACK]);

    // Seen from above, the light lays the upper half of the strip down behind it.
    model.materials[0].flags = GROUND_SHADOW;
    let mut show = Show::new();
    show.add_with("a.pmx", &model, effect).controls.position.y = 4.0;
    (show.frame.ground_shadow, show.frame.light.direction) = (true, Vec3::new(0.0, -1.0, 1.0));
    show.frame.camera.angles.x = -std::f32::consts::FRAC_PI_2;
    let picture = show.draw();
    assert_eq!(
        [(2, 2), (6, 2), (2, 6)].map(|(x, y)| picture.at(x, y)),
        [GREEN, BLACK, BLACK]
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn the_shadow_map_is_what_zplot_has_written() {
    let mut model = strips(&[GREY]);
    model.materials[0].flags = Material::CASTS_SHADOW | Material::RECEIVES_SHADOW;
    let picture = drawn(
        &model,
        r#"
        sampler Map : register(s0);
        PIXEL(Read, Bytes(tex2D(Map, uv).r * 255, 0, 0))
        technique < string MMDPass = "zplot"; > { QUAD(A, Flat(0.2)) }
        technique < string MMDPass = "object_ss"; > { SURFACE(Read()) }"#,
    );
    assert_eq!(picture.colour(), [51, 0, 0]);
}
