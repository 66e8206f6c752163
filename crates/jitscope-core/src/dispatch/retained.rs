//! The dispatcher's own record of live code, for listeners that join late.
//!
//! A joiner is told of the live code while other threads go on changing it, and no lock may be held
//! during a callback. So it gets a backlog: a copy of the present state, to which every later
//! change is appended. It goes live when the backlog is empty, and thus sees each change once and
//! in order.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::declarations::{Declaration, Topic};
use crate::CodeMap;
use crate::event::{
    Callback, CallbackKind, CodeAddr, CodeDelete, CodeMove, Description, Event, OwnedCode, Script,
    ScriptId,
};

#[derive(Default)]
pub(super) struct Retained {
    declarations: BTreeMap<Topic, Change>,
    scripts: BTreeMap<ScriptId, Change>,
    code: CodeMap<LiveCode>,
    backlogs: BTreeMap<BacklogId, Vec<Change>>,
    next_backlog: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BacklogId(u64);

/// An event that alters what is live, free of its borrow.
#[derive(Clone)]
pub(super) enum Change {
    Declared(Declaration),
    Script(ScriptId, Arc<str>, Arc<str>),
    Created(CodeAddr, u32, LiveCode),
    Moved(CodeMove),
    Deleted(CodeDelete),
}

#[derive(Clone)]
pub(super) struct LiveCode {
    code: Arc<OwnedCode>,
    callback: Option<CallbackKind>,
}

impl Retained {
    pub(super) fn apply(&mut self, change: Change) {
        for backlog in self.backlogs.values_mut() {
            backlog.push(change.clone());
        }
        match change {
            Change::Declared(ref it) => drop(self.declarations.insert(it.topic.clone(), change)),
            Change::Script(id, ..) => drop(self.scripts.insert(id, change)),
            Change::Created(addr, size, code) => drop(self.code.insert(addr, size, code)),
            Change::Moved(moved) => drop(self.code.relocate(moved.from, moved.to)),
            Change::Deleted(deleted) => drop(self.code.remove(deleted.addr)),
        }
    }

    pub(super) fn snapshot(&self) -> Vec<Change> {
        let code = (self.code.iter()).map(|e| Change::Created(e.start, e.size, e.value.clone()));
        self.declarations.values().chain(self.scripts.values()).cloned().chain(code).collect()
    }

    pub(super) fn open_backlog(&mut self) -> BacklogId {
        let id = BacklogId(self.next_backlog);
        self.next_backlog += 1;
        self.backlogs.insert(id, self.snapshot());
        id
    }

    /// Takes what has gathered. If nothing has, the backlog is closed.
    pub(super) fn drain_backlog(&mut self, id: BacklogId) -> Vec<Change> {
        let changes = self.backlogs.get_mut(&id).map(std::mem::take).unwrap_or_default();
        if changes.is_empty() {
            self.backlogs.remove(&id);
        }
        changes
    }
}

impl Change {
    pub(super) fn of(event: &Event<'_>) -> Option<Self> {
        let (code, callback) = match *event {
            Event::CodeCreated(code) if !code.made_up => (code, None),
            Event::CallbackCreated(callback) => (callback.as_code(), Some(callback.kind)),
            Event::CodeMoved(moved) => return Some(Self::Moved(moved)),
            Event::CodeDeleted(deleted) => return Some(Self::Deleted(deleted)),
            Event::Script(s) => return Some(Self::Script(s.id, s.name.into(), s.source.into())),
            _ => return Declaration::of(event).map(Self::Declared),
        };
        let live = LiveCode { code: Arc::new(OwnedCode::from(&code)), callback };
        Some(Self::Created(code.addr, code.size, live))
    }

    pub(super) fn send(&self, sink: &mut dyn FnMut(&Event<'_>)) {
        match self {
            Self::Declared(declaration) => declaration.send(sink),
            Self::Script(id, name, source) => sink(&Script::new(*id, name, source).into()),
            Self::Moved(moved) => sink(&(*moved).into()),
            Self::Deleted(deleted) => sink(&(*deleted).into()),
            Self::Created(addr, _, live) => {
                live.code.with_code_at(*addr, |code| match (live.callback, code.description) {
                    (Some(kind), Description::Name(name)) => {
                        sink(&Callback::new(*addr, name).kind(kind).time(code.time).into());
                    }
                    _ => sink(&code.into()),
                })
            }
        }
    }
}
