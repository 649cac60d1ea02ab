//! Keeps a live show's frames on time: measures what each model costs, and has the costly drawn more
//! cheaply.

mod cost;
mod describe;
mod governor;
mod readings;
mod suspect;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use troupe_render::{Complexity, Fill, Gpu, Renderer, Speed};

use self::cost::CostModel;
pub(super) use self::cost::Quality;
use self::describe::{Upload, describe};
use self::governor::Governor;
use self::readings::{Reading, Readings};
use self::suspect::Suspect;
use super::residents::Residents;
use super::subject::{Subject, coverage, subjects};
use super::view::View;
use crate::frame::{Report, SubjectId, World};
use crate::status::DrawingStatus;

/// Between two measured frames, and between two decisions.
const INTERVAL: Duration = Duration::from_millis(100);
/// Between two looks at what hidden models would fill: at least this, and so many times their cost.
const SURVEY_INTERVAL_MS: f32 = 500.0;
const SURVEY_RARITY: f32 = 30.0;
/// The share of a model's time in the status that is its latest measurement.
const SMOOTHING: f32 = 0.3;

pub(super) struct Budget {
    speed: Speed,
    pub may_reduce: bool,
    /// Such a driver clears a large texture on the CPU, which takes many frames.
    is_software: bool,
    governor: Governor<SubjectId>,
    readings: Readings,
    /// The smoothed GPU time of each subject as it is drawn.
    drawn_ms: HashMap<SubjectId, f32>,
    room_ms: f32,
    /// Suspects whose fill has yet to be estimated.
    unseen: Vec<SubjectId>,
    decided: Instant,
    surveyed: Instant,
    is_surveying: bool,
}

impl Budget {
    pub fn new(gpu: &Gpu, may_reduce: bool) -> Self {
        Self {
            speed: Speed::of(gpu),
            may_reduce,
            is_software: gpu.is_software(),
            governor: Governor::new(0.0),
            readings: Readings::new(INTERVAL),
            drawn_ms: HashMap::new(),
            room_ms: 0.0,
            unseen: Vec::new(),
            decided: Instant::now(),
            surveyed: Instant::now(),
            is_surveying: false,
        }
    }

    /// For when subjects have come or gone.
    pub fn sync(&mut self, world: &World, residents: &mut Residents) {
        let mut known = std::mem::take(&mut self.governor.suspects);
        for subject in subjects(world) {
            let model = &subject.model.complexity;
            let is_suspect =
                subject.model.draft.is_some() || model.overdraw > Complexity::ORDINARY.overdraw;
            let suspect = known.remove(&subject.id).or_else(|| {
                self.unseen.extend(is_suspect.then_some(subject.id));
                is_suspect.then(|| Suspect::new(cost_of(&self.speed, &subject)))
            });
            (self.governor.suspects).extend(suspect.map(|it| (subject.id, it)));
        }
        self.decide(world, residents);
    }

    /// Takes in measurements, and decides if that is due. Returns whether the picture must be drawn again.
    pub fn poll(
        &mut self,
        world: &World,
        residents: &mut Residents,
        (gpu, renderer): (&Gpu, &mut Renderer),
    ) -> bool {
        let reading = self.readings.poll(gpu, renderer);
        let is_due = !self.governor.suspects.is_empty() && self.decided.elapsed() > INTERVAL;
        let changed = (reading.is_some() || is_due) && {
            reading.into_iter().for_each(|it| self.take(world, it));
            self.decide(world, residents)
        };
        let wants_frame = self.readings.begin_frame();
        let hidden = self
            .governor
            .suspects
            .values()
            .filter(|it| it.needs_survey());
        let survey_ms: f32 = hidden.map(|it| it.cost.mesh_ms(false)).sum();
        let interval_ms = SURVEY_INTERVAL_MS.max(SURVEY_RARITY * survey_ms);
        self.is_surveying = self.readings.is_measuring()
            && (wants_frame || 1e3 * self.surveyed.elapsed().as_secs_f32() > interval_ms);
        if self.is_surveying {
            self.surveyed = Instant::now();
        }
        changed || wants_frame
    }

    fn take(&mut self, world: &World, mut reading: Reading) {
        let (mut base_ms, before) = (reading.gpu_ms, std::mem::take(&mut self.drawn_ms));
        for subject in subjects(world) {
            let Some(mut own) = reading.subjects.remove(&subject.id) else {
                continue;
            };
            let smoothed = |old: &f32| old + SMOOTHING * (own.gpu_ms - old);
            let drawn_ms = before.get(&subject.id).map_or(own.gpu_ms, smoothed);
            self.drawn_ms.insert(subject.id, drawn_ms);
            own.fills
                .iter_mut()
                .for_each(|fill| subject.per_member(fill));
            if !own.fills.iter().all(Fill::is_ordinary) {
                let new = || Suspect::new(cost_of(&self.speed, &subject));
                (self.governor.suspects.entry(subject.id)).or_insert_with(new);
            }
            if let Some(suspect) = self.governor.suspects.get_mut(&subject.id) {
                suspect.cost.fills = own.fills;
                if own.quality.fill_limit > 0.0 {
                    suspect.cost.correct(own.quality, own.gpu_ms + own.cpu_ms);
                }
                if suspect.is_to_blame(self.governor.period_ms) {
                    base_ms -= own.gpu_ms;
                }
            }
        }
        self.governor.note_base(base_ms.max(0.0));
    }

    /// Estimates what new suspects will fill of a view, before they are first drawn in it.
    pub fn foresee(&mut self, world: &World, view: View, residents: &mut Residents) {
        let mut has_news = false;
        self.unseen.retain(|id| {
            let Some(suspect) = self.governor.suspects.get_mut(id) else {
                return false;
            };
            let Some(coverage) = coverage(world, *id, view) else {
                return true;
            };
            suspect.cost.fills = vec![Fill {
                by_size: [0.0, 0.0, coverage * suspect.cost.complexity.overdraw],
                coverage,
                pixels: view.pixels(),
                ..Fill::default()
            }];
            has_news = true;
            false
        });
        if has_news {
            self.decide(world, residents);
        }
    }

    /// Returns whether any quality has changed.
    fn decide(&mut self, world: &World, residents: &mut Residents) -> bool {
        let qualities = |governor: &Governor<_>| {
            Vec::from_iter(governor.suspects.values().map(|it: &Suspect| it.quality))
        };
        let (before, governor) = (qualities(&self.governor), &mut self.governor);
        (governor.period_ms, governor.has_others) = (1e3 * world.period.as_secs_f32(), false);
        for subject in subjects(world) {
            let Some(suspect) = governor.suspects.get_mut(&subject.id) else {
                governor.has_others = true;
                continue;
            };
            suspect.may_reduce = self.may_reduce && subject.may_reduce;
            let stalls = self.is_software && suspect.cost.complexity.texture_excess().is_some();
            suspect.fits_memory =
                residents.refusal(subject.model).is_none() && !(stalls && suspect.may_reduce);
        }
        self.decided = Instant::now();
        governor.decide(self.decided);
        self.room_ms = governor.room_ms();
        let statuses = subjects(world).map(|subject| {
            let suspect = self.governor.suspects.get(&subject.id);
            let is_original = suspect.is_some_and(|it| it.quality.is_original);
            if subject.draft().is_some() && is_original {
                residents.want_original(subject.model);
            }
            (subject.id, self.status(&subject, residents))
        });
        world.report(Report::Drawing(statuses.collect()));
        qualities(&self.governor) != before
    }

    fn status(&self, subject: &Subject, residents: &Residents) -> DrawingStatus {
        let drawn_ms = self.drawn_ms.get(&subject.id).copied();
        let upload = match residents.refusal(subject.model) {
            Some(error) => Upload::Refused(error),
            None if residents.is_awaited(subject.model) => Upload::Awaited,
            None => Upload::Done,
        };
        match self.governor.suspects.get(&subject.id) {
            Some(suspect) => describe(suspect, upload, drawn_ms, self.room_ms),
            None => describe(
                &Suspect::new(cost_of(&self.speed, subject)),
                upload,
                drawn_ms,
                self.room_ms,
            ),
        }
    }

    /// How to draw a subject in this frame, if at all. Even one in full has a fill limit, which holds
    /// until a sudden change has been measured.
    pub fn quality(&self, subject: &Subject, view: View) -> Option<Quality> {
        let suspect = self.governor.suspects.get(&subject.id);
        let quality = suspect.map_or(Quality::FULL, |suspect| suspect.quality);
        if let Some(suspect) = suspect.filter(|_| quality == Quality::HIDDEN) {
            return (self.is_surveying && suspect.needs_survey()).then_some(quality);
        }
        if !(self.may_reduce && subject.may_reduce) || quality.fill_limit.is_finite() {
            return Some(quality);
        }
        let ordinary = Complexity::ORDINARY.overdraw * subject.copies as f32;
        let fill_limit = match suspect.map(|suspect| &suspect.cost) {
            // Copies with the same limit share a batch, so it is a power of two.
            Some(cost) => {
                let needs = cost.fills.iter().map(|fill| 1.25 * fill.need());
                let needed = needs.fold(1.0, f32::max).log2().ceil().exp2();
                let affordable = cost.fill_within(self.room_ms, view.pixels());
                let is_deep = cost.complexity.overdraw > Complexity::ORDINARY.overdraw;
                let least = if is_deep { 0.0 } else { ordinary };
                needed.max(affordable.log2().floor().exp2()).max(least)
            }
            None => ordinary.max(self.room_ms / (self.speed.ms_per_pixel() * view.pixels())),
        };
        Some(Quality {
            fill_limit,
            ..quality
        })
    }

    /// Returns whether this picture is to be measured. `drawn` has its instances, and then its crowds.
    pub fn note_picture(&mut self, drawn: Vec<(SubjectId, Quality)>) -> bool {
        self.readings.note_picture(drawn)
    }

    /// A driver may compile what it draws for the first time, so the next frame says little.
    pub fn skip_a_frame(&mut self) {
        self.readings.skip_a_frame();
    }
}

fn cost_of(speed: &Speed, subject: &Subject) -> CostModel {
    let draft = subject.draft().map(|draft| &draft.complexity);
    CostModel::new(speed, subject.model.complexity, draft, subject.copies)
}
