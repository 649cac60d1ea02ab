//! Semantics, uniform arguments, samplers, and Direct3D 9's rules for pixels.

use crate::gpu::{assert_near, draw, draw_tested};
use crate::{compile, painting};

/// Its vertex shader gives UVs from 0 to 1 across the target, and a colour that is too bright.
fn with_pixel_shader(profile: &str, shader: &str, arguments: &str) -> [[f32; 4]; 4] {
    draw(&compile(&format!(
        "texture t; sampler a = sampler_state {{ Texture = <t>; }}, b;
        struct Out {{ float4 colour : Color; float2 pair[2] : TEXCOORD2; }};
        Out corner(int i : _INDEX, out float4 at : POSITION, out float2 uv : TEXCOORD) {{
            uv = float2(i == 1 ? 3 : -1, i == 2 ? 3 : -1);
            at = float4(2 * uv.x - 1, 1 - 2 * uv.y, 0, 1) * 2;
            Out o = {{ 2, -1, tex2Dlod(a, 0.25).r / 2, 1, 5, 6, 7, 8 }};
            return o;
        }}
        {shader}
        technique {{ pass {{
            VertexShader = compile vs_{profile} corner();
            PixelShader = compile ps_{profile} paint({arguments});
        }} }}"
    )))
}

#[troupe_test::needs(gpu)]
#[test]
fn pixels_have_whole_numbers_for_centres() {
    let shader =
        "float4 paint(float2 uv : TEXCOORD0, float2 at : VPOS) : COLOR { return float4(uv, at); }";
    let pixels = with_pixel_shader("3_0", shader, "");
    assert_near(pixels[0], [0.0; 4], "the first");
    assert_near(pixels[3], [0.5, 0.5, 1.0, 1.0], "the last");
    let shader = "float4 paint(float2 uv : TEXCOORD0, float side : VFACE) : COLOR {
        return float4(ddx(uv.x), ddy(uv.y), fwidth(uv.x), side); }";
    assert_near(
        with_pixel_shader("3_0", shader, "")[0],
        [0.5, 0.5, 0.5, 1.0],
        "slopes",
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn stages_link_by_semantic_and_old_colours_are_clamped() {
    let shader =
        "void paint(float4 second : TEXCOORD3, out float4 result : COLOR0) { result = second; }";
    assert_near(
        with_pixel_shader("3_0", shader, "")[0],
        [7.0, 8.0, 0.0, 1.0],
        "an element",
    );
    let shader = "float4 paint(float4 colour : COLOR0) : COLOR { return colour; }";
    assert_near(
        with_pixel_shader("3_0", shader, "")[0],
        [2.0, -1.0, 0.5, 1.0],
        "model 3",
    );
    assert_near(
        with_pixel_shader("2_0", shader, "")[0],
        [1.0, 0.0, 0.5, 1.0],
        "model 2",
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn samplers_pass_through_uniform_arguments_and_calls() {
    for (read, texel) in [
        ("tex2D(s, float2(k, 0.25))", [0.0, 1.0, 0.0, 1.0]),
        ("tex2Dproj(s, float4(1, 3, 0, 4))", [0.0, 0.0, 1.0, 1.0]),
        (
            "tex2Dbias(s, 0.25) + tex2Dgrad(b, 0.25, 0, 0)",
            [2.0, 0.0, 0.0, 2.0],
        ),
    ] {
        let shader = format!(
            "float4 read(sampler s, float k) {{ return {read}; }}
            float4 paint(uniform sampler2D s, float2 uv : TEXCOORD0, uniform float k = 0.75) : COLOR {{
                if (uv.x < 0.25) return read(s, k);
                return 0;
            }}"
        );
        assert_near(with_pixel_shader("3_0", &shader, "a")[0], texel, read);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn the_alpha_test_has_each_comparison() {
    let effect = compile(&painting("", "return 100 / 255.0;"));
    // From NEVER to ALWAYS, for an alpha that is less than, equal to and greater than the reference.
    let expected = ["---", "x--", "-x-", "xx-", "--x", "x-x", "-xx", "xxx"];
    for (test, expected) in (1_u8..).zip(expected) {
        let is_drawn = |reference| draw_tested(&effect, [test.into(), reference])[0][3] > 0.0;
        let found = [101.0, 100.0, 99.0].map(|it| if is_drawn(it) { 'x' } else { '-' });
        assert_eq!(String::from_iter(found), expected);
    }
}
