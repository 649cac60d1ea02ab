//! The soft bodies at the end of a PMX 2.1 file.

use super::fields::Fields;
use crate::error::Fault;
use crate::limits;
use crate::model::soft::SoftBody;

pub(super) fn read(file: &mut Fields, bodies: &mut Vec<SoftBody>) -> Result<(), Fault> {
    file.section = "soft bodies";
    for _ in 0..file.count(limits::SOFT_BODIES, 0)? {
        let (name, is_rope, material) = (file.name()?, file.get::<u8>()? == 1, file.material()?);
        let (group, mask, flags) = (file.get::<u8>()?, file.get::<u16>()?, file.get::<u8>()?);
        // The reach of bending links, and the number of clusters.
        file.bytes(8)?;
        let [mass, margin] = file.get()?;
        // The model of the air, and Bullet's velocity correction.
        file.bytes(8)?;
        let [
            damping,
            _drag,
            _lift,
            pressure,
            volume,
            friction,
            pose_matching,
        ] = file.get::<[f32; 7]>()?;
        // The hardness of contacts, the settings of clusters, and the counts of passes.
        file.bytes(4 * (4 + 6 + 4))?;
        let [stretch_stiffness, bend_stiffness, _] = file.get::<[f32; 3]>()?;
        let anchors = (0..file.count(limits::VERTICES, 3)?).map(|_| {
            let anchor = (file.body()?, file.vertex()?);
            file.get::<u8>().map(|_| anchor)
        });
        let anchors = anchors.collect::<Result<_, Fault>>()?;
        bodies.push(SoftBody {
            name,
            is_rope,
            material,
            group: u32::from(group) % 16,
            mask: mask.into(),
            mass,
            margin,
            damping,
            friction,
            stretch_stiffness,
            bend_stiffness: if flags & 1 != 0 { bend_stiffness } else { 0.0 },
            keeps_shape: pressure > 0.0 || volume > 0.0 || pose_matching > 0.0,
            anchors,
            pins: file.vertex_list()?,
        });
    }
    Ok(())
}
