// A loop gains only from the work that moves to lanes, however its inner loops are guessed to run.
// RUN: %remarks | FileCheck %s --implicit-check-not='runs on'
long lrand48(void);
extern int length;

struct cell {
  int value;
  struct cell *next;
};

void stir(int rounds, struct cell *first, double limit) {
  const int rows = length / 16, rest = length % 16;
  // CHECK: :[[@LINE+1]]:{{.*}} too little of it could run on lanes
  for (int round = 0; round < rounds; round++) {
    struct cell *at = first;
    for (int row = 0; row < rows; row++)
      for (int k = 0; k < 40; k++, at = at->next)
        at->value += lrand48() % 1000 / 1000.0 < limit;
    long bits = lrand48();
    for (int k = 0; k < rest; k++, at = at->next)
      at->value ^= lrand48() + bits;
    at->value = lrand48() % 10000 / 10000.0 < limit;
  }
}
