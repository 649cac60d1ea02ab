//! A live show in a window: the event loop, and the order of a frame.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use troupe_render::Gpu;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Fullscreen, WindowId};

use super::clean::CleanWindow;
use super::hotkeys::Hotkeys;
use super::main_window::{MainWindow, open_device};
use super::nudger::Nudger;
use super::pacer::Pacer;
use super::player::Player;
use crate::frame::window_input;
use crate::log;
use crate::request::GraphicsFault;
use crate::sinks::{self, Compositor, Recovery, Sink};
use crate::ui::{Backdrop, Interface, Theme};
use crate::window_layout::{WindowLayout, place_of};

const USUAL_MILLIHERTZ: u32 = 60_000;
/// The timer runs a little fast, so that it paces only a display that does not.
const TIMER_SHARE: f64 = 0.995;
/// The window waits this long for its show, so that a bad file does not make it flash.
const HIDDEN_FOR: Duration = Duration::from_secs(1);
/// A display that gives no image for this long is not waited for any longer in that frame.
const LONGEST_WAIT: Duration = Duration::from_secs(1);

pub fn play(player: Player, layout: WindowLayout, interface: Interface) -> Result<()> {
    troupe_protocol::os::check_window_libraries()?;
    let events = EventLoop::new().map_err(|_| {
        anyhow!("there is no display to open a window on. Play with --headless, or make a picture with `troupe render -o picture.png`")
    })?;
    let period = period_of(USUAL_MILLIHERTZ);
    let proxy = events.create_proxy();
    let nudger = cfg!(windows).then(|| Nudger::start(move || _ = proxy.send_event(())));
    let mut app = App {
        nudger: nudger.transpose()?,
        recovery: Recovery::default(),
        is_composed: false,
        player,
        interface,
        theme: Theme::new(),
        hotkeys: Hotkeys::default(),
        layout,
        main: None,
        compositor: None,
        main_is_slow: false,
        clean: None,
        pacer: Pacer::new(period),
        period,
        outcome: Ok(()),
    };
    let before = app.interface.preferences.clone();
    events.run_app(&mut app)?;
    if app.interface.preferences != before {
        app.interface.preferences.save();
    }
    app.outcome
}

fn period_of(millihertz: u32) -> Duration {
    Duration::from_secs(1000) / millihertz
}

struct App {
    player: Player,
    interface: Interface,
    theme: Theme,
    hotkeys: Hotkeys,
    /// Where the windows are, or are to open.
    layout: WindowLayout,
    main: Option<MainWindow>,
    /// Both windows share it. It is there while the main one is.
    compositor: Option<Compositor>,
    /// The main window had no image in time for the last frame.
    main_is_slow: bool,
    clean: Option<CleanWindow>,
    recovery: Recovery,
    /// As for [`open_device`].
    is_composed: bool,
    nudger: Option<Arc<Nudger>>,
    pacer: Pacer,
    period: Duration,
    outcome: Result<()>,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let (main, gpu) = MainWindow::open(events, self.layout.main, self.interface.title())?;
        self.interface.set_window(&main.swapchain.window);
        (self.main, self.compositor) = (Some(main), Some(self.player.compositor(gpu)));
        self.follow_display();
        Ok(())
    }

    fn follow_display(&mut self) {
        let display = (self.main.as_ref()).and_then(|main| main.swapchain.window.current_monitor());
        let millihertz = display.and_then(|display| display.refresh_rate_millihertz());
        self.period = period_of(
            millihertz
                .filter(|&rate| rate >= 20_000)
                .unwrap_or(USUAL_MILLIHERTZ),
        );
        self.player.world.period = self.period;
        self.pacer.period = self.period.mul_f64(TIMER_SHARE);
    }

    fn recover_device(&mut self) -> Result<()> {
        let (Some(main), Some(compositor)) = (&mut self.main, &mut self.compositor) else {
            return Ok(());
        };
        match self.player.world.fault.take() {
            Some(GraphicsFault::LostSurface) => main.swapchain.reset(Some(compositor.gpu.clone())),
            Some(GraphicsFault::LostDevice) => sinks::lose(&compositor.gpu),
            Some(GraphicsFault::HungDriver) => sinks::hang(&compositor.gpu),
            None => {}
        }
        compositor.gpu.flush();
        let must_compose = !self.is_composed
            && self.interface.options.clean_window == Some(Backdrop::Transparent)
            && compositor.gpu.adapter.get_info().backend == wgpu::Backend::Dx12;
        if !compositor.gpu.is_lost() && !must_compose {
            return Ok(());
        }
        self.recovery.begin(&compositor.gpu)?;
        self.is_composed |= must_compose;
        let window = main.swapchain.window.clone();
        self.player.release_device();
        self.change_device(None);
        let gpu = (self.recovery).finish(|| open_device(&window, self.is_composed))?;
        self.change_device(Some(gpu));
        Ok(())
    }

    fn change_device(&mut self, gpu: Option<Gpu>) {
        if let Some(main) = &mut self.main {
            main.swapchain.reset(gpu.clone());
            main.overlay = None;
        }
        (self.clean.iter_mut()).for_each(|it| it.change_device(gpu.clone()));
        self.compositor = gpu.map(|gpu| self.player.compositor(gpu));
    }

    /// Whether the clean window can take a frame. One that fails is closed.
    fn poll_clean(&mut self) -> bool {
        let ready = self.clean.as_mut().map(CleanWindow::poll).transpose();
        let close = |error| {
            log::warn(format_args!("the clean window was closed: {error:#}"));
            self.interface.options.clean_window = None;
        };
        ready.map_err(close) == Ok(Some(true))
    }

    /// The main window's display paces the show, unless it falls behind while the clean one is ready.
    fn wait_for_display(&mut self) -> Result<()> {
        let began = Instant::now();
        let mut patience = if self.main_is_slow {
            Duration::ZERO
        } else {
            self.period
        };
        while let (Some(main), Some(compositor)) = (&mut self.main, &self.compositor) {
            let ready = main.wait(patience, &compositor.gpu, &self.theme)?;
            self.main_is_slow = !ready && self.poll_clean();
            if ready || self.main_is_slow || began.elapsed() > LONGEST_WAIT {
                break;
            }
            patience = self.period;
            // A display that shows nothing is no hang.
            self.player.pulse.beat();
        }
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        self.recover_device()?;
        // A moving picture waits for the display first, so that its poses are fresh. One that
        // stood still may not need the display at all.
        let waits_first = (self.main.as_ref()).is_some_and(|it| it.moving || it.overlay.is_none());
        if waits_first {
            self.wait_for_display()?;
        }
        let mut timing = self.player.take_poses();
        let (Some(main), world) = (&mut self.main, &mut self.player.world) else {
            return Ok(());
        };
        let before_panels = Instant::now();
        self.interface.is_compiling = self.player.is_compiling;
        self.interface.listen(world);
        self.hotkeys.follow(self.interface.hotkeys());
        self.hotkeys
            .pressed()
            .into_iter()
            .for_each(|keys| self.interface.press(keys));
        let view = main.lay_out(&mut self.interface, world, &mut self.theme);
        timing.panels = before_panels.elapsed();
        if !waits_first && main.is_behind(world) {
            self.wait_for_display()?;
        }
        self.poll_clean();
        if let (Some(main), Some(compositor)) = (&mut self.main, &mut self.compositor) {
            let clean = self.clean.as_mut().map(|clean| clean as &mut dyn Sink);
            let mut sinks = Vec::from_iter([main as &mut dyn Sink].into_iter().chain(clean));
            self.player.draw(compositor, view, &mut sinks);
        }
        self.player.account(timing, self.period);
        Ok(())
    }

    fn frame_if_due(&mut self, events: &ActiveEventLoop) {
        if self.outcome.is_ok() && !events.exiting() && Instant::now() >= self.pacer.due() {
            self.pacer.start_frame();
            self.outcome = self.frame();
            self.follow_options(events);
            self.layout.options = self.interface.options;
            self.player.pulse.set_windows(self.layout);
        }
        let ends = self.outcome.is_err() || self.player.is_over() || self.interface.options.quit;
        if ends && !events.exiting() {
            if let Some(main) = self.main.as_ref().filter(|it| it.hidden.is_none()) {
                let place = &mut self.interface.preferences.place;
                *place = place_of(&main.swapchain.window, *place);
            }
            events.exit();
        }
    }

    fn follow_options(&mut self, events: &ActiveEventLoop) {
        let (Some(main), Some(compositor), title) =
            (&mut self.main, &self.compositor, self.interface.title())
        else {
            return;
        };
        let (window, options) = (&main.swapchain.window, &mut self.interface.options);
        if main.title != title {
            window.set_title(&title);
            main.title = title;
        }
        let is_due = |made: &mut Instant| {
            self.player.world.begun || options.panels && made.elapsed() > HIDDEN_FOR
        };
        if main.hidden.take_if(is_due).is_some() {
            self.player.pulse.expect_delay();
            window.set_visible(true);
            // Maximising would show it, so that has waited until now.
            if std::mem::take(&mut self.layout.main.is_maximised) {
                window.set_maximized(true);
            }
        }
        if main.hidden.is_some() {
            return;
        }
        if std::mem::replace(&mut main.full_screen, options.full_screen) != options.full_screen {
            window.set_fullscreen(options.full_screen.then_some(Fullscreen::Borderless(None)));
        }
        main.update_pointer(options.panels);
        if self.clean.as_ref().map(|clean| clean.backdrop) != options.clean_window {
            let open = |backdrop| {
                let failed =
                    |error| log::warn(format_args!("cannot open a clean window: {error:#}"));
                CleanWindow::open(events, &compositor.gpu, self.layout.clean, backdrop)
                    .map_err(failed)
                    .ok()
            };
            self.player.pulse.expect_delay();
            self.clean = options.clean_window.and_then(open);
            options.clean_window = self.clean.as_ref().map(|clean| clean.backdrop);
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
        // Some desktops hold a program's events while its window is dragged.
        if matches!(event, WindowEvent::Moved(_) | WindowEvent::Resized(_)) {
            self.player.pulse.expect_delay();
        }
        if let Some(clean) = self
            .clean
            .as_mut()
            .filter(|it| it.swapchain.window.id() == id)
        {
            clean.swapchain.hear(&event);
            self.layout.clean.follow(&event);
            if matches!(event, WindowEvent::CloseRequested | WindowEvent::Destroyed) {
                self.interface.options.clean_window = None;
            }
        }
        let Some(main) = self
            .main
            .as_mut()
            .filter(|it| it.swapchain.window.id() == id)
        else {
            return;
        };
        let MainWindow {
            swapchain, overlay, ..
        } = main;
        swapchain.hear(&event);
        if !self.interface.options.full_screen {
            self.layout.main.follow(&event);
        }
        let is_typed = overlay
            .as_ref()
            .is_some_and(|it| it.context().text_edit_focused());
        if let Some(keys) = self.hotkeys.hear(&event).filter(|_| !is_typed) {
            return self.interface.press(keys);
        }
        let typing = overlay
            .as_mut()
            .is_some_and(|overlay| overlay.hear(&swapchain.window, &event));
        if let Some(input) = window_input(&event, swapchain.size()).filter(|_| !typing) {
            self.player.world.broadcast(input);
        }
        match event {
            WindowEvent::Destroyed => events.exit(),
            WindowEvent::CloseRequested => {
                // There may be a question, which must be seen.
                swapchain.window.set_minimized(false);
                self.interface.close();
            }
            WindowEvent::CursorMoved { .. } => main.pointer_moved = Instant::now(),
            WindowEvent::Moved(_) => self.follow_display(),
            _ => {}
        }
    }

    /// Frames are driven from here, because a hidden window is sent no redraw events.
    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.nudger.iter().for_each(|it| it.loop_came_round());
        self.frame_if_due(events);
        events.set_control_flow(ControlFlow::WaitUntil(self.pacer.due()));
    }

    fn user_event(&mut self, events: &ActiveEventLoop, (): ()) {
        self.frame_if_due(events);
        self.nudger.iter().for_each(|it| it.nudge_came());
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surfaces must go while the display is still open.
        (self.main, self.clean, self.compositor) = (None, None, None);
    }
}
