//! Whose a script is, by its name.

use jitscope_analysis::{Origin, script_path, trailing_directive};

/// A file on disk keeps its path, which is what an editor opens.
pub fn declared_name<'a>(script: &str, text: &'a str) -> Option<&'a str> {
    if script_path::is_absolute(&script_path::of(script)) || is_runtime(script) {
        return None;
    }
    // webpack ends its names with an empty query.
    trailing_directive(text, "sourceURL").map(|url| url.trim_end_matches('?'))
}

pub fn of_script(name: &str) -> Origin {
    let mut segments = name.split(['/', '\\']).peekable();
    let mut package = None;
    while let Some(segment) = segments.next() {
        if segment == "node_modules"
            && let Some(first) = segments.next()
        {
            let second = segments.next_if(|_| first.starts_with('@'));
            package = Some(second.map_or_else(|| first.into(), |name| format!("{first}/{name}")));
        }
    }
    match package {
        _ if is_runtime(name) => Origin::Runtime,
        Some(package) => Origin::Package(package.into()),
        None if is_webpacks_own(name) => Origin::Package("webpack".into()),
        None => Origin::User,
    }
}

/// The user's modules are `webpack://app/./a.js`, and its own `webpack://app/webpack/bootstrap`.
fn is_webpacks_own(name: &str) -> bool {
    name.starts_with("webpack://") && name.contains("/webpack/") && !name.contains("./")
}

fn is_runtime(name: &str) -> bool {
    // Before version 16, Node's scripts had no scheme. Its public modules, such as `fs.js`, cannot
    // be told from the user's own scripts, and count as those.
    ["node:", "internal/", "native ", "ext:", "extensions::"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || is_preload(name)
}

/// What `jitscope run` adds to a program.
fn is_preload(name: &str) -> bool {
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
    file.starts_with("jitscope-") && file.ends_with(".cjs")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_are_told_apart_by_name() {
        let package = |name: &str| Origin::Package(name.into());
        for (script, expected) in [
            ("/app/src/a.js", Origin::User),
            ("https://example.com/app.js", Origin::User),
            ("webpack://app/./webpack/config.js", Origin::User),
            ("webpack://app/./node_modules/x/i.js", package("x")),
            ("webpack://app/webpack/runtime/define property getters", package("webpack")),
            ("node:internal/deps/undici/undici", Origin::Runtime),
            ("/app/node_modules/acorn/dist/acorn.js", package("acorn")),
            ("file:///app/node_modules/a/node_modules/@b/c/d.mjs", package("@b/c")),
            ("/app/node_modules/.pnpm/x@1.0.0/node_modules/x/i.js", package("x")),
            (r"C:\app\node_modules\@b\c\d.js", package("@b/c")),
        ] {
            assert_eq!(of_script(script), expected, "{script}");
        }
    }
}
