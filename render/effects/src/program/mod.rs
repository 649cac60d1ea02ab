//! One effect, with its semantics and annotations read.

mod code;
mod format;
mod memory;
mod semantics;
mod sliders;
mod techniques;
mod textures;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use troupe_protocol::effect::{Choice, Command, Effect, EffectFile, Rule};
use troupe_protocol::pack::EffectImages;

pub(crate) use self::code::Code;
pub(crate) use self::format::Format;
pub(crate) use self::semantics::{Answer, Colour, Fact, Input, Matrix, Semantic, Whose};
pub use self::sliders::Slider;
use self::techniques::Filter;
pub(crate) use self::techniques::{MmdPass, Occasion};
pub(crate) use self::textures::{Shape, Texture};

pub struct Program {
    /// No two have the same.
    pub(crate) id: u64,
    /// Its file, for messages.
    pub name: String,
    pub(crate) effect: Effect,
    pub(crate) rules: Vec<Rule>,
    pub(crate) images: EffectImages,
    pub(crate) role: Role,
    pub(crate) inputs: Vec<Input>,
    /// For each parameter.
    pub(crate) textures: Vec<Option<Texture>>,
    /// For each pass of each technique, if it has both shaders.
    pub(crate) code: Vec<Vec<Option<Arc<Code>>>>,
    /// In the order in which they are tried.
    filters: Vec<Filter>,
    /// A picture depends on those before it.
    pub(crate) keeps_state: bool,
}

/// When an effect runs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// For each material.
    Object,
    /// Once, in its object's turn.
    Scene,
    BeforeScene,
    AfterScene,
}

impl Program {
    /// The file must have passed its check.
    pub fn new(name: String, file: EffectFile) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let EffectFile {
            mut effect,
            rules,
            images,
        } = file;
        let keeps_state = memory::keeps_state(&effect);
        let code = (effect.techniques.iter_mut())
            .map(|it| it.passes.iter_mut().map(Code::taken_from).collect());
        let code = code.collect();
        Self {
            id: MADE.fetch_add(1, Ordering::Relaxed),
            role: role(&effect),
            inputs: semantics::inputs(&effect),
            textures: effect.parameters.iter().map(Texture::of).collect(),
            filters: techniques::filters(&effect),
            name,
            effect,
            rules,
            images,
            code,
            keeps_state,
        }
    }

    /// Whether it works on the whole picture, and so needs an accessory of its own to ride on.
    pub fn is_for_the_scene(&self) -> bool {
        self.role != Role::Object
    }

    /// What it has its offscreen targets drawn with.
    pub fn defaults(&self) -> impl Iterator<Item = &Choice> {
        self.rules.iter().filter_map(|rule| rule.choice.as_ref())
    }

    pub(crate) fn is_around_the_scene(&self) -> bool {
        matches!(self.role, Role::BeforeScene | Role::AfterScene)
    }

    /// `None` asks for stock shading.
    pub(crate) fn technique(&self, occasion: Occasion) -> Option<usize> {
        let first = |occasion| self.filters.iter().find(|it| it.admits(occasion));
        // Particle effects have no technique for self shadows, and still mean to be drawn.
        let unshadowed = || {
            first(Occasion {
                step: MmdPass::Object,
                ..occasion
            })
        };
        let filter = first(occasion)
            .or_else(|| unshadowed().filter(|_| occasion.step == MmdPass::ShadowedObject));
        Some(filter?.technique)
    }

    /// The technique of an effect that is not for an object.
    pub(crate) fn only_technique(&self) -> Option<usize> {
        let for_object = self
            .filters
            .iter()
            .find(|it| it.step == Some(MmdPass::Object));
        Some(for_object.or(self.filters.first())?.technique)
    }

    pub(crate) fn commands(&self) -> impl Iterator<Item = Command> {
        self.effect.techniques.iter().flat_map(|technique| {
            let of_passes = technique.passes.iter().flat_map(|pass| &pass.script);
            technique.script.iter().chain(of_passes).copied()
        })
    }

    /// Direct3D 9 cannot do what such an effect does while it smooths edges, so its users switch that off.
    pub(crate) fn forbids_multisampling(&self) -> bool {
        let has = |wanted: fn(Command) -> bool| self.commands().any(wanted);
        has(|it| matches!(it, Command::ColourTarget(1.., Some(_))))
            || !self.is_around_the_scene()
                && has(|it| matches!(it, Command::ColourTarget(0, Some(_))))
                    != has(|it| matches!(it, Command::DepthTarget(Some(_))))
    }

    pub(crate) fn sliders(&self) -> impl Iterator<Item = Slider> {
        self.effect
            .parameters
            .iter()
            .filter_map(|it| Slider::of(it, &self.effect.registers))
    }
}

fn role(effect: &Effect) -> Role {
    let says = |name, value: &str| {
        let text = techniques::header(effect).and_then(|it| it.text(name));
        text.is_some_and(|text| text.eq_ignore_ascii_case(value))
    };
    if says("ScriptOrder", "postprocess") {
        Role::AfterScene
    } else if says("ScriptOrder", "preprocess") {
        Role::BeforeScene
    } else if says("ScriptClass", "scene") {
        Role::Scene
    } else {
        Role::Object
    }
}
