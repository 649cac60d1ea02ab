//! One accessory in each form of X.

use flate2::{Compress, Compression, FlushCompress};

use super::{Writer, shift_jis};

/// A quad and a triangle in a moved frame, with a material by reference and one in place.
pub const TEXT: &str = r#"xof 0302txt 0064
template Vector {
 <3D82AB5E-62DA-11cf-AB39-0020AF71E433>
 FLOAT x ;
}
// マイク
Material 赤 { 1 ; 0 ; 0 ; 0.5 ;; 5 ; 0.1 ; 0.2 ; 0.3 ;; 0.4 ; 0.5 ; 0.6 ;; }
Frame Root {
 FrameTransformMatrix { 1,0,0,0, 0,1,0,0, 0,0,1,0, 0,2,0,1 ;; }
 Mesh {
  4; 0;0;0;, 0;1;0;, 1;1;0;, 1;0;0;;
  2; 4;0,1,2,3;, 3;2,1,0;;
  MeshNormals { 2; 0;0;-1;, 0;0;1;; 2; 4;0,0,0,0;, 3;1,1,1;; }
  MeshTextureCoords { 4; 0;1;, 0;0;, 1;0;, 1;1;; }
  MeshMaterialList {
   2; 2; 1, 0;;
   { 赤 }
   Material { 1;1;1;1;; 0; 0;0;0;; 0;0;0;; TextureFilename { "a.png*b.sph" ; } }
  }
 }
}
"#;

/// [`TEXT`], token for token.
pub fn binary(wide_floats: bool) -> Vec<u8> {
    let mut out = Writer::default();
    out.raw(if wide_floats {
        b"xof 0302bin 0064"
    } else {
        b"xof 0302bin 0032"
    });
    let words = TEXT.lines().skip(1).filter(|line| !line.starts_with("//"));
    for word in words.flat_map(|line| line.split([' ', ',', ';'])) {
        match (word, word.parse::<u32>(), word.parse::<f64>()) {
            ("", ..) => out.put(20u16),
            ("{", ..) => out.put(10u16),
            ("}", ..) => out.put(11u16),
            ("template", ..) => out.put(31u16),
            ("FLOAT", ..) => out.put(42u16),
            _ if word.starts_with('<') => out.put(5u16).put([11u16; 8]),
            (_, Ok(integer), _) => out.put(6u16).put([1, integer]),
            (.., Ok(float)) if wide_floats => out.put(7u16).put(1u32).put(float),
            (.., Ok(float)) => out.put(7u16).put(1u32).put(float as f32),
            _ => {
                let bytes = shift_jis(word.trim_matches('"'));
                let code: u16 = if word.starts_with('"') { 2 } else { 1 };
                out.put(code).put(bytes.len() as u32).raw(&bytes)
            }
        };
    }
    out.0
}

/// In blocks small enough that each refers back to those before it.
pub fn compressed(plain: &[u8]) -> Vec<u8> {
    let (header, data) = plain.split_at(16);
    let mut out = Writer::default();
    out.raw(&header[..9]).raw(b"zip").raw(&header[12..]);
    out.put(plain.len() as u32);
    for (number, block) in data.chunks(200).enumerate() {
        let (mut deflater, mut packed) = (Compress::new(Compression::best(), false), Vec::new());
        packed.reserve(1000);
        deflater.set_dictionary(&data[..200 * number]).unwrap();
        deflater
            .compress_vec(block, &mut packed, FlushCompress::Finish)
            .unwrap();
        out.put([block.len() as u16, packed.len() as u16 + 2]);
        out.raw(b"CK").raw(&packed);
    }
    out.0
}
