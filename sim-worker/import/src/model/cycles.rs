//! Cycles among bones or morphs.

/// The edges to remove so that no cycle is left, each as a node and the number of its edge.
///
/// `edge(node, n)` is where a node's `n`th edge leads, or `None` past its last.
pub(crate) fn closing_edges(
    nodes: usize,
    edge: impl Fn(usize, usize) -> Option<usize>,
) -> Vec<(usize, usize)> {
    #[derive(Clone, Copy, PartialEq)]
    enum Visit {
        Not,
        OnPath,
        Done,
    }
    let mut visits = vec![Visit::Not; nodes];
    let (mut path, mut closing) = (Vec::new(), Vec::new());
    // From the last node, so that the edge that is cut tends to be one that points forwards.
    for start in (0..nodes).rev() {
        if visits[start] == Visit::Not {
            path.push((start, 0));
        }
        while let Some((node, n)) = path.pop() {
            let Some(next) = edge(node, n) else {
                visits[node] = Visit::Done;
                continue;
            };
            visits[node] = Visit::OnPath;
            path.push((node, n + 1));
            match visits[next] {
                Visit::Not => path.push((next, 0)),
                Visit::OnPath => closing.push((node, n)),
                Visit::Done => {}
            }
        }
    }
    closing
}
