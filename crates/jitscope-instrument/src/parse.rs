use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use crate::{Error, MAX_SOURCE_BYTES, Positions};

/// The parser and every walk of the tree recurse, and each byte can open another level. The stack
/// is only reserved, so its size costs nothing until it is used.
const STACK_PER_BYTE: usize = if cfg!(debug_assertions) { 16 << 10 } else { 2 << 10 };
const STACK_BYTES: std::ops::RangeInclusive<usize> = 2 << 20..=1 << 30;

/// How to read a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dialect {
    /// What it is run as.
    pub goal: Goal,
    /// It may hold TypeScript's syntax.
    pub typescript: bool,
}

/// What a source is run as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Goal {
    /// The body of a function, as in CommonJS, or else an ES module.
    #[default]
    Either,
    /// An ES module.
    Module,
    /// A classic script, which has a completion value.
    Script,
}

impl Dialect {
    /// The dialect of the file with this path or URL.
    pub fn of_file(name: &str, goal: Goal) -> Self {
        let typescript = [".ts", ".mts", ".cts", ".tsx"].iter().any(|end| name.ends_with(end));
        Self { goal, typescript }
    }

    /// In the order to try them. JSX is for a file on its way to a transpiler.
    fn source_types(self) -> impl Iterator<Item = SourceType> {
        let goals: &[_] = match self.goal {
            Goal::Either => &[SourceType::cjs(), SourceType::mjs()],
            Goal::Module => &[SourceType::mjs()],
            Goal::Script => &[SourceType::script()],
        };
        let jsx: &[_] = if self.typescript { &[false, true] } else { &[true] };
        let with =
            move |goal: SourceType, &jsx| goal.with_typescript(self.typescript).with_jsx(jsx);
        let all: Vec<_> =
            jsx.iter().flat_map(|jsx| goals.iter().map(move |&goal| with(goal, jsx))).collect();
        all.into_iter()
    }
}

/// Parses `source` and passes the tree to `read`, on a thread whose stack suits its length.
pub fn with_program<T: Send>(
    source: &str,
    dialect: Dialect,
    read: impl FnOnce(&Program<'_>) -> T + Send,
) -> Result<T, Error> {
    if source.len() > MAX_SOURCE_BYTES {
        return Err(Error::TooLong);
    }
    let stack = source.len().saturating_mul(STACK_PER_BYTE);
    let thread = std::thread::Builder::new()
        .stack_size(stack.clamp(*STACK_BYTES.start(), *STACK_BYTES.end()));
    std::thread::scope(|scope| {
        let parsing = thread.spawn_scoped(scope, || parse(source, dialect, read));
        parsing.map_err(Error::Thread)?.join().unwrap_or_else(|it| std::panic::resume_unwind(it))
    })
}

fn parse<T>(
    source: &str,
    dialect: Dialect,
    read: impl FnOnce(&Program<'_>) -> T,
) -> Result<T, Error> {
    let options = ParseOptions {
        allow_v8_intrinsics: true,
        enable_ident_hashes: false,
        ..ParseOptions::default()
    };
    // The reading that got furthest is most likely the one that was meant.
    let mut furthest: Option<(usize, String)> = None;
    for source_type in dialect.source_types() {
        let allocator = Allocator::default();
        let parsed = Parser::new(&allocator, source, source_type).with_options(options).parse();
        let Some(error) = parsed.diagnostics.first() else { return Ok(read(&parsed.program)) };
        let at = error.labels.first().map_or(0, |label| label.offset() as usize);
        if furthest.as_ref().is_none_or(|(known, _)| at > *known) {
            furthest = Some((at, error.message.to_string()));
        }
    }
    let (at, message) = furthest.unwrap_or_default();
    let (line, column) = Positions::new(source).line_and_column(at as u32);
    Err(Error::Syntax { line, column, message })
}
