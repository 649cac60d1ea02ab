//! Expressions: what each format calls them, and how they override one another.

use std::collections::BTreeMap;

use troupe_lanes::Real;
use troupe_protocol::pack::{Expression, Rig};

/// Expressions, each with the morphs that MMD has for it, best first.
const LIPS_AND_LIDS: [(&str, &[&str]); 8] = [
    ("aa", &["あ"]),
    ("ih", &["い"]),
    ("ou", &["う"]),
    ("ee", &["え"]),
    ("oh", &["お"]),
    // MMD's smile only closes the eyes, where an avatar's would take over the lips.
    ("blink", &["まばたき", "笑い"]),
    ("blinkLeft", &["ウィンク２", "ウィンク"]),
    ("blinkRight", &["ｳｨﾝｸ２右", "ウィンク右"]),
];

/// An MMD morph shows a part of a mood, so it can stand for the mood, but not the mood for it.
const MOODS: [(&str, &[&str]); 5] = [
    ("happy", &["笑い"]),
    ("angry", &["怒り"]),
    ("sad", &["困る"]),
    ("relaxed", &["なごみ"]),
    ("surprised", &["びっくり"]),
];

/// The morph that shows an expression. `name` is in any case: one of VRM 0.x or 1.0, a model's own
/// expression, or a morph.
pub fn find_expression(rig: &Rig, name: &str) -> Option<usize> {
    Faces::new(rig).find(name)
}

/// What VRM and what MMD call a morph, if it is one of the expressions that both have.
pub fn standard_names(rig: &Rig) -> BTreeMap<usize, [&'static str; 2]> {
    let faces = Faces::new(rig);
    let all = LIPS_AND_LIDS.iter().rev();
    all.filter_map(|(name, in_mmd)| Some((faces.find(name)?, [*name, in_mmd[0]])))
        .collect()
}

/// A rig's expressions and its morphs, each by their names in lower case.
pub(crate) struct Faces<'a> {
    rig: &'a Rig,
    expressions: BTreeMap<String, usize>,
    morphs: BTreeMap<String, usize>,
}

impl<'a> Faces<'a> {
    pub fn new(rig: &'a Rig) -> Self {
        let named = |morph: usize| (rig.name(rig.morphs[morph].name).to_lowercase(), morph);
        let expressions = rig.expressions.iter().rev();
        Self {
            rig,
            expressions: expressions.map(|e| named(e.morph as usize)).collect(),
            morphs: (0..rig.morphs.len()).rev().map(named).collect(),
        }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        let current = Expression::current_name(name).unwrap_or(name);
        let expression = |name: &str| self.expressions.get(&name.to_lowercase()).copied();
        let morph = |name: &str| self.morphs.get(&name.to_lowercase()).copied();
        let in_mmd = || {
            let mut known = LIPS_AND_LIDS.iter().chain(&MOODS);
            let (_, names) = known.find(|(known, _)| known.eq_ignore_ascii_case(current))?;
            names.iter().find_map(|name| morph(name))
        };
        expression(current)
            .or_else(|| expression(name))
            .or_else(in_mmd)
            .or_else(|| morph(name))
    }

    /// MMD's names for the rig's expressions, each with its morph.
    pub fn mmd_names(&self) -> impl Iterator<Item = (&'static str, u32)> {
        LIPS_AND_LIDS.iter().flat_map(|(expression, names)| {
            let morph = self.expressions.get(&expression.to_lowercase()).copied();
            let shown = morph.filter(|&morph| {
                let morph = &self.rig.morphs[morph];
                morph.members.len + morph.material_offsets.len > 0
            });
            names
                .iter()
                .filter_map(move |&name| Some((name, shown? as u32)))
        })
    }
}

/// Bounds and rounds the weights of expressions, and lets them override one another.
pub(crate) fn resolve(expressions: &[Expression], weights: &mut [f32]) {
    let mut left = [1.0; 3];
    for expression in expressions {
        let weight = &mut weights[expression.morph as usize];
        *weight = match expression.binary {
            0 => weight.within(0.0, 1.0),
            _ => f32::from(*weight > 0.5),
        };
        for (group, (left, how)) in (0..).zip(left.iter_mut().zip(expression.overrides)) {
            *left -= match how {
                _ if group == expression.group => 0.0,
                Expression::BLOCK => f32::from(*weight > 0.0),
                Expression::BLEND => *weight,
                _ => 0.0,
            };
        }
    }
    for expression in expressions {
        if let Some(&left) = left.get(expression.group as usize) {
            weights[expression.morph as usize] *= match expression.binary {
                0 => left.at_least(0.0),
                _ => f32::from(left == 1.0),
            };
        }
    }
}
