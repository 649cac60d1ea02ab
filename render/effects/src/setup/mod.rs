//! Which effect draws each material of each object in each view, and what those effects share.

mod builder;
mod controls;
mod object;
mod order;
mod parts;
mod resources;

use std::collections::HashMap;
use std::sync::Arc;

use troupe_protocol::effect::Choice;

use self::builder::Builder;
pub use self::object::{Assigned, Item, Object, Sources};
pub(crate) use self::parts::*;
use crate::program::{Program, Role, Semantic, Slider};

pub struct Setup {
    pub(crate) objects: Vec<Object>,
    places: HashMap<u64, usize>,
    pub(crate) usages: Vec<Usage>,
    pub(crate) views: Vec<View>,
    /// The offscreen views, as they are drawn.
    pub(crate) order: Vec<usize>,
    pub(crate) resources: Vec<Resource>,
    /// The objects whose effects went past a limit, each with a message.
    pub refusals: Vec<(u64, String)>,
}

/// One view, as the table of assignments shows it.
pub struct Tab<'a> {
    /// `None` for the picture itself.
    pub target: Option<&'a str>,
    pub description: &'a str,
    /// The object whose effect has the target.
    pub owner: Option<u64>,
    setup: &'a Setup,
    view: &'a View,
}

impl<'a> Tab<'a> {
    /// What an object has here unless the user chooses.
    pub fn default_of(&self, object: u64) -> Option<&'a Choice> {
        Some(&self.view.objects[self.setup.place_of(object)?].default)
    }
}

impl Setup {
    /// `objects` are in the order of drawing. `stock` shades as MMD does.
    pub fn new(objects: Vec<Object>, stock: &Arc<Program>, sources: &mut dyn Sources) -> Self {
        let Builder {
            mut usages,
            mut views,
            refusals,
            ..
        } = Builder::run(&objects, stock, sources);
        for view in &mut views {
            view.is_multisampled &= !view
                .usages
                .iter()
                .any(|&it| usages[it].program.forbids_multisampling());
        }
        let resources = resources::assign(&mut usages);
        Self {
            places: objects.iter().map(|it| it.id).zip(0..).collect(),
            refusals: refusals
                .into_iter()
                .map(|(at, why)| (objects[at].id, why))
                .collect(),
            order: order::of(&views, &usages),
            objects,
            usages,
            views,
            resources,
        }
    }

    pub(crate) fn place_of(&self, object: u64) -> Option<usize> {
        self.places.get(&object).copied()
    }

    /// All usages but that of the stock effect.
    pub(crate) fn effects(&self) -> impl Iterator<Item = &Usage> {
        self.usages[STOCK + 1..].iter()
    }

    /// Whether a picture depends on those that were drawn before it.
    pub fn keeps_state(&self) -> bool {
        self.usages.iter().any(|it| it.program.keeps_state)
    }

    pub fn follows_the_mouse(&self) -> bool {
        let mut inputs = self.usages.iter().flat_map(|it| &it.program.inputs);
        inputs.any(|it| {
            matches!(
                it.semantic,
                Semantic::MousePosition | Semantic::MouseButton(_)
            )
        })
    }

    /// The picture itself comes first.
    pub fn tabs(&self) -> impl Iterator<Item = Tab<'_>> {
        self.views.iter().map(|view| {
            let offscreen = view
                .offscreen
                .as_ref()
                .map(|it| (it, &self.usages[it.owner]));
            let declared =
                offscreen.map(|(it, owner)| &owner.program.effect.parameters[it.parameter]);
            Tab {
                target: offscreen.map(|it| it.0.name.as_str()),
                description: declared
                    .and_then(|it| it.annotations.text("Description"))
                    .unwrap_or_default(),
                owner: offscreen.map(|it| self.objects[it.1.object].id),
                setup: self,
                view,
            }
        })
    }

    /// The objects whose effects work on the finished picture, in the order in which they do.
    pub fn post_effects(&self) -> impl Iterator<Item = u64> {
        let usages = self.views[MAIN].usages.iter().map(|&it| &self.usages[it]);
        usages
            .filter(|it| it.program.role == Role::AfterScene)
            .map(|it| self.objects[it.object].id)
    }

    /// Of all of an object's effects. Those of one name are one slider.
    pub fn sliders(&self, object: u64) -> Vec<Slider> {
        let own = self
            .effects()
            .filter(|it| self.objects[it.object].id == object);
        let mut sliders = Vec::<Slider>::new();
        for slider in own.flat_map(|it| it.program.sliders()) {
            sliders.extend(
                sliders
                    .iter()
                    .all(|it| it.name != slider.name)
                    .then_some(slider),
            );
        }
        sliders
    }
}
