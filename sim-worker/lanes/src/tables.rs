//! Macros that write the methods of an instruction set from a table.
//!
//! Each row names a method, its second operand if it has one, and the operation on one lane or one
//! register. `$apply` is the set's own macro, which takes that operation to all eight lanes.

macro_rules! methods {
    ($result:ident by $apply:ident: $($method:ident($($other:ident)?) $operation:expr),*) => {$(
        #[inline(always)]
        fn $method(self $(, $other: Self)?) -> $result {
            $apply!($operation, self $(, $other)?)
        }
    )*};
}

macro_rules! operators {
    ($type:ident by $apply:ident: $($trait:ident $method:ident($($other:ident)?) $operation:expr),*) => {$(
        impl $trait for $type {
            type Output = Self;
            $crate::tables::methods!(Self by $apply: $method($($other)?) $operation);
        }
    )*};
}

pub(crate) use {methods, operators};
