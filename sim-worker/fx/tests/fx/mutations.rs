//! Seeded damage to a sound effect gives an effect or an error, and never a panic.

use fastrand::Rng;

use crate::compile_among;
use crate::declarations::POST_EFFECT;

const SCRAPS: &str = "# ## \" ' \\ /* ( ) [ ] { } < > , ; : ? . .xyzw ._44 = ++ - 0 -1 1e99 4294967295 表 \
    \n#if \n#define \n#include float4x4 void struct sampler string out uniform static Sampler Scene pairs \
    mul tex2D sincos clip transpose refract compile break return";

#[test]
fn no_damage_makes_the_compiler_panic() {
    let ends = |c: char| !c.is_alphanumeric();
    let pieces = POST_EFFECT.split_inclusive(ends).flat_map(|it| {
        let (word, mark) = it.split_at(it.len() - 1);
        [word, mark]
    });
    let (pieces, scraps) = (Vec::from_iter(pieces), Vec::from_iter(SCRAPS.split(' ')));
    let mut outcomes = [0; 2];
    for seed in 0..6000 {
        let (mut rng, mut damaged) = (Rng::with_seed(seed), pieces.clone());
        for _ in 0..rng.usize(1..3) {
            let source = if rng.bool() { &scraps } else { &pieces };
            damaged[rng.usize(..pieces.len())] = source[rng.usize(..source.len())];
        }
        let text = damaged.concat();
        let outcome = std::panic::catch_unwind(|| compile_among(&text, &[]));
        let outcome = outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{text}"));
        outcomes[usize::from(outcome.is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 300), "{outcomes:?}");
}
