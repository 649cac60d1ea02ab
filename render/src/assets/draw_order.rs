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
    /// They are only those of the surface's solid part.
    pub is_solid_part: bool,
    /// The step's indices at each level of detail.
    pub spans: Vec<Span>,
}

impl DrawStep {
    /// Every step that a frame may draw of a model, in drawing order.
    pub fn order(surfaces: &[Surface]) -> Vec<Self> {
        let step = |phase, surface: usize| Self {
            phase,
            surface,
            is_solid_part: false,
            spans: surfaces[surface].spans.clone(),
        };
        // The solid part of a surface, if it has one, and the rest.
        let parts = |phase, surface: usize| {
            let mut rest = step(phase, surface);
            let solid = surfaces[surface].solid_part.as_ref().map(|solid| {
                for (rest, solid) in rest.spans.iter_mut().zip(&solid.spans) {
                    (rest.start, rest.len) = (rest.start + solid.len, rest.len - solid.len);
                }
                Self {
                    is_solid_part: true,
                    spans: solid.spans.clone(),
                    ..step(phase, surface)
                }
            });
            (solid, rest)
        };
        // Outlines wait for the materials that hide most of them, but not for one that would have
        // let them show through.
        let (mut order, mut outlines) = (Vec::new(), Vec::new());
        for (at, surface) in surfaces.iter().enumerate() {
            let (solid, rest) = parts(Phase::Surface, at);
            let mut solid = solid.into_iter().peekable();
            order.extend(solid.next_if(|it| !it.surface_in(surfaces).see_through));
            if surface.see_through {
                order.append(&mut outlines);
            }
            order.extend(solid);
            let outline = surface.has(Material::EDGE).then(|| step(Phase::Edge, at));
            // A surface that writes no depth cannot hide its outline, so it is drawn after it.
            match surface.writes_depth() {
                true => outlines.extend(outline),
                false => order.extend(outline),
            }
            order.push(rest);
        }
        order.append(&mut outlines);

        let casters = (0..MAX_CASCADES).map(|at| (Phase::ShadowCaster(at), Material::CASTS_SHADOW));
        for (phase, flag) in casters.chain([(Phase::GroundShadow, Material::GROUND_SHADOW)]) {
            let casting = (0..surfaces.len()).filter(|&at| surfaces[at].has(flag));
            let casting = casting.map(|at| match phase {
                Phase::GroundShadow => (None, step(phase, at)),
                _ => parts(phase, at),
            });
            for next in casting.flat_map(|(solid, rest)| solid.into_iter().chain([rest])) {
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

    pub fn surface_in<'a>(&self, surfaces: &'a [Surface]) -> &'a Surface {
        let whole = &surfaces[self.surface];
        whole
            .solid_part
            .as_deref()
            .filter(|_| self.is_solid_part)
            .unwrap_or(whole)
    }

    /// Whether one draw call can throw both shadows.
    fn casts_like(&self, next: &Self, surfaces: &[Surface]) -> bool {
        let [ours, theirs] = [self, next].map(|step| step.surface_in(surfaces));
        self.phase == next.phase
            && (self.spans.iter().zip(&next.spans)).all(|(a, b)| a.range().end == b.range().start)
            && !(ours.see_through || theirs.see_through)
            && self.phase.facing(ours) == next.phase.facing(theirs)
    }

    pub fn groups(&self, level: usize) -> u32 {
        (self.spans[level].len / 3).div_ceil(GROUP)
    }
}
