//! The skirt: a ring of hinged panels, and the cloth that follows them.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::Figure;
use super::dynamics::{Group, angles, body_of};
use crate::cast::{Design, GOLD, LINEN, Outfit};
use crate::mesh::{Mesh, Point, around, spline};
use crate::paint::{Colour, band, oval, picture, ramp};
use crate::pmx::{Body, Bone, Joint, Mode, Model, Shape, Skin};

const PANELS: usize = 10;
/// Where each row of panels begins and ends, from 0 at the waist to 1 at the hem.
const HINGES: [f32; 3] = [0.18, 0.58, 1.0];
/// How often the cloth's picture repeats round the skirt.
const REPEATS: f32 = 12.0;

/// Radius and height, from the waist down.
struct Cut([[f32; 2]; 4]);

impl Cut {
    /// `round` runs from 0 to 1 about the waist.
    fn point(&self, round: f32, down: f32, lift: f32) -> Vec3 {
        let ring = spline(
            &self.0.map(|[radius, height]| vec3(radius, height, 0.0)),
            down,
        );
        around(round * TAU) * vec3(1.0, 0.0, 0.9) * (ring.x + lift) + Vec3::Y * ring.y
    }
}

struct Panels {
    hips: i32,
    /// For each column, its upper and lower bone.
    bones: [[i32; 2]; PANELS],
}

impl Panels {
    fn new(model: &mut Model, hips: i32, cut: &Cut) -> Self {
        let mut hem = Vec::new();
        let bones = std::array::from_fn(|column| {
            let round = column as f32 / PANELS as f32;
            let (mut bone, mut body) = (hips, body_of(model, hips));
            let bones = [0, 1].map(|row| {
                let name = format!("スカート_{row}_{column}");
                let [top, bottom] =
                    [row, row + 1].map(|hinge| cut.point(round, HINGES[hinge], -0.15));
                let facing = Quat::from_rotation_y(-round * TAU);
                let slope = Quat::from_rotation_arc(Vec3::Y, (top - bottom).normalize());
                let half_width = bottom.with_y(0.0).length() * PI / PANELS as f32;
                let size = [half_width, 0.5 * top.distance(bottom), 0.15];
                let share = [1.0, 0.5][row];
                bone = model.add_bone(Bone::new(&name, top.into(), bone));
                let above = body;
                body = model.add_body(Group::Skirt.enrol(Body {
                    name: name.clone(),
                    rotation: angles(slope * facing),
                    mass: share,
                    linear_damping: 0.9,
                    angular_damping: 0.999,
                    ..Body::new(
                        bone,
                        Mode::Dynamic,
                        Shape::Box,
                        size,
                        top.midpoint(bottom).into(),
                    )
                }));
                // A panel lifts freely but does not sink, which keeps the skirt's flare.
                model.joints.push(Joint {
                    name,
                    rotation: angles(facing),
                    angular_min: [[-1.3, -0.6][row], -0.05, -0.2],
                    angular_max: [0.0, 0.05, 0.2],
                    angular_spring: [120.0 * share; 3],
                    ..Joint::new([above, body], top.into(), [0.0; 3])
                });
                bone
            });
            hem.push(body);
            bones
        });
        // Slack ties between neighbours keep a knee from parting them.
        for (column, &body) in hem.iter().enumerate() {
            let position = cut.point((column as f32 + 0.5) / PANELS as f32, 0.8, -0.15);
            model.joints.push(Joint {
                name: format!("スカート横_{column}"),
                linear_min: [-0.6; 3],
                linear_max: [0.6; 3],
                ..Joint::new(
                    [body, hem[(column + 1) % PANELS]],
                    position.into(),
                    [1.2; 3],
                )
            });
        }
        Self { hips, bones }
    }

    fn skin(&self, round: f32, down: f32) -> Skin {
        let place = round * PANELS as f32;
        let [this, next] = [0, 1].map(|step| self.bones[(place as usize + step) % PANELS]);
        let row = usize::from(down > HINGES[0] + 0.2);
        let above = if row == 0 {
            [self.hips; 2]
        } else {
            [this[0], next[0]]
        };
        let (across, lower) = (
            place.fract(),
            ramp(HINGES[row] - 0.18, HINGES[row] + 0.18, down),
        );
        Skin::Bdef4 {
            bones: [above[0], above[1], this[row], next[row]],
            weights: [
                (1.0 - lower) * (1.0 - across),
                (1.0 - lower) * across,
                lower * (1.0 - across),
                lower * across,
            ],
        }
    }
}

pub(super) fn add(figure: &mut Figure) {
    let design = figure.design;
    let cut = Cut(match design.outfit {
        Outfit::PartyDress => [[1.2, 10.15], [2.45, 9.0], [3.25, 7.6], [3.65, 6.2]],
        Outfit::Sailor => [[1.2, 10.15], [2.1, 8.8], [2.75, 7.3], [3.3, 5.8]],
        Outfit::Pinafore => [[1.2, 10.15], [2.3, 8.9], [2.95, 7.45], [3.25, 5.95]],
    });
    let panels = Panels::new(&mut figure.kit.model, figure.bones.hips, &cut);
    let mut skirt = Mesh::default();
    skirt.sheet([48, 5], |uv| {
        let fold = match design.outfit {
            // Knife pleats: out over two columns, back in one.
            Outfit::Sailor => 0.15 * ((uv.x * 48.0).round() % 3.0 - 1.0),
            _ => 0.14 * (uv.x * REPEATS * TAU).cos(),
        };
        let repeats = if design.outfit == Outfit::Sailor {
            16.0
        } else {
            REPEATS
        };
        Point::new(
            cut.point(uv.x, uv.y, fold * uv.y),
            vec2(uv.x * repeats, 0.02 + 0.96 * uv.y),
            panels.skin(uv.x, uv.y),
        )
    });
    figure.kit.textured(
        "skirt",
        skirt,
        figure.cloth.two_sided(),
        picture([48, 128], |uv| cloth(design, uv)),
    );

    if design.outfit != Outfit::Sailor {
        figure.linen.sheet([72, 1], |uv| {
            let wave = (uv.x * 18.0 * TAU).cos();
            let top = cut.point(uv.x, 0.92, -0.22);
            let hem = cut.point(uv.x, 1.0, 0.1 + 0.13 * wave) - (0.5 + 0.08 * wave) * Vec3::Y;
            Point::new(top.lerp(hem, uv.y), uv, panels.skin(uv.x, 1.0))
        });
    }
}

fn cloth(design: &Design, uv: Vec2) -> Colour {
    let stripe = |from, to| band(from, to, 0.006, uv.y);
    match design.outfit {
        Outfit::PartyDress => {
            let dot = |x, y, width| oval([x, y], [width, 0.036], 0.15, uv);
            let scallop = ramp(-0.008, 0.008, uv.y - 0.93 + 0.07 * (uv.x * TAU).sin().abs());
            design
                .dress
                .lerp(
                    LINEN,
                    dot(0.25, 0.3, 0.15) + dot(0.75, 0.5, 0.12) + dot(0.25, 0.7, 0.1),
                )
                .lerp(GOLD, scallop)
        }
        Outfit::Sailor => {
            design
                .dress
                .lerp(LINEN, stripe(0.8, 0.84) + stripe(0.88, 0.9))
                * (1.0 - 0.25 * band(0.67, 1.0, 0.03, uv.x))
        }
        Outfit::Pinafore => {
            let check = band(0.25, 0.75, 0.02, uv.x) + ramp(-0.1, 0.1, (uv.y * 3.5 * TAU).sin());
            design
                .dress
                .lerp(LINEN, 0.2 * check * (1.0 - stripe(0.86, 1.1)))
        }
    }
}
