//! The parts of a picture that follow the poses: the focus, the faces, the floor and the lamps.

use glam::{Mat4, Vec3, Vec4};
use troupe_document::Colour;
use troupe_render::{Camera, Lamp, Look, Spot};

use super::ids::Anchor;
use super::world::World;

pub struct Staging {
    pub look: Look,
    pub background: Vec3,
    pub lamps: Vec<Lamp>,
    /// Nearest first.
    pub faces: Vec<Vec4>,
}

impl Staging {
    pub fn of(world: &World, camera: &Camera) -> Self {
        let (environment, finish) = (&world.environment, world.environment.finish());
        let mut look = finish.look;
        let faces = match look.occlusion + look.aperture > 0.0 {
            true => faces(world, camera),
            false => Vec::new(),
        };
        if look.changes_anything() || !environment.light.lamps.is_empty() {
            look.focus = focus(world, camera, &faces).max(1.0);
            let ground = world.drawn().find_map(|(posed, _)| posed.placement.ground);
            let height = environment.look.mirror.height.map(|it| it.0 as f32);
            look.floor = height.or(ground).unwrap_or(0.0);
        }
        let lamps = environment
            .light
            .lamps
            .iter()
            .zip(&environment.anchors.lamps);
        Self {
            look,
            background: finish.background,
            lamps: lamps
                .filter_map(|(given, anchors)| lamp(world, given, *anchors))
                .collect(),
            faces,
        }
    }
}

/// Puts points into the camera's own axes.
fn seen_by(camera: &Camera) -> impl Fn(Vec3) -> Vec3 {
    let (turn, eye) = (camera.rotation().inverse(), camera.eye());
    move |point| turn * (point - eye)
}

fn faces(world: &World, camera: &Camera) -> Vec<Vec4> {
    let shown = world
        .drawn()
        .filter(|(posed, _)| posed.placement.style.opacity > 0.0);
    let mut faces = Vec::from_iter(shown.filter_map(|(posed, placement)| {
        let head = posed.model.head?;
        Some(head.face(placement * posed.bone(head.bone)))
    }));
    let seen = seen_by(camera);
    let depth = |face: &Vec4| seen(face.truncate()).z;
    faces.retain(|face| depth(face) > 0.0);
    faces.sort_by(|a, b| depth(a).total_cmp(&depth(b)));
    faces
}

fn focus(world: &World, camera: &Camera, faces: &[Vec4]) -> f32 {
    let seen = seen_by(camera);
    // The eyes lie in front of the head's middle.
    let of_face = |face: Vec4| seen(face.truncate()).z - 0.5 * face.w;
    let named = world.environment.anchors.focus.and_then(|anchor| {
        let head = world
            .posed(anchor.instance)?
            .model
            .head
            .filter(|it| it.bone == anchor.bone);
        let bone = world.anchor(Anchor {
            axes: Mat4::IDENTITY,
            ..anchor
        })?;
        Some(head.map_or(seen(bone.w_axis.truncate()).z, |it| of_face(it.face(bone))))
    });
    let given = world.environment.look.focus.distance.map(|it| it.0 as f32);
    named.or(given).unwrap_or_else(|| {
        // Each face counts by how near the middle it is, so the focus glides from one to the next. With
        // none in view it is on the camera's target.
        const TARGET_WEIGHT: f32 = 1e-4;
        let slope = (0.5 * camera.fov_degrees.to_radians()).tan();
        let weighted = faces.iter().map(|&face| {
            let at = seen(face.truncate());
            let aside = at.truncate() * glam::Vec2::new(1.0, 0.5) / (at.z * slope);
            (of_face(face), (-6.0 * aside.length_squared()).exp())
        });
        let all = weighted.chain([(camera.distance.abs(), TARGET_WEIGHT)]);
        let (sum, total) = all.fold((0.0, 0.0), |(sum, total), (depth, weight)| {
            (sum + depth * weight, total + weight)
        });
        sum / total
    })
}

/// `None` while the bone that it rides on is not there.
fn lamp(
    world: &World,
    given: &troupe_document::Lamp,
    [rides, follows]: [Option<Anchor>; 2],
) -> Option<Lamp> {
    let carrier = match given.attach {
        Some(_) => world.anchor(rides?)?,
        None => Mat4::IDENTITY,
    };
    let position = carrier.transform_point3(given.position.0);
    let followed = follows.and_then(|anchor| Some(world.anchor(anchor)?.w_axis.truncate()));
    let target = given.target.map_or(given.position.0 - Vec3::Y, |it| it.0);
    let way = followed.unwrap_or(carrier.transform_point3(target)) - position;
    let colour = given.colour.map_or(Vec3::ONE, Colour::rgb);
    let spot = given.is_spot().then(|| Spot {
        direction: way.normalize_or(Vec3::NEG_Y),
        degrees: given.degrees() as f32,
    });
    position.is_finite().then_some(Lamp {
        position,
        colour: colour * colour * given.strength.map_or(1.0, |it| it.0 as f32),
        range: given.reach() as f32,
        spot,
        casts_shadow: given.shadow.unwrap_or(true),
    })
}
