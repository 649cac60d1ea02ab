//! Model, motion, image and music files in; packs out.
//!
//! A parser only lays a file's records out as a draft. Repairs come afterwards, once for all of
//! MMD's formats, and leave packs that pass their checks. No import writes to disk.

mod code_page;
mod counts;
mod effect;
mod error;
mod gltf;
mod kind;
mod levels;
mod limits;
mod lut;
mod matrix;
mod model;
mod motion;
mod numbers;
mod panorama;
mod project;
mod reader;
mod sound;
mod source;
mod texture;
mod vac;
mod warnings;

use std::path::Path;

use troupe_protocol::import::{Content, Imported, Model, Summary, Wanted};
use troupe_protocol::pack::Textures;

use error::Fault;
pub use error::ImportError;
use kind::Kind;
use source::{Finder, Source};
pub use source::{inventory, mmd_folder, set_mmd_folder};
pub use troupe_fx::stock as stock_effect;

const NOT_NEAR: &str = "files that it names were not found near it. Put these there, or name MMD's \
                        folder with File > MMD folder";

/// Opens a file, a folder or an archive that holds one, or a path through archives:
/// `pack.zip/models.7z/model.pmx`.
pub fn open(path: &Path, wanted: Wanted) -> Result<Imported, ImportError> {
    import(source::on_disk(path, wanted)?, wanted, Pixels::Decode)
}

/// As [`open`], for a model that will not be drawn: it has no textures and no levels of detail.
pub fn open_without_textures(path: &Path, wanted: Wanted) -> Result<Imported, ImportError> {
    import(source::on_disk(path, wanted)?, wanted, Pixels::Skip)
}

/// Opens the file called `name` among `files`, which are paths with `/` and their contents.
pub fn open_in_memory(
    files: &[(String, Vec<u8>)],
    name: &str,
    wanted: Wanted,
) -> Result<Imported, ImportError> {
    import(
        source::in_memory(files, name, wanted)?,
        wanted,
        Pixels::Decode,
    )
}

#[derive(Clone, Copy)]
enum Pixels {
    Decode,
    Skip,
}

fn import(source: Source, wanted: Wanted, pixels: Pixels) -> Result<Imported, ImportError> {
    let label = source.label.clone();
    convert(source, wanted, pixels).map_err(|fault| fault.in_file(label))
}

fn convert(source: Source, wanted: Wanted, pixels: Pixels) -> Result<Imported, Fault> {
    let Source {
        kind,
        bytes,
        mut folder,
        mut warnings,
        label,
    } = source;
    let mut summary = Summary {
        kind: kind.name().into(),
        file_name: folder.own_name(),
        ..Summary::default()
    };
    let mut content = match kind {
        Kind::Model(format) => {
            let draft = model::parse(format, &bytes, &mut warnings)?;
            drop(bytes);
            let (rig, mut mesh) = draft.model.build(&mut warnings);
            let textures = match pixels {
                Pixels::Decode => {
                    texture::load(&draft.images, &mut mesh, &mut *folder, &mut warnings)?
                }
                Pixels::Skip => texture::skip(&mut mesh),
            };
            summary.name = draft.name;
            summary.comment = draft.comment;
            summary.materials = draft.material_names;
            summary.labels = draft.labels;
            summary.counts = model::counts(&rig, &mesh);
            Content::Model(Box::new(Model {
                rig,
                mesh,
                textures,
                clips: Vec::new(),
            }))
        }
        Kind::Gltf => {
            let folder = &mut *folder;
            gltf::convert(
                &bytes,
                (wanted, pixels),
                folder,
                &mut summary,
                &mut warnings,
            )?
        }
        Kind::Motion(format) => {
            let (name, clip) = motion::parse(format, &bytes, &mut warnings)?;
            summary.name = name;
            summary.counts = motion::counts(&clip);
            Content::Motion(Box::new(clip))
        }
        Kind::Image(format) => {
            let picture = texture::picture(format, bytes, &mut warnings)?;
            summary.counts = size_counts(&picture);
            match wanted {
                Wanted::Panorama => {
                    Content::Panorama(panorama::of_picture(&picture, &mut warnings))
                }
                _ => Content::Picture(picture),
            }
        }
        Kind::Hdr => {
            let panorama = panorama::of_hdr(&bytes, &mut warnings)?;
            summary.counts = size_counts(&panorama);
            Content::Panorama(panorama)
        }
        Kind::Cube => Content::Lut(lut::parse(&bytes, &mut summary)?),
        // An effect that came without an accessory to ride on gets an empty one.
        Kind::Effect if wanted == Wanted::Model => {
            summary.companion = Some(folder.own_path().into());
            Content::Model(Box::new(model::empty()))
        }
        Kind::Effect => {
            summary.companion = effect::model_beside(&mut *folder);
            let file =
                effect::compile((&label, &bytes), &mut *folder, &mut summary, &mut warnings)?;
            Content::Effect(Box::new(file))
        }
        Kind::EffectMap => {
            let mut finder = Finder::new(&mut *folder);
            let map = effect::parse_map(&bytes, &mut finder)?;
            for path in finder.missing {
                warnings.add(NOT_NEAR, || warnings::quoted(&path));
            }
            summary.counts = vec![("objects".into(), map.objects.len() as u64)];
            Content::EffectMap(map)
        }
        Kind::Project => {
            let mut finder = Finder::new(&mut *folder);
            let project = project::parse(&bytes, &mut finder, &mut warnings)?;
            (summary.counts, summary.missing) = (project::counts(&project), finder.missing);
            Content::Project(Box::new(project))
        }
        Kind::Vac => return open_accessory(&bytes, &mut *folder, pixels),
        Kind::Video(_) => Content::Video,
        Kind::Music(_) if wanted != Wanted::Sound => Content::Music,
        Kind::Music(format) => {
            let sound = sound::decode(format, bytes, &mut warnings)?;
            summary.counts = sound::counts(&sound);
            Content::Sound(sound)
        }
    };
    if let (Content::Model(model), Pixels::Decode) = (&mut content, pixels) {
        levels::add(&model.rig, &mut model.mesh);
        summary.companion = summary
            .companion
            .or_else(|| effect::effect_beside(&mut *folder));
    }
    summary.name = limits::shortened(&summary.name, limits::NAME_CHARS);
    summary.comment = limits::shortened(&summary.comment, limits::COMMENT_CHARS);
    summary.incomplete = warnings.incomplete;
    summary.warnings = warnings.into_lines();
    summary.sources = folder.files_read();
    Ok(Imported { summary, content })
}

/// The one that a `.vac` names.
fn open_accessory(
    vac: &[u8],
    folder: &mut dyn source::Folder,
    pixels: Pixels,
) -> Result<Imported, Fault> {
    let (name, place) = vac::parse(vac)?;
    let lacks = || Fault::Missing.in_part(warnings::quoted(&name));
    let path = Finder::new(folder).find(&name)?.ok_or_else(lacks)?;
    let source = source::on_disk(&path, Wanted::Model)
        .ok()
        .filter(|it| matches!(it.kind, Kind::Model(_)));
    let mut imported = convert(source.ok_or_else(lacks)?, Wanted::Model, pixels)?;
    imported.summary.sources.splice(..0, folder.files_read());
    imported.summary.place = Some(place);
    Ok(imported)
}

fn size_counts(picture: &Textures) -> Vec<(String, u64)> {
    let image = picture.images[0];
    vec![
        ("width".into(), image.width.into()),
        ("height".into(), image.height.into()),
    ]
}
