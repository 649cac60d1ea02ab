//! The built-in dancers, and writers of PMX, VMD and glTF.
//!
//! The demo is made of real files, generated on request and loaded like any others.

mod bytes;
mod cast;
pub mod costly;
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
    let of_cast =
        (cast::CAST.iter()).flat_map(|it| ["pmx", "vmd"].map(|kind| format!("{}.{kind}", it.name)));
    let names = ["stage.pmx".into(), "sky.png".into()]
        .into_iter()
        .chain(of_cast);
    names.flat_map(|name| files_for(&name)).collect()
}

/// One of [`files`], with those that are made along with it.
pub fn files_for(name: &str) -> Vec<(String, Vec<u8>)> {
    // A model's pictures are named after it.
    let owner = name.split(['.', '-']).next().unwrap_or_default();
    let alone = |extension, bytes| vec![(format!("{owner}.{extension}"), bytes)];
    match cast::CAST.iter().find(|design| design.name == owner) {
        Some(design) if name.ends_with(".vmd") => alone("vmd", dance::motion(design).to_bytes()),
        Some(design) => figure::files(design),
        None if owner == "stage" => stage::files(),
        None if owner == "sky" => alone("png", stage::backdrop()),
        None => Vec::new(),
    }
}
