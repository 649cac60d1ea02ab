//! MikuMikuEffect files, with what they include.

use crate::code_page;
use crate::error::Fault;
use crate::limits;
use crate::source::{Folder, path_parts, without_detours};

/// Why an effect cannot be used: what is wrong in it, or else that nothing draws one.
pub(crate) fn refusal(label: &str, bytes: &[u8], folder: &mut dyn Folder) -> Fault {
    let mut includes = |path: &str| include(folder, path).map_err(|fault| fault.reason());
    let name = path_parts(label).pop().unwrap_or_default();
    match text(bytes).map(|text| troupe_fx::compile(name, &text, &mut includes)) {
        Err(fault) => fault,
        Ok(Err(error)) => Fault::Effect(error),
        Ok(Ok(_)) => Fault::Unsupported {
            what: "a MikuMikuEffect shader, and it compiles",
            advice: "Troupe does not run effects; name the model without it.",
        },
    }
}

fn include(folder: &mut dyn Folder, path: &str) -> Result<Option<String>, Fault> {
    let Some(found) = folder.find(&without_detours(path_parts(path)))? else {
        return Ok(None);
    };
    let opened = folder.open(found.file)?;
    limits::EFFECT_BYTES.check(opened.length)?;
    text(&opened.read_all()?).map(Some)
}

/// Each file has its own encoding, since translators save only those that they change.
fn text(bytes: &[u8]) -> Result<String, Fault> {
    limits::EFFECT_BYTES.check(bytes.len() as u64)?;
    let encoding = code_page::likeliest(bytes.split(|&byte| byte == b'\n'));
    Ok(encoding.decode(bytes).0.into())
}
