//! Where a film goes: one picture, a folder of them, or a video.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use troupe_render::{Gpu, YuvConverter};

use super::RenderArgs;
use super::encoding::{Encoding, Plan};
use super::frames::{FrameRange, Shot, Shots};
use crate::music::Song;
use crate::overwrite;
use crate::partial::{Partial, cannot_write, check_png_name, is_whole_png};
use crate::size::Size;
use crate::video::Container;

/// More would only hold more pictures in memory.
const MAX_PNG_THREADS: usize = 8;

pub enum Output {
    Picture,
    Folder,
    Video(Plan),
}

impl Output {
    /// Refuses what cannot work before anything is loaded.
    pub fn choose(args: &RenderArgs) -> Result<Self> {
        let path = args.output.display();
        let named_as_folder = args
            .output
            .as_os_str()
            .to_string_lossy()
            .ends_with(std::path::is_separator);
        let extension = args
            .output
            .extension()
            .map(|extension| extension.to_string_lossy().to_lowercase());
        let output = match extension
            .as_deref()
            .filter(|_| !named_as_folder && !args.output.is_dir())
        {
            Some("png") => Self::Picture,
            Some(extension) if let Some(container) = Container::of(extension) => {
                Self::Video(Plan::new(container, args).with_context(|| path.to_string())?)
            }
            Some(
                extension @ ("jpg" | "jpeg" | "bmp" | "webp" | "avi" | "mkv" | "wmv" | "m4v"
                | "mpg" | "flv"),
            ) => {
                bail!(
                    "{path}: Troupe does not write .{extension} files. Name a .png, .mp4, .webm, .mov or .gif file, or a folder"
                )
            }
            _ => Self::Folder,
        };
        ensure!(
            !args.resume || matches!(output, Self::Folder),
            "{path}: only a folder of pictures can be resumed. Leave out --resume"
        );
        ensure!(
            matches!(output, Self::Video(_))
                || !(args.hardware || args.codec.is_some() || args.quality.is_some()),
            "{path}: --codec, --quality and --hardware are for videos. Leave them out"
        );
        match output {
            Self::Picture => check_png_name(&args.output)?,
            Self::Folder => ensure!(
                args.output.is_dir() || !args.output.exists(),
                "{path}: this is a file, but no .png, .mp4, .webm, .mov or .gif file. Name one of those, or a folder"
            ),
            Self::Video(_) => {}
        }
        Ok(output)
    }

    pub fn shots(&self, args: &RenderArgs, show_length: f64) -> Result<Shots> {
        let usual = if matches!(self, Self::Picture) {
            FrameRange::One(0.0)
        } else {
            FrameRange::Span(0.0, None)
        };
        let shots = Shots::new(args.frames.unwrap_or(usual), show_length, args.fps);
        let (path, count) = (
            args.output.display(),
            shots.numbers.end.saturating_sub(shots.numbers.start),
        );
        ensure!(
            count > 0,
            "{path}: no picture lies in that range; the show has {show_length} frames. Widen the range of frames"
        );
        ensure!(
            count == 1 || !matches!(self, Self::Picture),
            "{path}: a PNG file holds one picture, and that range has {count}. Give one frame, or name a folder or a video"
        );
        Ok(shots)
    }

    /// Refuses to write over the files named on the command line, or any of `inputs`.
    pub fn spare_inputs(&self, args: &RenderArgs, shots: &Shots, inputs: &[PathBuf]) -> Result<()> {
        let outputs = match self {
            Self::Folder => files_in(&args.output, |name| is_one_of(shots, name)),
            _ => vec![args.output.clone()],
        };
        overwrite::spare_inputs(outputs, args.files.iter().chain(inputs))
    }

    /// What turns its pictures into a video's planes, if the GPU can do that for it.
    pub fn converter(&self, gpu: &Gpu) -> Option<YuvConverter> {
        let Self::Video(Plan { settings, .. }) = self else {
            return None;
        };
        let size = [settings.size.width, settings.size.height];
        (settings.codec.is_420()).then(|| YuvConverter::new(gpu, size, settings.transparent))?
    }

    /// With `planar`, its pictures come from its converter.
    pub fn open(
        &self,
        args: &RenderArgs,
        shots: &Shots,
        music: Option<Song>,
        planar: bool,
    ) -> Result<Sink> {
        let (path, size) = (args.output.clone(), args.size);
        Ok(match self {
            Self::Picture => Sink::Picture { path, size },
            Self::Folder => {
                std::fs::create_dir_all(&path).with_context(|| cannot_write(&path))?;
                if args.resume {
                    remove_leftovers(&path, shots);
                }
                Sink::Folder {
                    path,
                    size,
                    resume: args.resume,
                }
            }
            Self::Video(plan) => {
                Sink::Video(Encoding::start((plan, planar), args, shots.seconds(), music)?.into())
            }
        })
    }
}

pub enum Sink {
    Picture {
        path: PathBuf,
        size: Size,
    },
    Folder {
        path: PathBuf,
        size: Size,
        resume: bool,
    },
    Video(Box<Encoding>),
}

impl Sink {
    /// How many may call `write` at once. With one, pictures arrive in order.
    pub fn threads(&self) -> usize {
        match self {
            Self::Folder { .. } => std::thread::available_parallelism()
                .map_or(1, |cores| cores.get().min(MAX_PNG_THREADS)),
            _ => 1,
        }
    }

    /// Whether an earlier run has made all of this picture.
    pub fn has(&self, shot: &Shot) -> bool {
        let Self::Folder {
            path,
            size,
            resume: true,
        } = self
        else {
            return false;
        };
        std::fs::read(numbered(path, shot)).is_ok_and(|file| is_whole_png(&file, *size))
    }

    pub fn write(&self, shot: &Shot, pixels: &[u8]) -> Result<()> {
        match self {
            Self::Picture { path, size } => keep_png(path, pixels, *size),
            Self::Folder { path, size, .. } => keep_png(&numbered(path, shot), pixels, *size),
            Self::Video(encoder) => encoder.write(pixels),
        }
    }

    pub fn what_is_left(&self) -> &'static str {
        match self {
            Self::Folder { .. } => "The pictures so far are whole; add --resume to go on",
            _ => "No half-made file is left",
        }
    }

    pub fn close(self, filmed: Result<()>) -> Result<()> {
        match self {
            Self::Video(encoder) => encoder.finish(filmed),
            _ => filmed,
        }
    }
}

fn numbered(folder: &Path, shot: &Shot) -> PathBuf {
    folder.join(format!("{:06}.png", shot.number))
}

fn keep_png(path: &Path, pixels: &[u8], size: Size) -> Result<()> {
    let kept = Partial::of_png(path, pixels, size)?.commit_or_keep();
    kept.with_context(|| cannot_write(path))
}

/// Whether a folder's picture of this name is among `shots`.
fn is_one_of(shots: &Shots, name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let digits = name.strip_suffix(".png").unwrap_or_default();
    (digits.parse())
        .is_ok_and(|number| shots.numbers.contains(&number) && digits == format!("{number:06}"))
}

fn files_in(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let wanted = entries.filter(|entry| entry.file_name().to_str().is_some_and(&is_wanted));
    wanted.map(|entry| entry.path()).collect()
}

/// Those of a killed run. Other ranges may be rendering into the same folder right now.
fn remove_leftovers(folder: &Path, shots: &Shots) {
    let is_leftover =
        |name: &str| Partial::destination_of(name).is_some_and(|name| is_one_of(shots, name));
    for file in files_in(folder, is_leftover) {
        let _ = std::fs::remove_file(file);
    }
}
