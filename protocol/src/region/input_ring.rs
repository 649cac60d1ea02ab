//! The input ring: live events from the host to one worker.
//!
//! The host never waits for room. A worker that falls a lap behind loses the oldest events.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::slot::{self, Slot, Word};
use crate::Input;

const INPUT_WORDS: usize = size_of::<Input>() / 8;
const SLOT_WORDS: usize = Slot::OVERHEAD + 1 + INPUT_WORDS;

/// A count of the events sent, and then the slots.
#[derive(Clone, Copy)]
pub struct InputRing<'a>(pub(super) &'a [Word]);

impl InputRing<'_> {
    pub const SLOTS: usize = 256;

    pub(super) const fn words(slots: usize) -> usize {
        1 + slots * SLOT_WORDS
    }

    fn slots(&self) -> u64 {
        (self.0.len() / SLOT_WORDS) as u64
    }

    fn slot(&self, number: u64) -> Slot<'_> {
        Slot(&self.0[1 + (number % self.slots()) as usize * SLOT_WORDS..][..SLOT_WORDS])
    }

    pub fn send(&self, input: &Input) {
        let number = self.0[0].load(Relaxed);
        self.slot(number).write(|words| {
            words[0].store(number, Relaxed);
            slot::store(
                &words[1..],
                bytemuck::cast_slice(std::slice::from_ref(input)),
            );
        });
        self.0[0].store(number.wrapping_add(1), Release); // SENT
    }

    /// Appends the events that are due by `tick`, from number `next` on, and advances `next`.
    pub fn receive(&self, next: &mut u64, tick: u64, inputs: &mut Vec<Input>) {
        let sent = self.0[0].load(Acquire); // SENT
        for number in sent.saturating_sub(self.slots()).max(*next)..sent {
            let input = self.slot(number).read(|words| {
                let mut copy = [0; INPUT_WORDS];
                slot::load(&words[1..], &mut copy);
                (words[0].load(Relaxed) == number).then(|| bytemuck::cast::<_, Input>(copy))
            });
            if input.is_some_and(|input| input.tick > tick) {
                return;
            }
            inputs.extend(input);
            *next = number + 1;
        }
    }
}
