//! Times a tick's pose, without physics, on each instruction set.
//!
//!     cargo bench -p troupe-worker --bench pose -- MODEL MOTION
//!
//! The paths are absolute, or relative to `sim-worker`.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::bail;
use troupe_animation::Animator;
use troupe_lanes::InstructionSet;
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::{Layer, Plan, Pose, Settings};

const TICKS: u32 = 5000;
const RUNS: usize = 15;

fn main() -> anyhow::Result<()> {
    let arguments = std::env::args_os().skip(1).filter(|arg| arg != "--bench");
    let files: Vec<_> = arguments.map(PathBuf::from).collect();
    let open =
        |path: &PathBuf| Ok(troupe_import::open_without_textures(path, Wanted::Anything)?.content);
    let files = files.iter().map(open).collect::<anyhow::Result<Vec<_>>>()?;
    let [Content::Model(model), Content::Motion(clip)] = &files[..] else {
        bail!("name a model and a motion");
    };

    let settings = Settings {
        physics: false,
        ..Settings::default()
    };
    let plan = Plan::new(vec![Layer::of(0)], settings);
    for set in InstructionSet::available() {
        let mut animator = Animator::with_instruction_set(&model.rig, set);
        animator.prepare(&plan, std::slice::from_ref(clip));
        let mut pose = Pose::rest(&model.rig);
        let mut best = Duration::MAX;
        for _ in 0..RUNS {
            let start = Instant::now();
            for tick in 0..TICKS {
                animator.animate(plan.time.frame_at(tick.into()), 1.0);
                animator.write(black_box(&mut pose));
            }
            best = best.min(start.elapsed());
        }
        let micros = best.as_secs_f64() * 1e6 / f64::from(TICKS);
        println!("{:8} {micros:6.2} µs a tick", set.name());
    }
    Ok(())
}
