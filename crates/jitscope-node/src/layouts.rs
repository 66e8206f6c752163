//! The addon reads V8's structs, frames and tagged words directly. This checks that it may.

use std::ops::RangeInclusive;

use crate::napi::{Call, Value};

/// The versions whose layouts were compared with the addon's, by major and minor number.
const KNOWN: RangeInclusive<(u32, u32)> = (10, 2)..=(14, 6);

pub(crate) fn check(call: &Call) -> Result<Value, String> {
    let version = call.string_argument(0).unwrap_or_default();
    let mut numbers = version.split('.').map(|number| number.parse().unwrap_or(0));
    if !KNOWN.contains(&(numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))) {
        let [(first, first_minor), (last, last_minor)] = [KNOWN.start(), KNOWN.end()];
        return Err(format!(
            "this jitscope knows V8 {first}.{first_minor} to {last}.{last_minor}, not {version}"
        ));
    }
    // With compressed pointers, a small integer lies in the lower half of its word.
    let expected = call.integer_argument(1).map(|integer| u64::from(integer) << 32);
    match call.tagged_argument(1) {
        word if word.is_some() && word == expected => Ok(Value::UNDEFINED),
        _ => Err("this Node's tagged values are not 64 bits wide".into()),
    }
}
