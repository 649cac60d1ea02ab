//! Music: decoded as ffmpeg decodes it, and played through ALSA into a file or a pipe.

use std::io::Read;

use serde_json::{Value, json};
use troupe_protocol::InputKind;
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::pack::Sound;

use crate::harness::models::{RED, slide, square};
use crate::harness::plugins::install_c;
use crate::harness::watching::{heard, plug_in_speaker};
use crate::harness::{Show, Studio, assert_mentions, dancer, refuses, succeeds, wait_for};
use crate::live::{hears, install_echo};
use crate::plugins::in_c;

const RATE: usize = 48_000;
/// Ten milliseconds of tone, four times a second.
const CLICKS: &str = "aevalsrc='lt(mod(t,0.25),0.01)*0.8*sin(6000*t)':s=44100:d=8";
const NO_DEVICE: &str = "no sound device answers";

pub fn make(studio: &Studio, music: &str, options: &str) {
    encode(studio, CLICKS, options, music);
}

fn play(studio: &Studio, files: &str) -> Show {
    studio.write("square.pmx", square(RED));
    studio.write("nod.vmd", slide("root", &[(0, 0.0, 0.0), (240, 0.0, 1.0)]));
    let arguments = format!("square.pmx nod.vmd {files} --headless --no-draw");
    studio.start(&arguments)
}

/// The second and the peak of each of the next clicks to be heard.
fn next_clicks(studio: &Studio, count: usize) -> Vec<(f64, f32)> {
    let skip = heard(studio).len();
    wait_for("clicks", || {
        let (mut clicks, mut quiet) = (Vec::<(f64, f32)>::new(), 0);
        for (at, sample) in heard(studio).iter().enumerate().skip(skip) {
            let value = sample.abs();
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

#[troupe_test::needs(ffmpeg)]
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
        ("d.mp3", "-c:a mp2 -b:a 128k -f mp2"),
        ("c.mp3", "-write_xing 0 -id3v2_version 0"),
    ] {
        make(&studio, music, &format!("-t 1.1 {options}"));
        let sound = decoded(&studio, music);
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

/// A different chirp on each channel, so that any slip in time or mix-up of channels shows.
const CHIRPS: &str = "aevalsrc='0.4*sin(3000*t*t)|0.3*sin(2000*t*(t+1))':s=48000:d=1.3";

fn encode(studio: &Studio, source: &str, options: &str, music: &str) {
    let mut ffmpeg = studio.program("ffmpeg");
    ffmpeg.args(["-v", "error", "-y", "-f", "lavfi", "-i", source]);
    succeeds(ffmpeg.args(options.split_whitespace()).arg(music));
}

#[track_caller]
fn decoded(studio: &Studio, music: &str) -> Sound {
    let imported = troupe_worker::import(&studio.path(music), false, Wanted::Sound).unwrap();
    assert_eq!(imported.summary.warnings, [""; 0], "{music}");
    match imported.content {
        Content::Sound(sound) => sound,
        _ => panic!("{music} was not decoded"),
    }
}

#[track_caller]
fn milliseconds(studio: &Studio, music: &str) -> u64 {
    let report: Value =
        serde_json::from_str(&studio.run(&format!("check {music} --json"))).unwrap();
    assert_eq!(report["warnings"], json!([]), "{music}");
    report["counts"]["milliseconds"].as_u64().unwrap()
}

#[troupe_test::needs(ffmpeg)]
#[test]
fn phones_and_video_sites_formats_decode_as_in_ffmpeg() {
    let studio = Studio::new();
    let video = "-f lavfi -i color=s=16x16:d=2";
    // ffmpeg's noise substitution is random, and its IMA decoder rounds in a way of its own.
    let aac = "-c:a aac -aac_pns 0";
    for (music, options, length, tolerance) in [
        ("a.m4a", aac, 1300..1301, 2),
        (
            "b.m4a",
            &format!("{aac} -ar 44100 -movflags +faststart"),
            1300..1301,
            2,
        ),
        (
            "c.m4a",
            &format!("{aac} -movflags frag_keyframe+empty_moov"),
            1300..1345,
            2,
        ),
        (
            "d.m4a",
            &format!("{aac} -af pan=5.1|FL=c0|FR=c1|FC=c1|LFE=c0|BL=c1"),
            1300..1301,
            2,
        ),
        ("e.m4a", "-c:a alac", 1300..1301, 1),
        ("a.aac", aac, 1300..1345, 2),
        ("a.mp4", &format!("{video} {aac}"), 1300..1301, 2),
        ("b.mp4", &format!("{video} -c:a libmp3lame"), 1300..1301, 2),
        ("c.mp4", "-c:a libopus -strict -2", 1300..1301, 4),
        ("a.mov", &format!("{video} -c:a pcm_s16le"), 1300..1301, 1),
        ("a.opus", "", 1300..1301, 4),
        (
            "b.opus",
            "-b:a 12k -application voip -frame_duration 60",
            1300..1301,
            4,
        ),
        (
            "c.opus",
            "-af pan=5.1|FL=c0|FR=c1|FC=c1|LFE=c0|BL=c1",
            1300..1301,
            4,
        ),
        ("a.webm", &format!("{video} -c:a libopus"), 1300..1321, 4),
        ("a.wav", "-c:a adpcm_ms", 1300..1325, 1),
        ("b.wav", "-c:a adpcm_ima_wav", 1300..1325, 200),
        ("c.wav", "-c:a libmp3lame", 1300..1350, 2),
        ("d.wav", "-rf64 always", 1300..1301, 1),
    ] {
        encode(&studio, CHIRPS, options, music);
        let found = milliseconds(&studio, music);
        assert!(length.contains(&found), "{music} lasts {found} ms");
        let sound = decoded(&studio, music);
        let mut ffmpeg = studio.program("ffmpeg");
        if options.contains("opus") || music.ends_with("opus") {
            ffmpeg.args(["-c:a", "libopus"]);
        }
        let decode = ["-i", music, "-ac", "2", "-f", "s16le", "-"];
        let expected = ffmpeg.args(decode).output().unwrap().stdout;
        let expected = expected.as_chunks().0;
        assert!(expected.len() / 2 + 1000 > sound.samples.len(), "{music}");
        let pairs = sound.samples.as_flattened().iter().zip(expected);
        let errors = pairs.map(|(found, &bytes)| found.abs_diff(i16::from_le_bytes(bytes)));
        let worst = errors.max().unwrap();
        assert!(worst <= tolerance, "{music} differs by {worst}");
    }
}

#[troupe_test::needs(ffmpeg)]
#[test]
fn music_plays_to_its_end_whatever_length_it_declares() {
    let studio = Studio::new();
    // Its loud start takes many more bytes than its quiet end, which fools an estimate.
    let uneven = "aevalsrc='if(lt(t,1),random(0)-0.5,0.2*sin(2000*t))':s=44100:d=6";
    let made = |options: &str, name: &str| {
        encode(&studio, uneven, options, name);
        studio.read(name)
    };
    let patched = |file: &[u8], mark: &[u8], skip: usize, bytes: &[u8]| {
        let at = file.windows(mark.len()).position(|it| it == mark).unwrap() + skip;
        [&file[..at], bytes, &file[at + bytes.len()..]].concat()
    };
    let (mp3, wav, flac) = (
        made("-q:a 2", "a.mp3"),
        made("", "a.wav"),
        made("", "a.flac"),
    );
    let [vorbis, opus] = ["a.ogg", "a.opus"].map(|name| made("", name));
    // A tag whose picture has bytes that look like frames.
    let tag = [
        b"ID3\x03\0\0\0\0\x20\0",
        &b"\xff\xfb\x90\0".repeat(1024)[..],
    ]
    .concat();
    for (name, bytes, seconds) in [
        ("no-xing.mp3", made("-q:a 2 -write_xing 0", "b.mp3"), 6),
        (
            "short-xing.mp3",
            patched(&mp3, b"Xing", 8, &[0, 0, 0, 40]),
            6,
        ),
        ("long-xing.mp3", patched(&mp3, b"Xing", 8, &[0, 1, 0, 0]), 6),
        ("headless.mp3", [&[7; 2000], &mp3[..]].concat(), 6),
        ("joined.mp3", [&mp3[..], &tag, &mp3].concat(), 12),
        (
            "mixed.mp3",
            [mp3.clone(), made("-ar 32000 -ac 2", "c.mp3")].concat(),
            12,
        ),
        (
            "chained.ogg",
            [vorbis.clone(), made("-ar 22050 -ac 2", "b.ogg")].concat(),
            12,
        ),
        ("chained.opus", [&opus[..], &vorbis, &opus].concat(), 18),
        ("piped.wav", made("-seekable 0", "b.wav"), 6),
        ("piped.flac", made("-seekable 0", "b.flac"), 6),
        (
            "unclosed.wav",
            patched(&patched(&wav, b"data", 4, &[0; 4]), b"RIFF", 4, &[0; 4]),
            6,
        ),
        ("short.wav", patched(&wav, b"data", 4, &[0, 0, 1, 0]), 6),
        ("long.wav", patched(&wav, b"data", 4, &[0, 0, 0, 1]), 6),
        ("tagged.wav", [&wav[..], &tag].concat(), 6),
        (
            "short.flac",
            patched(&flac, b"fLaC", 22, &[0, 0, 0x80, 0]),
            6,
        ),
    ] {
        studio.write(name, bytes);
        // An MP3 keeps the delay and padding that it does not declare rightly.
        let slack = if name.ends_with("mp3") { 90 } else { 0 };
        let (found, expected) = (milliseconds(&studio, name), seconds * 1000);
        assert!(
            (expected..=expected + slack).contains(&found),
            "{name}: {found} ms"
        );
        let sound = decoded(&studio, name);
        let near_end = sound.samples.iter().rev().skip(sound.rate[0] as usize / 10);
        let peak = near_end.take(500).map(|sample| sample[0]).max().unwrap();
        assert!((4000..7500).contains(&peak), "{name} ends at {peak}");
    }
}

#[troupe_test::needs(ffmpeg)]
#[test]
fn what_an_editor_cut_off_an_mp4_is_not_heard() {
    let studio = Studio::new();
    encode(&studio, CHIRPS, "-aac_pns 0", "whole.m4a");
    let cut = "-v error -ss 0.5 -i whole.m4a -c copy cut.m4a";
    succeeds(studio.program("ffmpeg").args(cut.split(' ')));
    let [whole, cut] = ["whole.m4a", "cut.m4a"].map(|name| decoded(&studio, name).samples);
    // The first packet lacks the one that it overlaps with.
    assert!(whole[RATE / 2..][2048..RATE / 2] == cut[2048..RATE / 2]);
}

#[troupe_test::needs(ffmpeg)]
#[test]
fn music_plays_from_inside_a_zip() {
    let studio = Studio::new();
    make(&studio, "clicks.m4a", "");
    let song = ("曲/song.m4a", studio.read("clicks.m4a"));
    studio.write_zip("song.zip", &[song.clone(), ("readme.txt", "la".into())]);
    studio.write_zip("all.zip", &[song, ("square.pmx", square(RED))]);
    assert_eq!(milliseconds(&studio, "song.zip"), 8000);
    assert_eq!(milliseconds(&studio, "all.zip/曲/song.m4a"), 8000);
    plug_in_speaker(&studio);
    let mut show = play(&studio, "song.zip");
    assert!(next_clicks(&studio, 2).iter().any(|&(_, peak)| peak > 0.6));
    show.quit();
}

#[troupe_test::needs(ffmpeg)]
#[test]
fn half_speed_keeps_the_pitch() {
    let studio = Studio::new();
    encode(&studio, "sine=440:d=8", "", "tone.wav");
    plug_in_speaker(&studio);
    let show = play(&studio, "tone.wav");
    show.tell(&studio, "speed 0.5");
    let changed = heard(&studio).len();
    wait_for("a quarter of a second of the same tone", || {
        let heard = heard(&studio);
        let since = heard.get(changed + RATE..)?;
        let last = &since[since.len().checked_sub(RATE / 4)?..];
        let is_rising = |pair: &&[f32]| pair[0] < 0.0 && pair[1] >= 0.0;
        (last.windows(2).filter(is_rising).count().abs_diff(110) <= 1).then_some(())
    });
}

#[troupe_test::needs(ffmpeg)]
#[test]
fn a_video_without_sound_and_a_cut_off_download_say_so() {
    let studio = Studio::new();
    encode(&studio, "color=s=16x16:d=0.2", "", "mute.mp4");
    assert_mentions(
        &studio.refused("check mute.mp4"),
        &["mute.mp4", "without sound"],
    );
    for (music, options) in [
        ("late.m4a", ""),
        ("early.m4a", "-movflags +faststart"),
        ("cut.webm", ""),
    ] {
        encode(&studio, CHIRPS, options, music);
        let whole = studio.read(music);
        studio.write(music, &whole[..whole.len() / 2]);
    }
    assert_mentions(
        &studio.refused("check late.m4a"),
        &["late.m4a", "Download it again"],
    );
    assert_mentions(
        &studio.run("check early.m4a"),
        &["milliseconds", "ends early"],
    );
    assert_mentions(&studio.run("check cut.webm"), &["milliseconds"]);

    let mut boastful = studio.read("early.m4a");
    let table = boastful
        .windows(4)
        .position(|name| name == b"stsc")
        .unwrap();
    boastful[table + 8] = 0xff;
    studio.write("boastful.m4a", boastful);
    assert_mentions(
        &studio.refused("check boastful.m4a"),
        &["boastful.m4a", "index"],
    );
}

#[troupe_test::needs(ffmpeg)]
#[test]
fn music_follows_the_speed_the_loop_and_the_volume() {
    let studio = Studio::new();
    make(&studio, "clicks.mp3", "");
    make(&studio, "one.wav", "-t 0.2");
    plug_in_speaker(&studio);
    let mut show = play(&studio, "clicks.mp3");
    for (commands, period, peak) in [
        (&["play"][..], 0.25, 0.8),
        (&["pause", "speed 0.5", "play"], 0.5, 0.8),
        (&["speed 2", "music --volume 0.5"], 0.125, 0.4),
        (&["music one.wav --offset 1.05", "loop 30 48"], 0.3, 0.4),
    ] {
        for command in commands {
            show.tell(&studio, command);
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
    show.tell(&studio, "loop");
    show.tell(&studio, "music --off");
    show.until("the whole show", |status| {
        status["motion_frame"].as_f64().unwrap() > 60.0 && status["music"].is_null()
    });
    show.quit();
    assert!(!show.log().contains(NO_DEVICE), "{}", show.log());
}

#[troupe_test::needs(ffmpeg)]
#[test]
fn music_is_heard_from_its_first_sample() {
    let studio = Studio::new();
    make(&studio, "one.wav", "-t 0.2");
    plug_in_speaker(&studio);
    studio.write("still.pmx", square(RED));
    // A machine that starves the show may spoil a start, but not every one.
    wait_for("the whole of the first click", || {
        studio.run("still.pmx one.wav --headless --no-draw --seconds 0.3 --control control");
        let energy: f32 = heard(&studio).iter().map(|it| it.powi(2)).sum();
        let of_one_click = 0.8 * 0.8 / 2.0 * RATE as f32 / 100.0;
        ((energy / of_one_click - 1.0).abs() < 0.05).then_some(())
    });
}

#[troupe_test::needs(cc)]
#[test]
fn plugins_hear_of_a_change_of_speed() {
    let studio = Studio::new();
    let body = r#"static double last = -1;
        if (step->speed != last) fprintf(stderr, "speed %.1f\n", last = step->speed);"#;
    install_c(&studio, "ahead", &in_c(body, ""));
    install_echo(&studio);
    let scene = dancer("a", "plugin = 'echo'") + &dancer("b", "plugin = 'ahead'");
    let show = studio.play(&scene, "");
    for speed in ["0.5", "2.0"] {
        show.tell(&studio, &format!("speed {speed}"));
        hears(&show, 1, InputKind::SPEED, 0, speed);
        wait_for("a step at that speed", || {
            show.log().find(&format!("b says: speed {speed}"))
        });
    }
}

#[troupe_test::needs(ffmpeg)]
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
    plug_in_speaker(&studio);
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

#[troupe_test::needs(ffmpeg)]
#[test]
fn music_that_cannot_be_decoded_is_named_and_left_silent() {
    let studio = Studio::new();
    make(&studio, "song.m4a", "-t 1 -c:a ac3 -f mp4");
    studio.write("cut.flac", "fLaC\0\0");
    let mut show = play(&studio, "song.m4a");
    let why = |show: &Show| show.status()["music"]["silent"].to_string();
    assert_mentions(&why(&show), &["song.m4a", "Convert it"]);
    show.tell(&studio, "music cut.flac");
    assert_mentions(&why(&show), &["cut.flac", "damaged"]);
    show.quit();
    assert_eq!(show.log().matches("Convert it").count(), 1);
}
