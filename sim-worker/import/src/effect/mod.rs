//! MikuMikuEffect's files: effects with what they include and name, and maps of effects.

mod companion;
mod images;
mod map;

use troupe_protocol::effect::{Choice, Effect, EffectFile, Rule};
use troupe_protocol::import::Summary;

pub(crate) use self::companion::{of_effect as model_beside, of_model as effect_beside};
pub(crate) use self::map::parse as parse_map;
use crate::error::Fault;
use crate::source::{Folder, path_parts, without_detours};
use crate::warnings::{Warnings, quoted};
use crate::{code_page, counts, limits};

pub(crate) fn compile(
    (label, bytes): (&str, &[u8]),
    folder: &mut dyn Folder,
    summary: &mut Summary,
    warnings: &mut Warnings,
) -> Result<EffectFile, Fault> {
    let mut includes = |path: &str| include(folder, path).map_err(|fault| fault.reason());
    let name = path_parts(label).pop().unwrap_or_default();
    let effect = troupe_fx::compile(name, &text(bytes)?, &mut includes).map_err(Fault::Effect)?;
    let passes = || effect.techniques.iter().flat_map(|it| &it.passes);
    for (pass, flaw) in passes().filter_map(|pass| Some((pass, pass.flaw()?))) {
        warnings.add("passes that cannot be drawn as written", || {
            format!("{} ({flaw})", quoted(&pass.name))
        });
    }
    summary.counts = counts::named([
        ("techniques", effect.techniques.len()),
        ("passes", passes().count()),
        ("parameters", effect.parameters.len()),
    ]);
    Ok(EffectFile {
        rules: rules(&effect, folder)?,
        images: images::load(&effect, folder, warnings)?,
        effect,
    })
}

fn rules(effect: &Effect, folder: &mut dyn Folder) -> Result<Vec<Rule>, Fault> {
    let mut rules = Vec::new();
    for (target, parameter) in effect.parameters.iter().enumerate() {
        let text = parameter
            .annotations
            .text("DefaultEffect")
            .unwrap_or_default();
        for (pattern, value) in text.split(';').filter_map(|rule| rule.split_once('=')) {
            limits::EFFECT_RULES.check(rules.len() as u64)?;
            let value = value.trim();
            let choice = match &*value.to_ascii_lowercase() {
                "main_default" => None,
                "none" | "" => Some(Choice::Plain),
                "hide" => Some(Choice::Hidden),
                _ => Some(Choice::File(
                    folder.path_to(&without_detours(path_parts(value))).into(),
                )),
            };
            rules.push(Rule {
                target,
                pattern: pattern.trim().into(),
                choice,
            });
        }
    }
    Ok(rules)
}

fn include(folder: &mut dyn Folder, path: &str) -> Result<Option<String>, Fault> {
    let Some(found) = folder.find(&without_detours(path_parts(path)))? else {
        return Ok(None);
    };
    let opened = folder.open(found.file)?;
    limits::EFFECT_BYTES.check(opened.length)?;
    text(&opened.read_all()?).map(Some)
}

/// Each file has its own encoding, since translators save only those that they change.
fn text(bytes: &[u8]) -> Result<String, Fault> {
    limits::EFFECT_BYTES.check(bytes.len() as u64)?;
    let encoding = code_page::likeliest(bytes.split(|&byte| byte == b'\n'));
    Ok(encoding.decode(bytes).0.into())
}
