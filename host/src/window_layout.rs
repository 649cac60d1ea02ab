//! Which windows a show has, and where.

use serde::{Deserialize, Serialize};
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;
use winit::window::{Icon, Window, WindowAttributes};

use crate::preferences::Place;
use crate::size::Size;
use crate::ui::WindowOptions;

/// The rest is for the title bar and the desktop's own bars.
const SHARE_OF_DISPLAY: f64 = 0.88;
/// In pixels from a window's corner: a place at which it can be dragged.
const GRIP: [i32; 2] = [100, 16];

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
    #[serde(default)]
    pub is_maximised: bool,
}

impl Geometry {
    pub fn of(size: Size) -> Self {
        Self {
            size: [size.width, size.height],
            position: None,
            is_in_points: false,
            is_maximised: false,
        }
    }

    pub fn of_place(place: Place) -> Self {
        Self {
            size: place.size.map(|side| side.max(1)),
            position: place.position,
            is_in_points: true,
            is_maximised: place.is_maximised,
        }
    }

    pub fn attributes(self, events: &ActiveEventLoop) -> WindowAttributes {
        // The display that it was on may have been unplugged.
        let own = (events.available_monitors()).find(|it| self.has_title_bar_on(it));
        let position = self.position.filter(|_| own.is_some());
        let display = (own.or(events.primary_monitor())).or(events.available_monitors().next());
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
        let mut attributes = Window::default_attributes()
            .with_inner_size(size)
            .with_window_icon(icon());
        attributes.position = position.map(|it| PhysicalPosition::<i32>::from(it).into());
        #[cfg(windows)]
        let attributes = winit::platform::windows::WindowAttributesExtWindows::with_taskbar_icon(
            attributes,
            icon(),
        );
        attributes
    }

    fn has_title_bar_on(self, display: &MonitorHandle) -> bool {
        let (corner, size): ([i32; 2], [i32; 2]) =
            (display.position().into(), display.size().into());
        self.position.is_some_and(|position| {
            (0..2).all(|axis| {
                let grip = position[axis].saturating_add(GRIP[axis]);
                (corner[axis]..corner[axis] + size[axis]).contains(&grip)
            })
        })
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

fn icon() -> Option<Icon> {
    let picture = image::load_from_memory(include_bytes!("../icon/icon.png")).ok()?;
    let (width, height) = (picture.width(), picture.height());
    Icon::from_rgba(picture.into_rgba8().into_raw(), width, height).ok()
}

/// A window that fills the screen or cannot be seen keeps the place that it had `before`.
pub fn place_of(window: &Window, before: Place) -> Place {
    if window.fullscreen().is_some() || window.is_minimized() == Some(true) {
        return before;
    }
    let size = window.inner_size().to_logical::<u32>(window.scale_factor());
    match window.is_maximized() {
        true => Place {
            is_maximised: true,
            ..before
        },
        false => Place {
            size: size.into(),
            position: window.outer_position().ok().map(Into::into),
            is_maximised: false,
        },
    }
}
