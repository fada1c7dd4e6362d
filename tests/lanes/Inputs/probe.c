// Tells whether a loop that calls `enter` and then `leave` ran on lanes: only then are two calls of
// `enter` adjacent. Callers declare both `const`, which their results justify.
static _Thread_local int entered;
static _Atomic int adjacent;

int enter(int x) {
  if (entered)
    adjacent = 1;
  entered = 1;
  return x + 1;
}

int leave(int x) {
  entered = 0;
  return x - 1;
}

const char *where_it_ran(void) {
  const char *place = adjacent ? "lanes" : "scalar";
  adjacent = 0;
  return place;
}
