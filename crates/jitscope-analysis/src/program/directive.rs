//! The comments by which generated code says where it came from, as ECMA-426 defines them.

/// A module wrapper or `new Function` may close its brackets after the comment.
const LAST_LINES: usize = 4;

/// The value of a comment such as `//# sourceURL=a.js`. Only the end of the text counts, since a
/// compiler has such comments in its strings too.
pub fn trailing_directive<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    let lines = text.rsplit(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
    let marker = format!("{name}=");
    lines.take(LAST_LINES).find_map(|line| {
        let at = memchr::memmem::rfind(line.as_bytes(), marker.as_bytes())?;
        let value = line[at + marker.len()..].trim_end_matches("*/").trim();
        let opening = line[..at].trim_end().strip_suffix(['#', '@'])?;
        let is_comment = opening.ends_with("//") || opening.ends_with("/*");
        (is_comment && !value.is_empty() && !value.contains(['"', '\'', '`'])).then_some(value)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_counts_but_not_in_a_string() {
        for (text, expected) in [
            ("f();\n//# sourceURL=a.js\n", Some("a.js")),
            ("f();//#sourceURL=a.js", Some("a.js")),
            ("(function () {\r\n//@ \tsourceURL=a.js \r\n})", Some("a.js")),
            ("/*# sourceURL=old.js */\n/*# sourceURL=a.js */", Some("a.js")),
            (r#"eval("f();\n//# sourceURL=a.js");"#, None),
            ("// sourceURL=a.js", None),
        ] {
            assert_eq!(trailing_directive(text, "sourceURL"), expected, "{text}");
        }
    }
}
