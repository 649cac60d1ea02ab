//! A scene's file: reading it, and writing it again with its comments and its order.

mod amend;
mod encoding;
mod parse;
mod paths;
mod rows;
mod write;

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};

use self::amend::Removed;
pub use self::parse::parse;
pub use self::paths::without_parents;
use crate::document::Document;
use crate::matching::with_ids_of;
use crate::scene::Source;

const MAX_BYTES: usize = 16 << 20;

/// One version of a scene file, and the document that it stands for.
pub struct SceneText {
    path: PathBuf,
    bytes: Vec<u8>,
    document: Document,
    /// How the document spells each path that reading the text gives, where the two differ.
    spellings: HashMap<Source, Source>,
    removed: Removed,
}

impl SceneText {
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read_bytes(path)?;
        Ok(Self {
            document: located(&bytes, path)?,
            path: path.to_owned(),
            bytes,
            spellings: HashMap::new(),
            removed: Removed::default(),
        })
    }

    /// As an earlier run held it. The file may have changed since.
    pub(crate) fn restored(path: PathBuf, bytes: Vec<u8>, document: Document) -> Result<Self> {
        Ok(Self {
            spellings: read_back(&bytes, &path, &document)?,
            path,
            bytes,
            document,
            removed: Removed::default(),
        })
    }

    /// The version that a text editor has saved since. Its models and crowds keep their ids.
    pub fn revised(&self, bytes: Vec<u8>) -> Result<Self> {
        let read = located(&bytes, &self.path)?.map_sources(|source| {
            if let Some(spelling) = self.spellings.get(source) {
                source.clone_from(spelling);
            }
        });
        Ok(Self {
            path: self.path.clone(),
            bytes,
            document: with_ids_of(&self.document, &read),
            spellings: self.spellings.clone(),
            removed: self.removed.clone(),
        })
    }

    /// The text of `document` for a file at `path`, as an edit of `original`. Nothing is written.
    pub fn of(document: &Document, path: &Path, original: Option<&Self>) -> Result<Self> {
        let attempt = |mut removed: Removed| {
            let (before, after) = Self::as_written(document, path, original)?;
            let old = original.map_or(&b"version = 1\n"[..], |original| &original.bytes);
            let text = write::edited(&encoding::for_editing(old), &before, &after, &mut removed)?;
            let bytes = encoding::after_editing(&text, old);
            let spellings = read_back(&bytes, path, document)?;
            Ok(Self {
                path: path.to_owned(),
                bytes,
                document: document.clone(),
                spellings,
                removed,
            })
        };
        // What an earlier save took out may not fit into a table that has been rewritten since.
        let removed = original.map(|original| original.removed.clone());
        attempt(removed.unwrap_or_default()).or_else(|_: anyhow::Error| attempt(Removed::default()))
    }

    /// The original's document and the new one, with their paths as a file at `path` has them.
    fn as_written(
        document: &Document,
        path: &Path,
        original: Option<&Self>,
    ) -> Result<(Document, Document)> {
        let folder = paths::real_folder(path)?;
        let mut known = HashMap::new();
        let mut relative = |source: &mut Source, scene: &Path| {
            if let Some(file) = source.saved_with(scene.file_name().unwrap_or_default().as_ref()) {
                *source = Source::file(file);
            } else if !source.built_in {
                let found = known.entry(std::mem::take(&mut source.path));
                let found = found.or_insert_with_key(|path| paths::relative(path, &folder));
                source.path.clone_from(found);
            }
        };
        let before = match original {
            None => Document::default(),
            Some(old) if paths::real_folder(&old.path).is_ok_and(|old| old == folder) => {
                old.document.map_sources(|it| relative(it, &old.path))
            }
            Some(old) => {
                let written = parse(&encoding::decode(&old.bytes))?.sources();
                with_sources(&old.document, written)
            }
        };
        Ok((before, document.map_sources(|it| relative(it, path))))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn document(&self) -> &Document {
        &self.document
    }
}

/// Reads a regular file of a scene's size. The error names it.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let unreadable = |error| anyhow!("cannot read the scene: {error}. Check the path");
    let read = || {
        // Opening a pipe would wait for its writer.
        ensure!(
            path.metadata().map_err(unreadable)?.is_file(),
            "this is a folder, a pipe or a device, not a scene file. Put the scene in its place"
        );
        let mut bytes = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(unreadable)?;
        Ok(bytes)
    };
    read().with_context(|| path.display().to_string())
}

/// The document in the bytes of a file at `path`, with each path leading from where the program runs.
fn located(bytes: &[u8], path: &Path) -> Result<Document> {
    let read = || {
        ensure!(
            bytes.len() <= MAX_BYTES,
            "a scene file may be at most {} MB",
            MAX_BYTES >> 20
        );
        parse(&encoding::decode(bytes))
    };
    let folder = path.parent().unwrap_or(Path::new(""));
    let written = read().with_context(|| path.display().to_string())?;
    Ok(written.map_sources(|source| {
        if !source.built_in {
            source.path = folder.join(&source.path);
        }
    }))
}

fn with_sources(document: &Document, sources: Vec<Source>) -> Document {
    let mut sources = sources.into_iter();
    document.map_sources(|source| *source = sources.next().unwrap_or_default())
}

/// Makes sure that the bytes say what the document does, and pairs the paths of the two.
fn read_back(bytes: &[u8], path: &Path, document: &Document) -> Result<HashMap<Source, Source>> {
    let read =
        located(bytes, path).context("the scene would not open again, so it was not saved")?;
    let sources = document.sources();
    ensure!(
        with_sources(&read, sources.clone()).to_scene() == document.to_scene(),
        "{}: the scene would not open as it is now, so it was not saved. Please report this",
        path.display()
    );
    let pairs = read.sources().into_iter().zip(sources);
    Ok(pairs.filter(|(read, own)| read != own).collect())
}
