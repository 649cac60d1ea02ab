//! Which windows a show has, and where.

use serde::{Deserialize, Serialize};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event::WindowEvent;
use winit::window::{Window, WindowAttributes};

use crate::size::Size;
use crate::ui::WindowOptions;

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
}

impl Geometry {
    pub fn of(size: Size) -> Self {
        Self {
            size: [size.width, size.height],
            position: None,
        }
    }

    pub fn attributes(self) -> WindowAttributes {
        let size = PhysicalSize::<u32>::from(self.size);
        let mut attributes = Window::default_attributes().with_inner_size(size);
        attributes.position = (self.position).map(|it| PhysicalPosition::<i32>::from(it).into());
        attributes
    }

    pub fn follow(&mut self, event: &WindowEvent) {
        match *event {
            // A minimised window has no size.
            WindowEvent::Resized(size) if size.width.min(size.height) > 0 => {
                self.size = size.into()
            }
            WindowEvent::Moved(position) => self.position = Some(position.into()),
            _ => {}
        }
    }
}
