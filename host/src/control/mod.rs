//! `troupe ctl`: a client sends one request as a line of JSON, and gets one line back.

mod client;
mod server;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use troupe_render::Readback;

pub use self::client::{CtlArgs, run};
pub use self::server::Server;
use crate::painter::Size;
use crate::status::Status;

const DEFAULT_SOCKET: &str = "control";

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
        #[arg(value_parser = crate::cli::non_negative)]
        frame: f64,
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
    /// End the show
    Quit,
    /// Bring about a graphics failure, to see the host recover
    #[command(hide = true)]
    Rehearse { mishap: Mishap },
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

type Response = Result<Option<Status>, String>;
