use std::cmp::Ordering;

use crate::heap::Heap;
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

use Operator::*;

const SPELLINGS: [(Operator, &str); 11] = [
    (Add, "+"),
    (Subtract, "-"),
    (Multiply, "*"),
    (Divide, "/"),
    (Remainder, "%"),
    (Equal, "=="),
    (NotEqual, "!="),
    (Less, "<"),
    (LessOrEqual, "<="),
    (Greater, ">"),
    (GreaterOrEqual, ">="),
];

impl Operator {
    pub fn spelled(text: &str) -> Option<Self> {
        SPELLINGS.iter().find(|entry| entry.1 == text).map(|entry| entry.0)
    }

    pub fn compares(self) -> bool {
        !matches!(self, Add | Subtract | Multiply | Divide | Remainder)
    }

    /// Integers give an integer where they can, and else a float. `+` also joins text to anything.
    #[inline]
    pub fn apply(self, left: Value, right: Value, heap: &Heap) -> Result<Value, String> {
        let result = match (left, right) {
            _ if self.compares() => self.compare(left, right, heap).map(Value::Bool),
            (Value::Int(a), Value::Int(b)) if let Some(int) = self.on_integers(a, b) => {
                Some(Value::Int(int))
            }
            (Value::Text(_), _) | (_, Value::Text(_)) if self == Add => {
                Some(heap.new_text(heap.show(left) + &heap.show(right)))
            }
            _ => left
                .as_float()
                .zip(right.as_float())
                .map(|(a, b)| Value::Float(self.on_floats(a, b))),
        };
        result.ok_or_else(|| {
            let sign = SPELLINGS[self as usize].1;
            format!("cannot compute {} {sign} {}", left.type_name(), right.type_name())
        })
    }

    fn on_integers(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Add => a.checked_add(b),
            Subtract => a.checked_sub(b),
            Multiply => a.checked_mul(b),
            Remainder if b > 0 => Some(a % b),
            _ => None,
        }
    }

    fn on_floats(self, a: f64, b: f64) -> f64 {
        match self {
            Add => a + b,
            Subtract => a - b,
            Multiply => a * b,
            Divide => a / b,
            _ => a % b,
        }
    }

    fn compare(self, left: Value, right: Value, heap: &Heap) -> Option<bool> {
        let order = match (left, right) {
            (Value::Int(a), Value::Int(b)) => Some(a.cmp(&b)),
            (Value::Text(a), Value::Text(b)) => {
                let texts = heap.texts.borrow();
                Some(texts[a].cmp(&texts[b]))
            }
            _ if let Some((a, b)) = left.as_float().zip(right.as_float()) => a.partial_cmp(&b),
            _ if matches!(self, Equal | NotEqual) => (left == right).then_some(Ordering::Equal),
            _ => return None,
        };
        Some(order.map_or(self == NotEqual, |order| match self {
            Equal => order.is_eq(),
            NotEqual => order.is_ne(),
            Less => order.is_lt(),
            LessOrEqual => order.is_le(),
            Greater => order.is_gt(),
            _ => order.is_ge(),
        }))
    }
}
