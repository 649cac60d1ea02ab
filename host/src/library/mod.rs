//! The files of a show: imported once each, shared by all who use them, and reloaded when saved.

mod asset;
mod crowd;
mod job;
mod own_clips;
mod watcher;

use std::collections::{HashMap, VecDeque};
use std::io;
use std::sync::Arc;
use std::time::Duration;

use troupe_protocol::import::{Recipe, Wanted};
use troupe_protocol::os;
use troupe_protocol::pack::{Sound, Textures};

pub use self::asset::{Asset, Kind, ModelAsset, MotionAsset, union};
pub use self::crowd::CrowdAsset;
use self::job::{Job, Outcome};
pub use self::watcher::{Stamps, Watcher};
use crate::backend::Backend;
use crate::graveyard::Graveyard;
use crate::scene::Source;
use crate::{interrupt, log};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    source: Source,
    wanted: Wanted,
    /// For a crowd.
    recipe: Option<Recipe>,
}

/// Why a file is not to be had.
#[derive(Clone, PartialEq)]
pub enum Unavailable {
    Loading,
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
}

struct Entry {
    asset: Result<Asset, Unavailable>,
    /// Why the latest save was not taken.
    refused: Option<String>,
    stamps: Stamps,
    used: bool,
}

pub struct Library {
    entries: HashMap<Key, Entry>,
    queue: VecDeque<Key>,
    jobs: Vec<Job>,
    max_jobs: usize,
    watcher: Option<Watcher<Key>>,
    backend: Backend,
    drawn: bool,
    /// What importers repaired, until somebody takes it to show.
    pub warnings: Vec<String>,
    /// Whether children can be started; unknown until the first attempt.
    has_processes: Option<bool>,
}

impl Library {
    pub fn new(backend: Backend, drawn: bool, reloads: bool) -> io::Result<Self> {
        Ok(Self {
            entries: HashMap::new(),
            queue: VecDeque::new(),
            jobs: Vec::new(),
            max_jobs: std::thread::available_parallelism()
                .map_or(2, |cores| cores.get().clamp(2, 8)),
            watcher: reloads.then(Watcher::start).transpose()?,
            backend,
            drawn,
            warnings: Vec::new(),
            has_processes: None,
        })
    }

    pub fn has_processes(&self) -> bool {
        self.has_processes != Some(false)
    }

    /// Asking for a file starts its import, and keeps it through the next `sweep`.
    pub fn get(&mut self, source: &Source, wanted: Wanted) -> Result<Asset, Unavailable> {
        self.fetch(Key {
            source: source.clone(),
            wanted,
            recipe: None,
        })
    }

    fn fetch(&mut self, key: Key) -> Result<Asset, Unavailable> {
        let entry = self.entries.entry(key).or_insert_with_key(|key| {
            self.queue.push_back(key.clone());
            Entry {
                asset: Err(Unavailable::Loading),
                refused: None,
                stamps: Stamps::default(),
                used: true,
            }
        });
        entry.used = true;
        entry.asset.clone()
    }

    pub fn model(&mut self, source: &Source) -> Result<Arc<ModelAsset>, Unavailable> {
        match self.get(source, Wanted::Model)?.kind {
            Kind::Model(model) => Ok(model),
            _ => Err(wrong_kind(source, "a model")),
        }
    }

    pub fn motion(&mut self, source: &Source) -> Result<Arc<MotionAsset>, Unavailable> {
        match self.get(source, Wanted::Motion)?.kind {
            Kind::Motion(motion) => Ok(motion),
            _ => Err(wrong_kind(source, "a motion")),
        }
    }

    pub fn picture(&mut self, source: &Source) -> Result<Arc<Textures>, Unavailable> {
        match self.get(source, Wanted::Picture)?.kind {
            Kind::Picture(picture) => Ok(picture),
            _ => Err(wrong_kind(source, "a picture")),
        }
    }

    /// Where the music really lies, and its sound if that is what is wanted.
    pub fn music(
        &mut self,
        source: &Source,
        wanted: Wanted,
    ) -> Result<(std::path::PathBuf, Option<Sound>), Unavailable> {
        let Asset { kind, summary } = self.get(source, wanted)?;
        let file = summary.sources.first().unwrap_or(&source.path).clone();
        match kind {
            Kind::Music => Ok((file, None)),
            Kind::Sound(sound) => Ok((file, Some(sound))),
            _ => Err(wrong_kind(source, "music (WAV, MP3, M4A, Ogg or FLAC)")),
        }
    }

    /// Files an asset that was asked for as anything under what it turned out to be.
    pub fn refile(&mut self, source: &Source, wanted: Wanted) {
        let [from, to] = [Wanted::Anything, wanted].map(|wanted| Key {
            source: source.clone(),
            wanted,
            recipe: None,
        });
        if let Some(entry) = self.entries.remove(&from) {
            if let Some(watcher) = &self.watcher {
                watcher.forget(from);
                watcher.watch(to.clone(), entry.stamps.clone());
            }
            self.entries.insert(to, entry);
        }
    }

    /// The files that are being read, or wait their turn.
    pub fn loading(&self) -> impl Iterator<Item = &std::path::PathBuf> {
        let keys = self.jobs.iter().map(|job| &job.key).chain(&self.queue);
        keys.map(|key| &key.source.path)
    }

    /// The files on disk that have been read, textures included.
    pub fn files(&self) -> impl Iterator<Item = &std::path::PathBuf> {
        self.entries.values().flat_map(|entry| entry.stamps.paths())
    }

    /// Why saved files were not taken.
    pub fn refusals(&self) -> impl Iterator<Item = &String> {
        self.entries
            .values()
            .filter_map(|entry| entry.refused.as_ref())
    }

    /// Lets go of all that nobody has asked for since the last sweep.
    pub fn sweep(&mut self) {
        for (key, _) in self
            .entries
            .extract_if(|_, entry| !std::mem::take(&mut entry.used))
        {
            if let Some(watcher) = &self.watcher {
                watcher.forget(key);
            }
        }
    }

    /// For a command with no show: imports until `ask` has all that it needs.
    pub fn wait_for<T>(
        &mut self,
        mut ask: impl FnMut(&mut Self) -> Result<T, Unavailable>,
    ) -> anyhow::Result<T> {
        let mut graveyard = Graveyard::default();
        loop {
            match ask(self) {
                Ok(found) => return Ok(found),
                Err(Unavailable::Failed(error)) => anyhow::bail!(error),
                Err(Unavailable::Loading) => {
                    anyhow::ensure!(!interrupt::requested(), "interrupted")
                }
            }
            self.poll(&mut graveyard);
            std::thread::sleep(Duration::from_millis(5));
        }
    }

    /// Never waits. Returns whether any answer of `get` has changed.
    pub fn poll(&mut self, graveyard: &mut Graveyard) -> bool {
        for key in self.watcher.iter().flat_map(Watcher::saved) {
            if !self.queue.contains(&key) {
                self.queue.push_back(key);
            }
        }
        let done: Vec<Job> = self.jobs.extract_if(.., Job::is_done).collect();
        let mut changed = !done.is_empty();
        for job in done {
            let key = job.key.clone();
            let (outcome, child) = job.finish();
            child.into_iter().for_each(|child| graveyard.bury(child));
            self.take(key, outcome);
        }
        while self.jobs.len() < self.max_jobs
            && let Some(next) = self
                .queue
                .iter()
                .position(|key| self.jobs.iter().all(|job| job.key != *key))
            && let Some(key) = self.queue.remove(next)
        {
            let Some(stamps) = self.entries.get(&key).map(|entry| entry.stamps.clone()) else {
                continue;
            };
            match self.start(&key, &stamps) {
                Ok(job) => self.jobs.push(job),
                Err(error) => {
                    let message = format!(
                        "{}: cannot start the importer: {}",
                        key.source.path.display(),
                        os::explain(&error)
                    );
                    self.take(key, (Err(message), stamps));
                    changed = true;
                }
            }
        }
        changed
    }

    fn start(&mut self, key: &Key, stamps: &Stamps) -> io::Result<Job> {
        if self.has_processes() {
            let job = Job::in_child(key.clone(), stamps.clone(), self.drawn);
            match (&job, *self.has_processes.get_or_insert(job.is_ok())) {
                (Err(error), false) => log::warn(format_args!(
                    "no process can be started ({}), so files are read and models are simulated \
                     in this process, where a bad one can stall or end the show",
                    os::explain(error)
                )),
                _ => return job,
            }
        }
        Job::in_this_process(key.clone(), stamps.clone(), self.drawn, self.backend)
    }

    fn take(&mut self, key: Key, (result, stamps): Outcome) {
        let Some(entry) = self.entries.get_mut(&key) else {
            return;
        };
        let path = key.source.path.display();
        let old = entry.asset.as_ref().ok();
        let result = result.and_then(|new| match old {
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
        entry.stamps = stamps.clone();
        if let Some(watcher) = &self.watcher {
            watcher.watch(key, stamps);
        }
    }
}

fn wrong_kind(source: &Source, wanted: &str) -> Unavailable {
    Unavailable::Failed(format!(
        "{}: this is not {wanted}. Name another file",
        source.path.display()
    ))
}
