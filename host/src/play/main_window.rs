//! The window that has the panels. It presents only what has changed, so a paused show costs little.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use troupe_render::{Gpu, RenderError};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::overlay::Overlay;
use crate::frame::World;
use crate::sinks::{Picture, Presentation, Sink, Swapchain, View};
use crate::ui::{Interface, Theme};
use crate::window_layout::Geometry;

const POINTER_REST: Duration = Duration::from_secs(2);
const PRESENTATION: Presentation = Presentation {
    vsync: true,
    transparent: false,
};

pub struct MainWindow {
    pub swapchain: Swapchain,
    /// `None` until the surface has given an image.
    pub overlay: Option<Overlay>,
    /// When it was made, until it is shown.
    pub hidden: Option<Instant>,
    pub title: String,
    pub full_screen: bool,
    pub pointer_moved: Instant,
    shows_pointer: bool,
    /// The picture changed in the last frame.
    pub moving: bool,
    /// Of the world, when the interface was last laid out over it.
    revision: u64,
    /// The view that this frame is to show.
    wanted: Option<View>,
    shown: Option<(View, u64)>,
}

/// Opens a device that can draw in this window.
/// On Direct3D 12, only one that `is_composed` has see-through windows, which older ways to capture do not see.
pub fn open_device(window: &Arc<Window>, is_composed: bool) -> Result<Gpu> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    if is_composed {
        descriptor.backend_options.dx12.presentation_system =
            wgpu::Dx12SwapchainKind::DxgiFromVisual;
    }
    let instance = wgpu::Instance::new(descriptor);
    // With no driver there is no surface either, and the missing driver is the thing to say.
    let surface = instance.create_surface(window.clone());
    let gpu = Gpu::new(instance, surface.as_ref().ok())?.submitting_in_background();
    surface.context("cannot draw in a window here. Try --headless, or `troupe render`")?;
    Ok(gpu)
}

impl MainWindow {
    pub fn open(
        events: &ActiveEventLoop,
        geometry: Geometry,
        title: String,
    ) -> Result<(Self, Gpu)> {
        let attributes = geometry
            .attributes(events)
            .with_title(&title)
            .with_visible(false);
        let window = Arc::new(events.create_window(attributes)?);
        let gpu = open_device(&window, false)?;
        let main = Self {
            swapchain: Swapchain::new(window, &gpu, PRESENTATION),
            overlay: None,
            hidden: Some(Instant::now()),
            title,
            full_screen: false,
            pointer_moved: Instant::now(),
            shows_pointer: true,
            moving: true,
            revision: 0,
            wanted: None,
            shown: None,
        };
        Ok((main, gpu))
    }

    /// A pointer that rests leaves a picture that has the screen to itself.
    pub fn update_pointer(&mut self, has_panels: bool) {
        let shows = has_panels || !self.full_screen || self.pointer_moved.elapsed() < POINTER_REST;
        if std::mem::replace(&mut self.shows_pointer, shows) != shows {
            self.swapchain.window.set_cursor_visible(shows);
        }
    }

    /// Waits for the display. Returns false if it is worth waiting longer.
    pub fn wait(&mut self, patience: Duration, gpu: &Gpu, theme: &Theme) -> Result<bool> {
        if self.hidden.is_some() {
            return Ok(true);
        }
        let format = self.swapchain.wait(patience)?;
        if let (Some(format), None) = (format, &self.overlay) {
            self.overlay = Some(Overlay::new(gpu, &self.swapchain.window, format, theme)?);
        }
        Ok(format.is_some() || self.swapchain.occluded)
    }

    /// Runs the interface if that is due. Returns the view that the window is to show.
    pub fn lay_out(
        &mut self,
        interface: &mut Interface,
        world: &mut World,
        theme: &mut Theme,
    ) -> View {
        let is_wanted = |overlay: &&mut Overlay| {
            let is_due = overlay.is_due() || self.revision != world.revision;
            !self.swapchain.occluded && (is_due || self.swapchain.stale)
        };
        if let Some(overlay) = self.overlay.as_mut().filter(is_wanted) {
            self.revision = world.revision;
            theme.poll(overlay.context());
            let window = (&*self.swapchain.window, self.swapchain.size());
            self.swapchain.stale |= overlay.lay_out(window, interface, world);
        }
        let size = self
            .overlay
            .as_ref()
            .and_then(|overlay| overlay.picture_size);
        let mut view = View::of(world, size.unwrap_or(self.swapchain.size()), false);
        view.camera = interface.view(view.camera);
        self.wanted = Some(view);
        view
    }

    /// Whether the window shows something other than this frame.
    pub fn is_behind(&self, world: &World) -> bool {
        self.swapchain.stale || self.shown != self.wanted.map(|view| (view, world.revision))
    }
}

impl Sink for MainWindow {
    fn view(&mut self, world: &World) -> Option<View> {
        self.moving = self.shown != self.wanted.map(|view| (view, world.revision));
        self.overlay.as_ref()?.picture_size?;
        self.swapchain.image()?;
        self.wanted.filter(|_| self.is_behind(world))
    }

    fn receive(&mut self, picture: Result<&Picture, &RenderError>) {
        if let (Ok(picture), Some(overlay), Some(image)) =
            (picture, &mut self.overlay, self.swapchain.image())
        {
            overlay.draw(picture.target.texture(), image);
            self.swapchain.present();
            self.shown = Some(picture.stamp);
        }
    }
}
