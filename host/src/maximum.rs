//! The greatest of many numbers that change one at a time.

use std::collections::{BTreeMap, BTreeSet};

/// Setting one number takes time that grows only with the logarithm of their count.
pub struct Maximum<K> {
    values: BTreeMap<K, i64>,
    sorted: BTreeSet<(i64, K)>,
}

impl<K> Default for Maximum<K> {
    fn default() -> Self {
        Self {
            values: BTreeMap::new(),
            sorted: BTreeSet::new(),
        }
    }
}

impl<K: Copy + Ord> Maximum<K> {
    /// `None` takes the key out.
    pub fn set(&mut self, key: K, value: Option<f64>) {
        if let Some(old) = self.values.remove(&key) {
            self.sorted.remove(&(old, key));
        }
        if let Some(value) = value {
            let rank = flipped(value.to_bits() as i64);
            self.values.insert(key, rank);
            self.sorted.insert((rank, key));
        }
    }

    pub fn get(&self) -> Option<f64> {
        let &(rank, _) = self.sorted.last()?;
        Some(f64::from_bits(flipped(rank) as u64))
    }
}

/// Turns a float's bits into an integer with the float's order, and back.
fn flipped(bits: i64) -> i64 {
    if bits < 0 { bits ^ i64::MAX } else { bits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_greatest_of_the_values_that_are_there() {
        let (mut rng, mut maximum) = (fastrand::Rng::with_seed(1), Maximum::default());
        let mut values = [None; 5];
        for _ in 0..1000 {
            let key = rng.usize(..values.len());
            values[key] = rng.bool().then(|| rng.f64() * 8.0 - 6.0);
            maximum.set(key, values[key]);
            assert_eq!(maximum.get(), values.into_iter().flatten().reduce(f64::max));
        }
    }
}
