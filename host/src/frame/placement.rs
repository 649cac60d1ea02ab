//! Where a model is drawn, and how.

use glam::Mat4;
use troupe_document::{Animated, Model, ModelId};
use troupe_effects::Controls;
use troupe_render::Style;

use super::ids::{Anchor, InstanceId};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement {
    /// From model space to the stage, or to the bone that it rides on.
    pub transform: Mat4,
    /// Another instance, and one of its bones.
    pub rides: Option<(InstanceId, usize)>,
    /// Its ground is left to `World::style_of`.
    pub style: Style,
    /// With none, it is that of what the model rides on.
    pub ground: Option<f32>,
    pub controls: Controls,
}

/// Rising frames, each with the bone that something rides on from then on. The first holds from the start.
#[derive(Clone, Default, PartialEq)]
pub struct Carriers(pub Vec<(u32, Option<Anchor>)>);

/// For a model whose place has keys.
pub struct KeyedPlacement {
    pub id: ModelId,
    pub model: Model,
    /// From model space to the axes and units of the stage.
    pub to_stage: Mat4,
    pub carriers: Carriers,
}

impl Carriers {
    pub fn at(&self, frame: f64) -> Option<Anchor> {
        let next = self.0.partition_point(|it| f64::from(it.0) <= frame);
        self.0.get(next.saturating_sub(1))?.1
    }
}

impl KeyedPlacement {
    pub fn at(&mut self, frame: f64) -> Placement {
        self.model.animate(frame);
        Placement::of(
            (self.id, &self.model),
            self.to_stage,
            self.carriers.at(frame),
        )
    }
}

impl Placement {
    pub fn of((id, model): (ModelId, &Model), to_stage: Mat4, carrier: Option<Anchor>) -> Self {
        let (opacity, is_hidden) = (
            model.opacity.map_or(1.0, |it| it.0 as f32),
            model.hidden == Some(true),
        );
        Self {
            transform: carrier.map_or(Mat4::IDENTITY, |it| it.axes)
                * (model.placement() * to_stage),
            rides: carrier.map(|it| (it.instance, it.bone)),
            style: Style {
                opacity: if is_hidden { 0.0 } else { opacity },
                additive: model.additive == Some(true),
                casts_shadow: model.shadow != Some(false),
                only_shades: false,
                ground: 0.0,
            },
            ground: model.ground.map(|ground| ground.0 as f32),
            controls: Controls {
                object: id.number(),
                position: model.position.0,
                rotation: model.rotation.0.map(f32::to_radians),
                scale: model.scale.map_or(1.0, |scale| scale.0 as f32),
                opacity,
                is_hidden,
            },
        }
    }
}
