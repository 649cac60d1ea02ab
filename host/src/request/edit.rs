//! The requests with which the window's panels, or a script, build a show.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize, clap::Subcommand)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum Edit {
    /// Bring in files of any kind, as if dropped on the window; a scene replaces the show
    Open {
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// The model that gets the motions; every character unless given
        #[arg(long, value_name = "NAME")]
        to: Option<String>,
    },
    /// Start over with an empty stage
    New,
    /// Write the scene, keeping the comments and the order of its file
    Save {
        /// The scene's own file unless given
        file: Option<PathBuf>,
        /// Go on with the scene's own file afterwards
        #[arg(long, requires = "file")]
        copy: bool,
    },
    /// Change a key of the scene, such as light.colour or crowd.1.count; with no value, take it out
    Change {
        key: String,
        /// As in a scene file
        #[arg(allow_hyphen_values = true)]
        value: Option<String>,
        /// Change a key of this model
        #[arg(long, value_name = "NAME")]
        model: Option<String>,
        /// Part of the same drag as the edit before, and undone with it
        #[arg(skip)]
        continues: bool,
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
}

impl Edit {
    pub fn paths(&mut self) -> Vec<&mut PathBuf> {
        match self {
            Self::Open { files, .. } => files.iter_mut().collect(),
            Self::Save { file, .. } => file.iter_mut().collect(),
            _ => Vec::new(),
        }
    }
}

fn vector(text: &str) -> Result<[f32; 3], &'static str> {
    let numbers: Option<Vec<f32>> = text.split(',').map(|n| n.trim().parse().ok()).collect();
    let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or("expected three numbers: X,Y,Z")
}
