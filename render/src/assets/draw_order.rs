//! The order in which a model's materials are drawn, in each pass.

use troupe_protocol::pack::{Material, Span};

use super::surface::Surface;
use crate::gpu::layouts::GROUP;

pub(crate) const MAX_CASCADES: usize = 3;

pub(crate) const CAMERA_VIEW: usize = 0;
/// The camera's view of things flattened onto the ground.
pub(crate) const GROUND_VIEW: usize = 1;
pub(crate) const FIRST_SHADOW_VIEW: usize = 2;
pub(crate) const VIEWS: usize = FIRST_SHADOW_VIEW + MAX_CASCADES;

/// The part of a frame for which a material is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Phase {
    Surface,
    Edge,
    GroundShadow,
    /// It is drawn into the shadow map of this cascade.
    ShadowCaster(usize),
}

impl Phase {
    pub fn view(self) -> usize {
        match self {
            Self::Surface | Self::Edge => CAMERA_VIEW,
            Self::GroundShadow => GROUND_VIEW,
            Self::ShadowCaster(cascade) => FIRST_SHADOW_VIEW + cascade,
        }
    }

    /// 1 to keep front faces, −1 back faces, 0 both.
    pub fn facing(self, surface: &Surface) -> f32 {
        match self {
            Self::Edge => -1.0,
            Self::GroundShadow => 0.0,
            _ if surface.has(Material::TWO_SIDED) => 0.0,
            _ => 1.0,
        }
    }
}

/// Triangles of a model to draw in one phase, with the settings of one surface.
#[derive(Clone, Debug)]
pub(crate) struct DrawStep {
    pub phase: Phase,
    pub surface: usize,
    /// The step's indices at each level of detail.
    pub spans: Vec<Span>,
}

impl DrawStep {
    /// Every step that a frame may draw of a model, in drawing order.
    pub fn order(surfaces: &[Surface]) -> Vec<Self> {
        let step = |phase, surface: usize| Self {
            phase,
            surface,
            spans: surfaces[surface].spans.clone(),
        };
        // Outlines wait for the materials that hide most of them, but not for one that would have
        // let them show through.
        let (mut order, mut outlines) = (Vec::new(), Vec::new());
        for (at, surface) in surfaces.iter().enumerate() {
            if surface.see_through {
                order.append(&mut outlines);
            }
            let outline = surface.has(Material::EDGE).then(|| step(Phase::Edge, at));
            // A surface that writes no depth cannot hide its outline, so it is drawn after it.
            match surface.writes_depth() {
                true => outlines.extend(outline),
                false => order.extend(outline),
            }
            order.push(step(Phase::Surface, at));
        }
        order.append(&mut outlines);

        let casters = (0..MAX_CASCADES).map(|at| (Phase::ShadowCaster(at), Material::CASTS_SHADOW));
        for (phase, flag) in casters.chain([(Phase::GroundShadow, Material::GROUND_SHADOW)]) {
            for at in (0..surfaces.len()).filter(|&at| surfaces[at].has(flag)) {
                let next = step(phase, at);
                match order.last_mut() {
                    Some(last) if last.casts_like(&next, surfaces) => {
                        let pairs = last.spans.iter_mut().zip(next.spans);
                        pairs.for_each(|(ours, theirs)| ours.len += theirs.len);
                    }
                    _ => order.push(next),
                }
            }
        }
        order
    }

    /// Whether one draw call can throw both shadows.
    fn casts_like(&self, next: &Self, surfaces: &[Surface]) -> bool {
        let [ours, theirs] = [self, next].map(|step| &surfaces[step.surface]);
        self.phase == next.phase
            && (self.spans.iter().zip(&next.spans)).all(|(a, b)| a.range().end == b.range().start)
            && !(ours.see_through || theirs.see_through)
            && self.phase.facing(ours) == next.phase.facing(theirs)
    }

    pub fn groups(&self, level: usize) -> u32 {
        (self.spans[level].len / 3).div_ceil(GROUP)
    }
}
