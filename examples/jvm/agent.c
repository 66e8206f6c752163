// A JVMTI agent that records an unmodified HotSpot JVM. `record`, beside this file, builds it and
// starts Java with it.
//
// jitscope's sampler interrupts each Java thread, and HotSpot's AsyncGetCallTrace gives the stack
// as methods and bytecode offsets, with inlined calls spelled out.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <jitscope.h>
#include <jvmti.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { MAX_DEPTH = 256, MAX_STUBS = 8192, MAX_NAME = 1024 };

// HotSpot exports AsyncGetCallTrace, but no header declares it.
typedef struct {
  jint offset;
  jmethodID method;
} JavaFrame;
typedef struct {
  JNIEnv *jni;
  jint depth;
  JavaFrame *frames;
} JavaStack;
static void (*get_call_trace)(JavaStack *, jint max_depth, void *context);

typedef struct {
  _Atomic uintptr_t start, end;
} Range;

// The hook reads these in a signal handler, so they only ever grow.
static Range interpreter, compiled = {UINTPTR_MAX, 0}, stubs[MAX_STUBS];
static atomic_int stub_count;

static JitscopeDispatcher *dispatcher;
static JitscopeSampler *sampler;
static JitscopeRecording *recording;
static _Thread_local JitscopeThread *sampled_thread;

static bool holds(Range *range, uintptr_t pc) { return range->start <= pc && pc < range->end; }

// JVMTI does not tell C1's code from C2's, so both count as optimised. Stubs lie among it.
static uint32_t tier_at(uintptr_t pc) {
  if (holds(&interpreter, pc)) return JITSCOPE_TIER_INTERPRETED;
  for (int i = 0; i < stub_count && i < MAX_STUBS; i++)
    if (holds(&stubs[i], pc)) return JITSCOPE_TIER_UNKNOWN;
  return holds(&compiled, pc) ? JITSCOPE_TIER_OPTIMIZED : JITSCOPE_TIER_UNKNOWN;
}

// HotSpot cannot walk from code that has no frame, such as a call stub or a method's first and last
// instructions. This pretends that the code has returned from the address `slots` words up the
// stack.
static bool walk_from_caller(JitscopeSample *sample, JavaStack *stack, int slots, uintptr_t *pc) {
  ucontext_t context = *(ucontext_t *)jitscope_sample_context(sample);
  uint64_t slot = jitscope_sample_sp(sample) + 8 * slots;
  *pc = jitscope_sample_read(sample, slot);
  if (tier_at(*pc) == JITSCOPE_TIER_UNKNOWN) return false;
  // One byte back lies in the call itself. The return address may belong to the next line.
  context.uc_mcontext.gregs[REG_RIP] = *pc - 1;
  context.uc_mcontext.gregs[REG_RSP] = slot + 8;
  get_call_trace(stack, MAX_DEPTH, &context);
  return stack->depth > 0;
}

static void take_sample(void *jni, JitscopeSample *sample) {
  JavaFrame frames[MAX_DEPTH];
  JavaStack stack = {jni, 0, frames};
  uintptr_t pc = (uintptr_t)jitscope_sample_pc(sample);
  bool is_in_java = tier_at(pc) != JITSCOPE_TIER_UNKNOWN;
  get_call_trace(&stack, MAX_DEPTH, jitscope_sample_context(sample));
  for (int slots = 0; stack.depth <= 0 && slots < 2; slots++)
    walk_from_caller(sample, &stack, slots, &pc);

  // Only the innermost frame's tier is known, and only its own time is told apart by tier.
  for (int i = 0; i < stack.depth; i++) {
    uint32_t offset = frames[i].offset < 0 ? 0 : frames[i].offset;
    uint32_t tier = i == 0 ? tier_at(pc) : JITSCOPE_TIER_UNKNOWN;
    jitscope_sample_push_function(sample, (uintptr_t)frames[i].method, offset, tier);
  }
  // A stub or a native function stays on top, and is charged to the line that called it.
  if (is_in_java && stack.depth > 0) jitscope_sample_replace_pc(sample);
  jitscope_sample_ignore_top_of_stack(sample);
}

static void declare_method(jvmtiEnv *jvmti, jmethodID method, const char *type, const char *file) {
  char *method_name = NULL, name[MAX_NAME];
  if ((*jvmti)->GetMethodName(jvmti, method, &method_name, NULL, NULL)) return;
  snprintf(name, sizeof name, "%s.%s", type, method_name);
  jvmtiLineNumberEntry *lines = NULL;
  jint count = 0;
  (*jvmti)->GetLineNumberTable(jvmti, method, &count, &lines);
  // A method with no lines gets one entry, so that its offsets are not taken for lines.
  JitscopePosition *positions = calloc(count + 1, sizeof *positions);
  if (positions) {
    positions[0].size = sizeof *positions;
    for (int i = 0; i < count; i++)
      positions[i] = (JitscopePosition){.size = sizeof *positions,
                                        .code_offset = lines[i].start_location,
                                        .line = lines[i].line_number};
    JitscopeFrame function = {.size = sizeof function,
                              .name = name,
                              .script = file,
                              .function_id = (uintptr_t)method,
                              .function_line = positions[0].line};
    jitscope_declare_function(dispatcher, &function, positions, count ? count : 1);
  }
  free(positions);
  (*jvmti)->Deallocate(jvmti, (void *)lines);
  (*jvmti)->Deallocate(jvmti, (void *)method_name);
}

// Asking for the methods also makes their ids, which AsyncGetCallTrace cannot do itself.
static void JNICALL on_class(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class) {
  (void)jni, (void)thread;
  char *signature = NULL, *source = NULL, file[MAX_NAME];
  jmethodID *methods = NULL;
  jint count = 0;
  if ((*jvmti)->GetClassSignature(jvmti, class, &signature, NULL)) return;
  (*jvmti)->GetSourceFileName(jvmti, class, &source);
  (*jvmti)->GetClassMethods(jvmti, class, &count, &methods);
  // "Ljava/util/Map;" is the type Map in java/util/Map.java.
  char *path = signature + 1;
  path[strcspn(path, ";.")] = 0;
  char *type = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  snprintf(file, sizeof file, "%.*s%s", (int)(type - path), path, source ? source : type);
  for (int i = 0; i < count; i++) declare_method(jvmti, methods[i], type, file);
  (*jvmti)->Deallocate(jvmti, (void *)methods);
  (*jvmti)->Deallocate(jvmti, (void *)source);
  (*jvmti)->Deallocate(jvmti, (void *)signature);
}

// Merely listening to this makes the compilers keep a position for every instruction.
static void JNICALL on_compiled(jvmtiEnv *jvmti, jmethodID method, jint size, const void *address,
                                jint map_length, const jvmtiAddrLocationMap *map,
                                const void *info) {
  (void)jvmti, (void)method, (void)map_length, (void)map, (void)info;
  if ((uintptr_t)address < compiled.start) compiled.start = (uintptr_t)address;
  if ((uintptr_t)address + size > compiled.end) compiled.end = (uintptr_t)address + size;
}

static void JNICALL on_stub(jvmtiEnv *jvmti, const char *name, const void *address, jint size) {
  (void)jvmti;
  int index = atomic_fetch_add(&stub_count, 1);
  Range *range = !strcmp(name, "Interpreter") ? &interpreter : &stubs[index % MAX_STUBS];
  range->start = (uintptr_t)address;
  range->end = (uintptr_t)address + size;
  JitscopeCode code = {.size = sizeof code, .address = address, .code_size = size, .name = name};
  jitscope_report_code(dispatcher, &code);
}

static void JNICALL on_thread_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread) {
  jvmtiThreadInfo info;
  if (sampled_thread || (*jvmti)->GetThreadInfo(jvmti, thread, &info)) return;
  // The main thread comes back under another name, to shut the JVM down.
  if (strcmp(info.name, "DestroyJavaVM")) jitscope_report_thread_name(dispatcher, 0, info.name);
  (*jvmti)->Deallocate(jvmti, (void *)info.name);
  if (jitscope_thread_attach(sampler, take_sample, jni, &sampled_thread))
    fprintf(stderr, "jitscope: %s\n", jitscope_last_error());
}

static void JNICALL on_thread_end(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread) {
  (void)jvmti, (void)jni, (void)thread;
  jitscope_thread_detach(sampled_thread);
  sampled_thread = NULL;
}

// JVMTI reports only collections that stop the program.
static void JNICALL on_gc_start(jvmtiEnv *jvmti) {
  (void)jvmti;
  jitscope_report_gc(dispatcher, "pause", true);
}

static void JNICALL on_gc_end(jvmtiEnv *jvmti) {
  (void)jvmti;
  jitscope_report_gc(dispatcher, "pause", false);
}

// AsyncGetCallTrace works only while someone listens to this.
static void JNICALL on_class_load(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class) {
  (void)jvmti, (void)jni, (void)thread, (void)class;
}

static void JNICALL on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread) {
  jclass *classes = NULL;
  jint count = 0;
  (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
  for (int i = 0; i < count; i++) on_class(jvmti, jni, thread, classes[i]);
  (*jvmti)->Deallocate(jvmti, (void *)classes);
  (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
}

static void JNICALL on_death(jvmtiEnv *jvmti, JNIEnv *jni) {
  (void)jvmti, (void)jni;
  if (jitscope_recording_finish(recording))
    fprintf(stderr, "jitscope: %s\n", jitscope_last_error());
}

static void describe_java(jvmtiEnv *jvmti) {
  char *version = NULL;
  (*jvmti)->GetSystemProperty(jvmti, "java.vm.version", &version);
  jitscope_report_engine(dispatcher, "HotSpot", version);
  (*jvmti)->Deallocate(jvmti, (void *)version);
  jitscope_report_kinds(dispatcher, JITSCOPE_REPORTS_COLLECTIONS);
  const char *packages[] = {"java/", "javax/", "jdk/", "sun/", "com/sun/"};
  for (size_t i = 0; i < sizeof packages / sizeof *packages; i++)
    jitscope_report_author(dispatcher, packages[i], JITSCOPE_AUTHOR_RUNTIME, NULL);

  JitscopeCause call = {
      .size = sizeof call,
      .name = "megamorphic-call",
      .title = "a megamorphic call",
      .why = "It has met three or more classes, so it is looked up each time and never inlined.",
      .fix = "Let each call meet at most two classes, as by keeping each class in its own list."};
  call.prefix = "vtable stub";
  jitscope_report_cause(dispatcher, &call);
  call.prefix = "itable stub";
  jitscope_report_cause(dispatcher, &call);
  JitscopeCause collection = {
      .size = sizeof collection,
      .sign = JITSCOPE_SIGN_COLLECTION,
      .name = "garbage-collection",
      .title = "garbage collection",
      .why = "The program stands still while the collector visits the objects that are alive.",
      .fix = "Keep fewer objects alive, allocate fewer, or raise the heap's limit with -Xmx."};
  jitscope_report_cause(dispatcher, &collection);
}

// The agent's option is the folder to record into.
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *folder, void *reserved) {
  (void)reserved;
  jvmtiEnv *jvmti;
  *(void **)&get_call_trace = dlsym(RTLD_DEFAULT, "AsyncGetCallTrace");
  jvmtiCapabilities wanted = {.can_get_source_file_name = 1,
                              .can_get_line_numbers = 1,
                              .can_generate_compiled_method_load_events = 1,
                              .can_generate_garbage_collection_events = 1};
  if (!get_call_trace || (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) ||
      (*jvmti)->AddCapabilities(jvmti, &wanted)) {
    fprintf(stderr, "jitscope: this agent needs a HotSpot JVM\n");
    return JNI_ERR;
  }
  dispatcher = jitscope_dispatcher_new(false);
  if (jitscope_sampler_start(dispatcher, 0, true, &sampler) ||
      jitscope_recording_start(dispatcher, folder, NULL, &recording)) {
    fprintf(stderr, "jitscope: %s\n", jitscope_last_error());
    return JNI_ERR;
  }
  describe_java(jvmti);

  jvmtiEventCallbacks callbacks = {.VMInit = on_start,
                                   .VMDeath = on_death,
                                   .ThreadStart = on_thread_start,
                                   .ThreadEnd = on_thread_end,
                                   .ClassLoad = on_class_load,
                                   .ClassPrepare = on_class,
                                   .CompiledMethodLoad = on_compiled,
                                   .DynamicCodeGenerated = on_stub,
                                   .GarbageCollectionStart = on_gc_start,
                                   .GarbageCollectionFinish = on_gc_end};
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  jvmtiEvent events[] = {JVMTI_EVENT_VM_INIT,
                         JVMTI_EVENT_VM_DEATH,
                         JVMTI_EVENT_THREAD_START,
                         JVMTI_EVENT_THREAD_END,
                         JVMTI_EVENT_CLASS_LOAD,
                         JVMTI_EVENT_CLASS_PREPARE,
                         JVMTI_EVENT_COMPILED_METHOD_LOAD,
                         JVMTI_EVENT_DYNAMIC_CODE_GENERATED,
                         JVMTI_EVENT_GARBAGE_COLLECTION_START,
                         JVMTI_EVENT_GARBAGE_COLLECTION_FINISH};
  for (size_t i = 0; i < sizeof events / sizeof *events; i++)
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, events[i], NULL);
  return JNI_OK;
}
