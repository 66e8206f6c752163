//! The forms that a text must have to be let into a page without sources. Whatever has another
//! form stays out.

/// What the engine puts before a function's name, and in place of a part of it.
const ENGINE_PREFIXES: [&str; 2] = ["get ", "set "];
const ENGINE_PARTS: [&str; 4] =
    ["<computed>", "<instance_members_initializer>", "<static_initializer>", "default"];

/// The language's own types, which a program need not name to have them.
pub const BUILT_IN_TYPES: &str = "undefined null boolean number bigint string symbol Object Array \
    Function AsyncFunction Promise Map Set WeakMap WeakSet Date RegExp Error Buffer ArrayBuffer \
    Uint8Array Int32Array Float64Array";

const HTTP_METHODS: &str = "GET HEAD POST PUT PATCH DELETE OPTIONS CONNECT TRACE QUERY";

/// In these categories the runtime names the spans. In `node.console` and `v8.console`, for
/// example, the program does.
const RUNTIME_CATEGORIES: &str = "v8 v8.execute v8.wasm devtools.timeline node node.bootstrap \
    node.environment node.realm node.fs node.fs.sync node.fs.async node.fs_dir node.fs_dir.sync \
    node.fs_dir.async node.dns node.dns.native node.net node.net.native node.http node.vm \
    node.vm.script node.threadpoolwork node.threadpoolwork.sync node.threadpoolwork.async \
    disabled-by-default-v8.compile disabled-by-default-v8.gc disabled-by-default-v8.runtime \
    disabled-by-default-v8.turbofan disabled-by-default-v8.wasm.detailed";

/// Scripts that the user wrote, though they have no file.
const COMMAND_LINE_SCRIPTS: [&str; 3] = ["[eval]", "[stdin]", "[worker eval]"];
const RUNTIME_SCHEMES: [&str; 3] = ["node:", "ext:", "internal/"];
const WEB_ENDINGS: [&str; 7] = [".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".wasm"];

pub fn is_listed(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn is_identifier(word: &str) -> bool {
    let word = word.strip_prefix('#').unwrap_or(word);
    word.starts_with(|it: char| !it.is_numeric()) && has_only(word, "_$")
}

/// Whether a name such as `get a.b` has no part but those that `is_name` accepts.
pub fn is_function_name(name: &str, mut is_name: impl FnMut(&str) -> bool) -> bool {
    let bare = ENGINE_PREFIXES.iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name);
    name.is_empty()
        || bare.split(['.', ':']).all(|part| ENGINE_PARTS.contains(&part) || is_name(part))
}

/// An engine's own words have no quotes in them, so they cite nothing.
pub fn is_engine_wording(text: &str) -> bool {
    has_only(text, " _-+.,:()<>/%")
}

/// The part of a script's name that names a file. Any string can be a `sourceURL` or the
/// `filename` of a `vm` script, so in JavaScript a relative name does not count.
pub fn file_name(script: &str, is_javascript: bool) -> Option<&str> {
    let url = script.split(['?', '#']).next().unwrap_or(script);
    let starts_with = |starts: &[&str]| starts.iter().any(|it| script.starts_with(it));
    let name = if COMMAND_LINE_SCRIPTS.contains(&script) {
        return Some(script);
    } else if starts_with(&["http://", "https://"]) {
        // The rest is a request's path.
        url.rsplit('/').next().filter(|file| WEB_ENDINGS.iter().any(|it| file.ends_with(it)))?
    } else if starts_with(&["/", "\\", "file://", "webpack://", "webpack-internal://"])
        || starts_with(&RUNTIME_SCHEMES)
        || matches!(script.get(1..3), Some(":\\" | ":/"))
        || (!is_javascript && script.contains('.'))
    {
        url
    } else {
        return None;
    };
    has_only(name, " /\\:._-+@~%()[]$").then_some(name)
}

pub fn http_method(request: &str) -> &str {
    request.split(' ').next().filter(|it| is_listed(it, HTTP_METHODS)).unwrap_or("A")
}

pub fn is_runtimes_span(name: &str, categories: &str) -> bool {
    categories.split(',').all(|it| is_listed(it, RUNTIME_CATEGORIES)) && has_only(name, " ._-:")
}

fn has_only(text: &str, punctuation: &str) -> bool {
    text.chars().all(|it| it.is_alphanumeric() || punctuation.contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_name_of_a_file_is_let_in() {
        for (script, expected) in [
            ("/app/a.js", Some("/app/a.js")),
            (r"C:\app\a.js", Some(r"C:\app\a.js")),
            ("file:///app/a.mjs?token=1", Some("file:///app/a.mjs")),
            ("https://me:word@example.com/users/7/a.js?token=1", Some("a.js")),
            ("https://example.com/users/7", None),
            ("data:text/javascript,f(1)", None),
            ("a.js", None),
            ("/app/a.js 'word'", None),
        ] {
            assert_eq!(file_name(script, true), expected, "{script}");
        }
    }
}
