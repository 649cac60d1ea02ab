//! Where each collected file goes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, ensure};
use troupe_document::{free_name, has_extension, is_scene, without_parents};
use troupe_protocol::import::Wanted;

use crate::library::{Asset, Key};

/// The kinds of file that a model takes along from outside its own folder.
const SHARED: [&str; 12] = [
    "png", "jpg", "jpeg", "bmp", "tga", "dds", "gif", "webp", "ktx2", "spa", "sph", "bin",
];

/// Those that an effect takes along besides.
const INCLUDED: [&str; 11] = [
    "fx", "fxsub", "fxh", "fxm", "conf", "config", "h", "hlsl", "inc", "hdr", "pfm",
];

/// A file of the scene, and those that keep their places around it.
struct Group<'a> {
    named: &'a Path,
    /// The file itself or its archive comes first.
    files: Vec<PathBuf>,
    /// The folder of that, as it was written and as it really is.
    home: &'a Path,
    real_home: PathBuf,
    /// The real folder that its paths climb up to.
    top: PathBuf,
    is_of_effects: bool,
}

fn from_home<'a>(file: &'a Path, home: &Path) -> &'a Path {
    file.strip_prefix(home).unwrap_or(file)
}

impl<'a> Group<'a> {
    fn of(key: &'a Key, asset: &'a Asset) -> Result<Self> {
        let (read, is_effect) = (&asset.summary.sources, key.wanted == Wanted::Effect);
        let own = read.first().unwrap_or(&key.source.path);
        let home = own
            .parent()
            .filter(|it| *it != Path::new(""))
            .unwrap_or(Path::new("."));
        let climbs = |file: &Path| {
            let way = without_parents(from_home(file, home));
            way.components()
                .take_while(|part| *part == Component::ParentDir)
                .count()
        };
        // A stranger's model may name any file as its texture, and the copy is for sharing.
        let may_leave = |file: &&PathBuf| {
            climbs(file) == 0
                || has_extension(file, &SHARED)
                || is_effect && has_extension(file, &INCLUDED)
        };
        let mut files = Vec::from_iter(
            [own]
                .into_iter()
                .chain(read.iter().filter(may_leave))
                .cloned(),
        );
        if is_effect || key.wanted == Wanted::Model {
            files.extend(readmes_in(home));
        }
        let (real_home, effects) = (dunce::canonicalize(home)?, asset.effects());
        let highest = files
            .iter()
            .map(|it| &**it)
            .chain(effects.iter().copied())
            .map(climbs)
            .max();
        let top = real_home.ancestors().take(highest.unwrap_or(0) + 1).last();
        Ok(Self {
            named: &key.source.path,
            top: top.unwrap_or(&real_home).into(),
            is_of_effects: is_effect || !effects.is_empty(),
            files,
            home,
            real_home,
        })
    }
}

/// Where each file goes, from the top of the new folder.
#[derive(Default)]
pub(super) struct Layout {
    /// The new name of each real folder that files come from.
    folders: HashMap<PathBuf, PathBuf>,
    /// The original of each copy. Its path may climb through a folder, as a texture's does.
    pub copies: BTreeMap<PathBuf, PathBuf>,
    /// The new path of each that the scene names.
    pub renamed: HashMap<PathBuf, PathBuf>,
}

impl Layout {
    pub fn of(files: &[(&Key, &Asset)]) -> Result<Self> {
        let groups = files
            .iter()
            .map(|&(key, asset)| Group::of(key, asset))
            .collect::<Result<Vec<_>>>()?;
        // Effects find one another by relative paths, so their folders must stay inside one another.
        let trees = Vec::from_iter(
            groups
                .iter()
                .filter(|it| it.is_of_effects)
                .map(|it| &it.top),
        );
        let mut layout = Self::default();
        for group in &groups {
            let around = trees
                .iter()
                .filter(|it| group.is_of_effects && group.top.starts_with(it));
            layout.add(group, around.min().unwrap_or(&&group.top))?;
        }
        Ok(layout)
    }

    /// `top` is a real folder around all of the group, and becomes a folder of the copy.
    fn add(&mut self, group: &Group, top: &Path) -> Result<()> {
        let new_home = self.folder(top).join(group.real_home.strip_prefix(top)?);
        for file in &group.files {
            let copy = new_home.join(from_home(file, group.home));
            ensure!(
                without_parents(&copy).starts_with(&self.folders[top]),
                "{}: this lies outside the model's folders, and cannot be collected",
                file.display()
            );
            self.copies.insert(copy, file.clone());
        }
        let is_named = |part: &Component| *part != Component::CurDir;
        let own_parts = group.files[0].components().filter(is_named).count();
        let mut new = new_home.join(from_home(&group.files[0], group.home));
        new.extend(group.named.components().filter(is_named).skip(own_parts));
        self.renamed.insert(group.named.into(), new);
        Ok(())
    }

    /// Names differ in more than case, for the other machine may not tell that apart.
    fn folder(&mut self, real: &Path) -> PathBuf {
        let name = real
            .file_name()
            .map_or("files".into(), |name| name.to_string_lossy());
        let folded = |path: &Path| path.to_string_lossy().to_lowercase();
        let taken = HashSet::<String>::from_iter(self.folders.values().map(|it| folded(it)));
        let free = free_name(&name, |it| {
            taken.contains(&it.to_lowercase()) || is_scene(Path::new(it))
        });
        let folder = self.folders.entry(real.to_owned());
        folder.or_insert(free.into()).clone()
    }
}

/// A model's terms of use travel with it.
fn readmes_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let is_readme = |path: &PathBuf| has_extension(path, &["txt", "md"]) && path.is_file();
    entries
        .map(|entry| entry.path())
        .filter(is_readme)
        .collect()
}
