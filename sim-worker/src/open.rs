//! Opens a file in this process, without an importer child.

use std::path::Path;

use troupe_protocol::import::{Imported, Wanted};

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
