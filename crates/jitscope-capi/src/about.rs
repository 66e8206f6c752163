//! What a VM says about itself and its program, so that reports can be true to it.

use jitscope::event::{Author, CauseSign, KnownCause, ReportedKinds, ScriptAuthor, ThreadName};
use jitscope_core::internal::thread_id;

use crate::dispatcher::{JitscopeDispatcher, emit};
use crate::foreign::{JitscopeText, growable, read};
use crate::status::{Error, JitscopeStatus, guard};

/// The VM reports its deopts, aborted compilations and side exits, whichever it has.
pub const JITSCOPE_REPORTS_DEOPTS: u32 = 1;
/// It reports the misses of its inline caches.
pub const JITSCOPE_REPORTS_INLINE_CACHES: u32 = 2;
/// It reports its collections, with jitscope_report_gc or as JITSCOPE_STATE_GC.
pub const JITSCOPE_REPORTS_COLLECTIONS: u32 = 4;

/// Scripts that the user can edit.
pub const JITSCOPE_AUTHOR_USER: u32 = 0;
/// Those of a package.
pub const JITSCOPE_AUTHOR_PACKAGE: u32 = 1;
/// The VM's own library. Its time is charged to the line that called it.
pub const JITSCOPE_AUTHOR_RUNTIME: u32 = 2;

/// A cause shows as time in a stub, a native function or a function of the runtime, by its name.
pub const JITSCOPE_SIGN_CODE: u32 = 0;
/// It shows as a deopt, an aborted compilation or a side exit, by its reason.
pub const JITSCOPE_SIGN_REASON: u32 = 1;
/// It shows as time spent collecting garbage.
pub const JITSCOPE_SIGN_COLLECTION: u32 = 2;

/// A cause of slowness that is particular to this VM, in its own words.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeCause {
    pub size: usize,
    /// How the name or the reason starts. Of the causes that fit, that with the longest is taken.
    pub prefix: JitscopeText,
    /// Its stable name, such as "megamorphic-call".
    pub name: JitscopeText,
    /// What is happening, in a few words.
    pub title: JitscopeText,
    /// Why that is slow, and what to write instead, in whole sentences. Either may be null.
    pub why: JitscopeText,
    pub fix: JitscopeText,
    /// A JITSCOPE_SIGN_ constant.
    pub sign: u32,
    /// Zero.
    pub reserved: u32,
}
growable!(JitscopeCause, first size 56);

/// Says which kinds of event the VM reports whenever they happen, as JITSCOPE_REPORTS_ bits. Of any
/// other kind, a report says that it was not reported, and not that nothing happened.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_report_kinds(
    dispatcher: Option<&JitscopeDispatcher>,
    kinds: u32,
) -> JitscopeStatus {
    let kinds = ReportedKinds::new()
        .deopts(kinds & JITSCOPE_REPORTS_DEOPTS != 0)
        .inline_caches(kinds & JITSCOPE_REPORTS_INLINE_CACHES != 0)
        .collections(kinds & JITSCOPE_REPORTS_COLLECTIONS != 0);
    guard(|| emit(dispatcher, kinds))
}

/// Names the thread with this id of the system's, or with 0 the calling thread.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_report_thread_name(
    dispatcher: Option<&JitscopeDispatcher>,
    thread: u32,
    name: JitscopeText,
) -> JitscopeStatus {
    guard(|| {
        emit(dispatcher, ThreadName::new(&name.required("the name")?).thread(or_caller(thread)))
    })
}

/// Says whose the scripts are whose names start with `prefix`: a JITSCOPE_AUTHOR_ constant, and for
/// a package its name. Report it before any of them. The longest prefix that fits a name decides,
/// and a script that none fits is the user's.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_report_author(
    dispatcher: Option<&JitscopeDispatcher>,
    prefix: JitscopeText,
    author: u32,
    package: JitscopeText,
) -> JitscopeStatus {
    guard(|| {
        let author = match author {
            JITSCOPE_AUTHOR_USER => Author::User,
            JITSCOPE_AUTHOR_PACKAGE => Author::Package(&package.required("the package")?),
            JITSCOPE_AUTHOR_RUNTIME => Author::Runtime,
            other => return Err(Error::unknown("author", other)),
        };
        emit(dispatcher, ScriptAuthor::new(&prefix.required("the prefix")?, author))
    })
}

/// Gives reports the VM's own words for one of its causes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_report_cause(
    dispatcher: Option<&JitscopeDispatcher>,
    cause: *const JitscopeCause,
) -> JitscopeStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let cause = unsafe { read(cause) }?;
        let [prefix, why, fix] =
            [&cause.prefix, &cause.why, &cause.fix].map(JitscopeText::or_empty);
        let sign = match cause.sign {
            JITSCOPE_SIGN_CODE => CauseSign::Code(&prefix),
            JITSCOPE_SIGN_REASON => CauseSign::Reason(&prefix),
            JITSCOPE_SIGN_COLLECTION => CauseSign::Collection,
            other => return Err(Error::unknown("sign", other)),
        };
        let (name, title) = (cause.name.required("the name")?, cause.title.required("the title")?);
        emit(dispatcher, KnownCause::new(sign, &name, &title).why(&why).fix(&fix))
    })
}

pub(crate) fn or_caller(thread: u32) -> u32 {
    if thread == 0 { thread_id() } else { thread }
}
