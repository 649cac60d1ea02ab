//! A live show in a window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use glam::Vec2;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

use super::orbit::Orbit;
use super::pacer::Pacer;
use super::player::{Canvas, Player};
use super::screen::Screen;
use crate::painter::Size;

const USUAL_MILLIHERTZ: u32 = 60_000;
/// The timer runs a little fast, so that it paces only a display that does not.
const TIMER_SHARE: f64 = 0.995;

pub fn play(player: Player, size: Size) -> Result<()> {
    let events = EventLoop::new().map_err(|_| {
        anyhow!("there is no display to open a window on. Play with --headless, or make a picture with `troupe render -o picture.png`")
    })?;
    let period = period_of(USUAL_MILLIHERTZ);
    let mut app = App {
        player,
        size,
        open: None,
        orbit: Orbit::default(),
        pacer: Pacer::new(period),
        period,
        shift_held: false,
        occluded: false,
        outcome: Ok(()),
    };
    events.run_app(&mut app)?;
    app.outcome
}

fn period_of(millihertz: u32) -> Duration {
    Duration::from_secs(1000) / millihertz
}

struct App {
    player: Player,
    size: Size,
    open: Option<(Arc<Window>, Screen)>,
    orbit: Orbit,
    pacer: Pacer,
    period: Duration,
    shift_held: bool,
    occluded: bool,
    outcome: Result<()>,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        // Hidden until there is something to show, so that a bad file does not flash a window.
        let size = PhysicalSize::new(self.size.width, self.size.height);
        let window = Arc::new(
            events.create_window(
                Window::default_attributes()
                    .with_title("troupe")
                    .with_inner_size(size)
                    .with_visible(false),
            )?,
        );
        let screen = Screen::new(window.clone())?;
        self.size = screen.size();
        self.open = Some((window, screen));
        self.follow_display();
        Ok(())
    }

    fn follow_display(&mut self) {
        let millihertz = self
            .open
            .as_ref()
            .and_then(|(window, _)| window.current_monitor()?.refresh_rate_millihertz());
        self.period = period_of(
            millihertz
                .filter(|&rate| rate >= 20_000)
                .unwrap_or(USUAL_MILLIHERTZ),
        );
        self.pacer.period = self.period.mul_f64(TIMER_SHARE);
    }

    fn frame(&mut self) -> Result<()> {
        let Some((window, screen)) = &mut self.open else {
            return Ok(());
        };
        if let Some(mishap) = self.player.stage.mishap.take() {
            screen.rehearse(mishap);
        }
        screen.recover_device()?;
        let had_begun = self.player.stage.begun;
        let texture = if had_begun && !self.occluded {
            screen.acquire(self.size)?
        } else {
            None
        };
        let target = texture.as_ref().map(|texture| &texture.texture);
        let canvas = Canvas {
            painter: &mut screen.painter,
            target,
            size: self.size,
            view: &|camera| self.orbit.apply(camera),
        };
        self.player.frame(self.period, Some(canvas));
        if let Some(texture) = texture {
            screen.painter.gpu.queue.present(texture);
        }
        if self.player.stage.begun && !had_begun {
            window.set_visible(true);
        }
        Ok(())
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.open.is_none() {
            self.outcome = self.open(events);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.player.stage.hear(&event, self.size);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => events.exit(),
            // Windows reports a minimised window as one with no area.
            WindowEvent::Resized(size) => {
                self.occluded = size.width == 0 || size.height == 0;
                self.size = self
                    .open
                    .as_ref()
                    .filter(|_| !self.occluded)
                    .map_or(self.size, |(_, screen)| screen.size());
            }
            WindowEvent::Occluded(occluded) => self.occluded = occluded,
            WindowEvent::Moved(_) => self.follow_display(),
            WindowEvent::ModifiersChanged(modifiers) => {
                self.shift_held = modifiers.state().shift_key()
            }
            WindowEvent::MouseInput { button, state, .. } => self.orbit.press(button, state),
            WindowEvent::MouseWheel { delta, .. } => self.orbit.scroll(delta),
            WindowEvent::CursorMoved { position, .. } => {
                let stage = &self.player.stage;
                let cursor =
                    Vec2::new(position.x as f32, position.y as f32) / self.size.height as f32;
                self.orbit.drag(
                    cursor,
                    self.shift_held,
                    stage.set.camera(stage.motion_frame(), self.size.aspect()),
                    self.size.aspect(),
                );
            }
            WindowEvent::KeyboardInput { event, .. }
                if event.physical_key == PhysicalKey::Code(KeyCode::KeyR) =>
            {
                self.orbit.reset()
            }
            _ => {}
        }
    }

    /// Frames are driven from here, because a hidden window is sent no redraw events.
    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.outcome.is_ok() && !events.exiting() && Instant::now() >= self.pacer.due() {
            self.pacer.start_frame();
            self.outcome = self.frame();
        }
        if self.outcome.is_err() || self.player.is_over() {
            events.exit();
        }
        events.set_control_flow(ControlFlow::WaitUntil(self.pacer.due()));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display is still open.
        self.open = None;
    }
}
