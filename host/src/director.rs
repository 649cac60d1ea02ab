//! Gestures, speech and expressions that a program or a hotkey asks for. None of them is in the scene.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use troupe_audio::Speech;
use troupe_document::{Document, ModelId, Source};
use troupe_protocol::import::Wanted;
use troupe_protocol::pack::{Clip, Sound, Span, Spline};
use troupe_protocol::{FRAMES_PER_SECOND, Overlay, TICKS_PER_SECOND};

use crate::events::{EventKind, ShowEvent};
use crate::library::{Holder, Key, Library, MotionAsset, Unavailable};
use crate::request::{Answer, Reply, answer};
use crate::schedule::Overlaid;
use crate::workers::Ticks;

/// Of one model.
const MOST_WAITING: usize = 64;
/// A lone pose is held for so many ticks.
const POSE_TICKS: u64 = 90;
/// Ticks for a sound device to open, and between two speeches.
const BREATH: u64 = 6;
/// So many ticks after its end, hair has settled and the last sample has been heard.
const AFTERMATH: u64 = 120;

/// In the order in which they lie on each other.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Act {
    Expression,
    Gesture,
    Speech,
}

impl Act {
    /// In ticks.
    fn fade(self) -> u32 {
        match self {
            Self::Expression => 10,
            Self::Gesture => 20,
            Self::Speech => 3,
        }
    }
}

/// A gesture or a speech whose file is being read.
pub struct ActRequest {
    pub model: ModelId,
    pub act: Act,
    pub file: Source,
    /// It is answered when it is over, and not when it is under way.
    pub waits: bool,
    pub reply: Reply,
}

struct Running {
    id: u64,
    model: ModelId,
    act: Act,
    overlay: Overlay,
    clip: Arc<MotionAsset>,
    sound: Option<Sound>,
    /// Of an expression.
    morph: Option<usize>,
    waiting: Option<Reply>,
    interrupted: bool,
    /// Listeners have been told of it.
    start_is_told: bool,
    end_is_told: bool,
}

/// What the director has to tell.
#[derive(Default)]
pub struct Directions {
    pub overlaid: Vec<(ModelId, Vec<Overlaid>)>,
    pub speeches: Option<Vec<Speech>>,
    pub events: Vec<ShowEvent>,
    /// They are due once the plans hold.
    pub replies: Vec<Reply>,
}

#[derive(Default)]
pub struct Director {
    requests: Vec<(u64, ActRequest)>,
    playing: Vec<Running>,
    changed: BTreeSet<ModelId>,
    made: u64,
}

impl Director {
    pub fn is_idle(&self) -> bool {
        self.requests.is_empty()
            && self.changed.is_empty()
            && self.playing.iter().all(|it| it.overlay.end == u64::MAX)
    }

    pub fn request(&mut self, request: ActRequest, library: &mut Library) -> Result<()> {
        let unfinished = self
            .playing
            .iter()
            .filter(|it| !it.end_is_told)
            .map(|it| it.model);
        let count = unfinished
            .chain(self.requests.iter().map(|it| it.1.model))
            .filter(|&it| it == request.model)
            .count();
        ensure!(
            count < MOST_WAITING,
            "{MOST_WAITING} speeches and gestures of this model are waiting already. Wait for some to end"
        );
        let wanted = if request.act == Act::Speech {
            &[Wanted::Lips, Wanted::Sound][..]
        } else {
            &[Wanted::Motion]
        };
        self.made += 1;
        library.hold(
            Holder::Direction(self.made),
            wanted
                .iter()
                .map(|it| Key::new(&request.file, *it))
                .collect(),
        );
        self.requests.push((self.made, request));
        Ok(())
    }

    /// Ends what plays, and drops what waits.
    pub fn stop(&mut self, model: ModelId, act: Act, tick: u64, library: &mut Library) {
        for (id, request) in self
            .requests
            .extract_if(.., |it| (it.1.model, it.1.act) == (model, act))
        {
            library.hold(Holder::Direction(id), Vec::new());
            answer(&request.reply, Ok(ending(true)));
        }
        self.cut_short(model, act, tick);
    }

    fn cut_short(&mut self, model: ModelId, act: Act, tick: u64) {
        for it in self
            .playing
            .iter_mut()
            .filter(|it| (it.model, it.act) == (model, act) && it.overlay.end > tick)
        {
            if it.overlay.start >= tick {
                (it.overlay.start, it.overlay.fade, it.start_is_told) = (tick, 0, true);
            }
            (it.overlay.end, it.interrupted) = (tick, true);
            self.changed.insert(model);
        }
    }

    /// The morph of the expression that is being held.
    pub fn expression_of(&self, model: ModelId) -> Option<usize> {
        self.playing
            .iter()
            .find(|it| it.model == model && it.overlay.end == u64::MAX)?
            .morph
    }

    /// Fades to a morph, given with its name and its weight, or to none.
    pub fn express(
        &mut self,
        model: ModelId,
        expression: Option<(usize, &str, f32)>,
        tick: u64,
    ) -> Result<()> {
        self.cut_short(model, Act::Expression, tick);
        if let Some((morph, name, weight)) = expression {
            let (mut text, one) = (Vec::new(), Span { start: 0, len: 1 });
            let spline = Spline {
                property: Spline::MORPH,
                target: morph as u32,
                name: Span::append(&mut text, name.bytes()),
                interpolation: Spline::STEP,
                frames: one,
                values: one,
            };
            let clip = Clip {
                text: text.into(),
                splines: vec![spline].into(),
                spline_frames: vec![0.0].into(),
                spline_values: vec![weight].into(),
                ..Clip::default()
            };
            self.made += 1;
            self.begin(
                (self.made, model, Act::Expression),
                tick..u64::MAX,
                MotionAsset::of_clip(&clip)?.into(),
            )
            .morph = Some(morph);
        }
        Ok(())
    }

    fn begin(
        &mut self,
        (id, model, act): (u64, ModelId, Act),
        ticks: std::ops::Range<u64>,
        clip: Arc<MotionAsset>,
    ) -> &mut Running {
        self.changed.insert(model);
        let overlay = Overlay {
            clip: 0,
            start: ticks.start,
            end: ticks.end,
            fade: act.fade(),
        };
        let at = self.playing.partition_point(|it| it.act <= act);
        self.playing.insert(
            at,
            Running {
                id,
                model,
                act,
                overlay,
                clip,
                sound: None,
                morph: None,
                waiting: None,
                interrupted: false,
                start_is_told: false,
                end_is_told: false,
            },
        );
        &mut self.playing[at]
    }

    fn start(
        &mut self,
        id: u64,
        ActRequest {
            model, act, file, ..
        }: &ActRequest,
        library: &Library,
        soon: u64,
    ) -> Result<&mut Running, Unavailable> {
        let (clip, sound) = match act {
            Act::Speech => (library.lips(file)?, library.music(file, Wanted::Sound)?.1),
            _ => (library.motion(file)?, None),
        };
        let length = (clip.length * TICKS_PER_SECOND / FRAMES_PER_SECOND).ceil() as u64;
        let ticks = if *act == Act::Speech {
            let before = self
                .playing
                .iter()
                .filter(|it| (it.model, it.act) == (*model, *act));
            let start = before.map(|it| it.overlay.end).fold(soon, u64::max) + BREATH;
            start..start + length
        } else {
            // The old one stays until the new one has covered it, or both would dip towards rest.
            self.cut_short(*model, *act, soon + u64::from(act.fade()) / 2);
            soon..soon + if length == 0 { POSE_TICKS } else { length }
        };
        let playing = self.begin((id, *model, *act), ticks, clip);
        playing.sound = sound;
        Ok(playing)
    }

    pub fn poll(&mut self, document: &Document, library: &mut Library, ticks: Ticks) -> Directions {
        let mut directions = Directions::default();
        for (id, request) in std::mem::take(&mut self.requests) {
            let is_behind = self
                .requests
                .iter()
                .any(|it| (it.1.model, it.1.act) == (request.model, request.act));
            match if is_behind {
                Err(Unavailable::Loading)
            } else {
                self.start(id, &request, library, ticks.soon)
            } {
                Err(Unavailable::Loading) => {
                    self.requests.push((id, request));
                    continue;
                }
                Err(Unavailable::Failed(error)) => answer(&request.reply, Err(anyhow!(error))),
                Ok(playing) if request.waits => playing.waiting = Some(request.reply),
                Ok(_) => directions.replies.push(request.reply),
            }
            library.hold(Holder::Direction(id), Vec::new());
        }
        self.playing.retain_mut(|it| {
            let name = document.models().get(it.model).map(|it| it.name.as_str());
            directions.events.extend(it.news(name, ticks.now));
            let stays = name.is_some() && ticks.now < it.overlay.gone().saturating_add(AFTERMATH);
            self.changed.extend((!stays).then_some(it.model));
            stays
        });
        directions.speeches = self.changed.first().map(|_| {
            let speech = |it: &Running| {
                Some(Speech {
                    id: it.id,
                    sound: it.sound.clone()?,
                    ticks: it.overlay.start..it.overlay.end,
                })
            };
            self.playing.iter().filter_map(speech).collect()
        });
        let overlaid = |model| {
            (
                model,
                self.playing
                    .iter()
                    .filter(|it| it.model == model)
                    .map(|it| (it.overlay, it.clip.clone()))
                    .collect(),
            )
        };
        directions.overlaid = std::mem::take(&mut self.changed)
            .into_iter()
            .map(overlaid)
            .collect();
        directions
    }
}

impl Running {
    /// A model that has been removed has no name.
    fn news(&mut self, name: Option<&str>, now: u64) -> Vec<ShowEvent> {
        let mut events = Vec::new();
        if now >= self.overlay.start
            && !std::mem::replace(&mut self.start_is_told, true)
            && self.act == Act::Speech
        {
            events.push(ShowEvent::new(EventKind::SpeechStarted, name));
        }
        if (now >= self.overlay.gone() || name.is_none())
            && !std::mem::replace(&mut self.end_is_told, true)
            && self.act != Act::Expression
        {
            let (kind, interrupted) = (
                if self.act == Act::Speech {
                    EventKind::SpeechEnded
                } else {
                    EventKind::GestureEnded
                },
                self.interrupted || name.is_none(),
            );
            events.push(ShowEvent {
                interrupted,
                ..ShowEvent::new(kind, name)
            });
            self.waiting
                .take()
                .iter()
                .for_each(|reply| answer(reply, Ok(ending(interrupted))));
        }
        events
    }
}

fn ending(interrupted: bool) -> Answer {
    if interrupted {
        Answer::Told("interrupted".into())
    } else {
        Answer::Done
    }
}
