//! Models that touch each other, carry each other, or hold each other's bones.

use image::RgbaImage;
use troupe_demo::gltf::{File, Version};
use troupe_demo::pmx;

use crate::harness::models::{
    BLUE, FLAT_CAMERA, RED, assert_at, find, slide, square, square_model, square_on_a_string,
};
use crate::harness::process::signal;
use crate::harness::{Studio, assert_mentions, assert_same_poses, dancer, model};

const TOUCH: &str = "[physics]\ntouch = true\n";
const HAND: &str = "[[model]]\nfile = 'ball.pmx'\nmotion = 'push.vmd'\n";

/// The ball has a radius of 1, and its square is drawn 4 below it, out of the way.
fn studio() -> Studio {
    let studio = Studio::new();
    let mut ball = square_model(BLUE);
    (ball.vertices.iter_mut()).for_each(|it| it.position[1] -= 4.0);
    let (mode, shape) = (pmx::Mode::Kinematic, pmx::Shape::Sphere);
    ball.add_body(pmx::Body::new(0, mode, shape, [1.0; 3], [0.0; 3]));
    studio.write("ball.pmx", ball.to_bytes());
    studio.write("red.pmx", square_on_a_string(RED));
    studio.write(
        "push.vmd",
        slide("root", &[(0, -5.0, 0.0), (30, -0.4, 0.0)]),
    );
    studio
}

fn hanging(more: &str) -> String {
    format!("{FLAT_CAMERA}[[model]]\nfile = 'red.pmx'\nphysics.floor = false\n{more}\n")
}

fn red_x(picture: &RgbaImage) -> f32 {
    find(picture, RED).unwrap().0[0]
}

#[troupe_test::needs(gpu)]
#[test]
fn a_limb_pushes_a_neighbours_hair_only_in_a_scene_that_asks_for_it() {
    let studio = studio();
    let x = |scene: String| red_x(&studio.render(scene, 29.5));
    assert!(x(hanging(HAND)).abs() < 0.1);
    let pushed = x(hanging(&format!("{HAND}{TOUCH}")));
    assert!((0.6..1.0).contains(&pushed), "{pushed}");
    assert_eq!(x(hanging(&format!("physics.touch = true\n{HAND}"))), pushed);
    for aside in ["physics.touch = false", "hidden = true"] {
        assert!(x(hanging(&format!("{HAND}{aside}\n{TOUCH}"))).abs() < 0.1);
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn hair_lies_on_a_stages_body_wherever_the_two_are_placed() {
    let studio = studio();
    let scene = hanging(&format!(
        "position = [2, 1, 0]\nrotation = [0, 180, 0]\n\
         [[model]]\nfile = 'ball.pmx'\nposition = [3.4, 1, 0]\nscale = 2\n{TOUCH}"
    ));
    // The two radii are 2.2 together, and a ball on a string of 2 rises a little as it gives way.
    let x = red_x(&studio.render(scene, 60.0));
    assert!((1.1..1.3).contains(&x), "{x}");
}

#[troupe_test::needs(gpu)]
#[test]
fn hair_trails_behind_a_carrier_and_behind_a_keyed_place() {
    let studio = studio();
    studio.write("blue.pmx", square(BLUE));
    let dash = [
        (0, 0.0, -4.0),
        (10, 0.0, -4.0),
        (14, 3.0, -4.0),
        (60, 3.0, -4.0),
    ];
    studio.write("dash.vmd", slide("root", &dash));
    let carried = "position = [0, 4, 0]\nattach = { model = 'blue', bone = 'root' }\n\
                   [[model]]\nfile = 'blue.pmx'\nmotion = 'dash.vmd'\n";
    let keyed = "keys.position = [[10, [0, 0, 0]], [14, [3, 0, 0]], [60, [3, 0, 0]]]\n";
    for moved in [carried, keyed] {
        assert_at(&studio.render(hanging(moved), 12.0), RED, [1.5, 0.0]);
        let trailing = red_x(&studio.render(hanging(&format!("{moved}{TOUCH}")), 12.0));
        assert!((0.0..1.0).contains(&trailing), "{trailing} under {moved}");
    }
}

#[test]
fn killing_either_of_two_that_touch_changes_no_bit() {
    let studio = Studio::new();
    let pair = dancer("a", "") + &dancer("b", "position = [2.5, 0, 0]\nrotation = [0, 90, 0]");
    let mut show = studio.play(&format!("{pair}{TOUCH}"), "");
    for (name, restarts) in [("a", 1), ("b", 1), ("a", 2)] {
        show.play_frames(25);
        signal(show.pid_of(name), libc::SIGKILL);
        show.until("a new worker", |status| {
            model(status, name)["state"] == "running" && model(status, name)["restarts"] == restarts
        });
    }
    show.play_frames(60);
    let (report, struck) = show.quit();
    for name in ["a", "b"] {
        assert_eq!(model(&report, name)["stale_frames"], 0, "{report}");
    }
    let trace = |scene: &str| studio.play(scene, "--seconds 4").finish().1;
    assert_same_poses(&struck, &trace(&format!("{pair}{TOUCH}")));
    let apart = trace(&pair);
    for name in ["a", "b"] {
        let mut own = struck.iter().filter(|it| it.0.0 == name);
        assert!(own.any(|(key, hash)| apart.get(key).is_some_and(|it| it != hash)));
    }
}

#[test]
fn models_that_stay_far_apart_play_as_they_do_alone() {
    let studio = Studio::new();
    let pair = dancer("a", "") + &dancer("b", "position = [200, 0, 0]");
    let trace = |scene: &str| studio.play(scene, "--seconds 1").finish().1;
    assert_same_poses(&trace(&format!("{pair}{TOUCH}")), &trace(&pair));
}

#[test]
fn an_avatars_springs_are_pushed_too() {
    let studio = studio();
    studio.write("a.vrm", File::avatar(Version::New).to_bytes());
    let scene = "[[model]]\nfile = 'a.vrm'\n\
                 [[model]]\nfile = 'ball.pmx'\nposition = [3, 17, 2]\nscale = 4\n";
    let trace = |scene: &str| studio.play(scene, "--seconds 0.5").finish().1;
    let (alone, touched) = (trace(scene), trace(&format!("{scene}{TOUCH}")));
    for (key, hash) in touched.iter().filter(|it| alone.contains_key(it.0)) {
        assert_eq!(*hash == alone[key], key.0 == "ball", "{key:?}");
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_bone_lies_on_another_models_bone_for_a_range_of_frames() {
    let studio = Studio::new();
    let mut red = square_model(RED);
    red.bones[0].external_parent = Some(7);
    studio.write("red.pmx", red.to_bytes());
    studio.write("blue.pmx", square(BLUE));
    studio.write("up.vmd", slide("tip", &[(0, 0.0, 0.0), (40, 0.0, 4.0)]));
    let scene = |own: &str| {
        format!(
            "{FLAT_CAMERA}[[model]]\nfile = 'red.pmx'\nposition = [-5, -3, 0]\n\
             [[model.parent]]\n{own}\nattach = {{ model = 'blue', bone = 'tip' }}\nstart = 10\nend = 30\n\
             [[model]]\nfile = 'blue.pmx'\nmotion = 'up.vmd'\nposition = [1, 0, 0]\n"
        )
    };
    for own in ["bone = 'root'", "key = 7"] {
        for (frame, at) in [
            (5.0, [-5.0, -3.0]),
            (20.0, [4.0, 2.0]),
            (35.0, [-5.0, -3.0]),
        ] {
            assert_at(&studio.render(scene(own), frame), RED, at);
        }
    }
    let mut show = studio.play(&scene("bone = 'rot'"), "");
    show.tell(&studio, "pause");
    show.quit();
    assert_mentions(&show.log(), &["`parent` of red", "\"rot\"", "root"]);
}
