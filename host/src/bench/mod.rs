//! `troupe bench`: workers in processes of their own, against the same simulation on the frame
//! thread; and then crowds.

mod creature;
mod crowds;

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::{Child, ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Serialize;
use troupe_protocol::{Pose, Simulation, Step, os};

use crate::backend::Backend;
use crate::director::{Mode, Options, Programme, Show};
use crate::play::{Player, play_undrawn};
use crate::scene::{self, Layer, Model, Number, Scene, Source};
use crate::status::Status;
use crate::supervisor::Program;
use crate::{cli, interrupt, log};

const DANCERS: usize = 8;
const HOGS: usize = 24;
/// Motion frames between one dancer's place in the dance and the next one's.
const STAGGER: f64 = 97.0;
/// What a burning worker spends on each tick: a tick and a half.
const BURN: Duration = Duration::from_millis(25);

#[derive(clap::Args)]
pub struct BenchArgs {
    /// A demo dancer unless given
    #[arg(requires = "motion")]
    model: Option<PathBuf>,
    motion: Option<PathBuf>,
    /// How long each run plays
    #[arg(long, value_name = "N", default_value = "10", value_parser = cli::non_negative)]
    seconds: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    crowds: crowds::CrowdArgs,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Load {
    Calm,
    BurningWorkers,
    BusyPrograms,
}

/// Of the healthy models only.
#[derive(Serialize)]
struct Run {
    load: Load,
    in_process: bool,
    busy_ms_p50: f64,
    frame_ms_p95: f64,
    late_percent: f64,
    /// Of the model that had most.
    stale_percent: f64,
    restarts: u64,
}

pub fn run(args: &BenchArgs, backend: Backend) -> Result<()> {
    interrupt::listen();
    let runs = match args.crowds.only_crowds {
        true => Vec::new(),
        false => run_arms(args, backend)?,
    };
    let crowds = crowds::measure(&args.crowds, args.seconds, backend)?;
    let mut out = std::io::stdout().lock();
    let cores = std::thread::available_parallelism()?.get();
    if args.json {
        let all = serde_json::json!({ "cores": cores, "runs": runs, "crowds": crowds.ok() });
        return Ok(writeln!(out, "{all:#}")?);
    }
    if !runs.is_empty() {
        print(&runs, cores, &mut out)?;
    }
    Ok(crowds::print(&crowds, &mut out)?)
}

fn run_arms(args: &BenchArgs, backend: Backend) -> Result<Vec<Run>> {
    let (file, motion) = match args.model.clone().zip(args.motion.clone()) {
        Some((model, motion)) => (Source::file(model), Source::file(motion)),
        None => {
            let demo = scene::parse(backend.demo_scene, |source| source.built_in = true)?;
            let dancer = demo
                .models
                .into_iter()
                .find_map(|model| Some((model.motion.0.first()?.clone(), model.file)));
            dancer
                .map(|(motion, file)| (file, motion))
                .unwrap_or_default()
        }
    };
    let arms = [
        (Load::Calm, false),
        (Load::Calm, true),
        (Load::BurningWorkers, false),
        (Load::BusyPrograms, false),
        (Load::BusyPrograms, true),
    ];
    let mut runs = Vec::new();
    for (number, (load, in_process)) in arms.into_iter().enumerate() {
        log::note(format_args!("run {} of {}", number + 1, arms.len()));
        let mut options = Options {
            drawn: false,
            in_process,
            ..Options::new(Mode::Live, backend)
        };
        let mut scene = dancers(&file, &motion);
        for _ in 0..if load == Load::BurningWorkers {
            HOGS
        } else {
            0
        } {
            let name = scene.add(Model {
                file: file.clone(),
                ..Model::default()
            });
            options
                .programs
                .insert(name, Program::Own(&["burn", "--as-worker"]));
        }
        let _busy = BusyPrograms::start(if load == Load::BusyPrograms { HOGS } else { 0 })?;
        let (show, stage) = Show::start(Programme::Scene(scene.into()), options)?;
        play_undrawn(Player::new(stage, Some(args.seconds)));
        runs.push(Run::of(load, in_process, &show.finish()?));
        ensure!(!interrupt::requested(), "interrupted");
    }
    Ok(runs)
}

fn dancers(file: &Source, motion: &Source) -> Scene {
    let mut scene = Scene {
        looping: false,
        ..Scene::default()
    };
    for place in 0..DANCERS {
        let start = Number(-STAGGER * place as f64);
        let layer = Layer {
            motion: motion.clone(),
            weight: None,
            start,
            end: None,
            fade: Default::default(),
            looping: true,
        };
        scene.add(Model {
            file: file.clone(),
            layers: vec![layer],
            ..Model::default()
        });
    }
    scene
}

impl Run {
    fn of(load: Load, in_process: bool, status: &Status) -> Self {
        let healthy = &status.models[..DANCERS];
        let percent = |count: u64| 100.0 * count as f64 / status.frames.frames.max(1) as f64;
        Self {
            load,
            in_process,
            busy_ms_p50: status.frames.busy_ms.p50,
            frame_ms_p95: status.frames.frame_ms.p95,
            late_percent: percent(status.frames.late_frames),
            stale_percent: percent(
                healthy
                    .iter()
                    .map(|model| model.stale_frames)
                    .max()
                    .unwrap_or(0),
            ),
            restarts: healthy.iter().map(|model| model.restarts).sum(),
        }
    }
}

fn print(runs: &[Run], cores: usize, out: &mut impl Write) -> Result<()> {
    writeln!(out, "{DANCERS} dancers on {cores} cores, not drawn\n")?;
    writeln!(
        out,
        "beside               simulated in   median busy ms   95% frame ms   late %   stale %   restarts"
    )?;
    for Run {
        load,
        in_process,
        busy_ms_p50,
        frame_ms_p95,
        late_percent,
        stale_percent,
        restarts,
    } in runs
    {
        let load = match load {
            Load::Calm => "nothing".into(),
            Load::BurningWorkers => format!("{HOGS} burning workers"),
            Load::BusyPrograms => format!("{HOGS} busy programs"),
        };
        let arm = if *in_process { "the host" } else { "workers" };
        writeln!(
            out,
            "{load:<20} {arm:<12} {busy_ms_p50:>16.3} {frame_ms_p95:>14.2} {late_percent:>8.2} {stale_percent:>9.2} {restarts:>10}"
        )?;
    }
    let share = runs[0].busy_ms_p50 / runs[1].busy_ms_p50;
    Ok(writeln!(
        out,
        "\nWith workers, the frame thread is busy for {:.1}% as long.\n",
        share * 100.0
    )?)
}

/// They run at the host's own priority, as other people's programs would.
struct BusyPrograms(Vec<Child>);

impl BusyPrograms {
    fn start(count: usize) -> std::io::Result<Self> {
        let mut programs = Self(Vec::new());
        for _ in 0..count {
            programs.0.push(
                os::own_program()?
                    .arg("burn")
                    .stdin(Stdio::piped())
                    .spawn()?,
            );
        }
        Ok(programs)
    }
}

impl Drop for BusyPrograms {
    fn drop(&mut self) {
        for program in &mut self.0 {
            let _ = program.kill();
            let _ = program.wait();
        }
    }
}

struct Burner;

impl Simulation for Burner {
    fn step(&mut self, _: &Step, _: &mut Pose) {
        let until = os::thread_time() + BURN;
        while os::thread_time() < until {}
    }
}

/// The other end of the benchmark's load.
pub fn burn(as_worker: bool) -> ExitCode {
    if as_worker {
        return troupe_protocol::serve(Default::default(), |_| Ok(Burner));
    }
    std::thread::spawn(|| {
        loop {
            std::hint::spin_loop();
        }
    });
    // Ends with the benchmark, however that ends.
    let _ = std::io::stdin().read(&mut [0]);
    ExitCode::SUCCESS
}
