//! The built-in dancers, and writers of PMX, VMD and glTF.
//!
//! The demo is made of real files, generated on request and loaded like any others.

mod bytes;
mod cast;
mod dance;
mod figure;
pub mod gltf;
mod kit;
mod mesh;
mod paint;
pub mod pmx;
mod stage;
pub mod vmd;

/// A scene file whose paths are names from [`files`].
pub const SCENE: &str = include_str!("scene.toml");

/// The name of the lead dancer's model among [`files`].
pub const DANCER: &str = "poppy.pmx";

/// The name of [`DANCER`]'s motion among [`files`].
pub const DANCE: &str = "poppy.vmd";

/// The name and bytes of every model, motion and picture of the demo, all for one folder.
pub fn files() -> Vec<(String, Vec<u8>)> {
    let mut files = stage::files();
    for design in &cast::CAST {
        files.extend(figure::files(design));
        files.push((
            format!("{}.vmd", design.name),
            dance::motion(design).to_bytes(),
        ));
    }
    files
}
