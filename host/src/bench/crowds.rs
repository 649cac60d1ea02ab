//! What crowds cost the GPU.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use serde::Serialize;
use troupe_document::{CrowdId, Source, Titles, Vector};
use troupe_render::{Crowd, CrowdInstance, Frame, Gpu, Offscreen, Renderer};

use super::PICTURE;
use super::creature::{self, creature};
use super::percentiles::percentiles;
use crate::backend::Backend;
use crate::frame::{Environment, PlacedCrowd, members};
use crate::interrupt;
use crate::library::{Key, Library};
use crate::size::Size;

const CHARACTERS: u32 = 324;
const JOINTS: u32 = 65;
const HERD: u32 = 10_000;
const HERD_JOINTS: u32 = 24;
/// Frames that are drawn before any is timed.
const WARM_UP: u32 = 4;

#[derive(clap::Args)]
pub struct CrowdArgs {
    /// The model of the large crowd; a generated one of 576 triangles unless given
    #[arg(long, value_name = "MODEL")]
    crowd: Option<PathBuf>,
    /// The clip that it plays
    #[arg(long, value_name = "NAME", requires = "crowd")]
    clip: Option<String>,
}

#[derive(Serialize)]
pub struct Figures {
    /// From curves to skin matrices. `None` on a device without timestamps.
    animate_us_p50: Option<f64>,
    /// Of the large crowd, from the start of a frame until the GPU has finished it.
    frame_ms_p50: f64,
    frame_ms_p95: f64,
    pass_ms: Vec<(&'static str, f32)>,
}

pub fn measure(args: &CrowdArgs, gpu: &Gpu, seconds: f64, backend: Backend) -> Result<Figures> {
    let herd = match &args.crowd {
        Some(path) => load(path.clone(), args.clip.clone(), backend)?,
        None => generate(HERD, HERD_JOINTS, 1)?,
    };
    let characters = generate(CHARACTERS, JOINTS, CHARACTERS)?;
    let characters = time(gpu, characters, seconds)?;
    let herd = time(gpu, herd, seconds)?;
    let [frame_ms_p50, frame_ms_p95] = percentiles(herd.frame_ms, [50, 95]).unwrap_or_default();
    Ok(Figures {
        animate_us_p50: percentiles(characters.animate_ms, [50]).map(|[ms]| 1e3 * ms),
        frame_ms_p50,
        frame_ms_p95,
        pass_ms: herd.pass_ms,
    })
}

fn generate(count: u32, joints: u32, clips: u32) -> Result<Arc<Crowd>> {
    let wanted = troupe_document::Crowd {
        count,
        clip: Some(Titles::Several(vec![String::new(); clips as usize])),
        ..troupe_document::Crowd::default()
    };
    let members = members(&wanted, Vec3::ONE, creature::LENGTH);
    Ok(Crowd::new(creature(joints, clips), &members)?.into())
}

fn load(path: PathBuf, clip: Option<String>, backend: Backend) -> Result<Arc<Crowd>> {
    let wanted = troupe_document::Crowd {
        file: Source::file(path),
        count: HERD,
        clip: clip.map(Titles::One),
        ..troupe_document::Crowd::default()
    };
    let (mut library, physics) = (Library::new(backend, true, false)?, Default::default());
    library.load(vec![Key::of_crowd(&wanted, &physics)])?;
    let placed = PlacedCrowd::new(
        CrowdId::unique(),
        &wanted,
        &*library.crowd(&wanted, &physics)?,
    )
    .map_err(anyhow::Error::msg)?;
    placed.crowd.context("the crowd is not drawn")
}

#[derive(Default)]
struct Times {
    frame_ms: Vec<f64>,
    animate_ms: Vec<f64>,
    /// Of one late frame.
    pass_ms: Vec<(&'static str, f32)>,
}

/// Draws one frame after another, with all of the crowd in view and both kinds of shadow.
fn time(gpu: &Gpu, crowd: Arc<Crowd>, seconds: f64) -> Result<Times> {
    let mut environment = Environment {
        subject: crowd.bounds(),
        ..Environment::default()
    };
    environment.camera.angles = Some(Vector(Vec3::new(-35.0, 0.0, 0.0)));
    let target = Offscreen::new(gpu, PICTURE.width, PICTURE.height)?;
    let mut renderer = Renderer::new(gpu);
    let id = renderer.add_crowd(crowd);
    renderer.upload(usize::MAX);
    renderer.crowd_error(id).cloned().map_or(Ok(()), Err)?;
    let (mut times, began) = (Times::default(), Instant::now());
    for tick in 0.. {
        let (started, motion_frame) = (Instant::now(), f64::from(tick) / 2.0);
        let frame = Frame {
            camera: environment.camera(motion_frame, PICTURE.aspect()),
            light: environment.light(motion_frame),
            shadow: environment.shadow(motion_frame),
            background: [1.0; 4],
            ground_shadow: true,
            crowds: &[CrowdInstance {
                crowd: id,
                motion_frame,
                fill_limit: None,
            }],
            ..Frame::default()
        };
        renderer.draw(&frame, target.texture());
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        gpu.check()?;
        ensure!(!interrupt::requested(), "interrupted");
        if tick >= WARM_UP {
            times.frame_ms.push(1e3 * started.elapsed().as_secs_f64());
            times.pass_ms = renderer.pass_times().unwrap_or_default();
            let animate = times.pass_ms.iter().find(|(name, _)| *name == "animate");
            (times.animate_ms).extend(animate.map(|&(_, ms)| f64::from(ms)));
            if began.elapsed().as_secs_f64() >= seconds {
                break;
            }
        }
    }
    Ok(times)
}

pub fn print(figures: &Figures, out: &mut impl Write) -> std::io::Result<()> {
    let (Size { width, height }, frame) = (PICTURE, figures.frame_ms_p50);
    let animate = (figures.animate_us_p50).map_or("not told".into(), |us| format!("{us:.1} µs"));
    writeln!(
        out,
        "Crowds\n\n\
         {CHARACTERS} characters of {JOINTS} joints, from curves to skin matrices: {animate}\n\
         {HERD} members at {width}x{height}: {frame:.2} ms a frame ({:.0} a second), {:.2} ms at 95%",
        1e3 / frame,
        figures.frame_ms_p95,
    )
}
