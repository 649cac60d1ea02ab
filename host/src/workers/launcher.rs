//! Makes an instance of a model, with the program that is to simulate it.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use troupe_document::{Model, Tracker};
use troupe_protocol::TimeMap;

use super::instance::Instance;
use crate::animation::Animation;
use crate::frame::InstanceId;
use crate::library::ModelAsset;
use crate::plugins::Plugins;
use crate::supervisor::{Assignment, Program, Supervisor};

#[derive(Clone, Default)]
pub struct WorkerOptions {
    /// Built-in simulations run on the frame thread.
    pub in_process: bool,
    /// The watchdog is off.
    pub debugged: bool,
    /// Workers for the models of these names, in place of the built-in one.
    pub programs: HashMap<String, Program>,
}

pub(super) struct Launcher {
    options: WorkerOptions,
    /// It is for a film, in which no remedy may change a pose.
    exact: bool,
    pub plugins: Plugins,
    made: u64,
}

/// What simulates a model: a program, or else the frame thread.
pub(super) struct Simulator {
    pub program: Option<Program>,
    /// The plugin's, as JSON.
    pub options: String,
}

impl Launcher {
    pub fn new(options: WorkerOptions, is_film: bool) -> io::Result<Self> {
        Ok(Self {
            options,
            exact: is_film,
            plugins: Plugins::new(!is_film)?,
            made: 0,
        })
    }

    pub fn simulator(&mut self, model: &Model, has_processes: bool) -> Result<Simulator, String> {
        let name = model.name.as_str();
        // A film has nobody to track, and must leave the ports to a show that does.
        if !model.trackers.is_empty() && !self.exact {
            let connections = Vec::from_iter(model.trackers.iter().map(Tracker::connection));
            let greets = model
                .trackers
                .iter()
                .any(|it| it.phone.is_some() && it.kind.phone_port().is_some());
            let program = Program::Own(if greets {
                &["worker", "track", "--greets"]
            } else {
                &["worker", "track"]
            });
            let options = serde_json::to_string(&connections).map_err(|error| error.to_string())?;
            return Ok(Simulator {
                program: Some(program),
                options,
            });
        }
        let program = match (&model.plugin, self.options.programs.get(name)) {
            (Some(plugin), _) => {
                Some((self.plugins.find(&plugin.0)).map_err(|error| format!("{name}: {error}"))?)
            }
            (None, Some(program)) => Some(program.clone()),
            (None, None) => {
                (has_processes && !self.options.in_process).then_some(Program::BUILT_IN)
            }
        };
        let options = serde_json::Value::from(model.options.clone()).to_string();
        Ok(Simulator { program, options })
    }

    /// Its worker starts once the gate lets it in.
    pub fn launch(
        &mut self,
        name: Arc<str>,
        (model, animation): (Arc<ModelAsset>, Animation),
        Simulator { program, options }: Simulator,
        (first_tick, time): (u64, TimeMap),
    ) -> Instance {
        self.made += 1;
        // A range of a film must equal the same frames of the whole.
        let is_plugin = program.as_ref().is_some_and(|it| *it != Program::BUILT_IN);
        let has_past = is_plugin || animation.settings.physics && model.has_physics();
        let first_tick = if self.exact && has_past {
            0
        } else {
            first_tick
        };
        let supervisor = program.map(|program| {
            let assignment = Assignment {
                name: name.to_string(),
                program,
                model: model.clone(),
                options,
                // An odd stride visits every phase, and spreads a few models widely.
                phase: self.made * 7,
                exact: self.exact,
                debugged: self.options.debugged,
            };
            Supervisor::new(assignment, first_tick)
        });
        let (id, first) = (
            InstanceId(self.made),
            animation.first_plan(first_tick, time),
        );
        let instance = Instance::new(id, name, model, animation, first, supervisor);
        (instance.counters.uploaded).store(instance.model.prepared.is_none(), Relaxed);
        instance
    }
}
