//! Lays images out in one array, and decodes each straight into its place.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::thread;

use troupe_protocol::pack::{Image, Span, Textures};

use super::decode::{Encoded, Remark};
use super::texel::{Texel, area};
use super::{mipmap, toon};
use crate::error::Fault;
use crate::limits;
use crate::warnings::Warnings;

const MOST_THREADS: usize = 4;
/// Larger images are decoded one at a time, since each may need a scratch copy.
const MOST_PIXELS_SIDE_BY_SIDE: u64 = 4096 * 4096;

pub(super) struct Job {
    /// For messages.
    pub name: String,
    pub origin: Origin,
    /// False for sphere maps and toon ramps, whose colours count even where alpha is 0.
    pub alpha_is_coverage: bool,
}

pub(super) enum Origin {
    File(Encoded),
    SharedToon(u8),
}

/// A job's name, and its index among the images or why it failed.
type Outcome = (String, Result<u32, String>);

impl Job {
    fn size(&self) -> (u32, u32) {
        match &self.origin {
            Origin::File(encoded) => encoded.size,
            Origin::SharedToon(_) => toon::SIZE,
        }
    }

    fn run(self, image: &Image, pixels: &mut [Texel]) -> Result<Option<Remark>, String> {
        let (mut size, kept) = (self.size(), image.level_size(0));
        let base = &mut pixels[..area(kept) as usize];
        let mut remark = None;
        match self.origin {
            Origin::SharedToon(ramp) => toon::draw(ramp, base),
            Origin::File(encoded) if size == kept => remark = encoded.decode(base)?,
            Origin::File(encoded) => {
                let mut whole = bytemuck::zeroed_vec(area(size) as usize);
                remark = encoded.decode(&mut whole)?;
                while size != kept {
                    let mut half = bytemuck::zeroed_vec(area(mipmap::half(size)) as usize);
                    mipmap::halve(&whole, size, &mut half, self.alpha_is_coverage);
                    (whole, size) = (half, mipmap::half(size));
                }
                base.copy_from_slice(&whole);
            }
        }
        mipmap::fill_levels(pixels, kept, self.alpha_is_coverage);
        Ok(remark)
    }
}

pub(super) fn decode_all(
    jobs: Vec<Job>,
    warnings: &mut Warnings,
) -> Result<(Textures, Vec<Outcome>), Fault> {
    let images = lay_out(&jobs, warnings)?;
    let total = images.last().map_or(0, |image| image.pixels.range().end);
    let mut pixels: Vec<Texel> = bytemuck::zeroed_vec(total);
    let mut results = Vec::from_iter(jobs.iter().map(|job| (job.name.clone(), Ok(None))));

    let threads = match jobs.iter().map(|job| area(job.size())).max() {
        Some(..=MOST_PIXELS_SIDE_BY_SIDE) => thread::available_parallelism().map_or(1, usize::from),
        _ => 1,
    };
    let threads = threads.min(MOST_THREADS).min(jobs.len());
    let mut rest = pixels.as_mut_slice();
    let mut queue = Vec::new();
    for ((job, image), (_, outcome)) in jobs.into_iter().zip(&images).zip(&mut results) {
        let (place, after) = rest.split_at_mut(image.pixels.len as usize);
        queue.push((job, image, place, outcome));
        rest = after;
    }
    queue.sort_by_key(|(job, ..)| area(job.size()));
    let queue = Mutex::new(queue);
    let largest_left = || queue.lock().ok()?.pop();
    let work = || {
        while let Some((job, image, place, outcome)) = largest_left() {
            // A bug in a decoder costs one texture, not the model.
            let result = catch_unwind(AssertUnwindSafe(|| job.run(image, place)));
            *outcome = result.unwrap_or_else(|_| Err("its decoder failed".into()));
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // This thread does whatever another could not be started for.
            drop(thread::Builder::new().spawn_scoped(scope, work));
        }
        work();
    });

    let (mut decoded, mut outcomes) = (Vec::new(), Vec::new());
    for (image, (name, result)) in images.into_iter().zip(results) {
        let index = result.map(|remark| {
            if let Some(remark) = remark {
                warn(remark, &name, warnings);
            }
            decoded.push(image);
            decoded.len() as u32 - 1
        });
        outcomes.push((name, index));
    }
    let textures = Textures {
        images: decoded.into(),
        pixels: pixels.into(),
    };
    Ok((textures, outcomes))
}

fn warn(remark: Remark, name: &str, warnings: &mut Warnings) {
    match remark {
        Remark::EndsEarly => {
            warnings.incomplete = true;
            warnings.add("images that end early are drawn in part", || name.into());
        }
        Remark::Repaired(flaw) => {
            warnings.add("images were drawn despite a flaw", || {
                format!("{name} ({flaw})")
            });
        }
        Remark::Animated => warnings.add("animated images show only their first frame", || {
            name.into()
        }),
    }
}

/// Halves the images that are too large for a GPU, then the largest until all fit in memory.
fn lay_out(jobs: &[Job], warnings: &mut Warnings) -> Result<Vec<Image>, Fault> {
    let mut sizes: Vec<_> = jobs.iter().map(Job::size).collect();
    limits::TEXTURE_PIXELS.check(sizes.iter().copied().map(area).sum())?;
    for size in &mut sizes {
        while size.0.max(size.1) > Image::MAX_SIDE {
            *size = mipmap::half(*size);
        }
    }
    let areas = sizes.iter().copied().map(area);
    let mut total: u64 = areas.clone().sum();
    let mut by_area: BinaryHeap<_> = areas.zip((0..jobs.len()).map(Reverse)).collect();
    while total > limits::KEPT_PIXELS
        && let Some((before, Reverse(index))) = by_area.pop()
    {
        sizes[index] = mipmap::half(sizes[index]);
        total -= before - area(sizes[index]);
        by_area.push((area(sizes[index]), Reverse(index)));
    }

    let mut start = 0;
    let place = |(job, (width, height)): (&Job, (u32, u32))| {
        if job.size() != (width, height) {
            let subject = || format!("{} ({width}×{height})", job.name);
            warnings.add("large images were scaled down", subject);
        }
        let mut image = Image {
            width,
            height,
            levels: width.max(height).ilog2() + 1,
            pixels: Span { start, len: 0 },
        };
        let levels = (0..image.levels).map(|level| area(image.level_size(level)) as u32);
        image.pixels.len = levels.sum();
        start += image.pixels.len;
        image
    };
    Ok(jobs.iter().zip(sizes).map(place).collect())
}
