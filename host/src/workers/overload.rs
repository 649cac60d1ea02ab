//! Notices that the workers are short of CPU time, and keeps as many playing as the cores can carry.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use troupe_protocol::TICKS_PER_SECOND;

use super::instance::Instance;
use super::slot::Slot;
use crate::log;

const TICKS_BETWEEN_LOOKS: u64 = 60;
/// A look is bad if a quarter of the models, and two at least, had this many stale frames; or if as
/// many were late while the workers need more than their share.
const MISSED_FRAMES: u64 = 6;
/// One bad look may be a seek.
const BAD_LOOKS: u32 = 3;
/// What a model costs each tick beside its step: the host's work for it, and waking its worker.
const OVERHEAD: Duration = Duration::from_micros(15);
/// The rest of the cores is for drawing, for restarts and for other programs.
const WORKERS_SHARE: f64 = 0.7;

#[derive(Default)]
pub struct Overload {
    next_look: u64,
    late_before: u64,
    bad_looks: u32,
    /// For as long as it lasts.
    pub complaint: Option<String>,
}

/// The share of a core that it needs.
fn demand(instance: &Instance) -> Option<f64> {
    let step = instance.supervisor.as_ref()?.demand()?;
    Some((step + OVERHEAD).as_secs_f64() * TICKS_PER_SECOND)
}

/// The models that the cores cannot carry.
pub struct Excess {
    /// Their indices.
    pub slots: Vec<usize>,
    /// How many others have workers.
    pub kept: usize,
    pub why: String,
}

impl Overload {
    /// `late_frames` counts those of the whole show.
    pub fn look(
        &mut self,
        slots: &mut [Slot],
        tick: u64,
        late_frames: u64,
        cores: usize,
    ) -> Option<Excess> {
        if tick < self.next_look {
            return None;
        }
        self.next_look = tick + TICKS_BETWEEN_LOOKS;
        let (mut models, mut starved, mut needed) = (0, 0, 0.0);
        for instance in slots.iter_mut().filter_map(|slot| slot.instance.as_mut()) {
            let stale = instance.counters.stale_frames.load(Relaxed);
            let lately = stale - std::mem::replace(&mut instance.stale_before, stale);
            if let Some(demand) = demand(instance) {
                models += 1;
                starved += usize::from(lately >= MISSED_FRAMES);
                needed += demand;
            }
        }
        let budget = WORKERS_SHARE * cores as f64;
        // Enough workers starve the host too, and its clock then waits with them.
        let late = late_frames - std::mem::replace(&mut self.late_before, late_frames);
        if starved < (models / 4).max(2) && (late < MISSED_FRAMES || needed <= budget) {
            (self.bad_looks, self.complaint) = (0, None);
            return None;
        }
        self.bad_looks += 1;
        if self.bad_looks < BAD_LOOKS {
            return None;
        }
        if needed > budget {
            let wanted = (needed / WORKERS_SHARE).ceil();
            let why = format!(
                "too few CPU cores: {models} models need {wanted}, and Troupe has {cores}. \
                 Take some out, turn their physics off, or make them a [[crowd]]"
            );
            self.bad_looks = 0;
            return Some(excess(slots, budget, why));
        } else if self.complaint.is_none() {
            let complaint = format!(
                "too few free CPU cores: the workers need {needed:.2} of {cores}, but do not get \
                 it. Other programs, or drawing without a GPU, take the time. Close some, or take models out"
            );
            log::warn(&complaint);
            self.complaint = Some(complaint);
        }
        None
    }
}

/// The first models that fit within `budget` cores are kept.
fn excess(slots: &[Slot], budget: f64, why: String) -> Excess {
    let (mut needed, mut kept, mut excess) = (0.0, 0, Vec::new());
    let has_worker = |it: &&Instance| it.supervisor.is_some() && it.is_admitted();
    for (index, slot) in slots.iter().enumerate() {
        if let Some(instance) = slot.instance.as_ref().filter(has_worker) {
            needed += demand(instance).unwrap_or(0.0);
            match needed <= budget || kept == 0 {
                true => kept += 1,
                false => excess.push(index),
            }
        }
    }
    Excess {
        slots: excess,
        kept,
        why,
    }
}
