//! How an importer hands its work to the host: a header, then each pack's length and bytes.

use std::ffi::OsString;
use std::io::{self, Read, Write};

use bincode::error::DecodeError;
use serde::{Deserialize, Serialize};

use super::{Content, Imported, Model, Project, Summary};
use crate::effect::{EffectFile, EffectMap};
use crate::os::Sealed;
use crate::pack::{Mesh, Pack, Textures};
use crate::{PoseShape, message, printable};

const MAX_HEADER_BYTES: usize = 16 << 20;
const MAX_BODY_BYTES: usize = 256 << 20;
const MAX_PACK_BYTES: u64 = 4 << 30;

#[derive(Serialize, Deserialize)]
enum Kind {
    Model { clips: usize },
    Motion,
    Picture,
    Music,
    Sound,
    Panorama,
    Lut,
    Video,
    Effect,
    EffectMap(EffectMap),
    Project,
}

/// Paths travel as `OsString`, because they need not be Unicode.
type Heading = (Summary, Vec<OsString>, Kind);
type Header = Result<Heading, String>;

/// An import as the host holds it: sealed and checked.
pub struct Received {
    pub imported: Imported,
    /// The pack that workers need: a model's rig, or a motion's clip.
    pub for_workers: Option<Sealed>,
}

pub fn send(result: Result<Imported, String>, out: &mut dyn Write) -> io::Result<()> {
    let header: Header = result.as_ref().map(heading).map_err(String::clone);
    out.write_all(&message::encode(&header))?;
    match result.map(|imported| imported.content) {
        Ok(Content::Model(model)) => {
            send_pack(&model.rig, out)?;
            send_pack(&model.mesh, out)?;
            send_pack(&model.textures, out)?;
            for clip in &model.clips {
                send_pack(clip, out)?;
            }
        }
        Ok(Content::Motion(clip)) => send_pack(&*clip, out)?,
        Ok(Content::Picture(picture) | Content::Panorama(picture) | Content::Lut(picture)) => {
            send_pack(&picture, out)?
        }
        Ok(Content::Sound(sound)) => send_pack(&sound, out)?,
        Ok(Content::Effect(file)) => {
            out.write_all(&message::encode(&file))?;
            send_pack(&file.images, out)?;
        }
        Ok(Content::Project(project)) => {
            out.write_all(&message::encode(&project))?;
            for clip in project
                .objects
                .iter()
                .map(|it| &it.motion)
                .chain([&project.view])
            {
                send_pack(clip, out)?;
            }
        }
        Ok(Content::Music | Content::Video | Content::EffectMap(_)) | Err(_) => {}
    }
    out.flush()
}

fn heading(Imported { summary, content }: &Imported) -> Heading {
    let kind = match content {
        Content::Model(model) => Kind::Model {
            clips: model.clips.len(),
        },
        Content::Motion(_) => Kind::Motion,
        Content::Picture(_) => Kind::Picture,
        Content::Music => Kind::Music,
        Content::Sound(_) => Kind::Sound,
        Content::Panorama(_) => Kind::Panorama,
        Content::Lut(_) => Kind::Lut,
        Content::Video => Kind::Video,
        Content::Effect(_) => Kind::Effect,
        Content::EffectMap(map) => Kind::EffectMap(map.clone()),
        Content::Project(_) => Kind::Project,
    };
    let sources = summary.sources.iter().map(OsString::from);
    (summary.clone(), sources.collect(), kind)
}

fn send_pack(pack: &impl Pack, out: &mut dyn Write) -> io::Result<()> {
    out.write_all(&pack.byte_len().to_le_bytes())?;
    pack.write_to(out)
}

/// The inner error is the importer's message about the file; the outer means that it broke down.
pub fn receive(from: &mut impl Read) -> io::Result<Result<Received, String>> {
    let header = message::decode::<Header, MAX_HEADER_BYTES>(from).map_err(broken)?;
    let (mut summary, sources, kind) = match header {
        Ok(header) => header,
        Err(message) => {
            let lines: Vec<_> = message.lines().map(printable).collect();
            return Ok(Err(lines.join("\n")));
        }
    };
    summary.sources = sources.into_iter().map(Into::into).collect();
    let (content, for_workers) = match kind {
        Kind::Model { clips } => {
            let (rig, sealed) = receive_pack(from)?;
            let (mesh, _) = receive_pack::<Mesh>(from)?;
            let (textures, _) = receive_pack::<Textures>(from)?;
            mesh.check_against(PoseShape::of(&rig), &textures)
                .map_err(io::Error::other)?;
            let clips = (0..clips).map(|_| Ok(receive_pack(from)?.0));
            let clips = clips.collect::<io::Result<_>>()?;
            (
                Content::Model(Box::new(Model {
                    rig,
                    mesh,
                    textures,
                    clips,
                })),
                Some(sealed),
            )
        }
        Kind::Motion => {
            let (clip, sealed) = receive_pack(from)?;
            (Content::Motion(Box::new(clip)), Some(sealed))
        }
        Kind::Picture => (Content::Picture(receive_pack(from)?.0), None),
        Kind::Panorama => (Content::Panorama(receive_pack(from)?.0), None),
        Kind::Lut => (Content::Lut(receive_pack(from)?.0), None),
        Kind::Video => (Content::Video, None),
        Kind::Effect => {
            let mut file =
                message::decode::<Box<EffectFile>, MAX_BODY_BYTES>(from).map_err(broken)?;
            file.images = receive_pack(from)?.0;
            file.check().map_err(io::Error::other)?;
            (Content::Effect(file), None)
        }
        Kind::EffectMap(map) => (Content::EffectMap(map), None),
        Kind::Project => {
            let mut project =
                message::decode::<Box<Project>, MAX_BODY_BYTES>(from).map_err(broken)?;
            for clip in project
                .objects
                .iter_mut()
                .map(|it| &mut it.motion)
                .chain([&mut project.view])
            {
                *clip = receive_pack(from)?.0;
            }
            (Content::Project(project), None)
        }
        Kind::Music => (Content::Music, None),
        Kind::Sound => (Content::Sound(receive_pack(from)?.0), None),
    };
    Ok(Ok(Received {
        imported: Imported { summary, content },
        for_workers,
    }))
}

fn broken(error: DecodeError) -> io::Error {
    match error {
        DecodeError::Io { inner, .. } => inner,
        other => io::Error::other(other),
    }
}

fn receive_pack<P: Pack>(from: &mut impl Read) -> io::Result<(P, Sealed)> {
    let mut len = [0; 8];
    from.read_exact(&mut len)?;
    let len = u64::from_le_bytes(len);
    if len > MAX_PACK_BYTES {
        return Err(io::Error::other(format!(
            "a pack of {len} bytes is too large"
        )));
    }
    let sealed = Sealed::read(from, len)?;
    Ok((P::open(sealed.bytes()).map_err(io::Error::other)?, sealed))
}
