//! Draws the world: keeps the renderer's models in step with it, and turns it into a frame.

use std::sync::atomic::Ordering::Relaxed;

use troupe_render::{CrowdInstance, Frame, Gpu, Instance, ModelId, Renderer};

use super::backdrops::Backdrops;
use super::budget::{Budget, Quality};
use super::crowds::Crowds;
use super::effects::{DrawPlain, Effects};
use super::residents::Residents;
use super::subject::Subject;
use super::view::View;
use crate::frame::{Staging, World};
use crate::log;

/// What goes to the GPU in one frame of a running show: about a millisecond of copying.
const UPLOAD_BYTES: usize = 2 << 20;

pub(super) struct Drawer {
    renderer: Renderer,
    residents: Residents,
    crowds: Crowds,
    /// A film has none: it measures nothing, and draws everything in full.
    budget: Option<Budget>,
    backdrops: Backdrops,
    effects: Effects,
    uploading: bool,
    /// It has seen the world at least once.
    synced: bool,
    /// Why a model could not be put on the GPU, or the video of a film not be read.
    pub failure: Option<String>,
}

impl Drawer {
    pub fn new(gpu: &Gpu, budget: Option<Budget>) -> Self {
        Self {
            renderer: Renderer::new(gpu),
            residents: Residents::default(),
            crowds: Crowds::default(),
            effects: Effects::new(gpu, budget.as_ref().map(|it| it.may_reduce)),
            budget,
            backdrops: Backdrops::default(),
            uploading: false,
            synced: false,
            failure: None,
        }
    }

    /// Uploads all at once before the show begins, and a little at a time while it runs.
    pub fn prepare(&mut self, gpu: &Gpu, world: &mut World) {
        let is_new = !std::mem::replace(&mut self.synced, true);
        if std::mem::take(&mut world.changed) || is_new {
            self.sync(world);
        }
        if let Some(budget) = &mut self.budget {
            let redraw = budget.poll(world, &mut self.residents, (gpu, &mut self.renderer));
            world.revision += u64::from(redraw);
        }
        if self.budget.is_some() {
            let is_new = self
                .backdrops
                .follow_video(world, &mut self.renderer, false);
            let is_new = is_new.map_err(log::warn).unwrap_or(false);
            world.revision += u64::from(is_new || self.is_compiling());
        }
        self.uploading |= self.residents.add_wanted(&mut self.renderer);
        if self.uploading {
            let is_running = world.begun && !is_new;
            self.upload(world, if is_running { UPLOAD_BYTES } else { usize::MAX });
        }
    }

    fn upload(&mut self, world: &mut World, bytes: usize) {
        let renderer = &mut self.renderer;
        world.revision += 1;
        self.uploading = !renderer.upload(bytes);
        let mut failure = self.residents.follow_uploads(renderer);
        if !self.uploading {
            failure = failure.or(self.crowds.change_over(world, renderer));
            self.budget.iter_mut().for_each(Budget::skip_a_frame);
        }
        self.failure = (self.failure.take())
            .or(failure.map(|error| format!("the film would lack a model: {error}")));
        for posed in world.models() {
            let prepared = posed.model.prepared.as_ref();
            let ready = prepared.is_none_or(|model| self.residents.has_settled(model, renderer));
            posed.counters.uploaded.fetch_or(ready, Relaxed);
        }
    }

    fn sync(&mut self, world: &World) {
        (self.residents).sync(world, &mut self.renderer, self.budget.is_some());
        self.crowds.sync(world, &mut self.renderer);
        if let Some(budget) = &mut self.budget {
            budget.sync(world, &mut self.residents);
        }
        self.backdrops.sync(world, &mut self.renderer);
        self.uploading = true;
    }

    /// How a subject is to be drawn, if at all, and the limit that the renderer is given for that.
    fn quality(&self, subject: &Subject, view: View) -> Option<(Quality, Option<f32>)> {
        match &self.budget {
            Some(budget) => (budget.quality(subject, view)).map(|it| (it, Some(it.fill_limit))),
            None => Some((Quality::FULL, None)),
        }
    }

    /// The draft also stands in for an original that is still on its way, and `quality` then says so.
    fn model_id(&self, subject: &Subject, quality: &mut Quality) -> Option<ModelId> {
        let original = self.residents.id(subject.model);
        let Some(draft) = subject.draft().and_then(|draft| self.residents.id(draft)) else {
            return original;
        };
        quality.is_original &= original.is_some_and(|id| self.renderer.is_ready(id));
        original.filter(|_| quality.is_original).or(Some(draft))
    }

    pub fn draw(&mut self, world: &World, view: View, target: &wgpu::Texture) {
        if let Some(budget) = &mut self.budget {
            budget.foresee(world, view, &mut self.residents);
        } else if let Err(error) = self.backdrops.follow_video(world, &mut self.renderer, true) {
            self.failure.get_or_insert(error);
        }
        let (mut drawn, mut controls) = (Vec::new(), Vec::new());
        let instances = Vec::from_iter(world.drawn().filter_map(|(posed, placement)| {
            let (subject, (from, to, blend)) = (Subject::of_model(posed)?, posed.poses());
            let (mut quality, fill_limit) = self.quality(&subject, view)?;
            let model = self.model_id(&subject, &mut quality)?;
            drawn.push((subject.id, quality));
            controls.push(posed.placement.controls);
            Some(Instance {
                model,
                placement,
                from,
                to,
                blend,
                fill_limit,
                style: world.style_of(posed),
            })
        }));
        let crowds = Vec::from_iter(self.crowds.shown().filter_map(|(placed, crowd)| {
            let subject = Subject::of_crowd(placed)?;
            let (quality, fill_limit) = self.quality(&subject, view)?;
            drawn.push((subject.id, quality));
            Some(CrowdInstance {
                crowd,
                motion_frame: match placed.is_in_step {
                    true => world.motion_frame(),
                    false => world.frames_played(),
                },
                fill_limit,
            })
        }));
        let (environment, frame) = (&world.environment, world.motion_frame());
        let staging = Staging::of(world, &view.camera);
        let background = match view.transparent {
            true => [0.0; 4],
            false => staging.background.extend(1.0).into(),
        };
        let frame = Frame {
            camera: view.camera,
            light: environment.light(frame),
            shadow: environment.shadow(frame),
            background,
            ground_shadow: environment.light.ground_shadow.unwrap_or(true),
            seconds: world.frames_played() / troupe_protocol::FRAMES_PER_SECOND,
            instances: &instances,
            crowds: &crowds,
            look: staging.look,
            lamps: &staging.lamps,
            faces: &staging.faces,
            sample: view.sample,
            shift: glam::Vec2::ZERO,
            video_is_background: self.backdrops.video_is_background(world),
        };
        let is_measured = (self.budget.as_mut()).is_some_and(|budget| budget.note_picture(drawn));
        let draw: DrawPlain = if is_measured {
            Renderer::draw_measured
        } else {
            Renderer::draw
        };
        (self.effects).draw(
            world,
            (&mut self.renderer, draw),
            (frame, &controls),
            target,
        );
        // The first picture of a show has its look. Later ones wait for nothing.
        self.renderer.waits_for_pipelines &= self.budget.is_none() || !world.begun;
        if self.renderer.is_compiling() {
            self.budget.iter_mut().for_each(Budget::skip_a_frame);
        }
    }

    /// Whether the last picture lacked a part of its look or its effects.
    pub fn is_compiling(&self) -> bool {
        self.renderer.is_compiling() || self.effects.is_compiling()
    }

    pub fn pass_times(&self) -> Vec<(&'static str, f32)> {
        self.renderer.pass_times().unwrap_or_default()
    }
}
