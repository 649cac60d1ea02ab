//! `troupe render`: the player's own path under another clock, which waits for every pose.

mod encoding;
mod frames;
mod output;
mod sampling;
mod soundtrack;

use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use troupe_render::{Gpu, Readback};

pub use self::frames::FrameRange;
use self::frames::Shot;
use self::output::{Output, Sink};
use self::sampling::Sampling;
use crate::backend::Backend;
use crate::frame::World;
use crate::show::{Content, Mode, Options, Show};
use crate::sinks::{Compositor, Exposure, View};
use crate::size::Size;
use crate::video::{Codec, Quality};
use crate::workers::WorkerOptions;
use crate::{interrupt, log};

/// Pictures that may wait between the GPU and the encoders.
const QUEUE: usize = 3;
const POSE_POLL: Duration = Duration::from_millis(1);

#[derive(clap::Args)]
pub struct RenderArgs {
    /// A scene (.toml), or models, motions, a camera motion, music and a background; none renders the demo
    files: Vec<PathBuf>,
    /// Play this clip of a glTF file's own
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// A preset look: mmd, studio, stage, cinema, dream, sunset or night
    #[arg(long, value_name = "NAME")]
    look: Option<troupe_document::Preset>,
    /// Load and run no MME effect
    #[arg(long)]
    no_effects: bool,
    /// A .png, a video (.mp4, .webm, .mov or .gif), or a folder for numbered PNG files
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Motion frames from A up to but not including B, or one frame; the whole show unless given
    #[arg(long, value_name = "A..B")]
    frames: Option<FrameRange>,
    #[arg(long, value_name = "WxH", default_value = "1920x1080")]
    size: Size,
    /// Pictures a second
    #[arg(long, value_name = "N", default_value = "30", value_parser = frames::parse_rate)]
    fps: f64,
    /// Leave the background out, with true alpha
    #[arg(long)]
    transparent: bool,
    /// Make each picture the mean of this many drawings, for finer edges and real lens blur
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    samples: Option<u32>,
    /// Blur motion over this part of a picture's time; 180 is usual in films
    #[arg(long, value_name = "DEGREES", value_parser = sampling::parse_shutter)]
    shutter: Option<f64>,
    /// Of a video; h264 for .mp4 and vp9 for .webm unless given
    #[arg(long)]
    codec: Option<Codec>,
    /// Of a video; high unless given
    #[arg(long)]
    quality: Option<Quality>,
    /// Encode on the graphics card, which is faster and makes a larger file
    #[arg(long)]
    hardware: bool,
    /// Keep the pictures that the folder already has, and render the rest
    #[arg(long)]
    resume: bool,
    /// Print DONE/ALL after each picture, and stop once nothing reads it
    #[arg(long)]
    progress: bool,
    /// Simulate in this process, for comparison
    #[arg(long)]
    in_process: bool,
}

pub fn run(args: &RenderArgs, backend: Backend) -> Result<()> {
    interrupt::listen();
    let output = Output::choose(args)?;
    let first_tick = args.frames.map_or(0, FrameRange::first_tick);
    let (mut show, mut world) = start(args, backend, first_tick)?;
    let compositor =
        Gpu::headless().map(|gpu| Compositor::for_film(gpu.submitting_in_background()));
    let mut loaded = show.loaded();
    // Only the loaded effects tell that the pictures before the range are needed too.
    if first_tick > 0 && loaded.as_ref().is_some_and(|it| it.keeps_state) {
        show.finish()?;
        (show, world) = start(args, backend, 0)?;
        loaded = show.loaded();
    }
    let Some(loaded) = loaded else {
        return show.finish().map(drop);
    };
    let mut compositor = compositor?;
    let shots = output.shots(args, loaded.length)?;
    output.spare_inputs(args, &shots, &loaded.inputs)?;
    let converter = output.converter(&compositor.gpu);
    let sink = output.open(args, &shots, loaded.song, converter.is_some())?;
    let earlier = shots.earlier().map(|shot| (shot, false));
    let mut takes = Vec::from_iter(earlier.filter(|_| loaded.keeps_state));
    takes.extend(shots.iter().map(|shot| (shot, !sink.has(&shot))));
    takes.truncate(takes.iter().rposition(|it| it.1).map_or(0, |last| last + 1));
    takes.retain(|&(_, is_wanted)| is_wanted || loaded.keeps_state);
    if let unseen @ 1.. = takes.iter().filter(|it| !it.1).count() {
        log::note(format_args!(
            "an effect keeps state between pictures, so {unseen} earlier ones are drawn too"
        ));
    }
    let filmed = film(
        &mut world,
        &mut compositor,
        args,
        takes,
        (&sink, Exposure::new(converter)),
    );
    show.finish()?;
    // Ctrl-C reaches the encoder too, whose end is then no news.
    ensure!(
        !interrupt::requested(),
        "{}: interrupted. {}",
        args.output.display(),
        sink.what_is_left()
    );
    sink.close(filmed)
}

fn start(args: &RenderArgs, backend: Backend, first_tick: u64) -> Result<(Show, World)> {
    let options = Options {
        workers: WorkerOptions {
            in_process: args.in_process,
            ..WorkerOptions::default()
        },
        runs_effects: !args.no_effects,
        clip: args.clip.clone(),
        preset: args.look,
        first_tick,
        ..Options::new(Mode::Film, backend)
    };
    Show::start(Content::of(&args.files, backend.demo_scene)?, options)
}

/// Draws here, while other threads read pictures back and encode them. A shot that is not wanted is
/// drawn only for what it leaves in the targets of effects.
fn film(
    world: &mut World,
    compositor: &mut Compositor,
    args: &RenderArgs,
    shots: Vec<(Shot, bool)>,
    (sink, mut exposure): (&Sink, Exposure),
) -> Result<()> {
    let (size, count) = (args.size, shots.iter().filter(|it| it.1).count());
    let sampling = Sampling::new(args.samples, args.shutter, args.fps);
    let progress = progress_bar(shots.len());
    let (queue, pictures) = mpsc::sync_channel::<(Shot, Readback)>(QUEUE);
    // Emptied by the first encoder that fails, which ends the others and the drawing.
    let pictures = Mutex::new(Some(pictures));
    let done = AtomicUsize::new(0);
    let encode = || {
        let next = || pictures.lock().ok()?.as_ref()?.recv().ok();
        let encoded = std::iter::from_fn(next).try_for_each(|(shot, readback)| {
            readback.wait_with(|bytes| sink.write(&shot, &bytes))??;
            progress.inc(1);
            if args.progress {
                writeln!(
                    std::io::stdout(),
                    "{}/{count}",
                    done.fetch_add(1, Relaxed) + 1
                )?;
            }
            anyhow::Ok(())
        });
        encoded.inspect_err(|_| drop(pictures.lock().map(|mut pictures| pictures.take())))
    };
    let filmed = std::thread::scope(|scope| {
        let encoders: Vec<_> = (0..sink.threads()).map(|_| scope.spawn(encode)).collect();
        let drawn = shots.into_iter().try_for_each(|(shot, is_wanted)| {
            wait_for_poses(world, compositor, shot.moment)?;
            for (sample, moment) in sampling.samples(shot.moment, &world.environment) {
                if moment > world.moment() {
                    wait_for_poses(world, compositor, moment)?;
                }
                let view = View::of(world, size, args.transparent);
                exposure.view = Some(View { sample, ..view });
                compositor.deliver(world, &mut [&mut exposure]);
            }
            check(compositor)?;
            if !is_wanted {
                progress.inc(1);
                // Waiting for it keeps the GPU's queue short.
                return Ok(exposure.take()?.wait_with(|_| ())?);
            }
            queue
                .send((shot, exposure.take()?))
                .or(Err(anyhow!("the encoder has stopped")))
        });
        drop(queue);
        encoders
            .into_iter()
            .try_for_each(|encoder| encoder.join().or(Err(anyhow!("an encoder failed")))?)
            .and(drawn)
    });
    progress.finish_and_clear();
    filmed
}

pub fn wait_for_poses(world: &mut World, compositor: &mut Compositor, moment: f64) -> Result<()> {
    loop {
        world.follow_cues();
        compositor.prepare(world);
        check(compositor)?;
        ensure!(
            !world.ended && !interrupt::requested(),
            "the show broke off"
        );
        if world.begun && world.complete(moment) {
            return Ok(());
        }
        std::thread::sleep(POSE_POLL);
    }
}

fn check(compositor: &Compositor) -> Result<()> {
    compositor.gpu.check()?;
    compositor
        .failure()
        .map_or(Ok(()), |failure| bail!("{failure}"))
}

/// A bar on a terminal; elsewhere, a line now and then.
fn progress_bar(pictures: usize) -> ProgressBar {
    const LINE_INTERVAL: Duration = Duration::from_secs(5);
    if pictures < 2 {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} pictures, {eta} left")
        .expect("the template is valid");
    let bar = ProgressBar::new(pictures as u64).with_style(style);
    if bar.is_hidden() {
        let watched = bar.clone();
        let _ = crate::threads::spawn("progress", move || {
            while {
                std::thread::sleep(LINE_INTERVAL);
                !watched.is_finished()
            } {
                let left = indicatif::HumanDuration(watched.eta());
                log::note(format_args!(
                    "{}/{pictures} pictures, {left:#} left",
                    watched.position()
                ));
            }
        });
    }
    bar
}
