//! What a live show does beside its scene: it is directed, streamed and listened to.

use anyhow::{Context, Result, bail, ensure};
use troupe_animation::find_expression;
use troupe_document::{Document, Edit, Hotkey, ModelId, ModelKey, Source, hint};
use troupe_protocol::Input;

use super::event_source::EventSource;
use super::followers::{Followers, News};
use super::options::Options;
use super::replies::Replies;
use super::requests::loaded;
use crate::director::{Act, ActRequest, Director};
use crate::events::{EventKind, ShowEvent};
use crate::frame::Cue;
use crate::request::{Answer, Reply, Request, answer};
use crate::size::Size;
use crate::stream::{StreamOptions, Streams};

const USUAL_SIZE: Size = Size {
    width: 1920,
    height: 1080,
};

pub(super) struct Live {
    pub director: Director,
    pub streams: Streams,
    pub event_source: EventSource,
    is_drawn: bool,
}

pub(super) fn is_live(request: &Request) -> bool {
    use Request::*;
    matches!(
        request,
        Gesture { .. }
            | Say { .. }
            | Hush { .. }
            | Express { .. }
            | Neutral { .. }
            | Stream { .. }
            | Events
    )
}

impl Live {
    pub fn new(options: &Options, followers: &mut Followers, news: &mut News) -> Result<Self> {
        let mut streams = Streams::default();
        for (to, options) in &options.streams {
            streams.start(to, *options, followers.music.listen())?;
        }
        news.cues.push(Cue::Streams(streams.outlets()));
        Ok(Self {
            director: Director::default(),
            streams,
            event_source: EventSource::default(),
            is_drawn: options.drawn,
        })
    }

    /// Returns the tick by which it has taken effect, unless the reply has been seen to.
    pub fn serve(
        &mut self,
        (request, reply): (Request, &Reply),
        document: &Document,
        followers: &mut Followers,
        news: &mut News,
    ) -> Result<Option<u64>> {
        let (soon, library) = (followers.transport.soon(), &mut followers.library);
        let act_of = |name: &str, act, file, waits| {
            Ok::<_, anyhow::Error>(ActRequest {
                model: document.find(name)?,
                act,
                file: Source::file(file),
                waits,
                reply: reply.clone(),
            })
        };
        match request {
            Request::Gesture { name, motion, wait } => {
                return self
                    .director
                    .request(act_of(&name, Act::Gesture, motion, wait)?, library)
                    .map(|()| None);
            }
            Request::Say {
                name,
                sound,
                wait,
                interrupt,
            } => {
                let act = act_of(&name, Act::Speech, sound, wait)?;
                if interrupt {
                    self.director.stop(act.model, Act::Speech, soon, library);
                }
                return self.director.request(act, library).map(|()| None);
            }
            Request::Hush { name } => {
                self.director
                    .stop(document.find(&name)?, Act::Speech, soon, library)
            }
            Request::Express {
                name,
                expression,
                weight,
            } => self.express(
                &name,
                expression.as_deref().map(|it| (it, weight.unwrap_or(1.0))),
                false,
                document,
                followers,
            )?,
            Request::Neutral { name } => {
                let id = document.find(&name)?;
                let is_tracked = document
                    .models()
                    .get(id)
                    .is_some_and(|it| !it.trackers.is_empty() || it.plugin.is_some());
                ensure!(is_tracked, "{name} has no tracker");
                followers.workers.send(id, Input::neutral(soon));
            }
            Request::Stream { to, stop: true, .. } => {
                self.streams.stop(to.as_deref())?;
                news.cues.push(Cue::Streams(self.streams.outlets()));
            }
            Request::Stream {
                to,
                size,
                fps,
                transparent,
                ..
            } => {
                ensure!(
                    self.is_drawn,
                    "this show draws nothing, because of --no-draw"
                );
                let options = StreamOptions {
                    size: size
                        .map_or(Ok(USUAL_SIZE), |it| it.parse())
                        .map_err(anyhow::Error::msg)?,
                    fps: fps.unwrap_or(60),
                    transparent,
                };
                self.streams
                    .start(&to.unwrap_or_default(), options, followers.music.listen())?;
                news.cues.push(Cue::Streams(self.streams.outlets()));
            }
            Request::Events => {
                self.event_source
                    .look(&followers.workers, &followers.transport);
                answer(reply, Ok(Answer::Events(self.event_source.listeners.add())));
                return Ok(None);
            }
            other => bail!("{other:?} is not for a live show"),
        }
        Ok(Some(soon))
    }

    /// With `toggles`, an expression that is being shown is taken back.
    fn express(
        &mut self,
        name: &str,
        expression: Option<(&str, f32)>,
        toggles: bool,
        document: &Document,
        followers: &Followers,
    ) -> Result<()> {
        let (id, model) = loaded(name, document, &followers.library)?;
        let names = || model.rig.morphs.iter().map(|it| model.rig.name(it.name));
        let find = |(wanted, weight)| {
            let morph = find_expression(&model.rig, wanted).with_context(|| {
                format!(
                    "{name} has no expression or morph \"{wanted}\"{}",
                    hint(wanted, names())
                )
            })?;
            anyhow::Ok((morph, model.rig.name(model.rig.morphs[morph].name), weight))
        };
        let found = expression
            .map(find)
            .transpose()?
            .filter(|it| !toggles || self.director.expression_of(id) != Some(it.0));
        self.director.express(id, found, followers.transport.soon())
    }

    /// Returns what is left to the editor: props and the camera.
    pub fn press(
        &mut self,
        keys: &str,
        document: &Document,
        followers: &mut Followers,
    ) -> Result<Edit> {
        let plain = |text: &str| text.replace(' ', "").to_lowercase();
        let pressed = Vec::from_iter(
            document
                .globals()
                .hotkeys
                .iter()
                .filter(|it| plain(&it.keys) == plain(keys)),
        );
        ensure!(!pressed.is_empty(), "the scene has no hotkey \"{keys}\"");
        self.event_source.listeners.tell(ShowEvent {
            keys: Some(pressed[0].keys.to_string()),
            ..ShowEvent::new(EventKind::HotkeyPressed, None)
        });
        let mut edits = Vec::new();
        for hotkey in pressed {
            if let Some(expression) = &hotkey.expression {
                self.express(
                    &model_of(hotkey, document, followers)?.1,
                    Some((expression, 1.0)),
                    true,
                    document,
                    followers,
                )?;
            }
            if let Some(file) = hotkey.gesture.clone() {
                // It was read with the scene, so what is wrong with it is known by now.
                followers
                    .library
                    .motion(&file)
                    .err()
                    .and_then(|it| it.failure())
                    .map_or(Ok(()), |it| Err(anyhow::Error::msg(it)))?;
                let (model, reply) = (
                    model_of(hotkey, document, followers)?.0,
                    std::sync::mpsc::channel().0,
                );
                self.director.request(
                    ActRequest {
                        model,
                        act: Act::Gesture,
                        file,
                        waits: false,
                        reply,
                    },
                    &mut followers.library,
                )?;
            }
            if let Some(id) = hotkey
                .prop
                .as_ref()
                .map(|it| document.find(it))
                .transpose()?
            {
                let is_shown = document
                    .models()
                    .get(id)
                    .is_some_and(|it| it.hidden != Some(true));
                edits.push(Edit::Model(id, ModelKey::Hidden(is_shown.then_some(true))));
            }
            edits.extend(hotkey.camera.clone().map(|it| document.reframing(it)));
        }
        Ok(Edit::Batch(edits))
    }

    pub fn poll(&mut self, document: &Document, followers: &mut Followers, replies: &mut Replies) {
        let ticks = followers.ticks();
        let directions = self.director.poll(document, &mut followers.library, ticks);
        for (id, overlaid) in directions.overlaid {
            followers
                .workers
                .direct(id, ticks.soon, |it| it.overlaid = overlaid);
        }
        directions
            .speeches
            .into_iter()
            .for_each(|it| followers.music.set_speeches(it));
        directions
            .replies
            .into_iter()
            .for_each(|it| replies.at(ticks.soon, it));
        directions
            .events
            .into_iter()
            .for_each(|it| self.event_source.listeners.tell(it));
        if !self.event_source.listeners.is_empty() {
            self.event_source
                .look(&followers.workers, &followers.transport);
        }
        followers
            .vmc_out
            .iter_mut()
            .for_each(|it| it.poll(&followers.workers, ticks.now));
        self.streams.poll();
    }
}

/// The model that a hotkey's expression and gesture are for, and its name.
fn model_of(
    hotkey: &Hotkey,
    document: &Document,
    followers: &Followers,
) -> Result<(ModelId, String)> {
    if let Some(name) = &hotkey.model {
        return Ok((document.find(name)?, name.to_string()));
    }
    let mut characters = document.models().iter().filter(|it| {
        followers
            .library
            .model(&it.1.file)
            .is_ok_and(|it| it.is_character())
    });
    let (id, model) = characters
        .next()
        .context("the scene has no character. Give the hotkey a `model`")?;
    Ok((id, model.name.to_string()))
}
