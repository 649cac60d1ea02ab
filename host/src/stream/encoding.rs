//! One run of ffmpeg for a stream.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use troupe_audio::Mixer;
use troupe_document::has_extension;
use troupe_protocol::{TICKS_PER_SECOND, os};

use super::matroska::{self, RATE, Track};
use super::outlet::{Frame, StreamOptions};
use super::target::Target;
use crate::video::{Codec, Container, Ffmpeg, Process, Quality, Settings, as_name};
use crate::{log, threads};

/// A longer gap between two frames, in seconds, is cut out of picture and sound alike.
const LONGEST_GAP: f64 = 0.5;

/// Another thread may have to end it, while this one is stuck in a write.
pub(super) type Encoder = Arc<Mutex<Option<Process>>>;

pub(super) struct Encoding {
    encoder: Encoder,
    input: Box<dyn Write>,
    /// It gives the first line that ffmpeg says.
    log: JoinHandle<Option<String>>,
    /// The moment up to which sound has been written, and how many samples that is.
    written: Option<(f64, u64)>,
    fps: u32,
    samples: Vec<[f32; 2]>,
}

/// A recording cannot be made again, so it never takes another's place.
fn unused(path: &Path) -> PathBuf {
    let (stem, extension) = (
        path.file_stem().unwrap_or_default(),
        path.extension().unwrap_or_default(),
    );
    let numbered = (2..).map(|number| {
        let mut name = stem.to_owned();
        name.push(format!("-{number}."));
        name.push(extension);
        path.with_file_name(name)
    });
    [path.to_owned()]
        .into_iter()
        .chain(numbered)
        .find(|it| !it.is_file())
        .unwrap_or_default()
}

impl Encoding {
    pub fn start(target: &Target, options: StreamOptions, encoder: Encoder) -> Result<Self> {
        let StreamOptions {
            size,
            fps,
            transparent,
        } = options;
        let is = |extensions: &[&str]| matches!(target, Target::File(path) if has_extension(path, extensions));
        let (container, codec) = match () {
            _ if is(&["webm"]) => (Container::WebM, Codec::Vp9),
            _ if transparent => (Container::Mov, Codec::Prores),
            _ => (Container::Mp4, Codec::H264),
        };
        let (ffmpeg, settings) = (
            Ffmpeg::find()?,
            Settings {
                container,
                codec,
                quality: Quality::Low,
                size,
                fps: fps.into(),
                transparent,
            },
        );
        let mut command =
            ffmpeg.live((!matches!(target, Target::Camera(_))).then_some(&settings))?;
        // A file in fragments can be played even if the computer dies.
        command.args(
            is(&["mp4", "mov"])
                .then_some(["-movflags", "+frag_keyframe+empty_moov+delay_moov"])
                .into_iter()
                .flatten(),
        );
        match target {
            Target::Address(address) => {
                command.args(["-f", target.container().unwrap_or_default(), address])
            }
            Target::Camera(path) => command.args(["-f", "v4l2"]).arg(path),
            Target::File(path) => {
                let free = unused(path);
                if free != *path {
                    log::note(format_args!(
                        "{} is there already, so the stream goes to {}",
                        path.display(),
                        free.display()
                    ));
                }
                command
                    .args(
                        path.extension()
                            .is_none()
                            .then_some(["-f", "mpegts"])
                            .into_iter()
                            .flatten(),
                    )
                    .arg(as_name(&free))
            }
            Target::Shared(_) => unreachable!("a shared picture needs no encoder"),
        };
        let (theirs, mut input) = os::picture_input()?;
        let mut process = Process(
            command
                .stdin(theirs)
                .stderr(Stdio::piped())
                .spawn()
                .context("cannot start ffmpeg")?,
        );
        // It holds ffmpeg's end, so a write would not notice that ffmpeg has gone.
        drop(command);
        let errors = process.0.stderr.take().context("ffmpeg has no pipes")?;
        *encoder
            .lock()
            .map_err(|_| anyhow!("a stream's thread failed"))? = Some(process);
        let log = threads::spawn("ffmpeg-log", move || {
            BufReader::new(errors)
                .split(b'\n')
                .map_while(Result::ok)
                .map(|it| String::from_utf8_lossy(&it).trim().to_owned())
                .reduce(|first, _| first)
        })?;
        input.write_all(&matroska::head(options))?;
        Ok(Self {
            encoder,
            input: Box::new(input),
            log,
            written: None,
            fps,
            samples: Vec::new(),
        })
    }

    /// Writes the sound up to the frame's moment, and then the frame. A lost device leaves the frame out.
    pub fn write(&mut self, Frame { moment, readback }: Frame, mixer: &mut Mixer) -> Result<bool> {
        let (mut from, mut count) = self.written.unwrap_or((moment, 0));
        if moment - from > LONGEST_GAP * TICKS_PER_SECOND {
            from = moment - TICKS_PER_SECOND / f64::from(self.fps);
        }
        self.samples.resize(
            ((moment - from) / TICKS_PER_SECOND * f64::from(RATE)).round() as usize,
            [0.0; 2],
        );
        if !self.samples.is_empty() {
            mixer.fill(&mut self.samples, RATE, from);
            matroska::write_block(
                &mut self.input,
                Track::Sound,
                count,
                bytemuck::cast_slice(&self.samples),
            )?;
        }
        count += self.samples.len() as u64;
        self.written = Some((
            from + self.samples.len() as f64 / f64::from(RATE) * TICKS_PER_SECOND,
            count,
        ));
        let written = readback.wait_with(|planes| {
            matroska::write_block(&mut self.input, Track::Picture, count, &planes)
        });
        Ok(written.ok().transpose()?.is_some())
    }

    pub fn finish(self) -> Result<()> {
        drop(self.input);
        let said = self.log.join().unwrap_or_default();
        let status = loop {
            let mut encoder = self
                .encoder
                .lock()
                .map_err(|_| anyhow!("a stream's thread failed"))?;
            if let Some(status) = encoder.as_mut().context("ffmpeg has gone")?.0.try_wait()? {
                break status;
            }
            drop(encoder);
            std::thread::sleep(Duration::from_millis(5));
        };
        ensure!(
            status.success(),
            "ffmpeg says: {}",
            said.unwrap_or(status.to_string())
        );
        Ok(())
    }
}
