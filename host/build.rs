//! What the linker is told about the programs.

use std::path::Path;
use std::{env, fs, io};

const MANIFEST: &str = r#"<assembly xmlns="urn:schemas-microsoft-com:asm.v1" manifestVersion="1.0">
<application xmlns="urn:schemas-microsoft-com:asm.v3"><windowsSettings>
<dpiAware xmlns="http://schemas.microsoft.com/SMI/2005/WindowsSettings">true/pm</dpiAware>
<dpiAwareness xmlns="http://schemas.microsoft.com/SMI/2016/WindowsSettings">PerMonitorV2</dpiAwareness>
</windowsSettings></application>
</assembly>"#;

fn main() {
    let is = |name, value: &str| env::var(name).is_ok_and(|it| it == value);
    // Every worker is this program. At a random address it would rewrite a megabyte of its tables, which each
    // worker would then hold a copy of. Libraries, stacks and heaps are still placed at random.
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    // A type-check from another system has no resource compiler, and needs none.
    if is("CARGO_CFG_TARGET_OS", "windows")
        && let Err(error) = add_icon_and_version()
    {
        println!("cargo::warning=the program gets no icon and no version: {error}");
    }
    println!("cargo::rerun-if-changed=Cargo.toml");
}

fn add_icon_and_version() -> io::Result<()> {
    // The launcher shares this script, and is built in another folder.
    let icon = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("icon.ico");
    fs::write(&icon, include_bytes!("icon/icon.ico"))?;
    winresource::WindowsResource::new()
        .set_icon(&icon.to_string_lossy())
        .set("ProductName", "Troupe")
        .set("FileDescription", "Troupe")
        .set_manifest(MANIFEST)
        .compile_for(&env::var("CARGO_PKG_NAME").unwrap_or_default())
}
