//! Music, decoded to two channels of 16 bits.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::{Cursor, ErrorKind};

use symphonia::core::audio::{Channels, SampleBuffer};
use symphonia::core::codecs::CODEC_TYPE_NULL;
use symphonia::core::errors::Error;
use symphonia::core::formats::FormatOptions;
use symphonia::core::io::MediaSourceStream;
use troupe_protocol::pack::Sound;

use crate::error::Fault;
use crate::limits;
use crate::warnings::Warnings;

/// Longer than a packet of any of the formats, in samples.
const LONGEST_PACKET: u64 = 1 << 16;

pub(crate) fn decode(bytes: Vec<u8>, warnings: &mut Warnings) -> Result<Sound, Fault> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    // Drops the delay that an encoder has declared, as ffmpeg does for an export.
    let options = FormatOptions {
        enable_gapless: true,
        ..Default::default()
    };
    let probed = symphonia::default::get_probe().format(
        &Default::default(),
        stream,
        &options,
        &Default::default(),
    );
    let mut reader = probed.map_err(fault)?.format;
    let mut tracks = reader.tracks().iter();
    let track = tracks.find(|track| track.codec_params.codec != CODEC_TYPE_NULL);
    let (id, parameters) = track
        .map(|track| (track.id, &track.codec_params))
        .ok_or(UNSUPPORTED)?;
    let rate = parameters
        .sample_rate
        .filter(|rate| Sound::RATES.contains(rate));
    let rate =
        rate.ok_or_else(|| Fault::Damaged("its sample rate is not from 1 to 768 kHz".into()))?;
    let decoder = symphonia::default::get_codecs().make(parameters, &Default::default());
    let mut decoder = decoder.map_err(fault)?;

    let (mut samples, mut heard) = (Vec::new(), false);
    loop {
        let packet = match reader.next_packet() {
            Ok(packet) if packet.track_id() != id => continue,
            Ok(packet) => packet,
            Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => break,
            Err(_) => {
                warnings.ended_early("its sound");
                break;
            }
        };
        match decoder.decode(&packet) {
            Ok(decoded) if decoded.frames() == 0 => {}
            Ok(decoded) => {
                let spec = *decoded.spec();
                let mut buffer = SampleBuffer::<f32>::new(decoded.frames() as u64, spec);
                buffer.copy_interleaved_ref(decoded);
                samples.extend(in_stereo(buffer.samples(), spec.channels));
                heard = true;
            }
            // What follows keeps its place.
            Err(_) => {
                let place = || format!("at {:.1} s", samples.len() as f64 / f64::from(rate));
                warnings.add("damaged sound was replaced by silence", place);
                samples.resize(
                    samples.len() + packet.dur.min(LONGEST_PACKET) as usize,
                    [0; 2],
                );
            }
        }
        limits::SAMPLES.check(samples.len() as u64)?;
    }
    if !heard {
        return Err(Fault::Damaged("it holds no sound".into()));
    }
    Ok(Sound {
        rate: vec![rate].into(),
        samples: samples.into(),
    })
}

fn in_stereo(interleaved: &[f32], channels: Channels) -> impl Iterator<Item = [i16; 2]> {
    let gains = Vec::from_iter(channels.iter().map(|channel| match channel {
        _ if channels.count() == 1 => [1.0, 1.0],
        Channels::FRONT_LEFT => [1.0, 0.0],
        Channels::FRONT_RIGHT => [0.0, 1.0],
        Channels::REAR_LEFT | Channels::SIDE_LEFT => [FRAC_1_SQRT_2, 0.0],
        Channels::REAR_RIGHT | Channels::SIDE_RIGHT => [0.0, FRAC_1_SQRT_2],
        Channels::LFE1 => [0.0, 0.0],
        _ => [FRAC_1_SQRT_2; 2],
    }));
    let scale = 32768.0 / gains.iter().map(|gain| gain[0]).sum::<f32>().max(1.0);
    interleaved.chunks_exact(gains.len()).map(move |values| {
        [0, 1].map(|side| {
            let parts = values
                .iter()
                .zip(&gains)
                .map(|(value, gain)| value * gain[side]);
            (parts.sum::<f32>() * scale).round() as i16
        })
    })
}

pub(crate) const UNSUPPORTED: Fault = Fault::Unsupported {
    what: "music in an encoding that the player does not read",
    advice: "Convert it to WAV, MP3, Ogg Vorbis or FLAC.",
};

fn fault(error: Error) -> Fault {
    match error {
        Error::Unsupported(_) => UNSUPPORTED,
        other => Fault::Damaged(other.to_string()),
    }
}
