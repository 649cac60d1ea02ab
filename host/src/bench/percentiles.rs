//! What is told of many timings.

/// `None` if there are no samples.
pub fn percentiles<const N: usize>(
    mut samples: Vec<f64>,
    percents: [usize; N],
) -> Option<[f64; N]> {
    let last = samples.len().checked_sub(1)?;
    samples.sort_by(f64::total_cmp);
    Some(percents.map(|percent| samples[last * percent / 100]))
}
