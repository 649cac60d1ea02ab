//! Sampling splines, and laying their values over the keyed ones.

use std::collections::BTreeMap;

use troupe_protocol::pack::{Clip, Rig, Span, Spline};

use crate::faces::Faces;
use crate::human::{Figure, Human};
use crate::keyed::{Keyed, mix_values};
use crate::math::{lerp, mix_rotations, unit};

/// The splines of a clip that fit a rig, with that rig's targets.
#[derive(Default)]
pub(crate) struct BoundSplines {
    splines: Vec<Spline>,
    moves_figure: bool,
}

/// Whether it moves a human figure, and not the bones of one rig.
pub(crate) fn is_of_figure(spline: &Spline) -> bool {
    matches!(
        spline.property,
        Spline::HUMAN_ROTATION | Spline::HIPS | Spline::GAZE
    )
}

/// Finds the targets of splines in one rig.
pub(crate) struct Targets<'a> {
    rig: &'a Rig,
    nodes: Named<'a>,
    morphs: Named<'a>,
    faces: Faces<'a>,
}

struct Named<'a> {
    names: Vec<&'a str>,
    indices: BTreeMap<&'a str, u32>,
}

impl<'a> Named<'a> {
    fn new(rig: &'a Rig, names: impl Iterator<Item = Span>) -> Self {
        let names: Vec<_> = names.map(|name| rig.name(name)).collect();
        let indices = names.iter().copied().zip(0..).collect();
        Self { names, indices }
    }

    fn find(&self, guess: u32, name: &str) -> Option<u32> {
        if self.names.get(guess as usize) == Some(&name) {
            return Some(guess);
        }
        self.indices.get(name).copied().filter(|_| !name.is_empty())
    }
}

impl<'a> Targets<'a> {
    pub fn new(rig: &'a Rig) -> Self {
        let nodes = rig.bones[..rig.nodes.len()].iter();
        Self {
            rig,
            nodes: Named::new(rig, nodes.map(|bone| bone.name)),
            morphs: Named::new(rig, rig.morphs.iter().map(|morph| morph.name)),
            faces: Faces::new(rig),
        }
    }

    pub fn find(&self, clip: &Clip, spline: &Spline) -> Option<u32> {
        let (target, name) = (spline.target, spline.name.text(&clip.text));
        match spline.property {
            Spline::TRANSLATION | Spline::ROTATION | Spline::SCALE => self.nodes.find(target, name),
            Spline::MORPH => self.morphs.find(target, name),
            Spline::EXPRESSION => self.faces.find(name).map(|morph| morph as u32),
            Spline::MATERIAL => {
                let values = size_of_val(&*self.rig.animated_materials) / size_of::<f32>();
                (!self.rig.nodes.is_empty() && (target as usize) < values).then_some(target)
            }
            _ => Some(target),
        }
    }
}

impl BoundSplines {
    pub fn new(rig: &Rig, clip: &Clip) -> Self {
        if clip.splines.is_empty() {
            return Self::default();
        }
        let targets = Targets::new(rig);
        let bind = |spline: &Spline| {
            let target = targets.find(clip, spline)?;
            // A rig of nodes leaves the figure to its stand-in.
            (rig.nodes.is_empty() || !is_of_figure(spline)).then_some(Spline { target, ..*spline })
        };
        let splines: Vec<_> = clip.splines.iter().filter_map(bind).collect();
        Self {
            moves_figure: splines.iter().any(is_of_figure),
            splines,
        }
    }

    pub fn lay_over(&self, clip: &Clip, human: &Human, keyed: &mut Keyed, frame: f32, weight: f32) {
        if self.splines.is_empty() {
            return;
        }
        let mut figure = Figure::UNTOUCHED;
        for spline in &self.splines {
            let target = spline.target as usize;
            let rotation = || unit(sample(clip, spline, frame));
            let mix = |values: &mut [f32], others: &[f32]| mix_values(values, others, weight);
            let (one, three) = (sample::<1>, sample::<3>);
            match spline.property {
                Spline::TRANSLATION => mix(
                    &mut keyed.nodes[target].translation,
                    &three(clip, spline, frame),
                ),
                Spline::SCALE => mix(&mut keyed.nodes[target].scale, &three(clip, spline, frame)),
                Spline::ROTATION => {
                    let own = &mut keyed.nodes[target].rotation;
                    *own = match weight == 1.0 {
                        true => rotation().to_array(),
                        false => mix_rotations((*own).into(), rotation(), weight).to_array(),
                    };
                }
                Spline::MATERIAL => mix(&mut keyed.materials[target..], &one(clip, spline, frame)),
                Spline::HUMAN_ROTATION => figure.rotations[target] = Some(rotation()),
                Spline::HIPS => figure.hips = Some(three(clip, spline, frame).into()),
                Spline::GAZE => figure.gaze = Some(rotation()),
                _ => mix(&mut keyed.morphs[target..], &one(clip, spline, frame)),
            }
        }
        if self.moves_figure {
            human.lay_over(&figure, keyed, weight);
        }
    }
}

/// `WIDTH` is the spline's.
fn sample<const WIDTH: usize>(clip: &Clip, spline: &Spline, frame: f32) -> [f32; WIDTH] {
    let frames = spline.frames.of(&clip.spline_frames);
    let values: &[[f32; WIDTH]] = spline.values.of(&clip.spline_values).as_chunks().0;
    let cubic = spline.interpolation == Spline::CUBIC;
    let value = |key: usize| values[if cubic { key * 3 + 1 } else { key }];
    let next = frames.partition_point(|&key| key <= frame);
    let last = next.saturating_sub(1);
    if next == 0 || next == frames.len() || spline.interpolation == Spline::STEP {
        return value(last);
    }
    let length = frames[next] - frames[last];
    let (t, from, to) = ((frame - frames[last]) / length, value(last), value(next));
    if cubic {
        let (leaving, arriving) = (values[last * 3 + 2], values[next * 3]);
        let (eased, bow) = (t * t * (3.0 - 2.0 * t), length * t * (1.0 - t));
        let at = |i: usize| {
            lerp(from[i], to[i], eased) + bow * (leaving[i] * (1.0 - t) - arriving[i] * t)
        };
        std::array::from_fn(at)
    } else if let (Some(&from), Some(&to)) = (from.first_chunk(), to.first_chunk()) {
        let rotation = mix_rotations(unit(from), unit(to), t).to_array();
        std::array::from_fn(|i| rotation[i])
    } else {
        std::array::from_fn(|i| lerp(from[i], to[i], t))
    }
}
