//! What one model does, pose by pose.

use std::ops::RangeInclusive;

use troupe_animation::Animator;
use troupe_motion::{Tracks, clip_of};
use troupe_protocol::pack::{Body, Clip, NONE, Rig};
use troupe_protocol::{FRAMES_PER_SECOND, Layer, Plan, Pose, Simulation, TICKS_PER_SECOND};

pub(crate) const TICKS_PER_FRAME: usize = (TICKS_PER_SECOND / FRAMES_PER_SECOND) as usize;
/// Bones times ticks: 500 of them for over half an hour.
const MOST_SAMPLES: usize = 60_000_000;

#[derive(Clone)]
pub struct Performance {
    pub rig: Rig,
    /// It plays from frame 0 at tick 0.
    pub plan: Plan,
    pub clips: Vec<Clip>,
}

impl Performance {
    pub(crate) fn of_clip(rig: &Rig, clip: Clip) -> Self {
        Self {
            rig: rig.clone(),
            plan: Plan::new(vec![Layer::of(0)], Default::default()),
            clips: vec![clip],
        }
    }

    pub(crate) fn corrected(mut self, tracks: &Tracks) -> Self {
        self.plan
            .corrections
            .push(Layer::of(self.clips.len() as u32));
        self.clips.push(clip_of(tracks));
        self
    }

    /// It has no physics.
    pub fn animator(&self) -> Animator {
        let mut animator = Animator::new(&self.rig);
        animator.prepare(&self.plan, &self.clips);
        animator.touch(&self.plan.touches);
        animator
    }

    /// One for each tick of these frames. With physics it is simulated from frame 0, as a film is.
    pub(crate) fn poses(
        &self,
        frames: &RangeInclusive<u32>,
        simulation: &mut dyn Simulation,
    ) -> Result<Vec<Pose>, String> {
        let [first, last] = [frames.start(), frames.end()].map(|&it| it as usize * TICKS_PER_FRAME);
        let most = MOST_SAMPLES / (self.rig.bones.len() + self.rig.morphs.len() / 8 + 8);
        if last - first > most {
            return Err(format!(
                "at most {} frames of this model can be baked at once. Choose a shorter range, in the window or with --frames",
                most / TICKS_PER_FRAME
            ));
        }
        simulation.prepare(&self.plan, &self.clips);
        let (mut pose, mut poses) = (Pose::rest(&self.rig), Vec::new());
        for tick in if self.plan.settings.physics { 0 } else { first }..=last {
            simulation.step(&self.plan.step(tick as u64, &[]), &mut pose);
            pose.check().map_err(|fault| {
                let frame = tick / TICKS_PER_FRAME;
                format!("frame {frame} is out of range: {fault}. Correct the motion there")
            })?;
            poses.extend((tick >= first).then(|| pose.clone()));
        }
        Ok(poses)
    }
}

/// For each bone, whether physics moves it.
pub(crate) fn swinging_bones(rig: &Rig) -> Vec<bool> {
    let mut swings = vec![false; rig.bones.len()];
    let bodies = rig
        .bodies
        .iter()
        .filter(|it| it.mode != Body::KINEMATIC && it.bone != NONE);
    for bone in bodies
        .map(|it| it.bone)
        .chain(rig.springs.iter().map(|it| it.bone))
    {
        swings[bone as usize] = true;
    }
    swings
}
