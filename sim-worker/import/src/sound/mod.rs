//! Music, decoded to two channels of 16 bits.
//!
//! A file's declared length is never believed: it is read until its packets run out. Only the
//! encoder's delay and padding, and what an MP4's edit list hides, are then cut off.

mod codec;
mod mp4;
mod ogg;
mod repair;
mod stereo;
mod stream;

use std::panic::{AssertUnwindSafe, catch_unwind};

use troupe_protocol::pack::Sound;

use self::codec::Codec;
use self::stereo::Recording;
use self::stream::Stream;
use crate::error::Fault;
use crate::warnings::Warnings;

/// `format` is the name that [`crate::kind::Kind`] gives the file.
pub(crate) fn decode(
    format: &str,
    bytes: Vec<u8>,
    warnings: &mut Warnings,
) -> Result<Sound, Fault> {
    // The readers panic on some kinds of damage, which is still the file's fault.
    let decoded = catch_unwind(AssertUnwindSafe(|| decode_streams(format, bytes, warnings)));
    decoded.unwrap_or_else(|_| Err(Fault::Damaged("its decoder failed".into())))
}

fn decode_streams(
    format: &str,
    mut bytes: Vec<u8>,
    warnings: &mut Warnings,
) -> Result<Sound, Fault> {
    let mut whole = Recording::default();
    match format {
        "wav" => repair::wav(&mut bytes),
        "mp3" | "aac" => repair::blank_tags(&mut bytes),
        "m4a" => mp4::close_last_box(&mut bytes),
        _ => {}
    }
    if format == "ogg" {
        for link in ogg::chain(&bytes) {
            match Stream::of_ogg(link) {
                Ok(stream) => add(stream, &mut whole, warnings)?,
                Err(fault) if whole.is_empty() => return Err(fault),
                Err(_) => warnings.add("a part that could not be read was left out", || {
                    format!("at {:.1} s", whole.seconds())
                }),
            }
        }
    } else {
        add(Stream::open(format, bytes)?, &mut whole, warnings)?;
    }
    whole.into_sound()
}

pub(crate) fn counts(sound: &Sound) -> Vec<(String, u64)> {
    let rate = u64::from(sound.rate[0]);
    let milliseconds = (sound.samples.len() as u64 * 1000 + rate / 2) / rate;
    vec![
        ("milliseconds".into(), milliseconds),
        ("sample_rate".into(), rate),
        ("channels".into(), sound.channels[0].into()),
    ]
}

/// Decodes a stream onto the end of `whole`.
fn add(mut stream: Stream, whole: &mut Recording, warnings: &mut Warnings) -> Result<(), Fault> {
    let mut codec = Codec::new(&stream.parameters)?;
    let mut part = whole.next_stream();
    let (mut damaged, mut decoded, mut longest) = (0, 0, 0);
    while let Some(packet) = stream.next_packet() {
        let Some(block) = codec.decode(&packet) else {
            damaged += 1;
            continue;
        };
        // What follows damage keeps its place. What does not decode at the end is a tag or junk.
        let silence = std::mem::take(&mut damaged) * block.frames();
        if silence > 0 {
            let place = || format!("at {:.1} s", whole.seconds() + part.seconds());
            warnings.add("damaged sound was replaced by silence", place);
            part.add_silence(silence, &block)?;
        }
        part.add(&block)?;
        decoded += (silence + block.frames()) as u64;
        longest = longest.max(block.frames() as u64);
    }
    if stream.ended_early() {
        warnings.ended_early("it stops in its sound".into());
    }
    if part.is_empty() {
        return Ok(());
    }
    let rate = part.settle_rate()?;
    let samples = |seconds: f64| (seconds * f64::from(rate)).round() as usize;
    let start = stream.edit.map_or(codec.delay(), |it| samples(it.start));
    let length = stream.edit.and_then(|edit| edit.length).map(samples);
    part.trim(start, stream.padding(decoded, longest) as usize, length);
    whole.append(part);
    Ok(())
}
