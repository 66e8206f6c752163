//! What the collector's `NotifyEvent` receives, as in Intel's `jitprofiling.h`.

use std::ffi::{c_char, c_void};
use std::ptr;

use jitscope_core::event::CodeAddr;

use super::event_type::*;
use super::{LineEnd, Method, MethodId, Segment};
use crate::common::names;

/// The only environment that the old header names.
const JITTING_API: u32 = 2;

/// One call of the collector, before it is laid out for C.
#[derive(Clone, Copy)]
pub(super) enum Message<'a> {
    Shutdown,
    Load(&'a Method<'a>),
    Update(&'a Method<'a>),
    UpdateSegment { addr: CodeAddr, size: u32, segment: Segment, format: &'a str },
    Unload(MethodId),
    Enter { id: MethodId, stack_id: u32, name: &'a str },
    Leave { id: MethodId, stack_id: u32, name: &'a str },
}

/// This is the old layout. Today's layout is a prefix of it, so old and new collectors can both
/// read it.
#[repr(C)]
struct Load {
    id: u32,
    region: Region,
    class_id: u32,
    class_name: *const c_char,
    source_file: *const c_char,
    user_data: *const u8,
    user_data_size: u32,
    environment: u32,
}

/// The layout of version 2 is the same, but without the last field.
#[repr(C)]
struct LoadV3 {
    id: u32,
    region: Region,
    class_name: *const c_char,
    source_file: *const c_char,
    module: *const c_char,
    architecture: u32,
}

#[repr(C)]
struct InlineLoad {
    id: u32,
    parent: u32,
    region: Region,
    class_name: *const c_char,
    source_file: *const c_char,
}

/// The run of fields that all loads share.
#[repr(C)]
struct Region {
    name: *const c_char,
    addr: usize,
    size: u32,
    line_count: u32,
    lines: *const LineEnd,
}

#[repr(C)]
struct UpdateV2 {
    addr: usize,
    size: u32,
    segment: u32,
    format: *const c_char,
}

#[repr(C)]
struct Call {
    id: u32,
    stack_id: u32,
    name: *const c_char,
}

/// Calls `notify` with the event's number and a pointer that is good until it returns.
pub(super) fn encode(message: Message<'_>, notify: impl FnOnce(u32, *mut c_void) -> u32) -> u32 {
    let mut strings = Strings::default();
    match message {
        Message::Shutdown => notify(SHUTDOWN, ptr::null_mut()),
        Message::Load(method) if let Some(parent) = method.parent => {
            let Load { id, region, class_name, source_file, .. } = load(method, &mut strings);
            let parent = parent.0;
            notify(
                INLINE_LOAD,
                erase(&mut InlineLoad { id, parent, region, class_name, source_file }),
            )
        }
        Message::Load(method) if method.architecture.is_some() || method.module.is_some() => {
            let Load { id, region, class_name, source_file, .. } = load(method, &mut strings);
            let module = strings.keep(method.module);
            let (event, architecture) =
                method.architecture.map_or((LOAD_V2, 0), |given| (LOAD_V3, given as u32));
            let mut data = LoadV3 { id, region, class_name, source_file, module, architecture };
            notify(event, erase(&mut data))
        }
        Message::Load(method) => notify(LOAD, erase(&mut load(method, &mut strings))),
        Message::Update(method) => notify(UPDATE, erase(&mut load(method, &mut strings))),
        // Old collectors read only the id; today's header asks for a whole load.
        Message::Unload(id) => {
            let method = Method::new(id, "", Default::default(), 0);
            notify(UNLOAD, erase(&mut load(&method, &mut strings)))
        }
        Message::UpdateSegment { addr, size, segment, format } => {
            let (addr, segment, format) = (addr.0 as usize, segment as u32, strings.keep(format));
            notify(UPDATE_V2, erase(&mut UpdateV2 { addr, size, segment, format }))
        }
        Message::Enter { id, stack_id, name } | Message::Leave { id, stack_id, name } => {
            let event = if matches!(message, Message::Enter { .. }) { ENTER } else { LEAVE };
            notify(event, erase(&mut Call { id: id.0, stack_id, name: strings.keep(name) }))
        }
    }
}

fn load(method: &Method<'_>, strings: &mut Strings) -> Load {
    Load {
        id: method.id.0,
        region: Region {
            name: strings.keep(method.name),
            addr: method.addr.0 as usize,
            size: method.size,
            line_count: method.lines.len() as u32,
            lines: first_or_null(method.lines),
        },
        class_id: method.class_id,
        class_name: strings.keep(method.class_name),
        source_file: strings.keep(method.source_file),
        user_data: first_or_null(method.user_data),
        user_data_size: method.user_data.len() as u32,
        environment: JITTING_API,
    }
}

fn first_or_null<T>(items: &[T]) -> *const T {
    if items.is_empty() { ptr::null() } else { items.as_ptr() }
}

fn erase<T>(data: &mut T) -> *mut c_void {
    ptr::from_mut(data).cast()
}

/// Owns the C strings that an event points to.
#[derive(Default)]
struct Strings(Vec<Vec<u8>>);

impl Strings {
    fn keep<'t>(&mut self, text: impl Into<Option<&'t str>>) -> *const c_char {
        let Some(text) = text.into() else { return ptr::null() };
        let bytes = self.0.push_mut(names::clean(text));
        bytes.push(0);
        bytes.as_ptr().cast()
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use ittapi_sys as intel;

    use super::*;
    use crate::vtune::Architecture;

    macro_rules! same_offsets {
        ($ours:ty, $theirs:ty: $($($our:ident).+ = $their:ident),*) => {$(
            assert_eq!(offset_of!($ours, $($our).+), offset_of!($theirs, $their), stringify!($their));
        )*};
    }

    macro_rules! same_load {
        ($ours:ty, $theirs:ty) => {
            same_offsets!($ours, $theirs: id = method_id, region.name = method_name,
                region.addr = method_load_address, region.size = method_size,
                region.line_count = line_number_size, region.lines = line_number_table,
                class_name = class_file_name, source_file = source_file_name);
        };
    }

    #[test]
    fn layouts_match_intels_header() {
        same_load!(Load, intel::iJIT_Method_Load);
        same_load!(LoadV3, intel::iJIT_Method_Load_V2);
        same_load!(LoadV3, intel::iJIT_Method_Load_V3);
        same_load!(InlineLoad, intel::iJIT_Method_Inline_Load);
        same_offsets!(Load, intel::iJIT_Method_Load: class_id = class_id);
        same_offsets!(LoadV3, intel::iJIT_Method_Load_V2: module = module_name);
        same_offsets!(LoadV3, intel::iJIT_Method_Load_V3: module = module_name, architecture = module_arch);
        same_offsets!(InlineLoad, intel::iJIT_Method_Inline_Load: parent = parent_method_id);
        same_offsets!(UpdateV2, intel::iJIT_Method_Update:
            addr = load_address, size = size, segment = type_, format = data_format);
        same_offsets!(LineEnd, intel::LineNumberInfo: end = Offset, line = LineNumber);

        assert_eq!(offset_of!(Load, user_data), size_of::<intel::iJIT_Method_Load>());
        assert_eq!(offset_of!(LoadV3, architecture), size_of::<intel::iJIT_Method_Load_V2>());
        assert_eq!(size_of::<LoadV3>(), size_of::<intel::iJIT_Method_Load_V3>());
        assert_eq!(size_of::<InlineLoad>(), size_of::<intel::iJIT_Method_Inline_Load>());
        assert_eq!(size_of::<UpdateV2>(), size_of::<intel::iJIT_Method_Update>());
        assert_eq!(size_of::<LineEnd>(), size_of::<intel::LineNumberInfo>());
    }

    #[test]
    fn numbers_match_intels_header() {
        for (ours, theirs) in [
            (SHUTDOWN, intel::iJIT_jvm_event_iJVM_EVENT_TYPE_SHUTDOWN),
            (LOAD, intel::iJIT_jvm_event_iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED),
            (UNLOAD, intel::iJIT_jvm_event_iJVM_EVENT_TYPE_METHOD_UNLOAD_START),
            (UPDATE, intel::iJIT_jvm_event_iJVM_EVENT_TYPE_METHOD_UPDATE),
            (INLINE_LOAD, intel::iJIT_jvm_event_iJVM_EVENT_TYPE_METHOD_INLINE_LOAD_FINISHED),
            (UPDATE_V2, intel::iJIT_jvm_event_iJVM_EVENT_TYPE_METHOD_UPDATE_V2),
            (LOAD_V2, intel::iJIT_jvm_event_iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V2),
            (LOAD_V3, intel::iJIT_jvm_event_iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V3),
            (Architecture::Native as u32, intel::_iJIT_CodeArchitecture_iJIT_CA_NATIVE),
            (Architecture::Bits32 as u32, intel::_iJIT_CodeArchitecture_iJIT_CA_32),
            (Architecture::Bits64 as u32, intel::_iJIT_CodeArchitecture_iJIT_CA_64),
            (Segment::Unknown as u32, intel::_iJIT_SegmentType_iJIT_CT_UNKNOWN),
            (Segment::Code as u32, intel::_iJIT_SegmentType_iJIT_CT_CODE),
            (Segment::Data as u32, intel::_iJIT_SegmentType_iJIT_CT_DATA),
            (Segment::Keep as u32, intel::_iJIT_SegmentType_iJIT_CT_KEEP),
            (Segment::End as u32, intel::_iJIT_SegmentType_iJIT_CT_EOF),
        ] {
            assert_eq!(ours, theirs);
        }
    }
}
