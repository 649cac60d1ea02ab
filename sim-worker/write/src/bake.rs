//! One file of all that a model does.

use std::ops::RangeInclusive;

use troupe_animation::{Humanoid, KeyedPose, stand_in, standard_names};
use troupe_motion::{Channel, Tracks};
use troupe_protocol::pack::{Clip, HumanBone, Rig, Span, Spline};
use troupe_protocol::{Pose, Simulation};

use crate::keys::{Take, merged};
use crate::performance::{Performance, TICKS_PER_FRAME};
use crate::skeletons::Ticks;
use crate::vmd::{Written, vmd};
use crate::vpd::vpd;

const NOT_HUMAN: &str = "it has no human skeleton, which this format needs. Write a .glb";

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Vmd,
    Vpd,
    Vrma,
    Gltf,
}

/// The file starts with the first of `frames`. Its keys are thinned so that no bone strays further than
/// `units`. `simulate` makes what plays a rig.
pub fn bake(
    (name, show): (&str, &Performance),
    frames: RangeInclusive<u32>,
    (format, units): (Format, f32),
    simulate: fn(&Rig) -> Box<dyn Simulation + Send>,
) -> Result<Written, String> {
    let (rig, start) = (&show.rig, *frames.start());
    let frames = if format == Format::Vpd {
        start..=start
    } else {
        frames
    };
    let (poses, mut animator) = (show.poses(&frames, &mut *simulate(rig))?, show.animator());
    let keyed = (0..poses.len())
        .map(|tick| animator.keyed_at(f64::from(start) + tick as f64 / TICKS_PER_FRAME as f64));
    if let Format::Vrma | Format::Gltf = format {
        let ticks = Ticks {
            rig,
            poses: &poses,
            morphs: keyed.map(|it| it.morphs).collect(),
            units,
        };
        let bytes = match format {
            Format::Vrma => ticks.vrma(&Humanoid::of(rig).ok_or(NOT_HUMAN)?),
            _ if rig.bones.is_empty() => return Err("it has no bones".into()),
            _ => ticks.gltf(show.plan.settings.physics),
        };
        return Ok(Written {
            bytes,
            warnings: Vec::new(),
        });
    }
    let (tracks, error) = match rig.nodes.is_empty() {
        true => merged(show, (start, &poses), units),
        false => in_mmd_terms(rig, (&poses, keyed.collect()), units, simulate)?,
    };
    let mut written = if format == Format::Vpd {
        vpd(name, &tracks)
    } else {
        vmd(name, &tracks)
    };
    if format == Format::Vpd && tracks.keys().any(|it| matches!(it, Channel::Ik(_))) {
        written.warnings.push(
            "a VPD cannot switch IK off, as this pose needs. Switch it off where you use the pose"
                .into(),
        );
    }
    if error > units {
        written.warnings.push(format!("a bone strays by up to {error:.3} units between two frames, where a VMD can have no key"));
    }
    Ok(written)
}

/// The tracks with which a skeleton of MMD's kind does what a rig of nodes does.
fn in_mmd_terms(
    rig: &Rig,
    (poses, keyed): (&[Pose], Vec<KeyedPose>),
    units: f32,
    simulate: fn(&Rig) -> Box<dyn Simulation + Send>,
) -> Result<(Tracks, f32), String> {
    let (humanoid, stand_in) = Humanoid::of(rig).zip(stand_in(rig)).ok_or(NOT_HUMAN)?;
    let mut show = Performance::of_clip(&stand_in, figure_clip(&humanoid, poses));
    show.plan.settings.physics = false;
    let frames = 0..=(poses.len() / TICKS_PER_FRAME) as u32;
    let (mut tracks, error) = merged(
        &show,
        (0, &show.poses(&frames, &mut *simulate(&stand_in))?),
        units,
    );
    let standard = standard_names(rig);
    let in_mmd = |name: String| {
        standard
            .iter()
            .find(|(at, _)| rig.name(rig.morphs[**at].name) == name)
            .map_or(name, |it| it.1[1].into())
    };
    let others = Take {
        rig,
        poses: keyed,
        per_frame: TICKS_PER_FRAME,
    }
    .tracks(units, &[], &Tracks::new());
    tracks.extend(others.into_iter().map(|(channel, track)| match channel {
        Channel::Morph(name) => (Channel::Morph(in_mmd(name)), track),
        other => (other, track),
    }));
    Ok((tracks, error))
}

fn figure_clip(humanoid: &Humanoid, poses: &[Pose]) -> Clip {
    let (figures, mut frames, mut values) = (
        Vec::from_iter(poses.iter().map(|it| humanoid.figure(it))),
        Vec::new(),
        Vec::new(),
    );
    let mut spline = |property, part: HumanBone, own: Vec<f32>| Spline {
        property,
        target: part.index() as u32,
        name: Span::default(),
        interpolation: Spline::LINEAR,
        frames: Span::append(
            &mut frames,
            (0..poses.len()).map(|tick| tick as f32 / TICKS_PER_FRAME as f32),
        ),
        values: Span::append(&mut values, own),
    };
    let hips = figures
        .iter()
        .flat_map(|it| (it.0 / humanoid.limbs[0].offset.y).to_array());
    let mut splines = vec![spline(Spline::HIPS, HumanBone::HIPS, hips.collect())];
    for (at, limb) in humanoid.limbs.iter().enumerate() {
        splines.push(spline(
            Spline::HUMAN_ROTATION,
            limb.part,
            figures.iter().flat_map(|it| it.1[at].to_array()).collect(),
        ));
    }
    Clip {
        splines: splines.into(),
        spline_frames: frames.into(),
        spline_values: values.into(),
        ..Clip::default()
    }
}
