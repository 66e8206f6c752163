//! From each thread's journal and counts, through the library's collector, to one profile.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use jitscope::event::{Script, ScriptId};
use jitscope::type_profile::{
    FunctionProfile, Role, Structure, Type, TypeCollector, TypeProfile, TypeSet, TypeSlot,
};
use jitscope_instrument::Primitive;
use serde::Deserialize;

/// A line of a journal. Sites are numbered through all the scripts that the thread has loaded.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Fact {
    /// From `cell` on, each of its sites has a count for each primitive.
    Script {
        name: String,
        key: String,
        cell: usize,
    },
    Type {
        site: usize,
        name: String,
        bases: Vec<String>,
        cells: Vec<usize>,
    },
    Structure {
        site: usize,
        name: String,
        holds: Structure,
    },
    /// The site has let objects pass uncounted.
    Thinned {
        site: usize,
    },
}

/// A site's script, offset and role.
type SiteKey = (u32, u32, Role);

struct Gatherer<'f> {
    folder: &'f Path,
    collector: TypeCollector,
    /// By name and key.
    scripts: HashMap<(String, String), Vec<(SiteKey, TypeSlot)>>,
    thinned: HashSet<SiteKey>,
}

pub fn gather(folder: &Path, mut add_gap: impl FnMut(String)) -> Result<TypeProfile> {
    let collector = TypeCollector::with_limit(TypeSet::MAX_LIMIT);
    collector.start();
    let mut gatherer =
        Gatherer { folder, collector, scripts: HashMap::new(), thinned: HashSet::new() };
    let files = fs::read_dir(folder).with_context(|| format!("{} is gone", folder.display()))?;
    let mut journals: Vec<_> = files.flatten().map(|entry| entry.path()).collect();
    journals.retain(|path| path.extension().is_some_and(|extension| extension == "journal"));
    journals.sort();
    for journal in journals {
        if let Err(error) = gatherer.add_thread(&journal) {
            add_gap(format!("a thread's types could not all be read: {error}."));
        }
    }
    let mut profile = gatherer.collector.take()?;
    for script in &mut profile.scripts {
        for site in script.functions.iter_mut().flat_map(|function| &mut function.sites) {
            site.is_lower_bound = gatherer.thinned.contains(&(script.id, site.offset, site.role));
        }
    }
    Ok(profile)
}

impl Gatherer<'_> {
    fn add_thread(&mut self, journal: &Path) -> Result<()> {
        let (facts, counts) = (fs::read(journal)?, fs::read(journal.with_extension("counts"))?);
        let counts = counts.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes) as u64);
        let mut counts: Vec<_> = counts.collect();
        let mut take = |cell: &usize| counts.get_mut(*cell).map_or(0, std::mem::take);
        let (mut slots, mut first_cells) = (Vec::new(), Vec::new());
        for line in facts.split_inclusive(|&byte| byte == b'\n') {
            match serde_json::from_slice(line)? {
                Fact::Script { name, key, cell } => {
                    let added = self.slots_of(name, key)?;
                    first_cells.extend((cell..).step_by(Primitive::ALL.len()).take(added.len()));
                    slots.extend_from_slice(added);
                }
                Fact::Type { site, name, bases, cells } => {
                    let bases: Vec<_> = bases.iter().map(String::as_str).collect();
                    // The thread may have ended between writing the line and counting.
                    let count = cells.iter().map(&mut take).sum::<u64>().max(1);
                    let (_, slot) = slots.get(site).context("no such site")?;
                    slot.add(Type::new(&name).bases(&bases), count);
                }
                Fact::Structure { site, name, holds } => {
                    let (_, slot) = slots.get(site).context("no such site")?;
                    slot.add(Type::new(&name).structure(&holds), 0);
                }
                Fact::Thinned { site } => {
                    self.thinned.insert(slots.get(site).context("no such site")?.0);
                }
            }
        }
        // Rewritten code counts these without a word in the journal.
        for ((_, slot), first) in slots.iter().zip(first_cells) {
            for (kind, cell) in Primitive::ALL.iter().zip(first..) {
                if let count @ 1.. = take(&cell) {
                    slot.add(kind.name(), count);
                }
            }
        }
        Ok(())
    }

    fn slots_of(&mut self, name: String, key: String) -> Result<&[(SiteKey, TypeSlot)]> {
        let (identity, id) = ((name, key), ScriptId(self.scripts.len() as u32));
        if !self.scripts.contains_key(&identity) {
            let read = |extension| {
                fs::read_to_string(self.folder.join(&identity.1).with_extension(extension))
            };
            let functions: Vec<FunctionProfile> = serde_json::from_str(&read("functions")?)?;
            let script = self.collector.add_script(Script::new(id, &identity.0, &read("source")?));
            let mut slots = Vec::new();
            for mut function in functions {
                let sites = std::mem::take(&mut function.sites);
                let function = script.add_function(function);
                slots.extend(
                    sites
                        .into_iter()
                        .map(|site| ((id.0, site.offset, site.role), function.add_site(site))),
                );
            }
            self.scripts.insert(identity.clone(), slots);
        }
        Ok(&self.scripts[&identity])
    }
}
