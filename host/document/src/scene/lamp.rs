//! Point and spot lights.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::values::{Amount, Attach, Colour, Vector};

pub const MAX_LAMPS: usize = 8;

/// A point light, or with `target`, `follow` or `angle` a spot light.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Lamp {
    pub position: Vector,
    /// Ride on a model's bone. Position and target are then relative to it.
    pub attach: Option<Attach>,
    /// White unless given.
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    /// At 1 it adds as much light as a model has without it; 1 unless given.
    pub strength: Option<Amount>,
    /// The distance at which its light has faded out; 150 for a spot and 30 for a point unless given.
    pub range: Option<Amount>,
    /// The point that a spot shines at; straight down unless given.
    pub target: Option<Vector>,
    /// A bone that a spot shines at, in place of `target`.
    pub follow: Option<Attach>,
    /// Degrees across a spot's cone; 30 unless given.
    pub angle: Option<Amount>,
    /// Models cast shadows in its light; true unless given.
    pub shadow: Option<bool>,
}

impl Lamp {
    pub fn is_spot(&self) -> bool {
        self.target.is_some() || self.follow.is_some() || self.angle.is_some()
    }

    pub fn degrees(&self) -> f64 {
        self.angle.map_or(30.0, |angle| angle.0)
    }

    pub fn reach(&self) -> f64 {
        (self.range).map_or(if self.is_spot() { 150.0 } else { 30.0 }, |range| range.0)
    }
}

pub(super) fn check_all(lamps: &[Lamp]) -> Result<()> {
    ensure!(
        lamps.len() <= MAX_LAMPS,
        "a scene may have at most {MAX_LAMPS} lamps"
    );
    for (number, lamp) in (1..).zip(lamps) {
        let angle = lamp.degrees();
        ensure!(
            (1.0..=170.0).contains(&angle),
            "lamp {number} has an `angle` of {angle}; give 1 to 170 degrees"
        );
    }
    Ok(())
}
