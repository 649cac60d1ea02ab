//! Who is on stage, and where.

use glam::Mat4;

use super::actor::Actor;
use super::role::Role;
use super::{Director, Phase, stance};
use crate::scene::{self, Model};
use crate::stage::{ActorId, Cue, Part};

impl Director {
    /// The actor and the bone that a model rides on, with its grip on that, if they are there.
    pub(super) fn attachment(
        &self,
        model: &Model,
        actor_of: fn(&Role) -> Option<&Actor>,
    ) -> Result<Option<(ActorId, usize, Mat4)>, String> {
        let Some(attach) = &model.attach else {
            return Ok(None);
        };
        let Some(carrier) = self.role(&attach.model).and_then(actor_of) else {
            return Ok(None);
        };
        let rig = &carrier.model.rig;
        stance::find_bone(rig, &attach.bone)
            .map(|bone| Some((carrier.id, bone, stance::grip(rig, bone))))
            .ok_or_else(|| {
                let hint = scene::hint(
                    &attach.bone,
                    rig.bones.iter().map(|bone| rig.name(bone.name)),
                );
                format!(
                    "{} is attached to the bone \"{}\", but {} has no such bone{hint}",
                    *model.name, *attach.bone, *attach.model
                )
            })
    }

    /// Puts actors on stage as they become presentable, and tells the stage who is drawn where.
    pub(super) fn update_cast(&mut self) {
        for role in &mut self.roles {
            // All begin together, but for those that are kept out.
            let opens = |actor: &Actor| self.phase != Phase::Playing && actor.is_admitted();
            if !role.on_stage
                && role
                    .actor
                    .as_ref()
                    .is_some_and(|actor| opens(actor) || actor.is_presentable())
            {
                (role.on_stage, self.cast_changed) = (true, true);
                if let Some(outgoing) = role.outgoing.take() {
                    role.remember(&outgoing);
                    self.departures.push(outgoing);
                }
            }
        }
        if std::mem::take(&mut self.cast_changed) {
            self.desk.stirred = true;
            let part = |(model, role): (&Model, &Role)| {
                let rides = self.attachment(model, Role::shown).unwrap_or_default();
                let (actor, grip) = (role.shown()?, rides.map_or(Mat4::IDENTITY, |rides| rides.2));
                Some(Part {
                    actor: actor.id,
                    placement: grip * stance::placement(model, &actor.model.rig),
                    rides: rides.map(|(carrier, bone, _)| (carrier, bone)),
                })
            };
            self.cue(Cue::Cast(
                self.scene
                    .models
                    .iter()
                    .zip(&self.roles)
                    .filter_map(part)
                    .collect(),
            ));
        }
        for actor in std::mem::take(&mut self.departures) {
            let exit = actor.dismiss(&mut self.graveyard);
            self.cue(exit);
        }
    }
}
