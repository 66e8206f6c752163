use std::sync::Arc;

/// Whose code something is. The user's own sorts first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Origin {
    /// The program's own.
    User,
    /// The npm package with this name.
    Package(Arc<str>),
    /// The runtime's own scripts, such as `node:fs`.
    Runtime,
    /// Builtins and native code.
    Engine,
}

impl Origin {
    pub(super) fn of_script(name: &str) -> Self {
        let mut segments = name.split(['/', '\\']).peekable();
        let mut package = None;
        while let Some(segment) = segments.next() {
            if segment == "node_modules"
                && let Some(first) = segments.next()
            {
                let second = segments.next_if(|_| first.starts_with('@'));
                package =
                    Some(second.map_or_else(|| first.into(), |name| format!("{first}/{name}")));
            }
        }
        match package {
            _ if is_runtime(name) => Self::Runtime,
            Some(package) => Self::Package(package.into()),
            None => Self::User,
        }
    }
}

fn is_runtime(name: &str) -> bool {
    // Before version 16, Node's scripts had no scheme. Its public modules, such as `fs.js`, cannot
    // be told from a script that another VM names the same way, and count as the user's.
    ["node:", "internal/", "native ", "ext:", "extensions::"]
        .iter()
        .any(|prefix| name.starts_with(prefix))
        || is_preload(name)
}

/// What `jitscope run` adds to a program.
fn is_preload(name: &str) -> bool {
    let file = name.rsplit('/').next().unwrap_or(name);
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
            ("node:internal/deps/undici/undici", Origin::Runtime),
            ("/app/node_modules/acorn/dist/acorn.js", package("acorn")),
            ("file:///app/node_modules/a/node_modules/@b/c/d.mjs", package("@b/c")),
            ("/app/node_modules/.pnpm/x@1.0.0/node_modules/x/i.js", package("x")),
            (r"C:\app\node_modules\@b\c\d.js", package("@b/c")),
        ] {
            assert_eq!(Origin::of_script(script), expected, "{script}");
        }
    }
}
