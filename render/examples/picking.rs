//! Times 2,048 rays against a model in mid-dance, with the tree and against every triangle.
//!
//! `cargo run --release -p troupe-render --example picking -- MODEL MOTION`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use glam::{Mat4, Vec3};
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::{Layer, Plan, Pose, Settings, Simulation};
use troupe_render::{Picker, Ray};

fn main() -> Result<()> {
    let files = std::env::args_os().skip(1).map(PathBuf::from);
    let open = |file: PathBuf| troupe_import::open_without_textures(&file, Wanted::Anything);
    let contents = files.map(|file| Ok(open(file)?.content));
    let [Content::Model(model), Content::Motion(clip)] = &contents.collect::<Result<Vec<_>>>()?[..]
    else {
        bail!("give a model and then a motion");
    };
    let mut plan = Plan::new(vec![Layer::of(0)], Settings::default());
    plan.time.frame = clip.length() / 2.0;
    let (mut simulation, mut pose) = (
        troupe_worker::Builtin::new(&model.rig),
        Pose::rest(&model.rig),
    );
    simulation.prepare(&plan, std::slice::from_ref(&**clip));
    simulation.step(&plan.step(0, &[]), &mut pose);

    let (mut picker, build) = best(|| Picker::new(&model.mesh));
    let ((), refit) = best(|| picker.pose(&pose));
    // From all sides, at the bones, as clicks that are meant for the model are.
    let mut random = fastrand::Rng::with_seed(1);
    let rays = [(); 2048].map(|()| {
        let [aside, direction] =
            [(); 2].map(|()| Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0)).normalize());
        let bone = Vec3::from(pose.bones()[random.usize(..pose.bones().len())].map(|row| row[3]));
        let origin = bone + aside - 45.0 * direction;
        Ray { origin, direction }
    });
    let (hits, tree) = best(|| rays.map(|ray| picker.pick(ray, Mat4::IDENTITY)));
    let (expected, all) = best(|| rays.map(|ray| picker.try_every_triangle(ray, Mat4::IDENTITY)));
    ensure!(hits == expected, "the hits differ");
    let (triangles, hits) = (model.mesh.indices.len() / 3, hits.iter().flatten().count());
    println!("{triangles} triangles: built in {build:.1?}, posed and refitted in {refit:.1?}");
    println!(
        "{hits} of {} rays hit: {tree:.2?} with the tree, {all:.2?} without, {:.0} times faster",
        rays.len(),
        all.div_duration_f64(tree)
    );
    Ok(())
}

/// The least CPU time of five runs.
fn best<T>(mut work: impl FnMut() -> T) -> (T, Duration) {
    let runs = [(); 5].map(|()| {
        let start = troupe_protocol::os::thread_time();
        (work(), troupe_protocol::os::thread_time() - start)
    });
    let least = runs.iter().map(|run| run.1).min().unwrap_or_default();
    let [.., (result, _)] = runs;
    (result, least)
}
