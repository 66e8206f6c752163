// The header of release 0.1.0, without its comments. It must never change.
#ifndef JITSCOPE_H
#define JITSCOPE_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#define JITSCOPE_STRUCT(type, name) \
  type name;                        \
  memset(&name, 0, sizeof name);    \
  name.size = sizeof name
#define JITSCOPE_TIER_UNKNOWN 0
#define JITSCOPE_TIER_INTERPRETED 1
#define JITSCOPE_TIER_BASELINE 2
#define JITSCOPE_TIER_MID 3
#define JITSCOPE_TIER_OPTIMIZED 4
#define JITSCOPE_CODE_OSR 1
#define JITSCOPE_CODE_WASM 2
#define JITSCOPE_IC_RECORD_OPTIMIZED 1
#define JITSCOPE_IC_RECORD_CONSTRUCTOR 2
#define JITSCOPE_IC_RECORD_DICTIONARY 4
#define JITSCOPE_STATE_PROGRAM 0
#define JITSCOPE_STATE_GC 1
#define JITSCOPE_STATE_PARSER 2
#define JITSCOPE_STATE_BYTECODE_COMPILER 3
#define JITSCOPE_STATE_COMPILER 4
#define JITSCOPE_STATE_OTHER 5
#define JITSCOPE_STATE_EXTERNAL 6
#define JITSCOPE_STATE_IDLE 8
#define JITSCOPE_STATE_INTERPRETER 100
#define JITSCOPE_STATE_INLINE_CACHE 101
#define JITSCOPE_IC_UNINITIALIZED (uint32_t)'0'
#define JITSCOPE_IC_MONOMORPHIC (uint32_t)'1'
#define JITSCOPE_IC_POLYMORPHIC (uint32_t)'P'
#define JITSCOPE_IC_MEGAMORPHIC (uint32_t)'N'
#define JITSCOPE_IC_GENERIC (uint32_t)'G'
#define JITSCOPE_ARG_NULL 0
#define JITSCOPE_ARG_BOOL 1
#define JITSCOPE_ARG_INT 2
#define JITSCOPE_ARG_UINT 3
#define JITSCOPE_ARG_POINTER 4
#define JITSCOPE_ARG_DOUBLE 5
#define JITSCOPE_ARG_TEXT 6
#define JITSCOPE_ARG_LIST 7
#define JITSCOPE_ARG_DICT 8
#define JITSCOPE_FOR_RECORDING 1
#define JITSCOPE_FOR_MONITORING 2
#define JITSCOPE_FOR_CALLBACK 4
#define JITSCOPE_FOR_OS_EXPORT 8
#define JITSCOPE_EVENT_HAS_DURATION 1
#define JITSCOPE_EVENT_HAS_ID 2
#define JITSCOPE_EVENT_HAS_CONTEXT_ID 4
#define JITSCOPE_EVENT_FLOW_IN 8
#define JITSCOPE_EVENT_FLOW_OUT 16
#define JITSCOPE_EVENT_BINDS_TO_NEXT 32
#define JITSCOPE_EVENT_PROCESS_SCOPE 64
#define JITSCOPE_EVENT_GLOBAL_SCOPE 128
#define JITSCOPE_NOW -1
#define JITSCOPE_ROLE_PARAMETER 0
#define JITSCOPE_ROLE_REST 1
#define JITSCOPE_ROLE_RETURN 2
#define JITSCOPE_ROLE_RESOLVED 3
typedef struct JitscopeCategory JitscopeCategory;
typedef struct JitscopeDispatcher JitscopeDispatcher;
typedef struct JitscopeRecording JitscopeRecording;
typedef struct JitscopeRegistration JitscopeRegistration;
typedef struct JitscopeSample JitscopeSample;
typedef struct JitscopeSampler JitscopeSampler;
typedef struct JitscopeServer JitscopeServer;
typedef struct JitscopeThread JitscopeThread;
typedef struct JitscopeTypeSlot JitscopeTypeSlot;
typedef struct JitscopeTypes JitscopeTypes;
typedef int32_t JitscopeStatus;
typedef const char *JitscopeText;
typedef struct JitscopePosition {
  size_t size;
  uint32_t code_offset;
  uint32_t line;
  uint32_t column;
  uint32_t inlining;
} JitscopePosition;
typedef struct JitscopeInlining {
  size_t size;
  JitscopeText name;
  JitscopeText script;
  uint64_t function_id;
  uint32_t line;
  uint32_t call_line;
  uint32_t call_column;
  uint32_t call_inlining;
} JitscopeInlining;
typedef struct JitscopeCode {
  size_t size;
  const void *address;
  size_t code_size;
  JitscopeText name;
  JitscopeText script;
  uint64_t function_id;
  JitscopeText tag;
  const void *bytes;
  const struct JitscopePosition *positions;
  size_t position_count;
  const struct JitscopeInlining *inlinings;
  size_t inlining_count;
  const uint8_t *unwind;
  size_t unwind_size;
  uint32_t padding;
  uint32_t tier;
  uint32_t line;
  uint32_t column;
  uint32_t script_id;
  uint32_t flags;
} JitscopeCode;
typedef struct JitscopeServerOptions {
  size_t size;
  JitscopeText title;
  const struct JitscopeTypes *types;
  uint64_t port;
} JitscopeServerOptions;
typedef struct JitscopeIcRecord {
  size_t size;
  JitscopeText kind;
  JitscopeText function_name;
  JitscopeText script_name;
  uint64_t shape;
  JitscopeText instance_type;
  JitscopeText modifier;
  uint32_t old_state;
  uint32_t new_state;
  uint32_t offset;
  uint32_t line;
  uint32_t column;
  uint32_t own_properties;
  uint32_t flags;
  uint32_t reserved;
} JitscopeIcRecord;
typedef struct JitscopeScript {
  size_t size;
  JitscopeText name;
  const char *source;
  size_t source_length;
  uint32_t id;
  uint32_t reserved;
} JitscopeScript;
typedef struct JitscopeDeopt {
  size_t size;
  const void *code;
  size_t code_size;
  JitscopeText kind;
  JitscopeText reason;
  JitscopeText script;
  uint32_t line;
  uint32_t column;
} JitscopeDeopt;
typedef struct JitscopeIcMiss {
  size_t size;
  const void *pc;
  JitscopeText kind;
  JitscopeText key;
  uint64_t shape;
  uint32_t old_state;
  uint32_t new_state;
  uint32_t line;
  uint32_t column;
} JitscopeIcMiss;
typedef struct JitscopeTick {
  size_t size;
  const void *pc;
  const void *const *frames;
  size_t frame_count;
  uint32_t state;
  uint32_t thread;
} JitscopeTick;
typedef struct JitscopeListener {
  size_t size;
  JitscopeText name;
  void *context;
  void (*release)(void *context);
  int32_t (*flush)(void *context);
  int32_t (*on_script)(void *context, const struct JitscopeScript *script);
  int32_t (*on_code)(void *context, const struct JitscopeCode *code);
  int32_t (*on_move)(void *context, const void *from, const void *to);
  int32_t (*on_delete)(void *context, const void *start);
  int32_t (*on_deopt)(void *context, const struct JitscopeDeopt *deopt);
  int32_t (*on_ic_miss)(void *context, const struct JitscopeIcMiss *miss);
  int32_t (*on_tick)(void *context, const struct JitscopeTick *tick);
} JitscopeListener;
typedef struct JitscopeRecordingOptions {
  size_t size;
  uint64_t interval_nanos;
  const struct JitscopeTypes *types;
  JitscopeText trace;
} JitscopeRecordingOptions;
typedef void (*JitscopeHook)(void *context, struct JitscopeSample *sample);
typedef struct JitscopeShape {
  size_t size;
  uint64_t id;
  uint64_t parent;
  JitscopeText constructor;
  const JitscopeText *properties;
  size_t property_count;
  const void *pc;
  uint32_t line;
  uint32_t column;
} JitscopeShape;
typedef struct JitscopeArg {
  size_t size;
  JitscopeText name;
  uint64_t kind;
  int64_t integer;
  double real;
  JitscopeText text;
  const struct JitscopeArg *items;
  size_t item_count;
} JitscopeArg;
typedef struct JitscopeTraceEvent {
  size_t size;
  JitscopeText name;
  const struct JitscopeArg *args;
  size_t arg_count;
  uint64_t time_nanos;
  uint64_t duration_nanos;
  uint64_t id;
  uint64_t context_id;
  uint64_t bind_id;
  uint32_t phase;
  uint32_t flags;
  uint32_t pid;
  uint32_t tid;
} JitscopeTraceEvent;
typedef struct JitscopeTracer {
  size_t size;
  void *context;
  void (*release)(void *context);
  uint64_t (*add)(void *context,
                  JitscopeText category,
                  uint8_t purposes,
                  const struct JitscopeTraceEvent *event);
  void (*complete)(void *context, uint64_t handle, int64_t duration_nanos);
} JitscopeTracer;
typedef struct JitscopeTypeSite {
  size_t size;
  JitscopeText name;
  uint32_t role;
  uint32_t offset;
} JitscopeTypeSite;
typedef struct JitscopeTypedFunction {
  size_t size;
  JitscopeText name;
  const struct JitscopeTypeSite *sites;
  size_t site_count;
  uint32_t script_id;
  uint32_t line;
  uint32_t column;
  uint32_t reserved;
} JitscopeTypedFunction;
#define JITSCOPE_OK 0
#define JITSCOPE_NULL_POINTER 1
#define JITSCOPE_BAD_LENGTH 2
#define JITSCOPE_BAD_VALUE 3
#define JITSCOPE_FAILED 4
#define JITSCOPE_PANICKED 5
#ifdef __cplusplus
extern "C" {
#endif // __cplusplus
JitscopeStatus jitscope_report_code(const struct JitscopeDispatcher *dispatcher,
                                    const struct JitscopeCode *code);
JitscopeStatus jitscope_report_move(const struct JitscopeDispatcher *dispatcher,
                                    const void *from,
                                    const void *to);
JitscopeStatus jitscope_report_delete(const struct JitscopeDispatcher *dispatcher,
                                      const void *start);
JitscopeStatus jitscope_report_function_move(const struct JitscopeDispatcher *dispatcher,
                                             uint64_t from,
                                             uint64_t to);
JitscopeStatus jitscope_server_start(const struct JitscopeDispatcher *dispatcher,
                                     const struct JitscopeServerOptions *options,
                                     struct JitscopeServer **server);
const char *jitscope_server_url(const struct JitscopeServer *server);
JitscopeStatus jitscope_server_wait_for_client(const struct JitscopeServer *server);
JitscopeStatus jitscope_server_wait_for_disconnect(const struct JitscopeServer *server);
void jitscope_server_free(struct JitscopeServer *server);
struct JitscopeDispatcher *jitscope_dispatcher_new(bool retain_code);
void jitscope_dispatcher_free(struct JitscopeDispatcher *dispatcher);
bool jitscope_is_active(const struct JitscopeDispatcher *dispatcher);
JitscopeStatus jitscope_listen(const struct JitscopeDispatcher *dispatcher, JitscopeText list);
JitscopeStatus jitscope_add_timeline(const struct JitscopeDispatcher *dispatcher);
JitscopeStatus jitscope_flush(const struct JitscopeDispatcher *dispatcher);
JitscopeStatus jitscope_add_ic_stats(const struct JitscopeDispatcher *dispatcher);
JitscopeStatus jitscope_ic_stats_record(const struct JitscopeIcRecord *record);
JitscopeStatus jitscope_add_listener(const struct JitscopeDispatcher *dispatcher,
                                     const struct JitscopeListener *listener,
                                     struct JitscopeRegistration **registration);
void jitscope_remove_listener(struct JitscopeRegistration *registration);
JitscopeStatus jitscope_recording_start(const struct JitscopeDispatcher *dispatcher,
                                        JitscopeText folder,
                                        const struct JitscopeRecordingOptions *options,
                                        struct JitscopeRecording **recording);
JitscopeStatus jitscope_recording_finish(struct JitscopeRecording *recording);
JitscopeStatus jitscope_sampler_start(const struct JitscopeDispatcher *dispatcher,
                                      uint64_t interval_nanos,
                                      bool on_demand,
                                      struct JitscopeSampler **sampler);
void jitscope_sampler_free(struct JitscopeSampler *sampler);
JitscopeStatus jitscope_thread_attach(const struct JitscopeSampler *sampler,
                                      JitscopeHook hook,
                                      void *context,
                                      struct JitscopeThread **thread);
void jitscope_thread_set_state(const struct JitscopeThread *thread, uint8_t state);
JitscopeStatus jitscope_thread_detach(struct JitscopeThread *thread);
const void *jitscope_sample_pc(const struct JitscopeSample *sample);
uint64_t jitscope_sample_sp(const struct JitscopeSample *sample);
uint64_t jitscope_sample_fp(const struct JitscopeSample *sample);
uint64_t jitscope_sample_read(const struct JitscopeSample *sample, uint64_t address);
void jitscope_sample_push(struct JitscopeSample *sample, const void *frame);
void jitscope_sample_push_chain(struct JitscopeSample *sample, uint64_t fp);
void jitscope_sample_set_state(struct JitscopeSample *sample, uint8_t state);
void jitscope_sample_ignore_top_of_stack(struct JitscopeSample *sample);
JitscopeStatus jitscope_report_engine(const struct JitscopeDispatcher *dispatcher,
                                      JitscopeText name,
                                      JitscopeText version);
JitscopeStatus jitscope_report_script(const struct JitscopeDispatcher *dispatcher,
                                      const struct JitscopeScript *script);
JitscopeStatus jitscope_report_gc(const struct JitscopeDispatcher *dispatcher,
                                  JitscopeText kind,
                                  bool begins);
JitscopeStatus jitscope_report_shape(const struct JitscopeDispatcher *dispatcher,
                                     const struct JitscopeShape *shape);
JitscopeStatus jitscope_report_ic_miss(const struct JitscopeDispatcher *dispatcher,
                                       const struct JitscopeIcMiss *miss);
JitscopeStatus jitscope_report_deopt(const struct JitscopeDispatcher *dispatcher,
                                     const struct JitscopeDeopt *deopt);
JitscopeStatus jitscope_report_optimization_disabled(const struct JitscopeDispatcher *dispatcher,
                                                     JitscopeText function,
                                                     JitscopeText reason);
const char *jitscope_last_error(void);
JitscopeStatus jitscope_trace_start_file(JitscopeText path, JitscopeText filter);
JitscopeStatus jitscope_trace_start(const struct JitscopeTracer *tracer, JitscopeText filter);
JitscopeStatus jitscope_trace_enable(uint8_t purposes, JitscopeText filter);
JitscopeStatus jitscope_trace_stop(void);
JitscopeStatus jitscope_trace_thread_name(JitscopeText name);
JitscopeStatus jitscope_trace_process_name(JitscopeText name);
const struct JitscopeCategory *jitscope_category(JitscopeText group);
JitscopeStatus jitscope_trace_add(const struct JitscopeCategory *category,
                                  const struct JitscopeTraceEvent *event,
                                  uint64_t *span);
JitscopeStatus jitscope_trace_end_span(uint64_t span, int64_t duration_nanos);
struct JitscopeTypes *jitscope_types_new(void);
void jitscope_types_free(struct JitscopeTypes *types);
JitscopeStatus jitscope_types_add_script(const struct JitscopeTypes *types,
                                         const struct JitscopeScript *script);
JitscopeStatus jitscope_types_remove_script(const struct JitscopeTypes *types, uint32_t id);
JitscopeStatus jitscope_types_add_function(const struct JitscopeTypes *types,
                                           const struct JitscopeTypedFunction *function,
                                           const struct JitscopeTypeSlot **slots);
bool jitscope_types_is_on(const struct JitscopeTypeSlot *slot);
JitscopeStatus jitscope_types_record(const struct JitscopeTypeSlot *slot,
                                     JitscopeText name,
                                     const JitscopeText *bases,
                                     size_t base_count);
JitscopeStatus jitscope_types_start(const struct JitscopeTypes *types);
JitscopeStatus jitscope_types_stop(const struct JitscopeTypes *types);
JitscopeStatus jitscope_types_take(const struct JitscopeTypes *types, char **json);
void jitscope_text_free(char *text);
#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus
#endif  /* JITSCOPE_H */
