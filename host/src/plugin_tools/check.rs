//! `troupe plugin check`: runs a plugin as a show would, and explains what it does wrong.

use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use troupe_protocol::import::Wanted;
use troupe_protocol::region::Checkpoint;
use troupe_protocol::{Layer, Needs, Plan, Settings, printable};

use crate::backend::Backend;
use crate::library::{Key, Library};
use crate::schedule::{Schedule, Scheduled};
use crate::supervisor::{Assignment, TestRun};
use troupe_document::{PluginName, Source};

/// The ticks at which the second plan is sent, it seeks, it pauses, and the run ends.
const NOTICE: u64 = 90;
const SEEK: u64 = 100;
const PAUSE: u64 = 180;
const END: u64 = 200;

#[derive(clap::Args)]
pub struct CheckArgs {
    name: String,
    /// The model to try it on; the demo's dancer unless given
    model: Option<PathBuf>,
    #[arg(value_name = "MOTION")]
    motions: Vec<PathBuf>,
    /// The model's `options`
    #[arg(long, value_name = "JSON", default_value = "{}")]
    options: String,
}

/// The hash of each tick's pose, and whether it was a cut.
type Take = Vec<(u64, bool)>;

pub fn run(args: CheckArgs, backend: Backend) -> Result<()> {
    let (assignment, opening) = prepare(args, backend)?;
    let mut report = Report { failures: 0 };
    examine(&Arc::new(assignment), opening, &mut report);
    ensure!(report.failures == 0, "the plugin does not pass");
    Ok(())
}

fn prepare(args: CheckArgs, backend: Backend) -> Result<(Assignment, Scheduled)> {
    let name = PluginName::try_from(args.name).map_err(|error| anyhow!(error))?;
    let program = crate::plugins::find(&name.0).map_err(|error| anyhow!(error))?;
    serde_json::from_str::<serde_json::Map<_, _>>(&args.options)
        .map_err(|error| anyhow!("--options is not a JSON object: {error}"))?;
    let [dancer, dance] = backend.demo_dancer.map(Source::of_demo);
    let (model, motions) = match args.model {
        Some(model) => (
            Source::file(model),
            args.motions.into_iter().map(Source::file).collect(),
        ),
        None => (dancer, vec![dance]),
    };
    let mut library = Library::new(backend, false, false)?;
    let keys = motions
        .iter()
        .map(|motion| Key::new(motion, Wanted::Motion));
    library.load(keys.chain([Key::new(&model, Wanted::Model)]).collect())?;
    let clips = motions.iter().map(|motion| library.motion(motion));
    let (model, clips) = (
        library.model(&model)?,
        clips.collect::<Result<Vec<_>, _>>()?,
    );
    let layers = (0..clips.len() as u32).map(Layer::of).collect();
    let plan = Plan::new(layers, Settings::default());
    let assignment = Assignment {
        name: name.0,
        program,
        model,
        options: args.options,
        phase: 0,
        exact: true,
        debugged: false,
    };
    Ok((
        assignment,
        Scheduled {
            overlaid: Vec::new(),
            neighbours: Vec::new(),
            plan,
            clips,
        },
    ))
}

/// Stops at a failure that leaves nothing to go on with.
fn examine(assignment: &Arc<Assignment>, opening: Scheduled, report: &mut Report) -> Option<()> {
    let mut schedule = Schedule::new(opening);
    let mut first = report.mark(
        "handshake",
        "A plugin's program must reach its library's main function, and create its simulation within the start-up time that it declares.",
        TestRun::start(assignment, &schedule, None).map(|it| (declared(it.region().needs()), it)),
    )?;
    let opening = schedule.clone();
    let mut take = report.mark(
        "valid poses",
        "Each step must return promptly, with finite values within ±10,000,000. Files and sockets must be opened at creation, or declared.",
        play(&mut first, 0..NOTICE).map(|take| (cost(&first), take)),
    )?;

    schedule.amend(SEEK, |Scheduled { plan, .. }| {
        (plan.time.tick, plan.time.frame, plan.reset) = (SEEK, 300.0, true);
    });
    let from_the_seek = Schedule::new(schedule.latest().clone());
    schedule.amend(PAUSE, |Scheduled { plan, .. }| {
        (plan.time.frame, plan.time.tick) = (plan.time.frame_at(PAUSE as f64), PAUSE);
        plan.time.speed = 0.0;
    });
    first.follow(&schedule);
    let (before, mut checkpoint) = (play(&mut first, NOTICE..SEEK + 40), None);
    if before.is_ok() {
        let after_the_seek = |tick, _| (SEEK..SEEK + 40).contains(&tick);
        checkpoint = first.region().checkpoints().latest(after_the_seek);
    }
    let rest = before.and_then(|before| Ok([before, play(&mut first, SEEK + 40..END)?].concat()));
    take.extend(report.mark(
        "plans",
        "A plugin must go on through a seek and a pause, where the speed is 0 and ticks still come.",
        rest.map(|rest| (String::new(), rest)),
    )?);
    let capacity = first.region().checkpoints().capacity();
    let ending = first.dismiss();

    let again = |schedule: &Schedule, checkpoint: Option<&Checkpoint>, ticks: Range<u64>| {
        let mut test_run = TestRun::start(assignment, schedule, checkpoint)?;
        let found = play(&mut test_run, ticks.clone())?;
        match ticks.zip(found).find(|&(at, it)| it != take[at as usize]) {
            Some((tick, _)) => Err(format!("the poses differ from tick {tick} on")),
            None => Ok((String::new(), ())),
        }
    };
    let repeats = report.mark(
        "determinism",
        "Two runs must give the same bits. Use the step's tick for time, seed random numbers, and do not depend on the order of a hash map.",
        again(&opening, None, 0..NOTICE),
    );
    if repeats.is_none() {
        report.skip("seeks", "it is not deterministic");
        report.skip("restore", "it is not deterministic");
    } else {
        report.mark(
            "seeks",
            "After a seek, poses must be those of a run that starts there. Forget all of the past when a step is a reset.",
            again(&from_the_seek, None, SEEK..PAUSE),
        );
        match &checkpoint {
            Some(checkpoint) => {
                // With no reset to replay from, only the restored state can give the same poses.
                let mut scheduled = from_the_seek.latest().clone();
                scheduled.plan.reset = false;
                let ticks = checkpoint.tick + 1..PAUSE;
                report.mark(
                    "restore",
                    "A new process that restores a state must go on with the same bits. Save all that a step reads from earlier steps.",
                    again(&Schedule::new(scheduled), Some(checkpoint), ticks),
                );
            }
            None => report.skip(
                "restore",
                &format!("it saves no state of at most {capacity} bytes, so its restarts may show"),
            ),
        }
    }
    report.mark(
        "clean exit",
        "When the host has no more use for it, the library's main function returns, and the program must then exit with status 0.",
        ending.map(|()| (String::new(), ())),
    )
}

fn play(test_run: &mut TestRun, ticks: Range<u64>) -> Result<Take, String> {
    ticks
        .map(|tick| test_run.pose(tick).map(|pose| (pose.hash(), pose.cut)))
        .collect()
}

fn declared(needs: Needs) -> String {
    let flags = [
        (needs.live, "live, "),
        (needs.network, "uses the network, "),
        (needs.read_files, "reads files, "),
        (needs.write_files, "writes files, "),
    ];
    let flags: String = flags.iter().filter(|it| it.0).map(|it| it.1).collect();
    let (startup, memory) = (needs.startup.as_secs_f64(), needs.memory_mb);
    format!("{flags}up to {startup} s to start, up to {memory} MB")
}

fn cost(test_run: &TestRun) -> String {
    let (steps, cost) = test_run.region().steps();
    let mean = cost.as_secs_f64() * 1e6 / steps.max(1) as f64;
    format!("{mean:.0} µs a tick, of 16,667")
}

struct Report {
    failures: u32,
}

impl Report {
    /// A pass comes with a remark.
    fn mark<T>(&mut self, test: &str, rule: &str, found: Result<(String, T), String>) -> Option<T> {
        match &found {
            Ok((remark, _)) => say("pass", test, remark),
            Err(error) => {
                self.failures += 1;
                say("FAIL", test, &format!("{error}\n{rule}"));
            }
        }
        found.ok().map(|(_, value)| value)
    }

    fn skip(&self, test: &str, why: &str) {
        say("skip", test, why);
    }
}

fn say(verdict: &str, test: &str, text: &str) {
    let lines: Vec<String> = text.lines().map(printable).collect();
    let line = format!("{verdict}  {test:<12} {}", lines.join("\n      "));
    let _ = writeln!(io::stdout(), "{}", line.trim_end());
}
