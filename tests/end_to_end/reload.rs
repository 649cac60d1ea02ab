//! Saved files apply live.

use serde_json::Value;
use troupe_demo::{DANCE, DANCER};

use crate::harness::models::{BLUE, FLAT_CAMERA, RED, slide, square};
use crate::harness::{Studio, assert_mentions, assert_same_poses, dancer, model};

#[troupe_test::needs(gpu)]
#[test]
fn saves_reload_only_what_changed() {
    let studio = Studio::new();
    let scene = |position: &str| {
        format!(
            "{FLAT_CAMERA}[[model]]\nname = 'a'\nfile = 'a.pmx'\nmotion = 'a.vmd'\nfade = 0\nposition = {position}\n"
        )
    };
    studio.write("a.pmx", square(RED));
    studio.write("a.vmd", slide("root", &[(0, 0.0, 1.0)]));
    studio.write("scene.toml", scene("[0, 0, 0]"));
    let show = studio.start("scene.toml --headless --size 160x120");
    let worker = show.pid_of("a");
    studio.write("scene.toml", scene("[3, 0, 0]"));
    show.until_at(&studio, RED, [3.0, 1.0]);
    // As editors save: under another name, and then over the old one.
    studio.write("new.vmd", slide("root", &[(0, 0.0, -2.0)]));
    std::fs::rename(studio.path("new.vmd"), studio.path("a.vmd")).unwrap();
    show.until_at(&studio, RED, [3.0, -2.0]);
    assert_eq!(show.pid_of("a"), worker);

    studio.write("a.pmx", square(BLUE));
    show.until_at(&studio, BLUE, [3.0, -2.0]);
    assert_eq!(model(&show.status(), "a")["stale_frames"], 0);
}

#[test]
fn broken_saves_leave_the_show_as_it_was() {
    let studio = Studio::new();
    let scene = dancer("a", "");
    let mut show = studio.play(&scene, "");
    let worker = show.pid_of("a");
    let errors = |status: &Value| status["errors"].to_string();
    let half = |name| studio.read(name)[..studio.read(name).len() / 2].to_vec();
    let saves = [
        (
            "scene.toml",
            scene.replace("motion", "motoin").into_bytes(),
            "motoin",
        ),
        ("scene.toml", Vec::new(), "no models"),
        (DANCER, half(DANCER), DANCER),
        (DANCE, half(DANCE), "half-written"),
    ];
    for (name, content, cause) in saves {
        studio.write(name, content);
        show.until(cause, |status| errors(status).contains(cause));
    }
    studio.write("scene.toml", &scene);
    show.until("the scene's error to clear", |status| {
        !errors(status).contains("scene.toml")
    });
    assert_eq!(show.pid_of("a"), worker);
    let (_, trace) = show.quit();
    assert_mentions(&show.log(), &["line 4", "goes on"]);
    troupe_demo::files()
        .iter()
        .for_each(|(name, bytes)| studio.write(name, bytes));
    assert_same_poses(
        &trace,
        &studio
            .play(&scene, &format!("--seconds {}", trace.len() / 60 + 1))
            .finish()
            .1,
    );
}

#[test]
fn a_missing_model_joins_once_it_is_there_and_live_changes_outlast_an_edit() {
    let studio = Studio::new();
    let late = "[[model]]\nfile = 'late.pmx'\n";
    let show = studio.play(&(dancer("a", "") + late), "");
    assert_eq!(model(&show.status(), "late")["state"], "failed");
    studio.write("late.pmx", square(RED));
    show.until("the model to join", |status| {
        model(status, "late")["state"] == "running"
    });

    show.tell(&studio, "add late.pmx --name guest");
    studio.write("scene.toml", dancer("a", "") + &dancer("b", ""));
    let status = show.until("the edit", |status| {
        model(status, "b")["state"] == "running"
    });
    assert!(model(&status, "late").is_null() && model(&status, "guest")["state"] == "running");
    assert_eq!(
        (
            &model(&status, "a")["restarts"],
            &model(&status, "a")["stale_frames"]
        ),
        (&0.into(), &0.into())
    );
}
