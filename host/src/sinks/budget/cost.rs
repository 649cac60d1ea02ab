//! What a model would cost at each quality: an estimate that every measurement corrects.

use troupe_render::{Complexity, Excess, Fill, Speed};

/// The share of an estimate's error that one measurement takes away.
const LEARNING_RATE: f32 = 0.5;
/// A measurement that is farther off than this factor is more likely a hiccup of the machine.
const MOST_ERROR: f32 = 16.0;

/// How a model is drawn. The better of two is the greater.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Quality {
    /// How many times over it may fill the picture.
    pub fill_limit: f32,
    /// Otherwise its draft is drawn.
    pub is_original: bool,
}

impl Quality {
    pub const FULL: Self = Self {
        fill_limit: f32::INFINITY,
        is_original: true,
    };
    pub const HIDDEN: Self = Self {
        fill_limit: 0.0,
        is_original: false,
    };
}

pub struct CostModel {
    pub complexity: Complexity,
    draft_ms: Option<f32>,
    original_ms: f32,
    ms_per_pixel: f32,
    /// For each picture that is drawn of a frame.
    pub fills: Vec<Fill>,
}

impl CostModel {
    pub fn new(
        speed: &Speed,
        complexity: Complexity,
        draft: Option<&Complexity>,
        copies: usize,
    ) -> Self {
        Self {
            complexity,
            draft_ms: draft.map(|draft| speed.mesh_ms(draft, copies)),
            original_ms: speed.mesh_ms(&complexity, copies),
            ms_per_pixel: speed.ms_per_pixel(),
            fills: Vec::new(),
        }
    }

    pub fn has_draft(&self) -> bool {
        self.draft_ms.is_some()
    }

    /// It counts even out of view, since the next frame may turn to it.
    pub fn mesh_ms(&self, is_original: bool) -> f32 {
        let draft_ms = self.draft_ms.filter(|_| !is_original);
        draft_ms.unwrap_or(self.original_ms) * self.fills.len().max(1) as f32
    }

    fn fill_ms(&self, limit: f32) -> f32 {
        let pixels = self.fills.iter().map(|fill| fill.shaded_pixels(limit));
        self.ms_per_pixel * pixels.sum::<f32>()
    }

    pub fn ms(&self, quality: Quality) -> f32 {
        match quality == Quality::HIDDEN {
            true => 0.0,
            false => self.mesh_ms(quality.is_original) + self.fill_ms(quality.fill_limit),
        }
    }

    /// How many times it can fill pictures of so many pixels in so long.
    pub fn fill_within(&self, ms: f32, pixels: f32) -> f32 {
        ms / (self.ms_per_pixel * pixels)
    }

    /// The error goes to the mesh and to the pixels by their shares of the estimate.
    pub fn correct(&mut self, drawn: Quality, measured_ms: f32) {
        let estimate = self.ms(drawn);
        if estimate > 0.0 && measured_ms > 0.0 {
            let error = (measured_ms / estimate).clamp(1.0 / MOST_ERROR, MOST_ERROR);
            let of_mesh = self.mesh_ms(drawn.is_original) / estimate;
            let draft_ms = self.draft_ms.as_mut().filter(|_| !drawn.is_original);
            *draft_ms.unwrap_or(&mut self.original_ms) *= error.powf(LEARNING_RATE * of_mesh);
            self.ms_per_pixel *= error.powf(LEARNING_RATE * (1.0 - of_mesh));
        }
    }

    /// The deepest of its fills, if that is beyond the ordinary.
    pub fn overfill(&self) -> Option<&Fill> {
        let deep = self.fills.iter().filter(|fill| !fill.is_ordinary());
        deep.max_by(|a, b| a.overdraw().total_cmp(&b.overdraw()))
    }

    /// What costs most of all that is beyond the ordinary in it, its textures aside.
    pub fn excess(&self) -> Option<Excess> {
        let overdraw = (self.overfill()).map(|it| Excess::Overdraw(it.overdraw().round() as u32));
        let mesh = self.complexity.mesh_excess();
        match self.fill_ms(f32::INFINITY) > self.mesh_ms(true) {
            true => overdraw.or(mesh),
            // Layers that cost less than an ordinary mesh are not worth blaming.
            false => mesh,
        }
    }
}
