//! The scene's crowds. One that cannot load is reported, and the show goes on without it.

use std::sync::Arc;

use super::{Director, Phase};
use crate::library::Unavailable;
use crate::log;
use crate::stage::Throng;
use crate::status::{CrowdStatus, State};

/// A crowd of the scene, whether or not it has loaded.
pub struct CrowdRole {
    file: String,
    count: u32,
    /// While there is a problem, the crowd as it was before.
    pub throng: Option<Arc<Throng>>,
    pub problem: Option<Unavailable>,
}

impl CrowdRole {
    pub fn error(&self) -> Option<&String> {
        match &self.problem {
            Some(Unavailable::Failed(error)) => Some(error),
            _ => None,
        }
    }

    pub fn status(&self) -> CrowdStatus {
        CrowdStatus {
            file: self.file.clone(),
            count: self.count,
            state: match (&self.problem, &self.throng) {
                (Some(Unavailable::Loading), _) => State::Loading,
                (_, Some(_)) => State::Running,
                (_, None) => State::Failed,
            },
            last_error: self.error().cloned(),
        }
    }
}

impl Director {
    /// Makes `crowds` the scene's, in its order.
    pub(super) fn gather_crowds(&mut self) {
        let old = std::mem::take(&mut self.crowds);
        // Crowds have no names, so only their places tell which is an edit of which.
        let in_place = old.len() == self.scene.crowds.len();
        for (index, wanted) in self.scene.crowds.iter().enumerate() {
            let (physics, present) = (&self.scene.physics, &self.set.crowds);
            let gathered = Throng::gather(wanted, physics, &mut self.library, present);
            let earlier = || old.get(index).filter(|_| in_place)?.throng.clone();
            let role = CrowdRole {
                file: wanted.file.path.display().to_string(),
                count: wanted.count,
                throng: gathered.clone().ok().or_else(earlier),
                problem: gathered.err(),
            };
            let is_news =
                self.phase != Phase::Loading && old.iter().all(|it| it.problem != role.problem);
            if let Some(error) = role.error().filter(|_| is_news) {
                log::warn(error);
            }
            self.crowds.push(role);
        }
    }
}
