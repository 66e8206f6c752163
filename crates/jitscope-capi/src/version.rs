use std::ffi::c_char;

/// The version of the library that is linked, such as "0.1.0". The text is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
