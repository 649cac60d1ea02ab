//! What a project needs to know of a model, in the order of the model's own file.

use troupe_protocol::pack::Span;

use super::Draft;

#[derive(Default)]
pub(crate) struct Outline {
    pub bones: Vec<String>,
    pub morphs: Vec<String>,
    /// The goal of each IK chain.
    pub goals: Vec<u32>,
    /// The bones that most of the mesh hangs from, each with its place at rest.
    pub trunk: Vec<(usize, [f32; 3])>,
}

impl Outline {
    pub fn of(draft: &Draft) -> Self {
        let (bones, vertices) = (&draft.skeleton.bones, &draft.geometry.vertices);
        let name = |span: Span| span.text(&draft.text).to_owned();
        let mut own = vec![0; bones.len()];
        for vertex in vertices {
            if let Some(count) = own.get_mut(usize::from(vertex.joints[0])) {
                *count += 1;
            }
        }
        let mut carried = vec![0; bones.len()];
        for (bone, count) in own.into_iter().enumerate().filter(|it| it.1 > 0) {
            let parent =
                |&at: &usize| Some(bones[at].parent as usize).filter(|&it| it < bones.len());
            // Parents may still form a circle.
            for at in std::iter::successors(Some(bone), parent).take(256) {
                carried[at] += count;
            }
        }
        let trunk = (0..bones.len()).filter(|&at| 2 * carried[at] >= vertices.len());
        Self {
            bones: bones.iter().map(|it| name(it.name)).collect(),
            morphs: draft.morphs.iter().map(|it| name(it.name)).collect(),
            goals: draft.skeleton.iks.iter().map(|it| it.bone).collect(),
            trunk: trunk.map(|at| (at, bones[at].position)).collect(),
        }
    }
}
