//! The governor, on a machine that is simulated.

use std::time::{Duration, Instant};

use troupe_render::{Complexity, Fill, Speed};

use super::cost::{CostModel, Quality};
use super::governor::Governor;
use super::suspect::Suspect;

const PERIOD_MS: f32 = 16.7;

fn mesh(triangles: u32) -> Complexity {
    Complexity {
        triangles,
        drawn_triangles: triangles.into(),
        ..Complexity::default()
    }
}

fn cost(triangles: u32, layers: f32) -> CostModel {
    let draft = mesh(triangles).mesh_excess().map(|_| mesh(30_000));
    let mut cost = CostModel::new(&Speed::DISCRETE, mesh(triangles), draft.as_ref(), 1);
    cost.fills = vec![Fill {
        by_size: [0.0, 0.0, layers],
        coverage: 1.0,
        pixels: 2e6,
        ..Fill::default()
    }];
    cost
}

struct Machine {
    governor: Governor<usize>,
    /// The triangles and the layers of each model.
    models: Vec<(u32, f32)>,
    /// How many times slower it is than the estimate takes it to be.
    slowness: f32,
    base_ms: f32,
    now: Instant,
    random: fastrand::Rng,
}

impl Machine {
    fn new(models: &[(u32, f32)], slowness: f32, base_ms: f32) -> Self {
        let mut governor = Governor::new(PERIOD_MS);
        governor.has_others = true;
        let suspects = models.iter().map(|it| Suspect::new(cost(it.0, it.1)));
        governor.suspects.extend(suspects.enumerate());
        Self {
            governor,
            models: models.into(),
            slowness,
            base_ms,
            now: Instant::now(),
            random: fastrand::Rng::with_seed(1),
        }
    }

    fn qualities(&self) -> Vec<Quality> {
        Vec::from_iter(self.governor.suspects.values().map(|it| it.quality))
    }

    fn true_ms(&self, index: usize) -> f32 {
        let (triangles, layers) = self.models[index];
        self.slowness * cost(triangles, layers).ms(self.qualities()[index])
    }

    fn frame_ms(&self) -> f32 {
        self.base_ms
            + (0..self.models.len())
                .map(|it| self.true_ms(it))
                .sum::<f32>()
    }

    /// Ten measurements a second, each up to 15% off. Returns how often a quality changed.
    fn play(&mut self, seconds: u32) -> usize {
        let mut changes = 0;
        for _ in 0..10 * seconds {
            let before = self.qualities();
            self.governor.decide(self.now);
            changes += usize::from(self.qualities() != before);
            for (index, &(triangles, layers)) in self.models.iter().enumerate() {
                let measured = self.true_ms(index) * (0.85 + 0.3 * self.random.f32());
                let suspect = self.governor.suspects.get_mut(&index).unwrap();
                suspect.cost.fills = cost(triangles, layers).fills;
                suspect.cost.correct(suspect.quality, measured);
            }
            (self.governor).note_base(self.base_ms * (0.95 + 0.1 * self.random.f32()));
            self.now += Duration::from_millis(100);
        }
        changes
    }
}

#[test]
fn a_ruinous_model_is_reduced_by_its_estimate_before_it_is_ever_drawn() {
    for ruinous in [(200, 2000.0), (100_000_000, 1.0)] {
        let mut machine = Machine::new(&[ruinous], 1.0, 6.0);
        machine.governor.decide(machine.now);
        let quality = machine.qualities()[0];
        assert!(Quality::HIDDEN < quality && quality < Quality::FULL);
    }
}

#[test]
fn the_others_keep_nine_tenths_of_their_rate_and_then_nothing_flickers() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..200 {
        let model = |random: &mut fastrand::Rng| match random.bool() {
            true => (200, 13.0 * 200_f32.powf(random.f32())),
            false => (random.u32(500_000..16_000_000), 1.0),
        };
        let models = Vec::from_iter((0..random.usize(1..5)).map(|_| model(&mut random)));
        let slowness = 0.1 * 1000_f32.powf(random.f32());
        let mut machine = Machine::new(&models, slowness, 6.0 * slowness);
        machine.play(60);
        let alone = machine.base_ms.max(PERIOD_MS);
        assert!(machine.play(120) <= 2, "{models:?} at {slowness}");
        assert!(
            alone / machine.frame_ms() >= 0.9,
            "{models:?} at {slowness}"
        );
    }
}

#[test]
fn the_costliest_gives_way_first() {
    let mut machine = Machine::new(&[(200, 500.0), (2_000_000, 1.0)], 1.0, 6.0);
    machine.play(10);
    let [sheets, statue] = machine.qualities()[..] else {
        unreachable!()
    };
    assert!(Quality::HIDDEN < sheets && sheets < Quality::FULL && statue == Quality::FULL);
}

#[test]
fn a_fast_machine_draws_in_full_what_the_estimate_feared() {
    let mut machine = Machine::new(&[(200, 100.0)], 0.05, 1.0);
    machine.play(1);
    assert!(machine.qualities()[0] < Quality::FULL);
    machine.play(4);
    assert_eq!(machine.qualities(), [Quality::FULL]);
}

#[test]
fn a_slow_machine_reduces_no_ordinary_model() {
    let mut machine = Machine::new(&[(390_000, 11.0), (50_000, 1.0)], 500.0, 40.0);
    assert_eq!(
        (machine.play(30), machine.qualities()),
        (0, vec![Quality::FULL; 2])
    );
}

#[test]
fn hiding_is_for_the_sake_of_others_and_the_user_has_the_last_word() {
    let mut machine = Machine::new(&[(200, 100.0)], 100.0, 80.0);
    machine.play(5);
    assert_eq!(machine.qualities(), [Quality::HIDDEN]);
    machine.governor.has_others = false;
    machine.play(5);
    assert_eq!(machine.qualities()[0].fill_limit, 1.0);
    machine.governor.suspects.get_mut(&0).unwrap().may_reduce = false;
    machine.governor.decide(machine.now);
    assert_eq!(machine.qualities(), [Quality::FULL]);
}

#[test]
fn a_model_that_swells_again_and_again_comes_back_ever_more_seldom() {
    let mut machine = Machine::new(&[(200, 1.0)], 100.0, 80.0);
    let mut changes = 0;
    for layers in [100.0, 1.0].repeat(30) {
        machine.models[0].1 = layers;
        changes += machine.play(3);
    }
    assert!(changes <= 6, "{changes}");
    machine.play(10);
    assert_eq!(machine.qualities(), [Quality::FULL]);
}
