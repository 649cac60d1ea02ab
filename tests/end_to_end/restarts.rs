//! Restarts that nobody can see, and escalation when they do not help.

use serde_json::Value;

use crate::harness::process::signal;
use crate::harness::{Studio, assert_same_poses, corpus, dancer, faulty, model, poses_of};

const MODELS: usize = 8;

/// Kill, abort, stop and an endless loop: wherever the worker is, and then in the middle of a write.
pub fn fault_signals() -> [i32; 8] {
    let armed = libc::SIGRTMIN();
    [
        libc::SIGKILL,
        libc::SIGABRT,
        libc::SIGSTOP,
        libc::SIGUSR1,
        armed,
        armed + 1,
        armed + 2,
        armed + 3,
    ]
}

/// Returns the reports of the calm run and of the struck one.
fn strike(studio: &Studio, files: &[(String, String)], faults: usize) -> [Value; 2] {
    let scene = |more: &str| -> String {
        let entry = |(number, (file, motion)): (usize, &(String, String))| {
            format!(
                "[[model]]\nname = '{number}'\nfile = '{file}'\nlayer = [{{ motion = '{motion}', start = -{} }}]\n{more}\n",
                10 * number
            )
        };
        files
            .iter()
            .cycle()
            .take(MODELS)
            .enumerate()
            .map(entry)
            .collect()
    };
    let mut show = studio.play(&scene("plugin = 'faulty'\noptions.fault = 'signals'"), "");
    let (mut random, mut struck) = (fastrand::Rng::with_seed(7), [0_u64; MODELS]);
    let has_recovered =
        |model: &Value, struck: u64| model["state"] == "running" && model["restarts"] == struck;
    for fault in fault_signals().into_iter().cycle().take(faults) {
        show.play_frames(random.u64(0..20));
        let target = random.usize(..MODELS);
        let status = show.until("a model to recover", |status| {
            has_recovered(&status["models"][target], struck[target])
        });
        signal(
            status["models"][target]["pid"].as_u64().unwrap() as u32,
            fault,
        );
        struck[target] += 1;
    }
    show.until("all to recover", |status| {
        (0..MODELS).all(|index| has_recovered(&status["models"][index], struck[index]))
    });
    show.play_frames(60);
    let (report, trace) = show.quit();
    for (index, struck) in struck.into_iter().enumerate() {
        assert!(has_recovered(&report["models"][index], struck), "{report}");
        assert_eq!(report["models"][index]["stale_frames"], 0, "{report}");
    }
    let seconds = trace.keys().map(|&(_, tick)| tick).max().unwrap() as f64 / 60.0;
    let (calm, expected) = studio
        .play(&scene(""), &format!("--seconds {seconds}"))
        .finish();
    assert_same_poses(&trace, &expected);
    [calm, report]
}

fn demo_files() -> Vec<(String, String)> {
    vec![(troupe_demo::DANCER.into(), troupe_demo::DANCE.into())]
}

#[test]
fn a_hang_across_a_seek_is_a_hang() {
    let studio = Studio::new();
    let show = studio.play(&faulty("it", "signals", ""), "");
    for struck in 0..6 {
        let status = show.until("it to recover", |status| {
            model(status, "it")["state"] == "running" && model(status, "it")["restarts"] == struck
        });
        let it = model(&status, "it");
        if struck > 0 {
            assert_eq!(it["recovery"], "checkpoint", "{it}");
            assert!(it["last_error"].as_str().unwrap().contains("loop"), "{it}");
        }
        signal(it["pid"].as_u64().unwrap() as u32, libc::SIGUSR1);
        show.tell(&studio, "seek 30");
    }
}

#[test]
fn faults_are_invisible() {
    strike(&Studio::new(), &demo_files(), 16);
}

#[test]
#[ignore = "takes a minute, and prints late frames, which need a quiet machine"]
fn a_hundred_faults_are_invisible() {
    let real = [
        (
            "pmx/gene/Gene_light.pmx",
            "vmd/galaxias/galaxias_miku_v2.vmd",
        ),
        (
            "pmx/appearance-miku/Appearance Miku.pmx",
            "vmd/wavefile/wavefile_v2.vmd",
        ),
    ];
    let real: Option<Vec<_>> = real
        .iter()
        .map(|(file, motion)| corpus(file).zip(corpus(motion)))
        .collect();
    let [calm, struck] = strike(&Studio::new(), &real.unwrap_or_else(demo_files), 100);
    for (run, report) in [("calm", calm), ("struck", struck)] {
        println!(
            "{run}: {} late frames of {}; frame ms {}",
            report["late_frames"], report["frames"], report["frame_ms"]
        );
    }
}

#[test]
fn a_restart_is_invisible_after_the_plan_has_changed() {
    let studio = Studio::new();
    let mut show = studio.play(&(dancer("struck", "") + &dancer("calm", "")), "");
    for (restarts, command) in (1..).zip(["seek 300", "pause", "play", "seek 660"]) {
        show.tell(&studio, command);
        signal(show.pid_of("struck"), libc::SIGKILL);
        show.until("the restart", |status| {
            model(status, "struck")["restarts"] == restarts
                && model(status, "struck")["state"] == "running"
        });
    }
    show.play_frames(70);
    let (report, trace) = show.quit();
    assert_eq!(model(&report, "struck")["stale_frames"], 0);
    assert_same_poses(&poses_of(&trace, "struck"), &poses_of(&trace, "calm"));
}

#[troupe_test::needs(gpu)]
#[test]
fn failure_escalates_to_a_quarantine_that_retries_and_heals() {
    let studio = Studio::new();
    studio.write("scene.toml", faulty("a", "crash", ", until = 200"));
    let show = studio.start("scene.toml --headless --size 64x64");
    let status = show.until("quarantine", |status| {
        model(status, "a")["state"] == "quarantined"
    });
    assert!(model(&status, "a")["pid"].is_null());
    show.tell(&studio, "screenshot still.png");
    assert!(
        studio
            .picture("still.png")
            .pixels()
            .any(|pixel| pixel[0] < 128),
        "the model is not drawn"
    );

    show.until("the retry to hold", |status| {
        model(status, "a")["state"] == "running" && status["motion_frame"].as_f64().unwrap() > 130.0
    });
    let log = show.log();
    let steps = [
        "from a checkpoint",
        "from a reset",
        "with physics off",
        "trying again in 1 s",
        "trying again in 2 s",
    ];
    assert!(
        steps.map(|step| log.find(step).expect(step)).is_sorted(),
        "{log}"
    );
}

#[test]
fn a_model_whose_physics_crashes_dances_on_without_it() {
    let studio = Studio::new();
    let show = studio.play(&faulty("a", "crash-with-physics", ""), "");
    show.until("physics to be off", |status| {
        model(status, "a")["recovery"] == "physics-off" && model(status, "a")["state"] == "running"
    });
    let before = show.play_frames(30);
    assert_eq!(
        model(&show.play_frames(60), "a")["stale_frames"],
        model(&before, "a")["stale_frames"]
    );
}

#[test]
fn checkpoints_with_a_flipped_bit_are_not_restored() {
    let studio = Studio::new();
    let (_, expected) = studio.play(&dancer("a", ""), "--seconds 3").finish();
    let mut show = studio.play(&faulty("a", "checkpoint-bits", ""), "--seconds 3");
    show.until("the scribbling", |status| {
        status["motion_frame"].as_f64().unwrap() > 50.0
    });
    signal(show.pid_of("a"), libc::SIGKILL);
    let (report, trace) = show.finish();
    assert_eq!(model(&report, "a")["restarts"], 1);
    assert_same_poses(&trace, &expected);
}
