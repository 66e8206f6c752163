//! Reads the structs of Intel's header. Fields that only the 2012 header has are left unread.

use std::ffi::c_void;

use jitscope::event::CodeAddr;
use jitscope::listeners::vtune::event_type::*;
use jitscope::listeners::vtune::{Architecture, LineEnd, Method, MethodId, Segment};

use crate::foreign::{JitscopeText, address, check_length, items, required};
use crate::status::{Error, JITSCOPE_BAD_VALUE, Result};

pub(super) enum Notification<'a> {
    Load(Method<'a>),
    Update(Method<'a>),
    Unload(MethodId),
    Segment(CodeAddr, u32, Segment, &'a str),
    Enter(MethodId, &'a str),
    Leave(MethodId, &'a str),
    Shutdown,
}

/// What every load starts with. Only an inline load has a parent; the others have padding there.
#[repr(C)]
struct Head {
    id: u32,
    parent: std::mem::MaybeUninit<u32>,
    name: JitscopeText,
    address: *const c_void,
    size: u32,
    line_count: u32,
    lines: *const LineEnd,
}

#[repr(C)]
struct Load(Head, u32, Names);
#[repr(C)]
struct InlineLoad(Head, Names);
#[repr(C)]
struct LoadV2(Head, Names, JitscopeText);
#[repr(C)]
struct LoadV3(LoadV2, u32);
#[repr(C)]
struct UpdateV2(*const c_void, u32, u32, JitscopeText);
#[repr(C)]
struct Call(u32, u32, JitscopeText);

#[repr(C)]
struct Names {
    class: JitscopeText,
    file: JitscopeText,
}

type Handler<'h> = &'h mut dyn FnMut(Notification<'_>) -> Result;

/// # Safety
///
/// `data` is null, or points to the struct that goes with `event`.
pub(super) unsafe fn decode(
    event: u32,
    data: *const c_void,
    mut handle: impl FnMut(Notification<'_>) -> Result,
) -> Result {
    if event == SHUTDOWN {
        return handle(Notification::Shutdown);
    }
    required((!data.is_null()).then_some(()), "the event's data")?;
    // SAFETY: the same promise, and each arm has the layout of its event.
    unsafe {
        match event {
            LOAD | UPDATE => {
                let Load(head, _, names) = &*data.cast();
                head.with_method(names, |method| match event {
                    LOAD => handle(Notification::Load(method)),
                    _ => handle(Notification::Update(method)),
                })
            }
            INLINE_LOAD => {
                let InlineLoad(head, names) = &*data.cast();
                let parent = method_id(head.parent.assume_init())?;
                head.with_method(names, |method| handle(Notification::Load(method.parent(parent))))
            }
            LOAD_V2 => (*data.cast::<LoadV2>()).load(None, &mut handle),
            LOAD_V3 => {
                let LoadV3(load, number) = &*data.cast();
                let all = [Architecture::Native, Architecture::Bits32, Architecture::Bits64];
                load.load(Some(numbered(&all, *number, "architecture")?), &mut handle)
            }
            UNLOAD => handle(Notification::Unload(method_id(*data.cast())?)),
            UPDATE_V2 => {
                let UpdateV2(start, size, number, format) = &*data.cast();
                use Segment::*;
                let segment = numbered(&[Unknown, Code, Data, Keep, End], *number, "segment")?;
                let start = address(*start, "the address")?;
                handle(Notification::Segment(start, *size, segment, &format.or_empty()))
            }
            ENTER | LEAVE => {
                let Call(id, _, name) = &*data.cast();
                let notification =
                    if event == ENTER { Notification::Enter } else { Notification::Leave };
                handle(notification(method_id(*id)?, &name.or_empty()))
            }
            other => Err(Error::unknown("event", other)),
        }
    }
}

impl Head {
    fn with_method(&self, names: &Names, use_method: impl FnOnce(Method<'_>) -> Result) -> Result {
        // SAFETY: Intel's header says that the table has this many entries.
        let lines = unsafe { items(self.lines, self.line_count as usize, "the line table") }?;
        let (name, class, file) = (
            self.name.required("the method's name")?,
            names.class.optional(),
            names.file.optional(),
        );
        let size = match check_length(self.size as usize, "the method")? {
            0 => return Err(Error::new(JITSCOPE_BAD_VALUE, "the method's size is 0")),
            size => size,
        };
        let start = address(self.address, "the method's address")?;
        let method = Method::new(method_id(self.id)?, &name, start, size).lines(lines);
        use_method(method.class_name(class.as_deref()).source_file(file.as_deref()))
    }
}

impl LoadV2 {
    fn load(&self, architecture: Option<Architecture>, handle: Handler<'_>) -> Result {
        let module = self.2.optional();
        self.0.with_method(&self.1, |method| {
            handle(Notification::Load(method.module(module.as_deref()).architecture(architecture)))
        })
    }
}

fn method_id(id: u32) -> Result<MethodId> {
    (id >= 1000).then_some(MethodId(id)).ok_or_else(|| Error::unknown("method id", id))
}

fn numbered<T: Copy>(all: &[T], number: u32, what: &str) -> Result<T> {
    all.get(number as usize).copied().ok_or_else(|| Error::unknown(what, number))
}
