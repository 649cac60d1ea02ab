//! Times a tick's physics on each instruction set, and a seek.
//!
//!     cargo bench -p troupe-worker --bench physics [-- MODEL MOTION]
//!     cargo bench -p troupe-worker --bench physics -- --write FOLDER
//!
//! Without files it plays generated rigs of 350 to 3500 bodies. `--write` saves those as PMX and
//! VMD, for timing another player. Paths are absolute, or relative to `sim-worker`.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/physics/rigs.rs"]
mod rigs;

use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::bail;
use troupe_animation::Animator;
use troupe_lanes::InstructionSet;
use troupe_physics::{Animated, World};
use troupe_protocol::import::{Content, Wanted};
use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::{Layer, Plan, Settings};

const RUNS: usize = 5;

fn main() -> anyhow::Result<()> {
    let arguments = std::env::args_os().skip(1).filter(|arg| arg != "--bench");
    let paths: Vec<_> = arguments.map(PathBuf::from).collect();
    let generated = [1, 3, 10].into_iter().map(|figures| rigs::Case {
        name: "generated",
        model: rigs::lavish(figures),
        motion: rigs::sway(600),
    });
    match &paths[..] {
        [] => generated
            .map(|case| case.import())
            .for_each(|(rig, clip)| time(&rig, &clip, 360)),
        [flag, folder] if flag.as_os_str() == "--write" => {
            for case in generated {
                std::fs::write(
                    folder.join(format!("{}.pmx", case.model.bodies.len())),
                    case.model.to_bytes(),
                )?;
                std::fs::write(folder.join("sway.vmd"), case.motion.to_bytes())?;
            }
        }
        [model, motion] => {
            let open = |path| troupe_import::open_without_textures(path, Wanted::Anything);
            let (Content::Model(model), Content::Motion(clip)) =
                (open(model)?.content, open(motion)?.content)
            else {
                bail!("name a model and then a motion");
            };
            time(&model.rig, &clip, 4000);
        }
        _ => bail!("name a model and a motion, or neither"),
    }
    Ok(())
}

fn time(rig: &Rig, clip: &Clip, ticks: usize) {
    println!("{} bodies, {} joints", rig.bodies.len(), rig.joints.len());
    let plan = Plan::new(vec![Layer::of(0)], Settings::default());
    let mut animator = Animator::new(rig);
    animator.prepare(&plan, std::slice::from_ref(clip));
    for set in InstructionSet::available() {
        let mut world = World::with_instruction_set(rig, set);
        // Every run does the same work at a tick, so the least time is the one without interruptions.
        let mut best = vec![Duration::MAX; ticks + 1];
        for _ in 0..RUNS {
            for (tick, best) in best.iter_mut().enumerate() {
                animator.animate(plan.time.frame_at(tick as f64), 1.0);
                animator.simulate(|bones, physics_off| {
                    let (start, pose) = (Instant::now(), Animated { bones, physics_off });
                    match tick {
                        0 => world.settle(pose, &plan.settings),
                        _ => world.step(pose, &plan.settings),
                    }
                    world.write(black_box(bones));
                    *best = start.elapsed().min(*best);
                });
            }
        }
        let tick = best[1..].iter().sum::<Duration>().as_secs_f64() * 1e6 / ticks as f64;
        println!(
            "  {:8} {tick:7.1} µs a tick {:7.1} ms a seek",
            set.name(),
            best[0].as_secs_f64() * 1e3
        );
    }
}
