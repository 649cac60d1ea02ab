//! How a model is drawn, and why, as the status gives it.

use troupe_render::RenderError;

use super::cost::Quality;
use super::suspect::Suspect;
use crate::status::{DrawingStatus, Reduced};

/// How it stands with a model's original on the GPU.
#[derive(Clone, Copy)]
pub enum Upload<'a> {
    Done,
    Awaited,
    Refused(&'a RenderError),
}

/// `drawn_ms` has been measured, and `room_ms` is what costly models may take together.
pub fn describe(
    suspect: &Suspect,
    upload: Upload,
    drawn_ms: Option<f32>,
    room_ms: f32,
) -> DrawingStatus {
    let (cost, full_ms) = (&suspect.cost, suspect.cost.ms(Quality::FULL));
    let reduced = match (suspect.quality, upload) {
        (Quality::HIDDEN, _) => Some(Reduced::Hidden),
        (_, Upload::Refused(_)) if !cost.has_draft() => Some(Reduced::Hidden),
        (Quality::FULL, Upload::Done) => None,
        _ => Some(Reduced::Detail),
    };
    let because = || match (upload, cost.excess(), cost.complexity.texture_excess()) {
        (_, None, Some(excess)) if !suspect.fits_memory => {
            format!("its {excess} are more than the GPU has room for")
        }
        (Upload::Refused(error), ..) => error.to_string(),
        (Upload::Awaited, ..) if suspect.quality == Quality::FULL => {
            "it is still being sent to the GPU".into()
        }
        (_, Some(excess), _) | (_, _, Some(excess)) => format!(
            "its {excess} would take the GPU {full_ms:.0} ms a frame, and {room_ms:.0} are to spare"
        ),
        _ => "it has lately cost the GPU too much".into(),
    };
    DrawingStatus {
        gpu_ms: drawn_ms.filter(|_| reduced.is_none()).unwrap_or(full_ms),
        drawn_gpu_ms: drawn_ms.unwrap_or(cost.ms(suspect.quality)),
        reduced_because: reduced.map(|_| because()),
        reduced,
    }
}
