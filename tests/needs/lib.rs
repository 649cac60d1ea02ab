//! Marks a test as ignored on a machine that lacks what it needs.
//!
//! A test that has started cannot be skipped, so the machine is looked at while tests are compiled.
//! `scripts/test` has them compiled again when it changes. A test that is not marked, or is marked
//! wrongly, fails for what it lacks: it never passes.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use proc_macro::TokenStream;

/// Goes above `#[test]`, with one or more of these between commas:
///
/// - `corpus`: the real files in `../shared`
/// - `gpu`: a graphics driver, which may be a software one
/// - `desktop`: that, a virtual display, and the programs that drive and photograph it
/// - `mounts`: permission to mount a file system in a namespace of one's own
/// - any other word: the program of that name on the PATH
#[proc_macro_attribute]
pub fn needs(needs: TokenStream, test: TokenStream) -> TokenStream {
    let needs = needs.to_string();
    let mut marked: TokenStream = match missing(&needs).join(", ").as_str() {
        "" => TokenStream::new(),
        // `.ci/run` looks for these words.
        missing => (format!("#[ignore = \"this machine lacks: {missing}\"]").parse())
            .expect("the needs are plain words"),
    };
    marked.extend(test);
    marked
}

fn missing(needs: &str) -> Vec<&str> {
    let needs = needs.split(',').flat_map(|need| match need.trim() {
        "desktop" => vec!["gpu", "Xvfb", "xdotool", "import"],
        need => vec![need],
    });
    needs.filter(|need| !is_present(need)).collect()
}

fn is_present(need: &str) -> bool {
    match need {
        "corpus" => (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpus")).is_dir(),
        "gpu" => !cfg!(target_os = "linux") || has_vulkan_driver(),
        "mounts" => Command::new("unshare")
            .args("--map-root-user --mount mount -t tmpfs none /dev/shm".split(' '))
            .output()
            .is_ok_and(|output| output.status.success()),
        program => {
            let name = format!("{program}{}", env::consts::EXE_SUFFIX);
            (paths("PATH").iter()).any(|folder| folder.join(&name).is_file())
        }
    }
}

/// Looks for a driver's manifest where the Vulkan loader does.
fn has_vulkan_driver() -> bool {
    let chosen = [paths("VK_DRIVER_FILES"), paths("VK_ICD_FILENAMES")].concat();
    if !chosen.is_empty() {
        return chosen.iter().any(|manifest| manifest.exists());
    }
    let usual = ["/etc", "/usr/local/share", "/usr/share"].map(PathBuf::from);
    let folders = paths("XDG_DATA_DIRS").into_iter().chain(usual);
    let mut listings = folders.filter_map(|folder| folder.join("vulkan/icd.d").read_dir().ok());
    listings.any(|mut manifests| manifests.next().is_some())
}

fn paths(variable: &str) -> Vec<PathBuf> {
    env::var_os(variable).map_or(Vec::new(), |list| env::split_paths(&list).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_programs_that_are_not_installed_are_missing() {
        let missing = super::missing("no_such_program, cargo,\nnor_this");
        assert_eq!(missing, ["no_such_program", "nor_this"]);
    }
}
