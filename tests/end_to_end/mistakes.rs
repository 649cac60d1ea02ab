//! Each mistake gets one clear message, and exit status 1.

use troupe_demo::{DANCE, DANCER};

use crate::harness::{Studio, assert_mentions, dancer, model, refuses};

#[test]
fn bad_files_are_named() {
    let studio = Studio::new();
    studio.write("cut.pmx", &studio.read(DANCER)[..3000]);
    studio.write("notes.pmx", "Just some text.");
    studio.write("wrong.toml", format!("[[model]]\nfile = '{DANCE}'"));
    studio.write(
        "camera.toml",
        format!("camera.motion = '{DANCE}'\n{}", dancer("a", "")),
    );
    let cases = [
        ("absent.pmx".into(), "absent.pmx"),
        ("absent.toml".into(), "absent.toml"),
        (format!("cut.pmx {DANCE}"), "cut.pmx"),
        ("notes.pmx".into(), "notes.pmx"),
        (format!("{DANCER} absent.vmd"), "absent.vmd"),
        (DANCE.into(), "not a model"),
        ("wrong.toml".into(), DANCE),
        ("camera.toml".into(), "no camera or light keys"),
    ];
    for (files, cause) in cases {
        for mode in ["", "--headless --no-draw", "-o out.png"] {
            let command = if mode.contains("-o ") { "render" } else { "" };
            assert_mentions(
                &studio.refused(&format!("{command} {files} {mode}")),
                &[cause],
            );
        }
    }
    assert_mentions(&studio.refused("check cut.pmx"), &["cut.pmx"]);
    assert!(!studio.path("out.png").exists());
}

#[test]
fn one_bad_model_does_not_stop_the_others() {
    let studio = Studio::new();
    studio.write("cut.pmx", &studio.read(DANCER)[..3000]);
    let mut show = studio.play(
        &(dancer("good", "") + "[[model]]\nfile = 'cut.pmx'"),
        "--seconds 0.5",
    );
    let (report, _) = show.finish();
    assert_eq!(
        (
            &model(&report, "good")["state"],
            &model(&report, "cut")["state"]
        ),
        (&"running".into(), &"failed".into())
    );
    assert_eq!(show.log().matches("cut.pmx").count(), 1);
}

#[troupe_test::needs(gpu)]
#[test]
fn a_machine_without_a_gpu_or_a_display_is_told_what_to_do() {
    let studio = Studio::new();
    for arguments in ["--headless", "render -o out.png"] {
        let mut command = studio.troupe(arguments);
        command
            .env("VK_DRIVER_FILES", "none.json")
            .env("VK_ICD_FILENAMES", "none.json");
        assert_mentions(&refuses(&mut command), &["GPU", "mesa-vulkan-drivers"]);
    }
    assert_mentions(&studio.refused(""), &["no display", "--headless"]);
}

#[test]
fn wrong_usage_exits_2() {
    let studio = Studio::new();
    for arguments in [
        "--size 0x9",
        "--seconds soon",
        "--no-draw",
        "render",
        "render -o a.png --frames 9..3",
        "ctl seek nan",
        "ctl dance",
    ] {
        assert_eq!(
            studio.troupe(arguments).output().unwrap().status.code(),
            Some(2),
            "{arguments}"
        );
    }
}

#[test]
fn names_never_become_options_or_escapes() {
    let studio = Studio::new();
    studio.write("--help.pmx", studio.read(DANCER));
    studio.run("--headless --no-draw --seconds 0 -- --help.pmx");
    let message = refuses(
        studio
            .troupe("--headless --no-draw")
            .arg("\x1b[2Jabsent.pmx"),
    );
    assert!(message.contains("absent.pmx") && !message.contains('\x1b'));
}
