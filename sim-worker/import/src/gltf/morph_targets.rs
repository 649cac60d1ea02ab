//! Matches the morph targets of a mesh's primitives to one list of morphs.
//!
//! glTF wants the same targets on every primitive of a mesh. Exporters also put them only on the
//! primitives that they move, or only on the first of those that share their vertices.

use std::collections::HashMap;

use super::json::Json;

pub(super) struct MeshTargets<'a> {
    /// Of each morph. It is empty where the file gives none.
    pub names: Vec<&'a str>,
    /// For each primitive: the primitive whose targets it takes, which is usually itself.
    donors: Vec<usize>,
    /// For each primitive: its own targets, each with its morph.
    targets: Vec<Vec<(usize, Json<'a>)>>,
}

impl<'a> MeshTargets<'a> {
    pub fn new(mesh: Json<'a>) -> Self {
        let primitives = Vec::from_iter(mesh.get("primitives").items());
        let count = |primitive: usize| primitives[primitive].get("targets").items().len();
        let fullest = (0..primitives.len()).rev().max_by_key(|&at| count(at));
        let mut names = fullest.map_or(Vec::new(), |at| own_names(primitives[at]));
        let most = names.len();
        let mut by_name = HashMap::new();
        for (morph, name) in names.iter_mut().enumerate() {
            let in_mesh = mesh.get("extras").get("targetNames").at(morph).text();
            by_name.entry(*name).or_insert(morph);
            if !in_mesh.is_empty() {
                *name = in_mesh;
            }
        }

        let mut morphs_of = |primitive: Json<'a>| {
            let own = own_names(primitive);
            let mut distinct = own.clone();
            distinct.sort_unstable();
            distinct.dedup();
            let is_named = distinct.len() == own.len() && !own.contains(&"");
            // A whole list under other names is in the order that glTF asks for.
            let is_whole = own.len() == most && !own.iter().all(|it| by_name.contains_key(it));
            if !is_named || is_whole {
                return Vec::from_iter(0..own.len());
            }
            Vec::from_iter(own.into_iter().map(|name| {
                *by_name.entry(name).or_insert_with(|| {
                    names.push(name);
                    names.len() - 1
                })
            }))
        };
        let targets = Vec::from_iter(primitives.iter().map(|&primitive| {
            let morphs = morphs_of(primitive).into_iter();
            morphs.zip(primitive.get("targets").items()).collect()
        }));

        // Triangles that stayed behind while their shared vertices moved would tear the surface.
        let positions = |at: usize| primitives[at].get("attributes").get("POSITION").index();
        let mut fullest_over = HashMap::new();
        for at in 0..primitives.len() {
            let best = fullest_over.entry(positions(at)).or_insert(at);
            if count(at) > count(*best) {
                *best = at;
            }
        }
        let donor = |at| match count(at) {
            0 => fullest_over[&positions(at)],
            _ => at,
        };
        Self {
            donors: (0..primitives.len()).map(donor).collect(),
            names,
            targets,
        }
    }

    /// The targets that move a primitive, each with its place among the mesh's morphs.
    pub fn of(&self, primitive: usize) -> &[(usize, Json<'a>)] {
        &self.targets[self.donors[primitive]]
    }
}

/// One for each target. Early versions of UniVRM name them inside the targets.
fn own_names(primitive: Json<'_>) -> Vec<&str> {
    let listed = primitive.get("extras").get("targetNames");
    let targets = primitive.get("targets").items().enumerate();
    Vec::from_iter(targets.map(|(at, it)| listed.at(at).or(it.get("extras").get("name")).text()))
}
