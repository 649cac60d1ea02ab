use std::array::from_fn;

use troupe_lanes::{
    Block, InstructionSet, Kernel, LANES, Mask, Quat, Real, Vec3, Wide, acos, asin, atan2, sin_cos,
};

const AWKWARD: [f32; 16] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.3,
    -2.5,
    3.5,
    1e-40,
    -1e-20,
    1e20,
    777.7,
    0.999_99,
    f32::MAX,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
];

#[inline(always)]
fn everything<F: Real>(a: F, b: F) -> [F; 20] {
    let turned = Quat::new(a, b, F::one(), a)
        .normalize()
        .rotate(Vec3::new(b, a, b));
    [
        a + b,
        a - b,
        a * b,
        a / b,
        -a,
        a.sqrt(),
        a.abs(),
        a.at_most(b),
        a.at_least(b),
        a.times_sign_of(b),
        a.nearest_whole(),
        a.only(a.less(b) | a.equal(b)),
        F::select(!a.less_or_equal(b) & b.equal(b), a, b),
        sin_cos(a).0,
        sin_cos(a).1,
        atan2(a, b),
        asin(a),
        acos(a),
        turned.x,
        turned.z,
    ]
}

struct Everything(Block, Block);

impl Kernel for Everything {
    type Output = ([Block; 20], u8);

    #[inline(always)]
    fn run<F: Wide>(self) -> Self::Output {
        let (a, b) = (F::load(&self.0), F::load(&self.1));
        (everything(a, b).map(F::store), a.less(b).bits())
    }
}

#[test]
fn every_lane_of_every_instruction_set_has_the_scalar_bits() {
    for set in InstructionSet::available() {
        for a in AWKWARD {
            for &b in AWKWARD.as_chunks::<LANES>().0 {
                let (blocks, less) = set.run(Everything(Block([a; LANES]), Block(b)));
                for (lane, b) in b.into_iter().enumerate() {
                    assert_eq!(less >> lane & 1 == 1, a < b);
                    for (index, scalar) in everything(a, b).into_iter().enumerate() {
                        let wide = blocks[index][lane];
                        assert!(
                            wide.to_bits() == scalar.to_bits() || wide.is_nan() && scalar.is_nan(),
                            "{}: result {index} of {a} and {b} is {wide}, not {scalar}",
                            set.name()
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn rows_become_columns_and_come_back() {
    struct Transpose;
    impl Kernel for Transpose {
        type Output = ();

        fn run<F: Wide>(self) {
            let rows: [[f32; 4]; LANES] =
                from_fn(|row| from_fn(|column| (row * 4 + column) as f32));
            let columns = F::from_rows(rows.each_ref());
            for (column, values) in columns.into_iter().enumerate() {
                assert_eq!(values.store().0, rows.map(|row| row[column]));
            }
            assert_eq!(F::to_rows(columns), rows);
        }
    }
    InstructionSet::available().for_each(|set| set.run(Transpose));
}

#[test]
fn trigonometry_is_accurate() {
    let near = |found: f32, exact: f64| {
        assert!(
            (f64::from(found) - exact).abs() < 4e-7,
            "{found} is not {exact}"
        )
    };
    for step in -20_000..=20_000 {
        let (angle, unit) = (step as f32 * 0.0137, step as f32 / 20_000.0);
        let (sin, cos) = sin_cos(angle);
        near(sin, f64::from(angle).sin());
        near(cos, f64::from(angle).cos());
        near(atan2(sin, cos), f64::from(sin).atan2(cos.into()));
        near(asin(unit), f64::from(unit).asin());
        near(acos(unit), f64::from(unit).acos());
    }
    assert_eq!([atan2(0.0_f32, 0.0), acos(1.5)], [0.0; 2]);
}

#[test]
fn quaternions_compose_as_their_matrices_do() {
    let a = Quat::new(0.1_f32, -0.7, 0.3, 0.5).normalize();
    let b = Quat::new(0.9, 0.2, -0.4, 0.1).normalize();
    let point = Vec3::new(1.0, 2.0, 3.0);
    let turned = (a * b).rotate(point);
    assert!((turned - a.to_matrix().apply(b.to_matrix().apply(point))).length() < 1e-5);
    assert!((point - (a * b).to_matrix().apply_transposed(turned)).length() < 1e-5);
}
