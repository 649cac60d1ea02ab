//! What an edit is called in the undo history.

use crate::document::Document;
use crate::edit::Edit;
use crate::keys::Key;
use crate::list::{CrowdId, ModelId};
use crate::names::stem;

/// For an edit that is about to be made to `document`. A batch is named for its weightiest part.
pub fn describe(edit: &Edit, document: &Document) -> String {
    let model = |id: &ModelId| (document.models().get(*id)).map_or("a model", |it| &it.name);
    let crowd = |id: &CrowdId| {
        let file = document.crowds().get(*id).map(|crowd| stem(&crowd.file));
        file.map_or("a crowd".into(), |file| format!("the crowd of {file}"))
    };
    let weight = |edit: &&Edit| match edit {
        Edit::AddModel(..) | Edit::AddCrowd(..) => 0,
        Edit::RemoveModel(_) | Edit::RemoveCrowd(_) => 1,
        _ => 2,
    };
    match edit.parts().into_iter().min_by_key(weight) {
        Some(Edit::Global(key)) => format!("Change {}", label(key)),
        Some(Edit::Model(id, key)) => format!("Change {} of {}", label(key), model(id)),
        Some(Edit::Crowd(id, key)) => format!("Change {} of {}", label(key), crowd(id)),
        Some(Edit::AddModel(.., new)) if new.name.is_empty() => format!("Add {}", stem(&new.file)),
        Some(Edit::AddModel(.., new)) => format!("Add {}", *new.name),
        Some(Edit::AddCrowd(.., new)) => format!("Add a crowd of {}", stem(&new.file)),
        Some(Edit::RemoveModel(id)) => format!("Remove {}", model(id)),
        Some(Edit::RemoveCrowd(id)) => format!("Remove {}", crowd(id)),
        Some(Edit::OrderModels(_) | Edit::OrderCrowds(_)) => "Change the order".into(),
        Some(Edit::Batch(_)) | None => "Change nothing".into(),
    }
}

fn label(key: &impl Key) -> String {
    let (label, entry) = key.label();
    label.replace("{}", entry.unwrap_or_default())
}
