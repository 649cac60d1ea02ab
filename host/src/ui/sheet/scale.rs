//! Which frames the sheet shows.

use egui::{PointerButton, Rangef, Rect, Ui};

/// Points for each frame.
const ZOOMS: [f32; 2] = [0.005, 40.0];

pub struct Scale {
    /// The frame at the left edge.
    first: f64,
    zoom: f32,
    edges: Rangef,
    /// The frame that it last kept in view.
    followed: f64,
}

impl Default for Scale {
    fn default() -> Self {
        Self {
            first: 0.0,
            zoom: 8.0,
            edges: Rangef::point(0.0),
            followed: f64::NAN,
        }
    }
}

impl Scale {
    /// It leaves room for half a key before frame 0.
    const MARGIN: f32 = 8.0;

    pub fn x_of(&self, frame: f64) -> f32 {
        self.edges.min + Self::MARGIN + ((frame - self.first) * f64::from(self.zoom)) as f32
    }

    pub fn frame_at(&self, x: f32) -> f64 {
        self.first + f64::from((x - self.edges.min - Self::MARGIN) / self.zoom)
    }

    /// Frames between labels that are at least so many points apart.
    pub fn step(&self, points: f32) -> u32 {
        let steps = [1, 5, 10, 30, 60, 150, 300, 900, 1800, 9000];
        steps
            .into_iter()
            .find(|&it| it as f32 * self.zoom >= points)
            .unwrap_or(54_000)
    }

    /// Zooms and pans with the mouse, and turns the page when the present frame leaves it.
    pub fn follow(&mut self, ui: &Ui, rect: Rect, frame: f64, length: f64) {
        self.edges = rect.x_range();
        if ui.rect_contains_pointer(rect) {
            ui.input(|input| {
                let x = input.pointer.hover_pos().map_or(rect.left(), |it| it.x);
                let under = self.frame_at(x);
                self.zoom = (self.zoom * input.zoom_delta()).clamp(ZOOMS[0], ZOOMS[1]);
                let pans = [PointerButton::Middle, PointerButton::Secondary]
                    .into_iter()
                    .any(|it| input.pointer.button_down(it));
                let pan =
                    input.smooth_scroll_delta.x + if pans { input.pointer.delta().x } else { 0.0 };
                self.first += under - self.frame_at(x + pan);
            });
        }
        let page = f64::from(rect.width() / self.zoom);
        if std::mem::replace(&mut self.followed, frame) != frame
            && !self.edges.shrink(4.0).contains(self.x_of(frame))
        {
            // A drag past the edge pushes the page along.
            self.first = match ui.input(|it| it.pointer.primary_down()) {
                true => self.first.clamp(frame - 0.95 * page, frame),
                false => frame - 0.2 * page,
            };
        }
        self.first = self.first.clamp(0.0, length.max(frame) + 9000.0);
    }
}
