//! Direct3D 9's half pixel, and the states of a pass.

use crate::show::*;

/// One post effect for each case, in one show.
#[track_caller]
fn check(cases: &[(&str, [u8; 3])], effect: impl Fn(&str) -> String) {
    let mut show = Show::new();
    show.add_post("post.x", "");
    for &(case, expected) in cases {
        show.write_effect("post.x.fx", &format!("POST {}", effect(case)));
        assert_eq!(show.draw().colour(), expected, "{case}");
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn pixel_centres_are_whole_numbers() {
    let picture = post(
        "PIXEL(Show, Bytes(80 * uv.x, 80 * uv.y, at.x + 10 * at.y)) technique { QUAD(A, Show()) }",
    );
    assert_eq!(
        [picture.at(0, 0), picture.at(7, 3)],
        [[0, 0, 0], [70, 30, 37]]
    );
    let ramp = [0, 20, 40, 60, 80, 100, 120, 140];
    for (filter, offset, expected) in [
        ("LINEAR", 0.5, ramp),
        ("POINT", 0.5, ramp),
        ("POINT", 0.0, ramp),
        ("LINEAR", 0.0, [0, 10, 30, 50, 70, 90, 110, 130]),
    ] {
        let picture = post(&format!(
            r#"texture A : RENDERCOLORTARGET; SAMPLER(A, Filter = {filter}; AddressU = CLAMP;)
            PIXEL(Fill, Bytes(20 * at.x, 0, 0)) PIXEL(Show, tex2D(ASampler, uv + {offset} / Size))
            technique < string Script = "RenderColorTarget=A; Pass=Fill; RenderColorTarget=; Pass=Show;"; > {{ QUAD(Fill, Fill()) QUAD(Show, Show()) }}"#
        ));
        assert_eq!(picture.reds(), expected, "{filter} {offset}");
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_quad_goes_where_its_vertex_shader_puts_it() {
    let picture = post(
        r#"
        Corner Small(float4 at : POSITION, float2 uv : TEXCOORD0) { Corner it = { at.xy / 2, 0, 1, uv }; return it; }
        PIXEL(Show, Bytes(10 + 40 * uv.x, 0, 0))
        technique { pass < string Script = "Draw=Buffer;"; > { SHADERS(Small(), Show()) } }"#,
    );
    let row = |y| [1, 2, 5, 6].map(|x| picture.at(x, y)[0]);
    assert_eq!(
        [1, 2, 5, 6].map(row),
        [[0; 4], [0, 10, 40, 0], [0, 10, 40, 0], [0; 4]]
    );
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn blending_follows_its_factors_and_operations() {
    // The source is (100, 200, 50) at an alpha of 0.4, and the destination (50, 100, 200) at 0.8.
    check(&[
        ("", [70, 140, 140]),
        ("AlphaBlendEnable = false;", [100, 200, 50]),
        ("SrcBlend = ONE; DestBlend = ONE;", [150, 255, 250]),
        ("SrcBlend = SRCALPHA; DestBlend = ZERO;", [40, 80, 20]),
        ("SrcBlend = DESTCOLOR; DestBlend = ZERO;", [20, 78, 39]),
        ("SrcBlend = ZERO; DestBlend = SRCCOLOR;", [20, 78, 39]),
        ("SrcBlend = INVDESTCOLOR; DestBlend = ZERO;", [80, 122, 11]),
        ("SrcBlend = ZERO; DestBlend = INVSRCCOLOR;", [30, 22, 161]),
        ("SrcBlend = DESTALPHA; DestBlend = INVDESTALPHA;", [90, 180, 80]),
        ("SrcBlend = SRCALPHASAT; DestBlend = ZERO;", [20, 40, 10]),
        ("SrcBlend = BOTHINVSRCALPHA;", [80, 160, 110]),
        ("SrcBlend = BLENDFACTOR; DestBlend = INVBLENDFACTOR; BlendFactor = 0x00ff0033;", [100, 100, 170]),
        ("SrcBlend = ONE; DestBlend = ONE; BlendOp = SUBTRACT;", [50, 100, 0]),
        ("SrcBlend = ONE; DestBlend = ONE; BlendOp = REVSUBTRACT;", [0, 0, 150]),
        ("BlendOp = MIN;", [50, 100, 50]),
        ("BlendOp = MAX;", [100, 200, 200]),
        ("AlphaBlendEnable = false; ColorWriteEnable = RED | BLUE;", [100, 100, 50]),
        ("AlphaBlendEnable = false; SRGBWriteEnable = true;", [168, 229, 122]),
        ("AlphaFunc = GREATER; AlphaRef = 101;", [70, 140, 140]),
        ("AlphaFunc = GREATER; AlphaRef = 102;", [50, 100, 200]),
        ("AlphaTestEnable = false; AlphaFunc = NEVER;", [70, 140, 140]),
    ], |states| format!("technique {{
        QUAD(A, Flat(float4(50, 100, 200, 204) / 255)) QUAD_AT(B, 0, Flat(float4(100, 200, 50, 102) / 255), {states}) }}"));
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn alpha_may_blend_in_its_own_way() {
    check(&[
        ("SrcBlend = ONE; DestBlend = ONE;", [153; 3]),
        ("SeparateAlphaBlendEnable = true;", [102; 3]),
        ("SeparateAlphaBlendEnable = true; DestBlendAlpha = ONE; BlendOpAlpha = SUBTRACT;", [51; 3]),
    ], |states| format!(r#"TARGET(T, ) PIXEL(Show, READ(T).a)
        technique < string Script = "RenderColorTarget=T; Pass=A; Pass=B; RenderColorTarget=; Pass=C;"; > {{
            QUAD(A, Flat(0.2)) QUAD_AT(B, 0, Flat(0.4), {states}) QUAD(C, Show()) }}"#));
}

#[troupe_test::needs(gpu)]
#[test]
#[rustfmt::skip]
fn depth_is_tested_as_asked() {
    check(&[
        ("QUAD_AT(B, 0.5, Flat(Green), ZEnable = true;)", GREEN),
        ("QUAD_AT(B, 0.6, Flat(Green), ZEnable = true;)", RED),
        ("QUAD_AT(B, 0.6, Flat(Green), ZEnable = false;)", GREEN),
        ("QUAD_AT(B, 0.5, Flat(Green), ZEnable = true; ZFunc = LESS;)", RED),
        ("QUAD_AT(B, 0.6, Flat(Green), ZEnable = true; ZFunc = GREATER;)", GREEN),
        ("QUAD_AT(B, 0.2, Flat(Green), ZEnable = true;) QUAD_AT(C, 0.3, Flat(Blue), ZEnable = true;)", GREEN),
        ("QUAD_AT(B, 0.2, Flat(Green), ZEnable = true; ZWriteEnable = false;) QUAD_AT(C, 0.3, Flat(Blue), ZEnable = true;)", BLUE),
        ("QUAD_AT(B, 0.9, Near(), ZEnable = true;)", GREEN),
        (r#"pass < string Script = "ClearSetDepth=One; Clear=Depth;"; > {} QUAD_AT(B, 0.9, Flat(Green), ZEnable = true;)"#, GREEN),
        (r#"pass < string Script = "RenderDepthStencilTarget=Other; Clear=Depth;"; > {} QUAD_AT(B, 0.9, Flat(Green), ZEnable = true;)
            pass < string Script = "RenderDepthStencilTarget=;"; > {} QUAD_AT(C, 0.7, Flat(Blue), ZEnable = true;)"#, GREEN),
    ], |passes| format!("texture Other : RENDERDEPTHSTENCILTARGET;
        float4 Near(out float depth : DEPTH) : COLOR {{ depth = 0.1; return Green; }}
        technique {{ QUAD_AT(A, 0.5, Flat(Red), ZEnable = true;) {passes} }}"));
}

#[troupe_test::needs(gpu)]
#[test]
fn the_stencil_takes_every_operation() {
    let cases = [
        ("StencilPass = KEEP;", 5),
        ("StencilPass = ZERO;", 0),
        ("StencilPass = REPLACE; StencilRef = 9;", 9),
        ("StencilPass = INCR;", 6),
        ("StencilPass = INCRSAT;", 6),
        ("StencilPass = DECR;", 4),
        ("StencilPass = DECRSAT;", 4),
        ("StencilPass = INVERT;", 250),
        ("StencilPass = INVERT; StencilWriteMask = 3;", 6),
        (
            "StencilFunc = LESS; StencilRef = 4; StencilPass = INCR; StencilFail = DECR;",
            6,
        ),
        (
            "StencilFunc = GREATER; StencilRef = 4; StencilPass = INCR; StencilFail = DECR;",
            4,
        ),
        (
            "StencilFunc = EQUAL; StencilRef = 1; StencilMask = 3; StencilPass = INCR;",
            6,
        ),
        ("ZEnable = true; ZFunc = NEVER; StencilZFail = ZERO;", 0),
    ];
    let cases = cases.map(|(states, value)| format!(
        "QUAD_AT(A, 0, Flat(Red), StencilEnable = true; {states})
         QUAD_AT(B, 0, Flat(Green), StencilEnable = true; StencilFunc = EQUAL; StencilRef = {value};)
         QUAD_AT(C, 0, Flat(Blue), StencilEnable = true; StencilFunc = NOTEQUAL; StencilRef = {value};)"));
    check(&cases.each_ref().map(|it| (it.as_str(), GREEN)), |passes| {
        format!(
            r#"int Five = 5;
        technique < string Script = "ClearSetStencil=Five; Clear=Depth; Pass=A; Pass=B; Pass=C;"; > {{ {passes} }}"#
        )
    });
}

#[troupe_test::needs(gpu)]
#[test]
fn culling_names_the_side_that_is_dropped() {
    // The second strip is seen from behind, and so is the third, which has two sides.
    let mut model = strips(&[WHITE; 3]);
    model.indices[6..].chunks_mut(3).for_each(|it| it.reverse());
    model.materials[2].flags = troupe_demo::pmx::Material::TWO_SIDED;
    let mut show = Show::new();
    show.add_with("a.pmx", &model, "");
    for (states, expected) in [
        ("", [GREEN, BLACK, RED]),
        ("CullMode = CCW;", [GREEN, BLACK, BLACK]),
        ("CullMode = CW;", [BLACK, RED, RED]),
        ("StateBlock = (Both);", [GREEN, RED, RED]),
    ] {
        show.write_effect(
            "a.pmx.fx",
            &format!(
                "stateblock Both = stateblock_state {{ CullMode = NONE; }};
            float4 Side(float side : VFACE) : COLOR {{ return side > 0 ? Green : Red; }}
            technique {{ pass {{ SHADERS(Place(), Side()) {states} }} }}"
            ),
        );
        assert_eq!(show.draw().strips(), expected, "{states}");
    }
}
