// An interpreter with two threads, whose hook gives frames as function and line.
//
//   threads FOLDER && jitscope report FOLDER --view top-down --by-thread

#define _DEFAULT_SOURCE 1

#include <jitscope.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

enum { MAIN = 1, ADD = 2 };

// The hook can run between any two instructions, so a frame is filled in before it is counted.
typedef struct {
  const char *name;
  volatile int depth;
  volatile uint32_t function[2], line[2];
} Interpreter;

static JitscopeDispatcher *dispatcher;
static JitscopeSampler *sampler;

static void hook(void *context, JitscopeSample *sample) {
  Interpreter *it = (Interpreter *)context;
  for (int i = it->depth - 1; i >= 0; i--)
    jitscope_sample_push_function(sample, it->function[i], it->line[i], JITSCOPE_TIER_INTERPRETED);
  jitscope_sample_replace_pc(sample);
}

static void enter(Interpreter *it, uint32_t function, uint32_t line) {
  it->function[it->depth] = function;
  it->line[it->depth] = line;
  it->depth = it->depth + 1;
}

static void *run(void *interpreter) {
  Interpreter *it = (Interpreter *)interpreter;
  JitscopeThread *thread;
  jitscope_report_thread_name(dispatcher, 0, it->name);
  if (jitscope_thread_attach(sampler, hook, it, &thread) != JITSCOPE_OK) return NULL;
  enter(it, MAIN, 9);
  enter(it, ADD, 2);
  struct timespec used = {0, 0};
  while (used.tv_sec == 0 && used.tv_nsec < 100000000)
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  jitscope_thread_detach(thread);
  return NULL;
}

static void declare(uint64_t id, const char *name, uint32_t line) {
  JITSCOPE_STRUCT(JitscopeFrame, function);
  function.function_id = id;
  function.name = name;
  function.script = "sum.toy";
  function.function_line = line;
  jitscope_declare_function(dispatcher, &function, NULL, 0);
}

int main(int count, char **arguments) {
  JitscopeRecording *recording;
  const char *folder = count > 1 ? arguments[1] : "recording";
  dispatcher = jitscope_dispatcher_new(false);
  if (jitscope_sampler_start(dispatcher, 0, true, &sampler) != JITSCOPE_OK ||
      jitscope_recording_start(dispatcher, folder, NULL, &recording) != JITSCOPE_OK) {
    fprintf(stderr, "%s\n", jitscope_last_error());
    return 1;
  }
  jitscope_report_engine(dispatcher, "toy", "1.0");
  declare(MAIN, "main", 8);
  declare(ADD, "add", 1);

  Interpreter interpreters[] = {{"first", 0, {0}, {0}}, {"second", 0, {0}, {0}}};
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, run, &interpreters[i]);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);

  JitscopeStatus status = jitscope_recording_finish(recording);
  jitscope_sampler_free(sampler);
  jitscope_dispatcher_free(dispatcher);
  return status;
}
