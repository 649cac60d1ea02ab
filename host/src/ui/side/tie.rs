//! The fields that tie something to a model and one of its bones.

use egui::{Button, ComboBox, PopupCloseBehavior, RichText, Ui};
use troupe_document::{Attach, Name};
use troupe_language::tr;
use troupe_protocol::pack::HumanBone;
use troupe_protocol::printable;

use super::widgets::{choice_field, field, search_field};
use crate::show::Replica;
use crate::ui::labels;

/// A list of the scene's models, under an entry for none. Returns what was picked.
pub fn model_field(
    ui: &mut Ui,
    (label, none): (&str, &str),
    now: Option<&Name>,
    show: &Replica,
) -> Option<Option<Name>> {
    let title = |name: Option<&Name>| name.map_or(none.into(), |it| printable(it));
    choice_field(ui, label, &title(now), || {
        let names = show.document.models().values().map(|it| Some(&it.name));
        ([None].into_iter().chain(names)).map(|it| (it.cloned(), title(it)))
    })
}

/// A list of a model's bones, which can be searched. Returns the one that was picked.
pub fn bone_field(ui: &mut Ui, model: &Name, now: &str, show: &Replica) -> Option<Name> {
    let (member, mut picked) = (show.members.get(&show.document.named(model)?)?, None);
    let id = ui.scope_id().with("search");
    field(ui, tr("Bone"), |ui| {
        let list = ComboBox::from_id_salt("bone")
            .width(ui.available_width())
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        list.truncate()
            .selected_text(printable(now))
            .show_ui(ui, |ui| {
                let mut search = ui.data(|it| it.get_temp::<String>(id)).unwrap_or_default();
                let matches = search_field(ui, &mut search, tr("Find a bone"));
                ui.data_mut(|it| it.insert_temp(id, search));
                for names in labels::bones(member)
                    .into_iter()
                    .filter(|it| matches(&it.join(" ")))
                {
                    let gloss = RichText::new(printable(labels::gloss(names))).small();
                    if ui
                        .add(
                            Button::selectable(names[0] == now, printable(names[0]))
                                .right_text(gloss),
                        )
                        .clicked()
                    {
                        picked = Some(names[0].to_owned().into());
                        ui.close();
                    }
                }
            })
    });
    picked
}

/// A model that is picked gives its `usual` bone, or else its first. Returns whether one was picked.
pub fn tie(
    ui: &mut Ui,
    (labels, usual): ((&str, &str), HumanBone),
    tie: &mut Option<Attach>,
    show: &Replica,
) -> bool {
    let picked = model_field(ui, labels, tie.as_ref().map(|it| &it.model), show);
    let is_new = picked.is_some();
    if let Some(model) = picked {
        *tie = model.and_then(|model| {
            let rig = &show.members.get(&show.document.named(&model)?)?.model.rig;
            let bone = rig.bones.get(rig.human_bone(usual).unwrap_or(0))?;
            Some(Attach {
                model,
                bone: rig.name(bone.name).to_owned().into(),
            })
        });
    }
    if let Some(Attach { model, bone }) = tie
        && let Some(picked) = ui
            .push_id(labels, |ui| bone_field(ui, model, bone, show))
            .inner
    {
        *bone = picked;
    }
    is_new
}
