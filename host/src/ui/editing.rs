//! The actions of the Edit menu.

use troupe_document::{Edit, Model, ModelKey, Vector, place_in_row};
use troupe_language::tr;

use super::action::EditAction;
use super::context::Context;
use super::selection::{Element, Selected, Selection};
use crate::editor::EditCommand;

pub fn carry_out(action: EditAction, cx: &mut Context) {
    // What has been asked for may be a step by the time that this arrives.
    let (editor, is_behind) = (&cx.show.editor, !cx.link.is_idle());
    match (action, cx.selected(), *cx.selection) {
        (EditAction::Undo, ..) if editor.undo.is_some() || is_behind => {
            _ = cx.link.send(EditCommand::Undo)
        }
        (EditAction::Redo, ..) if editor.redo.is_some() || is_behind => {
            _ = cx.link.send(EditCommand::Redo)
        }
        (EditAction::Undo | EditAction::Redo, ..) => {}
        (EditAction::Look(preset), ..) => {
            let document = &cx.show.document;
            cx.link
                .edit(document.restyling(document.globals().look.restarted_from(preset)));
        }
        (EditAction::Delete, Some(selected), _) if selected.element != Element::Whole => {
            let_go(selected, cx)
        }
        (EditAction::Duplicate, Some(Selected { model, .. }), _) => {
            let position =
                Vector(model.position.0 + place_in_row(f32::from(model.attach.is_none())));
            cx.link.edit(Edit::add(Model {
                name: Default::default(),
                position,
                ..model.clone()
            }));
        }
        (EditAction::Duplicate, ..) => {}
        (_, Some(selected), _) => _ = cx.link.edit(cx.show.document.removal(selected.id)),
        (_, _, Selection::Crowd(id)) => _ = cx.link.edit(Edit::RemoveCrowd(id)),
        _ => {}
    }
}

fn let_go(selected: Selected, cx: &mut Context) {
    match selected
        .bone_name()
        .filter(|name| selected.model.bones.contains_key(*name))
    {
        Some(name) => {
            _ = cx
                .link
                .edit(Edit::Model(selected.id, ModelKey::Bone(name.into(), None)))
        }
        None => (cx.notices)
            .news(tr("Only a part is selected. To remove the model, select all of it.").into()),
    }
}
