//! What a worker is told of other models, so that it can pose them itself and wait for nobody.

use serde::{Deserialize, Serialize};

use super::Plan;
use crate::BoneMatrix;
use crate::pack::{Clip, Rig};

/// The models around one model. A plugin is given an empty one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Company {
    /// A carrier comes before what rides on it.
    pub neighbours: Vec<Neighbour>,
    /// Where the model itself is.
    pub route: Route,
    /// From the stage to the space in which its bodies move, but for the model's scale. Without one
    /// they move in model space.
    pub home: Option<BoneMatrix>,
    pub parents: Vec<OutsideParent>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    /// The ids of its packs.
    pub rig: u64,
    pub clips: Vec<u64>,
    /// Only what poses it counts. Its time is that of the plan which it is a part of.
    pub plan: Plan,
    pub route: Route,
    /// Hair and cloth collide with it.
    pub is_solid: bool,
    #[serde(skip)]
    pub packs: Packs,
}

/// What a neighbour's ids stand for. They travel apart from the plan.
#[derive(Clone, Debug, Default)]
pub struct Packs {
    pub rig: Rig,
    pub clips: Vec<Clip>,
}

impl PartialEq for Packs {
    /// The ids beside them already tell them apart.
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Places at rising frames. A model glides from one to the next, unless its carrier changes.
pub type Route = Vec<Waypoint>;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    pub frame: f32,
    /// From model space to the stage, or to the carrier.
    pub transform: BoneMatrix,
    pub carrier: Option<Mount>,
}

/// A bone of a neighbour.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mount {
    pub neighbour: u32,
    pub bone: u32,
}

/// A bone that lies on a bone of another model for a range of frames, and no longer on its own parent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutsideParent {
    pub bone: u32,
    pub mount: Mount,
    /// Undoes the axes and units that the mount has at rest.
    pub axes: BoneMatrix,
    pub frames: std::ops::Range<f64>,
}

impl Company {
    pub fn is_empty(&self) -> bool {
        self.route.is_empty()
    }

    pub(super) fn as_filmed(&self) -> Self {
        let mut filmed = self.clone();
        for neighbour in &mut filmed.neighbours {
            neighbour.plan = neighbour.plan.as_filmed();
        }
        filmed
    }
}
