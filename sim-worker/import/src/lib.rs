//! Model, motion and image files in; packs out.
