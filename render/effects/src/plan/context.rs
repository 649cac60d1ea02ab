//! A setup and a scene taken together: which objects are there, and which effects are running.

use glam::{Mat4, Vec2, Vec3, Vec4};
use troupe_protocol::PoseShape;
use troupe_render::{Instance, Renderer};

use super::cameras::Viewpoint;
use crate::program::{MmdPass, Occasion, Role};
use crate::scene::{Backdrop, Controls, Scene};
use crate::setup::{MAIN, Setup, Shading};

/// MMD draws every accessory this much larger than its file says.
pub(super) const ACCESSORY_SCALE: f32 = 10.0;

pub(crate) struct FrameContext<'a> {
    pub setup: &'a Setup,
    pub scene: &'a Scene<'a>,
    pub size: [u32; 2],
    /// Since the last picture.
    pub elapsed: f32,
    pub(super) camera: Viewpoint,
    light: Viewpoint,
    /// For each object of the setup, its place among the scene's instances.
    places: Vec<Option<usize>>,
    /// For each usage.
    is_off: Vec<bool>,
}

/// An object that is in the scene.
#[derive(Clone, Copy)]
pub(crate) struct PlacedObject<'a> {
    pub instance: &'a Instance<'a>,
    pub controls: &'a Controls,
    pub is_accessory: bool,
}

impl PlacedObject<'_> {
    pub fn is_shown(&self) -> bool {
        !self.controls.is_hidden && self.instance.channel(PoseShape::VISIBILITY) > 0.5
    }

    /// In the model's own space. The setup may be of another version of the model than the pose.
    pub fn bone(&self, bone: usize) -> Mat4 {
        let Instance {
            from, to, blend, ..
        } = self.instance;
        let Some((from, to)) = from.bones().get(bone).zip(to.bones().get(bone)) else {
            return Mat4::IDENTITY;
        };
        let row = |row: usize| Vec4::from(from[row]).lerp(to[row].into(), *blend);
        Mat4::from_cols(row(0), row(1), row(2), Vec4::W).transpose()
    }

    /// A model's vertices are handed over in the world already, and an accessory's as its file has them.
    pub fn world(&self) -> Mat4 {
        match self.is_accessory {
            true => {
                self.instance.placement
                    * self.bone(0)
                    * Mat4::from_scale(Vec3::splat(ACCESSORY_SCALE))
            }
            false => Mat4::IDENTITY,
        }
    }
}

impl<'a> FrameContext<'a> {
    pub fn new(
        setup: &'a Setup,
        scene: &'a Scene<'a>,
        (size, elapsed): ([u32; 2], f32),
        is_off: Vec<bool>,
    ) -> Self {
        let mut places = vec![None; setup.objects.len()];
        for (at, controls) in scene.controls.iter().enumerate() {
            if let Some(object) = setup.place_of(controls.object) {
                places[object] = Some(at);
            }
        }
        Self {
            camera: Viewpoint::of_camera(&scene.frame, Vec2::from(size.map(|it| it as f32))),
            light: Viewpoint::of_light(&scene.frame),
            setup,
            scene,
            size,
            elapsed,
            places,
            is_off,
        }
    }

    pub fn placed(&self, object: usize) -> Option<PlacedObject<'a>> {
        let at = self.places[object]?;
        Some(PlacedObject {
            instance: &self.scene.frame.instances[at],
            controls: &self.scene.controls[at],
            is_accessory: self.setup.objects[object].is_accessory,
        })
    }

    pub(super) fn viewpoint(&self, of_light: bool) -> &Viewpoint {
        if of_light { &self.light } else { &self.camera }
    }

    pub fn is_running(&self, usage: usize) -> bool {
        !self.is_off[usage]
            && self
                .placed(self.setup.usages[usage].object)
                .is_some_and(|it| it.is_shown())
    }

    /// The usages of the picture itself that have this role and are running, in their order.
    pub fn running(&self, role: Role) -> Vec<usize> {
        let usages = self.setup.views[MAIN].usages.iter().copied();
        usages
            .filter(|&it| self.setup.usages[it].program.role == role && self.is_running(it))
            .collect()
    }

    pub fn role(&self, shading: Shading) -> Option<Role> {
        match shading {
            Shading::Effect(usage) => Some(self.setup.usages[usage].program.role),
            _ => None,
        }
    }

    /// What is left of a shading if its effect has been switched off.
    pub fn actual(&self, view: usize, shading: Shading) -> Shading {
        match shading {
            Shading::Effect(usage) if self.is_off[usage] => {
                match view == MAIN && self.role(shading) == Some(Role::Object) {
                    true => Shading::Plain,
                    false => Shading::Hidden,
                }
            }
            _ => shading,
        }
    }

    /// Whether the plain renderer draws it.
    pub fn is_plain(&self, object: usize) -> bool {
        self.setup.views[MAIN].objects[object]
            .all()
            .all(|it| self.actual(MAIN, it) == Shading::Plain)
    }

    /// The first object that the plain renderer has something to show of. Crowds come after all.
    pub fn first_plain(&self, renderer: &Renderer) -> Option<usize> {
        let is_seen = |it: PlacedObject| it.is_shown() && renderer.may_show(it.instance.model);
        let first = (0..self.places.len())
            .find(|&it| self.is_plain(it) && self.placed(it).is_some_and(is_seen));
        // A model may be in the scene a moment before it is in a setup.
        let has_others = self.places.iter().flatten().count() < self.scene.controls.len();
        first.or((has_others || !self.scene.frame.crowds.is_empty()).then_some(usize::MAX))
    }

    pub fn needs_plain_picture(&self, renderer: &Renderer) -> bool {
        self.scene.backdrop == Backdrop::Drawn || self.first_plain(renderer).is_some()
    }

    /// The scene's instances as the plain renderer is to have them.
    pub fn plain_instances(&self) -> Vec<Instance<'a>> {
        let mut instances = self.scene.frame.instances.to_vec();
        for (object, at) in self.places.iter().enumerate() {
            if let Some(at) = at.filter(|_| !self.is_plain(object)) {
                let style = &mut instances[at].style;
                style.only_shades = true;
                style.opacity *= f32::from(
                    self.setup.views[MAIN].objects[object]
                        .all()
                        .any(|it| self.casts_shadow(it)),
                );
            }
        }
        instances
    }

    fn casts_shadow(&self, shading: Shading) -> bool {
        let Shading::Effect(usage) = self.actual(MAIN, shading) else {
            return self.actual(MAIN, shading) == Shading::Plain;
        };
        let program = &self.setup.usages[usage].program;
        let technique = program.technique(Occasion {
            step: MmdPass::ShadowMap,
            subset: 0,
            uses: [true; 3],
        });
        // An accessory's shaders may put its vertices anywhere, and the plain renderer would not know.
        let stays_put = !self.setup.objects[self.setup.usages[usage].object].is_accessory;
        program.role == Role::Object
            && technique.is_none_or(|it| stays_put && !program.code[it].is_empty())
    }
}
