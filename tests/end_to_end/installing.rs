//! What an installed program needs around it.

use crate::harness::{Show, Studio, assert_mentions, refuses, succeeds};

#[test]
fn bash_completes_a_command() {
    let studio = Studio::new();
    studio.write("completions", studio.run("completions bash"));
    let script = "source ./completions; COMP_WORDS=(troupe ctl scr); COMP_CWORD=2
        _troupe troupe scr ctl; echo ${COMPREPLY[@]}";
    let offered = succeeds(studio.program("bash").args(["-c", script]));
    assert_eq!(offered.trim(), "screenshot");
}

#[test]
fn a_window_names_the_library_that_it_lacks() {
    let studio = Studio::new();
    studio.write("broken/libxkbcommon-x11.so.0", "");
    let mut troupe = studio.troupe("--seconds 0");
    troupe
        .env("DISPLAY", studio.path("display"))
        .env("LD_LIBRARY_PATH", studio.path("broken"));
    assert_mentions(&refuses(&mut troupe), &["apt install libxkbcommon-x11-0"]);
}

#[test]
fn a_reader_that_stops_early_is_no_failure() {
    let studio = Studio::new();
    let show = Show::start(&studio, studio.troupe("--headless --no-draw"));
    let check = format!("check {}", troupe_demo::DANCER);
    let commands = ["schema", "completions zsh", "plugin list", &check];
    let commands = commands.map(|arguments| studio.troupe(arguments));
    for mut command in commands.into_iter().chain([show.ctl(&studio, "status")]) {
        let (_, unread) = std::io::pipe().unwrap();
        let output = command.stdout(unread).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        assert!(output.stderr.is_empty(), "{output:?}");
    }
}
