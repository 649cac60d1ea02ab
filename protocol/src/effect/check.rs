//! Checks every index of an effect once, so that the code that runs it can index freely.

use super::EffectFile;
use super::code::{Command, Effect, ParameterKind, Pass, State, StateValue};
use crate::pack::PackError;

impl EffectFile {
    pub fn check(&self) -> Result<(), PackError> {
        let Self { effect, images, .. } = self;
        let is_valid = effect.registers.len() <= 4096
            && effect
                .parameters
                .iter()
                .all(|it| is_parameter(effect, &it.kind))
            && effect.techniques.iter().all(|technique| {
                is_script(effect, &technique.script, technique.passes.len())
                    && technique.passes.iter().all(|pass| is_pass(effect, pass))
            })
            && (images.images.iter()).all(|it| (it.parameter as usize) < effect.parameters.len());
        is_valid.then_some(()).ok_or(PackError::Layout("effect"))
    }
}

fn is_parameter(effect: &Effect, kind: &ParameterKind) -> bool {
    match kind {
        ParameterKind::Numbers { registers, .. } => {
            registers.start < registers.end && registers.end as usize <= effect.registers.len()
        }
        ParameterKind::Sampler {
            texture, states, ..
        } => texture.is_none_or(|it| it < effect.parameters.len()) && are_states(effect, states),
        ParameterKind::Texture | ParameterKind::Text(_) => true,
    }
}

fn are_states(effect: &Effect, states: &[State]) -> bool {
    states.iter().all(|state| match state.value {
        StateValue::Register(register) => (register as usize) < effect.registers.len(),
        StateValue::Numbers(_) => true,
    })
}

fn is_pass(effect: &Effect, pass: &Pass) -> bool {
    is_script(effect, &pass.script, 0)
        && are_states(effect, &pass.states)
        && pass.samplers().all(|it| it < effect.parameters.len())
}

fn is_script(effect: &Effect, script: &[Command], passes: usize) -> bool {
    let is_known = |parameter: usize| parameter < effect.parameters.len();
    script.iter().all(|command| match *command {
        Command::ColourTarget(slot, target) => slot < 4 && target.is_none_or(is_known),
        Command::DepthTarget(target) => target.is_none_or(is_known),
        Command::SetClearColour(it)
        | Command::SetClearDepth(it)
        | Command::SetClearStencil(it)
        | Command::Loop(it)
        | Command::LoopIndex(it) => is_known(it),
        Command::Pass(pass) => pass < passes,
        _ => true,
    })
}
