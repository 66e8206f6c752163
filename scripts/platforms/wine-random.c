// Rust's standard library needs this function of bcryptprimitives.dll, which Wine 8 lacks.
#include <stddef.h>

unsigned char SystemFunction036(void *bytes, unsigned long count);

int ProcessPrng(void *bytes, size_t count) { return SystemFunction036(bytes, count); }
