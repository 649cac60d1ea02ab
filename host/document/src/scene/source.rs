//! The files that a scene names.

use std::fmt;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use bstr::ByteVec;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use schemars::JsonSchema;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, Serialize, Serializer};
use troupe_motion::Motion;

use super::values::check_encoding;

pub(crate) const BACKSLASH_ADVICE: &str = "TOML reads a backslash between double quotes as an escape. \
    Write the path with forward slashes, or between single quotes: 'folder\\file'";

/// Before the name of one of the demo's files.
const BUILT_IN: &str = "demo:";
/// The one key of a path that plain text cannot hold. Its value is percent-encoded, as in a URL.
pub(crate) const ESCAPED: &str = "escaped";
/// The first key of a motion that is only in memory. No scene file has it.
const EDITED: &str = "edited";
/// The ending of the folder, beside a scene, that holds its edited motions.
const MOTIONS: &str = "motions";
const MAX_NAME_CHARS: usize = 48;
const ENCODED_BYTES: &AsciiSet = &CONTROLS.add(b'%').add(b'\\');

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Source {
    pub path: PathBuf,
    /// It is one of the demo's generated files.
    pub built_in: bool,
    /// A motion that has been edited, and is in no file until the scene is saved. `path` is then only
    /// a name for it.
    pub edited: Option<Arc<Motion>>,
}

impl Source {
    pub fn file(path: PathBuf) -> Self {
        Self {
            path,
            ..Self::default()
        }
    }

    pub fn of_demo(name: &str) -> Self {
        Self {
            path: name.into(),
            built_in: true,
            edited: None,
        }
    }

    pub fn of_edited(name: &str, motion: Arc<Motion>) -> Self {
        // The name becomes part of a file's, on any system.
        let plain = name.chars().map(|it| {
            if it.is_alphanumeric() || " -_()".contains(it) {
                it
            } else {
                '_'
            }
        });
        Self {
            path: String::from_iter(plain.take(MAX_NAME_CHARS)).into(),
            built_in: false,
            edited: Some(motion),
        }
    }

    /// Whether a scene has this word where a path could be.
    pub(super) fn is_word(&self, word: &str) -> bool {
        !self.built_in && self.path.as_os_str().eq_ignore_ascii_case(word)
    }

    /// A file that is named like one of these words must not be read as that.
    pub(super) fn apart_from(self, words: &[&str]) -> Self {
        match words.iter().any(|it| self.is_word(it)) {
            true => Self::file(Path::new(".").join(self.path)),
            false => self,
        }
    }

    pub fn is_on_disk(&self) -> bool {
        !self.built_in && self.edited.is_none()
    }

    /// Whether it was made here, and is no download.
    pub fn is_own_motion(&self) -> bool {
        self.edited.is_some()
            || self
                .path
                .parent()
                .is_some_and(|it| has_extension(it, &[MOTIONS]))
    }

    /// Without the digest that a saved motion has in its file's name.
    pub fn stem(&self) -> String {
        let stem = Path::new(self.path.file_stem().unwrap_or_default());
        let stem = if self.is_own_motion() {
            stem.file_stem().unwrap_or_default()
        } else {
            stem.as_os_str()
        };
        stem.to_string_lossy().into()
    }

    /// Where an edited motion goes when its scene is saved. Other keys give another name, so a save
    /// overwrites nothing that the last one needs.
    pub fn saved_with(&self, scene: &Path) -> Option<PathBuf> {
        let name = format!(
            "{}.{:012x}.vmd",
            self.path.display(),
            self.edited.as_ref()?.digest() >> 16
        );
        Some(scene.with_extension(MOTIONS).join(name))
    }
}

impl TryFrom<String> for Source {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        check_encoding(&text)?;
        if text.contains(char::is_control) {
            return Err(BACKSLASH_ADVICE);
        }
        if text.is_empty() {
            return Err("expected the path of a file");
        }
        let built_in = text.strip_prefix(BUILT_IN);
        Ok(Self {
            path: built_in.unwrap_or(&text).replace('\\', "/").into(),
            built_in: built_in.is_some(),
            edited: None,
        })
    }
}

impl Serialize for Source {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        if let Some(motion) = &self.edited {
            return to.collect_map([(
                EDITED,
                format!("{:x} {}", motion.digest(), self.path.display()),
            )]);
        }
        let prefix = if self.built_in { BUILT_IN } else { "" };
        let text = self.path.to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let text = prefix.to_owned() + &text;
        if Self::try_from(text.clone()).as_ref() == Ok(self) {
            return to.serialize_str(&text);
        }
        let bytes = Vec::from_path_lossy(&self.path);
        to.collect_map([(ESCAPED, percent_encode(&bytes, ENCODED_BYTES).to_string())])
    }
}

impl<'de> Deserialize<'de> for Source {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PlainOrEscaped)
    }
}

struct PlainOrEscaped;

impl<'de> Visitor<'de> for PlainOrEscaped {
    type Value = Source;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E: de::Error>(self, path: &str) -> Result<Source, E> {
        path.to_owned().try_into().map_err(E::custom)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut table: A) -> Result<Source, A::Error> {
        let key = table.next_key::<String>()?;
        if key.as_deref() == Some(EDITED) {
            let text: String = table.next_value()?;
            let found = text.split_once(' ').and_then(|(digest, name)| {
                Some(Source::of_edited(
                    name,
                    Motion::find(u64::from_str_radix(digest, 16).ok()?)?,
                ))
            });
            return found.ok_or(de::Error::custom("expected the path of a file"));
        }
        // Any other table is a mistake, and its author should not be told about escapes.
        if key.as_deref() != Some(ESCAPED) {
            return Err(de::Error::invalid_type(de::Unexpected::Map, &self));
        }
        let escaped: String = table.next_value()?;
        if let Some(key) = table.next_key::<String>()? {
            return Err(de::Error::unknown_field(&key, &[ESCAPED]));
        }
        let bytes = Vec::from_iter(percent_decode_str(&escaped));
        if bytes.is_empty() || bytes.contains(&0) {
            return Err(de::Error::custom("expected the path of a file"));
        }
        Ok(Source::file(bytes.into_path_buf_lossy()))
    }
}

impl JsonSchema for Source {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Source".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": ["string", "object"] })
    }
}

/// One path, or a list of them.
#[derive(Clone, Debug, Default, PartialEq, JsonSchema)]
#[schemars(inline, extend("type" = ["string", "object", "array"]))]
pub struct Sources(pub Vec<Source>);

// Written out, because an untagged enum would swallow the message and the line of an error inside.
impl<'de> Deserialize<'de> for Sources {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct OneOrMany;
        impl<'de> Visitor<'de> for OneOrMany {
            type Value = Vec<Source>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a path or a list of paths")
            }

            fn visit_str<E: de::Error>(self, path: &str) -> Result<Self::Value, E> {
                Ok(vec![PlainOrEscaped.visit_str(path)?])
            }

            fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
                Ok(vec![PlainOrEscaped.visit_map(table)?])
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, paths: A) -> Result<Self::Value, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(paths))
            }
        }
        deserializer.deserialize_any(OneOrMany).map(Self)
    }
}

impl Serialize for Sources {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match &self.0[..] {
            [one] => one.serialize(to),
            many => many.serialize(to),
        }
    }
}

pub fn is_scene(path: &Path) -> bool {
    has_extension(path, &["toml"])
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| {
        extensions
            .iter()
            .any(|extension| found.eq_ignore_ascii_case(extension))
    })
}
