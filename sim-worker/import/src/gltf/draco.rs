//! Primitives that Draco has compressed.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::json::Json;
use crate::limits;

pub(super) const EXTENSION: &str = "KHR_draco_mesh_compression";

pub(super) struct Decoded(Mesh);

impl Decoded {
    pub fn new(packed: &[u8]) -> Result<Self, String> {
        let ceilings = DecodeLimits::default()
            .with_max_points(limits::VERTICES.most)
            .with_max_faces(limits::INDICES.most / 3)
            .with_max_decoded_bytes(limits::BUFFER_BYTES.most);
        let (mut data, mut mesh) = (
            DecoderBuffer::new(packed).with_limits(ceilings),
            Mesh::new(),
        );
        let decoded = MeshDecoder::new().decode(&mut data, &mut mesh);
        decoded.map_err(|error| limits::shortened(&error.to_string(), limits::NAME_CHARS))?;
        Ok(Self(mesh))
    }

    pub fn vertices(&self) -> usize {
        self.0.num_points()
    }

    /// Three for each triangle.
    pub fn corners(&self) -> Vec<u32> {
        self.0
            .faces()
            .iter()
            .flatten()
            .map(|corner| corner.0)
            .collect()
    }

    /// The numbers of every vertex, and how many each has. Only the accessor knows whether
    /// integers stand for fractions.
    pub fn attribute(&self, id: Json, accessor: Json) -> Option<(Vec<f32>, usize)> {
        let attribute = self.0.attribute_by_unique_id(id.index()? as u32)?;
        let width =
            Some(attribute.num_components().into()).filter(|width| (1..=4).contains(width))?;
        let mut numbers = attribute.read_f32s(self.vertices(), width);
        let whole = match attribute.data_type() {
            DataType::Int8 => Some(127.0),
            DataType::Uint8 => Some(255.0),
            DataType::Int16 => Some(32_767.0),
            DataType::Uint16 => Some(65_535.0),
            _ => None,
        };
        if let Some(whole) = whole.filter(|_| accessor.get("normalized").is_true()) {
            numbers
                .iter_mut()
                .for_each(|number| *number = f32::max(*number / whole, -1.0));
        }
        Some((numbers, width))
    }
}
