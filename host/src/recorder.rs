//! Keeps the poses of live models, and makes motions of them.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use troupe_document::{
    Document, Edit, Layer, Lips, Model, ModelId, ModelKey, Number, Source, Sources,
};
use troupe_motion::Motion;
use troupe_protocol::{FRAMES_PER_SECOND, Pose, TICKS_PER_SECOND};

use crate::animation::Animation;
use crate::library::{Library, ModelAsset};
use crate::log;
use crate::task::Task;
use crate::workers::Workers;

const TICKS_PER_FRAME: u64 = (TICKS_PER_SECOND / FRAMES_PER_SECOND) as u64;
/// A pose that has not come after so many ticks never will, and the one before it stands in.
const PATIENCE: u64 = 16;
/// Of one recording: about an hour of a usual model.
const MOST_BYTES: usize = 1 << 30;

struct Recording {
    model: Arc<ModelAsset>,
    /// The frame of the show at which it began.
    start: u32,
    next_tick: u64,
    /// One for each frame.
    poses: Vec<Pose>,
}

#[derive(Default)]
pub struct Recorder(HashMap<ModelId, Recording>);

impl Recorder {
    pub fn is_recording(&self, id: ModelId) -> bool {
        self.0.contains_key(&id)
    }

    pub fn start(
        &mut self,
        id: ModelId,
        model: Arc<ModelAsset>,
        (tick, start): (u64, u32),
    ) -> Result<()> {
        ensure!(
            !self.is_recording(id),
            "that model is being recorded already. End that with --stop"
        );
        self.0.insert(
            id,
            Recording {
                model,
                start,
                next_tick: tick,
                poses: Vec::new(),
            },
        );
        Ok(())
    }

    pub fn poll(&mut self, document: &Document, workers: &Workers, now: u64) {
        self.0.retain(|&id, _| document.models().get(id).is_some());
        for (
            &id,
            Recording {
                model,
                next_tick,
                poses,
                ..
            },
        ) in &mut self.0
        {
            while *next_tick <= now {
                let mut pose = Pose::rest(&model.rig);
                let bytes = size_of_val(pose.floats());
                if workers.take_pose((id, model), *next_tick, &mut pose) {
                    poses.push(pose);
                } else if *next_tick + PATIENCE < now {
                    poses.extend(poses.last().cloned());
                } else {
                    break;
                }
                *next_tick += TICKS_PER_FRAME;
                if poses.len() * bytes > MOST_BYTES {
                    log::warn(
                        "a recording is full, and takes in no more. Stop it to keep what it has",
                    );
                    *next_tick = u64::MAX;
                }
            }
        }
    }

    /// The edit has the model play the recording in place of all that moved it live.
    pub fn stop(
        &mut self,
        id: ModelId,
        document: &Document,
        library: &Library,
    ) -> Result<Task<Result<Edit>>> {
        let Recording {
            model: asset,
            start,
            poses,
            ..
        } = self
            .0
            .remove(&id)
            .context("that model is not being recorded")?;
        ensure!(
            !poses.is_empty(),
            "no pose was recorded, since the model has no worker that runs. Restart it, and record again"
        );
        let before = document.model(id)?;
        // All that these did is in the recording.
        let model = Model {
            plugin: None,
            options: Default::default(),
            trackers: Vec::new(),
            lips: before.lips.clone().filter(|it| *it != Lips::Microphone),
            alive: None,
            blink: None,
            gaze: None,
            ..before.clone()
        };
        let silenced = ModelKey::changing(before, &model);
        let show = Animation::of(&model, document.globals(), library)?
            .1
            .performance(&asset.rig);
        Ok(Task::start(move || {
            let motion = Source::of_edited(
                "recording",
                Motion::new(troupe_write::recorded(&show, start, &poses)),
            );
            let (correction, is_alone) = (!asset.rig.nodes.is_empty(), show.clips.is_empty());
            let start = f64::from(start) - model.start.0;
            let key = if is_alone && start == 0.0 && !correction {
                ModelKey::Motion(Sources(vec![motion]))
            } else {
                let end = (!is_alone).then_some(Number(start + poses.len() as f64));
                let layer = Layer {
                    start: Number(start),
                    end,
                    correction,
                    ..Layer::of(motion)
                };
                ModelKey::Layers([model.layers, vec![layer]].concat())
            };
            Ok(silenced
                .into_iter()
                .chain([key])
                .map(|key| Edit::Model(id, key))
                .collect())
        }))
    }
}
