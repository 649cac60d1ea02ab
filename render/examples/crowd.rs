//! Times the drawing of many copies of a model, all in view, each at its own place in a dance.
//!
//! `cargo run --release -p troupe-render --example crowd -- MODEL MOTION --copies 1,64`

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, bail};
use clap::Parser;
use glam::{BVec3, Mat4, Vec2, Vec3};
use troupe_protocol::import::{Content, Model, Wanted};
use troupe_protocol::pack::{Clip, Image, Material, NONE, Span};
use troupe_protocol::{Layer, Plan, Pose, Settings, Simulation};
use troupe_render::{Camera, Complexity, Frame, Gpu, Instance, Offscreen, PreparedModel, Renderer};
use troupe_worker::Builtin;

const SPACING: f32 = 14.0;
/// A live show measures one frame in so many.
const ROUND: usize = 6;

#[derive(Parser)]
struct Options {
    model: PathBuf,
    motion: PathBuf,
    #[arg(long, value_delimiter = ',', default_value = "1,16,64,324")]
    copies: Vec<usize>,
    #[arg(long, default_value_t = 1920)]
    width: u32,
    #[arg(long, default_value_t = 1080)]
    height: u32,
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(8..))]
    frames: u32,
    #[arg(long)]
    no_ground_shadow: bool,
    /// Leaves out the levels of detail.
    #[arg(long)]
    full_detail: bool,
    /// Counts, limits and measures as a live show does, in every other round of frames.
    #[arg(long)]
    measured: bool,
    /// Saves the last frame drawn.
    #[arg(long)]
    picture: Option<PathBuf>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let (Content::Model(mut model), Content::Motion(clip)) = (
        troupe_import::open(&options.model, Wanted::Model)?.content,
        troupe_import::open(&options.motion, Wanted::Motion)?.content,
    ) else {
        bail!("give a model and then a motion");
    };
    give_every_material_a_ramp(&mut model);
    if options.full_detail {
        (model.mesh.levels, model.mesh.level_spans) = Default::default();
    }
    let dance = dance(&model, *clip);
    let prepared = Arc::new(PreparedModel::new(&model.mesh, &model.textures));

    let gpu = Gpu::headless()?;
    let started = Instant::now();
    let mut renderer = Renderer::new(&gpu);
    let name = gpu.adapter.get_info().name;
    println!("{name}: pipelines built in {:.0?}", started.elapsed());
    let id = renderer.add_model(prepared.clone());
    renderer.upload(usize::MAX);
    renderer.model_error(id).cloned().map_or(Ok(()), Err)?;
    let target = Offscreen::new(&gpu, options.width, options.height)?;

    for &copies in &options.copies {
        let columns = (copies as f32).sqrt().round() as usize;
        let aspect = options.width as f32 / options.height as f32;
        let mut taken = vec![[dance[0].clone(), dance[0].clone()]; copies];
        let (mut samples, mut totals) = (Vec::new(), [0.0; 2]);
        for tick in 0..options.frames as usize {
            let is_live = options.measured && tick / ROUND % 2 == 1;
            // As the player does, take one new pose of each copy just before it is drawn.
            for (copy, [from, to]) in taken.iter_mut().enumerate() {
                std::mem::swap(from, to);
                let next = &dance[(tick + copy * dance.len() / copies) % dance.len()];
                let (bones, channels) = to.parts_mut();
                bones.copy_from_slice(next.bones());
                channels.copy_from_slice(next.channels());
            }
            let instances = Vec::from_iter(taken.iter().enumerate().map(|(copy, [from, to])| {
                let place = Vec3::new((copy % columns) as f32, 0.0, (copy / columns) as f32);
                Instance {
                    model: id,
                    placement: Mat4::from_translation(place * SPACING),
                    from,
                    to,
                    blend: 0.5,
                    fill_limit: is_live.then_some(Complexity::ORDINARY.overdraw),
                    style: Default::default(),
                }
            }));
            let frame = Frame {
                camera: framing(&prepared, &instances, aspect),
                background: [1.0; 4],
                ground_shadow: !options.no_ground_shadow,
                instances: &instances,
                ..Frame::default()
            };
            let started = Instant::now();
            renderer.measurement();
            match is_live && tick % ROUND == 0 {
                true => renderer.draw_measured(&frame, target.texture()),
                false => renderer.draw(&frame, target.texture()),
            }
            let thread = started.elapsed();
            gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
            let whole = started.elapsed();
            gpu.check()?;
            if (2 * ROUND..options.frames as usize / (2 * ROUND) * 2 * ROUND).contains(&tick) {
                totals[usize::from(is_live)] += whole.as_secs_f64();
            }
            let mut times = renderer.pass_times().unwrap_or_default();
            times.push(("GPU", times.iter().map(|(_, time)| time).sum()));
            times.push(("frame thread", thread.as_secs_f32() * 1e3));
            times.push(("start to finish", whole.as_secs_f32() * 1e3));
            samples.push(times);
        }
        report(copies, &samples[samples.len() / 4..]);
        if options.measured {
            println!(
                "measuring adds {:.1}%",
                100.0 * (totals[1] / totals[0] - 1.0)
            );
        }
    }
    if let Some(path) = options.picture {
        let (pixels, colour) = (target.start_read().wait()?, image::ColorType::Rgba8);
        image::save_buffer(path, &pixels, options.width, options.height, colour)?;
    }
    Ok(())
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
fn dance(model: &Model, clip: Clip) -> Vec<Pose> {
    let ticks = (2.0 * clip.length()).clamp(2.0, 3600.0) as u64;
    let plan = Plan::new(vec![Layer::of(0)], Settings::default());
    let mut simulation = Builtin::new(&model.rig);
    simulation.prepare(&plan, &[clip]);
    let mut pose = Pose::rest(&model.rig);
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

/// Prints the median of each time.
fn report(copies: usize, frames: &[Vec<(&str, f32)>]) {
    print!("{copies:5} copies, ms:");
    for (name, _) in &frames[0] {
        let named = frames.iter().flatten().filter(|(other, _)| other == name);
        let mut times = Vec::from_iter(named.map(|&(_, time)| time));
        times.sort_by(f32::total_cmp);
        print!("  {name} {:.2}", times[times.len() / 2]);
    }
    println!();
}
