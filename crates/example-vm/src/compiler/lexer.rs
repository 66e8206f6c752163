use crate::bytecode::Place;

const PAIRS: [&str; 6] = ["==", "!=", "<=", ">=", "&&", "||"];

#[derive(Debug)]
pub struct SyntaxError(pub Place, pub String);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    Number,
    /// The token includes its quotes. The language has no escapes.
    Text,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub place: Place,
}

/// The last token is [`Kind::End`].
pub fn tokenize(source: &str) -> Result<Vec<Token<'_>>, SyntaxError> {
    let (mut tokens, mut rest) = (Vec::new(), source);
    let mut place = Place { line: 1, column: 1, offset: 0 };
    while let Some(first) = rest.chars().next() {
        let run = |goes_on: fn(char) -> bool| rest.find(|c| !goes_on(c)).unwrap_or(rest.len());
        let (kind, length) = match first {
            _ if first.is_whitespace() => (None, run(char::is_whitespace)),
            _ if rest.starts_with("//") => (None, run(|c| c != '\n')),
            '0'..='9' => (Some(Kind::Number), run(|c| c.is_ascii_digit() || c == '.')),
            _ if is_in_word(first) => (Some(Kind::Word), run(is_in_word)),
            '"' => match rest[1..].find('"') {
                Some(length) => (Some(Kind::Text), length + 2),
                None => return Err(SyntaxError(place, "this text has no end".into())),
            },
            _ if PAIRS.iter().any(|pair| rest.starts_with(pair)) => (Some(Kind::Symbol), 2),
            _ => (Some(Kind::Symbol), first.len_utf8()),
        };
        let text;
        (text, rest) = rest.split_at(length);
        tokens.extend(kind.map(|kind| Token { kind, text, place }));
        place = text.chars().fold(place, step_over);
    }
    tokens.push(Token { kind: Kind::End, text: "", place });
    Ok(tokens)
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn step_over(Place { line, column, offset }: Place, c: char) -> Place {
    let units = c.len_utf16() as u32;
    let (line, column) = if c == '\n' { (line + 1, 1) } else { (line, column + units) };
    Place { line, column, offset: offset + units }
}
