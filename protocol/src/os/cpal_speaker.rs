//! The default sound device on Windows and macOS, through cpal.

use std::io;
use std::sync::mpsc;
use std::time::Instant;

use cpal::ErrorKind;
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

use super::SoundBlock;

/// Plays until `fill` returns false, or the device fails. It blocks, and may block for ever.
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
    let complain = move |error: cpal::Error| match error.kind() {
        ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
        _ => drop(fail.try_send(Err(io::Error::other(error)))),
    };
    let stream = device.build_output_stream(config, write, complain, None);
    let stream = stream.map_err(io::Error::other)?;
    stream.play().map_err(io::Error::other)?;
    ending.recv().map_err(io::Error::other)?
}
