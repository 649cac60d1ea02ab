//! Draws the window's interface around the picture: egui's input, and its pass on the GPU.

use std::time::{Duration, Instant};

use anyhow::Result;
use egui::epaint::ClippedShape;
use egui::{ClippedPrimitive, Event, FullOutput, RawInput, TextureId, ViewportId};
use egui_wgpu::{Renderer, RendererOptions, ScreenDescriptor};
use troupe_render::{Gpu, Offscreen};
use winit::event::WindowEvent;
use winit::keyboard::NamedKey;
use winit::window::Window;

use crate::frame::World;
use crate::size::Size;
use crate::ui::{Interface, Theme};

/// Panels that nothing disturbs are laid out this often, to show what other threads have done.
const REST: Duration = Duration::from_millis(250);
/// After any input they are laid out every frame for this long, so that its outcome shows at once.
const ALERT: Duration = Duration::from_secs(1);
/// In points: the room that the panels need.
const LEAST_ROOM: [f32; 2] = [1000.0, 560.0];

/// It belongs to one device, and is made again with it.
pub struct Overlay {
    gpu: Gpu,
    input: egui_winit::State,
    renderer: Renderer,
    /// The texture that egui knows as `picture_id`.
    picture: wgpu::Texture,
    picture_id: TextureId,
    /// The room that the last layout left for the picture.
    pub picture_size: Option<Size>,
    shapes: Vec<ClippedShape>,
    triangles: Vec<ClippedPrimitive>,
    spent: Vec<TextureId>,
    last_input: Instant,
    due: Instant,
    /// The zoom that was last set. The user may have changed it since.
    zoom: f32,
}

impl Overlay {
    pub fn new(
        gpu: &Gpu,
        window: &Window,
        format: wgpu::TextureFormat,
        theme: &Theme,
    ) -> Result<Self> {
        let options = RendererOptions {
            dithering: false,
            ..RendererOptions::default()
        };
        let mut renderer = Renderer::new(&gpu.device, format, options);
        let picture = Offscreen::new(gpu, 1, 1)?.texture().clone();
        let view = picture.create_view(&Default::default());
        let (scale, side) = (
            window.scale_factor(),
            gpu.device.limits().max_texture_dimension_2d,
        );
        let (scale, side) = (Some(scale as f32), Some(side as usize));
        Ok(Self {
            gpu: gpu.clone(),
            input: egui_winit::State::new(
                theme.context(),
                ViewportId::ROOT,
                window,
                scale,
                None,
                side,
            ),
            picture_id: renderer.register_native_texture(
                &gpu.device,
                &view,
                wgpu::FilterMode::Nearest,
            ),
            renderer,
            picture,
            picture_size: None,
            shapes: Vec::new(),
            triangles: Vec::new(),
            spent: Vec::new(),
            last_input: Instant::now(),
            due: Instant::now(),
            zoom: 1.0,
        })
    }

    pub fn context(&self) -> &egui::Context {
        self.input.egui_ctx()
    }

    /// Returns whether it is a key that is being typed into a field.
    pub fn hear(&mut self, window: &Window, event: &WindowEvent) -> bool {
        // Space held down would pause and play in a flutter.
        let flutters = matches!(event, WindowEvent::KeyboardInput { event, .. }
            if event.repeat && event.logical_key == NamedKey::Space);
        if !flutters && self.input.on_window_event(window, event).repaint {
            self.last_input = Instant::now();
        }
        matches!(event, WindowEvent::KeyboardInput { .. }) && self.context().text_edit_focused()
    }

    /// Whether the panels are to be run even though the world stands still.
    pub fn is_due(&self) -> bool {
        self.last_input.elapsed() < ALERT || Instant::now() >= self.due
    }

    /// Runs the interface. Returns whether it now looks different.
    pub fn lay_out(
        &mut self,
        (window, size): (&Window, Size),
        interface: &mut Interface,
        world: &mut World,
    ) -> bool {
        let pixels = [size.width, size.height].map(|side| side as f32);
        let zoom = zoom_to_fit(pixels, window.scale_factor() as f32);
        if std::mem::replace(&mut self.zoom, zoom) != zoom {
            self.context().set_zoom_factor(zoom);
        }
        let (context, mut input) = (self.context().clone(), self.input.take_egui_input(window));
        let (picture, mut place) = (self.picture_id, egui::Rect::ZERO);
        let mut output = FullOutput::default();
        for events in split_at_buttons(std::mem::take(&mut input.events)) {
            let mut input = RawInput {
                events,
                ..input.take()
            };
            interface.take_keys(&context, &mut input);
            output.append(context.run_ui(input, |ui| place = interface.show(ui, world, picture)));
        }
        self.input
            .handle_platform_output(window, output.platform_output);
        let Gpu { device, queue, .. } = &self.gpu;
        let new_glyphs = !output.textures_delta.is_empty();
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in deltas {
                self.renderer.update_texture(device, queue, id, &delta);
            }
        }
        self.spent.extend(output.textures_delta.free.drain());
        let options = output.viewport_output.values().map(|it| it.repaint_delay);
        self.due = Instant::now() + options.fold(REST, Duration::min);
        let size = (place.size() * output.pixels_per_point).round();
        let [width, height] = [size.x, size.y].map(|side| (side as u32).max(1));
        self.picture_size = Some(Size { width, height });
        let differs = new_glyphs || output.shapes != self.shapes;
        if differs {
            self.shapes.clone_from(&output.shapes);
            self.triangles = context.tessellate(output.shapes, output.pixels_per_point);
        }
        differs
    }

    pub fn draw(&mut self, picture: &wgpu::Texture, target: &wgpu::Texture) {
        if self.picture != *picture {
            let (view, filter) = (
                picture.create_view(&Default::default()),
                wgpu::FilterMode::Nearest,
            );
            (self.renderer).update_egui_texture_from_wgpu_texture(
                &self.gpu.device,
                &view,
                filter,
                self.picture_id,
            );
            self.picture = picture.clone();
        }
        if !self.triangles.is_empty() && !self.gpu.is_lost() {
            self.submit(target);
        }
        for id in self.spent.drain(..) {
            // Freeing destroys it at once, and the frame may still draw with it.
            self.gpu.flush();
            self.renderer.free_texture(&id);
        }
    }

    fn submit(&mut self, target: &wgpu::Texture) {
        let Gpu { device, queue, .. } = &self.gpu;
        let screen = ScreenDescriptor {
            size_in_pixels: [target.width(), target.height()],
            pixels_per_point: self.context().pixels_per_point(),
        };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads =
            self.renderer
                .update_buffers(device, queue, &mut encoder, &self.triangles, &screen);
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("panels"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &target.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::BLACK),
                    store: wgpu::StoreOp::Store,
                },
            })],
            ..Default::default()
        });
        self.renderer
            .render(&mut pass.forget_lifetime(), &self.triangles, &screen);
        self.gpu.after_submitted(move |queue| {
            _ = queue.submit(uploads.into_iter().chain([encoder.finish()]))
        });
    }
}

/// A small window on a magnified display is magnified less, down to a pixel for each point.
fn zoom_to_fit(pixels: [f32; 2], scale: f32) -> f32 {
    let fitting = (pixels[0] / LEAST_ROOM[0]).min(pixels[1] / LEAST_ROOM[1]);
    // Each new size of type is drawn anew, so it goes in steps.
    (((fitting * 8.0).floor() / 8.0).max(1.0) / scale).min(1.0)
}

/// A pass of egui knows only where the pointer ended, and takes a press and a release together for
/// no drag at all. A slow frame may hold several of each, so every one ends a pass.
fn split_at_buttons(events: Vec<Event>) -> Vec<Vec<Event>> {
    let passes = events.split_inclusive(|event| matches!(event, Event::PointerButton { .. }));
    let mut passes = Vec::from_iter(passes.map(Vec::from));
    passes.resize(passes.len().max(1), Vec::new());
    passes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_panels_are_magnified_only_as_far_as_they_fit() {
        let magnified = |pixels, scale| zoom_to_fit(pixels, scale) * scale;
        assert_eq!(magnified([2560.0, 1440.0], 2.0), 2.0);
        assert_eq!(magnified([1280.0, 720.0], 2.0), 1.25);
        assert_eq!(magnified([1280.0, 720.0], 1.0), 1.0);
        assert_eq!(magnified([0.0, 0.0], 2.0), 1.0);
    }
}
