//! What `troupe ctl` can ask of a show, and what it is answered.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender};

use serde::{Deserialize, Serialize};
use troupe_render::Readback;

use crate::events::ShowEvent;
use crate::position::Position;
use crate::size::Size;
use crate::status::Status;

#[derive(Debug, Serialize, Deserialize, clap::Subcommand)]
#[serde(tag = "command", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Request {
    /// Show how the frames and the models are doing
    Status,
    /// Replace a model's worker, and clear its record
    Restart { name: String },
    /// Stop motion time
    Pause,
    /// Go on after a pause
    Play,
    /// Jump to a motion frame
    Seek {
        #[arg(value_parser = crate::arguments::non_negative)]
        frame: f64,
    },
    /// Set how fast motion and music play
    Speed {
        /// From 0.1 to 4; 1 is normal
        factor: f64,
    },
    /// Go round a range of motion frames, or with none play the whole show again
    Loop {
        #[arg(value_parser = crate::arguments::non_negative, requires = "end")]
        start: Option<f64>,
        #[arg(value_parser = crate::arguments::non_negative)]
        end: Option<f64>,
    },
    /// Change the music, its offset or its volume
    Music {
        file: Option<PathBuf>,
        /// Seconds into the show at which it starts; below 0 skips its beginning
        #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
        offset: Option<f64>,
        /// From 0 to 4; 1 is as recorded
        #[arg(long)]
        volume: Option<f64>,
        /// False lets a change of speed change the pitch, as on a tape
        #[arg(long, value_name = "BOOL")]
        keep_pitch: Option<bool>,
        /// Go on without music
        #[arg(long, conflicts_with_all = ["file", "offset", "volume", "keep_pitch"])]
        #[serde(default)]
        off: bool,
    },
    /// Save the current frame as a PNG
    Screenshot { file: PathBuf },
    /// Add a model to the show
    Add {
        file: PathBuf,
        /// Merged, if there are several
        #[serde(default)]
        motions: Vec<PathBuf>,
        /// The file's stem unless given
        #[arg(long)]
        name: Option<String>,
        /// In MMD units
        #[arg(
            long,
            value_name = "X,Y,Z",
            value_delimiter = ',',
            allow_hyphen_values = true
        )]
        #[serde(default)]
        position: Vec<f64>,
    },
    /// Take a model out of the show
    Remove { name: String },
    /// Put a model on the surface under it, with its shadow and its physics floor
    Stand { name: String },
    /// Draw these models first, in this order
    Order {
        #[arg(required = true)]
        names: Vec<String>,
    },
    /// Cross-fade a model to other motions, or with none to its rest pose
    Motion {
        name: String,
        #[serde(default)]
        motions: Vec<PathBuf>,
    },
    /// Give a model's plugin a named value
    #[command(name = "set")]
    #[serde(alias = "set")]
    SetValue {
        name: String,
        key: String,
        /// Up to eight
        #[arg(required = true, value_delimiter = ',', allow_negative_numbers = true)]
        numbers: Vec<f32>,
    },
    /// Make a model answer input at once, instead of running ahead
    Live {
        name: String,
        /// Let it run ahead again
        #[arg(long)]
        #[serde(default)]
        off: bool,
    },
    /// End the show
    Quit,
    /// Bring about a graphics failure, to see the host recover
    #[command(hide = true)]
    Rehearse {
        #[serde(rename = "mishap")]
        fault: GraphicsFault,
    },
    /// Bring in files or folders of any kind, as if dropped on the window; a scene replaces the show
    Open {
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// The model that gets the motions; every character unless given
        #[arg(long, value_name = "NAME")]
        to: Option<String>,
    },
    /// Start over with an empty stage
    New,
    /// Bring back the unsaved show that an earlier run has left, in place of this one
    Recover {
        /// Throw it away instead
        #[arg(long)]
        #[serde(default)]
        discard: bool,
    },
    /// Write the scene, keeping the comments and the order of its file
    Save {
        /// The scene's own file unless given
        file: Option<PathBuf>,
        /// Go on with the scene's own file afterwards
        #[arg(long, requires = "file")]
        #[serde(default)]
        copy: bool,
    },
    /// Say where a missing file is, or in which folder; others that moved with it are found too
    Locate { place: PathBuf },
    /// Change a key of the scene, such as light.colour or crowd.1.count; with no value, take it out
    Change {
        key: String,
        /// As in a scene file
        #[arg(allow_hyphen_values = true)]
        value: Option<String>,
        /// Change a key of this model
        #[arg(long, value_name = "NAME")]
        model: Option<String>,
    },
    /// Move and turn a bone, over its motion; with neither, let it go
    Bone {
        name: String,
        bone: String,
        #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
        position: Option<[f32; 3]>,
        /// Degrees
        #[arg(long, value_name = "X,Y,Z", value_parser = vector, allow_hyphen_values = true)]
        rotation: Option<[f32; 3]>,
    },
    /// Hold a morph at a weight; with none, give it back to the motion
    Morph {
        name: String,
        morph: String,
        #[arg(allow_hyphen_values = true)]
        weight: Option<f64>,
    },
    /// Take back the last change to the scene
    Undo,
    /// Make again the change that was taken back
    Redo,
    /// Pause, and go this many motion frames on or back
    Step {
        #[arg(allow_hyphen_values = true)]
        frames: i32,
    },
    /// Kill a model's worker, to see it come back
    Kill { name: String },
    /// Make keys, at the present frame, of what is posed by hand
    Key {
        name: String,
        /// A correction layer for a model that dances a download, and otherwise its own motion, unless given
        #[arg(long)]
        into: Option<KeysInto>,
    },
    /// Make a motion of what a live model does
    Record {
        name: String,
        /// End the recording, and play it in place of the model's plugin
        #[arg(long)]
        #[serde(default)]
        stop: bool,
    },
    /// Play a motion once over whatever else moves a model, and fade back
    Gesture {
        name: String,
        motion: PathBuf,
        /// Return when it has ended
        #[arg(long)]
        #[serde(default)]
        wait: bool,
    },
    /// Play a sound with a model's lips, after what it is saying already
    Say {
        name: String,
        sound: PathBuf,
        /// Return when it has ended
        #[arg(long)]
        #[serde(default)]
        wait: bool,
        /// Break off what it is saying, and drop what waits
        #[arg(long)]
        #[serde(default)]
        interrupt: bool,
    },
    /// Break off what a model is saying, and drop what waits
    Hush { name: String },
    /// Fade a model's face to an expression or a morph, or with none back
    Express {
        name: String,
        expression: Option<String>,
        /// 1 unless given
        weight: Option<f32>,
    },
    /// Take the performer's present pose as a tracked model's pose at rest
    Neutral { name: String },
    /// Do what the scene's hotkey of these keys does
    Hotkey { keys: String },
    /// Send the clean picture live, or stop that
    Stream {
        /// pipewire, spout, camera, an address or a file
        #[arg(value_name = "OUT", required_unless_present = "stop")]
        to: Option<String>,
        /// 1920x1080 unless given
        #[arg(long, value_name = "WxH")]
        size: Option<String>,
        /// 60 unless given
        #[arg(long, value_name = "N")]
        fps: Option<u32>,
        /// Leave the background out
        #[arg(long)]
        #[serde(default)]
        transparent: bool,
        /// End that stream, or with none named all
        #[arg(long)]
        #[serde(default)]
        stop: bool,
    },
    /// Print a line of JSON for each thing that happens, until the show ends
    Events,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum KeysInto {
    Motion,
    Corrections,
}

impl Request {
    pub fn paths(&mut self) -> Vec<&mut PathBuf> {
        match self {
            Self::Screenshot { file }
            | Self::Locate { place: file }
            | Self::Gesture { motion: file, .. }
            | Self::Say { sound: file, .. } => vec![file],
            Self::Add { file, motions, .. } => motions.iter_mut().chain([file]).collect(),
            Self::Motion { motions: files, .. } | Self::Open { files, .. } => {
                files.iter_mut().collect()
            }
            Self::Music { file, .. } | Self::Save { file, .. } => file.iter_mut().collect(),
            _ => Vec::new(),
        }
    }

    /// JSON has no way to write NaN or infinity, so the client must refuse them.
    pub fn non_finite_number(&self) -> Option<f64> {
        let widened = |numbers: &[f32]| Vec::from_iter(numbers.iter().map(|&it| f64::from(it)));
        let numbers = match self {
            Self::Speed { factor } => vec![*factor],
            Self::Music { offset, volume, .. } => offset.iter().chain(volume).copied().collect(),
            Self::Add { position, .. } => position.clone(),
            Self::SetValue { numbers, .. } => widened(numbers),
            Self::Express { weight, .. } => widened(weight.as_slice()),
            Self::Morph { weight, .. } => Vec::from_iter(*weight),
            Self::Bone {
                position, rotation, ..
            } => widened(
                [position, rotation]
                    .map(|it| it.unwrap_or_default())
                    .as_flattened(),
            ),
            _ => Vec::new(),
        };
        numbers.into_iter().find(|number| !number.is_finite())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum GraphicsFault {
    LostSurface,
    LostDevice,
    HungDriver,
}

/// From the show thread or the frame thread, to the thread that serves a client.
pub enum Answer {
    Done,
    /// It is done, and there is something to tell of it.
    Told(String),
    Files(Vec<PathBuf>),
    /// `None` until the clock has started. The flag says that the show has been told to quit.
    Position(Option<Position>, bool),
    Status(Box<Status>),
    Picture(Readback, Size),
    Events(Receiver<ShowEvent>),
}

pub type Reply = Sender<Result<Answer, String>>;

/// The error for a request that gets no answer.
pub const ENDED: &str = "the show has ended";

/// Whoever asked may have gone by now, which is no error.
pub fn answer(reply: &Reply, answer: anyhow::Result<Answer>) {
    let _ = reply.send(answer.map_err(|error| format!("{error:#}")));
}

fn vector(text: &str) -> Result<[f32; 3], &'static str> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|n| n.trim().parse().ok()).collect();
    let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or("expected three numbers: X,Y,Z")
}
