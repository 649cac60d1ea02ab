//! What each look costs the GPU, pass by pass.

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use glam::Vec3;
use serde::Serialize;
use troupe_document::{Amount, Document, Model, Preset, Scene, Source, Vector};
use troupe_render::{Gpu, median_times};

use super::PICTURE;
use super::dancer::Dancer;
use crate::backend::Backend;
use crate::export::wait_for_poses;
use crate::show::{Content, Mode, Options, Show};
use crate::sinks::{Compositor, Unseen, View};

/// Each look draws the same pose, from this many ticks into the dance.
const MOMENT: f64 = 1200.0;
/// The timer has to have come round to the new look.
const WARM_UP: u32 = 10;

#[derive(Serialize)]
pub struct Run {
    look: String,
    /// Each is the median of its timings.
    pass_ms: Vec<(&'static str, f32)>,
    gpu_ms: f32,
}

pub fn measure(
    dancer: &Dancer,
    stage: Option<&Path>,
    gpu: &Gpu,
    seconds: f64,
    backend: Backend,
) -> Result<Vec<Run>> {
    let (show, mut world) = Show::start(
        Content::of_document(Document::new(scene(dancer, stage))?),
        Options::new(Mode::Film, backend),
    )?;
    if show.loaded().is_none() {
        return show.finish().map(|_| Vec::new());
    }
    let mut compositor = Compositor::for_film(gpu.clone());
    wait_for_poses(&mut world, &mut compositor, MOMENT)?;
    let run = |preset: Preset| {
        world.environment.look.preset = Some(preset);
        let (mut timings, mut began) = (Vec::new(), Instant::now());
        for frame in 0.. {
            wait_for_poses(&mut world, &mut compositor, MOMENT)?;
            let view = View::of(&world, PICTURE, false);
            compositor.deliver(&world, &mut [&mut Unseen { view, error: None }]);
            gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
            if frame < WARM_UP {
                began = Instant::now();
                continue;
            }
            timings.push(compositor.pass_times());
            if began.elapsed().as_secs_f64() * Preset::ALL.len() as f64 >= seconds {
                break;
            }
        }
        let pass_ms = median_times(&timings);
        ensure!(!pass_ms.is_empty(), "this GPU cannot time its passes");
        Ok(Run {
            look: preset.name(),
            gpu_ms: pass_ms.iter().map(|(_, ms)| ms).sum(),
            pass_ms,
        })
    };
    Preset::ALL.into_iter().map(run).collect()
}

/// Through MMD's usual camera, in which a dancer nearly fills the picture's height.
fn scene(dancer: &Dancer, stage: Option<&Path>) -> Scene {
    let mut scene = dancer.copies(1);
    (scene.models).splice(..0, stage.map(|file| Model::of(Source::file(file.into()))));
    scene.camera.angles = None;
    (scene.camera.target, scene.camera.distance) =
        (Some(Vector(10.0 * Vec3::Y)), Some(Amount(45.0)));
    scene
}

pub fn print(runs: &[Run], out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "GPU milliseconds of each look at {}x{}\n",
        PICTURE.width, PICTURE.height
    )?;
    let mut row = |label: &str, cell: &dyn Fn(&Run) -> String| {
        let cells = String::from_iter(runs.iter().map(|run| format!("{:>9}", cell(run))));
        writeln!(out, "{label:<10}{cells}")
    };
    row("pass", &|run| run.look.clone())?;
    let fullest = runs.iter().max_by_key(|run| run.pass_ms.len());
    for (name, _) in fullest.into_iter().flat_map(|run| &run.pass_ms) {
        row(name, &|run| {
            let found = run.pass_ms.iter().find(|it| it.0 == *name);
            found.map_or("-".into(), |(_, ms)| format!("{ms:.2}"))
        })?;
    }
    row("all", &|run| format!("{:.2}", run.gpu_ms))?;
    row("added", &|run| {
        format!("{:.2}", run.gpu_ms - runs[0].gpu_ms)
    })?;
    writeln!(out)
}
