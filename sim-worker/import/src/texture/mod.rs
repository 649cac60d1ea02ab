//! A model's images: found, read once each, and decoded side by side into one pack.

mod dds;
mod decode;
mod ktx2;
mod mipmap;
mod pack;
mod repair;
mod surfaces;
mod texel;
mod toon;

use std::borrow::Cow;
use std::collections::HashMap;

use troupe_protocol::pack::{Material, Mesh, NONE, Textures};

use crate::error::Fault;
use crate::kind::{ImageFormat, image_format};
use crate::limits;
use crate::source::{Folder, Found, first_found, misreadings, path_parts, without_detours};
use crate::warnings::{Warnings, quoted};
use decode::Encoded;
use pack::{Job, Origin};
pub(crate) use surfaces::{Request, surfaces};
pub(crate) use toon::shared_toon_path;

const REMOTE: &str = "textures on a network are never fetched, and were left out. Export one GLB file that holds these";
const RESPELT: &str = "textures were found under another case, separator or spelling";

/// A stage gives this name to the surfaces on which MMD shows its video. It is no file.
const SCREEN: &str = "screen.bmp";

/// An image that a material names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ImageName {
    Path(String),
    /// 0 to 9.
    SharedToon(u8),
}

impl ImageName {
    fn is_screen(&self) -> bool {
        let is_named = |path: &str| {
            path_parts(path.trim())
                .last()
                .is_some_and(|it| it.eq_ignore_ascii_case(SCREEN))
        };
        matches!(self, Self::Path(path) if is_named(path))
    }
}

/// Where a glTF file keeps an image or a buffer.
pub(crate) enum Stored<'a> {
    Inside(Cow<'a, [u8]>),
    /// A path from its folder.
    Beside(String),
}

/// Loads the images that are drawn, and turns the materials' indices into `names` into indices
/// into the result.
pub(crate) fn load(
    names: &[ImageName],
    mesh: &mut Mesh,
    folder: &mut dyn Folder,
    warnings: &mut Warnings,
) -> Result<Textures, Fault> {
    let mut gatherer = Gatherer::new(folder, warnings);
    let mut materials = mesh.materials.to_vec();
    for material in &mut materials {
        let drawn = material.indices.len > 0;
        if names
            .get(material.texture as usize)
            .is_some_and(ImageName::is_screen)
        {
            material.flags |= Material::SCREEN;
        }
        for slot in slots(material) {
            *slot = match names.get(*slot as usize) {
                Some(name) if drawn => gatherer.job_of(name)?,
                _ => NONE,
            };
        }
        if let Some(job) = gatherer.jobs.get_mut(material.texture as usize) {
            job.alpha_is_coverage = true;
        }
    }
    let (textures, images) = gatherer.decode()?;
    renumber(mesh, materials, &images);
    Ok(textures)
}

/// Takes each image's name, where it is, and whether its alpha is coverage. Returns the index of
/// each in the textures.
pub(crate) fn load_stored<'a>(
    stored: impl Iterator<Item = (String, Result<Stored<'a>, Fault>, bool)>,
    folder: &mut dyn Folder,
    warnings: &mut Warnings,
) -> Result<(Textures, Vec<u32>), Fault> {
    let (mut gatherer, mut jobs) = (Gatherer::new(folder, warnings), Vec::new());
    for (name, place, alpha_is_coverage) in stored {
        let job = match place {
            Ok(Stored::Beside(path)) => gatherer.job_of_path(&path)?,
            Ok(Stored::Inside(bytes)) => {
                let format = admit(&mut gatherer.bytes, &bytes, bytes.len() as u64);
                gatherer.add_file(name, format.and_then(|it| Encoded::new(it, bytes.into())))?
            }
            Err(Fault::Remote(address)) => {
                gatherer.warnings.add(REMOTE, || address);
                NONE
            }
            Err(fault) => gatherer.add_file(name, Err(fault))?,
        };
        if let Some(job) = gatherer.jobs.get_mut(job as usize) {
            job.alpha_is_coverage |= alpha_is_coverage;
        }
        jobs.push(job);
    }
    let (textures, images) = gatherer.decode()?;
    let image_of = |job: u32| images.get(job as usize).copied().unwrap_or(NONE);
    Ok((textures, jobs.into_iter().map(image_of).collect()))
}

pub(crate) fn skip(mesh: &mut Mesh) -> Textures {
    renumber(mesh, mesh.materials.to_vec(), &[]);
    Textures::default()
}

pub(crate) fn picture(
    format: ImageFormat,
    bytes: Vec<u8>,
    warnings: &mut Warnings,
) -> Result<Textures, Fault> {
    let job = Job {
        name: "the image".into(),
        origin: Origin::File(Encoded::new(format, bytes)?.upright()),
        alpha_is_coverage: true,
    };
    let (textures, mut outcomes) = pack::decode_all(vec![job], warnings)?;
    outcomes.remove(0).1.map_err(Fault::Damaged)?;
    Ok(textures)
}

fn slots(material: &mut Material) -> [&mut u32; 3] {
    [
        &mut material.texture,
        &mut material.sphere,
        &mut material.toon,
    ]
}

fn renumber(mesh: &mut Mesh, mut materials: Vec<Material>, images: &[u32]) {
    for material in &mut materials {
        for slot in slots(material) {
            *slot = images.get(*slot as usize).copied().unwrap_or(NONE);
        }
        if material.sphere == NONE {
            material.sphere_mode = Material::SPHERE_OFF;
        }
    }
    mesh.materials = materials.into();
}

/// Turns names into jobs, of which there is one for each file; [`NONE`] is no job.
struct Gatherer<'a> {
    folder: &'a mut dyn Folder,
    warnings: &'a mut Warnings,
    jobs: Vec<Job>,
    by_name: HashMap<ImageName, u32>,
    by_file: HashMap<usize, u32>,
    bytes: u64,
}

impl<'a> Gatherer<'a> {
    fn new(folder: &'a mut dyn Folder, warnings: &'a mut Warnings) -> Self {
        Self {
            folder,
            warnings,
            jobs: Vec::new(),
            by_name: HashMap::new(),
            by_file: HashMap::new(),
            bytes: 0,
        }
    }

    /// The textures, and the image that each job made.
    fn decode(self) -> Result<(Textures, Vec<u32>), Fault> {
        let (textures, outcomes) = pack::decode_all(self.jobs, self.warnings)?;
        let image_of = |(name, outcome): (String, Result<u32, String>)| {
            outcome.unwrap_or_else(|why| {
                self.warnings.unreadable_texture(&name, &why);
                NONE
            })
        };
        Ok((textures, outcomes.into_iter().map(image_of).collect()))
    }

    fn job_of(&mut self, name: &ImageName) -> Result<u32, Fault> {
        if let Some(&job) = self.by_name.get(name) {
            return Ok(job);
        }
        let job = match name {
            ImageName::Path(path) => self.job_of_path(path)?,
            ImageName::SharedToon(ramp) => self.add(String::new(), Origin::SharedToon(*ramp)),
        };
        self.by_name.insert(name.clone(), job);
        Ok(job)
    }

    fn job_of_path(&mut self, path: &str) -> Result<u32, Fault> {
        let parts = without_detours(path_parts(path.trim()));
        let Some(file_name) = parts.last() else {
            return Ok(NONE);
        };
        let found = self.find(path);
        let Some(found) = found.map_err(|fault| in_texture(fault, &quoted(path)))? else {
            // MMD has the shared ramps in a folder of its own.
            if let Some(ramp) = toon::shared_toon_of(file_name) {
                return self.job_of(&ImageName::SharedToon(ramp));
            }
            if !file_name.eq_ignore_ascii_case(SCREEN) {
                self.warnings.missing_texture(path);
            }
            return Ok(NONE);
        };
        if !found.exact {
            self.warnings.add(RESPELT, || quoted(path));
        }
        if let Some(&job) = self.by_file.get(&found.file) {
            return Ok(job);
        }
        let encoded = self.read(found.file);
        let job = self.add_file(quoted(path), encoded)?;
        self.by_file.insert(found.file, job);
        Ok(job)
    }

    /// A limit or an error of the system stops the model; any other fault costs it this texture.
    fn add_file(&mut self, name: String, file: Result<Encoded, Fault>) -> Result<u32, Fault> {
        match file {
            Ok(encoded) => Ok(self.add(name, Origin::File(encoded))),
            Err(fault @ (Fault::PastLimit { .. } | Fault::Unreadable(_))) => {
                Err(in_texture(fault, &name))
            }
            Err(fault) => {
                self.warnings.unreadable_texture(&name, &reason(fault));
                Ok(NONE)
            }
        }
    }

    /// The model or the file may have had its name read in the wrong code page.
    fn find(&mut self, path: &str) -> Result<Option<Found>, Fault> {
        if path.len() > limits::PATH_BYTES {
            return Ok(None);
        }
        let others = std::iter::once(path).flat_map(misreadings);
        let paths = std::iter::once(path.to_owned()).chain(others);
        first_found(paths.map(|path| self.find_by_its_end(&path)))
    }

    /// A path from the author's own disk, or to a folder that is gone, ends in the right name.
    fn find_by_its_end(&mut self, path: &str) -> Result<Option<Found>, Fault> {
        let parts = without_detours(path_parts(path.trim()));
        let tails = (0..parts.len()).filter(|&start| start == 0 || parts.len() - start <= 2);
        first_found(tails.map(|start| {
            let found = self.folder.find(&parts[start..])?;
            Ok(found.map(|found| Found {
                exact: found.exact && parts[start..].join("/") == path,
                ..found
            }))
        }))
    }

    fn read(&mut self, file: usize) -> Result<Encoded, Fault> {
        let opened = self.folder.open(file)?;
        let format = admit(&mut self.bytes, &opened.head, opened.length)?;
        Encoded::new(format, opened.read_all()?)
    }

    fn add(&mut self, name: String, origin: Origin) -> u32 {
        self.jobs.push(Job {
            name,
            origin,
            alpha_is_coverage: false,
        });
        self.jobs.len() as u32 - 1
    }
}

/// Counts a file towards the `total` of bytes, if it is an image.
fn admit(total: &mut u64, head: &[u8], length: u64) -> Result<ImageFormat, Fault> {
    let format = image_format(head).ok_or(Fault::Unknown)?;
    *total = total.saturating_add(length);
    limits::TEXTURE_BYTES.check(*total).map(|_| format)
}

fn in_texture(fault: Fault, name: &str) -> Fault {
    fault.in_part(format!("texture {name}"))
}

fn reason(fault: Fault) -> String {
    match fault {
        Fault::Unknown => "not a PNG, JPEG, BMP, TGA, GIF, WebP, DDS or KTX2 image".into(),
        fault => fault.reason(),
    }
}
