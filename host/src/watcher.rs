//! Notices saved files.
//!
//! It polls their size and time, which treats a rename over a file, a symbolic link and a network
//! folder all alike. It has a thread of its own, because a look at a slow disk can block.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::{Duration, SystemTime};

use crate::threads;

/// A file counts as saved once two looks this far apart agree.
const INTERVAL: Duration = Duration::from_millis(125);

/// Some files, and what each looked like. `None` is a missing file.
#[derive(Clone, Default, PartialEq)]
pub struct Stamps(BTreeMap<PathBuf, Option<(SystemTime, u64)>>);

impl Stamps {
    pub fn of(path: &Path) -> Self {
        Self([(path.to_owned(), stamp(path))].into())
    }

    /// A file that is reported as saved as soon as it is seen, whatever its state.
    pub fn unseen(path: &Path) -> Self {
        Self([(path.to_owned(), Some((SystemTime::UNIX_EPOCH, u64::MAX)))].into())
    }

    pub fn include(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            self.0.entry(path).or_insert_with_key(|path| stamp(path));
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    pub fn refresh(&mut self) {
        self.0
            .iter_mut()
            .for_each(|(path, found)| *found = stamp(path));
    }
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Reports each watched subject once for each time that its files change.
pub struct Watcher<T> {
    orders: Sender<(T, Option<Stamps>)>,
    saved: Receiver<T>,
}

impl<T: Clone + Eq + Hash + Send + 'static> Watcher<T> {
    pub fn start() -> io::Result<Self> {
        let (orders, inbox) = mpsc::channel();
        let (outbox, saved) = mpsc::channel();
        threads::spawn("watch", move || poll(&inbox, &outbox))?;
        Ok(Self { orders, saved })
    }

    pub fn watch(&self, subject: T, stamps: Stamps) {
        let _ = self.orders.send((subject, Some(stamps)));
    }

    pub fn forget(&self, subject: T) {
        let _ = self.orders.send((subject, None));
    }

    pub fn saved(&self) -> impl Iterator<Item = T> {
        self.saved.try_iter()
    }
}

fn poll<T: Clone + Eq + Hash>(orders: &Receiver<(T, Option<Stamps>)>, saved: &Sender<T>) {
    // What was last reported, and what the last look found.
    let mut watched: HashMap<T, [Stamps; 2]> = HashMap::new();
    loop {
        match orders.try_recv() {
            Ok((subject, Some(stamps))) => drop(watched.insert(subject, [stamps.clone(), stamps])),
            Ok((subject, None)) => drop(watched.remove(&subject)),
            Err(TryRecvError::Disconnected) => return,
            Err(TryRecvError::Empty) => {
                for (subject, [reported, seen]) in &mut watched {
                    let before = seen.clone();
                    seen.refresh();
                    if *seen == before && seen != reported {
                        *reported = before;
                        let _ = saved.send(subject.clone());
                    }
                }
                std::thread::sleep(INTERVAL);
            }
        }
    }
}
