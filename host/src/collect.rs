//! `troupe collect`: a copy of a scene with every file that it uses, for another machine.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use troupe_document::{Document, SceneText, Source, has_extension, without_parents};
use troupe_protocol::import::Wanted;

use crate::backend::Backend;
use crate::library::{Key, Library};
use crate::partial::cannot_write;
use crate::{interrupt, log};

/// The kinds of file that a model takes along from outside its own folder.
const SHARED: [&str; 12] = [
    "png", "jpg", "jpeg", "bmp", "tga", "dds", "gif", "webp", "ktx2", "spa", "sph", "bin",
];

#[derive(clap::Args)]
pub struct CollectArgs {
    scene: PathBuf,
    /// A new or empty folder
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// Print DONE/ALL after each file, and stop once nothing reads it
    #[arg(long)]
    progress: bool,
}

pub fn run(args: &CollectArgs, backend: Backend) -> Result<()> {
    interrupt::listen();
    let (text, output) = (SceneText::read(&args.scene)?, &args.output);
    ensure!(
        !output.exists()
            || output
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_none()),
        "{}: there is something here already. Name a new or an empty folder",
        output.display()
    );
    let (mut library, keys) = (
        Library::new(backend, false, false)?,
        keys_of(text.document()),
    );
    library.load(keys.clone())?;
    let errors = Vec::from_iter(
        keys.iter()
            .filter_map(|key| library.get(key).err()?.failure()),
    );
    if !errors.is_empty() {
        bail!("{}\nNothing was copied.", errors.join("\n"));
    }
    let mut layout = Layout::default();
    for key in &keys {
        layout.add(key, &library.get(key)?.summary.sources)?;
    }
    write(&text, &layout, args).with_context(|| cannot_write(output))?;
    library.warnings.drain(..).for_each(log::warn);
    for model in text.document().models().values() {
        if let Some(plugin) = model
            .plugin
            .as_ref()
            .filter(|it| !crate::plugins::is_built_in(&it.0))
        {
            let (name, plugin) = (model.name.as_str(), &plugin.0);
            log::warn(format_args!(
                "{name} needs the plugin \"{plugin}\", which is a program and was not copied. Install it on the other machine"
            ));
        }
    }
    Ok(())
}

/// Each file once. Nothing is baked or decoded that only playing needs.
fn keys_of(document: &Document) -> Vec<Key> {
    let mut keys = Vec::new();
    for key in document
        .parts()
        .into_iter()
        .flat_map(|part| Key::of_part(part, document))
    {
        let baked = key.recipe.iter().flat_map(|recipe| recipe.motions.clone());
        let baked =
            baked.map(|(path, built_in)| Key::new(&Source { path, built_in }, Wanted::Motion));
        keys.extend([Key::new(&key.source, key.wanted)].into_iter().chain(baked));
    }
    let mut seen = HashSet::new();
    keys.retain(|key| {
        !key.source.built_in && key.wanted != Wanted::Sound && seen.insert(key.clone())
    });
    keys
}

/// Where each file goes, from the top of the new folder.
#[derive(Default)]
struct Layout {
    /// The new name of each real folder that files come from.
    folders: HashMap<PathBuf, PathBuf>,
    /// The original of each copy. Its path may climb through a folder, as a texture's does.
    copies: BTreeMap<PathBuf, PathBuf>,
    /// The new path of each that the scene names.
    renamed: HashMap<PathBuf, PathBuf>,
}

impl Layout {
    /// `read` has the file itself or its archive first. The others keep their places around it.
    fn add(&mut self, key: &Key, read: &[PathBuf]) -> Result<()> {
        let own = read.first().unwrap_or(&key.source.path);
        let home = own
            .parent()
            .filter(|it| *it != Path::new(""))
            .unwrap_or(Path::new("."));
        let readmes = (key.wanted == Wanted::Model).then(|| readmes_in(home));
        let from_home = |file: &Path| file.strip_prefix(home).unwrap_or(file).to_owned();
        let climbs = |file: &&PathBuf| {
            let way = without_parents(&from_home(file));
            way.components()
                .take_while(|part| *part == Component::ParentDir)
                .count()
        };
        // A stranger's model may name any file as its texture, and the copy is for sharing.
        let read = read
            .iter()
            .filter(|file| climbs(file) == 0 || has_extension(file, &SHARED));
        let files = Vec::from_iter(
            [own]
                .into_iter()
                .chain(read)
                .chain(readmes.iter().flatten()),
        );
        let real = home.canonicalize()?;
        let top = real
            .ancestors()
            .take(files.iter().map(climbs).max().unwrap_or(0) + 1)
            .last();
        let top = top.unwrap_or(&real);
        let new_home = self.folder(top).join(real.strip_prefix(top)?);
        for file in files {
            let copy = new_home.join(from_home(file));
            ensure!(
                without_parents(&copy).starts_with(&self.folders[top]),
                "{}: this lies outside the model's folders, and cannot be collected",
                file.display()
            );
            self.copies.insert(copy, file.clone());
        }
        let named = |path: &Path| {
            path.components()
                .filter(|it| *it != Component::CurDir)
                .count()
        };
        let parts = key
            .source
            .path
            .components()
            .filter(|it| *it != Component::CurDir);
        let mut new = new_home.join(from_home(own));
        new.extend(parts.skip(named(own)));
        self.renamed.insert(key.source.path.clone(), new);
        Ok(())
    }

    /// Names differ in more than case, for the other machine may not tell that apart.
    fn folder(&mut self, real: &Path) -> PathBuf {
        let name = real
            .file_name()
            .map_or("files".into(), |name| name.to_string_lossy());
        let folded = |path: &Path| path.to_string_lossy().to_lowercase();
        let taken = HashSet::<String>::from_iter(self.folders.values().map(|it| folded(it)));
        let numbered = (2..).map(|number| format!("{name}-{number}"));
        let mut names = [name.to_string()]
            .into_iter()
            .chain(numbered)
            .map(PathBuf::from);
        let free = names.find(|it| !taken.contains(&folded(it)) && !troupe_document::is_scene(it));
        (self.folders.entry(real.to_owned()))
            .or_insert(free.unwrap_or_default())
            .clone()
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

/// The folder gets its name only once it is whole.
fn write(text: &SceneText, layout: &Layout, args: &CollectArgs) -> Result<()> {
    let output = args
        .output
        .canonicalize()
        .or_else(|_| std::path::absolute(&args.output))?;
    let beside = output.parent().context("it has no folder around it")?;
    fs::create_dir_all(beside)?;
    let hidden = tempfile::Builder::new()
        .prefix(".collect-")
        .tempdir_in(beside)?;
    let top = hidden.path().join("whole");
    fs::create_dir(&top)?;
    for (done, (copy, original)) in (1..).zip(&layout.copies) {
        ensure!(!interrupt::requested(), "interrupted");
        let folders = Vec::from_iter(copy.ancestors().skip(1));
        (folders.iter().rev()).try_for_each(|folder| fs::create_dir_all(top.join(folder)))?;
        // Copying the bytes alone leaves the copy of a read-only file writable.
        std::io::copy(
            &mut File::open(original)?,
            &mut File::create(top.join(copy))?,
        )?;
        if args.progress {
            writeln!(std::io::stdout(), "{done}/{}", layout.copies.len())?;
        }
    }
    let moved = text.document().map_sources(|source| {
        if let Some(new) = layout
            .renamed
            .get(&source.path)
            .filter(|_| !source.built_in)
        {
            source.path = top.join(new);
        }
    });
    let scene = top.join(text.path().file_name().unwrap_or_default());
    fs::write(&scene, SceneText::of(&moved, &scene, Some(text))?.bytes())?;
    // Windows renames nothing over a folder, even an empty one.
    let _ = fs::remove_dir(&output);
    Ok(fs::rename(top, output)?)
}
