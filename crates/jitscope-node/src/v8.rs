//! V8's flags, its ranges of code and its `JitCodeEvent` interface, called through their C++ symbols.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::panic::catch_unwind;
use std::sync::LazyLock;

use jitscope::event::{CodeAddr, ScriptId};

use crate::loader::{self, host_functions};

/// Identifies an isolate while it lives.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct IsolateId(usize);

/// What V8 reports. Moves may come from a collector's thread; the rest come from the isolate's.
pub(crate) enum CodeEvent<'e> {
    Added(Added<'e>),
    Moved {
        from: CodeAddr,
        to: CodeAddr,
    },
    Removed(CodeAddr),
    /// The positions of the bytecode that is added next will follow.
    PositionsStarted,
    Position(RawPosition),
}

/// Takes the events of all isolates, since V8's handler carries no data.
pub(crate) trait Receiver {
    fn receive(isolate: IsolateId, event: CodeEvent<'_>);
}

pub(crate) struct Added<'e> {
    pub(crate) isolate: IsolateId,
    pub(crate) kind: CodeKind,
    pub(crate) addr: CodeAddr,
    pub(crate) bytes: &'e [u8],
    pub(crate) name: &'e [u8],
    pub(crate) script: Option<Script<'e>>,
    /// The address of its `SharedFunctionInfo`, which is what V8 passes as the script.
    pub(crate) function: Option<u64>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CodeKind {
    Bytecode,
    Machine,
    Wasm,
}

#[derive(Clone, Copy)]
pub(crate) struct RawPosition {
    pub(crate) code_offset: u32,
    pub(crate) script_offset: u32,
}

/// The script of the function that is being added.
#[derive(Clone, Copy)]
pub(crate) struct Script<'e> {
    api: &'static Api,
    handle: *mut c_void,
    event: PhantomData<&'e RawEvent>,
}

/// The same in V8 10.2 to 14.6. Fields that an event does not use may hold anything.
#[repr(C)]
struct RawEvent {
    event: u32,
    code_kind: u32,
    start: *const u8,
    length: usize,
    script: *mut c_void,
    user_data: *mut c_void,
    wasm_source_info: *mut c_void,
    details: Details,
    isolate: IsolateId,
}

#[repr(C)]
union Details {
    name: RawName,
    position: RawLineInfo,
    new_start: *const u8,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct RawName {
    text: *const u8,
    length: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct RawLineInfo {
    code_offset: usize,
    script_offset: usize,
    /// A statement's position is reported a second time, as a plain one.
    is_statement: u32,
}

const _: () = assert!(size_of::<RawEvent>() == 80);

const ADDED: u32 = 0;
const MOVED: u32 = 1;
const REMOVED: u32 = 2;
const POSITION: u32 = 3;
const POSITIONS_STARTED: u32 = 4;

const NEW_CODE_ONLY: c_int = 0;
const EXISTING_CODE_TOO: c_int = 1;

type Handler = unsafe extern "C" fn(*const RawEvent);

host_functions! {
    struct Api {
        current_isolate = c"_ZN2v87Isolate10GetCurrentEv"
            | c"?GetCurrent@Isolate@v8@@SAPEAV12@XZ":
            fn() -> IsolateId;
        set_handler =
            c"_ZN2v87Isolate22SetJitCodeEventHandlerENS_19JitCodeEventOptionsEPFvPKNS_12JitCodeEventEE"
            | c"?SetJitCodeEventHandler@Isolate@v8@@QEAAXW4JitCodeEventOptions@2@P6AXPEBUJitCodeEvent@2@@Z@Z":
            fn(IsolateId, c_int, Option<Handler>);
        context = c"_ZN2v87Isolate17GetCurrentContextEv"
            | c"?GetCurrentContext@Isolate@v8@@QEAA?AV?$Local@VContext@v8@@@2@XZ":
            fn(IsolateId, *mut MaybeUninit<*mut c_void>) -> *mut c_void;
        code_range = c"_ZN2v87Isolate12GetCodeRangeEPPvPm"
            | c"?GetCodeRange@Isolate@v8@@QEAAXPEAPEAXPEA_K@Z":
            fn(IsolateId, *mut u64, *mut u64);
        builtins_range = c"_ZN2v87Isolate20GetEmbeddedCodeRangeEPPKvPm"
            | c"?GetEmbeddedCodeRange@Isolate@v8@@QEAAXPEAPEBXPEA_K@Z":
            fn(IsolateId, *mut u64, *mut u64);
        set_flags = c"_ZN2v82V818SetFlagsFromStringEPKc"
            | c"?SetFlagsFromString@V8@v8@@SAXPEBD@Z":
            fn(*const c_char);
        script_id = c"_ZNK2v813UnboundScript8ScriptIdEv" | c"_ZNK2v813UnboundScript5GetIdEv"
            | c"?ScriptId@UnboundScript@v8@@QEBAHXZ" | c"?GetId@UnboundScript@v8@@QEBAHXZ":
            fn(*mut c_void) -> c_int;
        line_number = c"_ZN2v813UnboundScript13GetLineNumberEi"
            | c"?GetLineNumber@UnboundScript@v8@@QEAAHH@Z":
            fn(*mut c_void, c_int) -> c_int;
    }
}

/// Whether a function's name ends in `:line:column` rather than `:line`. Node 18's does not, and
/// its API lacks columns too.
pub(crate) fn names_have_columns() -> bool {
    const NAMES: &[&CStr] = &[
        c"_ZN2v813UnboundScript15GetColumnNumberEi",
        c"?GetColumnNumber@UnboundScript@v8@@QEAAHH@Z",
    ];
    static HAS_COLUMNS: LazyLock<bool> = LazyLock::new(|| loader::find(NAMES).is_ok());
    *HAS_COLUMNS
}

/// As `v8.setFlagsFromString` does, for the whole process.
pub(crate) fn set_flags(flags: &str) {
    if let (Ok(api), Ok(flags)) = (Api::get(), CString::new(flags)) {
        // SAFETY: it only reads the C string.
        unsafe { (api.set_flags)(flags.as_ptr()) }
    }
}

impl IsolateId {
    /// The isolate that this thread has entered.
    pub(crate) fn current() -> Result<Self, String> {
        // SAFETY: it reads a thread-local variable.
        let isolate = unsafe { (Api::get()?.current_isolate)() };
        if isolate.0 == 0 { Err("this thread runs no isolate".into()) } else { Ok(isolate) }
    }

    pub(crate) fn address(self) -> usize {
        self.0
    }

    /// # Safety
    ///
    /// A call from JavaScript must be under way in it.
    pub(crate) unsafe fn context(self) -> Result<*mut c_void, String> {
        // SAFETY: a call has a handle scope and a context.
        Ok(unsafe { loader::returning_local(Api::get()?.context, self) })
    }

    pub(crate) fn generated_code(self) -> Result<Range<u64>, String> {
        Ok(self.range(Api::get()?.code_range))
    }

    pub(crate) fn builtins(self) -> Result<Range<u64>, String> {
        Ok(self.range(Api::get()?.builtins_range))
    }

    fn range(self, get: unsafe extern "C" fn(Self, *mut u64, *mut u64)) -> Range<u64> {
        let (mut start, mut length) = (0, 0);
        // SAFETY: the isolate is alive, and the call only writes the two numbers.
        unsafe { get(self, &mut start, &mut length) };
        start..start + length
    }

    /// Has V8 report all code that exists, before this returns, and then all that changes.
    pub(crate) fn report_code<R: Receiver>(self) {
        self.set_handler(EXISTING_CODE_TOO, Some(handle::<R>));
    }

    pub(crate) fn report_new_code<R: Receiver>(self) {
        self.set_handler(NEW_CODE_ONLY, Some(handle::<R>));
    }

    pub(crate) fn stop_reporting(self) {
        self.set_handler(NEW_CODE_ONLY, None);
    }

    /// Does nothing on another thread than the isolate's.
    fn set_handler(self, options: c_int, handler: Option<Handler>) {
        if let Ok(api) = Api::get()
            && Self::current() == Ok(self)
        {
            // SAFETY: this thread has entered the isolate.
            unsafe { (api.set_handler)(self, options, handler) }
        }
    }
}

impl Script<'_> {
    pub(crate) fn id(self) -> ScriptId {
        // SAFETY: the handle lasts as long as the event, which came on the isolate's thread.
        ScriptId(unsafe { (self.api.script_id)(self.handle) } as u32)
    }

    /// From 1; 0 is unknown. Call it only if the event's name has a line: V8 has then listed the
    /// script's line ends, which it may not allocate for during an event.
    pub(crate) fn line_at(self, offset: u32) -> u32 {
        // SAFETY: as in `id`. V8 checks the offset.
        let line = unsafe { (self.api.line_number)(self.handle, offset as c_int) };
        u32::try_from(line).map_or(0, |line| line + 1)
    }

    /// The line in the script of another function, as for [`line_at`](Self::line_at). To V8, an
    /// `UnboundScript` is any `SharedFunctionInfo` of that script, and a handle is a word that points
    /// to one.
    ///
    /// # Safety
    ///
    /// `function` must be the address of a live one, whose name V8 has reported with a line.
    pub(crate) unsafe fn line_in_script_of(self, function: u64, offset: u32) -> u32 {
        const POINTER_TAG: u64 = 1;
        let mut slot = function + POINTER_TAG;
        Script { handle: (&raw mut slot).cast(), ..self }.line_at(offset)
    }
}

unsafe extern "C" fn handle<R: Receiver>(raw: *const RawEvent) {
    _ = catch_unwind(|| {
        // SAFETY: V8 passes an event that is good until this returns.
        let (isolate, event) = unsafe { ((*raw).isolate, decode(&*raw)) };
        if let Some(event) = event {
            R::receive(isolate, event);
        }
    });
}

/// # Safety
///
/// `raw` must be an event that V8 is delivering.
unsafe fn decode(raw: &RawEvent) -> Option<CodeEvent<'_>> {
    let kind =
        *[CodeKind::Bytecode, CodeKind::Machine, CodeKind::Wasm].get(raw.code_kind as usize)?;
    // SAFETY: each arm reads the member of the union that its event fills. Added code and its name
    // stay in place during the event, and so does the tagged pointer that a handle points to.
    unsafe {
        Some(match raw.event {
            ADDED if !raw.start.is_null() => CodeEvent::Added(Added {
                isolate: raw.isolate,
                kind,
                addr: raw.start.into(),
                bytes: std::slice::from_raw_parts(raw.start, raw.length),
                name: std::slice::from_raw_parts(raw.details.name.text, raw.details.name.length),
                script: (kind != CodeKind::Wasm && !raw.script.is_null()).then_some(Script {
                    api: Api::get().ok()?,
                    handle: raw.script,
                    event: PhantomData,
                }),
                function: (kind != CodeKind::Wasm && !raw.script.is_null())
                    .then(|| *raw.script.cast::<u64>() & !1),
            }),
            MOVED => CodeEvent::Moved { from: raw.start.into(), to: raw.details.new_start.into() },
            REMOVED => CodeEvent::Removed(raw.start.into()),
            POSITIONS_STARTED if kind == CodeKind::Bytecode => CodeEvent::PositionsStarted,
            POSITION if kind == CodeKind::Bytecode && raw.details.position.is_statement == 0 => {
                CodeEvent::Position(RawPosition {
                    code_offset: raw.details.position.code_offset as u32,
                    script_offset: raw.details.position.script_offset as u32,
                })
            }
            _ => return None,
        })
    }
}
