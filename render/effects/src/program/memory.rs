//! Tells whether an effect carries anything over from one frame to the next.

use std::collections::HashSet;

use troupe_protocol::effect::{Command, Effect, ParameterKind, Technique};

/// It does if it reads a target that it draws into, before it has drawn or cleared that.
pub(super) fn keeps_state(effect: &Effect) -> bool {
    let (mut read_early, mut drawn) = (HashSet::new(), HashSet::new());
    for technique in &effect.techniques {
        walk(effect, technique, &mut read_early, &mut drawn);
    }
    let copies = effect
        .parameters
        .iter()
        .filter_map(|it| it.annotations.text("TextureName"));
    read_early
        .extend(copies.filter_map(|name| effect.parameters.iter().position(|it| it.name == name)));
    !read_early.is_disjoint(&drawn)
}

fn walk(
    effect: &Effect,
    technique: &Technique,
    read_early: &mut HashSet<usize>,
    drawn: &mut HashSet<usize>,
) {
    let (mut bound, mut written) = ([None; 4], HashSet::new());
    let commands = technique.script.iter().flat_map(|command| {
        let (pass, script) = match *command {
            Command::Pass(pass) => (
                Some(&technique.passes[pass]),
                &technique.passes[pass].script[..],
            ),
            _ => (None, std::slice::from_ref(command)),
        };
        script.iter().map(move |&it| (it, pass))
    });
    for (command, pass) in commands {
        match (command, pass) {
            (Command::ColourTarget(slot, target), _) => bound[slot as usize] = target,
            (Command::ClearColour | Command::External, _) => {
                written.extend(bound.into_iter().flatten())
            }
            (Command::DrawBuffer | Command::DrawGeometry, Some(pass)) => {
                let textures =
                    pass.samplers()
                        .filter_map(|sampler| match effect.parameters[sampler].kind {
                            ParameterKind::Sampler { texture, .. } => texture,
                            _ => None,
                        });
                // The scene is drawn into an offscreen target before any technique runs.
                let is_old = |it: &usize| {
                    !written.contains(it)
                        && effect.parameters[*it].semantic != "OFFSCREENRENDERTARGET"
                };
                read_early.extend(textures.filter(is_old));
                written.extend(bound.into_iter().flatten());
                drawn.extend(bound.into_iter().flatten());
            }
            _ => {}
        }
    }
}
