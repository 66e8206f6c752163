//! Finds the loaded module that a package's name, or a subpath of it, leads to.

use jitscope_analysis::{Module, Origin};
use rustc_hash::{FxHashMap, FxHashSet};

/// The lists hold indexes of the modules, in the order of loading. The program's entry is in none.
pub(crate) struct Entries<'m> {
    modules: &'m [Module],
    paths: &'m [String],
    by_origin: FxHashMap<&'m Origin, Vec<usize>>,
    by_stem: FxHashMap<&'m str, Vec<usize>>,
    /// Those that some import is known to lead to.
    taken: FxHashSet<usize>,
}

impl<'m> Entries<'m> {
    pub fn new(
        modules: &'m [Module],
        paths: &'m [String],
        taken: impl Iterator<Item = usize>,
    ) -> Self {
        let (by_origin, by_stem) = Default::default();
        let mut entries = Self { modules, paths, by_origin, by_stem, taken: taken.collect() };
        for (index, (module, path)) in modules.iter().zip(paths).enumerate().skip(1) {
            entries.by_origin.entry(&module.origin).or_default().push(index);
            entries.by_stem.entry(stem_of(path)).or_default().push(index);
        }
        entries
    }

    /// It is the one with the subpath's name, or else the package's first that no other import explains.
    pub fn take(&mut self, package: &str, subpath: &str) -> Option<usize> {
        let installed = Origin::Package(package.into());
        let is_installed = self.by_origin.contains_key(&installed);
        let origin = if is_installed { &installed } else { &Origin::User };
        // A workspace's package is a link, and an alias such as `#lib/a` has no package at all.
        let folder = format!("/{}/", package.rsplit('/').next().unwrap_or(package));
        let fits = |&it: &usize| {
            self.modules[it].origin == *origin
                && (is_installed || !subpath.is_empty() || self.paths[it].contains(&folder))
        };
        let is_unexplained = |it: &usize| {
            let Module { parent, is_es_module, .. } = self.modules[*it];
            !self.taken.contains(it) && (parent.is_none() || is_es_module)
        };
        let named = self.by_stem.get(stem_of(subpath)).filter(|_| !subpath.is_empty());
        let guessed = self.by_origin.get(origin).filter(|_| is_installed || subpath.is_empty());
        let [mut named, mut guessed] =
            [named, guessed].map(|it| it.into_iter().flatten().copied().filter(fits));
        let entry = (named.clone().find(is_unexplained))
            .or_else(|| named.next())
            .or_else(|| guessed.find(is_unexplained));
        self.taken.extend(entry);
        entry
    }
}

/// The name by which a file would be imported: its own without the extension, or its folder's.
pub(crate) fn stem_of(path: &str) -> &str {
    let mut parts = path.rsplit(['/', '\\']);
    let file = parts.next().unwrap_or_default();
    match file.split('.').next().unwrap_or(file) {
        "index" => parts.next().unwrap_or_default(),
        stem => stem,
    }
}
