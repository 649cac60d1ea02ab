//! What comes with a model: its readme, and its neighbours in a zip. A child reads them.

use std::path::Path;
use std::process::Stdio;

pub use troupe_protocol::import::Leaflet;
use troupe_protocol::os;

/// Waits. A file that cannot be read has an empty leaflet; its import says why.
pub fn read(file: &Path) -> Leaflet {
    let read = || {
        let mut command = os::own_program().ok()?;
        command.args(["worker", "leaflet", "--"]).arg(file);
        let output = command.stdin(Stdio::null()).output().ok()?;
        serde_json::from_slice(&output.stdout).ok()
    };
    read().unwrap_or_default()
}
