//! Makes a route of a request's method and path, by folding the parts that are ids.

use std::collections::{BTreeMap, BTreeSet};

const ID: &str = ":id";
/// With more different parts after one start, those parts are names of things and not of routes.
const MOST_SIBLINGS: usize = 40;
/// Among those, a part with one in this many of the requests is a route all the same, such as `me`.
const COMMON: u64 = 10;

#[derive(Default)]
pub(super) struct Folder {
    /// Each start that ids follow, with the parts after it that are none.
    crowded: BTreeMap<String, BTreeSet<String>>,
}

impl Folder {
    pub fn route_of(&self, request: &str) -> String {
        let mut parts = request.split('/');
        let mut route = String::from(parts.next().unwrap_or_default());
        for part in parts {
            let is_name = self.crowded.get(&route).is_some_and(|kept| !kept.contains(part));
            route.push('/');
            route +=
                if !part.is_empty() && (is_name || looks_like_an_id(part)) { ID } else { part };
        }
        route
    }

    /// Takes each route with its number of requests. Returns whether some can now be folded further.
    pub fn learn_from<'r>(&mut self, routes: impl Iterator<Item = (&'r str, u64)>) -> bool {
        let mut after = BTreeMap::<&str, BTreeMap<&str, u64>>::new();
        for (route, count) in routes {
            for (slash, _) in route.match_indices('/') {
                let part = route[slash + 1..].split('/').next().unwrap_or_default();
                *after.entry(&route[..slash]).or_default().entry(part).or_default() += count;
            }
        }
        let before = self.crowded.len();
        for (start, parts) in after.into_iter().filter(|(_, parts)| parts.len() > MOST_SIBLINGS) {
            let all: u64 = parts.values().sum();
            let common = parts.into_iter().filter(|(_, count)| count * COMMON >= all);
            self.crowded.insert(start.into(), common.map(|(part, _)| part.into()).collect());
        }
        self.crowded.len() > before
    }
}

/// A number, a UUID, a hash or an address, but not `v2` or `oauth2`.
fn looks_like_an_id(part: &str) -> bool {
    let digits = part.bytes().filter(u8::is_ascii_digit).count();
    let is_hex = part.len() >= 8 && part.bytes().all(|it| it.is_ascii_hexdigit() || it == b'-');
    digits == part.len()
        || (digits > 0 && is_hex)
        || digits >= 4
        || part.contains('@')
        || part.contains("%40")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_folded_by_their_form_or_by_their_number() {
        let mut folder = Folder::default();
        assert_eq!(folder.route_of("GET /v2/users/17/oauth2/"), "GET /v2/users/:id/oauth2/");
        assert_eq!(folder.route_of("PUT /a/0b5fe3aa-cafe/x@y.org"), "PUT /a/:id/:id");
        let names: Vec<_> = (0..50).map(|n| format!("GET /users/ann{n}/posts")).collect();
        let routes = names.iter().map(|name| (&**name, 1)).chain([("GET /users/me", 30)]);
        assert!(folder.learn_from(routes));
        assert_eq!(folder.route_of("GET /users/bob/posts"), "GET /users/:id/posts");
        assert_eq!(folder.route_of("GET /users/me"), "GET /users/me");
    }
}
