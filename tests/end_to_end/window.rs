//! A real window, under Xvfb.

use image::RgbaImage;
use troupe_protocol::{Input, InputKind};

use crate::harness::desktop::Desktop;
use crate::harness::models::{RED, find, square};
use crate::harness::{Show, Studio, model, succeeds, wait_for};
use crate::live::{hears, install_echo};

const BARE: &str = "--size 160x120 --no-panels";

impl Desktop {
    /// Waits until the square's centre and area, as the X server has them, are as asked.
    #[track_caller]
    fn until_square(&self, what: &str, holds: impl Fn([f32; 2], f32) -> bool) -> RgbaImage {
        self.until_seen(what, |picture| {
            find(picture, RED).is_some_and(|(at, area)| holds(at, area))
        })
    }

    #[track_caller]
    fn until_as_staged(&self) -> RgbaImage {
        self.until_square("the square as staged", |[x, y], area| {
            (x - 2.0).hypot(y) < 0.1 && (area - 4.0).abs() < 0.3
        })
    }
}

#[troupe_test::needs(desktop)]
#[test]
fn the_mouse_orbits_pans_and_zooms() {
    let desktop = Desktop::open(BARE);
    let shown = desktop.until_as_staged();
    assert!(
        shown
            == desktop
                .studio
                .render(desktop.studio.read("scene.toml"), 0.0),
        "an export differs from the window"
    );
    let after = |actions: &str| {
        desktop.xdotool(&format!(
            "windowfocus WINDOW mousemove --window WINDOW 80 60 {actions}"
        ))
    };

    after("mousedown 1 mousemove --window WINDOW 120 60 mouseup 1");
    desktop.until_square("a turn of 60 degrees", |[x, _], area| {
        (x - 1.0).abs() < 0.1 && (area - 2.0).abs() < 0.3
    });
    after("key r");
    desktop.until_as_staged();
    after("mousedown 3 mousemove --window WINDOW 50 40 mouseup 3");
    desktop.until_square("a pan", |[x, y], _| (x + 1.0).hypot(y - 2.0) < 0.1);
    after("key r click --repeat 3 4");
    desktop.until_square("a zoom", |[x, _], area| x > 2.5 && area > 6.0);
}

#[troupe_test::needs(desktop)]
#[test]
fn mishaps_restart_no_worker() {
    let mut desktop = Desktop::open(BARE);
    let worker = desktop.show.pid_of("red");
    desktop.xdotool("windowsize --sync WINDOW 320 240");
    assert_eq!(desktop.until_as_staged().dimensions(), (320, 240));
    desktop.xdotool("windowsize --sync WINDOW 1 1 windowunmap --sync WINDOW");
    desktop.show.play_frames(10);
    desktop.xdotool("windowmap --sync WINDOW windowsize --sync WINDOW 256 192");
    desktop.until_as_staged();
    for (mishap, size) in [("lost-surface", "240 180"), ("lost-device", "160 120")] {
        succeeds(
            &mut desktop
                .show
                .ctl(&desktop.studio, &format!("rehearse {mishap}")),
        );
        // A new size shows that the picture is a new one.
        desktop.xdotool(&format!("windowsize --sync WINDOW {size}"));
        desktop.until_as_staged();
    }
    let (report, _) = desktop.show.quit();
    assert_eq!(
        (
            &model(&report, "red")["pid"],
            &model(&report, "red")["restarts"]
        ),
        (&worker.into(), &0.into())
    );
    assert_eq!(desktop.show.log().matches("device was lost").count(), 1);
}

#[troupe_test::needs(desktop)]
#[test]
fn a_still_picture_is_not_presented_again_until_it_changes_or_is_uncovered() {
    let desktop = Desktop::open(BARE);
    let (studio, show) = (&desktop.studio, &desktop.show);
    succeeds(&mut show.ctl(studio, "pause"));
    desktop.until_as_staged();
    // Paint that another program puts on the window stays there only while nothing is presented.
    wait_for("the window to be left alone", || {
        desktop.deface();
        show.play_frames(40);
        find(&desktop.until_seen("the window", |_| true), RED)
            .is_none()
            .then_some(())
    });
    desktop.xdotool("windowunmap --sync WINDOW windowmap --sync WINDOW");
    desktop.until_as_staged();
    succeeds(&mut show.ctl(studio, "change position [-3,0,0] --model red"));
    desktop.until_square("the move", |[x, _], _| (x + 3.0).abs() < 0.1);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_headless_show_survives_a_lost_device() {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    let show = Show::start(&studio, studio.troupe("red.pmx --headless --size 160x120"));
    for command in [
        "screenshot before.png",
        "rehearse lost-device",
        "screenshot after.png",
    ] {
        succeeds(&mut show.ctl(&studio, command));
    }
    assert!(studio.picture("before.png") == studio.picture("after.png"));
    wait_for("the warning", || show.log().find("device was lost"));
}

#[troupe_test::needs(desktop, cc)]
#[test]
fn keys_and_the_pointer_reach_a_live_plugin() {
    let desktop = Desktop::open(BARE);
    let Desktop { studio, show, .. } = &desktop;
    install_echo(studio);
    studio.write(
        "scene.toml",
        "[[model]]\nname = 'a'\nfile = 'red.pmx'\nplugin = 'echo'",
    );
    hears(show, 1, InputKind::SPEED, 0, "1.0");
    desktop.xdotool("mousemove --window WINDOW 120 30 windowfocus WINDOW click 3 key j");
    hears(show, 1, InputKind::POINTER, 0, "0.5 0.5");
    for state in ["1.0", "0.0"] {
        hears(
            show,
            1,
            InputKind::POINTER_BUTTON,
            Input::id("Right"),
            state,
        );
        hears(show, 1, InputKind::KEY, Input::id("KeyJ"), state);
    }
}

#[troupe_test::needs(desktop)]
#[test]
fn the_pointer_leaves_a_full_screen_until_it_is_needed() {
    let desktop = Desktop::open("--size 800x600 --full-screen");
    for need in ["mousemove_relative 9 9", "key Escape"] {
        wait_for("the pointer to go", || {
            (!desktop.shows_pointer()).then_some(())
        });
        desktop.xdotool(need);
        wait_for("the pointer", || desktop.shows_pointer().then_some(()));
    }
}

#[troupe_test::needs(desktop)]
#[test]
fn the_first_window_fits_the_display_and_the_next_is_as_the_last_was() {
    let mut desktop = Desktop::open("--no-panels");
    let size = |desktop: &Desktop| desktop.xdotool("getwindowgeometry WINDOW");
    assert!(size(&desktop).contains("704x528"), "{}", size(&desktop));
    desktop.xdotool("windowsize --sync WINDOW 160 120");
    desktop.xdotool("windowmove --sync WINDOW 50 70");
    desktop.until_as_staged();
    desktop.show.play_frames(5);
    let left = size(&desktop);
    desktop.show.quit();
    let kept: serde_json::Value =
        serde_json::from_slice(&desktop.studio.read("config/troupe/window.json")).unwrap();
    assert_eq!(
        kept["recent"][0],
        desktop.studio.path("scene.toml").to_str().unwrap()
    );
    desktop.reopen("scene.toml", "--no-panels");
    // The first line has the window's number.
    let place = |text: &str| text.split_once('\n').unwrap().1.to_owned();
    assert!(left.contains("160x120"), "{left}");
    assert_eq!(place(&size(&desktop)), place(&left));
}
