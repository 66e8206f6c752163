//! V8's sampling heap profiler, from `v8-profiler.h`, called through its C++ symbols.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};

use jitscope::event::{HeapFrame, ScriptId};
use rustc_hash::FxHashMap;

use crate::loader::host_functions;
use crate::v8::IsolateId;

/// The mean number of bytes between two samples.
const INTERVAL_BYTES: u64 = 512 << 10;
/// Deep enough to get from Node's own functions to the program's.
const STACK_DEPTH: c_int = 12;
/// With no flag, a sample is forgotten when its object is collected.
const NO_FLAGS: c_int = 0;
/// A sample had these fields alone until V8 14, which added one.
const SAMPLE_SIZES: [usize; 2] = [size_of::<RawSample>(), size_of::<RawSample>() + 8];

host_functions! {
    struct Api {
        profiler_of = c"_ZN2v87Isolate15GetHeapProfilerEv"
            | c"?GetHeapProfiler@Isolate@v8@@QEAAPEAVHeapProfiler@2@XZ":
            fn(IsolateId) -> *mut c_void;
        start = c"_ZN2v812HeapProfiler25StartSamplingHeapProfilerEmiNS0_13SamplingFlagsE"
            | c"_ZN2v812HeapProfiler25StartSamplingHeapProfilerEyiNS0_13SamplingFlagsE"
            | c"?StartSamplingHeapProfiler@HeapProfiler@v8@@QEAA_N_KHW4SamplingFlags@12@@Z":
            fn(*mut c_void, u64, c_int, c_int) -> bool;
        stop = c"_ZN2v812HeapProfiler24StopSamplingHeapProfilerEv"
            | c"?StopSamplingHeapProfiler@HeapProfiler@v8@@QEAAXXZ":
            fn(*mut c_void);
        profile = c"_ZN2v812HeapProfiler20GetAllocationProfileEv"
            | c"?GetAllocationProfile@HeapProfiler@v8@@QEAAPEAVAllocationProfile@2@XZ":
            fn(*mut c_void) -> *mut Profile;
    }
}

/// `v8::AllocationProfile`.
#[repr(C)]
struct Profile {
    methods: &'static Methods,
}

#[repr(C)]
struct Methods {
    root: unsafe extern "C" fn(*mut Profile) -> *const Node,
    samples: unsafe extern "C" fn(*mut Profile) -> *const Vector<u8>,
    #[cfg(unix)]
    destroy: usize,
    /// Microsoft's compiler has one destructor for both, and the second argument tells it to free.
    delete: unsafe extern "C" fn(*mut Profile, c_int),
}

/// The start of `v8::AllocationProfile::Node`.
#[repr(C)]
struct Node {
    names: [usize; 2],
    script: c_int,
    start_offset: c_int,
    line: c_int,
    column: c_int,
    id: u32,
    children: Vector<*const Node>,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct RawSample {
    node: u32,
    size: usize,
    count: u32,
    id: u64,
}

/// The start of a `std::vector`, in all three C++ libraries.
#[repr(C)]
struct Vector<T> {
    start: *const T,
    end: *const T,
}

/// The sampled objects that are alive, or that no collection has looked at yet.
pub(super) struct Snapshot {
    /// Oldest first.
    pub samples: Vec<ObjectSample>,
    /// Each node's parent, and its function if that is in a script.
    nodes: FxHashMap<u32, (Option<u32>, Option<HeapFrame>)>,
}

pub(super) struct ObjectSample {
    /// V8 numbers its samples from 1.
    pub id: u64,
    pub node: u32,
    /// The bytes that it stands for.
    pub bytes: u64,
}

pub(super) struct HeapProfiler {
    api: &'static Api,
    profiler: *mut c_void,
    /// Known from the first list whose length only one of the sizes divides.
    sample_size: Option<usize>,
}

impl HeapProfiler {
    /// `None` if the program is using the profiler itself.
    pub fn start(isolate: IsolateId) -> Result<Option<Self>, String> {
        let api = Api::get()?;
        // SAFETY: the isolate is this thread's, and owns its profiler for as long as it lives.
        let (profiler, has_started) = unsafe {
            let profiler = (api.profiler_of)(isolate);
            (profiler, (api.start)(profiler, INTERVAL_BYTES, STACK_DEPTH, NO_FLAGS))
        };
        Ok(has_started.then_some(Self { api, profiler, sample_size: None }))
    }

    /// This must be called on the isolate's thread before the isolate ends. V8 13 would stop the
    /// profiler only after it has freed the heap that the profiler watches.
    pub fn stop(self) {
        // SAFETY: the isolate is still alive, and stopping a profiler twice does nothing.
        unsafe { (self.api.stop)(self.profiler) }
    }

    /// The caller must have a handle scope, and may allocate. `None` once the profiler has stopped.
    pub fn snapshot(&mut self) -> Option<Snapshot> {
        // SAFETY: the profile is V8's new object, which is read by its own methods and then deleted.
        unsafe {
            let profile = (self.api.profile)(self.profiler);
            let methods = profile.as_ref()?.methods;
            let nodes = index_nodes(&*(methods.root)(profile));
            let samples = self.read_samples((*(methods.samples)(profile)).as_slice());
            (methods.delete)(profile, 1);
            Some(Snapshot { samples, nodes })
        }
    }

    fn read_samples(&mut self, bytes: &[u8]) -> Vec<ObjectSample> {
        let mut fitting = SAMPLE_SIZES.into_iter().filter(|&size| bytes.len().is_multiple_of(size));
        self.sample_size = self.sample_size.or(fitting.next().filter(|_| fitting.next().is_none()));
        let read = |bytes: &[u8]| {
            // SAFETY: each chunk starts with one of V8's samples.
            let raw = unsafe { bytes.as_ptr().cast::<RawSample>().read_unaligned() };
            let bytes = (raw.size as u64).saturating_mul(raw.count.into());
            ObjectSample { id: raw.id, node: raw.node, bytes }
        };
        let chunks = self.sample_size.into_iter().flat_map(|size| bytes.chunks_exact(size));
        let mut samples: Vec<_> = chunks.map(read).collect();
        samples.sort_unstable_by_key(|sample| sample.id);
        samples
    }
}

impl Snapshot {
    /// Innermost first.
    pub fn stack(&self, node: u32) -> Vec<HeapFrame> {
        let nodes = std::iter::successors(self.nodes.get(&node), |it| self.nodes.get(&it.0?));
        nodes.filter_map(|(_, frame)| *frame).collect()
    }
}

impl<T> Vector<T> {
    /// # Safety
    ///
    /// It must be a vector that is alive.
    unsafe fn as_slice(&self) -> &[T] {
        let length = (self.end.addr() - self.start.addr()) / size_of::<T>();
        // SAFETY: a vector that is not empty holds that many elements.
        if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.start, length) } }
    }
}

/// # Safety
///
/// `root` must belong to a profile that is alive.
unsafe fn index_nodes(root: &Node) -> FxHashMap<u32, (Option<u32>, Option<HeapFrame>)> {
    let (mut nodes, mut pending) = (FxHashMap::default(), vec![(root, None)]);
    while let Some((node, parent)) = pending.pop() {
        let [script, line, column] = [node.script, node.line, node.column].map(|it| it as u32);
        let frame = (node.script > 0).then(|| HeapFrame::new(ScriptId(script), line, column));
        nodes.insert(node.id, (parent, frame));
        // SAFETY: the profile owns all of its nodes.
        pending.extend(unsafe { node.children.as_slice().iter().map(|&it| (&*it, Some(node.id))) });
    }
    nodes
}
