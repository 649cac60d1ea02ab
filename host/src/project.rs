//! From a MikuMikuDance project to a scene.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use troupe_document::{
    Amount, Animated, Attach, Audio, Colour, Document, Keyed, MAX_PARENTS, Model, Number,
    OutsideParent, Scene, Source, Vector, free_name,
};
use troupe_motion::{Keyframe, Link, Motion, Track, Value, tracks_of};
use troupe_protocol::import::{Object, Parent, Place, Project};
use troupe_protocol::pack::{Clip, Rig};
use troupe_protocol::{Settings, printable};

use crate::effects::apply_map;

/// Its keys become motions of the scene's own, and so are kept also for models that are missing.
pub fn document_of(project: &Project) -> Result<Document> {
    let (names, options) = (names(&project.objects), project.options);
    let link = |parent: &Option<Parent>| {
        let link = |it: &Parent| {
            Some(
                Link {
                    model: names.get(it.object)?.clone(),
                    bone: it.bone.clone(),
                }
                .into(),
            )
        };
        Value::Link(parent.as_ref().and_then(link))
    };
    let file = |path: &Option<_>| path.as_ref().map(|it| Source::file(Path::new(it).into()));
    let off = |is_on: bool| (!is_on).then_some(false);

    let mut scene = Scene {
        looping: options.looping,
        ..Scene::default()
    };
    scene.models = project
        .objects
        .iter()
        .zip(&names)
        .map(|(it, name)| model(it, name, link))
        .collect();
    scene.camera.motion = motion("camera", &project.view);
    (scene.light.ground_shadow, scene.light.self_shadow) =
        (off(options.ground_shadow), off(options.self_shadow));
    (scene.physics.enabled, scene.physics.floor) = (off(options.physics), off(options.floor));
    scene.background.colour = options.black_background.then_some(Colour([0; 3]));
    (scene.background.picture, scene.audio) =
        (file(&project.picture), file(&project.music).map(Audio::of));
    scene.video.file = file(&project.video);
    scene.video.background = project.video.as_ref().map(|_| options.video_behind);

    let parents = track(&project.camera_parents, link);
    if parents.iter().any(|it| it.value != Value::Link(None)) {
        scene.keys.insert("camera.attach".into(), Keyed(parents));
    }
    match project.gravities[..] {
        [(_, first), ref later @ ..] if later.iter().all(|it| it.1 == first) => {
            scene.physics.gravity =
                (first != Settings::default().gravity).then_some(Vector(first.into()));
        }
        [] => {}
        _ => {
            _ = scene.keys.insert(
                "physics.gravity".into(),
                Keyed(track(&project.gravities, |it| Value::Vector((*it).into()))),
            )
        }
    }

    let mut document = Document::new(scene)?;
    if let Some(map) = &project.effects {
        document.apply(&apply_map(map, &document, &[]).0)?;
    }
    Ok(document)
}

/// Puts an accessory where its `.vac` says, on this carrier if there is one.
pub fn placed(model: Model, place: &Place, carrier: Option<&str>) -> Model {
    let attach = |(parent, carrier): (&Parent, &str)| Attach {
        model: carrier.to_owned().into(),
        bone: parent.bone.clone().into(),
    };
    Model {
        position: Vector(place.position.into()),
        rotation: Vector(place.rotation.into()),
        scale: (place.scale > 0.0 && place.scale != 1.0).then(|| Amount(Number::of(place.scale).0)),
        shadow: (!place.shadow).then_some(false),
        attach: place.parent.as_ref().zip(carrier).map(attach),
        ..model
    }
}

fn names(objects: &[Object]) -> Vec<String> {
    let mut taken = HashSet::<String>::new();
    let name = |object: &Object| {
        let stem = Path::new(&object.path)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let stem = [object.name.trim(), &stem]
            .into_iter()
            .find(|it| !it.is_empty())
            .unwrap_or("model");
        let stem = printable(&stem.replace(char::REPLACEMENT_CHARACTER, "_"));
        let name = free_name(&stem, |it| taken.contains(it));
        taken.insert(name.clone());
        name
    };
    objects.iter().map(name).collect()
}

fn motion(name: &str, clip: &Clip) -> Option<Source> {
    let tracks = tracks_of(clip, &Rig::default());
    (!tracks.is_empty()).then(|| Source::of_edited(name, Motion::new(tracks)))
}

fn track<T>(keys: &[(u32, T)], value: impl Fn(&T) -> Value) -> Track {
    let mut keys = Vec::from_iter(
        keys.iter()
            .map(|(frame, it)| Keyframe::new(*frame, value(it))),
    );
    keys.dedup_by(|later, kept| later.value == kept.value && kept.value.curves().is_empty());
    Track::new(keys)
}

/// What never changes becomes a fixed value.
fn model(object: &Object, name: &str, link: impl Fn(&Option<Parent>) -> Value) -> Model {
    let plain = Model {
        name: name.to_owned().into(),
        additive: object.additive.then_some(true),
        ..Model::of(Source::file((&object.path).into()))
    };
    type Reading<'a> = &'a dyn Fn(&Place) -> Value;
    let values: [(_, Reading); _] = [
        ("position", &|it| Value::Vector(it.position.into())),
        ("rotation", &|it| Value::Vector(it.rotation.into())),
        ("scale", &|it| Value::Number(it.scale)),
        ("opacity", &|it| Value::Number(it.opacity)),
        ("hidden", &|it| Value::Switch(!it.visible)),
        ("shadow", &|it| Value::Switch(it.shadow)),
        ("attach", &|it| link(&it.parent)),
    ];
    let (mut model, mut changing) = (plain, Vec::new());
    for (name, value) in values {
        let track = track(&object.places, value);
        let Some(first) = track.first().map(|it| it.value.clone()) else {
            continue;
        };
        // A fixed scale cannot be zero, and fixed parents cannot form a circle.
        let needs_key = matches!(first, Value::Link(Some(_))) && !object.name.is_empty()
            || (name, &first) == ("scale", &Value::Number(0.0));
        if needs_key || track.iter().any(|it| it.value != first) {
            changing.push((name.to_owned(), Keyed(track)));
        } else if model.value(name) != Some(first) {
            model.keys.insert(name.into(), Keyed(track));
        }
    }
    model.animate(0.0);
    model.keys = changing.into_iter().collect();
    let parents =
        object
            .riding_bones
            .iter()
            .filter_map(|it| match link(&Some(it.parent.clone())) {
                Value::Link(Some(link)) if link.model != name => Some(OutsideParent {
                    bone: Some(it.bone.clone().into()),
                    key: None,
                    attach: troupe_document::attach(&link),
                    start: (it.start > 0).then_some(Number(it.start.into())),
                    end: it.end.map(|it| Number(it.into())),
                }),
                _ => None,
            });
    model.parents = parents.take(MAX_PARENTS).collect();
    model.motion.0.extend(motion(name, &object.motion));
    model
}
