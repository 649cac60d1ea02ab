//! A live show in a window: the event loop, and the order of a frame.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Fullscreen, WindowId};

use super::clean::Clean;
use super::main_window::Main;
use super::pacer::Pacer;
use super::player::Player;
use crate::log;
use crate::size::Size;
use crate::ui::{Panels, Theme};

const USUAL_MILLIHERTZ: u32 = 60_000;
/// The timer runs a little fast, so that it paces only a display that does not.
const TIMER_SHARE: f64 = 0.995;
/// The window waits this long for its show, so that a bad file does not make it flash.
const HIDDEN_FOR: Duration = Duration::from_secs(1);

pub fn play(player: Player, size: Size, panels: Panels) -> Result<()> {
    troupe_protocol::os::check_window_libraries()?;
    let events = EventLoop::new().map_err(|_| {
        anyhow!("there is no display to open a window on. Play with --headless, or make a picture with `troupe render -o picture.png`")
    })?;
    let period = period_of(USUAL_MILLIHERTZ);
    let mut app = App {
        player,
        panels,
        theme: Theme::new(),
        size,
        main: None,
        clean: None,
        pacer: Pacer::new(period),
        period,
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
    panels: Panels,
    theme: Theme,
    /// Of a window when it opens.
    size: Size,
    main: Option<Main>,
    clean: Option<Clean>,
    pacer: Pacer,
    period: Duration,
    outcome: Result<()>,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        self.main = Some(Main::open(events, self.size, self.panels.title())?);
        self.follow_display();
        Ok(())
    }

    fn follow_display(&mut self) {
        let display = (self.main.as_ref()).and_then(|main| main.screen.window.current_monitor());
        let millihertz = display.and_then(|display| display.refresh_rate_millihertz());
        self.period = period_of(
            millihertz
                .filter(|&rate| rate >= 20_000)
                .unwrap_or(USUAL_MILLIHERTZ),
        );
        self.pacer.period = self.period.mul_f64(TIMER_SHARE);
    }

    fn frame(&mut self) -> Result<()> {
        let Some(main) = &mut self.main else {
            return Ok(());
        };
        if let Some(mishap) = self.player.stage.mishap.take() {
            main.screen.rehearse(mishap);
        }
        if main.screen.recover_device()? {
            main.glass = None;
        }
        // A moving picture waits for the display first, so that its poses are fresh. One that
        // stood still may not need the display at all.
        let mut texture = match main.moving || main.glass.is_none() {
            true => main.acquire(&self.theme)?,
            false => None,
        };
        let mut timing = self.player.take_poses();
        let (stage, panels) = (&mut self.player.stage, &mut self.panels);
        if let Some(Err(error)) = self.clean.as_mut().map(|clean| clean.frame(stage)) {
            log::warn(format_args!("the clean window was closed: {error:#}"));
            panels.wishes.clean_window = None;
        }
        let before_panels = Instant::now();
        panels.listen(stage);
        let restyled = main.lay_out(panels, stage, &mut self.theme);
        timing.panels = before_panels.elapsed();

        let size = main.picture().map_or(main.screen.size, Size::of);
        let camera = panels.view(stage.set.camera(stage.motion_frame(), size.aspect()));
        main.moving = !main.screen.painter.is_current(stage, camera);
        if texture.is_none() && (main.moving || restyled || main.screen.stale) {
            texture = main.acquire(&self.theme)?;
        }
        let surface = texture.as_ref().map(|texture| &texture.texture);
        main.paint(&mut self.player, camera, size, surface);
        self.player.account(timing, self.period);
        if let Some(texture) = texture {
            main.screen.present(texture);
        }
        Ok(())
    }

    fn grant_wishes(&mut self, events: &ActiveEventLoop) {
        let (Some(main), title) = (&mut self.main, self.panels.title()) else {
            return;
        };
        let (window, wishes) = (&main.screen.window, &mut self.panels.wishes);
        if main.title != title {
            window.set_title(&title);
            main.title = title;
        }
        let is_due = |made: &mut Instant| {
            self.player.stage.begun || wishes.panels && made.elapsed() > HIDDEN_FOR
        };
        if main.hidden.take_if(is_due).is_some() {
            window.set_visible(true);
        }
        if main.hidden.is_some() {
            return;
        }
        if std::mem::replace(&mut main.full_screen, wishes.full_screen) != wishes.full_screen {
            window.set_fullscreen(wishes.full_screen.then_some(Fullscreen::Borderless(None)));
        }
        main.tend_pointer(wishes.panels);
        if self.clean.as_ref().map(|clean| clean.backdrop) != wishes.clean_window {
            let open = |backdrop| {
                let failed =
                    |error| log::warn(format_args!("cannot open a clean window: {error:#}"));
                Clean::open(events, self.size, backdrop)
                    .map_err(failed)
                    .ok()
            };
            self.clean = wishes.clean_window.and_then(open);
            wishes.clean_window = self.clean.as_ref().map(|clean| clean.backdrop);
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.main.is_none() {
            self.outcome = self.open(events);
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        if let Some(clean) = self.clean.as_mut().filter(|it| it.screen.window.id() == id) {
            clean.screen.hear(&event);
            if matches!(event, WindowEvent::CloseRequested | WindowEvent::Destroyed) {
                self.panels.wishes.clean_window = None;
            }
        }
        let Some(main) = self.main.as_mut().filter(|it| it.screen.window.id() == id) else {
            return;
        };
        let Main { screen, glass, .. } = main;
        screen.hear(&event);
        let typing = glass
            .as_mut()
            .is_some_and(|glass| glass.hear(&screen.window, &event));
        if !typing {
            self.player.stage.hear(&event, screen.size);
        }
        match event {
            WindowEvent::Destroyed => events.exit(),
            WindowEvent::CloseRequested => {
                // There may be a question, which must be seen.
                screen.window.set_minimized(false);
                self.panels.close();
            }
            WindowEvent::CursorMoved { .. } => main.pointer_moved = Instant::now(),
            WindowEvent::Moved(_) => self.follow_display(),
            _ => {}
        }
    }

    /// Frames are driven from here, because a hidden window is sent no redraw events.
    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.outcome.is_ok() && !events.exiting() && Instant::now() >= self.pacer.due() {
            self.pacer.start_frame();
            self.outcome = self.frame();
            self.grant_wishes(events);
        }
        if self.outcome.is_err() || self.player.is_over() || self.panels.wishes.quit {
            events.exit();
        }
        events.set_control_flow(ControlFlow::WaitUntil(self.pacer.due()));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surfaces must go while the display is still open.
        (self.main, self.clean) = (None, None);
    }
}
