//! The packs that a worker's plans name by id.

use std::collections::{HashMap, HashSet};

use crate::Plan;
use crate::message::Growing;
use crate::pack::{Clip, Rig};

#[derive(Default)]
pub(super) struct HeldPacks {
    pub clips: HashMap<u64, Clip>,
    pub rigs: HashMap<u64, Rig>,
}

impl HeldPacks {
    /// Gives each plan its packs, and lets go of those that none names. `None` if one is malformed.
    pub fn resolve(
        &mut self,
        plans: &[(Growing<Plan>, Vec<u64>)],
    ) -> Option<Vec<(Plan, Vec<Clip>)>> {
        let (mut clips, mut rigs, mut resolved) = (HashSet::new(), HashSet::new(), Vec::new());
        let mut clips_of = |ids: &[u64]| {
            clips.extend(ids.iter().copied());
            Option::<Vec<_>>::from_iter(ids.iter().map(|id| self.clips.get(id).cloned()))
        };
        for (plan, ids) in plans {
            let mut plan = plan.open()?;
            for neighbour in &mut plan.company.neighbours {
                rigs.insert(neighbour.rig);
                neighbour.packs.rig = self.rigs.get(&neighbour.rig)?.clone();
                neighbour.packs.clips = clips_of(&neighbour.clips)?;
            }
            resolved.push((plan, clips_of(ids)?));
        }
        self.clips.retain(|id, _| clips.contains(id));
        self.rigs.retain(|id, _| rigs.contains(id));
        Some(resolved)
    }
}
