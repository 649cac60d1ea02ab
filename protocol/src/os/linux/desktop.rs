//! The libraries that a window needs. winit loads them at run time, and panics without some.
#![allow(unsafe_code)]

use std::io;

/// Each with its package on Debian and Ubuntu.
type Libraries = &'static [(&'static str, &'static str)];

const WAYLAND: Libraries = &[
    ("libwayland-client.so.0", "libwayland-client0"),
    ("libxkbcommon.so.0", "libxkbcommon0"),
];
const X11: Libraries = &[
    ("libX11.so.6", "libx11-6"),
    ("libX11-xcb.so.1", "libx11-xcb1"),
    ("libXcursor.so.1", "libxcursor1"),
    ("libXi.so.6", "libxi6"),
    ("libxkbcommon.so.0", "libxkbcommon0"),
    ("libxkbcommon-x11.so.0", "libxkbcommon-x11-0"),
];

/// The error names what to install.
pub fn check_window_libraries() -> io::Result<()> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let needed = if is_set("DISPLAY") {
        X11
    } else if is_set("WAYLAND_DISPLAY") || is_set("WAYLAND_SOCKET") {
        WAYLAND
    } else {
        &[]
    };
    // SAFETY: these libraries do nothing when loaded, and stay, since the window needs them next.
    let load = |file| unsafe { libloading::Library::new(file) }.map(std::mem::forget);
    let missing = needed.iter().filter(|(file, _)| load(file).is_err());
    let (files, packages): (Vec<_>, Vec<_>) = missing.copied().unzip();
    if files.is_empty() {
        return Ok(());
    }
    Err(io::Error::other(format!(
        "a window needs {}, which this system lacks (Debian and Ubuntu: `apt install {}`)",
        files.join(", "),
        packages.join(" ")
    )))
}
