// A caller's mistakes give a status and a message, and structs of other releases are read.

#include "check.h"

static uint8_t memory[16];

static void nulls(JitscopeDispatcher *dispatcher) {
  const JitscopeStatus null = JITSCOPE_NULL_POINTER;
  JitscopeRecording *recording = (JitscopeRecording *)memory;
  JitscopeSampler *sampler;
  JitscopeServer *server;
  JitscopeThread *thread;
  char *json;
  FAILS(jitscope_listen(NULL, "gdb"), null, "the dispatcher is null");
  FAILS(jitscope_recording_start(dispatcher, NULL, NULL, &recording), null, "the folder");
  CHECK(recording == NULL);
  const JitscopeStatus statuses[] = {
      jitscope_add_ic_stats(NULL),
      jitscope_add_listener(dispatcher, NULL, NULL),
      jitscope_add_timeline(NULL),
      jitscope_flush(NULL),
      jitscope_ic_stats_record(NULL),
      jitscope_recording_finish(NULL),
      jitscope_recording_start(dispatcher, "unused", NULL, NULL),
      jitscope_report_code(dispatcher, NULL),
      jitscope_report_delete(dispatcher, NULL),
      jitscope_report_deopt(dispatcher, NULL),
      jitscope_report_engine(dispatcher, NULL, NULL),
      jitscope_report_function_move(NULL, 1, 2),
      jitscope_report_gc(dispatcher, NULL, true),
      jitscope_report_ic_miss(dispatcher, NULL),
      jitscope_report_move(dispatcher, memory, NULL),
      jitscope_report_optimization_disabled(dispatcher, NULL, NULL),
      jitscope_report_script(dispatcher, NULL),
      jitscope_report_shape(dispatcher, NULL),
      jitscope_sampler_start(NULL, 0, false, &sampler),
      jitscope_server_start(dispatcher, NULL, &server),
      jitscope_server_wait_for_client(NULL),
      jitscope_server_wait_for_disconnect(NULL),
      jitscope_thread_attach(NULL, NULL, NULL, &thread),
      jitscope_trace_add(NULL, NULL, NULL),
      jitscope_trace_process_name(NULL),
      jitscope_trace_start(NULL, "*"),
      jitscope_trace_start_file(NULL, "*"),
      jitscope_trace_thread_name(NULL),
      jitscope_types_add_function(NULL, NULL, NULL),
      jitscope_types_add_script(NULL, NULL),
      jitscope_types_record(NULL, "nil", NULL, 0),
      jitscope_types_remove_script(NULL, 1),
      jitscope_types_start(NULL),
      jitscope_types_stop(NULL),
      jitscope_types_take(NULL, &json),
  };
  for (size_t index = 0; index < sizeof statuses / sizeof *statuses; index++) {
    CHECK(statuses[index] == null);
  }
  CHECK(!jitscope_is_active(NULL) && !jitscope_types_is_on(NULL) && !jitscope_sample_sp(NULL));
  jitscope_dispatcher_free(NULL);
  jitscope_remove_listener(NULL);
  jitscope_sampler_free(NULL);
  jitscope_server_free(NULL);
  jitscope_text_free(NULL);
  jitscope_types_free(NULL);
  OK(jitscope_thread_detach(NULL));
}

#define WITH(field, value, status, words) \
  do { \
    JitscopeCode wrong = code; \
    wrong.field = value; \
    FAILS(jitscope_report_code(dispatcher, &wrong), status, words); \
  } while (0)

static void lengths_and_values(JitscopeDispatcher *dispatcher) {
  JITSCOPE_STRUCT(JitscopePosition, position);
  JITSCOPE_STRUCT(JitscopeCode, code);
  code.address = memory;
  code.code_size = sizeof memory;
  code.positions = &position;
  code.position_count = 1;
  OK(jitscope_report_code(dispatcher, &code));
  WITH(size, 0, JITSCOPE_BAD_LENGTH, "JitscopeCode has the size 0");
  WITH(size, SIZE_MAX, JITSCOPE_BAD_LENGTH, "sizeof");
  WITH(code_size, 0, JITSCOPE_BAD_LENGTH, "code_size");
  WITH(code_size, SIZE_MAX, JITSCOPE_BAD_LENGTH, "2 GiB");
  WITH(position_count, SIZE_MAX, JITSCOPE_BAD_LENGTH, "2 GiB");
  WITH(positions, NULL, JITSCOPE_NULL_POINTER, "JitscopePosition");
  WITH(unwind_size, 4, JITSCOPE_NULL_POINTER, "unwind");
  WITH(tier, 99, JITSCOPE_BAD_VALUE, "99 is no known tier");
  position.inlining = 1;
  FAILS(jitscope_report_code(dispatcher, &code), JITSCOPE_BAD_VALUE, "inlining");

  JitscopeSampler *sampler;
  FAILS(jitscope_sampler_start(dispatcher, 1, false, &sampler), JITSCOPE_BAD_VALUE, "interval");
  FAILS(jitscope_listen(dispatcher, "pref"), JITSCOPE_FAILED, "no listener is called `pref`");
  FAILS(jitscope_trace_start_file("no/such/folder", "*"), JITSCOPE_FAILED, "no/such/folder");

  JitscopeArg itself = jitscope_list("loop", &itself, 1);
  JITSCOPE_STRUCT(JitscopeTraceEvent, event);
  event.name = "event";
  event.phase = 'X';
  const JitscopeCategory *category = jitscope_category("test");
  FAILS(jitscope_trace_add(category, &event, NULL), JITSCOPE_NULL_POINTER, "span");
  event.args = &itself;
  event.arg_count = 1;
  FAILS(jitscope_trace_add(category, &event, NULL), JITSCOPE_BAD_LENGTH, "32 deep");
}

static int second_line(void *line, const JitscopeCode *code) {
  *(uint32_t *)line = code->positions[1].line;
  return 0;
}

static void a_later_release(JitscopeDispatcher *dispatcher) {
  uint32_t line = 0;
  JITSCOPE_STRUCT(JitscopeListener, listener);
  listener.context = &line;
  listener.on_code = second_line;
  JitscopeRegistration *registration;
  OK(jitscope_add_listener(dispatcher, &listener, &registration));

  struct {
    JitscopePosition known;
    uint64_t added;
  } grown[2];
  memset(grown, 0, sizeof grown);
  grown[0].known.size = sizeof *grown;
  grown[1].known.line = 12;
  JITSCOPE_STRUCT(JitscopeCode, code);
  code.address = memory;
  code.code_size = sizeof memory;
  code.positions = &grown[0].known;
  code.position_count = 2;
  OK(jitscope_report_code(dispatcher, &code));
  CHECK(line == 12);
  grown[1].added = 1;
  FAILS(jitscope_report_code(dispatcher, &code), JITSCOPE_BAD_VALUE, "later release");
  jitscope_remove_listener(registration);
}

int main(void) {
  JitscopeDispatcher *dispatcher = jitscope_dispatcher_new(false);
  nulls(dispatcher);
  lengths_and_values(dispatcher);
  a_later_release(dispatcher);
  CHECK(!jitscope_is_active(dispatcher));
  jitscope_dispatcher_free(dispatcher);
  return 0;
}
