//! Hair: tapered locks laid over a shell about the head, and what hangs from them.

mod lock;
mod tails;

use std::f32::consts::{FRAC_PI_2, TAU};

use glam::{FloatExt, Quat, Vec2, Vec3, vec2, vec3};

use super::dynamics::{Chain, Group, Swing};
use super::skeleton::{HEAD_CENTRE, Side};
use super::{Figure, trimmings};
use crate::cast::{Design, HairStyle};
use crate::kit::Finish;
use crate::mesh::{Axis, Mesh, Point};
use crate::paint::{Colour, WHITE, oval, picture, ramp};
use crate::pmx::Skin;
use lock::{Lock, shell};

struct Hair<'a, 'b> {
    figure: &'a mut Figure<'b>,
    /// Textured by `fall`, for the highlight to ring the head.
    locks: Mesh,
    /// Textured from root to tip.
    tails: Mesh,
}

/// The `fall` at the foot of the locks' picture.
const LONGEST: f32 = 2.6;

impl Hair<'_, '_> {
    fn chain(&mut self, name: &str, swing: Swing, curve: impl Fn(f32) -> Vec3) -> Chain {
        Chain::new(
            &mut self.figure.kit.model,
            name,
            self.figure.bones.head,
            swing,
            curve,
        )
    }

    fn lock(&mut self, lock: Lock, skin: impl Fn(f32) -> Skin) {
        let rows = (4.5 + 3.0 * lock.length) as usize;
        self.locks.sheet([6, rows], |uv| {
            // Rows crowd towards the tip, where the outline curves most.
            let t = uv.y.lerp(uv.y * (2.0 - uv.y), 0.5);
            let (fall, across) = (t * lock.length, Vec2::from_angle(uv.x * TAU));
            let uv = vec2(0.5 + 0.45 * across.x, 0.02 + fall / LONGEST);
            Point {
                edge: ramp(0.2, 0.75, fall),
                ..Point::new(lock.point(fall, across), uv, skin(t))
            }
        });
    }

    fn fixed(&mut self, lock: Lock) {
        let head = self.figure.bones.head;
        self.lock(lock, |_| Skin::Bdef1(head));
    }

    fn loose(&mut self, name: &str, lock: Lock, group: Group, links: usize, limit: f32) {
        let swing = Swing {
            group,
            from: 1.1 / lock.length,
            links,
            radius: 0.3,
            limit,
            spring: 60.0,
        };
        let chain = self.chain(name, swing, |t| lock.point(t * lock.length, Vec2::ZERO));
        self.lock(lock, |t| chain.skin(t));
    }

    /// Each of `bangs` is an angle, a half width, a length and a sweep.
    fn fringe(&mut self, bangs: &[[f32; 4]], side_length: f32) {
        for &[angle, half_width, length, sweep] in bangs {
            self.fixed(Lock::bang(angle, half_width, length, sweep));
        }
        for side in Side::BOTH {
            let lock = Lock {
                lift: 0.1,
                taper: 0.6,
                curl: 0.17,
                ..Lock::bang(67.0 * side.sign(), 12.0, side_length, -9.0 * side.sign())
            };
            self.loose(&side.name("横髪"), lock, Group::Wisps, 2, 14.0);
        }
    }

    fn bob(&mut self, length: f32, curl: f32) {
        for step in 0..8 {
            self.fixed(Lock::back(90.0 + 180.0 / 7.0 * step as f32, length, curl));
        }
    }

    fn beret(&mut self) {
        let figure = &mut *self.figure;
        let head = figure.bones.head;
        let axis = Axis {
            origin: HEAD_CENTRE,
            direction: vec3(-0.24, 1.0, 0.26).normalize(),
        };
        let profile = [
            [2.0, 3.35],
            [2.2, 3.85],
            [2.7, 4.15],
            [3.3, 3.95],
            [3.9, 3.1],
            [4.3, 1.7],
            [4.45, 0.15],
            [4.95, 0.14],
            [5.0, 0.0],
        ];
        let mut beret = Mesh::default();
        beret.lathe(axis, 24, &profile, |_| Skin::Bdef1(head));
        let band = [[1.5, 3.3], [1.6, 3.6], [2.1, 3.5]];
        figure.linen.lathe(axis, 24, &band, |_| Skin::Bdef1(head));
        let turn = Quat::from_rotation_y(0.75) * Quat::from_rotation_z(0.45);
        let knot = HEAD_CENTRE + vec3(-3.35, 1.75, -2.3);
        trimmings::bow(&mut figure.ribbons, knot, turn, 1.1, 0.9, head);
        figure
            .kit
            .plain("beret", beret, figure.cloth, figure.design.dress);
    }

    /// A star clipped over the temple.
    fn clip(&mut self, angle: f32, fall: f32, radius: f32) {
        let angle = angle.to_radians();
        let turn = Quat::from_rotation_y(-angle)
            * Quat::from_rotation_x((1.0 - fall) * FRAC_PI_2)
            * Quat::from_rotation_z(0.3);
        self.figure.gold.star(
            shell(angle, fall, 0.0, 0.38),
            radius,
            turn,
            self.figure.bones.head,
        );
    }
}

pub(super) fn add(figure: &mut Figure) {
    let (design, head) = (figure.design, figure.bones.head);
    let mut hair = Hair {
        figure,
        locks: Mesh::default(),
        tails: Mesh::default(),
    };
    let (nape, nape_curl) = match design.hair_style {
        HairStyle::TwinTails => {
            hair.fringe(
                &[
                    [-50.0, 12.0, 1.1, -3.0],
                    [-27.0, 15.0, 0.98, -5.0],
                    [-1.0, 16.0, 1.07, 4.0],
                    [26.0, 15.0, 0.97, 7.0],
                    [50.0, 12.0, 1.1, 3.0],
                ],
                1.66,
            );
            hair.bob(1.55, 0.42);
            tails::cowlick(&mut hair);
            for side in Side::BOTH {
                tails::twin_tail(&mut hair, side);
            }
            (1.45, 0.42)
        }
        HairStyle::LongWithBeret => {
            hair.fringe(
                &[
                    [-46.0, 14.0, 1.1, -9.0],
                    [-22.0, 15.0, 1.0, -12.0],
                    [3.0, 15.0, 1.04, -13.0],
                    [22.0, 11.0, 0.94, -9.0],
                    [44.0, 16.0, 1.06, 9.0],
                ],
                1.95,
            );
            for step in 0..7 {
                let off_centre = step as f32 - 3.0;
                let lock = Lock::back(
                    180.0 + 28.0 * off_centre,
                    2.5 - 0.02 * off_centre * off_centre,
                    0.02,
                );
                let lock = Lock {
                    half_width: 21.0,
                    taper: 0.6,
                    sweep: -4.0 * off_centre,
                    lift: 0.08 * (step % 2) as f32,
                    ..lock
                };
                hair.loose(&format!("後髪{}_", step + 1), lock, Group::Hair, 3, 28.0);
            }
            hair.beret();
            hair.clip(48.0, 0.72, 0.7);
            (1.5, 0.2)
        }
        HairStyle::BunsAndBraids => {
            hair.fringe(
                &[
                    [-48.0, 14.0, 1.08, -6.0],
                    [-24.0, 15.0, 0.9, -10.0],
                    [0.0, 13.0, 1.02, 0.0],
                    [24.0, 15.0, 0.9, 10.0],
                    [48.0, 14.0, 1.08, 6.0],
                ],
                1.52,
            );
            hair.bob(1.58, 0.36);
            for side in Side::BOTH {
                tails::bun_and_braid(&mut hair, side);
            }
            hair.clip(-44.0, 0.76, 0.55);
            (1.48, 0.36)
        }
    };

    // A darker cap under the locks closes the gaps between them.
    let mut cap = Mesh::default();
    cap.sheet([18, 7], |uv| {
        let angle = (uv.x - 0.5) * TAU;
        let hem = 0.68.lerp(nape, ramp(0.85, 1.4, angle.abs()));
        Point::new(
            shell(angle, uv.y * hem, nape_curl, -0.08),
            uv,
            Skin::Bdef1(head),
        )
    });
    let Hair { locks, tails, .. } = hair;
    let shade = design.hair_shade;
    let finish = figure
        .kit
        .toon("hair", shade, design.hair * shade * shade * 0.62);
    figure.kit.plain(
        "cap",
        cap,
        Finish {
            outline: None,
            ..finish.two_sided()
        },
        design.hair * shade,
    );
    figure.kit.textured(
        "locks",
        locks,
        finish,
        picture([32, 256], |uv| {
            lock_colour(design, vec2(uv.x, uv.y * LONGEST))
        }),
    );
    if !tails.indices.is_empty() {
        let colour = |uv: Vec2| design.hair.lerp(design.hair_tips, ramp(0.35, 1.0, uv.y));
        figure
            .kit
            .textured("tails", tails, finish, picture([2, 64], colour));
    }
}

/// X runs across a lock and Y is its `fall`.
fn lock_colour(design: &Design, at: Vec2) -> Colour {
    let gleam =
        oval([0.42, 0.62], [0.2, 0.055], 0.2, at).max(oval([0.72, 0.63], [0.06, 0.035], 0.3, at));
    design
        .hair
        .lerp(
            design.hair_tips,
            0.3 * ramp(0.7, 1.1, at.y) + 0.7 * ramp(1.3, 2.4, at.y),
        )
        .lerp(design.hair_tips.lerp(WHITE, 0.5), 0.75 * gleam)
}
