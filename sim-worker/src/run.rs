//! `troupe worker run`: plays a model without a host, and prints its bones.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::bail;
use glam::{Mat3, Quat, Vec3};
use serde::Serialize;
use troupe_protocol::import::{Content, Wanted, find_clip};
use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::{
    BoneMatrix, FRAMES_PER_SECOND, Layer, Plan, Pose, Settings, Simulation, TICKS_PER_SECOND,
    print_with, printable,
};

pub(crate) type Created = Result<Box<dyn Simulation>, String>;

/// Over nine hours.
const LAST_FRAME: f64 = 1e6;

#[derive(Debug, clap::Args)]
pub struct RunArgs {
    /// The model to pose
    model: PathBuf,
    /// Motions to merge; a later one overrides the tracks that it has
    #[arg(value_name = "MOTION")]
    motions: Vec<PathBuf>,
    /// Play one of the model's own clips, beneath any motions
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// The motion frames to print, in any order
    #[arg(long, required = true, value_name = "F1,F2,...", value_delimiter = ',')]
    #[arg(value_parser = parse_frame, allow_negative_numbers = true)]
    at: Vec<f64>,
    /// Sample just those frames, with hair and cloth as keyed
    #[arg(long)]
    pub(crate) no_physics: bool,
    /// Take away the ground plane
    #[arg(long)]
    no_floor: bool,
    /// Switch every IK chain off, whatever the motions say
    #[arg(long)]
    no_ik: bool,
    /// With --no-physics, pose every tick on the way too, so that a pose can be timed
    #[arg(long)]
    every_tick: bool,
}

fn parse_frame(text: &str) -> Result<f64, String> {
    let frame = text.trim().parse().ok();
    frame
        .filter(|frame| (0.0..=LAST_FRAME).contains(frame))
        .ok_or(format!("a frame is a number from 0 to {LAST_FRAME}"))
}

/// Prints the bones at each frame asked for, as JSON.
pub(crate) fn run(args: RunArgs, create: impl FnOnce(&Rig) -> Created) -> anyhow::Result<()> {
    let Content::Model(model) = import(&args.model, Wanted::Model)? else {
        bail!("{} is not a model", shown(&args.model));
    };
    let motion = |path: &PathBuf| match import(path, Wanted::Motion)? {
        Content::Motion(clip) => Ok(*clip),
        _ => bail!("{} is not a motion", shown(path)),
    };
    let own = args
        .clip
        .iter()
        .map(|title| match find_clip(&model.clips, title) {
            Ok(clip) => Ok(model.clips[clip].clone()),
            Err(choice) => bail!("{}: {choice}", shown(&args.model)),
        });
    let clips = own.chain(args.motions.iter().map(motion));
    let clips: Vec<_> = clips.collect::<Result<_, _>>()?;

    let simulation = create(&model.rig).map_err(anyhow::Error::msg)?;
    let frames = play(simulation, &args, &model.rig, &clips)?;
    Ok(print_with(|out| {
        serde_json::to_writer(&mut *out, &Output { frames })?;
        writeln!(out)
    })?)
}

fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

fn import(path: &Path, wanted: Wanted) -> anyhow::Result<Content> {
    let imported = troupe_import::open_without_textures(path, wanted)?;
    for warning in &imported.summary.warnings {
        eprintln!("warning: {}: {}", shown(path), printable(warning));
    }
    Ok(imported.content)
}

fn play<'a>(
    mut simulation: Box<dyn Simulation>,
    args: &RunArgs,
    rig: &'a Rig,
    clips: &[Clip],
) -> anyhow::Result<Vec<Frame<'a>>> {
    let settings = Settings {
        physics: !args.no_physics,
        ik: !args.no_ik,
        floor: !args.no_floor,
        ..Settings::default()
    };
    let plan = Plan::new((0..clips.len() as u32).map(Layer::of).collect(), settings);
    simulation.prepare(&plan, clips);

    let unposed = |&frame| Frame {
        frame,
        bones: Vec::new(),
    };
    let mut frames: Vec<_> = args.at.iter().map(unposed).collect();
    let mut in_time: Vec<_> = frames.iter_mut().collect();
    in_time.sort_by(|a, b| a.frame.total_cmp(&b.frame));

    let (mut pose, mut next_tick) = (Pose::rest(rig), 0);
    for Frame { frame, bones } in in_time {
        // With physics, a frame between two ticks gets the pose of the earlier one.
        let tick = (*frame * (TICKS_PER_SECOND / FRAMES_PER_SECOND)) as u64;
        while (settings.physics || args.every_tick) && next_tick <= tick {
            simulation.step(&plan.step(next_tick, &[]), &mut pose);
            next_tick += 1;
        }
        if !settings.physics {
            let mut step = plan.step(tick, &[]);
            step.frame = *frame;
            simulation.step(&step, &mut pose);
        }
        if let Err(fault) = pose.check() {
            let model = shown(&args.model);
            bail!("{model}: the pose at frame {frame} is out of range: {fault}");
        }
        let names = rig.bones.iter().map(|bone| rig.name(bone.name));
        bones.extend(names.zip(pose.bones()).map(Bone::new));
    }
    Ok(frames)
}

#[derive(Serialize)]
struct Output<'a> {
    frames: Vec<Frame<'a>>,
}

#[derive(Serialize)]
struct Frame<'a> {
    frame: f64,
    bones: Vec<Bone<'a>>,
}

#[derive(Serialize)]
struct Bone<'a> {
    name: &'a str,
    position: [f32; 3],
    rotation: [f32; 4],
}

impl<'a> Bone<'a> {
    fn new((name, rows): (&'a str, &BoneMatrix)) -> Self {
        let axes = Mat3::from_cols_array_2d(&rows.map(|[x, y, z, _]| [x, y, z])).transpose();
        // A mirror counts as a negative scale along X.
        let axes = Mat3::from_cols(
            axes.x_axis.normalize_or(Vec3::X) * axes.determinant().signum(),
            axes.y_axis.normalize_or(Vec3::Y),
            axes.z_axis.normalize_or(Vec3::Z),
        );
        Self {
            name,
            position: rows.map(|row| row[3]),
            rotation: Quat::from_mat3(&axes).normalize().to_array(),
        }
    }
}
