//! What an installed program needs around it.

use crate::harness::{Studio, assert_mentions, refuses, succeeds};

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
