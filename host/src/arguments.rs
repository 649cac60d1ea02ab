//! Values that several commands take.

pub fn non_negative(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|number| (0.0..=1e9).contains(number))
        .ok_or("expected a number from 0 to 1000000000")
}
