//! Keeps an output from replacing a file that the user still needs.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

/// The files that Troupe reads and that are text, as its records are.
const TEXT_INPUTS: [&str; 4] = ["toml", "gltf", "vpd", "x"];
const HEAD_BYTES: u64 = 4096;

/// Refuses any output that is one of `inputs`, however it is spelt or linked.
pub fn spare_inputs<'a>(
    outputs: impl IntoIterator<Item = PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let mut by_length = HashMap::<u64, Vec<PathBuf>>::new();
    for output in outputs {
        if let Some(length) = length_of(&output) {
            by_length.entry(length).or_default().push(output);
        }
    }
    if by_length.is_empty() {
        return Ok(());
    }
    for input in inputs {
        let alike = length_of(input).and_then(|length| by_length.get(&length));
        let is_input = |output: &&PathBuf| same_file::is_same_file(output, input).unwrap_or(false);
        if let Some(output) = alike.into_iter().flatten().find(is_input) {
            let (output, input) = (output.display(), input.display());
            bail!(
                "{output}: this would replace {input}, which the show is made from. Write elsewhere"
            );
        }
    }
    Ok(())
}

/// For a report, a trace or a plot, which is named before the show's files are known. It may replace
/// an earlier one, but nothing that could be a scene, a model, a motion, a picture or music.
pub fn check_record<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    spare_inputs([path.to_owned()], inputs)?;
    if length_of(path).is_none_or(|length| length == 0) {
        return Ok(());
    }
    let real = dunce::canonicalize(path).unwrap_or(path.to_owned());
    let extension = real.extension().unwrap_or_default();
    let is_text_input = (TEXT_INPUTS.iter()).any(|known| extension.eq_ignore_ascii_case(known));
    let mut head = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    // The head may end in the middle of a character.
    let is_utf8 = str::from_utf8(&head)
        .err()
        .is_none_or(|error| error.error_len().is_none());
    ensure!(
        is_utf8 && !head.contains(&0) && !is_text_input,
        "{}: this would replace a file that is no earlier report, trace or plot. Write elsewhere",
        path.display()
    );
    Ok(())
}

/// `None` for what is not a regular file, which must not be opened: a pipe would wait.
fn length_of(path: &Path) -> Option<u64> {
    let metadata = path.metadata().ok()?;
    metadata.is_file().then_some(metadata.len())
}
