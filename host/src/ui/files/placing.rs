//! The edit that a chosen file is for.

use std::path::PathBuf;

use troupe_document::{
    CrowdKey, Document, Edit, Effect, GlobalKey, Layer, Lips, ModelKey, Source, Sources,
};

use crate::ui::action::Purpose;

/// `None` if it is for no one key of the scene.
pub fn edit_for(purpose: &Purpose, files: &[PathBuf], document: &Document) -> Option<Edit> {
    let (source, model) = (Source::file(files.first()?.clone()), |id| {
        document.models().get(id)
    });
    Some(match *purpose {
        Purpose::LightMotion => GlobalKey::LightMotion(Some(source)).into(),
        Purpose::Voice(id) => Edit::Model(id, ModelKey::Lips(Some(Lips::File(source)))),
        Purpose::Gesture(index) => {
            let mut hotkeys = document.globals().hotkeys.clone();
            hotkeys.get_mut(index)?.gesture = Some(source);
            GlobalKey::Hotkeys(hotkeys).into()
        }
        Purpose::Music => GlobalKey::AudioFile(source).into(),
        Purpose::Picture => GlobalKey::BackgroundPicture(Some(source)).into(),
        Purpose::Sky => GlobalKey::Sky(Some(source)).into(),
        Purpose::Lut => GlobalKey::Lut(Some(source)).into(),
        Purpose::Video => GlobalKey::VideoFile(Some(source)).into(),
        Purpose::Effect(ref cell) => cell.set(document, Some(Effect::File(source))),
        // A clip is its old file's own.
        Purpose::Swap(id) => [ModelKey::File(source), ModelKey::Clip(None)]
            .into_iter()
            .map(|key| Edit::Model(id, key))
            .collect(),
        Purpose::Layer(id) => Edit::Model(
            id,
            ModelKey::Layers([&model(id)?.layers[..], &[Layer::of(source)]].concat()),
        ),
        Purpose::Playlist(id) => {
            let all = model(id)?
                .playlist
                .0
                .iter()
                .cloned()
                .chain(files.iter().cloned().map(Source::file));
            Edit::Model(id, ModelKey::Playlist(Sources(all.collect())))
        }
        Purpose::CrowdMotion(id) => {
            let weights = document
                .crowds()
                .get(id)?
                .weights
                .keys()
                .map(|it| CrowdKey::Weight(it.clone(), None));
            weights
                .chain([
                    CrowdKey::Clip(None),
                    CrowdKey::Motion(Sources(vec![source])),
                ])
                .map(|key| Edit::Crowd(id, key))
                .collect()
        }
        _ => return None,
    })
}
