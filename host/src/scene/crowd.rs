//! A crowd's keys, and the members that they describe.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use anyhow::{Result, ensure};
use fastrand::Rng;
use glam::{EulerRot, Mat4, Quat, Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use troupe_protocol::import::Recipe;
use troupe_render::{Extra, Play};

use super::values::{Amount, Number, Source, Sources, Vector};
use super::{Model, Physics};

/// In all the crowds of a scene.
pub const MAX_MEMBERS: u64 = 100_000;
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
    fn ends(self) -> [f64; 2] {
        match self {
            Self::One(number) => [number.0; 2],
            Self::Range(ends) => ends.map(|end| end.0),
        }
    }
}

fn ends(spread: Option<Spread>, usual: [f64; 2]) -> [f64; 2] {
    spread.map_or(usual, Spread::ends)
}

impl Crowd {
    fn titles(&self) -> Vec<String> {
        match &self.clip {
            Some(Titles::One(title)) => vec![title.clone()],
            Some(Titles::Several(titles)) => titles.clone(),
            None => self.weights.keys().cloned().collect(),
        }
    }

    /// All members share one bake, so gravity and wind can follow only the layout's rotation.
    pub fn recipe(&self, physics: &Physics) -> Recipe {
        let member = Model {
            rotation: self.rotation,
            ..Model::default()
        };
        let file = |source: &Source| (source.path.clone(), source.built_in);
        Recipe {
            clips: self.titles(),
            motions: self.motion.0.iter().map(file).collect(),
            settings: member.settings(physics),
        }
    }

    /// Whether all keep the show's own time, as a model does.
    pub fn is_in_step(&self) -> bool {
        let [earliest, latest] = ends(self.phase, [0.0, 1.0]);
        earliest == latest && ends(self.speed, [1.0; 2]) == [1.0; 2]
    }

    /// For a model that is `size` wide or deep on the stage, once it is multiplied by `to_stage`.
    pub fn members(&self, to_stage: Vec3, size: f32) -> Vec<Extra> {
        let [x, y, z] = self.rotation.0.to_array().map(f32::to_radians);
        let turn = Quat::from_euler(EulerRot::YXZ, y, x, z);
        let whole = Mat4::from_rotation_translation(turn, self.position.0);
        let scales = ends(self.scale, [1.0; 2]);
        let usual = 1.1 * size * scales[0].max(scales[1]) as f32;
        let spacing = self.spacing.map_or(usual, |spacing| spacing.0 as f32);
        let clips = self.titles().len().max(1);
        let member = |index: u32| {
            // A stream of its own, so that a change of `count` leaves the others' choices alone.
            let mut rng = Rng::with_seed(u64::from(self.seed) << 32 | u64::from(index)).fork();
            let (spot, facing) = self.spot(index, &mut rng);
            let mut draw = |[least, greatest]: [f64; 2]| least + (greatest - least) * rng.f64();
            let turn = facing + draw(ends(self.turn, [0.0; 2])).to_radians() as f32;
            let scale = to_stage * draw(scales) as f32;
            let phase = draw(ends(self.phase, [0.0, 1.0]));
            let speed = draw(ends(self.speed, [1.0; 2]));
            let play = |(clip, weight): (usize, f64)| Play {
                clip,
                weight: weight as f32,
                speed,
                phase,
            };
            let weights = self.weights.values().map(|weight| draw(weight.ends()));
            let place = spacing * Vec3::new(spot.x, 0.0, spot.y);
            let turn = Quat::from_rotation_y(turn);
            Extra {
                placement: whole * Mat4::from_scale_rotation_translation(scale, turn, place),
                plays: match self.weights.is_empty() {
                    true => vec![play((index as usize % clips, 1.0))],
                    false => weights.enumerate().map(play).collect(),
                },
            }
        };
        (0..self.count).map(member).collect()
    }

    /// Where a member stands, in spacings along X and Z, and how far it is turned about Y.
    fn spot(&self, index: u32, rng: &mut Rng) -> (Vec2, f32) {
        let nudge = Vec2::new(rng.f32(), rng.f32()) - 0.5;
        match self.layout {
            Layout::Grid => {
                let square = f64::from(self.count).sqrt().ceil() as u32;
                let columns = self.columns.unwrap_or(square).min(self.count);
                let (row, rows) = (index / columns, self.count.div_ceil(columns));
                let in_row = columns.min(self.count - row * columns);
                let middle = Vec2::new((in_row - 1) as f32, (rows - 1) as f32) / 2.0;
                let spot = Vec2::new((index % columns) as f32, row as f32);
                (spot - middle, 0.0)
            }
            Layout::Circle => {
                let step = TAU / self.count.max(2) as f32;
                let (angle, radius) = (step * index as f32, 0.5 / (step / 2.0).sin());
                (radius * Vec2::new(angle.sin(), angle.cos()), angle)
            }
            Layout::Scatter => {
                // A sunflower's seeds lie evenly at any count, with room enough to be shaken.
                const GOLDEN_TURN: f64 = 0.381_966_011_250_105;
                let angle = TAU * (f64::from(index) * GOLDEN_TURN).fract() as f32;
                let radius = 0.8 * (index as f32 + 0.5).sqrt();
                (radius * Vec2::from_angle(angle) + 0.4 * nudge, 0.0)
            }
        }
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
            self.weights.len() <= Extra::MOST_PLAYS,
            "`weights` can blend at most {} clips",
            Extra::MOST_PLAYS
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
            ends(self.scale, [1.0; 2]).iter().all(|&end| end > 0.0),
            "`scale` must be above 0"
        );
        Ok(())
    }
}

pub(super) fn check(crowds: &[Crowd]) -> Result<()> {
    let members: u64 = crowds.iter().map(|crowd| u64::from(crowd.count)).sum();
    ensure!(
        crowds.len() <= MAX_CROWDS && members <= MAX_MEMBERS,
        "a scene may have at most {MAX_CROWDS} crowds, with {MAX_MEMBERS} members in all"
    );
    (1..).zip(crowds).try_for_each(|(number, crowd)| {
        (crowd.check()).map_err(|error| anyhow::anyhow!("crowd {number}: {error}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::parse;

    fn members(keys: &str) -> Result<Vec<Extra>> {
        let scene = parse(&format!("[[crowd]]\nfile = 'a.glb'\n{keys}"), |_| {})?;
        Ok(scene.crowds[0].members(Vec3::ONE, 1.0))
    }

    fn place(extra: &Extra) -> Vec3 {
        extra.placement.w_axis.truncate()
    }

    #[test]
    fn a_grid_centres_its_rows_and_deals_its_clips() {
        let keys = "count = 3\nspacing = 4\nposition = [10, 0, 0]\nclip = ['a', 'b']";
        let all = members(keys).unwrap();
        let places = Vec::from_iter(all.iter().map(|extra| place(extra).to_array()));
        assert_eq!(places, [[8., 0., -2.], [12., 0., -2.], [10., 0., 2.]]);
        assert!(all.iter().map(|it| it.plays[0].clip).eq([0, 1, 0]));
    }

    #[test]
    fn a_circle_faces_its_middle() {
        let all = members("count = 7\nlayout = 'circle'\nspacing = 3").unwrap();
        assert!((place(&all[0]).distance(place(&all[6])) - 3.0).abs() < 1e-4);
        for extra in &all {
            let ahead = extra.placement.transform_vector3(Vec3::NEG_Z);
            assert!(ahead.abs_diff_eq(-place(extra).normalize(), 1e-5));
        }
    }

    #[test]
    fn members_draw_their_own_values_and_keep_them_as_the_crowd_grows() {
        let drawn = |count: u32| {
            let keys =
                format!("count = {count}\nspeed = [2, 3]\nweights = {{ a = [0, 1], b = 1 }}");
            let all = members(&keys).unwrap();
            let plays = all.iter().map(|it| (it.plays[0], it.plays[1]));
            Vec::from_iter(
                plays.map(|(a, b)| [a.speed - 2.0, a.phase, (a.weight / b.weight).into()]),
            )
        };
        let all = drawn(200);
        assert_eq!(drawn(50), all[..50]);
        for value in 0..3 {
            assert!(all.iter().all(|it| (0.0..=1.0).contains(&it[value])));
            assert!((70..130).contains(&all.iter().filter(|it| it[value] < 0.5).count()));
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (keys, said) in [
            ("count = 0", "crowd 1: `count` is 0"),
            ("count = 100001", "100000 members"),
            ("count = 2\nclip = 'a'\nmotion = 'b.vmd'", "only one of"),
            ("count = 2\nspeed = [-1, 1]", "negative"),
            ("count = 2\nphase = 'late'", "line 4: expected a number or"),
            ("count = 2\nspaceing = 1", "`spacing`"),
        ] {
            let error = members(keys).unwrap_err().to_string();
            assert!(error.contains(said), "{error}");
        }
    }
}
