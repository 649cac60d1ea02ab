//! Hands memory to a running child, as descriptors on a socket that is its standard input.

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use rustix::net::{
    RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer,
    SendAncillaryMessage, SendFlags,
};

use crate::os::system::{map_sealed, map_words};
use crate::os::{Sealed, SharedWords, Ticket};
use crate::pack::Bytes;

#[cfg(target_os = "linux")]
const FLAGS: (SendFlags, RecvFlags) = (SendFlags::NOSIGNAL, RecvFlags::CMSG_CLOEXEC);
/// Neither flag exists there. The host ignores SIGPIPE, as all Rust programs do.
#[cfg(target_os = "macos")]
const FLAGS: (SendFlags, RecvFlags) = (SendFlags::empty(), RecvFlags::empty());

/// The host's end. Giving may block.
pub struct Courier(UnixStream);

impl Courier {
    /// Also returns the child's standard input.
    pub fn new() -> io::Result<(Self, Stdio)> {
        let (ours, theirs) = UnixStream::pair()?;
        Ok((Self(ours), OwnedFd::from(theirs).into()))
    }

    pub fn give_pack(&mut self, pack: &Sealed) -> io::Result<Ticket> {
        self.give(pack.file.as_fd(), pack.bytes().len())
    }

    pub fn give_words(&mut self, words: &SharedWords) -> io::Result<Ticket> {
        self.give(words.backing.file(), size_of_val(words.words()))
    }

    fn give(&self, file: BorrowedFd, len: usize) -> io::Result<Ticket> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        let files = [file];
        control.push(SendAncillaryMessage::ScmRights(&files));
        rustix::io::retry_on_intr(|| {
            rustix::net::sendmsg(&self.0, &[IoSlice::new(&[0])], &mut control, FLAGS.0)
        })?;
        Ok(Ticket {
            name: String::new(),
            len: len as u64,
        })
    }
}

/// The child's end.
pub struct Inbox(io::Stdin);

impl Inbox {
    pub fn open() -> Self {
        Self(io::stdin())
    }

    pub fn take_pack(&self, ticket: Ticket) -> io::Result<Bytes> {
        map_sealed(self.take()?.as_fd(), ticket.len as usize)
    }

    pub fn take_words(&self, ticket: Ticket) -> io::Result<SharedWords> {
        map_words(self.take()?, ticket.len as usize)
    }

    fn take(&self) -> io::Result<OwnedFd> {
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
        let mut control = RecvAncillaryBuffer::new(&mut space);
        rustix::io::retry_on_intr(|| {
            rustix::net::recvmsg(
                &self.0,
                &mut [IoSliceMut::new(&mut [0])],
                &mut control,
                FLAGS.1,
            )
        })?;
        let file = control.drain().find_map(|message| match message {
            RecvAncillaryMessage::ScmRights(mut files) => files.next(),
            _ => None,
        });
        file.ok_or(io::Error::other(
            "the host's memory did not arrive on standard input",
        ))
    }
}

/// Whether the other end has closed and nothing is left to take. It neither waits nor takes anything.
pub(super) fn is_closed(socket: impl AsFd) -> bool {
    let peeked = rustix::net::recv(socket, &mut [0_u8], RecvFlags::PEEK | RecvFlags::DONTWAIT);
    matches!(peeked, Ok((0, _)))
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use super::*;

    #[test]
    fn a_socket_is_closed_only_once_all_that_it_was_sent_is_taken() {
        let (mut host, mut child) = UnixStream::pair().unwrap();
        assert!(!is_closed(&child));
        host.write_all(&[0]).unwrap();
        drop(host);
        assert!(!is_closed(&child));
        child.read_exact(&mut [0]).unwrap();
        assert!(is_closed(&child));
    }
}
