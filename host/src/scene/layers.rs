//! Turns what a scene says of one model into the terms of a plan.

use glam::{Mat4, Quat, Vec3};
use troupe_protocol::{Layer, Settings};

use super::{Model, Physics, Source};

const DEFAULT_FADE: f64 = 15.0;

impl Model {
    /// Its motions, in the order in which `layers` numbers them.
    pub fn motions(&self) -> impl Iterator<Item = &Source> {
        self.motion
            .0
            .iter()
            .chain(&self.playlist.0)
            .chain(self.layers.iter().map(|layer| &layer.motion))
    }

    /// In motion frames.
    pub fn fade(&self) -> f64 {
        self.fade.map_or(DEFAULT_FADE, |fade| fade.0)
    }

    /// The layers, given the length of each of `motions`.
    pub fn plan_layers(&self, lengths: &[f64]) -> Vec<Layer> {
        let mut layers: Vec<Layer> = (0..lengths.len() as u32).map(Layer::of).collect();
        let (playlist, laid_over) =
            layers[self.motion.0.len()..].split_at_mut(self.playlist.0.len());
        let fade = self.fade();
        for next in 1..playlist.len() {
            let previous = &mut playlist[next - 1];
            let played = if next > 1 {
                lengths[previous.clip as usize].max(fade)
            } else {
                lengths[previous.clip as usize]
            };
            let start = previous.start + played;
            // It stays until the next has covered it, or shared tracks would dip towards rest.
            (previous.end, previous.fade_out) = (Some(start + fade), fade);
            (playlist[next].start, playlist[next].fade_in) = (start, fade);
        }
        for (layer, written) in laid_over.iter_mut().zip(&self.layers) {
            layer.weight = written.weight.map_or(1.0, |weight| weight.0 as f32);
            (layer.start, layer.end) = (written.start.0, written.end.map(|end| end.0));
            (layer.fade_in, layer.fade_out) = (written.fade.0, written.fade.0);
            layer.repeat = written.looping;
        }
        layers
    }

    pub fn settings(&self, of_scene: &Physics) -> Settings {
        let (own, usual) = (&self.physics, Settings::default());
        let to_model = self.turn().inverse();
        let vector = |given: Option<super::Vector>, usual: [f32; 3]| {
            (to_model * given.map_or(usual.into(), |v| v.0)).into()
        };
        Settings {
            physics: own.enabled.or(of_scene.enabled).unwrap_or(usual.physics),
            ik: self.ik.unwrap_or(usual.ik),
            floor: own
                .floor
                .unwrap_or(self.attach.is_none() && of_scene.floor.unwrap_or(usual.floor)),
            gravity: vector(own.gravity.or(of_scene.gravity), usual.gravity),
            wind: vector(own.wind.or(of_scene.wind), usual.wind),
        }
    }

    /// From its own origin, in the axes and units of the stage, to the stage or to the bone that it is attached to.
    pub fn placement(&self) -> Mat4 {
        let scale = Vec3::splat(self.scale.map_or(1.0, |scale| scale.0 as f32));
        Mat4::from_scale_rotation_translation(scale, self.turn(), self.position.0)
    }

    fn turn(&self) -> Quat {
        super::turn_of(self.rotation.0)
    }
}
