//! Notices what happens to the models, for those who listen to events.

use std::collections::HashMap;

use troupe_document::ModelId;
use troupe_protocol::TimeMap;

use crate::events::{EventKind, Listeners, ShowEvent};
use crate::frame::InstanceId;
use crate::transport::Transport;
use crate::workers::{Vitals, Workers};

#[derive(Default)]
struct Seen {
    shown: Option<InstanceId>,
    restarts: u64,
    has_failed: bool,
}

#[derive(Default)]
pub(super) struct EventSource {
    pub listeners: Listeners,
    models: HashMap<ModelId, Seen>,
    /// The tick of the last look, and the time map that holds from then on.
    tick: u64,
    time: TimeMap,
}

impl EventSource {
    /// It costs time for each model, so it is called only while somebody listens, and just before the first does.
    pub fn look(&mut self, workers: &Workers, transport: &Transport) {
        let (before, tick) = (
            std::mem::replace(&mut self.tick, transport.tick()),
            transport.tick(),
        );
        // A new map is known some ticks before it holds.
        let (time, until) = match transport.time() {
            next if next != self.time && next.tick <= tick => (
                std::mem::replace(&mut self.time, next),
                next.tick.max(before),
            ),
            _ => (self.time, tick),
        };
        let (from, gone) = (
            time.frame_at(before as f64),
            time.unlooped_frame_at(until as f64) - time.unlooped_frame_at(before as f64),
        );
        let reached = time.range.map_or(from + gone, |it| it.end.min(from + gone));
        let mut old = std::mem::take(&mut self.models);
        for Vitals {
            id,
            name,
            shown,
            restarts,
            error,
        } in workers.vitals()
        {
            let (seen, event) = (old.remove(&id).unwrap_or_default(), |kind| {
                ShowEvent::new(kind, Some(name))
            });
            let now = Seen {
                shown: shown.map(|it| it.0),
                restarts,
                has_failed: error.is_some(),
            };
            let events = [
                (now.shown.is_some() && now.shown != seen.shown)
                    .then(|| event(EventKind::ModelLoaded)),
                (now.has_failed && !seen.has_failed).then(|| ShowEvent {
                    error: error.cloned(),
                    ..event(EventKind::ModelFailed)
                }),
                (restarts > seen.restarts).then(|| event(EventKind::WorkerRestarted)),
                shown
                    .filter(|it| from < it.1 && it.1 <= reached)
                    .map(|_| event(EventKind::MotionEnded)),
            ];
            events
                .into_iter()
                .flatten()
                .for_each(|it| self.listeners.tell(it));
            self.models.insert(id, now);
        }
    }
}
