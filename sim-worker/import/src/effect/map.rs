//! `.emm` and `.emd` files, which say which effect draws each object and material.

use std::collections::BTreeMap;

use troupe_protocol::effect::{Assignment, Choice, EffectMap, MappedObject};

use crate::error::Fault;
use crate::limits;
use crate::source::{Finder, path_parts};

/// An offscreen target, an object's key in lower case, and a material.
type Place = (Option<String>, String, Option<u32>);

#[derive(Default)]
struct Lines<'a> {
    objects: Vec<(String, &'a str)>,
    /// A path or `none`, and whether it is shown.
    effects: BTreeMap<Place, (Option<&'a str>, bool)>,
    default: Option<&'a str>,
}

pub(crate) fn parse(bytes: &[u8], finder: &mut Finder) -> Result<EffectMap, Fault> {
    let text = super::text(bytes)?;
    let mut lines = read(&text)?;
    if lines.objects.is_empty() {
        lines.objects.push(("obj".into(), ""));
    }
    let mut objects = Vec::new();
    for (key, path) in &lines.objects {
        let mut assignments = Vec::new();
        let own = lines.effects.iter().filter(|(place, _)| place.1 == *key);
        for ((target, _, material), &(effect, is_shown)) in own {
            let choice = match effect {
                _ if !is_shown => Choice::Hidden,
                Some(effect) => choice(effect, finder)?,
                None => continue,
            };
            assignments.push(Assignment {
                target: target.clone(),
                material: *material,
                choice,
            });
        }
        let has_own = assignments
            .iter()
            .any(|it| it.target.is_none() && it.material.is_none());
        let is_model = key.starts_with("pmd");
        if let Some(default) = lines.default.filter(|_| !has_own && is_model) {
            assignments.push(Assignment {
                target: None,
                material: None,
                choice: choice(default, finder)?,
            });
        }
        objects.push(MappedObject {
            name: path_parts(path).pop().unwrap_or_default().into(),
            path: finder.find(path)?.map(Into::into),
            assignments,
        });
    }
    Ok(EffectMap { objects })
}

fn read(text: &str) -> Result<Lines<'_>, Fault> {
    let (mut lines, mut section) = (Lines::default(), "");
    for line in text
        .split(['\n', '\r'])
        .map(|it| it.trim_matches(|c: char| c.is_whitespace() || c.is_control()))
    {
        if let Some(name) = line.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            section = name.trim();
        }
        let Some((key, value)) = line
            .split_once('=')
            .filter(|_| !line.starts_with([';', '#']))
        else {
            continue;
        };
        let (key, value) = (
            key.trim().to_ascii_lowercase(),
            value.trim().trim_matches('"'),
        );
        let (kind, target) = section
            .split_once('@')
            .map_or((section, None), |it| (it.0, Some(it.1.into())));
        match &*kind.to_ascii_lowercase() {
            "object" => {
                lines.objects.push((key, value));
                limits::MAPPED_OBJECTS.check(lines.objects.len() as u64)?;
            }
            "effect" if key == "default" && target.is_none() => {
                lines.default = Some(value).filter(|it| !it.eq_ignore_ascii_case("none"));
            }
            "effect" => {
                let (name, is_switch) = key
                    .strip_suffix(".show")
                    .map_or((&*key, false), |it| (it, true));
                let (object, material) = name.split_once('[').unwrap_or((name, ""));
                let place = (
                    target,
                    object.into(),
                    material.trim_end_matches(']').parse().ok(),
                );
                let entry = lines.effects.entry(place).or_insert((None, true));
                match is_switch {
                    true => entry.1 = !value.eq_ignore_ascii_case("false"),
                    false => entry.0 = Some(value),
                }
            }
            _ => {}
        }
    }
    if lines.objects.is_empty() && lines.effects.is_empty() {
        return Err(Fault::Damaged(
            "it has no [Object] or [Effect] section".into(),
        ));
    }
    Ok(lines)
}

fn choice(value: &str, finder: &mut Finder) -> Result<Choice, Fault> {
    Ok(
        match value.is_empty() || value.eq_ignore_ascii_case("none") {
            true => Choice::Plain,
            false => Choice::File(finder.path_to(value)?.into()),
        },
    )
}
