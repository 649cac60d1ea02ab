//! `troupe bench`: what a process for each model costs and buys, and what crowds cost.

mod answers;
mod costly;
mod creature;
mod crowds;
mod dancer;
mod edits;
mod grid;
mod host;
mod isolation;
mod load;
mod looks;
mod meter;
mod percentiles;
mod phone;
mod plot;
mod scale;
mod steps;
mod stream;
mod trial;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use troupe_protocol::print_with;
use troupe_render::Gpu;

use self::dancer::Dancer;
pub use self::load::burn;
pub use self::percentiles::percentiles;
use crate::backend::Backend;
use crate::size::Size;
use crate::{arguments, interrupt, log};
use troupe_document::MAX_MODELS;

const PICTURE: Size = Size {
    width: 1920,
    height: 1080,
};

#[derive(clap::Args)]
pub struct BenchArgs {
    /// A demo dancer unless given
    #[arg(requires = "motion")]
    model: Option<PathBuf>,
    motion: Option<PathBuf>,
    /// Measure only these parts; crowds, the grid, costly models and looks are then measured even on a software driver
    #[arg(long, value_name = "PART,...", value_delimiter = ',')]
    only: Vec<Part>,
    /// The numbers of copies to play
    #[arg(
        long,
        value_name = "N,...",
        value_delimiter = ',',
        default_value = "1,64,324"
    )]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=MAX_MODELS as i64))]
    copies: Vec<u16>,
    /// Do not draw the copies, though there is a GPU
    #[arg(long)]
    no_draw: bool,
    /// Write an SVG plot of their cost
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Measure the looks on this stage
    #[arg(long, value_name = "FILE")]
    stage: Option<PathBuf>,
    /// How long each run plays
    #[arg(long, value_name = "N", default_value = "10", value_parser = arguments::non_negative)]
    seconds: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    crowds: crowds::CrowdArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// Cost against the number of models
    Scale,
    /// Frames beside workers and programs that burn CPU
    Isolation,
    /// An edit to one model among few and among many
    Edits,
    /// A worker's tick, with and without physics, a partner and a dance
    Steps,
    /// The GPU's passes for a grid of copies that fills the picture
    Grid,
    /// Animation on the GPU
    Crowds,
    /// Frames beside models that cost the GPU far too much
    Costly,
    /// The passes of each look
    Looks,
    /// From an edit of a key, and from a tracker's packet, to its frame
    Answers,
    /// One tracked avatar on a stream
    Stream,
}

pub fn run(args: &BenchArgs, backend: Backend) -> Result<()> {
    interrupt::listen();
    if let Some(plot) = &args.plot {
        crate::overwrite::check_record(plot, args.model.iter().chain(&args.motion))?;
    }
    let wants = |part| args.only.is_empty() || args.only.contains(&part);
    let given = args.model.as_ref().zip(args.motion.as_ref());
    let dancer = Dancer::choose(given.map(Into::into), backend)?;
    let gpu = match [Part::Crowds, Part::Grid, Part::Costly, Part::Looks]
        .iter()
        .any(|it| args.only.contains(it))
    {
        true => Some(Gpu::headless()?),
        false => hardware_gpu(),
    };
    let drawn = !args.no_draw && gpu.as_ref().is_some_and(|gpu| !gpu.is_software());
    let scale = (wants(Part::Scale) || args.plot.is_some())
        .then(|| scale::measure(&dancer, &args.copies, drawn, args.seconds))
        .transpose()?;
    let isolation = wants(Part::Isolation)
        .then(|| isolation::measure(&dancer, args.seconds, backend))
        .transpose()?;
    let edits = wants(Part::Edits)
        .then(|| edits::measure(&dancer, backend))
        .transpose()?;
    let steps = wants(Part::Steps)
        .then(|| steps::measure(&dancer, backend))
        .transpose()?;
    let grid = (gpu.as_ref().filter(|_| wants(Part::Grid)))
        .map(|gpu| grid::measure(&dancer, &args.copies, gpu, args.seconds, backend))
        .transpose()?;
    let crowds = (gpu.as_ref().filter(|_| wants(Part::Crowds)))
        .map(|gpu| crowds::measure(&args.crowds, gpu, args.seconds, backend))
        .transpose()?;
    let costly = (args.only.contains(&Part::Costly) || wants(Part::Costly) && drawn)
        .then(|| costly::measure(&dancer, args.seconds))
        .transpose()?;
    let looks = (gpu.as_ref().filter(|_| wants(Part::Looks)))
        .map(|gpu| looks::measure(&dancer, args.stage.as_deref(), gpu, args.seconds, backend))
        .transpose()?;
    let answers = wants(Part::Answers)
        .then(|| answers::measure(&dancer, backend))
        .transpose()?;
    let can_stream = drawn && crate::video::Ffmpeg::path().is_ok();
    let stream = (args.only.contains(&Part::Stream) || wants(Part::Stream) && can_stream)
        .then(|| stream::measure(&dancer, args.seconds))
        .transpose()?;

    let cores = std::thread::available_parallelism()?.get();
    let gpu = gpu.map(|gpu| gpu.adapter.get_info().name);
    print_with(|out| {
        if args.json {
            let all = serde_json::json!({
                "cores": cores, "gpu": gpu, "scale": scale, "isolation": isolation, "crowds": crowds,
                "edits": edits, "costly": costly, "looks": looks, "answers": answers, "stream": stream,
                "steps": steps, "grid": grid,
            });
            return writeln!(out, "{all:#}");
        }
        let gpu = gpu.as_deref().unwrap_or("no GPU");
        writeln!(out, "{cores} cores, {gpu}\n")?;
        scale.iter().try_for_each(|it| scale::print(it, out))?;
        (isolation.iter()).try_for_each(|it| isolation::print(it, out))?;
        edits.iter().try_for_each(|it| edits::print(it, out))?;
        steps.iter().try_for_each(|it| steps::print(it, out))?;
        grid.iter().try_for_each(|it| grid::print(it, out))?;
        answers.iter().try_for_each(|it| answers::print(it, out))?;
        stream.iter().try_for_each(|it| stream::print(it, out))?;
        costly.iter().try_for_each(|it| costly::print(it, out))?;
        looks.iter().try_for_each(|it| looks::print(it, out))?;
        crowds.iter().try_for_each(|it| crowds::print(it, out))
    })?;
    if let Some((series, path)) = scale.as_ref().zip(args.plot.as_ref()) {
        plot::save(series, path).context("cannot write the plot")?;
    }
    Ok(())
}

/// A software driver would take the cores that are being measured.
fn hardware_gpu() -> Option<Gpu> {
    let gpu = Gpu::headless().ok().filter(|gpu| !gpu.is_software());
    if gpu.is_none() {
        log::note("there is no GPU here, or only a software driver, so nothing is drawn");
    }
    gpu
}
