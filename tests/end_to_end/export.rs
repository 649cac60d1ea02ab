//! Pictures and folders from `troupe render`.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use troupe_demo::pmx;

use crate::harness::models::{FLAT_CAMERA, RED, square};
use crate::harness::process::{Running, children, signal};
use crate::harness::{Studio, assert_mentions, dancer, faulty, refuses, succeeds, wait_for};

const SMALL: &str = "render scene.toml --size 64x48";

fn pictures(studio: &Studio, folder: &str) -> Vec<(String, Vec<u8>)> {
    studio
        .list(folder)
        .into_iter()
        .map(|name| (name.clone(), studio.read(&format!("{folder}/{name}"))))
        .collect()
}

#[troupe_test::needs(gpu)]
#[test]
fn ranges_rendered_apart_equal_the_whole() {
    let studio = Studio::new();
    studio.write("scene.toml", dancer("a", ""));
    studio.run(&format!("{SMALL} --fps 24 -o whole --frames 0..45"));
    for range in ["31..45", "0..7", "7..31"] {
        studio.run(&format!("{SMALL} --fps 24 -o parts --frames {range}"));
    }
    let whole = pictures(&studio, "whole");
    assert_eq!((whole.len(), whole[35].0.as_str()), (36, "000035.png"));
    assert!(whole == pictures(&studio, "parts") && whole[0].1 != whole[35].1);
    studio.run(&format!("{SMALL} -o one.png --frames 40"));
    assert!(studio.read("one.png") == whole[32].1);
}

#[troupe_test::needs(gpu)]
#[test]
fn killed_workers_change_no_pixel() {
    let studio = Studio::new();
    studio.write("scene.toml", dancer("a", ""));
    studio.run(&format!("{SMALL} -o calm --frames 0..90"));
    let mut export = Running::start(
        studio
            .troupe(&format!("{SMALL} -o struck --frames 0..90"))
            .stderr(Stdio::piped()),
    );
    for done in [1, 15, 30] {
        wait_for("more pictures", || {
            (studio.list("struck").len() > done).then_some(())
        });
        children(export.id())
            .into_iter()
            .for_each(|worker| signal(worker, libc::SIGKILL));
    }
    let log = std::io::read_to_string(export.0.stderr.take().unwrap()).unwrap();
    assert!(export.wait().success() && log.contains("SIGKILL"), "{log}");
    assert!(pictures(&studio, "struck") == pictures(&studio, "calm"));
}

#[troupe_test::needs(gpu)]
#[test]
fn a_worker_that_cannot_go_on_ends_the_export() {
    let studio = Studio::new();
    studio.write("scene.toml", faulty("a", "crash", ""));
    let output = studio
        .troupe(&format!("{SMALL} -o out.png --frames 100"))
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_mentions(
        &String::from_utf8(output.stderr).unwrap(),
        &["SIGABRT", "again and again"],
    );
    assert!(!studio.path("out.png").exists());
}

#[troupe_test::needs(gpu)]
#[test]
fn an_interrupted_folder_is_resumed() {
    let studio = Studio::new();
    studio.write("scene.toml", dancer("a", ""));
    studio.run(&format!("{SMALL} -o whole --frames 0..90"));
    let mut export = Running::start(
        studio
            .troupe(&format!("{SMALL} -o out --frames 0..90"))
            .stderr(Stdio::piped()),
    );
    wait_for("the first pictures", || {
        studio.path("out/000001.png").exists().then_some(())
    });
    signal(export.id(), libc::SIGINT);
    assert_mentions(
        &std::io::read_to_string(export.0.stderr.take().unwrap()).unwrap(),
        &["interrupted", "--resume"],
    );
    assert_eq!(export.wait().code(), Some(1));
    let saved = || {
        studio
            .path("out/000001.png")
            .metadata()
            .unwrap()
            .modified()
            .unwrap()
    };
    let first_saved = saved();
    studio.write(
        "out/.000089.png.0123abcd.part",
        "left by a run that was killed",
    );
    studio.run(&format!("{SMALL} -o out --frames 0..90 --resume"));
    assert!(saved() == first_saved && pictures(&studio, "out") == pictures(&studio, "whole"));
}

#[troupe_test::needs(gpu)]
#[test]
fn transparency_is_true_alpha_with_clean_edges() {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    studio.write("scene.toml", format!("background.colour = '#00ff00'\n{FLAT_CAMERA}[[model]]\nfile = 'red.pmx'\nrotation = [0, 0, 30]\nscale = 3"));
    studio.run(&format!("{SMALL} -o out.png --transparent"));
    let picture = studio.picture("out.png");
    assert_eq!(
        (picture[(0, 0)][3], picture[(32, 24)].0),
        (0, [255, 0, 0, 255])
    );
    let edge: Vec<_> = picture
        .pixels()
        .filter(|pixel| (1..255).contains(&pixel[3]))
        .collect();
    assert!(
        edge.len() > 20 && edge.iter().all(|pixel| pixel[0] > 250 && pixel[1] < 5),
        "{edge:?}"
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn a_picture_can_be_4k() {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    studio.run("render red.pmx -o out.png --size 3840x2160");
    let picture = studio.picture("out.png");
    assert_eq!(
        (picture.dimensions(), picture[(1920, 1080)].0),
        ((3840, 2160), [255, 0, 0, 255])
    );
}

#[troupe_test::needs(gpu, ffmpeg)]
#[test]
fn outputs_that_cannot_work_are_refused() {
    let studio = Studio::new();
    let cases = [
        ("-o out.png --frames 0..9", "one picture"),
        ("-o out.jpg", ".jpg"),
        ("-o out.mp4 --transparent", ".webm"),
        ("-o out.webm --codec hevc", "HEVC"),
        ("-o absent/out.png --size 8x8", "absent/out.png"),
    ];
    for (arguments, cause) in cases {
        assert_mentions(&studio.refused(&format!("render {arguments}")), &[cause]);
    }
}

/// A scene with a background, and a model whose texture is the fourth picture of a folder.
fn studio_with_pictures() -> Studio {
    let studio = Studio::new();
    let mut model = pmx::Model::triangle();
    model.textures = vec!["frames/000003.png".into()];
    model.materials[0].texture = 0;
    studio.write("a.pmx", model.to_bytes());
    std::fs::create_dir(studio.path("frames")).unwrap();
    for name in ["bg.png", "frames/000003.png"] {
        image::RgbImage::new(64, 48)
            .save(studio.path(name))
            .unwrap();
    }
    let scene = "background.picture = 'bg.png'\n[[model]]\nfile = 'a.pmx'";
    studio.write("scene.toml", scene);
    studio
}

#[troupe_test::needs(gpu)]
#[test]
fn an_export_replaces_none_of_its_inputs() {
    let studio = studio_with_pictures();
    symlink("bg.png", studio.path("link.png")).unwrap();
    symlink("frames", studio.path("linked")).unwrap();
    symlink("scene.toml", studio.path("scene.png")).unwrap();
    std::fs::hard_link(studio.path("bg.png"), studio.path("twin.png")).unwrap();
    let inputs = || ["bg.png", "frames/000003.png", "scene.toml"].map(|name| studio.read(name));
    let before = inputs();
    for (arguments, cause) in [
        ("a.pmx bg.png -o bg.png", "would replace"),
        ("scene.toml -o frames/../bg.png", "would replace"),
        ("scene.toml -o link.png", "would replace"),
        ("scene.toml -o twin.png", "would replace"),
        ("scene.toml -o linked/000003.png", "would replace"),
        ("scene.toml -o linked --frames 0..5", "000003.png"),
        ("scene.toml -o frames --frames 3 --resume", "000003.png"),
        ("scene.toml -o scene.png", "no .png file"),
        ("scene.toml -o scene.toml", "this is a file"),
    ] {
        let message = studio.refused(&format!("render --size 64x48 {arguments}"));
        assert_mentions(&message, &[cause]);
    }
    assert_eq!(studio.list("frames"), ["000003.png"]);
    studio.run(&format!("{SMALL} -o frames --frames 0..3"));
    assert!(inputs() == before && studio.list("frames").len() == 4);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_screenshot_replaces_no_scene_and_no_texture() {
    let studio = studio_with_pictures();
    let inputs = || ["scene.toml", "frames/000003.png"].map(|name| studio.read(name));
    let before = inputs();
    studio.write("keep.toml", "# Another scene");
    let show = studio.start("scene.toml --headless --size 64x48");
    for (file, cause) in [
        ("keep.toml", "ends in .png"),
        ("scene.toml", "ends in .png"),
        ("shot.jpg", "ends in .png"),
        ("frames/000003.png", "would replace"),
    ] {
        let message = refuses(&mut show.ctl(&studio, &format!("screenshot {file}")));
        assert_mentions(&message, &[file, cause]);
    }
    show.tell(&studio, "screenshot shot.PNG");
    assert!(inputs() == before && studio.read("keep.toml") == b"# Another scene");
    assert!(studio.read("shot.PNG").starts_with(b"\x89PNG"));
}

#[test]
fn reports_and_traces_replace_only_their_like() {
    let studio = studio_with_pictures();
    studio.write("other.toml", "loop = true");
    let play = "scene.toml --headless --no-draw --seconds 0.1 --control control";
    for flag in ["--report", "--trace"] {
        for file in ["scene.toml", "other.toml", "a.pmx", "bg.png"] {
            let before = studio.read(file);
            let message = studio.refused(&format!("{play} {flag} {file}"));
            assert_mentions(&message, &[file, "would replace"]);
            assert!(studio.read(file) == before);
        }
        studio.write("record", "{\"earlier\": 1}");
        studio.run(&format!("{play} {flag} record"));
        assert_mentions(&String::from_utf8_lossy(&studio.read("record")), &["\"a\""]);
        assert_mentions(
            &studio.run(&format!("{play} {flag} /dev/stdout")),
            &["\"a\""],
        );
    }
    assert_mentions(&studio.refused("bench --plot bg.png"), &["would replace"]);
}

#[troupe_test::needs(gpu)]
#[test]
fn resuming_draws_half_written_pictures_again() {
    let studio = Studio::new();
    studio.write("scene.toml", dancer("a", ""));
    let export = format!("{SMALL} -o out --frames 0..4");
    studio.run(&export);
    let whole = pictures(&studio, "out");
    let mut broken = whole.clone();
    let length = |number: usize| whole[number].1.len();
    broken[0].1.truncate(length(0) / 2);
    broken[1].1.truncate(length(1) - 1);
    // After a power cut, a file can have its length but not its content.
    broken[2].1[100..length(2) / 2].fill(0);
    broken[3].1.clear();
    for (name, bytes) in broken {
        studio.write(&format!("out/{name}"), bytes);
    }
    studio.run(&format!("{export} --resume"));
    assert!(pictures(&studio, "out") == whole);
}

#[troupe_test::needs(gpu)]
#[test]
fn files_keep_their_permissions_and_links() {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    studio.write("store/old.png", "the earlier picture");
    let mode = |name: &str| studio.path(name).metadata().unwrap().permissions().mode() & 0o777;
    let unusual = std::fs::Permissions::from_mode(0o604);
    std::fs::set_permissions(studio.path("store/old.png"), unusual).unwrap();
    symlink("store/old.png", studio.path("link.png")).unwrap();
    symlink("store/new.png", studio.path("dangling.png")).unwrap();
    let longest = "絵".repeat(83) + ".png";
    for name in ["link.png", "dangling.png", &longest] {
        let export = format!("umask 027; troupe render red.pmx --size 8x8 -o {name}");
        succeeds(studio.program("sh").args(["-c", &export]));
        assert_eq!(studio.picture(name).dimensions(), (8, 8));
    }
    assert!(studio.path("link.png").is_symlink() && studio.path("dangling.png").is_symlink());
    assert_eq!(studio.list("store"), ["new.png", "old.png"]);
    assert_eq!(
        [mode("store/old.png"), mode("store/new.png")],
        [0o604, 0o640]
    );
}
