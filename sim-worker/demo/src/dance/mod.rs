//! The choreography: six phrases of eight beats. The wings mirror each other, and each
//! dancer has a solo and a pose of her own.

mod arms;
mod score;

use crate::cast::{Design, Place};
use crate::figure::skeleton::Side;
use crate::vmd::Motion;
use arms::*;
use score::{Carriage, Score};

/// How far from the middle each foot stands between phrases.
const HOME: f32 = 1.0;

pub(crate) fn motion(design: &Design) -> Motion {
    // The side that leads: for the wings, the one away from the centre.
    let lead = if design.place == Place::Left {
        Side::Right
    } else {
        Side::Left
    };
    let mut dancer = Dancer {
        score: Score::default(),
        place: design.place,
        lead,
    };
    dancer.score.soften_knees();
    dancer.step_touch(0.0);
    dancer.wave_and_point(8.0);
    dancer.solos(16.0);
    dancer.turn_and_pose(24.0);
    dancer.march(32.0);
    dancer.finale(40.0);
    dancer.score.into_motion(design.name)
}

/// Weight over `side`, leaning that way.
fn towards(side: Side, shift: f32, lean: f32, turn: f32, tilt: f32) -> Carriage {
    let [shift, lean, turn, tilt] = [shift, lean, turn, tilt].map(|amount| amount * side.sign());
    Carriage {
        shift,
        lean,
        turn,
        tilt,
        ..Carriage::default()
    }
}

fn bowed(bow: f32) -> Carriage {
    Carriage {
        bow,
        ..Carriage::default()
    }
}

struct Dancer {
    score: Score,
    place: Place,
    lead: Side,
}

impl Dancer {
    /// The lead side on even counts, the other on odd ones.
    fn side(&self, count: u8) -> Side {
        if count.is_multiple_of(2) {
            self.lead
        } else {
            self.lead.other()
        }
    }

    fn step_home(&mut self, beats: [f32; 2], side: Side) {
        self.score.step(beats, side, [HOME * side.sign(), 0.0], 0.5);
    }

    /// Blinks, a little apart from the other dancers.
    fn blink(&mut self, beat: f32) {
        let beat = beat + 0.3 * f32::from(self.place as u8);
        self.score.show("まばたき", [beat, beat + 0.05], 1.0);
    }

    fn sing(&mut self, start: f32, vowels: &[&'static str]) {
        for (count, vowel) in (0_u8..).zip(vowels) {
            let beat = start + f32::from(count);
            self.score.show(vowel, [beat, beat + 0.5], 0.85);
        }
    }

    fn beam(&mut self, beats: [f32; 2]) {
        self.score.show("笑い", beats, 1.0);
        self.score.show("ワ", beats, 1.0);
    }

    fn step_touch(&mut self, start: f32) {
        for side in Side::BOTH {
            self.score
                .step([start; 2], side, [HOME * side.sign(), 0.0], 0.0);
        }
        self.score
            .carry(start, towards(self.lead, 0.0, 0.0, 0.0, -5.0));
        self.score.both_arms(start, LOW);
        self.score.level(start, -0.3);
        self.score.level(start + 0.5, -0.14);
        for count in 0..4 {
            let (beat, side) = (start + 2.0 * f32::from(count), self.side(count));
            // Out to the lead side, then back to the middle.
            let middle = if side == self.lead {
                2.0 * side.sign()
            } else {
                0.0
            };
            let score = &mut self.score;
            score.step(
                [beat + 0.2, beat + 1.0],
                side,
                [middle + HOME * side.sign(), 0.0],
                0.7,
            );
            score.step(
                [beat + 1.2, beat + 2.0],
                side.other(),
                [middle - HOME * side.sign(), 0.0],
                0.6,
            );
            score.carry(
                beat + 1.0,
                Carriage {
                    shift: self.lead.sign(),
                    ..towards(side, 0.0, -5.0, -8.0, -3.0)
                },
            );
            score.carry(
                beat + 2.0,
                Carriage {
                    shift: middle + 0.3 * side.sign(),
                    ..towards(side, 0.0, 8.0, 16.0, 7.0)
                },
            );
            score.bounce(beat + 1.0, 0.65);
            score.bounce(beat + 2.0, 0.5);
            if count < 2 {
                score.both_arms(beat + 1.0, LOW);
                score.arms(beat + 2.0, side, WIDE, ACROSS);
            } else {
                score.both_arms(beat + 1.1, WIDE);
                score.both_arms(beat + 1.95, CLAP);
            }
        }
        self.sing(start + 1.0, &["あ", "い", "あ", "お", "え", "あ"]);
        self.blink(start + 2.5);
        self.beam([start + 7.3, start + 8.2]);
    }

    fn wave_and_point(&mut self, start: f32) {
        for count in 0..4_u8 {
            // All three sway the same way here.
            let (beat, side) = (
                start + 1.0 + f32::from(count),
                Side::BOTH[usize::from(count % 2)],
            );
            self.score.carry(beat, towards(side, 0.65, 9.0, 6.0, 7.0));
            self.score.arms(beat, side, WAVE_OUT, WAVE_IN);
            self.score.level(beat, -0.22);
            self.score.level(beat + 0.5, -0.6);
        }
        self.score.level(start + 0.5, -0.6);
        for count in 0..2 {
            let (beat, side) = (start + 5.0 + 2.0 * f32::from(count), self.side(count));
            self.score.raise(
                [beat - 0.7, beat],
                side,
                [2.3 * side.sign(), 0.25, 1.2],
                -28.0,
            );
            self.step_home([beat + 0.3, beat + 1.0], side);
            self.score.carry(
                beat,
                Carriage {
                    bow: 6.0,
                    ..towards(side, -0.7, -7.0, 18.0, -6.0)
                },
            );
            self.score.carry(beat + 1.0, bowed(3.0));
            for held in [beat, beat + 0.3] {
                self.score.arms(held, side, POINT, ON_HIP);
            }
            self.score.both_arms(beat + 1.0, TUCKED);
            self.score.level(beat, -0.85);
            self.score.level(beat + 0.6, -0.3);
            self.score.bounce(beat + 1.0, 0.45);
            self.wink(side, [beat, beat + 0.5]);
        }
        self.sing(start + 1.0, &["お", "あ", "う", "あ", "ワ", "い", "ワ"]);
        self.blink(start + 2.2);
    }

    fn wink(&mut self, side: Side, beats: [f32; 2]) {
        self.score
            .show(["ウィンク", "ウィンク右"][side as usize], beats, 1.0);
    }

    /// A jump passes down the line while the others clap.
    fn solos(&mut self, start: f32) {
        let solo = 1 + 2 * self.place as u8;
        for count in 1..8 {
            let beat = start + f32::from(count);
            if count == solo {
                self.jump(beat, 1.0);
            } else if count != solo + 1 {
                let soloist = if count < solo {
                    Side::Right
                } else {
                    Side::Left
                };
                let sway = towards(self.side(count), 0.35, 4.0, 0.0, 6.0);
                self.score.carry(
                    beat,
                    Carriage {
                        turn: 22.0 * soloist.sign(),
                        look: 18.0 * soloist.sign(),
                        ..sway
                    },
                );
                self.score.both_arms(beat - 0.5, CLAP_OPEN);
                self.score.both_arms(beat, CLAP);
                self.score.bounce(beat, 0.55);
                self.score.show("い", [beat, beat + 0.5], 1.0);
            }
        }
        self.blink(start + if solo == 1 { 5.0 } else { 1.0 });
    }

    fn jump(&mut self, beat: f32, spread: f32) {
        self.score.carry(beat, bowed(16.0));
        self.score.both_arms(beat, TUCKED);
        self.score.hop(beat, 2.1, spread);
        self.score.carry(
            beat + 0.7,
            Carriage {
                bow: -7.0,
                ..towards(self.lead, 0.0, 3.0, 0.0, 5.0)
            },
        );
        self.score.both_arms(beat + 0.6, CHEER);
        self.score.both_arms(beat + 1.0, CHEER);
        self.score.carry(beat + 1.55, bowed(9.0));
        self.beam([beat + 0.45, beat + 1.4]);
    }

    fn turn_and_pose(&mut self, start: f32) {
        let (lead, free) = (self.lead, self.lead.other());
        let score = &mut self.score;
        score.step(
            [start - 0.4, start + 0.4],
            lead,
            [0.15 * lead.sign(), 0.0],
            0.4,
        );
        score.carry(start + 0.5, towards(lead, -0.4, -4.0, -35.0, 0.0));
        score.arms(start + 0.5, lead, ACROSS, WIDE);
        score.level(start + 0.5, -0.8);
        score.spin([start + 0.6, start + 3.2], lead);
        score.raise(
            [start + 0.5, start + 1.2],
            free,
            [1.5 * free.sign(), 1.9, -1.7],
            55.0,
        );
        for beat in [start + 1.4, start + 2.6] {
            score.carry(
                beat,
                Carriage {
                    bow: -3.0,
                    ..towards(lead, -0.5, 4.0, 8.0, 5.0)
                },
            );
            score.both_arms(beat, WIDE);
            score.level(beat, -0.1);
        }
        score.step(
            [start + 2.6, start + 3.3],
            free,
            [1.4 * free.sign(), 0.0],
            1.0,
        );
        score.step(
            [start + 3.3, start + 4.0],
            lead,
            [HOME * lead.sign(), 0.0],
            0.4,
        );
        score.carry(
            start + 3.8,
            Carriage {
                bow: 9.0,
                ..towards(free, 0.5, 0.0, 0.0, 0.0)
            },
        );
        score.both_arms(start + 3.8, TUCKED);
        score.level(start + 3.8, -0.8);
        self.beam([start + 1.0, start + 3.0]);
        self.pose([start + 4.7, start + 6.8]);
        self.step_home([start + 6.8, start + 7.5], lead);
        self.step_home([start + 7.5, start + 8.0], free);
    }

    /// Each dancer's own pose, on one leg, drifting a little while it is held.
    fn pose(&mut self, [from, to]: [f32; 2]) {
        let side = self.lead;
        let (near, far, foot, point, lean, dip) = match self.place {
            Place::Centre => (CHEER, PEACE, [2.7, 2.9, -2.0], 75.0, -6.0, 0.16),
            Place::Left => (WAVE_OUT, LOW, [2.0, 0.7, -1.6], 40.0, 5.0, 0.2),
            Place::Right => (POINT, ON_HIP, [2.3, 0.25, 1.0], -28.0, 6.0, 0.62),
        };
        self.score.raise(
            [from - 0.7, from],
            side,
            [foot[0] * side.sign(), foot[1], foot[2]],
            point,
        );
        for (beat, drift) in [(from, 1.0), (to, 1.3)] {
            self.score
                .carry(beat, towards(side, -0.9, lean * drift, -12.0, lean * drift));
            self.score.arms(beat, side, near, far);
            self.score.level(beat, -dip * drift);
        }
        match self.place {
            Place::Centre => {
                self.wink(side, [from, to]);
                self.score.show("ワ", [from, to], 1.0);
            }
            Place::Left => self.score.show("ワ", [from, to], 0.6),
            Place::Right => self.beam([from, to]),
        }
    }

    /// Forwards with high knees, then back with paws up. The centre goes furthest.
    fn march(&mut self, start: f32) {
        let stride = if self.place == Place::Centre {
            1.1
        } else {
            0.7
        };
        self.score.carry(start, bowed(0.0));
        self.score.both_arms(start, LOW);
        self.score.bounce(start, 0.5);
        let mut behind = 0.0;
        for (count, strides) in (0..).zip([1.0, 2.0, 3.0, 3.0, 2.0, 1.0, 0.0, 0.0]) {
            let (beat, side) = (start + 1.0 + f32::from(count), self.side(count));
            let advance = stride * strides;
            let (lift, near, far, tilt) = if count < 4 {
                (1.6, SWUNG_BACK, TUCKED, 4.0)
            } else {
                (0.8, PAW_HIGH, TUCKED, 9.0)
            };
            self.score.step(
                [beat - 0.9, beat],
                side,
                [HOME * side.sign(), advance],
                lift,
            );
            self.score.carry(
                beat,
                Carriage {
                    advance: advance.midpoint(behind),
                    ..towards(side, 0.4, 4.0, 12.0, tilt)
                },
            );
            self.score.arms(beat, side, near, far);
            self.score.bounce(beat, 0.5);
            behind = advance;
        }
        self.sing(start + 1.0, &["あ", "え", "お", "あ", "い", "あ", "う"]);
        self.blink(start + 1.5);
        self.blink(start + 5.5);
    }

    /// All jump together, then curtsey.
    fn finale(&mut self, start: f32) {
        self.jump(start + 1.0, 0.3);
        let (back, score) = (self.lead, &mut self.score);
        score.carry(start + 3.5, towards(back, -0.4, -4.0, -8.0, -6.0));
        score.both_arms(start + 3.5, PRESENT);
        score.level(start + 3.5, -0.15);
        score.raise(
            [start + 3.5, start + 4.4],
            back,
            [0.2 * back.sign(), 0.62, -2.0],
            35.0,
        );
        for (beat, depth) in [(start + 5.0, 1.0), (start + 5.8, 1.1)] {
            score.carry(
                beat,
                Carriage {
                    bow: 20.0 * depth,
                    ..towards(back, -0.5, 0.0, 0.0, 7.0)
                },
            );
            score.both_arms(beat, LOW);
            score.level(beat, -depth);
        }
        score.carry(start + 7.0, towards(back, -0.2, 3.0, 0.0, 4.0));
        score.both_arms(start + 7.0, WIDE);
        score.level(start + 7.0, -0.14);
        score.show("ワ", [start + 3.2, start + 4.0], 0.7);
        score.show("まばたき", [start + 4.7, start + 6.0], 1.0);
        score.show("にやり", [start + 4.7, start + 7.0], 1.0);
        self.step_home([start + 6.2, start + 7.0], back);
    }
}
