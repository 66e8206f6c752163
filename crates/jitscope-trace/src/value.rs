use std::borrow::Cow;

use jitscope_core::event::{CodeAddr, FunctionId, ShapeId};

/// The value of an [`Arg`]. Numbers and borrowed text allocate nothing.
///
/// [`dict!`](super::dict) builds dictionaries, and arrays come from any iterator by `collect`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// No value.
    Null,
    /// True or false.
    Bool(bool),
    /// A signed integer.
    Int(i64),
    /// An unsigned integer.
    Uint(u64),
    /// Any floating-point number, NaN and the infinities included.
    Double(f64),
    /// An address, shown in hexadecimal.
    Pointer(u64),
    /// Text.
    Str(Cow<'a, str>),
    /// A list.
    Array(Vec<Value<'a>>),
    /// Named values, in order.
    Dict(Vec<Arg<'a>>),
}

/// A named value: an argument of an event, or an entry of a [`Value::Dict`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Arg<'a> {
    /// Its name.
    pub name: Cow<'a, str>,
    /// Its value.
    pub value: Value<'a>,
}

impl<'a> Arg<'a> {
    /// Takes borrowed or owned text as the name.
    #[inline]
    pub fn new(name: impl Into<Cow<'a, str>>, value: impl Into<Value<'a>>) -> Self {
        Self { name: name.into(), value: value.into() }
    }
}

macro_rules! into_value {
    ($($($source:ty),* => |$value:ident| $conversion:expr;)*) => {$($(
        impl<'a> From<$source> for Value<'a> {
            #[inline]
            fn from($value: $source) -> Self {
                $conversion
            }
        }
    )*)*};
}

into_value! {
    bool => |value| Self::Bool(value);
    i8, i16, i32, i64, isize => |value| Self::Int(value as i64);
    u8, u16, u32, u64, usize => |value| Self::Uint(value as u64);
    f32, f64 => |value| Self::Double(value as f64);
    &'a str, &'a String, String => |value| Self::Str(value.into());
    Cow<'a, str> => |value| Self::Str(value);
    CodeAddr, FunctionId, ShapeId => |value| Self::Pointer(value.0);
}

impl<T> From<*const T> for Value<'_> {
    fn from(pointer: *const T) -> Self {
        Self::Pointer(pointer.addr() as u64)
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::Null, Into::into)
    }
}

impl<'a, T: Into<Value<'a>>, const N: usize> From<[T; N]> for Value<'a> {
    fn from(items: [T; N]) -> Self {
        items.into_iter().collect()
    }
}

impl<'a, T: Into<Value<'a>>> From<Vec<T>> for Value<'a> {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<'a, T: Into<Value<'a>>> FromIterator<T> for Value<'a> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}

pub(super) mod tag {
    pub const NULL: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const INT: u8 = 2;
    pub const UINT: u8 = 3;
    pub const DOUBLE: u8 = 4;
    pub const POINTER: u8 = 5;
    pub const STR: u8 = 6;
    pub const ARRAY: u8 = 7;
    pub const DICT: u8 = 8;
}
