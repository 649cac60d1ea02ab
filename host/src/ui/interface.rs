//! Lays out the parts of the interface, and hands each action to the part that it is for.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{CentralPanel, RawInput, Rect, TextureId, Ui};
use troupe_document::Hotkey;
use troupe_language::tr;
use troupe_render::Camera;
use winit::window::Window;

use super::action::{Action, EditAction, FileAction, KeysAction, WindowAction, take_shortcuts};
use super::context::Context;
use super::dialogs::{Verdict, keys, modal};
use super::files::{Files, usual_recipient};
use super::link::Link;
use super::notices::{Notices, waiting};
use super::options::WindowOptions;
use super::posing::Posing;
use super::selection::Selection;
use super::sheet::Sheet;
use super::side::SideBar;
use super::text::file_name;
use super::timeline::Timeline;
use super::viewport::Viewport;
use super::{editing, menu};
use crate::editor::Recipient;
use crate::frame::{Report, World};
use crate::preferences::Preferences;
use crate::request::{Answer, Request};
use crate::show::{Client, Replica, Update};

/// What a `Context` borrows.
struct Shared {
    show: Replica,
    link: Link,
    selection: Selection,
    posing: Posing,
    notices: Notices,
    actions: Vec<Action>,
}

impl Shared {
    fn context<'a>(&'a mut self, world: &'a mut World) -> Context<'a> {
        Context {
            show: &self.show,
            world,
            link: &mut self.link,
            selection: &mut self.selection,
            posing: &mut self.posing,
            notices: &mut self.notices,
            actions: &mut self.actions,
        }
    }
}

pub struct Interface {
    pub options: WindowOptions,
    pub preferences: Preferences,
    /// The picture waits for the shaders of a look or an effect.
    pub is_compiling: bool,
    shared: Shared,
    files: Files,
    side: SideBar,
    timeline: Timeline,
    sheet: Sheet,
    viewport: Viewport,
    lists_keys: bool,
    /// The file that was last noted as recent.
    scene: Option<PathBuf>,
}

impl Interface {
    pub fn new(client: Client, options: WindowOptions, preferences: Preferences) -> Self {
        preferences.apply_language();
        let mut sheet = Sheet::default();
        sheet.is_open = preferences.panels.shows_keys;
        Self {
            options,
            preferences,
            is_compiling: false,
            shared: Shared {
                show: Replica::default(),
                link: Link::new(client),
                selection: Selection::Nothing,
                posing: Posing::default(),
                notices: Notices::new(),
                actions: Vec::new(),
            },
            files: Files::default(),
            side: SideBar::default(),
            timeline: Timeline::default(),
            sheet,
            viewport: Viewport::default(),
            lists_keys: false,
            scene: None,
        }
    }

    pub fn drop_files(&mut self, files: Vec<PathBuf>) {
        let open = (!files.is_empty()).then_some(FileAction::Open(files, Recipient::Dancers));
        self.shared.actions.extend(open.map(Into::into));
    }

    pub fn set_window(&mut self, window: &Arc<Window>) {
        self.files.window = Arc::downgrade(window);
    }

    /// Takes in what other threads have sent. It is called for every frame, seen or not.
    pub fn listen(&mut self, world: &mut World) {
        let Shared {
            show,
            link,
            selection,
            notices,
            ..
        } = &mut self.shared;
        // Answers come first, so that the updates that are then taken are at least as new.
        for answer in link.answers() {
            match answer {
                Ok(Answer::Told(text)) => notices.news(text),
                Ok(_) => {}
                Err(error) => {
                    self.files.stay();
                    notices.error(error);
                }
            }
        }
        while let Some(update) = link.update() {
            match &update {
                Update::Edit(edit) => selection.follow(edit),
                Update::Document(_) => *selection = Selection::Nothing,
                _ => {}
            }
            (show.follow(update).into_iter()).for_each(|old| world.report(Report::Spent(old)));
        }
        notices.listen();
        if self.scene != show.editor.file {
            self.scene.clone_from(&show.editor.file);
            (self.scene.iter()).for_each(|it| self.preferences.note_scene(it));
        }
        self.preferences.panels.shows_keys = self.sheet.is_open;
        self.side.note_frame();
        let mut cx = self.shared.context(world);
        cx.posing.poll(cx.world, cx.link);
        self.files.poll(&mut cx, self.options.panels);
        self.timeline.poll(cx.link);
        self.sheet.poll(&cx);
        for action in std::mem::take(&mut self.shared.actions) {
            self.carry_out(action, world);
        }
        self.options.quit |= self.files.quit;
    }

    fn carry_out(&mut self, action: Action, world: &mut World) {
        let (cx, options) = (&mut self.shared.context(world), &mut self.options);
        match action {
            Action::File(action) => self.files.carry_out(action, cx),
            Action::Edit(EditAction::Delete) if self.sheet.has_delete() => {
                self.sheet.carry_out(KeysAction::Delete, cx)
            }
            Action::Keys(action) => self.sheet.carry_out(action, cx),
            Action::Edit(action) => editing::carry_out(action, cx),
            Action::Play(action) => self.timeline.carry_out(action, self.sheet.is_open, cx),
            Action::View(action) => self.viewport.carry_out(action, cx),
            Action::Window(WindowAction::Help) => self.lists_keys = true,
            Action::Window(WindowAction::Panels) => options.panels ^= true,
            Action::Window(WindowAction::Escape) if !options.full_screen => match options.panels {
                true => *cx.selection = Selection::Nothing,
                false => options.panels = true,
            },
            Action::Window(WindowAction::FullScreen | WindowAction::Escape) => {
                options.full_screen ^= true;
                options.panels = !options.full_screen;
            }
        }
    }

    fn has_dialog(&self) -> bool {
        self.lists_keys || self.files.is_asking()
    }

    pub fn take_keys(&mut self, context: &egui::Context, input: &mut RawInput) {
        if !(self.has_dialog() || context.text_edit_focused() || context.any_popup_open()) {
            take_shortcuts(input, &mut self.shared.actions);
        }
    }

    /// Lays out one frame, and returns where `picture` is shown.
    pub fn show(&mut self, ui: &mut Ui, world: &mut World, picture: TextureId) -> Rect {
        let (has_panels, has_dialog) = (self.options.panels, self.has_dialog());
        let cx = &mut self.shared.context(world);
        let dropped = ui.input(|input| {
            let files = input.raw.dropped_files.iter();
            Vec::from_iter(files.map(|file| file.path().to_owned()))
        });
        if !dropped.is_empty() {
            cx.ask(FileAction::Open(dropped, usual_recipient(cx)));
        }
        cx.link.follow_input(ui);
        if has_panels {
            let wording = |it: &Preferences| (it.language, it.english_names);
            let before = wording(&self.preferences);
            menu::show(
                ui,
                cx,
                &mut self.viewport.settings,
                &mut self.options,
                &mut self.preferences,
            );
            if wording(&self.preferences) != before {
                self.sheet.rename_rows();
            }
            self.timeline.show(ui, self.sheet.is_open, cx);
            let panels = &mut self.preferences.panels;
            self.side.show(ui, cx, &mut panels.tab);
            (self.sheet).show(ui, self.timeline.frame(cx), &mut panels.keys_height, cx);
        }
        let is_quiet = !self.files.is_busy() && !self.is_compiling && !cx.notices.any_shown();
        let centre = CentralPanel::no_frame().show(ui, |ui| {
            let rect = (self.viewport).frame(ui, self.files.export_aspect(), has_panels);
            self.viewport
                .show(ui, cx, (picture, rect), has_panels, has_dialog);
            self.viewport.show_signs(ui, cx, has_panels, is_quiet);
            (ui.max_rect(), rect)
        });
        let (centre, frame) = centre.inner;
        if has_panels {
            let loading = &cx.show.figures.loading;
            (cx.notices).show(ui, centre, loading, |ui| {
                if self.is_compiling {
                    waiting(ui, tr("Preparing the look and the effects"));
                }
                self.files.show_progress(ui)
            });
        }
        (self.files).show_question(ui, cx, &mut self.viewport.settings);
        self.lists_keys = self.lists_keys && modal(ui, "keys", keys) == Verdict::Open;
        if !ui.input(|input| input.pointer.any_down()) {
            cx.posing.release(cx.link);
        }
        frame
    }

    /// The show's camera, as the user has turned it.
    pub fn view(&self, camera: Camera) -> Camera {
        self.viewport.settings.orbit.apply(camera)
    }

    pub fn hotkeys(&self) -> &[Hotkey] {
        &self.shared.show.document.globals().hotkeys
    }

    pub fn press(&mut self, keys: String) {
        self.shared.link.send(Request::Hotkey { keys });
    }

    pub fn title(&self) -> String {
        let editor = &self.shared.show.editor;
        let mark = if editor.unsaved { "*" } else { "" };
        match &editor.file {
            Some(file) => format!("{}{mark} - troupe", file_name(file)),
            None if editor.unsaved => tr("Untitled* - troupe").into(),
            None => "troupe".into(),
        }
    }

    /// Quits, unless there is something to ask first.
    pub fn close(&mut self) {
        self.shared.actions.push(FileAction::Quit.into());
    }
}
