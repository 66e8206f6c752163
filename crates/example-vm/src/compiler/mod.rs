//! From source to bytecode, in one pass.
//!
//! ```text
//! program    = (function | statement)*
//! function   = "fn" name "(" names ")" block
//! statement  = "let" name "=" expression ";" | "return" expression? ";"
//!            | "if" expression block ("else" (block | if))? | "while" expression block
//!            | expression ("=" expression)? ";"
//! expression = the usual operators over literals, [lists], {name: objects}, calls, .name and [index]
//! ```
//!
//! A function sees its own variables and all functions. There are no closures.

mod expressions;
mod lexer;
mod statements;

use jitscope::feedback::SlotSite;
pub use lexer::SyntaxError;
use lexer::{Kind, Token, tokenize};

use crate::bytecode::{Function, Op, Pc, Place, Program, Register, byte_offset};

const MAX_NESTING: u32 = 200;
/// What a jump leads to until its target is known.
const UNPATCHED: Pc = Pc::MAX;

type Result<T = ()> = std::result::Result<T, SyntaxError>;

struct Compiler<'s> {
    tokens: &'s [Token<'s>],
    program: Program,
    /// In the order of [`Program::functions`].
    function_names: Vec<&'s str>,
    current: Function,
    /// Each variable lives in the register of its index. Temporaries come after them.
    variables: Vec<&'s str>,
    free_register: Register,
    nesting: u32,
}

pub fn compile(source: &str) -> Result<Program> {
    let tokens = tokenize(source)?;
    let declared = tokens.windows(2).filter(|pair| pair[0].text == "fn").map(|pair| pair[1].text);
    let mut compiler = Compiler {
        tokens: &tokens,
        program: Program { functions: vec![Function::default()], ..Program::default() },
        function_names: [""].into_iter().chain(declared).collect(),
        current: Function::default(),
        variables: Vec::new(),
        free_register: 0,
        nesting: 0,
    };
    compiler.top_level()?;
    Ok(compiler.program)
}

impl<'s> Compiler<'s> {
    fn peek(&self) -> Token<'s> {
        self.tokens[0]
    }

    fn advance(&mut self) -> Token<'s> {
        let token = self.peek();
        self.tokens = &self.tokens[usize::from(token.kind != Kind::End)..];
        token
    }

    fn accept(&mut self, text: &str) -> Option<Token<'s>> {
        (self.peek().text == text).then(|| self.advance())
    }

    fn expect(&mut self, text: &str) -> Result<Token<'s>> {
        self.accept(text).ok_or_else(|| self.error(format!("expected `{text}`")))
    }

    fn word(&mut self) -> Result<Token<'s>> {
        let word = (self.peek().kind == Kind::Word).then(|| self.advance());
        word.ok_or_else(|| self.error("expected a name"))
    }

    /// Items between commas, up to `closer`. Returns their number.
    fn list(&mut self, closer: &str, mut item: impl FnMut(&mut Self) -> Result) -> Result<usize> {
        let mut count = 0;
        while self.accept(closer).is_none() {
            item(self)?;
            count += 1;
            if self.peek().text != closer {
                self.expect(",")?;
            }
        }
        Ok(count)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.error("this is nested too deeply"));
        }
        self.nesting += 1;
        parse(self).inspect(|_| self.nesting -= 1)
    }

    fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError(self.peek().place, message.into())
    }

    fn new_register(&mut self) -> Result<Register> {
        let next = self.free_register.checked_add(1);
        let next = next.ok_or_else(|| self.error("this needs more than 255 registers"))?;
        Ok(std::mem::replace(&mut self.free_register, next))
    }

    fn emit(&mut self, op: Op, place: Place) -> Pc {
        self.current.ops.push(op);
        self.current.places.push(place);
        self.current.ops.len() - 1
    }

    /// Makes a jump lead to the next instruction.
    fn patch(&mut self, jump: Pc) {
        let here = self.current.ops.len();
        if let Op::Jump { target } | Op::JumpIf { target, .. } = &mut self.current.ops[jump] {
            *target = here;
        }
    }

    /// Where the next instruction is, for the events of its feedback slot.
    fn site(&self, place: Place) -> SlotSite<'s> {
        SlotSite::new(byte_offset(self.current.ops.len())).line(place.line).column(place.column)
    }
}
