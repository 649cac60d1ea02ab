//! The files that MikuMikuEffect pairs by their names.

use std::ffi::OsString;

use crate::source::Folder;

fn stem(folder: &dyn Folder) -> String {
    let name = folder.own_name();
    name.rsplit_once('.').map_or(&*name, |it| it.0).into()
}

fn first_there(
    folder: &mut dyn Folder,
    names: impl IntoIterator<Item = String>,
) -> Option<OsString> {
    names
        .into_iter()
        .find_map(|name| folder.locate(&[&name]))
        .map(Into::into)
}

/// `a[b.fx].x` has `b.fx`, and `a.x` has `a.fx` or `a.emd`.
pub(crate) fn of_model(folder: &mut dyn Folder) -> Option<OsString> {
    let stem = stem(folder);
    let bracketed = stem.strip_suffix(']').and_then(|it| it.rsplit_once('['));
    let named = bracketed
        .map(|it| it.1.to_owned())
        .filter(|it| it.to_lowercase().ends_with(".fx"));
    first_there(
        folder,
        named
            .into_iter()
            .chain(["fx", "emd"].map(|it| format!("{stem}.{it}"))),
    )
}

pub(crate) fn of_effect(folder: &mut dyn Folder) -> Option<OsString> {
    let stem = stem(folder);
    first_there(folder, ["x", "pmx", "pmd"].map(|it| format!("{stem}.{it}")))
}
