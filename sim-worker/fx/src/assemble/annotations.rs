//! The values of annotations.

use troupe_protocol::effect::{Annotation, Annotations};

use crate::lower::{Form, Globals, Needs, Scope, lower};
use crate::syntax::tree::Variable;

/// Their declared types are often wrong, so only values count, and one that is no constant is left out.
pub(super) fn of(globals: &Globals, written: &[Variable]) -> Annotations {
    let annotation = |it: &Variable| {
        let value = lower(
            &mut Scope::new(globals, &mut Needs::default()),
            it.value.as_ref()?,
        );
        let value = match value.ok()?.form {
            Form::Text(text) => Annotation::Text(text.to_string()),
            Form::Known(numbers) => {
                Annotation::Numbers(numbers.iter().map(|&it| it as f32).collect())
            }
            _ => return None,
        };
        Some((it.name.to_ascii_lowercase(), value))
    };
    Annotations(written.iter().filter_map(annotation).collect())
}
