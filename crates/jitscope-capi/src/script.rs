//! What a VM reports besides its code: its name, its scripts and its collections.

use std::ffi::c_char;

use jitscope::Event;
use jitscope::event::{Engine, Script, ScriptId, Span, SpanPhase};

use crate::dispatcher::{JitscopeDispatcher, emit};
use crate::foreign::{Growable, JitscopeText, Texts, growable, items, read};
use crate::status::{JitscopeStatus, Result, guard};

/// A script's text. Report it before the first code that refers to it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeScript {
    pub size: usize,
    /// Its path or URL.
    pub name: JitscopeText,
    /// UTF-8, which need not end in a zero byte.
    pub source: *const c_char,
    pub source_length: usize,
    /// From 1.
    pub id: u32,
    /// Zero.
    pub reserved: u32,
}
growable!(JitscopeScript, first size 40);

/// Says which VM this is. Report it first.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_report_engine(
    dispatcher: Option<&JitscopeDispatcher>,
    name: JitscopeText,
    version: JitscopeText,
) -> JitscopeStatus {
    guard(|| emit(dispatcher, Engine::new(&name.required("the name")?, &version.or_empty())))
}

/// Reports a script, so that reports can show its lines.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_report_script(
    dispatcher: Option<&JitscopeDispatcher>,
    script: *const JitscopeScript,
) -> JitscopeStatus {
    // SAFETY: the header's rule for pointers.
    guard(|| unsafe { read(script) }?.with_event(|script| emit(dispatcher, script)))
}

/// Reports that a garbage collection of this kind, such as "scavenge", begins or ends. It
/// is taken to pause the program.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_report_gc(
    dispatcher: Option<&JitscopeDispatcher>,
    kind: JitscopeText,
    begins: bool,
) -> JitscopeStatus {
    let phase = if begins { SpanPhase::Begin } else { SpanPhase::End };
    guard(|| emit(dispatcher, Event::Gc(Span::new(&kind.required("the kind")?, phase))))
}

impl JitscopeScript {
    pub(crate) fn with_event(&self, use_event: impl FnOnce(Script<'_>) -> Result) -> Result {
        // SAFETY: the header's rule for pointers.
        let source = unsafe { items(self.source.cast(), self.source_length, "the source") }?;
        let (name, source) = (self.name.or_empty(), String::from_utf8_lossy(source));
        use_event(Script::new(ScriptId(self.id), &name, &source))
    }

    pub(crate) fn of(script: &Script<'_>, texts: &mut Texts) -> Self {
        let (source, source_length) = (script.source.as_ptr().cast(), script.source.len());
        let name = texts.keep(script.name);
        Self { name, source, source_length, id: script.id.0, ..Self::empty() }
    }
}
