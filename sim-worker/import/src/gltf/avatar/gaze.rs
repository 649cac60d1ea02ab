//! How an avatar's eyes follow a gaze.

use troupe_protocol::pack::{LookAt, LookCurve};

use super::{Avatar, Json};

/// A curve may overshoot its range, but only this many times.
const FURTHEST: f32 = 10.0;

/// With no curves, if all are straight.
pub(super) fn look_at(avatar: Avatar) -> Option<(LookAt, Vec<LookCurve>)> {
    let (look, prefix, keys) = match avatar {
        Avatar::Old(vrm) => (vrm.get("firstPerson"), "lookAt", ["xRange", "yRange"]),
        Avatar::New(vrm) => (
            vrm.get("lookAt"),
            "rangeMap",
            ["inputMaxValue", "outputScale"],
        ),
    };
    let kind = look.get("type").or(look.get("lookAtTypeName")).text();
    let turns_bones = !matches!(kind, "expression" | "BlendShape");
    let maps = [
        "HorizontalInner",
        "HorizontalOuter",
        "VerticalDown",
        "VerticalUp",
    ];
    let maps = maps.map(|map| look.get(&format!("{prefix}{map}")));
    let usual = if turns_bones { 10.0 } else { 1.0 };
    let [inner, outer, down, up] = maps.map(|map| {
        [
            map.get(keys[0]).number(90.0),
            map.get(keys[1]).number(usual),
        ]
    });
    let look_at = LookAt {
        turns_bones: turns_bones.into(),
        inner,
        outer,
        down,
        up,
    };
    let curves = maps.map(|map| curve(map.get("curve")));
    let is_straight = |curve: &LookCurve| {
        (curve.iter().zip(straight())).all(|(own, share)| (own - share).abs() < 1e-4)
    };
    let bent = !curves.iter().all(is_straight);
    look.exists()
        .then(|| (look_at, if bent { curves.into() } else { Vec::new() }))
}

fn straight() -> LookCurve {
    let steps = LookCurve::default().len() - 1;
    std::array::from_fn(|step| step as f32 / steps as f32)
}

/// VRM 0.x lists the keys of a cubic: a place, a value, and the slopes before and after it.
fn curve(numbers: Json) -> LookCurve {
    let numbers: Vec<_> = numbers.items().map(|number| number.number(0.0)).collect();
    let keys = numbers.as_chunks::<4>().0;
    let Some(last) = keys.last() else {
        return straight();
    };
    let value_at = |place: f32| match keys.iter().position(|key| key[0] > place) {
        None => last[1],
        Some(0) => keys[0][1],
        Some(next) => {
            let ([start, from, _, leaving], [end, to, arriving, _]) = (keys[next - 1], keys[next]);
            let t = (place - start) / (end - start);
            let bow = (end - start) * t * (1.0 - t) * (leaving * (1.0 - t) - arriving * t);
            from + (to - from) * t * t * (3.0 - 2.0 * t) + bow
        }
    };
    straight().map(|place| value_at(place).clamp(-FURTHEST, FURTHEST))
}
