//! Reads a scene file, and explains what is wrong with one.

use std::collections::HashSet;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;

use super::values::BACKSLASH_ADVICE;
use super::{MAX_MODELS, Scene, Source, VERSION, hint, nearest};

const MAX_BYTES: u64 = 4 << 20;

pub fn read(path: &Path) -> Result<Scene> {
    let read = || {
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| anyhow!("cannot read the scene: {error}. Check the path"))?;
        ensure!(
            bytes.len() as u64 <= MAX_BYTES,
            "a scene file may be at most {} MB",
            MAX_BYTES >> 20
        );
        let folder = path.parent().unwrap_or(Path::new(""));
        parse(&encoding_rs::UTF_8.decode(&bytes).0, |source| {
            source.path = folder.join(&source.path)
        })
    };
    read().with_context(|| path.display().to_string())
}

/// `locate` turns each path as written into the place of its file.
pub fn parse(text: &str, locate: impl Fn(&mut Source)) -> Result<Scene> {
    #[derive(Deserialize)]
    struct Outline {
        version: Option<f64>,
        model: Option<serde::de::IgnoredAny>,
    }
    // First on its own, so that a newer scene is not blamed for its newer keys.
    let Outline { version, model } = toml::from_str(text).map_err(|error| explain(text, &error))?;
    if let Some(version) = version.filter(|&version| version != f64::from(VERSION)) {
        bail!(
            "the scene has version {version}, but this Troupe reads version {VERSION}. Update Troupe, or correct the number"
        );
    }
    let mut scene: Scene = toml::from_str(text).map_err(|error| explain(text, &error))?;
    // An empty stage must say so, to be told from a file that is half written.
    ensure!(
        !scene.is_empty() || model.is_some(),
        "the scene has no models. Add a [[model]] table with a `file`"
    );
    ensure!(
        scene.models.len() <= MAX_MODELS,
        "a scene may have at most {MAX_MODELS} models"
    );
    for index in 0..scene.models.len() {
        if scene.models[index].name.is_empty() {
            scene.models[index].name = scene.free_name(&scene.models[index].file).into();
        }
    }
    check(&scene)?;
    let on_disk = sources(&mut scene).filter(|source| !source.built_in);
    on_disk.for_each(locate);
    Ok(scene)
}

pub(super) fn sources(scene: &mut Scene) -> impl Iterator<Item = &mut Source> {
    let of_models = scene.models.iter_mut().flat_map(|model| {
        let layers = model.layers.iter_mut().map(|layer| &mut layer.motion);
        [&mut model.file]
            .into_iter()
            .chain(&mut model.motion.0)
            .chain(&mut model.playlist.0)
            .chain(layers)
    });
    let music = scene.audio.as_mut().map(|audio| &mut audio.file);
    let of_crowds = (scene.crowds.iter_mut())
        .flat_map(|crowd| [&mut crowd.file].into_iter().chain(&mut crowd.motion.0));
    of_models
        .chain(of_crowds)
        .chain(&mut scene.camera.motion)
        .chain(&mut scene.background.picture)
        .chain(music)
}

fn explain(text: &str, error: &toml::de::Error) -> anyhow::Error {
    let before = error
        .span()
        .and_then(|span| text.get(..span.start))
        .unwrap_or_default();
    let mut number = before.matches('\n').count() + 1;
    if error.message().contains(BACKSLASH_ADVICE) {
        // An error inside a list points at the start of the list.
        number += text
            .lines()
            .skip(number - 1)
            .position(|line| line.contains('\\'))
            .unwrap_or(0);
    }
    let line = text.lines().nth(number - 1).unwrap_or_default();
    let message = error.message().trim();
    if let Some((key, known)) = message
        .strip_prefix("unknown field `")
        .and_then(|rest| rest.rsplit_once("`, expected"))
    {
        let likeliest = nearest(key, known.split('`').skip(1).step_by(2)).unwrap_or_default();
        return anyhow!("line {number}: unknown key `{key}`. Did you mean `{likeliest}`?");
    }
    // As input methods and web pages supply them.
    let lookalike = |c: &char| !c.is_ascii() && (c.is_whitespace() || "“”‘’＝［］，".contains(*c));
    if let Some(c) = line
        .chars()
        .find(lookalike)
        .filter(|_| line.parse::<toml::Table>().is_err())
    {
        let code = u32::from(c);
        return anyhow!(
            "line {number}: TOML does not take the character '{c}' (U+{code:04X}) here. Type it again in plain ASCII"
        );
    }
    if line.contains('\\') && line.contains('"') && line.parse::<toml::Table>().is_err() {
        return anyhow!("line {number}: {BACKSLASH_ADVICE}");
    }
    if let Some(table) = line
        .trim_start()
        .strip_prefix('[')
        .and_then(|rest| rest.split(']').next())
    {
        match table.strip_prefix('[') {
            None if message.ends_with("map, expected a sequence") => {
                return anyhow!(
                    "line {number}: there can be several of these, so write [[{table}]]"
                );
            }
            Some(table) if message.starts_with("invalid type") => {
                return anyhow!("line {number}: there is only one of these, so write [{table}]");
            }
            _ => {}
        }
    }
    anyhow!("line {number}: {}", in_plain_words(message))
}

/// Serde speaks of Rust's types, which a scene's author need not know.
pub(super) fn in_plain_words(message: &str) -> String {
    let Some((found, wanted)) = message.rsplit_once(", expected ") else {
        return message.replace("missing field", "missing key");
    };
    let wanted = match wanted {
        "f64" => "a number",
        "u32" => "a whole number that is not negative",
        "a boolean" => "true or false",
        "a string" => "text in quotes",
        "a sequence" => "a list in [ ]",
        _ if wanted == "a map" || wanted.starts_with("struct ") => "a table of keys in { }",
        _ => wanted,
    };
    let found = match found.split_once(": ").map_or(found, |(_, value)| value) {
        "sequence" => "a list",
        "map" => "a table",
        value => ([
            "unknown field ",
            "unknown variant ",
            "integer ",
            "floating point ",
            "boolean ",
            "string ",
        ]
        .iter())
        .find_map(|kind| value.strip_prefix(kind))
        .unwrap_or(value),
    };
    format!("expected {wanted}, not {found}")
}

pub(super) fn check(scene: &Scene) -> Result<()> {
    let fov = scene.camera.fov.map_or(30.0, |fov| fov.0);
    ensure!(
        (1.0..180.0).contains(&fov),
        "the camera's `fov` is {fov}; give 1 to 179 degrees"
    );
    let direction = scene.light.direction.map(|direction| direction.0);
    ensure!(
        direction != Some(glam::Vec3::ZERO),
        "the light's `direction` is zero; give the way it travels"
    );
    super::crowd::check(&scene.crowds)?;
    let mut names = HashSet::new();
    for model in &scene.models {
        let name = model.name.as_str();
        ensure!(
            names.insert(name),
            "two models are named \"{name}\". Give each a `name` of its own"
        );
        ensure!(
            model.scale.is_none_or(|scale| scale.0 > 0.0),
            "model \"{name}\" has a `scale` of 0; give a larger one"
        );
        let heavy = model
            .layers
            .iter()
            .filter_map(|layer| layer.weight)
            .find(|weight| weight.0 > 1.0);
        ensure!(
            heavy.is_none(),
            "a layer of model \"{name}\" has a `weight` above 1; give 0 to 1"
        );
        check_attachment(scene, model)?;
    }
    Ok(())
}

fn check_attachment(scene: &Scene, model: &super::Model) -> Result<()> {
    const MAX_DEPTH: usize = 16;
    let mut rider = model;
    for _ in 0..=MAX_DEPTH {
        let Some(attach) = &rider.attach else {
            return Ok(());
        };
        rider = scene.model(&attach.model).ok_or_else(|| {
            let others = scene.models.iter().filter(|other| other.name != rider.name);
            let hint = hint(&attach.model, others.map(|other| other.name.as_str()));
            anyhow!(
                "model \"{}\" is attached to \"{}\", which is not in the scene{hint}",
                *rider.name,
                *attach.model
            )
        })?;
    }
    bail!(
        "the attachments of model \"{}\" form a circle, or a chain of more than {MAX_DEPTH}. Remove one `attach`",
        *model.name
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_of_the_wrong_kind_is_explained_in_the_terms_of_a_scene() {
        for (keys, said) in [
            ("scale = '2'", "expected a number, not \"2\""),
            ("ik = 1", "expected true or false, not `1`"),
            ("name = [3]", "expected text in quotes, not a list"),
            ("attach = 'a'", "expected a table of keys in { }, not \"a\""),
            (
                "[crowd]",
                "there can be several of these, so write [[crowd]]",
            ),
            (
                "[[camera]]",
                "there is only one of these, so write [camera]",
            ),
        ] {
            let error = parse(&format!("[[model]]\nfile = 'a'\n{keys}"), |_| {}).unwrap_err();
            assert_eq!(error.to_string(), format!("line 3: {said}"));
        }
    }
}
