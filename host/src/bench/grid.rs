//! What the GPU takes to draw a grid of copies that fills the picture.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use serde::Serialize;
use troupe_render::{Gpu, Grid};

use super::PICTURE;
use super::dancer::Dancer;
use crate::backend::Backend;
use crate::interrupt;

const FRAMES_FOR_A_SECOND: f64 = 20.0;

#[derive(Serialize)]
pub struct Run {
    copies: u16,
    median_ms: Vec<(&'static str, f32)>,
}

pub fn measure(
    dancer: &Dancer,
    counts: &[u16],
    gpu: &Gpu,
    seconds: f64,
    backend: Backend,
) -> Result<Vec<Run>> {
    let (model, clip) = dancer.import(backend)?;
    let mut simulation = (backend.simulation)(&model.rig);
    let mut grid = Grid::new(
        gpu,
        (model, clip),
        &mut *simulation,
        [PICTURE.width, PICTURE.height],
    )?;
    let run = |&copies: &u16| {
        ensure!(!interrupt::requested(), "interrupted");
        let frames = 1 + (FRAMES_FOR_A_SECOND * seconds) as usize;
        let median_ms = grid.time(copies.into(), frames)?.median_ms;
        Ok(Run { copies, median_ms })
    };
    counts.iter().map(run).collect()
}

pub fn print(runs: &[Run], out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "Milliseconds for a grid that fills {}x{}\n",
        PICTURE.width, PICTURE.height
    )?;
    for run in runs {
        let times = (run.median_ms.iter()).map(|(name, ms)| format!("  {name} {ms:.2}"));
        writeln!(out, "{:>6} copies:{}", run.copies, String::from_iter(times))?;
    }
    writeln!(out)
}
