//! Where a stream goes.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use troupe_document::has_extension;
use troupe_protocol::os::SharedPicture;

use crate::video::Ffmpeg;

const SHARING: [&str; 2] = ["pipewire", "spout"];
const CAMERA: &str = "camera";
/// Linux lists cameras without hardware here.
const VIRTUAL_CAMERAS: &str = "/sys/devices/virtual/video4linux";

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// A PipeWire source or a Spout sender of this name.
    Shared(String),
    Camera(PathBuf),
    Address(String),
    File(PathBuf),
}

fn scheme_of(text: &str) -> Option<&str> {
    let (scheme, _) = text.split_once("://")?;
    (scheme.len() > 1 && scheme.bytes().all(|it| it.is_ascii_alphanumeric())).then_some(scheme)
}

fn sharing_of(text: &str) -> Option<(&'static str, &str)> {
    let (way, name) = text.split_once(':').unwrap_or((text, ""));
    Some((
        SHARING
            .into_iter()
            .find(|it| it.eq_ignore_ascii_case(way))?,
        name,
    ))
}

/// Whether it is a path, which has to lead from the host's folder.
pub fn is_file(text: &str) -> bool {
    scheme_of(text).is_none() && sharing_of(text).is_none() && !text.eq_ignore_ascii_case(CAMERA)
}

impl Target {
    pub fn parse(text: &str, transparent: bool) -> Result<Self> {
        let text = text.trim();
        ensure!(!text.is_empty(), "name where the stream is to go");
        if let Some((way, name)) = sharing_of(text) {
            let instead = SharedPicture::WAY.unwrap_or("an address or a file");
            ensure!(
                SharedPicture::WAY == Some(way),
                "there is no {way} on this system. Stream to {instead}"
            );
            return Ok(Self::Shared(
                if name.is_empty() { "Troupe" } else { name }.into(),
            ));
        }
        Ffmpeg::path()?;
        let target = if text.eq_ignore_ascii_case(CAMERA) {
            let names = Path::new(VIRTUAL_CAMERAS)
                .read_dir()
                .into_iter()
                .flatten()
                .flatten()
                .map(|it| it.file_name());
            let first = names.min().context("there is no virtual camera. On Linux, make one with `sudo modprobe v4l2loopback exclusive_caps=1`")?;
            Self::Camera(Path::new("/dev").join(first))
        } else if scheme_of(text).is_some() {
            Self::Address(text.into())
        } else if text.starts_with("/dev/video") {
            Self::Camera(text.into())
        } else {
            let path = std::path::absolute(text)?;
            ensure!(
                path.parent().is_some_and(Path::is_dir),
                "{text}: its folder is not there. Make it, or name another"
            );
            ensure!(
                path.extension().is_some() || path.exists() && !path.is_dir(),
                "{text}: give it an ending such as .mkv, or name {}, {CAMERA} or an address",
                SHARING.join(", ")
            );
            Self::File(path)
        };
        if transparent
            && !matches!(&target, Self::File(path) if has_extension(path, &["mov", "webm"]))
        {
            bail!("{target} cannot be transparent. PipeWire, Spout, and .mov and .webm files can");
        }
        Ok(target)
    }

    /// ffmpeg's name for the container that an address needs.
    pub(super) fn container(&self) -> Option<&'static str> {
        let Self::Address(address) = self else {
            return None;
        };
        Some(match scheme_of(address)?.to_ascii_lowercase().as_str() {
            scheme if scheme.starts_with("rtmp") => "flv",
            "rtsp" | "rtsps" => "rtsp",
            "rtp" => "rtp_mpegts",
            _ => "mpegts",
        })
    }

    /// A text without what may be an address's key or password.
    pub(super) fn redact(&self, text: &str) -> String {
        let Self::Address(address) = self else {
            return text.into();
        };
        let secret = address
            .rsplit(['/', '?'])
            .next()
            .filter(|it| it.len() > 3 && !self.to_string().contains(*it));
        let text = text.replace(address, &self.to_string());
        secret.map_or(text.clone(), |it| text.replace(it, "…"))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Shared(name) => write!(f, "{}:{name}", SharedPicture::WAY.unwrap_or_default()),
            Self::Camera(path) | Self::File(path) => path.display().fmt(f),
            Self::Address(address) => {
                let (scheme, rest) = address.split_once("://").unwrap_or_default();
                let place = rest.split(['/', '?']).next().unwrap_or_default();
                let host = place.rsplit('@').next().unwrap_or_default();
                write!(
                    f,
                    "{scheme}://{host}{}",
                    if place.len() < rest.len() { "/…" } else { "" }
                )
            }
        }
    }
}
