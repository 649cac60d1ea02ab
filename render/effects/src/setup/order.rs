//! The order in which offscreen targets are drawn: each after those that it reads.

use std::collections::BTreeSet;

use troupe_protocol::effect::{Command, ParameterKind};

use super::parts::{MAIN, Usage, View};

pub(super) fn of(views: &[View], usages: &[Usage]) -> Vec<usize> {
    let mut walk = Walk {
        views,
        usages,
        written: views.iter().map(|view| written(view, usages)).collect(),
        is_seen: vec![false; views.len()],
        order: Vec::new(),
    };
    walk.visit(MAIN);
    walk.order.pop();
    walk.order
}

struct Walk<'a> {
    views: &'a [View],
    usages: &'a [Usage],
    /// The resources that each view draws into.
    written: Vec<BTreeSet<usize>>,
    is_seen: Vec<bool>,
    order: Vec<usize>,
}

impl Walk<'_> {
    /// In a circle, the view that comes first reads what the last frame left.
    fn visit(&mut self, view: usize) {
        if std::mem::replace(&mut self.is_seen[view], true) {
            return;
        }
        let usages = Vec::from_iter(self.views[view].usages.iter().map(|&it| &self.usages[it]));
        // Effects count on MME drawing the target that is declared last first.
        for &own in usages.iter().flat_map(|it| it.views.iter().rev()) {
            self.visit(own);
        }
        let read = BTreeSet::from_iter(usages.into_iter().flat_map(read));
        for other in (MAIN + 1..self.views.len()).rev() {
            if !self.written[other].is_disjoint(&read) {
                self.visit(other);
            }
        }
        self.order.push(view);
    }
}

fn written(view: &View, usages: &[Usage]) -> BTreeSet<usize> {
    let own = view
        .offscreen
        .iter()
        .filter_map(|it| usages[it.owner].resources[it.parameter]);
    let by_scripts = view.usages.iter().map(|&it| &usages[it]).flat_map(|usage| {
        usage
            .program
            .commands()
            .filter_map(|command| match command {
                Command::ColourTarget(_, target) => usage.resources[target?],
                _ => None,
            })
    });
    own.chain(by_scripts).collect()
}

fn read(usage: &Usage) -> impl Iterator<Item = usize> {
    let shaders = usage
        .program
        .code
        .iter()
        .flatten()
        .flatten()
        .flat_map(|it| &it.shaders);
    shaders
        .flat_map(|it| &it.samplers)
        .filter_map(
            |&(sampler, _)| match usage.program.effect.parameters[sampler].kind {
                ParameterKind::Sampler { texture, .. } => usage.resources[texture?],
                _ => None,
            },
        )
}
