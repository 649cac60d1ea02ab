//! Finds plugins by name, and notices when one is rebuilt.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::PathBuf;

use troupe_document::PluginName;

use crate::supervisor::Program;
use crate::watcher::{Stamps, Watcher};

const PREFIX: &str = "troupe-plugin-";
const BUILT_IN: [(&str, &[&str]); 1] = [("vmc", &["worker", "vmc"])];

/// Beside this program, and then along `PATH`.
fn folders() -> Vec<PathBuf> {
    let beside = std::env::current_exe()
        .ok()
        .and_then(|own| Some(own.parent()?.to_owned()));
    let path = std::env::var_os("PATH").unwrap_or_default();
    // A relative entry would let a stranger's folder supply the program.
    beside
        .into_iter()
        .chain(std::env::split_paths(&path))
        .filter(|folder| folder.is_absolute())
        .collect()
}

pub fn is_built_in(name: &str) -> bool {
    BUILT_IN.iter().any(|(own, _)| *own == name)
}

fn locate(name: &str) -> Option<Program> {
    if let Some((_, arguments)) = BUILT_IN.iter().find(|(own, _)| *own == name) {
        return Some(Program::Own(arguments));
    }
    let folders = std::env::join_paths(folders()).ok()?;
    let mut found = which::which_in_global(format!("{PREFIX}{name}"), Some(folders)).ok()?;
    found.next().map(|path| Program::Plugin { path, build: 0 })
}

pub fn installed() -> BTreeMap<String, Program> {
    let name = |entry: std::fs::DirEntry| {
        let name = entry.path().file_stem()?.to_str()?.to_owned();
        PluginName::try_from(name.strip_prefix(PREFIX)?.to_owned()).ok()
    };
    let folders = folders().into_iter().flat_map(|folder| folder.read_dir());
    let names = folders.flatten().flatten().filter_map(name);
    names
        .map(|name| name.0)
        .chain(BUILT_IN.map(|(name, _)| name.into()))
        .filter_map(|name| locate(&name).map(|program| (name, program)))
        .collect()
}

pub fn find(name: &str) -> Result<Program, String> {
    locate(name).ok_or(format!(
        "the plugin \"{name}\" is not installed. Put the program {PREFIX}{name} beside troupe, or on the PATH"
    ))
}

/// The plugins of a show, and how often each has been rebuilt during it.
pub struct Plugins {
    builds: HashMap<PathBuf, u64>,
    watcher: Option<Watcher<PathBuf>>,
}

impl Plugins {
    pub fn new(reloads: bool) -> io::Result<Self> {
        Ok(Self {
            builds: HashMap::new(),
            watcher: reloads.then(Watcher::start).transpose()?,
        })
    }

    pub fn find(&mut self, name: &str) -> Result<Program, String> {
        let mut program = find(name)?;
        if let (Program::Plugin { path, build }, Some(watcher)) = (&mut program, &self.watcher) {
            *build = *self.builds.entry(path.clone()).or_insert_with(|| {
                watcher.watch(path.clone(), Stamps::of(path));
                0
            });
        }
        Ok(program)
    }

    /// Never waits. Returns whether any answer of `find` has changed.
    pub fn poll(&mut self) -> bool {
        let mut changed = false;
        for path in self.watcher.iter().flat_map(Watcher::saved) {
            *self.builds.entry(path).or_default() += 1;
            changed = true;
        }
        changed
    }
}
