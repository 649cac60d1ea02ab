//! What a model does by itself, beneath its motions. It depends on the seed and the time alone.

mod blink;
mod chance;
mod gaze;
mod stance;

use troupe_lanes::Real;
use troupe_protocol::pack::Rig;
use troupe_protocol::{BoneMatrix, FRAMES_PER_SECOND, Plan, TimeMap};

use self::gaze::Gaze;
use self::stance::Stance;
use crate::faces::Faces;
use crate::human::HumanPose;

/// Expressions that lower the lids already, and so leave less for a blink to do.
const NARROWING: [&str; 7] = [
    "happy",
    "blinkLeft",
    "blinkRight",
    "ウィンク",
    "ウィンク右",
    "なごみ",
    "はぅ",
];

/// A movement that depends on the pose so far, so the model is posed again before each.
#[derive(Clone, Copy)]
pub(crate) enum Reaction {
    Lids,
    Head,
    Eyes,
}

pub(crate) struct Life {
    seed: u32,
    time: TimeMap,
    /// Motion frames that went by in earlier laps.
    lapped: f64,
    stance: Option<Stance>,
    gaze: Option<Gaze>,
    /// The morph that blinks, and those that narrow the eyes.
    lids: Option<(usize, Vec<usize>)>,
    pub pose: HumanPose,
}

impl Life {
    pub fn of(rig: &Rig, plan: &Plan) -> Option<Self> {
        let lids = plan.life.blinks.then(|| Faces::new(rig)).and_then(|faces| {
            let blink = faces.find("blink")?;
            let narrowing = NARROWING.iter().filter_map(|name| faces.find(name));
            Some((blink, narrowing.filter(|&it| it != blink).collect()))
        });
        let (stance, gaze) = (
            plan.life.breathes.then(Stance::new),
            Gaze::of(rig, &plan.gaze),
        );
        (lids.is_some() || stance.is_some() || gaze.is_some()).then(|| Self {
            seed: plan.life.seed,
            time: plan.time,
            lapped: 0.0,
            stance,
            gaze,
            lids,
            pose: HumanPose {
                expressions: Vec::with_capacity(1),
                ..HumanPose::default()
            },
        })
    }

    pub fn set_tick(&mut self, tick: u64) {
        self.lapped = self.time.unlooped_frame_at(tick as f64) - self.time.frame_at(tick as f64);
    }

    fn seconds(&self, frame: f64) -> f64 {
        (frame + self.lapped).max(0.0) / FRAMES_PER_SECOND
    }

    /// Starts the pose of a frame, and returns what is still to be done to it, in order.
    pub fn begin(&mut self, frame: f64) -> impl Iterator<Item = Reaction> + use<> {
        let seconds = self.seconds(frame);
        self.pose.rotations.fill(None);
        self.pose.gaze = None;
        self.pose.expressions.clear();
        if let Some(stance) = &self.stance {
            stance.pose(self.seed, seconds, &mut self.pose);
        }
        let blinks = self.lids.is_some() && blink::closure(self.seed, seconds) > 0.0;
        let gazes = self.gaze.is_some();
        let all = [
            (gazes, Reaction::Head),
            (gazes, Reaction::Eyes),
            (blinks, Reaction::Lids),
        ];
        all.into_iter()
            .filter_map(|(is_due, it)| is_due.then_some(it))
    }

    pub fn react(&mut self, reaction: Reaction, frame: f64, bones: &[BoneMatrix], weights: &[f32]) {
        let seconds = self.seconds(frame);
        match (reaction, &self.gaze, &self.lids) {
            (Reaction::Head, Some(gaze), _) => gaze.turn_head(frame as f32, bones, &mut self.pose),
            (Reaction::Eyes, Some(gaze), _) => gaze.turn_eyes(frame as f32, bones, &mut self.pose),
            (Reaction::Lids, _, Some((morph, narrowing))) => {
                let narrowed = narrowing
                    .iter()
                    .fold(0.0, |most: f32, &it| most.at_least(weights[it]));
                let closure = blink::closure(self.seed, seconds) * (1.0 - narrowed).at_least(0.0);
                self.pose.expressions.push((*morph, closure));
            }
            _ => {}
        }
    }
}
