// A program without libc. Its exit status is a part of the digest.

unsigned digest(void);

__attribute__((force_align_arg_pointer)) void _start(void) {
  __asm__ volatile("syscall" : : "a"(60), "D"(digest() % 251));
}
