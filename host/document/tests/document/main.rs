//! The document on its own: edits, history, merging, and its file.

mod generate;
mod journal;
mod merging;
mod moving;
mod properties;
mod saving;

use std::path::PathBuf;

use troupe_document::{Document, Edit, SceneText, change};

/// A scene file in a folder of its own, and the document as it is edited live.
struct Session {
    folder: tempfile::TempDir,
    text: SceneText,
    live: Document,
}

impl Session {
    fn open(text: impl AsRef<[u8]>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.toml");
        std::fs::write(&path, text).unwrap();
        let text = SceneText::read(&path).unwrap();
        let live = text.document().clone();
        Self { folder, text, live }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Returns the inverse. An empty `model` means the scene, and an empty `value` takes the key out.
    #[track_caller]
    fn change(&mut self, model: &str, key: &str, value: &str) -> Edit {
        let model = (!model.is_empty()).then(|| self.live.find(model).unwrap());
        let value = Some(value).filter(|value| !value.is_empty());
        let edit = change(&self.live, model, key, value).unwrap();
        self.apply(&edit)
    }

    #[track_caller]
    fn remove(&mut self, model: &str) -> Edit {
        self.apply(&self.live.removal(self.live.find(model).unwrap()))
    }

    #[track_caller]
    fn apply(&mut self, edit: &Edit) -> Edit {
        self.live.apply(edit).unwrap().inverse
    }

    #[track_caller]
    fn save_as(&mut self, name: &str) -> String {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        self.text = SceneText::of(&self.live, &path, Some(&self.text)).unwrap();
        std::fs::write(path, self.text.bytes()).unwrap();
        String::from_utf8_lossy(self.text.bytes()).into_owned()
    }

    #[track_caller]
    fn save(&mut self) -> String {
        self.save_as("scene.toml")
    }

    /// Takes a save from a text editor.
    #[track_caller]
    fn revise(&mut self, text: &str) {
        let revised = self.text.revised(text.into()).unwrap();
        let edit = troupe_document::merge(self.text.document(), revised.document(), &self.live);
        self.apply(&edit);
        self.text = revised;
    }
}
