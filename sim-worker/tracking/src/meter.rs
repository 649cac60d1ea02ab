//! Counts a tracker's packets, second by second.

use troupe_protocol::TICKS_PER_SECOND;
use troupe_protocol::tracking::{Reception, Signal};

/// Each second has the best signal that any of its packets gave.
#[derive(Default)]
pub(crate) struct Meter {
    last_second: Reception,
    this_second: Reception,
    ticks: u32,
}

impl Meter {
    pub fn count(&mut self, signal: Signal) {
        let packets = &mut self.this_second.packets_a_second;
        *packets = packets.saturating_add(1);
        // A better signal shows at once, and a worse one only after a whole second.
        for second in [&mut self.last_second, &mut self.this_second] {
            if signal as u8 > second.state as u8 {
                second.state = signal;
            }
        }
    }

    pub fn tick(&mut self) {
        self.ticks += 1;
        if self.ticks == TICKS_PER_SECOND as u32 {
            self.last_second = std::mem::take(&mut self.this_second);
            self.ticks = 0;
        }
    }

    pub fn reception(&self) -> Reception {
        let (last, this) = (self.last_second, self.this_second);
        Reception {
            packets_a_second: last.packets_a_second.max(this.packets_a_second),
            ..last
        }
    }
}
