//! Poses the models around this one, from their rigs and plans alone.
//!
//! It reads no other worker's memory, so it waits for nobody and does not notice when one dies.

use troupe_animation::Animator;
use troupe_lanes::{columns, from_columns};
use troupe_physics::Obstacle;
use troupe_protocol::company::{Company, Mount, OutsideParent, Route};
use troupe_protocol::pack::{Rig, compose};
use troupe_protocol::{BoneMatrix, IDENTITY};

/// A stage made of more bodies than this has the rest left out.
const MOST_OBSTACLES: usize = 2048;

struct Neighbour {
    animator: Animator,
    route: Route,
    /// From its model space to the stage, at the frame that was last posed.
    place: BoneMatrix,
    obstacles: Vec<Obstacle>,
}

pub(crate) struct Neighbourhood {
    neighbours: Vec<Neighbour>,
    route: Route,
    home: Option<BoneMatrix>,
    parents: Vec<OutsideParent>,
    /// At their size beside this model.
    pub obstacles: Vec<Obstacle>,
    /// These three are of the frame that was last posed. The bones that lie on other models, in model space.
    pub outside_parents: Vec<(usize, BoneMatrix)>,
    /// From the stage to the space in which the bodies move.
    from_stage: BoneMatrix,
    /// From model space to that space, and back, if they differ.
    pub shift: Option<[BoneMatrix; 2]>,
}

impl Neighbourhood {
    pub fn of(company: &Company) -> Option<Self> {
        let neighbours = company.neighbours.iter().map(|it| {
            let mut animator = Animator::new(&it.packs.rig);
            animator.prepare(&it.plan, &it.packs.clips);
            animator.touch(&it.plan.touches);
            let solid: Option<&Rig> = it.is_solid.then_some(&it.packs.rig);
            Neighbour {
                animator,
                route: it.route.clone(),
                place: IDENTITY,
                obstacles: solid.map(Obstacle::all_of).unwrap_or_default(),
            }
        });
        let mut all = (!company.is_empty()).then(|| Self {
            neighbours: neighbours.collect(),
            route: company.route.clone(),
            home: company.home,
            parents: company.parents.clone(),
            obstacles: Vec::new(),
            outside_parents: Vec::with_capacity(company.parents.len()),
            from_stage: IDENTITY,
            shift: None,
        })?;
        // Shapes keep the size that they have at the start of the show.
        all.pose(0, 0.0);
        for neighbour in &mut all.neighbours {
            neighbour
                .obstacles
                .truncate(MOST_OBSTACLES - all.obstacles.len());
            let factor = scale_of(&compose(&all.from_stage, &neighbour.place));
            // Rounding would otherwise make new shapes of the same ones whenever a motion is edited.
            let factor = f32::from_bits((factor.to_bits() + 0x400) & !0x7ff);
            all.obstacles
                .extend(neighbour.obstacles.iter().map(|it| it.scaled(factor)));
        }
        Some(all)
    }

    /// How far the slowest of their cross-fades has gone.
    pub fn fade_at(&self, tick: u64) -> f32 {
        self.neighbours
            .iter()
            .map(|it| it.animator.fade_at(tick))
            .fold(1.0, f32::min)
    }

    pub fn pose(&mut self, tick: u64, frame: f64) {
        for index in 0..self.neighbours.len() {
            let (before, rest) = self.neighbours.split_at_mut(index);
            let Neighbour {
                animator,
                route,
                place,
                ..
            } = &mut rest[0];
            animator.set_tick(tick);
            animator.animate(frame, animator.fade_at(tick));
            *place = place_at(route, frame as f32, before);
        }
        let place = place_at(&self.route, frame as f32, &self.neighbours);
        let to_model = inverse(&place);
        self.from_stage = self.home.map_or(to_model, |home| {
            let unscale = scale_of(&compose(&home, &place)).recip();
            home.map(|row| row.map(|it| it * unscale))
        });
        self.shift = self
            .home
            .map(|_| rigid(&compose(&self.from_stage, &place)))
            .map(|it| [it, inverse(&it)]);
        self.outside_parents.clear();
        for parent in self.parents.iter().filter(|it| it.frames.contains(&frame)) {
            if let Some(mount) = mount_of(parent.mount, &self.neighbours) {
                let matrix = compose(&to_model, &compose(&mount, &parent.axes));
                self.outside_parents
                    .push((parent.bone as usize, rigid(&matrix)));
            }
        }
    }

    /// One for each of `obstacles`, in the space in which the bodies move.
    pub fn place_obstacles(&self, places: &mut [BoneMatrix]) {
        let mut places = places.iter_mut();
        for neighbour in &self.neighbours {
            let (model, bones) = (
                compose(&self.from_stage, &neighbour.place),
                neighbour.animator.bones(),
            );
            for (obstacle, place) in neighbour.obstacles.iter().zip(&mut places) {
                let bone = bones.get(obstacle.bone as usize).unwrap_or(&IDENTITY);
                *place = rigid(&compose(&model, &compose(bone, &obstacle.offset)));
            }
        }
    }
}

/// Where a bone of a neighbour is on the stage.
fn mount_of(mount: Mount, neighbours: &[Neighbour]) -> Option<BoneMatrix> {
    let carrier = neighbours.get(mount.neighbour as usize)?;
    Some(compose(
        &carrier.place,
        carrier.animator.bones().get(mount.bone as usize)?,
    ))
}

fn place_at(route: &Route, frame: f32, neighbours: &[Neighbour]) -> BoneMatrix {
    let next = route.partition_point(|it| it.frame <= frame);
    let Some(from) = route.get(next.saturating_sub(1)) else {
        return IDENTITY;
    };
    let mut own = from.transform;
    if let Some(to) = route
        .get(next)
        .filter(|to| to.carrier == from.carrier && to.frame > from.frame)
    {
        let progress = (frame - from.frame) / (to.frame - from.frame);
        let pairs = own
            .as_flattened_mut()
            .iter_mut()
            .zip(to.transform.as_flattened());
        pairs.for_each(|(from, to)| *from += (to - *from) * progress);
    }
    let mount = from.carrier.and_then(|it| mount_of(it, neighbours));
    mount.map_or(own, |mount| compose(&mount, &own))
}

fn scale_of(matrix: &BoneMatrix) -> f32 {
    columns(matrix)[1].length().max(1e-6)
}

/// Without scale, shear or mirror. Every shape is its own mirror image, so X alone gives way.
fn rigid(matrix: &BoneMatrix) -> BoneMatrix {
    let [_, y, z, at] = columns(matrix);
    let (x, y) = (y.cross(z).normalize(), y.normalize());
    let z = x.cross(y);
    match z.dot(z) > 0.5 && at.dot(at) < 1e10 {
        true => from_columns([x, y, z, at]),
        false => IDENTITY,
    }
}

fn inverse(matrix: &BoneMatrix) -> BoneMatrix {
    let [x, y, z, at] = columns(matrix);
    let volume = x.dot(y.cross(z));
    [y.cross(z), z.cross(x), x.cross(y)].map(|row| {
        let row = row * volume.recip();
        [row.x, row.y, row.z, -row.dot(at)]
    })
}
