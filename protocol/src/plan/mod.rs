//! The plan: all that decides a model's future, from one tick on.

pub mod company;
mod step;
mod time;

use serde::{Deserialize, Serialize};

use self::company::Company;
pub use self::step::{Entry, Step};
pub use self::time::{FRAMES_PER_SECOND, LoopRange, TICKS_PER_SECOND, TimeMap};
use crate::tracking::Tuning;
use crate::{Input, Touch};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// Counts up with each plan of a model. Poses carry the epoch of the plan that made them.
    pub epoch: u32,
    pub first_tick: u64,
    /// Forget the past at `first_tick`, as for a seek. Otherwise the state carries on.
    pub reset: bool,
    pub time: TimeMap,
    /// Bottom first.
    pub layers: Vec<Layer>,
    /// What played before. It gives way to `layers` over `fade_ticks` from `fade_start`.
    pub outgoing: Vec<Layer>,
    pub fade_start: u64,
    pub fade_ticks: u32,
    pub settings: Settings,
    /// How many ticks the worker runs ahead of the clock.
    pub lead: u32,
    /// What has been posed by hand, over the layers.
    pub touches: Vec<Touch>,
    /// Their keys are offsets, which are added to what the layers do. They lie beneath `touches`.
    pub corrections: Vec<Layer>,
    /// Rising frames, each with the gravity there. They take the place of that of `settings`.
    pub gravities: Vec<(f32, [f32; 3])>,
    /// In a pause, so many steps a tick may go to simulating the show from its start, so that hair ends
    /// up where a film has it. 0 is off.
    pub catch_up: u32,
    /// Breathing and blinking, which lie beneath the layers.
    pub life: Life,
    /// Rising frames, each with the point in model space that head and eyes then turn to.
    pub gaze: Vec<(f32, [f32; 3])>,
    /// Gestures, speech and expressions, bottom first. They lie over the layers and over tracking.
    pub overlays: Vec<Overlay>,
    /// One for each tracker.
    pub tunings: Vec<Tuning>,
    pub company: Company,
}

/// What a model does by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Life {
    /// It stands at ease, and breathes.
    pub breathes: bool,
    pub blinks: bool,
    /// Its lips follow the microphone.
    pub listens: bool,
    pub seed: u32,
}

/// A clip that plays by ticks, whatever the show does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlay {
    /// Index into the clips that come with the plan.
    pub clip: u32,
    pub start: u64,
    /// From here it fades out.
    pub end: u64,
    /// Ticks, in and out.
    pub fade: u32,
}

impl Overlay {
    /// The first tick on which it has no effect any more.
    pub fn gone(&self) -> u64 {
        self.end.saturating_add(self.fade.into())
    }
}

impl Plan {
    /// The lead of a model whose future is known.
    pub const RUN_AHEAD: u32 = 48;
    /// The lead of a model that answers input.
    pub const LIVE: u32 = 1;

    pub fn is_live(&self) -> bool {
        self.lead <= Self::LIVE
    }

    /// The step that this plan makes of a tick.
    pub fn step<'a>(&self, tick: u64, inputs: &'a [Input]) -> Step<'a> {
        let entry = if self.reset && tick == self.first_tick {
            Entry::Reset
        } else {
            self.time.seam_at(tick).map_or(Entry::Continue, Entry::Seam)
        };
        Step {
            tick,
            frame: self.time.frame_at(tick as f64),
            speed: self.time.speed,
            entry,
            inputs,
        }
    }

    /// The same motions, played once from frame 0 at tick 0.
    pub fn as_filmed(&self) -> Self {
        Self {
            touches: self.touches.clone(),
            corrections: self.corrections.clone(),
            gravities: self.gravities.clone(),
            life: self.life,
            gaze: self.gaze.clone(),
            company: self.company.as_filmed(),
            ..Self::new(self.layers.clone(), self.settings)
        }
    }

    /// Plays `layers` once, from frame 0 at tick 0.
    pub fn new(layers: Vec<Layer>, settings: Settings) -> Self {
        Self {
            epoch: 1,
            first_tick: 0,
            reset: true,
            time: TimeMap::default(),
            layers,
            outgoing: Vec::new(),
            fade_start: 0,
            fade_ticks: 0,
            settings,
            lead: Self::RUN_AHEAD,
            touches: Vec::new(),
            corrections: Vec::new(),
            gravities: Vec::new(),
            catch_up: 0,
            life: Life::default(),
            gaze: Vec::new(),
            overlays: Vec::new(),
            tunings: Vec::new(),
            company: Company::default(),
        }
    }
}

/// One clip, laid over those beneath it. Tracks that it lacks play on from below.
///
/// Times are motion frames of the show.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layer {
    /// Index into the clips that come with the plan.
    pub clip: u32,
    pub weight: f32,
    /// Where the clip's frame 0 lies. The layer has no effect before it.
    pub start: f64,
    /// The weight rises from 0 over this long after `start`.
    pub fade_in: f64,
    /// From here the weight falls to 0 over `fade_out`. With none, the last pose holds.
    pub end: Option<f64>,
    pub fade_out: f64,
    /// The clip starts over at its last key.
    pub repeat: bool,
}

impl Layer {
    /// The whole of a clip, at full weight.
    pub fn of(clip: u32) -> Self {
        Self {
            clip,
            weight: 1.0,
            start: 0.0,
            fade_in: 0.0,
            end: None,
            fade_out: 0.0,
            repeat: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub physics: bool,
    /// False forces every chain off, whatever the motion says.
    pub ik: bool,
    /// Whether bodies land on the plane y = 0.
    pub floor: bool,
    /// Units a second squared, in model space.
    pub gravity: [f32; 3],
    /// The air's velocity in units a second, in model space.
    pub wind: [f32; 3],
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            physics: true,
            ik: true,
            floor: true,
            gravity: [0.0, -98.0, 0.0],
            wind: [0.0; 3],
        }
    }
}
