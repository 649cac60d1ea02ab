//! Gives each texture of each usage its resource. Those that are `shared` have one between them.

use std::collections::HashMap;

use super::parts::{Resource, Usage};
use crate::hash::hash;
use crate::program::Texture;

pub(super) fn assign(usages: &mut [Usage]) -> Vec<Resource> {
    // Usually only one declaration of a shared texture says what it is like.
    let mut fullest = HashMap::<String, (usize, usize, usize)>::new();
    for (at, usage) in usages.iter().enumerate() {
        for (index, parameter) in usage.program.effect.parameters.iter().enumerate() {
            if parameter.is_shared && usage.program.textures[index].is_some() {
                let own = (parameter.annotations.0.len(), at, index);
                let best = fullest.entry(parameter.name.clone()).or_insert(own);
                *best = if own.0 > best.0 { own } else { *best };
            }
        }
    }
    let (mut resources, mut by_key) = (Vec::new(), HashMap::new());
    for at in 0..usages.len() {
        let program = usages[at].program.clone();
        let own = program
            .effect
            .parameters
            .iter()
            .enumerate()
            .map(|(index, parameter)| {
                program.textures[index]?;
                let (key, declaring, index) =
                    match fullest.get(&parameter.name).filter(|_| parameter.is_shared) {
                        Some(&(_, usage, index)) => {
                            (hash(&parameter.name), &usages[usage].program, index)
                        }
                        None => (hash((usages[at].key, &parameter.name)), &program, index),
                    };
                let resource = match declaring.textures[index]? {
                    Texture::Material(_) => return None,
                    Texture::Image => Resource::Image {
                        program: declaring.clone(),
                        parameter: index,
                    },
                    Texture::Target(shape) | Texture::Offscreen(shape) => {
                        Resource::Target { key, shape }
                    }
                    Texture::Depth => Resource::Depth { key },
                };
                Some(*by_key.entry(key).or_insert_with(|| {
                    resources.push(resource);
                    resources.len() - 1
                }))
            });
        usages[at].resources = own.collect();
    }
    resources
}
