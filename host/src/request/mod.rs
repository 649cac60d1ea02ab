//! What can be asked of a show, by `troupe ctl` or by the window's panels.

mod edit;

use std::path::PathBuf;
use std::sync::mpsc::Sender;

use serde::{Deserialize, Serialize};
use troupe_render::Readback;

pub use self::edit::Edit;
use crate::size::Size;
use crate::status::Status;

#[derive(Debug, Serialize, Deserialize, clap::Subcommand)]
#[serde(tag = "command", rename_all = "kebab-case")]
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
        /// Go on without music
        #[arg(long, conflicts_with_all = ["file", "offset", "volume"])]
        #[serde(default)]
        off: bool,
    },
    /// Save the current frame as a PNG
    Screenshot { file: PathBuf },
    /// Add a model to the show
    Add {
        file: PathBuf,
        /// Merged, if there are several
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
        position: Vec<f64>,
    },
    /// Take a model out of the show
    Remove { name: String },
    /// Cross-fade a model to other motions, or with none to its rest pose
    Motion { name: String, motions: Vec<PathBuf> },
    /// Give a model's plugin a named value
    #[command(name = "set")]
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
        off: bool,
    },
    /// End the show
    Quit,
    /// Bring about a graphics failure, to see the host recover
    #[command(hide = true)]
    Rehearse { mishap: Mishap },
    #[command(flatten)]
    #[serde(untagged)]
    Edit(Edit),
}

impl From<Edit> for Request {
    fn from(edit: Edit) -> Self {
        Self::Edit(edit)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Mishap {
    LostSurface,
    LostDevice,
}

/// From the director or the frame thread, to the thread that serves a client.
pub enum Answer {
    Done,
    Status(Box<Status>),
    Picture(Readback, Size),
}

pub type Reply = Sender<Result<Answer, String>>;
