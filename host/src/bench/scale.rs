//! What a show costs against its number of models, in workers and in one process.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use super::PICTURE;
use super::dancer::Dancer;
use super::host::Conditions;
use super::trial::{self, Figures};
use crate::log;

/// One thread cannot step more in a tick, and would take minutes to show it.
const MOST_IN_PROCESS: u16 = 512;

#[derive(Serialize)]
pub struct Series {
    pub drawn: bool,
    pub runs: Vec<Figures>,
}

/// The arm in one process ends with the first count that swamps it, or is sure to.
pub fn measure(dancer: &Dancer, counts: &[u16], drawn: bool, seconds: f64) -> Result<Series> {
    let mut runs = Vec::new();
    for in_process in [false, true] {
        let conditions = Conditions {
            drawn,
            in_process,
            playing: Duration::from_secs_f64(seconds),
        };
        for &count in counts
            .iter()
            .filter(|&&it| !in_process || it <= MOST_IN_PROCESS)
        {
            log::note(format_args!("scale: {count} in {}", arm(in_process)));
            let run = trial::measure(&dancer.copies(count.into()), conditions)?;
            let hopeless = in_process && run.is_swamped();
            runs.push(run);
            if hopeless {
                break;
            }
        }
    }
    Ok(Series { drawn, runs })
}

pub fn arm(in_process: bool) -> &'static str {
    if in_process { "the host" } else { "workers" }
}

pub fn print(series: &Series, out: &mut impl Write) -> io::Result<()> {
    let picture = match series.drawn {
        true => format!("at {}x{}", PICTURE.width, PICTURE.height),
        false => "not drawn".into(),
    };
    writeln!(
        out,
        "Copies, {picture}, while a worker is killed every second\n\n\
         copies  simulated in  start s  frames   late  stale  busy ms   GPU ms       MB    cores   paused"
    )?;
    let told =
        |figure: Option<f64>, digits| figure.map_or("-".into(), |it| format!("{it:.digits$}"));
    for run in &series.runs {
        write!(
            out,
            "{:>6}  {:<12} {:>8.2} {:>7} {:>6} {:>6} {:>8.3} {:>8} {:>8} {:>8} {:>8}",
            run.copies,
            arm(run.in_process),
            run.start_s,
            run.frames,
            run.late_frames,
            run.stale_frames,
            run.busy_ms_p50,
            told(run.gpu_ms, 2),
            told(run.memory_mb, 0),
            told(run.cores, 3),
            told(run.cores_paused, 3),
        )?;
        match run.playing < run.copies {
            true => writeln!(out, "  (room for {})", run.playing)?,
            false => writeln!(out)?,
        }
    }
    let held = || (series.runs.iter()).filter(|run| !run.in_process && run.holds());
    let ends = (held().min_by_key(|run| run.copies)).zip(held().max_by_key(|run| run.copies));
    if let Some((fewest, most)) = ends.filter(|(fewest, most)| fewest.copies < most.copies) {
        let further = (most.copies - fewest.copies) as f64;
        let memory = most.memory_mb.zip(fewest.memory_mb);
        writeln!(
            out,
            "\nWorkers hold {} copies. A further one costs {} MB and {:.1} µs of the frame thread.",
            most.copies,
            told(memory.map(|(most, fewest)| (most - fewest) / further), 1),
            1e3 * (most.busy_ms_p50 - fewest.busy_ms_p50) / further
        )?;
    }
    writeln!(out)
}
