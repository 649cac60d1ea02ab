//! Why a file cannot be played, and what its owner can do.

use std::io;

use troupe_protocol::import::Wanted;
use troupe_protocol::printable;

/// Displays as one line that is safe to print: the file, what is wrong, and what to do.
#[derive(Debug, thiserror::Error)]
#[error("{}", printable(&format!("{file}: {fault}")))]
pub struct ImportError {
    file: String,
    fault: Fault,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("there is no such file. Check the path and its spelling.")]
    Missing,
    #[error("cannot be read: {0}. Check the path and its permissions.")]
    Unreadable(io::Error),
    #[error("this is a pipe or a device. Save its contents as a file and name that.")]
    NotAFile,
    #[error("the file is empty. Download or save it again.")]
    Empty,
    #[error(
        "this is no model, motion, image or music that Troupe knows. It reads PMX, PMD, X, glTF, \
         VRM, VMD, VPD, VRMA and PMM files, and folders and archives that hold them."
    )]
    Unknown,
    #[error("this is {what}. {advice}")]
    Unsupported {
        what: &'static str,
        advice: &'static str,
    },
    #[error("this is {is} ({format}), but {wanted} is needed here. Name {example} instead.")]
    WrongKind {
        is: &'static str,
        format: String,
        wanted: &'static str,
        example: &'static str,
    },
    #[error(
        "the file is cut off: it ends in its {section}, after {length} bytes. Download or unpack \
         it again."
    )]
    CutOff {
        section: &'static str,
        length: usize,
    },
    #[error("the file is damaged: {0}. Download it again, or save it again from its editor.")]
    Damaged(String),
    #[error("line {line}: {what}. Correct that line, or save the file again from its editor.")]
    Syntax { line: usize, what: String },
    #[error(
        "it has {found} {}, and the limit is {}. If the file is not damaged, split or reduce it \
         in an editor.",
        limit.what,
        limit.most
    )]
    PastLimit { limit: Limit, found: u64 },
    #[error(
        "it has more than {} {}, which is the limit. Name a file or a smaller folder in it.",
        .0.most,
        .0.what
    )]
    TooMuchToSearch(Limit),
    #[error("it requires the extension {0}, which Troupe lacks. Export it again without that.")]
    NeedsExtension(String),
    #[error(
        "it refers to {0}, and Troupe fetches nothing from a network. Export it again as one GLB \
         file."
    )]
    Remote(String),
    #[error("its buffer {0} is missing. Put that file beside it.")]
    MissingBuffer(String),
    #[error(
        "the effect does not compile: {0}. Correct that, or download it again with all its files."
    )]
    Effect(troupe_fx::Error),
    #[error(
        "this old kind of project cannot be read without its model {0}. Put that near it, or name MMD's \
         folder with File > MMD folder or `troupe mmd-folder FOLDER`."
    )]
    NeedsModel(String),
    #[error("{part}: {fault}")]
    InPart { part: String, fault: Box<Fault> },
    #[error(
        "the archive cannot be read ({0}). Download it again, or unpack it with another program."
    )]
    Archive(String),
    #[error("the archive needs a password. Unpack it, and name the file inside.")]
    Password,
    #[error("{container} holds {nothing}. Name another file.")]
    NoneInside {
        container: &'static str,
        nothing: &'static str,
    },
    #[error("the archive has no {0}. Name another file.")]
    NotInArchive(String),
    #[error("the archive has no {name}; its {what} are {list}. Name one of those.")]
    OthersInArchive {
        name: String,
        what: &'static str,
        list: String,
    },
    #[error(
        "{container} holds {count} {what}: {list}. Pick one by writing its path after \
         {container}'s: \"{example}\""
    )]
    SeveralInside {
        container: &'static str,
        count: usize,
        what: &'static str,
        list: String,
        example: String,
    },
}

impl Fault {
    pub fn wrong_kind(is: &'static str, format: &str, wanted: Wanted) -> Self {
        let (wanted, example) = match wanted {
            Wanted::Motion => ("a motion", "a VMD, VPD or VRMA file"),
            Wanted::Picture => ("an image", "a PNG, JPEG or WebP file"),
            Wanted::Sound | Wanted::Lips => ("a piece of music", "a WAV, MP3, Ogg or FLAC file"),
            Wanted::Panorama => ("a panorama", "an HDR, PNG or JPEG file"),
            Wanted::Effect => ("an effect", "an .fx file"),
            Wanted::Lut => ("a colour table", "a .cube file"),
            Wanted::Video => ("a video", "an MP4, MOV, WebM, AVI or GIF file"),
            _ => ("a model", "a PMX, PMD, X, glTF or VRM file"),
        };
        Self::WrongKind {
            is,
            format: format.to_uppercase(),
            wanted,
            example,
        }
    }

    /// Tells the system's errors from those of a decoder, which come as I/O errors too.
    pub fn unpacking(error: io::Error) -> Self {
        match error.raw_os_error() {
            Some(_) => Self::Unreadable(error),
            None => Self::Archive(error.to_string()),
        }
    }

    /// The fault in a few words, without its advice.
    pub fn reason(&self) -> String {
        match self {
            Self::Damaged(why) | Self::Archive(why) => why.clone(),
            Self::Unreadable(error) => error.to_string(),
            Self::Password => "it needs a password".into(),
            _ => self.to_string().split(". ").take(1).collect(),
        }
    }

    pub fn in_part(self, part: String) -> Self {
        let fault = Box::new(self);
        Self::InPart { part, fault }
    }

    pub fn in_file(self, file: impl Into<String>) -> ImportError {
        ImportError {
            file: file.into(),
            fault: self,
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Unreadable(error),
        }
    }
}

/// The most that a file may hold of something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub what: &'static str,
    pub most: u64,
}

impl Limit {
    pub fn check(self, found: u64) -> Result<usize, Fault> {
        if found > self.most {
            return Err(Fault::PastLimit { limit: self, found });
        }
        Ok(found as usize)
    }
}
