//! The threads that share one isolate's code. Each becomes an [`IsolateInfo`] of its own.

use std::sync::Arc;
use std::time::Duration;

use jitscope::event::ThreadName;
use rustc_hash::FxHashMap;

use super::IsolateInfo;

/// Which threads to look at.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ThreadChoice {
    /// Every one.
    #[default]
    All,
    /// Those whose name holds this text, or whose id it is.
    Matching(Arc<str>),
    /// The one with this index among the analysis's `isolates`.
    Only(usize),
}

pub(crate) struct Threads {
    /// The first is there from the start, and takes the id of the first sample.
    list: Vec<Thread>,
    by_id: FxHashMap<u32, usize>,
    names: FxHashMap<Option<u32>, Arc<str>>,
    choice: ThreadChoice,
    /// The index that the first will have among all isolates.
    first_index: usize,
    has_chosen: bool,
}

#[derive(Default)]
pub(crate) struct Thread {
    id: Option<u32>,
    is_chosen: bool,
    pub ticks: u64,
    pub waited: Duration,
    /// From the start of the run.
    first_seen: Duration,
    pub last_seen: Duration,
}

impl Default for Threads {
    fn default() -> Self {
        Self::new(ThreadChoice::All, 0)
    }
}

impl Threads {
    pub fn new(choice: ThreadChoice, first_index: usize) -> Self {
        let (list, by_id, names) =
            (vec![Thread::default()], Default::default(), Default::default());
        let mut threads = Self { list, by_id, names, choice, first_index, has_chosen: false };
        threads.choose(0);
        threads
    }

    pub fn add_name(&mut self, named: &ThreadName<'_>) {
        self.names.insert(named.thread, named.name.into());
        if let Some(index) = named.thread.map_or(Some(0), |id| self.by_id.get(&id).copied()) {
            self.choose(index);
        }
    }

    /// The index of the thread with this id, which is added if it is new.
    pub fn seen(&mut self, id: Option<u32>, now: Duration) -> usize {
        let index = match id.map(|id| (id, self.by_id.get(&id))) {
            None => 0,
            Some((_, Some(&index))) => index,
            Some((id, None)) => self.add(id, now),
        };
        self.list[index].last_seen = self.list[index].last_seen.max(now);
        index
    }

    /// Whether the events of a thread count. Those of no thread count if any thread's do.
    pub fn counts(&self, index: Option<usize>) -> bool {
        index.map_or(self.has_chosen, |index| self.list[index].is_chosen)
    }

    pub fn get(&mut self, index: usize) -> &mut Thread {
        &mut self.list[index]
    }

    /// `paused` is time that every thread reported as a wait, and that has been counted as ticks.
    pub fn divide(
        &self,
        whole: &IsolateInfo,
        paused: Duration,
    ) -> impl Iterator<Item = IsolateInfo> {
        self.list.iter().enumerate().map(move |(index, thread)| {
            let own = IsolateInfo {
                name: self.name_of(index).cloned(),
                thread: thread.id,
                is_left_out: !thread.is_chosen && thread.ticks == 0,
                ticks: thread.ticks,
                waited: thread.waited.saturating_sub(paused),
                ..whole.clone()
            };
            let (start, duration) = (thread.first_seen, thread.last_seen - thread.first_seen);
            match index {
                0 => own,
                _ => IsolateInfo { start, duration, lost_ticks: 0, pause_ticks: 0, ..own },
            }
        })
    }

    fn add(&mut self, id: u32, now: Duration) -> usize {
        if !self.by_id.is_empty() {
            self.list.push(Thread { first_seen: now, ..Thread::default() });
        }
        let index = self.list.len() - 1;
        self.by_id.insert(id, index);
        self.list[index].id = Some(id);
        self.choose(index);
        index
    }

    fn name_of(&self, index: usize) -> Option<&Arc<str>> {
        let by_id = self.list[index].id.and_then(|id| self.names.get(&Some(id)));
        by_id.or_else(|| self.names.get(&None).filter(|_| index == 0))
    }

    fn choose(&mut self, index: usize) {
        let is_chosen = match &self.choice {
            ThreadChoice::All => true,
            ThreadChoice::Only(only) => *only == self.first_index + index,
            ThreadChoice::Matching(text) => {
                let id = self.list[index].id;
                self.name_of(index).is_some_and(|name| name.contains(&**text))
                    || id.is_some_and(|id| text.parse() == Ok(id))
            }
        };
        self.list[index].is_chosen = is_chosen;
        self.has_chosen |= is_chosen;
    }
}
