//! Notices that the workers are short of CPU time, and keeps as many playing as the cores can carry.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use troupe_protocol::TICKS_PER_SECOND;

use super::actor::Actor;
use super::{Director, Mode};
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
pub struct Strain {
    next_look: u64,
    late_before: u64,
    bad_looks: u32,
    /// For as long as it lasts.
    pub complaint: Option<String>,
}

/// The share of a core that it needs.
fn demand(actor: &Actor) -> Option<f64> {
    let step = actor.supervisor.as_ref()?.demand()?;
    Some((step + OVERHEAD).as_secs_f64() * TICKS_PER_SECOND)
}

impl Director {
    pub(super) fn watch_strain(&mut self) {
        if self.options.mode == Mode::Film || self.tick < self.strain.next_look {
            return;
        }
        self.strain.next_look = self.tick + TICKS_BETWEEN_LOOKS;
        let (mut models, mut starved, mut needed) = (0, 0, 0.0);
        for actor in self.roles.iter_mut().filter_map(|role| role.actor.as_mut()) {
            let stale = actor.gauges.stale_frames.load(Relaxed);
            let lately = stale - std::mem::replace(&mut actor.stale_before, stale);
            if let Some(demand) = demand(actor) {
                models += 1;
                starved += usize::from(lately >= MISSED_FRAMES);
                needed += demand;
            }
        }
        let cores = self.gate.cores;
        let budget = WORKERS_SHARE * cores as f64;
        // Enough workers starve the host too, and its clock then waits with them.
        let late =
            self.frames.late - std::mem::replace(&mut self.strain.late_before, self.frames.late);
        if starved < (models / 4).max(2) && (late < MISSED_FRAMES || needed <= budget) {
            (self.strain.bad_looks, self.strain.complaint) = (0, None);
            return;
        }
        self.strain.bad_looks += 1;
        if self.strain.bad_looks < BAD_LOOKS {
            return;
        }
        if needed > budget {
            let wanted = (needed / WORKERS_SHARE).ceil();
            self.send_off(
                budget,
                format!(
                    "too few CPU cores: {models} models need {wanted}, and Troupe has {cores}. \
                     Take some out, turn their physics off, or make them a [[crowd]]"
                ),
            );
        } else if self.strain.complaint.is_none() {
            let complaint = format!(
                "too few free CPU cores: the workers need {needed:.2} of {cores}, but do not get \
                 it. Other programs, or drawing without a GPU, take the time"
            );
            log::warn(&complaint);
            self.strain.complaint = Some(complaint);
        }
    }

    /// Keeps the first models that fit within `budget` cores. The others queue at the gate again.
    fn send_off(&mut self, budget: f64, why: String) {
        let (mut needed, mut kept) = (0.0, 0);
        for role in &mut self.roles {
            let has_worker = |actor: &&Actor| actor.supervisor.is_some() && actor.is_admitted();
            let Some(actor) = role.actor.as_ref().filter(has_worker) else {
                continue;
            };
            needed += demand(actor).unwrap_or(0.0);
            if needed <= budget || kept == 0 {
                kept += 1;
            } else if let Some(actor) = role.actor.take() {
                role.remember(&actor);
                role.on_stage = false;
                self.departures.push(actor);
                self.departures.extend(role.outgoing.take());
            }
        }
        log::warn(format_args!("only {kept} models go on playing: {why}"));
        self.gate.limit_to(kept, why);
        (self.strain.bad_looks, self.scene_changed) = (0, true);
    }
}
