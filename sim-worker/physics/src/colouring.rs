//! Packs constraints into batches of eight in which no moving body appears twice.

use troupe_lanes::LANES;

use crate::layout::FLOOR;
use crate::rows::Ends;

const COLOURS: usize = u32::BITS as usize;

#[derive(Clone, Copy)]
pub(crate) struct Batch {
    pub ends: Ends,
    /// The constraints in the first `count` lanes.
    pub members: [u32; LANES],
    pub count: usize,
}

pub(crate) struct Colouring {
    pub batches: Vec<Batch>,
    limit: usize,
    first_dynamic: u32,
    /// For each slot, a bit for each colour that it is in.
    colours_of: Vec<u32>,
    /// For each colour, its batch that is not yet full.
    filling: [Option<u32>; COLOURS],
}

impl Colouring {
    pub fn new(slots: usize, first_dynamic: usize, limit: usize) -> Self {
        Self {
            batches: Vec::with_capacity(limit),
            limit,
            first_dynamic: first_dynamic as u32,
            colours_of: vec![0; slots],
            filling: [None; COLOURS],
        }
    }

    pub fn clear(&mut self) {
        self.batches.clear();
        self.colours_of.fill(0);
        self.filling = [None; COLOURS];
    }

    /// Leaves the constraint out if it would need a batch beyond the limit.
    pub fn add(&mut self, member: u32, a: u32, b: u32) {
        let taken = self.colours_of[a as usize] | self.colours_of[b as usize];
        // A body that is in every colour gets a batch to itself for each further constraint.
        let mut alone = None;
        let filling = self
            .filling
            .get_mut(taken.trailing_ones() as usize)
            .unwrap_or(&mut alone);
        let index = match *filling {
            Some(index) => index,
            None if self.batches.len() == self.limit => return,
            None => {
                let ends = Ends {
                    a: [FLOOR; LANES],
                    b: [FLOOR; LANES],
                    both_move: false,
                };
                self.batches.push(Batch {
                    ends,
                    members: [0; LANES],
                    count: 0,
                });
                self.batches.len() as u32 - 1
            }
        };
        let batch = &mut self.batches[index as usize];
        let lane = batch.count;
        (batch.ends.a[lane], batch.ends.b[lane], batch.members[lane]) = (a, b, member);
        batch.ends.both_move |= a >= self.first_dynamic;
        batch.count += 1;
        *filling = (batch.count < LANES).then_some(index);
        let colour = !taken & taken.wrapping_add(1);
        for slot in [a, b] {
            if slot >= self.first_dynamic {
                self.colours_of[slot as usize] |= colour;
            }
        }
    }
}
