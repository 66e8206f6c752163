use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use jitscope_core::event::{Script, ScriptId};
use jitscope_core::internal::lock;

use super::{FunctionProfile, ScriptProfile, Site, TypeProfile, TypeSet, TypeSlot};

/// Switches a VM's [`TypeSlot`]s on and off, and gathers what they hold. Share it between threads
/// by reference or in an `Arc`.
#[derive(Debug)]
pub struct TypeCollector {
    settings: Settings,
    scripts: Mutex<Vec<ScriptSlots>>,
}

/// One script of a [`TypeCollector`].
#[derive(Clone, Debug)]
pub struct ScriptSlots(Arc<ScriptEntry>);

/// One function of a [`TypeCollector`].
#[derive(Clone, Debug)]
pub struct FunctionSlots(Arc<FunctionEntry>);

/// [`TypeCollector::take`] was called on a collector that is stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NotStarted;

impl NotStarted {
    /// For the other crates behind `jitscope`.
    #[doc(hidden)]
    pub const ERROR: Self = Self;
}

#[derive(Clone, Debug)]
struct Settings {
    is_started: Arc<AtomicBool>,
    limit: usize,
}

#[derive(Debug)]
struct ScriptEntry {
    settings: Settings,
    description: ScriptProfile,
    functions: Mutex<Vec<FunctionSlots>>,
}

#[derive(Debug)]
struct FunctionEntry {
    settings: Settings,
    description: FunctionProfile,
    sites: Mutex<Vec<(Site, TypeSlot)>>,
}

impl TypeCollector {
    /// A stopped collector whose slots each hold [`TypeSet::DEFAULT_LIMIT`] types.
    pub fn new() -> Self {
        Self::with_limit(TypeSet::DEFAULT_LIMIT)
    }

    /// A stopped collector whose slots have this [limit](TypeSet::with_limit).
    pub fn with_limit(limit: usize) -> Self {
        Self { settings: Settings { is_started: Arc::default(), limit }, scripts: Mutex::default() }
    }

    /// Adds a script, whether or not the collector is started. It keeps a copy of the text.
    pub fn add_script(&self, script: Script<'_>) -> ScriptSlots {
        let description = ScriptProfile {
            id: script.id.0,
            name: script.name.into(),
            source: script.source.into(),
            functions: Vec::new(),
        };
        let settings = self.settings.clone();
        let entry = ScriptEntry { settings, description, functions: Mutex::default() };
        let slots = ScriptSlots(Arc::new(entry));
        lock(&self.scripts).push(slots.clone());
        slots
    }

    /// Forgets a script that the VM has unloaded, with the types that have not been taken.
    pub fn remove_script(&self, id: ScriptId) {
        lock(&self.scripts).retain(|script| script.0.description.id != id.0);
    }

    /// Switches every slot on: `Profiler.startTypeProfile`.
    pub fn start(&self) {
        let _no_stop_under_way = lock(&self.scripts);
        self.settings.is_started.store(true, Ordering::Relaxed);
    }

    /// Whether the slots are on.
    pub fn is_started(&self) -> bool {
        self.settings.is_started.load(Ordering::Relaxed)
    }

    /// Returns what was seen since the start or the last take: `Profiler.takeTypeProfile`.
    pub fn take(&self) -> Result<TypeProfile, NotStarted> {
        let scripts = lock(&self.scripts);
        if !self.is_started() {
            return Err(NotStarted);
        }
        Ok(TypeProfile { scripts: scripts.iter().filter_map(ScriptSlots::take).collect() })
    }

    /// Switches every slot off and discards what they hold: `Profiler.stopTypeProfile`.
    pub fn stop(&self) {
        let scripts = lock(&self.scripts);
        self.settings.is_started.store(false, Ordering::Relaxed);
        scripts.iter().for_each(|script| drop(script.take()));
    }
}

impl ScriptSlots {
    /// Adds a function, whose sites are then added with [`FunctionSlots::add_site`].
    pub fn add_function(&self, description: FunctionProfile) -> FunctionSlots {
        let settings = self.0.settings.clone();
        let entry = FunctionEntry { settings, description, sites: Mutex::default() };
        let slots = FunctionSlots(Arc::new(entry));
        lock(&self.0.functions).push(slots.clone());
        slots
    }

    fn take(&self) -> Option<ScriptProfile> {
        let functions: Vec<_> =
            lock(&self.0.functions).iter().filter_map(FunctionSlots::take).collect();
        (!functions.is_empty()).then(|| ScriptProfile { functions, ..self.0.description.clone() })
    }
}

impl FunctionSlots {
    /// Adds a site, and returns the slot that collects its types. Add parameters in their order.
    pub fn add_site(&self, site: Site) -> TypeSlot {
        let Settings { is_started, limit } = &self.0.settings;
        let slot = TypeSlot::switched_by(is_started.clone(), TypeSet::with_limit(*limit));
        lock(&self.0.sites).push((site, slot.clone()));
        slot
    }

    fn take(&self) -> Option<FunctionProfile> {
        let sites = lock(&self.0.sites);
        let taken: Vec<_> = sites.iter().map(|(_, slot)| slot.take()).collect();
        if taken.iter().all(TypeSet::is_empty) {
            return None;
        }
        let sites =
            sites.iter().zip(taken).map(|((site, _), types)| Site { types, ..site.clone() });
        Some(FunctionProfile { sites: sites.collect(), ..self.0.description.clone() })
    }
}

impl Default for TypeCollector {
    fn default() -> Self {
        Self::new()
    }
}

/// The message is the same as V8's, because DevTools clients may look for it.
impl fmt::Display for NotStarted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Type profile has not been started.")
    }
}

impl std::error::Error for NotStarted {}
