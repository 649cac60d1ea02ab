//! MikuMikuDance's projects, with the `.emm` beside them.

mod list;
mod motion;
mod records;

use std::collections::BTreeMap;
use std::path::Path;

use troupe_protocol::effect::EffectMap;
use troupe_protocol::import::{Object, Parent, Place, Project, RidingBone, Wanted};
use troupe_protocol::pack::{CameraKey, LightKey, ShadowKey};

use self::records::{Link, Model, Records};
use crate::error::Fault;
use crate::kind::{Kind, ModelFormat};
use crate::model::Outline;
use crate::motion::tracks::{BASE_MORPH, in_order};
use crate::numbers::zero_wild;
use crate::source::{self, Finder, path_parts};
use crate::warnings::{Warnings, quoted};
use crate::{code_page, counts, effect, limits, model};

/// What most of a model hangs from, beside its first bone, for one whose file is missing.
const USUAL_TRUNK: [&str; 2] = ["全ての親", "センター"];

pub(crate) fn parse(
    bytes: &[u8],
    finder: &mut Finder,
    warnings: &mut Warnings,
) -> Result<Project, Fault> {
    let mut needed = |path: &[u8]| {
        let path = code_page::decode(code_page::likeliest([path]), path).0;
        outline(&path, finder)?.ok_or_else(|| Fault::NeedsModel(quoted(&path)))
    };
    let records = records::read(bytes, &mut needed, warnings)?;
    let encoding = code_page::likeliest(texts(&records));
    let decode = |bytes| code_page::decode(encoding, bytes).0;

    let outlines = records
        .models
        .iter()
        .map(|it| outline(&decode(it.path), finder));
    let outlines = outlines.collect::<Result<Vec<_>, _>>()?;
    let names = records
        .models
        .iter()
        .zip(&outlines)
        .map(|(it, outline)| motion::names(it, outline.as_ref(), encoding));
    let (names, order) = (Vec::from_iter(names), draw_order(&records));
    let parent = |[id, bone]: Link| {
        let model = records
            .models
            .iter()
            .position(|it| i32::from(it.id) == id)?;
        let bone = names[model][0].get(usize::try_from(bone).ok()?)?;
        Some(Parent {
            object: order.iter().position(|&it| it == model)?,
            bone: limits::shortened(bone, limits::NAME_CHARS),
        })
    };

    let mut project = Project {
        options: records.options,
        gravities: records.gravity.clone(),
        ..Project::default()
    };
    for &at in &order {
        project.objects.push(match records.models.get(at) {
            Some(model) => {
                let (places, riding_bones) =
                    places(model, (&names[at][0], outlines[at].as_ref()), &parent);
                Object {
                    name: decode(model.name),
                    path: finder.path_to(&decode(model.path))?.into(),
                    additive: model.additive,
                    places,
                    riding_bones,
                    motion: motion::clip(model, &names[at], records.always_simulates, warnings)?,
                }
            }
            None => {
                let accessory = &records.accessories[at - records.models.len()];
                let place = |(frame, (place, link)): &(u32, (Place, Link))| {
                    (
                        *frame,
                        Place {
                            parent: parent(*link),
                            ..place.clone()
                        },
                    )
                };
                Object {
                    path: finder.path_to(&decode(accessory.path))?.into(),
                    additive: accessory.additive,
                    places: accessory.places.iter().map(place).collect(),
                    ..Object::default()
                }
            }
        });
    }
    limits::PLACE_KEYS.check(
        project
            .objects
            .iter()
            .map(|it| it.places.len() + it.riding_bones.len())
            .chain([records.camera.len()])
            .sum::<usize>() as u64,
    )?;

    let camera = records.camera.iter().map(|&(frame, (key, _))| CameraKey {
        frame: frame as f32,
        ..key
    });
    let light = records.light.iter().map(|&(frame, key)| LightKey {
        frame: frame as f32,
        ..key
    });
    let shadow = records.shadow.iter().map(|&(frame, key)| ShadowKey {
        frame: frame as f32,
        ..key
    });
    project.view.camera_keys = in_order(camera.collect(), || "the camera".into(), warnings).into();
    project.view.light_keys = in_order(light.collect(), || "the light".into(), warnings).into();
    project.view.shadow_keys = in_order(shadow.collect(), || "self shadow".into(), warnings).into();
    project.camera_parents = records
        .camera
        .iter()
        .map(|(frame, key)| (*frame, parent(key.1)))
        .collect();

    let [music, picture, video] = records.media.map(|it| {
        (!it.is_empty())
            .then(|| finder.path_to(&decode(it)).map(Into::into))
            .transpose()
    });
    (project.music, project.picture, project.video) = (music?, picture?, video?);
    match effects(&project.objects, finder) {
        Ok(effects) => project.effects = effects,
        Err(fault) => warnings.add("the .emm beside it was left out", || fault.reason()),
    }
    Ok(project)
}

pub(crate) fn counts(project: &Project) -> Vec<(String, u64)> {
    let sum = |count: fn(&Object) -> usize| project.objects.iter().map(count).sum();
    let ends = project.objects.iter().flat_map(|it| {
        [
            it.motion.length() as usize,
            it.places.last().map_or(0, |it| it.0 as usize),
        ]
    });
    counts::named([
        ("objects", project.objects.len()),
        (
            "last_frame",
            ends.fold(project.view.length() as usize, usize::max),
        ),
        ("bone_keys", sum(|it| it.motion.bone_keys.len())),
        ("morph_keys", sum(|it| it.motion.morph_keys.len())),
        ("place_keys", sum(|it| it.places.len())),
        ("camera_keys", project.view.camera_keys.len()),
        ("light_keys", project.view.light_keys.len()),
    ])
}

fn texts<'a>(records: &Records<'a>) -> impl Iterator<Item = &'a [u8]> {
    let of_models = records.models.iter().flat_map(|it| {
        it.names
            .iter()
            .flatten()
            .flatten()
            .copied()
            .chain([it.name, it.path])
    });
    of_models
        .chain(records.accessories.iter().map(|it| it.path))
        .chain(records.media)
}

/// The models count from 0, and the accessories go on from there.
fn draw_order(records: &Records) -> Vec<usize> {
    let of_models = records.models.iter().map(|it| (1, it.order));
    let of_accessories = records.accessories.iter().map(|it| {
        (
            2 * u8::from(u32::from(it.order) >= records.first_after_models),
            it.order,
        )
    });
    let mut ranked = Vec::from_iter(of_models.chain(of_accessories).zip(0..));
    ranked.sort();
    ranked.into_iter().map(|it| it.1).collect()
}

/// `None` if the model is missing or cannot be read, which its own import will explain.
fn outline(path: &str, finder: &mut Finder) -> Result<Option<Outline>, Fault> {
    let source = finder
        .find(path)?
        .and_then(|it| source::on_disk(&it, Wanted::Model).ok());
    let Some((Kind::Model(format), bytes)) = source.map(|it| (it.kind, it.bytes)) else {
        return Ok(None);
    };
    let parsed = model::parse(format, &bytes, &mut Warnings::default());
    let mut outline = parsed.ok().map(|it| Outline::of(&it.model));
    if let Some(outline) = outline
        .as_mut()
        .filter(|it| format == ModelFormat::Pmd && !it.morphs.is_empty())
    {
        outline.morphs.insert(0, BASE_MORPH.into());
    }
    Ok(outline)
}

/// A bone with an outside parent lies at that parent, so its model rides there, less the bone's own place.
/// One that carries only a part of its model rides alone.
fn places(
    model: &Model,
    (bones, outline): (&[String], Option<&Outline>),
    parent: &dyn Fn(Link) -> Option<Parent>,
) -> (Vec<(u32, Place)>, Vec<RidingBone>) {
    let rest = |rider: i32| {
        let Some(name) = usize::try_from(rider).ok().and_then(|it| bones.get(it)) else {
            return Ok([0.0; 3]);
        };
        let place = match outline {
            Some(outline) => outline
                .trunk
                .iter()
                .find(|it| outline.bones[it.0] == *name)
                .map(|it| it.1),
            None => (rider == 0 || USUAL_TRUNK.contains(&&**name)).then_some([0.0; 3]),
        };
        place.ok_or(name)
    };
    let (mut places, mut ridden, mut riding) =
        (Vec::<(u32, Place)>::new(), Vec::new(), BTreeMap::new());
    for (frame, state) in &model.states {
        let mut place = Place {
            shadow: model.shadow,
            ..Place::default()
        };
        let mut before: BTreeMap<_, RidingBone> = std::mem::take(&mut riding);
        for (&rider, parent) in model
            .riders
            .iter()
            .zip(&state.parents)
            .filter_map(|(it, link)| Some((it, parent(*link)?)))
        {
            match rest(rider) {
                Ok(rest) => {
                    (place.parent, place.position) = (Some(parent), rest.map(|it| 0.0 - it))
                }
                Err(name) => {
                    let goes_on = before.get(name).is_some_and(|it| it.parent == parent);
                    let new = || RidingBone {
                        bone: name.clone(),
                        parent,
                        start: *frame,
                        end: None,
                    };
                    riding.insert(
                        name,
                        goes_on
                            .then(|| before.remove(name))
                            .flatten()
                            .unwrap_or_else(new),
                    );
                }
            }
        }
        ridden.extend(before.into_values().map(|it| RidingBone {
            end: Some(*frame),
            ..it
        }));
        zero_wild(&mut place.position);
        match places.last().cloned() {
            Some(last) if last.1 == place => continue,
            // It jumps to its new parent, and must not glide there.
            Some(last) if last.0 + 1 < *frame => places.push((frame - 1, last.1)),
            _ => {}
        }
        places.push((*frame, place));
    }
    ridden.extend(riding.into_values());
    (places, ridden)
}

/// Its objects get the names of the project's files, and are never added to those.
fn effects(objects: &[Object], finder: &mut Finder) -> Result<Option<EffectMap>, Fault> {
    let name = Path::new(&finder.folder.own_name()).with_extension("emm");
    let Some(found) = finder.folder.find(&path_parts(&name.to_string_lossy()))? else {
        return Ok(None);
    };
    let bytes = finder.folder.open(found.file)?.read_all()?;
    let mut map = effect::parse_map(&bytes, finder)?;
    map.objects.retain_mut(|mapped| {
        let files = || objects.iter().map(|it| Path::new(&it.path));
        let is_same = |a: &Path| {
            a.file_name()
                .is_some_and(|it| it.eq_ignore_ascii_case(&mapped.name))
        };
        let is_its_vac = |a: &Path| is_same(&a.with_extension("x"));
        let own = files()
            .find(|it| is_same(it))
            .or_else(|| files().find(|it| is_its_vac(it)));
        mapped.path = None;
        own.and_then(Path::file_name)
            .map(|it| mapped.name = it.to_string_lossy().into())
            .is_some()
    });
    Ok(Some(map))
}
