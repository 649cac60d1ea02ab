//! `troupe collect`: a copy of a scene with every file that it uses, for another machine.

mod layout;

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use troupe_document::{Document, SceneText, Source};
use troupe_protocol::import::Wanted;

use self::layout::Layout;
use crate::backend::Backend;
use crate::library::{Asset, Key, Library};
use crate::partial::cannot_write;
use crate::{interrupt, log};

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
    let keys = with_effects(keys, &mut library)?;
    let loaded = Vec::from_iter(
        keys.iter()
            .filter_map(|key| Some((key, library.get(key).ok()?))),
    );
    let layout = Layout::of(&loaded)?;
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
        let baked = key.crowd.iter().flat_map(|crowd| crowd.motions.clone());
        let baked = baked.map(|(path, built_in)| {
            Key::new(
                &Source {
                    path,
                    built_in,
                    edited: None,
                },
                Wanted::Motion,
            )
        });
        keys.extend([Key::new(&key.source, key.wanted)].into_iter().chain(baked));
    }
    let effects = document
        .models()
        .values()
        .flat_map(|model| model.effect_files());
    keys.extend(effects.map(|file| Key::new(file, Wanted::Effect)));
    let mut seen = HashSet::new();
    keys.retain(|key| {
        !key.source.built_in
            && !matches!(key.wanted, Wanted::Sound | Wanted::Lips)
            && seen.insert(key.clone())
    });
    keys
}

/// Adds and loads the effects that lie beside these models, and all that effects name in turn.
fn with_effects(mut keys: Vec<Key>, library: &mut Library) -> Result<Vec<Key>> {
    let mut seen = HashSet::<Key>::from_iter(keys.iter().cloned());
    loop {
        let named = keys
            .iter()
            .filter_map(|key| library.get(key).ok())
            .flat_map(Asset::effects);
        let new = named.map(|path| Key::new(&Source::file(path.into()), Wanted::Effect));
        let new = Vec::from_iter(new.filter(|key| seen.insert(key.clone())));
        if new.is_empty() {
            return Ok(keys);
        }
        keys.extend(new);
        library.load(keys.clone())?;
    }
}

/// The folder gets its name only once it is whole.
fn write(text: &SceneText, layout: &Layout, args: &CollectArgs) -> Result<()> {
    let output =
        dunce::canonicalize(&args.output).or_else(|_| std::path::absolute(&args.output))?;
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
