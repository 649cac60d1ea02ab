//! Keys that switch an expression, a gesture, a prop or the camera.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::camera::Camera;
use super::source::Source;
use super::values::Name;

pub const MAX_HOTKEYS: usize = 256;

/// Of `expression`, `gesture`, `prop` and `camera`, it does all that it has.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hotkey {
    /// Such as "Ctrl+Alt+1", "F9" or "Numpad5".
    pub keys: Name,
    /// Who shows the expression or the gesture; the first character unless given.
    pub model: Option<Name>,
    /// An expression or a morph. A second press takes it back.
    pub expression: Option<Name>,
    /// A motion or a pose, which plays once.
    pub gesture: Option<Source>,
    /// The name of a model, which it hides or shows.
    pub prop: Option<Name>,
    /// It takes the place of the scene's camera.
    pub camera: Option<Camera>,
}

impl Hotkey {
    pub(super) fn sources_mut(&mut self) -> impl Iterator<Item = &mut Source> {
        self.gesture
            .iter_mut()
            .chain(self.camera.as_mut().and_then(|it| it.motion.as_mut()))
    }
}

pub(super) fn check_all(hotkeys: &[Hotkey]) -> Result<()> {
    ensure!(
        hotkeys.len() <= MAX_HOTKEYS,
        "a scene may have at most {MAX_HOTKEYS} hotkeys"
    );
    hotkeys
        .iter()
        .filter_map(|it| it.camera.as_ref())
        .try_for_each(Camera::check)
}
