use jitscope_core::event::{IcKind, IcState, ShapeId};

use crate::event::setters;
use crate::{Arg, Value};

/// One transition of an inline cache. Each field's comment gives its name in the trace, where it
/// is left out if it is absent, empty, zero or false.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct IcRecord<'a> {
    /// `type`: the operation.
    pub kind: IcKind<'a>,
    /// `functionName`.
    pub function_name: &'a str,
    /// `optimized`: the cache lies in optimised code.
    pub optimized: bool,
    /// `offset`: bytes from the start of the code.
    pub offset: u32,
    /// `scriptName`.
    pub script_name: &'a str,
    /// `lineNum`, from 1.
    pub line: u32,
    /// `columnNum`, from 1.
    pub column: u32,
    /// `constructor`: the function was called as one.
    pub constructor: bool,
    /// `state`: the states before and after, as in `(0->1)`.
    pub states: Option<(IcState, IcState)>,
    /// The end of `state`, as in `(0->1.STORE+COW)`.
    pub modifier: &'a str,
    /// `map`: the receiver's shape, as a hexadecimal string.
    pub shape: Option<ShapeId>,
    /// `dict`: the shape keeps its properties in a hash table. False is written too.
    pub dictionary: Option<bool>,
    /// `own`: the shape's number of properties. Zero is written too.
    pub own_properties: Option<u32>,
    /// `instanceType`: the kind of object.
    pub instance_type: &'a str,
}

impl<'a> IcRecord<'a> {
    /// A record with only its operation. Each other field has a setter.
    #[inline]
    pub fn new(kind: IcKind<'a>) -> Self {
        Self {
            kind,
            function_name: "",
            optimized: false,
            offset: 0,
            script_name: "",
            line: 0,
            column: 0,
            constructor: false,
            states: None,
            modifier: "",
            shape: None,
            dictionary: None,
            own_properties: None,
            instance_type: "",
        }
    }

    setters! {
        function_name: &'a str,
        optimized: bool,
        offset: u32,
        script_name: &'a str,
        line: u32,
        column: u32,
        constructor: bool,
        states: impl Into<Option<(IcState, IcState)>>,
        modifier: &'a str,
        shape: impl Into<Option<ShapeId>>,
        dictionary: impl Into<Option<bool>>,
        own_properties: impl Into<Option<u32>>,
        instance_type: &'a str,
    }

    pub(super) fn texts(&self) -> [&'a str; 5] {
        [
            self.kind.as_str(),
            self.function_name,
            self.script_name,
            self.modifier,
            self.instance_type,
        ]
    }

    /// The inverse of [`texts`](Self::texts).
    pub(super) fn with_texts<'b>(&self, texts: [&'b str; 5]) -> IcRecord<'b> {
        let [kind, function_name, script_name, modifier, instance_type] = texts;
        IcRecord {
            kind: IcKind::Other(kind),
            function_name,
            optimized: self.optimized,
            offset: self.offset,
            script_name,
            line: self.line,
            column: self.column,
            constructor: self.constructor,
            states: self.states,
            modifier,
            shape: self.shape,
            dictionary: self.dictionary,
            own_properties: self.own_properties,
            instance_type,
        }
    }

    /// The fields in V8's order and spelling.
    pub(super) fn to_value(self) -> Value<'a> {
        let text = |text: &'a str| (!text.is_empty()).then(|| text.into());
        let number = |number: u32| (number != 0).then(|| number.into());
        let state = |(old, new): (IcState, IcState)| {
            format!("({}->{}{})", old.marker(), new.marker(), self.modifier).into()
        };
        let fields: [(_, Option<Value<'a>>); _] = [
            ("type", Some(self.kind.as_str().into())),
            ("functionName", text(self.function_name)),
            ("optimized", number(self.optimized.into())),
            ("offset", number(self.offset)),
            ("scriptName", text(self.script_name)),
            ("lineNum", number(self.line)),
            ("columnNum", number(self.column)),
            ("constructor", number(self.constructor.into())),
            ("state", self.states.map(state)),
            ("map", self.shape.map(|shape| format!("{:#x}", shape.0).into())),
            ("dict", self.dictionary.map(|dictionary| u8::from(dictionary).into())),
            ("own", self.own_properties.map(Value::from)),
            ("instanceType", text(self.instance_type)),
        ];
        let present = fields.into_iter().filter_map(|(name, value)| Some(Arg::new(name, value?)));
        Value::Dict(present.collect())
    }
}
