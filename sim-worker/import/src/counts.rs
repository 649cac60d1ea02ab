//! The figures of a summary.

pub(crate) fn named<const N: usize>(counts: [(&str, usize); N]) -> Vec<(String, u64)> {
    counts.map(|(name, n)| (name.into(), n as u64)).into()
}
