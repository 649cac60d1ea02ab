//! Real programs that misbehave as workers, each beside a healthy model.

use crate::harness::{Studio, dancer, faulty, model};

/// The status must name `cause`, and the neighbour must not notice.
fn harms_only_itself(studio: &Studio, culprit: &str, cause: &str) -> String {
    let mut show = studio.play(&(dancer("neighbour", "") + culprit), "");
    show.until(cause, |status| {
        model(status, "culprit")["last_error"]
            .as_str()
            .is_some_and(|error| error.contains(cause))
    });
    show.play_frames(45);
    let (report, _) = show.quit();
    let neighbour = model(&report, "neighbour");
    assert!(
        neighbour["stale_frames"] == 0
            && neighbour["restarts"] == 0
            && neighbour["state"] == "running",
        "{report}"
    );
    show.log()
}

macro_rules! faults {
    ($($test:ident: $fault:literal => $cause:literal,)*) => {$(
        #[test]
        fn $test() {
            harms_only_itself(&Studio::new(), &faulty("culprit", $fault, ""), $cause);
        }
    )*};
}

faults! {
    crashes_at_the_same_tick: "crash" => "SIGABRT",
    deadlocks: "deadlock" => "hung, waiting",
    publishes_nan: "nan" => "NaN in bone 0",
    publishes_huge_values: "huge" => "in channel 0",
    scribbles_over_the_header: "header" => "corrupted the header",
    scribbles_over_the_ring: "ring" => "corrupted the pose ring",
    scribbles_over_the_checkpoints: "checkpoints" => "corrupted the checkpoints",
    shrinks_the_region: "shrink" => "resized its shared memory",
    sends_an_enormous_reply: "enormous-reply" => "oversized reply",
    sends_a_malformed_reply: "malformed-reply" => "malformed reply",
    eats_memory: "memory" => "ran out of memory",
    runs_slower_than_real_time: "slow" => "slower than real time",
}

macro_rules! scripts {
    ($($test:ident: $script:literal => $cause:literal,)*) => {$(
        #[test]
        fn $test() {
            let studio = Studio::new();
            studio.install("troupe-plugin-script", $script);
            harms_only_itself(&studio, &dancer("culprit", "plugin = 'script'"), $cause);
        }
    )*};
}

scripts! {
    never_answers: "exec sleep 1000" => "never answered the handshake",
    greets_and_never_listens: "echo troupe-protocol 1 nowhere; exec sleep 1000" => "never answered the handshake",
    exits_at_once: "echo no licence >&2; exit 3" => "exited with status 3: no licence",
    speaks_another_version: "echo troupe-protocol 99 later; exec sleep 1000" => "version 99, but this Troupe speaks version 1",
    stops_reading_commands: "exec troupe-plugin-faulty deaf" => "stopped reading commands",
    prints_one_endless_line: "exec cat /dev/zero" => "flooded its log",
    starts_children: "sleep 1000 & sleep 1000 & exec troupe-worker \"$@\"" => "started 2 other processes",
}

#[test]
fn floods_its_log() {
    let log = harms_only_itself(
        &Studio::new(),
        &faulty("culprit", "flood", ""),
        "flooded its log",
    );
    assert!(log.len() < 100_000 && !log.contains('\x1b'));
}

#[test]
fn is_not_installed() {
    harms_only_itself(
        &Studio::new(),
        &dancer("culprit", "plugin = 'absent'"),
        "troupe-plugin-absent",
    );
}
