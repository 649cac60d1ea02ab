//! `troupe ctl`.

use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;

use serde_json::Value;

use crate::harness::models::{BLUE, FLAT_CAMERA, RED, assert_at, find, slide, square};
use crate::harness::process::{Running, children};
use crate::harness::{Studio, assert_mentions, dancer, model, refuses, wait_for};

#[test]
fn time_pauses_seeks_and_plays() {
    let studio = Studio::new();
    let mut show = studio.play(&dancer("a", ""), "");
    show.tell(&studio, "pause");
    let paused: Value = serde_json::from_str(&show.tell(&studio, "status --json")).unwrap();
    assert_eq!(
        (&paused["paused"], &paused["motion_frame"]),
        (&true.into(), &show.play_frames(10)["motion_frame"])
    );
    show.tell(&studio, "seek 123.5");
    assert_eq!(show.play_frames(10)["motion_frame"], 123.5);
    assert_mentions(
        &show.tell(&studio, "status"),
        &[
            "paused at frame 123.5",
            "1% low",
            "jitter",
            "slowest   a",
            "running",
        ],
    );
    show.tell(&studio, "play");
    show.until("time to go on", |status| {
        status["motion_frame"].as_f64().unwrap() > 130.0
    });
    let before = show.pid_of("a");
    show.tell(&studio, "restart a");
    assert_ne!(show.pid_of("a"), before);
    show.play_frames(60);
    show.tell(&studio, "quit");
    let (report, _) = show.finish();
    assert_eq!(
        (
            &model(&report, "a")["restarts"],
            &model(&report, "a")["stale_frames"]
        ),
        (&1.into(), &0.into())
    );
}

#[troupe_test::needs(gpu)]
#[test]
fn models_and_motions_come_and_go() {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    studio.write("blue.pmx", square(BLUE));
    studio.write("up.vmd", slide("root", &[(0, 0.0, 4.0)]));
    studio.write(
        "scene.toml",
        format!("{FLAT_CAMERA}[[model]]\nfile = 'red.pmx'\nfade = 0"),
    );
    let show = studio.start("scene.toml --headless --size 160x120");
    let after = |arguments| {
        show.tell(&studio, arguments);
        show.screenshot(&studio)
    };
    let red = show.pid_of("red");
    assert_at(
        &after("add blue.pmx up.vmd --name guest --position -5,0,0"),
        BLUE,
        [-5.0, 4.0],
    );
    assert_at(&after("motion red up.vmd"), RED, [0.0, 4.0]);

    assert_mentions(
        &refuses(&mut show.ctl(&studio, "motion red absent.vmd")),
        &["absent.vmd"],
    );
    assert_mentions(&refuses(&mut show.ctl(&studio, "add up.vmd")), &["up.vmd"]);
    assert_mentions(
        &refuses(&mut show.ctl(&studio, "add blue.pmx --name red")),
        &["already"],
    );
    assert_mentions(
        &refuses(&mut show.ctl(&studio, "remove geust")),
        &["\"guest\"?"],
    );
    let picture = after("remove guest");
    assert_at(&picture, RED, [0.0, 4.0]);
    assert_eq!(find(&picture, BLUE), None);
    assert_eq!(show.status()["models"].as_array().unwrap().len(), 1);
    wait_for("the guest's worker to go", || {
        (children(show.process.id()) == [red]).then_some(())
    });
}

#[test]
fn clients_that_stall_or_send_rubbish_do_no_harm() {
    let studio = Studio::new();
    let mut show = studio.play(&dancer("a", ""), "");
    let connect = || UnixStream::connect(show.socket()).unwrap();
    let stalled: Vec<UnixStream> = (0..50).map(|_| connect()).collect();
    for rubbish in [
        &b"\xff\xfe\0\n"[..],
        b"{\"command\":\"seek\",\"frame\":1e308}\n",
        b"{\"command\":",
        &[b'['; 1 << 20],
    ] {
        let _ = connect().write_all(rubbish);
    }
    show.play_frames(30);
    drop(stalled);
    let (report, _) = show.quit();
    assert!(
        model(&report, "a")["stale_frames"] == 0
            && report["motion_frame"].as_f64().unwrap() < 600.0,
        "{report}"
    );
}

#[test]
fn two_hosts_run_side_by_side_and_only_for_their_user() {
    let studio = Studio::new();
    let start = |name: &str| {
        studio.write(&format!("{name}.toml"), dancer(name, ""));
        Running::start(
            studio
                .troupe(&format!("{name}.toml --headless --no-draw"))
                .stderr(std::process::Stdio::null()),
        )
    };
    let status = |arguments: &str| {
        let output = studio
            .troupe(&format!("ctl {arguments} status"))
            .output()
            .unwrap();
        output
            .status
            .success()
            .then(|| String::from_utf8(output.stdout).unwrap())
            .filter(|text| text.contains("running"))
    };
    assert_mentions(&studio.refused("ctl status"), &["no show answers"]);
    let first = start("first");
    assert_mentions(&wait_for("the first host", || status("")), &["first"]);
    let _second = start("second");
    let folder = studio.path("tmp").join(
        studio
            .list("tmp")
            .into_iter()
            .find(|name| name.starts_with("troupe-"))
            .unwrap(),
    );
    let other = format!("--control {}", folder.join("control-2").display());
    assert_mentions(&wait_for("the second host", || status(&other)), &["second"]);
    assert_eq!(
        [&folder, &folder.join("control")].map(|path| path.metadata().unwrap().mode() & 0o777),
        [0o700, 0o600]
    );
    assert_mentions(
        &studio.refused(&format!("first.toml --headless --no-draw {other}")),
        &["another show"],
    );

    // A killed host's place is free again, but a user's file is never taken for one.
    drop(first);
    let _third = start("third");
    assert_mentions(&wait_for("the third host", || status("")), &["third"]);
    assert_mentions(
        &studio.refused("first.toml --headless --no-draw --control second.toml"),
        &["not a socket"],
    );
    assert!(studio.path("second.toml").is_file());
}
