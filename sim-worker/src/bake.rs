//! Makes a model's motions fit for a crowd, which has no worker: IK, hair and all become plain keys.

use std::path::Path;

use glam::{Mat4, Vec4};
use troupe_protocol::import::{Content, CrowdMotions, Imported, Wanted, find_clip};
use troupe_protocol::pack::{Clip, Rig, Span, Spline};
use troupe_protocol::{
    BoneMatrix, FRAMES_PER_SECOND, Layer, Plan, Pose, PoseShape, Settings, Simulation,
    TICKS_PER_SECOND, printable,
};

use crate::{Builtin, import};

/// Bones and channels, times frames: 1,000 of them for over half an hour.
const MOST_SAMPLES: f64 = 6e7;
/// A track that moves less than this is taken to stand still.
const STILL: f32 = 1e-4;

/// The model, with the clips of the crowd in place of its own. They are all splines.
pub fn bake(path: &Path, built_in: bool, crowd: &CrowdMotions) -> Result<Imported, String> {
    let blame = |path: &Path, what: &str| printable(&format!("{}: {what}", path.display()));
    let mut imported = import(path, built_in, Wanted::Model)?;
    let Content::Model(model) = &mut imported.content else {
        return Err(blame(path, "this is not a model. Name another file"));
    };
    let mut motions = Vec::new();
    for (file, built_in) in &crowd.motions {
        let Imported { summary, content } = import(file, *built_in, Wanted::Motion)?;
        let Content::Motion(clip) = content else {
            return Err(blame(file, "this is not a motion. Name another file"));
        };
        motions.push(*clip);
        let warnings = summary.warnings.iter().map(|warning| blame(file, warning));
        imported.summary.warnings.extend(warnings);
        imported.summary.incomplete |= summary.incomplete;
        imported.summary.sources.extend(summary.sources);
    }

    let rig = &model.rig;
    let is_plain = rig.constraints.len() + rig.springs.len() + rig.expressions.len() == 0;
    let own = |index: usize| match is_plain {
        true => Ok(model.clips[index].clone()),
        false => record(rig, &model.clips[index..=index], crowd.settings),
    };
    let clips = if !motions.is_empty() {
        record(rig, &motions, crowd.settings).map(|clip| vec![clip])
    } else if crowd.clips.is_empty() {
        (0..model.clips.len().min(1)).map(own).collect()
    } else {
        let named = |title: &String| own(find_clip(&model.clips, title)?);
        crowd.clips.iter().map(named).collect()
    };
    model.clips = clips.map_err(|error| blame(path, &error))?;
    Ok(imported)
}

/// Plays merged clips through, with a key for each motion frame.
fn record(rig: &Rig, clips: &[Clip], settings: Settings) -> Result<Clip, String> {
    let length = clips.iter().map(Clip::length).fold(0.0, f64::max);
    let shape = PoseShape::of(rig);
    let longest = MOST_SAMPLES / (shape.bones + shape.channels) as f64;
    if length > longest {
        return Err(format!(
            "a crowd of this model can play {longest:.0} frames, and the motion has {length:.0}. Use a shorter one"
        ));
    }
    let layers = (0..clips.len() as u32).map(Layer::of).collect();
    let plan = Plan::new(layers, settings);
    let mut simulation = Builtin::new(rig);
    simulation.prepare(&plan, clips);

    let (morphs, first_material) = (rig.morphs.len(), PoseShape::material_channel(0, 0));
    let of_bones = (0..shape.bones).flat_map(|bone| {
        [Spline::TRANSLATION, Spline::ROTATION, Spline::SCALE].map(|part| Track::new(part, bone))
    });
    let of_morphs = (0..morphs).map(|morph| Track::new(Spline::MORPH, morph));
    let of_materials = (0..shape.channels - morphs - first_material)
        .map(|float| Track::new(Spline::MATERIAL, float));
    let mut tracks = Vec::from_iter(of_bones.chain(of_morphs).chain(of_materials));

    let (rest, mut pose) = (Pose::rest(rig), Pose::rest(rig));
    let ticks_per_frame = (TICKS_PER_SECOND / FRAMES_PER_SECOND) as u64;
    for tick in 0..=length.ceil() as u64 * ticks_per_frame {
        simulation.step(&plan.step(tick, &[]), &mut pose);
        if !tick.is_multiple_of(ticks_per_frame) {
            continue;
        }
        let frame = ((tick / ticks_per_frame) as f64).min(length) as f32;
        (pose.check()).map_err(|fault| {
            format!("frame {frame} is out of range: {fault}. Correct the motion there")
        })?;
        let (of_bones, of_channels) = tracks.split_at_mut(3 * shape.bones);
        for (bone, tracks) in of_bones.chunks_mut(3).enumerate() {
            for (track, value) in tracks.iter_mut().zip(local_parts(rig, &pose, bone)) {
                track.add(frame, value);
            }
        }
        let channels = &pose.channels()[PoseShape::FIRST_MORPH..];
        for (track, &value) in of_channels.iter_mut().zip(channels) {
            track.add(frame, Vec4::splat(value));
        }
    }
    let resting = &rest.channels()[PoseShape::FIRST_MORPH..];
    let of_channels = tracks.split_off(3 * shape.bones).into_iter().zip(resting);
    let moved = of_channels.filter(|(track, rest)| track.keys.iter().any(|key| key.1.x != **rest));
    tracks.extend(moved.map(|(track, _)| track));
    Ok(clip_of(&tracks))
}

/// A bone's translation, rotation and scale in its parent's space.
fn local_parts(rig: &Rig, pose: &Pose, bone: usize) -> [Vec4; 3] {
    let matrix = |&[x, y, z]: &BoneMatrix| {
        Mat4::from_cols(x.into(), y.into(), z.into(), Vec4::W).transpose()
    };
    let parent = pose.bones().get(rig.bones[bone].parent as usize);
    let local = parent.map_or(Mat4::IDENTITY, matrix).inverse() * matrix(&pose.bones()[bone]);
    let (scale, rotation, translation) = local.to_scale_rotation_translation();
    // What has shrunk to nothing has no axes to speak of.
    let sound = |part: Vec4, usual| if part.is_finite() { part } else { usual };
    [
        sound(translation.extend(0.0), Vec4::ZERO),
        sound(rotation.into(), Vec4::W),
        sound(scale.extend(0.0), Vec4::ONE),
    ]
}

struct Track {
    property: u32,
    target: u32,
    keys: Vec<(f32, Vec4)>,
}

impl Track {
    fn new(property: u32, target: usize) -> Self {
        Self {
            property,
            target: target as u32,
            keys: Vec::new(),
        }
    }

    /// A spell of standing still keeps only its first key and its last.
    fn add(&mut self, frame: f32, value: Vec4) {
        match &mut self.keys[..] {
            [.., (_, first), (until, last)]
                if first.abs_diff_eq(*last, STILL) && first.abs_diff_eq(value, STILL) =>
            {
                *until = frame
            }
            _ => self.keys.push((frame, value)),
        }
    }
}

fn clip_of(tracks: &[Track]) -> Clip {
    let (mut frames, mut values) = (Vec::new(), Vec::new());
    let splines = tracks.iter().map(|track| {
        let mut spline = Spline {
            property: track.property,
            target: track.target,
            name: Span::default(),
            interpolation: Spline::LINEAR,
            frames: Span::append(&mut frames, track.keys.iter().map(|key| key.0)),
            values: Span::default(),
        };
        let width = spline.width();
        let floats = |key: &(f32, Vec4)| key.1.to_array().into_iter().take(width);
        spline.values = Span::append(&mut values, track.keys.iter().flat_map(floats));
        spline
    });
    Clip {
        splines: splines.collect(),
        spline_frames: frames.into(),
        spline_values: values.into(),
        ..Clip::default()
    }
}
