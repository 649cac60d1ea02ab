//! A crowd's keys.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::source::{Source, Sources};
use super::values::{Amount, Number, Vector};

/// In all the crowds of a scene.
pub const MAX_MEMBERS: u64 = 100_000;
/// How many clips a member can blend.
pub const MAX_BLENDED: usize = 4;
const MAX_CROWDS: usize = 256;
const MAX_CLIPS: usize = 1024;
const MAX_TITLE_BYTES: usize = 512;

/// Copies of a model that the GPU animates, with no worker and no physics of their own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Crowd {
    /// A model of any format.
    pub file: Source,
    /// How many members it has.
    #[schemars(range(min = 1, max = 100_000))]
    pub count: u32,
    /// One of the model's own clips, or several, which the members take in turn. The first unless given.
    pub clip: Option<Titles>,
    /// In place of `clip`: up to four clips that every member blends, each with its weight.
    #[serde(default)]
    pub weights: BTreeMap<String, Spread>,
    /// In place of `clip`: a motion, or several that are merged. It is baked at load, with IK and physics.
    #[serde(default)]
    pub motion: Sources,
    /// The share of its clip that a member has played at frame 0; [0, 1] unless given.
    pub phase: Option<Spread>,
    /// 1 unless given.
    pub speed: Option<Spread>,
    #[serde(default)]
    pub layout: Layout,
    /// Of a grid; as many as make it square unless given.
    #[schemars(range(min = 1))]
    pub columns: Option<u32>,
    /// Between neighbours; a little over a member's size unless given.
    pub spacing: Option<Amount>,
    /// Of the layout's middle.
    #[serde(default)]
    pub position: Vector,
    /// Of the whole layout, in degrees about X, Y and Z.
    #[serde(default)]
    pub rotation: Vector,
    /// Degrees that each member turns on the spot.
    pub turn: Option<Spread>,
    /// Of each member; 1 unless given.
    pub scale: Option<Spread>,
    /// Another number makes other random choices.
    #[serde(default)]
    pub seed: u32,
    /// False has it drawn in full even when that makes frames late; true unless given.
    pub reduce: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// In rows, from the front.
    #[default]
    Grid,
    /// In a ring, facing its middle.
    Circle,
    /// Evenly but in no order, over a disc.
    Scatter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected the name of a clip, or a list of names"
)]
#[schemars(inline)]
pub enum Titles {
    One(String),
    Several(Vec<String>),
}

/// One number for all members, or the least and the greatest, between which each draws its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a number or a range [least, greatest], within ±1000000"
)]
pub enum Spread {
    One(Number),
    Range([Number; 2]),
}

impl Spread {
    pub fn ends(self) -> [f64; 2] {
        match self {
            Self::One(number) => [number.0; 2],
            Self::Range(ends) => ends.map(|end| end.0),
        }
    }
}

impl Crowd {
    /// The clips that it names.
    pub fn titles(&self) -> Vec<String> {
        match &self.clip {
            Some(Titles::One(title)) => vec![title.clone()],
            Some(Titles::Several(titles)) => titles.clone(),
            None => self.weights.keys().cloned().collect(),
        }
    }

    /// The least and the greatest, as are the three that follow.
    pub fn phases(&self) -> [f64; 2] {
        self.phase.map_or([0.0, 1.0], Spread::ends)
    }

    pub fn speeds(&self) -> [f64; 2] {
        self.speed.map_or([1.0; 2], Spread::ends)
    }

    pub fn turns(&self) -> [f64; 2] {
        self.turn.map_or([0.0; 2], Spread::ends)
    }

    pub fn scales(&self) -> [f64; 2] {
        self.scale.map_or([1.0; 2], Spread::ends)
    }

    /// Whether all keep the show's own time, as a model does.
    pub fn is_in_step(&self) -> bool {
        let [earliest, latest] = self.phases();
        earliest == latest && self.speeds() == [1.0; 2]
    }

    pub fn sources_mut(&mut self) -> impl Iterator<Item = &mut Source> {
        [&mut self.file].into_iter().chain(&mut self.motion.0)
    }

    fn check(&self) -> Result<()> {
        ensure!(self.count > 0, "`count` is 0; give 1 or more");
        ensure!(self.columns != Some(0), "`columns` is 0; give 1 or more");
        let given = [
            self.clip.is_some(),
            !self.weights.is_empty(),
            !self.motion.0.is_empty(),
        ];
        ensure!(
            given.iter().filter(|&&given| given).count() <= 1,
            "give only one of `clip`, `weights` and `motion`"
        );
        ensure!(
            self.weights.len() <= MAX_BLENDED,
            "`weights` can blend at most {MAX_BLENDED} clips"
        );
        let titles = self.titles();
        let plain = |it: &String| it.len() <= MAX_TITLE_BYTES && !it.contains(char::is_control);
        ensure!(
            titles.len() <= MAX_CLIPS && titles.iter().all(plain),
            "name at most {MAX_CLIPS} clips, each in up to {MAX_TITLE_BYTES} bytes of plain text"
        );
        let mut amounts = self.weights.values().chain(&self.speed);
        ensure!(
            amounts.all(|spread| spread.ends().iter().all(|&end| end >= 0.0)),
            "a weight or a `speed` is negative; give 0 or more"
        );
        ensure!(
            self.scales().iter().all(|&end| end > 0.0),
            "`scale` must be above 0"
        );
        Ok(())
    }
}

pub(crate) fn check_all(crowds: &[&Crowd]) -> Result<()> {
    let members: u64 = crowds.iter().map(|crowd| u64::from(crowd.count)).sum();
    ensure!(
        crowds.len() <= MAX_CROWDS && members <= MAX_MEMBERS,
        "a scene may have at most {MAX_CROWDS} crowds, with {MAX_MEMBERS} members in all"
    );
    (1..).zip(crowds).try_for_each(|(number, crowd)| {
        (crowd.check()).map_err(|error| anyhow::anyhow!("crowd {number}: {error}"))
    })
}
