//! Asks ffmpeg what it can do, and words the command that encodes a video.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Result, anyhow, bail};

use super::codec::{Codec, Container, Quality};
use super::encoders::{ALL, Encoder, Kind};
use crate::size::Size;

const BT709: &str = "colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv";

#[derive(Clone, Copy)]
pub struct Settings {
    pub container: Container,
    pub codec: Codec,
    pub quality: Quality,
    pub size: Size,
    pub fps: f64,
    pub transparent: bool,
}

impl Settings {
    /// The size that the video has.
    pub fn padded_size(&self) -> Size {
        self.codec.padded(self.size)
    }
}

/// Dropping it ends ffmpeg.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// With this prefix, no part of a name can be taken for an option or a protocol.
pub fn as_name(path: &Path) -> OsString {
    let mut name = OsString::from("file:");
    name.push(path);
    name
}

pub struct Ffmpeg {
    pub path: PathBuf,
    /// `None` if it gave no list. It is then taken to have the usual ones.
    encoders: Option<HashSet<String>>,
}

impl Ffmpeg {
    /// One on the PATH comes first, since it may have more than the one that came with Troupe. The error says how
    /// to get it.
    pub fn path() -> Result<PathBuf> {
        let how = match std::env::consts::OS {
            "windows" => "with `winget install Gyan.FFmpeg`",
            "macos" => "with `brew install ffmpeg`",
            _ => "from your system's packages, as with `sudo apt install ffmpeg`",
        };
        let beside = std::env::current_exe().map(|it| it.with_file_name("ffmpeg"));
        let found = which::which("ffmpeg").or_else(|_| which::which(beside.unwrap_or_default()));
        found.or(Err(anyhow!(
            "a video needs ffmpeg, which is not on the PATH. Install it {how}, or from \
             ffmpeg.org/download.html"
        )))
    }

    pub fn find() -> Result<Self> {
        let path = Self::path()?;
        let mut ask = Command::new(&path);
        ask.args(["-hide_banner", "-encoders"]).stdin(Stdio::null());
        let listed = ask.output().map(|it| it.stdout).unwrap_or_default();
        // Below a legend, each line has flags and then a name.
        let encoders = String::from_utf8_lossy(&listed)
            .split_once("------")
            .map(|(_, list)| {
                let names = list
                    .lines()
                    .filter_map(|line| line.split_whitespace().nth(1));
                names.map(String::from).collect()
            });
        Ok(Self { path, encoders })
    }

    fn lists(&self, name: &str) -> bool {
        self.encoders.as_ref().is_some_and(|it| it.contains(name))
    }

    /// The best encoder that works here for these settings. With `hardware` only a graphics card's will do.
    pub fn choose(&self, settings: &Settings, hardware: bool) -> Result<Encoder> {
        let codec = settings.codec;
        let own = || ALL.iter().filter(move |encoder| encoder.codec == codec);
        let works = |encoder: &&Encoder| match &self.encoders {
            None => !encoder.is_hardware(),
            Some(_) => {
                self.lists(encoder.name)
                    && (encoder.kind == Kind::Sure || self.tries(encoder, settings))
            }
        };
        match own().filter(|it| it.is_hardware() || !hardware).find(works) {
            Some(encoder) => Ok(*encoder),
            None if hardware => bail!(
                "no hardware encoder for {codec} works here, with this ffmpeg and at this size. Leave \
                 out --hardware"
            ),
            None => bail!(
                "this ffmpeg has no {codec} encoder that works at this size. Install a build with {}, \
                 or choose another format",
                own().next().map_or("one", |encoder| encoder.name)
            ),
        }
    }

    /// Whether it encodes one picture.
    fn tries(&self, encoder: &Encoder, settings: &Settings) -> bool {
        let mut command = self.input(encoder, settings, false);
        add_video(&mut command, encoder, settings, false);
        command.args(["-f", "null", "-"]).stderr(Stdio::null());
        let Ok(mut trial) = command.spawn() else {
            return false;
        };
        let picture = vec![0; 4 * settings.size.width as usize * settings.size.height as usize];
        let fed = trial
            .stdin
            .take()
            .map(|mut input| input.write_all(&picture));
        trial.wait().is_ok_and(|status| status.success()) && matches!(fed, Some(Ok(())))
    }

    fn command(&self, encoder: Option<&Encoder>) -> Command {
        let mut command = Command::new(&self.path);
        command.args("-hide_banner -loglevel error -y".split(' '));
        if encoder.is_some_and(Encoder::is_vaapi) {
            command.args("-init_hw_device vaapi=card -filter_hw_device card".split(' '));
        }
        // SVT-AV1 prints its settings whatever ffmpeg's level is.
        command
            .env("SVT_LOG", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::null());
        command
    }

    /// A command that reads pictures from a pipe: `planar` as a `YuvConverter` makes them, or RGBA.
    pub fn input(&self, encoder: &Encoder, settings: &Settings, planar: bool) -> Command {
        let mut command = self.command(Some(encoder));
        let (Size { width, height }, fps) = (settings.size, settings.fps);
        let pixels = if planar {
            pixel_format(settings)
        } else {
            "rgba"
        };
        let input = format!(
            "-f rawvideo -pixel_format {pixels} -video_size {width}x{height} -framerate {fps} -i pipe:0"
        );
        command.args(input.split(' '));
        command
    }

    /// A command that reads Matroska from a pipe and encodes it as it comes, or with no settings passes its
    /// pictures on raw. It lacks only its output.
    pub fn live(&self, settings: Option<&Settings>) -> Result<Command> {
        let choose = |it: &Settings| self.choose(it, true).or_else(|_| self.choose(it, false));
        let encoder = settings.map(choose).transpose()?;
        let mut command = self.command(encoder.as_ref());
        command.args("-probesize 32 -f matroska -i pipe:0".split(' '));
        let Some((encoder, settings)) = encoder.zip(settings) else {
            // Programs that take cameras assume the older colours.
            command.args(
                "-map 0:v -vf scale=in_color_matrix=bt709:out_color_matrix=bt601 -pix_fmt yuv420p"
                    .split(' '),
            );
            return Ok(command);
        };
        add_video(&mut command, &encoder, settings, true);
        command.args(
            encoder
                .live_options(settings.size, settings.fps)
                .split_whitespace(),
        );
        let sound = if settings.container == Container::WebM {
            self.opus()
        } else {
            "aac"
        };
        command.args(
            format!("-map 0:a -c:a {sound} -b:a 160k -map_metadata -1 -flush_packets 1").split(' '),
        );
        Ok(command)
    }

    fn opus(&self) -> &'static str {
        match self.encoders.is_none() || self.lists("libopus") {
            true => "libopus",
            false => "opus -strict experimental -ar 48000",
        }
    }

    /// Adds to a command from `input`, after its other inputs, all but the name of its output.
    pub fn add_output(
        &self,
        command: &mut Command,
        encoder: &Encoder,
        settings: &Settings,
        planar: bool,
    ) {
        add_video(command, encoder, settings, planar);
        let opus = self.opus();
        let rest = match settings.container {
            Container::Mp4 => "-c:a aac -b:a 256k -movflags +faststart -f mp4".into(),
            Container::WebM => format!("-c:a {opus} -b:a 192k -f webm"),
            Container::Mov => "-c:a pcm_s16le -movflags +write_colr -f mov".into(),
            Container::Gif => "-f gif".into(),
        };
        command.args(["-map_metadata", "-1"]).args(rest.split(' '));
    }
}

fn pixel_format(settings: &Settings) -> &'static str {
    match (settings.codec, settings.transparent) {
        (Codec::Prores, false) => "yuv422p10le",
        (Codec::Prores, true) => "yuva444p10le",
        (_, false) => "yuv420p",
        (_, true) => "yuva420p",
    }
}

fn add_video(command: &mut Command, encoder: &Encoder, settings: &Settings, planar: bool) {
    let pixels = f64::from(settings.size.width) * f64::from(settings.size.height);
    let options = encoder.options(settings.quality, pixels * settings.fps);
    command.args(["-map", "0:v", "-vf", &filter(encoder, settings, planar)]);
    command.args(options.split(' '));
    command.args(match settings.codec {
        Codec::Prores if settings.transparent => &["-profile:v", "4444"][..],
        // Apple's players take HEVC only under this tag.
        Codec::Hevc => &["-tag:v", "hvc1"],
        _ => &[],
    });
    if settings.codec != Codec::Gif {
        let tags = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";
        command.args(tags.split(' '));
    }
}

fn filter(encoder: &Encoder, settings: &Settings, planar: bool) -> String {
    if settings.codec == Codec::Gif {
        // One palette for the whole film would keep every picture in memory until the last.
        let colours = [64, 128, 256][settings.quality as usize];
        return format!(
            "split[a][b];[a]palettegen=stats_mode=single:max_colors={colours}[p];[b][p]paletteuse=new=1"
        );
    }
    let convert = (!planar).then(|| {
        let flags = "bicubic+accurate_rnd+full_chroma_int";
        let pixels = pixel_format(settings);
        format!("scale=out_color_matrix=bt709:out_range=tv:flags={flags},format={pixels},")
    });
    let upload = if encoder.is_vaapi() {
        ",format=nv12,hwupload"
    } else {
        ""
    };
    let (own, Size { width, height }) = (settings.size, settings.padded_size());
    let pad = (own != settings.padded_size()).then(|| {
        let (right, bottom) = (width - own.width, height - own.height);
        format!("format=yuv444p,pad={width}:{height},fillborders=0:{right}:0:{bottom}:smear,format=yuv420p,")
    });
    let convert = String::from_iter(convert.into_iter().chain(pad));
    format!("{convert}setparams={BT709}{upload}")
}
