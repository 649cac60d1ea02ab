//! What a model's bones and morphs are called in English.

use std::sync::atomic::Ordering::Relaxed;

use troupe_animation::standard_names;
use troupe_language::ENGLISH_NAMES;
use troupe_protocol::import::Labels;
use troupe_protocol::pack::HumanBone;

use crate::show::Member;

static NONE: Labels = Labels {
    english_bones: Vec::new(),
    english_morphs: Vec::new(),
    panels: Vec::new(),
    display_frames: Vec::new(),
};

pub fn of(member: &Member) -> &Labels {
    member.summary.as_ref().map_or(&NONE, |it| &it.labels)
}

/// For each bone: its name, the one that its file gives it in English, and that of its part of a body.
pub fn bones(member: &Member) -> Vec<[&str; 3]> {
    let (rig, english) = (&member.model.rig, &of(member).english_bones);
    let names = rig
        .bones
        .iter()
        .enumerate()
        .map(|(at, it)| [rig.name(it.name), english.get(at).map_or("", |it| it), ""]);
    let mut names = Vec::from_iter(names);
    for (part, bone) in HumanBone::all().filter_map(|it| Some((it, rig.human_bone(it)?))) {
        names[bone][2] = part.name();
    }
    names
}

/// As [`bones`], with the name that VRM has for the expression.
pub fn morphs(member: &Member) -> Vec<[&str; 3]> {
    let (rig, english) = (&member.model.rig, &of(member).english_morphs);
    let standard = standard_names(rig);
    let names = rig.morphs.iter().enumerate().map(|(at, it)| {
        [
            rig.name(it.name),
            english.get(at).map_or("", |it| it),
            standard.get(&at).map_or("", |it| it[0]),
        ]
    });
    names.collect()
}

/// What to show beside a name.
pub fn gloss([own, english, standard]: [&str; 3]) -> &str {
    [standard, english]
        .into_iter()
        .find(|it| !it.is_empty() && !own.is_ascii() && *it != own)
        .filter(|_| ENGLISH_NAMES.load(Relaxed))
        .unwrap_or_default()
}
