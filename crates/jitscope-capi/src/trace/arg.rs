//! The arguments of trace events.

use jitscope::trace::{Arg, Value};

use crate::foreign::{Growable, JitscopeText, Texts, growable, read_all};
use crate::status::{Error, JITSCOPE_BAD_LENGTH, Result};

/// An argument with no value.
pub const JITSCOPE_ARG_NULL: u64 = 0;
/// `integer` is 0 or 1.
pub const JITSCOPE_ARG_BOOL: u64 = 1;
/// `integer` is signed.
pub const JITSCOPE_ARG_INT: u64 = 2;
/// `integer` holds the bits of an unsigned number.
pub const JITSCOPE_ARG_UINT: u64 = 3;
/// `integer` holds an address.
pub const JITSCOPE_ARG_POINTER: u64 = 4;
/// The value is `real`.
pub const JITSCOPE_ARG_DOUBLE: u64 = 5;
/// The value is `text`.
pub const JITSCOPE_ARG_TEXT: u64 = 6;
/// The value is `items`, without their names.
pub const JITSCOPE_ARG_LIST: u64 = 7;
/// The value is `items`, with their names.
pub const JITSCOPE_ARG_DICT: u64 = 8;

/// It also ends a list that holds itself.
const MAX_DEPTH: usize = 32;

/// A named value. Lists and dictionaries nest up to 32 deep.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeArg {
    pub size: usize,
    pub name: JitscopeText,
    /// A JITSCOPE_ARG_ constant.
    pub kind: u64,
    pub integer: i64,
    pub real: f64,
    pub text: JitscopeText,
    pub items: *const JitscopeArg,
    pub item_count: usize,
}
growable!(JitscopeArg, first size 64);

/// Owns what the arguments that C is given point to.
#[derive(Default)]
pub(super) struct ArgStorage {
    pub texts: Texts,
    lists: Vec<Vec<JitscopeArg>>,
}

impl JitscopeArg {
    pub(super) fn as_arg(&self, depth: usize) -> Result<Arg<'_>> {
        let value = match self.kind {
            JITSCOPE_ARG_NULL => Value::Null,
            JITSCOPE_ARG_BOOL => Value::Bool(self.integer != 0),
            JITSCOPE_ARG_INT => Value::Int(self.integer),
            JITSCOPE_ARG_UINT => Value::Uint(self.integer as u64),
            JITSCOPE_ARG_POINTER => Value::Pointer(self.integer as u64),
            JITSCOPE_ARG_DOUBLE => Value::Double(self.real),
            JITSCOPE_ARG_TEXT => self.text.optional().into(),
            JITSCOPE_ARG_LIST => self.items(depth)?.into_iter().map(|item| item.value).collect(),
            JITSCOPE_ARG_DICT => Value::Dict(self.items(depth)?),
            other => return Err(Error::unknown("kind of argument", other)),
        };
        Ok(Arg::new(self.name.or_empty(), value))
    }

    fn items(&self, depth: usize) -> Result<Vec<Arg<'static>>> {
        if depth == MAX_DEPTH {
            return Err(Error::new(JITSCOPE_BAD_LENGTH, "arguments nest more than 32 deep"));
        }
        // SAFETY: the header's rule for pointers.
        let items = unsafe { read_all(self.items, self.item_count) }?;
        items.iter().map(|item| item.as_arg(depth + 1).map(owned_arg)).collect()
    }
}

fn owned_arg(arg: Arg<'_>) -> Arg<'static> {
    Arg::new(arg.name.into_owned(), owned(arg.value))
}

fn owned(value: Value<'_>) -> Value<'static> {
    match value {
        Value::Bool(value) => Value::Bool(value),
        Value::Int(value) => Value::Int(value),
        Value::Uint(value) => Value::Uint(value),
        Value::Pointer(value) => Value::Pointer(value),
        Value::Double(value) => Value::Double(value),
        Value::Str(text) => text.into_owned().into(),
        Value::Array(items) => items.into_iter().map(owned).collect(),
        Value::Dict(items) => Value::Dict(items.into_iter().map(owned_arg).collect()),
        _ => Value::Null,
    }
}

impl ArgStorage {
    pub fn args(&mut self, args: &[Arg<'_>]) -> (*const JitscopeArg, usize) {
        self.list(args.iter().map(|arg| (&*arg.name, &arg.value)).collect())
    }

    fn list(&mut self, items: Vec<(&str, &Value<'_>)>) -> (*const JitscopeArg, usize) {
        let list = items.into_iter().map(|(name, value)| self.arg(name, value)).collect();
        let list = self.lists.push_mut(list);
        (list.as_ptr(), list.len())
    }

    fn arg(&mut self, name: &str, value: &Value<'_>) -> JitscopeArg {
        let named = JitscopeArg { name: self.texts.keep(name), ..Growable::empty() };
        let integer = |kind, integer| JitscopeArg { kind, integer, ..named };
        let nested = |kind, (items, item_count)| JitscopeArg { kind, items, item_count, ..named };
        match value {
            &Value::Bool(value) => integer(JITSCOPE_ARG_BOOL, value.into()),
            &Value::Int(value) => integer(JITSCOPE_ARG_INT, value),
            &Value::Uint(value) => integer(JITSCOPE_ARG_UINT, value as i64),
            &Value::Pointer(value) => integer(JITSCOPE_ARG_POINTER, value as i64),
            &Value::Double(real) => JitscopeArg { kind: JITSCOPE_ARG_DOUBLE, real, ..named },
            Value::Str(text) => {
                JitscopeArg { kind: JITSCOPE_ARG_TEXT, text: self.texts.keep(text), ..named }
            }
            Value::Array(items) => {
                nested(JITSCOPE_ARG_LIST, self.list(items.iter().map(|it| ("", it)).collect()))
            }
            Value::Dict(items) => nested(JITSCOPE_ARG_DICT, self.args(items)),
            _ => named,
        }
    }
}
