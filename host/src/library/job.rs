//! One import: a short-lived child, and a thread that takes in what it sends.

use std::ffi::OsString;
use std::io::{self, BufReader, PipeReader, Read};
use std::path::PathBuf;
use std::process::Stdio;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use troupe_protocol::import::{self, CrowdMotions, Received};
use troupe_protocol::os::{self, Child, Ending, Limits};

use super::asset::Asset;
use super::key::Key;
use crate::backend::Backend;
use crate::threads;
use crate::watcher::Stamps;

const IMPORTER_LIMITS: Limits = Limits {
    memory_bytes: import::MEMORY_CAP,
};
const TIME_LIMIT: Duration = Duration::from_secs(120);
const MAX_LOG_BYTES: u64 = 300;

pub struct Outcome {
    pub asset: Result<Asset, String>,
    /// The state of its files as it read them.
    pub stamps: Stamps,
    /// The files that it names and that are not there.
    pub missing: Vec<PathBuf>,
}

impl Outcome {
    pub fn failure(message: String, stamps: Stamps) -> Self {
        Self {
            asset: Err(message),
            stamps,
            missing: Vec::new(),
        }
    }
}

/// The outer error is the importer's own failure, and the inner is what it found wrong with the file.
type Answer = io::Result<Result<Asset, String>>;

pub struct Job {
    pub key: Key,
    child: Option<Child>,
    began: Instant,
    thread: JoinHandle<(Answer, Stamps, Vec<PathBuf>)>,
}

impl Job {
    pub fn in_child(key: Key, known: Stamps, drawn: bool) -> io::Result<Self> {
        let (packs, packs_end) = io::pipe()?;
        let (log, log_end) = io::pipe()?;
        let mut command = os::own_program()?;
        command.args(["worker", "import", "--wanted", key.wanted.name()]);
        command
            .args(key.source.built_in.then_some("--built-in"))
            .args(key.crowd.iter().flat_map(crowd_arguments))
            .arg("--")
            .arg(&key.source.path);
        command
            .env("RUST_BACKTRACE", "0")
            .stdin(Stdio::null())
            .stdout(packs_end)
            .stderr(log_end);
        let child = Child::spawn(command, IMPORTER_LIMITS)?;
        let finish = finisher(&key, drawn);
        Self::start(key, Some(child), known, move || {
            receive_from_child(packs, log, finish)
        })
    }

    pub fn in_this_process(
        key: Key,
        known: Stamps,
        drawn: bool,
        backend: Backend,
    ) -> io::Result<Self> {
        let Key {
            source,
            wanted,
            crowd,
        } = key.clone();
        let finish = finisher(&key, drawn);
        Self::start(key, None, known, move || {
            let mut stream = Vec::new();
            import::send(
                match crowd {
                    Some(crowd) => (backend.bake)(&source.path, source.built_in, &crowd),
                    None => (backend.import)(&source.path, source.built_in, wanted),
                },
                &mut stream,
            )?;
            Ok(import::receive(&mut &stream[..])?.map(finish))
        })
    }

    fn start(
        key: Key,
        child: Option<Child>,
        mut stamps: Stamps,
        receive: impl FnOnce() -> Answer + Send + 'static,
    ) -> io::Result<Self> {
        let mut paths = key.paths();
        let thread = threads::spawn("import", move || {
            os::yield_this_thread();
            stamps.include(paths.iter().cloned());
            // Taken before the files are read, so that a save during the import is noticed.
            stamps.refresh();
            let result = receive();
            if let Ok(Ok(asset)) = &result {
                stamps.include(asset.summary.sources.iter().cloned());
            }
            let failed = !matches!(result, Ok(Ok(_)));
            paths.retain(|path| failed && troupe_document::is_missing(path));
            (result, stamps, paths)
        })?;
        Ok(Self {
            key,
            child,
            began: Instant::now(),
            thread,
        })
    }

    /// Never waits.
    pub fn is_done(&mut self) -> bool {
        if let Some(child) = &mut self.child
            && (self.began.elapsed() > TIME_LIMIT || child.ending() == Some(Ending::Stopped))
        {
            child.kill();
        }
        self.thread.is_finished()
    }

    /// Also gives back the child, to be reaped.
    pub fn finish(mut self) -> (Outcome, Option<Child>) {
        let path = self.key.source.path.display();
        let Ok((result, stamps, missing)) = self.thread.join() else {
            let message = format!("{path}: Troupe failed on this file. Please report it");
            return (Outcome::failure(message, Stamps::default()), self.child);
        };
        let asset = result.unwrap_or_else(|error| {
            let cause = match self.child.as_mut().and_then(Child::ending) {
                _ if self.began.elapsed() > TIME_LIMIT => {
                    format!("took more than {} s", TIME_LIMIT.as_secs())
                }
                Some(ending) => format!("{ending} ({error})"),
                None => format!("failed ({error})"),
            };
            Err(format!(
                "{path}: the importer {cause}. The file may be damaged or too large"
            ))
        });
        let outcome = Outcome {
            asset,
            stamps,
            missing,
        };
        (outcome, self.child)
    }
}

fn finisher(key: &Key, drawn: bool) -> impl FnOnce(Received) -> Asset + use<> {
    let make = match key.crowd {
        Some(_) => Asset::for_crowds,
        None => Asset::new,
    };
    let path = key.source.path.clone();
    move |received| make(received, &path, drawn)
}

fn receive_from_child(
    packs: PipeReader,
    log: PipeReader,
    finish: impl FnOnce(Received) -> Asset,
) -> Answer {
    // The reader is dropped here, which ends a child that is still writing.
    let received = import::receive(&mut BufReader::new(packs));
    match received {
        Ok(received) => Ok(received.map(finish)),
        Err(error) => {
            let mut said = Vec::new();
            log.take(MAX_LOG_BYTES).read_to_end(&mut said)?;
            let said = String::from_utf8_lossy(&said)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            Err(if said.is_empty() {
                error
            } else {
                io::Error::other(said)
            })
        }
    }
}

/// For the importer's command line. Each value is joined to its option, so none can pass for another.
fn crowd_arguments(crowd: &CrowdMotions) -> Vec<OsString> {
    let settings = serde_json::to_string(&crowd.settings).expect("settings are plain data");
    let mut arguments = vec![OsString::from(format!("--crowd={settings}"))];
    arguments.extend((crowd.clips.iter()).map(|title| format!("--clip={title}").into()));
    for (number, (path, built_in)) in crowd.motions.iter().enumerate() {
        let mut option = OsString::from("--motion=");
        option.push(path);
        arguments.push(option);
        arguments.extend(built_in.then(|| format!("--built-in-motion={number}").into()));
    }
    arguments
}
