//! Hair: tapered locks laid over a shell about the head, and what hangs from them.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{FloatExt, Quat, Vec2, Vec3, vec2, vec3};

use super::dynamics::{Chain, Swing};
use super::skeleton::{HEAD_CENTRE, Side};
use super::{Figure, trimmings};
use crate::cast::{Design, HairStyle};
use crate::kit::Finish;
use crate::mesh::{Axis, Mesh, Point, around, spline};
use crate::paint::{Colour, WHITE, oval, picture, ramp};
use crate::pmx::Skin;

const SHELL: Vec3 = vec3(3.68, 3.65, 3.35);

/// A point of the shell. `fall` runs from 0 at the crown to 1 at ear height, and on
/// down; below the ears the hair curls in by `curl`.
fn shell(angle: f32, fall: f32, curl: f32, lift: f32) -> Vec3 {
    let (reach, rise) = (fall.min(1.0) * FRAC_PI_2).sin_cos();
    let drop = (fall - 1.0).max(0.0) * 5.0;
    let reach = reach - curl * ramp(0.0, 4.5, drop);
    HEAD_CENTRE + (around(angle) * reach + Vec3::Y * rise) * (SHELL + lift) - Vec3::Y * drop
}

/// Angles are degrees from the front towards the figure's left.
#[derive(Clone, Copy)]
struct Lock {
    angle: f32,
    half_width: f32,
    /// The `fall` of its tip.
    length: f32,
    /// How far the tip is swept round.
    sweep: f32,
    /// How much `fall` it takes to come to a point.
    taper: f32,
    curl: f32,
    /// Sets it over its neighbours.
    lift: f32,
}

impl Lock {
    fn bang(angle: f32, half_width: f32, length: f32, sweep: f32) -> Self {
        Self {
            angle,
            half_width,
            length,
            sweep,
            taper: 0.42,
            curl: 0.3,
            lift: 0.06 - 0.001 * angle.abs(),
        }
    }

    fn back(angle: f32, length: f32, curl: f32) -> Self {
        Self {
            angle,
            half_width: 17.0,
            length,
            sweep: 0.0,
            taper: 0.4,
            curl,
            lift: 0.0,
        }
    }

    /// `across` is the place on its lens-shaped section, as a direction.
    fn point(&self, fall: f32, across: Vec2) -> Vec3 {
        let spent = (1.0 - (self.length - fall) / self.taper).max(0.0);
        let width = 1.0 - spent.powf(2.4);
        let angle = self.angle
            + self.sweep * (fall / self.length).powi(3)
            + self.half_width * width * across.x;
        let thickness = 0.2 * width * ramp(0.0, 0.45, fall);
        shell(
            angle.to_radians(),
            fall,
            self.curl,
            self.lift + thickness * across.y,
        )
    }
}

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

    fn loose(&mut self, name: &str, lock: Lock, links: usize, limit: f32) {
        let swing = Swing {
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
            self.loose(&side.name("横髪"), lock, 2, 12.0);
        }
    }

    fn bob(&mut self, length: f32, curl: f32) {
        for step in 0..8 {
            self.fixed(Lock::back(90.0 + 180.0 / 7.0 * step as f32, length, curl));
        }
    }

    fn cowlick(&mut self) {
        let knots = [
            vec3(0.0, 3.4, -0.7),
            vec3(0.0, 4.5, -0.9),
            vec3(0.7, 5.2, -1.1),
            vec3(1.6, 4.9, -1.2),
        ]
        .map(|knot| HEAD_CENTRE + knot);
        let swing = Swing {
            from: 0.15,
            links: 1,
            radius: 0.1,
            limit: 20.0,
            spring: 500.0,
        };
        let chain = self.chain("アホ毛", swing, |t| spline(&knots, t));
        let girth = |t: f32| vec2(0.2, 0.1) * (0.25 * (1.0 - t) + (t * PI).sin());
        self.tails
            .strand([4, 12], &knots, Vec3::NEG_Z, girth, |t| chain.skin(t));
    }

    fn twin_tail(&mut self, side: Side) {
        let place = |knots: [[f32; 3]; 6]| knots.map(|knot| HEAD_CENTRE + side.of(knot.into()));
        let main = place([
            [2.7, 2.2, 0.9],
            [4.5, 2.0, 1.3],
            [5.4, 0.0, 1.6],
            [5.2, -2.4, 1.8],
            [4.7, -4.7, 1.8],
            [5.5, -6.8, 1.6],
        ]);
        let outer = place([
            [2.7, 2.3, 0.8],
            [4.7, 2.2, 1.0],
            [5.8, 0.5, 1.1],
            [6.0, -1.4, 1.2],
            [6.0, -3.2, 1.2],
            [6.8, -4.6, 1.1],
        ]);
        let inner = place([
            [2.7, 2.0, 0.8],
            [4.2, 1.7, 0.7],
            [4.8, 0.0, 0.7],
            [4.7, -2.2, 0.9],
            [4.3, -4.0, 1.1],
            [3.7, -5.5, 1.2],
        ]);
        let swing = Swing {
            from: 0.27,
            links: 4,
            radius: 0.7,
            limit: 35.0,
            spring: 70.0,
        };
        let chain = self.chain(&side.name("髪"), swing, |t| spline(&main, t));
        for (knots, radius, sides, reach) in [
            (main, 1.15, 8, 1.0),
            (outer, 0.62, 5, 0.82),
            (inner, 0.6, 5, 0.9),
        ] {
            let girth = |t: f32| {
                Vec2::splat(radius * (0.2 * (1.0 - t) + (t * PI).sin().max(0.0) * (1.1 - 0.4 * t)))
            };
            self.tails
                .strand([sides, 15], &knots, Vec3::NEG_Z, girth, |t| {
                    chain.skin(t * reach)
                });
        }
        let turn =
            Quat::from_rotation_y(-0.35 * side.sign()) * Quat::from_rotation_z(-0.75 * side.sign());
        let knot = HEAD_CENTRE + side.of(vec3(3.25, 2.45, -0.2));
        trimmings::bow(
            &mut self.figure.ribbons,
            knot,
            turn,
            1.55,
            0.0,
            self.figure.bones.head,
        );
    }

    fn bun_and_braid(&mut self, side: Side) {
        let head = self.figure.bones.head;
        let tilt = Quat::from_rotation_z(-0.72 * side.sign());
        let axis = Axis {
            origin: HEAD_CENTRE + 0.3 * Vec3::Z,
            direction: tilt * Vec3::Y,
        };
        self.tails
            .ball(axis.at(4.45), vec3(1.35, 1.2, 1.35), tilt, 15, head);
        let band = [[3.4, 1.1], [3.6, 1.36], [3.85, 1.36], [4.0, 1.1]];
        self.figure
            .ribbons
            .lathe(axis, 15, &band, |_| Skin::Bdef1(head));

        let knots = [
            [2.6, -1.0, 1.2],
            [3.3, -2.6, 1.5],
            [3.5, -4.4, 1.6],
            [3.55, -6.1, 1.6],
            [3.6, -7.8, 1.6],
        ]
        .map(|knot| HEAD_CENTRE + side.of(knot.into()));
        let swing = Swing {
            from: 0.22,
            links: 4,
            radius: 0.45,
            limit: 40.0,
            spring: 30.0,
        };
        let chain = self.chain(&side.name("髪"), swing, |t| spline(&knots, t));
        const TIE: f32 = 0.75;
        for plait in 0..7 {
            let t = 0.14 + 0.09 * plait as f32;
            let lean = if plait % 2 == 0 { 1.0 } else { -1.0 };
            let centre = spline(&knots, t) + 0.2 * lean * Vec3::X;
            let axis = Axis {
                origin: centre,
                direction: Quat::from_rotation_z(-0.5 * lean) * Vec3::Y,
            };
            let size = 1.05 - 0.5 * t;
            let profile = [
                [0.95, 0.0],
                [0.6, 0.5],
                [0.0, 0.68],
                [-0.6, 0.48],
                [-0.95, 0.0],
            ]
            .map(|ring| ring.map(|length| length * size));
            self.tails.lathe(axis, 6, &profile, |_| chain.skin(t));
        }
        let tie = Axis {
            origin: spline(&knots, TIE),
            direction: Vec3::NEG_Y,
        };
        let tuft = [
            [0.0, 0.2],
            [0.45, 0.5],
            [0.9, 0.52],
            [1.35, 0.3],
            [1.75, 0.0],
        ];
        self.tails
            .lathe(tie, 7, &tuft, |distance| chain.skin(TIE + distance / 7.0));
        self.figure.ribbons.lathe(
            tie,
            7,
            &[[-0.25, 0.2], [-0.12, 0.45], [0.12, 0.45], [0.25, 0.2]],
            |_| chain.skin(TIE),
        );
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
            hair.cowlick();
            Side::BOTH.into_iter().for_each(|side| hair.twin_tail(side));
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
                hair.loose(&format!("後髪{}_", step + 1), lock, 3, 25.0);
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
            Side::BOTH
                .into_iter()
                .for_each(|side| hair.bun_and_braid(side));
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
