//! What one tick costs a worker: in a dance, beside a partner, and at rest.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use troupe_protocol::company::{Company, Neighbour, Packs, Waypoint};
use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::{IDENTITY, Layer, Plan, Pose, Settings, os};

use super::dancer::Dancer;
use crate::backend::Backend;

/// Hair has settled by then, and under a still pose it sleeps.
const FIRST_TICK: u64 = 600;
const TICKS: u64 = 3000;
/// Near enough for the hands of each to reach the other.
const PARTNERS_PLACE: f32 = 6.0;

/// Microseconds of CPU time for a tick.
#[derive(Serialize)]
pub struct Figures {
    dancing_without_physics: f64,
    dancing: f64,
    touching: f64,
    standing_without_physics: f64,
    standing: f64,
}

pub fn measure(dancer: &Dancer, backend: Backend) -> Result<Figures> {
    let (model, clip) = dancer.import(backend)?;
    let plan = |layers: &[Layer], physics| {
        Plan::new(
            layers.into(),
            Settings {
                physics,
                ..Settings::default()
            },
        )
    };
    let (dance, clips) = (
        [Layer {
            repeat: true,
            ..Layer::of(0)
        }],
        [clip],
    );
    let time = |plan: Plan| {
        let (mut simulation, mut pose) = ((backend.simulation)(&model.rig), Pose::rest(&model.rig));
        simulation.prepare(&plan, &clips);
        let mut play = |ticks: std::ops::Range<u64>| {
            ticks.for_each(|tick| simulation.step(&plan.step(tick, &[]), &mut pose));
            os::thread_time()
        };
        let began = play(0..FIRST_TICK);
        (play(FIRST_TICK..FIRST_TICK + TICKS) - began).as_secs_f64() * 1e6 / TICKS as f64
    };
    let mut touching = plan(&dance, true);
    touching.company = partner(&model.rig, &clips, plan(&dance, false));
    Ok(Figures {
        dancing_without_physics: time(plan(&dance, false)),
        dancing: time(plan(&dance, true)),
        touching: time(touching),
        standing_without_physics: time(plan(&[], false)),
        standing: time(plan(&[], true)),
    })
}

fn partner(rig: &Rig, clips: &[Clip], plan: Plan) -> Company {
    let standing_at = |x| {
        let mut transform = IDENTITY;
        transform[0][3] = x;
        vec![Waypoint {
            frame: 0.0,
            transform,
            carrier: None,
        }]
    };
    let neighbour = Neighbour {
        rig: 0,
        clips: vec![0],
        plan,
        route: standing_at(PARTNERS_PLACE),
        is_solid: true,
        packs: Packs {
            rig: rig.clone(),
            clips: clips.into(),
        },
    };
    Company {
        neighbours: vec![neighbour],
        route: standing_at(0.0),
        ..Company::default()
    }
}

pub fn print(it: &Figures, out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "Microseconds for a worker's tick\n\n\
         dancing   {:>7.1}, and {:.1} without physics\n\
         touching  {:>7.1}, beside a copy of itself\n\
         standing  {:>7.1}, and {:.1} without physics\n",
        it.dancing,
        it.dancing_without_physics,
        it.touching,
        it.standing,
        it.standing_without_physics
    )
}
