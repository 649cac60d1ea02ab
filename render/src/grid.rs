//! A benchmark: many copies of a model in a grid that fills the frame, each at its own place in a dance.

use std::sync::Arc;
use std::time::Instant;

use glam::{BVec3, Mat4, Vec2, Vec3};
use troupe_protocol::import::Model;
use troupe_protocol::pack::{Clip, Image, Material, NONE, Span};
use troupe_protocol::{Layer, Plan, Pose, Settings, Simulation};

use crate::assets::complexity::Complexity;
use crate::assets::model::ModelId;
use crate::assets::prepared::PreparedModel;
use crate::camera::Camera;
use crate::draw_list::frame::{Frame, Instance};
use crate::gpu::{Gpu, RenderError};
use crate::renderer::Renderer;
use crate::targets::offscreen::Offscreen;

const SPACING: f32 = 14.0;
/// A live show measures one frame in so many.
const ROUND: usize = 6;

pub struct Grid {
    pub ground_shadow: bool,
    /// It counts, limits and measures as a live show does, in every other round of frames.
    pub is_measured: bool,
    /// It holds the last frame drawn.
    pub target: Offscreen,
    renderer: Renderer,
    id: ModelId,
    prepared: Arc<PreparedModel>,
    dance: Vec<Pose>,
}

pub struct GridTimes {
    /// Of each pass, of them all as "GPU", and of the CPU's side.
    pub median_ms: Vec<(&'static str, f32)>,
    /// The share that measuring adds to a frame.
    pub measuring: Option<f64>,
}

impl Grid {
    pub fn new(
        gpu: &Gpu,
        (mut model, clip): (Model, Clip),
        simulation: &mut dyn Simulation,
        [width, height]: [u32; 2],
    ) -> Result<Self, RenderError> {
        give_every_material_a_ramp(&mut model);
        let prepared = Arc::new(PreparedModel::new(&model.mesh, &model.textures));
        let mut renderer = Renderer::new(gpu);
        let id = renderer.add_model(prepared.clone());
        renderer.upload(usize::MAX);
        renderer.model_error(id).cloned().map_or(Ok(()), Err)?;
        Ok(Self {
            ground_shadow: true,
            is_measured: false,
            target: Offscreen::new(gpu, width, height)?,
            renderer,
            id,
            prepared,
            dance: dance(Pose::rest(&model.rig), clip, simulation),
        })
    }

    /// The first quarter of the frames is not counted.
    pub fn time(&mut self, copies: usize, frames: usize) -> Result<GridTimes, RenderError> {
        let (dance, gpu, target) = (
            &self.dance,
            self.renderer.gpu.clone(),
            self.target.texture(),
        );
        let columns = (copies as f32).sqrt().round() as usize;
        let aspect = target.width() as f32 / target.height() as f32;
        let mut taken = vec![[dance[0].clone(), dance[0].clone()]; copies];
        let (mut samples, mut totals) = (Vec::new(), [0.0; 2]);
        for tick in 0..frames {
            let is_live = self.is_measured && tick / ROUND % 2 == 1;
            // As the player does, take one new pose of each copy just before it is drawn.
            for (copy, [from, to]) in taken.iter_mut().enumerate() {
                std::mem::swap(from, to);
                to.copy_from(&dance[(tick + copy * dance.len() / copies) % dance.len()]);
            }
            let instances = Vec::from_iter(taken.iter().enumerate().map(|(copy, [from, to])| {
                let place = Vec3::new((copy % columns) as f32, 0.0, (copy / columns) as f32);
                Instance {
                    model: self.id,
                    placement: Mat4::from_translation(place * SPACING),
                    from,
                    to,
                    blend: 0.5,
                    fill_limit: is_live.then_some(Complexity::ORDINARY.overdraw),
                    style: Default::default(),
                }
            }));
            let frame = Frame {
                camera: framing(&self.prepared, &instances, aspect),
                background: [1.0; 4],
                ground_shadow: self.ground_shadow,
                instances: &instances,
                ..Frame::default()
            };
            let started = Instant::now();
            self.renderer.measurement();
            match is_live && tick % ROUND == 0 {
                true => self.renderer.draw_measured(&frame, target),
                false => self.renderer.draw(&frame, target),
            }
            let thread = started.elapsed();
            let waited = gpu.device.poll(wgpu::PollType::wait_indefinitely());
            let whole = started.elapsed();
            waited.map_err(|error| RenderError::Lost(error.to_string()))?;
            gpu.check()?;
            if (2 * ROUND..frames / (2 * ROUND) * 2 * ROUND).contains(&tick) {
                totals[usize::from(is_live)] += whole.as_secs_f64();
            }
            let mut times = self.renderer.pass_times().unwrap_or_default();
            times.push(("GPU", times.iter().map(|(_, time)| time).sum()));
            times.push(("frame thread", thread.as_secs_f32() * 1e3));
            times.push(("start to finish", whole.as_secs_f32() * 1e3));
            samples.push(times);
        }
        Ok(GridTimes {
            median_ms: median_times(&samples[frames / 4..]),
            measuring: self.is_measured.then(|| totals[1] / totals[0] - 1.0),
        })
    }
}

/// For each name that the last of some frames has.
pub fn median_times(frames: &[Vec<(&'static str, f32)>]) -> Vec<(&'static str, f32)> {
    let median = |&(name, _): &(&'static str, f32)| {
        let named = frames.iter().flatten().filter(|it| it.0 == name);
        let mut times = Vec::from_iter(named.map(|it| it.1));
        times.sort_by(f32::total_cmp);
        (name, times[times.len() / 2])
    };
    frames.last().into_iter().flatten().map(median).collect()
}

/// Without a ramp a material shows no shadow, and the renderer would leave that work out.
fn give_every_material_a_ramp(model: &mut Model) {
    let (mut images, mut pixels) = (
        model.textures.images.to_vec(),
        model.textures.pixels.to_vec(),
    );
    let ramp = images.len() as u32;
    images.push(Image {
        width: 1,
        height: 2,
        levels: 1,
        pixels: Span::append(&mut pixels, [[255; 4], [205, 205, 205, 255]]),
    });
    (model.textures.images, model.textures.pixels) = (images.into(), pixels.into());
    let with_ramp = |&material: &Material| Material {
        toon: if material.toon == NONE {
            ramp
        } else {
            material.toon
        },
        ..material
    };
    model.mesh.materials = model.mesh.materials.iter().map(with_ramp).collect();
}

/// The poses of the first minute.
fn dance(mut pose: Pose, clip: Clip, simulation: &mut dyn Simulation) -> Vec<Pose> {
    let ticks = (2.0 * clip.length()).clamp(2.0, 3600.0) as u64;
    let plan = Plan::new(vec![Layer::of(0)], Settings::default());
    simulation.prepare(&plan, &[clip]);
    Vec::from_iter((0..ticks).map(|tick| {
        simulation.step(&plan.step(tick, &[]), &mut pose);
        pose.clone()
    }))
}

/// The nearest camera, looking down a little, that has all of every copy in view.
fn framing(model: &PreparedModel, instances: &[Instance], aspect: f32) -> Camera {
    let corners = Vec::from_iter(instances.iter().flat_map(|instance| {
        let [low, high] = model.bounds(instance.to).unwrap_or_default();
        (0..8).map(move |at| {
            let corner = Vec3::select(BVec3::new(at & 1 != 0, at & 2 != 0, at & 4 != 0), high, low);
            instance.placement.transform_point3(corner)
        })
    }));
    let mut camera = Camera {
        angles: Vec3::new(-0.6, 0.0, 0.0),
        ..Camera::default()
    };
    // Push each side of the view inwards until it touches a corner.
    let slope = (0.5 * camera.fov_degrees.to_radians()).tan();
    let slopes = Vec2::new(aspect, 1.0) * slope;
    let (mut low, mut high) = (Vec2::INFINITY, Vec2::NEG_INFINITY);
    for &corner in &corners {
        let seen = camera.rotation().inverse() * corner;
        low = low.min(seen.truncate() + slopes * seen.z);
        high = high.max(seen.truncate() - slopes * seen.z);
    }
    camera.target = camera.rotation() * (0.5 * (low + high)).extend(0.0);
    camera.distance = (0.5 * (low - high) / slopes).min_element();
    camera
}
