//! The Virtual Motion Capture protocol. Its axes are Unity's, which mirror glTF's in X.

mod osc;
mod reader;
mod rest;
mod writer;

pub(crate) use self::reader::VmcReader;
pub use self::writer::VmcWriter;
