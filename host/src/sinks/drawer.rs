//! Draws the world: keeps the renderer's models in step with it, and turns it into a frame.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use troupe_protocol::pack::Textures;
use troupe_render::{Camera, Frame, Gpu, Instance, ModelId, PreparedModel, Renderer};

use super::crowds::Crowds;
use crate::frame::{PosedModel, Report, World};
use crate::log;
use crate::size::Size;

/// What goes to the GPU in one frame of a running show: about a millisecond of copying.
const UPLOAD_BYTES: usize = 2 << 20;

struct Resident {
    prepared: Arc<PreparedModel>,
    /// `None` if it does not fit the device.
    id: Option<ModelId>,
}

/// A camera, and the picture that is wanted of it.
#[derive(Clone, Copy, PartialEq)]
pub struct View {
    pub camera: Camera,
    pub size: Size,
    /// The background is left out.
    pub transparent: bool,
}

impl View {
    /// Through the scene's own camera.
    pub fn of(world: &World, size: Size, transparent: bool) -> Self {
        let camera = world
            .environment
            .camera(world.motion_frame(), size.aspect());
        Self {
            camera,
            size,
            transparent,
        }
    }
}

pub(super) struct Drawer {
    renderer: Renderer,
    /// By the address of what was prepared, which copies of a model share.
    models: HashMap<*const PreparedModel, Resident>,
    crowds: Crowds,
    picture: Option<Arc<Textures>>,
    uploading: bool,
    /// It has seen the world at least once.
    synced: bool,
    /// Why models could not be put on the GPU.
    pub failure: Option<String>,
}

impl Drawer {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            renderer: Renderer::new(gpu),
            models: HashMap::new(),
            crowds: Crowds::default(),
            picture: None,
            uploading: false,
            synced: false,
            failure: None,
        }
    }

    /// Uploads all at once before the show begins, and a little at a time while it runs.
    pub fn prepare(&mut self, world: &mut World) {
        let is_new = !std::mem::replace(&mut self.synced, true);
        if std::mem::take(&mut world.changed) || is_new {
            self.sync(world);
        }
        if self.uploading {
            world.revision += 1;
            self.uploading = !self.renderer.upload(if world.begun && !is_new {
                UPLOAD_BYTES
            } else {
                usize::MAX
            });
            if !self.uploading {
                self.crowds.change_over(world, &mut self.renderer);
            }
            for posed in world.models() {
                let ready = self
                    .id_of(posed)
                    .is_none_or(|id| self.renderer.is_ready(id));
                posed.counters.uploaded.store(ready, Relaxed);
            }
        }
    }

    fn sync(&mut self, world: &World) {
        let mut unused = std::mem::take(&mut self.models);
        for prepared in world
            .models()
            .iter()
            .filter_map(|posed| posed.model.prepared.as_ref())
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
            world.report(Report::Spent(Box::new(prepared)));
        }
        if let Some(failure) = self.crowds.sync(world, &mut self.renderer) {
            self.failure = Some(failure);
        }
        let picture = world.environment.picture.clone();
        if picture.as_ref().map(Arc::as_ptr) != self.picture.as_ref().map(Arc::as_ptr) {
            self.renderer.set_background_picture(picture.as_deref());
            world.report(Report::Spent(Box::new(std::mem::replace(
                &mut self.picture,
                picture,
            ))));
        }
        self.uploading = true;
    }

    fn id_of(&self, posed: &PosedModel) -> Option<ModelId> {
        self.models
            .get(&Arc::as_ptr(posed.model.prepared.as_ref()?))?
            .id
    }

    pub fn draw(&mut self, world: &World, view: View, target: &wgpu::Texture) {
        let instance = |(posed, placement): (_, _)| {
            let (from, to, blend) = PosedModel::poses(posed);
            Some(Instance {
                model: self.id_of(posed)?,
                placement,
                from,
                to,
                blend,
            })
        };
        let instances: Vec<Instance> = world.drawn().filter_map(instance).collect();
        let (environment, frame) = (&world.environment, world.motion_frame());
        let background = if view.transparent {
            [0.0; 4]
        } else {
            environment
                .colour
                .unwrap_or(glam::Vec3::ONE)
                .extend(1.0)
                .into()
        };
        let ground_shadow = environment.light.ground_shadow.unwrap_or(true);
        let frame = Frame {
            camera: view.camera,
            light: environment.light(frame),
            shadow: environment.shadow(frame),
            background,
            ground_shadow,
            seconds: world.frames_played() / troupe_protocol::FRAMES_PER_SECOND,
            instances: &instances,
            crowds: &self.crowds.clocks(world),
        };
        self.renderer.draw(&frame, target);
    }

    pub fn pass_times(&self) -> Vec<(&'static str, f32)> {
        self.renderer.pass_times().unwrap_or_default()
    }
}
