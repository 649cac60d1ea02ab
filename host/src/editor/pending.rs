//! Edits that wait for their files. Each is made whole once they have loaded, or not at all.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use troupe_document::{
    Document, Edit, GlobalKey, Lips, ModelKey, Part, Source, Target, describe, difference, relocate,
};
use troupe_protocol::import::{Project, Wanted};

use super::command::Recipient;
use super::opening::{self, Opened};
use crate::contents::Incoming;
use crate::library::{Holder, Key, Kind, Library, Unavailable};
use crate::project;
use crate::request::Reply;
use crate::task::Task;

/// A file that an edit names, and what it has to be.
pub(super) enum Need {
    Model(Source),
    Motion(Source),
    ViewMotion(Source),
    Picture(Source),
    Music(Source),
    Voice(Source),
    Panorama(Source),
    Lut(Source),
    Video(Source),
    Effect(Source),
}

impl Need {
    /// A file that the edited part already names is left out, so that one which is missing does not
    /// stand in the way of changing the others.
    pub fn all_of(edit: &Edit, library: &Library) -> Vec<Self> {
        let mut needs = Vec::new();
        for edit in edit.parts() {
            let (model, motions) = edit.model_files();
            let part = match edit {
                Edit::Model(id, _) => Some(Holder::Part(Part::Model(*id))),
                _ => None,
            };
            let is_old = |file: &Source| {
                part.is_some_and(|part| library.is_held_by(part, &Key::new(file, Wanted::Motion)))
            };
            needs.extend(model.cloned().map(Self::Model));
            let is_new = |file: &&Source| {
                !library.is_held_by(Holder::NamedEffects, &Key::new(file, Wanted::Effect))
            };
            needs.extend(
                edit.effect_files()
                    .into_iter()
                    .filter(is_new)
                    .cloned()
                    .map(Self::Effect),
            );
            needs.extend(
                motions
                    .into_iter()
                    .filter(|it| !is_old(it))
                    .cloned()
                    .map(Self::Motion),
            );
            needs.extend(match edit {
                Edit::Global(GlobalKey::CameraMotion(file) | GlobalKey::LightMotion(file)) => {
                    file.clone().map(Self::ViewMotion)
                }
                Edit::Global(GlobalKey::BackgroundPicture(file)) => file.clone().map(Self::Picture),
                Edit::Model(_, ModelKey::Lips(Some(Lips::File(file)))) => {
                    Some(Self::Voice(file.clone()))
                }
                Edit::Global(GlobalKey::Sky(file)) => file.clone().map(Self::Panorama),
                Edit::Global(GlobalKey::Lut(file)) => file.clone().map(Self::Lut),
                Edit::Global(GlobalKey::VideoFile(file)) => file.clone().map(Self::Video),
                Edit::Global(GlobalKey::AudioFile(file)) => Some(Self::Music(file.clone())),
                Edit::Global(GlobalKey::Audio(audio)) => {
                    audio.clone().map(|it| Self::Music(it.file))
                }
                _ => None,
            });
        }
        needs.retain(
            |need| !matches!(need, Self::Motion(it) | Self::ViewMotion(it) if it.edited.is_some()),
        );
        needs
    }

    fn keys(&self) -> Vec<Key> {
        match self {
            Self::Model(file) => vec![Key::new(file, Wanted::Model)],
            Self::Motion(file) | Self::ViewMotion(file) => vec![Key::new(file, Wanted::Motion)],
            Self::Picture(file) => vec![Key::new(file, Wanted::Picture)],
            Self::Panorama(file) => vec![Key::new(file, Wanted::Panorama)],
            Self::Lut(file) => vec![Key::new(file, Wanted::Lut)],
            Self::Video(file) => vec![Key::new(file, Wanted::Video)],
            Self::Effect(file) => vec![Key::new(file, Wanted::Effect)],
            Self::Music(file) => Key::of_music(file).into(),
            Self::Voice(file) => [Key::new(file, Wanted::Lips)]
                .into_iter()
                .chain(Key::of_music(file))
                .collect(),
        }
    }

    pub fn check(&self, library: &Library) -> Result<(), Unavailable> {
        match self {
            Self::Model(file) => library.model(file).map(drop),
            Self::Motion(file) => library.motion(file).map(drop),
            Self::ViewMotion(file) => library.view_motion(file).map(drop),
            Self::Picture(file) => library.picture(file).map(drop),
            Self::Panorama(file) => library.panorama(file).map(drop),
            Self::Lut(file) => library.lut(file).map(drop),
            Self::Video(file) => library.video(file).map(drop),
            Self::Effect(file) => library.effect(file).map(drop),
            Self::Voice(file) => library
                .lips(file)
                .and(library.music(file, Wanted::Sound))
                .map(drop),
            Self::Music(file) => (library.music(file, Wanted::Sound))
                .or_else(|problem| match problem {
                    Unavailable::Loading => Err(problem),
                    Unavailable::Failed(_) => library.music(file, Wanted::Anything),
                })
                .map(drop),
        }
    }
}

pub(super) enum Work {
    Edit(Edit, Vec<Need>),
    Open(Vec<Incoming>, Recipient),
    Locate(Task<Result<HashMap<PathBuf, PathBuf>>>),
    /// An edit that takes a while to work out, with its name.
    Derive(String, Task<Result<Edit>>),
}

impl Work {
    pub fn locate(place: PathBuf, missing: Vec<PathBuf>) -> Self {
        Self::Locate(Task::start(move || {
            let (found, shown) = (relocate(&missing, &place), place.display());
            ensure!(!missing.is_empty(), "no file of the scene is missing");
            ensure!(
                !found.is_empty(),
                "{shown}: none of the missing files is in this folder, or several have its name. Choose the file itself"
            );
            Ok(found)
        }))
    }

    fn keys(&self, library: &Library) -> Vec<Key> {
        match self {
            Self::Edit(_, needs) => needs.iter().flat_map(Need::keys).collect(),
            // Music is waited for until it is decoded, or the dance would begin without it.
            Self::Open(files, _) => (files.iter())
                .flat_map(|file| {
                    let [anything, sound] = Key::of_music(&Source::file(file.path.clone()));
                    let is_music = library
                        .get(&anything)
                        .is_ok_and(|it| matches!(it.kind, Kind::Music));
                    std::iter::once(anything).chain(is_music.then_some(sound))
                })
                .collect(),
            Self::Locate(_) | Self::Derive(..) => Vec::new(),
        }
    }
}

struct Entry {
    number: u64,
    work: Work,
    /// Its name in the history, if that is not to be told from the edit.
    name: Option<String>,
    reply: Reply,
    /// The keys that later commands have set meanwhile. It leaves those alone.
    overtaken: HashSet<Target>,
}

/// An edit whose wait is over.
pub(super) struct Ready {
    pub reply: Reply,
    pub name: String,
    pub edit: Edit,
    /// What to answer if the edit is accepted. Files that are opened together may fail in part.
    pub outcome: Result<Option<String>>,
    pub opened: bool,
    /// That of a project, which replaces the show.
    pub scene: Option<Result<Document>>,
}

#[derive(Default)]
pub(super) struct PendingEdits {
    /// Oldest first.
    entries: Vec<Entry>,
    /// They were for a show that has been replaced.
    abandoned: Vec<Entry>,
    made: u64,
}

impl PendingEdits {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.abandoned.is_empty()
    }

    pub fn push(&mut self, work: Work, reply: Reply) {
        self.made += 1;
        self.entries.push(Entry {
            number: self.made,
            work,
            name: None,
            reply,
            overtaken: HashSet::new(),
        });
    }

    /// For an edit that was asked for after all that are waiting, and has been made before them.
    pub fn overtake(&mut self, edit: &Edit) {
        overtake(&mut self.entries, edit);
    }

    pub fn abandon(&mut self) {
        self.abandoned.append(&mut self.entries);
    }

    /// Lets go of their files, and returns those who were waiting for them.
    pub fn take_abandoned(&mut self, library: &mut Library) -> Vec<Reply> {
        let cancel = |entry: Entry| {
            library.hold(Holder::Edit(entry.number), Vec::new());
            entry.reply
        };
        self.abandoned.drain(..).map(cancel).collect()
    }

    /// Never waits. Files that were opened take their turn, so that a dance finds the model that was
    /// dropped before it.
    pub fn poll(&mut self, document: &Document, library: &mut Library) -> Option<Ready> {
        let mut ready = None;
        for (index, entry) in self.entries.iter_mut().enumerate() {
            let failure = entry.follow_task(document, library).err();
            let holder = Holder::Edit(entry.number);
            library.hold(holder, entry.work.keys(library));
            let is_due = match entry.work {
                Work::Edit(..) => true,
                Work::Open(..) => index == 0,
                Work::Locate(_) | Work::Derive(..) => failure.is_some(),
            };
            if is_due && !library.is_loading_for(holder) {
                ready = Some((index, failure));
                break;
            }
        }
        let (index, failure) = ready?;
        let entry = self.entries.remove(index);
        library.hold(Holder::Edit(entry.number), Vec::new());
        let ready = entry.finish(failure, document, library);
        overtake(&mut self.entries[..index], &ready.edit);
        Some(ready)
    }
}

fn overtake(entries: &mut [Entry], edit: &Edit) {
    for entry in entries {
        entry.overtaken.extend(edit.targets());
    }
}

impl Entry {
    /// Turns the outcome of its task, once there is one, into an edit.
    fn follow_task(&mut self, document: &Document, library: &Library) -> Result<()> {
        let (name, edit) = match &self.work {
            Work::Locate(task) if let Some(found) = task.result() => {
                ("Find missing files".into(), relocation(&found?, document))
            }
            Work::Derive(name, task) if let Some(edit) = task.result() => (name.clone(), edit?),
            _ => return Ok(()),
        };
        let needs = Need::all_of(&edit, library);
        (self.name, self.work) = (Some(name), Work::Edit(edit, needs));
        Ok(())
    }

    fn finish(
        self,
        failure: Option<anyhow::Error>,
        document: &Document,
        library: &Library,
    ) -> Ready {
        let nothing = Edit::Batch(Vec::new());
        let mut scene = None;
        let (name, edit, outcome) = match &self.work {
            Work::Open(files, _) if let Some((name, project)) = project_among(files, library) => {
                scene = Some(project::document_of(project));
                (format!("Open {name}"), nothing, Ok(Vec::new()))
            }
            Work::Edit(edit, needs) => {
                let name = self.name.unwrap_or_else(|| describe(edit, document));
                match needs.iter().try_for_each(|need| need.check(library)) {
                    Ok(()) => (name, edit.clone(), Ok(Vec::new())),
                    Err(problem) => (name, nothing, Err(problem.into())),
                }
            }
            Work::Open(files, to) => open(files, to, document, library),
            Work::Locate(_) | Work::Derive(..) => {
                (String::new(), nothing, failure.map_or(Ok(Vec::new()), Err))
            }
        };
        let allowed = edit.without(&self.overtaken);
        let told = |mut notes: Vec<String>| {
            if allowed.parts().len() < edit.parts().len() {
                notes.push(format!(
                    "{name}: what was changed while it loaded was left as it is"
                ));
            }
            (!notes.is_empty()).then(|| notes.join("\n"))
        };
        Ready {
            outcome: outcome.map(told),
            opened: matches!(self.work, Work::Open(..)),
            scene,
            reply: self.reply,
            name,
            edit: allowed,
        }
    }
}

/// With its name. Whatever else lay in its folder is its own.
fn project_among<'a>(files: &[Incoming], library: &'a Library) -> Option<(&'a str, &'a Project)> {
    let mut named = files.iter().filter(|it| !it.optional);
    let only = named.next().filter(|_| named.next().is_none())?;
    let asset = library
        .get(&Key::new(
            &Source::file(only.path.clone()),
            Wanted::Anything,
        ))
        .ok()?;
    match &asset.kind {
        Kind::Project(project) => Some((&asset.summary.file_name, project)),
        _ => None,
    }
}

fn relocation(found: &HashMap<PathBuf, PathBuf>, document: &Document) -> Edit {
    let moved = document.map_sources(|source| {
        if let Some(path) = found.get(&source.path).filter(|_| source.is_on_disk()) {
            source.path.clone_from(path);
        }
    });
    difference(document, &moved)
}

/// Those that have loaded are used even if others have failed.
fn open(
    files: &[Incoming],
    to: &Recipient,
    document: &Document,
    library: &Library,
) -> (String, Edit, Result<Vec<String>>) {
    let (mut opened, mut errors) = (Vec::new(), Vec::new());
    for &Incoming { ref path, optional } in files {
        let file = Source::file(path.clone());
        match library.get(&Key::new(&file, Wanted::Anything)) {
            Ok(asset) => opened.push(Opened {
                file,
                asset,
                optional,
            }),
            Err(problem) => errors.push(problem.to_string()),
        }
    }
    let first = opened.first().and_then(|first| first.file.path.file_name());
    let first = first.unwrap_or_default().display();
    let name = match opened.len() {
        0 | 1 => format!("Open {first}"),
        count => format!("Open {first} and {} more", count - 1),
    };
    let outcome = opening::open(&opened, to, document, library);
    errors.extend(outcome.error);
    let told = match errors.is_empty() {
        true => Ok(outcome.notes),
        false => Err(anyhow!(errors.join("\n"))),
    };
    (name, outcome.edit, told)
}
