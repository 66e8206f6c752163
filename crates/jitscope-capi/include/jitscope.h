// jitscope: report what a JIT does once, and see it in perf, GDB, VTune, Perfetto and jitscope.
// docs/c.md is the guide, and jitscope_trace.h has the macros for tracing.
//
// These rules hold for every function:
//
// - A struct starts with its own size, so that later releases can add fields. Zero the rest before
//   you fill it in, as JITSCOPE_STRUCT does. In an array, the first element's size stands for all.
// - A pointer is null, or points to what its type and count say. Null where something is needed
//   gives JITSCOPE_NULL_POINTER, and freeing null does nothing.
// - Nothing that you pass is kept after the call, but for a context and its callbacks. What a
//   callback is given lasts until it returns. A callback must not throw or longjmp.
// - Any thread may call any function, unless its comment says otherwise.

#ifndef JITSCOPE_H
#define JITSCOPE_H

// Generated from crates/jitscope-capi/src. To update it: UPDATE_HEADER=1 scripts/test

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Declares a struct that is empty but for its size.
#define JITSCOPE_STRUCT(type, name) \
  type name;                        \
  memset(&name, 0, sizeof name);    \
  name.size = sizeof name

// The VM reports its deopts, aborted compilations and side exits, whichever it has.
#define JITSCOPE_REPORTS_DEOPTS 1

// It reports the misses of its inline caches.
#define JITSCOPE_REPORTS_INLINE_CACHES 2

// It reports its collections, with jitscope_report_gc or as JITSCOPE_STATE_GC.
#define JITSCOPE_REPORTS_COLLECTIONS 4

// Scripts that the user can edit.
#define JITSCOPE_AUTHOR_USER 0

// Those of a package.
#define JITSCOPE_AUTHOR_PACKAGE 1

// The VM's own library. Its time is charged to the line that called it.
#define JITSCOPE_AUTHOR_RUNTIME 2

// A cause shows as time in a stub, a native function or a function of the runtime, by its name.
#define JITSCOPE_SIGN_CODE 0

// It shows as a deopt, an aborted compilation or a side exit, by its reason.
#define JITSCOPE_SIGN_REASON 1

// It shows as time spent collecting garbage.
#define JITSCOPE_SIGN_COLLECTION 2

// The VM does not say which compiler made the code, or it is no function.
#define JITSCOPE_TIER_UNKNOWN 0

// Bytecode.
#define JITSCOPE_TIER_INTERPRETED 1

// Machine code that does not speculate.
#define JITSCOPE_TIER_BASELINE 2

// Quickly optimised code.
#define JITSCOPE_TIER_MID 3

// Fully optimised code.
#define JITSCOPE_TIER_OPTIMIZED 4

// The code is entered from a running loop.
#define JITSCOPE_CODE_OSR 1

// The code was compiled from WebAssembly.
#define JITSCOPE_CODE_WASM 2

// The cache lies in optimised code.
#define JITSCOPE_IC_RECORD_OPTIMIZED 1

// The function was called as a constructor.
#define JITSCOPE_IC_RECORD_CONSTRUCTOR 2

// The shape keeps its properties in a hash table.
#define JITSCOPE_IC_RECORD_DICTIONARY 4

// The VM reports the ticks of its own profiler, so no thread is sampled for it.
#define JITSCOPE_RECORDING_OWN_TICKS 1

// A thread is running the program. The states are the numbers of V8's log.
#define JITSCOPE_STATE_PROGRAM 0

// It is collecting garbage.
#define JITSCOPE_STATE_GC 1

// It is parsing.
#define JITSCOPE_STATE_PARSER 2

// It is generating bytecode.
#define JITSCOPE_STATE_BYTECODE_COMPILER 3

// It is generating machine code.
#define JITSCOPE_STATE_COMPILER 4

// It is doing other work inside the VM.
#define JITSCOPE_STATE_OTHER 5

// It is in the embedder's code.
#define JITSCOPE_STATE_EXTERNAL 6

// It is waiting for work.
#define JITSCOPE_STATE_IDLE 8

// It is in an interpreter, whether native or generated. The time is the innermost frame's own.
#define JITSCOPE_STATE_INTERPRETER 100

// It is serving an inline cache. The time is that of the site which the innermost frame is at.
#define JITSCOPE_STATE_INLINE_CACHE 101

// An inline cache that has not run. The states are the characters of V8's log.
#define JITSCOPE_IC_UNINITIALIZED (uint32_t)'0'

// It has seen one shape.
#define JITSCOPE_IC_MONOMORPHIC (uint32_t)'1'

// It lists a few shapes.
#define JITSCOPE_IC_POLYMORPHIC (uint32_t)'P'

// It has seen too many shapes to list.
#define JITSCOPE_IC_MEGAMORPHIC (uint32_t)'N'

// It does not cache at all.
#define JITSCOPE_IC_GENERIC (uint32_t)'G'

// An argument with no value.
#define JITSCOPE_ARG_NULL 0

// `integer` is 0 or 1.
#define JITSCOPE_ARG_BOOL 1

// `integer` is signed.
#define JITSCOPE_ARG_INT 2

// `integer` holds the bits of an unsigned number.
#define JITSCOPE_ARG_UINT 3

// `integer` holds an address.
#define JITSCOPE_ARG_POINTER 4

// The value is `real`.
#define JITSCOPE_ARG_DOUBLE 5

// The value is `text`.
#define JITSCOPE_ARG_TEXT 6

// The value is `items`, without their names.
#define JITSCOPE_ARG_LIST 7

// The value is `items`, with their names.
#define JITSCOPE_ARG_DICT 8

// A category is on for the file. The four bits are V8's.
#define JITSCOPE_FOR_RECORDING 1

// It is on for a ring that is dumped on demand.
#define JITSCOPE_FOR_MONITORING 2

// It is on for the embedder's callback.
#define JITSCOPE_FOR_CALLBACK 4

// It is on for the operating system's tracing.
#define JITSCOPE_FOR_OS_EXPORT 8

// The event's `duration_nanos` counts.
#define JITSCOPE_EVENT_HAS_DURATION 1

// Its `id` counts.
#define JITSCOPE_EVENT_HAS_ID 2

// Its `context_id` counts.
#define JITSCOPE_EVENT_HAS_CONTEXT_ID 4

// An arrow of its `bind_id` arrives here.
#define JITSCOPE_EVENT_FLOW_IN 8

// An arrow of its `bind_id` leaves from here.
#define JITSCOPE_EVENT_FLOW_OUT 16

// The end of a flow points at the thread's next span, and not at the enclosing one.
#define JITSCOPE_EVENT_BINDS_TO_NEXT 32

// An instant reaches across its process.
#define JITSCOPE_EVENT_PROCESS_SCOPE 64

// An instant reaches across the whole trace.
#define JITSCOPE_EVENT_GLOBAL_SCOPE 128

// As a span's duration: it ends now.
#define JITSCOPE_NOW -1

// A site that sees the argument for one parameter.
#define JITSCOPE_ROLE_PARAMETER 0

// It sees each argument that a rest parameter gathers.
#define JITSCOPE_ROLE_REST 1

// It sees what the function returns.
#define JITSCOPE_ROLE_RETURN 2

// It sees what an async function's result resolves to.
#define JITSCOPE_ROLE_RESOLVED 3

// A category group, such as "gc" or "gc,heap". Its first byte is 0 while it is off, and holds its
// JITSCOPE_FOR_ bits while it is on. It is never freed.
typedef struct JitscopeCategory JitscopeCategory;

// The hub for one VM's events. Each event that is reported to it reaches all of its listeners.
typedef struct JitscopeDispatcher JitscopeDispatcher;

// A recording that is being written.
typedef struct JitscopeRecording JitscopeRecording;

// A listener that has been added.
typedef struct JitscopeRegistration JitscopeRegistration;

// A sample that is being taken.
typedef struct JitscopeSample JitscopeSample;

// Samples the threads that attach to it, with a real-time signal.
typedef struct JitscopeSampler JitscopeSampler;

// Serves the DevTools protocol on 127.0.0.1.
typedef struct JitscopeServer JitscopeServer;

// A thread that is attached to a sampler. Only that thread may use it.
typedef struct JitscopeThread JitscopeThread;

// Collects the types of one site. It lasts until its script is removed or its collector is freed.
typedef struct JitscopeTypeSlot JitscopeTypeSlot;

// Collects the types that a VM's functions receive and return.
typedef struct JitscopeTypes JitscopeTypes;

// JITSCOPE_OK, or why a call failed. Later releases may add reasons.
typedef int32_t JitscopeStatus;

// UTF-8 that ends in a zero byte. Other bytes become U+FFFD. Where text is optional, null is empty.
typedef const char *JitscopeText;

// A cause of slowness that is particular to this VM, in its own words.
typedef struct JitscopeCause {
  size_t size;
  // How the name or the reason starts. Of the causes that fit, that with the longest is taken.
  JitscopeText prefix;
  // Its stable name, such as "megamorphic-call".
  JitscopeText name;
  // What is happening, in a few words.
  JitscopeText title;
  // Why that is slow, and what to write instead, in whole sentences. Either may be null.
  JitscopeText why;
  JitscopeText fix;
  // A JITSCOPE_SIGN_ constant.
  uint32_t sign;
  // Zero.
  uint32_t reserved;
} JitscopeCause;

// The instructions from `code_offset` on come from this place.
typedef struct JitscopePosition {
  size_t size;
  uint32_t code_offset;
  uint32_t line;
  uint32_t column;
  // The inlined call whose function holds the place, from 1. In the outermost function, 0.
  uint32_t inlining;
} JitscopePosition;

// A call that the compiler inlined.
typedef struct JitscopeInlining {
  size_t size;
  // The callee, as in JitscopeCode.
  JitscopeText name;
  JitscopeText script;
  uint64_t function_id;
  uint32_t line;
  // The call, as in JitscopePosition. It can lie only in an earlier inlining.
  uint32_t call_line;
  uint32_t call_column;
  uint32_t call_inlining;
} JitscopeInlining;

// New machine code or bytecode. Only `address` and `code_size` are needed. Lines and columns count
// from 1, and 0 is unknown.
typedef struct JitscopeCode {
  size_t size;
  const void *address;
  size_t code_size;
  // The bare name of the function or stub.
  JitscopeText name;
  // The path or URL of its script. With this or a `function_id`, it is a function of the program.
  JitscopeText script;
  // The same for every compiled version of a function. If it is 0, the address stands in.
  uint64_t function_id;
  // What it is for, in V8's spelling, such as "Builtin" or "RegExp". Null is "Function" or "Stub".
  JitscopeText tag;
  // Its `code_size` bytes, for profilers that keep a copy. Usually `address`.
  const void *bytes;
  // Sorted by code offset. Each holds until the next.
  const struct JitscopePosition *positions;
  size_t position_count;
  const struct JitscopeInlining *inlinings;
  size_t inlining_count;
  // DWARF call-frame instructions: the body of an FDE under the platform's usual CIE.
  const uint8_t *unwind;
  size_t unwind_size;
  // How many bytes after the code hold no other code. perf unwinds only given `unwind_size` + 80.
  uint32_t padding;
  // A JITSCOPE_TIER_ constant.
  uint32_t tier;
  // Where the function starts.
  uint32_t line;
  uint32_t column;
  // The id of its JitscopeScript, or 0.
  uint32_t script_id;
  // JITSCOPE_CODE_ bits.
  uint32_t flags;
} JitscopeCode;

// What a server offers, and where.
typedef struct JitscopeServerOptions {
  size_t size;
  // What chrome://inspect calls it.
  JitscopeText title;
  // The type profile that clients may start and take, or null.
  const struct JitscopeTypes *types;
  // chrome://inspect looks at 9229. With 0, the system chooses.
  uint64_t port;
} JitscopeServerOptions;

// A place in a function. Describe a function in the same way wherever it is reported.
typedef struct JitscopeFrame {
  size_t size;
  // The function, as in JitscopeCode.
  JitscopeText name;
  JitscopeText script;
  uint64_t function_id;
  // In a tick, an address in reported code can take the place of all the other fields.
  const void *address;
  // Where the function starts.
  uint32_t function_line;
  // The place in it.
  uint32_t line;
  uint32_t column;
  // In a tick, how the function is being run: a JITSCOPE_TIER_ constant.
  uint32_t tier;
} JitscopeFrame;

// A sample from the VM's own profiler.
typedef struct JitscopeOwnTick {
  size_t size;
  // The whole stack, from the code that was running outwards. There is at least one frame.
  const struct JitscopeFrame *frames;
  size_t frame_count;
  // How many intervals it stands for. 0 is one.
  uint32_t count;
  // The system's id for the sampled thread. 0 is the calling thread.
  uint32_t thread;
  // A JITSCOPE_STATE_ constant.
  uint32_t state;
  // Zero.
  uint32_t reserved;
} JitscopeOwnTick;

// The compiler gave up, as when a tracing JIT aborts a trace. Its cost is the time that the
// abandoned lines, and the function that the compiler had reached, spend in the slow tiers.
typedef struct JitscopeAbort {
  size_t size;
  // What the compiler could not get past.
  const struct JitscopeFrame *place;
  // The VM's own words.
  JitscopeText reason;
  // The function that was being compiled, or null if it is that of `place`.
  const struct JitscopeFrame *root;
  // The lines of the loop that was being compiled, or 0 for a whole function.
  uint32_t first_line;
  uint32_t last_line;
} JitscopeAbort;

// One transition of an inline cache, for a VM that does not report its misses to a dispatcher.
typedef struct JitscopeIcRecord {
  size_t size;
  // As in JitscopeIcMiss.
  JitscopeText kind;
  JitscopeText function_name;
  JitscopeText script_name;
  // The receiver's shape, or 0. Only then do `own_properties` and the dictionary bit count.
  uint64_t shape;
  // The kind of object.
  JitscopeText instance_type;
  // Added to the state, such as ".STORE+COW".
  JitscopeText modifier;
  // JITSCOPE_IC_ constants, or both 0.
  uint32_t old_state;
  uint32_t new_state;
  // Bytes from the start of the code.
  uint32_t offset;
  uint32_t line;
  uint32_t column;
  uint32_t own_properties;
  // JITSCOPE_IC_RECORD_ bits.
  uint32_t flags;
  // Zero.
  uint32_t reserved;
} JitscopeIcRecord;

// A script's text. Report it before the first code that refers to it.
typedef struct JitscopeScript {
  size_t size;
  // Its path or URL.
  JitscopeText name;
  // UTF-8, which need not end in a zero byte.
  const char *source;
  size_t source_length;
  // From 1.
  uint32_t id;
  // Zero.
  uint32_t reserved;
} JitscopeScript;

// Optimised code was left or invalidated.
typedef struct JitscopeDeopt {
  size_t size;
  // The start of the optimised code.
  const void *code;
  size_t code_size;
  // "deopt-eager", which null stands for, "deopt-lazy", "deopt-soft" or "dependency-change".
  JitscopeText kind;
  // In the VM's own words.
  JitscopeText reason;
  // The place in the source.
  JitscopeText script;
  uint32_t line;
  uint32_t column;
} JitscopeDeopt;

// An inline cache missed.
typedef struct JitscopeIcMiss {
  size_t size;
  // An address within the operation's bytecode, or the return address of its call.
  const void *pc;
  // "LoadIC", which null stands for, "StoreIC", "KeyedLoadIC" and so on.
  JitscopeText kind;
  // The property or index.
  JitscopeText key;
  // The id of the receiver's shape, or 0.
  uint64_t shape;
  // JITSCOPE_IC_ constants.
  uint32_t old_state;
  uint32_t new_state;
  uint32_t line;
  uint32_t column;
} JitscopeIcMiss;

// One sample. Its addresses refer to the code as reported so far.
typedef struct JitscopeTick {
  size_t size;
  const void *pc;
  // Return addresses, innermost first.
  const void *const *frames;
  size_t frame_count;
  // A JITSCOPE_STATE_ constant.
  uint32_t state;
  // The system's id for the thread.
  uint32_t thread;
} JitscopeTick;

// Hears a dispatcher's events. Any callback may be null.
//
// They are called on the thread that reports, which may be any thread and several at once. They may
// report events, and add and remove listeners. One that returns other than 0 gets the listener
// removed, which jitscope_flush then tells of.
typedef struct JitscopeListener {
  size_t size;
  // What an error message calls it.
  JitscopeText name;
  void *context;
  // Called once, after the last of the others has returned.
  void (*release)(void *context);
  // Passes on whatever is buffered.
  int32_t (*flush)(void *context);
  int32_t (*on_script)(void *context, const struct JitscopeScript *script);
  int32_t (*on_code)(void *context, const struct JitscopeCode *code);
  int32_t (*on_move)(void *context, const void *from, const void *to);
  int32_t (*on_delete)(void *context, const void *start);
  int32_t (*on_deopt)(void *context, const struct JitscopeDeopt *deopt);
  int32_t (*on_ic_miss)(void *context, const struct JitscopeIcMiss *miss);
  // It must not wait for a thread that reports code.
  int32_t (*on_tick)(void *context, const struct JitscopeTick *tick);
} JitscopeListener;

// What to record besides the dispatcher's events.
typedef struct JitscopeRecordingOptions {
  size_t size;
  // The time between samples, unless the sampler is already running. 0 is the sampler's own.
  uint64_t interval_nanos;
  // A type profile to start now and save at the end, or null.
  const struct JitscopeTypes *types;
  // The trace categories to record, such as "vm.*", or null.
  JitscopeText trace;
  // JITSCOPE_RECORDING_ bits.
  uint64_t flags;
} JitscopeRecordingOptions;

// Pushes a sample's frames, innermost first. It runs in a signal handler, between any two of the
// thread's instructions, so it may call only what is async-signal-safe, such as jitscope_sample_*.
typedef void (*JitscopeHook)(void *context, struct JitscopeSample *sample);

// A new shape: a hidden class.
typedef struct JitscopeShape {
  size_t size;
  // Any number but 0, such as its address.
  uint64_t id;
  // The shape that lacks only its last property, or 0 for one that objects start with.
  uint64_t parent;
  // The constructor's name, if its objects have one.
  JitscopeText constructor;
  // The names of all its properties, in order.
  const JitscopeText *properties;
  size_t property_count;
  // The code that made it, and that code's place in the source.
  const void *pc;
  uint32_t line;
  uint32_t column;
} JitscopeShape;

// A named value. Lists and dictionaries nest up to 32 deep.
typedef struct JitscopeArg {
  size_t size;
  JitscopeText name;
  // A JITSCOPE_ARG_ constant.
  uint64_t kind;
  int64_t integer;
  double real;
  JitscopeText text;
  const struct JitscopeArg *items;
  size_t item_count;
} JitscopeArg;

// One entry of a trace.
typedef struct JitscopeTraceEvent {
  size_t size;
  JitscopeText name;
  const struct JitscopeArg *args;
  size_t arg_count;
  // On CLOCK_MONOTONIC. 0 is now.
  uint64_t time_nanos;
  uint64_t duration_nanos;
  // Ties async events or flow events together.
  uint64_t id;
  // The VM context that it belongs to.
  uint64_t context_id;
  // Joins spans by arrows.
  uint64_t bind_id;
  // The letter of trace-event JSON: 'X' a span, 'B' and 'E' its two ends, 'I' an instant, 'C' a
  // counter, 'b', 'n' and 'e' async events, 's', 't' and 'f' a flow, and 'M' a name.
  uint32_t phase;
  // JITSCOPE_EVENT_ bits.
  uint32_t flags;
  // Both 0 for the calling thread.
  uint32_t pid;
  uint32_t tid;
} JitscopeTraceEvent;

// The embedder's own tracer. It is called on the thread that reports an event, which may be any
// thread and several at once. Events that it reports itself during a call are ignored.
typedef struct JitscopeTracer {
  size_t size;
  void *context;
  // Called once it has been replaced and every thread has let go of it, which a thread does at
  // its next event or its exit. May be null.
  void (*release)(void *context);
  // Handles an event, for the purposes in the JITSCOPE_FOR_ bits. For an 'X' with no duration,
  // the result is passed to `complete` later.
  uint64_t (*add)(void *context,
                  JitscopeText category,
                  uint8_t purposes,
                  const struct JitscopeTraceEvent *event);
  // Ends a span, on the thread that added it. The duration may be JITSCOPE_NOW. May be null.
  void (*complete)(void *context, uint64_t handle, int64_t duration_nanos);
} JitscopeTracer;

// A place in a function where values are watched.
typedef struct JitscopeTypeSite {
  size_t size;
  // A parameter's name.
  JitscopeText name;
  // A JITSCOPE_ROLE_ constant.
  uint32_t role;
  // Where tools show it: from 0, in UTF-16 units of the script.
  uint32_t offset;
} JitscopeTypeSite;

// A function whose types are wanted.
typedef struct JitscopeTypedFunction {
  size_t size;
  JitscopeText name;
  // With the parameters in their order.
  const struct JitscopeTypeSite *sites;
  size_t site_count;
  // A script that has been added.
  uint32_t script_id;
  uint32_t line;
  uint32_t column;
  // Zero.
  uint32_t reserved;
} JitscopeTypedFunction;

// The call did its work.
#define JITSCOPE_OK 0

// A pointer that is needed is null.
#define JITSCOPE_NULL_POINTER 1

// A struct's size, a count or a length cannot be right.
#define JITSCOPE_BAD_LENGTH 2

// A value is not one that this release knows, or not fit for this call.
#define JITSCOPE_BAD_VALUE 3

// A file, a listener or the system failed.
#define JITSCOPE_FAILED 4

// jitscope has a bug. The call may have done part of its work.
#define JITSCOPE_PANICKED 5

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Says which kinds of event the VM reports whenever they happen, as JITSCOPE_REPORTS_ bits. Of any
// other kind, a report says that it was not reported, and not that nothing happened.
JitscopeStatus jitscope_report_kinds(const struct JitscopeDispatcher *dispatcher, uint32_t kinds);

// Names the thread with this id of the system's, or with 0 the calling thread.
JitscopeStatus jitscope_report_thread_name(const struct JitscopeDispatcher *dispatcher,
                                           uint32_t thread,
                                           JitscopeText name);

// Says whose the scripts are whose names start with `prefix`: a JITSCOPE_AUTHOR_ constant, and for
// a package its name. Report it before any of them. The longest prefix that fits a name decides,
// and a script that none fits is the user's.
JitscopeStatus jitscope_report_author(const struct JitscopeDispatcher *dispatcher,
                                      JitscopeText prefix,
                                      uint32_t author,
                                      JitscopeText package);

// Gives reports the VM's own words for one of its causes.
JitscopeStatus jitscope_report_cause(const struct JitscopeDispatcher *dispatcher,
                                     const struct JitscopeCause *cause);

// Reports code before it runs. It replaces all code that it overlaps.
JitscopeStatus jitscope_report_code(const struct JitscopeDispatcher *dispatcher,
                                    const struct JitscopeCode *code);

// Reports that the code which started at `from` now starts at `to`.
JitscopeStatus jitscope_report_move(const struct JitscopeDispatcher *dispatcher,
                                    const void *from,
                                    const void *to);

// Reports that the code which starts here is about to be freed.
JitscopeStatus jitscope_report_delete(const struct JitscopeDispatcher *dispatcher,
                                      const void *start);

// Reports that a function's id has changed, as when it is an address and a collector moves it.
JitscopeStatus jitscope_report_function_move(const struct JitscopeDispatcher *dispatcher,
                                             uint64_t from,
                                             uint64_t to);

// Starts a server, on threads of its own. Profiles need a sampler on the same dispatcher.
JitscopeStatus jitscope_server_start(const struct JitscopeDispatcher *dispatcher,
                                     const struct JitscopeServerOptions *options,
                                     struct JitscopeServer **server);

// The WebSocket's URL, which lasts as long as the server.
const char *jitscope_server_url(const struct JitscopeServer *server);

// Blocks until a client has sent Runtime.runIfWaitingForDebugger.
JitscopeStatus jitscope_server_wait_for_client(const struct JitscopeServer *server);

// Blocks while any client is connected.
JitscopeStatus jitscope_server_wait_for_disconnect(const struct JitscopeServer *server);

// Disconnects the clients, and frees the server.
void jitscope_server_free(struct JitscopeServer *server);

// Makes a dispatcher. With `retain_code`, it keeps a copy of all scripts and live code for the
// listeners that join later.
struct JitscopeDispatcher *jitscope_dispatcher_new(bool retain_code);

// Frees it. Its listeners are flushed and released once no recording, sampler or server uses it.
void jitscope_dispatcher_free(struct JitscopeDispatcher *dispatcher);

// Whether events are wanted. Test this before you prepare one.
bool jitscope_is_active(const struct JitscopeDispatcher *dispatcher);

// Adds the listeners of a list such as "jitdump=/var/tmp,gdb". There are also "perf-map", "vtune"
// and "v8-log". A null list stands for the variable JITSCOPE_LISTEN. One that fails does not keep
// the others from starting.
JitscopeStatus jitscope_listen(const struct JitscopeDispatcher *dispatcher, JitscopeText list);

// Puts the dispatcher's code, deopts, collections and samples into every trace, under the
// categories "jitscope.*". Call it once, on the VM's main thread.
JitscopeStatus jitscope_add_timeline(const struct JitscopeDispatcher *dispatcher);

// Has every listener pass on what it has buffered. It fails if any listener has failed, and so has
// been removed, since the last call.
JitscopeStatus jitscope_flush(const struct JitscopeDispatcher *dispatcher);

// Says that the VM's own profiler has started, with this time between ticks, or with 0 has stopped.
JitscopeStatus jitscope_report_sampling(const struct JitscopeDispatcher *dispatcher,
                                        uint64_t interval_nanos);

// Reports a sample that the VM's own profiler has just taken. Do not call it in a signal handler.
JitscopeStatus jitscope_report_tick(const struct JitscopeDispatcher *dispatcher,
                                    const struct JitscopeOwnTick *tick);

// Describes a function that a hook will give to jitscope_sample_push_function by its id. Nothing
// is reported until it is sampled. With `positions`, the hook gives an offset into the function's
// bytecode. Without, it gives a line.
JitscopeStatus jitscope_declare_function(const struct JitscopeDispatcher *dispatcher,
                                         const struct JitscopeFrame *function,
                                         const struct JitscopePosition *positions,
                                         size_t position_count);

// Reports that the compiler gave up. No code need exist.
JitscopeStatus jitscope_report_abort(const struct JitscopeDispatcher *dispatcher,
                                     const struct JitscopeAbort *aborted);

// Reports how often compiled code was left at this place since the last report, and stayed valid.
// The cost is the time that the function spends in the slow tiers. `reason` may be null.
JitscopeStatus jitscope_report_exits(const struct JitscopeDispatcher *dispatcher,
                                     const struct JitscopeFrame *place,
                                     uint64_t count,
                                     JitscopeText reason);

// Turns each miss that the dispatcher hears of into a record, while a trace has the category
// "disabled-by-default-v8.ic_stats". Call it once.
JitscopeStatus jitscope_add_ic_stats(const struct JitscopeDispatcher *dispatcher);

// Adds a record to this thread's batch, if a trace has that category.
JitscopeStatus jitscope_ic_stats_record(const struct JitscopeIcRecord *record);

// Adds a listener. If `registration` is null, it stays for as long as the dispatcher.
JitscopeStatus jitscope_add_listener(const struct JitscopeDispatcher *dispatcher,
                                     const struct JitscopeListener *listener,
                                     struct JitscopeRegistration **registration);

// Flushes and removes the listener, if it is still there, and frees the registration. It does not
// wait for callbacks that are under way on other threads.
void jitscope_remove_listener(struct JitscopeRegistration *registration);

// Starts recording into a folder, which is created. An earlier recording there is replaced. If the
// dispatcher has no sampler, the calling thread is sampled. `options` may be null.
JitscopeStatus jitscope_recording_start(const struct JitscopeDispatcher *dispatcher,
                                        JitscopeText folder,
                                        const struct JitscopeRecordingOptions *options,
                                        struct JitscopeRecording **recording);

// Ends and frees a recording. After a failure, such as a full disk, what was written can be read.
JitscopeStatus jitscope_recording_finish(struct JitscopeRecording *recording);

// Starts a sampler that reports to the dispatcher. An interval of 0 is 1 ms. With `on_demand`, it
// sends no signal unless a recording or a DevTools client wants samples.
JitscopeStatus jitscope_sampler_start(const struct JitscopeDispatcher *dispatcher,
                                      uint64_t interval_nanos,
                                      bool on_demand,
                                      struct JitscopeSampler **sampler);

// Reports the last samples, and frees the sampler. Its threads must still be detached.
void jitscope_sampler_free(struct JitscopeSampler *sampler);

// Samples the calling thread until it detaches, which it must before it exits. With a null hook,
// its stack is walked by frame pointer.
JitscopeStatus jitscope_thread_attach(const struct JitscopeSampler *sampler,
                                      JitscopeHook hook,
                                      void *context,
                                      struct JitscopeThread **thread);

// Says what the thread is doing from now on: a JITSCOPE_STATE_ constant. A null thread is ignored.
void jitscope_thread_set_state(const struct JitscopeThread *thread, uint8_t state);

// Stops sampling the calling thread, and frees its handle. On any other thread, it fails.
JitscopeStatus jitscope_thread_detach(struct JitscopeThread *thread);

// The instruction that was about to run.
const void *jitscope_sample_pc(const struct JitscopeSample *sample);

// The stack pointer.
uint64_t jitscope_sample_sp(const struct JitscopeSample *sample);

// The frame pointer register, which may hold anything.
uint64_t jitscope_sample_fp(const struct JitscopeSample *sample);

// The `ucontext_t` of the signal, for a stack walker such as HotSpot's AsyncGetCallTrace.
void *jitscope_sample_context(const struct JitscopeSample *sample);

// The word at this address, or 0 unless that is aligned and in the used part of the running stack.
uint64_t jitscope_sample_read(const struct JitscopeSample *sample, uint64_t address);

// Adds the next frame out: a return address, or the bytecode that an interpreted frame is at.
void jitscope_sample_push(struct JitscopeSample *sample, const void *frame);

// Adds the next frame out, for a VM that knows no address for it: a function that was given to
// jitscope_declare_function, the line or offset in it, and a JITSCOPE_TIER_ constant.
void jitscope_sample_push_function(struct JitscopeSample *sample,
                                   uint64_t function_id,
                                   uint32_t position,
                                   uint32_t tier);

// Adds the chain of frames that starts at this frame pointer.
void jitscope_sample_push_chain(struct JitscopeSample *sample, uint64_t fp);

// Replaces the state that the thread last set, in this sample.
void jitscope_sample_set_state(struct JitscopeSample *sample, uint8_t state);

// Says that the first frame is the code that was running. That then takes the place of the sampled
// pc, which would show as one more call.
void jitscope_sample_replace_pc(struct JitscopeSample *sample);

// Says that the frames hold every caller, so that none is guessed from the top of the stack.
void jitscope_sample_ignore_top_of_stack(struct JitscopeSample *sample);

// Says which VM this is. Report it first.
JitscopeStatus jitscope_report_engine(const struct JitscopeDispatcher *dispatcher,
                                      JitscopeText name,
                                      JitscopeText version);

// Reports a script, so that reports can show its lines.
JitscopeStatus jitscope_report_script(const struct JitscopeDispatcher *dispatcher,
                                      const struct JitscopeScript *script);

// Reports that a garbage collection of this kind, such as "scavenge", begins or ends. It
// is taken to pause the program.
JitscopeStatus jitscope_report_gc(const struct JitscopeDispatcher *dispatcher,
                                  JitscopeText kind,
                                  bool begins);

// Reports a shape, so that a report can say how those at one site came to differ.
JitscopeStatus jitscope_report_shape(const struct JitscopeDispatcher *dispatcher,
                                     const struct JitscopeShape *shape);

// Reports a miss. Hits are not reported.
JitscopeStatus jitscope_report_ic_miss(const struct JitscopeDispatcher *dispatcher,
                                       const struct JitscopeIcMiss *miss);

// Reports a deopt.
JitscopeStatus jitscope_report_deopt(const struct JitscopeDispatcher *dispatcher,
                                     const struct JitscopeDeopt *deopt);

// Reports that the VM will not optimise the function of this name again.
JitscopeStatus jitscope_report_optimization_disabled(const struct JitscopeDispatcher *dispatcher,
                                                     JitscopeText function,
                                                     JitscopeText reason);

// Says why this thread's last failed call failed. The text lasts until its next failure.
const char *jitscope_last_error(void);

// Writes the categories that a filter such as "vm.*,-vm.gc" chooses to a file: as JSON if its name
// ends in .json, else in Perfetto's format. The process has one tracer, so this ends any other.
JitscopeStatus jitscope_trace_start_file(JitscopeText path, JitscopeText filter);

// Like jitscope_trace_start_file, with the embedder's own tracer.
JitscopeStatus jitscope_trace_start(const struct JitscopeTracer *tracer, JitscopeText filter);

// Sets the filter for each of these JITSCOPE_FOR_ bits. A null filter chooses nothing.
JitscopeStatus jitscope_trace_enable(uint8_t purposes, JitscopeText filter);

// Switches every category off. If a file was being written, this waits until it is whole.
JitscopeStatus jitscope_trace_stop(void);

// Names the calling thread, in this trace and later ones.
JitscopeStatus jitscope_trace_thread_name(JitscopeText name);

// Names the process, in this trace and later ones.
JitscopeStatus jitscope_trace_process_name(JitscopeText name);

// The category of this name, which is made on first use. It takes a lock, so keep the result.
const struct JitscopeCategory *jitscope_category(JitscopeText group);

// Gives an event to the tracer, if its category is on. An 'X' with no duration stays open until
// the number in `span` is passed to jitscope_trace_end_span. For other events, `span` may be null.
JitscopeStatus jitscope_trace_add(const struct JitscopeCategory *category,
                                  const struct JitscopeTraceEvent *event,
                                  uint64_t *span);

// Ends a span on the thread that began it, this long after it began, or at JITSCOPE_NOW. The number
// 0 is ignored.
JitscopeStatus jitscope_trace_end_span(uint64_t span, int64_t duration_nanos);

// Makes a collector that is stopped.
struct JitscopeTypes *jitscope_types_new(void);

// Frees a collector and its slots.
void jitscope_types_free(struct JitscopeTypes *types);

// Adds a script, whether or not the collector is started.
JitscopeStatus jitscope_types_add_script(const struct JitscopeTypes *types,
                                         const struct JitscopeScript *script);

// Forgets a script that the VM has unloaded, and frees its slots.
JitscopeStatus jitscope_types_remove_script(const struct JitscopeTypes *types, uint32_t id);

// Adds a function, and puts a slot for each of its sites in the array `slots`.
JitscopeStatus jitscope_types_add_function(const struct JitscopeTypes *types,
                                           const struct JitscopeTypedFunction *function,
                                           const struct JitscopeTypeSlot **slots);

// Whether the slot wants types. Test this before you work out a type's name.
bool jitscope_types_is_on(const struct JitscopeTypeSlot *slot);

// Counts one value of a type, if the slot is on. `bases` are what it inherits from, nearest first.
JitscopeStatus jitscope_types_record(const struct JitscopeTypeSlot *slot,
                                     JitscopeText name,
                                     const JitscopeText *bases,
                                     size_t base_count);

// Switches every slot on.
JitscopeStatus jitscope_types_start(const struct JitscopeTypes *types);

// Switches every slot off, and discards what they hold.
JitscopeStatus jitscope_types_stop(const struct JitscopeTypes *types);

// Takes what was seen since the start or the last take, in the form of a recording's types.json.
// Free the result with jitscope_text_free.
JitscopeStatus jitscope_types_take(const struct JitscopeTypes *types, char **json);

// Frees text that the library has given away, and that has not been changed.
void jitscope_text_free(char *text);

// The version of the library that is linked, such as "0.1.0". The text is never freed.
const char *jitscope_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* JITSCOPE_H */
