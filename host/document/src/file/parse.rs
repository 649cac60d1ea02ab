//! Turns a scene's text into a document, and explains what is wrong with one.

use anyhow::{Result, anyhow, bail, ensure};
use serde::Deserialize;

use crate::document::Document;
use crate::hint::nearest;
use crate::plain_words::in_plain_words;
use crate::scene::{BACKSLASH_ADVICE, Scene, VERSION};

/// Paths stay as they are written.
pub fn parse(text: &str) -> Result<Document> {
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
    let scene: Scene = toml::from_str(text).map_err(|error| explain(text, &error))?;
    // An empty stage must say so, to be told from a file that is half written.
    ensure!(
        model.is_some() || !scene.crowds.is_empty(),
        "the scene has no models. Add a [[model]] table with a `file`"
    );
    Document::new(scene)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_of_the_wrong_kind_is_explained_in_the_terms_of_a_scene() {
        for (keys, said) in [
            ("scale = '2'", "expected a number, not \"2\""),
            ("physics", "key with no value, expected `=`"),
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
            let error = parse(&format!("[[model]]\nfile = 'a'\n{keys}")).unwrap_err();
            assert_eq!(error.to_string(), format!("line 3: {said}"));
        }
    }
}
