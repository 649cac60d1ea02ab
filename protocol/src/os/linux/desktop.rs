//! What a window and a GPU need of the desktop.
#![allow(unsafe_code)]

use std::io;

/// The file of each library, and its package on Debian and Ubuntu.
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

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// Steers the graphics libraries through the environment. Call it before any thread is started.
pub fn prepare_graphics() {
    if !std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() == 1) {
        return;
    }
    // On Wayland, winit hears of no dropped file. Through XWayland it does.
    if is_set("DISPLAY") {
        for variable in ["WAYLAND_DISPLAY", "WAYLAND_SOCKET"] {
            // SAFETY: there is no other thread that could be reading the environment.
            unsafe { std::env::remove_var(variable) };
        }
    }
    // Mesa's device chooser prints errors about Wayland where there can be none.
    let chooser = ["XDG_RUNTIME_DIR", "MESA_VK_DEVICE_SELECT", "DRI_PRIME"];
    if !chooser.into_iter().any(is_set) {
        // SAFETY: as above.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// winit loads its libraries at run time, and panics without some. The error names what to install.
pub fn check_window_libraries() -> io::Result<()> {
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
