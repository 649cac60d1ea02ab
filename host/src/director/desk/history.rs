//! Undo and redo, as whole scenes: whoever changed it, and however.

use std::collections::VecDeque;

use crate::scene::Scene;

const MAX_STEPS: usize = 200;

#[derive(Default)]
pub struct History {
    past: VecDeque<Scene>,
    present: Scene,
    future: Vec<Scene>,
    /// The drag under way has made its step.
    dragged: bool,
}

impl History {
    pub fn of(scene: &Scene) -> Self {
        Self {
            present: scene.clone(),
            ..Self::default()
        }
    }

    /// Makes a step of what has changed, or adds it to the step of the drag that it `continues`.
    pub fn note(&mut self, scene: &Scene, continues: bool) {
        if *scene == self.present {
            return;
        }
        let before = std::mem::replace(&mut self.present, scene.clone());
        if !(continues && self.dragged) {
            self.past.push_back(before);
            self.past.drain(..self.past.len().saturating_sub(MAX_STEPS));
        }
        self.dragged = true;
        self.future.clear();
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }

    pub fn undo(&mut self, scene: &mut Scene) -> Option<()> {
        self.note(scene, false);
        let earlier = self.past.pop_back()?;
        let left = self.go_to(earlier, scene);
        self.future.push(left);
        Some(())
    }

    pub fn redo(&mut self, scene: &mut Scene) -> Option<()> {
        self.note(scene, false);
        let later = self.future.pop()?;
        let left = self.go_to(later, scene);
        self.past.push_back(left);
        Some(())
    }

    fn go_to(&mut self, other: Scene, scene: &mut Scene) -> Scene {
        (self.present, self.dragged) = (other.clone(), false);
        std::mem::replace(scene, other)
    }
}
