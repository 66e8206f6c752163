//! What is kept of a request's target.

const LONGEST_PATH: usize = 200;

/// Leaves out whatever is likely to be secret: the query, parameters, and the authority that a proxy is sent.
pub(super) fn path_of(target: &str) -> String {
    let target = target.split(['?', '#', ';']).next().unwrap_or_default();
    let path = match (!target.starts_with('/')).then(|| target.split_once("://")).flatten() {
        Some((_, rest)) => rest.find('/').map_or("/", |slash| &rest[slash..]),
        None => target,
    };
    path[..path.floor_char_boundary(LONGEST_PATH)].into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_path_is_kept() {
        for (target, path) in [
            ("/a/b?token=secret", "/a/b"),
            ("/a;jsessionid=secret", "/a"),
            ("http://user:secret@example.com/a?b", "/a"),
            ("http://user:secret@example.com", "/"),
            ("/go/http://example.com/a", "/go/http://example.com/a"),
            ("*", "*"),
        ] {
            assert_eq!(super::path_of(target), path);
        }
    }
}
