// A JIT that knows only Intel's header. It spins for as long as its argument says.

#define _DEFAULT_SOURCE 1

#include <jitprofiling.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// Only the header of 2012 has these.
#ifdef __cplusplus
extern "C" {
#endif
void FinalizeThread(void);
void FinalizeProcess(void);
#ifdef __cplusplus
}
#endif

static const uint8_t CODE[] = {
    0x55, 0x48, 0x89, 0xe5,                          // push rbp; mov rbp, rsp
    0x48, 0x89, 0xf9, 0x48, 0xff, 0xc9, 0x75, 0xfb,  // spin
    0x48, 0x89, 0xf9, 0x48, 0xff, 0xc9, 0x75, 0xfb,  // spin again, in what was inlined
    0x5d, 0xc3,                                      // pop rbp; ret
};

static char name[] = "work", file[] = "work.toy", helper[] = "helper", library[] = "library.toy";
static char module[] = "toy";

static unsigned report(uint8_t *start) {
  LineNumberInfo lines[] = {{4, 1}, {12, 2}, {sizeof CODE, 3}}, helper_lines[] = {{8, 40}};
  iJIT_Method_Load_V2 method;
  memset(&method, 0, sizeof method);
  method.method_id = iJIT_GetNewMethodID();
  method.method_name = name;
  method.method_load_address = start;
  method.method_size = sizeof CODE;
  method.line_number_table = lines;
  method.line_number_size = 3;
  method.source_file_name = file;
  method.module_name = module;
  int heard = iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V2, &method);

  iJIT_Method_Inline_Load inlined;
  memset(&inlined, 0, sizeof inlined);
  inlined.method_id = iJIT_GetNewMethodID();
  inlined.parent_method_id = method.method_id;
  inlined.method_name = helper;
  inlined.method_load_address = start + 12;
  inlined.method_size = 8;
  inlined.line_number_table = helper_lines;
  inlined.line_number_size = 1;
  inlined.source_file_name = library;
  heard += iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_INLINE_LOAD_FINISHED, &inlined);
  heard += iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED, NULL);
  printf("%d heard\n", heard);
  return method.method_id;
}

int main(int count, char **arguments) {
  const int anything = PROT_READ | PROT_WRITE | PROT_EXEC;
  uint8_t *start = (uint8_t *)mmap(NULL, 4096, anything, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(start, CODE, sizeof CODE);
  iJIT_Method_Load loaded;
  memset(&loaded, 0, sizeof loaded);
  if (iJIT_IsProfilingActive() == iJIT_SAMPLING_ON) {
    loaded.method_id = report(start);
  }
  ((void (*)(uint64_t))(uintptr_t)start)(strtoull(arguments[1], NULL, 10));
  iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_UNLOAD_START, &loaded);
  // With a second argument, it just exits.
  if (count == 2) {
    iJIT_NotifyEvent(iJVM_EVENT_TYPE_SHUTDOWN, NULL);
    FinalizeThread();
    FinalizeProcess();
  }
  return 0;
}
