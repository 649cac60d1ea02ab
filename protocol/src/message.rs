//! What the host and a worker say to each other, apart from poses and input.
//!
//! The worker opens a one-shot `ipc-channel` server and prints a greeting with its name. The host
//! connects and only ever sends, because receiving there can block or abort on a peer's say.
//! Replies come back through the region.
//!
//! Commands and plans grow at their ends only. A reader ignores what it does not know, and takes
//! what is absent as zeros, which read as 0, false, none or empty.

use std::io::{self, Read};
use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Plan;
use crate::os::Ticket;

pub const VERSION: u32 = 1;
const GREETING: &str = "troupe-protocol";
const MAX_COMMAND_BYTES: usize = 1 << 28;

/// From the host to a worker. Sending may block.
#[derive(Debug, Serialize, Deserialize)]
pub enum Command {
    /// First, and only then.
    Open {
        rig: Ticket,
        region: Ticket,
        /// JSON.
        options: String,
        /// Which tick of each interval ends a refill, so that workers take turns.
        phase: u64,
        /// Step every tick, however far behind the clock. For a film.
        exact: bool,
    },
    /// Second, and whenever the future changes.
    Follow {
        /// The plans that are not yet past, oldest first, each with the ids of its clips.
        plans: Vec<(Growing<Plan>, Vec<u64>)>,
        /// The clips that the last `Follow` did not use.
        new_clips: Vec<(u64, Ticket)>,
        /// The same of the rigs of its neighbours.
        new_rigs: Vec<(u64, Ticket)>,
    },
    /// Look at the clock. Also shows that the worker still reads.
    Wake,
}

/// A value that travels with its length, so that it can grow.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Growing<T>(Vec<u8>, #[serde(skip)] PhantomData<T>);

impl<T: Serialize + DeserializeOwned> Growing<T> {
    pub fn new(value: &T) -> Self {
        Self(encode(value), PhantomData)
    }

    /// `None` for a kind of value that came after this version.
    pub fn open(&self) -> Option<T> {
        decode::<_, MAX_COMMAND_BYTES>(&mut self.0.chain(io::repeat(0))).ok()
    }
}

/// From a worker to the host. A later one replaces an earlier one.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// The answer to `Open`; it says why, if the worker could not confine itself.
    Ready { unconfined: Option<String> },
    /// The worker is about to exit.
    Failed(String),
}

pub fn greeting(server: &str) -> String {
    format!("{GREETING} {VERSION} {server}")
}

/// The version and the server's name, if the line is a greeting.
pub fn parse_greeting(line: &str) -> Option<(u32, &str)> {
    let (version, server) = line.strip_prefix(GREETING)?.trim().split_once(' ')?;
    Some((version.parse().ok()?, server))
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    bincode::serde::encode_to_vec(value, bincode::config::standard())
        .expect("messages are plain data")
}

/// Without a limit, bincode allocates whatever a length claims.
pub(crate) fn decode<T: DeserializeOwned, const LIMIT: usize>(
    from: &mut impl Read,
) -> Result<T, bincode::error::DecodeError> {
    bincode::serde::decode_from_std_read(from, bincode::config::standard().with_limit::<LIMIT>())
}
