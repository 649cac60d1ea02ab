//! Workers in processes of their own against the same simulation on the frame thread, on a calm
//! machine and on a loaded one.

use std::io::{self, Write};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::dancer::Dancer;
use super::load::BusyPrograms;
use crate::backend::Backend;
use crate::play::{Player, play_undrawn};
use crate::show::{Content, Mode, Options, Show};
use crate::status::Status;
use crate::supervisor::Program;
use crate::{interrupt, log};
use troupe_document::{Document, Model};

const DANCERS: usize = 8;
const HOGS: usize = 24;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Load {
    Calm,
    BurningWorkers,
    BusyPrograms,
}

/// Of the healthy models only.
#[derive(Serialize)]
pub struct Run {
    load: Load,
    in_process: bool,
    busy_ms_p50: f64,
    frame_ms_p95: f64,
    late_percent: f64,
    /// Of the model that had most.
    stale_percent: f64,
    restarts: u64,
}

pub fn measure(dancer: &Dancer, seconds: f64, backend: Backend) -> Result<Vec<Run>> {
    let arms = [
        (Load::Calm, false),
        (Load::Calm, true),
        (Load::BurningWorkers, false),
        (Load::BusyPrograms, false),
        (Load::BusyPrograms, true),
    ];
    let mut runs = Vec::new();
    for (number, (load, in_process)) in arms.into_iter().enumerate() {
        log::note(format_args!(
            "isolation: run {} of {}",
            number + 1,
            arms.len()
        ));
        let mut options = Options::new(Mode::Live, backend);
        (options.drawn, options.workers.in_process) = (false, in_process);
        let mut scene = dancer.copies(DANCERS);
        let hogs = |kind| if load == kind { HOGS } else { 0 };
        for number in 0..hogs(Load::BurningWorkers) {
            let name = format!("burner-{number}");
            scene.models.push(Model {
                name: name.clone().into(),
                ..Model::of(dancer.file.clone())
            });
            (options.workers.programs).insert(name, Program::Own(&["burn", "--as-worker"]));
        }
        let _busy = BusyPrograms::start(hogs(Load::BusyPrograms))?;
        let (show, world) = Show::start(Content::of_document(Document::new(scene)?), options)?;
        play_undrawn(Player::new(world, Some(seconds)));
        runs.push(Run::of(load, in_process, &show.finish()?));
        ensure!(!interrupt::requested(), "interrupted");
    }
    Ok(runs)
}

impl Run {
    fn of(load: Load, in_process: bool, status: &Status) -> Self {
        let healthy = &status.models[..DANCERS];
        let percent = |count: u64| 100.0 * count as f64 / status.frames.frames.max(1) as f64;
        Self {
            load,
            in_process,
            busy_ms_p50: status.frames.busy_ms.p50,
            frame_ms_p95: status.frames.frame_ms.p95,
            late_percent: percent(status.frames.late_frames),
            stale_percent: percent(
                healthy
                    .iter()
                    .map(|model| model.stale_frames)
                    .max()
                    .unwrap_or(0),
            ),
            restarts: healthy.iter().map(|model| model.restarts).sum(),
        }
    }
}

pub fn print(runs: &[Run], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{DANCERS} dancers, not drawn\n")?;
    writeln!(
        out,
        "beside               simulated in   median busy ms   95% frame ms   late %   stale %   restarts"
    )?;
    for Run {
        load,
        in_process,
        busy_ms_p50,
        frame_ms_p95,
        late_percent,
        stale_percent,
        restarts,
    } in runs
    {
        let load = match load {
            Load::Calm => "nothing".into(),
            Load::BurningWorkers => format!("{HOGS} burning workers"),
            Load::BusyPrograms => format!("{HOGS} busy programs"),
        };
        let arm = super::scale::arm(*in_process);
        writeln!(
            out,
            "{load:<20} {arm:<12} {busy_ms_p50:>16.3} {frame_ms_p95:>14.2} {late_percent:>8.2} {stale_percent:>9.2} {restarts:>10}"
        )?;
    }
    let share = runs[0].busy_ms_p50 / runs[1].busy_ms_p50;
    writeln!(
        out,
        "\nWith workers, the frame thread is busy for {:.1}% as long.\n",
        share * 100.0
    )
}
