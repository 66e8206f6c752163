//! ```text
//! tick,pc,time,isExternal,tosOrCallback,vmState[,overflow][,frame…]
//! ```

use std::time::Duration;

use jitscope::event::{CodeAddr, Tick, WaitSample};
use jitscope::reading::MAX_FRAMES;

use crate::fields::Fields;
use crate::parser::Parser;

pub(super) fn tick(parser: &mut Parser<'_>, fields: Fields<'_>) -> Option<()> {
    sample(parser, fields, None)
}

/// `jitscope-blocked` has a duration, and then the fields of a tick.
pub(super) fn blocked(parser: &mut Parser<'_>, mut fields: Fields<'_>) -> Option<()> {
    let duration = Duration::from_micros(fields.number()?);
    sample(parser, fields, Some(duration))
}

#[inline]
fn sample(parser: &mut Parser<'_>, mut fields: Fields<'_>, waited: Option<Duration>) -> Option<()> {
    let extra_top = parser.extras.top_of_stack.take();
    let (pc, time) = (fields.code_addr()?, fields.time()?);
    let (is_external, word) = (fields.next()? == b"1", fields.nullable(CodeAddr)?);
    let (top_of_stack, callback) = if is_external { (extra_top, word) } else { (word, None) };
    let state = parser.dialect.vm_state(fields.number::<u64>()?.try_into().unwrap_or(u8::MAX));
    let stack = fields.rest().unwrap_or_default();
    let (overflow, stack) = match stack.strip_prefix(b"overflow") {
        Some(rest) => (true, rest.get(1..).unwrap_or_default()),
        None => (false, stack),
    };
    if stack.len() > MAX_FRAMES && memchr::memchr_iter(b',', stack).count() >= MAX_FRAMES {
        parser.ticks.too_deep = true;
        return None;
    }
    parser.ticks.read_stack(stack, pc, parser.dialect.v8_major);

    // Another thread writes ticks, so one can come between code and its source info.
    let frames = parser.ticks.frames().iter().copied();
    if parser.code.pending_holds(frames.chain([pc]).chain(top_of_stack).chain(callback))
        || parser.dialect.jitscope
    {
        parser.flush_code();
    }
    let tick = Tick::new(pc, state).time(time).frames(parser.ticks.frames()).overflow(overflow);
    let tick = tick.top_of_stack(top_of_stack).callback(callback).thread(parser.extras.thread);
    parser
        .sink
        .send(&waited.map_or(tick.into(), |duration| WaitSample::new(tick, duration).into()));
    Some(())
}
