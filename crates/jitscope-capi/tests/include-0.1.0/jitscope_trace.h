// The header of release 0.1.0, without its comments. It must never change.
#ifndef JITSCOPE_TRACE_H
#define JITSCOPE_TRACE_H
#include "jitscope.h"
#define JITSCOPE_SPAN(group, ...) \
  uint64_t JITSCOPE_LOCAL_(__LINE__) __attribute__((cleanup(jitscope_end_span_))) = 0; \
  JITSCOPE_ADD_(group, 'X', &JITSCOPE_LOCAL_(__LINE__), 0, 0, __VA_ARGS__, JITSCOPE_LAST_)
#define JITSCOPE_BEGIN(group, ...) JITSCOPE_PLAIN_(group, 'B', __VA_ARGS__)
#define JITSCOPE_END(group, ...) JITSCOPE_PLAIN_(group, 'E', __VA_ARGS__)
#define JITSCOPE_INSTANT(group, ...) JITSCOPE_PLAIN_(group, 'I', __VA_ARGS__)
#define JITSCOPE_COUNTER(group, ...) JITSCOPE_PLAIN_(group, 'C', __VA_ARGS__)
#define JITSCOPE_ASYNC_BEGIN(group, ...) JITSCOPE_WITH_ID_(group, 'b', __VA_ARGS__, JITSCOPE_LAST_)
#define JITSCOPE_ASYNC_INSTANT(group, ...) \
  JITSCOPE_WITH_ID_(group, 'n', __VA_ARGS__, JITSCOPE_LAST_)
#define JITSCOPE_ASYNC_END(group, ...) JITSCOPE_WITH_ID_(group, 'e', __VA_ARGS__, JITSCOPE_LAST_)
#define JITSCOPE_FLOW_START(group, ...) JITSCOPE_WITH_ID_(group, 's', __VA_ARGS__, JITSCOPE_LAST_)
#define JITSCOPE_FLOW_STEP(group, ...) JITSCOPE_WITH_ID_(group, 't', __VA_ARGS__, JITSCOPE_LAST_)
#define JITSCOPE_FLOW_END(group, ...) JITSCOPE_WITH_ID_(group, 'f', __VA_ARGS__, JITSCOPE_LAST_)
static inline bool jitscope_is_on(const JitscopeCategory *category) {
  return __builtin_expect(__atomic_load_n((const uint8_t *)category, __ATOMIC_RELAXED) != 0, 0);
}
static inline JitscopeArg jitscope_arg_(const char *name, uint64_t kind, int64_t integer) {
  JITSCOPE_STRUCT(JitscopeArg, arg);
  arg.name = name;
  arg.kind = kind;
  arg.integer = integer;
  return arg;
}
static inline JitscopeArg jitscope_bool(const char *name, bool value) {
  return jitscope_arg_(name, JITSCOPE_ARG_BOOL, value);
}
static inline JitscopeArg jitscope_int(const char *name, int64_t value) {
  return jitscope_arg_(name, JITSCOPE_ARG_INT, value);
}
static inline JitscopeArg jitscope_uint(const char *name, uint64_t value) {
  return jitscope_arg_(name, JITSCOPE_ARG_UINT, (int64_t)value);
}
static inline JitscopeArg jitscope_pointer(const char *name, const void *value) {
  return jitscope_arg_(name, JITSCOPE_ARG_POINTER, (int64_t)(uintptr_t)value);
}
static inline JitscopeArg jitscope_double(const char *name, double value) {
  JitscopeArg arg = jitscope_arg_(name, JITSCOPE_ARG_DOUBLE, 0);
  arg.real = value;
  return arg;
}
static inline JitscopeArg jitscope_text(const char *name, const char *value) {
  JitscopeArg arg = jitscope_arg_(name, JITSCOPE_ARG_TEXT, 0);
  arg.text = value;
  return arg;
}
static inline JitscopeArg jitscope_list(const char *name, const JitscopeArg *items, size_t count) {
  JitscopeArg arg = jitscope_arg_(name, JITSCOPE_ARG_LIST, 0);
  arg.items = items;
  arg.item_count = count;
  return arg;
}
static inline JitscopeArg jitscope_dict(const char *name, const JitscopeArg *items, size_t count) {
  JitscopeArg arg = jitscope_list(name, items, count);
  arg.kind = JITSCOPE_ARG_DICT;
  return arg;
}
#define JITSCOPE_JOIN_(a, b) a##b
#define JITSCOPE_LOCAL_(line) JITSCOPE_JOIN_(jitscope_span_, line)
#define JITSCOPE_LAST_ jitscope_arg_(NULL, JITSCOPE_ARG_NULL, 0)
#define JITSCOPE_PLAIN_(group, phase, ...) \
  JITSCOPE_ADD_(group, phase, NULL, 0, 0, __VA_ARGS__, JITSCOPE_LAST_)
#define JITSCOPE_WITH_ID_(group, phase, name, id, ...) \
  JITSCOPE_ADD_(group, phase, NULL, JITSCOPE_EVENT_HAS_ID, id, name, __VA_ARGS__)
#ifdef __cplusplus
#include <initializer_list>
#define JITSCOPE_ARGS_(...) std::initializer_list<JitscopeArg>{__VA_ARGS__}.begin()
#define JITSCOPE_COUNT_(...) (sizeof(jitscope_count_({__VA_ARGS__})) - 1)
template <size_t count>
char (&jitscope_count_(const JitscopeArg (&)[count]))[count];
#else
#define JITSCOPE_ARGS_(...) ((const JitscopeArg[]){__VA_ARGS__})
#define JITSCOPE_COUNT_(...) (sizeof JITSCOPE_ARGS_(__VA_ARGS__) / sizeof(JitscopeArg) - 1)
#endif
#define JITSCOPE_ADD_(group, phase, span, flags, id, name, ...) \
  do { \
    static const JitscopeCategory *jitscope_site_; \
    const JitscopeCategory *jitscope_found_ = jitscope_find_(&jitscope_site_, "" group); \
    if (jitscope_is_on(jitscope_found_)) { \
      jitscope_add_(jitscope_found_, phase, span, flags, id, name, JITSCOPE_ARGS_(__VA_ARGS__), \
                    JITSCOPE_COUNT_(__VA_ARGS__)); \
    } \
  } while (0)
static inline const JitscopeCategory *jitscope_find_(const JitscopeCategory **site,
                                                     const char *group) {
  const JitscopeCategory *category = __atomic_load_n(site, __ATOMIC_ACQUIRE);
  if (__builtin_expect(!category, 0)) {
    category = jitscope_category(group);
    __atomic_store_n(site, category, __ATOMIC_RELEASE);
  }
  return category;
}
static inline void jitscope_add_(const JitscopeCategory *category, char phase, uint64_t *span,
                                 uint32_t flags, uint64_t id, const char *name,
                                 const JitscopeArg *args, size_t arg_count) {
  JITSCOPE_STRUCT(JitscopeTraceEvent, event);
  event.phase = (uint32_t)phase;
  event.flags = flags;
  event.id = id;
  event.name = name;
  event.args = args;
  event.arg_count = arg_count;
  jitscope_trace_add(category, &event, span);
}
static inline void jitscope_end_span_(const uint64_t *span) {
  if (__builtin_expect(*span != 0, 0)) {
    jitscope_trace_end_span(*span, JITSCOPE_NOW);
  }
}
#endif
