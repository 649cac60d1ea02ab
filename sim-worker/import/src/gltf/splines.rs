//! The keys of an animation's sampler, and the splines of a clip that are made of them.

use std::ops::Range;

use troupe_protocol::FRAMES_PER_SECOND;
use troupe_protocol::pack::{Clip, Span, Spline};

use super::accessor::Accessor;
use super::document::Document;
use super::json::Json;
use crate::error::Fault;
use crate::limits;
use crate::numbers::{INVALID, repair_rotation, zero_wild};
use crate::warnings::{Warnings, quoted};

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

pub(super) fn width_of(property: u32) -> usize {
    let spline = Spline {
        property,
        ..bytemuck::Zeroable::zeroed()
    };
    spline.width()
}

impl Keys {
    pub fn read(
        document: &Document,
        animation: Json,
        channel: Json,
        width: usize,
        warnings: &mut Warnings,
    ) -> Result<Self, Fault> {
        let sampler = animation.get("samplers").item(channel.get("sampler"));
        let (interpolation, parts) = match sampler.get("interpolation").text() {
            "STEP" => (Spline::STEP, 1),
            "CUBICSPLINE" => (Spline::CUBIC, 3),
            _ => (Spline::LINEAR, 1),
        };
        let input = Accessor::new(document, sampler.get("input"), &[1], limits::KEYS)?;
        let output = Accessor::new(document, sampler.get("output"), &[1, width], limits::KEYS)?;
        let count = input.count * parts * width / output.width;
        let (mut values, mut frames) = (output.of_count(count)?.floats()?, input.floats()?);
        let subject = || format!("animation {}", quoted(animation.get("name").text()));
        let numbers = values.iter_mut().chain(&mut frames);
        if numbers.fold(false, |wild, number| wild | zero_wild(number)) {
            warnings.add(INVALID, subject);
        }
        if !frames.is_sorted() {
            warnings.add("keys that go back in time were moved up", subject);
        }
        let mut latest = f32::MIN;
        for frame in &mut frames {
            latest = latest.max(*frame * FRAMES_PER_SECOND as f32);
            *frame = latest;
        }
        let mut keys = Self {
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
                .for_each(|rotation| _ = repair_rotation(rotation));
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
    pub fn finish(&mut self, title: String) -> Clip {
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
