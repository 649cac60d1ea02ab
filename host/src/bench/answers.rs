//! How long a change takes to reach the frame that shows it: an edit of a key, and a tracker's packet.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use serde::Serialize;
use troupe_document::{Document, Edit, Model, ModelKey, Source, Sources};
use troupe_motion::{Channel, Keyframe, Motion, Track, Tracks, Value};
use troupe_protocol::TICKS_PER_SECOND;
use troupe_protocol::pack::{HumanBone, Rig};

use super::dancer::Dancer;
use super::percentiles::percentiles;
use super::phone::Phone;
use crate::backend::Backend;
use crate::editor::EditCommand;
use crate::play::Player;
use crate::request::Request;
use crate::show::{Client, Content, Mode, Options, Show};

const KEYS: usize = 400_000;
const BONES: usize = 50;
const CHANGES: usize = 60;
/// Between two changes, and for the first to be ready, in frames.
const PAUSE: usize = 8;
const WARM_UP: usize = 90;

#[derive(Serialize)]
pub struct Figures {
    change: &'static str,
    ms_p50: f64,
    ms_p95: f64,
    ms_max: f64,
}

pub fn measure(dancer: &Dancer, backend: Backend) -> Result<Vec<Figures>> {
    let model = Model::of(dancer.file.clone());
    Ok(vec![
        edits("a key among 50", &model, BONES, backend)?,
        edits("a key among 400,000", &model, KEYS, backend)?,
        packets(&model, backend)?,
    ])
}

fn turned(sine: f32) -> Value {
    Value::Bone {
        translation: Vec3::ZERO,
        rotation: [0.0, sine, 0.0, (1.0 - sine * sine).sqrt()],
        physics_off: false,
    }
}

fn edits(change: &'static str, model: &Model, keys: usize, backend: Backend) -> Result<Figures> {
    let track = |bone: usize| {
        Track::new(
            (0..keys / BONES)
                .map(|at| Keyframe::new(at as u32, turned(0.05 * ((at + bone) as f32 * 0.1).sin())))
                .collect(),
        )
    };
    let channel = |part: HumanBone| Channel::Bone(part.mmd_name().into());
    let mut tracks = Tracks::from_iter(
        HumanBone::all()
            .take(BONES)
            .map(|it| (channel(it), track(it.index()))),
    );
    let motion = |tracks: &Tracks| {
        Sources(vec![Source::of_edited(
            "dance",
            Motion::new(tracks.clone()),
        )])
    };
    let mut document = Document::default();
    document.apply(&Edit::add(Model {
        motion: motion(&tracks),
        ..model.clone()
    }))?;
    let id = document.models().ids()[0];
    play(change, document, backend, |client, sine| match sine {
        None => _ = [Request::Pause, Request::Seek { frame: 0.0 }].map(|it| client.post(it)),
        Some(sine) => {
            tracks
                .entry(channel(HumanBone::HEAD))
                .and_modify(|it| *it = it.with(0, turned(sine)));
            client.post(EditCommand::Apply(
                Edit::Model(id, ModelKey::Motion(motion(&tracks))),
                None,
            ));
        }
    })
}

fn packets(model: &Model, backend: Backend) -> Result<Figures> {
    let phone = Phone::new()?;
    let mut document = Document::default();
    document.apply(&Edit::add(Model {
        trackers: vec![phone.tracker()],
        ..model.clone()
    }))?;
    play("a tracker's packet", document, backend, |_, sine| {
        phone.send(0.0, 2.0 * sine.unwrap_or(0.0).asin().to_degrees());
    })
}

/// Has `turn` turn the head from side to side, at random moments, and waits until a frame shows it on its way.
fn play(
    change: &'static str,
    document: Document,
    backend: Backend,
    mut turn: impl FnMut(&Client, Option<f32>),
) -> Result<Figures> {
    let options = Options {
        drawn: false,
        ..Options::new(Mode::Live, backend)
    };
    let (show, mut world) = Show::start(Content::of_document(document), options)?;
    world.at_tick_rate = true;
    let (mut player, client, period) = (
        Player::new(world, None),
        show.client(),
        Duration::from_secs_f64(1.0 / TICKS_PER_SECOND),
    );
    let (mut due, mut times) = (Instant::now(), Vec::new());
    let mut frame = |player: &mut Player| {
        due += period;
        std::thread::sleep(due.duration_since(Instant::now()));
        player.undrawn_frame(period);
        ensure!(!player.is_over(), "the show has ended");
        let head = |rig: &Rig| {
            rig.human_bone(HumanBone::HEAD)
                .context("the model has no head")
        };
        player
            .world
            .models()
            .first()
            .map_or(Ok(0.0), |it| Ok(it.bone(head(&it.model.rig)?).z_axis.x))
    };
    while !player.world.begun {
        frame(&mut player)?;
    }
    turn(&client, None);
    for number in 0..=CHANGES {
        let before = (0..if number == 0 { WARM_UP } else { PAUSE })
            .try_fold(0.0, |_, _| frame(&mut player))?;
        std::thread::sleep(period.mul_f64(fastrand::f64()));
        let began = Instant::now();
        turn(&client, Some([0.3, -0.3][number % 2]));
        while (frame(&mut player)? - before).abs() < 0.1 {
            ensure!(
                began.elapsed() < Duration::from_secs(5),
                "the model's head does not turn"
            );
        }
        // The first also waits for a tracker to ease in.
        times.extend((number > 0).then(|| began.elapsed().as_secs_f64() * 1e3));
    }
    show.finish()?;
    let [ms_p50, ms_p95, ms_max] = percentiles(times, [50, 95, 100]).unwrap_or_default();
    Ok(Figures {
        change,
        ms_p50,
        ms_p95,
        ms_max,
    })
}

pub fn print(all: &[Figures], out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "From a change to its frame   median ms   95% ms   most"
    )?;
    for Figures {
        change,
        ms_p50,
        ms_p95,
        ms_max,
    } in all
    {
        writeln!(
            out,
            "{change:<28} {ms_p50:>9.1} {ms_p95:>8.1} {ms_max:>6.1}"
        )?;
    }
    writeln!(out)
}
