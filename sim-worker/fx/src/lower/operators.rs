//! Arithmetic that works component by component.

use super::code::Code;
use super::convert::convert;
use super::value::Value;
use crate::error::{Result, fail};
use crate::syntax::tree::Operator;
use crate::types::{Scalar, Type};

/// The type that all operands become: that of the smallest which is no scalar.
pub(super) fn common(operands: &[&Value], least: Scalar) -> Result<Type> {
    let (mut scalar, mut sides) = (least, None::<(usize, usize)>);
    for Value { ty, .. } in operands {
        let Some((own, rows, columns)) = ty.shape() else {
            fail!("expected numbers, but found {ty}");
        };
        scalar = scalar.max(own);
        sides = match sides {
            _ if ty.is_scalar() => sides,
            Some((r, c)) if (r == 1) != (rows == 1) && r * c == rows * columns => sides,
            Some((r, c)) => Some((r.min(rows), c.min(columns))),
            None => Some((rows, columns)),
        };
    }
    let (rows, columns) = sides.unwrap_or((1, 1));
    Ok(Type::numeric(scalar, rows, columns))
}

pub(super) struct Formula<'a> {
    /// WGSL in which `$0` and on are the operands, and `$T` is their type.
    pub wgsl: &'a str,
    pub fold: &'a dyn Fn(&[f64]) -> f64,
    /// The least that the operands become.
    pub operands: Scalar,
    pub is_test: bool,
}

impl Formula<'_> {
    pub fn apply(&self, code: &mut Code, operands: &[&Value]) -> Result<Value> {
        let ty = common(operands, self.operands)?;
        let operands = operands.iter().map(|it| convert(code, it, &ty));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        if let Type::Matrix(rows, columns) = ty {
            let row = |index| {
                let parts = Vec::from_iter(operands.iter().map(|it| it.child(index)));
                let row = self.apply(code, &Vec::from_iter(&parts))?;
                convert(code, &row, &Type::floats(columns))
            };
            return Ok(Value::of_children(
                ty,
                (0..rows).map(row).collect::<Result<_>>()?,
            ));
        }
        let result = if self.is_test {
            Type::Vector(Scalar::Bool, ty.size())
        } else {
            ty.clone()
        };
        if let Some(known) = Option::<Vec<_>>::from_iter(operands.iter().map(Value::known)) {
            let folded = |index| (self.fold)(&Vec::from_iter(known.iter().map(|it| it[index])));
            return Ok(Value::of_numbers(result, (0..ty.size()).map(folded)));
        }
        let mut wgsl = self.wgsl.replace("$T", &ty.wgsl());
        for (index, operand) in operands.iter().enumerate() {
            wgsl = wgsl.replace(&format!("${index}"), &operand.wgsl());
        }
        Ok(code.bind(result, wgsl))
    }
}

/// With one operand or two. `&&` and `||` take no short cut.
pub(super) fn operate(code: &mut Code, operator: Operator, operands: &[&Value]) -> Result<Value> {
    let mark = operator.0;
    let (wgsl, is_test) = match (mark, operands.len()) {
        ("+", 1) => ("$0".into(), false),
        ("-", 1) => ("-$0".into(), false),
        ("!", _) => ("$0 == $T()".into(), true),
        ("&&" | "||", _) => (format!("($0 != $T()) {} ($1 != $T())", &mark[1..]), true),
        ("==" | "!=" | "<" | ">" | "<=" | ">=", _) => (format!("($0 {mark} $1)"), true),
        ("+" | "-" | "*" | "/" | "%", _) => (format!("$0 {mark} $1"), false),
        _ if operands.iter().all(|it| it.known().is_some()) => (String::new(), false),
        _ => fail!("Direct3D 9 has `{mark}` only for constants"),
    };
    let formula = Formula {
        wgsl: &wgsl,
        fold: &|numbers| operator.fold(numbers),
        operands: if matches!(mark, "!" | "&&" | "||") {
            Scalar::Bool
        } else {
            Scalar::Int
        },
        is_test,
    };
    formula.apply(code, operands)
}

/// `?:`, whose condition may be a vector.
pub(super) fn choose(code: &mut Code, [test, first, second]: [&Value; 3]) -> Result<Value> {
    if first.ty.shape().is_none() && first.ty == second.ty && first.ty.size() > 0 {
        let pairs = first.children().zip(second.children());
        let chosen = pairs.map(|(first, second)| choose(code, [test, &first, &second]));
        return Ok(Value::of_children(
            first.ty.clone(),
            chosen.collect::<Result<_>>()?,
        ));
    }
    let test = operate(code, Operator("!"), &[test])?;
    let formula = Formula {
        wgsl: "select($1, $2, $0 != $T())",
        fold: &|it| if it[0] != 0.0 { it[2] } else { it[1] },
        operands: Scalar::Bool,
        is_test: false,
    };
    formula.apply(code, &[&test, first, second])
}
