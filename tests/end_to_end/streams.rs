//! `--stream`, with real receivers.

use std::io::Read;
use std::net::TcpListener;
use std::process::Stdio;

use serde_json::Value;

use crate::harness::models::{FLAT_CAMERA, RED, assert_at, find, slide, square};
use crate::harness::process::{Running, children, field, signal};
use crate::harness::watching::{aah, wav};
use crate::harness::{Show, Studio, assert_mentions, refuses, succeeds, wait_for};

/// A square that jumps to the right for the half of each second in which a sound is heard.
fn studio() -> Studio {
    let studio = Studio::new();
    studio.write("red.pmx", square(RED));
    studio.write(
        "jump.vmd",
        slide(
            "root",
            &[
                (0, -3.0, 0.0),
                (14, -3.0, 0.0),
                (15, 3.0, 0.0),
                (30, 3.0, 0.0),
            ],
        ),
    );
    studio.write("beat.wav", wav(&[vec![0.0; 24_000], aah(0.4)].concat()));
    studio.write("scene.toml", format!("{FLAT_CAMERA}[audio]\nfile = 'beat.wav'\n[[model]]\nfile = 'red.pmx'\nmotion = 'jump.vmd'"));
    studio
}

fn start(studio: &Studio, flags: &str) -> Show {
    studio.start(&format!("scene.toml --headless --size 160x120 {flags}"))
}

fn count(status: &Value, key: &str) -> u64 {
    status["streams"][0][key].as_u64().unwrap()
}

fn decode(studio: &Studio, arguments: &str) -> Vec<u8> {
    succeeds(
        studio
            .program("ffmpeg")
            .args(format!("-v error -y {arguments} out.raw").split(' ')),
    );
    studio.read("out.raw")
}

fn pictures(bytes: &[u8]) -> Vec<image::RgbaImage> {
    bytes
        .chunks_exact(160 * 120 * 4)
        .map(|it| image::RgbaImage::from_raw(160, 120, it.into()).unwrap())
        .collect()
}

#[troupe_test::needs(gpu, ffmpeg)]
#[test]
fn a_file_has_the_picture_with_the_sound_in_step_and_never_replaces_another() {
    let studio = studio();
    studio.write("show.mkv", "an earlier recording");
    let mut show = start(&studio, "--stream show.mkv");
    show.until("some seconds", |it| count(it, "frames") > 300);
    show.quit();
    assert_eq!(studio.read("show.mkv"), b"an earlier recording");
    let right = Vec::from_iter(
        pictures(&decode(
            &studio,
            "-i show-2.mkv -vf fps=60:start_time=0 -f rawvideo -pix_fmt rgba",
        ))
        .iter()
        .map(|it| find(it, RED).unwrap().0[0] > 2.0),
    );
    let sound = decode(
        &studio,
        "-i show-2.mkv -af aresample=async=1:first_pts=0 -ac 1 -ar 48000 -f s8",
    );
    let loud = Vec::from_iter(
        sound
            .chunks(800)
            .map(|it| it.iter().any(|&it| (it as i8).unsigned_abs() > 20)),
    );
    let onsets =
        |all: &[bool]| Vec::from_iter((1..all.len()).filter(|&at| all[at] && !all[at - 1]));
    let (seen, heard) = (onsets(&right), onsets(&loud));
    // A frame that a busy machine drops shows its jump late.
    assert!(
        heard
            .iter()
            .filter(|at| seen.iter().any(|it| it.abs_diff(**at) <= 1))
            .count()
            >= 3,
        "{seen:?} {heard:?}"
    );
}

#[troupe_test::needs(gpu, ffmpeg)]
#[test]
fn files_that_can_hold_alpha_get_it_and_other_ways_refuse() {
    let studio = studio();
    let show = start(&studio, "");
    show.tell(&studio, "pause");
    show.tell(&studio, "seek 0");
    for (file, decoder) in [("a.mov", "prores"), ("a.webm", "libvpx-vp9")] {
        show.tell(
            &studio,
            &format!("stream {file} --transparent --size 160x120 --fps 30"),
        );
        show.until("frames", |it| count(it, "frames") > 20);
        show.tell(&studio, "stream --stop");
        show.until("its end", |it| it["streams"][0].is_null());
        let picture = &pictures(&decode(
            &studio,
            &format!("-c:v {decoder} -i {file} -f rawvideo -pix_fmt rgba"),
        ))[5];
        assert_at(picture, RED, [-3.0, 0.0]);
        assert!(
            picture[(150, 10)][3] < 3 && picture[(50, 60)][3] > 252,
            "{file}"
        );
    }
    for (arguments, part) in [
        ("a.mkv --transparent", "cannot be transparent"),
        ("spout", "pipewire"),
        ("none/a.mkv", "folder"),
        ("--stop", "no such stream"),
    ] {
        assert_mentions(
            &refuses(&mut show.ctl(&studio, &format!("stream {arguments}"))),
            &[part],
        );
    }
}

#[troupe_test::needs(gpu, ffmpeg)]
#[test]
fn a_reader_that_is_late_stalls_or_goes_away_holds_up_no_frame_and_is_taken_up_again() {
    let (studio, address) = (
        studio(),
        TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap(),
    );
    let mut show = start(&studio, &format!("--stream tcp://{address}/secret-key"));
    show.until("the complaint", |it| it["streams"][0]["error"].is_string());
    let listener = TcpListener::bind(address).unwrap();
    listener.set_nonblocking(true).unwrap();
    for _ in 0..2 {
        let (mut reader, mut bytes) = (
            wait_for("a connection", || listener.accept().ok()).0,
            vec![0; 30_000],
        );
        reader.read_exact(&mut bytes).unwrap();
        studio.write("part.ts", bytes);
        assert!(
            find(
                &pictures(&decode(
                    &studio,
                    "-v fatal -i part.ts -f rawvideo -pix_fmt rgba"
                ))[0],
                RED
            )
            .is_some()
        );
    }
    let _reader = wait_for("a connection", || listener.accept().ok());
    let status = show.until("the stream", |it| it["streams"][0]["error"].is_null());
    let children = children(show.host_pid());
    let ffmpeg = children
        .into_iter()
        .find(|&it| field(it, "Name").is_some_and(|it| it == "ffmpeg"))
        .unwrap();
    signal(ffmpeg, libc::SIGSTOP);
    let stalled = show.until("frames to be dropped", |it| {
        count(it, "dropped_frames") > count(&status, "dropped_frames") + 90
    });
    signal(ffmpeg, libc::SIGCONT);
    show.until("the stream again", |it| {
        count(it, "frames") > count(&stalled, "frames") + 30
    });
    assert!(!format!("{}{}", show.quit().0, show.log()).contains("secret-key"));
}

#[troupe_test::needs(gpu, pipewire, wireplumber)]
#[test]
fn pipewire_hands_readers_the_picture_with_its_alpha() {
    let studio = studio();
    let program = |name: &str, arguments: &str| {
        let mut command = studio.program(name);
        command
            .args(arguments.split_whitespace())
            .env("XDG_RUNTIME_DIR", studio.path("tmp"));
        command
    };
    let show = Show::start(
        &studio,
        program(
            "troupe",
            "scene.toml --headless --size 160x120 --stream pipewire:avatar --transparent",
        ),
    );
    show.until("the complaint", |it| it["streams"][0]["error"].is_string());
    let _server = Running::start(program("pipewire", "").stderr(Stdio::null()));
    wait_for("the server", || {
        studio.path("tmp/pipewire-0").exists().then_some(())
    });
    let bus = format!("unix:path={}", studio.path("tmp/bus").display());
    let _bus = Running::start(
        program(
            "dbus-daemon",
            &format!("--session --nofork --address={bus}"),
        )
        .stderr(Stdio::null()),
    );
    wait_for("the bus", || studio.path("tmp/bus").exists().then_some(()));
    let _manager = Running::start(
        program("wireplumber", "")
            .env("DBUS_SESSION_BUS_ADDRESS", bus)
            .stderr(Stdio::null()),
    );
    show.until("the source", |it| it["streams"][0]["error"].is_null());
    for _ in 0..2 {
        succeeds(&mut program(
            "gst-launch-1.0",
            "-q pipewiresrc target-object=avatar num-buffers=5 ! video/x-raw,format=RGBA ! filesink location=out.raw",
        ));
        let picture = &pictures(&studio.read("out.raw"))[4];
        assert!(find(picture, RED).is_some() && picture[(80, 5)].0 == [0; 4]);
    }
}
