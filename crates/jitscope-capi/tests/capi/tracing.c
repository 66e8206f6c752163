// Writes every kind of event to the files that are named, and then to a tracer of its own.

#include "check.h"

static int evaluations;

typedef struct {
  char letters[32];
  int completions, releases;
  int64_t duration;
} Seen;

static void *end_foreign_span(void *span) {
  FAILS(jitscope_trace_end_span(*(uint64_t *)span, JITSCOPE_NOW), JITSCOPE_BAD_VALUE, "no such");
  return NULL;
}

static void work(void) {
  const JitscopeArg items[] = {jitscope_int("a", -1), jitscope_bool("b", true)};
  JITSCOPE_SPAN("vm", "outer", jitscope_text("text", "say \"hi\""), jitscope_double("half", 0.5));
  JITSCOPE_INSTANT("vm", "nested", jitscope_dict("dict", items, 2),
                   jitscope_list("list", items, 2));
  JITSCOPE_INSTANT("off", "never", jitscope_int("count", ++evaluations));
  JITSCOPE_COUNTER("vm", "heap", jitscope_uint("used", 4096));
  JITSCOPE_FLOW_START("vm", "hand-over", 3);
  JITSCOPE_ASYNC_BEGIN("vm", "job", 7, jitscope_pointer("at", (const void *)0xabc));
  JITSCOPE_BEGIN("vm", "inner");
  JITSCOPE_FLOW_END("vm", "hand-over", 3);
  JITSCOPE_END("vm", "inner");
  JITSCOPE_ASYNC_END("vm", "job", 7);
}

static void set_duration_later(void) {
  JITSCOPE_STRUCT(JitscopeTraceEvent, event);
  event.name = "timed";
  event.phase = 'X';
  uint64_t span;
  OK(jitscope_trace_add(jitscope_category("vm"), &event, &span));
  on_another_thread(end_foreign_span, &span);
  OK(jitscope_trace_end_span(span, 2000));
  FAILS(jitscope_trace_end_span(span, 2000), JITSCOPE_BAD_VALUE, "no such span");
}

static void miss_twice(JitscopeDispatcher *dispatcher) {
  JITSCOPE_STRUCT(JitscopeIcRecord, record);
  record.function_name = "area";
  record.old_state = JITSCOPE_IC_MONOMORPHIC;
  record.new_state = JITSCOPE_IC_POLYMORPHIC;
  record.shape = 0x10;
  record.own_properties = 2;
  OK(jitscope_ic_stats_record(&record));
  JITSCOPE_STRUCT(JitscopeIcMiss, miss);
  miss.pc = &miss;
  miss.kind = "StoreIC";
  miss.old_state = JITSCOPE_IC_UNINITIALIZED;
  miss.new_state = JITSCOPE_IC_MONOMORPHIC;
  OK(jitscope_report_ic_miss(dispatcher, &miss));
}

static uint64_t add(void *context, const char *group, uint8_t purposes,
                    const JitscopeTraceEvent *event) {
  char *letters = ((Seen *)context)->letters;
  if (SAME(group, "vm")) {
    CHECK(purposes == (JITSCOPE_FOR_RECORDING | JITSCOPE_FOR_CALLBACK));
    letters[strlen(letters)] = (char)event->phase;
  }
  if (SAME(event->name, "nested")) {
    CHECK(event->arg_count == 2 && event->args[1].kind == JITSCOPE_ARG_LIST);
    CHECK(SAME(event->args[0].items[0].name, "a") && event->args[0].items[0].integer == -1);
  }
  CHECK(!SAME(event->name, "job") || (event->id == 7 && event->flags == JITSCOPE_EVENT_HAS_ID));
  return 41;
}

static void complete(void *context, uint64_t handle, int64_t duration) {
  CHECK(handle == 41);
  ((Seen *)context)->completions++;
  ((Seen *)context)->duration = duration;
}

static void release(void *context) { ((Seen *)context)->releases++; }

// A thread lets go of a tracer when it exits.
static void *use_own_tracer(void *context) {
  JITSCOPE_STRUCT(JitscopeTracer, tracer);
  tracer.context = context;
  tracer.add = add;
  tracer.complete = complete;
  tracer.release = release;
  OK(jitscope_trace_start(&tracer, "vm"));
  OK(jitscope_trace_enable(JITSCOPE_FOR_CALLBACK, "v*"));
  work();
  CHECK(((Seen *)context)->duration == JITSCOPE_NOW);
  set_duration_later();
  OK(jitscope_trace_stop());
  return NULL;
}

int main(int count, char **files) {
  JitscopeDispatcher *dispatcher = jitscope_dispatcher_new(false);
  OK(jitscope_add_ic_stats(dispatcher));
  OK(jitscope_add_timeline(dispatcher));
  OK(jitscope_trace_process_name("a VM in C"));
  OK(jitscope_trace_thread_name("mutator"));
  work();
  for (int index = 1; index < count; index++) {
    OK(jitscope_trace_start_file(files[index], "*,-off,disabled-by-default-v8.ic_stats"));
    work();
    miss_twice(dispatcher);
    OK(jitscope_report_gc(dispatcher, "scavenge", true));
    OK(jitscope_report_gc(dispatcher, "scavenge", false));
    set_duration_later();
  }
  OK(jitscope_trace_stop());
  jitscope_dispatcher_free(dispatcher);

  static Seen seen;
  on_another_thread(use_own_tracer, &seen);
  CHECK(SAME(seen.letters, "XICsbBfEeX") && seen.completions == 2 && seen.duration == 2000);
  CHECK(seen.releases == 1 && evaluations == 0 && !jitscope_is_on(jitscope_category("vm")));
  return 0;
}
