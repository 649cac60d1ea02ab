//! Encodes a video with the user's ffmpeg.

use std::io::{Read, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::process::Stdio;
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow, bail, ensure};
use troupe_protocol::os;

use super::RenderArgs;
use super::soundtrack::Soundtrack;
use crate::music::Song;
use crate::partial::{Partial, cannot_write};
use crate::size::Size;
use crate::video::{Container, Encoder, Ffmpeg, Kind, Process, Settings, as_name};
use crate::{log, threads};

const MAX_LOG_BYTES: u64 = 64 * 1024;
/// Some versions of ffmpeg say these and still exit 0.
const LATE_FAILURES: [&str; 3] = ["No space left", "Error writing", "Error closing"];

/// How a video is to be encoded. It is settled before anything is loaded.
pub struct Plan {
    ffmpeg: Ffmpeg,
    encoder: Encoder,
    pub settings: Settings,
}

impl Plan {
    pub fn new(container: Container, args: &RenderArgs) -> Result<Self> {
        let (codecs, extension) = (container.codecs(), container.extension());
        let codec = args.codec.unwrap_or(codecs[0]);
        ensure!(
            codecs.contains(&codec),
            "a .{extension} file cannot hold {codec}. Leave out --codec, or name another kind of file"
        );
        ensure!(
            codec.has_alpha() || !args.transparent,
            "{codec} video has no transparency. Name a .webm or .mov file, or a folder, with no --codec"
        );
        let settings = Settings {
            container,
            codec,
            quality: args.quality.unwrap_or_default(),
            size: args.size,
            fps: args.fps,
            transparent: args.transparent,
        };
        if settings.padded_size() != args.size {
            let Size { width, height } = settings.padded_size();
            log::warn(format_args!(
                "{codec} video needs an even width and height, so its last row or column is repeated, \
                 to {width}x{height}"
            ));
        }
        let ffmpeg = Ffmpeg::find()
            .map_err(|error| anyhow!("{error}; or name a folder, to get PNG files"))?;
        let encoder = ffmpeg.choose(&settings, args.hardware)?;
        if encoder.kind == Kind::LastResort {
            log::warn(format_args!(
                "this ffmpeg has no H.264 encoder that works, so the film is in the older MPEG-4 \
                 Part 2, which browsers do not play. Install a build with libx264, or make a .webm"
            ));
        }
        Ok(Self {
            ffmpeg,
            encoder,
            settings,
        })
    }
}

/// Dropping it ends ffmpeg and removes what it wrote.
pub struct Encoding {
    process: Process,
    log: JoinHandle<String>,
    partial: Partial,
    destination: PathBuf,
    /// It may hold a file that ffmpeg is reading.
    _soundtrack: Option<Soundtrack>,
}

impl Encoding {
    /// `seconds`: the part of the show that the video holds. `planar` is as for `Ffmpeg::input`.
    pub fn start(
        (plan, planar): (&Plan, bool),
        args: &RenderArgs,
        seconds: Range<f64>,
        music: Option<Song>,
    ) -> Result<Self> {
        let partial = Partial::create(&args.output).with_context(|| cannot_write(&args.output))?;
        let Plan {
            ffmpeg,
            encoder,
            settings,
        } = plan;
        let music = music.filter(|_| settings.container != Container::Gif);
        let soundtrack = music.map(|music| Soundtrack::new(&ffmpeg.path, &music, seconds));
        let soundtrack = soundtrack.transpose()?;
        let mut command = ffmpeg.input(encoder, settings, planar);
        if let Some(soundtrack) = &soundtrack {
            command.args(&soundtrack.input);
            command.args(["-map", "1:a:0", "-af", &soundtrack.filter]);
        }
        ffmpeg.add_output(&mut command, encoder, settings, planar);
        command.arg(as_name(partial.path())).stderr(Stdio::piped());
        let mut process = Process(command.spawn().context("cannot start ffmpeg")?);
        process.0.stdin.iter().for_each(os::enlarge_pipe);
        let mut errors = process.0.stderr.take().context("ffmpeg has no log")?;
        let log = threads::spawn("ffmpeg-log", move || {
            let mut log = Vec::new();
            let _ = (&mut errors).take(MAX_LOG_BYTES).read_to_end(&mut log);
            let _ = std::io::copy(&mut errors, &mut std::io::sink());
            String::from_utf8_lossy(&log).into_owned()
        })?;
        Ok(Self {
            process,
            log,
            partial,
            destination: args.output.clone(),
            _soundtrack: soundtrack,
        })
    }

    pub fn write(&self, pixels: &[u8]) -> Result<()> {
        Ok(self
            .process
            .0
            .stdin
            .as_ref()
            .context("ffmpeg has no input")?
            .write_all(pixels)?)
    }

    pub fn finish(mut self, filmed: Result<()>) -> Result<()> {
        drop(self.process.0.stdin.take());
        let status = self.process.0.wait()?;
        let log = self.log.join().unwrap_or_default();
        let path = self.destination.display();
        if log.contains(LATE_FAILURES[0]) {
            bail!(
                "{path}: the disk is full (no space left on device). Free some space, or write elsewhere"
            );
        }
        if !status.success() || LATE_FAILURES.iter().any(|failure| log.contains(failure)) {
            let lines: Vec<&str> = log.lines().take(3).collect();
            bail!(
                "{path}: ffmpeg failed ({status}): {}. Try another kind of file, or a folder of pictures",
                lines.join("; ")
            );
        }
        filmed?;
        self.partial
            .commit_or_keep()
            .with_context(|| cannot_write(&self.destination))
    }
}
