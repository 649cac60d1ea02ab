//! Pictures and folders from `troupe render`.

use std::process::Stdio;

use crate::harness::models::{FLAT_CAMERA, RED, square};
use crate::harness::process::{Running, children, signal};
use crate::harness::{Studio, assert_mentions, dancer, faulty, wait_for};

const SMALL: &str = "render scene.toml --size 64x48";

fn pictures(studio: &Studio, folder: &str) -> Vec<(String, Vec<u8>)> {
    studio
        .list(folder)
        .into_iter()
        .map(|name| (name.clone(), studio.read(&format!("{folder}/{name}"))))
        .collect()
}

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
    assert!(
        export.0.wait().unwrap().success() && log.contains("SIGKILL"),
        "{log}"
    );
    assert!(pictures(&studio, "struck") == pictures(&studio, "calm"));
}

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
    assert_eq!(export.0.wait().unwrap().code(), Some(1));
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

#[test]
fn outputs_that_cannot_work_are_refused() {
    let studio = Studio::new();
    let cases = [
        ("-o out.png --frames 0..9", "one picture"),
        ("-o out.jpg", ".jpg"),
        ("-o out.mp4 --transparent", ".webm"),
        ("-o out.mp4 --size 63x48", "even"),
        ("-o absent/out.png --size 8x8", "absent/out.png"),
    ];
    for (arguments, cause) in cases {
        assert_mentions(&studio.refused(&format!("render {arguments}")), &[cause]);
    }
}
