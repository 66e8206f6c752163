// A second JIT in the process: it defines GDB's two symbols strongly, and has an entry in the list.
#include <stdint.h>
#include <stdio.h>

struct Entry {
  struct Entry *next, *previous;
  const char *image;
  uint64_t size;
};

struct Descriptor {
  uint32_t version, action;
  struct Entry *affected, *first;
};

static struct Entry entry = {.image = "no ELF", .size = 6};

struct Descriptor __jit_debug_descriptor = {.version = 1};

void __jit_debug_register_code(void) {}

__attribute__((constructor)) static void add_entry(void) { __jit_debug_descriptor.first = &entry; }

__attribute__((destructor)) static void check_list(void) {
  if (__jit_debug_descriptor.first == &entry && !entry.next && !entry.previous)
    puts("the other engine's entry is alone again");
}
