//! `--keep-alive`: a host that dies or hangs comes back, and one that quits does not.

use std::process::Stdio;

use crate::harness::desktop::Desktop;
use crate::harness::models::{RED, square};
use crate::harness::process::{Running, is_alive, signal};
use crate::harness::{SIZE, Show, Studio, assert_mentions, dancer, model, names, wait_for};

fn kill(pid: u32) {
    signal(pid, libc::SIGKILL);
}

#[test]
fn a_dead_or_hung_host_comes_back_at_the_same_place_with_its_edits() {
    let studio = Studio::new();
    let mut show = studio.play(&dancer("lead", ""), "--keep-alive");
    let ctl = |arguments| show.tell(&studio, arguments);
    assert_ne!(show.host_pid(), show.process.id());
    for command in [
        "add poppy.pmx --name guest",
        "speed 0.5",
        "loop 200 400",
        "seek 300",
    ] {
        ctl(command);
    }
    let (before, worker) = (show.play_frames(30), show.pid_of("lead"));
    let after = show.outlive(kill);
    let moved = after["motion_frame"].as_f64().unwrap() - before["motion_frame"].as_f64().unwrap();
    assert!((-5.0..15.0).contains(&moved), "{moved}");
    assert!(!is_alive(worker));

    ctl("pause");
    let paused = show.play_frames(30);
    for harm in [libc::SIGSTOP, libc::SIGABRT] {
        let after = show.outlive(|pid| signal(pid, harm));
        for key in [
            "motion_frame",
            "paused",
            "speed",
            "loop_range",
            "unsaved",
            "undo",
        ] {
            assert_eq!(after[key], paused[key], "{key}");
        }
        assert_eq!(names(&after), ["lead", "guest"]);
    }
    assert_mentions(&show.log(), &["SIGKILL", "the host hung", "SIGABRT"]);
    ctl("quit");
    assert_eq!(show.finish().0["host_restarts"], 3);
    assert!(!show.socket().exists() && studio.list("state/troupe/unsaved").is_empty());
}

#[troupe_test::needs(gpu)]
#[test]
fn a_hung_driver_is_a_hang_and_a_lost_device_is_not() {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    let troupe = studio.troupe("red.pmx --headless --size 64x48 --keep-alive");
    let show = Show::start(&studio, troupe);
    show.tell(&studio, "rehearse lost-device");
    assert_eq!(show.play_frames(30)["host_restarts"], 0);
    let after = show.outlive(|_| drop(show.ctl(&studio, "rehearse hung-driver").output()));
    assert_eq!(names(&after), ["red"]);
}

#[test]
fn a_host_that_keeps_dying_backs_off_and_goes_without_the_last_edit_and_then_a_model() {
    let studio = Studio::new();
    let scene = dancer("lead", "") + &dancer("second", "");
    let show = studio.play(&scene, "--keep-alive");
    show.tell(&studio, "change scale 2 --model lead");
    show.tell(&studio, "add poppy.pmx --name guest");
    for left in [3, 3, 3, 2, 1] {
        let status = show.outlive(kill);
        assert_eq!(names(&status), ["lead", "second", "guest"][..left]);
    }
    let said = [
        "4 times in a row",
        "in 1 s",
        "in 2 s",
        "\"Add guest\"",
        "and second",
    ];
    assert_mentions(&show.log(), &said);
    assert_eq!(studio.read("scene.toml"), scene.as_bytes());
    show.tell(&studio, "undo");
    assert_eq!(show.status()["undo"], "Change the scale of lead");
    show.tell(&studio, "recover");
    assert!(!model(&show.status(), "guest").is_null());
}

#[test]
fn every_way_of_quitting_ends_both_the_keeper_and_the_host() {
    let studio = Studio::new();
    let play = |flags| studio.play(&dancer("lead", ""), &format!("--keep-alive {flags}"));
    for (of_keeper, harm) in [
        (true, libc::SIGTERM),
        (false, libc::SIGINT),
        (true, libc::SIGKILL),
    ] {
        let mut show = play("");
        let host = show.host_pid();
        signal(if of_keeper { show.process.id() } else { host }, harm);
        if harm != libc::SIGKILL {
            show.finish();
        }
        wait_for("the host to end", || (!is_alive(host)).then_some(()));
        assert!(!show.socket().exists() && !show.log().contains("again"));
    }
    let mut show = play("--seconds 2");
    show.play_frames(40);
    show.outlive(kill);
    let (report, trace) = show.finish();
    let ticks = || trace.keys().map(|&(_, tick)| tick);
    assert_eq!(report["host_restarts"], 1);
    assert!(ticks().min() < Some(10) && (120..140).contains(&ticks().max().unwrap()));
}

#[test]
fn bad_input_is_refused_once() {
    let studio = Studio::new();
    // The show thread fails before or after the host's first beat, as it happens.
    for _ in 0..50 {
        let message = studio.refused("absent.pmx --headless --no-draw --keep-alive");
        assert_mentions(&message, &["absent.pmx"]);
    }
}

#[troupe_test::needs(desktop, openbox)]
#[test]
fn the_windows_come_back_as_they_were() {
    // On a busy machine the keeper would take a slow window for a hang, and replace it meanwhile.
    let desktop = Desktop::open(&format!("{SIZE} --keep-alive --no-watchdog --clean-window"));
    // Only a window manager tells a window that it has moved.
    let _manager = Running::start(desktop.program("openbox").stdout(Stdio::null()));
    wait_for("the window manager", || {
        let mut ask = desktop.program("xdotool");
        ask.arg("get_num_desktops")
            .output()
            .unwrap()
            .status
            .success()
            .then_some(())
    });
    desktop.xdotool("windowsize --sync WINDOW 400 300 windowmove --sync WINDOW 120 90");
    let clean = desktop.find_window("clean picture");
    desktop.xdotool(&format!("windowsize --sync {clean} 100 80"));
    let until_picture_alone = || {
        let main = desktop.find_window("troupe$");
        wait_for("the picture alone", || {
            (desktop.capture(&main).get_pixel(10, 100).0 == [255; 4]).then_some(())
        });
    };
    desktop.click([300.0, 100.0]);
    desktop.xdotool("key h");
    until_picture_alone();
    let shapes = || {
        ["troupe$", "clean picture"].map(|title| {
            let told =
                desktop.xdotool(&format!("getwindowgeometry {}", desktop.find_window(title)));
            told.split_once('\n').unwrap().1.to_owned()
        })
    };
    desktop.show.play_frames(30);
    let before = shapes();
    desktop.show.outlive(kill);
    wait_for("the same windows", || (shapes() == before).then_some(()));
    until_picture_alone();
}
