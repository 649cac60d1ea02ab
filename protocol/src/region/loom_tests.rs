//! Every interleaving of a writer and a reader on tiny rings.

use loom::sync::Arc;

use super::slot::Word;
use super::{InputRing, PoseRing};
use crate::{Input, InputKind, Pose, PoseShape};

const SHAPE: PoseShape = PoseShape {
    bones: 0,
    channels: 4,
};

fn words(count: usize) -> Arc<Vec<Word>> {
    Arc::new((0..count).map(|_| Word::new(0)).collect())
}

fn ring(words: &[Word]) -> PoseRing<'_> {
    PoseRing {
        words: &words[1..],
        slot_words: PoseRing::slot_words(SHAPE),
        head: &words[0],
    }
}

fn pose_of(tick: u64, epoch: u32) -> Pose {
    let mut pose = Pose::new(SHAPE);
    pose.parts_mut()
        .1
        .fill((10 * tick + u64::from(epoch)) as f32);
    pose
}

/// The reader asks for each pose while the writer replaces the first with the second.
fn race(first: (u64, u32), second: (u64, u32)) {
    for (tick, epoch) in [first, second] {
        loom::model(move || {
            let memory = words(1 + PoseRing::slot_words(SHAPE));
            ring(&memory).publish(first.0, first.1, &pose_of(first.0, first.1));
            let shared = memory.clone();
            let writer = loom::thread::spawn(move || {
                ring(&shared).publish(second.0, second.1, &pose_of(second.0, second.1));
            });
            let mut pose = Pose::new(SHAPE);
            if ring(&memory).take(tick, epoch, &mut pose) {
                assert_eq!(pose, pose_of(tick, epoch));
            }
            writer.join().unwrap();
            assert!(!ring(&memory).holds(first.0, first.1));
            assert!(ring(&memory).holds(second.0, second.1));
        });
    }
}

#[test]
fn a_lap_never_tears_a_pose() {
    race((1, 1), (2, 1));
}

#[test]
fn a_new_epoch_never_tears_a_pose() {
    race((1, 1), (1, 2));
}

#[test]
fn inputs_arrive_whole_and_in_order() {
    let input = |target| Input {
        tick: 0,
        kind: InputKind::CAMERA,
        target,
        values: [target as f32; 8],
    };
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(2);
    model.check(move || {
        let memory = words(InputRing::words(2));
        let shared = memory.clone();
        let host =
            loom::thread::spawn(move || (1..=2).for_each(|n| InputRing(&shared).send(&input(n))));
        let (mut next, mut inputs) = (0, Vec::new());
        InputRing(&memory).receive(&mut next, 0, &mut inputs);
        host.join().unwrap();
        InputRing(&memory).receive(&mut next, 0, &mut inputs);
        assert_eq!(inputs, [input(1), input(2)]);
    });
}
