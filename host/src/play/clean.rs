//! A second window for a stream to capture: the scene's own camera, and nothing over it.

use std::sync::Arc;

use anyhow::Result;
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::screen::{Screen, Use};
use crate::size::Size;
use crate::stage::Stage;
use crate::ui::Backdrop;

pub struct Clean {
    pub backdrop: Backdrop,
    pub screen: Screen,
}

impl Clean {
    pub fn open(events: &ActiveEventLoop, size: Size, backdrop: Backdrop) -> Result<Self> {
        let transparent = backdrop == Backdrop::Transparent;
        let attributes = Window::default_attributes()
            .with_title("troupe: clean picture")
            .with_inner_size(PhysicalSize::new(size.width, size.height))
            .with_transparent(transparent)
            .with_active(false);
        let window = Arc::new(events.create_window(attributes)?);
        let screen = Screen::new(window, Use::Clean { transparent })?;
        Ok(Self { backdrop, screen })
    }

    /// Before the main window's painter looks at the stage, which is then left as it was for that.
    pub fn frame(&mut self, stage: &mut Stage) -> Result<()> {
        self.screen.recover_device()?;
        let changed = stage.changed;
        self.screen.painter.prepare(stage);
        stage.changed = changed;
        let camera = (stage.set).camera(stage.motion_frame(), self.screen.size.aspect());
        if (self.screen.stale || !self.screen.painter.is_current(stage, camera))
            && let Some(texture) = self.screen.acquire()?
        {
            self.screen.painter.draw(stage, camera, &texture.texture);
            self.screen.present(texture);
        }
        Ok(())
    }
}
