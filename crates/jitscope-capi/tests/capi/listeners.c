// Every event reaches a listener in C as it was reported.

#include "check.h"

typedef struct {
  int scripts, code, moves, deletes, deopts, misses, flushes, releases;
  JitscopeRegistration *leaves_on_move;
} Heard;

static uint8_t memory[64];

static int on_script(void *heard, const JitscopeScript *script) {
  CHECK(script->id == 7 && SAME(script->name, "a.toy"));
  CHECK(script->source_length == 3 && !memcmp(script->source, "a\0b", 3));
  return !++((Heard *)heard)->scripts;
}

static int on_code(void *heard, const JitscopeCode *code) {
  CHECK(code->size == sizeof *code && code->code_size == 16 && code->function_id == 5);
  CHECK(SAME(code->name, "caf\xef\xbf\xbd") && SAME(code->script, "a.toy"));
  CHECK(SAME(code->tag, "Function") && code->tier == JITSCOPE_TIER_MID);
  CHECK(code->flags == JITSCOPE_CODE_OSR && code->line == 2 && code->script_id == 7);
  CHECK(code->position_count == 2 && code->positions[1].code_offset == 8);
  CHECK(code->positions[0].inlining == 0 && code->positions[1].inlining == 1);
  CHECK(code->inlining_count == 1 && SAME(code->inlinings[0].name, "callee"));
  CHECK(code->inlinings[0].call_line == 3 && !code->bytes && !code->unwind);
  return !++((Heard *)heard)->code;
}

static int on_move(void *context, const void *from, const void *to) {
  Heard *heard = (Heard *)context;
  CHECK(from == memory && to == memory + 32);
  jitscope_remove_listener(heard->leaves_on_move);
  CHECK(heard->releases == 0);
  return !++heard->moves;
}

static int on_delete(void *heard, const void *start) {
  CHECK(start == memory + 32);
  return !++((Heard *)heard)->deletes;
}

static int on_deopt(void *heard, const JitscopeDeopt *deopt) {
  CHECK(deopt->code == memory && SAME(deopt->kind, "deopt-eager") && deopt->line == 4);
  CHECK(SAME(deopt->reason, "overflow") && SAME(deopt->script, "a.toy"));
  return !++((Heard *)heard)->deopts;
}

static int on_ic_miss(void *heard, const JitscopeIcMiss *miss) {
  CHECK(SAME(miss->kind, "LoadIC") && SAME(miss->key, "x") && miss->shape == 9);
  CHECK(miss->new_state == JITSCOPE_IC_MEGAMORPHIC);
  return !++((Heard *)heard)->misses;
}

static int flush(void *heard) { return !++((Heard *)heard)->flushes; }
static void release(void *heard) { ((Heard *)heard)->releases++; }
static int refuse(void *heard, const JitscopeCode *code) { return on_code(heard, code) + 28; }

static JitscopeListener listener_for(Heard *heard) {
  memset(heard, 0, sizeof *heard);
  JITSCOPE_STRUCT(JitscopeListener, listener);
  listener.context = heard;
  listener.release = release;
  listener.flush = flush;
  listener.on_script = on_script;
  listener.on_code = on_code;
  listener.on_move = on_move;
  listener.on_delete = on_delete;
  listener.on_deopt = on_deopt;
  listener.on_ic_miss = on_ic_miss;
  return listener;
}

static void report_code(JitscopeDispatcher *dispatcher) {
  JITSCOPE_STRUCT(JitscopeScript, script);
  script.id = 7;
  script.name = "a.toy";
  script.source = "a\0b";
  script.source_length = 3;
  OK(jitscope_report_script(dispatcher, &script));

  JITSCOPE_STRUCT(JitscopeInlining, inlining);
  inlining.name = "callee";
  inlining.call_line = 3;
  JITSCOPE_STRUCT(JitscopePosition, position);
  JitscopePosition positions[] = {position, position};
  positions[1].code_offset = 8;
  positions[1].inlining = 1;
  JITSCOPE_STRUCT(JitscopeCode, code);
  code.address = memory;
  code.code_size = 16;
  code.name = "caf\xe9";
  code.script = "a.toy";
  code.script_id = 7;
  code.function_id = 5;
  code.line = 2;
  code.tier = JITSCOPE_TIER_MID;
  code.flags = JITSCOPE_CODE_OSR;
  code.positions = positions;
  code.position_count = 2;
  code.inlinings = &inlining;
  code.inlining_count = 1;
  OK(jitscope_report_code(dispatcher, &code));
}

static void report_speculation(JitscopeDispatcher *dispatcher) {
  const char *names[] = {"x", "y"};
  JITSCOPE_STRUCT(JitscopeShape, shape);
  shape.id = 9;
  shape.constructor = "Point";
  shape.properties = names;
  shape.property_count = 2;
  OK(jitscope_report_shape(dispatcher, &shape));

  JITSCOPE_STRUCT(JitscopeIcMiss, miss);
  miss.pc = memory + 1;
  miss.key = "x";
  miss.shape = 9;
  miss.old_state = JITSCOPE_IC_POLYMORPHIC;
  miss.new_state = JITSCOPE_IC_MEGAMORPHIC;
  OK(jitscope_report_ic_miss(dispatcher, &miss));

  JITSCOPE_STRUCT(JitscopeDeopt, deopt);
  deopt.code = memory;
  deopt.reason = "overflow";
  deopt.script = "a.toy";
  deopt.line = 4;
  OK(jitscope_report_deopt(dispatcher, &deopt));
  OK(jitscope_report_optimization_disabled(dispatcher, "giant", "too long"));
  OK(jitscope_report_gc(dispatcher, "scavenge", true));
  OK(jitscope_report_function_move(dispatcher, 5, 6));
  OK(jitscope_report_gc(dispatcher, "scavenge", false));
}

int main(void) {
  Heard early, late, failing;
  JitscopeDispatcher *dispatcher = jitscope_dispatcher_new(true);
  OK(jitscope_listen(dispatcher, "v8-log"));
  JitscopeListener listener = listener_for(&early);
  OK(jitscope_add_listener(dispatcher, &listener, NULL));
  listener = listener_for(&failing);
  listener.name = "full disk";
  listener.on_code = refuse;
  JitscopeRegistration *failed;
  OK(jitscope_add_listener(dispatcher, &listener, &failed));

  report_code(dispatcher);
  CHECK(early.code == 1 && failing.code == 1 && failing.releases == 1);
  FAILS(jitscope_flush(dispatcher), JITSCOPE_FAILED, "full disk failed: it returned 28");
  OK(jitscope_flush(dispatcher));

  listener = listener_for(&late);
  OK(jitscope_add_listener(dispatcher, &listener, &late.leaves_on_move));
  CHECK(late.scripts == 1 && late.code == 1);
  report_speculation(dispatcher);
  OK(jitscope_report_move(dispatcher, memory, memory + 32));
  OK(jitscope_report_delete(dispatcher, memory + 32));
  CHECK(late.moves == 1 && late.deletes == 0 && late.flushes == 1 && late.releases == 1);

  jitscope_dispatcher_free(dispatcher);
  jitscope_remove_listener(failed);
  CHECK(early.scripts == 1 && early.deopts == 1 && early.misses == 1 && early.deletes == 1);
  CHECK(early.releases == 1 && failing.releases == 1 && failing.misses == 0);
  return 0;
}
