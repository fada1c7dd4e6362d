// Costly work under a branch may never run, so it does not make a very short loop worth a call.
// RUN: %remarks -Rpass-analysis=weft | FileCheck %s
#include <math.h>

void pull(int dimensions, double distance, const double *restrict offset, double *restrict force) {
  // CHECK: :[[@LINE+1]]:{{.*}} worth it from {{[4-9]|[1-9][0-9]+}} iterations
  for (int k = 0; k < dimensions; k++)
    force[k] -= offset[k] * (distance < 1.5 ? sin(distance) * cos(distance) : 0) / distance;
}

double axes[3];

void along_axes(int dimensions, double distance, double *restrict force) {
  // CHECK: :[[@LINE+1]]:{{.*}} an array that it steps through is too short to fill lanes
  for (int k = 0; k < dimensions; k++)
    force[k] -= axes[k] * (distance < 1.5 ? sin(distance) * cos(distance) : 0) / distance;
}
