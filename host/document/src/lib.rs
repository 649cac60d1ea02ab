//! All that a user would save, and the only ways in which it changes.
//!
//! A [`Document`] changes only through [`Document::apply`], which takes a typed [`Edit`] and returns
//! what changed and the edit that undoes it. [`History`] is made of those inverses. A
//! [`SceneText`] is a document as a file holds it. Nothing here starts a thread or a process.

mod arrange;
mod change;
mod describe;
mod difference;
mod document;
mod edit;
mod file;
mod hint;
mod history;
mod journal;
mod keying;
mod keys;
mod list;
mod matching;
mod merge;
mod names;
mod plain_words;
mod relocate;
mod scene;
mod unsaved;

pub use arrange::{FileKind, SPACING, arrange, place_in_row};
pub use change::change;
pub use describe::describe;
pub use difference::difference;
pub use document::{Applied, Document};
pub use edit::{Edit, Part, Target};
pub use file::{SceneText, parse, read_bytes, without_parents};
pub use hint::hint;
pub use history::{Gesture, History};
pub use journal::{Appender, Journal, SceneState, Step};
pub use keying::keying_instead;
pub use keys::{CrowdKey, GlobalKey, ModelKey};
pub use list::{CrowdId, List, ModelId};
pub use merge::merge;
pub use names::free_name;
pub use relocate::{is_missing, relocate};
pub use scene::{
    Address, Amount, Animated, Assignments, Attach, Audio, Axis, Background, BoneOffset, CAMERA,
    Camera, Colour, Crowd, Effect, Gaze, Globals, Hotkey, Keyed, Keys, Lamp, Layer, Layout, Light,
    Lips, Look, MAX_BLENDED, MAX_HOTKEYS, MAX_LAMPS, MAX_MEMBERS, MAX_MODELS, MAX_PARENTS, Model,
    Name, Number, OutsideParent, Parameter, Physics, PluginName, PluginOptions, Preset, Scene,
    Source, Sources, Spread, Titles, ToneMapping, Tracker, TrackerKind, VMC_PORT, Vector, Video,
    Volume, attach, degrees_of, has_extension, is_scene, rotation_of, schema,
};
pub use unsaved::Unsaved;
