//! Switches off the effects that fail or are too slow, and tries new ones on a few pixels first.

use std::collections::{HashMap, HashSet};

use crate::plan::Fault;
use crate::setup::{STOCK, Setup, Usage};

/// The share of the picture that each round of a trial draws. A round that is too slow is so by at
/// most the step between two of them, so no effect holds the GPU for long.
const TRIAL: [f32; 4] = [1.0 / 4096.0, 1.0 / 512.0, 1.0 / 64.0, 1.0 / 8.0];

/// Why an effect of an object is not running.
#[derive(Clone, Debug, PartialEq)]
pub struct Trouble {
    pub object: u64,
    /// If false, the effect has failed.
    pub is_too_slow: bool,
    pub why: String,
}

/// A usage, with the version of its program.
type Version = (u64, u64);

fn version(usage: &Usage) -> Version {
    (usage.key, usage.program.id)
}

#[derive(Default)]
pub(crate) struct Governor {
    off: HashMap<Version, Trouble>,
    /// Why no effect at all can be drawn.
    breakdown: Option<String>,
    tried: HashSet<Version>,
    round: usize,
    /// The last picture was too slow. A driver may have been compiling, so one alone proves nothing.
    was_slow: bool,
}

impl Governor {
    /// Called when a setup has taken over. An effect that it does not use gets another chance later.
    pub fn adopt(&mut self, setup: &Setup) {
        let in_use = HashSet::from_iter(setup.usages.iter().map(version));
        self.off.retain(|it, _| in_use.contains(it));
        (self.tried, self.round) = (in_use, 0);
    }

    /// Called when a new setup arrives.
    pub fn start_over(&mut self) {
        (self.breakdown, self.round) = (None, 0);
    }

    fn trouble(&self, setup: &Setup, usage: &Usage) -> Option<&Trouble> {
        let trouble = self.off.get(&version(usage))?;
        (!trouble.is_too_slow || setup.objects[usage.object].may_reduce).then_some(trouble)
    }

    /// Whether each usage is switched off. `None` if there is nothing to draw but the plain picture.
    pub fn switches(&self, setup: &Setup) -> Option<Vec<bool>> {
        (self.breakdown.is_none()).then(|| {
            setup
                .usages
                .iter()
                .map(|it| self.trouble(setup, it).is_some())
                .collect()
        })
    }

    pub fn troubles(&self, setup: &Setup) -> Vec<Trouble> {
        let of = |usage: &Usage| match &self.breakdown {
            Some(why) => Some(failure(setup, usage, why)),
            None => self.trouble(setup, usage).cloned(),
        };
        setup.effects().filter_map(of).collect()
    }

    pub fn fail(&mut self, setup: &Setup, Fault { usage, why }: Fault) {
        let own = &setup.usages[usage];
        if usage == STOCK || self.trouble(setup, own).is_some() {
            self.breakdown = Some(why);
        } else {
            self.off.insert(version(own), failure(setup, own, &why));
        }
    }

    /// The share of a picture that a setup has yet to be tried on, if any.
    pub fn trial(&self, setup: &Setup) -> Option<f32> {
        let is_new =
            |it: &Usage| !self.tried.contains(&version(it)) && setup.objects[it.object].may_reduce;
        TRIAL
            .get(self.round)
            .copied()
            .filter(|_| setup.effects().any(is_new))
    }

    pub fn is_suspicious(&self) -> bool {
        self.was_slow
    }

    /// Takes what each usage cost in a picture, or in the `share` of one that a trial drew.
    pub fn judge(
        &mut self,
        setup: &Setup,
        costs: &HashMap<u64, f32>,
        (share, limit_ms): (f32, f32),
    ) {
        let reducible = setup
            .effects()
            .filter(|it| setup.objects[it.object].may_reduce);
        let reducible = Vec::from_iter(reducible.filter_map(|it| Some((it, *costs.get(&it.key)?))));
        let is_slow = reducible.iter().map(|it| it.1).sum::<f32>() > limit_ms;
        let costliest = reducible.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        let was_slow = std::mem::replace(&mut self.was_slow, is_slow);
        self.round += usize::from(!is_slow && share < 1.0);
        if let Some((usage, ms)) = costliest.filter(|_| is_slow && was_slow) {
            let (name, parts) = (&usage.program.name, share.recip().round());
            let why = match share < 1.0 {
                true => format!(
                    "{name} takes {ms:.0} ms for 1/{parts} of a picture, and all effects may take {limit_ms:.0} ms"
                ),
                false => format!(
                    "{name} takes {ms:.0} ms for a picture, and all effects may take {limit_ms:.0} ms"
                ),
            };
            self.off.insert(
                version(usage),
                Trouble {
                    object: setup.objects[usage.object].id,
                    is_too_slow: true,
                    why,
                },
            );
            self.was_slow = false;
        }
    }
}

fn failure(setup: &Setup, usage: &Usage, why: &str) -> Trouble {
    let why = format!(
        "{}: the effect is not drawn, because {why}. Remove it, or try a lighter version of it.",
        usage.program.name
    );
    Trouble {
        object: setup.objects[usage.object].id,
        is_too_slow: false,
        why,
    }
}
