//! Paths, messages and times, as the window words them.

use std::path::Path;

use troupe_language::translate;
use troupe_protocol::{FRAMES_PER_SECOND, printable};

pub fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    printable(&name.to_string_lossy())
}

/// In the window's language. A message about a file begins with its path, which makes a good heading once it is short.
pub fn for_reading(message: &str) -> String {
    let shorten = |line: &str| match line.split_once(": ") {
        Some((path, rest)) if Path::new(path).is_absolute() => {
            format!("{}: {}", file_name(path.as_ref()), printable(rest))
        }
        _ => printable(line),
    };
    Vec::from_iter(translate(message).lines().map(shorten)).join("\n")
}

/// Minutes and seconds.
pub fn clock(frame: f64) -> String {
    let seconds = (frame / FRAMES_PER_SECOND) as u64;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
