//! Encodes a video with the user's ffmpeg.

use std::io::{Read, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::thread::JoinHandle;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::RenderArgs;
use super::soundtrack::{Soundtrack, as_name};
use crate::music::Song;
use crate::partial::{Partial, cannot_write};
use crate::threads;

const MAX_LOG_BYTES: u64 = 64 * 1024;
/// Some versions of ffmpeg say these and still exit 0.
const LATE_FAILURES: [&str; 3] = ["No space left", "Error writing", "Error closing"];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Mp4,
    WebM,
    Mov,
}

impl Format {
    pub fn of(extension: &str) -> Option<Self> {
        match extension {
            "mp4" => Some(Self::Mp4),
            "webm" => Some(Self::WebM),
            "mov" => Some(Self::Mov),
            _ => None,
        }
    }

    pub fn check(self, args: &RenderArgs) -> Result<()> {
        if self == Self::Mp4 {
            ensure!(
                !args.transparent,
                "H.264 video has no transparency. Name a .webm or .mov file, or a folder"
            );
            let even = args.size.width.is_multiple_of(2) && args.size.height.is_multiple_of(2);
            ensure!(
                even,
                "H.264 video needs an even width and height. Change --size"
            );
        }
        which::which("ffmpeg").map(drop).or(Err(anyhow!(
            "a video needs ffmpeg, which is not on the PATH. Install it, or name a folder to get PNG files"
        )))
    }

    /// The pixel format, and then the options of the codecs and the container.
    fn settings(self, transparent: bool) -> (&'static str, String) {
        const H264: &str = "-c:v libx264 -crf 16 -preset medium -c:a aac -b:a 256k";
        const VP9: &str = "-c:v libvpx-vp9 -crf 22 -b:v 0 -row-mt 1 -cpu-used 4 -auto-alt-ref 0 -c:a libopus -b:a 192k";
        const PRORES: &str =
            "-c:v prores_ks -c:a pcm_s16le -movflags +write_colr -f mov -profile:v";
        match (self, transparent) {
            (Self::Mp4, _) => ("yuv420p", format!("{H264} -movflags +faststart -f mp4")),
            (Self::WebM, false) => ("yuv420p", format!("{VP9} -f webm")),
            (Self::WebM, true) => ("yuva420p", format!("{VP9} -f webm")),
            (Self::Mov, false) => ("yuv422p10le", format!("{PRORES} hq")),
            (Self::Mov, true) => ("yuva444p10le", format!("{PRORES} 4444")),
        }
    }
}

/// Dropping it ends ffmpeg and removes what it wrote.
pub struct Encoder {
    process: Process,
    log: JoinHandle<String>,
    partial: Partial,
    destination: PathBuf,
    /// It may hold a file that ffmpeg is reading.
    _soundtrack: Option<Soundtrack>,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Encoder {
    /// `seconds`: the part of the show that the video holds.
    pub fn start(
        format: Format,
        args: &RenderArgs,
        seconds: Range<f64>,
        music: Option<Song>,
    ) -> Result<Self> {
        let partial = Partial::create(&args.output).with_context(|| cannot_write(&args.output))?;
        let ffmpeg = which::which("ffmpeg")?;
        let soundtrack = music.map(|music| Soundtrack::new(&ffmpeg, &music, seconds));
        let soundtrack = soundtrack.transpose()?;
        let mut command = Command::new(ffmpeg);
        command.args("-hide_banner -loglevel error -y -f rawvideo -pixel_format rgba".split(' '));
        command.args([
            "-video_size",
            &format!("{}x{}", args.size.width, args.size.height),
        ]);
        command.args(["-framerate", &args.fps.to_string(), "-i", "pipe:0"]);
        if let Some(soundtrack) = &soundtrack {
            command.args(&soundtrack.input);
            command.args(["-map", "1:a:0", "-af", &soundtrack.filter]);
        }
        let (pixels, settings) = format.settings(args.transparent);
        let tags = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv";
        let convert =
            "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_int";
        command.args([
            "-map",
            "0:v",
            "-map_metadata",
            "-1",
            "-vf",
            &format!("{convert},format={pixels},{tags}"),
        ]);
        command.args(
            "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv".split(' '),
        );
        command
            .args(settings.split(' '))
            .arg(as_name(partial.path()));
        let spawned = command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn();
        let mut process = Process(spawned.context("cannot start ffmpeg")?);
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
            bail!("{path}: ffmpeg failed ({status}): {}", lines.join("; "));
        }
        filmed?;
        self.partial
            .commit_or_keep()
            .with_context(|| cannot_write(&self.destination))
    }
}
