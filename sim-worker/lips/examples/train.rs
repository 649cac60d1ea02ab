//! Teaches the network its vowels on synthetic voices, and writes `src/vowels.f32`.
//!
//! `cargo run --release -p troupe-lips --example train`

use std::f32::consts::TAU;

use fastrand::Rng;
use troupe_lips::{BANDS, Network, Spectrum};

const RATE: u32 = 12_000;
const VOICES: usize = 40_000;
const BATCHES: usize = 30_000;
const BATCH: usize = 64;
/// A man's first four formants for a, i, u, e and o, in hertz, and how widely the first two vary.
const FORMANTS: [([f32; 4], [f32; 2]); 5] = [
    ([750.0, 1200.0, 2650.0, 3500.0], [0.1, 0.09]),
    ([285.0, 2200.0, 2950.0, 3600.0], [0.1, 0.06]),
    ([330.0, 1250.0, 2300.0, 3400.0], [0.11, 0.2]),
    ([470.0, 1900.0, 2550.0, 3500.0], [0.1, 0.06]),
    ([470.0, 820.0, 2600.0, 3400.0], [0.1, 0.11]),
];
const BANDWIDTHS: [f32; 6] = [80.0, 100.0, 150.0, 220.0, 300.0, 400.0];

struct Random(Rng);

impl Random {
    fn normal(&mut self, spread: f32) -> f32 {
        spread * (-2.0 * (1.0 - self.0.f32()).ln()).sqrt() * (TAU * self.0.f32()).cos()
    }

    fn factor(&mut self, spread: f32) -> f32 {
        self.normal(spread).exp()
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.0.f32()
    }
}

/// A vowel by anybody from a man to a child, through any microphone, in some noise.
fn voice(vowel: usize, samples: usize, random: &mut Random) -> Vec<f32> {
    let (smallness, (usual, spreads)) = (random.0.f32(), FORMANTS[vowel]);
    let scale = (0.95 + 0.33 * smallness) * random.factor(0.03);
    let pitch = 110.0 * 2.3_f32.powf(smallness) * random.factor(0.25);
    let mut formants: [[f32; 2]; 6] = std::array::from_fn(|at| {
        let hertz = usual.get(at).map_or(500.0 + 1000.0 * at as f32, |it| {
            it * random.factor(*spreads.get(at).unwrap_or(&0.06))
        });
        [hertz * scale, BANDWIDTHS[at] * random.factor(0.4)]
    });
    // A high voice raises its first formant to its pitch.
    formants[0][0] = formants[0][0].max(pitch * random.between(0.9, 1.1));
    let (slope, lift) = (random.between(-2.8, -0.5), random.between(0.0, 0.4));
    let ripples =
        [2.0, 4.0, 6.0, 10.0].map(|rate| [rate, random.normal(0.25), random.between(0.0, TAU)]);
    let mut sound = vec![0.0; samples];
    for harmonic in 1..(5000.0 / pitch) as usize {
        let hertz = harmonic as f32 * pitch;
        let tract: f32 = formants
            .iter()
            .map(|[at, width]| at * at / (at * at - hertz * hertz).hypot(width * hertz))
            .product();
        let room: f32 = ripples
            .iter()
            .map(|[rate, depth, phase]| depth * (rate * (hertz / 700.0).ln_1p() + phase).cos())
            .sum();
        let colour = (room + lift * (hertz / 2500.0).powi(2)).exp()
            * random.factor(if harmonic == 1 { 0.65 } else { 0.25 });
        let (gain, phase) = (
            tract * (hertz / 500.0).powf(slope) * colour,
            random.between(0.0, TAU),
        );
        for (at, sample) in sound.iter_mut().enumerate() {
            *sample += gain * (TAU * hertz * at as f32 / RATE as f32 + phase).sin();
        }
    }
    let level = (sound.iter().map(|it| it * it).sum::<f32>() / samples as f32).sqrt();
    let (memory, hiss, mut noise) = (
        random.between(0.3, 0.98),
        10_f32.powf(random.between(-4.5, -1.5)),
        0.0,
    );
    for sample in &mut sound {
        noise = memory * noise + random.normal(hiss);
        *sample = *sample / level + noise;
    }
    sound
}

/// Adds to `gradient` how the error on one example grows with each weight.
fn add_gradient(network: &Network, (shape, vowel): &([f32; BANDS], usize), gradient: &mut Network) {
    let add = |row: &mut [f32], inputs: &[f32], error: f32| {
        (row.iter_mut().zip(inputs.iter().chain(&[1.0])))
            .for_each(|(sum, input)| *sum += error * input);
    };
    let (hidden, mut errors) = network.run(shape);
    errors[*vowel] -= 1.0;
    for (row, error) in gradient.vowels.iter_mut().zip(errors) {
        add(row, &hidden, error);
    }
    for (unit, row) in gradient
        .hidden
        .iter_mut()
        .enumerate()
        .filter(|it| hidden[it.0] > 0.0)
    {
        add(
            row,
            shape,
            network
                .vowels
                .iter()
                .zip(errors)
                .map(|(row, error)| row[unit] * error)
                .sum(),
        );
    }
}

fn weights(network: &mut Network) -> &mut [f32] {
    bytemuck::cast_slice_mut(std::slice::from_mut(network))
}

fn main() -> std::io::Result<()> {
    let (mut random, mut spectrum) = (Random(Rng::with_seed(1)), Spectrum::new(RATE));
    let examples = Vec::from_iter((0..VOICES).map(|number| {
        let sound = voice(number % 5, spectrum.samples(), &mut random);
        (spectrum.of(sound.into_iter()).0, number % 5)
    }));
    let mut network = bytemuck::Zeroable::zeroed();
    weights(&mut network).fill_with(|| random.normal(0.25));
    for batch in 0..BATCHES {
        let mut gradient = bytemuck::Zeroable::zeroed();
        for _ in 0..BATCH {
            add_gradient(&network, &examples[random.0.usize(..VOICES)], &mut gradient);
        }
        let rate = 0.3 * (1.0 - batch as f32 / BATCHES as f32) / BATCH as f32;
        for (weight, slope) in weights(&mut network).iter_mut().zip(weights(&mut gradient)) {
            *weight -= rate * (*slope + 0.02 * *weight);
        }
    }
    std::fs::write(
        concat!(env!("CARGO_MANIFEST_DIR"), "/src/vowels.f32"),
        bytemuck::bytes_of(&network),
    )
}
