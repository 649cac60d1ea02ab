//! What the command line lends the host from the worker's side, which the host otherwise never touches.

use std::path::Path;

use troupe_protocol::Simulation;
use troupe_protocol::effect::Effect;
use troupe_protocol::import::{CrowdMotions, Imported, Wanted};
use troupe_protocol::pack::Rig;

#[derive(Clone, Copy)]
pub struct Backend {
    pub simulation: fn(&Rig) -> Box<dyn Simulation + Send>,
    /// For when no importer can be started. The flag marks one of the demo's files.
    pub import: fn(&Path, bool, Wanted) -> Result<Imported, String>,
    /// The same for a crowd.
    pub bake: fn(&Path, bool, &CrowdMotions) -> Result<Imported, String>,
    /// MMD's own shading, as an effect.
    pub stock_effect: fn() -> Effect,
    pub demo_scene: &'static str,
    /// A model among the demo's files, and its motion.
    pub demo_dancer: [&'static str; 2],
}
