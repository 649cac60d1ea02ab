//! The ways in which a worker fails.

use troupe_protocol::PoseFault;
use troupe_protocol::os::{self, Ending};
use troupe_protocol::region::BadReply;

/// Each reads as the end of a sentence that begins "the worker".
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("could not be started: {}", os::explain(.0))]
    NotStarted(std::io::Error),
    #[error("{0}")]
    Ended(Ending),
    #[error("ran out of memory (its cap is {0} MB)")]
    OutOfMemory(u32),
    #[error("failed: {0}")]
    Failed(String),
    #[error("never answered the handshake")]
    NoHandshake,
    #[error("speaks protocol version {0}, but this Troupe speaks version {v}", v = troupe_protocol::message::VERSION)]
    Version(u32),
    #[error("hung in an endless loop")]
    Spinning,
    #[error("hung, waiting for something")]
    Blocked,
    #[error("published no pose within {0:?}")]
    Late(std::time::Duration),
    #[error("stopped reading commands")]
    Deaf,
    #[error("published a pose with {0}, which is not finite or out of range")]
    BadPose(PoseFault),
    #[error(transparent)]
    BadReply(#[from] BadReply),
    #[error("corrupted the {0} of its shared memory")]
    Scribbled(&'static str),
    #[error("resized its shared memory")]
    Resized,
    #[error("flooded its log")]
    LogFlood,
}

/// How much a fault says about the worker itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blame {
    /// Somebody killed or stopped it.
    Outside,
    /// A crash or a hang, which may not come again.
    Accident,
    /// It broke the protocol.
    Misconduct,
}

impl Fault {
    /// The whole sentence.
    pub fn describe(&self, last_words: Option<&str>) -> String {
        match last_words.filter(|_| matches!(self, Self::Ended(_))) {
            Some(words) => format!("the worker {self}: {words}"),
            None => format!("the worker {self}"),
        }
    }

    pub fn blame(&self) -> Blame {
        match self {
            Self::Ended(Ending::Stopped) => Blame::Outside,
            Self::Ended(Ending::Killed(signal))
                if ["SIGKILL", "SIGTERM"].contains(&signal.as_str()) =>
            {
                Blame::Outside
            }
            Self::Ended(_) | Self::Spinning | Self::Blocked | Self::NotStarted(_) => {
                Blame::Accident
            }
            _ => Blame::Misconduct,
        }
    }
}
