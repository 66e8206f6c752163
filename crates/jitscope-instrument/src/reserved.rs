//! The markers and names that rewritten code holds.

/// Starts every insertion.
pub const OPEN: &str = "/*<$*/";
/// Ends every insertion.
pub const CLOSE: &str = "/*$>*/";

/// Makes the counter's name of the probe's.
pub const COUNTER_SUFFIX: &str = "c";

/// The object whose members rewritten code calls for the rarer constructs.
///
/// | Member | Does |
/// |---|---|
/// | `promise` | Is a promise. |
/// | `each(probe, site, list)` | Probes each element. |
/// | `values(object)` | Returns its values as an array. |
/// | `hold(value)` | Returns `{ value }`. |
/// | `resolved(probe, site, value)` | Probes what `value` resolves to, and returns it. |
/// | `made(probe, site, value, getThis)` | Probes `value`, or `this` for `undefined`, and returns `value`. |
/// | `yielded(onReturn, value)` | Returns an iterator that yields `value` and reports `return`. |
pub const HELPERS: &str = "$jitscope";
