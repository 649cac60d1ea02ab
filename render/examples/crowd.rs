//! Times the drawing of many copies of a model, all in view, each at its own place in a dance.
//!
//! `cargo run --release -p troupe-render --example crowd -- MODEL MOTION --copies 1,64`

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Parser;
use troupe_protocol::import::{Content, Wanted};
use troupe_render::{Gpu, Grid};
use troupe_worker::Builtin;

#[derive(Parser)]
struct Options {
    model: PathBuf,
    motion: PathBuf,
    #[arg(long, value_delimiter = ',', default_value = "1,16,64,324")]
    copies: Vec<usize>,
    #[arg(long, default_value_t = 1920)]
    width: u32,
    #[arg(long, default_value_t = 1080)]
    height: u32,
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(8..))]
    frames: u32,
    #[arg(long)]
    no_ground_shadow: bool,
    /// Leaves out the levels of detail.
    #[arg(long)]
    full_detail: bool,
    /// Counts, limits and measures as a live show does, in every other round of frames.
    #[arg(long)]
    measured: bool,
    /// Saves the last frame drawn.
    #[arg(long)]
    picture: Option<PathBuf>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let (Content::Model(mut model), Content::Motion(clip)) = (
        troupe_import::open(&options.model, Wanted::Model)?.content,
        troupe_import::open(&options.motion, Wanted::Motion)?.content,
    ) else {
        bail!("give a model and then a motion");
    };
    if options.full_detail {
        (model.mesh.levels, model.mesh.level_spans) = Default::default();
    }
    let (gpu, size) = (Gpu::headless()?, [options.width, options.height]);
    println!("{}", gpu.adapter.get_info().name);
    let mut simulation = Builtin::new(&model.rig);
    let mut grid = Grid::new(&gpu, (*model, *clip), &mut simulation, size)?;
    (grid.ground_shadow, grid.is_measured) = (!options.no_ground_shadow, options.measured);
    for &copies in &options.copies {
        let times = grid.time(copies, options.frames as usize)?;
        print!("{copies:5} copies, ms:");
        for (name, ms) in times.median_ms {
            print!("  {name} {ms:.2}");
        }
        println!();
        if let Some(share) = times.measuring {
            println!("measuring adds {:.1}%", 100.0 * share);
        }
    }
    if let Some(path) = options.picture {
        let (pixels, colour) = (grid.target.start_read().wait()?, image::ColorType::Rgba8);
        image::save_buffer(path, &pixels, options.width, options.height, colour)?;
    }
    Ok(())
}
