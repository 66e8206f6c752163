#include "check.h"

int main(void) { return puts(jitscope_version()) == EOF; }
