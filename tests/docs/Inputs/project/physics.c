float force(float x) { return x > 1 ? 1 / (x * x) : x; }
