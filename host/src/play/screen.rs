//! A window's surface and device, either of which may be lost and is then made again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use troupe_render::Gpu;
use wgpu::{CompositeAlphaMode, CurrentSurfaceTexture, TextureFormat};
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::window::Window;

use crate::log;
use crate::painter::Painter;
use crate::request::Mishap;
use crate::size::Size;

/// How long a driver may take to come back from a reset.
const RESET_TIME: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// It paces the show.
    Main,
    Clean {
        transparent: bool,
    },
}

pub struct Screen {
    pub window: Arc<Window>,
    used_as: Use,
    pub size: Size,
    pub occluded: bool,
    /// What the window shows is lost or out of date.
    pub stale: bool,
    pub painter: Painter,
    /// `None` once lost.
    surface: Option<wgpu::Surface<'static>>,
    /// `None` if the surface must be configured again.
    configured: Option<Size>,
}

impl Screen {
    pub fn new(window: Arc<Window>, used_as: Use) -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        // With no driver there is no surface either, and the missing driver is the thing to say.
        let surface = instance.create_surface(window.clone());
        let gpu = Gpu::new(instance, surface.as_ref().ok())?.submitting_in_background();
        let surface =
            surface.context("cannot draw in a window here. Try --headless, or `troupe render`")?;
        Ok(Self {
            size: size_for(&gpu, window.inner_size()),
            window,
            used_as,
            occluded: false,
            stale: true,
            painter: Painter::new(gpu, used_as == Use::Clean { transparent: true }),
            surface: Some(surface),
            configured: None,
        })
    }

    pub fn hear(&mut self, event: &WindowEvent) {
        match *event {
            // Windows reports a minimised window as one with no area.
            WindowEvent::Resized(size) => {
                self.occluded = size.width == 0 || size.height == 0;
                if !self.occluded {
                    self.size = size_for(&self.painter.gpu, self.window.inner_size());
                }
            }
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::RedrawRequested => {}
            _ => return,
        }
        self.stale = true;
    }

    pub fn present(&self, texture: wgpu::SurfaceTexture) {
        self.painter
            .gpu
            .in_turn(move |queue| queue.present(texture));
    }

    pub fn rehearse(&mut self, mishap: Mishap) {
        self.painter.gpu.settle();
        self.stale = true;
        match mishap {
            Mishap::LostSurface => self.surface = None,
            Mishap::LostDevice => lose(&self.painter.gpu),
        }
    }

    /// Returns whether there is a new device.
    pub fn recover_device(&mut self) -> Result<bool> {
        self.painter.gpu.settle();
        let lost = self.painter.gpu.is_lost();
        if lost {
            log::warn("the graphics device was lost; opening it again");
            // A window has room for only one swap chain.
            self.surface = None;
            *self = persist(|| Self::new(self.window.clone(), self.used_as))?;
        }
        Ok(lost)
    }

    /// Waits for the display. `None` if there is nothing to draw on just now.
    pub fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        self.stale = true;
        if self.occluded {
            return Ok(None);
        }
        let (gpu, size) = (&self.painter.gpu, self.size);
        gpu.settle();
        let surface = match &mut self.surface {
            Some(surface) => surface,
            lost => {
                self.configured = None;
                let Ok(surface) = gpu.instance.create_surface(self.window.clone()) else {
                    return Ok(None);
                };
                lost.insert(surface)
            }
        };
        if self.configured != Some(size) {
            let Some(mut config) =
                surface.get_default_config(&gpu.adapter, size.width, size.height)
            else {
                self.surface = None;
                return Ok(None);
            };
            // MMD shades in gamma space, so the surface must not encode again.
            let plain = |format: &TextureFormat| {
                matches!(
                    format,
                    TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm
                )
            };
            let offered = surface.get_capabilities(&gpu.adapter);
            config.format = (offered.formats.into_iter().find(plain)).context(
                "this display offers no 8-bit surface. Try --headless, or `troupe render`",
            )?;
            config.present_mode = match self.used_as {
                Use::Main => wgpu::PresentMode::AutoVsync,
                Use::Clean { .. } => wgpu::PresentMode::AutoNoVsync,
            };
            if self.used_as == (Use::Clean { transparent: true }) {
                let modes = [
                    CompositeAlphaMode::PreMultiplied,
                    CompositeAlphaMode::Inherit,
                ];
                config.alpha_mode = (modes.into_iter().find(|it| offered.alpha_modes.contains(it)))
                    .context("this display has no transparent windows. Use the plain one, with a background colour to key out")?;
            }
            // Configuring fails if the window changes meanwhile; acquiring then says so.
            let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
            surface.configure(&gpu.device, &config);
            drop(scope);
            self.configured = Some(size);
        }
        let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let current = surface.get_current_texture();
        drop(scope);
        match current {
            CurrentSurfaceTexture::Success(texture) => {
                self.stale = false;
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Suboptimal(texture) => {
                self.configured = None;
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Outdated => self.configured = None,
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => self.surface = None,
        }
        Ok(None)
    }
}

fn size_for(gpu: &Gpu, window: PhysicalSize<u32>) -> Size {
    let limit = gpu.device.limits().max_texture_dimension_2d;
    Size {
        width: window.width.clamp(1, limit),
        height: window.height.clamp(1, limit),
    }
}

impl Drop for Screen {
    /// The surface must outlive its last present.
    fn drop(&mut self) {
        self.painter.gpu.settle();
    }
}

/// Loses the device on purpose.
pub fn lose(gpu: &Gpu) {
    gpu.settle();
    gpu.device.destroy();
    // The loss is announced once the queue has drained.
    let _ = gpu.device.poll(wgpu::PollType::wait_indefinitely());
}

/// Tries to open a device until its driver has had time to reset.
pub fn persist<T, E>(mut open: impl FnMut() -> Result<T, E>) -> Result<T, E> {
    let began = Instant::now();
    loop {
        match open() {
            Err(_) if began.elapsed() < RESET_TIME => {
                std::thread::sleep(Duration::from_millis(200))
            }
            opened => return opened,
        }
    }
}
