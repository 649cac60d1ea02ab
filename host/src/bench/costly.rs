//! What a model that costs the GPU far too much does to a dancer's frames.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use glam::Vec3;
use serde::Serialize;
use troupe_demo::costly::{self, Kind};
use troupe_document::{Amount, Vector};

use super::dancer::Dancer;
use super::host::{Conditions, Host, rest};
use crate::log;
use crate::request::Request;
use crate::status::{DrawingStatus, Reduced};

const NAME: &str = "costly";
/// For its quality to settle, and an original that is wanted to be uploaded.
const SETTLING: Duration = Duration::from_secs(3);
/// A model is not tried in full if one frame of it would take longer.
const LONGEST_FRAME_MS: f32 = 1500.0;
/// The two shows that are compared take so many turns, since a machine's speed drifts.
const TURNS: u32 = 3;

#[derive(Serialize)]
pub struct Run {
    pub kind: &'static str,
    /// Frames a second: in a show without it, beside it, and with `reduce = false`.
    pub alone: f64,
    pub beside: f64,
    pub in_full: Option<f64>,
    /// From before it is added until its quality has settled.
    pub late_frames: u64,
    /// The longest frame before it is added, and the longest until it is drawn in full.
    pub longest_ms: [f64; 2],
    #[serde(flatten)]
    pub drawing: DrawingStatus,
}

pub fn measure(dancer: &Dancer, seconds: f64) -> Result<Vec<Run>> {
    let playing = Duration::from_secs_f64(seconds);
    (costly::KINDS.iter())
        .map(|kind| run(kind, dancer, playing))
        .collect()
}

fn run(kind: &Kind, dancer: &Dancer, playing: Duration) -> Result<Run> {
    log::note(format_args!("costly: {}", kind.name));
    let folder = tempfile::tempdir()?;
    for (name, bytes) in (kind.files)() {
        std::fs::write(folder.path().join(name), bytes)?;
    }
    let mut scene = dancer.copies(1);
    // The camera must not back off to frame the newcomer.
    scene.camera.angles = Some(Vector(Vec3::ZERO));
    (scene.camera.target, scene.camera.distance) =
        (Some(Vector(10.0 * Vec3::Y)), Some(Amount(45.0)));
    let conditions = Conditions {
        drawn: true,
        in_process: false,
        playing,
    };
    let mut control = Host::start(&scene, conditions)?;
    control.wait_for_first_frame()?;
    control.ask(Request::Pause)?;
    let mut host = Host::start(&scene, conditions)?;
    host.wait_for_first_frame()?;
    rest(playing / TURNS)?;
    let before = host.status()?.frames;

    host.ask(Request::Add {
        file: folder.path().join(costly::MODEL),
        motions: Vec::new(),
        name: Some(NAME.into()),
        position: Vec::new(),
    })?;
    // Only some have such a morph.
    let _ = host.ask(Request::Morph {
        name: NAME.into(),
        morph: costly::TRIGGER.into(),
        weight: Some(1.0),
    });
    rest(SETTLING)?;
    let late_frames = host.status()?.frames.late_frames - before.late_frames;
    host.ask(Request::Pause)?;
    let [mut alone, mut beside] = [0.0; 2];
    for _ in 0..TURNS {
        alone += rate(&control, playing / TURNS)? / f64::from(TURNS);
        beside += rate(&host, playing / TURNS)? / f64::from(TURNS);
    }
    let mut status = host.status()?;
    let drawing = status.models.pop().unwrap_or_default().drawing;
    let in_full = (drawing.gpu_ms < LONGEST_FRAME_MS).then(|| {
        host.ask(Request::Change {
            key: "reduce".into(),
            value: Some("false".into()),
            model: Some(NAME.into()),
        })?;
        rest(SETTLING)?;
        rate(&host, playing)
    });
    Ok(Run {
        kind: kind.name,
        alone,
        beside,
        in_full: in_full.transpose()?,
        late_frames,
        longest_ms: [before.frame_ms.max, status.frames.frame_ms.max],
        drawing,
    })
}

/// Always over the same part of the dance, since poses differ in cost. It leaves the show paused.
fn rate(host: &Host, time: Duration) -> Result<f64> {
    // Counting from the start of one frame to that of another leaves no part of one over.
    let next_frame = || {
        let before = host.status()?.frames.frames;
        loop {
            match host.status()?.frames.frames {
                now if now > before => return anyhow::Ok((now, Instant::now())),
                _ => rest(Duration::from_millis(2))?,
            }
        }
    };
    host.ask(Request::Seek { frame: 0.0 })?;
    host.ask(Request::Play)?;
    rest(Duration::from_millis(300))?;
    let (first, began) = next_frame()?;
    rest(time)?;
    let (last, ended) = next_frame()?;
    host.ask(Request::Pause)?;
    Ok((last - first) as f64 / (ended - began).as_secs_f64())
}

pub fn print(runs: &[Run], out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "A dancer's frames a second, as a costly model is added\n\n\
         costly model               alone  beside  in full  drawn     GPU ms  in full   late  longest ms  (alone)"
    )?;
    for run in runs {
        let drawn = match run.drawing.reduced {
            None => "in full",
            Some(Reduced::Detail) => "detail",
            Some(Reduced::Hidden) => "hidden",
            Some(Reduced::Effect) => "effect",
        };
        writeln!(
            out,
            "{:<24} {:>7.1} {:>7.1} {:>8}  {drawn:<7} {:>8.2} {:>8.1} {:>6} {:>11.1} {:>8.1}",
            run.kind,
            run.alone,
            run.beside,
            run.in_full.map_or("-".into(), |rate| format!("{rate:.1}")),
            run.drawing.drawn_gpu_ms,
            run.drawing.gpu_ms,
            run.late_frames,
            run.longest_ms[1],
            run.longest_ms[0],
        )?;
    }
    writeln!(out)
}
