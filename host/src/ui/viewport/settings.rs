//! How the user looks at the show. None of it is in the scene.

use super::orbit::Orbit;
use crate::ui::action::Pick;

#[derive(Default)]
pub struct ViewSettings {
    pub orbit: Orbit,
    pub pick: Pick,
    pub bones: bool,
    pub bodies: bool,
    /// The picture has the shape that the export will have.
    pub export_frame: bool,
}
