//! The File menu's work: opening, saving, exporting and collecting, and the questions on the way.

mod chooser;
mod incoming;
mod job;
mod placing;

use std::path::{Path, PathBuf};
use std::sync::Weak;

use anyhow::Result;
use egui::{Key, Ui};
use troupe_language::tr;
use winit::window::Window;

use self::chooser::Chooser;
use self::incoming::IncomingFiles;
use self::job::{Job, JobKind};
use super::action::{FileAction, Purpose, ViewAction};
use super::context::Context;
use super::dialogs::questions::{self, AboutMissing};
use super::dialogs::{ExportForm, MotionForm, Verdict, modal};
use super::notices::waiting;
use super::selection::Element;
use super::viewport::ViewSettings;
use crate::contents::{Incoming, replaces_the_show};
use crate::editor::{EditCommand, Recipient};
use crate::effects::material_key;
use crate::request::Request;
use crate::task::Task;

enum Question {
    Choosing(Chooser),
    Unsaved(Leaving),
    /// It is asked before quitting during an export.
    Unfinished,
    /// With the save that it stands in the way of.
    Missing(Option<EditCommand>),
    Export,
    ExportMotion,
    Recover,
}

/// A way of leaving the show, which would lose what is unsaved.
enum Leaving {
    New,
    Open(Vec<Incoming>),
    Quit,
}

#[derive(Default)]
pub struct Files {
    question: Option<Question>,
    incoming: IncomingFiles,
    export: ExportForm,
    motion: MotionForm,
    /// It has MMD's folder remembered.
    remembering: Option<Task<Result<()>>>,
    job: Option<Job>,
    /// It is done once the save that is under way has succeeded.
    after_saving: Option<Leaving>,
    /// Where a file was last chosen.
    folder: Option<PathBuf>,
    /// The missing files that the user has been asked about.
    asked_for: Vec<PathBuf>,
    /// An earlier run's unsaved show has been offered.
    has_offered: bool,
    pub quit: bool,
    /// It owns the system's dialogs.
    pub window: Weak<Window>,
}

/// A motion goes to the selected model if it is for that, and else to the dancers. An effect goes to
/// the selected model or material.
pub fn usual_recipient(cx: &Context) -> Recipient {
    (cx.selected()).map_or(Recipient::Dancers, |selected| {
        match (
            selected.element,
            selected.member.and_then(|it| it.summary.as_ref()),
        ) {
            (Element::Material(at), Some(summary)) => {
                Recipient::Material(selected.id, material_key(summary, at))
            }
            _ => Recipient::Selected(selected.id),
        }
    })
}

impl Files {
    pub fn is_asking(&self) -> bool {
        self.question.is_some() || self.incoming.is_asking()
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some() || self.incoming.is_looking()
    }

    pub fn export_aspect(&self) -> f32 {
        self.export.size().aspect()
    }

    /// A request has failed, and that may have been the save.
    pub fn stay(&mut self) {
        self.after_saving = None;
    }

    pub fn carry_out(&mut self, action: FileAction, cx: &mut Context) {
        match action {
            FileAction::New => self.leave(Leaving::New, cx),
            FileAction::Quit => self.leave(Leaving::Quit, cx),
            FileAction::Open(files, to) => self.incoming.push(files, to),
            FileAction::Save if cx.show.editor.file.is_none() => self.browse(Purpose::Save, cx),
            FileAction::Save => self.save(
                EditCommand::Save {
                    file: None,
                    copy: false,
                },
                cx,
            ),
            FileAction::SaveAs(file) => self.save(
                EditCommand::Save {
                    file: Some(file),
                    copy: false,
                },
                cx,
            ),
            FileAction::Recover => self.question = Some(Question::Recover),
            FileAction::FindMissing => self.question = Some(Question::Missing(None)),
            FileAction::ExportPicture
            | FileAction::ExportVideo
            | FileAction::ExportMotion
            | FileAction::Browse(Purpose::Collect)
                if self.job.is_some() =>
            {
                cx.notices.news(tr("Another export is under way.").into());
            }
            FileAction::ExportPicture | FileAction::ExportVideo if cx.show.document.is_empty() => {
                cx.notices
                    .news(tr("The stage is empty. Add a model first.").into());
            }
            FileAction::ExportPicture | FileAction::ExportVideo => {
                self.export.begin(action == FileAction::ExportVideo);
                self.question = Some(Question::Export);
            }
            FileAction::ExportMotion => {
                self.motion.begin(cx.selected().map(|it| it.id), cx.show);
                self.question = Some(Question::ExportMotion);
            }
            FileAction::Browse(purpose) => self.browse(purpose, cx),
        }
    }

    fn save(&mut self, command: EditCommand, cx: &mut Context) {
        match cx.show.figures.missing.is_empty() {
            true => _ = cx.link.send(command),
            false => self.question = Some(Question::Missing(Some(command))),
        }
    }

    fn leave(&mut self, leaving: Leaving, cx: &mut Context) {
        match cx.show.editor.unsaved || cx.show.editor.others_unsaved {
            true => self.question = Some(Question::Unsaved(leaving)),
            false => self.leave_anyway(leaving, cx),
        }
    }

    fn leave_anyway(&mut self, leaving: Leaving, cx: &mut Context) {
        match leaving {
            Leaving::Quit if self.job.is_some() => self.question = Some(Question::Unfinished),
            Leaving::Quit => self.quit = true,
            Leaving::Open(files) => _ = cx.link.send(EditCommand::Open(files, Recipient::Dancers)),
            Leaving::New => {
                cx.link.send(EditCommand::New);
                cx.ask(ViewAction::Reset);
            }
        }
    }

    fn browse(&mut self, purpose: Purpose, cx: &Context) {
        let scene = cx.show.editor.file.as_deref();
        let folder = self.folder.as_deref().or(scene.and_then(Path::parent));
        let folder = std::path::absolute(Path::new(".").join(folder.unwrap_or(Path::new(""))));
        let owner = self.window.upgrade();
        let chooser = Chooser::open(
            purpose,
            &folder.unwrap_or_default(),
            scene,
            owner.as_deref(),
        );
        self.question = Some(Question::Choosing(chooser));
    }

    fn take_choice(&mut self, purpose: Purpose, files: Vec<PathBuf>, cx: &mut Context) {
        let Some(first) = files.first().cloned() else {
            return self.stay();
        };
        self.folder = first.parent().map(Path::to_owned);
        if let Some(edit) = placing::edit_for(&purpose, &files, &cx.show.document) {
            cx.link.edit(edit);
            return;
        }
        let mut start = |kind, options| {
            let scene = cx.show.editor.file.as_deref().and_then(Path::file_name);
            let scene = scene.unwrap_or("show.toml".as_ref()).into();
            self.job = Some(Job::start(
                kind,
                cx.link.client(),
                scene,
                first.clone(),
                options,
            ));
        };
        match purpose {
            Purpose::Export(_, options) => start(JobKind::EXPORT, options),
            Purpose::Bake(_, options) => start(JobKind::BAKE, options),
            Purpose::Collect => start(JobKind::COLLECT, Vec::new()),
            Purpose::Anything | Purpose::Model | Purpose::PostEffect => {
                self.incoming.push(files, usual_recipient(cx))
            }
            Purpose::Motion(to) => self.incoming.push(files, to),
            Purpose::Save => self.carry_out(FileAction::SaveAs(first), cx),
            Purpose::Missing(_) | Purpose::Search => _ = cx.link.send(EditCommand::Locate(first)),
            Purpose::MmdFolder => {
                if !cx.show.figures.missing.is_empty() {
                    cx.link.send(EditCommand::Locate(first.clone()));
                }
                self.remembering = Some(Task::start(move || job::remember_mmd_folder(&first)));
            }
            _ => {}
        }
    }

    /// Takes in what other threads have done. Nobody is asked for missing files unless `may_ask`.
    pub fn poll(&mut self, cx: &mut Context, may_ask: bool) {
        self.job.take_if(|job| job.poll(cx.notices));
        if let Some(Err(error)) = self
            .remembering
            .as_ref()
            .and_then(Task::result)
            .inspect(|_| self.remembering = None)
        {
            cx.notices.error(format!("{error:#}"));
        }
        if let Some(Question::Choosing(chooser)) = &self.question
            && let Some(outcome) = chooser.outcome()
        {
            let purpose = chooser.purpose.clone();
            self.question = None;
            let files = outcome.map_err(|error| cx.notices.error(format!("{error:#}")));
            self.take_choice(purpose, files.unwrap_or_default(), cx);
        }
        while self.question.is_none()
            && let Some((files, to)) = self.incoming.poll()
        {
            match files.iter().any(|file| replaces_the_show(&file.path)) {
                true => self.leave(Leaving::Open(files), cx),
                false => _ = cx.link.send(EditCommand::Open(files, to)),
            }
        }
        if self.is_asking() || !cx.link.is_idle() {
            return;
        }
        let (missing, loading) = (&cx.show.figures.missing, &cx.show.figures.loading);
        // A show that has been restarted may be on a stream, where no question should pop up.
        let status = &cx.show.figures.status;
        let has_offer = status.recoverable.is_some() && status.host_restarts == 0;
        if let Some(leaving) = self.after_saving.take() {
            self.leave(leaving, cx);
        } else if may_ask && has_offer && !std::mem::replace(&mut self.has_offered, true) {
            self.question = Some(Question::Recover);
        } else if may_ask && loading.is_empty() && *missing != self.asked_for {
            self.asked_for.clone_from(missing);
            self.question = (!missing.is_empty()).then_some(Question::Missing(None));
        }
    }

    /// A card for each piece of work that is under way.
    pub fn show_progress(&mut self, ui: &mut Ui) {
        if self.incoming.is_looking() {
            waiting(ui, tr("Looking into the files"));
        }
        self.job.take_if(|job| job.show(ui));
    }

    pub fn show_question(&mut self, ui: &Ui, cx: &mut Context, view: &mut ViewSettings) {
        let Some(question) = self.question.take() else {
            return self.incoming.show(ui);
        };
        let (show, mut saves, mut about_missing) = (cx.show, false, AboutMissing::ChooseFile);
        let (missing, mut discard) = (&show.figures.missing, false);
        let verdict = match &question {
            Question::Recover => match &show.figures.status.recoverable {
                Some(offer) => modal(ui, "recover", |ui| {
                    let verdict;
                    (verdict, discard) = questions::recover(ui, offer);
                    verdict
                }),
                None => Verdict::Cancelled,
            },
            Question::Choosing(chooser) => {
                // A stray click must not give up on a dialog that is still open.
                let mut pressed = Verdict::Open;
                let any = modal(ui, "choosing", |ui| {
                    pressed = questions::choosing(ui, &chooser.title);
                    pressed
                });
                match ui.input(|it| it.key_pressed(Key::Escape)) {
                    true => any,
                    false => pressed,
                }
            }
            Question::Unfinished => modal(ui, "unfinished", questions::unfinished),
            Question::Export => modal(ui, "export", |ui| {
                self.export
                    .show(ui, show, view.orbit.has_moved(), &mut view.export_frame)
            }),
            Question::ExportMotion => modal(ui, "motion", |ui| self.motion.show(ui, show)),
            Question::Unsaved(_) => modal(ui, "unsaved", |ui| {
                let verdict;
                (verdict, saves) = questions::unsaved(ui, show.editor.others_unsaved);
                verdict
            }),
            Question::Missing(save) if missing.is_empty() => {
                about_missing = AboutMissing::SaveAnyway;
                if save.is_some() {
                    Verdict::Accepted
                } else {
                    Verdict::Cancelled
                }
            }
            Question::Missing(save) => modal(ui, "missing", |ui| {
                let verdict;
                (verdict, about_missing) = questions::missing(ui, missing, save.is_some());
                verdict
            }),
        };
        match (verdict, question) {
            (Verdict::Open, question) => self.question = Some(question),
            (Verdict::Cancelled, _) | (_, Question::Choosing(_)) => self.stay(),
            (_, Question::Recover) => _ = cx.link.send(Request::Recover { discard }),
            (_, Question::Unfinished) => self.quit = true,
            (_, Question::Unsaved(leaving)) if !saves => self.leave_anyway(leaving, cx),
            (_, Question::Unsaved(leaving)) => {
                self.after_saving = Some(leaving);
                match show.editor.others_unsaved {
                    true => self.save(EditCommand::SaveAll, cx),
                    false => self.carry_out(FileAction::Save, cx),
                }
            }
            (_, Question::Export) => {
                if self.export.own_view {
                    cx.ask(ViewAction::UseAsCamera);
                }
                self.browse(self.export.purpose(show, cx.frame()), cx);
            }
            (_, Question::ExportMotion) => self.browse(self.motion.purpose(show, cx.frame()), cx),
            (_, Question::Missing(save)) => match about_missing {
                AboutMissing::SaveAnyway => {
                    save.into_iter().for_each(|save| _ = cx.link.send(save))
                }
                AboutMissing::ChooseFile => self.browse(Purpose::Missing(missing[0].clone()), cx),
                AboutMissing::MmdFolder => self.browse(Purpose::MmdFolder, cx),
                AboutMissing::SearchFolder => self.browse(Purpose::Search, cx),
            },
        }
    }
}
