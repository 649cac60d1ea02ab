//! Who takes part in a frame, and in which batch.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use glam::Mat4;

use crate::batch::Batch;
use crate::crowd::{Clock, Resident};
use crate::model::Model;
use crate::passes::{Batches, Layouts, Rank};
use crate::placed::Placed;
use crate::records::Draft;
use crate::{CrowdId, Frame, Gpu, Instance, ModelId, crew};

/// A model, and a place among its batches.
pub(crate) type BatchKey = (ModelId, usize);

pub(crate) struct Lineup<'a> {
    models: &'a BTreeMap<ModelId, Model>,
    /// The instances, with the copies of each model together, and then a stand-in for each muster.
    pub placed: Vec<Placed<'a>>,
    musters: Vec<Muster<'a>>,
}

/// The members of a crowd that would fill one batch.
struct Muster<'a> {
    crowd: &'a Resident,
    first_extra: u32,
    extras: u32,
    clock: Clock,
}

impl<'a> Lineup<'a> {
    /// Leaves out what has not yet reached the GPU.
    pub fn new(
        frame: &Frame<'a>,
        models: &'a BTreeMap<ModelId, Model>,
        crowds: &'a BTreeMap<CrowdId, Resident>,
        drafts: &'a mut Vec<Draft>,
    ) -> Self {
        drafts.resize(frame.instances.len(), Draft::default());
        let ready = |id| models.get(&id).filter(|model| model.is_ready());
        let mut firsts = BTreeMap::new();
        for (at, instance) in frame.instances.iter().enumerate() {
            firsts.entry(instance.model).or_insert(at);
        }
        let placed = crew::share(drafts, |(at, draft)| {
            let instance = &frame.instances[at];
            Placed::new(instance, &ready(instance.model)?.prepared, draft)
        });
        let mut placed = Vec::from_iter(placed.into_iter().flatten());
        placed.sort_by_key(|copy| firsts[&copy.instance.model]);
        let mut lineup = Self {
            models,
            placed,
            musters: Vec::new(),
        };
        for (id, motion_frame) in frame.crowds {
            if let Some(crowd) = crowds.get(id)
                && crowd.uploads.is_done()
                && ready(crowd.model).is_some()
            {
                lineup.muster(crowd, Clock::at(*motion_frame));
            }
        }
        lineup
    }

    fn muster(&mut self, crowd: &'a Resident, clock: Clock) {
        let repertoire = &crowd.crowd.repertoire;
        let at_rest = Instance {
            model: crowd.model,
            placement: Mat4::IDENTITY,
            from: &repertoire.rest,
            to: &repertoire.rest,
            blend: 0.0,
        };
        for &(first_extra, extras, extent) in &crowd.ranks {
            if let Some(stand_in) = Placed::within(at_rest, &repertoire.model, extent) {
                self.placed.push(stand_in);
                self.musters.push(Muster {
                    crowd,
                    first_extra,
                    extras,
                    clock,
                });
            }
        }
    }

    /// Fills batches with all that some view sees, and returns them in drawing order, with the work
    /// that they leave to the animate pass.
    pub fn stage(
        mut self,
        gpu: &Gpu,
        layouts: &Layouts,
        kept: &'a mut BTreeMap<BatchKey, Batch>,
    ) -> (Box<Batches<'a>>, Vec<Rank<'a>>) {
        let stand_ins = self
            .placed
            .split_off(self.placed.len() - self.musters.len());
        let mut musters = Vec::from_iter(self.musters.into_iter().zip(stand_ins));
        musters.retain(|(_, at_rest)| at_rest.views != 0);
        self.placed.retain(|copy| copy.views != 0);

        let mut keys = Vec::new();
        for copies in (self.placed).chunk_by_mut(|a, b| a.instance.model == b.instance.model) {
            let id = copies[0].instance.model;
            let model = &self.models[&id];
            // The farthest come first, so that they show through what is sheer in the nearer ones.
            copies.sort_by_key(|copy| Reverse(copy.level));
            for (at, copies) in batchfuls(copies, &model.batch_limits).enumerate() {
                let old = kept.remove(&(id, at));
                kept.insert((id, at), Batch::stage(old, gpu, layouts, model, copies));
                keys.push((id, at));
            }
        }
        let first_rank = keys.len();
        for (muster, at_rest) in &musters {
            let id = at_rest.instance.model;
            let key = (id, keys.iter().filter(|key| key.0 == id).count());
            let (old, members) = (kept.remove(&key), (at_rest, muster.extras));
            kept.insert(
                key,
                Batch::muster(old, gpu, layouts, &self.models[&id], members),
            );
            keys.push(key);
        }

        let kept = &*kept;
        let batches = Box::from_iter(keys.iter().map(|key| (&self.models[&key.0], &kept[key])));
        let ranks = musters.iter().zip(&batches[first_rank..]);
        let ranks = Vec::from_iter(ranks.map(|((muster, at_rest), (_, batch))| Rank {
            crowd: muster.crowd,
            first_extra: muster.first_extra,
            clock: muster.clock,
            error: at_rest.model.levels.error(at_rest.level),
            batch,
        }));
        (batches, ranks)
    }
}

/// Splits copies, coarsest first, by the most that a batch holds at each level.
fn batchfuls<'a, 'b>(
    mut copies: &'b [Placed<'a>],
    limits: &[usize],
) -> impl Iterator<Item = &'b [Placed<'a>]> {
    std::iter::from_fn(move || {
        let fits = |(at, copy): &(usize, &Placed)| *at < limits[copy.level];
        let count = copies.iter().enumerate().take_while(fits).count();
        copies.split_off(..count).filter(|it| !it.is_empty())
    })
}
