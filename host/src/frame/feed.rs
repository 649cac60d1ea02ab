//! Where one model's poses come from.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use troupe_protocol::region::Region;
use troupe_protocol::runner::Runner;
use troupe_protocol::{Input, Plan, Pose, Simulation, pack::Rig};

use super::cue::{Counters, Report};
use super::ids::InstanceId;
use crate::schedule::Schedule;

/// Missed ticks that the frame thread makes up in one go. With no bound, a slow frame would make
/// the next one slower still.
const LOCAL_CATCH_UP: u64 = 3;

pub enum Feed {
    /// Workers' rings, best first. Reading them takes only atomic loads.
    Rings {
        rings: Vec<Arc<Region>>,
        schedule: Option<Schedule>,
    },
    /// It is simulated on the frame thread, for comparison.
    Local {
        runner: Box<Runner<dyn Simulation + Send>>,
        steps: u32,
        cost: Duration,
    },
}

impl Feed {
    pub fn new(simulation: Option<Box<dyn Simulation + Send>>, rig: &Rig) -> Self {
        match simulation {
            Some(simulation) => Self::Local {
                runner: Runner::new(simulation, rig).into(),
                steps: 0,
                cost: Duration::ZERO,
            },
            None => Self::Rings {
                rings: Vec::new(),
                schedule: None,
            },
        }
    }

    pub fn follow(&mut self, new_schedule: Schedule, new_rings: Vec<Arc<Region>>) -> Report {
        Report::Spent(match self {
            Self::Rings { rings, schedule } => Box::new((
                std::mem::replace(rings, new_rings),
                schedule.replace(new_schedule),
            )),
            Self::Local { runner, .. } => {
                let clips = |scheduled: &crate::schedule::Scheduled| {
                    scheduled
                        .clips
                        .iter()
                        .map(|motion| motion.clip.clone())
                        .collect()
                };
                runner.follow(
                    new_schedule
                        .plans()
                        .iter()
                        .map(|scheduled| (scheduled.plan.clone(), clips(scheduled)))
                        .collect(),
                );
                Box::new(new_schedule)
            }
        })
    }

    /// The ring of the current worker.
    pub fn ring(&self) -> Option<&Arc<Region>> {
        match self {
            Self::Rings { rings, .. } => rings.first(),
            Self::Local { .. } => None,
        }
    }

    pub fn is_live_at(&self, tick: u64) -> bool {
        match self {
            Self::Rings { schedule, .. } => schedule.as_ref().is_some_and(|it| it.is_live_at(tick)),
            Self::Local { runner, .. } => runner.plan_at(tick).is_some_and(Plan::is_live),
        }
    }

    pub fn send(&mut self, input: Input) {
        match self {
            Self::Local { runner, .. } => runner.hear(input),
            _ => self.ring().iter().for_each(|it| it.inputs().send(&input)),
        }
    }

    /// Lets a live worker step the tick after this one.
    pub fn prompt(&self, tick: u64) {
        self.ring().iter().for_each(|ring| ring.raise_clock(tick));
    }

    /// The newest tick that the current worker claims to have published, or the next to step here.
    pub fn newest(&self) -> Option<u64> {
        match self {
            Self::Rings { .. } => self.ring()?.newest(),
            Self::Local { runner, .. } => Some(runner.next_tick()),
        }
    }

    /// Whether every tick from `first` to `last` has one and the same pose.
    pub fn rests(&self, first: u64, last: u64) -> bool {
        let Self::Rings { rings, schedule } = self else {
            return false;
        };
        let repeats = || {
            rings
                .first()?
                .poses()
                .repeats(last, schedule.as_ref()?.epoch_at(last)?)
        };
        repeats().is_some_and(|repeats| first + repeats >= last)
    }

    /// Puts the checked pose of `tick` into `pose`. After a false, `pose` may hold anything.
    pub fn take(
        &mut self,
        tick: u64,
        pose: &mut Pose,
        instance: InstanceId,
        counters: &Counters,
        reports: &Sender<Report>,
    ) -> bool {
        match self {
            Self::Rings { rings, schedule } => {
                let Some(epoch) = schedule
                    .as_ref()
                    .and_then(|schedule| schedule.epoch_at(tick))
                else {
                    return false;
                };
                while let Some(index) = rings
                    .iter()
                    .position(|ring| ring.poses().take(tick, epoch, pose))
                {
                    let Err(fault) = pose.check() else {
                        return true;
                    };
                    let _ = reports.send(Report::BadPose {
                        instance,
                        ring: rings.remove(index),
                        fault,
                    });
                }
                false
            }
            Self::Local {
                runner,
                steps,
                cost,
            } => {
                let began = Instant::now();
                let mut taken = false;
                let reach = tick.min(runner.next_tick() + LOCAL_CATCH_UP);
                while runner.next_tick() <= reach {
                    let last = runner.next_tick() == tick;
                    let Some((_, stepped)) = runner.step() else {
                        break;
                    };
                    *steps += 1;
                    if last {
                        pose.copy_from(stepped);
                        taken = pose.check().is_ok();
                    }
                }
                *cost += began.elapsed();
                counters.step_nanos.store(
                    cost.checked_div(*steps).unwrap_or_default().as_nanos() as u64,
                    Relaxed,
                );
                taken
            }
        }
    }

    /// Gives up what it holds, for another thread to drop.
    pub fn into_spent(self) -> Box<dyn std::any::Any + Send> {
        match self {
            Self::Rings { rings, schedule } => Box::new((rings, schedule)),
            Self::Local { .. } => Box::new(()),
        }
    }
}
