// The smallest JIT that is worth profiling, in C that is also C++. Each line of its program spins.
//
//   cc jit.c $(pkg-config --cflags --libs jitscope) -o jit
//   ./jit 100000000 recording && jitscope report recording
//   JITSCOPE_LISTEN=gdb gdb -ex 'set breakpoint pending on' -ex 'break work.toy:2' -ex run ./jit

#define _DEFAULT_SOURCE 1

#include <jitscope_trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { LINES = 3, PAGE = 4096 };

static const char SOURCE[] = "spin 1\nspin 8\nspin 1\n";

#ifdef __x86_64__
static const uint8_t PROLOGUE[] = {0x55, 0x48, 0x89, 0xe5};  // push rbp; mov rbp, rsp
static const uint8_t EPILOGUE[] = {0x5d, 0xc3};              // pop rbp; ret
// After the push, CFA = rsp + 16 with rbp at CFA - 16. After the move, CFA = rbp + 16.
static const uint8_t FRAME_RULES[] = {0x41, 0x0e, 16, 0x86, 2, 0x43, 0x0d, 6};
// imul rcx, rdi, factor; dec rcx; jnz to the dec
#define SPIN(factor) 0x48, 0x6b, 0xcf, factor, 0x48, 0xff, 0xc9, 0x75, 0xfb
#else
#define A64(word) \
  (uint8_t)(word), (uint8_t)((word) >> 8), (uint8_t)((word) >> 16), (uint8_t)((word) >> 24)
// stp fp, lr, [sp, -16]!; mov fp, sp
static const uint8_t PROLOGUE[] = {A64(0xa9bf7bfd), A64(0x910003fd)};
// ldp fp, lr, [sp], 16; ret
static const uint8_t EPILOGUE[] = {A64(0xa8c17bfd), A64(0xd65f03c0)};
// After the stp, CFA = sp + 16 with fp at CFA - 16 and lr at CFA - 8.
static const uint8_t FRAME_RULES[] = {0x41, 0x0e, 16, 0x9d, 2, 0x9e, 1};
// mov x1, factor; mul x1, x1, x0; subs x1, x1, 1; b.ne to the subs
#define SPIN(factor) \
  A64(0xd2800001 | (factor) << 5), A64(0x9b007c21), A64(0xf1000421), A64(0x54ffffe1)
#endif

static void check(JitscopeStatus status) {
  if (status != JITSCOPE_OK) {
    fprintf(stderr, "%s\n", jitscope_last_error());
    exit(1);
  }
}

static uint32_t append(uint8_t *code, uint32_t length, const uint8_t *bytes, uint32_t count) {
  memcpy(code + length, bytes, count);
  return length + count;
}

static uint32_t compile(JitscopeDispatcher *dispatcher, uint8_t *start) {
  JITSCOPE_SPAN("jit", "compile", jitscope_text("function", "work"));
  JitscopePosition positions[LINES];
  uint32_t length = append(start, 0, PROLOGUE, sizeof PROLOGUE);
  const char *text = SOURCE;
  for (uint32_t line = 1; line <= LINES; line++, text = strchr(text, '\n') + 1) {
    JITSCOPE_STRUCT(JitscopePosition, position);
    position.code_offset = length;
    position.line = line;
    position.column = 1;
    positions[line - 1] = position;
    const uint8_t factor = (uint8_t)atoi(text + strlen("spin "));
    const uint8_t spin[] = {SPIN(factor)};
    length = append(start, length, spin, sizeof spin);
  }
  length = append(start, length, EPILOGUE, sizeof EPILOGUE);

  JITSCOPE_STRUCT(JitscopeCode, code);
  code.address = code.bytes = start;
  code.code_size = length;
  code.name = "work";
  code.script = "work.toy";
  code.script_id = code.line = code.column = 1;
  code.tier = JITSCOPE_TIER_BASELINE;
  code.positions = positions;
  code.position_count = LINES;
  code.unwind = FRAME_RULES;
  code.unwind_size = sizeof FRAME_RULES;
  code.padding = PAGE - length;
  check(jitscope_report_code(dispatcher, &code));
  return length;
}

__attribute__((noinline)) static void enter(const uint8_t *start, uint64_t rounds) {
  JITSCOPE_SPAN("jit", "run", jitscope_uint("rounds", rounds));
  __builtin___clear_cache((char *)start, (char *)start + PAGE);
  ((void (*)(uint64_t))(uintptr_t)start)(rounds);
}

int main(int count, char **arguments) {
  const uint64_t rounds = count > 1 ? strtoull(arguments[1], NULL, 10) : 1000;
  JitscopeDispatcher *dispatcher = jitscope_dispatcher_new(false);
  check(jitscope_listen(dispatcher, NULL));
  JitscopeRecording *recording = NULL;
  if (count > 2) {
    JITSCOPE_STRUCT(JitscopeRecordingOptions, options);
    options.trace = "jit";
    check(jitscope_recording_start(dispatcher, arguments[2], &options, &recording));
  }

  JITSCOPE_STRUCT(JitscopeScript, script);
  script.id = 1;
  script.name = "work.toy";
  script.source = SOURCE;
  script.source_length = strlen(SOURCE);
  check(jitscope_report_engine(dispatcher, "jit.c", "1"));
  check(jitscope_report_script(dispatcher, &script));

  const int anything = PROT_READ | PROT_WRITE | PROT_EXEC;
  uint8_t *first = (uint8_t *)mmap(NULL, 2 * PAGE, anything, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const uint32_t length = compile(dispatcher, first);
  enter(first, rounds);

  // As a compacting collector would.
  uint8_t *second = (uint8_t *)memcpy(first + PAGE, first, length);
  check(jitscope_report_move(dispatcher, first, second));
  enter(second, rounds);
  check(jitscope_report_delete(dispatcher, second));

  if (recording) {
    check(jitscope_recording_finish(recording));
  }
  check(jitscope_flush(dispatcher));
  jitscope_dispatcher_free(dispatcher);
  return 0;
}
