//! Opens a file in this process, without an importer child.

use std::path::Path;

use troupe_protocol::import::{Content, Imported, Wanted};

/// Opens a file, or one of the demo's, in this process.
pub fn import(path: &Path, built_in: bool, wanted: Wanted) -> Result<Imported, String> {
    if wanted == Wanted::Lips {
        let mut imported = import(path, built_in, Wanted::Sound)?;
        if let Content::Sound(sound) = &imported.content {
            imported.content = Content::Motion(troupe_lips::clip_of(sound).into());
        }
        // The sound is imported too, and tells of its repairs itself.
        imported.summary.warnings.clear();
        return Ok(imported);
    }
    let imported = if built_in {
        let name = path.to_string_lossy();
        troupe_import::open_in_memory(&troupe_demo::files_for(&name), &name, wanted)
    } else {
        troupe_import::open(path, wanted)
    };
    imported.map_err(|error| error.to_string())
}
