//! Names for what is on the stage.

use glam::Mat4;

/// Names one loaded model with its worker. A model of the scene gets a new one when its file changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(pub u64);

/// A bone that a model, the camera, a lamp or the focus is tied to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    pub instance: InstanceId,
    pub bone: usize,
    /// They give what rides on the bone the axes and units of the stage.
    pub axes: Mat4,
}
