//! Where a show has got to: all that a new host needs, beside the scene, to go on from there.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Position {
    pub tick: u64,
    pub motion_frame: f64,
    pub paused: bool,
    pub speed: f64,
    pub loop_range: Option<[f64; 2]>,
}
