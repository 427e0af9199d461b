// Programs made of many launches, written once for Kiln and for CUDA. A platform `P` has:
//
//   Array<T>(count)                          device memory, unspecified at first
//   forEach(count, body, arrays...)          calls body(i, pointers...) for each item
//   forEach(width, height, body, arrays...)  calls body(x, y, pointers...)
//   sum(count, body, arrays...)              adds up the doubles that body gives
//   clear(array), front(array), download(array), finish(work)
//
// The includer defines KILN_PROGRAM_BODY, which marks the lambdas.
#pragma once

#include "program.hpp"

#include <cmath>
#include <optional>

namespace kiln::bench {

template <class P, class T>
using ArrayOf = typename P::template Array<T>;

/// Sound on a staggered grid, with a source that each step drives.
template <class P>
ArrayOf<P, float> wave(int shrink) {
  const int n = 2048 / shrink;
  ArrayOf<P, float> pressure(n * n), east(n * n), south(n * n);
  P::forEach(
      n * n,
      [=] KILN_PROGRAM_BODY(int i, float* p, float* u, float* v) {
        p[i] = float(i % 97) / 97;
        u[i] = v[i] = 0;
      },
      pressure, east, south);
  for (int step = 0; step < 500; ++step) {
    const float source = std::sin(0.05F * float(step));
    P::forEach(
        n, n,
        [=] KILN_PROGRAM_BODY(int x, int y, const float* p, float* u) {
          if (x > 0) u[y * n + x] -= 0.5F * (p[y * n + x] - p[y * n + x - 1]);
        },
        pressure, east);
    P::forEach(
        n, n,
        [=] KILN_PROGRAM_BODY(int x, int y, const float* p, float* v) {
          v[y * n + x] =
              y == 0 ? source : v[y * n + x] - 0.5F * (p[y * n + x] - p[(y - 1) * n + x]);
        },
        pressure, south);
    P::forEach(
        n - 1, n - 1,
        [=] KILN_PROGRAM_BODY(int x, int y, float* p, const float* u, const float* v) {
          const int at = y * n + x;
          p[at] -= 0.5F * (u[at + 1] - u[at] + v[at + n] - v[at]);
        },
        pressure, east, south);
  }
  return pressure;
}

/// LU factors of a diagonally dominant matrix, in place.
template <class P>
ArrayOf<P, float> elimination(int shrink) {
  const int n = 2048 / shrink;
  ArrayOf<P, float> matrix(n * n);
  P::forEach(
      n, n,
      [=] KILN_PROGRAM_BODY(int x, int y, float* a) {
        a[y * n + x] = x == y ? float(n) : float((x * 7 + y * 13) % 19) / 19;
      },
      matrix);
  for (int k = 0; k + 1 < n; ++k) {
    const int rest = n - k - 1;
    P::forEach(
        rest, [=] KILN_PROGRAM_BODY(int i, float* a) { a[k * n + k + 1 + i] /= a[k * n + k]; },
        matrix);
    P::forEach(
        rest, rest,
        [=] KILN_PROGRAM_BODY(int x, int y, float* a) {
          const int row = (k + 1 + y) * n;
          a[row + k + 1 + x] -= a[row + k] * a[k * n + k + 1 + x];
        },
        matrix);
  }
  return matrix;
}

/// Implicit diffusion in alternating directions. Each line of a tridiagonal solve is a launch.
template <class P>
ArrayOf<P, float> sweeps(int shrink) {
  const int n = 1024 / shrink;
  ArrayOf<P, float> field(n * n), ratios(n * n);
  P::forEach(n * n, [=] KILN_PROGRAM_BODY(int i, float* u) { u[i] = float(i % 89) / 89; }, field);
  for (int half = 0; half < 8; ++half) {
    const int along = half % 2 == 0 ? n : 1;
    const int across = half % 2 == 0 ? 1 : n;
    P::forEach(n, [=] KILN_PROGRAM_BODY(int i, float* c) { c[i * across] = 0; }, ratios);
    for (int line = 1; line < n; ++line) {
      P::forEach(
          n,
          [=] KILN_PROGRAM_BODY(int i, float* u, float* c) {
            const int at = line * along + i * across;
            const float pivot = 1 / (3 - c[at - along]);
            c[at] = pivot;
            u[at] = (u[at] + u[at - along]) * pivot;
          },
          field, ratios);
    }
    for (int line = n - 2; line >= 0; --line) {
      P::forEach(
          n,
          [=] KILN_PROGRAM_BODY(int i, float* u, const float* c) {
            const int at = line * along + i * across;
            u[at] += c[at] * u[at + along];
          },
          field, ratios);
    }
  }
  return field;
}

/// On a sparse matrix in compressed rows, with five entries in each.
template <class P>
ArrayOf<P, double> conjugateGradients(int shrink) {
  const int side = 1024 / shrink;
  const int n = side * side;
  ArrayOf<P, int> starts(n + 1), columns(5 * n);
  ArrayOf<P, double> values(5 * n), solution(n), residual(n), direction(n), image(n);
  P::forEach(n + 1, [=] KILN_PROGRAM_BODY(int i, int* start) { start[i] = 5 * i; }, starts);
  P::forEach(
      5 * n,
      [=] KILN_PROGRAM_BODY(int i, int* column, double* value) {
        const int kind = i % 5 - 2;
        column[i] = (i / 5 + n + (kind % 2 != 0 ? kind : kind / 2 * side)) % n;
        value[i] = kind == 0 ? 4.001 : -1;
      },
      columns, values);
  P::forEach(
      n,
      [=] KILN_PROGRAM_BODY(int i, double* x, double* r, double* p) {
        x[i] = 0;
        r[i] = p[i] = double(unsigned(i) * 2654435761U >> 22) / 1024;
      },
      solution, residual, direction);
  const auto dot = [&](const ArrayOf<P, double>& left, const ArrayOf<P, double>& right) {
    return P::sum(
        n,
        [] KILN_PROGRAM_BODY(int i, const double* a, const double* b) -> double {
          return a[i] * b[i];
        },
        left, right);
  };
  const auto addScaled = [&](const ArrayOf<P, double>& to, double scale,
                             const ArrayOf<P, double>& from) {
    P::forEach(
        n, [=] KILN_PROGRAM_BODY(int i, double* y, const double* x) { y[i] += scale * x[i]; }, to,
        from);
  };
  double norm = dot(residual, residual);
  for (int iteration = 0; iteration < 200; ++iteration) {
    P::forEach(
        n,
        [=] KILN_PROGRAM_BODY(int i, double* q, const int* start, const int* column,
                              const double* value, const double* p) {
          double total = 0;
          for (int k = start[i]; k < start[i + 1]; ++k) total += value[k] * p[column[k]];
          q[i] = total;
        },
        image, starts, columns, values, direction);
    const double step = norm / dot(direction, image);
    addScaled(solution, step, direction);
    addScaled(residual, -step, image);
    const double next = dot(residual, residual);
    const double turn = next / norm;
    norm = next;
    P::forEach(
        n, [=] KILN_PROGRAM_BODY(int i, double* p, const double* r) { p[i] = r[i] + turn * p[i]; },
        direction, residual);
  }
  return solution;
}

/// Logistic growth, as an array library would run it: each operation makes a new array.
template <class P>
ArrayOf<P, float> temporaries(int shrink) {
  using Vector = ArrayOf<P, float>;
  const int n = (1 << 23) / (shrink * shrink);
  const auto product = [&](const Vector& left, const Vector& right) {
    Vector result(n);
    P::forEach(
        n,
        [] KILN_PROGRAM_BODY(int i, float* c, const float* a, const float* b) {
          c[i] = a[i] * b[i];
        },
        result, left, right);
    return result;
  };
  const auto affine = [&](float scale, const Vector& from, float shift) {
    Vector result(n);
    P::forEach(
        n, [=] KILN_PROGRAM_BODY(int i, float* b, const float* a) { b[i] = scale * a[i] + shift; },
        result, from);
    return result;
  };
  Vector population(n), rates(n);
  P::forEach(
      n,
      [] KILN_PROGRAM_BODY(int i, float* x, float* rate) {
        x[i] = float(i % 83 + 1) / 100;
        rate[i] = float(i % 59) / 59;
      },
      population, rates);
  for (int step = 0; step < 200; ++step) {
    const Vector change =
        affine(0.01F, product(rates, product(population, affine(-1, population, 1))), 0);
    P::forEach(
        n, [] KILN_PROGRAM_BODY(int i, float* x, const float* dx) { x[i] += dx[i]; }, population,
        change);
  }
  return population;
}

/// Breadth-first search of a ring with shortcuts. The host reads a flag after each level.
template <class P>
ArrayOf<P, int> search(int shrink) {
  constexpr int degree = 4;
  const int n = (1 << 20) / (shrink * shrink);
  ArrayOf<P, int> edges(degree * n), levels(n), frontier(n), reached(n), flag(1);
  P::forEach(
      degree * n,
      [=] KILN_PROGRAM_BODY(int i, int* edge) {
        const int jump = i % degree == 0 ? 1 : int(unsigned(i) * 2654435761U >> 20);
        edge[i] = (i / degree + jump) % n;
      },
      edges);
  P::forEach(
      n,
      [] KILN_PROGRAM_BODY(int i, int* level, int* now, int* next) {
        level[i] = i == 0 ? 0 : -1;
        now[i] = i == 0 ? 1 : 0;
        next[i] = 0;
      },
      levels, frontier, reached);
  for (int depth = 1; depth == 1 || P::front(flag) != 0; ++depth) {
    P::clear(flag);
    P::forEach(
        n,
        [] KILN_PROGRAM_BODY(int i, const int* edge, const int* level, const int* now, int* next) {
          if (now[i] == 0) return;
          for (int k = i * degree; k < (i + 1) * degree; ++k) {
            if (level[edge[k]] < 0) next[edge[k]] = 1;
          }
        },
        edges, levels, frontier, reached);
    P::forEach(
        n,
        [=] KILN_PROGRAM_BODY(int i, int* level, int* now, int* next, int* found) {
          now[i] = next[i];
          if (next[i] == 0) return;
          next[i] = 0;
          level[i] = depth;
          found[0] = 1;
        },
        levels, frontier, reached, flag);
  }
  return levels;
}

template <class P, auto Program>
ProgramRun runAndTime(int shrink) {
  std::optional<decltype(Program(1))> result;
  const auto start = std::chrono::steady_clock::now();
  P::finish([&] { result.emplace(Program(shrink)); });
  const auto end = std::chrono::steady_clock::now();
  const auto values = P::download(*result);
  return {end - start, {values.begin(), values.end()}};
}

template <class P>
std::vector<WholeProgram> programsOn() {
  return {{"wave", runAndTime<P, wave<P>>},
          {"elimination", runAndTime<P, elimination<P>>},
          {"sweeps", runAndTime<P, sweeps<P>>},
          {"conjugate_gradients", runAndTime<P, conjugateGradients<P>>},
          {"temporaries", runAndTime<P, temporaries<P>>},
          {"search", runAndTime<P, search<P>>}};
}

} // namespace kiln::bench
