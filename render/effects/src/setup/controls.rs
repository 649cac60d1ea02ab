//! Finds what each `CONTROLOBJECT` names.

use super::object::Sources;
use super::parts::{Aspect, Control};
use crate::program::{Answer, Program, Semantic, Whose};

/// `names` are those of all objects, in the order of drawing.
pub(super) fn resolve(
    program: &Program,
    (own, owner): (usize, Option<usize>),
    names: &[[String; 2]],
    sources: &dyn Sources,
) -> Vec<Option<Control>> {
    let control = |semantic: &Semantic| {
        let Semantic::Control {
            whose,
            item,
            answer,
        } = semantic
        else {
            return None;
        };
        let object = match whose {
            Whose::Own => own,
            Whose::OffscreenOwner => owner?,
            // Of several, it is the nearest that is drawn earlier, or else the last.
            Whose::File(name) => {
                let has_name = |it: &[String; 2]| it.contains(name);
                (names[..=own].iter().rposition(has_name))
                    .or_else(|| names.iter().rposition(has_name))?
            }
        };
        let of_item = |item: &str| {
            let part = match answer {
                Answer::Truth | Answer::Number => sources.morph(object, item),
                Answer::Position | Answer::Matrix => sources.bone(object, item),
            };
            part.map(Aspect::Item).or_else(|| of_accessory(item))
        };
        let aspect = item.as_deref().map_or(Some(Aspect::Whole), of_item)?;
        Some(Control { object, aspect })
    };
    program
        .inputs
        .iter()
        .map(|it| control(&it.semantic))
        .collect()
}

fn of_accessory(item: &str) -> Option<Aspect> {
    let axes = |text: &str| match text {
        "xyz" => Some(None),
        _ => ["x", "y", "z"].iter().position(|it| *it == text).map(Some),
    };
    match &*item.to_ascii_lowercase() {
        "si" => Some(Aspect::Scale),
        "tr" => Some(Aspect::Opacity),
        other => match other.strip_prefix('r') {
            Some(rest) => axes(rest).map(Aspect::Rotation),
            None => axes(other).map(Aspect::Position),
        },
    }
}
