//! Collects the instances and crowds of a frame, and splits them into batches.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use glam::Mat4;

use super::batch::Batch;
use super::blended_pose::BlendedPose;
use super::fill::limit_in_units;
use super::frame::{CrowdInstance, Frame, Instance, Style};
use super::item::DrawItem;
use crate::assets::crowd::CrowdId;
use crate::assets::crowd::buffers::GpuCrowd;
use crate::assets::model::{GpuModel, ModelId};
use crate::gpu::Gpu;
use crate::gpu::layouts::Layouts;
use crate::parallel;

/// A model, and a place among its batches.
pub(crate) type BatchKey = (ModelId, usize);

/// The batches of a frame, in drawing order.
pub(crate) type Batches<'a> = [(&'a GpuModel, &'a Batch)];

/// A motion frame as the GPU counts it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Clock {
    frames: u32,
    /// The part of a frame, in 65,536ths.
    fraction: u32,
}

impl Clock {
    pub fn at(frame: f64) -> Self {
        let steps = (frame * 65_536.0).round() as i64;
        Self {
            frames: (steps >> 16) as u32,
            fraction: steps as u32 & 0xffff,
        }
    }
}

/// Work for the animate pass: the members of one crowd that fill one batch.
pub(crate) struct AnimateJob<'a> {
    pub crowd: &'a GpuCrowd,
    pub first_member: u32,
    pub clock: Clock,
    /// The error of the batch's level of detail.
    pub error: f32,
    pub batch: &'a Batch,
}

pub(crate) struct DrawList<'a> {
    models: &'a BTreeMap<ModelId, GpuModel>,
    /// The instances, with the copies of each model together, and then a proxy for each chunk.
    pub items: Vec<DrawItem<'a>>,
    chunks: Vec<CrowdChunk<'a>>,
}

/// The members of a crowd that would fill one batch.
struct CrowdChunk<'a> {
    crowd: &'a GpuCrowd,
    first_member: u32,
    members: u32,
    clock: Clock,
}

impl<'a> DrawList<'a> {
    /// Leaves out what has not yet reached the GPU.
    pub fn new(
        frame: &Frame<'a>,
        models: &'a BTreeMap<ModelId, GpuModel>,
        crowds: &'a BTreeMap<CrowdId, GpuCrowd>,
        blended_poses: &'a mut Vec<BlendedPose>,
    ) -> Self {
        blended_poses.resize(frame.instances.len(), BlendedPose::default());
        let ready = |id| models.get(&id).filter(|model| model.is_ready());
        let mut firsts = BTreeMap::new();
        for (at, instance) in frame.instances.iter().enumerate() {
            firsts.entry(instance.model).or_insert(at);
        }
        let items = parallel::parallel_map(blended_poses, |(at, blended)| {
            let instance = &frame.instances[at];
            DrawItem::new((at, instance), &ready(instance.model)?.prepared, blended)
        });
        let mut items = Vec::from_iter(items.into_iter().flatten());
        items.sort_by_key(|item| firsts[&item.instance.model]);
        let mut list = Self {
            models,
            items,
            chunks: Vec::new(),
        };
        for (source, shown) in (frame.instances.len()..).zip(frame.crowds) {
            if let Some(crowd) = crowds.get(&shown.crowd)
                && crowd.uploads.is_done()
                && ready(crowd.model).is_some()
            {
                list.add_crowd(source, shown, crowd);
            }
        }
        list
    }

    fn add_crowd(&mut self, source: usize, shown: &CrowdInstance, crowd: &'a GpuCrowd) {
        let crowd_clips = &crowd.crowd.clips;
        let at_rest = Instance {
            model: crowd.model,
            placement: Mat4::IDENTITY,
            from: &crowd_clips.rest,
            to: &crowd_clips.rest,
            blend: 0.0,
            fill_limit: None,
            style: Style::default(),
        };
        let clock = Clock::at(shown.motion_frame);
        for &(first_member, members, extent) in &crowd.chunks {
            let share = members as f32 / crowd.crowd.count() as f32;
            let at_rest = Instance {
                fill_limit: shown.fill_limit.map(|limit| limit * share),
                ..at_rest
            };
            if let Some(proxy) = DrawItem::within((source, at_rest), &crowd_clips.model, extent) {
                self.items.push(proxy);
                self.chunks.push(CrowdChunk {
                    crowd,
                    first_member,
                    members,
                    clock,
                });
            }
        }
    }

    /// Fills batches with all that some view sees, and returns them in drawing order, with the work
    /// that they leave to the animate pass. A batch's time is charged to the one that `payer` gives for
    /// its model and its place in that order.
    pub fn stage(
        mut self,
        gpu: &Gpu,
        layouts: &Layouts,
        kept: &'a mut BTreeMap<BatchKey, Batch>,
        payer: impl Fn(ModelId, usize) -> Option<usize>,
    ) -> (Box<Batches<'a>>, Vec<AnimateJob<'a>>) {
        let proxies = self.items.split_off(self.items.len() - self.chunks.len());
        let mut chunks = Vec::from_iter(self.chunks.into_iter().zip(proxies));
        chunks.retain(|(_, at_rest)| at_rest.views != 0);
        self.items.retain(|item| item.views != 0);

        let mut keys = Vec::new();
        for copies in (self.items).chunk_by_mut(|a, b| a.instance.model == b.instance.model) {
            let id = copies[0].instance.model;
            let model = &self.models[&id];
            // The farthest come first, so that they show through nearer translucent ones.
            copies.sort_by_key(|item| (style_of(item), Reverse(item.level), limit_of(item)));
            for (at, copies) in split_into_batches(copies, &model.batch_limits).enumerate() {
                let old = kept.remove(&(id, at));
                kept.insert((id, at), Batch::stage(old, gpu, layouts, model, copies));
                keys.push((id, at));
            }
        }
        let first_job = keys.len();
        for (chunk, at_rest) in &chunks {
            let id = at_rest.instance.model;
            let key = (id, keys.iter().filter(|key| key.0 == id).count());
            let (old, chunk_members) = (kept.remove(&key), (at_rest, chunk.members));
            kept.insert(
                key,
                Batch::stage_crowd(old, gpu, layouts, &self.models[&id], chunk_members),
            );
            keys.push(key);
        }

        for (index, key) in keys.iter().enumerate() {
            kept.entry(*key)
                .and_modify(|batch| (batch.model, batch.payer) = (key.0, payer(key.0, index)));
        }
        let kept = &*kept;
        let batches = Box::from_iter(keys.iter().map(|key| (&self.models[&key.0], &kept[key])));
        let jobs = chunks.iter().zip(&batches[first_job..]);
        let jobs = Vec::from_iter(jobs.map(|((chunk, at_rest), (_, batch))| AnimateJob {
            crowd: chunk.crowd,
            first_member: chunk.first_member,
            clock: chunk.clock,
            error: at_rest.model.levels.error(at_rest.level),
            batch,
        }));
        (batches, jobs)
    }
}

fn style_of(item: &DrawItem) -> impl Ord + use<> {
    item.instance.style.batch_key()
}

fn limit_of(item: &DrawItem) -> u32 {
    limit_in_units(item.instance.fill_limit)
}

/// Splits copies, coarsest first, by the most that a batch holds at each level. A batch has one
/// fill limit and one style.
fn split_into_batches<'a, 'b>(
    mut copies: &'b [DrawItem<'a>],
    limits: &[usize],
) -> impl Iterator<Item = &'b [DrawItem<'a>]> {
    std::iter::from_fn(move || {
        let fits = |(at, item): &(usize, &DrawItem)| {
            *at < limits[item.level]
                && limit_of(item) == limit_of(&copies[0])
                && style_of(item) == style_of(&copies[0])
        };
        let count = copies.iter().enumerate().take_while(fits).count();
        copies.split_off(..count).filter(|it| !it.is_empty())
    })
}
