//! Nothing leaks through faults, adds, removes and reloads.

use std::time::{Duration, Instant};

use troupe_demo::{DANCE, DANCER};

use crate::harness::process::{field, holdings, signal};
use crate::harness::{Show, Studio, dancer, model, wait_for};

const STEADY: [&str; 3] = ["a", "b", "c"];

fn upheaval(studio: &Studio, show: &Show, round: usize) {
    let ctl = |arguments: &str| show.tell(studio, arguments);
    let target = STEADY[round % STEADY.len()];
    let worker = show.pid_of(target);
    signal(
        worker,
        [libc::SIGKILL, libc::SIGSTOP, libc::SIGABRT, libc::SIGKILL][round % 4],
    );
    studio.write("guest.pmx", studio.read(DANCER));
    studio.write("guest.vmd", studio.read(DANCE));
    ctl("add guest.pmx guest.vmd");
    ctl(&format!("motion guest {DANCE}"));
    ctl("remove guest");
    // The log is rationed, so a reload is told by the error that it clears.
    let saved = [DANCER, DANCE, "scene.toml"][round % 3];
    let sound = studio.read(saved);
    studio.write(saved, "[");
    show.until("the refusal", |status| status["errors"][0].is_string());
    studio.write(saved, sound);
    show.until("the reload", |status| status["errors"][0].is_null());
    show.until("all to run", |status| {
        STEADY
            .iter()
            .all(|name| model(status, name)["state"] == "running")
            && model(status, target)["pid"] != worker
    });
}

/// Goes on until `is_done`, which is asked after every third round.
fn soak(mut is_done: impl FnMut(&Show) -> bool) {
    let studio = Studio::new();
    studio.write("scene.toml", STEADY.map(|name| dancer(name, "")).concat());
    let show = studio.start("scene.toml --headless --size 64x48");
    let pid = show.process.id();
    let mut first = None;
    for round in 0.. {
        upheaval(&studio, &show, round);
        if round % 3 == 2 {
            let first = *first.get_or_insert_with(|| show.least_holdings());
            wait_for("the host to hold no more than at first", || {
                let now = holdings(pid);
                let within = now.descriptors <= first.descriptors
                    && now.threads <= first.threads
                    && now.shared_mappings <= first.shared_mappings;
                (within && now.children == STEADY.len()).then_some(())
            });
            if is_done(&show) {
                return println!(
                    "{} rounds; at first {first:?}, at last {:?}",
                    round + 1,
                    show.least_holdings()
                );
            }
        }
    }
}

#[troupe_test::needs(gpu)]
#[test]
fn descriptors_threads_and_processes_stay_flat() {
    let mut looks = 0;
    soak(|_| {
        looks += 1;
        looks == 2
    });
}

#[test]
#[ignore = "takes twenty minutes, and prints memory"]
fn memory_stays_flat_for_twenty_minutes() {
    let (began, mut minute) = (Instant::now(), 0);
    soak(|show| {
        if began.elapsed() >= Duration::from_secs(60 * minute) {
            let [private, shared] =
                ["RssAnon", "RssShmem"].map(|name| field(show.process.id(), name).unwrap());
            println!(
                "minute {minute}: private {private}, shared {shared}, GPU {} bytes",
                show.status()["gpu_bytes"]
            );
            minute += 1;
        }
        minute > 20
    });
}
