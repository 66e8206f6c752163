// What the test programs share. Each is built as C and as C++.

#define _DEFAULT_SOURCE 1

#include <jitscope_trace.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) check(condition, #condition, __LINE__)
#define OK(call) CHECK((call) == JITSCOPE_OK)
#define FAILS(call, status, words) CHECK((call) == status && strstr(jitscope_last_error(), words))
#define SAME(a, b) (strcmp(a, b) == 0)

static inline void check(bool holds, const char *what, int line) {
  if (!holds) {
    fprintf(stderr, "line %d: %s\nthe last error: %s\n", line, what, jitscope_last_error());
    exit(1);
  }
}

static inline void on_another_thread(void *(*work)(void *), void *argument) {
  pthread_t thread;
  CHECK(!pthread_create(&thread, NULL, work, argument) && !pthread_join(thread, NULL));
}
