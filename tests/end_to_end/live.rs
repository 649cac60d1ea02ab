//! Models that step just ahead of the clock, and the input that they get.

use crate::harness::process::signal;
use crate::harness::{Show, Studio, assert_same_poses, dancer, model, succeeds};

fn go_live_and_back(studio: &Studio, show: &Show, meanwhile: impl Fn()) {
    succeeds(&mut show.ctl(studio, "live a"));
    show.until("it to be live", |status| model(status, "a")["live"] == true);
    show.play_frames(20);
    meanwhile();
    show.play_frames(20);
    succeeds(&mut show.ctl(studio, "live a --off"));
    show.until("it to run ahead", |status| {
        model(status, "a")["live"] == false
    });
    show.play_frames(20);
}

#[test]
fn going_live_and_back_changes_no_pose() {
    let studio = Studio::new();
    for arguments in ["", "--in-process"] {
        let mut show = studio.play(&(dancer("a", "") + &dancer("b", "")), arguments);
        go_live_and_back(&studio, &show, || {});
        let (report, trace) = show.quit();
        assert_eq!(model(&report, "a")["restarts"], 0, "{report}");
        let of = |name: &str| {
            let own = trace.iter().filter(|((model, _), _)| model == name);
            own.map(|((_, tick), hash)| ((String::new(), *tick), hash.clone()))
                .collect()
        };
        assert_same_poses(&of("a"), &of("b"));
    }
}

#[test]
fn a_live_worker_that_hangs_is_replaced() {
    let studio = Studio::new();
    let scene = dancer("a", "plugin = 'faulty'\noptions.fault = 'signals'");
    let mut show = studio.play(&scene, "");
    go_live_and_back(&studio, &show, || {
        signal(show.pid_of("a"), libc::SIGUSR1);
        show.until("a restart", |status| {
            model(status, "a")["restarts"] == 1 && model(status, "a")["state"] == "running"
        });
    });
    let (report, _) = show.quit();
    let found = model(&report, "a");
    assert!(
        found["restarts"] == 1 && found["stale_frames"] != 0,
        "{report}"
    );
    assert_eq!(found["last_error"], "the worker hung in an endless loop");
}
