//! Lists what a clip would move on another model, for a user who wonders why it does not.

use std::collections::BTreeSet;

use troupe_protocol::pack::{Clip, HumanBone, Rig};

use crate::binding::Binder;
use crate::nodes::stand_in::Proportions;
use crate::splines::{Targets, is_of_figure};

/// The names of the tracks that would move something, but fit nothing in the rig.
pub fn unbound_tracks(rig: &Rig, clip: &Clip) -> Vec<String> {
    let stand_in = Proportions::of(rig).map(|proportions| proportions.stand_in(true));
    let binder = Binder::new(rig).on_stand_in(stand_in.as_ref().unwrap_or(rig));
    let mut unbound = binder.unbound(clip);
    let targets = Targets::new(rig);
    let is_human =
        stand_in.is_some() || rig.nodes.is_empty() && rig.human_bone(HumanBone::HIPS).is_some();
    for spline in clip.splines.iter() {
        if targets.find(clip, spline).is_none() || !is_human && is_of_figure(spline) {
            unbound.push(spline.name.text(&clip.text));
        }
    }
    let mut seen = BTreeSet::new();
    unbound.retain(|&name| seen.insert(name));
    unbound.into_iter().map(String::from).collect()
}
