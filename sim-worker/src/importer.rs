//! The importer child: one file in, its packs out on standard output.

use std::io::BufWriter;
use std::path::{Path, PathBuf};

use troupe_protocol::Settings;
use troupe_protocol::import::{self, CrowdMotions, Wanted};
use troupe_protocol::os::{self, Confinement};

#[derive(Debug, clap::Args)]
pub(crate) struct ImportArgs {
    #[arg(long)]
    wanted: Wanted,
    /// The file is one of the demo's
    #[arg(long)]
    built_in: bool,
    /// Bake the model's clips or these motions for a crowd, under these settings
    #[arg(long, value_name = "JSON", value_parser = |text: &str| serde_json::from_str::<Settings>(text))]
    crowd: Option<Settings>,
    #[arg(long)]
    clip: Vec<String>,
    #[arg(long)]
    motion: Vec<PathBuf>,
    /// The motion of this number is one of the demo's
    #[arg(long)]
    built_in_motion: Vec<usize>,
    file: PathBuf,
}

pub(crate) fn serve_import(args: ImportArgs) -> anyhow::Result<()> {
    confine();
    let imported = match args.crowd {
        Some(settings) => {
            let built_in = (0..).map(|number| args.built_in_motion.contains(&number));
            let crowd = CrowdMotions {
                clips: args.clip,
                motions: args.motion.into_iter().zip(built_in).collect(),
                settings,
            };
            crate::bake(&args.file, args.built_in, &crowd)
        }
        None => crate::import(&args.file, args.built_in, args.wanted),
    };
    let mut out = BufWriter::new(std::io::stdout().lock());
    Ok(import::send(imported, &mut out)?)
}

pub(crate) fn serve_inventory(file: &Path) -> anyhow::Result<()> {
    confine();
    let inventory = troupe_import::inventory(file);
    Ok(serde_json::to_writer(std::io::stdout().lock(), &inventory)?)
}

/// For any process that is about to parse a stranger's file.
pub(crate) fn confine() {
    // Where the kernel cannot, a show hears so from its workers, and says it once.
    let _ = os::cap_memory(import::MEMORY_CAP).and_then(|()| os::confine(Confinement::Importer));
}
