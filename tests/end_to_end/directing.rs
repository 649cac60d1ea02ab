//! Life, gestures, speech, hotkeys and events.

use serde_json::json;

use crate::harness::SIZE;
use crate::harness::desktop::Desktop;
use crate::harness::models::{RED, find};
use crate::harness::watching::{
    Events, VmcReceiver, aah, avatar, glance, heard, plug_in_speaker, wav,
};
use crate::harness::{Studio, assert_mentions, assert_same_poses, model, refuses, wait_for};

#[test]
fn a_living_model_plays_the_same_in_every_run_and_through_a_crash() {
    let (studio, scene) = (Studio::new(), avatar("alive = true\nposition = [5, 0, 0]"));
    let whole = studio.play(&scene, "--seconds 3").finish().1;
    let mut show = studio.play(&scene, "--seconds 3");
    show.play_frames(30);
    show.tell(&studio, "kill a");
    let (report, broken) = show.finish();
    assert_eq!(model(&report, "a")["restarts"], 1);
    assert_same_poses(&broken, &whole);
    assert!(std::collections::HashSet::<_>::from_iter(whole.values()).len() > whole.len() / 2);
}

#[test]
fn a_gaze_follows_the_camera_a_point_and_another_model() {
    let (studio, receiver) = (Studio::new(), VmcReceiver::new());
    let other = avatar("position = [-30, 0, -30]").replace("'a'", "'b'");
    let show = studio.play(
        &(avatar(&(receiver.key() + "gaze = 'camera'"))
            + &other
            + "[camera]\ntarget = [60, 16, 0]\ndistance = 60"),
        "",
    );
    let looks = |yaw: f32| _ = receiver.until("the head", |it| (it.yaw() - yaw).abs() < 3.0);
    looks(29.0);
    show.tell(&studio, "change gaze b --model a");
    looks(-29.0);
    show.tell(&studio, "change name c --model b");
    show.tell(&studio, "change position [30,0,-30] --model c");
    looks(29.0);
    show.tell(&studio, "change gaze [0,16,-50] --model a");
    looks(0.0);
    show.tell(&studio, "change gaze camara --model a");
    show.until("the complaint", |it| {
        it["errors"][0]
            .as_str()
            .is_some_and(|it| it.contains("camera"))
    });
}

#[test]
fn a_gesture_plays_once_and_an_expression_stays_and_neither_is_an_edit() {
    let (studio, receiver) = (Studio::new(), VmcReceiver::new());
    studio.write("glance.vmd", glance(30));
    let show = studio.play(&avatar(&receiver.key()), "");
    let events = Events::of(&show, &studio);
    show.tell(&studio, "pause");
    show.tell(&studio, "express a blink 0.5");
    show.tell(&studio, "gesture a glance.vmd");
    receiver.until("the gesture", |it| {
        it.yaw() > 39.0 && it.weight("Blink") == 0.5
    });
    assert_eq!(
        events.next("gesture-ended"),
        json!({"event": "gesture-ended", "model": "a"})
    );
    show.tell(&studio, "gesture a glance.vmd --wait");
    assert!(receiver.until("a pose", |_| true).yaw().abs() < 0.5);
    show.tell(&studio, "express a");
    receiver.until("open eyes", |it| it.weight("Blink") == 0.0);
    assert_eq!(show.status()["unsaved"], false);
    for (command, part) in [
        ("gesture a none.vmd", "none.vmd"),
        ("gesture b glance.vmd", "no model"),
        ("say a glance.vmd", "glance.vmd"),
        ("express a nothing", "no expression"),
    ] {
        assert_mentions(&refuses(&mut show.ctl(&studio, command)), &[part]);
    }
}

#[test]
fn speeches_are_heard_in_turn_with_lips_and_can_be_broken_off() {
    let (studio, receiver) = (Studio::new(), VmcReceiver::new());
    plug_in_speaker(&studio);
    studio.write("long.wav", wav(&aah(100.0)));
    studio.write("short.wav", wav(&aah(0.3)));
    let show = studio.play(&avatar(&receiver.key()), "");
    let events = Events::of(&show, &studio);
    for _ in 0..2 {
        show.tell(&studio, "say a long.wav");
    }
    receiver.until("the lips", |it| it.weight("A") > 0.5);
    wait_for("the sound", || {
        heard(&studio).into_iter().find(|&it| it != 0.0)
    });
    show.tell(&studio, "say a short.wav --interrupt");
    show.tell(&studio, "say a short.wav --wait");
    assert_eq!(
        [(); 4].map(|()| events.next("speech-ended")["interrupted"] == true),
        [true, true, false, false]
    );
    receiver.until("a closed mouth", |it| it.weight("A") == 0.0);

    // A program that speaks writes each sentence to the same file.
    studio.write("short.wav", wav(&aah(100.0)));
    show.tell(&studio, "say a short.wav");
    events.next("speech-started");
    show.play_frames(60);
    show.tell(&studio, "hush a");
    assert_eq!(events.next("speech-ended")["interrupted"], true);
}

#[test]
fn events_tell_of_models_workers_motions_and_the_scene_until_the_show_ends() {
    let studio = Studio::new();
    studio.write("glance.vmd", glance(20));
    let mut show = studio.play(&avatar("motion = 'glance.vmd'"), "");
    let mut events = Events::of(&show, &studio);
    assert_eq!(
        [(); 2].map(|()| events.next("motion-ended")["model"].clone()),
        ["a", "a"]
    );
    show.tell(&studio, "kill a");
    assert_eq!(events.next("worker-restarted")["model"], "a");
    show.tell(&studio, &format!("add {} --name b", troupe_demo::DANCER));
    events.next("scene-changed");
    assert_eq!(events.next("model-loaded")["model"], "b");
    let _ = show.ctl(&studio, "change plugin absent --model b").output();
    assert_mentions(
        events.next("model-failed")["error"].as_str().unwrap(),
        &["not installed"],
    );
    show.quit();
    assert!(events.process.wait().success());
}

#[test]
fn hotkeys_switch_expressions_gestures_props_and_cameras() {
    let (studio, receiver) = (Studio::new(), VmcReceiver::new());
    studio.write("glance.vmd", glance(30));
    let hotkeys = "[[hotkey]]\nkeys = 'F1'\nexpression = 'blink'\ngesture = 'glance.vmd'\n[[hotkey]]\nkeys = 'Ctrl+2'\nprop = 'a'\ncamera.fov = 12\n";
    let show = studio.play(&(avatar(&receiver.key()) + hotkeys), "");
    show.tell(&studio, "hotkey f1");
    receiver.until("both", |it| it.yaw() > 39.0 && it.weight("Blink") == 1.0);
    show.tell(&studio, "hotkey F1");
    receiver.until("open eyes", |it| it.weight("Blink") == 0.0);
    show.tell(&studio, "hotkey ctrl+2");
    show.tell(&studio, "save");
    assert_mentions(
        &studio.text("scene.toml"),
        &["hidden = true", "[camera]\nfov = 12", hotkeys],
    );
    assert_mentions(
        &refuses(&mut show.ctl(&studio, "hotkey F2")),
        &["no hotkey"],
    );
}

#[troupe_test::needs(desktop)]
#[test]
fn a_hotkey_works_without_the_focus_unless_it_is_a_key_that_types() {
    let desktop = Desktop::open(SIZE);
    desktop.show.tell(
        &desktop.studio,
        "change hotkey [{keys='Ctrl+Alt+1',prop='red'},{keys='J',prop='red'}]",
    );
    let is_shown = || find(&desktop.show.screenshot(&desktop.studio), RED).is_some();
    desktop.show.play_frames(30);
    desktop.xdotool("key j");
    wait_for("the prop to go", || (!is_shown()).then_some(()));
    desktop.lose_focus();
    desktop.xdotool("key j key ctrl+alt+1");
    wait_for("the prop to come back", || is_shown().then_some(()));
    desktop.show.play_frames(30);
    assert!(is_shown());
}
