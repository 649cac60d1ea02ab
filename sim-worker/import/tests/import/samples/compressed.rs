//! One glTF square, plain and under each kind of compression.

use bytemuck::cast_slice;
use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder,
    PointAttribute,
};
use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::json;
use troupe_demo::gltf::File;

const POSITIONS: [[f32; 3]; 4] = [
    [0.0, 0.0, 0.0],
    [1.0, 0.0, 0.0],
    [1.0, 2.0, 0.0],
    [0.0, 2.0, 0.5],
];
const NORMALS: [[i8; 4]; 4] = [
    [0, 0, 127, 0],
    [127, 0, 0, 0],
    [0, -127, 0, 0],
    [0, 0, -127, 0],
];
const UVS: [[u16; 2]; 4] = [[0, 0], [65_535, 0], [65_535, 30_000], [0, 30_000]];
const CORNERS: [u32; 6] = [0, 1, 2, 0, 2, 3];

/// Its views and accessors are of positions, normals, UVs and corners, in that order.
pub fn plain() -> File {
    let mut file = File::default();
    let attributes = json!({
        "POSITION": file.floats(&POSITIONS),
        "NORMAL": file.accessor(5120, &NORMALS),
        "TEXCOORD_0": file.accessor(5123, &UVS),
    });
    let indices = file.accessor(5123, &CORNERS.map(|corner| [corner as u16]));
    file.json["bufferViews"][1]["byteStride"] = 4.into();
    file.json["accessors"][1]["type"] = "VEC3".into();
    for accessor in [1, 2] {
        file.json["accessors"][accessor]["normalized"] = true.into();
    }
    file.add(
        "meshes",
        json!({"primitives": [{"attributes": attributes, "indices": indices}]}),
    );
    file.node(None, json!({"mesh": 0}));
    file
}

fn requiring(extension: &str) -> File {
    let mut file = plain();
    file.buffer.clear();
    file.json["extensionsUsed"] = json!([extension]);
    file.json["extensionsRequired"] = json!([extension]);
    file
}

pub fn draco() -> File {
    use GeometryAttributeType::{Generic, Position, TexCoord};
    let mut mesh = Mesh::new();
    let normals = NORMALS.map(|[x, y, z, _]| [x, y, z]);
    let attributes: [(_, _, _, &[u8]); 3] = [
        (Position, 3, DataType::Float32, cast_slice(&POSITIONS)),
        (Generic, 3, DataType::Int8, cast_slice(&normals)),
        (TexCoord, 2, DataType::Uint16, cast_slice(&UVS)),
    ];
    for (usage, width, number, bytes) in attributes {
        let mut attribute = PointAttribute::new();
        attribute.init(usage, width, number, false, 4);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    for &corners in CORNERS.as_chunks::<3>().0 {
        mesh.add_face(corners.map(Into::into));
    }
    let (mut encoder, mut packed) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut packed).unwrap();

    let name = "KHR_draco_mesh_compression";
    let mut file = requiring(name);
    for accessor in file.json["accessors"].as_array_mut().unwrap() {
        accessor.as_object_mut().unwrap().remove("bufferView");
    }
    let ids = json!({"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2});
    let extension = json!({"bufferView": file.view(packed.data()), "attributes": ids});
    file.json["meshes"][0]["primitives"][0]["extensions"] = json!({name: extension});
    file
}

/// `index_mode` is `TRIANGLES` or `INDICES`.
pub fn meshopt(name: &str, index_mode: &str) -> File {
    let mut file = requiring(name);
    let mut normals = [0; 16];
    let directions = NORMALS.map(|normal| normal.map(|part| f32::from(part) / 127.0));
    vertexfilter::encode_filter_oct8(&mut normals, 8, directions.as_flattened());
    let views: [(&[u8], _, _, _); 4] = [
        (cast_slice(&POSITIONS), 4, "ATTRIBUTES", "NONE"),
        (cast_slice(&normals), 4, "ATTRIBUTES", "OCTAHEDRAL"),
        (cast_slice(&UVS), 4, "ATTRIBUTES", "NONE"),
        (&[0; 12], 6, index_mode, "NONE"),
    ];
    for (view, (bytes, count, mode, filter)) in views.into_iter().enumerate() {
        let (mut packed, stride) = ([0; 1000], bytes.len() / count);
        let length = match mode {
            "TRIANGLES" => indexcodec::encode_index_buffer(&mut packed, &CORNERS),
            "INDICES" => indexcodec::encode_index_sequence(&mut packed, &CORNERS),
            _ => vertexcodec::encode_vertex_buffer(&mut packed, bytes, count, stride),
        };
        let view = &mut file.json["bufferViews"][view];
        view["buffer"] = 1.into();
        view["extensions"] = json!({name: {
            "buffer": 0, "byteOffset": file.buffer.len(), "byteLength": length,
            "count": count, "byteStride": stride, "mode": mode, "filter": filter,
        }});
        file.buffer.extend(&packed[..length]);
    }
    file
}
