use jitscope::feedback::{Operation, PropertyAccess};

use super::lexer::{Kind, Token};
use super::{Compiler, Result, SyntaxError, UNPATCHED};
use crate::builtins::BUILTINS;
use crate::bytecode::{Op, Place, Register};
use crate::operators::Operator;
use crate::value::{Name, Value};

/// The operators are listed from the one that binds most loosely to the one that binds most
/// tightly.
const PRECEDENCE: [&[&str]; 5] =
    [&["||"], &["&&"], &["==", "!=", "<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];

/// An expression that has not been read yet, since it may turn out to be assigned to.
#[derive(Clone, Copy)]
enum Operand<'s> {
    Temporary(Register),
    Variable(Register),
    Property { object: Register, name: Token<'s> },
    Element { list: Register, index: Register, place: Place },
}

impl<'s> Compiler<'s> {
    /// Returns the register that holds its value.
    pub(super) fn expression(&mut self) -> Result<Register> {
        let operand = self.binary(0)?;
        self.read(operand)
    }

    /// The value ends up in what was the first free register.
    pub(super) fn expression_in_new_register(&mut self) -> Result {
        let (to, place) = (self.free_register, self.peek().place);
        let from = self.expression()?;
        self.move_to(to, from, place)
    }

    pub(super) fn expression_or_assignment(&mut self) -> Result {
        let target = self.binary(0)?;
        let Some(sign) = self.accept("=") else {
            self.read(target)?;
            return self.expect(";").map(drop);
        };
        let value = self.expression()?;
        match target {
            Operand::Variable(to) => _ = self.emit(Op::Move { to, from: value }, sign.place),
            Operand::Property { object, name } => {
                self.store(PropertyAccess::StoreStrict, object, name, value);
            }
            Operand::Element { list, index, place } => {
                self.emit(Op::StoreElement { list, index, value }, place);
            }
            Operand::Temporary(_) => {
                return Err(SyntaxError(sign.place, "this cannot be assigned to".into()));
            }
        }
        self.expect(";").map(drop)
    }

    pub(super) fn constant(&mut self, value: Value, place: Place) -> Result<Register> {
        let to = self.new_register()?;
        self.emit(Op::Constant { to, value }, place);
        Ok(to)
    }

    fn binary(&mut self, level: usize) -> Result<Operand<'s>> {
        let Some(signs) = PRECEDENCE.get(level) else { return self.nested(Self::unary) };
        let to = self.free_register;
        let mut operand = self.binary(level + 1)?;
        while signs.contains(&self.peek().text) {
            let (sign, left) = (self.advance(), self.read(operand)?);
            let operator = Operator::spelled(sign.text);
            let shortcut = operator.is_none().then(|| {
                self.move_to(to, left, sign.place)?;
                let jump = Op::JumpIf { test: to, is: sign.text == "||", target: UNPATCHED };
                Ok(self.emit(jump, sign.place))
            });
            let shortcut = shortcut.transpose()?;
            let right = self.binary(level + 1).and_then(|right| self.read(right))?;
            match operator {
                Some(operator) => self.operation(operator, to, [left, right], sign.place)?,
                None => self.move_to(to, right, sign.place)?,
            }
            shortcut.into_iter().for_each(|jump| self.patch(jump));
            operand = Operand::Temporary(to);
        }
        Ok(operand)
    }

    fn unary(&mut self) -> Result<Operand<'s>> {
        let Some(sign) = self.accept("-").or_else(|| self.accept("!")) else {
            return self.postfix();
        };
        let to = self.constant(Value::Int(0), sign.place)?;
        let from = self.nested(Self::unary).and_then(|operand| self.read(operand))?;
        match sign.text {
            "-" => self.operation(Operator::Subtract, to, [to, from], sign.place)?,
            _ => _ = self.emit(Op::Not { to, from }, sign.place),
        }
        Ok(Operand::Temporary(to))
    }

    fn postfix(&mut self) -> Result<Operand<'s>> {
        let (first_free, start) = (self.free_register, self.peek().place);
        let mut operand = self.primary()?;
        while [".", "[", "("].contains(&self.peek().text) {
            let (subject, sign) = (self.read(operand)?, self.advance());
            operand = match sign.text {
                "." => Operand::Property { object: subject, name: self.word()? },
                "[" => {
                    let index = self.expression()?;
                    self.expect("]")?;
                    Operand::Element { list: subject, index, place: sign.place }
                }
                _ => {
                    self.move_to(first_free, subject, start)?;
                    let count = self.list(")", Self::expression_in_new_register)? as u8;
                    let slot = self.current.metadata.add_call(self.site(start));
                    self.emit(Op::Call { callee: first_free, count, slot }, start);
                    self.free_register = first_free + 1;
                    Operand::Temporary(first_free)
                }
            };
        }
        Ok(operand)
    }

    fn primary(&mut self) -> Result<Operand<'s>> {
        let Token { kind, text, place } = self.advance();
        let value = match (kind, text) {
            (_, "(") => {
                let value = self.expression()?;
                return self.expect(")").map(|_| Operand::Temporary(value));
            }
            (_, "[") => return self.list_literal(place).map(Operand::Temporary),
            (_, "{") => return self.object_literal(place).map(Operand::Temporary),
            (_, "nil") => Some(Value::Nil),
            (_, "true" | "false") => Some(Value::Bool(text == "true")),
            (Kind::Number, _) => {
                text.parse().map(Value::Int).or(text.parse().map(Value::Float)).ok()
            }
            (Kind::Text, _) => {
                self.program.texts.push(text[1..text.len() - 1].into());
                Some(Value::Text(self.program.texts.len() - 1))
            }
            (Kind::Word, _) => {
                if let Some(index) = self.variables.iter().rposition(|&name| name == text) {
                    return Ok(Operand::Variable(index as Register));
                }
                let function = self.function_names.iter().position(|&name| name == text);
                let builtin = BUILTINS.iter().position(|builtin| builtin.0 == text);
                let found = function.map(Value::Function).or(builtin.map(Value::Builtin));
                Some(found.ok_or_else(|| SyntaxError(place, format!("`{text}` is not defined")))?)
            }
            _ => None,
        };
        let value = value.ok_or_else(|| SyntaxError(place, "expected a value".into()))?;
        self.constant(value, place).map(Operand::Temporary)
    }

    fn list_literal(&mut self, place: Place) -> Result<Register> {
        let to = self.new_register()?;
        let count = self.list("]", Self::expression_in_new_register)? as u8;
        self.emit(Op::NewList { to, count }, place);
        self.free_register = to + 1;
        Ok(to)
    }

    fn object_literal(&mut self, place: Place) -> Result<Register> {
        let to = self.new_register()?;
        self.emit(Op::NewObject { to }, place);
        self.list("}", |this| {
            let name = this.word()?;
            this.expect(":")?;
            let value = this.expression()?;
            this.store(PropertyAccess::StoreOwn, to, name, value);
            this.free_register = to + 1;
            Ok(())
        })?;
        Ok(to)
    }

    fn read(&mut self, operand: Operand<'s>) -> Result<Register> {
        Ok(match operand {
            Operand::Temporary(register) | Operand::Variable(register) => register,
            Operand::Property { object, name: word } => {
                let (to, name) = (self.new_register()?, self.intern(word.text));
                let site = self.site(word.place).key(word.text);
                let slot = self.current.metadata.add_property(PropertyAccess::Load, site);
                self.emit(Op::Load { to, object, name, slot }, word.place);
                to
            }
            Operand::Element { list, index, place } => {
                let to = self.new_register()?;
                self.emit(Op::LoadElement { to, list, index }, place);
                to
            }
        })
    }

    fn store(
        &mut self,
        access: PropertyAccess,
        object: Register,
        word: Token<'s>,
        value: Register,
    ) {
        let name = self.intern(word.text);
        let slot = self.current.metadata.add_property(access, self.site(word.place).key(word.text));
        self.emit(Op::Store { object, name, value, slot }, word.place);
    }

    fn operation(
        &mut self,
        operator: Operator,
        to: Register,
        [left, right]: [Register; 2],
        place: Place,
    ) -> Result {
        let kind = if operator.compares() { Operation::Compare } else { Operation::Binary };
        let slot = self.current.metadata.add_operation(kind, self.site(place));
        self.emit(Op::Binary { operator, to, left, right, slot }, place);
        self.keep_only(to)
    }

    fn move_to(&mut self, to: Register, from: Register, place: Place) -> Result {
        if to != from {
            self.emit(Op::Move { to, from }, place);
        }
        self.keep_only(to)
    }

    /// Frees the registers after this one.
    fn keep_only(&mut self, register: Register) -> Result {
        self.free_register = register;
        self.new_register().map(drop)
    }

    fn intern(&mut self, text: &str) -> Name {
        let names = &mut self.program.names;
        let index = names.iter().position(|name| name == text).unwrap_or_else(|| {
            names.push(text.into());
            names.len() - 1
        });
        index as Name
    }
}
