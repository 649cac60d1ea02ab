//! Animations: each channel becomes one spline, or one for each of its numbers.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use glam::{Affine3A, Quat, Vec3};
use troupe_protocol::FRAMES_PER_SECOND;
use troupe_protocol::pack::{Clip, HumanBone, Span, Spline};

use super::Draft;
use super::accessor::Accessor;
use super::json::Json;
use crate::error::Fault;
use crate::limits;
use crate::numbers::{INVALID, mend_rotation, zero_wild};
use crate::warnings::quoted;

/// The keys of a sampler, in motion frames.
struct Keys {
    interpolation: u32,
    frames: Vec<f32>,
    /// `width` floats for each value and each slope.
    values: Vec<f32>,
    width: usize,
}

/// What a node of a VRMA stands for.
#[derive(Clone, Copy)]
enum Role<'a> {
    Bone(HumanBone),
    Expression(&'a str),
    Gaze,
}

#[derive(Default)]
struct Builder {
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
        let animation = self.root.get("animations").at(0);
        let (roles, mut builder) = (self.roles(), Builder::default());
        for channel in animation.get("channels").items() {
            let node = channel.get("target").get("node").index();
            match node.and_then(|node| roles.get_key_value(&node)) {
                Some((&node, &role)) => {
                    self.add_role(animation, channel, node, role, &mut builder)?
                }
                None if is_vrma => {}
                None => self.add_channel(animation, channel, false, &mut builder)?,
            }
        }
        Ok(builder.finish(String::new()))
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
        let keys = self.keys(animation, channel, width * targets.len())?;
        for (place, target) in targets.enumerate() {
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

    fn keys(&mut self, animation: Json, channel: Json, width: usize) -> Result<Keys, Fault> {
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

    fn roles(&mut self) -> BTreeMap<usize, Role<'a>> {
        let vrma = self.root.extension("VRMC_vrm_animation");
        let bones = vrma.get("humanoid").get("humanBones").entries();
        let bones = bones.filter_map(|(name, at)| Some((at, Role::Bone(HumanBone::named(name)?))));
        let expressions = ["preset", "custom"].into_iter();
        let expressions = expressions.flat_map(|key| vrma.get("expressions").get(key).entries());
        let roles = bones
            .chain(expressions.map(|(name, at)| (at, Role::Expression(name))))
            .chain([(vrma.get("lookAt"), Role::Gaze)]);
        roles
            .filter_map(|(at, role)| Some((self.node(at.get("node"))?, role)))
            .collect()
    }

    /// Takes a VRMA's own rest pose out of its keys, which leaves those of a figure in a T.
    fn add_role(
        &mut self,
        animation: Json,
        channel: Json,
        node: usize,
        role: Role,
        builder: &mut Builder,
    ) -> Result<(), Fault> {
        let (property, target, name) = match (role, channel.get("target").get("path").text()) {
            (Role::Bone(bone), "rotation") => (Spline::HUMAN_ROTATION, bone.index(), bone.name()),
            (Role::Bone(HumanBone::HIPS), "translation") => (Spline::HIPS, 0, "hips"),
            (Role::Expression(name), "translation") => (Spline::EXPRESSION, 0, name),
            (Role::Gaze, "rotation") => (Spline::GAZE, 0, "lookAt"),
            _ => return Ok(()),
        };
        let mut keys = self.keys(animation, channel, width_of(property).max(3))?;
        let parent = self.rest.get(self.rig.bones[node].parent as usize);
        let (parent, own) = (*parent.unwrap_or(&Affine3A::IDENTITY), self.rest[node]);
        if property == Spline::HUMAN_ROTATION {
            let [parent, own] =
                [parent, own].map(|matrix| matrix.to_scale_rotation_translation().1);
            keys.change(|key, _| {
                (parent * Quat::from_slice(key) * own.conjugate()).write_to_slice(key)
            });
        } else if property == Spline::HIPS {
            if own.translation.y < 1e-3 {
                let subject = || "its hips rest on the floor".into();
                self.warnings.add("the motion plays on the spot", subject);
                return Ok(());
            }
            keys.change(|key, is_slope| {
                let place = match is_slope {
                    true => parent.transform_vector3(Vec3::from_slice(key)),
                    false => parent.transform_point3(Vec3::from_slice(key)),
                };
                (place / own.translation.y).write_to_slice(key);
            });
        }
        keys.values
            .iter_mut()
            .for_each(|value| _ = zero_wild(value));
        builder.add(property, target, name, &keys, 0..width_of(property))
    }
}

fn width_of(property: u32) -> usize {
    let spline = Spline {
        property,
        ..bytemuck::Zeroable::zeroed()
    };
    spline.width()
}

impl Keys {
    /// `change` gets each value and slope, and whether it is a slope.
    fn change(&mut self, mut change: impl FnMut(&mut [f32], bool)) {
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
    fn add(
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
