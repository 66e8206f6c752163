/// What is written at one of V8's positions.
#[derive(Clone, Debug, Default)]
pub(crate) struct Syntax {
    /// The call or `new` that the position stands for, such as `JSON.parse` or `new Date`.
    pub callee: Option<String>,
    /// How many arguments that has.
    pub arguments: usize,
    /// The regular expression that the call matches. It is looked for only if V8 has left some untold.
    pub pattern: Option<String>,
    /// Whether it lies in any function.
    pub is_in_function: bool,
    constructs: u32,
}

/// Something that matters for speed, at a position or in the expression around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Construct {
    /// A property of `process.env`.
    ProcessEnv,
    /// `{...a}`.
    ObjectSpread,
    /// `[...a]`.
    ArraySpread,
    /// A copy of a value that then takes the original's place, as in `all = [...all, one]`.
    Accumulation,
    /// `JSON.parse(JSON.stringify(a))`.
    JsonRoundTrip,
    /// `find`, `some` and the like, with a callback that only tests its element for equality.
    Search,
    /// The last call of `map.keys().next()`.
    FirstEntry,
}

impl Syntax {
    pub fn has(&self, construct: Construct) -> bool {
        self.constructs & 1 << construct as u32 != 0
    }

    /// The last name of the callee.
    pub fn method(&self) -> Option<&str> {
        self.callee.as_deref()?.rsplit(['.', ' ']).next()
    }

    pub(super) fn add(&mut self, construct: Construct) {
        self.constructs |= 1 << construct as u32;
    }
}
