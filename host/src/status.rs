//! The status of a show, as `troupe ctl status` and `--report` give it.

use std::fmt;

use serde::{Deserialize, Serialize};
use troupe_protocol::printable;
use troupe_protocol::tracking::{Reception, Signal};

pub const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Status {
    /// Of this format.
    #[serde(default)]
    pub version: u32,
    /// The host's.
    #[serde(default)]
    pub pid: u32,
    /// How often `--keep-alive` has started the host again.
    #[serde(default)]
    pub host_restarts: u32,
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
    /// What is wrong with the show as a whole, such as a saved file that was not taken.
    pub errors: Vec<String>,
    /// The files that the scene names and that are not there.
    #[serde(default)]
    pub missing: Vec<String>,
    /// The scene differs from its file.
    #[serde(default)]
    pub unsaved: bool,
    /// An unsaved show that an earlier run left, and that `recover` would bring back.
    pub recoverable: Option<String>,
    /// What `undo` would take back, and what `redo` would do again.
    pub undo: Option<String>,
    pub redo: Option<String>,
    pub models: Vec<ModelStatus>,
    pub crowds: Vec<CrowdStatus>,
    #[serde(default)]
    pub streams: Vec<StreamStatus>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StreamStatus {
    /// An address is given without its key.
    pub to: String,
    pub frames: u64,
    /// Those that no reader was there for, or ready for.
    pub dropped_frames: u64,
    /// Why nothing goes out.
    pub error: Option<String>,
}

/// For a person.
pub fn describe_reception(
    Reception {
        packets_a_second: rate,
        state,
    }: Reception,
) -> String {
    match state {
        Signal::Silent => "no packets arrive".into(),
        Signal::Unreadable => format!("{rate} packets a second, but of another tracker"),
        Signal::Lost => format!("{rate} packets a second, but it sees nobody"),
        Signal::NeedsNeutral => format!(
            "{rate} packets a second, with another model's bones. Have it stand in a T, and take the neutral pose"
        ),
        Signal::Tracking => format!("tracking, {rate} packets a second"),
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CrowdStatus {
    pub file: String,
    pub count: u32,
    pub state: State,
    pub last_error: Option<String>,
    #[serde(flatten)]
    pub drawing: DrawingStatus,
}

/// What a model or a crowd costs the GPU. All is 0 in a show that is not drawn.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DrawingStatus {
    /// In full: measured if it is drawn so, and else estimated.
    pub gpu_ms: f32,
    /// As it is drawn.
    pub drawn_gpu_ms: f32,
    pub reduced: Option<Reduced>,
    pub reduced_because: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reduced {
    Detail,
    Hidden,
    /// An effect of it is switched off.
    Effect,
}

impl DrawingStatus {
    /// How it is reduced, and why.
    pub fn reduction(&self) -> Option<String> {
        let how = match self.reduced? {
            Reduced::Detail => "In less detail",
            Reduced::Hidden => "Hidden",
            Reduced::Effect => "Without an effect",
        };
        Some(format!("{how}: {}", self.reduced_because.as_ref()?))
    }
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
    #[serde(default)]
    pub recording: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trackers: Vec<Reception>,
    pub restarts: u64,
    pub stale_frames: u64,
    pub step_us: f64,
    /// The last remedy that was tried, until a healthy spell clears it.
    pub recovery: Option<Remedy>,
    pub last_error: Option<String>,
    #[serde(flatten)]
    pub drawing: DrawingStatus,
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
        if self.host_restarts > 0 {
            writeln!(f, "restarts  {} of the host", self.host_restarts)?;
        }
        if let Some(show) = &self.recoverable {
            writeln!(
                f,
                "unsaved   {}; `troupe ctl recover` brings it back",
                printable(show)
            )?;
        }
        for StreamStatus {
            to,
            frames,
            dropped_frames,
            error,
        } in &self.streams
        {
            let error = error.as_ref().map_or(String::new(), |it| format!("; {it}"));
            writeln!(
                f,
                "stream    {}: {frames} frames, {dropped_frames} dropped{}",
                printable(to),
                printable(&error)
            )?;
        }
        for error in &self.errors {
            writeln!(f, "error     {}", printable(error))?;
        }
        writeln!(
            f,
            "\nstate            pid  restarts  stale  µs a tick  GPU ms  model"
        )?;
        for ModelStatus {
            name,
            pid,
            state,
            restarts,
            stale_frames,
            step_us,
            last_error,
            trackers,
            drawing,
            ..
        } in &self.models
        {
            let (state, pid) = (
                format!("{state:?}").to_lowercase(),
                pid.map_or("-".into(), |pid| pid.to_string()),
            );
            writeln!(
                f,
                "{state:<11} {pid:>8} {restarts:>9} {stale_frames:>6} {step_us:>10.1} {:>7.2}  {}",
                drawing.gpu_ms,
                printable(name)
            )?;
            trackers
                .iter()
                .try_for_each(|it| writeln!(f, "    tracker: {}", describe_reception(*it)))?;
            write_troubles(f, last_error, drawing)?;
        }
        for crowd in &self.crowds {
            let state = format!("{:?}", crowd.state).to_lowercase();
            let (count, file) = (crowd.count, printable(&crowd.file));
            let gpu_ms = crowd.drawing.gpu_ms;
            writeln!(f, "{state:<48} {gpu_ms:>7.2}  a crowd of {count}: {file}")?;
            write_troubles(f, &crowd.last_error, &crowd.drawing)?;
        }
        Ok(())
    }
}

fn write_troubles(
    f: &mut fmt::Formatter,
    error: &Option<String>,
    drawing: &DrawingStatus,
) -> fmt::Result {
    let reduction = drawing.reduction();
    let mut lines = error.iter().chain(&reduction).flat_map(|it| it.lines());
    lines.try_for_each(|line| writeln!(f, "    {}", printable(line)))
}
