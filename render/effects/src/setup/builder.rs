//! Follows the objects' effects to their offscreen targets, and those to further effects.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use troupe_protocol::effect::{Choice, ParameterKind};

use super::controls;
use super::object::{Assigned, Object, Pattern, Sources};
use super::parts::{Offscreen, Shading, Shadings, Usage, View};
use crate::hash::hash;
use crate::program::{Program, Semantic, Texture, Whose};

const MOST_VIEWS: usize = 256;
const MOST_USAGES: usize = 16_384;

pub(super) struct Builder<'a> {
    objects: &'a [Object],
    names: Vec<[String; 2]>,
    sources: &'a mut dyn Sources,
    pub usages: Vec<Usage>,
    pub views: Vec<View>,
    /// Objects whose effects went past a limit, each with a message.
    pub refusals: BTreeMap<usize, String>,
    by_key: HashMap<u64, usize>,
    /// The shared targets that some view is drawn into.
    owned: HashSet<String>,
    repeats: HashMap<String, usize>,
}

impl<'a> Builder<'a> {
    pub fn run(objects: &'a [Object], stock: &Arc<Program>, sources: &'a mut dyn Sources) -> Self {
        let mut builder = Self {
            objects,
            names: objects.iter().map(Object::names).collect(),
            sources,
            usages: vec![bare(0, 0, stock)],
            views: vec![View {
                offscreen: None,
                objects: Vec::new(),
                usages: Vec::new(),
                is_multisampled: true,
            }],
            refusals: BTreeMap::new(),
            by_key: HashMap::new(),
            owned: HashSet::new(),
            repeats: HashMap::new(),
        };
        // Filling one view may add others.
        let mut view = 0;
        while view < builder.views.len() {
            builder.fill(view);
            view += 1;
        }
        builder
    }

    fn fill(&mut self, view: usize) {
        let offscreen = self.views[view].offscreen.as_ref();
        let (name, owner) = offscreen
            .map(|it| (it.name.clone(), &self.usages[it.owner]))
            .unzip();
        let rules = owner.iter().flat_map(|it| &it.program.rules);
        let rules = rules.filter(|rule| Some(rule.target) == offscreen.map(|it| it.parameter));
        let rules = Vec::from_iter(rules.map(|it| (Pattern::new(&it.pattern), it.choice.clone())));
        let (owner, nothing) = (owner.map(|it| it.object), Assigned::default());
        for (at, object) in self.objects.iter().enumerate() {
            let rule = rules
                .iter()
                .find(|it| it.0.matches(&self.names[at], owner == Some(at)));
            let default = match (owner, rule) {
                (None, _) | (_, Some((_, None))) => object.companion.clone(),
                (_, rule) => Assigned {
                    whole: rule.and_then(|it| it.1.clone()),
                    ..Assigned::default()
                },
            };
            let given = (name.as_ref()).map_or(&object.main, |it| {
                object.targets.get(it).unwrap_or(&nothing)
            });
            let shadings = self.shadings((view, owner), at, default, given);
            let own = shadings.all().filter_map(|it| match it {
                Shading::Effect(usage) => Some(usage),
                _ => None,
            });
            self.views[view]
                .usages
                .extend(std::collections::BTreeSet::from_iter(own));
            self.views[view].objects.push(shadings);
        }
    }

    fn shadings(
        &mut self,
        place: (usize, Option<usize>),
        object: usize,
        default: Assigned,
        given: &Assigned,
    ) -> Shadings {
        let usual = default.whole.unwrap_or(Choice::Plain);
        let mut materials = if given.whole.is_some() {
            BTreeMap::new()
        } else {
            default.materials
        };
        materials.extend(given.materials.clone());
        let whole = match &given.whole {
            Some(choice) => self.shading(place, (object, object), choice),
            None => self.shading(place, (object, place.1.unwrap_or(object)), &usual),
        };
        let materials = materials
            .iter()
            .map(|(&at, it)| (at, self.shading(place, (object, object), it)));
        Shadings {
            whole,
            materials: materials.collect(),
            default: usual,
        }
    }

    /// `chooser` is the object that named the file.
    fn shading(
        &mut self,
        (view, owner): (usize, Option<usize>),
        (object, chooser): (usize, usize),
        choice: &Choice,
    ) -> Shading {
        let path = match choice {
            Choice::Plain => return Shading::Plain,
            Choice::Hidden => return Shading::Hidden,
            Choice::File(path) => Path::new(path),
        };
        let program = self.sources.program(path, chooser);
        let program = program.filter(|it| owner.is_none() || !it.is_around_the_scene());
        match program.and_then(|it| self.usage((view, owner), object, &it)) {
            Some(usage) => Shading::Effect(usage),
            // MMD's colours would be nonsense in a map of depths or normals.
            None if owner.is_some() => Shading::Hidden,
            None => Shading::Plain,
        }
    }

    fn usage(
        &mut self,
        (view, owner): (usize, Option<usize>),
        object: usize,
        program: &Arc<Program>,
    ) -> Option<usize> {
        let mut semantics = program.inputs.iter().map(|it| &it.semantic);
        let asks_for_owner = semantics.any(|it| {
            matches!(
                it,
                Semantic::Control {
                    whose: Whose::OffscreenOwner,
                    ..
                }
            )
        });
        let owner = owner.filter(|_| asks_for_owner);
        let key = hash((
            self.objects[object].id,
            &program.name,
            owner.map(|it| self.objects[it].id),
        ));
        if let Some(&known) = self.by_key.get(&key) {
            return Some(known);
        }
        let is_own_view = |&at: &usize| {
            let parameter = &program.effect.parameters[at];
            let is_borrowed =
                parameter.annotations.0.is_empty() || self.owned.contains(&parameter.name);
            matches!(program.textures[at], Some(Texture::Offscreen(_)))
                && !(parameter.is_shared && is_borrowed)
        };
        let targets = Vec::from_iter((0..program.textures.len()).filter(is_own_view));
        if self.usages.len() == MOST_USAGES || self.views.len() + targets.len() > 1 + MOST_VIEWS {
            let why = format!(
                "the scene would have more than {MOST_VIEWS} offscreen targets or {MOST_USAGES} effects in use. \
                 Take the effect off some models."
            );
            self.refusals
                .insert(object, format!("{}: {why}", program.name));
            return None;
        }
        let (index, mut usage) = (self.usages.len(), bare(key, object, program));
        usage.controls = controls::resolve(program, (object, owner), &self.names, self.sources);
        set_parameters(&mut usage, &self.objects[object]);
        let payer = self.views[view]
            .offscreen
            .as_ref()
            .map_or(index, |it| it.payer);
        for parameter in targets {
            usage.views.push(self.add_view(
                program,
                Offscreen {
                    name: String::new(),
                    owner: index,
                    parameter,
                    payer,
                },
            ));
        }
        self.usages.push(usage);
        self.by_key.insert(key, index);
        Some(index)
    }

    fn add_view(&mut self, program: &Program, mut offscreen: Offscreen) -> usize {
        let declared = &program.effect.parameters[offscreen.parameter];
        self.owned
            .extend(declared.is_shared.then(|| declared.name.clone()));
        let repeats = self.repeats.entry(declared.name.clone()).or_default();
        offscreen.name = match std::mem::replace(repeats, *repeats + 1) {
            0 => declared.name.clone(),
            number => format!("{}({number})", declared.name),
        };
        self.views.push(View {
            offscreen: Some(offscreen),
            objects: Vec::new(),
            usages: Vec::new(),
            is_multisampled: declared
                .annotations
                .number("AntiAlias")
                .is_some_and(|it| it != 0.0),
        });
        self.views.len() - 1
    }
}

fn bare(key: u64, object: usize, program: &Arc<Program>) -> Usage {
    Usage {
        key,
        object,
        program: program.clone(),
        registers: program.effect.registers.clone(),
        controls: Vec::new(),
        resources: Vec::new(),
        views: Vec::new(),
    }
}

fn set_parameters(usage: &mut Usage, object: &Object) {
    for parameter in &usage.program.effect.parameters {
        if let ParameterKind::Numbers { registers, .. } = &parameter.kind
            && let Some(values) = object.parameters.get(&parameter.name)
        {
            let places = usage.registers[registers.start as usize].iter_mut();
            places
                .zip(values)
                .for_each(|(place, &value)| *place = value);
        }
    }
}
