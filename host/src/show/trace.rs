//! `--trace`: a JSON line for each pose taken, written where a slow disk stalls nothing.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::JoinHandle;

use anyhow::{Context, Result};

use crate::threads;

pub struct Trace {
    lines: Sender<(Arc<str>, u64, u64)>,
    writer: JoinHandle<Result<()>>,
}

impl Trace {
    /// With `append` it goes on after the lines of an earlier host.
    pub fn create(path: &Path, append: bool) -> Result<Self> {
        let failure = format!("{}: cannot write the trace", path.display());
        let mut options = File::options();
        options
            .create(true)
            .write(true)
            .append(append)
            .truncate(!append);
        let mut file = options.open(path).context(failure.clone())?;
        let (lines, inbox) = mpsc::channel::<(Arc<str>, u64, u64)>();
        let mut write = move || -> io::Result<()> {
            while let Ok(first) = inbox.recv() {
                // Whole lines are written at once, so that a host that is killed tears none.
                let mut text = Vec::new();
                for (model, tick, hash) in std::iter::once(first).chain(inbox.try_iter()) {
                    let model = serde_json::Value::from(&*model);
                    writeln!(
                        text,
                        r#"{{"model":{model},"tick":{tick},"hash":"{hash:016x}"}}"#
                    )?;
                }
                file.write_all(&text)?;
            }
            Ok(())
        };
        Ok(Self {
            lines,
            writer: threads::spawn("trace", move || write().context(failure))?,
        })
    }

    pub fn record(&self, model: Arc<str>, tick: u64, hash: u64) {
        let _ = self.lines.send((model, tick, hash));
    }

    pub fn finish(self) -> Result<()> {
        drop(self.lines);
        self.writer.join().unwrap_or(Ok(()))
    }
}
