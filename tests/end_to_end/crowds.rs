//! Crowds in scenes, judged by their pictures.

use image::RgbaImage;
use troupe_demo::{DANCE, DANCER};

use crate::harness::models::{FLAT_CAMERA, RED, assert_at, find, slide, square};
use crate::harness::{Studio, assert_mentions, corpus, wait_for};

fn squares(more: &str) -> String {
    format!("{FLAT_CAMERA}[[crowd]]\nfile = 'red.pmx'\nmotion = 'up.vmd'\nspacing = 4\n{more}\n")
}

fn studio_with_squares() -> Studio {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    studio.write("up.vmd", slide("root", &[(0, 0.0, 0.0), (8, 0.0, 4.0)]));
    studio
}

/// The share of the pixels that are not white in which two pictures differ.
fn unlikeness(a: &RgbaImage, b: &RgbaImage) -> f32 {
    let differ = |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| {
        a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 24)
    };
    let drawn = a.pixels().filter(|pixel| pixel.0 != [255; 4]).count();
    assert!(drawn > 200, "only {drawn} pixels show anything");
    a.pixels().zip(b.pixels()).filter(differ).count() as f32 / drawn as f32
}

#[troupe_test::needs(gpu)]
#[test]
fn a_scene_of_only_a_crowd_is_rendered_at_its_phase_and_speed() {
    let studio = studio_with_squares();
    let scene = squares("count = 2\nphase = 0.25\nspeed = 2\nposition = [1, 0, 0]");
    let picture = studio.render(&scene, 6.0);
    assert_at(&picture, RED, [1.0, 3.0]);
    assert!((find(&picture, RED).unwrap().1 - 8.0).abs() < 0.5);

    studio.write("film.toml", scene);
    studio.run("render film.toml -o film --size 32x24");
    assert_eq!(studio.list("film").len(), 8);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_baked_dancer_looks_like_one_with_a_worker() {
    let studio = Studio::new();
    let common = format!("file = '{DANCER}'\nmotion = '{DANCE}'\n");
    let camera = "[camera]\ntarget = [0, 10, 0]\ndistance = 45\n";
    let [still, windy] = ["", "physics.wind = [90, 0, 0]\n"].map(|air| {
        let model = studio.render(format!("{air}{camera}[[model]]\n{common}"), 40.0);
        let crowd = format!("{air}{camera}[[crowd]]\n{common}count = 1\nphase = 0");
        assert!(
            unlikeness(&model, &studio.render(crowd, 40.0)) < 0.02,
            "{air}"
        );
        model
    });
    assert!(unlikeness(&still, &windy) > 0.1);
}

#[troupe_test::needs(gpu)]
#[test]
fn the_later_of_a_crowds_motions_wins_though_it_is_built_in() {
    let studio = Studio::new();
    studio.write("away.vmd", slide("センター", &[(0, 5.0, 0.0)]));
    let [alone, merged] = ["", "'away.vmd', "].map(|first| {
        let keys = format!("file = '{DANCER}'\nmotion = [{first}'demo:{DANCE}']\ncount = 1");
        let camera = "[camera]\ntarget = [0, 10, 0]\ndistance = 45";
        studio.render(format!("{camera}\n[[crowd]]\n{keys}"), 0.0)
    });
    assert_eq!(unlikeness(&alone, &merged), 0.0);
}

#[troupe_test::needs(corpus, gpu)]
#[test]
fn a_fox_in_a_crowd_looks_like_one_with_a_worker() {
    let fox = corpus("gltf/Fox/glTF-Binary/Fox.glb").unwrap();
    let studio = Studio::new();
    let common = format!("file = '{fox}'\nclip = 'Run'\nscale = 0.01\nrotation = [0, 70, 0]\n");
    let camera = "[camera]\ntarget = [0, 5, 0]\ndistance = 35\n";
    let model = studio.render(format!("{camera}[[model]]\n{common}"), 11.0);
    let crowd = format!("{camera}[[crowd]]\n{common}count = 1\nphase = 0");
    assert!(unlikeness(&model, &studio.render(&crowd, 11.0)) < 0.02);

    studio.write("slip.toml", crowd.replace("'Run'", "'Gallop'"));
    let said = studio.refused("render slip.toml -o out.png");
    assert_mentions(&said, &["Fox.glb", "\"Gallop\"", "\"Survey\", \"Walk\""]);
}

#[troupe_test::needs(gpu)]
#[test]
fn the_camera_frames_a_crowd() {
    let scene = "[[crowd]]\nfile = 'red.pmx'\ncount = 3\ncolumns = 3\nposition = [300, 0, 0]";
    let picture = studio_with_squares().render(scene, 0.0);
    let is_red = |x| picture.get_pixel(x, picture.height() / 2).0 == [255, 0, 0, 255];
    let starts = (1..picture.width()).filter(|&x| is_red(x) && !is_red(x - 1));
    assert_eq!(starts.count(), 3);
}

#[troupe_test::needs(gpu)]
#[test]
fn saved_scenes_and_motions_change_a_running_crowd() {
    let studio = studio_with_squares();
    studio.write("up.vmd", slide("root", &[(0, 0.0, 1.0)]));
    studio.write("scene.toml", squares("count = 1"));
    let show = studio.start("scene.toml --headless --size 160x120");
    let until_at = |[x, y]: [f32; 2]| {
        wait_for("the edit to show", || {
            let (at, _) = find(&show.screenshot(&studio), RED).expect("the crowd blinked");
            ((at[0] - x).hypot(at[1] - y) < 0.1).then_some(())
        })
    };
    show.play_frames(1);
    until_at([0.0, 1.0]);
    studio.write("scene.toml", squares("count = 2\nposition = [3, 0, 0]"));
    until_at([3.0, 1.0]);
    studio.write("up.vmd", slide("root", &[(0, 0.0, -2.0)]));
    until_at([3.0, -2.0]);
}
