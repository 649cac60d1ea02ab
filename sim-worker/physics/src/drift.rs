//! Where eight bodies go once their tremble is left out.

use bytemuck::{Pod, Zeroable};
use troupe_lanes::{Block, LANES, Mask, Quat, Vec3, Wide};

use crate::TICKS_PER_SECOND;
use crate::bodies::Motion;
use crate::transform::Transform;

/// The share of a new pose that each of two running means takes in.
const SMOOTHING: f32 = 0.12;
/// Less drift is none, in units or radians a second: at full liveliness, and at any.
const DRIFT: [f32; 2] = [0.3, 0.1];
/// A body rattles if it turns round from a higher speed than this.
const RATTLE: f32 = 1.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Drift {
    /// The share of its movement that each body keeps.
    pub liveliness: Block,
    /// Of the position and the rotation: the running mean, and the running mean of that.
    means: [[Block; 7]; 2],
    last_velocity: [Block; 3],
}

fn parts(pose: &Transform<Block>) -> [Block; 7] {
    let ([x, y, z], [i, j, k, w]) = (pose.position.to_array(), pose.rotation.to_array());
    [x, y, z, i, j, k, w]
}

impl Drift {
    pub fn starting_at(motion: &Motion<Block>) -> Self {
        Self {
            liveliness: Block([1.0; LANES]),
            means: [parts(&motion.pose); 2],
            last_velocity: motion.velocity.to_array(),
        }
    }

    /// Returns the lanes that drift, and those that rattle. `fineness` scales the least drift that counts.
    #[inline(always)]
    pub fn take_in<F: Wide>(&mut self, motion: &Motion<Block>, fineness: F) -> [u8; 2] {
        let ([first, second], mut square) = (&mut self.means, F::zero());
        for (index, part) in parts(&motion.pose).iter().enumerate() {
            let (near, far) = (F::load(&first[index]), F::load(&second[index]));
            let near = near + (F::load(part) - near) * F::splat(SMOOTHING);
            let step = (near - far) * F::splat(SMOOTHING);
            (first[index], second[index]) = (near.store(), (far + step).store());
            // A quaternion turns half as fast as its body.
            square = square + step * step * F::splat(if index < 3 { 1.0 } else { 4.0 });
        }
        let liveliness = F::load(&self.liveliness);
        let least = (liveliness * F::splat(DRIFT[0])).at_least(F::splat(DRIFT[1]))
            * (fineness * F::splat(1.0 / TICKS_PER_SECOND));
        let drifts = square.greater(least * least) & liveliness.greater(F::zero());
        let before = std::mem::replace(&mut self.last_velocity, motion.velocity.to_array());
        let turn = motion.velocity.load::<F>().dot(Vec3::from(before).load());
        [drifts.bits(), turn.less(F::splat(-RATTLE * RATTLE)).bits()]
    }

    /// A share of the way from a pose to the mean.
    #[inline(always)]
    pub fn smoothed<F: Wide>(&self, pose: Transform<F>, share: F) -> Transform<F> {
        let [x, y, z, rotation @ ..] = self.means[1];
        let (position, rotation) = (
            Vec3::new(x, y, z).load::<F>(),
            Quat::from(rotation).load::<F>(),
        );
        let smooth = Transform {
            position: pose.position + (position - pose.position) * share,
            rotation: (pose.rotation * (F::one() - share) + rotation * share).normalize(),
        };
        Transform::select(share.greater(F::zero()) & smooth.is_sound(), smooth, pose)
    }
}
