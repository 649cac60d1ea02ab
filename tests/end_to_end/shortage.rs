//! A machine with too little of something: the limit is named, and those that fit play on.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::Value;

use crate::harness::process::{field, signal};
use crate::harness::{Show, Studio, assert_mentions, dancer, faulty, model, refuses};

const CAST: usize = 24;

fn cast(one: impl Fn(&str) -> String) -> String {
    (0..CAST).map(|place| one(&format!("m{place}"))).collect()
}

/// Runs `troupe` with these arguments, as the last word of a shell command.
fn under(studio: &Studio, shell: &str, arguments: &str) -> Command {
    let mut command = studio.program("sh");
    command.args(["-c", &format!("exec {shell} \"$@\""), "sh"]);
    command.args(arguments.split_whitespace());
    command
}

fn play_under(studio: &Studio, shell: &str) -> Show {
    Show::start(
        studio,
        under(studio, shell, "scene.toml --headless --no-draw"),
    )
}

fn count(status: &Value, state: &str) -> usize {
    let models = status["models"].as_array().unwrap().iter();
    models.filter(|model| model["state"] == state).count()
}

/// Returns how many play.
fn assert_graceful(show: &Show, words: &[&str]) -> usize {
    let status = show.until("each model to play or be refused", |status| {
        let (running, failed) = (count(status, "running"), count(status, "failed"));
        running + failed == CAST && failed > 0
    });
    let playing = count(&status, "running");
    assert!(playing > 1, "{status}");
    let last = model(&status, &format!("m{}", CAST - 1));
    assert_mentions(last["last_error"].as_str().unwrap(), words);

    signal(show.pid_of("m0"), libc::SIGKILL);
    show.until("the first to come back", |status| {
        model(status, "m0")["restarts"] == 1 && model(status, "m0")["state"] == "running"
    });
    assert_mentions(&show.log(), words);
    playing
}

#[troupe_test::needs(gpu, prlimit)]
#[test]
fn too_few_descriptors() {
    let studio = Studio::new();
    studio.write("scene.toml", cast(|name| dancer(name, "")));
    let show = play_under(&studio, "prlimit --nofile=90 troupe");
    let playing = assert_graceful(&show, &["descriptors", "90", "ulimit -n"]);
    assert_eq!(show.log().matches("ulimit").count(), 1);

    let add = format!("add {}", troupe_demo::DANCER);
    assert_mentions(
        &refuses(&mut show.ctl(&studio, &add)),
        &["no room", "descriptors"],
    );
    for name in ["m0", "m1", "m2"] {
        show.tell(&studio, &format!("remove {name}"));
    }
    show.until("the next in line to play", |status| {
        count(status, "running") > playing - 3
    });

    let film = "render scene.toml -o shot.png --size 16x16 --frames 0";
    let message = refuses(&mut under(&studio, "prlimit --nofile=90 troupe", film));
    assert_mentions(&message, &["no room", "descriptors"]);
}

#[troupe_test::needs(prlimit)]
#[test]
fn too_few_processes() {
    const NOBODY: u32 = 65534;
    let studio = Studio::new();
    studio.write("scene.toml", cast(|name| dancer(name, "")));
    // The limit counts all of a user's threads, and does not bind root.
    let (user, troupe) = match studio.path("").metadata().unwrap().uid() {
        0 => (
            NOBODY,
            format!("setpriv --ruid={NOBODY} --bounding-set=-sys_admin,-sys_resource troupe"),
        ),
        user => (user, "troupe".into()),
    };
    let threads_of = |entry: std::fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let is_theirs = field(pid, "Uid")?.split_whitespace().next()? == user.to_string();
        (field(pid, "Threads")?.parse::<usize>().ok()).filter(|_| is_theirs)
    };
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    let limit = processes.filter_map(threads_of).sum::<usize>() + 50;
    let show = play_under(&studio, &format!("prlimit --nproc={limit} {troupe}"));
    assert_graceful(&show, &["processes", &limit.to_string(), "ulimit -u"]);
}

#[troupe_test::needs(mounts)]
#[test]
fn too_little_shared_memory() {
    let studio = Studio::new();
    studio.write("scene.toml", cast(|name| dancer(name, "")));
    studio.install(
        "cramped",
        "mount -t tmpfs -o size=8m none /dev/shm && exec troupe \"$@\"",
    );
    let shell = "unshare --map-root-user --mount cramped";
    assert_graceful(
        &play_under(&studio, shell),
        &["shared memory", "/dev/shm", "8 MB"],
    );
}

#[troupe_test::needs(taskset)]
#[test]
fn too_few_cores() {
    let studio = Studio::new();
    studio.write("scene.toml", cast(|name| faulty(name, "costly", "")));
    let allowed = field(std::process::id(), "Cpus_allowed_list").unwrap();
    let core = allowed.split([',', '-']).next().unwrap();
    let show = play_under(&studio, &format!("taskset -c {core} troupe"));
    assert_graceful(&show, &["CPU cores", "Troupe has 1"]);
    let stale = |status: Value| model(&status, "m1")["stale_frames"].clone();
    crate::harness::wait_for("those that fit to catch up", || {
        (stale(show.status()) == stale(show.play_frames(30))).then_some(())
    });
}
