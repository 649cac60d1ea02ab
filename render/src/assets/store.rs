//! The models and crowds that are on the GPU, or on their way there.
//!
//! A large model's buffers, textures and bind groups take longer than a frame to make or to free,
//! so a thread does both.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use super::crowd::buffers::{BufferPool, GpuCrowd};
use super::crowd::{Crowd, CrowdId};
use super::linear_materials::Compile;
use super::model::{GpuModel, ModelId};
use super::prepared::PreparedModel;
use crate::gpu::job_thread::JobThread;
use crate::gpu::layouts::Layouts;
use crate::gpu::{Gpu, RenderError};

type Made = (ModelId, Result<GpuModel, RenderError>);

pub(crate) struct Store {
    pub models: BTreeMap<ModelId, GpuModel>,
    pub crowds: BTreeMap<CrowdId, GpuCrowd>,
    /// Models that the loader has yet to make, with `None`, or has failed to.
    unmade_models: BTreeMap<ModelId, Option<RenderError>>,
    /// Every crowd that was added, with its model, and with its error if it has failed.
    added_crowds: BTreeMap<CrowdId, (Arc<Crowd>, ModelId, Option<RenderError>)>,
    buffer_pool: BufferPool,
    /// Without a thread the work is done at once.
    loader: Option<JobThread>,
    made: (Sender<Made>, Receiver<Made>),
    next_id: u64,
}

impl Store {
    pub fn new() -> Self {
        Self {
            models: BTreeMap::new(),
            crowds: BTreeMap::new(),
            unmade_models: BTreeMap::new(),
            added_crowds: BTreeMap::new(),
            buffer_pool: BufferPool::default(),
            loader: JobThread::start("loader").ok(),
            made: mpsc::channel(),
            next_id: 0,
        }
    }

    fn in_background(&self, job: impl FnOnce() + Send + 'static) {
        match &self.loader {
            Some(loader) => loader.push(job),
            None => job(),
        }
    }

    pub fn discard(&self, spent: impl Send + 'static) {
        self.in_background(move || drop(spent));
    }

    fn new_id(&mut self) -> u64 {
        self.next_id += 1;
        self.next_id
    }

    pub fn add_model(
        &mut self,
        (gpu, layouts): (&Gpu, &Arc<Layouts>),
        compile: impl Compile,
        model: Arc<PreparedModel>,
    ) -> ModelId {
        let id = ModelId(self.new_id());
        self.unmade_models.insert(id, None);
        let (gpu, layouts, made) = (gpu.clone(), layouts.clone(), self.made.0.clone());
        self.in_background(move || {
            let _ = made.send((id, GpuModel::new(&gpu, &layouts, compile, model)));
        });
        id
    }

    pub fn remove_model(&mut self, id: ModelId) {
        self.unmade_models.remove(&id);
        let gone = self.models.remove(&id);
        self.discard(gone);
    }

    /// The model of another crowd that was made from the same one.
    pub fn model_for(&self, crowd: &Crowd) -> Option<ModelId> {
        let mut others = self.added_crowds.values();
        let alike = others.find(|(other, ..)| Arc::ptr_eq(other.model(), crowd.model()));
        alike.map(|&(_, model, _)| model)
    }

    pub fn add_crowd(&mut self, crowd: Arc<Crowd>, model: ModelId) -> CrowdId {
        let id = CrowdId(self.new_id());
        self.added_crowds.insert(id, (crowd, model, None));
        id
    }

    /// Returns its model, if no other crowd needs that.
    pub fn remove_crowd(&mut self, id: CrowdId) -> Option<ModelId> {
        if let Some(gone) = self.crowds.remove(&id) {
            self.buffer_pool.keep(gone);
        }
        let (crowd, model, _) = self.added_crowds.remove(&id)?;
        self.model_for(&crowd).is_none().then_some(model)
    }

    /// Takes in what the loader has made, and sends some of it. With `wait` it waits for all.
    pub fn upload(&mut self, gpu: &Gpu, budget_bytes: &mut usize, wait: bool) {
        if let Some(loader) = self.loader.as_ref().filter(|_| wait) {
            loader.drain();
        }
        while let Ok((id, made)) = self.made.1.try_recv() {
            match (self.unmade_models.remove(&id), made) {
                (None, unwanted) => self.discard(unwanted),
                (Some(_), Ok(model)) => _ = self.models.insert(id, model),
                (Some(_), Err(error)) => _ = self.unmade_models.insert(id, Some(error)),
            }
        }
        self.make_crowds(gpu);
        // Ordinary models go first, so that a vast one keeps no other waiting.
        let mut models = Vec::from_iter(self.models.values_mut().filter(|it| !it.is_ready()));
        models.sort_by_key(|model| model.prepared.draft.is_some());
        for model in models {
            model.uploads.send(&gpu.queue, budget_bytes);
            model.linear_materials.collect(wait);
        }
        for crowd in self.crowds.values_mut() {
            crowd.uploads.send(&gpu.queue, budget_bytes);
        }
    }

    fn make_crowds(&mut self, gpu: &Gpu) {
        for (&id, (crowd, model, error)) in &mut self.added_crowds {
            if error.is_some() || self.crowds.contains_key(&id) {
                continue;
            }
            *error = self.unmade_models.get(model).cloned().flatten();
            if let Some(made) = self.models.get(model) {
                match GpuCrowd::new(gpu, &mut self.buffer_pool, (*model, made), crowd.clone()) {
                    Ok(on_gpu) => _ = self.crowds.insert(id, on_gpu),
                    Err(cause) => *error = Some(cause),
                }
            }
        }
    }

    /// Whether everything has arrived or failed.
    pub fn is_settled(&self) -> bool {
        self.unmade_models.values().all(Option::is_some)
            && self.models.values().all(GpuModel::is_ready)
            && self.crowds.values().all(|crowd| crowd.uploads.is_done())
    }

    pub fn model_error(&self, id: ModelId) -> Option<&RenderError> {
        self.unmade_models.get(&id)?.as_ref()
    }

    /// The model of a crowd that is on the GPU.
    pub fn model_of(&self, id: CrowdId) -> Option<ModelId> {
        Some(self.crowds.get(&id)?.model)
    }

    pub fn crowd_error(&self, id: CrowdId) -> Option<&RenderError> {
        self.added_crowds.get(&id)?.2.as_ref()
    }
}
