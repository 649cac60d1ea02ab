//! The system's own file dialog. It is waited for on another thread, so it stops no frame.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rfd::AsyncFileDialog;
use troupe_document::has_extension;
use troupe_language::{tr, tr_format};
use winit::window::Window;

use crate::contents::ARCHIVES;
use crate::task::Task;
use crate::ui::action::Purpose;
use crate::ui::text::file_name;

const MODELS: &[&str] = &["pmx", "pmd", "x", "vac", "vrm", "glb", "gltf"];
const MOTIONS: &[&str] = &["vmd", "vpd", "vrma"];
const MUSIC: &[&str] = &[
    "wav", "mp3", "ogg", "opus", "flac", "m4a", "aac", "mp4", "webm",
];
const PICTURES: &[&str] = &[
    "png", "jpg", "jpeg", "bmp", "tga", "dds", "gif", "webp", "ktx2",
];
const VIDEOS: &[&str] = &["mp4", "mov", "webm", "mkv", "avi", "wmv", "gif"];
/// The dialog's crate reports one that could not be shown as cancelled. Nobody cancels this fast.
const TOO_QUICK: Duration = Duration::from_millis(300);

/// A dialog that is open.
pub struct Chooser {
    pub purpose: Purpose,
    pub title: String,
    task: Task<Result<Vec<PathBuf>>>,
}

impl Chooser {
    /// `scene` is the show's own file, for which new files are named.
    pub fn open(
        purpose: Purpose,
        folder: &Path,
        scene: Option<&Path>,
        owner: Option<&Window>,
    ) -> Self {
        let (title, extensions) = describe(&purpose);
        let stem = scene
            .and_then(Path::file_stem)
            .unwrap_or("show".as_ref())
            .display();
        let mut dialog = AsyncFileDialog::new()
            .set_title(&title)
            .set_directory(folder);
        // Windows keeps a dialog in front of its owner, and lets no click through to that.
        if let Some(owner) = owner.filter(|_| cfg!(windows)) {
            dialog = dialog.set_parent(owner);
        }
        if !extensions.is_empty() {
            // Some systems tell the case of an extension apart.
            let capitals = extensions.iter().map(|extension| extension.to_uppercase());
            let all = Vec::from_iter(extensions.iter().map(|it| it.to_string()).chain(capitals));
            let label = match extensions.len() {
                ..=4 => extensions.join(", "),
                _ => tr("Supported files").into(),
            };
            dialog = dialog
                .add_filter(label, &all)
                .add_filter(tr("All files"), &["*"]);
        }
        // macOS has the dialog made on the main thread, so only the waiting is left to the task.
        let task = match purpose {
            Purpose::Save | Purpose::Export(..) | Purpose::Bake(..) => {
                let extension = extensions[0];
                let answer = dialog
                    .set_file_name(format!("{stem}.{extension}"))
                    .save_file();
                wait(answer, move |file| with_extension(file.into(), extension))
            }
            Purpose::Collect => wait(
                dialog
                    .set_file_name(format!("{stem} collected"))
                    .save_file(),
                one,
            ),
            Purpose::Search | Purpose::MmdFolder => wait(dialog.pick_folder(), one),
            Purpose::Anything
            | Purpose::Model
            | Purpose::PostEffect
            | Purpose::Motion(_)
            | Purpose::Playlist(_) => wait(dialog.pick_files(), |files| {
                Ok(files.into_iter().map(Into::into).collect())
            }),
            _ => wait(dialog.pick_file(), one),
        };
        Self {
            purpose,
            title,
            task,
        }
    }

    /// Never waits. There are no files if it was cancelled.
    pub fn outcome(&self) -> Option<Result<Vec<PathBuf>>> {
        self.task.result()
    }
}

fn describe(purpose: &Purpose) -> (String, Vec<&'static str>) {
    let (title, kinds): (_, &[&[&str]]) = match purpose {
        Purpose::Anything => (
            tr("Open a model, dance, song or scene"),
            &[
                MODELS,
                MOTIONS,
                MUSIC,
                PICTURES,
                &ARCHIVES,
                &["toml", "pmm", "hdr", "cube", "avi", "fx", "emm", "emd"],
            ],
        ),
        Purpose::Model => (tr("Add a model or a stage"), &[MODELS, &ARCHIVES]),
        Purpose::Swap(_) => (
            tr("Choose another model for this dance"),
            &[MODELS, &ARCHIVES],
        ),
        Purpose::Motion(_)
        | Purpose::LightMotion
        | Purpose::Gesture(_)
        | Purpose::Layer(_)
        | Purpose::Playlist(_)
        | Purpose::CrowdMotion(_) => (tr("Choose a motion"), &[MOTIONS, &ARCHIVES]),
        Purpose::Voice(_) => (tr("Choose a voice"), &[MUSIC, &ARCHIVES]),
        Purpose::Music => (tr("Choose the music"), &[MUSIC, &ARCHIVES]),
        Purpose::Picture => (tr("Choose a background"), &[PICTURES]),
        Purpose::Sky => (tr("Choose a panorama"), &[&["hdr"], PICTURES]),
        Purpose::Lut => (tr("Choose a colour table"), &[&["cube"]]),
        Purpose::Video => (tr("Choose a video"), &[VIDEOS]),
        Purpose::PostEffect => (
            tr("Add an effect"),
            &[&["x", "fx", "pmx", "emm"], &ARCHIVES],
        ),
        Purpose::Effect(_) => (tr("Choose an effect"), &[&["fx", "fxsub"]]),
        Purpose::Save => (tr("Save the scene"), &[&["toml"]]),
        Purpose::Export(extension, _) | Purpose::Bake(extension, _) => {
            return (tr("Export to").into(), vec![extension]);
        }
        Purpose::Collect => (tr("Name a new folder for the copy"), &[]),
        Purpose::Missing(file) => return (tr_format!("Where is {}?", file_name(file)), Vec::new()),
        Purpose::MmdFolder => (tr("Choose the folder that holds UserFile"), &[]),
        Purpose::Search => (tr("Search this folder"), &[]),
    };
    (title.into(), kinds.concat())
}

fn wait<T>(
    answer: impl Future<Output = Option<T>> + Send + 'static,
    paths: impl FnOnce(T) -> Result<Vec<PathBuf>> + Send + 'static,
) -> Task<Result<Vec<PathBuf>>> {
    Task::start(move || {
        let (began, answer) = (Instant::now(), pollster::block_on(answer));
        let paths = answer.map_or(Ok(Vec::new()), paths)?;
        ensure!(
            !paths.is_empty() || began.elapsed() > TOO_QUICK,
            tr(
                "This desktop has no file dialog. Install zenity or xdg-desktop-portal, or drop files on the window."
            )
        );
        Ok(paths)
    })
}

fn one(file: rfd::FileHandle) -> Result<Vec<PathBuf>> {
    Ok(vec![file.into()])
}

/// The dialog has asked only about replacing the name as it was typed.
fn with_extension(mut path: PathBuf, extension: &str) -> Result<Vec<PathBuf>> {
    if !has_extension(&path, &[extension]) {
        path.add_extension(extension);
        ensure!(
            !path.exists(),
            "{}: this is already there. To replace it, give its whole name.",
            path.display()
        );
    }
    Ok(vec![path])
}
