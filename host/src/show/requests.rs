//! Turns the requests of `troupe ctl` into typed edits, or into calls on the part that they are for.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::Vec3;
use troupe_document::{
    BoneOffset, Document, Edit, GlobalKey, Model, ModelId, ModelKey, Number, Source, Sources,
    Vector, Volume, change, keying_instead,
};

use super::followers::Followers;
use crate::animation::find_morph;
use crate::editor::EditCommand;
use crate::keying::{self, Destination, KeyRequest};
use crate::library::{Library, ModelAsset};
use crate::request::{KeysInto, Request};

/// Whether it is for the editor, and so has to keep its place among the edits.
pub(super) fn is_edit(request: &Request) -> bool {
    use Request::*;
    matches!(
        request,
        Music { .. }
            | Add { .. }
            | Remove { .. }
            | Stand { .. }
            | Order { .. }
            | Motion { .. }
            | Change { .. }
            | Bone { .. }
            | Morph { .. }
            | Key { .. }
            | Hotkey { .. }
            | Record { .. }
            | Locate { .. }
            | Save { .. }
            | New
            | Recover { .. }
            | Undo
            | Redo
    )
}

pub(super) fn to_command(
    request: Request,
    document: &Document,
    library: &Library,
) -> Result<EditCommand> {
    Ok(match request {
        Request::New => EditCommand::New,
        Request::Undo => EditCommand::Undo,
        Request::Redo => EditCommand::Redo,
        Request::Save { file, copy } => EditCommand::Save { file, copy },
        Request::Stand { name } => EditCommand::Stand(document.find(&name)?),
        Request::Locate { place } => EditCommand::Locate(place),
        other => EditCommand::Apply(to_edit(other, document, library)?, None),
    })
}

/// A command for the editor, with keys at the present frame for values that have keys.
pub(super) fn at_present_frame(
    command: EditCommand,
    document: &Document,
    followers: &Followers,
) -> EditCommand {
    let EditCommand::Apply(edit, gesture) = command else {
        return command;
    };
    let (globals, frame) = (document.globals(), followers.transport.whole_frame());
    let motions = [&globals.camera.motion, &globals.light.motion]
        .map(|it| followers.library.motion(it.as_ref()?).ok());
    let of_view = keying::view_key_instead(
        &edit,
        globals,
        motions.each_ref().map(Option::as_ref),
        frame,
    );
    EditCommand::Apply(
        of_view.unwrap_or_else(|| keying_instead(&edit, document, frame)),
        gesture,
    )
}

pub(super) fn key(
    request: KeyRequest,
    document: &Document,
    followers: &Followers,
) -> Result<EditCommand> {
    let edit = keying::key(
        request,
        followers.transport.whole_frame(),
        document,
        &followers.library,
    )?;
    Ok(EditCommand::Apply(edit, None))
}

pub(super) fn key_request(
    name: &str,
    into: Option<KeysInto>,
    document: &Document,
) -> Result<KeyRequest> {
    let model = document.find(name)?;
    let destination = into
        .zip(document.models().get(model))
        .map(|(into, model)| match into {
            KeysInto::Motion => Destination::motion(model),
            KeysInto::Corrections => Destination::correction(model),
        });
    Ok(KeyRequest {
        model,
        destination,
        channels: Vec::new(),
        takes_pose: true,
    })
}

pub(super) fn record(
    name: &str,
    stop: bool,
    document: &Document,
    followers: &mut Followers,
) -> Result<EditCommand> {
    let Followers {
        library,
        transport,
        recorder,
        ..
    } = followers;
    let (id, model) = loaded(name, document, library)?;
    if stop {
        return Ok(EditCommand::Derive(
            format!("Record {name}"),
            recorder.stop(id, document, library)?,
        ));
    }
    // A show with no motion has no frames to speak of.
    let start = if transport.length() > 0.0 {
        transport.whole_frame()
    } else {
        0
    };
    recorder.start(id, model, (transport.tick(), start))?;
    Ok(EditCommand::Apply(Edit::Batch(Vec::new()), None))
}

fn to_edit(request: Request, document: &Document, library: &Library) -> Result<Edit> {
    let sources = |paths: Vec<PathBuf>| Sources(paths.into_iter().map(Source::file).collect());
    Ok(match request {
        Request::Music { off: true, .. } => GlobalKey::Audio(None).into(),
        Request::Music {
            file,
            offset,
            volume,
            keep_pitch,
            ..
        } => {
            ensure!(
                file.is_some() || document.globals().audio.is_some(),
                "the show has no music. Name a file"
            );
            let keys = [
                file.map(|file| GlobalKey::AudioFile(Source::file(file))),
                offset.map(|offset| GlobalKey::AudioOffset(Number(offset))),
                volume.map(|volume| GlobalKey::AudioVolume(Volume(volume))),
                keep_pitch.map(|keep| GlobalKey::KeepPitch(Some(keep))),
            ];
            keys.into_iter().flatten().collect()
        }
        Request::Add {
            file,
            motions,
            name,
            position,
        } => {
            let name = name.unwrap_or_default();
            ensure!(
                document.named(&name).is_none(),
                "a model is already named \"{name}\". Choose another --name"
            );
            let position = match position[..] {
                [] => Vec3::ZERO,
                [x, y, z] => Vec3::new(x as f32, y as f32, z as f32),
                _ => bail!("expected three numbers: [x, y, z]"),
            };
            Edit::add(Model {
                name: name.into(),
                motion: sources(motions),
                position: Vector(position),
                ..Model::of(Source::file(file))
            })
        }
        Request::Remove { name } => document.removal(document.find(&name)?),
        Request::Order { names } => Edit::OrderModels(
            names
                .iter()
                .map(|name| document.find(name))
                .collect::<Result<_>>()?,
        ),
        Request::Motion { name, motions } => {
            let id = document.find(&name)?;
            let keys = [
                ModelKey::Motion(sources(motions)),
                ModelKey::Playlist(Sources::default()),
            ];
            keys.into_iter().map(|key| Edit::Model(id, key)).collect()
        }
        Request::Change { key, value, model } => {
            let model = model.map(|name| document.find(&name)).transpose()?;
            change(document, model, &key, value.as_deref())?
        }
        Request::Bone {
            name,
            bone,
            position,
            rotation,
        } => {
            let (id, model) = loaded(&name, document, library)?;
            (model.rig.find_bone(&bone))
                .with_context(|| format!("{name} has no bone \"{bone}\""))?;
            let [position, rotation] =
                [position, rotation].map(|it| Vector(it.unwrap_or_default().into()));
            let offset = Some(BoneOffset { position, rotation });
            Edit::Model(
                id,
                ModelKey::Bone(bone, offset.filter(|it| *it != BoneOffset::default())),
            )
        }
        Request::Morph {
            name,
            morph,
            weight,
        } => {
            let (id, model) = loaded(&name, document, library)?;
            find_morph(&model.rig, &morph)
                .with_context(|| format!("{name} has no morph \"{morph}\""))?;
            Edit::Model(id, ModelKey::Morph(morph, weight.map(Number)))
        }
        other => bail!("{other:?} is no edit"),
    })
}

pub(super) fn loaded(
    name: &str,
    document: &Document,
    library: &Library,
) -> Result<(ModelId, std::sync::Arc<ModelAsset>)> {
    let id = document.find(name)?;
    let asset = document
        .models()
        .get(id)
        .and_then(|model| library.model(&model.file).ok());
    Ok((id, asset.with_context(|| format!("{name} has not loaded"))?))
}

/// For a request to the transport or to a worker. Returns the tick by which it has taken effect.
pub(super) fn play(
    request: Request,
    document: &Document,
    followers: &mut Followers,
) -> Result<u64> {
    let ticks = followers.ticks();
    let Followers {
        transport, workers, ..
    } = followers;
    Ok(match request {
        Request::Pause => transport.pause(),
        Request::Play => transport.play(),
        Request::Speed { factor } => transport.set_speed(factor)?,
        Request::Loop { start, end } => transport.set_loop(start, end)?,
        Request::Step { frames } => transport.step(frames),
        Request::Seek { frame } => {
            ensure!(frame >= 0.0, "frame {frame} is before the start");
            transport.seek(Number::try_from(frame).map_err(|error| anyhow!(error))?.0)
        }
        Request::Restart { name } => workers.restart(document.find(&name)?, ticks).map(|()| 0)?,
        Request::Kill { name } => workers.kill(document.find(&name)?).map(|()| 0)?,
        Request::Live { name, off } => workers
            .hold_live(document.find(&name)?, !off)
            .map(|()| ticks.soon)?,
        Request::SetValue { name, key, numbers } => {
            workers.set_value(document.find(&name)?, &key, &numbers, ticks)?
        }
        other => bail!("{other:?} is not for the transport or a worker"),
    })
}
