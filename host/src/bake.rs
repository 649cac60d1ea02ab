//! `troupe bake`: what one model or the camera does, as one file.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use troupe_document::{Document, Model, ModelId, Part, has_extension};
use troupe_motion::{Channel, Keyframe, Track, Value};
use troupe_protocol::printable;
use troupe_write::{CAMERA_NAME, Format, Written, bake, vmd};

use crate::animation::Animation;
use crate::backend::Backend;
use crate::export::FrameRange;
use crate::keying::{fitted, scene_tracks};
use crate::library::{Key, Library};
use crate::show::load_document;
use crate::{log, overwrite, partial};

const FORMATS: [(&str, Format); 4] = [
    ("vmd", Format::Vmd),
    ("vpd", Format::Vpd),
    ("vrma", Format::Vrma),
    ("glb", Format::Gltf),
];

#[derive(clap::Args)]
pub struct BakeArgs {
    /// A scene (.toml), an MMD project, or a model and its motions
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// A .vmd, a .vpd (one pose), a .vrma or a .glb
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Whose motion; needed only if the scene has several characters
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The keys of the camera and the light, in place of a model's
    #[arg(long, conflicts_with_all = ["model", "physics"])]
    camera: bool,
    /// Play this clip of a glTF file's own
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Motion frames from A to B, or one frame; all unless given. The file starts with A
    #[arg(long, value_name = "A..B")]
    frames: Option<FrameRange>,
    /// Also key the bones of hair and cloth, as physics moves them
    #[arg(long)]
    physics: bool,
    /// How far a bone may stray, in MMD units, where keys are left out
    #[arg(long, value_name = "UNITS", default_value = "0.01", value_parser = crate::arguments::non_negative)]
    tolerance: f64,
    /// For the window, which follows the other commands by it
    #[arg(long, hide = true)]
    progress: bool,
}

pub fn run(args: &BakeArgs, backend: Backend) -> Result<()> {
    let output = args.output.display();
    let format = FORMATS
        .iter()
        .find(|it| has_extension(&args.output, &[it.0]));
    let format = format
        .with_context(|| format!("{output}: a motion's name ends in .vmd, .vpd, .vrma or .glb"))?
        .1;
    let mut library = Library::new(backend, false, false)?;
    let document = load_document(&args.files, args.clip.clone(), backend, &mut library)?;
    let parts = document
        .parts()
        .into_iter()
        .filter(|it| matches!(it, Part::Model(_) | Part::Camera | Part::Light));
    library.load(
        parts
            .flat_map(|part| Key::of_part(part, &document))
            .collect(),
    )?;
    library.warnings.drain(..).for_each(log::warn);
    overwrite::spare_inputs(
        [args.output.clone()],
        args.files.iter().chain(&library.files()),
    )?;
    let Written { bytes, warnings } = match args.camera {
        true if format != Format::Vmd => bail!("{output}: only a .vmd holds a camera's keys"),
        true => of_camera(args, &document, &library)?,
        false => {
            let (_, model) = chosen(args, &document, &library)?;
            let (asset, animation) = Animation::of(model, document.globals(), &library)?;
            let (mut show, name) = (animation.performance(&asset.rig), model.name.as_str());
            show.plan.settings.physics = args.physics;
            if model.plugin.is_some() {
                log::warn(printable(&format!(
                    "the plugin of {name} is not run. Record it first, in the window or with `troupe ctl record`"
                )));
            }
            let frames = frames(args, animation.length())?;
            let baked = bake(
                (name, &show),
                frames,
                (format, args.tolerance as f32),
                backend.simulation,
            );
            baked.map_err(|why| anyhow!(printable(&format!("{name}: {why}"))))?
        }
    };
    partial::save_whole(&args.output, &bytes)?;
    warnings
        .iter()
        .for_each(|it| log::warn(printable(&format!("{output}: {it}"))));
    Ok(())
}

fn frames(args: &BakeArgs, length: f64) -> Result<RangeInclusive<u32>> {
    let [start, end] = args.frames.map_or([0.0, length], |it| it.bounds(length));
    ensure!(
        start.fract() == 0.0,
        "a motion's keys lie on whole frames, and frame {start} is none. Start with a whole one"
    );
    Ok(start as u32..=end.max(start).ceil() as u32)
}

fn chosen<'a>(
    args: &BakeArgs,
    document: &'a Document,
    library: &Library,
) -> Result<(ModelId, &'a Model)> {
    let named = args
        .model
        .as_deref()
        .map(|name| document.find(name))
        .transpose()?;
    let is_meant = |&(id, model): &(ModelId, &Model)| match named {
        Some(named) => id == named,
        None => {
            document.models().len() == 1
                || library.model(&model.file).is_ok_and(|it| it.is_character())
        }
    };
    if let [one] = Vec::from_iter(document.models().iter().filter(is_meant))[..] {
        return Ok(one);
    }
    let names = Vec::from_iter(
        document
            .models()
            .values()
            .take(20)
            .map(|it| it.name.as_str()),
    );
    bail!(printable(&format!(
        "say whose motion with --model, or give --camera. The scene has: {}",
        names.join(", ")
    )))
}

fn of_camera(args: &BakeArgs, document: &Document, library: &Library) -> Result<Written> {
    let globals = document.globals();
    let [camera, light] = [&globals.camera.motion, &globals.light.motion]
        .map(|it| it.as_ref().map(|it| library.view_motion(it)).transpose());
    let mut tracks = scene_tracks(globals, [camera?.as_ref(), light?.as_ref()]);
    tracks.retain(|channel, _| !matches!(channel, Channel::Property(_)));
    let length = tracks
        .values()
        .filter_map(|it| it.last())
        .map(|it| it.frame)
        .max();
    let frames = frames(
        args,
        length
            .context("the camera and the light have no keys")?
            .into(),
    )?;
    for track in tracks.values_mut() {
        let fit = |key: &Keyframe| match key.value {
            Value::Camera(it) => Keyframe {
                value: Value::Camera(fitted(it, &globals.camera)),
                ..key.clone()
            },
            _ => key.clone(),
        };
        *track = Track::new(track.trimmed(frames.clone()).iter().map(fit).collect());
    }
    let mut written = vmd(CAMERA_NAME, &tracks);
    if globals.camera.follow.is_some()
        || globals.camera.attach.is_some()
        || globals.keys.contains_key("camera.attach")
    {
        written
            .warnings
            .push("a VMD cannot say that the camera follows a bone".into());
    }
    Ok(written)
}
