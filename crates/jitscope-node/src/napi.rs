//! The little of Node-API that the addon uses. See <https://nodejs.org/api/n-api.html>.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null, null_mut};
use std::str::FromStr;

use crate::loader::host_functions;

/// A function for JavaScript to call. Its error is thrown as an `Error`.
pub(crate) type Export = (&'static CStr, fn(&Call) -> Result<Value, String>);

/// A JavaScript value, good until the call returns.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Value(*mut c_void);

/// A call from JavaScript that is under way on this thread.
pub(crate) struct Call {
    api: &'static Api,
    env: Env,
    /// Padded with `undefined`.
    arguments: [Value; MOST_ARGUMENTS],
}

/// Reads strings after the call from which it came has returned.
#[derive(Clone, Copy)]
pub(crate) struct Strings {
    api: &'static Api,
    env: Env,
}

// SAFETY: its methods may only be called on its own thread.
unsafe impl Send for Strings {}

const MOST_ARGUMENTS: usize = 4;
const OK: Status = 0;

pub(crate) type Env = *mut c_void;
type Status = c_int;
type Callback = unsafe extern "C" fn(Env, *mut c_void) -> Value;
type Hook = unsafe extern "C" fn(*mut c_void);

host_functions! {
    struct Api {
        add_cleanup_hook = c"napi_add_env_cleanup_hook": fn(Env, Hook, *mut c_void) -> Status;
        create_array = c"napi_create_array": fn(Env, *mut Value) -> Status;
        create_buffer = c"napi_create_external_arraybuffer":
            fn(Env, *mut c_void, usize, *const c_void, *mut c_void, *mut Value) -> Status;
        create_function = c"napi_create_function":
            fn(Env, *const c_char, usize, Callback, *const Export, *mut Value) -> Status;
        create_object = c"napi_create_object": fn(Env, *mut Value) -> Status;
        create_string = c"napi_create_string_utf8": fn(Env, *const u8, usize, *mut Value) -> Status;
        get_boolean = c"napi_get_boolean": fn(Env, bool, *mut Value) -> Status;
        get_call = c"napi_get_cb_info":
            fn(Env, *mut c_void, *mut usize, *mut Value, *mut Value, *mut *const Export) -> Status;
        get_integer = c"napi_get_value_uint32": fn(Env, Value, *mut u32) -> Status;
        get_property = c"napi_get_named_property": fn(Env, Value, *const c_char, *mut Value) -> Status;
        get_string = c"napi_get_value_string_utf8":
            fn(Env, Value, *mut u8, usize, *mut usize) -> Status;
        run_script = c"napi_run_script": fn(Env, Value, *mut Value) -> Status;
        set_element = c"napi_set_element": fn(Env, Value, u32, Value) -> Status;
        set_property = c"napi_set_named_property": fn(Env, Value, *const c_char, Value) -> Status;
        type_of = c"napi_typeof": fn(Env, Value, *mut c_int) -> Status;
        throw_error = c"napi_throw_error": fn(Env, *const c_char, *const c_char) -> Status;
    }
}

impl Value {
    /// As a result only.
    pub(crate) const UNDEFINED: Self = Self(null_mut());
}

impl Strings {
    /// # Safety
    ///
    /// The word must point to a string that is in one piece, so that nothing moves while it is read.
    /// This must be the string's thread, with a handle scope open.
    pub(crate) unsafe fn read(self, mut word: u64) -> Option<String> {
        // SAFETY: a value is a handle, which points to such a word.
        unsafe { self.text_of(Value((&raw mut word).cast())) }
    }

    /// # Safety
    ///
    /// The value must be good, and this its thread.
    unsafe fn text_of(self, value: Value) -> Option<String> {
        let mut length = 0;
        // SAFETY: with no buffer, only the length is written.
        check(unsafe { (self.api.get_string)(self.env, value, null_mut(), 0, &mut length) })
            .ok()?;
        let mut bytes = vec![0; length + 1];
        // SAFETY: the buffer has the size that is passed.
        unsafe {
            (self.api.get_string)(self.env, value, bytes.as_mut_ptr(), bytes.len(), &mut length)
        };
        bytes.truncate(length);
        Some(
            String::from_utf8(bytes)
                .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into()),
        )
    }
}

impl Call {
    /// `None` if that argument is no string.
    pub(crate) fn string_argument(&self, index: usize) -> Option<String> {
        // SAFETY: the call is under way.
        unsafe { self.strings().text_of(*self.arguments.get(index)?) }
    }

    /// A property of the first argument. It is given as text, since a double would round some.
    pub(crate) fn field<T: FromStr>(&self, name: &str) -> Option<T> {
        let (object, name) = (self.object_argument(0)?, CString::new(name).ok()?);
        let mut value = Value::UNDEFINED;
        // SAFETY: the call is under way, and the value is used only once it has been read.
        unsafe {
            check((self.api.get_property)(self.env, object, name.as_ptr(), &mut value)).ok()?;
            self.strings().text_of(value)?.parse().ok()
        }
    }

    pub(crate) fn strings(&self) -> Strings {
        Strings { api: self.api, env: self.env }
    }

    pub(crate) fn boolean(&self, is_true: bool) -> Result<Value, String> {
        let mut value = Value::UNDEFINED;
        // SAFETY: the call is under way.
        check(unsafe { (self.api.get_boolean)(self.env, is_true, &mut value) }).map(|()| value)
    }

    /// `None` if that argument is no number.
    pub(crate) fn integer_argument(&self, index: usize) -> Option<u32> {
        let (value, mut integer) = (*self.arguments.get(index)?, 0);
        // SAFETY: the call is under way.
        check(unsafe { (self.api.get_integer)(self.env, value, &mut integer) }).ok()?;
        Some(integer)
    }

    /// The word by which V8 refers to the value: a small integer, or a pointer with a tag.
    pub(crate) fn tagged_argument(&self, index: usize) -> Option<u64> {
        let handle = self.arguments.get(index)?.0.cast::<u64>();
        // SAFETY: an aligned value is a handle, which points to such a word.
        if handle.is_aligned() { unsafe { handle.as_ref().copied() } } else { Some(handle as u64) }
    }

    /// In V8 that is the address of the value's shape. A small integer has none.
    pub(crate) fn first_word_of_argument(&self, index: usize) -> Option<u64> {
        const HEAP_TAG: u64 = 1;
        let object = self.tagged_argument(index).filter(|word| word & HEAP_TAG != 0)? - HEAP_TAG;
        // SAFETY: nothing moves the object while this thread is here.
        Some(unsafe { std::ptr::with_exposed_provenance::<u64>(object as usize).read_unaligned() })
    }

    /// Makes an object with one property, for the sake of the shape that this creates.
    pub(crate) fn make_object_with(&self, property: &CStr) -> Result<(), String> {
        let mut object = Value::UNDEFINED;
        // SAFETY: the call is under way, and the object is used only once it has been made.
        unsafe {
            check((self.api.create_object)(self.env, &mut object))?;
            check((self.api.set_property)(self.env, object, property.as_ptr(), object))
        }
    }

    /// `None` if that argument is a primitive.
    pub(crate) fn object_argument(&self, index: usize) -> Option<Value> {
        const OBJECT_FUNCTION_OR_EXTERNAL: std::ops::RangeInclusive<c_int> = 6..=8;
        let (value, mut kind) = (*self.arguments.get(index)?, 0);
        // SAFETY: the call is under way.
        check(unsafe { (self.api.type_of)(self.env, value, &mut kind) }).ok()?;
        OBJECT_FUNCTION_OR_EXTERNAL.contains(&kind).then_some(value)
    }

    pub(crate) fn string(&self, utf8: &[u8]) -> Result<Value, String> {
        let mut string = Value::UNDEFINED;
        // SAFETY: the call is under way, and the text has the length that is passed.
        check(unsafe {
            (self.api.create_string)(self.env, utf8.as_ptr(), utf8.len(), &mut string)
        })?;
        Ok(string)
    }

    /// Unlike `eval`, this is never forbidden.
    pub(crate) fn run_script(&self, source: &str) -> Result<(), String> {
        let (source, mut result) = (self.string(source.as_bytes())?, Value::UNDEFINED);
        // SAFETY: the call is under way.
        check(unsafe { (self.api.run_script)(self.env, source, &mut result) })
    }

    /// # Safety
    ///
    /// The memory must stay valid for as long as this thread runs JavaScript.
    pub(crate) unsafe fn external_buffer(
        &self,
        start: *mut c_void,
        bytes: usize,
    ) -> Result<Value, String> {
        let mut buffer = Value::UNDEFINED;
        // SAFETY: the call is under way, and the finalizer may be null.
        check(unsafe {
            (self.api.create_buffer)(self.env, start, bytes, null(), null_mut(), &mut buffer)
        })?;
        Ok(buffer)
    }

    pub(crate) fn string_array(
        &self,
        items: impl Iterator<Item = String>,
    ) -> Result<Value, String> {
        let (mut array, mut string) = (Value::UNDEFINED, Value::UNDEFINED);
        // SAFETY: the call is under way, and each value is used only once it has been made.
        unsafe {
            check((self.api.create_array)(self.env, &mut array))?;
            for (index, item) in (0..).zip(items) {
                check((self.api.create_string)(self.env, item.as_ptr(), item.len(), &mut string))?;
                check((self.api.set_element)(self.env, array, index, string))?;
            }
        }
        Ok(array)
    }

    /// Runs `clean_up` on this thread when its worker or program ends, unless by `process.exit`.
    pub(crate) fn on_teardown<F: FnOnce() + 'static>(&self, clean_up: F) -> Result<(), String> {
        unsafe extern "C" fn run<F: FnOnce()>(boxed: *mut c_void) {
            // SAFETY: Node passes the pointer below, once.
            let clean_up = unsafe { Box::from_raw(boxed.cast::<F>()) };
            _ = catch_unwind(AssertUnwindSafe(clean_up));
        }
        let boxed = Box::into_raw(Box::new(clean_up)).cast();
        // SAFETY: the call is under way, and `run` takes this type of box.
        check(unsafe { (self.api.add_cleanup_hook)(self.env, run::<F>, boxed) })
    }
}

/// # Safety
///
/// `env` and `exports` must be those with which Node is loading the addon.
pub(crate) unsafe fn register(env: Env, exports: Value, functions: &'static [Export]) -> Value {
    let Ok(api) = Api::get() else { return exports };
    for export in functions {
        let (name, mut function) = (export.0.as_ptr(), Value::UNDEFINED);
        // SAFETY: Node passed `env` and `exports`, and the export is static.
        unsafe {
            let length = export.0.count_bytes();
            if (api.create_function)(env, name, length, run_export, export, &mut function) == OK {
                (api.set_property)(env, exports, name, function);
            }
        }
    }
    exports
}

unsafe extern "C" fn run_export(env: Env, info: *mut c_void) -> Value {
    let Ok(api) = Api::get() else { return Value::UNDEFINED };
    let (mut arguments, mut count) = ([Value::UNDEFINED; MOST_ARGUMENTS], MOST_ARGUMENTS);
    let mut export = null();
    // SAFETY: Node passed `env` and `info`, and gives back the export that it was registered with.
    let export = unsafe {
        (api.get_call)(env, info, &mut count, arguments.as_mut_ptr(), null_mut(), &mut export);
        export.as_ref()
    };
    let Some(&(_, function)) = export else { return Value::UNDEFINED };
    let result = catch_unwind(|| function(&Call { api, env, arguments }));
    result.unwrap_or_else(|_| Err("jitscope's addon panicked".into())).unwrap_or_else(|reason| {
        let reason = CString::new(reason.replace(char::is_control, " ")).unwrap_or_default();
        // SAFETY: the call is under way, and the code may be null.
        unsafe { (api.throw_error)(env, null(), reason.as_ptr()) };
        Value::UNDEFINED
    })
}

fn check(status: Status) -> Result<(), String> {
    if status == OK { Ok(()) } else { Err(format!("Node-API failed with status {status}")) }
}
