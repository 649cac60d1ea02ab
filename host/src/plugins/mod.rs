//! Plugins: how they are found, and the `troupe plugin` command.

mod check;
mod latency;

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use troupe_protocol::printable;

use crate::backend::Backend;
use crate::library::{Stamps, Watcher};
use crate::scene;
use crate::supervisor::Program;

const PREFIX: &str = "troupe-plugin-";
const BUILT_IN: [(&str, &[&str]); 1] = [("vmc", &["worker", "vmc"])];

#[derive(clap::Subcommand)]
pub enum PluginCommand {
    /// Show the plugins that are installed, and where
    List,
    /// Test a plugin against the protocol, and explain what fails
    Check(check::CheckArgs),
    /// Measure how soon a live plugin's answer is shown
    Latency,
    /// The other end of that
    #[command(hide = true)]
    Echo {
        #[arg(long)]
        live: bool,
    },
}

pub fn run(command: PluginCommand, backend: Backend) -> Result<ExitCode> {
    match command {
        PluginCommand::List => list()?,
        PluginCommand::Check(args) => check::run(args, backend)?,
        PluginCommand::Latency => latency::measure(backend)?,
        PluginCommand::Echo { live } => return Ok(latency::echo(live)),
    }
    Ok(ExitCode::SUCCESS)
}

fn list() -> io::Result<()> {
    let installed = installed();
    let width = installed.keys().map(String::len).max().unwrap_or(0);
    for (name, program) in installed {
        let place = match program {
            Program::Own(_) => "built in".into(),
            Program::Plugin { path, .. } => printable(&path.to_string_lossy()),
        };
        writeln!(io::stdout(), "{name:width$}  {place}")?;
    }
    Ok(())
}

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

fn locate(name: &str) -> Option<Program> {
    if let Some((_, arguments)) = BUILT_IN.iter().find(|(own, _)| *own == name) {
        return Some(Program::Own(arguments));
    }
    let folders = std::env::join_paths(folders()).ok()?;
    let mut found = which::which_in_global(format!("{PREFIX}{name}"), Some(folders)).ok()?;
    found.next().map(|path| Program::Plugin { path, build: 0 })
}

fn installed() -> BTreeMap<String, Program> {
    let name = |entry: std::fs::DirEntry| {
        let name = entry.path().file_stem()?.to_str()?.to_owned();
        scene::PluginName::try_from(name.strip_prefix(PREFIX)?.to_owned()).ok()
    };
    let folders = folders().into_iter().flat_map(|folder| folder.read_dir());
    let names = folders.flatten().flatten().filter_map(name);
    names
        .map(|name| name.0)
        .chain(BUILT_IN.map(|(name, _)| name.into()))
        .filter_map(|name| locate(&name).map(|program| (name, program)))
        .collect()
}

fn find(name: &str) -> Result<Program, String> {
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
                let mut stamps = Stamps::default();
                stamps.include([path.clone()]);
                watcher.watch(path.clone(), stamps);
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
