//! `troupe plugin latency`: how long an input takes to reach the frame that shows its answer.

use std::io::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use troupe_protocol::{
    Input, InputKind, Needs, Pose, Simulation, Step, TICKS_PER_SECOND, print_with,
};

use crate::backend::Backend;
use crate::bench::percentiles;
use crate::play::Player;
use crate::show::{Content, Mode, Options, Show};
use crate::supervisor::Program;
use troupe_document::{Document, Edit, Model, Source};

/// Inputs are sent from the first of these seconds to the second.
const SECONDS: [f64; 2] = [1.0, 11.0];

pub fn measure(backend: Backend) -> Result<()> {
    print_with(|out| writeln!(out, "ticks to an answer   median     95%     99%    most"))?;
    for (label, arguments) in [
        ("live", &["plugin", "echo", "--live"][..]),
        ("running ahead", &["plugin", "echo"]),
    ] {
        let ticks = play(Program::Own(arguments), backend)?;
        let [p50, p95, p99, most] =
            percentiles(ticks, [50, 95, 99, 100]).context("no input was answered")?;
        print_with(|out| writeln!(out, "{label:<19}{p50:>8.2}{p95:>8.2}{p99:>8.2}{most:>8.2}"))?;
    }
    Ok(())
}

/// Sends a count at a random moment between each two frames.
fn play(program: Program, backend: Backend) -> Result<Vec<f64>> {
    let (mut document, mut options) = (Document::default(), Options::new(Mode::Live, backend));
    document.apply(&Edit::add(Model {
        name: String::from("echo").into(),
        ..Model::of(Source::of_demo(backend.demo_dancer[0]))
    }))?;
    options.drawn = false;
    options.workers.programs.insert("echo".into(), program);
    let (show, world) = Show::start(Content::of_document(document), options)?;
    let mut player = Player::new(world, Some(SECONDS[1]));
    let period = Duration::from_secs_f64(1.0 / TICKS_PER_SECOND);
    let sleep_until = |due: Instant| std::thread::sleep(due.duration_since(Instant::now()));
    let (mut due, mut sent, mut ticks) = (Instant::now(), Vec::new(), Vec::new());
    while !player.is_over() {
        sleep_until(due + period.mul_f64(fastrand::f64()));
        let world = &mut player.world;
        if world.moment() > SECONDS[0] * TICKS_PER_SECOND {
            sent.push(Instant::now());
            let count = Input::new(InputKind::VALUE, 0, &[sent.len() as f32]);
            world.send(world.models()[0].id, count);
        }
        due += period;
        sleep_until(due);
        player.undrawn_frame(period);
        let shown = player.world.models().first();
        let answered = shown.map_or(0, |it| it.poses().0.bones()[0][0][3] as usize);
        let news = sent.get(ticks.len()..answered).unwrap_or_default();
        ticks.extend(news.iter().map(|at| at.elapsed().div_duration_f64(period)));
    }
    show.finish()?;
    Ok(ticks)
}

/// Moves the first bone to the last value.
struct Echo(f32);

impl Simulation for Echo {
    fn step(&mut self, step: &Step, pose: &mut Pose) {
        let value = step.inputs.iter().rfind(|it| it.kind == InputKind::VALUE);
        self.0 = value.map_or(self.0, |value| value.values[0]);
        pose.parts_mut().0[0][0][3] = self.0;
    }
}

pub fn echo(live: bool) -> ExitCode {
    let mut needs = Needs::default();
    needs.live = live;
    troupe_protocol::serve(needs, |_| Ok(Echo(0.0)))
}
