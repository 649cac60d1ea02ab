//! The head, the features drawn on it, and their morphs.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Vec2, Vec3, vec2, vec3};

use super::skeleton::{HEAD_CENTRE, Side};
use super::{Figure, SKIN_SHADE};
use crate::cast::Design;
use crate::kit::Finish;
use crate::mesh::{Mesh, Point, around, corners};
use crate::paint::{Colour, WHITE, oval, picture, ramp, rgb};
use crate::pmx::{Morph, Offsets, Skin};

/// Heights are from the head's centre; the cheeks are its widest part.
const CHEEKS: f32 = -0.75;
const CHIN: f32 = -3.0;
const CROWN: f32 = 3.2;
const HALF_WIDTH: f32 = 3.2;
const HALF_DEPTH: f32 = 2.85;
/// The exponent of the head's cross-section: above 2, the face is flatter than a ball.
const SQUARENESS: f32 = 2.4;

const EYE_CENTRE: Vec2 = vec2(1.42, -0.82);
const EYE_RADII: Vec2 = vec2(0.76, 0.8);
const LASH: Colour = rgb(0x45242e);

fn superellipse(x: f32, exponent: f32) -> f32 {
    (1.0 - x.abs().powf(exponent))
        .max(0.0)
        .powf(exponent.recip())
}

/// The head's width at a height, as a share of its greatest.
fn girth(height: f32) -> f32 {
    let end = if height < CHEEKS { CHIN } else { CROWN };
    superellipse((height - CHEEKS) / (end - CHEEKS), 2.15)
}

/// The point of the face that is seen at `at` from the front, raised off it by `lift`.
fn on_face(at: Vec2, lift: f32) -> Vec3 {
    let girth = girth(at.y);
    let depth = HALF_DEPTH * girth * superellipse(at.x / (HALF_WIDTH * girth), SQUARENESS);
    HEAD_CENTRE + at.extend(-depth - lift)
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Lid {
    #[default]
    Open,
    Shut,
    Smiling,
}

/// How a face differs from its rest.
#[derive(Clone, Copy, Default)]
struct Expression {
    /// Left and right.
    lids: [Lid; 2],
    brow_lift: f32,
    /// Raises the brows' inner ends.
    brow_tilt: f32,
    mouth_width: f32,
    mouth_gape: f32,
    /// Raises the mouth's corners.
    mouth_curve: f32,
}

/// Each morph's name, panel and look.
fn expressions() -> [(&'static str, u8, Expression); 18] {
    use Lid::{Open, Shut, Smiling};
    let rest = Expression::default();
    let eyes = |lids| Expression { lids, ..rest };
    let brows = |brow_lift, brow_tilt| Expression {
        brow_lift,
        brow_tilt,
        ..rest
    };
    let mouth = |mouth_width, mouth_gape, mouth_curve| Expression {
        mouth_width,
        mouth_gape,
        mouth_curve,
        ..rest
    };
    [
        ("まばたき", 2, eyes([Shut, Shut])),
        ("笑い", 2, eyes([Smiling, Smiling])),
        ("ウィンク", 2, eyes([Smiling, Open])),
        ("ウィンク右", 2, eyes([Open, Smiling])),
        ("ウィンク２", 2, eyes([Shut, Open])),
        ("ｳｨﾝｸ２右", 2, eyes([Open, Shut])),
        ("上", 1, brows(0.2, 0.0)),
        ("下", 1, brows(-0.15, 0.0)),
        ("困る", 1, brows(0.0, 0.16)),
        ("怒り", 1, brows(-0.05, -0.18)),
        ("あ", 3, mouth(0.04, 0.52, -0.06)),
        ("い", 3, mouth(0.14, 0.16, -0.02)),
        ("う", 3, mouth(-0.19, 0.2, -0.15)),
        ("え", 3, mouth(0.08, 0.32, -0.06)),
        ("お", 3, mouth(-0.1, 0.44, -0.26)),
        ("ワ", 3, mouth(0.14, 0.52, -0.04)),
        ("にやり", 3, mouth(0.12, 0.0, 0.08)),
        ("∧", 3, mouth(-0.08, 0.0, -0.24)),
    ]
}

/// The eyes, the lashes and brows, and the mouth, as functions that lay out their sheets.
/// A morph is the difference between two layings-out.
struct Features<'a> {
    design: &'a Design,
    expression: Expression,
    bone: i32,
}

impl Features<'_> {
    fn point(&self, at: Vec2, lift: f32, uv: Vec2) -> Point {
        Point::new(on_face(at, lift), uv, Skin::Bdef1(self.bone))
    }

    /// A point of the left eye's upper or lower lid, `t` of the way out from the nose.
    fn lid(&self, lid: Lid, upper: bool, t: f32) -> Vec2 {
        let x = -(t * PI).cos();
        let y = match lid {
            Lid::Open if upper => 0.1 + 0.8 * superellipse(x, 2.4),
            Lid::Open => 0.1 - 1.1 * superellipse(x, 2.7),
            Lid::Shut => -0.2 - 0.3 * (1.0 - x * x),
            Lid::Smiling => -0.35 + 0.55 * (1.0 - x * x),
        };
        EYE_CENTRE + EYE_RADII * vec2(x, y + self.design.eye_slant * x)
    }

    fn lay_out(&self, mut sheet: impl FnMut(usize, [usize; 2], &dyn Fn(Vec2) -> Point)) {
        let Expression {
            lids,
            brow_lift,
            brow_tilt,
            ..
        } = self.expression;
        for (side, lid) in Side::BOTH.into_iter().zip(lids) {
            let mirror = vec2(side.sign(), 1.0);
            sheet(0, [12, 3], &|uv| {
                let place = |lid| {
                    self.lid(lid, true, uv.x)
                        .lerp(self.lid(lid, false, uv.x), uv.y)
                };
                // Both eyes share an unmirrored picture, so that their highlights agree.
                let offset = (place(Lid::Open) - EYE_CENTRE + 0.05 * Vec2::X) * mirror / EYE_RADII;
                self.point(place(lid) * mirror, 0.04, 0.5 + offset * vec2(0.45, -0.45))
            });
            let outwards = |t: f32| {
                (self.lid(lid, true, t + 0.02) - self.lid(lid, true, t - 0.02))
                    .perp()
                    .normalize_or(Vec2::Y)
            };
            let weight = if lid == Lid::Open { 0.23 } else { 0.18 };
            sheet(1, [14, 1], &|uv| {
                let t = 0.08.lerp(0.97, uv.x);
                let thickness =
                    weight * (0.1 + 0.9 * ramp(-0.1, 0.45, uv.x) * ramp(1.08, 0.85, uv.x));
                self.point(
                    (self.lid(lid, true, t) + outwards(t) * thickness * (uv.y - 0.2)) * mirror,
                    0.08,
                    uv,
                )
            });
            for (root, flick) in [(0.8, vec2(0.33, 0.1)), (0.68, vec2(0.3, 0.2))] {
                sheet(1, [1, 1], &|uv| {
                    let base = self.lid(lid, true, root + 0.12 * (uv.x - 0.5)) + 0.05 * Vec2::Y;
                    self.point(
                        base.lerp(self.lid(lid, true, root) + flick, uv.y) * mirror,
                        0.08,
                        uv,
                    )
                });
            }
            sheet(1, [6, 1], &|uv| {
                let arch = (uv.x * PI).sin();
                let height = 0.42
                    + brow_lift
                    + 0.12 * arch
                    + brow_tilt * (1.0 - 2.0 * uv.x)
                    + (0.015 + 0.05 * arch) * uv.y;
                self.point(vec2(0.9 + 1.05 * uv.x, height) * mirror, 0.05, uv)
            });
        }
        let Expression {
            mouth_width,
            mouth_gape,
            mouth_curve,
            ..
        } = self.expression;
        sheet(2, [10, 3], &|uv| {
            let x = -(uv.x * PI).cos();
            let lip = -1.98 + 0.25 * mouth_gape + (0.14 + mouth_curve) * (x * x - 0.5);
            let gape = (0.075 + mouth_gape) * (uv.x * PI).sin();
            self.point(
                vec2((0.37 + mouth_width) * x, lip - gape * uv.y),
                0.04,
                0.1 + 0.8 * uv,
            )
        });
    }

    fn meshes(&self) -> [Mesh; 3] {
        let mut meshes: [Mesh; 3] = Default::default();
        self.lay_out(|mesh, size, point| meshes[mesh].sheet(size, point));
        meshes
    }

    fn positions(&self) -> Vec<Vec3> {
        let mut meshes: [Vec<Vec3>; 3] = Default::default();
        self.lay_out(|mesh, size, point| {
            meshes[mesh].extend(corners(size).map(|uv| point(uv).position))
        });
        meshes.concat()
    }
}

pub(super) fn add(figure: &mut Figure) {
    let (design, bone, kit) = (figure.design, figure.bones.head, &mut figure.kit);
    let mut head = Mesh::default();
    head.sheet([24, 12], |uv| {
        // Most rows go to the jaw; hair hides the rest.
        let rise = -(uv.y.powf(1.5) * PI).cos();
        let height = CHEEKS
            + rise
                * if rise < 0.0 {
                    CHEEKS - CHIN
                } else {
                    CROWN - CHEEKS
                };
        let level = around(uv.x * TAU);
        let reach = level
            .abs()
            .powf(SQUARENESS)
            .element_sum()
            .powf(-SQUARENESS.recip());
        // The back of the skull is drawn in, clear of the hair that curls round it.
        let reach = reach * (1.0 - 0.25 * ramp(0.0, 0.8, level.z));
        let offset = level * vec3(HALF_WIDTH, 0.0, HALF_DEPTH) * reach * girth(height);
        Point::new(
            HEAD_CENTRE + offset + height * Vec3::Y,
            uv,
            Skin::Bdef1(bone),
        )
    });
    // Shading would draw hard shapes across the cheeks, so the face's is painted.
    let finish = Finish {
        shade: Finish::DECAL.shade,
        ..figure.skin
    };
    kit.projected("face", head, finish, [128, 128], |at| {
        complexion(design, at - HEAD_CENTRE.truncate())
    });

    let features = |expression| Features {
        design,
        expression,
        bone,
    };
    let first = kit.model.vertices.len() as u32;
    let rest = features(Expression::default());
    let [eyes, lashes, mouth] = rest.meshes();
    kit.textured(
        "eyes",
        eyes,
        Finish::DECAL,
        picture([128, 128], |uv| eye(design, (uv - 0.5) / vec2(0.45, -0.45))),
    );
    kit.plain(
        "lashes",
        lashes,
        Finish::DECAL,
        LASH.lerp(design.hair, 0.08),
    );
    let tongue = |uv| rgb(0xa83a4c).lerp(rgb(0xff8f96), oval([0.5, 0.68], [0.26, 0.2], 0.15, uv));
    kit.textured("mouth", mouth, Finish::DECAL, picture([32, 32], tongue));

    let rest = rest.positions();
    for (name, panel, expression) in expressions() {
        let offsets = (first..)
            .zip(features(expression).positions().iter().zip(&rest))
            .filter(|(_, (moved, rest))| moved != rest)
            .map(|(vertex, (moved, rest))| (vertex, (moved - rest).into()))
            .collect();
        kit.model.morphs.push(Morph {
            panel,
            ..Morph::new(name, Offsets::Vertex(offsets))
        });
    }
}

fn complexion(design: &Design, at: Vec2) -> Colour {
    let at = vec2(at.x.abs(), at.y);
    let shade = design.skin * SKIN_SHADE;
    let hatching = ramp(0.3, 0.9, ((at.x - 0.4 * at.y) * 26.0).sin())
        * oval([1.95, -1.85], [0.4, 0.15], 0.3, at);
    design
        .skin
        .lerp(shade, ramp(0.0, 0.7, at.y).max(ramp(2.6, 3.3, at.x)))
        .lerp(
            rgb(0xff8f98),
            0.6 * oval([1.95, -1.82], [0.62, 0.34], 0.7, at),
        )
        .lerp(rgb(0xf56a7c), 0.35 * hatching)
        .lerp(
            shade * rgb(0xf0c8c0),
            oval([0.0, -1.48], [0.06, 0.05], 0.6, at),
        )
}

/// `at` runs from −1 to 1 across the open eye, with Y up.
fn eye(design: &Design, at: Vec2) -> Colour {
    let deep = design.iris * design.iris * 0.45 + rgb(0x140a20);
    let iris = deep
        .lerp(design.iris, ramp(0.65, -0.2, at.y))
        .lerp(
            design.iris_glow,
            0.9 * oval([0.0, -0.72], [0.55, 0.4], 0.5, at),
        )
        .lerp(deep, 0.9 * oval([0.0, 0.05], [0.33, 0.44], 0.1, at))
        .lerp(deep, 1.0 - oval([0.0, -0.02], [0.74, 0.95], 0.05, at));
    let highlights = oval([0.3, 0.4], [0.26, 0.24], 0.08, at)
        + oval([-0.36, -0.42], [0.12, 0.11], 0.15, at)
        + 0.8 * oval([0.42, -0.08], [0.07, 0.065], 0.25, at);
    WHITE
        .lerp(rgb(0xcfc8e6), ramp(0.3, 0.6, at.y))
        .lerp(iris, oval([0.0, -0.02], [0.81, 1.03], 0.025, at))
        .lerp(WHITE, highlights)
}
