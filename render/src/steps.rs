//! The order in which a model's materials are drawn, in each pass.

use troupe_protocol::pack::{Material, Span};

use crate::cascades::MAX_CASCADES;
use crate::passes::GROUP;
use crate::scene::{CAMERA_VIEW, FIRST_SHADOW_VIEW, GROUND_VIEW};
use crate::surface::Surface;

/// Why a material is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    Surface,
    Edge,
    GroundShadow,
    /// Into this cascade.
    Caster(usize),
}

impl Role {
    pub fn view(self) -> usize {
        match self {
            Self::Surface | Self::Edge => CAMERA_VIEW,
            Self::GroundShadow => GROUND_VIEW,
            Self::Caster(cascade) => FIRST_SHADOW_VIEW + cascade,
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

/// Triangles of a model to draw in one role, with the settings of one surface.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub role: Role,
    pub surface: usize,
    /// Its indices at each level.
    pub spans: Vec<Span>,
}

impl Step {
    /// All that any frame may draw of a model.
    pub fn order(surfaces: &[Surface]) -> Vec<Self> {
        let step = |role, surface: usize| Self {
            role,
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
            let outline = surface.has(Material::EDGE).then(|| step(Role::Edge, at));
            // A surface that leaves depth alone cannot hide its outline, so it is painted over it.
            match surface.writes_depth() {
                true => outlines.extend(outline),
                false => order.extend(outline),
            }
            order.push(step(Role::Surface, at));
        }
        order.append(&mut outlines);

        let casters = (0..MAX_CASCADES).map(|at| (Role::Caster(at), Material::CASTS_SHADOW));
        for (role, flag) in casters.chain([(Role::GroundShadow, Material::GROUND_SHADOW)]) {
            for at in (0..surfaces.len()).filter(|&at| surfaces[at].has(flag)) {
                let next = step(role, at);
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
        self.role == next.role
            && (self.spans.iter().zip(&next.spans)).all(|(a, b)| a.range().end == b.range().start)
            && !(ours.see_through || theirs.see_through)
            && self.role.facing(ours) == next.role.facing(theirs)
    }

    pub fn groups(&self, level: usize) -> u32 {
        (self.spans[level].len / 3).div_ceil(GROUP)
    }
}
