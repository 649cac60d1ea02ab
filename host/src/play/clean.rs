//! A second window for a stream to capture: the scene's own camera, and nothing over it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use troupe_render::{Gpu, RenderError};
use wgpu::TextureFormat;
use wgpu::util::TextureBlitter;
use winit::event_loop::ActiveEventLoop;

use crate::frame::World;
use crate::sinks::{Picture, Presentation, Sink, Swapchain, View};
use crate::size::Size;
use crate::task::Task;
use crate::ui::Backdrop;
use crate::window_layout::Geometry;

pub struct CleanWindow {
    pub backdrop: Backdrop,
    pub swapchain: Swapchain,
    /// Its pipeline is compiled on another thread, once the surface's format is known.
    blitter: Option<(Task<TextureBlitter>, Option<TextureBlitter>)>,
    shown: Option<(View, u64)>,
}

impl CleanWindow {
    pub fn open(
        events: &ActiveEventLoop,
        gpu: &Gpu,
        geometry: Geometry,
        backdrop: Backdrop,
    ) -> Result<Self> {
        let transparent = backdrop == Backdrop::Transparent;
        let attributes = geometry
            .attributes(events)
            .with_title("troupe: clean picture")
            .with_transparent(transparent)
            .with_active(false);
        // Direct3D's see-through surface would otherwise lie on an opaque one of the window's own.
        #[cfg(windows)]
        let attributes =
            winit::platform::windows::WindowAttributesExtWindows::with_no_redirection_bitmap(
                attributes,
                transparent && gpu.adapter.get_info().backend == wgpu::Backend::Dx12,
            );
        let window = Arc::new(events.create_window(attributes)?);
        let vsync = false;
        Ok(Self {
            backdrop,
            swapchain: Swapchain::new(window, gpu, Presentation { vsync, transparent }),
            blitter: None,
            shown: None,
        })
    }

    pub fn change_device(&mut self, gpu: Option<Gpu>) {
        self.swapchain.reset(gpu);
        self.blitter = None;
    }

    /// Never waits. Returns whether it can take a frame.
    pub fn poll(&mut self) -> Result<bool> {
        let Some((format, gpu)) = self
            .swapchain
            .wait(Duration::ZERO)?
            .zip(self.swapchain.gpu())
        else {
            return Ok(false);
        };
        let compile = |format: TextureFormat, device: wgpu::Device| {
            (
                Task::start(move || TextureBlitter::new(&device, format)),
                None,
            )
        };
        let (task, blitter) =
            (self.blitter).get_or_insert_with(|| compile(format, gpu.device.clone()));
        *blitter = blitter.take().or_else(|| task.outcome());
        Ok(blitter.is_some())
    }
}

impl Sink for CleanWindow {
    fn view(&mut self, world: &World) -> Option<View> {
        self.blitter.as_ref()?.1.as_ref()?;
        let size = Size::of(self.swapchain.image()?);
        let view = View::of(world, size, self.backdrop == Backdrop::Transparent);
        (self.swapchain.stale || self.shown != Some((view, world.revision))).then_some(view)
    }

    fn receive(&mut self, picture: Result<&Picture, &RenderError>) {
        if let (Ok(picture), Some((_, Some(blitter))), Some(image), Some(gpu)) = (
            picture,
            &self.blitter,
            self.swapchain.image(),
            self.swapchain.gpu(),
        ) {
            let [from, to] =
                [picture.target.texture(), image].map(|it| it.create_view(&Default::default()));
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            blitter.copy(&gpu.device, &mut encoder, &from, &to);
            gpu.submit(encoder);
            self.swapchain.present();
            self.shown = Some(picture.stamp);
        }
    }
}
