//! Textures from files, and the states of samplers.

use image::codecs::gif::GifEncoder;
use image::{Delay, Frame, Rgba, RgbaImage};

use crate::show::*;

fn showing(file: (&str, Vec<u8>), declaration: &str, value: &str) -> Show {
    let mut show = Show::new();
    show.write(file.0, file.1);
    show.add_post(
        "post.x",
        &format!("{declaration} PIXEL(Show, {value}) technique {{ QUAD(A, Show()) }}"),
    );
    show
}

/// A DDS of one texel to a face or a slice, in A8R8G8B8.
fn dds(texels: &[[u8; 3]], is_cube: bool) -> Vec<u8> {
    let mut words = [0_u32; 32];
    (words[0], words[1], words[2], words[3], words[4]) = (0x2053_4444, 124, 0x1007, 1, 1);
    words[19..28].copy_from_slice(&[
        32,
        0x41,
        0,
        32,
        0xff_0000,
        0xff00,
        0xff,
        0xff00_0000,
        0x1008,
    ]);
    match is_cube {
        true => words[28] = 0xfe00,
        false => (words[2], words[6], words[28]) = (0x80_1007, texels.len() as u32, 0x20_0000),
    }
    let texels = texels.iter().flat_map(|&[r, g, b]| [b, g, r, 255]);
    words
        .iter()
        .flat_map(|it| it.to_le_bytes())
        .chain(texels)
        .collect()
}

#[troupe_test::needs(gpu)]
#[test]
fn addresses_and_filters_are_as_asked() {
    // The row runs over the texture twice, and starts one texel before it.
    for (states, expected) in [
        ("", [160, 40, 80, 120, 160, 40, 80, 120]),
        ("AddressU = CLAMP;", [40, 40, 80, 120, 160, 160, 160, 160]),
        ("AddressU = MIRROR;", [40, 40, 80, 120, 160, 160, 120, 80]),
        (
            "AddressU = BORDER; BorderColor = float4(1, 0, 0, 1);",
            [255, 40, 80, 120, 160, 255, 255, 255],
        ),
        (
            "AddressU = CLAMP; MinFilter = LINEAR; MagFilter = LINEAR;",
            [40, 50, 90, 130, 160, 160, 160, 160],
        ),
        (
            "AddressU = CLAMP; SRGBTexture = true;",
            [5, 5, 20, 48, 90, 90, 90, 90],
        ),
    ] {
        let file = (
            "Tex/Ramp.png",
            png(4, &[40, 80, 120, 160].map(|it| [it; 3])),
        );
        let declaration = format!(
            r#"texture T < string ResourceName = "tex\\ramp.PNG"; >; SAMPLER(T, {states})"#
        );
        let picture = showing(
            file,
            &declaration,
            "tex2D(TSampler, float2((at.x - 0.25) / 4, 0.5))",
        )
        .draw();
        assert_eq!(picture.reds(), expected, "{states}");
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_file_has_all_levels_unless_it_is_told_otherwise() {
    for (annotations, expected) in [("", [100; 3]), ("int MipLevels = 1;", [200; 3])] {
        let declaration = format!(
            r#"texture T < string ResourceName = "a.png"; {annotations} >; SAMPLER(T, MipFilter = POINT;)"#
        );
        let file = ("a.png", png(2, &[[200; 3], BLACK, BLACK, [200; 3]]));
        assert_eq!(
            showing(
                file,
                &declaration,
                "tex2Dlod(TSampler, float4(0.25, 0.25, 0, 1))"
            )
            .draw()
            .colour(),
            expected
        );
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn cubes_volumes_and_floats_are_read() {
    let declaration = |name| {
        format!(r#"texture T < string ResourceName = "{name}"; int MipLevels = 1; >; SAMPLER(T, )"#)
    };
    let faces = [10, 20, 30, 40, 50, 60].map(|it| [it; 3]);
    let value =
        "texCUBE(TSampler, (floor(at.x % 6 / 2) == float3(0, 1, 2)) * (1 - 2 * (at.x % 2)))";
    assert_eq!(
        showing(("a.dds", dds(&faces, true)), &declaration("a.dds"), value)
            .draw()
            .reds()[..6],
        [10, 20, 30, 40, 50, 60]
    );
    let value = "tex3D(TSampler, float3(0.5, 0.5, (at.x + 0.5) / 8))";
    assert_eq!(
        showing(
            ("a.dds", dds(&faces[..2], false)),
            &declaration("a.dds"),
            value
        )
        .draw()
        .strips(),
        faces[..2].as_array::<2>().copied().unwrap()
    );
    let pfm = [
        &b"PF\n1 1\n-1.0\n"[..],
        bytemuck::bytes_of(&[300.5_f32, -2.0, 0.25]),
    ]
    .concat();
    let picture = showing(
        ("a.pfm", pfm),
        &declaration("a.pfm"),
        "Digits(tex2D(TSampler, uv)[at.x % 4])",
    )
    .draw();
    picture.assert_numbers(&[[300.5, -2.0, 0.25, 1.0]]);
}

#[troupe_test::needs(gpu)]
#[test]
fn an_animation_follows_the_time_or_a_parameter() {
    let mut gif = Vec::new();
    let frames = [RED, GREEN, BLUE].map(|[r, g, b]| {
        Frame::from_parts(
            RgbaImage::from_pixel(1, 1, Rgba([r, g, b, 255])),
            0,
            0,
            Delay::from_numer_denom_ms(1000, 1),
        )
    });
    GifEncoder::new(&mut gif).encode_frames(frames).unwrap();
    for (annotations, expected) in [
        ("", [RED, GREEN, BLUE, RED]),
        ("float Offset = 1;", [RED, RED, GREEN, BLUE]),
        ("float Speed = 2;", [RED, BLUE, GREEN, RED]),
        (r#"string SeekVariable = "One";"#, [GREEN; 4]),
    ] {
        let declaration = format!(
            r#"texture T : ANIMATEDTEXTURE < string ResourceName = "a.gif"; {annotations} >; SAMPLER(T, )"#
        );
        let mut show = showing(("a.gif", gif.clone()), &declaration, "READ(T)");
        let colours = [0.25, 1.25, 2.25, 3.25].map(|seconds| {
            show.seconds = seconds;
            show.draw().colour()
        });
        assert_eq!(colours, expected, "{annotations}");
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn texels_are_copied_into_an_array() {
    let declaration = r#"texture T < string ResourceName = "a.png"; >; float4 All[2][2] : TEXTUREVALUE < string TextureName = "T"; >;"#;
    let mut show = showing(
        ("a.png", png(2, &[RED, GREEN, BLUE, WHITE])),
        declaration,
        "All[at.x / 4][at.x / 2 % 2]",
    );
    assert_eq!(show.draw().strips(), [RED, GREEN, BLUE, WHITE]);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_vertex_shader_reads_what_an_earlier_pass_has_drawn() {
    let mut show = Show::new();
    show.add_with("a.pmx", &strips(&[WHITE]), r#"
        TARGET(Places, int Width = 1; int Height = 1; string Format = "A32B32G32R32F";)
        texture Depth : RENDERDEPTHSTENCILTARGET < int Width = 1; int Height = 1; >;
        float4 Move(float4 at : POSITION) : POSITION { return mul(at + tex2Dlod(PlacesSampler, 0), ToClip); }
        technique < string Script = "RenderColorTarget=Places; RenderDepthStencilTarget=Depth; Pass=A;"
            "RenderColorTarget=; RenderDepthStencilTarget=; Pass=B;"; > {
            QUAD(A, Flat(float4(-5, 0, 0, 0))) pass B { SHADERS(Move(), Flat(Red)) } }"#);
    assert_eq!(show.draw().reds(), [255, 255, 255, 0, 0, 0, 0, 0]);
}
