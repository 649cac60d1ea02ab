//! Windows and macOS, through the standard library and `shared_memory` alone.
//!
//! Children are neither capped nor confined. A worker ends when its command channel closes, and
//! one that is starved of CPU cannot be told from one that hangs.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use shared_memory::{Shmem, ShmemConf};

use super::{Activity, Confinement, Ending, Limits, SharedWords, Ticket};
use crate::pack::Bytes;

pub(super) struct Backing(Shmem);

impl Backing {
    pub fn hold(memory: Shmem) -> io::Result<Self> {
        Ok(Self(memory))
    }

    /// Neither system lets a mapped object shrink.
    pub fn was_resized(&self) -> bool {
        false
    }
}

/// The host's private copy. Each worker gets a copy of its own, so none can change another's.
pub struct Sealed(Bytes);

impl Sealed {
    pub fn read(from: &mut impl Read, len: u64) -> io::Result<Self> {
        let mut bytes = Vec::new();
        if (from.take(len).read_to_end(&mut bytes)? as u64) < len {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(Self(Bytes::aligned(&bytes)))
    }

    pub fn bytes(&self) -> &Bytes {
        &self.0
    }
}

/// Keeps the copies that it made, since their names last only as long as they do.
pub struct Courier(Vec<SharedWords>);

impl Courier {
    pub fn new() -> io::Result<(Self, Stdio)> {
        Ok((Self(Vec::new()), Stdio::piped()))
    }

    pub fn give_pack(&mut self, pack: &Sealed) -> io::Result<Ticket> {
        let values: Vec<u64> = bytemuck::pod_collect_to_vec(pack.bytes());
        let copy = SharedWords::create(values.len())?;
        copy.words()
            .iter()
            .zip(values)
            .for_each(|(word, value)| word.store(value, Relaxed));
        let ticket = self.give_words(&copy)?;
        self.0.push(copy);
        Ok(ticket)
    }

    pub fn give_words(&mut self, words: &SharedWords) -> io::Result<Ticket> {
        Ok(Ticket {
            name: words.backing.0.get_os_id().into(),
            len: size_of_val(words.words()) as u64,
        })
    }
}

pub struct Inbox;

impl Inbox {
    pub fn open() -> Self {
        Self
    }

    pub fn take_pack(&self, ticket: Ticket) -> io::Result<Bytes> {
        let len = ticket.len as usize / 8;
        let shared = self.take_words(ticket)?;
        let values: Vec<u64> = shared
            .words()
            .iter()
            .take(len)
            .map(|word| word.load(Relaxed))
            .collect();
        Ok(Bytes::new(values, |values| bytemuck::cast_slice(values)))
    }

    pub fn take_words(&self, ticket: Ticket) -> io::Result<SharedWords> {
        SharedWords::from_shmem(
            ShmemConf::new()
                .os_id(ticket.name)
                .open()
                .map_err(io::Error::other)?,
        )
    }
}

pub struct Child(std::process::Child);

impl Child {
    pub fn spawn(mut command: Command, _: Limits) -> io::Result<Self> {
        command.spawn().map(Self)
    }

    pub fn bind_descendants(&mut self) -> io::Result<()> {
        Ok(())
    }

    pub fn id(&self) -> u32 {
        self.0.id()
    }

    pub fn ending(&mut self) -> Option<Ending> {
        let status = self.0.try_wait().ok()??;
        Some(
            status
                .code()
                .map_or_else(|| Ending::Killed("a signal".into()), Ending::Exited),
        )
    }

    pub fn cpu_time(&self) -> Option<Duration> {
        None
    }

    pub fn activity(&self) -> Option<Activity> {
        None
    }

    pub fn descendants(&self) -> usize {
        0
    }

    pub fn demote(&self) {}

    pub fn kill(&mut self) {
        let _ = self.0.kill();
    }

    pub fn is_gone(&mut self) -> bool {
        !matches!(self.0.try_wait(), Ok(None))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
        let _ = self.0.wait();
    }
}

pub fn own_program() -> io::Result<Command> {
    std::env::current_exe().map(Command::new)
}

pub fn become_program(mut command: Command) -> io::Result<std::convert::Infallible> {
    std::process::exit(command.status()?.code().unwrap_or(1))
}

pub fn confine(_: Confinement) -> io::Result<()> {
    Err(io::Error::other("Troupe confines processes only on Linux"))
}

pub fn adopt_limits() -> io::Result<()> {
    Ok(())
}

pub fn cap_memory(_: u64) -> io::Result<()> {
    Ok(())
}

/// Time on the wall stands in for CPU time.
pub fn thread_time() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

pub fn hush_drivers() {}

pub fn forget_server(_: &str) {}

pub fn favour_this_thread() {}

pub fn yield_this_thread() {}

pub fn raise_descriptor_limit() {}
