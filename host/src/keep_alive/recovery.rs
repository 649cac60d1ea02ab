//! What a host that replaces another plays: the same show, less what may have killed the others.

use std::path::PathBuf;

use anyhow::Result;
use troupe_document::{Edit, Journal, Step, describe, is_scene};

use super::messages::Orders;
use crate::log;
use crate::show::Content;

pub fn content(orders: &Orders, files: &[PathBuf], demo: &str) -> Result<Content> {
    let bytes = (orders.journal.as_ref()).and_then(|path| std::fs::read(path).ok());
    let Some(mut journal) = bytes.and_then(|bytes| Journal::read(&bytes).ok()) else {
        // No host has got as far as a scene.
        let mut files = files.to_vec();
        if orders.attempt > 0 && files.len() > 1 && !files.iter().any(|it| is_scene(it)) {
            let suspect = files.remove(files.len() - 1 - (orders.attempt - 1) % files.len());
            announce(&suspect.display().to_string());
        }
        return Content::of(&files, demo);
    };
    if let Some(what) = leave_out(&mut journal, orders.attempt) {
        announce(&what);
    }
    Ok(Content::Recovered(journal))
}

fn announce(what: &str) {
    log::warn(format_args!(
        "the host has died several times in a row, so the show goes on without {what}, which may \
         be the cause. No file has been changed"
    ));
}

/// The first attempt goes without the last edit. The next ones also go without one model or crowd
/// each, from the last to the first, and then without any. Returns what has been left out.
fn leave_out(journal: &mut Journal, attempt: usize) -> Option<String> {
    let turn = attempt.checked_sub(1)?;
    let dropped = journal.drop_last_step().map(|name| {
        format!("the last edit (\"{name}\"; `troupe ctl recover` or the File menu brings it back)")
    });
    let Some(turn) = turn.checked_sub(dropped.iter().count()) else {
        return dropped;
    };
    let document = journal.document();
    let models = document.models().ids().iter().rev();
    let crowds = document.crowds().ids().iter().rev();
    let removals = Vec::from_iter(
        (models.map(|&id| document.removal(id))).chain(crowds.map(|&id| Edit::RemoveCrowd(id))),
    );
    let (what, edit) = match removals.get(turn) {
        Some(edit) => (
            describe(edit, &document).replacen("Remove ", "", 1),
            edit.clone(),
        ),
        None => {
            // Only the outcome of a batch has to be valid, so nothing need be detached.
            let parts = removals.iter().flat_map(Edit::parts);
            let all = parts.filter(|edit| !matches!(edit, Edit::Model(..)));
            ("any model".into(), all.cloned().collect())
        }
    };
    let (name, gesture) = (format!("Go without {what}"), None);
    journal.steps.push(Step {
        name,
        gesture,
        edit,
    });
    let what = format!("{what} (undo brings that back)");
    Some(dropped.map_or(what.clone(), |edit| format!("{edit} and {what}")))
}

#[cfg(test)]
mod tests {
    use troupe_document::{SceneState, parse};

    use super::*;
    use crate::testing::edit;

    #[test]
    fn the_last_edit_goes_first_and_then_each_model_in_turn() {
        let text = "[[model]]\nfile = 'a.pmx'\n[[model]]\nfile = 'b.pmx'\n\
                    attach = { model = 'a', bone = 'hand' }\n[[crowd]]\nfile = 'c.pmx'\ncount = 2";
        let live = parse(text).unwrap();
        let step = Step {
            name: "Grow".into(),
            gesture: None,
            edit: edit(&live, "a", "scale", "2"),
        };
        let (text, saved) = (None, live.clone());
        let whole = Journal {
            scenes: vec![SceneState { text, saved, live }],
            steps: vec![step],
        };
        let left = [0, 1, 2, 3, 4, 5, 6].map(|attempt| {
            let mut journal = whole.clone();
            assert_eq!(leave_out(&mut journal, attempt).is_some(), attempt > 0);
            let scene = journal.document().to_scene();
            let names = (scene.models.iter()).map(|it| match it.scale {
                Some(_) => it.name.to_uppercase(),
                None => it.name.to_string(),
            });
            String::from_iter(names) + &"c".repeat(scene.crowds.len())
        });
        assert_eq!(left, ["Abc", "abc", "ac", "bc", "ab", "", ""]);
    }
}
