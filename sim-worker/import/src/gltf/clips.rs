//! Animations: each channel becomes one spline, or one for each of its numbers.

use std::collections::HashSet;
use std::ops::Range;

use troupe_protocol::pack::{Clip, Spline};

use super::document::Document;
use super::json::Json;
use super::materials::Materials;
use super::morphs::Morphs;
use super::nodes::Nodes;
use super::splines::{Builder, Keys, width_of};
use super::{mmd_skeleton, vrma};
use crate::error::Fault;
use crate::limits;
use crate::warnings::{Warnings, numbered, quoted};

const LATER_ANIMATIONS: &str = "a motion is the first animation of its file; these are not played";
const UNEVEN_WEIGHTS: &str = "tracks with too few or too many morph weights play those that fit";

pub(super) struct ClipReader<'a> {
    pub document: &'a Document<'a>,
    pub nodes: &'a Nodes,
    pub morphs: &'a Morphs<'a>,
    /// Materials have no names to bind by, so only a model's own clips move them.
    pub materials: Option<&'a mut Materials>,
    pub warnings: &'a mut Warnings,
}

impl ClipReader<'_> {
    /// The model's own clips.
    pub fn all(mut self) -> Result<Vec<Clip>, Fault> {
        let animations = self.document.root().get("animations").items();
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
                self.add_channel(animation, channel, &mut builder)?;
            }
            clips.push(builder.finish(title));
        }
        Ok(clips)
    }

    /// The first animation, as a motion for other models.
    pub fn motion(mut self, is_vrma: bool) -> Result<Clip, Fault> {
        let root = self.document.root();
        let animations = root.get("animations");
        for (index, later) in animations.items().enumerate().skip(1) {
            let subject = || format!("animation {}", numbered(index, later.get("name").text()));
            self.warnings.add(LATER_ANIMATIONS, subject);
        }
        let (animation, mut builder) = (animations.at(0), Builder::default());
        for channel in animation.get("channels").items().filter(|_| !is_vrma) {
            self.add_channel(animation, channel, &mut builder)?;
        }
        vrma::add_tracks(
            self.document,
            self.nodes,
            animation,
            &mut builder,
            self.warnings,
        )?;
        let mut clip = builder.finish(String::new());
        if root.get("extras").get("physics").text() == "keyed" {
            clip.simulated = vec![1].into();
        }
        let rests = Vec::from_iter(self.nodes.locals.iter().map(|node| node.translation.into()));
        Ok(if mmd_skeleton::is_in(root) {
            mmd_skeleton::with_bone_tracks(clip, &rests)
        } else {
            clip
        })
    }

    fn add_channel(
        &mut self,
        animation: Json,
        channel: Json,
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
        let Some((property, targets)) = self.resolve(&pointer) else {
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
        let keys = Keys::read(
            self.document,
            animation,
            channel,
            width * count,
            self.warnings,
        )?;
        for (place, target) in targets.take(count).enumerate() {
            let name = match property {
                Spline::MATERIAL => "",
                Spline::MORPH => self.morphs.names[target].as_str(),
                _ => self.nodes.bones[target].name.text(&self.nodes.text),
            };
            let part = place * width..(place + 1) * width;
            builder.add(property, target, name, &keys, part)?;
        }
        Ok(())
    }

    /// The property and the targets that a JSON pointer names.
    fn resolve(&mut self, pointer: &str) -> Option<(u32, Range<usize>)> {
        let mut parts = pointer.strip_prefix('/')?.splitn(3, '/');
        let (array, index, path) = (parts.next()?, parts.next()?.parse().ok()?, parts.next()?);
        if array == "materials" {
            let floats = self.materials.as_mut()?.animate_path(index, path)?;
            return Some((Spline::MATERIAL, floats));
        }
        let mut morphs = self
            .morphs
            .of_nodes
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
        let [input, output] = ["input", "output"]
            .map(|key| self.document.root().get("accessors").item(sampler.get(key)));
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
}
