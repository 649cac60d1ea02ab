//! Packets as each tracker's published format has them.

/// Of a face whose head is turned so many degrees to its left, with its jaw that far open and its left eye shut.
pub fn face(kind: &str, yaw: f32, jaw: f32) -> Vec<u8> {
    match kind {
        "ifacialmocap" => format!("eyeBlink_L&100|hapihapi&7|jawOpen-{}|=head#0.0,{yaw},0.0,-0.03,0.1,-0.6|rightEye#6.0,2.4,0.2|leftEye#6.0,-1.6,-0.1|", jaw * 100.0).into(),
        "vtubestudio" => {
            let (shapes, yaw) = (format!(r#"{{"k":"EyeBlinkLeft","v":1}},{{"k":"JawOpen","v":{jaw}}}"#), yaw.rem_euclid(360.0));
            format!(r#"{{"Timestamp":1,"Hotkey":-1,"FaceFound":true,"Rotation":{{"x":{yaw},"y":0,"z":0}},"BlendShapes":[{shapes}]}}"#).into()
        }
        "livelinkface" => {
            let mut numbers = [0.0_f32; 61];
            (numbers[0], numbers[17], numbers[52]) = (1.0, jaw, yaw.to_radians());
            [&b"\x06\0\0\0\x02id\0\0\0\x05phone"[..], &[0; 16], &[61], numbers.map(f32::to_be_bytes).as_flattened()].concat()
        }
        "openseeface" => {
            let floats = |all: &[f32]| Vec::from_iter(all.iter().flat_map(|it| it.to_le_bytes()));
            let mut features = [0.0; 14];
            features[12] = jaw / 0.7;
            let (eyes, pose) = (floats(&[640.0, 480.0, 1.0, 0.0]), floats(&[0.0, 0.0, 0.0, 0.0, 1.0, 180.0, -yaw, 90.0, 0.0, 0.0, 0.0]));
            [vec![0; 12], eyes, vec![1], pose, floats(&[0.0; 68 * 3 + 70 * 3]), floats(&features)].concat()
        }
        _ => panic!("{kind} tracks no face"),
    }
}

pub const FACES: [&str; 4] = ["ifacialmocap", "vtubestudio", "livelinkface", "openseeface"];

fn chunk(tag: &str, content: &[u8]) -> Vec<u8> {
    [
        &(content.len() as u32).to_le_bytes(),
        tag.as_bytes(),
        content,
    ]
    .concat()
}

/// Its skeleton and a frame, in which the head is turned so many degrees to its left, and the hips are at
/// half their height.
pub fn mocopi(yaw: f32) -> [Vec<u8>; 2] {
    let (sin, cos) = (yaw.to_radians() / 2.0).sin_cos();
    let bones = |tag: &str, hips: f32| {
        Vec::from_iter((0..27_u16).flat_map(|bone| {
            let [y, w] = if bone == 10 { [sin, cos] } else { [0.0, 1.0] };
            let numbers = [0.0, y, 0.0, w, 0.0, if bone == 0 { hips } else { 0.1 }, 0.0]
                .map(f32::to_le_bytes);
            chunk(
                tag,
                &[
                    chunk("bnid", &bone.to_le_bytes()),
                    chunk("tran", numbers.as_flattened()),
                ]
                .concat(),
            )
        }))
    };
    let frame = [chunk("fnum", &[0; 4]), chunk("btrs", &bones("btdt", 0.5))].concat();
    [
        chunk("skdf", &chunk("bons", &bones("bndt", 1.0))),
        chunk("fram", &frame),
    ]
    .map(|it| [chunk("head", b"....."), chunk("sndf", b""), it].concat())
}
