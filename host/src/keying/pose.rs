//! Makes keys of what is posed by hand.

use anyhow::{Context, Result, ensure};
use glam::{Quat, Vec3};
use troupe_animation::KeyedPose;
use troupe_document::{Animated, Document, Edit, ModelId, ModelKey};
use troupe_motion::{Channel, Tracks, Value, tracks_of};
use troupe_protocol::pack::Rig;

use super::model::{Destination, model_edit, property_tracks};
use crate::animation::{Animation, find_morph};
use crate::library::Library;

pub struct KeyRequest {
    pub model: ModelId,
    /// The usual one, unless it is given.
    pub destination: Option<Destination>,
    /// They get a key too: of the value that they have now, unless one is given. The value for a bone is
    /// the switch of its physics.
    pub channels: Vec<(Channel, Option<Value>)>,
    /// Whether all that is posed by hand gets one.
    pub takes_pose: bool,
}

/// What is keyed at one frame: by the motions alone, with the corrections, and with the hand too.
struct Now<'a> {
    rig: &'a Rig,
    poses: [KeyedPose; 3],
}

/// The pose stays as it is at this frame.
pub fn key(
    request: KeyRequest,
    frame: u32,
    document: &Document,
    library: &Library,
) -> Result<Edit> {
    let (id, model) = (request.model, document.model(request.model)?);
    let (asset, animation) = Animation::of(model, document.globals(), library)?;
    let posed = (model.bones.keys().cloned().map(Channel::Bone))
        .chain(model.morphs.keys().cloned().map(Channel::Morph));
    let channels = Vec::from_iter(
        posed
            .filter(|_| request.takes_pose)
            .map(|it| (it, None))
            .chain(request.channels),
    );
    ensure!(
        !channels.is_empty(),
        "nothing of {} is posed by hand. Move a bone or a morph first",
        *model.name
    );

    let (rig, has_nodes) = (&asset.rig, !asset.rig.nodes.is_empty());
    let turns_nodes = has_nodes && channels.iter().any(|it| matches!(it.0, Channel::Bone(_)));
    let to = request
        .destination
        .filter(|it| it.is_correction(model) || !turns_nodes);
    let to = to.unwrap_or(Destination::usual(model, has_nodes));
    let mut old = match to.source(model) {
        Some(source) => match &source.edited {
            Some(motion) => motion.tracks().clone(),
            None => {
                let clip = &library.motion(source)?.clip;
                ensure!(
                    clip.splines.is_empty(),
                    "{}: the keys of a glTF or VRMA clip cannot be edited. Key a correction, or bake it to VMD",
                    source.path.display()
                );
                tracks_of(clip, rig)
            }
        },
        None => Tracks::new(),
    };
    old.extend(property_tracks(&model.keys));
    let own_frame = u32::try_from(i64::from(frame) - to.start(model))
        .ok()
        .context(
            "that motion has not begun at this frame. Go to a later frame, or key another motion",
        )?;
    let (now, mut placed) = (Now::of(rig, &animation, frame), model.clone());
    placed.animate(frame.into());

    let (mut changes, mut released) = (Tracks::new(), Vec::new());
    for (channel, given) in channels {
        let track = old.get(&channel).cloned().unwrap_or_default();
        let offset = to.is_correction(model).then(|| track.at(own_frame as f32));
        let value = match &channel {
            Channel::Bone(name) => {
                released.push(ModelKey::Bone(name.clone(), None));
                let touch = model
                    .bones
                    .get(name)
                    .map(|it| (it.position.0, troupe_document::rotation_of(it.rotation.0)));
                now.bone(name, touch.unwrap_or_default(), offset, given.as_ref())
            }
            Channel::Morph(name) => {
                released.push(ModelKey::Morph(name.clone(), None));
                now.morph(name, offset)
            }
            Channel::Property(name) => given.clone().or_else(|| placed.value(name)),
            switch => given.clone().or_else(|| now.switch(switch)),
        };
        let Some(value) = value else { continue };
        let eases = to.is_correction(model) && !animation.layers.is_empty() && given.is_none();
        let track = match (&channel, &value) {
            (Channel::Bone(_), _) if eases => track.with_offset(own_frame, value, Value::REST),
            (Channel::Morph(_), _) if eases => {
                track.with_offset(own_frame, value, Value::Weight(0.0))
            }
            // A track holds its first key from the start, so a first switch needs one before it.
            (Channel::Property(name), _) if track.is_empty() && given.is_some() => placed
                .value(name)
                .map_or(track.clone(), |before| track.with(0, before))
                .with(frame, value),
            (
                Channel::Bone(_),
                &Value::Bone {
                    translation,
                    rotation,
                    ..
                },
            ) if track.is_empty() && given.is_some() => track
                .with(0, Value::bone(translation, Quat::from_array(rotation)))
                .with(own_frame, value),
            (Channel::Property(_), _) => track.with(frame, value),
            // As in MMD, a new track starts from rest.
            (Channel::Bone(_), _) if track.is_empty() => {
                track.with(0, Value::REST).with(own_frame, value)
            }
            (Channel::Morph(_), _) if track.is_empty() => {
                track.with(0, Value::Weight(0.0)).with(own_frame, value)
            }
            _ => track.with(own_frame, value),
        };
        changes.insert(channel, track);
    }
    let released = released.into_iter().map(|key| Edit::Model(id, key));
    Ok([model_edit((id, model), to, &old, changes)]
        .into_iter()
        .chain(released)
        .collect())
}

impl<'a> Now<'a> {
    fn of(rig: &'a Rig, animation: &Animation, frame: u32) -> Self {
        let mut show = animation.performance(rig);
        let posed = show.animator().keyed_at(frame.into());
        show.plan.touches.clear();
        let corrected = show.animator().keyed_at(frame.into());
        show.plan.corrections.clear();
        Self {
            rig,
            poses: [show.animator().keyed_at(frame.into()), corrected, posed],
        }
    }

    /// With `offset` the key is for a correction, which has that value now.
    fn bone(
        &self,
        name: &str,
        touch: (Vec3, Quat),
        offset: Option<Option<Value>>,
        given: Option<&Value>,
    ) -> Option<Value> {
        let (bone, [plain, corrected, posed]) = (self.rig.find_bone(name)?, &self.poses);
        let (translation, rotation, was_off) = match offset {
            Some(Some(Value::Bone {
                translation,
                rotation,
                physics_off,
            })) => (
                translation + touch.0,
                touch.1 * Quat::from_array(rotation),
                physics_off,
            ),
            Some(_) => (touch.0, touch.1, false),
            None => {
                let [own, corrected, posed] = [plain, corrected, posed].map(|it| it.bones[bone]);
                (
                    own.0 + touch.0,
                    own.1 * corrected.1.conjugate() * posed.1,
                    plain.physics_off[bone],
                )
            }
        };
        let physics_off = given.map_or(was_off, |it| *it == Value::Switch(false));
        Some(Value::Bone {
            translation,
            rotation: rotation.normalize().into(),
            physics_off,
        })
    }

    fn morph(&self, name: &str, offset: Option<Option<Value>>) -> Option<Value> {
        let morph = find_morph(self.rig, name)?;
        let [plain, corrected, posed] = self.poses.each_ref().map(|it| it.morphs[morph]);
        let own = match offset {
            Some(Some(Value::Weight(weight))) => weight,
            Some(_) => 0.0,
            None => plain,
        };
        Some(Value::Weight(own + posed - corrected))
    }

    fn switch(&self, channel: &Channel) -> Option<Value> {
        let (rig, posed) = (self.rig, &self.poses[2]);
        Some(Value::Switch(match channel {
            Channel::Ik(name) => {
                posed.chains[rig
                    .iks
                    .iter()
                    .position(|it| rig.name(rig.bones[it.bone as usize].name) == name)?]
                    > 0.5
            }
            _ => posed.is_visible,
        }))
    }
}
