//! Script commands, targets, and the order of effects.

use troupe_demo::pmx::Model;

use crate::show::*;

/// It shows `value`, in which `scene` is what has been drawn inside it.
pub fn filter(value: &str) -> String {
    format!(
        r#"TARGET(Scene, ) texture Depth : RENDERDEPTHSTENCILTARGET;
        float4 Filter(float2 uv : TEXCOORD0) : COLOR {{ float4 scene = READ(Scene); return float4(({value}).rgb, 1); }}
        technique < string Script = "RenderColorTarget0=Scene; RenderDepthStencilTarget=Depth;"
            "ClearSetColor=Clear; ClearSetDepth=One; Clear=Color; Clear=Depth; ScriptExternal=Color;"
            "RenderColorTarget0=; RenderDepthStencilTarget=; Pass=A;"; > {{ QUAD(A, Filter()) }}"#
    )
}

#[troupe_test::needs(gpu)]
#[test]
fn post_effects_work_in_the_order_of_their_accessories() {
    let mut show = Show::new();
    show.add_post("add.x", &filter("scene + 0.2"));
    show.add("a.pmx", &strips(&[[102, 0, 0], BLACK]));
    show.add_post("halve.x", &filter("scene / 3"));
    assert_eq!(show.draw().strips(), [[51, 17, 17], [17; 3]]);
    show.members.reverse();
    assert_eq!(show.draw().strips(), [[85, 51, 51], [51; 3]]);
    show.members[2].controls.is_hidden = true;
    assert_eq!(show.draw().strips(), [[34, 0, 0], BLACK]);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_pre_effect_is_behind_the_models_and_inside_the_post_effects() {
    let mut show = Show::new();
    show.add_post("post.x", &filter("scene.gbra"));
    show.add("a.pmx", &strips(&[GREEN])).controls.position.x = 4.0;
    show.add_with(
        "pre.x",
        &Model::triangle(),
        r#"HEADER("preprocess") technique { QUAD(A, Flat(Blue)) }"#,
    );
    assert_eq!(show.draw().strips(), [GREEN, RED]);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_transparent_picture_keeps_its_coverage() {
    let mut show = Show::new();
    show.frame.background = [0.0; 4];
    show.add_with(
        "a.pmx",
        &strips(&[GREEN]),
        "technique { SURFACE(Flat(float4(1, 0, 0, 0.4))) }",
    )
    .controls
    .position
    .x = 4.0;
    let picture = show.draw();
    assert_eq!([picture.0[0], picture.0[7]], [[0; 4], [255, 0, 0, 102]]);
}

#[troupe_test::needs(gpu)]
#[test]
fn loops_nest_and_tell_their_index() {
    let picture = post(
        r#"
        int Three = 3, Outer, Inner; float Two = 2.5; bool No = false, Yes = true;
        PIXEL(Count, Bytes(1, Outer, 10 * Inner))
        technique < string Script = "clearsetcolor = Clear; CLEAR = color;"
            "LoopByCount=Three; LoopGetIndex=Outer; LoopByCount=Two; LoopGetIndex=Inner; Pass=Add; LoopEnd=; LoopEnd=;"
            "LoopByCount=No; LoopByCount=Three; Pass=Add; LoopEnd=; Pass=Add; LoopEnd=;"
            "LoopByCount=Yes; Pass=Add; LoopEnd"; > {
            QUAD(Unused, Flat(1))
            QUAD_AT(Add, 0, Count(), SrcBlend = ONE; DestBlend = ONE;)
        }"#,
    );
    assert_eq!(picture.colour(), [7, 8, 40]);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_pass_has_a_script_too_and_its_targets_outlast_it() {
    let picture = post(
        r#"
        TARGET(Own, ) PIXEL(Show, READ(Own))
        technique {
            pass A < string Script = "RenderColorTarget=Own; ClearSetColor=Red; Clear=Color;"; > { SHADERS(Cover(0), Flat(1)) }
            QUAD_AT(B, 0, Flat(Blue), SrcBlend = ONE; DestBlend = ONE;)
            pass C < string Script = "RenderColorTarget=; Draw=Buffer;"; > { SHADERS(Cover(0), Show()) }
        }"#,
    );
    assert_eq!(picture.colour(), [255, 0, 255]);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_post_effect_may_draw_its_own_accessory() {
    let mut show = Show::new();
    let effect = r#"POST technique < string Script = "ScriptExternal=Color; Pass=A;"; > {
        pass A < string Script = "Draw=Geometry;"; > { SHADERS(Place(), Flat(Red)) } }"#;
    show.add_with("a.x", &strips(&[GREEN]), effect)
        .controls
        .position
        .x = 4.0;
    assert_eq!(show.draw().strips(), [BLACK, RED]);
}

#[troupe_test::needs(gpu)]
#[test]
fn four_targets_are_drawn_at_once() {
    let effect = r#"
        TARGET(A, ) TARGET(B, string Format = "R32F";) TARGET(C, string Format = "A16B16G16R16F";) TARGET(D, )
        void Fill(out float4 all[4] : COLOR0) { all[0] = 0.2; all[1] = -300.5; all[2] = 17.25; all[3] = 1; }
        PIXEL(Show, Digits(float4(READ(A).r, READ(B).r, READ(C).r, READ(D).r + 2 * READ(D).g)[at.x % 4]))
        technique < string Script = "RenderColorTarget0=A; RenderColorTarget1=B; RenderColorTarget2=C; RenderColorTarget3=D; Pass=Fill;"
            "RenderColorTarget0=; RenderColorTarget1=; RenderColorTarget2=; RenderColorTarget3=; Pass=Show;"; > {
            QUAD_AT(Fill, 0, Fill(), AlphaBlendEnable = false; ColorWriteEnable3 = GREEN;) QUAD(Show, Show())
        }"#;
    post(effect).assert_numbers(&[[0.2, -300.5, 17.25, 2.0]]);
}

#[troupe_test::needs(gpu)]
#[test]
fn each_format_keeps_its_own_range_and_channels() {
    let formats = [
        ("A8R8G8B8", [1.0, 0.0, 0.4, 0.6]),
        ("D3DFMT_X8R8G8B8", [1.0, 0.0, 0.4, 1.0]),
        ("FMT_L8", [1.0; 4]),
        ("A8", [0.0, 0.0, 0.0, 0.6]),
        ("A2B10G10R10", [1.0, 0.0, 0.4, 2.0 / 3.0]),
        ("R16F", [1025.0, 1.0, 1.0, 1.0]),
        ("G16R16F", [1025.0, -2.0, 1.0, 1.0]),
        ("A16B16G16R16F", [1025.0, -2.0, 0.4, 0.6]),
        ("R32F", [1025.25, 1.0, 1.0, 1.0]),
        ("G32R32F", [1025.25, -2.0, 1.0, 1.0]),
        ("a32b32g32r32f", [1025.25, -2.0, 0.4, 0.6]),
    ];
    let mut show = Show::new();
    show.add_post("post.x", "");
    for (format, expected) in formats {
        show.write_effect("post.x.fx", &format!(r#"POST TARGET(A, string Format = "{format}";)
            PIXEL(Show, Digits(READ(A)[at.x % 4]))
            technique < string Script = "RenderColorTarget=A; Pass=Fill; RenderColorTarget=; Pass=Show;"; > {{
                QUAD(Fill, Flat(float4(1025.25, -2, 0.4, 0.6))) QUAD(Show, Show()) }}"#));
        println!("{format}");
        show.draw().assert_numbers(&[expected]);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_target_has_its_own_size_and_may_have_levels() {
    let picture = post(
        r#"
        texture A : RENDERCOLORTARGET < float2 ViewportRatio = {0.5, 0.25}; int MipLevels = 0; >;
        SAMPLER(A, MipFilter = POINT;)
        texture B : RENDERCOLORTARGET < int2 Dimensions = {2, 1}; >; SAMPLER(B, ) TARGET(C, int Width = 1; int Height = 1;)
        PIXEL(Fill, Bytes(20 * at.x, 20 * at.y, Size.x))
        PIXEL(Show, at.x < 2 ? tex2Dlod(ASampler, float4(0.99, 0.99, 0, 0)) : at.x < 4 ? tex2Dlod(ASampler, 9)
            : at.x < 6 ? tex2Dlod(BSampler, float4(0.99, 0.99, 0, 0)) : tex2Dlod(CSampler, float4(0.99, 0.99, 0, 0)))
        technique < string Script = "RenderColorTarget=A; Pass=Fill; RenderColorTarget=B; Pass=Fill;"
            "RenderColorTarget=C; Pass=Fill; RenderColorTarget=; Pass=Show;"; > { QUAD(Fill, Fill()) QUAD(Show, Show()) }"#,
    );
    assert_eq!(
        picture.strips(),
        [[60, 20, 8], [30, 10, 8], [20, 0, 8], [0, 0, 8]]
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn a_target_lasts_from_frame_to_frame_and_may_read_itself() {
    let mut show = Show::new();
    show.add_post("post.x", r#"TARGET(A, string Format = "R32F";)
        float4 Before[1][1] : TEXTUREVALUE < string TextureName = "A"; >;
        PIXEL(Count, READ(A) + 1) PIXEL(Show, Bytes(READ(A).r, Before[0][0].r, 0))
        technique < string Script = "RenderColorTarget=A; Pass=Count; RenderColorTarget=; Pass=Show;"; > {
            QUAD(Count, Count()) QUAD(Show, Show()) }"#);
    show.add_post("filter.x", &filter("scene"));
    assert!(show.setup().keeps_state());
    for count in 1..4 {
        show.seconds += 0.1;
        assert_eq!(show.draw().colour(), [count, count - 1, 0]);
    }
    show.members.remove(0);
    assert!(!show.setup().keeps_state());
}

#[troupe_test::needs(gpu)]
#[test]
fn shared_targets_join_effects_and_others_do_not() {
    let mut show = Show::new();
    let declare = |annotations| {
        format!(
            "shared texture Both : RENDERCOLORTARGET {annotations}; SAMPLER(Both, ) TARGET(Own, )"
        )
    };
    let reader = "PIXEL(Show, float4(tex2D(BothSampler, 0.9).r, READ(Own).g, 0, 1)) technique { SURFACE(Show()) }";
    show.add_with("a.pmx", &strips(&[WHITE]), &(declare("") + reader));
    let writer = r#"PIXEL(Fill, Bytes(10 * at.x, 255, 0))
        technique < string Script = "RenderColorTarget=Both; Pass=A; RenderColorTarget=Own; Pass=A; RenderColorTarget=; ScriptExternal=Color;"; > { QUAD(A, Fill()) }"#;
    show.add_post(
        "post.x",
        &(declare("< int2 Dimensions = {4, 4}; >") + writer),
    );
    assert_eq!(show.draw().colour(), [30, 0, 0]);
}
