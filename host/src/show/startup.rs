//! The steps from a command line to a running clock.

use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::content::LooseFiles;
use super::followers::{Followers, News};
use super::options::{Mode, Options};
use crate::editor::{Editor, OpenScene};
use crate::frame::Cue;
use crate::library::{Holder, Library};
use crate::log;
use crate::music::Song;

/// What is known once the files have loaded.
pub struct Loaded {
    /// In motion frames.
    pub length: f64,
    pub song: Option<Song>,
    /// Some effect makes each picture from those before it.
    pub keeps_state: bool,
    /// Every file that the show was made from, but for the scene file.
    pub inputs: Vec<PathBuf>,
    /// Why the show would not have opened, but for a window to ask for missing files in.
    pub error: Option<String>,
}

enum Phase {
    /// Importers are telling what the files on the command line are.
    Sorting(LooseFiles),
    /// Importers are reading the scene's files. The first plans wait for all of them, because the
    /// length of the loop is part of a plan.
    Loading,
    /// Crowds are being laid out, and the camera fitted.
    LayingOut,
    /// Workers are filling their rings, and models are going to the GPU.
    Starting,
    /// The first frames are being drawn. They cost most, so the clock waits for them.
    WarmingUp,
    /// The first sound is on its way through the device.
    CountingIn,
    Playing,
}

pub(super) struct Startup {
    phase: Phase,
    mode: Mode,
    interactive: bool,
    /// A show that has played before goes on with whatever still loads.
    is_resumed: bool,
    /// A project from another computer nearly always lacks something, and plays without it.
    is_project: bool,
    first_tick: u64,
    loaded: Sender<Loaded>,
}

impl Startup {
    pub fn new(loose: Option<LooseFiles>, options: &Options, loaded: Sender<Loaded>) -> Self {
        Self {
            phase: loose.map_or(Phase::Loading, Phase::Sorting),
            mode: options.mode,
            interactive: options.interactive,
            is_resumed: options.host_restarts > 0,
            is_project: false,
            first_tick: options.first_tick,
            loaded,
        }
    }

    /// Until it is false, the followers know nothing of the document.
    pub fn is_loading(&self) -> bool {
        matches!(self.phase, Phase::Sorting(_) | Phase::Loading)
    }

    /// Whether there is known to be a show. Until then no worker is started, and errors are kept to
    /// say why there is none.
    pub fn is_decided(&self) -> bool {
        !self.is_loading() && !matches!(self.phase, Phase::LayingOut)
    }

    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Playing)
    }

    pub fn warmed_up(&mut self) {
        self.phase = Phase::CountingIn;
    }

    /// The editor of the files on the command line, once their kinds are known.
    pub fn sort(&mut self, library: &mut Library) -> Result<Option<Editor>> {
        if library.is_loading_for(Holder::CommandLine) {
            return Ok(None);
        }
        let Phase::Sorting(files) = std::mem::replace(&mut self.phase, Phase::Loading) else {
            return Ok(None);
        };
        self.is_project = files.is_project(library);
        let document = files.into_document(library)?;
        library.hold(Holder::CommandLine, Vec::new());
        Ok(Some(Editor::new(vec![OpenScene::new(document)])))
    }

    /// Takes the next step if it is due. The next call comes within `round`.
    pub fn advance(
        &mut self,
        editor: &Editor,
        followers: &mut Followers,
        news: &mut News,
        round: Duration,
    ) -> Result<()> {
        let is_settled = followers.are_settled();
        let Followers {
            library,
            transport,
            workers,
            music,
            cues,
            ..
        } = followers;
        match self.phase {
            Phase::Loading => {
                let (document, parts) = (editor.document(), editor.document().parts());
                library.follow(document, &parts);
                if !parts
                    .iter()
                    .any(|&part| library.is_loading_for(Holder::Part(part)))
                {
                    followers.follow(document, parts, self.first_tick, news);
                    followers.read_ahead(editor.next_document());
                    self.phase = Phase::LayingOut;
                }
            }
            Phase::LayingOut if is_settled => {
                self.decide(editor, followers, std::mem::take(&mut news.errors))?;
                self.phase = Phase::Starting;
            }
            Phase::Starting if workers.are_ready() && cues.crowds_are_uploaded() => {
                news.cues.push(Cue::Begin);
                self.phase = match self.mode {
                    Mode::Live => Phase::WarmingUp,
                    Mode::Film => Phase::CountingIn,
                };
            }
            Phase::CountingIn if music.count_in(transport.time(), round) => {
                self.phase = Phase::Playing
            }
            _ => {}
        }
        Ok(())
    }

    /// Every file has loaded or failed: decides whether there is a show.
    fn decide(
        &self,
        editor: &Editor,
        followers: &Followers,
        all_errors: Vec<String>,
    ) -> Result<()> {
        let mut errors = Vec::new();
        for error in all_errors {
            errors.extend((!errors.contains(&error)).then_some(error));
        }
        // A film with a dancer missing is of no use, and takes long to find that out.
        let is_empty = !(followers.workers.has_any() || followers.cues.has_crowds());
        let fatal = is_empty
            || !self.is_project
                && (followers.file_errors().next().is_some() || self.mode == Mode::Film);
        let error = errors.last().filter(|_| fatal && !self.is_resumed).cloned();
        let can_ask = self.interactive && (self.is_project || editor.state().file.is_some());
        if error.is_some() && (!can_ask || followers.library.missing().is_empty()) {
            let last = errors.pop().unwrap_or_default();
            errors.iter().for_each(log::note);
            return Err(anyhow!(last));
        }
        errors.iter().for_each(log::warn);
        let _ = self.loaded.send(Loaded {
            length: followers.transport.length(),
            song: followers.music.song().cloned(),
            keeps_state: followers.effects.setup().is_some_and(|it| it.keeps_state()),
            inputs: followers.library.files(),
            error,
        });
        Ok(())
    }
}
