//! What to do after a host has died: go on at once, or wait and leave something out.

use std::time::Duration;

/// A host that has played this long was not killed by what it started with.
const HEALTHY: Duration = Duration::from_secs(5);
/// So many deaths in a row are taken for bad luck.
const FORGIVEN: u32 = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Streak {
    pub deaths: u32,
    /// As in `Orders`.
    pub attempt: usize,
}

impl Streak {
    /// Returns how long to wait. A host that said what was wrong, such as a missing display, did not
    /// `crash`, and leaving out a model would not help it.
    pub fn note_death(&mut self, played: Duration, crashed: bool) -> Duration {
        if played >= HEALTHY {
            *self = Self::default();
        }
        self.deaths += 1;
        let Some(doublings) = self.deaths.checked_sub(FORGIVEN + 1) else {
            return Duration::ZERO;
        };
        self.attempt += usize::from(crashed);
        LONGEST_WAIT.min(Duration::from_secs(1 << doublings.min(8)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deaths_in_a_row_wait_ever_longer_and_a_healthy_spell_clears_them() {
        let mut streak = Streak::default();
        let waits = [(); 10].map(|()| streak.note_death(Duration::ZERO, true).as_secs());
        assert_eq!(
            (waits, streak.attempt),
            ([0, 0, 0, 1, 2, 4, 8, 16, 30, 30], 7)
        );
        streak.note_death(Duration::ZERO, false);
        assert_eq!(streak.attempt, 7);
        assert_eq!(
            (streak.note_death(HEALTHY, true), streak.attempt),
            (Duration::ZERO, 0)
        );
    }
}
