//! From the items of a file to an effect.

mod annotations;
mod declarations;
mod techniques;

use troupe_protocol::effect::Effect;

use self::declarations::Declarations;
use crate::error::Result;
use crate::limits;
use crate::syntax::tree::{File, Item};

pub(crate) fn effect(File { items, assigned }: &File) -> Result<Effect> {
    let (mut declared, mut written, mut passes) = (Declarations::default(), Vec::new(), 0);
    declared.assigned.clone_from(assigned);
    for item in items {
        let (at, added) = match item {
            Item::Struct(name, members) => {
                let at = members.first().map(|it| it.at).unwrap_or_default();
                (at, declared.add_struct(name, members))
            }
            Item::Typedef(alias) => (alias.at, declared.add_alias(alias)),
            Item::Variable(variable) => (variable.at, declared.add_variable(variable)),
            Item::Function(function) => (function.head.at, declared.add_function(function)),
            Item::Technique(technique) => {
                written.push(technique);
                passes += technique.passes.len().max(1);
                (technique.at, limits::PASSES.check(passes))
            }
        };
        added.map_err(|fault| fault.or_at(at))?;
    }
    let techniques = written
        .iter()
        .map(|it| techniques::technique(&declared, it));
    Ok(Effect {
        techniques: techniques.collect::<Result<_>>()?,
        parameters: declared.parameters,
        registers: declared.globals.registers,
    })
}
