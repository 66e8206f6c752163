// What an interpreter uses: the sampler with a hook, the type profile, and DevTools.

#include "check.h"

static uint8_t bytecode[8];
static int ticks;

static void hook(void *instruction, JitscopeSample *sample) {
  if (jitscope_sample_pc(sample) && !jitscope_sample_read(sample, jitscope_sample_sp(sample) - 8)) {
    jitscope_sample_push(sample, instruction);
  }
  jitscope_sample_push_chain(sample, jitscope_sample_fp(sample));
  jitscope_sample_ignore_top_of_stack(sample);
  jitscope_sample_set_state(sample, JITSCOPE_STATE_INTERPRETER);
}

static int on_tick(void *is_hooked, const JitscopeTick *tick) {
  CHECK(tick->pc && tick->thread);
  CHECK(!is_hooked || (tick->state == JITSCOPE_STATE_INTERPRETER && *tick->frames == bytecode + 3));
  if (is_hooked || tick->state == JITSCOPE_STATE_GC) {
    __atomic_fetch_add(&ticks, 1, __ATOMIC_RELAXED);
  }
  return 0;
}

static void *detach_another(void *thread) {
  FAILS(jitscope_thread_detach((JitscopeThread *)thread), JITSCOPE_BAD_VALUE, "itself");
  return NULL;
}

static void sample(JitscopeHook with_hook) {
  JitscopeDispatcher *dispatcher = jitscope_dispatcher_new(false);
  JITSCOPE_STRUCT(JitscopeListener, listener);
  listener.context = with_hook ? bytecode : NULL;
  listener.on_tick = on_tick;
  OK(jitscope_add_listener(dispatcher, &listener, NULL));
  JitscopeSampler *sampler;
  JitscopeThread *thread;
  ticks = 0;
  OK(jitscope_sampler_start(dispatcher, 5000000, false, &sampler));
  OK(jitscope_thread_attach(sampler, with_hook, bytecode + 3, &thread));
  jitscope_thread_set_state(thread, JITSCOPE_STATE_GC);
  while (__atomic_load_n(&ticks, __ATOMIC_RELAXED) < 5) {
  }
  on_another_thread(detach_another, thread);
  OK(jitscope_thread_detach(thread));
  jitscope_sampler_free(sampler);
  jitscope_dispatcher_free(dispatcher);
}

static void profile_types(JitscopeTypes *types) {
  JITSCOPE_STRUCT(JitscopeScript, script);
  script.id = 1;
  script.name = "area.toy";
  OK(jitscope_types_add_script(types, &script));
  FAILS(jitscope_types_add_script(types, &script), JITSCOPE_BAD_VALUE, "added before");
  JITSCOPE_STRUCT(JitscopeTypeSite, site);
  JitscopeTypeSite sites[] = {site, site};
  sites[0].name = "shape";
  sites[1].role = JITSCOPE_ROLE_RETURN;
  JITSCOPE_STRUCT(JitscopeTypedFunction, function);
  function.name = "area";
  function.sites = sites;
  function.site_count = 2;
  const JitscopeTypeSlot *slots[2];
  FAILS(jitscope_types_add_function(types, &function, slots), JITSCOPE_BAD_VALUE, "script");
  function.script_id = 1;
  OK(jitscope_types_add_function(types, &function, slots));

  char *json;
  const char *bases[] = {"Shape"};
  OK(jitscope_types_record(slots[0], "unseen", NULL, 0));
  FAILS(jitscope_types_take(types, &json), JITSCOPE_BAD_VALUE, "not been started");
  OK(jitscope_types_start(types));
  CHECK(jitscope_types_is_on(slots[1]));
  OK(jitscope_types_record(slots[0], "Circle", bases, 1));
  OK(jitscope_types_record(slots[0], "Circle", bases, 1));
  OK(jitscope_types_record(slots[1], "float", NULL, 0));
  OK(jitscope_types_take(types, &json));
  puts(json);
  jitscope_text_free(json);
  OK(jitscope_types_stop(types));
  OK(jitscope_types_remove_script(types, 1));
}

static void serve(const JitscopeTypes *types) {
  JitscopeDispatcher *dispatcher = jitscope_dispatcher_new(false);
  JITSCOPE_STRUCT(JitscopeServerOptions, options);
  options.types = types;
  JitscopeServer *server;
  OK(jitscope_server_start(dispatcher, &options, &server));
  CHECK(strstr(jitscope_server_url(server), "ws://127.0.0.1:"));
  OK(jitscope_server_wait_for_disconnect(server));
  jitscope_dispatcher_free(dispatcher);
  jitscope_server_free(server);
}

int main(void) {
  sample(NULL);
  sample(hook);
  JitscopeTypes *types = jitscope_types_new();
  profile_types(types);
  serve(types);
  jitscope_types_free(types);
  return 0;
}
