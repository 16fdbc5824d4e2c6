//! One trait for all of Rust's integer types.

/// Any of Rust's integer types.
#[diagnostic::on_unimplemented(message = "`{Self}` is not an integer")]
pub trait Integer: Copy {
    /// The value, saturated to `i64::MAX`.
    fn to_i64(self) -> i64;
}

/// Calls a macro with the list of integer types.
macro_rules! with_integer_types {
    ($implement:ident) => {
        $implement!(u8 i8 u16 i16 u32 i32 u64 i64 usize isize);
    };
}
pub(crate) use with_integer_types;

macro_rules! implement_integer {
    ($($integer:ty)*) => {$(
        impl Integer for $integer {
            fn to_i64(self) -> i64 {
                i64::try_from(self).unwrap_or(i64::MAX)
            }
        }
    )*};
}
with_integer_types!(implement_integer);
