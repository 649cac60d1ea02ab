//! Videos from `troupe render`, read back with ffmpeg.

use std::process::Stdio;

use serde_json::Value;

use crate::harness::models::{FLAT_CAMERA, slide, square};
use crate::harness::process::{Running, deny, signal};
use crate::harness::{Studio, assert_mentions, dancer, refuses, succeeds, wait_for};

const RATE: usize = 48_000;
const ORANGE: [u8; 3] = [230, 128, 26];
const RENDER: &str = "render scene.toml --size 64x48";

/// A two-second show, with music that has one click half a second in.
fn studio_with_music(music: &str, offset: f64) -> Studio {
    let studio = Studio::new();
    studio.write(
        "square.pmx",
        square(ORANGE.map(|part| f32::from(part) / 255.0)),
    );
    studio.write("nod.vmd", slide("root", &[(0, 0.0, 0.0), (60, 0.0, 1.0)]));
    let click = "aevalsrc='between(t,0.5,0.52)*0.9*sin(6000*t)':d=1:s=48000";
    succeeds(
        studio
            .program("ffmpeg")
            .args(["-v", "error", "-f", "lavfi", "-i", click])
            .arg(format!("file:{music}")),
    );
    let cast = "[[model]]\nfile = 'square.pmx'\nmotion = 'nod.vmd'\nscale = 3";
    studio.write(
        "scene.toml",
        format!("audio = {{ file = '{music}', offset = {offset} }}\n{FLAT_CAMERA}{cast}"),
    );
    studio
}

fn decode(studio: &Studio, video: &str, options: &str) -> Vec<u8> {
    // Only this decoder reads the alpha of VP9.
    let decoder = video
        .ends_with("webm")
        .then_some(["-c:v", "libvpx-vp9"])
        .into_iter()
        .flatten();
    let mut ffmpeg = studio.program("ffmpeg");
    ffmpeg
        .args(["-v", "error"])
        .args(decoder)
        .args(["-i", &format!("file:{video}")])
        .args(options.split(' '))
        .arg("-");
    ffmpeg.output().unwrap().stdout
}

/// In seconds.
fn click_time(studio: &Studio, video: &str) -> f64 {
    let sound = decode(studio, video, "-f s16le -ac 1 -ar 48000");
    let loud = sound
        .as_chunks()
        .0
        .iter()
        .position(|&sample| i16::from_le_bytes(sample).unsigned_abs() > 8000);
    loud.expect("there is no click") as f64 / RATE as f64
}

#[troupe_test::needs(gpu, ffmpeg, ffprobe)]
#[test]
fn each_format_has_its_pictures_sound_and_colours() {
    let studio = studio_with_music("click.wav", 0.75);
    for (video, transparent) in [
        ("a.mp4", false),
        ("a.webm", false),
        ("a.mov", false),
        ("b.webm", true),
        ("b.mov", true),
    ] {
        studio.run(&format!(
            "{RENDER} -o {video} {}",
            if transparent { "--transparent" } else { "" }
        ));
        let probed = succeeds(studio.program("ffprobe").args([
            "-v",
            "error",
            "-of",
            "json",
            "-show_streams",
            "-select_streams",
            "v",
            video,
        ]));
        let stream = &serde_json::from_str::<Value>(&probed).unwrap()["streams"][0];
        assert!(
            ["color_space", "color_primaries", "color_transfer"]
                .iter()
                .all(|&tag| stream[tag] == "bt709"),
            "{stream}"
        );

        let pixels = decode(&studio, video, "-f rawvideo -pix_fmt rgba");
        assert_eq!(pixels.len(), 60 * 64 * 48 * 4, "{video}");
        let centre = &pixels[(24 * 64 + 32) * 4..][..4];
        assert!(
            (0..3).all(|part| centre[part].abs_diff(ORANGE[part]) <= 4) && centre[3] > 250,
            "{video}: {centre:?}"
        );
        assert_eq!(pixels[3] < 5, transparent, "{video}");
        assert!(
            (click_time(&studio, video) - 1.25).abs() < 1.0 / 30.0,
            "{video}"
        );
    }
}

#[troupe_test::needs(gpu, ffmpeg)]
#[test]
fn music_keeps_its_place_in_a_range_and_names_stay_names() {
    let studio = studio_with_music("-i concat:a|b $(x) %d.mp3", -0.2);
    succeeds(
        studio
            .troupe(RENDER)
            .args(["--frames", "3..30", "--output=-y pipe:1 %d;.mp4"]),
    );
    assert!((click_time(&studio, "-y pipe:1 %d;.mp4") - 0.2).abs() < 1.0 / 30.0);
    // The music has ended by then.
    studio.run(&format!("{RENDER} --frames 45..60 -o end.mp4"));
    assert_eq!(
        decode(&studio, "end.mp4", "-f rawvideo -pix_fmt gray").len(),
        15 * 64 * 48
    );
}

#[troupe_test::needs(gpu, ffmpeg)]
#[test]
fn a_film_has_the_volume_of_its_scene() {
    let studio = studio_with_music("click.wav", 0.0);
    let scene = studio.text("scene.toml");
    studio.write(
        "scene.toml",
        scene.replace("offset", "volume = 0.25, offset"),
    );
    studio.run(&format!("{RENDER} --frames 10..20 -o quiet.mov"));
    let sound = decode(&studio, "quiet.mov", "-f s16le -ac 1");
    let samples = sound.as_chunks().0.iter();
    let peak = samples
        .map(|&bytes| i16::from_le_bytes(bytes))
        .max()
        .unwrap();
    assert!(
        (f64::from(peak) / 32768.0 - 0.9 * 0.25).abs() < 0.03,
        "{peak}"
    );
}

#[troupe_test::needs(gpu, ffmpeg)]
#[test]
fn a_failed_export_spares_the_file_that_was_there() {
    let studio = studio_with_music("click.wav", 0.0);
    studio.write("out/film.mp4", "the earlier film");
    let export = || studio.troupe(&format!("{RENDER} -o out/film.mp4"));
    let assert_spared = || {
        assert!(
            studio.list("out") == ["film.mp4"]
                && studio.read("out/film.mp4") == b"the earlier film"
        )
    };

    assert_mentions(
        &refuses(export().env("PATH", "/nowhere")),
        &["ffmpeg", "Install"],
    );
    assert_spared();

    let mut full_at_the_end = export();
    deny(&mut full_at_the_end, &[libc::SYS_fsync], libc::ENOSPC);
    assert_mentions(
        &refuses(&mut full_at_the_end),
        &["film.mp4", "No space left"],
    );
    assert_spared();

    let mut endless = Running::start(
        export()
            .args(["--frames", "0..100000"])
            .stderr(Stdio::piped()),
    );
    wait_for("the export to start", || {
        (studio.list("out").len() == 2).then_some(())
    });
    signal(endless.id(), libc::SIGINT);
    assert_mentions(
        &std::io::read_to_string(endless.0.stderr.take().unwrap()).unwrap(),
        &["interrupted"],
    );
    assert_eq!(endless.wait().code(), Some(1));
    assert_spared();

    for (script, cause) in [
        (
            "echo 'Error writing trailer: No space left on device' >&2; cat >/dev/null",
            "disk is full",
        ),
        ("echo 'Unknown encoder' >&2; exit 1", "Unknown encoder"),
    ] {
        studio.install("ffmpeg", script);
        assert_mentions(&refuses(&mut export()), &["film.mp4", cause]);
        assert_spared();
    }
}

/// Puts other music in the scene of `studio_with_music`, made from its `click.wav`.
fn convert_click(studio: &Studio, options: &str, music: &str) {
    let mut ffmpeg = studio.program("ffmpeg");
    ffmpeg.args(["-v", "error", "-y", "-i", "click.wav"]);
    succeeds(ffmpeg.args(options.split(' ')).arg(music));
    use_music(studio, music);
}

fn use_music(studio: &Studio, music: &str) {
    let scene = studio.text("scene.toml");
    let (_, rest) = scene.split_once('\n').unwrap();
    studio.write("scene.toml", format!("audio.file = '{music}'\n{rest}"));
}

/// Exports the frames around the click, and returns how many channels the video has.
#[track_caller]
fn export_click(studio: &Studio, video: &str) -> usize {
    studio.run(&format!("{RENDER} --frames 12..18 -o {video}"));
    let time = click_time(studio, video);
    assert!((time - 0.1).abs() < 0.01, "{video}: the click is at {time}");
    let ask = "-v error -select_streams a -show_entries stream=channels -of csv=p=0";
    let channels = succeeds(studio.program("ffprobe").args(ask.split(' ')).arg(video));
    channels.trim().parse().unwrap()
}

#[troupe_test::needs(gpu, ffmpeg, ffprobe)]
#[test]
fn music_of_any_layout_goes_into_every_container() {
    let studio = studio_with_music("click.wav", 0.0);
    for (layout, channels, kept) in [
        ("2.1", 3, 2..=6),
        ("quad", 4, 2..=6),
        ("5.1(side)", 6, 6..=6),
        ("7.1(wide)", 8, 6..=8),
        ("hexadecagonal", 16, 2..=8),
    ] {
        let gains = String::from_iter((0..channels).map(|channel| format!("|c{channel}=c0")));
        convert_click(&studio, &format!("-af pan={layout}{gains}"), "many.wav");
        for container in ["mp4", "webm", "mov"] {
            let found = export_click(&studio, &format!("{channels}.{container}"));
            assert!(kept.contains(&found), "{layout} has {found} in {container}");
        }
    }
}

#[troupe_test::needs(gpu, ffmpeg, ffprobe)]
#[test]
fn music_is_exported_from_a_zip_and_in_encodings_that_only_ffmpeg_reads() {
    let studio = studio_with_music("click.wav", 0.0);
    convert_click(&studio, "-c:a ac3", "dolby.mp4");
    export_click(&studio, "dolby.mov");
    convert_click(&studio, "-ac 6", "surround.flac");
    let songs = ["click.wav", "surround.flac", "dolby.mp4"].map(|name| (name, studio.read(name)));
    studio.write_zip("songs.zip", &songs);
    for song in ["click.wav", "surround.flac"] {
        use_music(&studio, &format!("songs.zip/{song}"));
        assert_eq!(export_click(&studio, "zipped.mp4"), 2);
    }
    use_music(&studio, "songs.zip/dolby.mp4");
    let message = studio.refused(&format!("{RENDER} -o none.mp4"));
    assert_mentions(&message, &["songs.zip/dolby.mp4", "Convert it"]);
    assert_eq!(studio.list("tmp"), [""; 0]);
}

#[troupe_test::needs(gpu, ffmpeg)]
#[test]
fn a_film_does_not_replace_the_video_that_its_music_is_from() {
    let studio = studio_with_music("click.mp4", 0.0);
    let before = studio.read("click.mp4");
    let message = studio.refused(&format!("{RENDER} -o ./click.mp4"));
    assert_mentions(&message, &["click.mp4", "would replace"]);
    assert!(studio.read("click.mp4") == before);
}

#[troupe_test::needs(gpu, ffmpeg)]
#[test]
fn a_finished_film_whose_name_cannot_be_taken_is_kept_under_another() {
    let studio = studio_with_music("click.wav", 0.0);
    studio.write("out/film (2).mp4", "an earlier spare");
    // Nothing can be renamed over a folder, and this one appears once the export is under way.
    let ffmpeg = succeeds(studio.program("sh").args(["-c", "command -v ffmpeg"]));
    let script = format!(
        "case \"$*\" in *.part*) mkdir -p out/film.mp4;; esac; exec {} \"$@\"",
        ffmpeg.trim()
    );
    studio.install("ffmpeg", &script);
    let mut export = studio.troupe(&format!("{RENDER} --frames 0..20 -o out/film.mp4"));
    let output = export.output().unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{log}");
    assert_mentions(&log, &["warning: ", "film.mp4", "kept as", "film (3).mp4"]);
    assert_eq!(
        studio.list("out"),
        ["film (2).mp4", "film (3).mp4", "film.mp4"]
    );
    assert!(studio.read("out/film (2).mp4") == b"an earlier spare");
    assert!((click_time(&studio, "out/film (3).mp4") - 0.5).abs() < 0.01);
}

fn codec_of(studio: &Studio, video: &str) -> String {
    let mut ffprobe = studio.program("ffprobe");
    ffprobe
        .args("-v error -select_streams v -show_entries stream=codec_name -of csv=p=0".split(' '));
    succeeds(ffprobe.arg(video)).trim().into()
}

#[troupe_test::needs(gpu, ffmpeg, ffprobe)]
#[test]
fn other_codecs_have_the_pictures_too_and_a_lower_quality_is_smaller() {
    let studio = studio_with_music("click.wav", 0.0);
    for (video, flags, codec) in [
        ("a.mp4", "--codec hevc", "hevc"),
        ("b.mp4", "--codec av1", "av1"),
        ("a.webm", "--codec av1 --quality medium", "av1"),
        ("a.gif", "--transparent", "gif"),
    ] {
        studio.run(&format!(
            "{RENDER} --frames 0..20 --fps 15 -o {video} {flags}"
        ));
        assert_eq!(codec_of(&studio, video), codec);
        let mut ffmpeg = studio.program("ffmpeg");
        ffmpeg.args([
            "-i", video, "-vsync", "0", "-f", "rawvideo", "-pix_fmt", "rgba", "-",
        ]);
        let pixels = ffmpeg.output().unwrap().stdout;
        assert_eq!(pixels.len(), 10 * 64 * 48 * 4, "{video}");
        let centre = &pixels[(24 * 64 + 32) * 4..][..4];
        assert!(
            (0..3).all(|part| centre[part].abs_diff(ORANGE[part]) <= 6),
            "{video}: {centre:?}"
        );
        assert_eq!(pixels[3] == 0, codec == "gif");
    }
    let [low, high] = ["low", "high"].map(|quality| {
        studio.run(&format!(
            "render poppy.pmx --size 128x128 --quality {quality} -o q.mp4"
        ));
        studio.read("q.mp4").len()
    });
    assert!(low < high);
    for (flags, said) in [
        ("-o c.webm --codec hevc", "cannot hold HEVC"),
        ("-o c.webm --codec av1 --transparent", "no transparency"),
        ("-o c.png --quality low", "for videos"),
    ] {
        assert_mentions(&studio.refused(&format!("{RENDER} {flags}")), &[said]);
    }
}

#[troupe_test::needs(gpu, ffmpeg, ffprobe)]
#[test]
fn an_ffmpeg_without_x264_gets_what_it_has_that_really_works() {
    let studio = studio_with_music("click.wav", 0.0);
    let real = succeeds(studio.program("sh").args(["-c", "command -v ffmpeg"]));
    // It lists an encoder for a card, which works only while the file "card" is there.
    let script = format!(
        "case \"$*\" in
         *-encoders*) {real} \"$@\" | grep -v '264\\|265\\|hevc\\|libopus'; echo ' V..... h264_amf AMD';;
         *h264_amf*) test -e card && exec {real} $(echo \"$*\" | sed s/h264_amf/libx264/);;
         *) exec {real} \"$@\";;
         esac",
        real = real.trim()
    );
    studio.install("ffmpeg", &script);
    let export = |flags: &str| studio.troupe(&format!("{RENDER} --frames 0..9 {flags}"));
    let said = export("-o a.mp4").output().unwrap().stderr;
    assert_mentions(
        &String::from_utf8_lossy(&said),
        &["no H.264 encoder", "libx264"],
    );
    assert_eq!(codec_of(&studio, "a.mp4"), "mpeg4");
    succeeds(&mut export("-o a.webm"));
    assert_mentions(
        &refuses(&mut export("-o b.mp4 --hardware")),
        &["no hardware encoder"],
    );
    assert_mentions(&refuses(&mut export("-o b.mp4 --codec hevc")), &["libx265"]);
    studio.write("card", "");
    for flags in ["-o b.mp4", "-o b.mp4 --hardware"] {
        succeeds(&mut export(flags));
        assert_eq!(codec_of(&studio, "b.mp4"), "h264");
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn a_late_range_is_the_same_whether_or_not_a_model_needs_the_way_there() {
    let studio = Studio::new();
    let scene = dancer("hair", "") + &dancer("rigid", "physics = false\nposition = [8, 0, 0]");
    studio.write("scene.toml", scene);
    for mode in ["", "--in-process"] {
        for (folder, frames) in [("whole", "0..402"), ("part", "400..402")] {
            let flags = format!("--size 96x54 --fps 1.05 --frames {frames} {mode}");
            studio.run(&format!("render scene.toml -o {folder} {flags}"));
        }
        assert!(studio.read("whole/000014.png") == studio.read("part/000014.png"));
    }
}
