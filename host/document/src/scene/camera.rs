//! The scene's camera.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::source::Source;
use super::values::{Amount, Attach, Vector};

/// A camera motion, or a fixed camera. What is left out is chosen to frame the models.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Camera {
    /// A VMD with camera, light or shadow keys. Its keys win over the fixed values.
    pub motion: Option<Source>,
    /// The point that the camera looks at.
    pub target: Option<Vector>,
    /// From the target.
    pub distance: Option<Amount>,
    /// Degrees, with the signs of a VMD: a negative X looks down from above.
    pub angles: Option<Vector>,
    /// Vertical field of view in degrees; 30 unless given.
    pub fov: Option<Amount>,
    pub orthographic: bool,
    /// The size of the camera motion's places and distances, for a taller or a shorter dancer; 1 unless given.
    pub scale: Option<Amount>,
    /// It moves the camera motion, after `scale`.
    pub offset: Option<Vector>,
    /// The camera goes as far as this bone does from its place at rest.
    pub follow: Option<Attach>,
    /// The camera rides on this bone: its target and its angles are relative to that.
    pub attach: Option<Attach>,
}

impl Camera {
    pub(super) fn check(&self) -> Result<()> {
        ensure!(
            self.scale.is_none_or(|it| it.0 > 0.0),
            "the camera has a `scale` of 0; give a larger one"
        );
        let fov = self.fov.map_or(30.0, |fov| fov.0);
        ensure!(
            (1.0..180.0).contains(&fov),
            "the camera's `fov` is {fov}; give 1 to 179 degrees"
        );
        Ok(())
    }
}
