//! Music: decoded as ffmpeg decodes it, and played through ALSA into a file or a pipe.

use std::io::Read;

use serde_json::{Value, json};
use troupe_protocol::InputKind;
use troupe_protocol::import::{Content, Wanted};

use crate::harness::models::{RED, slide, square};
use crate::harness::{Show, Studio, assert_mentions, dancer, refuses, succeeds, wait_for};
use crate::live::{hears, install_echo};
use crate::plugins::in_c;

const RATE: usize = 48_000;
/// Ten milliseconds of tone, four times a second.
const CLICKS: &str = "aevalsrc='lt(mod(t,0.25),0.01)*0.8*sin(6000*t)':s=44100:d=8";
const NO_DEVICE: &str = "no sound device answers";

pub fn make(studio: &Studio, music: &str, options: &str) {
    let mut ffmpeg = studio.program("ffmpeg");
    ffmpeg.args(["-v", "error", "-f", "lavfi", "-i", CLICKS]);
    succeeds(ffmpeg.args(options.split_whitespace()).arg(music));
}

fn play(studio: &Studio, files: &str) -> Show {
    studio.write("square.pmx", square(RED));
    studio.write("nod.vmd", slide("root", &[(0, 0.0, 0.0), (240, 0.0, 1.0)]));
    let arguments = format!("square.pmx nod.vmd {files} --headless --no-draw");
    Show::start(studio, studio.troupe(&arguments))
}

/// A sound device that writes to `heard.raw`, at the pace of the wall's clock.
fn plug_in(studio: &Studio) {
    let device = "pcm.!default { type file; slave.pcm { type null }; file heard.raw; format raw }";
    studio.write("alsa.conf", device);
}

/// The second and the peak of each of the next clicks to be heard.
fn next_clicks(studio: &Studio, count: usize) -> Vec<(f64, f32)> {
    let heard = || std::fs::read(studio.path("heard.raw")).unwrap_or_default();
    let skip = heard().len() / 8;
    wait_for("clicks", || {
        let (mut clicks, mut quiet) = (Vec::<(f64, f32)>::new(), 0);
        for (at, sample) in heard().as_chunks::<8>().0.iter().enumerate().skip(skip) {
            let value = f32::from_ne_bytes(*sample.first_chunk().unwrap()).abs();
            if value > 0.1 && quiet > RATE / 20 {
                clicks.push((at as f64 / RATE as f64, 0.0));
            }
            quiet = if value > 0.1 { 0 } else { quiet + 1 };
            if let Some((_, peak)) = clicks.last_mut() {
                *peak = peak.max(value);
            }
        }
        clicks.pop();
        (clicks.len() >= count).then_some(clicks)
    })
}

#[test]
fn each_format_decodes_to_the_samples_that_an_export_has() {
    let studio = Studio::new();
    for (music, options) in [
        ("a.wav", "-ac 2"),
        ("b.wav", "-c:a pcm_s24le"),
        ("c.wav", "-c:a pcm_f32le"),
        ("a.flac", "-ac 2"),
        ("a.ogg", "-ac 2 -c:a libvorbis"),
        ("a.mp3", "-ac 2"),
        ("b.mp3", "-q:a 4"),
        ("c.mp3", "-write_xing 0 -id3v2_version 0"),
    ] {
        make(&studio, music, &format!("-t 1.1 {options}"));
        let imported = troupe_worker::import(&studio.path(music), false, Wanted::Sound).unwrap();
        let Content::Sound(sound) = imported.content else {
            panic!("{music} was not decoded");
        };
        assert!(imported.summary.warnings.is_empty(), "{music}");
        let decode = ["-i", music, "-af", "pan=mono|c0=c0", "-f", "s16le", "-"];
        let expected = studio
            .program("ffmpeg")
            .args(decode)
            .output()
            .unwrap()
            .stdout;
        let expected = expected.as_chunks().0;
        assert_eq!(*sound.rate, [44_100]);
        assert!(
            sound.samples.len().abs_diff(expected.len()) < 1200,
            "{music}"
        );
        let pairs = sound.samples.iter().zip(expected);
        let errors = pairs.map(|(found, &bytes)| found[1].abs_diff(i16::from_le_bytes(bytes)));
        let worst = errors.max().unwrap();
        assert!(worst <= 4, "{music} differs by {worst}");
    }
}

#[test]
fn music_follows_the_speed_the_loop_and_the_volume() {
    let studio = Studio::new();
    make(&studio, "clicks.mp3", "");
    make(&studio, "one.wav", "-t 0.2");
    plug_in(&studio);
    let mut show = play(&studio, "clicks.mp3");
    for (commands, period, peak) in [
        (&["play"][..], 0.25, 0.8),
        (&["pause", "speed 0.5", "play"], 0.5, 0.8),
        (&["speed 2", "music --volume 0.5"], 0.125, 0.4),
        (&["music one.wav --offset 1.05", "loop 30 48"], 0.3, 0.4),
    ] {
        for command in commands {
            succeeds(&mut show.ctl(&studio, command));
        }
        // A machine that starves the show breaks the beat for a moment.
        wait_for(&format!("the beat of {commands:?}"), || {
            let clicks = next_clicks(&studio, 3);
            let on_beat = |pair: &[(f64, f32)]| {
                (pair[1].0 - pair[0].0 - period).abs() < 0.002 && (pair[1].1 - peak).abs() < 0.1
            };
            clicks.windows(2).all(on_beat).then_some(())
        });
    }
    let status = show.status();
    assert_eq!(
        [
            &status["speed"],
            &status["loop_range"],
            &status["length"],
            &status["music"]["silent"]
        ],
        [
            &json!(2.0),
            &json!([30.0, 48.0]),
            &json!(240.0),
            &Value::Null
        ]
    );
    assert!((30.0..48.0).contains(&status["motion_frame"].as_f64().unwrap()));
    for (command, cause) in [
        ("speed 0", "give 0.1 to 4"),
        ("loop 9 9", "at least one frame later"),
        ("music --volume 5", "from 0 to 4"),
        ("music absent.wav", "no such file"),
        ("music nod.vmd", "not music"),
    ] {
        assert_mentions(&refuses(&mut show.ctl(&studio, command)), &[cause]);
    }
    assert_eq!(show.status()["music"], status["music"]);
    succeeds(&mut show.ctl(&studio, "loop"));
    succeeds(&mut show.ctl(&studio, "music --off"));
    show.until("the whole show", |status| {
        status["motion_frame"].as_f64().unwrap() > 60.0 && status["music"].is_null()
    });
    show.quit();
    assert!(!show.log().contains(NO_DEVICE), "{}", show.log());
}

#[test]
fn music_is_heard_from_its_first_sample() {
    let studio = Studio::new();
    make(&studio, "one.wav", "-t 0.2");
    plug_in(&studio);
    studio.write("still.pmx", square(RED));
    // A machine that starves the show may spoil a start, but not every one.
    wait_for("the whole of the first click", || {
        studio.run("still.pmx one.wav --headless --no-draw --seconds 0.3 --control control");
        let heard = studio.read("heard.raw");
        let samples = heard.as_chunks::<8>().0.iter();
        let energy: f32 = samples
            .map(|it| f32::from_ne_bytes(*it.first_chunk().unwrap()).powi(2))
            .sum();
        let of_one_click = 0.8 * 0.8 / 2.0 * RATE as f32 / 100.0;
        ((energy / of_one_click - 1.0).abs() < 0.05).then_some(())
    });
}

#[test]
fn plugins_hear_of_a_change_of_speed() {
    let studio = Studio::new();
    let body = r#"static double last = -1;
        if (step->speed != last) fprintf(stderr, "speed %.1f\n", last = step->speed);"#;
    studio.install_c("ahead", &in_c(body, ""));
    install_echo(&studio);
    let scene = dancer("a", "plugin = 'echo'") + &dancer("b", "plugin = 'ahead'");
    let show = studio.play(&scene, "");
    for speed in ["0.5", "2.0"] {
        succeeds(&mut show.ctl(&studio, &format!("speed {speed}")));
        hears(&show, 1, InputKind::SPEED, 0, speed);
        wait_for("a step at that speed", || {
            show.log().find(&format!("b says: speed {speed}"))
        });
    }
}

#[test]
fn the_show_goes_on_while_a_device_is_absent_stuck_or_gone() {
    let studio = Studio::new();
    make(&studio, "clicks.wav", "");
    let mut show = play(&studio, "clicks.wav");
    let silent = |status: &Value| status["music"]["silent"].is_string();
    let goes_on = |show: &Show| {
        let start = show.status()["motion_frame"].as_f64().unwrap();
        show.until("time to go on", |status| {
            (status["motion_frame"].as_f64().unwrap() - start).rem_euclid(240.0) > 30.0
        });
    };
    show.until("silence", silent);
    goes_on(&show);

    // A device that is stuck until its pipe is read, and gone when that is closed.
    succeeds(studio.program("mkfifo").arg("heard.raw"));
    plug_in(&studio);
    let mut pipe = std::fs::File::open(studio.path("heard.raw")).unwrap();
    show.until("a device", |status| !silent(status));
    goes_on(&show);
    let mut second = vec![0; RATE * 8];
    pipe.read_exact(&mut second).unwrap();
    assert!(second.iter().any(|&byte| byte != 0));
    drop(pipe);
    show.until("silence again", silent);
    goes_on(&show);
    show.quit();
    let log = show.log();
    assert!(
        log.matches(NO_DEVICE).count() == 1 && !log.contains("ALSA"),
        "{log}"
    );
}

#[test]
fn music_that_cannot_be_decoded_is_named_and_left_silent() {
    let studio = Studio::new();
    make(&studio, "song.m4a", "-t 1");
    studio.write("cut.flac", "fLaC\0\0");
    let mut show = play(&studio, "song.m4a");
    let why = |show: &Show| show.status()["music"]["silent"].to_string();
    assert_mentions(&why(&show), &["song.m4a", "Convert it"]);
    succeeds(&mut show.ctl(&studio, "music cut.flac"));
    assert_mentions(&why(&show), &["cut.flac", "damaged"]);
    show.quit();
    assert_eq!(show.log().matches("Convert it").count(), 1);
}
