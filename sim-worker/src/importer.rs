//! The importer child: one file in, its packs out on standard output.

use std::io::BufWriter;
use std::path::{Path, PathBuf};

use troupe_protocol::import::{self, Imported, Recipe, Wanted};
use troupe_protocol::os::{self, Confinement};

#[derive(Debug, clap::Args)]
pub(crate) struct ImportArgs {
    #[arg(long)]
    wanted: Wanted,
    /// The file is one of the demo's
    #[arg(long)]
    built_in: bool,
    /// Bake the model's clips or these motions for a crowd
    #[arg(long)]
    crowd: bool,
    #[arg(long)]
    clip: Vec<String>,
    #[arg(long)]
    built_in_motion: Vec<PathBuf>,
    #[arg(long)]
    motion: Vec<PathBuf>,
    file: PathBuf,
}

/// Opens a file, or one of the demo's, in this process.
pub fn import(path: &Path, built_in: bool, wanted: Wanted) -> Result<Imported, String> {
    let imported = if built_in {
        let name = path.to_string_lossy();
        troupe_import::open_in_memory(&troupe_demo::files_for(&name), &name, wanted)
    } else {
        troupe_import::open(path, wanted)
    };
    imported.map_err(|error| error.to_string())
}

pub(crate) fn serve_import(
    ImportArgs {
        wanted,
        built_in,
        crowd,
        clip,
        built_in_motion,
        motion,
        file,
    }: ImportArgs,
) -> anyhow::Result<()> {
    confine();
    let motions = built_in_motion.into_iter().map(|path| (path, true));
    let recipe = Recipe {
        clips: clip,
        motions: Vec::from_iter(motions.chain(motion.into_iter().map(|path| (path, false)))),
    };
    Ok(import::send(
        match crowd {
            true => crate::bake(&file, built_in, &recipe),
            false => import(&file, built_in, wanted),
        },
        &mut BufWriter::new(std::io::stdout().lock()),
    )?)
}

pub(crate) fn serve_leaflet(file: &Path) -> anyhow::Result<()> {
    confine();
    let leaflet = troupe_import::leaflet(file);
    Ok(serde_json::to_writer(std::io::stdout().lock(), &leaflet)?)
}

/// For any process that is about to parse a stranger's file.
pub(crate) fn confine() {
    // Where the kernel cannot, a show hears so from its workers, and says it once.
    let _ = os::cap_memory(import::MEMORY_CAP).and_then(|()| os::confine(Confinement::Importer));
}
