//! The paths of scripts, as text. A recording may come from another system than the one that reads
//! it, so this system's own rules for paths do not apply.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

/// The path that a name stands for, if it is a `file:` URL, and otherwise the name.
pub fn of(name: &str) -> Cow<'_, str> {
    let Some(url) = name.strip_prefix("file://") else { return name.into() };
    let path = percent_decode_str(url).decode_utf8_lossy();
    match path.strip_prefix('/') {
        Some(rest) if has_drive(rest) => rest.replace('/', r"\").into(),
        _ => path,
    }
}

/// Whether it starts at a root of either kind.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || is_from_windows(path)
}

/// Backslashes part folders only in a path from Windows.
pub fn with_slashes(path: &str) -> Cow<'_, str> {
    if is_from_windows(path) { path.replace('\\', "/").into() } else { path.into() }
}

/// The rest of `path`, with slashes, if that lies below `folder`.
pub fn below(path: &str, folder: &str) -> Option<String> {
    let ignores_case = is_from_windows(folder);
    let (path, folder) = (with_slashes(path), with_slashes(folder));
    let (start, rest) = path.split_at_checked(folder.trim_end_matches('/').len())?;
    let folder = &folder[..start.len()];
    let is_same = if ignores_case { start.eq_ignore_ascii_case(folder) } else { start == folder };
    rest.strip_prefix('/').filter(|_| is_same).map(String::from)
}

/// What `reference`, a path or `file:` URL, means in the file at `path`. It has the separators of
/// its system, and no `.` or `..` that could be left out.
pub fn resolve(path: &str, reference: &str) -> String {
    let (base, target) = (with_slashes(path), of(reference).replace('\\', "/"));
    let whole = match base.rsplit_once('/') {
        Some((folder, _)) if !target.starts_with('/') && !has_drive(&target) => {
            format!("{folder}/{target}")
        }
        _ => target,
    };
    let is_shared = path.starts_with(r"\\") && whole.starts_with("//");
    let root = match () {
        () if has_drive(&whole) => &whole[..3],
        () if is_shared => "//",
        () => &whole[..usize::from(whole.starts_with('/'))],
    };
    let mut parts = Vec::new();
    for part in whole[root.len()..].split('/').filter(|part| !["", "."].contains(part)) {
        match part {
            ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
            ".." if !root.is_empty() => {}
            _ => parts.push(part),
        }
    }
    let resolved = format!("{root}{}", parts.join("/"));
    if has_drive(root) || is_shared { resolved.replace('/', r"\") } else { resolved }
}

fn is_from_windows(path: &str) -> bool {
    has_drive(path) || path.starts_with(r"\\")
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_lies_below_a_folder_by_the_rules_of_its_own_system() {
        for (name, folder, expected) in [
            ("file:///my%20app/src/a.js", "/my app", Some("src/a.js")),
            (r"/app/a\b.js", "/app/", Some(r"a\b.js")),
            ("/application/a.js", "/app", None),
            ("/App/a.js", "/app", None),
            (r"c:\App\src\a.js", r"C:\app", Some("src/a.js")),
            ("file:///C:/my%20app/a.mjs", r"C:\my app", Some("a.mjs")),
            (r"C:\a.js", r"C:\", Some("a.js")),
            (r"\\host\share\a.js", r"\\host\share", Some("a.js")),
            (r"D:\app\a.js", r"C:\app", None),
        ] {
            assert_eq!(below(&of(name), folder).as_deref(), expected, "{name}");
        }
    }

    #[test]
    fn a_reference_is_resolved_alike_on_every_system() {
        for (path, reference, expected) in [
            ("/app/out/a.js", r"..\src\.\a.ts", "/app/src/a.ts"),
            ("/a.js", "../../b.ts", "/b.ts"),
            ("a.js", "../b.ts", "../b.ts"),
            ("/app/a.js", "file:///lib/b%20c.ts", "/lib/b c.ts"),
            (r"C:\app\out\a.js", "../src/a.ts", r"C:\app\src\a.ts"),
            (r"C:\app\a.js", "file:///D:/b.ts", r"D:\b.ts"),
            (r"\\host\share\out\a.js", "../a.ts", r"\\host\share\a.ts"),
        ] {
            assert_eq!(resolve(path, reference), expected);
        }
    }
}
