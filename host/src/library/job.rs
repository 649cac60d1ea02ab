//! One import: a short-lived child, and a thread that takes in what it sends.

use std::io::{self, BufReader, PipeReader, Read};
use std::process::Stdio;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use troupe_protocol::import::{self, Received};
use troupe_protocol::os::{self, Child, Ending, Limits};

use super::watcher::Stamps;
use super::{Asset, Key, crowd};
use crate::backend::Backend;
use crate::threads;

const IMPORTER_LIMITS: Limits = Limits {
    memory_bytes: import::MEMORY_CAP,
};
const TIME_LIMIT: Duration = Duration::from_secs(120);
const MAX_LOG_BYTES: u64 = 300;

/// What came of it, and the state of its files as it read them.
pub type Outcome = (Result<Asset, String>, Stamps);

pub struct Job {
    pub key: Key,
    child: Option<Child>,
    began: Instant,
    thread: JoinHandle<(io::Result<Result<Asset, String>>, Stamps)>,
}

impl Job {
    pub fn in_child(key: Key, known: Stamps, drawn: bool) -> io::Result<Self> {
        let (packs, packs_end) = io::pipe()?;
        let (log, log_end) = io::pipe()?;
        let mut command = os::own_program()?;
        command.args(["worker", "import", "--wanted", key.wanted.name()]);
        command
            .args(key.source.built_in.then_some("--built-in"))
            .args(key.recipe.iter().flat_map(crowd::arguments))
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
            recipe,
        } = key.clone();
        let finish = finisher(&key, drawn);
        Self::start(key, None, known, move || {
            let mut stream = Vec::new();
            import::send(
                match recipe {
                    Some(recipe) => (backend.bake)(&source.path, source.built_in, &recipe),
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
        receive: impl FnOnce() -> io::Result<Result<Asset, String>> + Send + 'static,
    ) -> io::Result<Self> {
        let source = key.source.clone();
        let motions = key.recipe.iter().flat_map(|recipe| &recipe.motions);
        let motions = Vec::from_iter(motions.filter(|it| !it.1).map(|it| it.0.clone()));
        let thread = threads::spawn("import", move || {
            os::yield_this_thread();
            if !source.built_in {
                stamps.include([source.path]);
            }
            stamps.include(motions);
            // Taken before the files are read, so that a save during the import is noticed.
            stamps.refresh();
            let result = receive();
            if let Ok(Ok(asset)) = &result {
                stamps.include(asset.summary.sources.iter().cloned());
            }
            (result, stamps)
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
        let Ok((result, stamps)) = self.thread.join() else {
            return (
                (
                    Err(format!(
                        "{path}: Troupe failed on this file. Please report it"
                    )),
                    Stamps::default(),
                ),
                self.child,
            );
        };
        let result = result.unwrap_or_else(|error| {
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
        ((result, stamps), self.child)
    }
}

fn finisher(key: &Key, drawn: bool) -> impl FnOnce(Received) -> Asset + use<> {
    let make = match key.recipe {
        Some(_) => Asset::for_crowds,
        None => Asset::new,
    };
    move |received| make(received, drawn)
}

fn receive_from_child(
    packs: PipeReader,
    log: PipeReader,
    finish: impl FnOnce(Received) -> Asset,
) -> io::Result<Result<Asset, String>> {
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
