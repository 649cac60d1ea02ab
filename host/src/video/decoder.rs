//! Reads the pictures of a video through ffmpeg, in any order.

use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{ChildStdout, Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::ffmpeg::{Ffmpeg, Process, as_name};

/// A video is taken at so many pictures a second, whatever its own rate.
pub const RATE: f64 = 30.0;
/// A larger one is scaled down.
const LONGEST_SIDE: u32 = 1920;
/// Up to so many pictures are read past, since a seek takes longer.
const MOST_SKIPPED: u64 = 90;
/// A seek goes back so many seconds more, to find the picture that is on show at its goal.
const RUN_UP: f64 = 2.0;
/// Not the playlist formats, through which a file could name others.
const FORMATS: &str = "mov,matroska,avi,asf,flv,ogg,gif";

/// Tight rows of RGBA, top row first.
pub struct Still {
    pub size: [u32; 2],
    pub pixels: Vec<u8>,
}

/// One run of ffmpeg.
struct Run {
    pictures: BufReader<ChildStdout>,
    _process: Process,
    /// The number of the picture that comes next.
    next: u64,
}

pub struct Decoder {
    ffmpeg: PathBuf,
    file: OsString,
    run: Option<Run>,
    latest: Option<Arc<Still>>,
    /// The last picture, and a number from which it is known to hold.
    end: Option<(u64, Arc<Still>)>,
}

impl Decoder {
    pub fn new(file: PathBuf) -> Result<Self> {
        Ok(Self {
            ffmpeg: Ffmpeg::path()?,
            file: as_name(&std::path::absolute(file)?),
            run: None,
            latest: None,
            end: None,
        })
    }

    /// A number gives the same picture whatever was asked for before. Past the end the last one holds.
    pub fn picture(&mut self, number: u64) -> Result<Arc<Still>> {
        if let Some((_, last)) = self.end.as_ref().filter(|(end, _)| number >= *end) {
            return Ok(last.clone());
        }
        let is_near = |run: &Run| (run.next..run.next + MOST_SKIPPED).contains(&(number + 1));
        let mut run = match self.run.take().filter(is_near) {
            Some(run) => run,
            None => self.start(Some(number))?,
        };
        if self.read_until(&mut run, number) {
            self.run = Some(run);
        } else {
            if self.latest.is_none() {
                let mut tail = self.start(None)?;
                self.read_until(&mut tail, u64::MAX);
            }
            self.end = self.latest.clone().map(|last| (run.next, last));
        }
        (self.latest.clone())
            .context("ffmpeg finds no pictures in it. Convert it to MP4, or name another file")
    }

    /// Returns false if the video ends first.
    fn read_until(&mut self, run: &mut Run, number: u64) -> bool {
        while run.next <= number {
            let Some(still) = read_pam(&mut run.pictures) else {
                return false;
            };
            (self.latest, run.next) = (Some(still.into()), run.next + 1);
        }
        true
    }

    /// From a picture on, or with none from shortly before the end.
    fn start(&mut self, first: Option<u64>) -> Result<Run> {
        let (seek, trim) = match first.map(|first| (first, first as f64 / RATE - RUN_UP)) {
            Some((first, seconds)) if seconds > 0.0 => (format!("-ss {seconds:.3}"), first),
            Some((first, _)) => (String::new(), first),
            None => (format!("-sseof -{RUN_UP}"), 0),
        };
        let input = format!(
            "-nostdin -loglevel quiet -protocol_whitelist file -format_whitelist {FORMATS} -copyts -start_at_zero {seek} -i"
        );
        let filter = format!(
            "fps={RATE},trim=start_pts={trim},setpts=PTS-STARTPTS,scale=iw*sar:ih,\
             scale='min(iw,{LONGEST_SIDE})':'min(ih,{LONGEST_SIDE})':force_original_aspect_ratio=decrease"
        );
        let mut command = Command::new(&self.ffmpeg);
        command
            .args(input.split_whitespace())
            .arg(&self.file)
            .args(["-vf", &filter]);
        command.args("-an -sn -f image2pipe -c:v pam -pix_fmt rgba pipe:1".split(' '));
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut process = Process(command.spawn().context("cannot start ffmpeg")?);
        self.latest = None;
        Ok(Run {
            pictures: BufReader::new(process.0.stdout.take().context("ffmpeg has no output")?),
            _process: process,
            next: trim,
        })
    }
}

/// A picture in Netpbm's PAM format, whose header gives its size.
fn read_pam(from: &mut impl BufRead) -> Option<Still> {
    const LONGEST_HEADER: u64 = 256;
    let lines = from.take(LONGEST_HEADER).lines().map_while(Result::ok);
    let header = Vec::from_iter(lines.take_while(|line| line != "ENDHDR"));
    let side = |key| {
        let value = header.iter().find_map(|line| line.strip_prefix(key))?;
        value
            .parse()
            .ok()
            .filter(|side| (1..=LONGEST_SIDE).contains(side))
    };
    let size = [side("WIDTH ")?, side("HEIGHT ")?];
    let mut pixels = vec![0; (4 * size[0] * size[1]) as usize];
    from.read_exact(&mut pixels).ok()?;
    Some(Still { size, pixels })
}
