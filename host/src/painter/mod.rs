//! Draws the stage: keeps the renderer's models in step with it, and turns it into a frame.

mod crowds;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use troupe_protocol::pack::Textures;
use troupe_render::{
    Camera, Frame, Gpu, Instance, ModelId, Offscreen, Prepared, Readback, RenderError, Renderer,
};

use self::crowds::Crowds;
use crate::log;
use crate::size::Size;
use crate::stage::{Performer, Report, Stage};

/// What goes to the GPU in one frame of a running show: about a millisecond of copying.
const UPLOAD_BYTES: usize = 2 << 20;

struct Resident {
    prepared: Arc<Prepared>,
    /// `None` if it does not fit the device.
    id: Option<ModelId>,
}

pub struct Painter {
    pub gpu: Gpu,
    renderer: Renderer,
    /// By the address of what was prepared, which copies of a model share.
    models: HashMap<*const Prepared, Resident>,
    crowds: Crowds,
    picture: Option<Arc<Textures>>,
    uploading: bool,
    /// It has seen the stage at least once.
    synced: bool,
    transparent: bool,
    /// The revision of the stage that was last drawn, and from where.
    drawn: Option<(u64, Camera)>,
    /// Why models could not be put on the GPU.
    pub failure: Option<String>,
}

impl Painter {
    pub fn new(gpu: Gpu, transparent: bool) -> Self {
        let renderer = Renderer::new(&gpu);
        Self {
            gpu,
            renderer,
            models: HashMap::new(),
            crowds: Crowds::default(),
            picture: None,
            uploading: false,
            synced: false,
            transparent,
            drawn: None,
            failure: None,
        }
    }

    /// Uploads all at once before the show begins, and a little at a time while it runs.
    pub fn prepare(&mut self, stage: &mut Stage) {
        let is_new = !std::mem::replace(&mut self.synced, true);
        if std::mem::take(&mut stage.changed) || is_new {
            self.sync(stage);
        }
        if self.uploading {
            self.drawn = None;
            self.uploading = !self.renderer.upload(if stage.begun && !is_new {
                UPLOAD_BYTES
            } else {
                usize::MAX
            });
            if !self.uploading {
                self.crowds.change_over(stage, &mut self.renderer);
            }
            for performer in stage.performers() {
                let ready = self
                    .id_of(performer)
                    .is_none_or(|id| self.renderer.is_ready(id));
                performer.gauges.uploaded.store(ready, Relaxed);
            }
        }
    }

    fn sync(&mut self, stage: &Stage) {
        let mut unused = std::mem::take(&mut self.models);
        for prepared in stage
            .performers()
            .iter()
            .filter_map(|performer| performer.model.prepared.as_ref())
        {
            self.models
                .entry(Arc::as_ptr(prepared))
                .or_insert_with_key(|address| {
                    unused.remove(address).unwrap_or_else(|| {
                        let id = self.renderer.add_model(prepared.clone()).map_err(|error| {
                            log::warn(format_args!("a model is not drawn: {error}"));
                            self.failure = Some(error.to_string());
                        });
                        Resident {
                            prepared: prepared.clone(),
                            id: id.ok(),
                        }
                    })
                });
        }
        for Resident { prepared, id } in unused.into_values() {
            id.into_iter().for_each(|id| self.renderer.remove_model(id));
            stage.report(Report::Spent(Box::new(prepared)));
        }
        if let Some(failure) = self.crowds.sync(stage, &mut self.renderer) {
            self.failure = Some(failure);
        }
        let picture = stage.set.picture.clone().filter(|_| !self.transparent);
        if picture.as_ref().map(Arc::as_ptr) != self.picture.as_ref().map(Arc::as_ptr) {
            self.renderer.set_background_picture(picture.as_deref());
            stage.report(Report::Spent(Box::new(std::mem::replace(
                &mut self.picture,
                picture,
            ))));
        }
        self.uploading = true;
    }

    fn id_of(&self, performer: &Performer) -> Option<ModelId> {
        self.models
            .get(&Arc::as_ptr(performer.model.prepared.as_ref()?))?
            .id
    }

    /// Whether `draw` would give the same picture as it last did.
    pub fn is_current(&self, stage: &Stage, camera: Camera) -> bool {
        self.drawn == Some((stage.revision, camera))
    }

    pub fn draw(&mut self, stage: &Stage, camera: Camera, target: &wgpu::Texture) {
        self.drawn = Some((stage.revision, camera));
        let instance = |(performer, placement): (_, _)| {
            let (from, to, blend) = Performer::poses(performer);
            Some(Instance {
                model: self.id_of(performer)?,
                placement,
                from,
                to,
                blend,
            })
        };
        let instances: Vec<Instance> = stage.drawn().filter_map(instance).collect();
        let (set, frame) = (&stage.set, stage.motion_frame());
        let background = if self.transparent {
            [0.0; 4]
        } else {
            set.colour.unwrap_or(glam::Vec3::ONE).extend(1.0).into()
        };
        let ground_shadow = set.light.ground_shadow.unwrap_or(true);
        let frame = Frame {
            camera,
            light: set.light(frame),
            shadow: set.shadow(frame),
            background,
            ground_shadow,
            seconds: stage.frames_played() / troupe_protocol::FRAMES_PER_SECOND,
            instances: &instances,
            crowds: &self.crowds.clocks(stage),
        };
        self.renderer.draw(&frame, target);
    }

    /// Draws the stage once more, off screen, and starts reading it back.
    pub fn photograph(
        &mut self,
        stage: &Stage,
        camera: Camera,
        size: Size,
    ) -> Result<Readback, RenderError> {
        let target = Offscreen::new(&self.gpu, size.width, size.height)?;
        self.draw(stage, camera, target.texture());
        self.drawn = None;
        Ok(target.start_read())
    }

    pub fn report(&self) -> Report {
        Report::Gpu {
            pass_ms: self.renderer.pass_times().unwrap_or_default(),
            bytes: self.gpu.allocated_bytes(),
        }
    }
}
