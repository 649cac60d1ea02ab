//! The images that an effect's textures name.

use troupe_protocol::effect::{Effect, Parameter, ParameterKind};
use troupe_protocol::pack::{EffectImage, EffectImages, Span};

use crate::error::Fault;
use crate::limits;
use crate::source::{Folder, first_found, misreadings, path_parts, without_detours};
use crate::texture::{Request, surfaces};
use crate::warnings::{Warnings, quoted};

/// One that is missing or unreadable is left out, with a warning.
pub(super) fn load(
    effect: &Effect,
    folder: &mut dyn Folder,
    warnings: &mut Warnings,
) -> Result<EffectImages, Fault> {
    let (mut images, mut bytes) = (Vec::new(), Vec::new());
    for (parameter, declared) in effect.parameters.iter().enumerate() {
        let path = declared
            .annotations
            .text("ResourceName")
            .unwrap_or_default();
        if path.is_empty() || !is_read(effect, parameter) {
            continue;
        }
        match read(declared, path, folder, bytes.len() as u64) {
            Ok(frames) => images.extend(frames.into_iter().map(|(image, own)| EffectImage {
                parameter: parameter as u32,
                bytes: Span::append(&mut bytes, own),
                ..image
            })),
            Err(Fault::Missing) => warnings.missing_texture(path),
            Err(fault @ (Fault::PastLimit { .. } | Fault::Unreadable(_))) => {
                return Err(fault.in_part(format!("texture {}", quoted(path))));
            }
            Err(fault) => warnings.unreadable_texture(&quoted(path), &fault.reason()),
        }
    }
    Ok(EffectImages {
        images: images.into(),
        bytes: bytes.into(),
    })
}

/// Effects declare textures for options that are switched off, and those files need not exist.
fn is_read(effect: &Effect, texture: usize) -> bool {
    let own = &effect.parameters[texture];
    let passes = effect.techniques.iter().flat_map(|it| &it.passes);
    let reads = |sampler: usize| matches!(effect.parameters[sampler].kind, ParameterKind::Sampler { texture: Some(it), .. } if it == texture);
    let copies = |it: &Parameter| it.annotations.text("TextureName") == Some(&own.name);
    own.kind == ParameterKind::Texture
        && (own.is_shared
            || passes.flat_map(|it| it.samplers()).any(reads)
            || effect.parameters.iter().any(copies))
}

fn read(
    declared: &Parameter,
    path: &str,
    folder: &mut dyn Folder,
    spent: u64,
) -> Result<Vec<(EffectImage, Vec<u8>)>, Fault> {
    let paths = std::iter::once(path.to_owned()).chain(misreadings(path));
    let found = first_found(paths.map(|path| folder.find(&without_detours(path_parts(&path)))))?;
    let bytes = folder.open(found.ok_or(Fault::Missing)?.file)?.read_all()?;
    let request = Request {
        size: declared
            .annotations
            .dimensions()
            .map(|side| side.map(|it| it as u32).filter(|&it| it > 0)),
        levels: declared
            .annotations
            .levels()
            .filter(|&it| it > 0)
            .unwrap_or(u32::MAX),
        is_animated: declared.semantic == "ANIMATEDTEXTURE",
        spent,
    };
    limits::EFFECT_TEXELS.check(spent)?;
    surfaces(bytes, &request)
}
