//! Animations: each channel becomes one spline, or one for each of its numbers.

use std::collections::HashSet;
use std::ops::Range;

use troupe_protocol::FRAMES_PER_SECOND;
use troupe_protocol::pack::{Clip, Span, Spline};

use super::Draft;
use super::accessor::Accessor;
use super::json::Json;
use crate::error::Fault;
use crate::limits;
use crate::numbers::{INVALID, mend_rotation, zero_wild};
use crate::warnings::{item, quoted};

const LATER_ANIMATIONS: &str = "a motion is the first animation of its file; these are not played";
const UNEVEN_WEIGHTS: &str = "tracks with too few or too many morph weights play those that fit";

/// The keys of a sampler, in motion frames.
pub(super) struct Keys {
    interpolation: u32,
    frames: Vec<f32>,
    /// `width` floats for each value and each slope.
    values: Vec<f32>,
    width: usize,
}

#[derive(Default)]
pub(super) struct Builder {
    text: Vec<u8>,
    splines: Vec<Spline>,
    frames: Vec<f32>,
    values: Vec<f32>,
    /// In this clip and in those before it.
    keys: u64,
    name_bytes: u64,
}

impl<'a> Draft<'a> {
    /// The model's own clips.
    pub(super) fn clips(&mut self) -> Result<Vec<Clip>, Fault> {
        let animations = self.root.get("animations").items();
        limits::CLIPS.check(animations.len() as u64)?;
        let (mut clips, mut titles, mut builder) = (Vec::new(), HashSet::new(), Builder::default());
        for (index, animation) in animations.enumerate() {
            let mut title = match animation.get("name").text() {
                "" => format!("animation_{index}"),
                name => limits::shortened(name, limits::NAME_CHARS),
            };
            while !titles.insert(title.clone()) {
                title = format!("{title}_{index}");
            }
            for channel in animation.get("channels").items() {
                self.add_channel(animation, channel, true, &mut builder)?;
            }
            clips.push(builder.finish(title));
        }
        Ok(clips)
    }

    /// The first animation, as a motion for other models.
    pub(super) fn motion(&mut self, is_vrma: bool) -> Result<Clip, Fault> {
        let animations = self.root.get("animations");
        for (index, later) in animations.items().enumerate().skip(1) {
            let subject = || item("animation", index, later.get("name").text());
            self.warnings.add(LATER_ANIMATIONS, subject);
        }
        let (animation, mut builder) = (animations.at(0), Builder::default());
        for channel in animation.get("channels").items().filter(|_| !is_vrma) {
            self.add_channel(animation, channel, false, &mut builder)?;
        }
        self.add_figure(animation, &mut builder)?;
        let mut clip = builder.finish(String::new());
        if self.root.get("extras").get("physics").text() == "keyed" {
            clip.simulated = vec![1].into();
        }
        let rests = Vec::from_iter(self.rig.nodes.iter().map(|node| node.translation.into()));
        Ok(if self.is_of_mmd() {
            super::mmd_skeleton::with_bone_tracks(clip, &rests)
        } else {
            clip
        })
    }

    /// Whether it was baked from a model of MMD's kind.
    pub(super) fn is_of_mmd(&self) -> bool {
        self.root.get("extras").get("skeleton").text() == "mmd"
    }

    /// Materials have no names to bind by, so only a model's `own` clips move them.
    fn add_channel(
        &mut self,
        animation: Json,
        channel: Json,
        own: bool,
        builder: &mut Builder,
    ) -> Result<(), Fault> {
        let target = channel.get("target");
        let pointer = match target.get("path").text() {
            "pointer" => target
                .extension("KHR_animation_pointer")
                .get("pointer")
                .text()
                .into(),
            path => format!(
                "/nodes/{}/{path}",
                target.get("node").index().unwrap_or(usize::MAX)
            ),
        };
        let Some((property, targets)) = self.resolve(&pointer, own) else {
            let subject = || quoted(&pointer);
            self.warnings.add(
                "tracks that move nothing that Troupe has were left out",
                subject,
            );
            return Ok(());
        };
        let width = width_of(property);
        let count = match property {
            Spline::MORPH => self.weights_per_key(animation, channel),
            _ => None,
        };
        let count = count.unwrap_or(targets.len());
        if count != targets.len() {
            self.warnings.add(UNEVEN_WEIGHTS, || quoted(&pointer));
        }
        let keys = self.keys(animation, channel, width * count)?;
        for (place, target) in targets.take(count).enumerate() {
            let name = match property {
                Spline::MATERIAL => Span::default(),
                Spline::MORPH => self.morphs[target].name,
                _ => self.rig.bones[target].name,
            };
            let part = place * width..(place + 1) * width;
            builder.add(property, target, name.text(&self.text), &keys, part)?;
        }
        Ok(())
    }

    /// The property and the targets that a JSON pointer names.
    fn resolve(&mut self, pointer: &str, own: bool) -> Option<(u32, Range<usize>)> {
        let mut parts = pointer.strip_prefix('/')?.splitn(3, '/');
        let (array, index, path) = (parts.next()?, parts.next()?.parse().ok()?, parts.next()?);
        if array == "materials" && own {
            return Some((Spline::MATERIAL, self.materials.animate_path(index, path)?));
        }
        let mut morphs = self
            .node_morphs
            .get(index)
            .filter(|_| array == "nodes")?
            .range();
        Some(match path {
            "translation" => (Spline::TRANSLATION, index..index + 1),
            "rotation" => (Spline::ROTATION, index..index + 1),
            "scale" => (Spline::SCALE, index..index + 1),
            "weights" if !morphs.is_empty() => (Spline::MORPH, morphs),
            _ => {
                let morph = morphs.nth(path.strip_prefix("weights/")?.parse().ok()?)?;
                (Spline::MORPH, morph..morph + 1)
            }
        })
    }

    /// How many weights each key of a channel has, if that can be told.
    fn weights_per_key(&self, animation: Json, channel: Json) -> Option<usize> {
        let sampler = animation.get("samplers").item(channel.get("sampler"));
        let [input, output] =
            ["input", "output"].map(|key| self.root.get("accessors").item(sampler.get(key)));
        let parts = if sampler.get("interpolation").text() == "CUBICSPLINE" {
            3
        } else {
            1
        };
        let (values, numbers) = (
            input.get("count").index()? * parts,
            output.get("count").index()?,
        );
        let fits = output.get("type").text() == "SCALAR" && numbers.checked_rem(values)? == 0;
        fits.then(|| numbers / values).filter(|&count| count > 0)
    }

    pub(super) fn keys(
        &mut self,
        animation: Json,
        channel: Json,
        width: usize,
    ) -> Result<Keys, Fault> {
        let sampler = animation.get("samplers").item(channel.get("sampler"));
        let (interpolation, parts) = match sampler.get("interpolation").text() {
            "STEP" => (Spline::STEP, 1),
            "CUBICSPLINE" => (Spline::CUBIC, 3),
            _ => (Spline::LINEAR, 1),
        };
        let input = Accessor::new(self.document, sampler.get("input"), &[1], limits::KEYS)?;
        let output = Accessor::new(
            self.document,
            sampler.get("output"),
            &[1, width],
            limits::KEYS,
        )?;
        let count = input.count * parts * width / output.width;
        let (mut values, mut frames) = (output.of_count(count)?.floats()?, input.floats()?);
        let subject = || format!("animation {}", quoted(animation.get("name").text()));
        let numbers = values.iter_mut().chain(&mut frames);
        if numbers.fold(false, |wild, number| wild | zero_wild(number)) {
            self.warnings.add(INVALID, subject);
        }
        if !frames.is_sorted() {
            self.warnings
                .add("keys that go back in time were moved up", subject);
        }
        let mut latest = f32::MIN;
        for frame in &mut frames {
            latest = latest.max(*frame * FRAMES_PER_SECOND as f32);
            *frame = latest;
        }
        let mut keys = Keys {
            interpolation,
            frames,
            values,
            width,
        };
        keys.change(|numbers, is_slope| {
            let slope = numbers.iter_mut().filter(|_| is_slope);
            slope.for_each(|number| *number /= FRAMES_PER_SECOND as f32);
        });
        Ok(keys)
    }
}

pub(super) fn width_of(property: u32) -> usize {
    let spline = Spline {
        property,
        ..bytemuck::Zeroable::zeroed()
    };
    spline.width()
}

impl Keys {
    /// The value of each key, without its slopes.
    pub fn values(&self) -> impl Iterator<Item = &[f32]> {
        let cubic = usize::from(self.interpolation == Spline::CUBIC);
        let rows = self.values.chunks_exact(self.width);
        rows.skip(cubic).step_by(1 + 2 * cubic)
    }

    /// `change` gets each value and slope, and whether it is a slope.
    pub fn change(&mut self, mut change: impl FnMut(&mut [f32], bool)) {
        for (index, numbers) in self.values.chunks_exact_mut(self.width).enumerate() {
            change(
                numbers,
                self.interpolation == Spline::CUBIC && index % 3 != 1,
            );
        }
    }
}

impl Builder {
    /// The spline takes `part` of each value.
    pub fn add(
        &mut self,
        property: u32,
        target: usize,
        name: &str,
        keys: &Keys,
        part: Range<usize>,
    ) -> Result<(), Fault> {
        if keys.frames.is_empty() {
            return Ok(());
        }
        self.keys += keys.frames.len() as u64;
        limits::KEYS.check(self.keys)?;
        limits::TRACKS.check(self.splines.len() as u64 + 1)?;
        self.name_bytes += name.len() as u64;
        limits::TRACK_NAME_BYTES.check(self.name_bytes)?;
        let values = keys.values.chunks_exact(keys.width);
        let values = values.flat_map(|value| value[part.clone()].iter().copied());
        let values = Span::append(&mut self.values, values);
        if part.len() == 4 && keys.interpolation != Spline::CUBIC {
            let rotations = self.values[values.range()].as_chunks_mut().0;
            rotations
                .iter_mut()
                .for_each(|rotation| _ = mend_rotation(rotation));
        }
        self.splines.push(Spline {
            property,
            target: target as u32,
            name: Span::append(&mut self.text, name.bytes()),
            interpolation: keys.interpolation,
            frames: Span::append(&mut self.frames, keys.frames.iter().copied()),
            values,
        });
        Ok(())
    }

    /// Leaves it ready for the next clip.
    fn finish(&mut self, title: String) -> Clip {
        use std::mem::take;
        Clip {
            text: take(&mut self.text).into(),
            title: title.into_bytes().into(),
            splines: take(&mut self.splines).into(),
            spline_frames: take(&mut self.frames).into(),
            spline_values: take(&mut self.values).into(),
            ..Clip::default()
        }
    }
}
