// Stands where VTune's collector library would, and logs each event to $COLLECTOR_LOG as a line of
// tab-separated fields. It checks the ABI, not what VTune makes of the events.
// $COLLECTOR_MODE is what Initialize returns: 0 off, 1 sampling (the default), 2 call graph.
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  unsigned end, line;
} Line;

#define REGION \
  char *name; \
  void *start; \
  unsigned size, count; \
  Line *lines

typedef struct {
  unsigned id;
  REGION;
  unsigned class_id;
  char *class_name, *file;
  // Only in the 2012 header.
  char *user_data;
  unsigned user_data_size, environment;
} Load;

typedef struct {
  unsigned id;
  REGION;
  char *class_name, *file, *module;
  // Only in version 3.
  unsigned architecture;
} LoadV3;

typedef struct {
  unsigned id, parent;
  REGION;
  char *class_name, *file;
} Inline;

typedef struct {
  void *start;
  unsigned size, segment;
  char *format;
} UpdateV2;

typedef struct {
  unsigned id, stack_id;
  char *name;
} Call;

static FILE *out;
static atomic_int calls_under_way;

static void print_text(const char *field, const char *text) {
  if (text) fprintf(out, "\t%s=%s", field, text);
}

static void print_lines(const Line *lines, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    fprintf(out, "%s%u:%u", i ? " " : "\tlines=", lines[i].end, lines[i].line);
}

#define PRINT_METHOD(m) \
  do { \
    fprintf(out, "\tid=%u\tname=%s\tstart=%p\tsize=%u", m->id, m->name, m->start, m->size); \
    print_text("class", m->class_name); \
    print_text("file", m->file); \
    print_lines(m->lines, m->count); \
  } while (0)

static void print_event(unsigned event, const void *data) {
  const Load *load = data;
  const LoadV3 *versioned = data;
  const Inline *inlined = data;
  const UpdateV2 *update = data;
  const Call *call = data;
  switch (event) {
    case 13:
    case 15:
      PRINT_METHOD(load);
      if (load->user_data)
        fprintf(out, "\tclass_id=%u\tdata=%.*s\tenvironment=%u", load->class_id,
                (int)load->user_data_size, load->user_data, load->environment);
      break;
    case 14:
      fprintf(out, "\tid=%u", load->id);
      break;
    case 16:
      PRINT_METHOD(inlined);
      fprintf(out, "\tparent=%u", inlined->parent);
      break;
    case 17:
      fprintf(out, "\tstart=%p\tsize=%u\tsegment=%u", update->start, update->size, update->segment);
      print_text("format", update->format);
      break;
    case 19:
    case 20:
      fprintf(out, "\tid=%u\tstack=%u\tname=%s", call->id, call->stack_id, call->name);
      break;
    case 21:
    case 22:
      PRINT_METHOD(versioned);
      print_text("module", versioned->module);
      if (event == 22) fprintf(out, "\tarchitecture=%u", versioned->architecture);
      break;
  }
}

unsigned Initialize(void) {
  const char *mode = getenv("COLLECTOR_MODE");
  if (out) abort();
  out = fopen(getenv("COLLECTOR_LOG"), "a");
  return mode ? (unsigned)atoi(mode) : 1;
}

unsigned NotifyEvent(unsigned event, void *data) {
  // Intel does not promise that the real one is thread-safe.
  if (calls_under_way++) abort();
  fprintf(out, "event=%u", event);
  print_event(event, data);
  fputc('\n', out);
  fflush(out);
  calls_under_way--;
  return 1;
}
