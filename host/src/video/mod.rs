//! The user's ffmpeg: which encoders it has and what each is told, and videos that play in a scene.

mod codec;
mod decoder;
mod encoders;
mod feed;
mod ffmpeg;

pub use self::codec::{Codec, Container, Quality};
pub use self::encoders::{Encoder, Kind};
pub use self::feed::VideoFeed;
pub use self::ffmpeg::{Ffmpeg, Process, Settings, as_name};
