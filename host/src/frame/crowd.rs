//! A crowd of the scene, with its members in their places.

use std::f32::consts::TAU;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use fastrand::Rng;
use glam::{Mat4, Quat, Vec2, Vec3};
use troupe_document::{CrowdId, Layout, MAX_BLENDED, rotation_of};
use troupe_render::{ClipPlayback, Crowd, CrowdMember};

use crate::library::CrowdAsset;

const _: () = assert!(MAX_BLENDED <= CrowdMember::MOST_PLAYS);

pub struct PlacedCrowd {
    pub id: CrowdId,
    /// Each layout has its own.
    pub version: u64,
    pub may_reduce: bool,
    /// `None` in a show that is not drawn.
    pub crowd: Option<Arc<Crowd>>,
    /// All its members keep the show's own time, as a model does.
    pub is_in_step: bool,
    /// The drawer sets it.
    pub uploaded: AtomicBool,
}

impl PlacedCrowd {
    /// It takes time for each member.
    pub fn new(
        id: CrowdId,
        wanted: &troupe_document::Crowd,
        asset: &CrowdAsset,
    ) -> Result<Self, String> {
        let place = |crowd_clips| {
            Crowd::new(crowd_clips, &members(wanted, asset.to_stage, asset.size)).map(Arc::new)
        };
        let crowd = asset.crowd_clips.clone().map(place).transpose();
        let crowd = crowd.map_err(|error| format!("{}: {error}", wanted.file.path.display()))?;
        static LAYOUTS: AtomicU64 = AtomicU64::new(0);
        Ok(Self {
            id,
            version: LAYOUTS.fetch_add(1, Ordering::Relaxed),
            may_reduce: wanted.reduce.unwrap_or(true),
            is_in_step: wanted.is_in_step(),
            uploaded: crowd.is_none().into(),
            crowd,
        })
    }
}

/// For a model that is `size` wide or deep on the stage, once it is multiplied by `to_stage`.
pub fn members(crowd: &troupe_document::Crowd, to_stage: Vec3, size: f32) -> Vec<CrowdMember> {
    let turn = rotation_of(crowd.rotation.0);
    let whole = Mat4::from_rotation_translation(turn, crowd.position.0);
    let scales = crowd.scales();
    let usual = 1.1 * size * scales[0].max(scales[1]) as f32;
    let spacing = crowd.spacing.map_or(usual, |spacing| spacing.0 as f32);
    let clips = crowd.titles().len().max(1);
    let member = |index: u32| {
        // A stream of its own, so that a change of `count` leaves the others' choices alone.
        let mut rng = Rng::with_seed(u64::from(crowd.seed) << 32 | u64::from(index)).fork();
        let (spot, facing) = spot(crowd, index, &mut rng);
        let mut draw = |[least, greatest]: [f64; 2]| least + (greatest - least) * rng.f64();
        let turn = facing + draw(crowd.turns()).to_radians() as f32;
        let scale = to_stage * draw(scales) as f32;
        let phase = draw(crowd.phases());
        let speed = draw(crowd.speeds());
        let play = |(clip, weight): (usize, f64)| ClipPlayback {
            clip,
            weight: weight as f32,
            speed,
            phase,
        };
        let weights = crowd.weights.values().map(|weight| draw(weight.ends()));
        let place = spacing * Vec3::new(spot.x, 0.0, spot.y);
        let turn = Quat::from_rotation_y(turn);
        CrowdMember {
            placement: whole * Mat4::from_scale_rotation_translation(scale, turn, place),
            plays: match crowd.weights.is_empty() {
                true => vec![play((index as usize % clips, 1.0))],
                false => weights.enumerate().map(play).collect(),
            },
        }
    };
    (0..crowd.count).map(member).collect()
}

/// Where a member stands, in spacings along X and Z, and how far it is turned about Y.
fn spot(crowd: &troupe_document::Crowd, index: u32, rng: &mut Rng) -> (Vec2, f32) {
    let nudge = Vec2::new(rng.f32(), rng.f32()) - 0.5;
    match crowd.layout {
        Layout::Grid => {
            let square = f64::from(crowd.count).sqrt().ceil() as u32;
            let columns = crowd.columns.unwrap_or(square).min(crowd.count);
            let (row, rows) = (index / columns, crowd.count.div_ceil(columns));
            let in_row = columns.min(crowd.count - row * columns);
            let middle = Vec2::new((in_row - 1) as f32, (rows - 1) as f32) / 2.0;
            let spot = Vec2::new((index % columns) as f32, row as f32);
            (spot - middle, 0.0)
        }
        Layout::Circle => {
            let step = TAU / crowd.count.max(2) as f32;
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

#[cfg(test)]
mod tests {
    use super::*;
    use anyhow::Result;
    use troupe_document::parse;

    fn members(keys: &str) -> Result<Vec<CrowdMember>> {
        let scene = parse(&format!("[[crowd]]\nfile = 'a.glb'\n{keys}"))?;
        Ok(super::members(&scene.to_scene().crowds[0], Vec3::ONE, 1.0))
    }

    fn place(member: &CrowdMember) -> Vec3 {
        member.placement.w_axis.truncate()
    }

    #[test]
    fn a_grid_centres_its_rows_and_deals_its_clips() {
        let keys = "count = 3\nspacing = 4\nposition = [10, 0, 0]\nclip = ['a', 'b']";
        let all = members(keys).unwrap();
        let places = Vec::from_iter(all.iter().map(|member| place(member).to_array()));
        assert_eq!(places, [[8., 0., -2.], [12., 0., -2.], [10., 0., 2.]]);
        assert!(all.iter().map(|it| it.plays[0].clip).eq([0, 1, 0]));
    }

    #[test]
    fn a_circle_faces_its_middle() {
        let all = members("count = 7\nlayout = 'circle'\nspacing = 3").unwrap();
        assert!((place(&all[0]).distance(place(&all[6])) - 3.0).abs() < 1e-4);
        for member in &all {
            let ahead = member.placement.transform_vector3(Vec3::NEG_Z);
            assert!(ahead.abs_diff_eq(-place(member).normalize(), 1e-5));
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
