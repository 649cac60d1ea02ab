//! The built-in simulation, with one fault added.

use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use troupe_protocol::pack::Clip;
use troupe_protocol::{Plan, Pose, PoseShape, Setup, Simulation, Step, os};
use troupe_worker::Builtin;

use crate::raw;

/// Faults begin at this tick, once the show is under way.
const ONSET: u64 = 70;
/// The words of the reply's write count and its length.
const REPLY: usize = 16;

pub struct Faulty {
    inner: Builtin,
    fault: String,
    /// Where `escape` tries to write.
    folder: PathBuf,
    /// The tick at which the fault ends.
    until: u64,
    region: &'static [AtomicU64],
    pose_words: usize,
    physics: bool,
}

impl Faulty {
    pub fn new(setup: &Setup) -> Self {
        let options: serde_json::Value = serde_json::from_str(&setup.options).unwrap();
        let fault = options["fault"].as_str().unwrap_or_default().to_owned();
        let shape = PoseShape::of(&setup.rig);
        let pose_words = 64 * (shape.bones * 12 + shape.channels) / 2;
        match fault.as_str() {
            "signals" => raw::obey_signals(pose_words - raw::POSES.min(pose_words / 2)),
            // Once it is confined it cannot, so it leaves that to a child.
            "shrink" => {
                let mut shell = std::process::Command::new("sh");
                let started = shell
                    .args(["-c", "sleep 0.3; : > \"$0\""])
                    .arg(raw::region_path())
                    .spawn();
                std::mem::forget(started.unwrap());
            }
            _ => {}
        }
        Self {
            inner: Builtin::new(&setup.rig),
            fault,
            folder: options["folder"].as_str().unwrap_or_default().into(),
            until: options["until"].as_u64().unwrap_or(u64::MAX),
            region: raw::region(),
            pose_words,
            physics: true,
        }
    }

    fn forge_reply(&self, len: u64) {
        self.region[REPLY].fetch_add(1, Relaxed);
        self.region[REPLY + 1].store(len, Relaxed);
        // A `Failed` whose text claims to be 2^64 - 1 bytes long.
        self.region[REPLY + 2].store(0xffff_ffff_ffff_fd01, Relaxed);
        self.region[REPLY + 3].store(u64::MAX, Relaxed);
        self.region[REPLY].fetch_add(1, Relaxed);
    }

    fn checkpoints(&self) -> &[AtomicU64] {
        &self.region[raw::POSES + self.pose_words..]
    }

    fn escape(&self) -> ! {
        let wrote = std::fs::write(self.folder.join("escaped"), "").is_ok();
        let socket = std::os::unix::net::UnixDatagram::unbound().is_ok();
        let started = std::process::Command::new("true").spawn().is_ok();
        panic!("wrote {wrote}, socket {socket}, started {started}");
    }
}

fn burn(time: Duration) {
    let until = os::thread_time() + time;
    while os::thread_time() < until {}
}

fn scribble(words: &[AtomicU64]) {
    words
        .iter()
        .zip(1_u64..)
        .for_each(|(word, n)| word.store(n.wrapping_mul(0x9e37_79b9_7f4a_7c15) << 1, Relaxed));
}

impl Simulation for Faulty {
    fn prepare(&mut self, plan: &Plan, clips: &[Clip]) {
        self.physics = plan.settings.physics;
        self.inner.prepare(plan, clips);
    }

    fn step(&mut self, step: &Step, pose: &mut Pose) {
        self.inner.step(step, pose);
        if !(ONSET..self.until).contains(&step.tick) {
            return;
        }
        match self.fault.as_str() {
            "crash" => std::process::abort(),
            "crash-with-physics" if self.physics => std::process::abort(),
            "costly" => burn(Duration::from_millis(4)),
            "deadlock" => std::thread::sleep(Duration::MAX),
            "nan" => pose.parts_mut().0[0][0][3] = f32::NAN,
            "huge" => pose.parts_mut().1[0] = 1e30,
            "header" => scribble(&self.region[..REPLY]),
            "ring" => scribble(&self.region[raw::POSES..][..self.pose_words]),
            "checkpoints" => scribble(self.checkpoints()),
            // Only in floats, which leaves the labels as they were.
            "checkpoint-bits" if step.tick.is_multiple_of(4) => self
                .checkpoints()
                .iter()
                .filter(|word| word.load(Relaxed) >> 56 == 0x3f)
                .for_each(|word| _ = word.fetch_or(1 << 50, Relaxed)),
            "enormous-reply" => self.forge_reply(1 << 60),
            "malformed-reply" => self.forge_reply(16),
            "flood" => loop {
                eprintln!("{}", "\x1b[2Jflood ".repeat(20));
            },
            "memory" => loop {
                let mut block = Vec::<u8>::with_capacity(64 << 20);
                block.resize(1 << 20, 1);
                std::mem::forget(std::hint::black_box(block));
            },
            "slow" => burn(Duration::from_millis(30)),
            "escape" => self.escape(),
            _ => {}
        }
    }

    fn save(&self, state: &mut Vec<u8>) -> bool {
        self.inner.save(state)
    }

    fn restore(&mut self, state: &[u8]) -> bool {
        self.inner.restore(state)
    }
}
