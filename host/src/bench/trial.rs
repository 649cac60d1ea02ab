//! One show whose workers are killed, measured from outside.

use std::time::Duration;

use anyhow::Result;
use serde::Serialize;
use troupe_document::Scene;
use troupe_protocol::os;

use super::host::{Conditions, Host, rest};
use super::meter::Meter;
use crate::request::Request;
use crate::status::State;

const KILL_INTERVAL: Duration = Duration::from_secs(1);
/// Workers step through a pause's first ticks at once, to refill their rings.
const PAUSE_SETTLES: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

#[derive(Serialize)]
pub struct Figures {
    pub copies: usize,
    pub in_process: bool,
    /// Those that the machine had room for.
    pub playing: usize,
    /// From the command to the first frame.
    pub start_s: f64,
    pub frames: u64,
    pub late_frames: u64,
    /// Frames in which any model was stale.
    pub stale_frames: u64,
    pub kills: u64,
    pub restarts: u64,
    pub busy_ms_p50: f64,
    pub busy_ms_p99: f64,
    pub poses_ms: f64,
    /// Of one late frame.
    pub gpu_ms: Option<f64>,
    /// These three are of the host and its workers together.
    pub memory_mb: Option<f64>,
    pub cores: Option<f64>,
    pub cores_paused: Option<f64>,
}

impl Figures {
    fn missed_percent(&self) -> f64 {
        100.0 * (self.late_frames + self.stale_frames).min(self.frames) as f64 / self.frames as f64
    }

    /// Its frames then catch up on missed ticks, and say little of what one costs.
    pub fn is_swamped(&self) -> bool {
        self.missed_percent() > 50.0
    }

    pub fn holds(&self) -> bool {
        self.playing == self.copies && self.missed_percent() < 0.1
    }
}

/// Plays a scene while a worker is killed every second, and then pauses it.
pub fn measure(scene: &Scene, conditions: Conditions) -> Result<Figures> {
    let mut host = Host::start(scene, conditions)?;
    let opening = host.wait_for_first_frame()?;
    let start_s = host.began.elapsed().as_secs_f64();

    let (meter, mut kills) = (Meter::start(host.pids(&opening)), 0);
    let mut victims = fastrand::Rng::with_seed(1);
    while let Some(left) = conditions.playing.checked_sub(meter.began.elapsed()) {
        rest(left.min(KILL_INTERVAL))?;
        let victim = victims
            .choice(&scene.models)
            .filter(|_| left > KILL_INTERVAL);
        if let Some(victim) = victim.filter(|_| !conditions.in_process) {
            let name = victim.name.to_string();
            // A model for which there was no room has no worker.
            kills += u64::from(host.ask(Request::Kill { name }).is_ok());
        }
    }
    let played = host.status()?;
    let pids = host.pids(&played);
    let cores = meter.cores();
    let memory: Option<u64> = pids.iter().map(|&pid| os::memory_of(pid)).sum();

    host.ask(Request::Pause)?;
    rest(PAUSE_SETTLES.min(conditions.playing))?;
    let meter = Meter::start(pids);
    rest(LONGEST_PAUSE.min(conditions.playing))?;
    let cores_paused = meter.cores();

    let (frames, models) = (&played.frames, &played.models);
    let gpu_ms = frames.gpu_ms.iter().map(|&(_, ms)| f64::from(ms));
    Ok(Figures {
        copies: scene.models.len(),
        in_process: conditions.in_process,
        playing: (models.iter().filter(|model| model.state != State::Failed)).count(),
        start_s,
        frames: frames.frames,
        late_frames: frames.late_frames,
        stale_frames: frames.stale_frames,
        kills,
        restarts: models.iter().map(|model| model.restarts).sum(),
        busy_ms_p50: frames.busy_ms.p50,
        busy_ms_p99: frames.busy_ms.p99,
        poses_ms: frames.phases_ms.poses,
        gpu_ms: gpu_ms.reduce(|all, ms| all + ms),
        memory_mb: memory.map(|bytes| bytes as f64 / 1e6),
        cores,
        cores_paused,
    })
}
