//! The show thread, which owns the documents, the files and the workers.
//!
//! It does all that may take a system call, and sends the frame thread cues. It never waits on a
//! worker, a file or a client, because the workers learn the time from it.

mod client;
mod content;
mod drawing_log;
mod event_source;
mod followers;
mod frame_log;
mod handle;
mod live;
mod options;
mod replica;
mod replicator;
mod replies;
mod requests;
mod runner;
mod startup;
mod trace;

pub use self::client::{Client, Command};
pub use self::content::{Content, load_document};
pub use self::followers::{Followers, News};
pub use self::handle::Show;
pub use self::options::{Mode, Options};
pub use self::replica::{Member, Replica, Update};
