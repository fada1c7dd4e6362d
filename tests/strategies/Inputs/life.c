// Threads launch small kernels while something happens to the process. It prints "right" at the end.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { N = 300, MOST = 32 };

static void add(int n, unsigned *a, unsigned c) {
  for (int i = 0; i < n; i++)
    a[i] += c + i;
}
static void (*volatile launch)(int, unsigned *, unsigned) = add;

static void require(int holds, const char *what) {
  if (holds)
    return;
  fprintf(stderr, "wrong: %s\n", what);
  _exit(1);
}

// A launch that is lost or doubled shows in the last element; -1 launches are for ever.
static void *work(void *count) {
  unsigned a[N + 1] = {0}, expected = 0;
  for (long k = 0; k != (long)count; k++) {
    launch(N, a, k);
    expected += k + N - 1;
    require(a[N - 1] == expected && a[N] == 0, "an element");
  }
  return NULL;
}

static void *work_while_cancelled(void *unused) {
  pthread_cancel(pthread_self());
  return work((void *)50);
}

static pthread_t threads[MOST];
static void start(int count, long launches) {
  for (int t = 0; t < count; t++)
    pthread_create(&threads[t], NULL, work, (void *)launches);
}
static void join(int count) {
  for (int t = 0; t < count; t++)
    pthread_join(threads[t], NULL);
}

static long peak_kilobytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

static long sleeps(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_nvcsw;
}

static void use_library(void) {
  void *library = dlopen("./library.so", RTLD_NOW);
  require(library != NULL, "dlopen");
  void (*triple)(int, unsigned *) = dlsym(library, "triple");
  unsigned a[N] = {0};
  launch(N, a, 1);
  triple(N, a);
  launch(N, a, 1);
  triple(N, a);
  dlclose(library);
  require(a[N - 1] == 12 * N, "the library's result");
}

static void finish(void) {
  work((void *)3);
  puts("right");
}
static void interrupted(int signal) { exit(signal == SIGINT ? 0 : 1); }
static void say_right(void) { puts("right"); }

int main(int argc, char **argv) {
  const char *mode = argv[1];
  atexit(strcmp(mode, "handler") == 0 ? say_right : finish);
  work((void *)3);
  if (strcmp(mode, "many") == 0) {
    const long each = atol(argv[2]) / MOST;
    start(MOST, each / 5), join(MOST);
    const long before = peak_kilobytes();
    start(MOST, each - each / 5), join(MOST);
    require(argc > 3 || peak_kilobytes() < before + 2048, "memory grows");
  } else if (strcmp(mode, "idle") == 0) {
    start(3, 20), join(3);
    usleep(300000);
    const clock_t before = clock();
    const long slept = sleeps();
    usleep(500000);
    require(clock() - before < CLOCKS_PER_SEC / 100 && sleeps() - slept < 5, "a thread is at work");
  } else if (strcmp(mode, "cancel") == 0) {
    void *result = PTHREAD_CANCELED;
    pthread_create(&threads[0], NULL, work_while_cancelled, NULL);
    pthread_join(threads[0], &result);
    require(result == NULL, "a loop is no point of cancellation");
  } else if (strcmp(mode, "brief") == 0) {
    for (int round = 0; round < 20; round++)
      start(3, 1), join(3);
  } else {
    start(3, -1);
    work((void *)20);
    if (strcmp(mode, "fork") == 0) {
      int status = -1;
      if (fork() == 0) {
        work((void *)20);
        fclose(stdout);
        exit(0);
      }
      require(wait(&status) > 0 && status == 0, "the child");
    } else if (strcmp(mode, "dlclose") == 0) {
      for (int round = 0; round < 3; round++)
        use_library();
    } else if (strcmp(mode, "interrupt") == 0 || strcmp(mode, "handler") == 0) {
      signal(SIGINT, mode[0] == 'h' ? interrupted : SIG_DFL);
      pthread_kill(threads[0], SIGINT);
      work((void *)-1);
    }
  }
}
