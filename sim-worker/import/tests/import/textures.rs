use std::fs;

use image::codecs::gif::GifEncoder;
use image::codecs::png::PngEncoder;
use image::{Frame, GrayImage, ImageEncoder, ImageFormat, Rgba, RgbaImage};
use troupe_demo::pmx;
use troupe_protocol::import::{Content, Model, Summary, Wanted};
use troupe_protocol::pack::{Material, NONE, Textures};

use crate::samples::images::{self, RED};
use crate::samples::textured;
use crate::{
    as_model, assert_says, assert_warns, checked, error, files, folder, model, open, open_among,
};

fn picture(bytes: &[u8]) -> Textures {
    match open(bytes).unwrap().content {
        Content::Picture(picture) => picture,
        _ => panic!("no picture"),
    }
}

/// A model in the folder `m` that names `written`, with `bytes` on disk at `path`.
fn on_disk(written: &str, path: &str, bytes: &[u8]) -> (Model, Summary) {
    let root = folder([("m/model.pmx", textured(written)), (path, bytes.into())]);
    let imported = troupe_import::open(&root.path().join("m/model.pmx"), Wanted::Model);
    as_model(checked(imported.unwrap()))
}

#[test]
fn every_format_is_read_whatever_its_extension() {
    use ImageFormat::{Bmp, Dds, Gif, Jpeg, Png, Tga, WebP};
    for format in [Png, Jpeg, Bmp, Tga, Gif, WebP, Dds] {
        let (Model { textures, .. }, summary) = on_disk("a.spa", "m/a.spa", &images::red(format));
        assert_warns(&summary, &[]);
        assert_eq!(summary.sources.len(), 2);
        let image = textures.images[0];
        assert_eq!((image.width, image.height, image.levels), (8, 4, 4));
        let is_red = |texel: &[u8; 4]| texel.iter().zip(RED).all(|(a, b)| a.abs_diff(b) <= 2);
        assert!(textures.pixels.iter().all(is_red), "{format:?}");
    }
}

#[test]
fn paths_are_followed_as_on_windows() {
    for (written, path) in [
        ("TEX/Skin.PNG", "m/tex/skin.png"),
        (r"tex\表.png", "m/tex/表.png"),
        ("tex¥a.png ", "m/tex/a.png"),
        (r".\gone\..\..\common\\a.png", "common/a.png"),
        ("リボン.png", "m/リホ\u{3099}ン.png"),
        (r"C:\Users\author\Desktop\a.png", "m/a.png"),
    ] {
        let (model, summary) = on_disk(written, path, &images::png());
        assert_eq!(model.mesh.materials[0].texture, 0, "{written}");
        assert_warns(
            &summary,
            &[&["another case, separator or spelling", written]],
        );
    }
}

#[test]
fn a_model_plays_without_a_texture() {
    let png = images::png();
    let cases: [(_, &[u8], &[_]); 4] = [
        ("m/other.png", &png, &["missing", "\"a.png\""]),
        ("m/a.png/inner.png", &png, &["missing"]),
        (
            "m/a.png",
            &png[..png.len() - 30],
            &["could not be read", "\"a.png\""],
        ),
        ("m/a.png", b"password=hunter2", &["not a PNG"]),
    ];
    for (path, bytes, words) in cases {
        let (model, summary) = on_disk("a.png", path, bytes);
        assert_eq!(model.mesh.materials[0].texture, NONE);
        assert!(model.textures.images.is_empty());
        assert_warns(&summary, &[words]);
        assert!(!format!("{summary:?}").contains("hunter2"));
        assert_eq!(summary.incomplete, path == "m/a.png");
    }
}

#[test]
fn an_image_that_is_cut_off_never_passes_for_whole() {
    use ImageFormat::{Bmp, Dds, Jpeg, Png, Tga};
    for (format, lost) in [(Png, 30), (Bmp, 4), (Tga, 2), (Dds, 4)] {
        let bytes = images::red(format);
        assert_says(&error(&bytes[..bytes.len() - lost]), &["damaged"]);
    }
    let jpeg = images::red(Jpeg);
    let (model, summary) = on_disk("a.jpg", "m/a.jpg", &jpeg[..jpeg.len() - 2]);
    assert!(summary.incomplete && model.textures.images.len() == 1);
    assert_warns(&summary, &[&["end early", "a.jpg"]]);
}

#[test]
fn an_image_with_all_its_pixels_is_drawn_despite_a_flaw() {
    let changed = |mut bytes: Vec<u8>, at: usize, byte: u8| {
        bytes[at] ^= byte;
        bytes
    };
    let png = images::png();
    let narrow = image::RgbImage::from_pixel(1, 2, [255, 0, 0].into());
    let narrow = images::encode(narrow, ImageFormat::Bmp);
    let cases = [
        (png[..png.len() - 12].to_vec(), "no end"),
        (png[..png.len() - 16].to_vec(), "no end"),
        (changed(png.clone(), png.len() - 13, 1), "checksum"),
        (changed(png.clone(), 30, 1), "checksum"),
        (images::tga(24, 8, &[0, 0, 255]), "alpha bits"),
        (images::tga(32, 1, &[0, 0, 255, 255]), "alpha bits"),
        (changed(images::tga(24, 0, &[0, 0, 255]), 1, 1), "palette"),
        (changed(narrow.clone(), 26, 1), "planes"),
        (narrow[..narrow.len() - 1].to_vec(), "padding"),
    ];
    for (bytes, flaw) in cases {
        let (model, summary) = on_disk("a", "m/a", &bytes);
        assert_warns(&summary, &[&["despite a flaw", "\"a\"", flaw]]);
        assert!(model.textures.pixels.iter().all(|&texel| texel == RED));
        assert!(!summary.incomplete);
    }
}

#[test]
fn a_tga_has_the_alpha_that_it_uses() {
    let pixels =
        |depth, alpha_bits, stored: &[u8]| picture(&images::tga(depth, alpha_bits, stored)).pixels;
    assert_eq!(
        pixels(16, 1, &[0, 0xfc, 0, 0x7c])[..2],
        [RED, [255, 0, 0, 0]]
    );
    assert_eq!(pixels(16, 1, &[0, 0x7c])[0], RED);
    assert_eq!(pixels(32, 0, &[0, 0, 255, 0])[0], RED);
    assert_eq!(pixels(32, 8, &[0, 0, 255, 0])[0][3], 0);
}

#[test]
fn an_animation_shows_its_first_frame_and_says_so() {
    let mut gif = Vec::new();
    let frames =
        [RED, [0, 0, 255, 255]].map(|colour| Frame::new(RgbaImage::from_pixel(2, 2, Rgba(colour))));
    GifEncoder::new(&mut gif).encode_frames(frames).unwrap();
    let (model, summary) = on_disk("a.gif", "m/a.gif", &gif);
    assert_eq!(model.textures.pixels[0], RED);
    assert_warns(&summary, &[&["first frame", "a.gif"]]);
}

#[test]
fn a_photograph_is_turned_upright_and_a_texture_is_not() {
    let mut photo = Vec::new();
    let mut encoder = PngEncoder::new(&mut photo);
    let quarter_turn = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata(quarter_turn.into()).unwrap();
    let row = [RED, [0; 4]];
    encoder
        .write_image(row.as_flattened(), 2, 1, image::ExtendedColorType::Rgba8)
        .unwrap();
    let upright = picture(&photo);
    assert_eq!(
        (upright.images[0].level_size(0), upright.pixels[0]),
        ((1, 2), RED)
    );
    let texture = on_disk("a.png", "m/a.png", &photo).0.textures.images[0];
    assert_eq!(texture.level_size(0), (2, 1));
}

#[test]
fn a_name_that_was_unpacked_in_the_wrong_code_page_is_found() {
    let garbled = encoding_rs::GBK
        .decode(&crate::samples::shift_jis("m/髪の毛.png"))
        .0
        .into_owned();
    let (model, summary) = on_disk("髪の毛.png", &garbled, &images::png());
    assert_warns(&summary, &[]);
    assert_eq!(model.textures.pixels[0], RED);
}

#[test]
fn a_video_screen_is_no_missing_texture() {
    let (model, summary) = model(&textured("Screen.bmp"));
    assert_warns(&summary, &[]);
    assert_eq!(model.mesh.materials[0].texture, NONE);
    let (own, _) = on_disk("screen.bmp", "m/screen.bmp", &images::png());
    assert_eq!(own.textures.pixels[0], RED);
}

#[test]
fn a_file_is_decoded_once_and_only_if_it_is_drawn() {
    let mut written = pmx::Model::triangle();
    written.textures = ["a.png", "A.PNG", "unused.png", "toon03.bmp"]
        .map(Into::into)
        .into();
    let material = &mut written.materials[0];
    (material.texture, material.sphere, material.sphere_mode) = (0, 1, 2);
    material.toon = pmx::Toon::Texture(3);
    written.materials.push(pmx::Material {
        texture: 2,
        ..Default::default()
    });
    let files = files([("m", written.to_bytes()), ("a.png", images::png())]);
    let (model, summary) = as_model(open_among(&files, "m", Wanted::Model).unwrap());
    let Material {
        texture,
        sphere,
        toon,
        ..
    } = model.mesh.materials[0];
    assert_eq!(
        ([texture, sphere, toon], model.textures.images.len()),
        ([0, 0, 1], 2)
    );
    assert_warns(&summary, &[&["A.PNG"]]);
}

#[test]
fn textures_can_be_skipped() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, textured("absent.png")).unwrap();
    let imported = troupe_import::open_without_textures(file.path(), Wanted::Model);
    assert_warns(&checked(imported.unwrap()).summary, &[]);
}

#[test]
fn shared_toon_ramps_are_lit_at_the_top() {
    let ramp = |number| {
        let mut written = pmx::Model::triangle();
        written.materials[0].toon = pmx::Toon::Shared(number);
        let pixels = model(&written.to_bytes()).0.textures.pixels;
        [0, 15, 16, 31].map(|row| pixels[row][2])
    };
    assert_eq!(ramp(0), [255, 255, 205, 205]);
    assert_eq!(ramp(4), [255, 255, 255, 222]);
    assert_eq!(ramp(5), [97, 97, 97, 3]);
    assert_eq!(ramp(9), [255; 4]);
}

#[test]
fn the_spare_byte_of_a_bmp_is_alpha_unless_all_are_zero() {
    let alphas = |stored: [u8; 2]| {
        let pixels = picture(&images::plain_bmp(&stored.map(|alpha| [0, 0, 255, alpha]))).pixels;
        [pixels[0][3], pixels[1][3]]
    };
    assert_eq!(alphas([0, 200]), [200, 0]);
    assert_eq!(alphas([0, 0]), [255, 255]);
}

#[test]
fn dds_keeps_its_alpha_at_any_size() {
    let dxt1 = [4, u32::from_le_bytes(*b"DXT1"), 0, 0, 0, 0, 0];
    let one_clear_texel = [0, 0, 0, 0xf8, 0x57, 0x55, 0x55, 0x55];
    let pixels = picture(&images::dds([3, 2], dxt1, &one_clear_texel)).pixels;
    assert_eq!((pixels[0][3], &pixels[1..6]), (0, &[RED; 5][..]));
    let argb_4444 = [0x41, 0, 16, 0xf00, 0xf0, 0xf, 0xf000];
    let pixels = picture(&images::dds([1, 1], argb_4444, &[0x21, 0x8f])).pixels;
    assert_eq!(*pixels, [[0xff, 0x22, 0x11, 0x88]]);
}

#[test]
fn mipmaps_have_no_dark_fringe() {
    let dot = RgbaImage::from_fn(16, 16, |x, y| {
        Rgba(if (x, y) == (5, 5) { RED } else { [0; 4] })
    });
    let pixels = picture(&images::encode(dot, ImageFormat::Png)).pixels;
    assert!(pixels[16 * 16..].iter().all(|texel| texel[..3] == RED[..3]));
    assert_eq!(pixels[16 * 16 + 2 * 8 + 2][3], 64);
}

#[test]
fn mipmaps_average_gamma_encoded_values() {
    let stripes = GrayImage::from_fn(2, 2, |x, _| [255 * x as u8].into());
    assert_eq!(
        picture(&images::encode(stripes, ImageFormat::Png)).pixels[4],
        [128, 128, 128, 255]
    );
}

#[test]
fn large_images_are_scaled_down_and_huge_ones_refused() {
    let wide = |width| images::encode(GrayImage::new(width, 2), ImageFormat::Png);
    let (model, summary) = on_disk("a.png", "m/a.png", &wide(10_000));
    assert_eq!(model.textures.images[0].level_size(0), (5000, 1));
    assert_warns(&summary, &[&["scaled down", "a.png"]]);

    assert_says(&error(&wide(16_385)), &["16385 pixels", "limit is 16384"]);
    let files = files([("m", textured("a.png")), ("a.png", wide(16_385))]);
    let message = open_among(&files, "m", Wanted::Model)
        .unwrap_err()
        .to_string();
    assert_says(&message, &["m: texture \"a.png\"", "limit"]);
}

#[test]
fn the_built_in_demo_needs_no_repairs() {
    let files = troupe_demo::files();
    for (name, _) in &files {
        let summary = open_among(&files, name, Wanted::Anything).unwrap().summary;
        assert_warns(&summary, &[]);
    }
}
