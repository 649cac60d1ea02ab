//! Offscreen targets, and the effects that they give to objects.

use troupe_effects::Assigned;
use troupe_protocol::effect::Choice;

use crate::show::*;

const GREY: [u8; 3] = [102; 3];

fn viewer(annotations: &str) -> String {
    format!(
        "texture Map : OFFSCREENRENDERTARGET < {annotations} >; SAMPLER(Map, ) PIXEL(Show, READ(Map)) technique {{ QUAD(A, Show()) }}"
    )
}

/// Each object is one pixel wide.
fn row_of(names: &[&str]) -> Show {
    let mut show = Show::new();
    for (name, colour) in [("red.fx", "Red"), ("green.fx", "Green")] {
        show.write_effect(name, &format!("technique {{ SURFACE(Flat({colour})) }}"));
    }
    let mut model = strips(&[GREY; 8]);
    model.indices.truncate(6);
    model.materials.truncate(1);
    for (x, name) in names.iter().enumerate() {
        show.add(name, &model).controls.position.x = x as f32;
    }
    show
}

#[troupe_test::needs(gpu)]
#[test]
fn the_first_rule_that_fits_a_name_gives_the_effect() {
    let mut show = row_of(&[
        "Sky1.pmx",
        "sky22.pmx",
        "b.vrm",
        "c.pmd",
        "d.pmd",
        "e.pmd",
        "f.pmd",
    ]);
    show.members[4].object.companion.whole = file("green.fx");
    show.members[5].object.targets = [(
        "Map".into(),
        Assigned {
            whole: file("red.fx"),
            ..Assigned::default()
        },
    )]
    .into();
    show.add_post("post.x", &viewer(r#"float4 ClearColor = {0, 0, 1, 1}; string Description = "A map";
        string DefaultEffect = "self = hide; sky?.PMX = red.fx; *.pmx = .\\sub\\..\\green.fx; c* = none;"
            "d.pmd = main_default; f.pmd = missing.fx; * = hide";"#));
    assert_eq!(
        show.draw().strips(),
        [RED, GREEN, GREEN, GREY, GREEN, RED, BLUE, BLUE]
    );
    let setup = show.setup();
    let tab = setup.tabs().nth(1).unwrap();
    assert_eq!(
        (tab.target, tab.description, tab.owner),
        (Some("Map"), "A map", Some(8))
    );
    assert_eq!(tab.default_of(6), Some(&Choice::Hidden));
}

#[troupe_test::needs(gpu)]
#[test]
fn its_effects_know_its_owner_and_its_size() {
    let mut show = Show::new();
    show.write_effect(
        "inner.fx",
        r#"float X : CONTROLOBJECT < string name = "(OffscreenOwner)"; string item = "X"; >;
        float Own : CONTROLOBJECT < string name = "(self)"; string item = "X"; >;
        technique { QUAD(A, Flat(Bytes(X, Own, Size.x))) }"#,
    );
    show.add("a.pmx", &strips(&[GREY])).controls.position.x = 5.0;
    show.add_post("post.x", &viewer(r#"int Width = 4; int Height = 4; string DefaultEffect = "a.pmx = inner.fx; * = hide;";"#)).controls.position.x = 7.0;
    assert_eq!(show.draw().colour(), [7, 5, 4]);
}

#[troupe_test::needs(gpu)]
#[test]
fn targets_nest_and_those_of_one_name_are_told_apart() {
    let mut show = row_of(&["a.pmx"]);
    let inner = viewer(
        r#"float4 ClearColor = {0, 0, 1, 1}; string DefaultEffect = "self = red.fx; * = hide;";"#,
    );
    show.write_effect("inner.fx", &inner);
    show.add_post(
        "post.x",
        &viewer(r#"string DefaultEffect = "a.pmx = inner.fx; * = hide;";"#),
    );
    assert_eq!(show.draw().strips::<8>()[..2], [RED, BLUE]);
    assert_eq!(
        Vec::from_iter(show.setup().tabs().map(|it| it.target)),
        [None, Some("Map"), Some("Map(1)")]
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn depth_and_smooth_edges_are_as_it_asks() {
    for (annotations, expected) in [
        ("", [255, 0]),
        ("bool AntiAlias = true;", [128, 128]),
        ("float ClearDepth = 0;", [0, 0]),
    ] {
        let mut show = row_of(&["a.pmx"]);
        show.members[0].controls.position.x = 0.45;
        show.add_post(
            "post.x",
            &viewer(&format!(
                r#"{annotations} string DefaultEffect = "self = hide; * = red.fx;";"#
            )),
        );
        let reds = show.draw().reds();
        assert!(
            reds.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1),
            "{annotations}: {reds:?}"
        );
    }
}
