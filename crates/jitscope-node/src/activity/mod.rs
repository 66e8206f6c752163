//! What a thread does besides running code: its event loop's turns, its requests, the modules that it
//! loads and the jobs that it hands to the pool. The main thread also tells of the other threads.
//!
//! The thread itself only notes times. The sampler's thread writes them, after the ticks that they cover.

mod clock;
mod event_loop;
#[cfg(target_os = "linux")]
mod helpers;
mod marks;
mod target;
mod turns;

use std::cell::RefCell;
use std::sync::{Arc, Mutex, Weak};

pub(crate) use clock::Clock;
use event_loop::{Handles, IdleClock, LoopObserver};
use jitscope::clock::monotonic_nanos;
use jitscope::{Dispatcher, Event, Listener, ListenerError};
use jitscope_core::internal::lock;
use marks::Marks;
use turns::{Moment, Turns};

use crate::engine_log::EngineLog;
use crate::isolate::Isolate;
use crate::napi::{Call, Value};
use crate::v8::IsolateId;

/// The part that the sampler's thread sees.
pub(crate) struct Activity {
    log: Arc<dyn Listener>,
    sampler: Weak<Dispatcher>,
    clock: Clock,
    /// `None` before the loop is watched, and once it may be gone.
    turns: Mutex<Option<(Turns, IdleClock)>>,
    #[cfg(target_os = "linux")]
    helpers: Mutex<Option<helpers::Helpers>>,
}

/// The part that stays on the isolate's thread.
struct Watch {
    activity: Arc<Activity>,
    marks: Arc<Marks>,
    handles: Option<Handles>,
}

/// What kind of thread is watched.
pub(crate) struct Role {
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has helpers"))]
    pub is_main_thread: bool,
    /// Whether the program was running before.
    pub is_attached: bool,
    /// Whether libuv's idle time stays true while the thread is sampled.
    pub knows_idle_time: bool,
}

thread_local! {
    static WATCH: RefCell<Option<Watch>> = const { RefCell::new(None) };
}

impl Activity {
    /// Add it to the sampler's dispatcher ahead of `log`, so that what it writes is flushed at once.
    pub fn new(log: Arc<dyn Listener>, sampler: &Arc<Dispatcher>, clock: Clock) -> Arc<Self> {
        Arc::new(Self {
            log,
            sampler: Arc::downgrade(sampler),
            clock,
            turns: Mutex::default(),
            #[cfg(target_os = "linux")]
            helpers: Mutex::default(),
        })
    }

    /// Goes on until [`stop`]. Call it after V8 has listed its code, which is no loading of modules.
    pub fn watch(
        self: &Arc<Self>,
        isolate: &Isolate,
        engine_log: Option<Arc<EngineLog>>,
        role: &Role,
    ) -> Result<(), String> {
        let id = IsolateId::current()?;
        let marks = Arc::new(Marks::new(id, self.sampler.clone(), engine_log, self.clock.clone()));
        isolate.observe_new_code(marks.clone());
        #[cfg(target_os = "linux")]
        {
            helpers::leave_this_thread_out();
            let from_birth = !role.is_attached && self.clock.window.start == 0;
            *lock(&self.helpers) = role.is_main_thread.then(|| helpers::Helpers::new(from_birth));
        }
        let handles = role.knows_idle_time.then(|| Handles::start::<Watch>(id)).transpose()?;
        if let Some(idle) = handles.as_ref().map(Handles::idle_clock) {
            let mut turns = Turns::new(self.clock.clone());
            if role.is_attached {
                turns.join(idle.moment());
            }
            *lock(&self.turns) = Some((turns, idle));
        }
        WATCH.set(Some(Watch { activity: self.clone(), marks, handles }));
        Ok(())
    }

    /// Writes what is left, and then nothing more. Any thread may call it.
    pub fn finish(&self) {
        self.sampler.upgrade().inspect(|sampler| sampler.tick_sources().report());
        _ = self.report(true);
    }

    fn report(&self, is_last: bool) -> Result<(), ListenerError> {
        let mut turns = lock(&self.turns);
        // A reader must know that a loop which never ran was watched.
        turns.iter_mut().filter(|_| is_last).for_each(|(turns, idle)| turns.start(idle.moment()));
        let steps = turns.as_mut().map(|(turns, idle)| turns.take_steps(idle.moment()));
        turns.take_if(|_| is_last);
        drop(turns);
        let write = |event: Event<'_>| self.log.on_event(&event);
        steps.iter().flatten().try_for_each(|step| write(step.as_event()))?;
        #[cfg(target_os = "linux")]
        {
            let mut helpers = lock(&self.helpers);
            helpers.iter_mut().try_for_each(|it| it.look(&self.clock, is_last, write))?;
            helpers.take_if(|_| is_last);
        }
        Ok(())
    }
}

impl Listener for Activity {
    fn on_event(&self, _: &Event<'_>) -> Result<(), ListenerError> {
        Ok(())
    }

    /// The sampler calls this about 40 times a second.
    fn flush(&self) -> Result<(), ListenerError> {
        self.report(false)
    }
}

/// Undoes [`Activity::watch`], on the isolate's thread and after [`Activity::finish`].
pub(crate) fn stop() {
    if let Ok(Some(Watch { handles, .. })) = WATCH.try_with(RefCell::take) {
        handles.into_iter().for_each(Handles::close);
    }
}

pub(crate) fn begin_request(call: &Call) -> Result<Value, String> {
    let [method, target] = [1, 2].map(|index| call.string_argument(index).unwrap_or_default());
    let [id, socket] = [0, 3].map(|index| call.integer_argument(index).unwrap_or_default());
    WATCH.with_borrow_mut(|it| {
        it.iter_mut().flat_map(|it| &mut it.handles).for_each(Handles::follow_tasks)
    });
    with_turns(|turns, idle| {
        let path = target::path_of(&target);
        turns.begin_request(id, method, path, idle.moment(), || {
            crate::system::nanos_since_data(socket)
        });
    });
    Ok(Value::UNDEFINED)
}

pub(crate) fn resume_request(call: &Call) -> Result<Value, String> {
    let id = call.integer_argument(0).filter(|&id| id != 0);
    with_turns(|turns, idle| turns.resume_request(id, idle.moment()));
    Ok(Value::UNDEFINED)
}

pub(crate) fn end_request(call: &Call) -> Result<Value, String> {
    let id = call.integer_argument(0).unwrap_or_default();
    with_turns(|turns, idle| turns.end_request(id, idle.moment()));
    Ok(Value::UNDEFINED)
}

pub(crate) fn mark_job(call: &Call) -> Result<Value, String> {
    let name = call.string_argument(0).unwrap_or_default();
    WATCH.with_borrow(|watch| watch.iter().for_each(|watch| watch.marks.job(&name)));
    Ok(Value::UNDEFINED)
}

impl LoopObserver for Watch {
    fn on_loop_start() {
        with_turns(|turns, idle| turns.start(idle.moment()));
    }

    fn before_poll() {
        with_turns(|turns, idle| turns.end_turn(idle.moment()));
    }

    fn after_task() {
        with_turns(|turns, _| turns.end_task(monotonic_nanos()));
    }
}

fn with_turns(step: impl FnOnce(&mut Turns, &IdleClock)) {
    _ = WATCH.try_with(|watch| {
        if let Ok(Some(watch)) = watch.try_borrow().as_deref()
            && let Some((turns, idle)) = &mut *lock(&watch.activity.turns)
        {
            step(turns, idle);
        }
    });
}

impl IdleClock {
    fn moment(&self) -> Moment {
        Moment { idle: self.nanos(), now: monotonic_nanos() }
    }
}
