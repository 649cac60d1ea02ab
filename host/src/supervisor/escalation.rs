//! What to try next after a fault, and when to forgive.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::fault::Blame;
use crate::status::Remedy;

const FIRST_QUARANTINE: Duration = Duration::from_secs(1);
const HEALTHY_SPELL: Duration = Duration::from_secs(10);
/// Quarantine, and a spell without physics, double this many times at most.
const MAX_DOUBLINGS: u32 = 6;
/// This many faults within the window escalate, whoever is to blame.
const BURST: usize = 20;
const BURST_WINDOW: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Record {
    remedy: Option<Remedy>,
    faults: VecDeque<Instant>,
    quarantines: u32,
    /// How often physics was given back since the model last kept it for a healthy spell.
    reprieves: u32,
}

impl Record {
    /// The last thing tried; `None` with a clean record.
    pub fn remedy(&self) -> Option<Remedy> {
        self.remedy
    }

    /// `caught_up`: the worker had filled its ring, so the last remedy had worked.
    pub fn escalate(&mut self, blame: Blame, caught_up: bool, now: Instant) -> Remedy {
        self.faults.retain(|&earlier| now - earlier < BURST_WINDOW);
        self.faults.push_back(now);
        let excused = self.faults.len() < BURST
            && (blame == Blame::Outside || blame == Blame::Accident && caught_up);
        let remedy = match self.remedy {
            None => Remedy::Checkpoint,
            Some(Remedy::Checkpoint) if excused => Remedy::Checkpoint,
            Some(Remedy::Checkpoint) => Remedy::Reset,
            Some(Remedy::Reset) => Remedy::PhysicsOff,
            Some(Remedy::PhysicsOff | Remedy::Quarantine) => Remedy::Quarantine,
        };
        *self.remedy.insert(remedy)
    }

    /// How long this quarantine lasts.
    pub fn next_quarantine(&mut self) -> Duration {
        self.quarantines += 1;
        doubled(FIRST_QUARANTINE, self.quarantines - 1)
    }

    /// A retry starts from a reset, with physics.
    pub fn leave_quarantine(&mut self) {
        self.remedy = Some(Remedy::Reset);
    }

    /// Clears the record of a worker that has run this long. Returns whether it gets its physics back.
    pub fn forgive(&mut self, healthy_for: Duration) -> bool {
        match self.remedy {
            Some(Remedy::PhysicsOff) if healthy_for >= doubled(HEALTHY_SPELL, self.reprieves) => {
                *self = Self {
                    reprieves: self.reprieves + 1,
                    ..Self::default()
                };
                return true;
            }
            Some(Remedy::PhysicsOff) => {}
            Some(_) if healthy_for >= HEALTHY_SPELL => {
                *self = Self {
                    reprieves: self.reprieves,
                    ..Self::default()
                }
            }
            None if healthy_for >= 2 * doubled(HEALTHY_SPELL, self.reprieves) => self.reprieves = 0,
            _ => {}
        }
        false
    }
}

fn doubled(first: Duration, times: u32) -> Duration {
    first * (1 << times.min(MAX_DOUBLINGS))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn escalations(
        record: &mut Record,
        blame: Blame,
        caught_up: bool,
        count: usize,
    ) -> Vec<Remedy> {
        (0..count)
            .map(|_| record.escalate(blame, caught_up, Instant::now()))
            .collect()
    }

    #[test]
    fn failing_again_at_once_climbs_the_ladder() {
        let ladder = [
            Remedy::Checkpoint,
            Remedy::Reset,
            Remedy::PhysicsOff,
            Remedy::Quarantine,
        ];
        assert_eq!(
            escalations(&mut Record::default(), Blame::Accident, false, 4),
            ladder
        );
        assert_eq!(
            escalations(&mut Record::default(), Blame::Misconduct, true, 4),
            ladder
        );
    }

    #[test]
    fn bad_luck_escalates_only_in_a_burst() {
        for (blame, caught_up) in [(Blame::Outside, false), (Blame::Accident, true)] {
            let remedies = escalations(&mut Record::default(), blame, caught_up, BURST);
            assert!(
                remedies[..BURST - 1]
                    .iter()
                    .all(|&remedy| remedy == Remedy::Checkpoint)
            );
            assert_eq!(remedies[BURST - 1], Remedy::Reset);
        }
    }

    #[test]
    fn quarantine_grows_until_a_healthy_spell() {
        let mut record = Record::default();
        let lengths: Vec<u64> = (0..9).map(|_| record.next_quarantine().as_secs()).collect();
        assert_eq!(lengths, [1, 2, 4, 8, 16, 32, 64, 64, 64]);
        record.leave_quarantine();
        record.forgive(HEALTHY_SPELL);
        assert_eq!(
            (record.remedy(), record.next_quarantine()),
            (None, FIRST_QUARANTINE)
        );
    }

    #[test]
    fn physics_comes_back_later_each_time() {
        let mut record = Record::default();
        for spell in [HEALTHY_SPELL, 2 * HEALTHY_SPELL] {
            escalations(&mut record, Blame::Misconduct, true, 3);
            assert!(!record.forgive(spell - Duration::from_millis(1)));
            assert!(record.forgive(spell));
        }
    }
}
