//! Simulates a paused show from its start, a little in each tick, to find where a film has the hair.

use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::{FRAMES_PER_SECOND, Plan, Pose, Simulation, TICKS_PER_SECOND};

/// A scrub has gone on to the next frame by then, and so wastes no work.
const DELAY: u64 = 8;
/// An hour.
const MOST_STEPS: u64 = 216_000;

pub(crate) struct CatchUp {
    film: Plan,
    clips: Vec<Clip>,
    steps: u64,
    /// It works in the ticks from the first to the second. The plan alone decides those, so a restart
    /// publishes the same poses.
    ticks: [u64; 2],
    done: u64,
    simulation: Option<(Box<dyn Simulation + Send>, Pose)>,
    state: Vec<u8>,
}

impl CatchUp {
    pub fn of(plan: &Plan, clips: &[Clip]) -> Option<Self> {
        let steps = 1
            + (plan.time.frame_at(plan.first_tick as f64) * TICKS_PER_SECOND / FRAMES_PER_SECOND)
                as u64;
        let is_wanted =
            plan.catch_up > 0 && plan.time.speed == 0.0 && !plan.is_live() && steps <= MOST_STEPS;
        let start = plan.first_tick + DELAY;
        is_wanted.then(|| Self {
            film: plan.as_filmed(),
            clips: clips.into(),
            steps,
            ticks: [start, start + steps / u64::from(plan.catch_up)],
            done: 0,
            simulation: None,
            state: Vec::new(),
        })
    }

    pub fn is_over(&self, tick: u64) -> bool {
        tick > self.ticks[1]
    }

    /// In its last tick it returns the state of the film at the paused frame.
    pub fn step(
        &mut self,
        tick: u64,
        rig: &Rig,
        create: fn(&Rig) -> Box<dyn Simulation + Send>,
    ) -> Option<&[u8]> {
        let [start, end] = self.ticks;
        if (start..=end).contains(&tick) && self.done < self.steps {
            let (simulation, pose) = self.simulation.get_or_insert_with(|| {
                let mut simulation = create(rig);
                simulation.prepare(&self.film, &self.clips);
                (simulation, Pose::rest(rig))
            });
            for _ in 0..(self.steps - self.done).div_ceil(end - tick + 1) {
                simulation.step(&self.film.step(self.done, &[]), pose);
                self.done += 1;
            }
            if let Some((simulation, _)) = self.simulation.take_if(|_| self.done == self.steps) {
                simulation.save(&mut self.state);
            }
        }
        (tick == end && self.simulation.is_none()).then_some(&self.state)
    }
}
