//! `CONTROLOBJECT`.

use glam::Vec3;
use troupe_demo::pmx::{Bone, Model, Morph};
use troupe_protocol::PoseShape;

use crate::show::*;

const DECLARE: &str = "#define OF(file) : CONTROLOBJECT < string name = file; >
    #define ITEM(file, what) : CONTROLOBJECT < string name = file; string item = what; >\n";

#[track_caller]
fn check(show: &mut Show, globals: &str, cases: &[(&str, [f32; 4])]) {
    let (vectors, expected): (Vec<_>, Vec<_>) = cases.iter().copied().unzip();
    show.add_post("post.x", &probe(&format!("\n{DECLARE}{globals}"), &vectors))
        .controls
        .opacity = 0.75;
    show.draw().assert_numbers(&expected);
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn an_accessory_answers_with_its_panel_even_when_hidden() {
    let mut show = Show::new();
    let controls = &mut show.add("Dial.x", &Model::triangle()).controls;
    (controls.position, controls.rotation) = (Vec3::new(1.0, 2.0, 3.0), Vec3::new(0.1, 0.2, 7.0));
    (controls.scale, controls.opacity, controls.is_hidden) = (2.0, 0.5, true);
    check(&mut show, r#"
        bool Shown OF("dial.X"), Own OF("(self)"); float Scale OF("Dial.x"); float4 Place OF("Dial.x"); float4x4 World OF("Dial.x");
        float X ITEM("Dial.x", "X"), Y ITEM("Dial.x", "Y"), Z ITEM("Dial.x", "Z"), Si ITEM("Dial.x", "Si");
        float Rx ITEM("Dial.x", "Rx"), Ry ITEM("Dial.x", "Ry"), Rz ITEM("Dial.x", "Rz"), Tr ITEM("Dial.x", "Tr");
        float3 XYZ ITEM("Dial.x", "XYZ"), Rxyz ITEM("Dial.x", "Rxyz"); float OwnTr ITEM("(self)", "Tr");"#, &[
        ("float4(Shown, Own, Scale, OwnTr)", [0.0, 1.0, 20.0, 0.75]),
        ("Place", [1.0, 2.0, 3.0, 1.0]),
        ("mul(float4(1, 0, 0, 1), World)", [21.0, 2.0, 3.0, 1.0]),
        ("float4(X, Y, Z, Si)", [1.0, 2.0, 3.0, 20.0]),
        ("float4(Rx, Ry, Rz, Tr)", [0.1, 0.2, 7.0, 0.5]),
        ("(XYZ + Rxyz).xyzz", [1.1, 2.2, 10.0, 10.0]),
    ]);
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn a_model_answers_with_its_bones_and_morphs() {
    let mut model = Model::triangle();
    model.add_bone(Bone::new("頭", [0.0, 15.0, 1.0], 0));
    model.morphs = vec![Morph { name: "明るさ+".into(), ..Morph::default() }];
    let mut show = Show::new();
    let member = show.add("操作.vrm", &model);
    member.controls.position.x = 5.0;
    member.pose.parts_mut().1[PoseShape::FIRST_MORPH] = 0.25;
    check(&mut show, r#"
        float3 Head ITEM("操作.vrm", "頭"); float4x4 Axes ITEM("操作.pmx", "頭"); float Morph ITEM("操作.pmx", "明るさ+");
        float Scale OF("操作.pmx"), None ITEM("操作.pmx", "無い") = 9;"#, &[
        ("float4(Head, Morph)", [5.0, 15.0, 1.0, 0.25]),
        ("mul(float4(0, 0, 2, 1), Axes)", [5.0, 15.0, 3.0, 1.0]),
        ("float4(Scale, None, 0, 0)", [1.0, 0.0, 0.0, 0.0]),
    ]);
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn what_is_not_there_has_its_defaults() {
    check(&mut Show::new(), r#"
        bool Shown OF("a.x"); float A OF("a.x"), B OF("b.pmx"), Tr ITEM("a.x", "Tr");
        float4 Place OF("a.x"); float4x4 WorldA OF("a.x"), WorldB OF("b.pmx");"#, &[
        ("float4(Shown, A, B, Tr)", [0.0, 10.0, 1.0, 0.0]),
        ("Place", [0.0, 0.0, 0.0, 1.0]),
        ("mul(1.0.xxxx, WorldA)", [10.0, 10.0, 10.0, 1.0]),
        ("mul(1.0.xxxx, WorldB)", [1.0; 4]),
    ]);
}

#[troupe_test::needs(gpu)]
#[test]
fn of_several_it_is_the_nearest_before_or_else_the_last() {
    let mut show = Show::new();
    let globals = format!("\n{DECLARE} float A ITEM(\"a.x\", \"X\"), B ITEM(\"b.x\", \"X\");");
    for (x, name) in ["a.x", "a.x", "post.x", "a.x", "b.x", "b.x"]
        .into_iter()
        .enumerate()
    {
        let member = match name {
            "post.x" => show.add_post(name, &probe(&globals, &["float4(A, B, 0, 0)"])),
            _ => show.add(name, &Model::triangle()),
        };
        member.controls.position.x = x as f32;
    }
    show.draw().assert_numbers(&[[1.0, 5.0, 0.0, 0.0]]);
}
