//! Draws keys. The work grows with the width of the sheet, and not with the number of keys.

use egui::{Color32, Mesh, Rangef, pos2};

use super::scale::Scale;

/// Keys that are closer than so many points share a mark.
const SLOT: f32 = 4.0;

/// The marks of one row in one colour.
pub struct Marks<'a> {
    scale: &'a Scale,
    left: f32,
    /// For each slot, where its mark is.
    slots: Vec<Option<f32>>,
}

impl<'a> Marks<'a> {
    pub fn new(scale: &'a Scale, edges: Rangef) -> Self {
        Self {
            scale,
            left: edges.min,
            slots: vec![None; (edges.span() / SLOT) as usize + 1],
        }
    }

    /// `frame` gives the frames of the show, which must not fall.
    pub fn add<T>(&mut self, mut keys: &[T], frame: impl Fn(&T) -> i64) {
        let mut slot = 0;
        while let Some(free) = self
            .slots
            .get(slot..)
            .and_then(|it| it.iter().position(Option::is_none))
        {
            let from = self.scale.frame_at(self.left + (slot + free) as f32 * SLOT);
            keys = &keys[keys.partition_point(|key| (frame(key) as f64) < from)..];
            let Some(x) = keys
                .split_off_first()
                .map(|key| self.scale.x_of(frame(key) as f64))
            else {
                return;
            };
            slot = (((x - self.left) / SLOT) as usize).max(slot + free);
            self.slots
                .get_mut(slot)
                .into_iter()
                .for_each(|it| *it = Some(x));
            slot += 1;
        }
    }

    pub fn paint(self, mesh: &mut Mesh, y: f32, radius: f32, colour: Color32) {
        for x in self.slots.into_iter().flatten() {
            let first = mesh.vertices.len() as u32;
            for [across, down] in [[-0.8, 0.0], [0.0, -1.0], [0.8, 0.0], [0.0, 1.0]] {
                mesh.colored_vertex(pos2(x.round() + across * radius, y + down * radius), colour);
            }
            mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|it| first + it));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn keys_in_view_get_marks_and_the_others_are_hardly_looked_at() {
        let (scale, looks) = (Scale::default(), Cell::new(0));
        let mut marks = Marks::new(&scale, Rangef::new(0.0, 90.0));
        let keys = Vec::from_iter((0..400_000).map(|it| 5 * it));
        marks.add(&keys, |&frame| (frame, looks.update(|it| it + 1)).0);
        assert_eq!(
            Vec::from_iter(marks.slots.into_iter().flatten()),
            [8.0, 48.0, 88.0]
        );
        assert!(looks.get() < 200);
    }
}
