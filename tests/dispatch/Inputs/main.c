#include <stdio.h>

unsigned digest(void);

static unsigned early;
__attribute__((constructor(101))) static void before_main(void) { early = digest(); }

int main(void) { printf("%x %x\n", early, digest()); }
