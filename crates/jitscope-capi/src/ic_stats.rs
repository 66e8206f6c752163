//! Inline-cache statistics for traces.

use jitscope::ic_stats::{self, IcRecord, IcStatsListener};

use crate::dispatcher::{JitscopeDispatcher, hub};
use crate::foreign::{JitscopeText, growable, read};
use crate::speculation::{ic_kind, ic_state, shape_id};
use crate::status::{JitscopeStatus, guard};

/// The cache lies in optimised code.
pub const JITSCOPE_IC_RECORD_OPTIMIZED: u32 = 1;
/// The function was called as a constructor.
pub const JITSCOPE_IC_RECORD_CONSTRUCTOR: u32 = 2;
/// The shape keeps its properties in a hash table.
pub const JITSCOPE_IC_RECORD_DICTIONARY: u32 = 4;

/// One transition of an inline cache, for a VM that does not report its misses to a dispatcher.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct JitscopeIcRecord {
    pub size: usize,
    /// As in JitscopeIcMiss.
    pub kind: JitscopeText,
    pub function_name: JitscopeText,
    pub script_name: JitscopeText,
    /// The receiver's shape, or 0. Only then do `own_properties` and the dictionary bit count.
    pub shape: u64,
    /// The kind of object.
    pub instance_type: JitscopeText,
    /// Added to the state, such as ".STORE+COW".
    pub modifier: JitscopeText,
    /// JITSCOPE_IC_ constants, or both 0.
    pub old_state: u32,
    pub new_state: u32,
    /// Bytes from the start of the code.
    pub offset: u32,
    pub line: u32,
    pub column: u32,
    pub own_properties: u32,
    /// JITSCOPE_IC_RECORD_ bits.
    pub flags: u32,
    /// Zero.
    pub reserved: u32,
}
growable!(JitscopeIcRecord, first size 88);

/// Turns each miss that the dispatcher hears of into a record, while a trace has the category
/// "disabled-by-default-v8.ic_stats". Call it once.
#[unsafe(no_mangle)]
pub extern "C" fn jitscope_add_ic_stats(dispatcher: Option<&JitscopeDispatcher>) -> JitscopeStatus {
    guard(|| hub(dispatcher).map(|dispatcher| _ = dispatcher.add(IcStatsListener::new())))
}

/// Adds a record to this thread's batch, if a trace has that category.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jitscope_ic_stats_record(
    record: *const JitscopeIcRecord,
) -> JitscopeStatus {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let it = unsafe { read(record) }?;
        let states = match (it.old_state, it.new_state) {
            (0, 0) => None,
            (old, new) => Some((ic_state(old)?, ic_state(new)?)),
        };
        let (kind, shape, has) =
            (it.kind.optional(), shape_id(it.shape), |bit| it.flags & bit != 0);
        let texts = [&it.function_name, &it.script_name, &it.instance_type, &it.modifier];
        let [function_name, script_name, instance_type, modifier] = texts.map(|it| it.or_empty());
        ic_stats::record(|| {
            IcRecord::new(ic_kind(kind.as_deref()))
                .function_name(&function_name)
                .script_name(&script_name)
                .offset(it.offset)
                .line(it.line)
                .column(it.column)
                .optimized(has(JITSCOPE_IC_RECORD_OPTIMIZED))
                .constructor(has(JITSCOPE_IC_RECORD_CONSTRUCTOR))
                .states(states)
                .modifier(&modifier)
                .shape(shape)
                .dictionary(shape.map(|_| has(JITSCOPE_IC_RECORD_DICTIONARY)))
                .own_properties(shape.map(|_| it.own_properties))
                .instance_type(&instance_type)
        });
        Ok(())
    })
}
