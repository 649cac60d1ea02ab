//! Where an effect is wrong, and why.

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{file}, line {line}: {cause}")]
pub struct Error {
    /// From the effect's folder.
    pub file: String,
    pub line: u32,
    pub cause: String,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    /// Among the files in the order in which they were read.
    pub file: u32,
    pub line: u32,
}

impl Place {
    pub fn fault(self, cause: impl Into<String>) -> Fault {
        Fault {
            at: Some(self),
            cause: cause.into(),
        }
    }
}

/// It gets its place from the innermost caller that knows one.
#[derive(Debug)]
pub(crate) struct Fault {
    at: Option<Place>,
    cause: String,
}

pub(crate) type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    pub fn new(cause: impl Into<String>) -> Self {
        Self {
            at: None,
            cause: cause.into(),
        }
    }

    pub fn or_at(mut self, at: Place) -> Self {
        self.at.get_or_insert(at);
        self
    }

    pub fn among(self, files: &[String]) -> Error {
        /// A cause may quote a name of any length.
        const MOST_CHARS: usize = 300;
        let at = self.at.unwrap_or_default();
        Error {
            file: files[at.file as usize].clone(),
            line: at.line.max(1),
            cause: self.cause.chars().take(MOST_CHARS).collect(),
        }
    }
}

macro_rules! fail {
    ($($cause:tt)*) => {
        return Err($crate::error::Fault::new(format!($($cause)*)))
    };
}
pub(crate) use fail;
