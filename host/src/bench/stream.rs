//! What one tracked avatar costs the CPU, with and without a stream.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use troupe_document::{Model, Scene};

use super::dancer::Dancer;
use super::host::{Conditions, Host, rest};
use super::meter::Meter;
use super::phone::Phone;
use crate::request::Request;

const PACKET_INTERVAL: Duration = Duration::from_micros(16_667);
/// For ffmpeg to find its encoder.
const WARM_UP: Duration = Duration::from_secs(4);

#[derive(Serialize)]
pub struct Figures {
    streams: bool,
    /// Of the host and the worker, but not of ffmpeg.
    cores: Option<f64>,
    late_frames: u64,
    streamed_frames: u64,
    dropped_frames: u64,
}

pub fn measure(dancer: &Dancer, seconds: f64) -> Result<Vec<Figures>> {
    [false, true]
        .into_iter()
        .map(|streams| play(dancer, streams, Duration::from_secs_f64(seconds)))
        .collect()
}

fn play(dancer: &Dancer, streams: bool, playing: Duration) -> Result<Figures> {
    let phone = Phone::new()?;
    let model = Model {
        alive: Some(true),
        trackers: vec![phone.tracker()],
        ..Model::of(dancer.file.clone())
    };
    let (folder, scene) = (
        tempfile::tempdir()?,
        Scene {
            models: vec![model],
            ..Scene::default()
        },
    );
    let mut host = Host::start(
        &scene,
        Conditions {
            drawn: true,
            in_process: false,
            playing,
        },
    )?;
    host.wait_for_first_frame()?;
    if streams {
        let to = folder
            .path()
            .join("stream.mkv")
            .to_str()
            .context("the temporary folder's name is not text")?
            .to_owned();
        host.ask(Request::Stream {
            to: Some(to),
            size: None,
            fps: None,
            transparent: false,
            stop: false,
        })?;
    }
    let perform = |time: Duration| {
        let status = host.status()?;
        let meter = Meter::start(host.pids(&status));
        while meter.began.elapsed() < time {
            let wave = (3.0 * meter.began.elapsed().as_secs_f32()).sin();
            phone.send(50.0 + 50.0 * wave, 20.0 * wave);
            rest(PACKET_INTERVAL)?;
        }
        anyhow::Ok((status, meter.cores()))
    };
    perform(WARM_UP)?;
    let ((before, cores), after) = (perform(playing)?, host.status()?);
    if let Some(error) = after.streams.iter().find_map(|it| it.error.as_ref()) {
        bail!("the stream failed: {error}");
    }
    let [[sent_before, dropped_before], [sent, dropped]] = [&before, &after].map(|it| {
        it.streams
            .first()
            .map_or([0; 2], |it| [it.frames, it.dropped_frames])
    });
    Ok(Figures {
        streams,
        cores,
        late_frames: after.frames.late_frames - before.frames.late_frames,
        streamed_frames: sent - sent_before,
        dropped_frames: dropped - dropped_before,
    })
}

pub fn print(all: &[Figures], out: &mut impl Write) -> io::Result<()> {
    writeln!(
        out,
        "One tracked avatar   cores   late frames   streamed   dropped"
    )?;
    for it in all {
        let (label, cores) = (
            if it.streams { "streamed" } else { "only drawn" },
            it.cores.map_or("-".into(), |it| format!("{it:.3}")),
        );
        writeln!(
            out,
            "{label:<18} {cores:>7} {:>13} {:>10} {:>9}",
            it.late_frames, it.streamed_frames, it.dropped_frames
        )?;
    }
    writeln!(out)
}
