//! A model's images: found, read once each, and decoded side by side into one pack.

mod dds;
mod decode;
mod mipmap;
mod pack;
mod toon;

use std::collections::HashMap;

use image::ImageFormat;
use troupe_protocol::pack::{Material, Mesh, NONE, Textures};

use crate::error::Fault;
use crate::kind::image_format;
use crate::limits;
use crate::source::{Folder, Found, path_parts};
use crate::warnings::{Warnings, quoted};
use decode::Encoded;
use pack::{Job, Origin};
pub(crate) use toon::shared_toon_path;

const MISSING: &str = "missing textures were left out";
const RESPELT: &str = "textures were found under another case, separator or spelling";

/// An image that a material names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ImageName {
    Path(String),
    /// 0 to 9.
    SharedToon(u8),
}

/// Loads the images that are drawn, and turns the materials' indices into `names` into indices
/// into the result.
pub(crate) fn load(
    names: &[ImageName],
    mesh: &mut Mesh,
    folder: &mut dyn Folder,
    warnings: &mut Warnings,
) -> Result<Textures, Fault> {
    let mut gatherer = Gatherer {
        folder,
        warnings,
        jobs: Vec::new(),
        by_name: HashMap::new(),
        by_file: HashMap::new(),
        bytes: 0,
    };
    let mut materials = mesh.materials.to_vec();
    for material in &mut materials {
        let drawn = material.indices.len > 0;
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
    let (textures, outcomes) = pack::decode_all(gatherer.jobs, warnings)?;
    let image_of = |(name, outcome): (String, Result<u32, String>)| {
        outcome.unwrap_or_else(|why| {
            warnings.unreadable_texture(&name, &why);
            NONE
        })
    };
    let images: Vec<u32> = outcomes.into_iter().map(image_of).collect();
    renumber(mesh, materials, &images);
    Ok(textures)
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
        origin: Origin::File(Encoded::new(format, bytes)?),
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

impl Gatherer<'_> {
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
        let Some(found) = self.find(path, &parts) else {
            // MMD has the shared ramps in a folder of its own.
            if let Some(ramp) = toon::shared_toon_of(file_name) {
                return self.job_of(&ImageName::SharedToon(ramp));
            }
            self.warnings.add(MISSING, || quoted(path));
            return Ok(NONE);
        };
        if !found.exact || parts.join("/") != path {
            self.warnings.add(RESPELT, || quoted(path));
        }
        if let Some(&job) = self.by_file.get(&found.file) {
            return Ok(job);
        }
        let job = match self.read(found.file) {
            Ok(encoded) => self.add(quoted(path), Origin::File(encoded)),
            Err(fault @ Fault::PastLimit { .. }) => {
                return Err(Fault::InTexture {
                    name: quoted(path),
                    fault: Box::new(fault),
                });
            }
            Err(fault) => {
                self.warnings
                    .unreadable_texture(&quoted(path), &reason(fault));
                NONE
            }
        };
        self.by_file.insert(found.file, job);
        Ok(job)
    }

    /// A path from the author's own disk, or to a folder that is gone, ends in the right name.
    fn find(&mut self, path: &str, parts: &[&str]) -> Option<Found> {
        if path.len() > limits::PATH_BYTES {
            return None;
        }
        let mut tails = (0..parts.len()).filter(|&start| start == 0 || parts.len() - start <= 2);
        tails.find_map(|start| {
            let found = self.folder.find(&parts[start..])?;
            Some(Found {
                exact: found.exact && start == 0,
                ..found
            })
        })
    }

    fn read(&mut self, file: usize) -> Result<Encoded, Fault> {
        let opened = self.folder.open(file)?;
        let format = image_format(&opened.head).ok_or(Fault::Unknown)?;
        self.bytes = self.bytes.saturating_add(opened.length);
        limits::TEXTURE_BYTES.check(self.bytes)?;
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

/// Windows takes `a/../b` as `b`, whether or not there is an `a`.
fn without_detours(parts: Vec<&str>) -> Vec<&str> {
    let mut direct = Vec::new();
    for part in parts {
        if part != ".." || direct.pop_if(|last| *last != "..").is_none() {
            direct.push(part);
        }
    }
    direct
}

/// A fault in a few words, without its advice.
fn reason(fault: Fault) -> String {
    match fault {
        Fault::Damaged(why) | Fault::Zip(why) => why,
        Fault::Unreadable(error) => error.to_string(),
        Fault::Password => "it needs a password".into(),
        _ => "not a PNG, JPEG, BMP, TGA or DDS image".into(),
    }
}
