use std::mem::{replace, take};

use super::lexer::Kind;
use super::{Compiler, Result, SyntaxError, UNPATCHED};
use crate::bytecode::{Function, Op, Parameter, Pc, Place, Register};
use crate::value::Value;

impl Compiler<'_> {
    pub(super) fn top_level(&mut self) -> Result {
        self.current.name = "(main)".into();
        self.current.start = Place { line: 1, column: 1, offset: 0 };
        while self.peek().kind != Kind::End {
            if self.accept("fn").is_some() { self.function()? } else { self.statement()? }
        }
        self.current.end = self.peek().place;
        self.return_nil(self.current.end)?;
        self.program.functions[0] = take(&mut self.current);
        Ok(())
    }

    fn function(&mut self) -> Result {
        let name = self.word()?;
        if self.program.functions.iter().any(|function| function.name == name.text) {
            return Err(SyntaxError(name.place, format!("`{}` is defined twice", name.text)));
        }
        let function =
            Function { name: name.text.into(), start: name.place, ..Function::default() };
        let top_level = (replace(&mut self.current, function), take(&mut self.variables));
        self.free_register = 0;
        self.expect("(")?;
        self.list(")", |this| {
            let word = this.word()?;
            let slot = this.current.metadata.add_type_profile(this.site(word.place));
            this.current.parameters.push(Parameter {
                name: word.text.into(),
                place: word.place,
                slot,
            });
            this.variables.push(word.text);
            this.new_register().map(drop)
        })?;
        let end = self.block()?;
        self.current.end = end;
        self.current.result_slot = Some(self.current.metadata.add_type_profile(self.site(end)));
        self.return_nil(end)?;
        self.program.functions.push(take(&mut self.current));
        (self.current, self.variables) = top_level;
        self.free_temporaries();
        Ok(())
    }

    /// Returns the place of its closing brace.
    fn block(&mut self) -> Result<Place> {
        let outer_variables = self.variables.len();
        self.expect("{")?;
        while self.peek().text != "}" && self.peek().kind != Kind::End {
            self.statement()?;
        }
        self.variables.truncate(outer_variables);
        self.free_temporaries();
        Ok(self.expect("}")?.place)
    }

    fn statement(&mut self) -> Result {
        self.nested(|this| match this.peek().text {
            "if" => this.conditional(),
            "while" => this.repetition(),
            "let" => this.declaration(),
            "return" => this.exit(),
            _ => this.expression_or_assignment(),
        })?;
        self.free_temporaries();
        Ok(())
    }

    fn conditional(&mut self) -> Result {
        let skip_then = self.condition()?;
        let end = self.block()?;
        if self.accept("else").is_none() {
            self.patch(skip_then);
            return Ok(());
        }
        let skip_else = self.emit(Op::Jump { target: UNPATCHED }, end);
        self.patch(skip_then);
        if self.peek().text == "if" {
            self.statement()?
        } else {
            _ = self.block()?
        }
        self.patch(skip_else);
        Ok(())
    }

    fn repetition(&mut self) -> Result {
        let (target, place) = (self.current.ops.len(), self.peek().place);
        let leave = self.condition()?;
        self.block()?;
        self.emit(Op::Loop { target }, place);
        self.patch(leave);
        Ok(())
    }

    /// Returns the jump that is taken if it does not hold.
    fn condition(&mut self) -> Result<Pc> {
        let keyword = self.advance();
        let test = self.expression()?;
        self.free_temporaries();
        Ok(self.emit(Op::JumpIf { test, is: false, target: UNPATCHED }, keyword.place))
    }

    fn declaration(&mut self) -> Result {
        self.advance();
        let name = self.word()?;
        self.expect("=")?;
        self.expression_in_new_register()?;
        self.variables.push(name.text);
        self.expect(";").map(drop)
    }

    fn exit(&mut self) -> Result {
        let place = self.advance().place;
        if self.accept(";").is_some() {
            return self.return_nil(place);
        }
        let value = self.expression()?;
        self.emit(Op::Return { value }, place);
        self.expect(";").map(drop)
    }

    fn return_nil(&mut self, place: Place) -> Result {
        let value = self.constant(Value::Nil, place)?;
        self.emit(Op::Return { value }, place);
        Ok(())
    }

    fn free_temporaries(&mut self) {
        self.free_register = self.variables.len() as Register;
    }
}
