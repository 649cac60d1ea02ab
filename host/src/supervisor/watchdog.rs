//! Tells a worker that hangs from one that is slow, or only starved of CPU.
//!
//! Time counts against a worker only while it owes poses, and only as far as it ran or slept.
//! Waiting for a CPU is not its fault, and killing it then would make things worse.

use std::time::{Duration, Instant};

use troupe_protocol::os::Activity;
use troupe_protocol::region::{Checkpoints, PoseRing};

use super::dispatch::Order;
use super::fault::Fault;
use super::link::Link;
use crate::schedule::Schedule;

pub const MAX_PATIENCE: Duration = Duration::from_secs(5);
/// A worker should be refilling by the time it is this many ticks short of its lead.
const OVERDUE: u64 = Checkpoints::INTERVAL + 3;
/// The show thread's own delays are not a worker's sleep.
const LONGEST_POLL: Duration = Duration::from_millis(20);
/// Each ping wakes two threads, so a worker that sleeps gets none.
const PING_INTERVAL: Duration = Duration::from_secs(4);
/// How long a command may wait unread, and how many refills the worker may make meanwhile.
const DEAF_TIME: Duration = Duration::from_secs(2);
const DEAF_REFILLS: u32 = 8;
const SURVEY_INTERVAL: Duration = Duration::from_millis(200);
/// A survey takes system calls, so in a large show each worker has one less often.
const SURVEY_INTERVAL_FOR_EACH: Duration = Duration::from_millis(1);
/// Counting a plugin's children means listing every process, so it is done only this often.
const SURVEYS_TO_A_CENSUS: u64 = 50;
/// Half a tick.
const GREEDY_STEP: Duration = Duration::from_micros(8_333);
/// CPU time with nothing to show for it, after which a worker is demoted while it is waited for.
const GREEDY_STALL: Duration = Duration::from_millis(500);

struct Stall {
    /// The newest tick that the worker claimed to have published when the stall began.
    claimed: Option<u64>,
    cpu_before: Duration,
    asleep: Duration,
    polled: Instant,
}

/// A look at what the worker has cost so far.
#[derive(Clone, Copy)]
struct Survey {
    at: Instant,
    cpu_time: Duration,
    steps: (u64, Duration),
}

pub struct Watchdog {
    first_tick: u64,
    /// The newest tick that was found in the ring.
    pub newest: Option<u64>,
    /// The ring has been full at least once.
    pub caught_up: bool,
    /// The cost of a tick, once it has been too high for a while.
    pub greedy: Option<Duration>,
    /// Processes that the worker has started.
    pub descendants: usize,
    stall: Option<Stall>,
    pinged: Instant,
    commands_read: u64,
    refills_unheard: u32,
    survey: Option<Survey>,
    surveys: u64,
    greedy_surveys: u32,
    /// Between two surveys.
    interval: Duration,
    /// The worker sleeps until it is given another plan.
    pub is_asleep: bool,
}

impl Watchdog {
    /// For a worker that publishes nothing before `first_tick`.
    pub fn new(first_tick: u64, now: Instant) -> Self {
        Self {
            first_tick,
            newest: None,
            caught_up: false,
            greedy: None,
            descendants: 0,
            stall: None,
            pinged: now,
            commands_read: 0,
            refills_unheard: 0,
            survey: None,
            surveys: 0,
            greedy_surveys: 0,
            interval: SURVEY_INTERVAL,
            is_asleep: false,
        }
    }

    /// `patience`: how long the worker may take over a pose that it owes.
    pub fn check(
        &mut self,
        link: &mut Link,
        schedule: &Schedule,
        tick: u64,
        patience: Duration,
        now: Instant,
    ) -> Result<(), Fault> {
        let holds = |tick| {
            schedule
                .epoch_at(tick)
                .is_some_and(|epoch| link.region.poses().holds(tick, epoch))
        };
        let claimed = link.region.newest();
        if claimed
            .is_some_and(|claimed| claimed > tick.max(self.first_tick) + PoseRing::SLOTS as u64)
        {
            return Err(Fault::Scribbled("header"));
        }
        let newest = claimed.filter(|&claimed| holds(claimed));
        let live = schedule.is_live_from(tick);
        let owed = if live {
            tick.saturating_sub(1)
        } else {
            tick + u64::from(schedule.latest().plan.lead).saturating_sub(OVERDUE)
        };
        let owed = owed.max(self.first_tick);
        // A live worker may skip a tick, and owes none while its first is still to come.
        let overdue = !(holds(owed) || live && newest > Some(owed));
        let early = live && link.ready && owed > tick;
        if overdue && newest.is_some_and(|newest| newest > owed) {
            return Err(Fault::Scribbled("pose ring"));
        }
        let progressed = newest.is_some() && newest != self.newest;
        self.newest = newest.or(self.newest);
        self.caught_up |= !overdue;
        self.is_asleep =
            newest < Some(tick) && link.region.poses().is_lasting(schedule.latest().plan.epoch);
        self.check_hearing(link, progressed, overdue, now)?;
        if progressed || !overdue || early {
            self.stall = None;
            return Ok(());
        }
        let patience = if link.ready {
            patience
        } else {
            link.region.needs().startup
        };
        let (ran, asleep) = self.stalled(link, now);
        if ran + asleep < patience {
            if link.ready && ran > GREEDY_STALL && self.greedy.replace(ran).is_none() {
                link.child.demote();
            }
            return Ok(());
        }
        // What it published before a seek says nothing about why it has stopped since.
        let publishing = (self.stall.as_ref()).is_some_and(|stall| stall.claimed != claimed);
        Err(match publishing {
            _ if !link.ready => Fault::NoHandshake,
            _ if ran > asleep => Fault::Spinning,
            // It goes on under a plan that has been replaced.
            true if link.commands_sent != self.commands_read => Fault::Deaf,
            true => Fault::Scribbled("pose ring"),
            false => Fault::Blocked,
        })
    }

    fn check_hearing(
        &mut self,
        link: &mut Link,
        progressed: bool,
        overdue: bool,
        now: Instant,
    ) -> Result<(), Fault> {
        let read = link.region.commands_read();
        if std::mem::replace(&mut self.commands_read, read) != read {
            (self.refills_unheard, self.pinged) = (0, now);
        }
        if read == link.commands_sent {
            if overdue
                || !self.is_asleep && now - self.pinged > PING_INTERVAL.max(4 * self.interval)
            {
                link.send(Order::Wake);
                self.pinged = now;
            }
        } else if progressed {
            self.refills_unheard += 1;
            // A burst that waits for the CPU between its steps looks like several refills.
            if self.refills_unheard > DEAF_REFILLS && now - self.pinged > DEAF_TIME {
                return Err(Fault::Deaf);
            }
        }
        Ok(())
    }

    /// The worker owes a pose, or has not been looked at for a while.
    pub fn is_uneasy(&self, now: Instant) -> bool {
        self.stall.is_some() || self.survey_is_due(now)
    }

    fn survey_is_due(&self, now: Instant) -> bool {
        (self.survey).is_none_or(|last| now - last.at >= self.interval)
    }

    /// How long the worker has run, and slept, since it last made progress.
    pub fn stalled(&mut self, link: &Link, now: Instant) -> (Duration, Duration) {
        let Activity { cpu_time, asleep } = link.child.activity().unwrap_or(Activity {
            cpu_time: Duration::ZERO,
            asleep: true,
        });
        let stall = self.stall.get_or_insert(Stall {
            claimed: link.region.newest(),
            cpu_before: cpu_time,
            asleep: Duration::ZERO,
            polled: now,
        });
        let since_poll = now - std::mem::replace(&mut stall.polled, now);
        if asleep {
            stall.asleep += since_poll.min(LONGEST_POLL);
        }
        (cpu_time.saturating_sub(stall.cpu_before), stall.asleep)
    }

    /// Now and then, looks for what costs a system call to see, and demotes a worker that burns CPU.
    pub fn survey(&mut self, link: &Link, workers: usize, now: Instant) -> Result<(), Fault> {
        if self.newest.is_none() || !self.survey_is_due(now) {
            return Ok(());
        }
        self.interval = SURVEY_INTERVAL.max(SURVEY_INTERVAL_FOR_EACH * workers as u32);
        if link.region.memory().was_resized() {
            return Err(Fault::Resized);
        }
        if !link.region.checkpoints().look_intact() {
            return Err(Fault::Scribbled("checkpoints"));
        }
        if self.surveys % SURVEYS_TO_A_CENSUS == 1 {
            self.descendants = link.child.descendants();
        }
        self.surveys += 1;
        let survey = Survey {
            at: now,
            cpu_time: link.child.cpu_time().unwrap_or_default(),
            steps: link.region.steps(),
        };
        let Some(last) = self.survey.replace(survey) else {
            return Ok(());
        };
        let steps = survey.steps.0.saturating_sub(last.steps.0);
        let Some(step) = survey
            .steps
            .1
            .saturating_sub(last.steps.1)
            .checked_div(steps as u32)
        else {
            self.survey = Some(Survey { at: now, ..last });
            return Ok(());
        };
        // The worker reports the first; the second is measured, in case it lies or has other threads.
        let used = survey.cpu_time.saturating_sub(last.cpu_time);
        let cost = step.max(used / steps as u32);
        // One costly survey may be a seek settling.
        self.greedy_surveys = if cost > GREEDY_STEP {
            self.greedy_surveys + 1
        } else {
            0
        };
        if self.greedy_surveys >= 2 && self.greedy.replace(cost).is_none() {
            link.child.demote();
        }
        Ok(())
    }
}
