//! The files of a show: imported once each, shared by all who use them, and reloaded when saved.

mod asset;
mod crowd;
mod edited;
mod head;
mod importers;
mod job;
mod key;
mod motion;
mod own_clips;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use troupe_document::{Crowd, Document, Part, Physics, Source};
use troupe_effects::Program;
use troupe_protocol::import::{Summary, Wanted};
use troupe_protocol::pack::{Sound, Textures};

pub use self::asset::{Asset, Kind, ModelAsset};
pub use self::crowd::CrowdAsset;
use self::edited::EditedMotions;
use self::importers::Importers;
use self::job::Outcome;
pub use self::key::Key;
pub use self::motion::MotionAsset;
use crate::backend::Backend;
use crate::watcher::{Stamps, Watcher};
use crate::{interrupt, log};

/// Why a file is not to be had.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unavailable {
    #[error("a file is still loading")]
    Loading,
    #[error("{0}")]
    Failed(String),
}

impl Unavailable {
    /// A failure comes before a wait, so that it is reported at once.
    pub fn first<'a>(problems: impl IntoIterator<Item = Option<&'a Self>>) -> Option<Self> {
        problems
            .into_iter()
            .flatten()
            .min_by_key(|problem| **problem == Self::Loading)
            .cloned()
    }

    pub fn failure(self) -> Option<String> {
        match self {
            Self::Loading => None,
            Self::Failed(error) => Some(error),
        }
    }
}

/// Who needs a file. It stays loaded for as long as anybody does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Holder {
    Part(Part),
    /// The effects that the document names.
    NamedEffects,
    /// Those too that lie beside models, or that other effects name.
    Effects,
    /// An edit that waits for its files, by its number.
    Edit(u64),
    /// A gesture or a speech that waits for its file, by its number.
    Direction(u64),
    /// The next scene of a playlist.
    NextScene,
    CommandLine,
}

struct Entry {
    asset: Result<Asset, Unavailable>,
    /// Why the latest save was not taken.
    refused: Option<String>,
    stamps: Stamps,
    missing: Vec<PathBuf>,
    holders: BTreeSet<Holder>,
}

pub struct Library {
    entries: HashMap<Key, Entry>,
    held: HashMap<Holder, Vec<Key>>,
    /// They go at the next poll, unless somebody has taken them over by then.
    released: Vec<Key>,
    importers: Importers,
    edited: EditedMotions,
    watcher: Option<Watcher<Key>>,
    /// What importers repaired, until somebody takes it to show.
    pub warnings: Vec<String>,
    /// It counts up whenever a file has loaded or failed.
    pub revision: u64,
}

impl Library {
    pub fn new(backend: Backend, drawn: bool, reloads: bool) -> io::Result<Self> {
        Ok(Self {
            entries: HashMap::new(),
            held: HashMap::new(),
            released: Vec::new(),
            importers: Importers::new(backend, drawn),
            edited: EditedMotions::default(),
            watcher: reloads.then(Watcher::start).transpose()?,
            warnings: Vec::new(),
            revision: 0,
        })
    }

    /// A test's own program is no importer.
    #[cfg(test)]
    pub fn in_this_process(backend: Backend) -> Self {
        let mut library = Self::new(backend, false, false).unwrap();
        library.importers.has_processes = Some(false);
        library
    }

    pub fn has_processes(&self) -> bool {
        self.importers.has_processes()
    }

    pub fn follow(&mut self, document: &Document, changed: &[Part]) {
        for &part in changed {
            self.hold(Holder::Part(part), Key::of_part(part, document));
        }
    }

    /// Makes these all that `holder` needs, and starts the import of those that are new.
    pub fn hold(&mut self, holder: Holder, keys: Vec<Key>) {
        let old = self.held.remove(&holder).unwrap_or_default();
        if old != keys {
            for key in old {
                if let Some(entry) = self.entries.get_mut(&key) {
                    entry.holders.remove(&holder);
                }
                self.released.push(key);
            }
            for key in &keys {
                self.entry(key).holders.insert(holder);
            }
        }
        self.held
            .extend((!keys.is_empty()).then_some((holder, keys)));
    }

    pub fn is_held_by(&self, holder: Holder, key: &Key) -> bool {
        (self.entries.get(key)).is_some_and(|entry| entry.holders.contains(&holder))
    }

    fn entry(&mut self, key: &Key) -> &mut Entry {
        // A file that was asked for as anything need not be read again as what it turned out to be.
        let anything = self.entries.get(&Key::new(&key.source, Wanted::Anything));
        let known = anything.filter(|entry| {
            let kind = entry.asset.as_ref().map(|asset| &asset.kind);
            key.crowd.is_none()
                && matches!(
                    (key.wanted, kind),
                    (Wanted::Model, Ok(Kind::Model(_)))
                        | (Wanted::Motion, Ok(Kind::Motion(_)))
                        | (Wanted::Picture, Ok(Kind::Picture(_)))
                        | (Wanted::Panorama, Ok(Kind::Panorama(_)))
                        | (Wanted::Lut, Ok(Kind::Lut(_)))
                        | (Wanted::Effect, Ok(Kind::Effect(_) | Kind::EffectMap(_)))
                )
        });
        let known = known.map(|entry| (entry.asset.clone(), entry.stamps.clone()));
        self.entries.entry(key.clone()).or_insert_with(|| {
            let edited = key.source.edited.as_ref().map(|motion| {
                let unshared = |error| {
                    Unavailable::Failed(format!(
                        "an edited motion cannot be shared with a worker: {error}"
                    ))
                };
                let kind = Kind::Motion(self.edited.asset(motion).map_err(unshared)?.into());
                Ok(Asset {
                    summary: Arc::default(),
                    kind,
                })
            });
            let known = known.or(edited.map(|it| (it, Stamps::default())));
            match (
                &known,
                self.watcher
                    .as_ref()
                    .filter(|_| key.source.edited.is_none()),
            ) {
                (None, _) => self.importers.request(key.clone()),
                (Some((_, stamps)), Some(watcher)) => watcher.watch(key.clone(), stamps.clone()),
                (Some(_), None) => {}
            }
            let (asset, stamps) = known.unwrap_or((Err(Unavailable::Loading), Stamps::default()));
            Entry {
                asset,
                refused: None,
                stamps,
                missing: Vec::new(),
                holders: BTreeSet::new(),
            }
        })
    }

    /// A file that nobody holds counts as loading.
    pub fn get(&self, key: &Key) -> Result<&Asset, Unavailable> {
        let entry = self.entries.get(key).ok_or(Unavailable::Loading)?;
        entry.asset.as_ref().map_err(Clone::clone)
    }

    pub fn model(&self, source: &Source) -> Result<Arc<ModelAsset>, Unavailable> {
        match &self.get(&Key::new(source, Wanted::Model))?.kind {
            Kind::Model(model) => Ok(model.clone()),
            _ => Err(wrong_kind(source, "a model")),
        }
    }

    pub fn motion(&self, source: &Source) -> Result<Arc<MotionAsset>, Unavailable> {
        match &self.get(&Key::new(source, Wanted::Motion))?.kind {
            Kind::Motion(motion) => Ok(motion.clone()),
            _ => Err(wrong_kind(source, "a motion")),
        }
    }

    /// The motion of lips that say this sound.
    pub fn lips(&self, source: &Source) -> Result<Arc<MotionAsset>, Unavailable> {
        match &self.get(&Key::new(source, Wanted::Lips))?.kind {
            Kind::Motion(motion) => Ok(motion.clone()),
            _ => Err(wrong_kind(source, "a sound")),
        }
    }

    /// A motion for the camera or the light.
    pub fn view_motion(&self, source: &Source) -> Result<Arc<MotionAsset>, Unavailable> {
        let motion = Some(self.motion(source)?).filter(|motion| motion.has_view_keys());
        motion.ok_or(Unavailable::Failed(format!(
            "{}: this motion has no camera or light keys. Give it to a model instead",
            source.path.display()
        )))
    }

    pub fn picture(&self, source: &Source) -> Result<Arc<Textures>, Unavailable> {
        match &self.get(&Key::new(source, Wanted::Picture))?.kind {
            Kind::Picture(picture) => Ok(picture.clone()),
            _ => Err(wrong_kind(source, "a picture")),
        }
    }

    pub fn panorama(&self, source: &Source) -> Result<Arc<Textures>, Unavailable> {
        match &self.get(&Key::new(source, Wanted::Panorama))?.kind {
            Kind::Panorama(panorama) => Ok(panorama.clone()),
            _ => Err(wrong_kind(source, "a panorama")),
        }
    }

    pub fn lut(&self, source: &Source) -> Result<Arc<Textures>, Unavailable> {
        match &self.get(&Key::new(source, Wanted::Lut))?.kind {
            Kind::Lut(table) => Ok(table.clone()),
            _ => Err(wrong_kind(source, "a colour table")),
        }
    }

    pub fn effect(&self, source: &Source) -> Result<Arc<Program>, Unavailable> {
        match &self.get(&Key::new(source, Wanted::Effect))?.kind {
            Kind::Effect(program) => Ok(program.clone()),
            _ => Err(wrong_kind(source, "an effect")),
        }
    }

    /// The first of its sources is where it lies. Each save of the file gives a new summary.
    pub fn video(&self, source: &Source) -> Result<Arc<Summary>, Unavailable> {
        let summary = &self.get(&Key::new(source, Wanted::Video))?.summary;
        let is_loose = |file: &PathBuf| {
            file.extension()
                .unwrap_or_default()
                .eq_ignore_ascii_case(source.path.extension().unwrap_or_default())
        };
        match summary.sources.first().is_some_and(is_loose) {
            true => Ok(summary.clone()),
            false => Err(Unavailable::Failed(format!(
                "{}: a video cannot be played from an archive. Unpack it",
                source.path.display()
            ))),
        }
    }

    pub fn crowd(&self, crowd: &Crowd, physics: &Physics) -> Result<Arc<CrowdAsset>, Unavailable> {
        match &self.get(&Key::of_crowd(crowd, physics))?.kind {
            Kind::Crowd(asset) => Ok(asset.clone()),
            _ => Err(wrong_kind(&crowd.file, "a model")),
        }
    }

    /// Where the music really lies, and its sound if that is what is wanted.
    pub fn music(
        &self,
        source: &Source,
        wanted: Wanted,
    ) -> Result<(PathBuf, Option<Sound>), Unavailable> {
        let Asset { kind, summary } = self.get(&Key::new(source, wanted))?;
        let file = summary.sources.first().unwrap_or(&source.path).clone();
        match kind {
            Kind::Music => Ok((file, None)),
            Kind::Sound(sound) => Ok((file, Some(sound.clone()))),
            _ => Err(wrong_kind(source, "music (WAV, MP3, OGG, FLAC or M4A)")),
        }
    }

    /// Whether a file that `holder` needs has yet to load or fail.
    pub fn is_loading_for(&self, holder: Holder) -> bool {
        let mut keys = self.held.get(&holder).into_iter().flatten();
        keys.any(|key| matches!(self.get(key), Err(Unavailable::Loading)))
    }

    /// The files that are being read, or wait their turn.
    pub fn loading(&self) -> impl Iterator<Item = &PathBuf> {
        self.importers.unfinished().map(|key| &key.source.path)
    }

    /// Why saved files were not taken.
    pub fn refusals(&self) -> impl Iterator<Item = &String> {
        (self.entries.values()).filter_map(|entry| entry.refused.as_ref())
    }

    /// The files that the document names and that are not there, or are no longer, sorted.
    pub fn missing(&self) -> Vec<PathBuf> {
        let is_named = |entry: &&Entry| {
            matches!(
                entry.holders.first(),
                Some(Holder::Part(_) | Holder::NamedEffects)
            )
        };
        let paths = self.entries.values().filter(is_named);
        let paths = BTreeSet::from_iter(paths.flat_map(|entry| &entry.missing));
        paths.into_iter().cloned().collect()
    }

    /// Every file on disk that has been read, textures included.
    pub fn files(&self) -> Vec<PathBuf> {
        let paths = self.entries.values().flat_map(|entry| entry.stamps.paths());
        paths.cloned().collect()
    }

    /// For a command with no show: waits until all of these have loaded or failed.
    pub fn load(&mut self, keys: Vec<Key>) -> anyhow::Result<()> {
        self.hold(Holder::CommandLine, keys);
        while self.is_loading_for(Holder::CommandLine) {
            anyhow::ensure!(!interrupt::requested(), "interrupted");
            self.poll();
            std::thread::sleep(Duration::from_millis(5));
        }
        Ok(())
    }

    /// Never waits. Returns the parts of the document for which a file has loaded or failed.
    pub fn poll(&mut self) -> Vec<Part> {
        for key in std::mem::take(&mut self.released) {
            if (self.entries.get(&key)).is_some_and(|entry| entry.holders.is_empty()) {
                self.entries.remove(&key);
                self.watcher.iter().for_each(|it| it.forget(key.clone()));
            }
        }
        for key in self.watcher.iter().flat_map(Watcher::saved) {
            self.importers.request(key);
        }
        let stamps = |key: &Key| Some(self.entries.get(key)?.stamps.clone());
        let mut changed = Vec::new();
        for (key, outcome) in self.importers.poll(stamps) {
            let holders = self
                .entries
                .get(&key)
                .into_iter()
                .flat_map(|it| &it.holders);
            changed.extend(holders.filter_map(|holder| match holder {
                Holder::Part(part) => Some(*part),
                _ => None,
            }));
            self.take(key, outcome);
            self.revision += 1;
        }
        changed
    }

    fn take(&mut self, key: Key, outcome: Outcome) {
        let Some(entry) = self.entries.get_mut(&key) else {
            return;
        };
        let path = key.source.path.display();
        let old = entry.asset.as_ref().ok();
        let result = outcome.asset.and_then(|new| match old {
            Some(old) if new.summary.incomplete && !old.summary.incomplete => Err(format!(
                "{path}: looks half-written ({})",
                new.summary.warnings.join("; ")
            )),
            _ => Ok(new),
        });
        match result {
            Ok(asset) => {
                if old.is_some() {
                    log::note(format_args!("reloaded {path}"));
                }
                self.warnings.extend(
                    asset
                        .summary
                        .warnings
                        .iter()
                        .map(|warning| format!("{path}: {warning}")),
                );
                (entry.asset, entry.refused) = (Ok(asset), None);
            }
            Err(message) if old.is_some() => {
                log::warn(format_args!(
                    "{message}\nThe show goes on with the earlier version."
                ));
                entry.refused = Some(message);
            }
            Err(message) => entry.asset = Err(Unavailable::Failed(message)),
        }
        (entry.stamps, entry.missing) = (outcome.stamps.clone(), outcome.missing);
        if let Some(watcher) = &self.watcher {
            watcher.watch(key, outcome.stamps);
        }
    }
}

fn wrong_kind(source: &Source, wanted: &str) -> Unavailable {
    Unavailable::Failed(format!(
        "{}: this is not {wanted}. Name another file",
        source.path.display()
    ))
}
