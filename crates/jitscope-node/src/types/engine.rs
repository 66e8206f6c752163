//! The parts of V8's C++ interface that the probes use. A `Local` works as a `napi_value`.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use crate::loader::{self, host_functions};
use crate::napi::{Call, Value};
use crate::v8::IsolateId;

/// A function that V8 calls without Node-API in between, with a small integer and an object.
pub(super) trait Direct {
    fn call(integer: u32, shape: u64);
}

type Callback = unsafe extern "C" fn(*const usize);
type GcCallback = unsafe extern "C" fn(IsolateId, c_int, c_int, extern "C" fn());

const MARK_SWEEP_COMPACT: c_int = 1 << 2;
const THROW_IF_CONSTRUCTED: c_int = 0;
const HAS_SIDE_EFFECT: c_int = 0;

host_functions! {
    struct Api {
        constructor_name = c"_ZN2v86Object18GetConstructorNameEv"
            | c"?GetConstructorName@Object@v8@@QEAA?AV?$Local@VString@v8@@@2@XZ":
            fn(Value, *mut MaybeUninit<Value>) -> Value;
        add_gc_prologue =
            c"_ZN2v87Isolate21AddGCPrologueCallbackEPFvPS0_NS_6GCTypeENS_15GCCallbackFlagsEPvES4_S2_"
            | c"?AddGCPrologueCallback@Isolate@v8@@QEAAXP6AXPEAV12@W4GCType@2@W4GCCallbackFlags@2@PEAX@Z31@Z":
            fn(IsolateId, GcCallback, extern "C" fn(), c_int);
    }
}

#[cfg(unix)]
host_functions! {
    struct DirectApi {
        new_function =
            c"_ZN2v88Function3NewENS_5LocalINS_7ContextEEEPFvRKNS_20FunctionCallbackInfoINS_5ValueEEEENS1_IS5_EEiNS_19ConstructorBehaviorENS_14SideEffectTypeE"
            | c"_ZN2v88Function3NewENS_5LocalINS_7ContextEEEPFvRKNS_20FunctionCallbackInfoINS_5ValueEEEENS1_INS_4DataEEEiNS_19ConstructorBehaviorENS_14SideEffectTypeE":
            fn(*mut c_void, Callback, Value, c_int, c_int, c_int) -> Value;
    }
}

#[cfg(windows)]
host_functions! {
    struct DirectApi {
        new_function =
            c"?New@Function@v8@@SA?AV?$MaybeLocal@VFunction@v8@@@2@V?$Local@VContext@v8@@@2@P6AXAEBV?$FunctionCallbackInfo@VValue@v8@@@2@@ZV?$Local@VValue@v8@@@2@HW4ConstructorBehavior@2@W4SideEffectType@2@@Z"
            | c"?New@Function@v8@@SA?AV?$MaybeLocal@VFunction@v8@@@2@V?$Local@VContext@v8@@@2@P6AXAEBV?$FunctionCallbackInfo@VValue@v8@@@2@@ZV?$Local@VData@v8@@@2@HW4ConstructorBehavior@2@W4SideEffectType@2@@Z":
            fn(*mut Value, *mut c_void, Callback, Value, c_int, c_int, c_int);
    }
}

pub(crate) fn constructor_name(call: &Call) -> Result<Value, String> {
    let object = call.object_argument(0).ok_or("constructorName takes an object")?;
    // SAFETY: the call is under way, so there is a handle scope, and the value is an object.
    Ok(unsafe { loader::returning_local(Api::get()?.constructor_name, object) })
}

/// Has `prepare` called on this thread, for as long as its isolate lives.
pub(super) fn before_full_collections(prepare: extern "C" fn()) -> Result<(), String> {
    unsafe extern "C" fn run(_: IsolateId, _: c_int, _: c_int, prepare: extern "C" fn()) {
        prepare();
    }
    // SAFETY: the isolate is this thread's, and V8 passes the data back to `run` unchanged.
    unsafe {
        (Api::get()?.add_gc_prologue)(IsolateId::current()?, run, prepare, MARK_SWEEP_COMPACT)
    };
    Ok(())
}

/// `None` unless `v8-function-callback.h` is known for this version. The caller must be a call from
/// JavaScript, and the result must be called with exactly the arguments that [`Direct`] names.
pub(super) fn direct_function<F: Direct>(v8_version: &str) -> Option<Value> {
    /// `FunctionCallbackInfo` has a pointer to the arguments as its second word.
    unsafe extern "C" fn by_pointer<F: Direct>(info: *const usize) {
        // SAFETY: the version has this layout.
        unsafe { pass_on::<F>(info.add(1).cast::<*const usize>().read()) }
    }
    /// It is the frame itself, and on x86-64 the arguments start at this word.
    unsafe extern "C" fn in_frame<F: Direct>(info: *const usize) {
        // SAFETY: the version has this layout.
        unsafe { pass_on::<F>(info.add(10)) }
    }
    #[inline(always)]
    unsafe fn pass_on<F: Direct>(arguments: *const usize) {
        // SAFETY: there are two arguments: an integer in the upper half of its word, and a pointer
        // with a tag of 1 to an object that starts with its shape.
        let (integer, shape) = unsafe {
            let object = arguments.add(1).cast::<*const u64>().read();
            (arguments.read() >> 32, object.byte_sub(1).read())
        };
        F::call(integer as u32, shape);
    }

    let mut numbers = v8_version.split('.').map(|number| number.parse::<u32>().ok());
    let callback: Callback = match (numbers.next()??, numbers.next()??) {
        (10..=12, _) | (13, ..=6) => by_pointer::<F>,
        (14, 6) if cfg!(target_arch = "x86_64") => in_frame::<F>,
        _ => return None,
    };
    let (new, no_data) = (DirectApi::get().ok()?.new_function, Value::UNDEFINED);
    // SAFETY: a call is under way, so there is a context and a handle scope. The data may be empty.
    unsafe {
        let context = IsolateId::current().ok()?.context().ok()?;
        cfg_select! {
            windows => {
                let mut made = Value::UNDEFINED;
                new(&mut made, context, callback, no_data, 2, THROW_IF_CONSTRUCTED, HAS_SIDE_EFFECT);
                Some(made)
            }
            _ => Some(new(context, callback, no_data, 2, THROW_IF_CONSTRUCTED, HAS_SIDE_EFFECT)),
        }
    }
}
