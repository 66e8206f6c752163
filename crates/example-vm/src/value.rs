use jitscope::feedback::Operands;

/// A property's name, as an index into the program's list of names.
pub type Name = u32;

/// The numbers are indexes into the heap, the program's functions or the builtins.
///
/// Machine code relies on the layout: a 64-bit tag, then the payload.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(u64)]
pub enum Value {
    #[default]
    Nil = tag::NIL,
    Bool(bool) = tag::BOOL,
    Int(i64) = tag::INT,
    Object(usize) = tag::OBJECT,
    Float(f64),
    Text(usize),
    List(usize),
    Function(usize),
    Builtin(usize),
}

pub mod tag {
    pub const NIL: u64 = 0;
    pub const BOOL: u64 = 1;
    pub const INT: u64 = 2;
    pub const OBJECT: u64 = 3;
}

impl Value {
    pub fn is_truthy(self) -> bool {
        !matches!(self, Self::Nil | Self::Bool(false))
    }

    pub fn as_float(self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(int as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    pub fn type_name(self) -> &'static str {
        match self {
            Self::Nil => "nil",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Text(_) => "text",
            Self::List(_) => "list",
            Self::Object(_) => "object",
            Self::Function(_) | Self::Builtin(_) => "function",
        }
    }

    /// What an operator's feedback slot makes of it.
    pub fn kind(self) -> Operands {
        match self {
            Self::Nil => Operands::NULLISH,
            Self::Bool(_) => Operands::BOOLEAN,
            Self::Int(_) => Operands::SMALL_INTEGER,
            Self::Float(_) => Operands::NUMBER,
            Self::Text(_) => Operands::STRING,
            _ => Operands::OBJECT,
        }
    }
}
