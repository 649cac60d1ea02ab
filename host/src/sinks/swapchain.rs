//! A window's surface. A thread of its own waits for the display, so a window that is slow or hidden
//! holds up no frame.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use troupe_render::Gpu;
use wgpu::{CompositeAlphaMode, CurrentSurfaceTexture, Surface, SurfaceTexture, TextureFormat};
use winit::event::WindowEvent;
use winit::window::Window;

use crate::size::Size;
use crate::threads;

/// A window that changes its size all the while may refuse to be configured for some time.
const LONGEST_REFUSAL: Duration = Duration::from_secs(10);
const RETRY: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, PartialEq)]
pub struct Presentation {
    /// It waits for the display's refresh, and so can pace the show.
    pub vsync: bool,
    pub transparent: bool,
}

enum Acquired {
    Image(SurfaceTexture),
    /// It may work at the next try.
    Nothing,
    Lost,
    Failed(anyhow::Error),
}

pub struct Swapchain {
    pub window: Arc<Window>,
    /// `None` between two devices.
    gpu: Option<Gpu>,
    presentation: Presentation,
    size: Size,
    /// The window cannot be seen, so no image is asked for.
    pub occluded: bool,
    /// What the window shows is lost or out of date.
    pub stale: bool,
    image: Option<SurfaceTexture>,
    /// `None` until the first image is wanted, and once the surface is lost.
    waiter: Option<Waiter>,
}

impl Swapchain {
    pub fn new(window: Arc<Window>, gpu: &Gpu, presentation: Presentation) -> Self {
        Self {
            size: size_of(&window, gpu),
            window,
            gpu: Some(gpu.clone()),
            presentation,
            occluded: false,
            stale: true,
            image: None,
            waiter: None,
        }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn hear(&mut self, event: &WindowEvent) {
        match *event {
            // Windows reports a minimised window as one with no area.
            WindowEvent::Resized(size) => {
                self.occluded = size.width == 0 || size.height == 0;
                if let Some(gpu) = self.gpu.as_ref().filter(|_| !self.occluded) {
                    self.size = size_of(&self.window, gpu);
                }
            }
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::RedrawRequested => {}
            _ => return,
        }
        self.stale = true;
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        self.gpu.as_ref()
    }

    /// Drops the surface and its device. Another is made on `gpu` when an image is next wanted.
    pub fn reset(&mut self, gpu: Option<Gpu>) {
        // The surface must outlive its last present, and a window has room for only one.
        self.gpu.iter().for_each(Gpu::flush);
        (self.image, self.waiter) = (None, None);
        (self.gpu, self.stale) = (gpu, true);
    }

    /// The format of the image to draw on, if one comes within `patience`.
    pub fn wait(&mut self, patience: Duration) -> Result<Option<TextureFormat>> {
        self.image
            .take_if(|image| Size::of(&image.texture) != self.size);
        let Some(gpu) = self.gpu.as_ref().filter(|_| !self.occluded) else {
            return Ok(None);
        };
        if self.waiter.is_none()
            && let Ok(surface) = gpu.instance.create_surface(self.window.clone())
        {
            self.waiter = Some(Waiter::start(surface, gpu, self.presentation)?);
        }
        if let (None, Some(waiter)) = (&self.image, &mut self.waiter) {
            match waiter.wait(self.size, patience) {
                Acquired::Image(image) => self.image = Some(image),
                Acquired::Nothing => {}
                Acquired::Lost => self.reset(self.gpu.clone()),
                Acquired::Failed(error) => return Err(error),
            }
        }
        Ok(self.image.as_ref().map(|image| image.texture.format()))
    }

    /// What `wait` has got.
    pub fn image(&self) -> Option<&wgpu::Texture> {
        let image = self.image.as_ref().filter(|_| !self.occluded);
        image.map(|image| &image.texture)
    }

    /// Shows the image after all that has been submitted, and asks for the next.
    pub fn present(&mut self) {
        if let (Some(image), Some(waiter), Some(gpu)) =
            (self.image.take(), &mut self.waiter, &self.gpu)
        {
            self.stale = Size::of(&image.texture) != self.size;
            let (orders, size) = (waiter.orders.clone(), self.size);
            waiter.asked = true;
            gpu.after_submitted(move |queue| {
                queue.present(image);
                orders.iter().for_each(|orders| _ = orders.send(size));
            });
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.reset(None);
    }
}

fn size_of(window: &Window, gpu: &Gpu) -> Size {
    let (size, limit) = (
        window.inner_size(),
        gpu.device.limits().max_texture_dimension_2d,
    );
    Size {
        width: size.width.clamp(1, limit),
        height: size.height.clamp(1, limit),
    }
}

/// The thread that gets one image for each size that it is sent.
struct Waiter {
    /// Both are `None` only while it is being dropped.
    orders: Option<Sender<Size>>,
    thread: Option<JoinHandle<()>>,
    images: Receiver<Acquired>,
    asked: bool,
    /// It is dropped last, after any image that was still on its way.
    _surface: Arc<Surface<'static>>,
}

impl Waiter {
    fn start(surface: Surface<'static>, gpu: &Gpu, presentation: Presentation) -> Result<Self> {
        let ((orders, sizes), (outbox, images)) = (mpsc::channel(), mpsc::channel());
        let surface = Arc::new(surface);
        let mut source = ImageSource {
            surface: surface.clone(),
            gpu: gpu.clone(),
            presentation,
            configured: None,
            is_new: true,
            failing_since: None,
        };
        let work = move || {
            for size in sizes {
                let _ = outbox.send(source.acquire(size).unwrap_or_else(Acquired::Failed));
            }
        };
        Ok(Self {
            orders: Some(orders),
            thread: Some(threads::spawn("display", work)?),
            images,
            asked: false,
            _surface: surface,
        })
    }

    fn wait(&mut self, size: Size, patience: Duration) -> Acquired {
        if !self.asked {
            self.orders.iter().for_each(|orders| _ = orders.send(size));
        }
        let acquired = self.images.recv_timeout(patience);
        self.asked = acquired.is_err();
        acquired.unwrap_or(Acquired::Nothing)
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        self.orders = None;
        self.thread.take().map(JoinHandle::join);
    }
}

struct ImageSource {
    surface: Arc<Surface<'static>>,
    gpu: Gpu,
    presentation: Presentation,
    /// `None` if the surface must be configured again.
    configured: Option<Size>,
    is_new: bool,
    failing_since: Option<Instant>,
}

impl ImageSource {
    fn acquire(&mut self, size: Size) -> Result<Acquired> {
        if self.configured != Some(size) {
            let Some(config) = self.configuration(size)? else {
                return Ok(Acquired::Lost);
            };
            // Asking an unconfigured surface for an image would panic.
            if let Some(error) = self.configure(config) {
                let since = self.failing_since.get_or_insert_with(Instant::now);
                ensure!(
                    since.elapsed() < LONGEST_REFUSAL,
                    "the GPU cannot draw in this window. Update its driver, or close other programs that use it. It says: {error}"
                );
                std::thread::sleep(RETRY);
                return Ok(Acquired::Nothing);
            }
            (self.configured, self.failing_since) = (Some(size), None);
        }
        let scope = self
            .gpu
            .device
            .push_error_scope(wgpu::ErrorFilter::Validation);
        let current = self.surface.get_current_texture();
        drop(scope);
        if matches!(
            current,
            CurrentSurfaceTexture::Suboptimal(_) | CurrentSurfaceTexture::Outdated
        ) {
            self.configured = None;
        }
        Ok(match current {
            CurrentSurfaceTexture::Success(image) | CurrentSurfaceTexture::Suboptimal(image) => {
                // An image of another size is thrown away, and only configuring gives it back.
                self.configured
                    .take_if(|size| *size != Size::of(&image.texture));
                Acquired::Image(image)
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => Acquired::Lost,
            _ => Acquired::Nothing,
        })
    }

    /// wgpu configures only while nothing is being submitted. A new surface is tried here first,
    /// which costs no frame; otherwise it takes its turn among the submissions. Returns why it failed.
    fn configure(&mut self, config: wgpu::SurfaceConfiguration) -> Option<String> {
        let (surface, device) = (self.surface.clone(), self.gpu.device.clone());
        let attempt = move || {
            let scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
            surface.configure(&device, &config);
            pollster::block_on(scope.pop()).map(|it| it.to_string())
        };
        if std::mem::take(&mut self.is_new) {
            attempt()?;
        }
        let (tell, outcome) = mpsc::channel();
        self.gpu.after_submitted(move |_| _ = tell.send(attempt()));
        outcome
            .recv()
            .unwrap_or_else(|error| Some(error.to_string()))
    }

    /// `None` if the surface is of no more use.
    fn configuration(&self, size: Size) -> Result<Option<wgpu::SurfaceConfiguration>> {
        let adapter = &self.gpu.adapter;
        let Some(mut config) = self
            .surface
            .get_default_config(adapter, size.width, size.height)
        else {
            return Ok(None);
        };
        // MMD shades in gamma space, so the surface must not encode again.
        let plain = |format: &_| {
            matches!(
                format,
                TextureFormat::Bgra8Unorm | TextureFormat::Rgba8Unorm
            )
        };
        let offered = self.surface.get_capabilities(adapter);
        config.format = (offered.formats.into_iter().find(plain))
            .context("this display offers no 8-bit surface. Try --headless, or `troupe render`")?;
        config.present_mode = match self.presentation.vsync {
            true => wgpu::PresentMode::AutoVsync,
            false => wgpu::PresentMode::AutoNoVsync,
        };
        if self.presentation.transparent {
            let modes = match adapter.get_info().backend {
                // It only makes the layer see-through, and macOS takes every layer for premultiplied.
                wgpu::Backend::Metal => [CompositeAlphaMode::PostMultiplied; 2],
                _ => [
                    CompositeAlphaMode::PreMultiplied,
                    CompositeAlphaMode::Inherit,
                ],
            };
            config.alpha_mode = (modes.into_iter().find(|it| offered.alpha_modes.contains(it)))
                .context("this display has no transparent windows. Use the plain one, with a background colour to key out")?;
        }
        Ok(Some(config))
    }
}
