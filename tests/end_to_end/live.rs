//! Models that step just ahead of the clock, and the input that they get.

use troupe_protocol::{Input, InputKind};

use crate::harness::models::FLAT_CAMERA;
use crate::harness::plugins::install_c;
use crate::harness::process::signal;
use crate::harness::{
    Show, Studio, assert_same_poses, dancer, model, poses_of, succeeds, wait_for,
};
use crate::plugins::in_c;

fn go_live_and_back(studio: &Studio, show: &Show, meanwhile: impl Fn()) {
    show.tell(studio, "live a");
    show.until("it to be live", |status| model(status, "a")["live"] == true);
    show.play_frames(20);
    meanwhile();
    show.play_frames(20);
    show.tell(studio, "live a --off");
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
        assert_same_poses(&poses_of(&trace, "a"), &poses_of(&trace, "b"));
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

/// Says each input, with the tick of its step.
pub fn install_echo(studio: &Studio) {
    let body = r#"for (size_t i = 0; i < step->input_count; i++) {
        TroupeInput it = step->inputs[i];
        fprintf(stderr, "%u %u: %.1f %.1f %.1f\n", it.kind, it.target,
            it.values[0] + 0.0, it.values[1] + 0.0, it.values[2] + 0.0);
    }"#;
    install_c(studio, "echo", &in_c(body, ".needs = TROUPE_LIVE"));
}

#[track_caller]
pub fn hears(show: &Show, times: usize, kind: InputKind, target: u32, values: &str) {
    let line = format!("a says: {} {target}: {values}", kind.0);
    wait_for(&line, || {
        (show.log().matches(&line).count() >= times).then_some(())
    });
}

#[troupe_test::needs(cc)]
#[test]
fn input_reaches_a_live_plugin_and_its_successor() {
    let studio = Studio::new();
    install_echo(&studio);
    succeeds(studio.program("mkfifo").arg("pad"));
    let scene = dancer("a", "plugin = 'echo'\nposition = [2, 0, 0]");
    let show = studio.play(&format!("{FLAT_CAMERA}{scene}"), "--gamepad pad");
    hears(&show, 1, InputKind::SPEED, 0, "1.0");
    // Button 3 goes down, and axis 1 to its end.
    studio.write(
        "pad",
        [[0, 0, 0, 0, 1, 0, 1, 3], [0, 0, 0, 0, 1, 128, 2, 1]].concat(),
    );
    show.tell(&studio, "set a wind 1,-2.5");
    show.tell(&studio, "pause");
    for times in [1, 2] {
        hears(&show, times, InputKind::CAMERA, 0, "-2.0 0.0 -16.0");
        hears(&show, times, InputKind::GAMEPAD_BUTTON, 3, "1.0");
        hears(&show, times, InputKind::GAMEPAD_AXIS, 1, "-1.0");
        hears(
            &show,
            times,
            InputKind::VALUE,
            Input::id("wind"),
            "1.0 -2.5",
        );
        hears(&show, times, InputKind::SPEED, 0, "0.0");
        signal(show.pid_of("a"), libc::SIGKILL);
    }
}
