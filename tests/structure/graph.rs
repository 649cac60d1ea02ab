//! Circles in a directed graph.

use std::collections::{BTreeMap, BTreeSet};

/// Each largest set of nodes that all lead to one another.
pub fn circles<T: Ord>(edges: &BTreeMap<T, BTreeSet<T>>) -> BTreeSet<BTreeSet<&T>> {
    let reach = BTreeMap::from_iter(edges.keys().map(|node| (node, reachable(edges, node))));
    let circle = |(node, reached): (&&T, &BTreeSet<_>)| {
        let leads_back = |other: &&T| reach.get(other).is_some_and(|it| it.contains(node));
        BTreeSet::from_iter(reached.iter().copied().filter(leads_back))
    };
    reach
        .iter()
        .map(circle)
        .filter(|it| !it.is_empty())
        .collect()
}

fn reachable<'a, T: Ord>(edges: &'a BTreeMap<T, BTreeSet<T>>, start: &'a T) -> BTreeSet<&'a T> {
    let (mut reached, mut waiting) = (BTreeSet::new(), vec![start]);
    while let Some(node) = waiting.pop() {
        let next = edges.get(node).into_iter().flatten();
        waiting.extend(next.filter(|&next| reached.insert(next)));
    }
    reached
}
