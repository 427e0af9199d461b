// Code that Clang compiles, but not to what the program does when g++ -fopenmp builds it.
#include <kiln/kiln.hpp>

#include <vector>

__attribute__((weak)) int hook(int value) { return value; } // expected-error {{'hook' is weak, so the linker may put another function in its place [kiln-weak-function]}}
extern "C" int byPragma(int value) { return value; } // expected-error {{[kiln-weak-function]}}
#pragma weak byPragma

void callsWeakFunctions(std::vector<int>& out) {
  kiln::parallelFor(4, [&](int i) { out[i] = hook(i) + byPragma(i); });
  kiln::parallelFor(4, [&](int i) KILN_HOST_ONLY { out[i] = hook(i); });
}

int perThread = 0;
#pragma omp threadprivate(perThread)

void add(int& sum, int value) {
#pragma omp atomic // expected-error {{'#pragma omp atomic' [kiln-openmp]}}
  sum += value;
}

void usesOpenMp(std::vector<int>& out, int& sum) {
#pragma omp critical
  sum = 0;
  kiln::parallelFor(4, [&](int i) {
    add(sum, i);
    _Pragma("omp critical(name)") out[0] += i; // expected-error {{'#pragma omp critical' [kiln-openmp]}}
    out[i] += perThread; // expected-error {{'perThread', of which each thread has one [kiln-mutable-global]}}
#pragma omp simd
    for (int k = 0; k < 4; ++k) out[i] += k;
  });
}

int level = 0;
const int fixed = 1;

void copiesReferences(std::vector<int>& out) {
  const int& changing = level;
  const int& constant = fixed;
  kiln::parallelFor(4, [=, &out](int i) { out[i] = changing; }); // expected-error {{copies 'changing', a reference to a global [kiln-copied-reference]}}
  kiln::parallelFor(4, [=, &out](int i) { out[i] = constant; });
  kiln::parallelFor(4, [&](int i) { out[i] = changing; });
}
