//! The window that has the panels. It draws only what has changed, so a paused show costs little.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use troupe_render::Camera;
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::glass::Glass;
use super::player::{Canvas, Player};
use super::screen::{Screen, Use};
use crate::size::Size;
use crate::stage::Stage;
use crate::ui::{Panels, Theme};

const POINTER_REST: Duration = Duration::from_secs(2);

pub struct Main {
    pub screen: Screen,
    /// `None` until the screen's device has given a frame.
    pub glass: Option<Glass>,
    /// When it was made, until it is shown.
    pub hidden: Option<Instant>,
    pub title: String,
    pub full_screen: bool,
    pub pointer_moved: Instant,
    shows_pointer: bool,
    /// The picture changed in the last frame.
    pub moving: bool,
    /// Of the stage, when the panels were last laid out over it.
    revision: u64,
    /// The size of the glass's picture, if that holds what was last drawn.
    kept: Option<Size>,
}

impl Main {
    pub fn open(events: &ActiveEventLoop, size: Size, title: String) -> Result<Self> {
        let attributes = Window::default_attributes()
            .with_title(&title)
            .with_inner_size(PhysicalSize::new(size.width, size.height))
            .with_visible(false);
        Ok(Self {
            screen: Screen::new(Arc::new(events.create_window(attributes)?), Use::Main)?,
            glass: None,
            hidden: Some(Instant::now()),
            title,
            full_screen: false,
            pointer_moved: Instant::now(),
            shows_pointer: true,
            moving: true,
            revision: 0,
            kept: None,
        })
    }

    /// A pointer that rests leaves a picture that has the screen to itself.
    pub fn tend_pointer(&mut self, has_panels: bool) {
        let shows = has_panels || !self.full_screen || self.pointer_moved.elapsed() < POINTER_REST;
        if std::mem::replace(&mut self.shows_pointer, shows) != shows {
            self.screen.window.set_cursor_visible(shows);
        }
    }

    /// Waits for the display. `None` if there is nothing to draw on just now.
    pub fn acquire(&mut self, theme: &Theme) -> Result<Option<wgpu::SurfaceTexture>> {
        let texture = match self.hidden {
            None => self.screen.acquire()?,
            Some(_) => None,
        };
        match (&texture, &self.glass) {
            (Some(_), Some(_)) => return Ok(texture),
            (Some(texture), None) => {
                let (screen, format) = (&self.screen, texture.texture.format());
                self.glass = Some(Glass::new(
                    &screen.painter.gpu,
                    &screen.window,
                    format,
                    theme,
                )?);
            }
            (None, _) => {}
        }
        self.kept = None;
        Ok(texture)
    }

    /// Returns whether the panels now look different.
    pub fn lay_out(&mut self, panels: &mut Panels, stage: &mut Stage, theme: &mut Theme) -> bool {
        let is_wanted = |glass: &&mut Glass| {
            !self.screen.occluded && (glass.is_due() || self.revision != stage.revision)
        };
        let Some(glass) = self.glass.as_mut().filter(is_wanted) else {
            return false;
        };
        self.revision = stage.revision;
        theme.poll(glass.context());
        glass.lay_out(&self.screen.window, panels, stage)
    }

    pub fn picture(&self) -> Option<&wgpu::Texture> {
        self.glass.as_ref()?.picture()
    }

    /// With no surface, models are still uploaded and screenshots taken.
    pub fn paint(
        &mut self,
        player: &mut Player,
        camera: Camera,
        size: Size,
        surface: Option<&wgpu::Texture>,
    ) {
        let picture = self.glass.as_ref().and_then(Glass::picture);
        player.paint(&mut Canvas {
            size,
            painter: &mut self.screen.painter,
            target: surface.and(picture).or(surface),
            kept: picture.is_some() && self.kept == Some(size),
            view: &|_| camera,
        });
        if let Some(surface) = surface {
            self.kept = picture.map(Size::of);
            self.glass.iter_mut().for_each(|glass| glass.draw(surface));
        }
    }
}
