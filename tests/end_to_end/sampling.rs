//! `--samples` and `--shutter`.

use image::RgbaImage;
use troupe_demo::vmd::{CameraKey, Motion};

use crate::harness::Studio;
use crate::harness::models::{FLAT_CAMERA, RED, slide, square};

fn studio(camera: &str, more: &str) -> Studio {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    studio.write(
        "scene.toml",
        format!("{camera}[[model]]\nfile = 'red.pmx'\n{more}"),
    );
    studio
}

fn shot(studio: &Studio, flags: &str) -> RgbaImage {
    studio.run(&format!(
        "render scene.toml -o shot.png --size 160x120 --transparent {flags}"
    ));
    studio.picture("shot.png")
}

/// How many pixels the square fills, and the mean of their x.
fn coverage(picture: &RgbaImage) -> [f32; 2] {
    let weights = || {
        picture
            .enumerate_pixels()
            .map(|(x, _, it)| (x as f32 + 0.5, f32::from(it[3]) / 255.0))
    };
    let area: f32 = weights().map(|it| it.1).sum();
    [
        area,
        weights().map(|(x, weight)| x * weight).sum::<f32>() / area,
    ]
}

#[troupe_test::needs(gpu)]
#[test]
fn samples_give_edges_more_levels_and_move_nothing() {
    let studio = studio(FLAT_CAMERA, "rotation = [0, 0, 7]");
    let levels = |picture: &RgbaImage| {
        std::collections::HashSet::<u8>::from_iter(picture.pixels().map(|it| it[3])).len()
    };
    let [plain, one, many] = ["", "--samples 1", "--samples 256"].map(|flags| shot(&studio, flags));
    assert!(plain == one && levels(&plain) == 5 && levels(&many) > 20);
    let [area, middle] = coverage(&many);
    assert!(
        (area - 400.0).abs() < 1.0 && (middle - 80.0).abs() < 0.02,
        "{area} at {middle}"
    );
    assert!(
        many.pixels()
            .all(|it| it[3] == 0 || it.0[..3] == [255, 0, 0])
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn the_shutter_smears_a_motion_over_its_share_of_a_frame_in_any_range() {
    let studio = studio(FLAT_CAMERA, "motion = 'dash.vmd'");
    // It crosses 20 pixels, its own width, in each frame.
    studio.write("dash.vmd", slide("root", &[(0, -6.0, 0.0), (6, 6.0, 0.0)]));
    let flags = "--samples 64 --shutter 180";
    let blurred = shot(&studio, &format!("--frames 3 {flags}"));
    let [area, middle] = coverage(&blurred);
    assert!(
        (area - 400.0).abs() < 2.0 && (middle - 85.0).abs() < 0.2,
        "{area} at {middle}"
    );
    assert!(blurred.get_pixel(74, 60)[3].abs_diff(115) < 12);
    studio.run(&format!(
        "render scene.toml -o all --size 160x120 --transparent {flags}"
    ));
    assert!(studio.picture("all/000003.png") == blurred);
}

#[troupe_test::needs(gpu)]
#[test]
fn the_shutter_is_never_open_across_a_cut() {
    let studio = studio("[camera]\nmotion = 'cut.vmd'\n", "");
    let key = |frame, x| CameraKey {
        frame,
        target: [x, 0.0, 0.0],
        distance: -16.0,
        orthographic: true,
        ..CameraKey::default()
    };
    let cameras = vec![key(0, -4.0), key(10, -4.0), key(11, 4.0), key(20, 4.0)];
    studio.write(
        "cut.vmd",
        Motion {
            cameras,
            ..Motion::default()
        }
        .to_bytes(),
    );
    for (frame, x) in [(9.5, 120.0), (10.99, 120.0), (11.0, 40.0)] {
        let flags = format!("--frames {frame} --fps 10 --samples 16 --shutter 360");
        let [_, middle] = coverage(&shot(&studio, &flags));
        assert!((middle - x).abs() < 0.1, "{middle} at frame {frame}");
    }
}
