//! Looks into folders and archives, by way of an importer child. All of it waits.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use troupe_protocol::import::{Inventory, Wanted};
use troupe_protocol::os;

/// A folder with more motions or songs than this is a collection, and none of them is meant.
const MOST_COMPANIONS: usize = 8;

/// A file that is to be brought into the show.
#[derive(Clone)]
pub struct Incoming {
    pub path: PathBuf,
    /// It only lay in a folder that was named, and is used if it is the one of its kind there.
    pub optional: bool,
}

/// What a path that the user gave stands for.
#[derive(Clone)]
pub struct Found {
    pub path: PathBuf,
    /// If there are several, the user has to pick one of these paths within it.
    pub choices: Vec<String>,
    /// The motions and the music in a folder.
    companions: Vec<PathBuf>,
    /// A folder with no model stands for its companions alone.
    has_own: bool,
}

impl Found {
    pub fn at(path: PathBuf) -> Self {
        let mut found = Self {
            path,
            choices: Vec::new(),
            companions: Vec::new(),
            has_own: true,
        };
        if !found.path.is_dir() {
            if troupe_document::has_extension(&found.path, &ARCHIVES) {
                found.choices = read(&found.path).choices;
            }
        } else if let [scene] = &scenes_in(&found.path)[..] {
            found.path.clone_from(scene);
        } else {
            found.look_into_folder();
        }
        found
    }

    fn look_into_folder(&mut self) {
        let Inventory {
            choices, contents, ..
        } = read(&self.path);
        let all = |kind| contents.iter().filter(move |(_, own)| *own == kind);
        for kind in [Wanted::Motion, Wanted::Sound] {
            let few = all(kind).take_while(|_| all(kind).count() <= MOST_COMPANIONS);
            (self.companions).extend(few.map(|(name, _)| self.path.join(name)));
        }
        self.has_own = self.companions.is_empty() || all(Wanted::Model).next().is_some();
        match &choices[..] {
            _ if !self.has_own => {}
            [only] => self.choose(only),
            _ => self.choices = choices,
        }
    }

    pub fn choose(&mut self, choice: &str) {
        self.path.push(choice.trim_start_matches('/'));
        self.choices.clear();
    }

    pub fn into_incoming(self) -> impl Iterator<Item = Incoming> {
        let own = self.has_own.then_some((self.path, false));
        let companions = self.companions.into_iter().map(|path| (path, true));
        (own.into_iter().chain(companions)).map(|(path, optional)| Incoming { path, optional })
    }
}

pub const ARCHIVES: [&str; 5] = ["zip", "7z", "rar", "lzh", "lha"];

/// A scene or an MMD project does, and any other file is added to it.
pub fn replaces_the_show(file: &Path) -> bool {
    troupe_document::is_scene(file) || troupe_document::has_extension(file, &["pmm"])
}

fn scenes_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let paths = entries.map(|entry| entry.path());
    paths
        .filter(|path| troupe_document::is_scene(path))
        .collect()
}

/// What cannot be read has no contents; its import says why.
pub fn read(file: &Path) -> Inventory {
    let read = || {
        let mut command = os::own_program().ok()?;
        command.args(["worker", "inventory", "--"]).arg(file);
        let output = command.stdin(Stdio::null()).output().ok()?;
        serde_json::from_slice(&output.stdout).ok()
    };
    read().unwrap_or_default()
}
