//! Which windows a show has, and where.

use serde::{Deserialize, Serialize};
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Window, WindowAttributes};

use crate::size::Size;
use crate::ui::WindowOptions;

/// The rest is for the title bar and the desktop's own bars.
const SHARE_OF_DISPLAY: f64 = 0.88;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct WindowLayout {
    pub options: WindowOptions,
    pub main: Geometry,
    pub clean: Geometry,
}

/// In physical pixels.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Geometry {
    size: [u32; 2],
    /// `None` leaves it to the desktop.
    position: Option<[i32; 2]>,
    /// The size is still to be scaled for the display.
    #[serde(default)]
    is_in_points: bool,
}

impl Geometry {
    pub fn of(size: Size) -> Self {
        Self {
            size: [size.width, size.height],
            position: None,
            is_in_points: false,
        }
    }

    pub fn of_points(size: Size) -> Self {
        Self {
            is_in_points: true,
            ..Self::of(size)
        }
    }

    pub fn attributes(self, events: &ActiveEventLoop) -> WindowAttributes {
        let display = (events.primary_monitor()).or_else(|| events.available_monitors().next());
        let size: winit::dpi::Size = match display.filter(|_| self.is_in_points) {
            Some(display) => {
                let room = display.size().to_logical::<f64>(display.scale_factor());
                let fit = |side: u32, room: f64| f64::from(side).min(SHARE_OF_DISPLAY * room);
                LogicalSize::new(
                    fit(self.size[0], room.width),
                    fit(self.size[1], room.height),
                )
                .into()
            }
            None => PhysicalSize::<u32>::from(self.size).into(),
        };
        let mut attributes = Window::default_attributes().with_inner_size(size);
        attributes.position = (self.position).map(|it| PhysicalPosition::<i32>::from(it).into());
        attributes
    }

    pub fn follow(&mut self, event: &WindowEvent) {
        match *event {
            // A minimised window has no size.
            WindowEvent::Resized(size) if size.width.min(size.height) > 0 => {
                (self.size, self.is_in_points) = (size.into(), false)
            }
            WindowEvent::Moved(position) => self.position = Some(position.into()),
            _ => {}
        }
    }
}
