//! Whose keys the sheet shows, and how changed tracks get back into the scene.

use std::sync::Arc;

use troupe_document::{Edit, Keys, ModelId, Source};
use troupe_language::tr;
use troupe_motion::{Channel, Tracks, Value, tracks_of};

use crate::editor::EditCommand;
use crate::keying::{
    Destination, KeyRequest, model_edit, property_tracks, scene_edit, scene_tracks,
};
use crate::library::MotionAsset;
use crate::task::Task;
use crate::ui::action::ViewAction;
use crate::ui::context::Context;
use crate::ui::scene_keys;
use crate::ui::selection::Selected;

/// A change of more keys than this is worked out on another thread.
const MANY_KEYS: usize = 30_000;

/// All that the tracks are made from.
#[derive(Default, PartialEq)]
struct Origin {
    sources: [Option<Source>; 2],
    assets: [Option<u64>; 2],
    keys: Keys,
}

/// The tracks of a motion's file, which take a while to make.
struct Unpacked {
    asset: u64,
    task: Task<Tracks>,
    tracks: Option<Tracks>,
}

#[derive(Default)]
pub struct Subject {
    /// `None` for the scene.
    pub model: Option<(ModelId, Destination)>,
    pub tracks: Tracks,
    /// Those of the dance under a correction.
    pub beneath: Tracks,
    /// Why its keys cannot be changed.
    pub obstacle: Option<&'static str>,
    /// Where frame 0 of `tracks` and of `beneath` lies in the show.
    starts: [i64; 2],
    chosen: Option<(ModelId, Destination)>,
    origin: Option<Origin>,
    unpacked: Vec<Unpacked>,
}

impl Subject {
    /// The frame of the show at which a track's frame 0 lies.
    pub fn start(&self, channel: &Channel) -> i64 {
        if matches!(channel, Channel::Property(_)) {
            0
        } else {
            self.starts[0]
        }
    }

    pub fn start_beneath(&self) -> i64 {
        self.starts[1]
    }

    pub fn choose(&mut self, destination: Destination) {
        self.chosen = self.model.map(|(id, _)| (id, destination));
    }

    /// Never waits. Returns whether it is now another's, or another motion.
    pub fn follow(&mut self, cx: &Context) -> bool {
        let before = self.model;
        match cx.selected() {
            Some(selected) => self.follow_model(selected),
            None => {
                let (globals, motions) = (cx.show.document.globals(), scene_keys::motions(cx));
                let origin = Some(Origin {
                    sources: [globals.camera.motion.clone(), globals.light.motion.clone()],
                    assets: motions.map(|it| it.map(|it| it.id)),
                    keys: globals.keys.clone(),
                });
                if self.model.take().is_some() || self.origin != origin {
                    (self.tracks, self.beneath, self.origin) =
                        (scene_tracks(globals, motions), Tracks::new(), origin);
                }
                (self.starts, self.obstacle) = ([0; 2], None);
            }
        }
        // A motion that has just got its first key is still the same one.
        let is_new =
            |it: Option<(_, _)>| it.is_some_and(|it| !matches!(it.1, Destination::Motion(_)));
        before != self.model
            && (before.map(|it| it.0) != self.model.map(|it| it.0) || !is_new(before))
    }

    fn follow_model(
        &mut self,
        selected @ Selected {
            id, model, member, ..
        }: Selected,
    ) {
        let chosen = self.chosen.filter(|it| it.0 == id).map(|it| match it.1 {
            Destination::NewMotion => Destination::motion(model),
            Destination::NewCorrection => Destination::correction(model),
            other => other,
        });
        let has_nodes = member.is_some_and(|it| !it.model.rig.nodes.is_empty());
        let to = chosen
            .filter(|it| Destination::all(model).contains(it))
            .unwrap_or(Destination::usual(model, has_nodes));
        let dance = Destination::Motion(0);
        let sources = [
            to.source(model),
            dance
                .source(model)
                .filter(|_| to != dance && to.is_correction(model)),
        ];
        let assets = sources.map(|source| {
            member?
                .motions
                .iter()
                .find(|it| Some(&it.0) == source)
                .map(|it| &it.1)
        });
        let origin = Origin {
            sources: sources.map(|it| it.cloned()),
            assets: assets.map(|it| it.map(|it| it.id)),
            keys: model.keys.clone(),
        };
        self.starts = [to.start(model), dance.start(model)];
        if self.model.replace((id, to)) == Some((id, to)) && self.origin.as_ref() == Some(&origin) {
            return;
        }
        self.unpacked
            .retain(|it| origin.assets.contains(&Some(it.asset)));
        let [own, beneath] = [0, 1].map(|at| match sources[at].map(|it| &it.edited) {
            None => Some(Tracks::new()),
            Some(Some(motion)) => Some(motion.tracks().clone()),
            Some(None) => self.unpack(assets[at]?, selected),
        });
        self.obstacle = match assets[0] {
            Some(it) if !it.clip.splines.is_empty() => Some(tr(
                "A glTF or VRMA clip has no keys of MMD's kind. Mend it in Corrections, or export it as VMD.",
            )),
            _ => own.is_none().then_some(tr("The motion has not loaded.")),
        };
        self.origin = (own.is_some() && beneath.is_some()).then_some(origin);
        (self.tracks, self.beneath) = (own.unwrap_or_default(), beneath.unwrap_or_default());
        self.tracks.extend(property_tracks(&model.keys));
    }

    fn unpack(&mut self, motion: &Arc<MotionAsset>, selected: Selected) -> Option<Tracks> {
        let Some(known) = self.unpacked.iter_mut().find(|it| it.asset == motion.id) else {
            let (motion, model) = (motion.clone(), selected.member?.model.clone());
            let (asset, task) = (
                motion.id,
                Task::start(move || tracks_of(&motion.clip, &model.rig)),
            );
            self.unpacked.push(Unpacked {
                asset,
                task,
                tracks: None,
            });
            return None;
        };
        known.tracks = known.tracks.take().or_else(|| known.task.outcome());
        known.tracks.clone()
    }

    /// `change` makes anew the tracks that it changes, which hold about so many keys.
    pub fn change(
        &self,
        (name, keys): (&str, usize),
        cx: &mut Context,
        change: impl FnOnce(&Tracks) -> Tracks + Send + 'static,
    ) {
        if let Some(obstacle) = self.obstacle {
            return cx.notices.news(obstacle.into());
        }
        let (tracks, document) = (self.tracks.clone(), &cx.show.document);
        let edit: Box<dyn FnOnce() -> Edit + Send> = match self.model {
            Some((id, to)) => {
                let Some(model) = document.models().get(id).cloned() else {
                    return;
                };
                Box::new(move || model_edit((id, &model), to, &tracks, change(&tracks)))
            }
            None => {
                let (globals, motions) = (
                    document.globals().clone(),
                    scene_keys::motions(cx).map(|it| it.cloned()),
                );
                Box::new(move || {
                    scene_edit(
                        &globals,
                        motions.each_ref().map(Option::as_ref),
                        change(&tracks),
                    )
                })
            }
        };
        match keys > MANY_KEYS {
            true => cx.link.send(EditCommand::Derive(
                name.into(),
                Task::start(move || Ok(edit())),
            )),
            false => cx.link.adjust(edit()),
        };
    }

    /// Sets keys at the present frame: of these values, or of those that the channels have now.
    pub fn key(&self, channels: Vec<(Channel, Option<Value>)>, takes_pose: bool, cx: &mut Context) {
        if let Some((model, to)) = self.model {
            cx.link.send(KeyRequest {
                model,
                destination: Some(to),
                channels,
                takes_pose,
            });
            return;
        }
        for (channel, value) in channels {
            match (channel, value) {
                (channel, Some(value)) => scene_keys::set(channel, value, cx),
                (Channel::Camera, _) => cx.ask(ViewAction::KeyCamera),
                (channel, _) => scene_keys::key(channel, cx),
            }
        }
    }
}
