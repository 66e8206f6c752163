//! What a name in a jitdump or a perf map says. Each VM has its own way to spell one.

use jitscope::event::{CodeTag, Description, Function, FunctionId, Tier};

/// V8's interpreter runs every function from one builtin, so perf cannot tell which.
const V8_INTERPRETER: &str = "InterpreterEntryTrampoline";
const SOME_INTERPRETED_FUNCTION: &str = "(interpreted JavaScript)";
/// Stands for the script of a function that names none.
pub(crate) const NO_SCRIPT: &str = "(generated code)";

/// Who wrote a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writer {
    /// `JS:*add /app/math.js:3:13`, `Builtin:ArrayMap`
    V8,
    /// jitscope's own listeners: `add math.toy:3 [optimized]`, and a bare name for a stub.
    Jitscope,
    /// A function's bare name, and `wasm[0]::array_to_wasm_trampoline[1]`.
    Wasmtime,
    /// CPython's `py::add:/app/math.py`, or any other name as it is.
    Other,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Named<'a> {
    pub tag: CodeTag<'a>,
    pub description: Description<'a>,
    pub tier: Tier,
}

impl Writer {
    pub fn of<'a>(mut names: impl Iterator<Item = &'a str>) -> Self {
        let telling = names.find_map(|name| match name {
            _ if name.starts_with("Builtin:") || v8_function(name).is_some() => Some(Self::V8),
            _ if split_tier(name).is_some() => Some(Self::Jitscope),
            _ if name.starts_with("wasm[") => Some(Self::Wasmtime),
            _ => None,
        });
        telling.unwrap_or(Self::Other)
    }

    pub fn read(self, name: &str) -> Named<'_> {
        let bare = |name| Function::new(FunctionId(0), name);
        match self {
            Self::V8 | Self::Jitscope if name.trim_start_matches("Builtin:") == V8_INTERPRETER => {
                function(bare(SOME_INTERPRETED_FUNCTION), Tier::Unknown)
            }
            Self::V8 if let Some((text, tier)) = v8_function(name) => function(placed(text), tier),
            Self::V8 => match name.split_once(':') {
                Some((tag, pattern)) if tag.starts_with("RegExp") => Named {
                    tag: CodeTag::RegExp,
                    description: Description::RegExp(pattern),
                    tier: Tier::Unknown,
                },
                // A bytecode handler has no frame, so the stack lacks the function that it serves.
                // As a plain builtin, its time is not charged to the caller of that function.
                other => stub(other.map_or(name, |(_, name)| name)),
            },
            Self::Jitscope if let Some((text, tier)) = split_tier(name) => {
                function(placed(text), tier)
            }
            Self::Jitscope if let found @ Function { line: 1.., .. } = placed(name) => {
                function(found, Tier::Unknown)
            }
            Self::Jitscope => stub(name),
            Self::Wasmtime if name.contains("trampoline") => stub(name),
            _ if let Some((name, file)) =
                name.strip_prefix("py::").and_then(|it| it.split_once(':')) =>
            {
                function(bare(name).script(file), Tier::Unknown)
            }
            _ => function(bare(name), Tier::Unknown),
        }
    }
}

fn function(function: Function<'_>, tier: Tier) -> Named<'_> {
    Named { tag: CodeTag::Function, description: Description::Function(function), tier }
}

fn stub(name: &str) -> Named<'_> {
    Named { tag: CodeTag::Builtin, description: Description::Name(name), tier: Tier::Unknown }
}

/// After the tag come `o` for a running loop, the tier, and `'` for one closure.
fn v8_function(name: &str) -> Option<(&str, Tier)> {
    const TAGS: [&str; 6] =
        ["JS", "LazyCompile", "Function", "InterpretedFunction", "Script", "Eval"];
    let (_, text) =
        name.split_once(':').filter(|(tag, rest)| TAGS.contains(tag) && !rest.starts_with(':'))?;
    let markers = [
        ('~', Tier::Interpreted),
        ('^', Tier::Baseline),
        ('+', Tier::MidTier),
        ('*', Tier::Optimized),
    ];
    let marked = markers.into_iter().find_map(|(marker, tier)| {
        let rest = text.strip_prefix('o').unwrap_or(text).strip_prefix(marker)?;
        Some((rest.strip_prefix('\'').unwrap_or(rest), tier))
    });
    Some(marked.unwrap_or((text, Tier::Unknown)))
}

fn split_tier(name: &str) -> Option<(&str, Tier)> {
    let (text, word) = name.strip_suffix(']')?.rsplit_once(" [")?;
    Some((text, *Tier::ALL.iter().find(|tier| tier.as_str() == word)?))
}

/// Splits `name script:line:column`. Both the name and the script may hold spaces.
fn placed(text: &str) -> Function<'_> {
    fn number(text: &str) -> Option<(&str, u32)> {
        text.rsplit_once(':').and_then(|(rest, digits)| Some((rest, digits.parse().ok()?)))
    }
    let whole = Function::new(FunctionId(0), text);
    let Some((rest, last)) = number(text) else { return whole };
    let (rest, line, column) =
        number(rest).map_or((rest, last, 0), |(rest, line)| (rest, line, last));
    let starts_script = |&space: &usize| {
        rest[space + 1..].split(' ').next().is_some_and(|it| it.contains(['/', ':']))
    };
    let Some(space) =
        rest.match_indices(' ').map(|it| it.0).find(starts_script).or(rest.rfind(' '))
    else {
        return whole;
    };
    Function::new(FunctionId(0), &rest[..space])
        .script(&rest[space + 1..])
        .line(line)
        .column(column)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_writers_names_are_taken_apart() {
        for (name, expected) in [
            ("JS:o*'get size /my app/a.js:3:13", "get size|/my app/a.js|3|13|optimized"),
            ("LazyCompile:~ node:fs:1", "|node:fs|1|0|interpreted"),
            ("JS:open file:///a.mjs:2:1", "open|file:///a.mjs|2|1|unknown"),
            ("Builtin:ArrayMap", "ArrayMap"),
            ("add math.toy:3 [mid-tier]", "add|math.toy|3|0|mid-tier"),
            ("py::Shop.total:/srv/shop.py", "Shop.total|/srv/shop.py|0|0|unknown"),
            ("wasm[0]::array_to_wasm_trampoline[1]", "wasm[0]::array_to_wasm_trampoline[1]"),
            (
                "int32 [app] Shop::Total(int32)[OptimizedTier1]",
                "int32 [app] Shop::Total(int32)[OptimizedTier1]||0|0|unknown",
            ),
            ("Function::call", "Function::call||0|0|unknown"),
        ] {
            let Named { description, tier, .. } = Writer::of([name].into_iter()).read(name);
            let found = match description {
                Description::Function(it) => {
                    format!("{}|{}|{}|{}|{}", it.name, it.script, it.line, it.column, tier.as_str())
                }
                other => other.to_string(),
            };
            assert_eq!(found, expected);
        }
    }
}
