//! Lips that follow a file, the music or a microphone.

use crate::harness::watching::{VmcReceiver, aah, avatar, wav};
use crate::harness::{Studio, assert_mentions, model, refuses, succeeds};

/// A second of silence, one of a vowel, and another of silence.
fn voice() -> Vec<u8> {
    wav(&[vec![0.0; 48_000], aah(1.0), vec![0.0; 48_000]].concat())
}

#[test]
fn lips_follow_a_file_or_the_music_to_the_frame() {
    let (studio, receiver) = (Studio::new(), VmcReceiver::new());
    studio.write("voice.wav", voice());
    for (keys, start) in [
        ("lips = 'voice.wav'", 30),
        (
            "lips = 'music'\n[audio]\nfile = 'voice.wav'\noffset = 0.5",
            45,
        ),
    ] {
        let show = studio.play(&avatar(&(receiver.key() + keys)), "");
        assert!(
            show.status()["music"]["file"]
                .as_str()
                .unwrap()
                .ends_with("voice.wav")
        );
        assert_eq!(show.status()["length"], f64::from(start + 60));
        show.tell(&studio, "pause");
        for (frame, is_open) in [(1, true), (-1, false), (29, true), (31, false)] {
            show.tell(&studio, &format!("seek {}", start + frame));
            receiver.until("the mouth", |it| {
                if is_open {
                    it.weight("A") > 0.5
                } else {
                    it.weight("A") == 0.0
                }
            });
        }
        assert_mentions(
            &refuses(&mut show.ctl(&studio, "change lips none.wav --model a")),
            &["none.wav"],
        );
    }
}

#[troupe_test::needs(gpu, ffmpeg, ffprobe)]
#[test]
fn a_talking_avatar_exports_with_its_voice_and_any_range_equals_the_whole() {
    let studio = Studio::new();
    studio.write("voice.wav", voice());
    studio.write(
        "talk.toml",
        avatar("alive = true\nlips = 'voice.wav'\nposition = [3, 0, 0]")
            + "[camera]\ntarget = [0, 16, 0]\ndistance = 20",
    );
    for flags in [
        "--frames 38..42 -o whole",
        "--frames 40 -o one.png",
        "--frames 28..34 -o talk.mp4",
    ] {
        studio.run(&format!("render talk.toml --size 96x96 --fps 30 {flags}"));
    }
    assert!(
        studio.picture("one.png") == studio.picture(&format!("whole/{}", studio.list("whole")[2]))
    );
    assert_mentions(
        &succeeds(
            studio
                .program("ffprobe")
                .args("-v error -show_streams talk.mp4".split(' ')),
        ),
        &["codec_type=audio"],
    );
    studio.run("collect talk.toml -o copy");
    std::fs::remove_file(studio.path("voice.wav")).unwrap();
    studio.run("render copy/talk.toml --size 96x96 --frames 40 -o copied.png");
    assert!(studio.picture("copied.png") == studio.picture("one.png"));
}

#[test]
fn lips_follow_a_microphone_once_there_is_one() {
    let (studio, receiver) = (Studio::new(), VmcReceiver::new());
    let show = studio.play(&avatar(&(receiver.key() + "lips = 'microphone'")), "");
    show.until("the complaint", |it| {
        it["errors"][0]
            .as_str()
            .is_some_and(|it| it.contains("no microphone"))
            && model(it, "a")["live"] == true
    });
    let samples = [vec![0.0; 48_000], aah(1.0)].concat().repeat(10);
    studio.write(
        "spoken.raw",
        Vec::from_iter(
            samples
                .iter()
                .flat_map(|it| [it.to_ne_bytes(); 2])
                .flatten(),
        ),
    );
    studio.write("alsa.conf", "pcm.!default { type file; slave.pcm { type null }; file \"/dev/null\"; infile spoken.raw; format raw }");
    receiver.until("an open mouth", |it| it.weight("A") > 0.5);
    receiver.until("a closed one", |it| it.weight("A") == 0.0);
    assert_eq!(show.status()["errors"][0], serde_json::Value::Null);
}
