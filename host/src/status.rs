//! The status of a show, as `troupe ctl status` and `--report` give it.

use std::fmt;

use serde::{Deserialize, Serialize};
use troupe_protocol::printable;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Status {
    pub motion_frame: f64,
    pub paused: bool,
    /// As chosen, whether or not the show is paused.
    pub speed: f64,
    /// Of the whole show, in motion frames.
    pub length: f64,
    /// The motion frames that it goes round, if not the whole show.
    pub loop_range: Option<[f64; 2]>,
    pub music: Option<MusicStatus>,
    #[serde(flatten)]
    pub frames: FrameFigures,
    /// The model whose tick costs most.
    pub slowest_worker: Option<String>,
    /// Why saved files were not taken.
    pub errors: Vec<String>,
    /// The files that the scene names and that are not there.
    #[serde(default)]
    pub missing: Vec<String>,
    /// The scene differs from its file.
    #[serde(default)]
    pub unsaved: bool,
    /// What `undo` would take back, and what `redo` would do again.
    pub undo: Option<String>,
    pub redo: Option<String>,
    pub models: Vec<ModelStatus>,
    pub crowds: Vec<CrowdStatus>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CrowdStatus {
    pub file: String,
    pub count: u32,
    pub state: State,
    pub last_error: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MusicStatus {
    pub file: String,
    pub offset: f64,
    pub volume: f64,
    /// Why it is not heard.
    pub silent: Option<String>,
}

/// Over the whole show so far.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FrameFigures {
    pub frames: u64,
    pub late_frames: u64,
    /// Those that were stale for any model.
    pub stale_frames: u64,
    pub fps: f64,
    /// The rate of the slowest hundredth of frames.
    pub fps_low_1_percent: f64,
    /// The standard deviation of `frame_ms`.
    pub jitter_ms: f64,
    pub frame_ms: Spread,
    pub busy_ms: Spread,
    /// Where the mean frame goes.
    pub phases_ms: Phases,
    /// The GPU's time for each pass of a recent frame, where it can tell.
    pub gpu_ms: Vec<(String, f32)>,
    pub gpu_bytes: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Spread {
    pub p50: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Phases {
    pub poses: f64,
    pub draw: f64,
    /// The part of `draw` that goes to the window's panels.
    pub panels: f64,
    pub wait: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ModelStatus {
    pub name: String,
    pub pid: Option<u32>,
    pub state: State,
    /// It steps just ahead of the clock, and answers input.
    pub live: bool,
    pub restarts: u64,
    pub stale_frames: u64,
    pub step_us: f64,
    /// The last remedy that was tried, until a healthy spell clears it.
    pub recovery: Option<Remedy>,
    pub last_error: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Loading,
    Running,
    Restarting,
    Quarantined,
    Failed,
}

/// What is tried after a fault, mildest first.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Remedy {
    Checkpoint,
    Reset,
    PhysicsOff,
    Quarantine,
}

impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { p50, p95, p99, max } = self;
        write!(
            f,
            "median {p50:.2}, 95% {p95:.2}, 99% {p99:.2}, most {max:.2}"
        )
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let FrameFigures {
            frames,
            late_frames,
            stale_frames,
            fps,
            fps_low_1_percent: low,
            jitter_ms,
            ..
        } = self.frames;
        let Phases {
            poses,
            draw,
            panels,
            wait,
        } = self.frames.phases_ms;
        writeln!(
            f,
            "{} at frame {:.1} of {}, speed {}",
            if self.paused { "paused" } else { "playing" },
            self.motion_frame,
            self.length,
            self.speed
        )?;
        if let Some([start, end]) = self.loop_range {
            writeln!(f, "loop      frames {start} to {end}")?;
        }
        if let Some(music) = &self.music {
            let (file, offset, volume) = (printable(&music.file), music.offset, music.volume);
            writeln!(f, "music     {file}, offset {offset} s, volume {volume}")?;
            if let Some(cause) = &music.silent {
                writeln!(f, "silent    {}", printable(cause))?;
            }
        }
        writeln!(
            f,
            "frames    {frames}, {late_frames} late, {stale_frames} stale; {fps:.1} a second, 1% low {low:.1}, jitter {jitter_ms:.2} ms"
        )?;
        writeln!(f, "frame ms  {}", self.frames.frame_ms)?;
        writeln!(f, "busy ms   {}", self.frames.busy_ms)?;
        writeln!(
            f,
            "spent ms  poses {poses:.3}, draw {draw:.3} (panels {panels:.3}), wait {wait:.2}"
        )?;
        if !self.frames.gpu_ms.is_empty() {
            let passes: Vec<String> = self
                .frames
                .gpu_ms
                .iter()
                .map(|(pass, ms)| format!("{pass} {ms:.2}"))
                .collect();
            writeln!(f, "GPU ms    {}", passes.join(", "))?;
        }
        if let Some(name) = &self.slowest_worker {
            writeln!(f, "slowest   {}", printable(name))?;
        }
        for error in &self.errors {
            writeln!(f, "error     {}", printable(error))?;
        }
        writeln!(
            f,
            "\nstate            pid  restarts  stale  µs a tick  model"
        )?;
        for ModelStatus {
            name,
            pid,
            state,
            restarts,
            stale_frames,
            step_us,
            last_error,
            ..
        } in &self.models
        {
            let (state, pid) = (
                format!("{state:?}").to_lowercase(),
                pid.map_or("-".into(), |pid| pid.to_string()),
            );
            writeln!(
                f,
                "{state:<11} {pid:>8} {restarts:>9} {stale_frames:>6} {step_us:>10.1}  {}",
                printable(name)
            )?;
            for line in last_error.iter().flat_map(|error| error.lines()) {
                writeln!(f, "    {}", printable(line))?;
            }
        }
        for crowd in &self.crowds {
            let state = format!("{:?}", crowd.state).to_lowercase();
            let (count, file) = (crowd.count, printable(&crowd.file));
            writeln!(f, "{state:<49} a crowd of {count}: {file}")?;
            for line in crowd.last_error.iter().flat_map(|error| error.lines()) {
                writeln!(f, "    {}", printable(line))?;
            }
        }
        Ok(())
    }
}
