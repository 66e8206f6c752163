use std::cell::Cell;
use std::io::{self, Write};

use crate::heap::Heap;
use crate::value::Value;

type Builtin = fn(&Heap, &[Cell<Value>]) -> Result<Value, String>;

pub const BUILTINS: [(&str, Builtin); 3] = [("print", print), ("len", len), ("push", push)];

fn print(heap: &Heap, arguments: &[Cell<Value>]) -> Result<Value, String> {
    let words: Vec<_> = arguments.iter().map(|argument| heap.show(argument.get())).collect();
    writeln!(io::stdout(), "{}", words.join(" ")).map_err(|error| error.to_string())?;
    Ok(Value::Nil)
}

fn len(heap: &Heap, arguments: &[Cell<Value>]) -> Result<Value, String> {
    match arguments {
        [list] if let Value::List(list) = list.get() => {
            Ok(Value::Int(heap.lists.borrow()[list].len() as i64))
        }
        _ => Err("`len` takes a list".into()),
    }
}

fn push(heap: &Heap, arguments: &[Cell<Value>]) -> Result<Value, String> {
    match arguments {
        [list, element] if let Value::List(list) = list.get() => {
            heap.lists.borrow_mut()[list].push(element.get());
            Ok(Value::Nil)
        }
        _ => Err("`push` takes a list and a value".into()),
    }
}
