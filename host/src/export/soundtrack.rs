//! A video's music, as ffmpeg is given it.
//!
//! That is the player's own samples, so a film sounds as the show does wherever the music lies.
//! ffmpeg reads the file itself only to keep surround sound, or what the player cannot decode.

use std::ffi::OsString;
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use tempfile::TempPath;
use troupe_protocol::pack::Sound;

use crate::music::Song;
use crate::video::as_name;

/// Not the playlist formats, through which a file could name others.
const FORMATS: &str = "wav,mp3,ogg,flac,mov,aac,matroska";

pub struct Soundtrack {
    /// The arguments that name the input.
    pub input: Vec<OsString>,
    /// Cuts the video's part out of that input, with silence around.
    pub filter: String,
    _samples: Option<TempPath>,
}

impl Soundtrack {
    /// `seconds`: the part of the show that the video holds.
    pub fn new(ffmpeg: &Path, music: &Song, seconds: Range<f64>) -> Result<Self> {
        let part = seconds.start - music.offset..seconds.end - music.offset;
        if music.sound.as_ref().is_none_or(Sound::is_mixed_down) {
            let options = format!("-protocol_whitelist file -format_whitelist {FORMATS}");
            let input = input(&options, &std::path::absolute(&music.file)?);
            if let Some(remix) = remix(ffmpeg, &input) {
                return Ok(Self {
                    input,
                    filter: format!("{remix},{}", filter(part, music.volume)),
                    _samples: None,
                });
            }
        }
        let Some(sound) = &music.sound else {
            bail!(music.decoding_error.clone().unwrap_or_default());
        };
        Self::of_samples(sound, part, music.volume).with_context(|| {
            let folder = std::env::temp_dir();
            let folder = folder.display();
            format!("{folder}: cannot keep the music here while it is encoded. Check the space on its disk")
        })
    }

    fn of_samples(sound: &Sound, part: Range<f64>, volume: f64) -> Result<Self> {
        let rate = f64::from(sound.rate[0]);
        let [first, end] = [part.start, part.end]
            .map(|second| ((second * rate).round() as usize).min(sound.samples.len()));
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(bytemuck::cast_slice(&sound.samples[first..end]))?;
        // ffmpeg needs one sample to pad, even where the music has ended.
        file.write_all(&[0; 4])?;
        let start = part.start.min(0.0);
        Ok(Self {
            input: input(&format!("-f s16le -ac 2 -ar {rate}"), file.path()),
            filter: filter(start..start + (part.end - part.start), volume),
            _samples: Some(file.into_temp_path()),
        })
    }
}

fn input(options: &str, file: &Path) -> Vec<OsString> {
    let options = options.split(' ').chain(["-i"]).map(OsString::from);
    options.chain([as_name(file)]).collect()
}

/// A filter to the nearest layout that the codecs of all three containers take. `None` if the file
/// is an archive, or if ffmpeg finds no way to convert its channels.
fn remix(ffmpeg: &Path, input: &[OsString]) -> Option<String> {
    let layout = match channels_after("anull", ffmpeg, input)? {
        1 => "mono",
        2 => "stereo",
        3..=6 => "5.1",
        _ => "7.1",
    };
    let filter = format!("aformat=channel_layouts={layout}");
    channels_after(&filter, ffmpeg, input).map(|_| filter)
}

/// Tries a filter on the start of the input.
fn channels_after(filter: &str, ffmpeg: &Path, input: &[OsString]) -> Option<u8> {
    const CHANNELS_IN_WAV_HEADER: usize = 22;
    let mut trial = Command::new(ffmpeg);
    trial
        .args(["-hide_banner", "-loglevel", "warning"])
        .args(input);
    trial.args([
        "-map", "0:a:0", "-af", filter, "-t", "0.1", "-f", "wav", "-",
    ]);
    let output = trial.stdin(Stdio::null()).output().ok()?;
    // With this warning, ffmpeg takes an archive for any MP3 that is stored in it.
    let is_guess = String::from_utf8_lossy(&output.stderr).contains("misdetection");
    let channels = output.stdout.get(CHANNELS_IN_WAV_HEADER).copied();
    channels.filter(|_| output.status.success() && !is_guess)
}

/// `part` is in seconds of the input, and may reach past both its ends.
fn filter(part: Range<f64>, volume: f64) -> String {
    let length = part.end - part.start;
    let delay_ms = (-part.start).clamp(0.0, length) * 1e3;
    let skip = part.start.max(0.0);
    format!(
        "asetpts=N/SR/TB,adelay={delay_ms:.3}:all=1,apad,atrim=start={skip:.6}:duration={length:.6},volume={volume:.6},asetpts=N/SR/TB"
    )
}
