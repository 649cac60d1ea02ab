//! A calm show.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::harness::process::{children, deny, is_alive, signal};
use crate::harness::{
    Show, Studio, assert_mentions, assert_same_poses, corpus, dancer, model, wait_for,
};

#[troupe_test::needs(gpu)]
#[test]
fn the_demo_plays_and_reports() {
    let studio = Studio::new();
    let (report, trace) = studio
        .start("--headless --size 160x90 --seconds 1.5")
        .finish();
    for model in report["models"].as_array().unwrap() {
        assert_eq!(
            (&model["state"], &model["restarts"]),
            (&"running".into(), &0.into()),
            "{model}"
        );
        assert!(model["pid"].is_u64() && model["step_us"].as_f64().unwrap() > 0.0);
    }
    assert!(report["motion_frame"].as_f64().unwrap() >= 44.0);
    for figure in [
        "/frame_ms/p50",
        "/busy_ms/max",
        "/fps",
        "/fps_low_1_percent",
        "/phases_ms/draw",
    ] {
        assert!(
            report.pointer(figure).unwrap().as_f64().unwrap() > 0.0,
            "{figure}"
        );
    }
    assert!(
        trace.values().collect::<HashSet<_>>().len() > trace.len() / 2,
        "the dancers do not move"
    );
}

#[test]
fn each_model_has_one_process_and_none_outlives_the_host() {
    let studio = Studio::new();
    let mut show = studio.play(&(dancer("a", "") + &dancer("b", "")), "");
    let mut workers = [show.pid_of("a"), show.pid_of("b")];
    workers.sort();
    show.play_frames(2);
    assert_eq!(children(show.process.id()), workers);
    show.quit();
    assert!(!workers.into_iter().any(is_alive));
    assert!(!show.socket().exists());
    assert_eq!(studio.list("tmp"), [""; 0]);
}

#[troupe_test::needs(gpu)]
#[test]
fn the_control_arm_gives_the_same_poses_and_the_same_picture() {
    let studio = Studio::new();
    let scene = dancer("a", "") + &dancer("b", "position = [9, 0, 0]\nphysics.wind = [20, 0, 0]");
    let (_, expected) = studio.play(&scene, "--seconds 1.5").finish();
    let mut control = studio.play(&scene, "--seconds 1.5 --in-process");
    control.play_frames(2);
    assert_eq!(children(control.process.id()), [0; 0]);
    let (report, trace) = control.finish();
    assert!(model(&report, "a")["pid"].is_null());
    assert_same_poses(&trace, &expected);

    studio.run("render scene.toml -o control.png --size 160x120 --frames 40.25 --in-process");
    assert!(studio.picture("control.png") == studio.render(&scene, 40.25));
}

#[test]
fn with_no_processes_to_be_had_the_host_plays_alone() {
    let studio = Studio::new();
    let (_, expected) = studio.play(&dancer("a", ""), "--seconds 1").finish();
    let mut command = studio.troupe("scene.toml --headless --no-draw --seconds 1");
    // A child's first step is to get a process group of its own.
    deny(&mut command, &[libc::SYS_setpgid], libc::EAGAIN);
    let mut show = Show::start(&studio, command);
    assert_same_poses(&show.finish().1, &expected);
    assert_eq!(show.log().matches("no process can be started").count(), 1);
}

#[test]
fn a_suspended_host_goes_on_from_where_it_was() {
    let studio = Studio::new();
    let mut show = studio.play(&dancer("a", ""), "");
    let mut clock = studio.play(&dancer("a", ""), "");
    signal(show.process.id(), libc::SIGSTOP);
    clock.play_frames(90);
    signal(show.process.id(), libc::SIGCONT);
    show.play_frames(30);
    let (report, _) = show.quit();
    assert_eq!(
        (
            &model(&report, "a")["stale_frames"],
            &model(&report, "a")["restarts"]
        ),
        (&0.into(), &0.into())
    );
    assert!(report["motion_frame"].as_f64() < clock.quit().0["motion_frame"].as_f64());
}

#[troupe_test::needs(corpus)]
#[test]
fn real_models_play_side_by_side() {
    let corpus = corpus("").unwrap();
    let studio = Studio::new();
    let scene = format!(
        "[[model]]\nfile = '{corpus}pmx/gene/Gene_light.pmx'\nmotion = '{corpus}vmd/galaxias/galaxias_miku_v2.vmd'\n\
         [[model]]\nfile = '{corpus}pmx/appearance-miku/Appearance Miku.pmx'\nmotion = '{corpus}vmd/wavefile/wavefile_v2.vmd'"
    );
    let (report, _) = studio.play(&scene, "--seconds 1").finish();
    for name in ["Gene_light", "Appearance Miku"] {
        assert_eq!(
            (
                &model(&report, name)["state"],
                &model(&report, name)["stale_frames"]
            ),
            (&"running".into(), &0.into())
        );
    }
}

#[test]
fn the_benchmark_runs_both_arms() {
    let studio = Studio::new();
    let json = studio.run("bench --seconds 0.2 --copies 1,3 --no-draw --plot cost.svg --json");
    let result: serde_json::Value = serde_json::from_str(&json).unwrap();
    for (runs, counts) in [
        (&result["isolation"], (5, 2)),
        (&result["scale"]["runs"], (4, 2)),
    ] {
        let runs = runs.as_array().unwrap();
        let in_process = runs.iter().filter(|run| run["in_process"] == true);
        assert_eq!((runs.len(), in_process.count()), counts);
        assert!(
            runs.iter()
                .all(|run| run["busy_ms_p50"].as_f64() > Some(0.0))
        );
    }
    let three = &result["scale"]["runs"][1];
    assert!(three["playing"] == 3 && three["memory_mb"].as_f64() > Some(0.0));
    let plot = studio.text("cost.svg");
    assert_mentions(&plot, &["<svg", "workers", "one process"]);
}

#[test]
fn workers_take_turns_to_refill() {
    /// The word of a region's header that follows the newest tick.
    const HEAD: usize = 8;
    let studio = Studio::new();
    let scene: String = (0..8).map(|n| dancer(&format!("m{n}"), "")).collect();
    let show = studio.play(&scene, "");
    let host = show.process.id();
    // With the clock at a stand, each ring ends where its last refill did.
    signal(host, libc::SIGSTOP);
    wait_for("eight rings that end at eight ticks", || {
        let files = std::fs::read_dir(format!("/proc/{host}/fd")).unwrap();
        let is_region =
            |file: &PathBuf| file.read_link().is_ok_and(|to| to.starts_with("/dev/shm"));
        let regions = files.map(|file| file.unwrap().path()).filter(is_region);
        let heads = regions.map(|file| std::fs::read(file).unwrap()[8 * HEAD] % 16);
        (HashSet::<u8>::from_iter(heads).len() == 8).then_some(())
    });
}
