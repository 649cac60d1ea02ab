//! `troupe bake`: what is written plays as what it was made from.

use serde_json::Value;

use crate::harness::models::{RED, slide, square, square_on_a_string};
use crate::harness::{Studio, assert_mentions};

/// In MMD's units.
const LIMIT: f64 = 0.02;

/// The name and the place of each bone, at each of these frames.
fn places(studio: &Studio, files: &str, frames: &str) -> Vec<(String, Vec<f64>)> {
    let poses: Value =
        serde_json::from_str(&studio.run(&format!("worker run {files} --at {frames}"))).unwrap();
    let bones = poses["frames"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["bones"].as_array().unwrap());
    bones
        .map(|it| {
            (
                it["name"].as_str().unwrap().into(),
                serde_json::from_value(it["position"].clone()).unwrap(),
            )
        })
        .collect()
}

fn distance(a: &[(String, Vec<f64>)], b: &[(String, Vec<f64>)]) -> f64 {
    assert!(!a.is_empty() && a.len() == b.len());
    let apart = |(a, b): (&(_, Vec<f64>), &(_, Vec<f64>))| {
        a.1.iter()
            .zip(&b.1)
            .map(|(a, b)| (a - b).powi(2))
            .sum::<f64>()
            .sqrt()
    };
    a.iter().zip(b).map(apart).fold(0.0, f64::max)
}

fn demo() -> Studio {
    let studio = Studio::new();
    studio.write("a.pmx", studio.read(troupe_demo::DANCER));
    studio.write("a.vmd", studio.read(troupe_demo::DANCE));
    studio
}

#[test]
fn every_format_gives_the_same_poses_again() {
    const FRAMES: &str = "0,7,31,55,90,119";
    let studio = demo();
    for (baking, playing) in [("", "--no-physics"), ("--physics", "")] {
        let wanted = places(&studio, &format!("a.pmx a.vmd {playing}"), FRAMES);
        assert!(distance(&wanted, &places(&studio, "a.pmx --no-physics", FRAMES)) > 1.0);
        for out in ["b.vmd", "b.glb"] {
            studio.run(&format!(
                "bake a.pmx a.vmd --frames 0..120 {baking} -o {out}"
            ));
            let error = distance(
                &wanted,
                &places(&studio, &format!("a.pmx {out} {playing}"), FRAMES),
            );
            assert!(error < LIMIT, "{out} {baking}: {error}");
        }
    }
    studio.run("bake a.pmx a.vmd --frames 31 -o b.vpd");
    assert!(
        distance(
            &places(&studio, "a.pmx a.vmd --no-physics", "31"),
            &places(&studio, "a.pmx b.vpd --no-physics", "0")
        ) < LIMIT
    );

    studio.run("bake a.pmx a.vmd --frames 0..120 -o b.vrma");
    let [wanted, found] = ["a.vmd", "b.vrma"].map(|motion| {
        let mut all = places(&studio, &format!("a.pmx {motion} --no-physics"), FRAMES);
        all.retain(|it| it.0.ends_with("足首"));
        all
    });
    assert!(distance(&wanted, &found) < LIMIT);
}

#[test]
fn layers_are_merged_and_a_straight_run_is_thinned() {
    let studio = Studio::new();
    studio.write("a.pmx", square(RED));
    studio.write(
        "dense.vmd",
        slide(
            "root",
            &Vec::from_iter((0..=40).map(|it| (it, it as f32 / 10.0, 0.0))),
        ),
    );
    studio.write(
        "lift.vmd",
        slide("root", &[(0, 0.0, 0.0), (10, 0.0, 2.0), (20, 0.0, 0.0)]),
    );
    let layer = "[[model.layer]]\nmotion = 'lift.vmd'\nstart = 10\nweight = 0.5\ncorrection = true";
    studio.write(
        "a.toml",
        format!("[[model]]\nfile = 'a.pmx'\nmotion = 'dense.vmd'\nstart = 5\n{layer}"),
    );
    studio.run("bake a.toml --frames 5..45 -o b.vmd");
    let wanted =
        [[0.5, 0.0, 0.0], [2.0, 1.0, 0.0], [4.0, 0.0, 0.0]].map(|it| (String::new(), it.to_vec()));
    let roots = Vec::from_iter(
        places(&studio, "a.pmx b.vmd", "5,20,40")
            .into_iter()
            .step_by(2),
    );
    assert!(distance(&wanted, &roots) < LIMIT, "{roots:?}");
    assert_mentions(&studio.run("check b.vmd --json"), &["\"bone_keys\":4"]);
}

#[test]
fn what_cannot_be_baked_is_refused_and_no_input_is_overwritten() {
    let studio = Studio::new();
    let dance = slide("goal", &[(0, 0.0, 0.0), (9, 1.0, 0.0)]);
    studio.write("a.pmx", square_on_a_string(RED));
    studio.write("a.vmd", &dance);
    for (arguments, words) in [
        ("-o a.vmd", "a.vmd"),
        ("-o b.fbx", ".vrma"),
        ("-o b.vrma", "no human skeleton"),
        ("--camera -o b.vmd", "no keys"),
        ("--model b -o b.vmd", "\"b\""),
    ] {
        assert_mentions(
            &studio.refused(&format!("bake a.pmx a.vmd {arguments}")),
            &[words],
        );
    }
    assert_eq!(studio.read("a.vmd"), dance);
    assert!(!studio.path("b.vmd").exists());
}
