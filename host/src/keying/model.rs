//! Where the keys of a model go.

use troupe_document::{Edit, Keyed, Keys, Layer, Model, ModelId, ModelKey, Source};
use troupe_motion::{Channel, Motion, Track, Tracks};

/// The motion that takes new keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Destination {
    /// By its place among the model's motions.
    Motion(usize),
    NewMotion,
    NewCorrection,
}

impl Destination {
    /// A download is mended from above, and so is any rig of nodes.
    pub fn usual(model: &Model, has_nodes: bool) -> Self {
        let is_own = model.clip.is_none() && model.motions().all(Source::is_own_motion);
        match Self::correction(model) {
            Self::NewCorrection if is_own && !has_nodes => Self::motion(model),
            correction => correction,
        }
    }

    pub fn correction(model: &Model) -> Self {
        let last = model
            .layers
            .iter()
            .rposition(|it| it.correction && it.end.is_none() && it.motion.is_own_motion());
        last.map_or(Self::NewCorrection, |at| {
            Self::Motion(first_layer(model) + at)
        })
    }

    pub fn motion(model: &Model) -> Self {
        if model.motion.0.is_empty() {
            Self::NewMotion
        } else {
            Self::Motion(0)
        }
    }

    /// All that the window offers. The motions of a playlist have no fixed start.
    pub fn all(model: &Model) -> Vec<Self> {
        let own = (0..model.motion.0.len()).chain(first_layer(model)..model.motions().count());
        let new = [Self::motion(model), Self::correction(model)];
        let [motion, correction] = new.map(|it| it.source(model).is_none().then_some(it));
        motion
            .into_iter()
            .chain(own.map(Self::Motion))
            .chain(correction)
            .collect()
    }

    pub fn source(self, model: &Model) -> Option<&Source> {
        match self {
            Self::Motion(at) => model.motions().nth(at),
            _ => None,
        }
    }

    fn layer(self, model: &Model) -> Option<&Layer> {
        match self {
            Self::Motion(at) => model.layers.get(at.checked_sub(first_layer(model))?),
            _ => None,
        }
    }

    pub fn is_correction(self, model: &Model) -> bool {
        self == Self::NewCorrection || self.layer(model).is_some_and(|it| it.correction)
    }

    /// The frame of the show at which its own frame 0 lies.
    pub fn start(self, model: &Model) -> i64 {
        (model.start.0 + self.layer(model).map_or(0.0, |it| it.start.0)).round() as i64
    }
}

fn first_layer(model: &Model) -> usize {
    model.motion.0.len() + model.playlist.0.len()
}

pub fn property_tracks(keys: &Keys) -> impl Iterator<Item = (Channel, Track)> {
    keys.iter()
        .map(|(name, it)| (Channel::Property(name.clone()), it.0.clone()))
}

/// Takes the tracks of properties out of `changes`. One with no keys is gone.
pub(super) fn take_properties(changes: &mut Tracks) -> Vec<(String, Option<Keyed>)> {
    let taken = changes.extract_if(.., |channel, _| matches!(channel, Channel::Property(_)));
    let keyed = taken.filter_map(|(channel, track)| match channel {
        Channel::Property(name) => Some((name, (!track.is_empty()).then_some(Keyed(track)))),
        _ => None,
    });
    keyed.collect()
}

/// `old` with these changes. Properties belong to no motion.
pub(super) fn edited(name: &str, old: &Tracks, changes: Tracks) -> Source {
    let kept = old
        .iter()
        .filter(|it| !matches!(it.0, Channel::Property(_)));
    Source::of_edited(
        name,
        Motion::new(
            kept.map(|it| (it.0.clone(), it.1.clone()))
                .chain(changes)
                .collect(),
        ),
    )
}

/// `old` are the tracks that the destination has now.
pub fn model_edit(
    (id, model): (ModelId, &Model),
    to: Destination,
    old: &Tracks,
    mut changes: Tracks,
) -> Edit {
    let mut keys = Vec::from_iter(
        take_properties(&mut changes)
            .into_iter()
            .map(|it| ModelKey::Keys(it.0, it.1)),
    );
    let mut new = model.clone();
    match to {
        _ if changes.is_empty() => {}
        Destination::NewMotion => new.motion.0.push(edited(&model.name, old, changes)),
        Destination::NewCorrection => {
            let motion = edited(&format!("{} corrections", *model.name), old, changes);
            new.layers.push(Layer {
                correction: true,
                ..Layer::of(motion)
            });
        }
        Destination::Motion(at) => {
            if let Some(source) = new
                .sources_mut()
                .nth(1 + at)
                .filter(|_| to.source(model).is_some())
            {
                *source = edited(&source.stem(), old, changes);
            }
        }
    }
    keys.extend(ModelKey::changing(model, &new));
    keys.into_iter().map(|key| Edit::Model(id, key)).collect()
}
