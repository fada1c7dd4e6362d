float force(float x);

float values[1000];

int main(int argc, char **argv) {
#pragma omp parallel for
  for (int i = 0; i < 1000; i++)
    values[i] = force(values[i] + (float)argc);
}
