//! A show that is left running.

use crate::harness::models::{BLUE, RED, slide, square};
use crate::harness::process::signal;
use crate::harness::{Show, Studio, assert_mentions, assert_same_poses, model};

const TICKS_IN_THIRTY_DAYS: u64 = 30 * 24 * 3600 * 60;

#[test]
fn thirty_days_in_every_pose_is_that_of_the_first_day() {
    let studio = Studio::new();
    // Thirty days are a whole number of its laps.
    studio.write(
        "sway.vmd",
        slide("センター", &[(0, 0.0, 0.0), (9, 3.0, 1.0), (20, 0.0, 0.0)]),
    );
    let scene = format!(
        "[[model]]\nfile = '{}'\nmotion = 'sway.vmd'",
        troupe_demo::DANCER
    );
    let (_, first_day) = studio.play(&scene, "--seconds 2").finish();
    let (report, later) = studio.play(&scene, "--seconds 2 --days-in 30").finish();
    let rewound = |((name, tick), hash)| ((name, tick - TICKS_IN_THIRTY_DAYS), hash);
    let later = later.into_iter().map(rewound).collect();
    assert_same_poses(&later, &first_day);
    let hashes = std::collections::HashSet::<_>::from_iter(later.values());
    assert_eq!(hashes.len(), later.len(), "a pose was repeated");
    assert_eq!(report["models"][0]["restarts"], 0);
}

#[troupe_test::needs(gpu)]
#[test]
fn scenes_play_in_turn_and_round_again() {
    let studio = Studio::new();
    studio.write("slide.vmd", slide("root", &[(0, 0.0, 0.0), (20, 3.0, 0.0)]));
    for (name, colour) in [("red", RED), ("blue", BLUE)] {
        studio.write(&format!("{name}.pmx"), square(colour));
        let scene = format!("[[model]]\nfile = '{name}.pmx'\nmotion = 'slide.vmd'\n");
        studio.write(&format!("{name}.toml"), scene);
    }
    let show = studio.start("red.toml blue.toml --headless --no-draw");
    let wait_for_only = |name: &str| {
        show.until(name, |status| {
            model(status, name)["state"] == "running" && status["models"][1].is_null()
        });
    };
    ["blue", "red", "blue"].into_iter().for_each(wait_for_only);

    studio.write(
        "red.toml",
        "[[model]]\nname = 'edited'\nfile = 'red.pmx'\nmotion = 'slide.vmd'",
    );
    ["edited", "blue"].into_iter().for_each(wait_for_only);
    show.until("the edited scene again", |status| {
        assert!(model(status, "red").is_null(), "the old scene came back");
        !model(status, "edited").is_null()
    });

    show.tell(&studio, "open red.toml");
    assert!(model(&show.play_frames(120), "blue").is_null());
    assert!(!model(&show.play_frames(40), "edited").is_null());

    assert_mentions(
        &studio.refused("render red.toml blue.toml -o film"),
        &["one scene"],
    );
    assert_mentions(
        &studio.refused("red.toml gone.toml --headless"),
        &["gone.toml"],
    );
}

#[test]
fn a_pause_holds_one_pose_for_longer_than_the_ring() {
    let studio = Studio::new();
    let mut show = studio.play(&crate::harness::dancer("a", ""), "");
    show.play_frames(20);
    show.tell(&studio, "pause");
    show.play_frames(100);
    show.tell(&studio, "kill a");
    show.play_frames(100);
    show.tell(&studio, "play");
    show.play_frames(20);
    let mut hashes = Vec::from_iter(show.quit().1);
    hashes.sort();
    let runs = hashes.chunk_by(|a, b| a.1 == b.1).map(<[_]>::len);
    let runs = Vec::from_iter(runs);
    let held = Vec::from_iter(runs.iter().filter(|&&length| length > 1));
    assert!(
        held.len() == 1 && *held[0] > 150 && runs.ends_with(&[1; 5]),
        "{runs:?}"
    );
}

#[test]
fn a_hang_up_ends_a_show_cleanly_unless_nohup_started_it() {
    let studio = Studio::new();
    let troupe = studio.troupe("--headless --no-draw");
    // The tests themselves may run under `nohup`.
    let [mut plain, mut lasting] = [None, Some("nohup")].map(|nohup| {
        let mut command = studio.program("env");
        command.arg("--default-signal=HUP").args(nohup);
        command.arg(troupe.get_program()).args(troupe.get_args());
        Show::start(&studio, command)
    });
    for show in [&lasting, &plain] {
        signal(show.process.id(), libc::SIGHUP);
    }
    plain.finish();
    lasting.play_frames(30);
    lasting.quit();
}
