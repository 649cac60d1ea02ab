//! Which technique serves a material in each step of a frame.

use std::ops::RangeInclusive;

use troupe_protocol::effect::{Annotations, Effect};

/// The values of `MMDPass`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum MmdPass {
    Object,
    ShadowedObject,
    Edge,
    GroundShadow,
    ShadowMap,
}

#[derive(Clone, Copy)]
pub(crate) struct Occasion {
    pub step: MmdPass,
    pub subset: usize,
    /// Whether it has a texture, a sphere map and a toon ramp.
    pub uses: [bool; 3],
}

pub(super) struct Filter {
    pub technique: usize,
    /// `None` if it is for a step that MMD does not have.
    pub step: Option<MmdPass>,
    subsets: Option<Vec<RangeInclusive<usize>>>,
    uses: [Option<bool>; 3],
}

impl Filter {
    fn of(technique: usize, annotations: &Annotations) -> Self {
        let step = match &*annotations
            .text("MMDPass")
            .unwrap_or("object")
            .to_ascii_lowercase()
        {
            "object" => Some(MmdPass::Object),
            "object_ss" => Some(MmdPass::ShadowedObject),
            "edge" => Some(MmdPass::Edge),
            "shadow" => Some(MmdPass::GroundShadow),
            "zplot" => Some(MmdPass::ShadowMap),
            _ => None,
        };
        Self {
            technique,
            step,
            subsets: annotations
                .text("Subset")
                .map(|it| it.split(',').filter_map(range).collect()),
            uses: ["UseTexture", "UseSphereMap", "UseToon"]
                .map(|it| Some(annotations.number(it)? != 0.0)),
        }
    }

    pub fn admits(&self, Occasion { step, subset, uses }: Occasion) -> bool {
        self.step == Some(step)
            && (self.subsets.as_ref()).is_none_or(|all| all.iter().any(|it| it.contains(&subset)))
            && self
                .uses
                .iter()
                .zip(uses)
                .all(|(wanted, has)| wanted.is_none_or(|it| it == has))
    }
}

/// `3`, `3-5` or `3-`.
fn range(text: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some(first.trim().parse().ok()?..=last.trim().parse().unwrap_or(usize::MAX))
}

/// The annotations that are about the whole effect.
pub(super) fn header(effect: &Effect) -> Option<&Annotations> {
    let global = effect
        .parameters
        .iter()
        .find(|it| it.semantic == "STANDARDSGLOBAL");
    global.map(|it| &it.annotations)
}

/// The header may name the techniques to try, as `Technique=Technique?A:B;`.
pub(super) fn filters(effect: &Effect) -> Vec<Filter> {
    let script = header(effect)
        .and_then(|it| it.text("Script"))
        .unwrap_or_default();
    let names = script
        .rsplit(['=', '?'])
        .next()
        .unwrap_or_default()
        .split([':', ';']);
    let named = |name: &str| {
        effect
            .techniques
            .iter()
            .position(|it| !it.name.is_empty() && it.name == name.trim())
    };
    let mut order = Vec::from_iter(names.filter_map(named));
    if order.is_empty() {
        order.extend(0..effect.techniques.len());
    }
    order
        .into_iter()
        .map(|at| Filter::of(at, &effect.techniques[at].annotations))
        .collect()
}
