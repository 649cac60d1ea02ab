//! The default speaker and the default microphone on Windows and macOS, through cpal.

use std::io;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::SoundBlock;

/// A stream that is invalid sooner than this has failed.
const LEAST_LIFE: Duration = Duration::from_millis(200);

/// Plays until `fill` returns false, or the device fails. It blocks, and may block for ever.
/// After `Interrupted`, another device is there to be opened at once.
pub fn play_sound(mut fill: impl FnMut(SoundBlock) -> bool + Send + 'static) -> io::Result<()> {
    let device = cpal::default_host().default_output_device();
    let device = device.ok_or(io::ErrorKind::NotFound)?;
    let config = device
        .default_output_config()
        .map_err(io::Error::other)?
        .config();
    let (channels, rate) = (usize::from(config.channels), config.sample_rate);
    let (end, ending) = mpsc::sync_channel(1);
    let (fail, mut samples) = (end.clone(), Vec::new());
    let write = move |out: &mut [f32], info: &cpal::OutputCallbackInfo| {
        let times = info.timestamp();
        samples.resize(out.len() / channels, [0.0; 2]);
        let block = SoundBlock {
            samples: &mut samples,
            rate,
            heard: Instant::now() + times.playback.saturating_duration_since(times.callback),
        };
        if !fill(block) {
            samples.fill([0.0; 2]);
            let _ = end.try_send(Ok(()));
        }
        out.fill(0.0);
        for (out, sample) in out.chunks_exact_mut(channels).zip(&samples) {
            match out {
                [only] => *only = 0.5 * (sample[0] + sample[1]),
                _ => out[..2].copy_from_slice(sample),
            }
        }
    };
    let stream = device.build_output_stream(config, write, complaint(fail), None);
    let stream = stream.map_err(io::Error::other)?;
    stream.play().map_err(io::Error::other)?;
    ending.recv().map_err(io::Error::other)?
}

/// Hands `take` the samples and their rate until it returns false, or the device fails. It blocks.
pub fn record_sound(mut take: impl FnMut(&[f32], u32) -> bool + Send + 'static) -> io::Result<()> {
    let device = cpal::default_host()
        .default_input_device()
        .ok_or(io::ErrorKind::NotFound)?;
    let config = device
        .default_input_config()
        .map_err(io::Error::other)?
        .config();
    let (channels, rate) = (usize::from(config.channels), config.sample_rate);
    let (end, ending) = mpsc::sync_channel(1);
    let (fail, mut samples) = (end.clone(), Vec::new());
    let read = move |heard: &[f32], _: &cpal::InputCallbackInfo| {
        samples.clear();
        samples.extend(
            heard
                .chunks_exact(channels)
                .map(|it| it.iter().sum::<f32>() / channels as f32),
        );
        if !take(&samples, rate) {
            let _ = end.try_send(Ok(()));
        }
    };
    let stream = device
        .build_input_stream(config, read, complaint(fail), None)
        .map_err(io::Error::other)?;
    stream.play().map_err(io::Error::other)?;
    ending.recv().map_err(io::Error::other)?
}

fn complaint(end: mpsc::SyncSender<io::Result<()>>) -> impl FnMut(cpal::Error) + Send + 'static {
    let opened = Instant::now();
    move |error| match error.kind() {
        // Windows says this when another device has become the default one.
        ErrorKind::StreamInvalidated if opened.elapsed() > LEAST_LIFE => {
            drop(end.try_send(Err(io::ErrorKind::Interrupted.into())))
        }
        ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
        _ => drop(end.try_send(Err(io::Error::other(error)))),
    }
}
