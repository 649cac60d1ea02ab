//! A folder of small files, a document that names them, and a library that reads them in this process.

use std::path::PathBuf;
use std::time::Duration;

use troupe_demo::{pmx, vmd};
use troupe_document::{Document, Edit, Part, SceneText, change};

use crate::backend::Backend;
use crate::library::Library;

pub const BACKEND: Backend = Backend {
    simulation: |rig| Box::new(troupe_worker::Builtin::new(rig)),
    import: troupe_worker::import,
    bake: troupe_worker::bake,
    stock_effect: troupe_worker::stock_effect,
    demo_scene: troupe_worker::DEMO_SCENE,
    demo_dancer: troupe_worker::DEMO_DANCER,
};

pub struct Fixture {
    folder: tempfile::TempDir,
    pub document: Document,
    pub library: Library,
}

impl Fixture {
    /// Beside `scene.toml` lie the props `a.pmx` and `b.pmx`, whose one bone is "root", and
    /// `30.vmd`, `60.vmd`, `lips.vmd`, `camera.vmd`, `light.vmd` and `song.wav`.
    pub fn new(scene: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let write =
            |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
        let mut model = pmx::Model::triangle();
        model.bones[0].name = "root".into();
        write("a.pmx", &model.to_bytes());
        write("b.pmx", &model.to_bytes());
        let motion = |name: &str, fill: &dyn Fn(&mut vmd::Motion)| {
            let mut motion = vmd::Motion::default();
            fill(&mut motion);
            write(name, &motion.to_bytes());
        };
        for frames in [30, 60] {
            let key = |frame| {
                vmd::BoneKey::new(
                    "root",
                    frame,
                    [frame as f32, 0.0, 0.0],
                    [0.0, 0.0, 0.0, 1.0],
                )
            };
            motion(&format!("{frames}.vmd"), &|it| {
                it.bones = vec![key(0), key(frames)]
            });
        }
        motion("lips.vmd", &|it| {
            // MMD saves a key at rest for each bone that was never touched.
            let at_rest = vmd::BoneKey::new("センター", 0, [0.0; 3], [0.0, 0.0, 0.0, 1.0]);
            it.bones.push(at_rest);
            it.morphs.push(vmd::MorphKey::new("あ", 5, 1.0))
        });
        motion("camera.vmd", &|it| {
            it.cameras.push(vmd::CameraKey {
                frame: 90,
                ..Default::default()
            })
        });
        let (colour, direction) = ([1.0, 0.0, 0.0], [0.0, -1.0, 0.0]);
        motion("light.vmd", &|it| {
            it.lights.push(vmd::LightKey {
                frame: 0,
                colour,
                direction,
            })
        });
        let header =
            b"RIFF\x28\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x80\x3e\0\0\x02\0\x10\0";
        write(
            "song.wav",
            &[&header[..], b"data\x04\0\0\0\x01\0\x02\0"].concat(),
        );
        write("scene.toml", scene.as_bytes());
        let text = SceneText::read(&folder.path().join("scene.toml")).unwrap();
        Self {
            document: text.document().clone(),
            library: Library::in_this_process(BACKEND),
            folder,
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Waits for the document's files, and returns all its parts.
    pub fn load(&mut self) -> Vec<Part> {
        self.loaded(self.document.parts())
    }

    /// Waits for the edit's files, and returns what it changed.
    pub fn apply(&mut self, edit: &Edit) -> Vec<Part> {
        let changed = self.document.apply(edit).unwrap().changed;
        self.loaded(changed)
    }

    /// An empty `model` means the scene, and an empty `value` takes the key out.
    pub fn change(&mut self, model: &str, key: &str, value: &str) -> Vec<Part> {
        self.apply(&edit(&self.document, model, key, value))
    }

    pub fn change_file(&mut self, model: &str, key: &str, file: &str) -> Vec<Part> {
        let path = self.path(file).display().to_string();
        self.change(model, key, if file.is_empty() { "" } else { &path })
    }

    fn loaded(&mut self, changed: Vec<Part>) -> Vec<Part> {
        self.library.follow(&self.document, &changed);
        until(|| {
            self.library.poll();
            self.library.loading().next().is_none()
        });
        changed
    }
}

pub fn edit(document: &Document, model: &str, key: &str, value: &str) -> Edit {
    let value = Some(value).filter(|value| !value.is_empty());
    change(document, document.named(model), key, value).unwrap()
}

/// Polls until `holds`, for at most a minute.
#[track_caller]
pub fn until(mut holds: impl FnMut() -> bool) {
    let held = (0..60_000).any(|_| {
        holds() || {
            std::thread::sleep(Duration::from_millis(1));
            false
        }
    });
    assert!(held, "gave up waiting");
}
